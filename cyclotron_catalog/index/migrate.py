"""Creating the index's tables and views through Alembic, inside the caller's transaction."""

import sqlite3
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection

import cyclotron_catalog
from cyclotron_catalog.domain.trials import LIVE
from cyclotron_catalog.index import queries
from cyclotron_catalog.index.database import quoted
from cyclotron_catalog.index.trial_tables import ledger

_RELATIONS = """
SELECT type, name FROM sqlite_master WHERE type IN ('view', 'table') AND name NOT GLOB 'sqlite_*'
"""


def config() -> Config:
    """Alembic's settings. A wheel has the migrations inside the package, a checkout beside it."""
    package = Path(cyclotron_catalog.__file__).parent
    shipped = package / "_migrations"
    location = shipped if shipped.is_dir() else package.parent / "migrations"
    settings = Config()
    settings.set_main_option("script_location", str(location).replace("%", "%%"))
    return settings


def start_from_nothing(db: sqlite3.Connection, connection: Connection) -> None:
    """Replace whatever the index holds with empty tables. Both arguments are one connection.

    The ledger's queued and running rows have no files, so they are carried over.
    """
    live = _live_runs(db)
    for kind, name in db.execute(_RELATIONS).fetchall():
        db.execute(f"DROP {kind} IF EXISTS {quoted(name)}")
    settings = config()
    settings.attributes["connection"] = connection
    command.upgrade(settings, "head")
    for run in live:
        kept = {name: value for name, value in run.items() if name in ledger.columns}
        connection.execute(ledger.insert().prefix_with("OR IGNORE").values(kept))


def _live_runs(db: sqlite3.Connection) -> list[queries.Row]:
    has_ledger = "SELECT 1 FROM pragma_table_info('ledger') WHERE name = 'status'"
    if not db.execute(has_ledger).fetchone():
        return []
    return queries.select(db, f"SELECT * FROM ledger WHERE status IN {LIVE}")
