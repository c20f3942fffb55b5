"""Reading the ledger, which takes neither the lock nor SQLAlchemy."""

import json
import sqlite3

import msgspec

from cyclotron_catalog.domain.trials import Run
from cyclotron_catalog.errors import NotFoundError, suggestion
from cyclotron_catalog.index import queries
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.store import layout

SCOPE = Scope(folders=[layout.LEDGER])


def runs(db: sqlite3.Connection, condition: str, *parameters: object) -> list[Run]:
    rows = queries.select(db, f"SELECT * FROM ledger WHERE {condition}", *parameters)
    for row in rows:
        row |= {name: json.loads(row[name] or "null") for name in ("request", "result")}
    return msgspec.convert(rows, list[Run], strict=False)


def find(db: sqlite3.Connection, run_id: str) -> Run:
    for run in runs(db, "id = ?", run_id):
        return run
    hint = suggestion(
        run_id,
        [known for (known,) in db.execute("SELECT id FROM ledger")],
        "`ledger list` shows them",
    )
    raise NotFoundError(f"no run {run_id!r} in the ledger{hint}")
