"""Storing units in the index. Refreshing, rebuilding and every change go through `store`."""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any

from sqlalchemy import Connection, Table, select

from cyclotron_catalog.domain.names import RECORDING
from cyclotron_catalog.index import tables
from cyclotron_catalog.index.rows import recording_rows
from cyclotron_catalog.index.trial_rows import deletion, trial_rows
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Changes, Snapshot

_UNITS_PER_BATCH = 25


def store(
    connection: Connection,
    root: str,
    units: Collection[str],
    pending: Changes | None = None,
    progress: Callable[[str, int, int], None] | None = None,
    documents_only: Collection[str] = (),
) -> None:
    """Replace the rows of each unit with those of its files, as they will be after the `pending` changes.

    Of the recordings in `documents_only`, the other files are left unread, so any scope that needs them finds them new.
    """
    ordered = sorted(units)
    for start in range(0, len(ordered), _UNITS_PER_BATCH):
        batch = ordered[start : start + _UNITS_PER_BATCH]
        rows: defaultdict[Table, list[tuple[Any, ...]]] = defaultdict(list)
        for unit in batch:
            files, whole = Snapshot(root, pending), unit not in documents_only
            for table, some in (
                trial_rows(files, unit) if unit[0] == "_" else recording_rows(files, unit, whole)
            ):
                rows[table] += some
            paths = layout.files_of(unit) if whole else [f"{unit}/{RECORDING}"]
            rows[tables.files] += [
                (path, file.signature, file.sha256) for path in paths if (file := files.get(path))
            ]
        _forget(connection, batch)
        for table in tables.metadata.sorted_tables:
            if rows[table]:
                connection.exec_driver_sql(str(table.insert().compile(connection)), rows[table])
        if progress:
            progress("indexing", start + len(batch), len(ordered))
    _feature_sole_claimant(connection)


def _forget(connection: Connection, units: list[str]) -> None:
    """A recording's other rows go with it, by their foreign keys."""
    paths = [path for unit in units for path in layout.files_of(unit)]
    indexed = connection.scalars(
        select(tables.files.c.path).where(tables.files.c.path.in_(paths))
    ).all()
    for unit in units:
        if unit[0] == "_" and (
            unit.startswith(layout.LEDGER) or not set(indexed).isdisjoint(layout.files_of(unit))
        ):
            connection.execute(
                deletion(unit)
            )  # a finished run also replaces its live row, which had no file
    if indexed:
        connection.execute(tables.recordings.delete().where(tables.recordings.c.id.in_(units)))
        connection.execute(tables.problems.delete().where(tables.problems.c.unit.in_(units)))
        connection.execute(tables.files.delete().where(tables.files.c.path.in_(indexed)))


def _feature_sole_claimant(connection: Connection) -> None:
    """Git can merge two featured recordings without a conflict. Then both stay indexed, and neither is featured."""
    recordings = tables.recordings
    claims = connection.execute(
        recordings.select().where(recordings.c.claims_featured == 1).limit(2)
    ).all()
    connection.execute(recordings.update().where(recordings.c.featured == 1).values(featured=0))
    if len(claims) == 1:
        feature_all_claimants(connection)


def feature_all_claimants(connection: Connection) -> None:
    """Let the partial unique index judge: it fails the transaction if there are two."""
    recordings = tables.recordings
    connection.execute(
        recordings.update().where(recordings.c.claims_featured == 1).values(featured=1)
    )
