"""Having the catalog to oneself."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cyclotron_catalog.errors import StorageError
from cyclotron_catalog.index import database
from cyclotron_catalog.index.settings import Settings
from cyclotron_catalog.store import journal, layout
from cyclotron_catalog.store.lock import locked


@contextmanager
def lock(settings: Settings, purpose: str) -> Iterator[None]:
    """Hold the lock, with any interrupted change finished. For a read-only catalog it guards the index alone."""
    root, writable = settings.root, layout.is_writable(settings.root)
    Path(settings.index_path).parent.mkdir(parents=True, exist_ok=True)
    if writable:
        Path(root, layout.LOCAL).mkdir(exist_ok=True)
        leave_note(Path(root, layout.LOCAL, ".gitignore"), "*\n")
    path = f"{root}/{layout.LOCK}" if writable else f"{settings.index_path}.lock"
    with locked(path, purpose, settings.lock_timeout_s, settings.warn):
        if writable:
            journal.recover(root)
        elif os.path.exists(f"{root}/{layout.PLAN}"):
            raise StorageError(f"a change to {root} is unfinished; try again, or have its owner run any command")
        yield


def discard_damaged(settings: Settings) -> None:
    """Delete the index, unless another process replaced it while we waited for the lock."""
    path = settings.index_path
    with lock(settings, "replacing a damaged index"):
        if settings.ownership_mark and not os.path.exists(settings.ownership_mark):
            raise database.not_ours(path)
        if not database.is_sound(path):
            database.delete(path)
            settings.warn(f"the index {path} was damaged, and is rebuilt from the files")


def leave_note(path: Path, text: str) -> None:
    """A small file that only helps: the user's own stays, and a full disk is reported by whatever needs space."""
    with suppress(OSError):
        if not path.exists() or not path.stat().st_size:
            path.write_text(text)
