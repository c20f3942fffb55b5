"""Answering `list` and `sql`, each with the index fresh for just the files that it rests on."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any, Unpack, cast

from cyclotron_catalog.domain.options import require_declared
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.adhoc import TIME_LIMIT_S, Guarded, Rows, tables_read
from cyclotron_catalog.index.freshness import DOCUMENTS, Scope, scope_of
from cyclotron_catalog.index.listing import ListOptions, filtered, listing, time_limit

if TYPE_CHECKING:
    from cyclotron_catalog.index.listed import ListedRecording


def list_recordings(index: Index, **options: Unpack[ListOptions]) -> list["ListedRecording"]:
    """The rows of `recording_summary` that pass every filter."""
    require_declared(options, ListOptions)
    rows = index.survey(listing_scope(index, options), lambda db: listing(db, options))
    return cast("list[ListedRecording]", rows)


def listing_scope(index: Index, options: ListOptions) -> Scope:
    """The files that a listing rests on: each recording.json, and what `where` reaches."""
    if not options.get("where"):
        return DOCUMENTS
    return _scope(index, *filtered("id", options), time_limit(options))


def sql(
    index: Index,
    query: str,
    parameters: Mapping[str, Any] | None = None,
    time_limit_s: float = TIME_LIMIT_S,
) -> Rows:
    """Run one read-only statement, with `:name` parameters. Rows are fetched as they are read."""
    given = parameters or {}

    def start(db: sqlite3.Connection) -> tuple[sqlite3.Connection, Guarded]:
        return db, Guarded(db, query, given, time_limit_s)

    db, statement = index.survey(_scope(index, query, given, time_limit_s), start, keep_open=True)

    def tuples() -> Iterator[tuple[Any, ...]]:
        with closing(db), index.explained():
            yield from statement

    return Rows(statement.columns, tuples())


def _scope(index: Index, query: str, parameters: Mapping[str, Any], time_limit_s: float) -> Scope:
    return scope_of(
        index.read(Scope(), lambda db: tables_read(db, query, parameters, time_limit_s))
    )
