"""Reading the ledger, which takes neither the lock nor SQLAlchemy."""

import json
import sqlite3

import msgspec

from cyclotron_catalog.domain.trials import Run
from cyclotron_catalog.errors import NotFoundError, suggestion
from cyclotron_catalog.index import queries
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.store import layout

LEDGER_FILES = Scope(folders=[layout.LEDGER])

_ALL_BUT_THE_RESULT = (
    "id, worker, collection, trial, trigger, status, created_at, request, started_at, finished_at,"
    " duration_ms, done, total, error, error_fingerprint, cancel_requested"
)


def newest_runs(
    db: sqlite3.Connection, collection: str | None, limit: int | None, *, results: bool
) -> list[Run]:
    """The runs of one collection or of all, newest first. A result can be large, so ask for it."""
    columns = "*" if results else _ALL_BUT_THE_RESULT
    return _runs(
        db,
        f"SELECT {columns} FROM ledger WHERE collection = coalesce(?, collection)"
        " ORDER BY created_at DESC LIMIT coalesce(?, -1)",
        collection,
        limit,
    )


def live_runs(db: sqlite3.Connection) -> list[Run]:
    """The queued and running runs, oldest first."""
    return _runs(
        db, "SELECT * FROM ledger WHERE status IN ('queued', 'running') ORDER BY created_at"
    )


def find_run(db: sqlite3.Connection, run_id: str) -> Run | None:
    found = _runs(db, "SELECT * FROM ledger WHERE id = ?", run_id)
    return found[0] if found else None


def existing_run(db: sqlite3.Connection, run_id: str) -> Run:
    """The run with this id, or an error that names the nearest ids."""
    if run := find_run(db, run_id):
        return run
    known = [other for (other,) in db.execute("SELECT id FROM ledger")]
    hint = suggestion(run_id, known, "`ledger list` shows them")
    raise NotFoundError(f"no run {run_id!r} in the ledger{hint}")


def lease_expiry(db: sqlite3.Connection, run: Run) -> float:
    """When a running run counts as abandoned, in Unix time."""
    query = "SELECT coalesce(lease_expires, 0.0) FROM ledger WHERE id = ?"
    expiry: float = db.execute(query, (run.id,)).fetchone()[0]
    return expiry


def decisions_saved(db: sqlite3.Connection, run: Run) -> int:
    query = "SELECT count(*) FROM decision_log WHERE collection = ? AND run_id = ?"
    saved: int = db.execute(query, (run.collection, run.id)).fetchone()[0]
    return saved


def _runs(db: sqlite3.Connection, query: str, *parameters: object) -> list[Run]:
    rows = queries.select(db, query, *parameters)
    for row in rows:
        row["request"] = json.loads(row["request"])
        row["result"] = json.loads(row.get("result") or "null")
    return msgspec.convert(rows, list[Run], strict=False)
