"""The index's rows for the files of collections and of the ledger."""

import json
from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection

from cyclotron_catalog.domain.collections import STORED_DECISIONS, ReviewLine
from cyclotron_catalog.domain.file_order import batch_order
from cyclotron_catalog.domain.trials import Run
from cyclotron_catalog.index import tables
from cyclotron_catalog.index.rows import Batches, problem, row
from cyclotron_catalog.index.trial_tables import (
    collection_links,
    collections,
    decision_log,
    ledger,
    review_lines,
    reviews,
    story_texts,
    worker_settings,
)
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.store.files import Snapshot
from cyclotron_catalog.store.folder import FaultError
from cyclotron_catalog.store.layout import Unit, UnitKind

_STORIES_PER_BATCH = 5000
_REVIEWED = "People's reviews."


def trial_rows(files: Snapshot, unit: Unit) -> Batches:
    """The rows of a unit, or else the row that says why it cannot be read."""
    if any(map(files.get, unit.files)):
        try:
            yield from _READERS[unit.kind](files, unit)
        except FaultError as error:
            yield tables.problems, [problem(unit.path, error)]


def forget(connection: Connection, unit: Unit) -> None:
    """Delete what `trial_rows` gave for the unit."""
    if unit.kind is UnitKind.RUN:
        connection.execute(ledger.delete().filter_by(id=unit.file_name.removesuffix(".json")))
        return
    name = unit.collection
    if unit.kind is UnitKind.SETTINGS:
        connection.execute(worker_settings.delete().filter_by(collection=name))
        return
    if unit.kind is UnitKind.DECISIONS:
        connection.execute(decision_log.delete().filter_by(collection=name, batch=unit.file_name))
    elif unit.kind is UnitKind.REVIEWS:
        _forget_review(connection, name, review_name(unit))
    else:
        _forget_review(connection, name, STORED_DECISIONS)
        connection.execute(collections.delete().filter_by(name=name))
    # Without a basis, every standing is worked out again.
    connection.execute(collections.update().filter_by(name=name).values(basis=None))


def review_name(unit: Unit) -> str:
    return unit.file_name.removesuffix(".jsonl")


def ledger_values(run: Run) -> dict[str, object]:
    """The run's row in the ledger, by column."""
    values = {column.name: getattr(run, column.name, None) for column in ledger.columns}
    values["request"] = json.dumps(run.request)
    values["result"] = None if run.result is None else json.dumps(run.result)
    return values


def _forget_review(connection: Connection, name: str, review: str) -> None:
    for table in (reviews, review_lines):
        connection.execute(table.delete().filter_by(collection=name, review=review))


def _collection_rows(files: Snapshot, unit: Unit) -> Batches:
    name = unit.collection
    about = trial_files.read_collection(files, name)
    stories = trial_files.read_stories(files, name)
    unstated = f"The column {about.decision_column or 'decision'}, of unstated origin."
    described = row(
        collections,
        name=name,
        stories=len(stories),
        labels=json.dumps(about.labels),
        none_label=about.none_label,
        label_provenance="; ".join(about.label_provenance) or unstated,
        exact_labels=about.exact_labels,
        basis=None,
    )
    yield collections, [described]
    yield collection_links, [(name, corpus) for corpus in {*about.corpus_ids, *about.file_hashes}]
    encode = msgspec.json.encode
    for start in range(0, len(stories), _STORIES_PER_BATCH):
        some = enumerate(stories[start : start + _STORIES_PER_BATCH], start + 1)
        yield story_texts, [(name, s.id, n, encode(s.fields).decode()) for n, s in some]
    if lines := [ReviewLine(story.id, story.decision) for story in stories if story.decision]:
        yield reviews, [(name, STORED_DECISIONS, None, "add", layout.STORIES, None, None)]
        yield from _line_rows(name, STORED_DECISIONS, lines)


def _review_rows(files: Snapshot, unit: Unit) -> Batches:
    header, lines = trial_files.read_review(files, unit.path)
    unstated = None if header.source == "add" else _REVIEWED
    described = row(
        reviews,
        collection=unit.collection,
        review=review_name(unit),
        at=header.at,
        source=header.source,
        file=header.file,
        label_provenance=header.label_provenance or unstated,
        file_hashes=json.dumps(header.file_hashes) if header.file_hashes else None,
    )
    yield reviews, [described]
    yield from _line_rows(unit.collection, review_name(unit), lines)


def _line_rows(name: str, review: str, lines: Sequence[ReviewLine]) -> Batches:
    rows = [
        (name, line.id, review, line.decision or None, line.column, line.undoes) for line in lines
    ]
    yield review_lines, rows


def _decision_rows(files: Snapshot, unit: Unit) -> Batches:
    name = unit.collection
    batch = unit.file_name
    order = batch_order(batch)
    rows = [
        (name, d.id, batch, d.label, d.score, d.stamp, d.fit, d.run, d.guess or d.label, order)
        for d in trial_files.read_decisions(files, unit.path)
    ]
    yield decision_log, rows


def _settings_rows(files: Snapshot, unit: Unit) -> Batches:
    saved = trial_files.read_settings(files, unit.collection)
    rows = [(unit.collection, worker, json.dumps(settings)) for worker, settings in saved.items()]
    yield worker_settings, rows


def _run_rows(files: Snapshot, unit: Unit) -> Batches:
    run = trial_files.read_run(files, unit.path)
    yield ledger, [row(ledger, **ledger_values(run))]


_READERS = {
    UnitKind.COLLECTION: _collection_rows,
    UnitKind.REVIEWS: _review_rows,
    UnitKind.DECISIONS: _decision_rows,
    UnitKind.SETTINGS: _settings_rows,
    UnitKind.RUN: _run_rows,
}
