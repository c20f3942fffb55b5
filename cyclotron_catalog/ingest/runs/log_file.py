"""The rows of a run's event log, read once and never written: it may belong to a live process."""

import gzip
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from cyclotron_catalog.errors import InputError

_HEAD_BYTES = 4096
_SIDE_SUFFIXES = ("-wal", "-journal")
_NEEDS_RECOVERY = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


def payloads(
    path: Path, is_needless: Callable[[bytes], bool] = lambda head: False
) -> Iterator[tuple[int, bytes]]:
    """Each event's id and JSON, in order. A large event whose head `is_needless` is left unread."""
    try:
        with ExitStack() as cleanup:
            db = _open(path.resolve(), cleanup)
            for (row_id,) in db.execute("SELECT id FROM runtime_events ORDER BY id").fetchall():
                # A blob is copied once, and locks the log for one event only. A long read lock
                # has killed a live run.
                with db.blobopen("runtime_events", "payload", row_id, readonly=True) as blob:
                    if len(blob) > _HEAD_BYTES and is_needless(blob.read(_HEAD_BYTES)):
                        continue
                    blob.seek(0)
                    payload = blob.read()
                yield row_id, payload
    except (sqlite3.Error, OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read the event log {path}: {error}") from None


def _open(path: Path, cleanup: ExitStack) -> sqlite3.Connection:
    """Open the log where it lies, or else a copy that SQLite may recover after a kill.

    `immutable` leaves no files behind and works in a read-only folder, but is right only where
    there is no journal.
    """
    if path.suffix != ".gz":
        access = "mode=ro" if _side_files(path) else "immutable=1"
        db = cleanup.enter_context(closing(sqlite3.connect(f"{path.as_uri()}?{access}", uri=True)))
        try:
            db.execute("SELECT count(*) FROM sqlite_master").fetchall()
            return db
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _NEEDS_RECOVERY:
                raise
    return cleanup.enter_context(closing(sqlite3.connect(_copy(path, cleanup))))


def _copy(path: Path, cleanup: ExitStack) -> Path:
    from tempfile import TemporaryDirectory

    copy = Path(cleanup.enter_context(TemporaryDirectory()), "log")
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rb") as original, copy.open("wb") as target:
        shutil.copyfileobj(original, target)
    for suffix, side_file in _side_files(path).items():
        shutil.copyfile(side_file, f"{copy}{suffix}")
    return copy


def _side_files(path: Path) -> dict[str, Path]:
    """The journals beside a log, by suffix. They hold what a killed or live run wrote last."""
    paths = {suffix: Path(str(path).removesuffix(".gz") + suffix) for suffix in _SIDE_SUFFIXES}
    return {suffix: side_file for suffix, side_file in paths.items() if side_file.exists()}
