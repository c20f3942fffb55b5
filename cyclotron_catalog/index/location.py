"""Where a catalog's index lies, and whose it is."""

import os
from collections.abc import Callable

from cyclotron_catalog.errors import StorageError
from cyclotron_catalog.index import database
from cyclotron_catalog.store import layout

Warn = Callable[[str], None]
Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and the total."""


class Location:
    """The path of the index: the one that the user chose, or else the catalog's own."""

    def __init__(self, root: str, chosen: str | None, warn: Warn) -> None:
        self._root = root
        self.path = os.path.realpath(chosen) if chosen else self._default_path(warn)
        moved = chosen and self.path != os.path.realpath(f"{root}/{layout.INDEX}")
        self._mark = f"{self.path}.cyclotron" if moved else None
        """The file, beside a moved index, that holds its catalog's path."""

    def require_own(self) -> None:
        """Refuse another catalog's index. Two locks would let their answers and queued runs mix."""
        owner = self._owner()
        shared = owner and owner != os.path.realpath(self._root) and os.path.isdir(owner)
        if shared and not database.is_blank(self.path):
            raise StorageError(
                f"the index {self.path} belongs to the catalog {owner}; give another `index=`"
            )

    def claim(self) -> None:
        """Mark a moved index as this catalog's."""
        root = os.path.realpath(self._root)
        if self._mark and self._owner() != root:
            with open(self._mark, "wb") as mark:
                mark.write(os.fsencode(root))

    def may_delete(self) -> bool:
        """Whether the file is surely ours. A path that the user chose may hold one of theirs."""
        return not self._mark or os.path.exists(self._mark)

    def _owner(self) -> str | None:
        if not self._mark or not os.path.isfile(self._mark):
            return None
        with open(self._mark, "rb") as mark:
            return os.fsdecode(mark.read())

    def _default_path(self, warn: Warn) -> str:
        """Index a read-only catalog in the user's cache, since WAL needs a writable folder."""
        if layout.is_writable(self._root):
            return f"{self._root}/{layout.INDEX}"
        cached = layout.cache_index(self._root)
        folder = cached
        while not os.path.exists(folder):
            folder = os.path.dirname(folder)
        if os.access(folder, os.W_OK):
            return cached
        from tempfile import TemporaryDirectory

        warn(
            f"neither the catalog nor {folder} is writable, so it is indexed afresh each time; "
            "give `index=`"
        )
        self._scratch = TemporaryDirectory()
        return f"{self._scratch.name}/index.sqlite3"
