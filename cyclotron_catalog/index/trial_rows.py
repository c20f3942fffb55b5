"""The index's rows for a collection, its settings, a batch of its decisions, or a finished run."""

import json
from typing import Any

from sqlalchemy import Delete

from cyclotron_catalog.domain.trials import Run
from cyclotron_catalog.index import tables
from cyclotron_catalog.index.rows import Batches, problem, row
from cyclotron_catalog.index.trial_tables import (
    collection_links,
    collection_stories,
    collections,
    decision_log,
    ledger,
    worker_settings,
)
from cyclotron_catalog.store import trial_files
from cyclotron_catalog.store.files import Snapshot
from cyclotron_catalog.store.folder import FaultError
from cyclotron_catalog.store.layout import Unit, UnitKind

_TITLE_LENGTH = 200


def trial_rows(files: Snapshot, unit: Unit) -> Batches:
    if any(map(files.get, unit.files)):
        try:
            yield from _rows(files, unit)
        except FaultError as error:
            yield tables.problems, [problem(unit.path, error)]


def _rows(files: Snapshot, unit: Unit) -> Batches:
    name = unit.collection
    batch = unit.file_name
    match unit.kind:
        case UnitKind.RUN:
            yield ledger, [row(ledger, **ledger_values(trial_files.read_run(files, unit.path)))]
        case UnitKind.DECISIONS:
            decisions = trial_files.read_decisions(files, unit.path)
            yield (
                decision_log,
                [(name, d.id, batch, d.label, d.score, d.stamp, d.fit, d.run) for d in decisions],
            )
        case UnitKind.SETTINGS:
            saved = trial_files.read_settings(files, name)
            yield (
                worker_settings,
                [(name, worker, json.dumps(settings)) for worker, settings in saved.items()],
            )
        case UnitKind.COLLECTION:
            about, stories = (
                trial_files.read_collection(files, name),
                trial_files.read_stories(files, name),
            )
            provenance = (
                "; ".join(about.label_provenance)
                or f"The column {about.decision_column}, of unstated origin."
            )
            yield (
                collections,
                [(name, len(stories), json.dumps(about.labels), about.none_label, provenance)],
            )
            yield (
                collection_links,
                [(name, corpus) for corpus in {*about.corpus_ids, *about.file_hashes}],
            )
            yield (
                collection_stories,
                [(name, s.id, _title(s.fields), s.decision or None) for s in stories],
            )


def deletion(unit: Unit) -> Delete:
    """The statement that removes what `trial_rows` gave for the unit."""
    name = unit.collection
    batch = unit.file_name
    match unit.kind:
        case UnitKind.RUN:
            return ledger.delete().filter_by(id=unit.file_name.removesuffix(".json"))
        case UnitKind.DECISIONS:
            return decision_log.delete().filter_by(collection=name, batch=batch)
        case UnitKind.SETTINGS:
            return worker_settings.delete().filter_by(collection=name)
    return collections.delete().filter_by(name=name)


def _title(fields: dict[str, str]) -> str | None:
    return (fields.get("title") or fields.get("text") or "")[:_TITLE_LENGTH] or None


def ledger_values(run: Run) -> dict[str, Any]:
    values = {name: getattr(run, name, None) for name in ledger.columns.keys()}  # noqa: SIM118
    return values | {
        "request": json.dumps(run.request),
        "result": run.result and json.dumps(run.result),
    }
