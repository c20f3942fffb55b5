"""A collection's one slot, as a file lock: it holds across indexes, and dies with its process."""

import os
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from cyclotron_catalog.domain.trials import Run
from cyclotron_catalog.store import layout

_LONGEST_NOTE = 100


def take(root: str, run: Run) -> BaseFileLock | None:
    """Take the run's slot, unless a process holds it. The caller releases it."""
    slot = FileLock(_path(root, run), thread_local=False)
    try:
        slot.acquire(timeout=0)
    except Timeout:
        return None
    return slot


def is_held(root: str, run: Run) -> bool:
    slot = take(root, run)
    if slot:
        slot.release()
    return slot is None


def sign(root: str, run: Run) -> None:
    """Leave a note of who holds the slot, for whoever is refused it."""
    _note(root, run).write_text(f"the run {run.id} (process {os.getpid()})")


def holder(root: str, run: Run) -> str:
    """Say who holds the slot that `run` wants."""
    try:
        return _note(root, run).read_text("utf-8", "replace")[:_LONGEST_NOTE]
    except OSError:
        return "a run of another index"


def _path(root: str, run: Run) -> str:
    return f"{root}/{layout.LOCAL}/slot-{run.worker}-{run.collection}"


def _note(root: str, run: Run) -> Path:
    return Path(f"{_path(root, run)}.holder")
