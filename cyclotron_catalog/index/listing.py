"""The query behind `list`, on the view that analysts use."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Any, TypedDict

from cyclotron_catalog.domain.names import STATUSES
from cyclotron_catalog.domain.options import as_items
from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.index.adhoc import TIME_LIMIT_S, Guarded
from cyclotron_catalog.index.queries import Row

_ALIASES = {
    "benchmark": "benchmark_id",
    "cost": "usd_total",
    "final_window": "final_window_accuracy",
    "first_rubric": "first_rubric_cycle",
    "model": "decision_model",
    "reviewed": "stories_reviewed",
}
_ALIASED = ", ".join(f"{column} AS {alias}" for alias, column in _ALIASES.items())
_SUMMARY = f"(SELECT *, {_ALIASED} FROM recording_summary) AS recording_summary"
_DECODERS: dict[str, Callable[[Any], object]] = {
    "featured": bool,
    "cost_estimated": bool,
    "tags": json.loads,
}


class FilterOptions(TypedDict, total=False):
    """Which recordings to take. A recording must pass every filter that is given."""

    status: str | None
    tags: Sequence[str]
    model: str | None
    benchmark: str | None
    featured: bool
    since: str | date | None
    search: str | None
    """Words that must each occur in the id, title, summary, notices or tags."""
    where: str | None
    """An SQL expression over the columns of `recording_summary`."""


class ListOptions(FilterOptions, total=False):
    """Which recordings to list, and how."""

    sort: Sequence[str]
    """Terms of the form `COLUMN` or `COLUMN:desc`. The id settles ties."""
    limit: int | None
    offset: int
    columns: Sequence[str] | None
    """None is every column."""
    time_limit_s: float
    """By default that of `sql`."""


def time_limit(options: ListOptions) -> float:
    """The seconds that a listing may take."""
    return options.get("time_limit_s", TIME_LIMIT_S)


def listing(db: sqlite3.Connection, options: ListOptions) -> list[Row]:
    """The rows of `recording_summary` that the options choose."""
    known = summary_columns(db)
    names = known
    if (columns := options.get("columns")) is not None:
        names = list(dict.fromkeys(_column(name, known) for name in terms(columns)))
    if not names:
        raise InputError("name at least one column")
    order = [_ordering(term, known) for term in terms(options.get("sort", ()))]
    sql, parameters = filtered(", ".join(names), options)
    sql += f" ORDER BY {', '.join([*order, 'id'])} LIMIT coalesce(:_limit, -1) OFFSET :_offset"
    parameters |= {"_limit": options.get("limit"), "_offset": options.get("offset", 0)}
    found = Guarded(db, sql, parameters, time_limit(options))
    rows = [dict(zip(names, values, strict=True)) for values in found]
    for name in _DECODERS.keys() & names:
        for row in rows:
            row[name] = _DECODERS[name](row[name])
    return rows


def matching_ids(db: sqlite3.Connection, options: ListOptions) -> list[str]:
    """The ids of the recordings that `listing` would give."""
    return [row["id"] for row in listing(db, options | {"columns": ["id"]})]


def count_matching(db: sqlite3.Connection, options: ListOptions) -> int:
    """How many recordings pass the filters, whatever the limit and the offset."""
    sql, parameters = filtered("count(*)", options)
    [(count,)] = Guarded(db, sql, parameters, time_limit(options))
    return int(count)


def filtered(selected: str, options: ListOptions) -> tuple[str, Row]:
    """A SELECT from the recordings that pass the filters, and its parameters."""
    clauses = ["1"]
    parameters = {}
    for number, (test, value) in enumerate(_tests(options)):
        if value is not None:
            clauses.append(test.format(f":_{number}"))
            parameters[f"_{number}"] = value
    if where := options.get("where"):
        clauses.append(f"(\n{where}\n)")
    return f"SELECT {selected} FROM {_SUMMARY} WHERE {' AND '.join(clauses)}", parameters


def _tests(options: ListOptions) -> Iterator[tuple[str, object]]:
    """Each filter but `where` as SQL, with the value for its braces. None means not given."""
    status = options.get("status")
    if status and status not in STATUSES:
        hint = suggestion(status, STATUSES, f"use {', '.join(STATUSES)}")
        raise InputError(f"unknown status {status!r}{hint}")
    yield "status = {}", status
    yield "decision_model = {} COLLATE NOCASE", options.get("model")
    yield "benchmark_id = {}", options.get("benchmark")
    if options.get("featured"):
        yield "featured = {}", 1
    if since := options.get("since"):
        yield "created >= {}", _iso_date(since)
    for tag in as_items(options.get("tags", ())):
        yield "id IN (SELECT recording_id FROM tags WHERE tag = {})", tag
    for word in searchable(options.get("search") or "").split():
        yield "id IN (SELECT recording_id FROM search_texts WHERE instr(text, {}))", word


def searchable(text: str) -> str:
    """Text in the form in which it is searched: one letter case, one form of each character."""
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFKC", text).replace("\u2019", "'")
    return text.casefold()


def summary_columns(db: sqlite3.Connection) -> list[str]:
    cursor = db.execute("SELECT * FROM recording_summary LIMIT 0")
    return [column[0] for column in cursor.description]


def terms(given: Sequence[str]) -> list[str]:
    """Names given one by one, or in a string with commas between them."""
    joined = given if isinstance(given, str) else ",".join(given)
    return [term for term in joined.split(",") if term.strip()]


def canonical(name: str) -> str:
    """A column's name, from that name or from its heading in `list`."""
    word = name.strip().lower().replace(" ", "_").replace("-", "_")
    return _ALIASES.get(word, word)


def _column(name: str, known: list[str]) -> str:
    if canonical(name) not in known:
        hint = suggestion(name, [*known, *_ALIASES], "`schema recording_summary` lists the columns")
        raise InputError(f"unknown column {name!r}{hint}")
    return canonical(name)


def _ordering(term: str, known: list[str]) -> str:
    name, _, direction = term.partition(":")
    if direction.strip().lower() not in ("", "asc", "desc"):
        raise InputError(f"cannot sort by {term!r}: write COLUMN or COLUMN:desc")
    return f"{_column(name, known)} COLLATE NOCASE {direction} NULLS LAST"


def _iso_date(value: str | date) -> str:
    """Read a date that has its year first, with any separator. Other orders are ambiguous."""
    day_part = re.split("[T ]", str(value).strip())[0]
    try:
        year, month, day = re.split("[-/.]", day_part)
        if len(year) == 4:
            return date(int(year), int(month), int(day)).isoformat()
    except (ValueError, OverflowError):
        pass
    raise InputError(f"{value!r} is not a date; write the year first, as in 2026-10-11")
