"""The one write path: lock, recover, refresh, decide, index, commit the files, commit the index."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, RowMapping, StaticPool, create_engine, inspect
from sqlalchemy.exc import DBAPIError

from cyclotron_catalog.domain.trials import LIVE
from cyclotron_catalog.errors import StorageError
from cyclotron_catalog.index import database, tables, writer
from cyclotron_catalog.index.exclusive import leave_note, lock
from cyclotron_catalog.index.freshness import EVERYTHING, Scope, stale_units
from cyclotron_catalog.index.location import Location
from cyclotron_catalog.index.trial_tables import ledger
from cyclotron_catalog.store import journal, layout
from cyclotron_catalog.store.files import Changes

_MANY_UNITS = 50


class Reindexed(NamedTuple):
    added: list[str]
    changed: list[str]
    removed: list[str]
    unreadable: list[str]
    """A sentence for each file, naming it and the cause."""


class Session:
    """The index, open under the catalog's lock, with no change left unfinished."""

    def __init__(self, location: Location, db: sqlite3.Connection, connection: Connection) -> None:
        self.location, self.root, self.db, self._connection = (
            location,
            location.root,
            db,
            connection,
        )

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._connection.begin():
            self.db.execute("BEGIN IMMEDIATE")
            yield self._connection

    def refresh(self, scope: Scope, *, distrust: bool = False) -> set[str]:
        stale = stale_units(self.db, self.root, scope, distrust=distrust)
        deferred: set[str] = set()
        if (
            len(stale) > _MANY_UNITS and not scope.everything
        ):  # after a clone, `list` need not wait for every story
            deferred = {
                unit
                for unit in stale - self._units()
                if unit[0] != "_" and unit not in scope.folders
            }
        if stale:
            with self.transaction() as connection:
                writer.store(
                    connection,
                    self.root,
                    stale,
                    progress=self.location.progress,
                    documents_only=deferred,
                )
        return stale

    def commit(self, changes: Changes, then: Callable[[Connection], None] | None = None) -> bool:
        """Apply `changes` to the files and the index as one, and say whether anything differed.

        `then` runs in the same transaction, once the new rows are in. If it fails, no file is touched.
        """
        steps = journal.plan(self.root, changes)
        if not steps:
            return False
        if path := layout.read_only_part(self.root):
            raise StorageError(f"cannot change the catalog: {path} is read-only for this user")
        leave_note(
            Path(self.root, layout.ATTRIBUTES), "* -text\n"
        )  # git's autocrlf would break the sha256 pins
        files_committed = False
        try:
            with self.transaction() as connection:
                writer.store(
                    connection, self.root, {layout.unit_of(step.path) for step in steps}, changes
                )
                if then:
                    then(connection)
                journal.commit(self.root, steps, changes)
                files_committed = True
        except DBAPIError as error:
            if not files_committed:
                raise
            self.location.warn(
                f"the change is saved, but the index must catch up later: {error.orig}"
            )
        return True

    def reindex(self, *, rebuild: bool) -> Reindexed:
        """Hash every file, whatever its signature says. A rebuild is in place, as readers may hold the file open."""
        if rebuild:
            with self.transaction() as connection:
                self._start_from_nothing(connection)
                before, stale = (
                    set(),
                    {layout.unit_of(path) for path in EVERYTHING.on_disk(self.root)},
                )
                writer.store(connection, self.root, stale, progress=self.location.progress)
        else:
            before = self._units()
            stale = self.refresh(EVERYTHING, distrust=True)
        after = self._units()
        problems = self.db.execute("SELECT unit, path || ' ' || problem FROM problems").fetchall()
        stale -= {unit for unit, _ in problems}
        added, changed, removed = stale - before, stale & before & after, before - after
        return Reindexed(
            sorted(added), sorted(changed), sorted(removed), [sentence for _, sentence in problems]
        )

    def _units(self) -> set[str]:
        return {layout.unit_of(path) for (path,) in self.db.execute("SELECT path FROM files")}

    def _start_from_nothing(self, connection: Connection) -> None:
        from cyclotron_catalog.index.migrate import upgrade

        live: Sequence[RowMapping] = []
        if inspect(connection).has_table(ledger.name):
            live = (
                connection.execute(ledger.select().where(ledger.c.status.in_(LIVE)))
                .mappings()
                .all()
            )
        tables.metadata.drop_all(connection)
        self.db.execute("DELETE FROM alembic_version")
        upgrade(connection, self.location.index_path, None)
        for run in live:
            connection.execute(ledger.insert().values(**run))


@contextmanager
def session(location: Location, purpose: str) -> Iterator[Session]:
    path = location.index_path
    with lock(location, purpose):
        location.require_own_index()
        if database.is_blank(path):
            database.delete(path)
        with closing(database.connect(path)) as db:
            revision = database.revision(db, path)
            location.mark_index()
            if revision is None:
                db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            try:
                with create_engine(
                    "sqlite://", creator=lambda: db, poolclass=StaticPool
                ).connect() as connection:
                    opened = Session(location, db, connection)
                    if revision != database.HEAD:
                        from cyclotron_catalog.index.migrate import upgrade

                        with opened.transaction():
                            upgrade(connection, path, revision)
                    yield opened
            except DBAPIError as error:
                raise error.orig or error from None
