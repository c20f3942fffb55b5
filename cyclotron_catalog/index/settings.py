"""Which catalog and index to use, and how to reach the person who waits."""

import os
from collections.abc import Callable

from cyclotron_catalog.store import layout

Warn = Callable[[str], None]
Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and the total."""


class Settings:
    def __init__(self, root: str, index: str | None, warn: Warn, progress: Progress, lock_timeout_s: float) -> None:
        self.root, self.warn, self.progress, self.lock_timeout_s = root, warn, progress, lock_timeout_s
        self.index_path = index or self._default_index()
        self.ownership_mark = f"{index}.cyclotron" if index and index != f"{root}/{layout.INDEX}" else None
        """A path that the user chose may hold a file of theirs. Only with this mark beside it is it ours to delete."""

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

        self.warn(f"neither the catalog nor {folder} is writable, so it is indexed afresh each time; give --index")
        self._scratch = TemporaryDirectory()
        return f"{self._scratch.name}/index.sqlite3"
