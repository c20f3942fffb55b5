"""The index's rows for one recording. They depend on its three files and on nothing else."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Table

from cyclotron_catalog.domain import fixture
from cyclotron_catalog.domain.calibration import Answer, brier
from cyclotron_catalog.domain.metrics import count_right, ratio
from cyclotron_catalog.domain.names import FIXTURE, RECORDING
from cyclotron_catalog.domain.recording import Benchmark, ModelDetail, Recording, Source
from cyclotron_catalog.domain.stories import Story
from cyclotron_catalog.index import tables
from cyclotron_catalog.index.queries import searchable
from cyclotron_catalog.store.files import Snapshot
from cyclotron_catalog.store.folder import FaultError, Folder

Rows = Iterator[tuple[Table, Sequence[tuple[Any, ...]]]]
"""Batches of rows for a table, as tuples in its column order: those load twice as fast as dicts."""


def row(table: Table, **values: object) -> tuple[Any, ...]:
    return tuple(values[name] for name in table.columns.keys())  # noqa: SIM118 (iterating gives columns)


def problem(unit: str, error: FaultError) -> tuple[str, ...]:
    return unit, error.path, error.fault.problem, error.fault.remedy


def recording_rows(files: Snapshot, name: str, whole: bool) -> Rows:
    """Unless `whole`, only the rows that `list` queries."""
    if not files.get(f"{name}/{RECORDING}"):
        return
    try:
        folder = Folder(files, name)
    except FaultError as error:
        yield tables.problems, [problem(name, error)]
        return
    yield from _described(folder)
    if not whole:
        return

    problems = {}
    scenario = fixture.Scenario(cycles=[])
    stories: list[Story] = []
    try:
        scenario = folder.scenario
    except FaultError as error:
        problems[error.path] = problem(name, error)
    try:
        stories = list(folder.stories(without=[FIXTURE] if problems else []))
    except FaultError as error:
        problems[error.path] = problem(name, error)

    yield tables.problems, list(problems.values())
    yield from _windows(folder.recording, scenario)
    yield from _stories(folder.recording, scenario, stories)


def _described(folder: Folder) -> Rows:
    recording, name = folder.recording, folder.name
    notices, tags = recording.notice or [], dict.fromkeys(recording.tags or [])
    setup, benchmark = folder.document.get("setup", {}), folder.document.get("benchmark")
    words = "\n".join([recording.title or "", recording.summary or "", *notices, *tags])
    source = recording.source or Source()
    provenance = recording.setup.corpus.label_provenance
    yield tables.recordings, [_summary(recording)]
    yield (
        tables.setups,
        [
            (
                name,
                json.dumps(setup),
                json.dumps(benchmark) if benchmark else None,
                provenance,
                None if source.settings is None else json.dumps(source.settings),
                source.run_key,
                source.added_at,
                recording.setup.positive_label,
                recording.predictions_sha256,
            )
        ],
    )
    yield tables.search_texts, [(name, searchable(words))]
    yield tables.notices, [(name, position, notice) for position, notice in enumerate(notices, 1)]
    yield tables.tags, [(name, tag) for tag in tags]


def _summary(recording: Recording) -> tuple[Any, ...]:
    setup, results, review, full = (
        recording.setup,
        recording.results,
        recording.review,
        recording.full_windows,
    )
    right = count_right((window.accuracy, window.size) for window in results.windows)
    final_window_accuracy, post_warm_up_accuracy = recording.headline
    return row(
        tables.recordings,
        id=recording.id,
        status=recording.status,
        featured=False,  # the writer sets it, knowing all the claims
        claims_featured=recording.featured,
        title=recording.title,
        summary=recording.summary,
        created=recording.created,
        kind=recording.kind,
        decision_model=setup.decision_model,
        decision_provider=setup.decision_provider,
        decision_revision=(setup.decision_model_detail or ModelDetail()).revision,
        optimizer_model=setup.optimizer_model,
        starting_rubric=setup.starting_rubric,
        engine_commit=recording.engine and recording.engine.commit,
        corpus_id=setup.corpus.id,
        corpus_sha256=setup.corpus.sha256,
        benchmark_id=(recording.benchmark or Benchmark()).id,
        replicate_of=(recording.source or Source()).replicate_of,
        window_size=setup.window_size,
        review_policy=review.policy,
        stories_reviewed=review.stories_reviewed,
        stories_total=review.stories_total,
        accuracy=None
        if right is None
        else ratio(right, sum(window.size for window in results.windows)),
        final_window_accuracy=final_window_accuracy,
        final_window_baseline=full[-1].majority_baseline if full else None,
        post_warm_up_accuracy=post_warm_up_accuracy,
        revealed_accuracy=results.final_accuracy,
        revealed_raw_accuracy=results.raw_accuracy,
        first_rubric_cycle=results.first_rubric_cycle,
        usd_total=recording.cost.usd_total,
        cost_estimated=recording.cost.estimated,
        objective=setup.objective,
        decision_usd=recording.cost.decision_model_usd,
        optimizer_usd=recording.cost.optimizer_usd,
        seconds=(recording.source or Source()).seconds,
        setup_key=None,
        run_key=(recording.source or Source()).run_key,
        facts_sha256="",
    )


def _windows(recording: Recording, scenario: fixture.Scenario) -> Rows:
    details = {window.first_cycle: window for window in scenario.windows}
    for number, window in enumerate(recording.results.windows, 1):
        detail = details.get(window.first_cycle) or fixture.FixtureWindow(window.first_cycle)
        final, raw = detail.cyclotron, detail.decision_model
        usage = detail.usage or fixture.Usage()
        figures = row(
            tables.windows,
            recording_id=recording.id,
            window=number,
            first_cycle=window.first_cycle,
            last_cycle=window.last_cycle,
            accuracy=window.accuracy,
            raw_accuracy=window.decision_model_accuracy,
            majority_baseline=window.majority_baseline,
            brier=final.brier,
            raw_brier=raw.brier,
            ece=final.ece,
            raw_ece=raw.ece,
            revealed=detail.feedback_revealed,
            usd=detail.usage and detail.usage.usd,
            seconds=detail.wall_clock_seconds,
            mean_confidence=final.mean_confidence,
            decision_usd=usage.decision_model.usd,
            optimizer_usd=usage.optimizer.usd,
            decision_calls=usage.decision_model.requests,
            optimizer_calls=usage.optimizer.requests,
            caught=None,
            slipped=None,
        )
        classes = []
        for label, counts in final.per_class.items():
            raws = raw.per_class.get(label) or fixture.ClassCounts()
            classes.append(
                (
                    recording.id,
                    number,
                    label,
                    counts.actual,
                    counts.predicted,
                    raws.predicted,
                    counts.hits,
                    raws.hits,
                )
            )
        yield tables.windows, [figures]
        yield tables.window_classes, classes


def story_brier(gold: str, given: fixture.Probabilities, labels: Sequence[str]) -> float | None:
    return brier([Answer(gold, gold, 0, given)], labels)


def _stories(recording: Recording, scenario: fixture.Scenario, read: list[Story]) -> Rows:
    name = recording.id
    labels = recording.setup.labels
    stories = [
        (
            name,
            p.n,
            p.id,
            p.title,
            p.gold,
            p.final_label,
            p.final_probs.get(p.final_label) if p.final_probs and p.final_label else None,
            p.raw_label,
            p.raw_probs.get(p.raw_label) if p.raw_probs and p.raw_label else None,
            p.propensity,
            p.revealed,
            story_brier(p.gold, p.final_probs, labels) if p.gold and p.final_probs else None,
            story_brier(p.gold, p.raw_probs, labels) if p.gold and p.raw_probs else None,
            json.dumps(p.fields) if p.fields else "{}",
            p.decision_usd,
            p.optimizer_usd,
            p.seconds,
        )
        for p in read
    ]
    events = [
        (name, cycle.n, position, event.type, event.stage, event.outcome)
        for cycle in scenario.cycles
        if cycle.events
        for position, event in enumerate(cycle.events, 1)
    ]
    yield tables.predictions, stories
    yield tables.events, events
