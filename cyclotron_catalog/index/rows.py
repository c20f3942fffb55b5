"""The index's rows for a recording.json, which need none of the recording's stories."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from sqlalchemy import Table

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.recording import Benchmark, EngineBlock, ModelDetail, Source
from cyclotron_catalog.domain.windows import run_figures, stated_window, unrounded
from cyclotron_catalog.index import tables
from cyclotron_catalog.index.listing import searchable
from cyclotron_catalog.index.setup_keys import own_setup_key
from cyclotron_catalog.store.folder import FaultError, Folder

Batches = Iterator[tuple[Table, Sequence[tuple[Any, ...]]]]
"""Rows for one table after another. Tuples in column order load twice as fast as dicts."""

_DESCRIPTION_KEYS = ("title", "summary", "notice", "tags", "status", "featured")


def row(table: Table, **values: object) -> tuple[Any, ...]:
    """A row of the table, from the value of each column by name."""
    names = table.columns.keys()
    return tuple([values[name] for name in names])


def problem(unit: str, error: FaultError) -> tuple[str, ...]:
    """The row of `problems` for a file that cannot be used."""
    return unit, error.path, error.fault.problem, error.fault.remedy


def document_rows(folder: Folder) -> Batches:
    """All the rows that `list` queries."""
    yield tables.recordings, [_summary(folder)]
    yield tables.setups, [_setup(folder)]
    yield from description_rows(folder)


def description_rows(folder: Folder) -> Batches:
    """The rows of `search_texts`, `notices` and `tags`."""
    name = folder.name
    recording = folder.recording
    notices = recording.notice or []
    tags = dict.fromkeys(recording.tags or [])
    words = [name, recording.title or "", recording.summary or "", *notices, *tags]
    yield tables.search_texts, [(name, searchable("\n".join(words)))]
    yield tables.notices, [(name, position, text) for position, text in enumerate(notices, 1)]
    yield tables.tags, [(name, tag) for tag in tags]


def description(folder: Folder) -> dict[str, object]:
    """The columns of `recordings` that can change while `facts_sha256` stays the same."""
    recording = folder.recording
    return {
        "status": recording.status,
        "featured": False,  # the writer sets it, knowing all the claims
        "claims_featured": recording.featured,
        "title": recording.title,
        "summary": recording.summary,
        "replicate_of": (recording.source or Source()).replicate_of,
        "setup_key": own_setup_key(folder),
    }


def facts_sha256(document: Document) -> str:
    """Hash all of a document but its description, which no story's row depends on."""
    facts = {key: value for key, value in document.items() if key not in _DESCRIPTION_KEYS}
    facts["source"] = (document.get("source") or {}) | {"replicate_of": None}
    return encoding.sha256(msgspec.json.encode(facts, order="sorted"))


def _seconds(folder: Folder) -> float | None:
    """The run's wall-clock time. An older run has it only in its fixture."""
    recording = folder.recording
    seconds = (recording.source or Source()).seconds
    if seconds is not None or recording.imported:
        return seconds
    try:
        usage = folder.outline.usage_total
    except FaultError:
        return None  # whatever reads the stories reports it
    return usage.wall_clock_seconds if usage else None


def _summary(folder: Folder) -> tuple[Any, ...]:
    recording = folder.recording
    setup = recording.setup
    results = recording.results
    review = recording.review
    figures = run_figures(recording, [stated_window(window) for window in results.windows])
    return row(
        tables.recordings,
        **description(folder),
        **figures._asdict(),
        id=recording.id,
        created=recording.created,
        kind=recording.kind,
        decision_model=setup.decision_model,
        decision_provider=setup.decision_provider,
        decision_revision=(setup.decision_model_detail or ModelDetail()).revision,
        optimizer_model=setup.optimizer_model,
        objective=setup.objective,
        starting_rubric=setup.starting_rubric,
        engine_commit=(recording.engine or EngineBlock()).commit,
        corpus_id=setup.corpus.id,
        corpus_sha256=setup.corpus.sha256,
        benchmark_id=(recording.benchmark or Benchmark()).id,
        window_size=setup.window_size,
        review_policy=review.policy,
        stories_reviewed=review.stories_reviewed,
        stories_total=review.stories_total,
        revealed_raw_accuracy=unrounded(results.raw_accuracy, review.stories_reviewed),
        first_rubric_cycle=results.first_rubric_cycle,
        usd_total=recording.cost.usd_total,
        decision_usd=recording.cost.decision_model_usd,
        optimizer_usd=recording.cost.optimizer_usd,
        cost_estimated=recording.cost.estimated,
        seconds=_seconds(folder),
        facts_sha256=facts_sha256(folder.document),
    )


def _setup(folder: Folder) -> tuple[Any, ...]:
    recording = folder.recording
    source = recording.source or Source()
    benchmark = folder.document.get("benchmark")
    return row(
        tables.setups,
        recording_id=recording.id,
        setup=json.dumps(folder.document.get("setup", {})),
        benchmark=json.dumps(benchmark) if benchmark else None,
        label_provenance=recording.setup.corpus.label_provenance,
        settings=None if source.settings is None else json.dumps(source.settings),
        run_key=source.run_key,
        added_at=source.added_at,
        positive_label=recording.setup.positive_label,
        predictions_sha256=recording.predictions_sha256,
    )
