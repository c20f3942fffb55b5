"""Storing files in the index. Refreshing, rebuilding and every change go through `store`."""

import sqlite3
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Any, cast

from sqlalchemy import Connection, Table, bindparam, select

from cyclotron_catalog.domain.fixture import Outline
from cyclotron_catalog.domain.lifecycle import LOST_DOCUMENT, Fault
from cyclotron_catalog.domain.names import FIXTURE, PINNED_FILES, PREDICTIONS, PRIVATE, RECORDING
from cyclotron_catalog.index import rows, tables
from cyclotron_catalog.index.freshness import LOST, STORY_TABLES
from cyclotron_catalog.index.location import Progress
from cyclotron_catalog.index.setup_keys import join_older_runs
from cyclotron_catalog.index.standings import settle
from cyclotron_catalog.index.story_rows import StoryRows
from cyclotron_catalog.index.trial_rows import forget, trial_rows
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Changes, Snapshot
from cyclotron_catalog.store.folder import FaultError, Folder
from cyclotron_catalog.store.layout import Unit, UnitKind

_ROWS_PER_FLUSH = 1000
"""Few enough that the rows are still in the processor's cache when they are inserted."""
_VALUES_PER_INSERT = 999
"""The most that SQLite before 3.32 binds to one statement."""
_UNITS_PER_STEP = 25
_PARENTS_FIRST = tables.metadata.sorted_tables
_UPDATE = tables.recordings.update().filter_by(id=bindparam("name"))


def store(
    connection: Connection,
    root: str,
    paths: Iterable[str],
    pending: Changes | None = None,
    progress: Progress | None = None,
) -> None:
    """Replace the rows of these files with what they hold, once the `pending` changes are made.

    A recording's stories are read only if one of its pinned files is among `paths`, or if they
    were indexed and its recording.json says something new of them. Pinned files that stay unread
    are not in the table `files`, so whichever scope needs them finds them new.
    """
    changed: defaultdict[Unit, set[str]] = defaultdict(set)
    for path in paths:
        changed[layout.unit_of(path)].add(path)
    units = sorted(changed, key=lambda unit: unit.path)
    writer = _Writer(connection)
    for start in range(0, len(units), _UNITS_PER_STEP):
        step = units[start : start + _UNITS_PER_STEP]
        writer.look_up(step)
        for unit in step:
            files = Snapshot(root, pending)
            if unit.kind is UnitKind.RECORDING:
                writer.store_recording(files, unit, changed[unit])
            else:
                writer.store_other(files, unit)
        writer.store_stories()
        if progress:
            progress("indexing", start + len(step), len(units))
    writer.finish()
    settle(connection, units)
    _feature_sole_claimant(connection)


