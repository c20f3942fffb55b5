"""The one way to the index.

A read of an unchanged catalog takes no lock, and loads nothing but `sqlite3`.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, TypeVar

from cyclotron_catalog.errors import BusyError, StorageError
from cyclotron_catalog.index import database, queries
from cyclotron_catalog.index.freshness import Scope, stale_files
from cyclotron_catalog.index.location import Location, Progress, Warn
from cyclotron_catalog.store import layout

if TYPE_CHECKING:
    from cyclotron_catalog.index.session import Session

T = TypeVar("T")


class Index:
    """A catalog's index, with the ways to reach the person who waits for it."""

    def __init__(
        self, root: str, path: str | None, warn: Warn, progress: Progress, lock_timeout_s: float
    ) -> None:
        self.root = root
        self.warn = warn
        self.progress = progress
        self.lock_timeout_s = lock_timeout_s
        self.location = Location(root, path, warn)
        self.index_path = self.location.path

    def read(
        self, scope: Scope, query: Callable[[sqlite3.Connection], T], *, keep_open: bool = False
    ) -> T:
        """Run `query` on one consistent state of the index, fresh for every file in `scope`.

        With `keep_open`, a query that succeeds takes over the connection, to stream from it.
        """

        def attempt() -> T:
            with ExitStack() as cleanup:
                answer = query(cleanup.enter_context(closing(self._open(scope))))
                if keep_open:
                    cleanup.pop_all()
                return answer

        return self._mending(attempt)

    def survey(
        self, scope: Scope, query: Callable[[sqlite3.Connection], T], *, keep_open: bool = False
    ) -> T:
        """`read`, for an answer that does without the files that it cannot use, and names them."""

        def reported(db: sqlite3.Connection) -> T:
            for path, problem in queries.problems(db).items():
                if scope.covers(path):
                    self.warn(problem)
            if scope.documents or scope.everything:
                claimants = queries.featured_claimants(db)
                if len(claimants) > 1:
                    self.warn(
                        f"{' and '.join(claimants)} each claim to be featured; "
                        "choose with `publish ID featured=True`"
                    )
            return query(db)

        return self.read(scope, reported, keep_open=keep_open)

    def write(
        self, purpose: str, scope: Scope, work: Callable[["Session"], T], *, create: bool = False
    ) -> T:
        """Run `work` under the lock, with the index fresh for `scope`.

        `purpose` is shown to whoever waits for the lock.
        """
        from cyclotron_catalog.index.session import session

        def attempt() -> T:
            if create:
                os.makedirs(self.root, exist_ok=True)
            else:
                layout.require_catalog(self.root)
            with session(self, purpose) as opened:
                opened.refresh(scope)
                return work(opened)

        return self._mending(attempt)

    def recordings(self, *ids: str, documents: bool = False) -> Scope:
        """The scope of all the files of these recordings, which must exist."""
        return Scope(folders=self._existing(ids), documents=documents)

    def documents_of(self, *ids: str, documents: bool = False) -> Scope:
        """The scope of the recording.json of each of these recordings, which must exist."""
        return Scope(documents_of=self._existing(ids), documents=documents)

    def locked(self, purpose: str, work: Callable[[], T]) -> T:
        """Run `work` on the files alone, while no change is under way."""
        from cyclotron_catalog.index.exclusive import lock

        with self.explained():
            layout.require_catalog(self.root)
            with lock(self, purpose):
                return work()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn a failure of the disk or of SQLite into the package's own error."""
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
                raise BusyError(
                    f"another program is writing to the index {self.index_path}; close it"
                ) from error
            raise StorageError(
                f"cannot use the index {self.index_path}: {error} ({_remedy(error)})"
            ) from error
        except OSError as error:
            raise StorageError(
                f"cannot use {error.filename or 'the disk'}: {error.strerror or error}"
            ) from error

    def _existing(self, ids: tuple[str, ...]) -> list[str]:
        with self.explained():
            return [layout.existing(self.root, id) for id in ids]

    def _open(self, scope: Scope) -> sqlite3.Connection:
        layout.require_catalog(self.root)
        db = self._open_if_fresh(scope)
        if db is None:
            db = self.write("indexing", scope, lambda _: database.connect(self.index_path))
        db.execute("BEGIN")
        return db

    def _open_if_fresh(self, scope: Scope) -> sqlite3.Connection | None:
        if database.is_blank(self.index_path) or os.path.exists(f"{self.root}/{layout.PLAN}"):
            return None
        self.location.require_own()
        with ExitStack() as unless_fresh:
            db = unless_fresh.enter_context(closing(database.connect(self.index_path)))
            if not database.is_current(db, self.index_path):
                return None
            if stale_files(db, self.root, scope):
                return None
            unless_fresh.pop_all()
            return db

    def _mending(self, attempt: Callable[[], T]) -> T:
        """Make the attempt, and once more on a new index if it meets damage, at whatever page."""
        with self.explained():
            try:
                return attempt()
            except sqlite3.Error as error:
                if not database.is_damage(error):
                    raise
            from cyclotron_catalog.index.exclusive import discard_damaged

            discard_damaged(self)
            return attempt()


def _remedy(error: sqlite3.Error) -> str:
    if isinstance(error, sqlite3.IntegrityError) or str(error).startswith("no such "):
        return "if another program changed it, run `reindex`"
    return (
        "check the disk's space and permissions, give another `index=`, "
        "or delete the file: it is rebuilt"
    )
