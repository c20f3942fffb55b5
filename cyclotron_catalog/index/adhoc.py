"""Running a user's SQL: read-only, within a time limit, a batch at a time."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.index import database

T = TypeVar("T")

TIME_LIMIT_S = 10.0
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


def _authorize(action: int, target: str | None, *_: str | None) -> int:
    """An allow-list: opening the file read-only would not stop ATTACH or VACUUM INTO from creating others."""
    allowed = (
        action in _READING
        or (action == sqlite3.SQLITE_PRAGMA and (target or "").lower() in _DESCRIBING)
        or (
            action == sqlite3.SQLITE_UPDATE and target == "sqlite_master"
        )  # asked, never done, for json_each
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


class Guarded:
    """One statement under the guards. Only time inside SQLite counts, so a slow reader is not cut off."""

    def __init__(
        self, db: sqlite3.Connection, sql: str, parameters: Mapping[str, Any], time_limit_s: float
    ) -> None:
        if not time_limit_s > 0:
            raise InputError(
                f"the time limit must be a number of seconds above 0, not {time_limit_s}"
            )
        self._db, self._time_limit_s, self._left_s, self._deadline = (
            db,
            time_limit_s,
            time_limit_s,
            0.0,
        )
        db.execute("PRAGMA query_only = ON")
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        db.set_authorizer(_authorize)
        db.set_progress_handler(lambda: time.monotonic() > self._deadline, 2000)
        self._cursor = self._timed(lambda: db.execute(sql, parameters))
        if self._cursor.description is None:
            raise InputError("the query is empty")
        self.columns = _distinct([column[0] for column in self._cursor.description])
        self._batch = self._fetch()

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        while self._batch:
            yield from self._batch
            self._batch = self._fetch()

    def _fetch(self) -> list[tuple[Any, ...]]:
        return self._timed(lambda: self._cursor.fetchmany(_BATCH))

    def _timed(self, step: Callable[[], T]) -> T:
        self._deadline = time.monotonic() + self._left_s
        try:
            return step()
        except (sqlite3.Error, OverflowError, UnicodeEncodeError) as error:
            if isinstance(error, sqlite3.Error) and database.is_damage(error):
                raise
            raise self._explained(error) from None
        finally:
            self._left_s = self._deadline - time.monotonic()

    def _explained(self, error: Exception) -> BaseException:
        code, message = getattr(error, "sqlite_errorcode", None), str(error)
        if code == sqlite3.SQLITE_INTERRUPT:
            if time.monotonic() < self._deadline:
                return (
                    KeyboardInterrupt()
                )  # raised inside the progress handler, where sqlite3 swallows it
            return InputError(
                f"the query ran past its time limit of {self._time_limit_s:g} s; raise --time-limit"
            )
        if code in (sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY) or re.match(
            _REFUSED_BY_SQLITE, message
        ):
            return InputError(
                "the index is read-only: only SELECT is allowed. Commands such as `edit` change the files"
            )
        if re.search(_TYPESET, message):
            message += "; retype the curly quotes or no-break spaces as plain ones"
        elif message.startswith(("no such table: ", "no such column: ")):
            message += self._suggest(
                message.rpartition(" ")[2].rpartition(".")[2], tables="table:" in message
            )
        return InputError(f"SQL error: {message}")

    def _suggest(self, word: str, *, tables: bool) -> str:
        self._db.set_progress_handler(None, 0)
        relations = (
            "FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type IN ('table', 'view')"
        )
        names = self._db.execute(f"SELECT DISTINCT {'m' if tables else 'c'}.name {relations}")
        return suggestion(
            word, [name for (name,) in names if name != word], "`schema` lists what there is"
        )


def _distinct(names: list[str]) -> list[str]:
    """A join often selects two columns of one name, and a row keyed by column would lose one."""
    columns: list[str] = []
    for name in names:
        column, number = name, 1
        while column in columns or (number > 1 and column in names):
            number += 1
            column = f"{name}_{number}"
        columns.append(column)
    return columns


class Rows:
    """A query's result: iterate once for a dict a row, or take `tuples`. The connection closes after the last."""

    def __init__(self, columns: list[str], tuples: Iterator[tuple[Any, ...]]) -> None:
        self.columns, self.tuples = columns, tuples

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.tuples)
