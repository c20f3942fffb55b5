"""The queries behind `list` and `compare`, on the tables and views that analysts use."""

import json
import re
import sqlite3
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from cyclotron_catalog.domain.names import STATUSES
from cyclotron_catalog.errors import InputError, NotFoundError, suggestion
from cyclotron_catalog.index.adhoc import Guarded

Row = dict[str, Any]

_ALIASES = {
    "benchmark": "benchmark_id",
    "cost": "usd_total",
    "final_window": "final_window_accuracy",
    "first_rubric": "first_rubric_cycle",
    "model": "decision_model",
    "reviewed": "stories_reviewed",
}
_DECODERS: dict[str, Callable[[Any], object]] = {
    "featured": bool,
    "cost_estimated": bool,
    "tags": json.loads,
}


def searchable(text: str) -> str:
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFKC", text).replace("\u2019", "'")
    return text.casefold()


def select(db: sqlite3.Connection, sql: str, *parameters: object) -> list[Row]:
    cursor = db.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, values, strict=True)) for values in cursor]


def problems(db: sqlite3.Connection, unit: str | None = None) -> dict[str, str]:
    """A sentence for each file that could not be indexed, by path."""
    sentences = "SELECT path, path || ' ' || problem || ' (' || remedy || ')' FROM problems"
    return dict(
        db.execute(f"{sentences} WHERE unit = ?", (unit,)) if unit else db.execute(sentences)
    )


def featured_claimants(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT id FROM recordings WHERE claims_featured = 1")]


def benchmark_members(db: sqlite3.Connection, benchmark: str) -> list[str]:
    ids = [
        name
        for (name,) in db.execute(
            "SELECT id FROM recordings WHERE benchmark_id = ? ORDER BY id", (benchmark,)
        )
    ]
    if not ids:
        known = db.execute(
            "SELECT DISTINCT benchmark_id FROM recordings WHERE benchmark_id IS NOT NULL"
        )
        hint = suggestion(
            benchmark, [name for (name,) in known], "`list --columns id,benchmark` shows them"
        )
        raise NotFoundError(f"no recording has the benchmark {benchmark!r}{hint}")
    return ids


def conditions(
    status: str | None,
    tags: Sequence[str],
    model: str | None,
    benchmark: str | None,
    featured: bool,
    since: str | date | None,
    search: str | None,
    where: str | None,
) -> tuple[str, Row]:
    """The WHERE clause over `recording_summary`, with its parameters. Only `where` is SQL."""
    if status and status not in STATUSES:
        raise InputError(
            f"unknown status {status!r}{suggestion(status, STATUSES, 'use ' + ', '.join(STATUSES))}"
        )
    words = searchable(search or "").split()
    tests = [
        ("status = {}", status),
        ("decision_model = {} COLLATE NOCASE", model),
        ("benchmark_id = {}", benchmark),
        ("featured = {}", featured or None),
        ("created >= {}", _iso_date(since) if since else None),
        *(
            ("id IN (SELECT recording_id FROM tags WHERE tag = {})", t)
            for t in ([tags] if type(tags) is str else tags)
        ),
        *(
            ("id IN (SELECT recording_id FROM search_texts WHERE instr(text, {}))", word)
            for word in words
        ),
    ]
    given = [(test, value) for test, value in tests if value is not None]
    clauses = [test.format(f":_{number}") for number, (test, _) in enumerate(given)]
    clauses += [f"(\n{where}\n)"] if where else []
    return " AND ".join(clauses) or "1", {
        f"_{number}": value for number, (_, value) in enumerate(given)
    }


def reaches_other_tables(where: str | None) -> bool:
    """A subquery or `IN table` can, so its answer depends on more than each recording.json."""
    return bool(where and re.search(r"(?i)\bselect\b|\bin\b(?!\s*\()", where))


def listing(
    db: sqlite3.Connection,
    condition: tuple[str, Row],
    columns: Sequence[str] | None,
    sort: Sequence[str],
    page: tuple[int | None, int],
    time_limit_s: float,
) -> list[Row]:
    known = summary_columns(db)
    names = (
        known
        if columns is None
        else list(dict.fromkeys(column_named(name, known) for name in terms(columns)))
    )
    if not names:
        raise InputError("name at least one column")
    order = [_ordering(term, known) for term in terms(sort)]
    aliased = ", ".join(f"{column} AS {alias}" for alias, column in _ALIASES.items())
    sql = (
        f"SELECT {', '.join(names)} FROM (SELECT *, {aliased} FROM recording_summary) AS recording_summary "
        f"WHERE {condition[0]} ORDER BY {', '.join([*order, 'id'])} "
        "LIMIT coalesce(:_limit, -1) OFFSET :_offset"
    )
    found = Guarded(db, sql, condition[1] | {"_limit": page[0], "_offset": page[1]}, time_limit_s)
    rows = [dict(zip(names, values, strict=True)) for values in found]
    for name in _DECODERS.keys() & names:
        for row in rows:
            row[name] = _DECODERS[name](row[name])
    return rows


def summary_columns(db: sqlite3.Connection) -> list[str]:
    return [
        column[0] for column in db.execute("SELECT * FROM recording_summary LIMIT 0").description
    ]


def terms(given: Sequence[str]) -> list[str]:
    """Names given one by one, or in a string with commas between them."""
    return [
        term
        for term in (given if isinstance(given, str) else ",".join(given)).split(",")
        if term.strip()
    ]


def canonical(name: str) -> str:
    """A column's name, from that name or from its heading in `list`."""
    word = name.strip().lower().replace(" ", "_").replace("-", "_")
    return _ALIASES.get(word, word)


def column_named(name: str, known: list[str]) -> str:
    if canonical(name) not in known:
        hint = suggestion(name, [*known, *_ALIASES], "`schema recording_summary` lists the columns")
        raise InputError(f"unknown column {name!r}{hint}")
    return canonical(name)


def _ordering(term: str, known: list[str]) -> str:
    name, _, direction = term.partition(":")
    if direction.strip().lower() not in ("", "asc", "desc"):
        raise InputError(f"cannot sort by {term!r}: write COLUMN or COLUMN:desc")
    return f"{column_named(name, known)} COLLATE NOCASE {direction} NULLS LAST"


def _iso_date(value: str | date) -> str:
    """Year first, with any separator. Other orders are ambiguous."""
    try:
        year, month, day = re.split("[-/.]", re.split("[T ]", str(value).strip())[0])
        if len(year) == 4:
            return date(int(year), int(month), int(day)).isoformat()
    except (ValueError, OverflowError):
        pass
    raise InputError(f"{value!r} is not a date; write the year first, as in 2026-10-11")
