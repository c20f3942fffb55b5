"""The one write path: lock, recover, refresh, decide, index, commit the files, commit the index."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from sqlalchemy import Connection, StaticPool, create_engine
from sqlalchemy.exc import DBAPIError

from cyclotron_catalog.domain.names import PINNED_FILES, RECORDING
from cyclotron_catalog.errors import RefusedError, StorageError
from cyclotron_catalog.index import database, writer
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.contents import Contents
from cyclotron_catalog.index.emptying import empty
from cyclotron_catalog.index.exclusive import lock
from cyclotron_catalog.index.freshness import EVERYTHING, Scope, stale_files
from cyclotron_catalog.store import journal, layout
from cyclotron_catalog.store.attributes import protect_line_endings
from cyclotron_catalog.store.files import MIB, Changes

_CHEAP_BYTES = 8 * MIB


class Reindexed(NamedTuple):
    """What `reindex` found: recordings by their ids, and anything else by its path."""

    added: list[str]
    changed: list[str]
    removed: list[str]
    unreadable: list[str]
    """A sentence for each file, naming it and the cause."""


class Session:
    """The index, open under the catalog's lock, with no change left unfinished."""

    def __init__(self, index: Index, db: sqlite3.Connection, connection: Connection) -> None:
        self.root = index.root
        self.db = db
        self._index = index
        self._connection = connection

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._connection.begin():
            self.db.execute("BEGIN IMMEDIATE")
            yield self._connection

    def refresh(self, scope: Scope, *, distrust: bool = False) -> None:
        """Index the files of `scope` that changed. With `distrust`, each is hashed to find out."""
        if scope == Scope():
            return
        stale = stale_files(self.db, self.root, scope, distrust=distrust)
        if stale:
            with self.transaction():
                self._store(stale | self._cheap_stories(stale, scope))

    def commit(self, changes: Changes, then: Callable[[Connection], None] | None = None) -> bool:
        """Apply `changes` to the files and the index as one, and say whether anything differed.

        `then` runs in the same transaction, once the new rows are in. If it fails, no file is
        touched.
        """
        steps = journal.plan(self.root, changes)
        if not steps:
            return False
        paths = [step.path for step in steps]
        self._prepare_change(paths)
        files_committed = False
        try:
            with self.transaction() as connection:
                writer.store(connection, self.root, paths, changes)
                if then:
                    then(connection)
                journal.commit(self.root, steps, changes)
                files_committed = True
        except DBAPIError as error:
            if not files_committed:
                raise
            self._index.warn(
                f"the change is saved, but the index must catch up later: {error.orig}"
            )
        return True

    def commit_files(self, changes: Changes) -> None:
        """Apply `changes` to the files alone, and leave their rows to a later `refresh`."""
        self._prepare_change(changes)
        journal.commit(self.root, journal.plan(self.root, changes), changes)

    def move_folder(self, old: str, new: str, changes: Changes) -> None:
        """Apply `changes` inside a recording's folder `old`, and rename that, as one change."""
        self._prepare_change([old, new])
        steps = [*journal.plan(self.root, changes), journal.Move(old, None, None, to=new)]
        journal.commit(self.root, steps, changes)
        self.refresh(Scope(documents_of=[old, new]))

    def reindex(self, *, rebuild: bool) -> Reindexed:
        """Make the index anew from the files, and say what differed.

        With `rebuild` the old index is not read, so everything counts as added. The work is done
        in place, as readers may hold the file open.
        """
        before = None if rebuild else Contents(self.db)
        with self.rebuilding():
            self._store(EVERYTHING.on_disk(self.root))
        old = before.files if before else {}
        new = dict(self.db.execute("SELECT path, sha256 FROM files"))
        changed = _units(path for path in old if old[path] != new.get(path))
        if before:
            changed.update(before.changed_tables(Contents(self.db)))
        problems = self.db.execute("SELECT unit, path || ' ' || problem FROM problems").fetchall()
        unreadable = {unit for unit, _ in problems}
        removed = _units(old) - _units(new)
        return Reindexed(
            added=sorted(_units(new) - _units(old) - unreadable),
            changed=sorted(changed - removed - unreadable),
            removed=sorted(removed),
            unreadable=[sentence for _, sentence in problems],
        )

    def index_differences(self) -> list[str]:
        """Say how the index differs from the files that it claims to hold, and leave it as it is.

        Each sentence continues one that starts with the index's name. A file that has changed
        since it was indexed is no difference, as the next command notices it.
        """
        held = Contents(self.db)
        with self.rebuilding() as connection:
            self._store(held.files.keys() & EVERYTHING.on_disk(self.root).keys())
            rebuilt = Contents(self.db)
            connection.rollback()
        if names := held.changed_definitions(rebuilt):
            return [f"has other definitions than this version gives it, for {', '.join(names)}"]
        return [
            f"differs from the files of {folder}, in {', '.join(tables)}"
            for folder, tables in held.changed_tables(rebuilt).items()
        ]

    @contextmanager
    def rebuilding(self) -> Iterator[Connection]:
        """A transaction that starts with the index emptied.

        Foreign keys only serve to delete by cascade, so they are off while tables are emptied and
        filled.
        """
        self.db.execute("PRAGMA foreign_keys = OFF")
        try:
            with self.transaction() as connection:
                empty(self.db, connection, self._index.index_path)
                yield connection
        finally:
            self.db.execute("PRAGMA foreign_keys = ON")

    def _store(self, paths: Iterable[str]) -> None:
        writer.store(self._connection, self.root, paths, progress=self._index.progress)

    def _cheap_stories(self, stale: set[str], scope: Scope) -> set[str]:
        """The pinned files of the recordings that are new to the index, if they are small in all.

        Reading them at once checks what each recording.json states. Larger ones are left to
        whatever needs them, so that a first `list` waits for no stories.
        """
        paths = set()
        size = 0
        for document in stale:
            name, _, file = document.rpartition("/")
            if file != RECORDING or scope.everything or self._holds(document):
                continue
            for path in (f"{name}/{pinned}" for pinned in PINNED_FILES):
                with suppress(OSError):
                    size += os.path.getsize(f"{self.root}/{path}")
                    paths.add(path)
            if size > _CHEAP_BYTES:
                return set()
        return paths

    def _holds(self, path: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM files WHERE path = ?", (path,)).fetchone())

    def _prepare_change(self, paths: Iterable[str]) -> None:
        """Refuse paths that cannot be changed, and keep git from rewriting what is written."""
        if read_only := layout.read_only_part(self.root):
            raise StorageError(f"cannot change the catalog: {read_only} is read-only for this user")
        for folder in {path.partition("/")[0] for path in paths}:
            if layout.is_alias(self.root, folder):
                raise RefusedError(
                    f"{folder} is a link to another folder of the catalog; "
                    "delete the link, or choose another id"
                )
        protect_line_endings(self.root, self._index.warn)


def _units(paths: Iterable[str]) -> set[str]:
    return {layout.unit_of(path).path for path in paths}


@contextmanager
def session(index: Index, purpose: str) -> Iterator[Session]:
    """Take the lock and open the index, emptied first if other code filled it."""
    path = index.index_path
    with lock(index, purpose):
        index.location.require_own()
        if database.is_blank(path):
            database.delete(path)
        with closing(database.connect(path)) as db:
            current = database.is_current(db, path)
            index.location.claim()
            if not current:
                db.execute("PRAGMA page_size = 16384")  # a story's row is wide
                db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            engine = create_engine("sqlite://", creator=lambda: db, poolclass=StaticPool)
            try:
                with engine.connect() as connection:
                    opened = Session(index, db, connection)
                    if not current:
                        with opened.rebuilding():
                            pass  # each command fills in what it needs
                    yield opened
            except DBAPIError as error:
                raise error.orig or error from None
