"""Which catalog and index to use, and how to reach the person who waits."""

import os
from collections.abc import Callable

from cyclotron_catalog.errors import StorageError
from cyclotron_catalog.index import database
from cyclotron_catalog.store import layout

Warn = Callable[[str], None]
Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and the total."""


class Location:
    def __init__(
        self, root: str, index: str | None, warn: Warn, progress: Progress, lock_timeout_s: float
    ) -> None:
        self.root, self.warn, self.progress, self.lock_timeout_s = (
            root,
            warn,
            progress,
            lock_timeout_s,
        )
        self.index_path = os.path.realpath(index) if index else self._default_index()
        chosen = index and self.index_path != os.path.realpath(f"{root}/{layout.INDEX}")
        self.ownership_mark = f"{self.index_path}.cyclotron" if chosen else None
        """A path that the user chose may hold a file of theirs. Only with this mark beside it is it ours to delete.
        The mark holds the catalog's path."""

    def require_own_index(self) -> None:
        """Two catalogs have two locks, so in one index they would mix their answers and their queued runs."""
        owner = self._index_owner()
        shared = owner and owner != os.path.realpath(self.root) and os.path.isdir(owner)
        if shared and not database.is_blank(self.index_path):
            raise StorageError(
                f"the index {self.index_path} belongs to the catalog {owner}; give another --index"
            )

    def mark_index(self) -> None:
        if self.ownership_mark and self._index_owner() != os.path.realpath(self.root):
            with open(self.ownership_mark, "wb") as mark:
                mark.write(os.fsencode(os.path.realpath(self.root)))

    def _index_owner(self) -> str | None:
        if not self.ownership_mark or not os.path.isfile(self.ownership_mark):
            return None
        with open(self.ownership_mark, "rb") as mark:
            return os.fsdecode(mark.read())

    def _default_index(self) -> str:
        """WAL needs a writable folder, so a read-only catalog is indexed in the user's cache."""
        if layout.is_writable(self.root):
            return f"{self.root}/{layout.INDEX}"
        cached = folder = layout.cache_index(self.root)
        while not os.path.exists(folder):
            folder = os.path.dirname(folder)
        if os.access(folder, os.W_OK):
            return cached
        from tempfile import TemporaryDirectory

        self.warn(
            f"neither the catalog nor {folder} is writable, so it is indexed afresh each time; give --index"
        )
        self._scratch = TemporaryDirectory()
        return f"{self._scratch.name}/index.sqlite3"
