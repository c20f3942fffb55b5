"""Reading records into a sheet: JSON Lines, JSON documents, and rows or data frames in Python."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, TextIO

from cyclotron_catalog.domain.encoding import MAX_NESTING
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.sheet import UNNAMED, Sheet, rows_per_batch
from cyclotron_catalog.store.files import MIB

_Record = Mapping[Any, Any]
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]*")
_MISSING_IN_PANDAS = ("NAType", "NaTType")


def read_json(name: str, text: TextIO, needed: Callable[[str], bool], *, has_lines: bool) -> Sheet:
    """Read JSON Lines, an array of objects, or one object that holds the rows or the columns."""
    objects = _objects(name, text)
    first = list(islice(objects, 2))
    if len(first) == 1 and not has_lines and (rows := _rows_within(first[0][1])):
        return _filled(Sheet(name, needed, "row"), enumerate(rows, 1))
    return _filled(Sheet(name, needed), chain(first, objects))


def read_rows(name: str, table: Any) -> Sheet:
    """Read a data frame, a mapping of columns, or rows that are mappings or named tuples."""
    sheet = _filled(Sheet(name, unit="row"), enumerate(_python_rows(name, table), 1))
    if not sheet.lines:
        raise InputError(f"{name} has no rows")
    return sheet


def _objects(name: str, text: TextIO) -> Iterator[tuple[int, _Record]]:
    """The objects of JSON Lines or of one array, each with its line."""
    parse = json.JSONDecoder().raw_decode
    buffer = ""
    line = 1
    counted = 0
    end = 0
    while True:
        gap = _BETWEEN_OBJECTS.match(buffer, end)
        start = gap.end() if gap else end
        line += buffer.count("\n", counted, start)
        counted = start
        try:
            if not buffer.startswith("{", start):
                raise json.JSONDecodeError("Expecting an object", buffer, start)
            record, end = parse(buffer, start)
        except json.JSONDecodeError as error:
            if more := text.read(max(MIB, len(buffer) - start)):
                buffer = buffer[start:] + more
                counted = 0
                end = 0
                continue
            if start == len(buffer):
                return
            line += buffer.count("\n", start, error.pos)
            raise InputError(f"{name} is not valid JSON: {error.msg} on line {line}") from None
        except RecursionError:
            raise _too_deep(name) from None
        except ValueError as error:
            raise InputError(f"{name}, line {line} is invalid: {error}") from None
        yield line, record


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} is nested deeper than the limit of {MAX_NESTING} levels")


def _rows_within(document: _Record) -> Iterable[_Record] | None:
    """The rows of a document that is no row itself."""
    if "id" in document and not isinstance(document["id"], list | dict):
        return None
    if _is_split(document):
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    lists = {name: value for name, value in document.items() if isinstance(value, list) and value}
    of_records = [value for value in lists.values() if all(type(item) is dict for item in value)]
    if len(of_records) == 1:
        return of_records[0]
    longest = max(map(len, lists.values()), default=0)
    columns = {name: value for name, value in lists.items() if len(value) == longest}
    if len(columns) > 1:
        return _rows_of(columns)
    if not document or not all(type(value) is dict for value in document.values()):
        return None
    index = next(iter(document.values()))
    if not all(name.isdecimal() for name in index):
        return [{"id": name} | row for name, row in document.items()]
    # pandas writes each column as an object, by the index.
    by_index = {name: [cells.get(row) for row in index] for name, cells in document.items()}
    return _rows_of({UNNAMED: list(index)} | by_index)


def _is_split(document: _Record) -> bool:
    """Whether a document has its headings and then each row as a list, as pandas and W&B write."""
    headings = document.get("columns")
    rows = document.get("data")
    if type(headings) is not list or type(rows) is not list:
        return False
    are_names = all(type(heading) is str for heading in headings)
    return are_names and all(type(row) is list and len(row) == len(headings) for row in rows)


def _rows_of(columns: Mapping[Any, Iterable[Any]]) -> Iterator[_Record]:
    for values in zip(*columns.values(), strict=True):
        yield dict(zip(columns, values, strict=True))


def _python_rows(name: str, table: Any) -> Iterator[_Record]:
    if hasattr(table, "to_pylist"):
        table = table.to_pylist()
    elif hasattr(table, "columns"):
        table = _frame_columns(name, table)
    if isinstance(table, Mapping):
        for heading, cells in table.items():
            if isinstance(cells, str) or not isinstance(cells, Iterable):
                raise InputError(f"{heading} in {name} is {cells!r:.60}, not a column of cells")
        columns = {heading: list(cells) for heading, cells in table.items()}
        if len(set(map(len, columns.values()))) > 1:
            raise InputError(f"the columns of {name} differ in length")
        table = _rows_of(columns)
    for row in table if isinstance(table, Iterable) else [table]:
        record = row._asdict() if hasattr(row, "_asdict") else row
        if not hasattr(record, "keys"):
            raise InputError(f"expected a path, a data frame or rows as dicts, not {row!r:.60}")
        yield dict(record)


def _frame_columns(name: str, frame: Any) -> dict[Any, Any]:
    """The columns of pandas or polars, after the index of pandas, as its CSV would have them."""
    if len(set(frame.columns)) < len(frame.columns):
        raise InputError(f"two columns of {name} have one name")
    columns = {heading: frame[heading] for heading in frame.columns}
    if hasattr(frame, "index"):
        return {frame.index.name or UNNAMED: frame.index} | columns
    return columns


def _filled(sheet: Sheet, records: Iterable[tuple[int, _Record]]) -> Sheet:
    keys: dict[str, str] = {}
    lines: list[int] = []
    rows: list[dict[str, str]] = []
    for line, record in records:
        row: dict[str, str] = {}
        for heading, cell in _cells(sheet.name, record, "", 0):
            if heading not in keys:
                keys[heading] = sheet.add_column(heading)
            if cell and row.setdefault(keys[heading], cell) != cell:
                problem = f"two fields are named {heading!r}, but for case or spacing"
                raise sheet.error(line, problem)
        if row:
            lines.append(line)
            rows.append(row)
        if len(rows) >= rows_per_batch(len(keys)):
            _flush(sheet, lines, rows)
    _flush(sheet, lines, rows)
    return sheet


def _flush(sheet: Sheet, lines: list[int], rows: list[dict[str, str]]) -> None:
    cells = {column: [row.get(column, "") for row in rows] for column in sheet.columns()}
    sheet.extend(lines, cells)
    lines.clear()
    rows.clear()


def _cells(name: str, record: _Record, prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    """Each value as text, with its heading. A nested object's fields are `outer.inner`."""
    if depth > MAX_NESTING:
        raise _too_deep(name)
    for field, value in record.items():
        heading = f"{prefix}{field}"
        if type(value) is str:
            yield heading, value.strip()
        elif type(value) is int or (type(value) is float and not math.isnan(value)):
            yield heading, repr(value)
        elif isinstance(value, dict):
            yield from _cells(name, value, f"{heading}.", depth + 1)
        elif isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
            yield from _cells(name, value[0], f"{heading}.", depth + 1)
        else:
            yield heading, _text(value)


def _text(value: Any) -> str:
    """A value as JSON spells it. Python writes a missing value of pandas as NaN."""
    value = _plain(value)
    if isinstance(value, bool | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=_as_json)
    if value is None or type(value).__name__ in _MISSING_IN_PANDAS or value != value:
        return ""
    return str(value).strip()


def _plain(value: Any) -> Any:
    """A number or an array of numpy, torch or polars as Python's own, and any other as it is."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return value.to_list() if hasattr(value, "to_list") else value


def _as_json(item: Any) -> Any:
    plain = _plain(item)
    return str(item) if plain is item else plain
