"""Running a user's SQL: read-only, within a time limit, a batch at a time."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, TypeVar

from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.index import database
from cyclotron_catalog.index.aggregates import add_aggregates

T = TypeVar("T")

TIME_LIMIT_S = 10.0
SHOWN_ROWS = 20
_BATCH = 1000
_MAX_VALUE_BYTES = 2**27
_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
_DESCRIBING = (
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
    "foreign_key_list",
)
_REFUSED_BY_SQLITE = r"cannot modify .* view|table .* may not be modified|.* within a transaction"
_TYPESET = "[\u00a0\u2018\u2019\u201c\u201d]"


def _is_allowed(action: int, target: str | None) -> bool:
    """Allow only reading. A read-only file would not stop ATTACH or VACUUM INTO making others."""
    if action == sqlite3.SQLITE_PRAGMA:
        return (target or "").lower() in _DESCRIBING
    if action == sqlite3.SQLITE_UPDATE:
        return target == "sqlite_master"  # asked for, but never done, by json_each
    return action in _READING


def tables_read(
    db: sqlite3.Connection, sql: str, parameters: Mapping[str, Any], time_limit_s: float
) -> set[str]:
    """The tables that a statement would read, with its views expanded. It is only prepared."""
    found = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    tables = {name for (name,) in found}
    try:
        named = Guarded(db, f"EXPLAIN {sql}", parameters, time_limit_s).relations
    except InputError:
        named = Guarded(db, sql, parameters, time_limit_s).relations  # fails in the user's words
    # The authorizer is not told of a table whose only use is in USING or a NATURAL JOIN.
    return tables & named.union(re.findall(r"\w+", sql.lower()))


class Guarded:
    """One statement under the guards. Only time inside SQLite counts, not a slow reader's."""

    def __init__(
        self, db: sqlite3.Connection, sql: str, parameters: Mapping[str, Any], time_limit_s: float
    ) -> None:
        if not time_limit_s > 0:
            raise InputError(
                f"the time limit must be a number of seconds above 0, not {time_limit_s}"
            )
        self._db = db
        self._time_limit_s = time_limit_s
        self._left_s = time_limit_s
        self._deadline = 0.0
        self.relations: set[str] = set()
        """The tables and views that SQLite asked leave to read."""
        db.set_authorizer(None)
        db.execute("PRAGMA query_only = ON")
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        add_aggregates(db)
        db.set_authorizer(self._authorize)
        self._cursor = self._timed(lambda: db.execute(sql, parameters))
        if self._cursor.description is None:
            raise InputError("the query is empty")
        self.columns = _distinct([column[0] for column in self._cursor.description])
        self._batch = self._fetch()

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        while self._batch:
            yield from self._batch
            self._batch = self._fetch()

    def _authorize(self, action: int, target: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ and target:
            self.relations.add(target.lower())
        return sqlite3.SQLITE_OK if _is_allowed(action, target) else sqlite3.SQLITE_DENY

    def _fetch(self) -> list[tuple[Any, ...]]:
        return self._timed(lambda: self._cursor.fetchmany(_BATCH))

    def _timed(self, step: Callable[[], T]) -> T:
        self._deadline = time.monotonic() + self._left_s
        self._db.set_progress_handler(lambda: time.monotonic() > self._deadline, 2000)
        try:
            return step()
        except (sqlite3.Error, OverflowError, UnicodeEncodeError) as error:
            if isinstance(error, sqlite3.Error) and database.is_damage(error):
                raise
            raise self._explained(error) from None
        finally:
            self._db.set_progress_handler(None, 0)
            self._left_s = self._deadline - time.monotonic()

    def _explained(self, error: Exception) -> BaseException:
        code = getattr(error, "sqlite_errorcode", None)
        message = str(error)
        if code == sqlite3.SQLITE_INTERRUPT:
            if time.monotonic() < self._deadline:
                return KeyboardInterrupt()  # sqlite3 swallows one raised in the progress handler
            return InputError(
                f"the query ran past its time limit of {self._time_limit_s:g} s; "
                "raise `time_limit_s=`"
            )
        refused = code in (sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY)
        if refused or re.match(_REFUSED_BY_SQLITE, message):
            return InputError(
                "the index is read-only: only SELECT is allowed. "
                "Commands such as `edit` change the files"
            )
        if message.startswith("user-defined aggregate"):
            message = "median and stdev take only numbers"
        elif re.search(_TYPESET, message):
            message += "; retype the curly quotes or no-break spaces as plain ones"
        elif message.startswith("no such table: "):
            message += self._suggest(message, "m.name")
        elif message.startswith("no such column: "):
            message += self._suggest(message, "c.name")
        return InputError(f"SQL error: {message}")

    def _suggest(self, message: str, selected: str) -> str:
        """Suggest a name for the one that ends the message: a table's `m` or a column's `c`."""
        word = re.split("[ .]", message)[-1]
        self._db.set_progress_handler(None, 0)
        try:
            found = self._db.execute(
                f"SELECT DISTINCT {selected} FROM sqlite_master m, pragma_table_info(m.name) c"
                " WHERE m.type IN ('table', 'view')"
            )
            names = [name for (name,) in found if name != word]
        except sqlite3.OperationalError:
            return "; another program changed the index, so run `reindex`"
        return suggestion(word, names, "`schema` lists what there is")


def _distinct(names: list[str]) -> list[str]:
    """Number the repeats of a name, which a join often has and a row keyed by name would lose."""
    columns: list[str] = []
    for name in names:
        column = name
        number = 1
        while column in columns or (number > 1 and column in names):
            number += 1
            column = f"{name}_{number}"
        columns.append(column)
    return columns


class Rows:
    """A query's result: iterate once for a dict a row, or take `tuples`.

    The connection closes after the last row.
    """

    def __init__(self, columns: list[str], tuples: Iterator[tuple[Any, ...]]) -> None:
        self.columns = columns
        self.first = list(islice(tuples, SHOWN_ROWS + 1))
        """The first rows, held so that showing the result uses none of them up."""
        self.tuples: Iterator[tuple[Any, ...]] = chain(self.first, tuples)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.tuples)

    def __repr__(self) -> str:
        return f"<Rows of {', '.join(self.columns)}; iterate, or call list(), to fetch them>"

    def __str__(self) -> str:
        from cyclotron_catalog.domain import showing

        return showing.plain_text(self)

    def _repr_markdown_(self) -> str:
        from cyclotron_catalog.domain import showing

        return showing.markdown(self)
