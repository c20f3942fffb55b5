"""Emptying the index, to fill it again. The ledger's live rows have no files, so they stay."""

import json
import sqlite3

from sqlalchemy import Connection

from cyclotron_catalog.domain.encoding import sha256
from cyclotron_catalog.domain.trials import LIVE
from cyclotron_catalog.index import database, tables
from cyclotron_catalog.index.trial_tables import ledger


def empty(db: sqlite3.Connection, connection: Connection, path: str) -> None:
    """Leave the index as this version makes it. `db` and `connection` are one connection.

    Tables that are still as they were made are kept, since Alembic takes long to load.
    """
    db.execute("PRAGMA secure_delete = FAST")  # some builds would zero each page, to fill it again
    if database.is_current(db, path) and _is_as_made(db):
        for table in set(tables.metadata.sorted_tables) - {ledger, tables.made}:
            db.execute(f"DELETE FROM {table.name}")
        db.execute(f"DELETE FROM ledger WHERE status NOT IN {LIVE}")
    else:
        from cyclotron_catalog.index.migrate import start_from_nothing

        start_from_nothing(db, connection)
        db.execute("INSERT INTO made VALUES (?)", (_fingerprint(db),))


def _is_as_made(db: sqlite3.Connection) -> bool:
    try:
        return db.execute("SELECT sha256 FROM made").fetchall() == [(_fingerprint(db),)]
    except sqlite3.OperationalError:  # another program has dropped the table
        return False


def _fingerprint(db: sqlite3.Connection) -> str:
    """Hash the SQL of each table, view, index and trigger."""
    definitions = db.execute("SELECT sql FROM sqlite_master ORDER BY name").fetchall()
    return sha256(json.dumps(definitions).encode())
