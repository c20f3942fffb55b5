"""Opening the index, and telling ours from a stranger's and a damaged one from a busy one."""

import os
import sqlite3
import stat
from contextlib import closing, suppress

from cyclotron_catalog.errors import StorageError

HEAD = "0003"
"""The newest migration, so that a read need not import Alembic. A test keeps it true."""

PROJECTION = 1
"""The version of the code that turns files into rows and views. An index of another is rebuilt.

tests/test_projection.py fails when the index changes and this does not.
"""

APPLICATION_ID = 0x4359434C  # "CYCL"

OLDEST_SQLITE = (3, 30)
"""The first version with NULLS LAST, and with FILTER on an aggregate."""


def connect(path: str) -> sqlite3.Connection:
    """Open the index. Transactions are explicit, or `sqlite3` would let DDL survive a rollback."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        oldest = ".".join(map(str, OLDEST_SQLITE))
        raise StorageError(
            f"the index needs SQLite {oldest} or later, and this Python has "
            f"{sqlite3.sqlite_version}; use a Python with a newer SQLite"
        )
    db = sqlite3.connect(path, isolation_level=None, timeout=10, check_same_thread=False)
    db.execute("PRAGMA foreign_keys = ON")
    return db


def quoted(name: str) -> str:
    """A table's name as SQL, whatever characters it has."""
    return '"' + name.replace('"', '""') + '"'


def is_blank(path: str) -> bool:
    """Whether a new index may be made here. A folder, a pipe or a device is somebody else's."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return True
    if not stat.S_ISREG(status.st_mode):
        raise not_ours(path)
    return status.st_size == 0


def is_current(db: sqlite3.Connection, path: str) -> bool:
    """Whether this version's code filled the index. A stranger's file or a newer one is refused."""
    if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        if db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise not_ours(path)
        return False
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
        return False
    (revision,) = db.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    if revision and revision > HEAD:
        raise StorageError(
            f"the index {path} is from a newer version, and was left untouched; "
            "upgrade cyclotron-catalog, or give another `index=`"
        )
    (projection,) = db.execute("PRAGMA user_version").fetchone()
    return (revision, projection) == (HEAD, PROJECTION)


def not_ours(path: str) -> StorageError:
    return StorageError(
        f"{path} is not a catalog's index, and was left untouched; "
        "move it, or give another `index=`"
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
    """Delete the index. Its log goes first, so that no new database is paired with an old log."""
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            os.unlink(path + suffix)
