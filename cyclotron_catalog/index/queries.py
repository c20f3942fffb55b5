"""Small queries that many commands share."""

import sqlite3
from typing import Any

from cyclotron_catalog.errors import NotFoundError, suggestion

Row = dict[str, Any]
"""A row of a query, by column name."""

_PROBLEMS = "SELECT path, path || ' ' || problem || ' (' || remedy || ')' FROM problems"


def select(db: sqlite3.Connection, sql: str, *parameters: object) -> list[Row]:
    cursor = db.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, values, strict=True)) for values in cursor]


def _first_column(db: sqlite3.Connection, sql: str, *parameters: object) -> list[str]:
    return [value for (value,) in db.execute(sql, parameters)]


def problems(db: sqlite3.Connection, unit: str | None = None) -> dict[str, str]:
    """A sentence for each file that could not be indexed as it is, by path."""
    if unit:
        return dict(db.execute(f"{_PROBLEMS} WHERE unit = ?", (unit,)))
    return dict(db.execute(_PROBLEMS))


def unreadable_documents(db: sqlite3.Connection) -> dict[str, str]:
    """A sentence for each recording.json that is missing or cannot be read at all, by path."""
    unlisted = "path = unit || '/recording.json' AND unit NOT IN (SELECT id FROM recordings)"
    return dict(db.execute(f"{_PROBLEMS} WHERE {unlisted}"))


def trial_problems(db: sqlite3.Connection) -> list[tuple[str, str, str]]:
    """The path, problem and remedy of each unusable file of a collection or of the ledger."""
    return db.execute("SELECT path, problem, remedy FROM problems WHERE unit GLOB '_*'").fetchall()


def featured_claimants(db: sqlite3.Connection, *, published_only: bool = True) -> list[str]:
    """The ids of the recordings whose files say that they are featured."""
    claims = "SELECT id FROM recordings WHERE claims_featured = 1"
    return _first_column(db, f"{claims} AND status = 'published'" if published_only else claims)


def status_of(db: sqlite3.Connection, id: str) -> str | None:
    """A recording's status, or None if there is no such recording."""
    found = _first_column(db, "SELECT status FROM recordings WHERE id = ?", id)
    return found[0] if found else None


def benchmark_members(db: sqlite3.Connection, benchmark: str) -> list[str]:
    """The ids of a benchmark's recordings, of which there must be one."""
    members = "SELECT id FROM recordings WHERE benchmark_id = ? ORDER BY id"
    ids = _first_column(db, members, benchmark)
    if not ids:
        known = "SELECT DISTINCT benchmark_id FROM recordings WHERE benchmark_id IS NOT NULL"
        otherwise = "`list columns=id,benchmark` shows them"
        hint = suggestion(benchmark, _first_column(db, known), otherwise)
        raise NotFoundError(f"no recording has the benchmark {benchmark!r}{hint}")
    return ids
