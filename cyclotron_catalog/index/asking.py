"""Answering `list` and `sql`."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from datetime import date
from typing import TYPE_CHECKING, Any

from cyclotron_catalog.index import queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.adhoc import TIME_LIMIT_S, Guarded, Rows
from cyclotron_catalog.index.freshness import DOCUMENTS, EVERYTHING

if TYPE_CHECKING:
    pass


def list_recordings(
    index: Index,
    *,
    status: str | None = None,
    tags: Sequence[str] = (),
    model: str | None = None,
    benchmark: str | None = None,
    featured: bool = False,
    since: str | date | None = None,
    search: str | None = None,
    where: str | None = None,
    sort: Sequence[str] = (),
    limit: int | None = None,
    offset: int = 0,
    columns: Sequence[str] | None = None,
    time_limit_s: float = TIME_LIMIT_S,
) -> list[queries.Row]:
    """The rows of `recording_summary` that pass every filter, by id unless `sort` has `COLUMN[:desc]` terms."""
    condition = queries.conditions(status, tags, model, benchmark, featured, since, search, where)
    return index.survey(
        EVERYTHING if queries.reaches_other_tables(where) else DOCUMENTS,
        lambda db: queries.listing(db, condition, columns, sort, (limit, offset), time_limit_s),
    )


def sql(
    index: Index,
    query: str,
    parameters: Mapping[str, Any] | None = None,
    time_limit_s: float = TIME_LIMIT_S,
) -> Rows:
    """Run one read-only statement, with `:name` parameters. The rows are fetched as they are iterated."""

    def start(db: sqlite3.Connection) -> Rows:
        statement = Guarded(db, query, parameters or {}, time_limit_s)

        def tuples() -> Iterator[tuple[Any, ...]]:
            with closing(db), index.explained():
                yield from statement

        return Rows(statement.columns, tuples())

    return index.survey(EVERYTHING, start, keep_open=True)
