"""The catalog's lines in .gitattributes. Git's conversion of line endings would break the pins."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from cyclotron_catalog.domain.names import FIXTURE, PREDICTIONS, PRIVATE, RECORDING
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import write_durably

_OWN_LINES = [
    b"# cyclotron-catalog: these files must keep their bytes.",
    *(f"/[a-z0-9]*/{name} -text".encode() for name in (RECORDING, FIXTURE, PREDICTIONS, PRIVATE)),
    *(f"/{folder}/** -text".encode() for folder in (layout.COLLECTIONS, layout.LEDGER)),
]
_EVERY_FILE = b"* -text"
"""The first line of a file that version 0.1 started. It also covers the user's own files."""


def protect_line_endings(root: str, warn: Callable[[str], None]) -> None:
    """Make .gitattributes cover the catalog's files, and no others. The caller holds the lock.

    The user's own lines stay. A failure is only a warning, since most catalogs work without it.
    """
    path = Path(root, layout.ATTRIBUTES)
    try:
        before = path.read_bytes() if path.exists() else b""
        lines = before.splitlines()
        if _covers(lines):
            return
        kept = [line for line in lines if line not in _OWN_LINES]
        from_first_version = kept == lines and bool(layout.recording_ids(root))
        if from_first_version and lines[:1] == [_EVERY_FILE]:
            del kept[0]
        newline = b"\r\n" if b"\r\n" in before else b"\n"
        _replace(root, path, newline.join([*kept, *_OWN_LINES, b""]))
    except OSError as error:
        warn(f"cannot write {path}: {error.strerror}; git may convert the catalog's line endings")
        return
    if before:
        warn(f"{path} was changed, so that git keeps the bytes of the catalog's files; commit it")


def _covers(lines: list[bytes]) -> bool:
    """Whether all our lines are there, with no rule about text after them. The last rule wins."""
    if not set(_OWN_LINES) <= set(lines):
        return False
    later = lines[lines.index(_OWN_LINES[1]) :]
    return not any(re.search(rb"^[^#].*\s!?text\b", line) for line in later)


def _replace(root: str, path: Path, data: bytes) -> None:
    staged = f"{root}/{layout.LOCAL}/attributes"
    write_durably(staged, data)
    if path.exists():
        shutil.copymode(path, staged)
    os.replace(staged, path)