class _Writer:
    """Writes units, gathering their rows so that a table takes many in one statement."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._db = cast(sqlite3.Connection, connection.connection.driver_connection)
        self._waiting: defaultdict[Table, list[tuple[Any, ...]]] = defaultdict(list)
        self._waiting_count = 0
        self._summaries: list[dict[str, object]] = []
        self._unread: deque[tuple[Folder, Unit]] = deque()
        self._indexed: set[str] = set()
        self._facts: dict[str, str] = {}
        self._benchmarks: set[str | None] = set()

    def look_up(self, units: list[Unit]) -> None:
        """Learn what the index holds of the units that come next."""
        files = tables.files.c
        recordings = tables.recordings.c
        paths = [path for unit in units for path in unit.files]
        names = [unit.path for unit in units]
        known = select(recordings.id, recordings.facts_sha256, recordings.benchmark_id)
        found = self._connection.execute(known.where(recordings.id.in_(names))).all()
        self._facts = {row.id: row.facts_sha256 for row in found}
        self._benchmarks.update(row.benchmark_id for row in found)
        self._indexed = set(
            self._connection.scalars(select(files.path).where(files.path.in_(paths)))
        )

    def store_other(self, files: Snapshot, unit: Unit) -> None:
        """Store a unit of a collection or of the ledger."""
        # A finished run also replaces its live row, which had no file.
        if unit.kind is UnitKind.RUN or self._indexed.intersection(unit.files):
            forget(self._connection, unit)
            self._forget(unit)
        self._add(trial_rows(files, unit))
        self._add_files(files, unit.files)

    def store_recording(self, files: Snapshot, unit: Unit, changed: set[str]) -> None:
        """Store a recording, of which the files `changed` are new or differ."""
        name = unit.path
        document = f"{name}/{RECORDING}"
        pinned = set(unit.files) - {document}
        folder, fault = _opened(files, name)
        if folder and not changed & pinned and self._has_same_facts(folder):
            self._redescribe(folder)
            return

        whole = bool(pinned & (changed | self._indexed))
        if name in self._facts or self._indexed.intersection(unit.files):
            self._forget(unit)
        if folder:
            self._add(rows.document_rows(folder))
            if folder.recording.benchmark:
                self._benchmarks.add(folder.recording.benchmark.id)
            if whole:
                self._unread.append((folder, unit))
                return
            self._add_problems(name, folder.impossible)
        elif fault:
            self._add_problems(name, [fault])
        self._add_files(files, unit.files if whole else [document])
        if fault is LOST_DOCUMENT:
            self._add([(tables.files, [(document, LOST, "missing")])])

    def store_stories(self) -> None:
        """Store the stories that `store_recording` left. Like work is quicker done together."""
        while self._unread:
            folder, unit = self._unread.popleft()
            self._add_problems(folder.name, folder.impossible + self._add_stories(folder))
            self._add_files(folder.files, unit.files)

    def finish(self) -> None:
        """Write what still waits, and then what depends on more than one recording."""
        self._flush()
        if self._summaries:
            self._connection.execute(_UPDATE, self._summaries)
        join_older_runs(self._db, filter(None, self._benchmarks))

    def _flush(self) -> None:
        """Insert the rows that wait, each table after those that it refers to."""
        for table in _PARENTS_FIRST:
            if waiting := self._waiting.pop(table, None):
                _insert(self._db, table, waiting)
        self._waiting_count = 0

    def _add(self, batches: Iterable[tuple[Table, Collection[tuple[Any, ...]]]]) -> None:
        for table, some in batches:
            self._waiting[table] += some
            self._waiting_count += len(some)
            if self._waiting_count >= _ROWS_PER_FLUSH:
                self._flush()

    def _add_files(self, files: Snapshot, paths: list[str]) -> None:
        found = [(path, file.signature, file.sha256) for path in paths if (file := files.get(path))]
        self._add([(tables.files, found)])

    def _add_problems(self, name: str, faults: list[Fault]) -> None:
        """Keep the first fault of each file. `check` gives them all."""
        first: dict[str, tuple[str, ...]] = {}
        for fault in faults:
            first.setdefault(fault.file, rows.problem(name, FaultError(name, fault)))
        self._add([(tables.problems, first.values())])

    def _add_stories(self, folder: Folder) -> list[Fault]:
        """Add the rows of the pinned files. One that cannot be used is left out, with its fault."""
        faults = []
        unusable = set()
        try:
            outline = folder.outline
        except FaultError as error:
            faults.append(error.fault)
            unusable.add(FIXTURE)
            outline = Outline(cycles=[])
        while True:
            counted = StoryRows(folder, outline, unusable)
            try:
                self._add(counted.batches())
                break
            except FaultError as error:
                faults.append(error.fault)
                unusable.add(PRIVATE if error.fault.file == PRIVATE else PREDICTIONS)
                self._delete(folder.name, STORY_TABLES)
        self._summaries.append(counted.summary() | {"name": folder.name})
        return [*faults, *filter(None, [counted.contradiction()])]

    def _has_same_facts(self, folder: Folder) -> bool:
        known = self._facts.get(folder.name)
        return known is not None and known == rows.facts_sha256(folder.document)

    def _redescribe(self, folder: Folder) -> None:
        """Store a new description, and leave the rows of the stories as they are."""
        document = f"{folder.name}/{RECORDING}"
        self._delete(folder.name, ["search_texts", "notices", "tags"])
        self._connection.execute(_UPDATE, rows.description(folder) | {"name": folder.name})
        self._connection.execute(tables.files.delete().filter_by(path=document))
        self._add(rows.description_rows(folder))
        self._add_files(folder.files, [document])

    def _delete(self, name: str, table_names: Iterable[str]) -> None:
        self._flush()
        for table_name in table_names:
            table = tables.metadata.tables[table_name]
            self._connection.execute(table.delete().filter_by(recording_id=name))

    def _forget(self, unit: Unit) -> None:
        """Delete the rows of a unit. Foreign keys take a recording's other rows."""
        self._connection.execute(tables.recordings.delete().filter_by(id=unit.path))
        self._connection.execute(tables.problems.delete().filter_by(unit=unit.path))
        self._connection.execute(tables.files.delete().where(tables.files.c.path.in_(unit.files)))


def _insert(db: sqlite3.Connection, table: Table, waiting: Sequence[tuple[Any, ...]]) -> None:
    """Insert many rows to a statement, which is a third quicker than one at a time.

    OR FAIL spares each statement a journal of its own: an error undoes the whole transaction.
    """
    insert = f"INSERT OR FAIL INTO {table.name} VALUES "
    marks = f"({', '.join('?' * len(table.columns))})"
    size = _VALUES_PER_INSERT // len(table.columns)
    full = len(waiting) - len(waiting) % size
    for start in range(0, full, size):
        values = list(chain.from_iterable(waiting[start : start + size]))
        db.execute(insert + ", ".join([marks] * size), values)
    db.executemany(insert + marks, waiting[full:])


def _opened(files: Snapshot, name: str) -> tuple[Folder | None, Fault | None]:
    """The recording's folder, or else what is wrong with it. A deleted one has neither."""
    if files.get(f"{name}/{RECORDING}"):
        try:
            return Folder(files, name), None
        except FaultError as error:
            return None, error.fault
    has_pinned = any(files.exists(f"{name}/{pinned}") for pinned in PINNED_FILES)
    if has_pinned and layout.lost_its_document(files.root, name):
        return None, LOST_DOCUMENT
    return None, None


def _feature_sole_claimant(connection: Connection) -> None:
    """Feature the one published recording that claims to be featured.

    Git can merge two claims without a conflict. Then both stay indexed, and neither is featured.
    """
    recordings = tables.recordings
    claims = recordings.select().filter_by(claims_featured=1, status="published").limit(2)
    connection.execute(recordings.update().filter_by(featured=1).values(featured=0))
    if len(connection.execute(claims).all()) == 1:
        feature_all_claimants(connection)


def feature_all_claimants(connection: Connection) -> None:
    """Feature each published claimant. The unique index fails the transaction if there are two."""
    claims = tables.recordings.update().filter_by(claims_featured=1, status="published")
    connection.execute(claims.values(featured=1))
