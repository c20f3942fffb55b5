"""Having the catalog to oneself."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cyclotron_catalog.errors import StorageError
from cyclotron_catalog.index import database
from cyclotron_catalog.index.location import Location
from cyclotron_catalog.store import journal, layout
from cyclotron_catalog.store.lock import locked

_OWNER_WAIT_S = 2.0


@contextmanager
def lock(location: Location, purpose: str) -> Iterator[None]:
    """Hold the lock, with any interrupted change finished. For a read-only catalog it guards the index alone."""
    root, writable = location.root, layout.is_writable(location.root)
    Path(location.index_path).parent.mkdir(parents=True, exist_ok=True)
    if writable:
        Path(root, layout.LOCAL).mkdir(exist_ok=True)
        leave_note(Path(root, layout.LOCAL, ".gitignore"), "*\n")
    path = f"{root}/{layout.LOCK}" if writable else f"{location.index_path}.lock"
    with locked(path, purpose, location.lock_timeout_s, location.warn):
        if writable:
            journal.recover(root)
        else:
            _await_owner(root, min(_OWNER_WAIT_S, location.lock_timeout_s))
        yield


def _await_owner(root: str, timeout_s: float) -> None:
    """Only somebody who can write the catalog can finish a change. One who is alive takes moments."""
    deadline = time.monotonic() + timeout_s
    while os.path.exists(f"{root}/{layout.PLAN}"):
        if time.monotonic() >= deadline:
            raise StorageError(
                f"a change to {root} is unfinished; try again, or have its owner run any command"
            )
        time.sleep(0.01)


def discard_damaged(location: Location) -> None:
    """Delete the index, unless another process replaced it while we waited for the lock."""
    path = location.index_path
    with lock(location, "replacing a damaged index"):
        if location.ownership_mark and not os.path.exists(location.ownership_mark):
            raise database.not_ours(path)
        if not database.is_sound(path):
            database.delete(path)
            location.warn(f"the index {path} was damaged, and is rebuilt from the files")


def leave_note(path: Path, text: str) -> None:
    """A small file that only helps: the user's own stays, and a full disk is reported by whatever needs space."""
    with suppress(OSError):
        if not path.exists() or not path.stat().st_size:
            path.write_text(text)
