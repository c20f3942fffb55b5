"""The queries for a range of one recording's cycles."""

import sqlite3
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, NamedTuple

from cyclotron_catalog.index.queries import select

_ROWS_PER_BATCH = 4096
_IN_SPAN = "recording_id = ? AND n BETWEEN ? AND ?"
_WINDOWS_IN_SPAN = "recording_id = ? AND first_cycle >= ? AND last_cycle <= ?"


class CycleSpan(NamedTuple):
    """Some consecutive cycles of a recording, both ends included."""

    recording_id: str
    first: int
    last: int


def last_cycle(db: sqlite3.Connection, id: str) -> int | None:
    """The recording's last cycle, or None if its predictions are not indexed."""
    query = "SELECT max(n) FROM predictions WHERE recording_id = ?"
    last: int | None = db.execute(query, (id,)).fetchone()[0]
    return last


def has_unrevealed(db: sqlite3.Connection, id: str) -> bool:
    """Whether the learner was not shown the label of some story of the recording."""
    query = "SELECT 1 FROM predictions WHERE recording_id = ? AND NOT revealed LIMIT 1"
    return db.execute(query, (id,)).fetchone() is not None


def column(db: sqlite3.Connection, span: CycleSpan, name: str) -> Iterator[Any]:
    """Stream one column of `predictions`, whose `name` must never come from a user."""
    query = f"SELECT {name} FROM predictions WHERE {_IN_SPAN} ORDER BY n"
    return map(itemgetter(0), db.execute(query, span))


def labels(db: sqlite3.Connection, span: CycleSpan) -> Iterator[list[tuple[str | None, ...]]]:
    """Stream each story's gold label, final decision and raw answer, some thousands at a time."""
    query = f"SELECT gold, final_label, raw_label FROM predictions WHERE {_IN_SPAN} ORDER BY n"
    cursor = db.execute(query, span)
    while rows := cursor.fetchmany(_ROWS_PER_BATCH):
        yield rows


def field_names(db: sqlite3.Connection, span: CycleSpan) -> list[str]:
    """The name of every field that any of these stories has."""
    query = f"SELECT DISTINCT key FROM predictions, json_each(fields) WHERE {_IN_SPAN}"
    return [name for (name,) in db.execute(query, span)]


def field(db: sqlite3.Connection, span: CycleSpan, name: str) -> Iterator[str | None]:
    """Stream each story's value of one field."""
    value = "(SELECT value FROM json_each(fields) WHERE key = ?)"
    query = f"SELECT {value} FROM predictions WHERE {_IN_SPAN} ORDER BY n"
    return map(itemgetter(0), db.execute(query, (name, *span)))


def windows(db: sqlite3.Connection, span: CycleSpan) -> list[Any]:
    """The accuracies of each window that lies wholly within the cycles."""
    columns = "first_cycle, last_cycle, accuracy, raw_accuracy, majority_baseline"
    query = f"SELECT {columns} FROM windows WHERE {_WINDOWS_IN_SPAN} ORDER BY first_cycle"
    return select(db, query, *span)


def label_totals(
    db: sqlite3.Connection, span: CycleSpan, side: str
) -> list[tuple[str, int | None, int | None]]:
    """Each label, its stories and those answered rightly, over the windows within the cycles."""
    hits = "hits" if side == "final" else "raw_hits"
    query = (
        f"SELECT label, sum(actual), CASE WHEN count({hits}) = count(*) THEN sum({hits}) END"
        " FROM window_classes JOIN windows USING (recording_id, window)"
        f" WHERE {_WINDOWS_IN_SPAN} GROUP BY label"
    )
    return db.execute(query, span).fetchall()


def spent_in_cycles(db: sqlite3.Connection, span: CycleSpan, unit: str) -> float | None:
    """The `usd` or `seconds` of these cycles, or None unless each cycle's are known."""
    term = "decision_usd + optimizer_usd" if unit == "usd" else "seconds"
    return _complete_sum(db, term, f"predictions WHERE {_IN_SPAN}", span)


def spent_in_windows(db: sqlite3.Connection, span: CycleSpan, unit: str) -> float | None:
    """The `usd` or `seconds` of the windows within the cycles, or None unless each has them."""
    term = "usd" if unit == "usd" else "seconds"
    return _complete_sum(db, term, f"windows WHERE {_WINDOWS_IN_SPAN}", span)


def _complete_sum(db: sqlite3.Connection, term: str, rows: str, span: CycleSpan) -> float | None:
    query = f"SELECT CASE WHEN count({term}) = count(*) THEN round(sum({term}), 6) END FROM {rows}"
    total: float | None = db.execute(query, span).fetchone()[0]
    return total


def changes(db: sqlite3.Connection, span: CycleSpan, kind: str) -> list[int]:
    """The cycles at which a `proposal` was activated, or a refit of the `head` promoted."""
    query = (
        f"SELECT DISTINCT n FROM events WHERE {_IN_SPAN} AND type = ?"
        " AND outcome IN ('promoted', 'provisional') ORDER BY n"
    )
    return [n for (n,) in db.execute(query, (*span, kind))]
