"""Opening the index file, and telling ours from a stranger's and a damaged one from a busy one."""

import os
import sqlite3
import stat
from contextlib import closing, suppress

from cyclotron_catalog.errors import StorageError

HEAD = "0003"
"""The newest migration. Written here so that a read need not import Alembic; a test keeps it true."""

APPLICATION_ID = 0x4359434C  # "CYCL"


def connect(path: str) -> sqlite3.Connection:
    """Transactions are explicit: by default `sqlite3` would let DDL survive a rollback."""
    db = sqlite3.connect(path, isolation_level=None, timeout=10, check_same_thread=False)
    db.execute("PRAGMA foreign_keys = ON")
    return db


def is_blank(path: str) -> bool:
    """Whether a new index may be made here. A folder, a pipe or a device is somebody else's."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return True
    if not stat.S_ISREG(status.st_mode):
        raise not_ours(path)
    return status.st_size == 0


def revision(db: sqlite3.Connection, path: str) -> str | None:
    """The index's migration, or None if it has no tables yet."""
    if db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID:
        return str(db.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])
    if db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise not_ours(path)
    return None


def not_ours(path: str) -> StorageError:
    return StorageError(
        f"{path} is not a catalog's index, and was left untouched; move it, or give another --index"
    )


def is_damage(error: sqlite3.Error) -> bool:
    """Whether the file itself is broken. A full disk, a lock or a permission is not damage."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_sound(path: str) -> bool:
    try:
        with closing(connect(path)) as db:
            return bool(db.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",))
    except sqlite3.Error as error:
        if is_damage(error):
            return False
        raise


def delete(path: str) -> None:
    """The log goes too, and first: a new database must never be paired with the log of an old one."""
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            os.unlink(path + suffix)
