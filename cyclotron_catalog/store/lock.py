"""The one lock that writers share. A file lock outlives no process, and needs no database."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cyclotron_catalog.errors import BusyError

_QUIET_WAIT_S = 2.0


@contextmanager
def locked(
    path: str, purpose: str, timeout_s: float, warn: Callable[[str], None]
) -> Iterator[None]:
    """Hold the lock, leaving a note of `purpose` for whoever has to wait."""
    lock = FileLock(path)
    note = Path(f"{path}.holder")

    def acquire(seconds: float) -> bool:
        with suppress(Timeout):
            return bool(lock.acquire(seconds, poll_interval=0.01))
        return False

    def holder() -> str:
        with suppress(OSError):
            return note.read_text("utf-8", "replace")[:300] or "another process"
        return "another process"

    if not acquire(min(_QUIET_WAIT_S, timeout_s)):
        warn(f"waiting up to {timeout_s:g} s for the lock {path}, held by {holder()}")
        if not acquire(max(0.0, timeout_s - _QUIET_WAIT_S)):
            raise BusyError(
                f"gave up on the lock {path} after {timeout_s:g} s: "
                f"{holder()} holds it; try again later"
            )
    try:
        with suppress(OSError):
            note.write_text(f"process {os.getpid()} ({purpose})", "utf-8", "replace")
        yield
    finally:
        with suppress(OSError):
            note.unlink()
        lock.release()
