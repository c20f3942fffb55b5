"""Having the catalog to oneself."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cyclotron_catalog.errors import StorageError
from cyclotron_catalog.index import database
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.store import journal, layout
from cyclotron_catalog.store.lock import locked

_OWNER_WAIT_S = 2.0


@contextmanager
def lock(index: Index, purpose: str) -> Iterator[None]:
    """Hold the lock, with any interrupted change finished.

    For a read-only catalog, the lock lies beside the index and guards that alone.
    """
    root = index.root
    writable = layout.is_writable(root)
    Path(index.index_path).parent.mkdir(parents=True, exist_ok=True)
    if writable:
        _make_local_folder(Path(root, layout.LOCAL))
    path = f"{root}/{layout.LOCK}" if writable else f"{index.index_path}.lock"
    with locked(path, purpose, index.lock_timeout_s, index.warn):
        if writable:
            journal.recover(root, index.warn)
        else:
            _await_owner(root, min(_OWNER_WAIT_S, index.lock_timeout_s))
        yield


def _make_local_folder(folder: Path) -> None:
    """Make the folder, and have git ignore it. A full disk is left to whatever needs the space."""
    folder.mkdir(exist_ok=True)
    ignore = folder / ".gitignore"
    with suppress(OSError):
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_text("*\n")


def _await_owner(root: str, timeout_s: float) -> None:
    """Wait for a change to end. Only somebody who can write the catalog can finish it."""
    deadline = time.monotonic() + timeout_s
    while os.path.exists(f"{root}/{layout.PLAN}"):
        if time.monotonic() >= deadline:
            raise StorageError(
                f"a change to {root} is unfinished; try again, or have its owner run any command"
            )
        time.sleep(0.01)


def discard_damaged(index: Index) -> None:
    """Delete the index, unless another process replaced it while we waited for the lock."""
    path = index.index_path
    with lock(index, "replacing a damaged index"):
        if not index.location.may_delete():
            raise database.not_ours(path)
        if not database.is_sound(path):
            database.delete(path)
            index.warn(f"the index {path} was damaged, and is rebuilt from the files")
