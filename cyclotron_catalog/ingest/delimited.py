"""Reading CSV and TSV: finding the header and the separator, and then the rows."""

import csv
import io
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple, TextIO

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.sheet import UNNAMED, Sheet, key, rows_per_batch
from cyclotron_catalog.store.files import MAX_FILE_BYTES, MIB

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30


class _Header(NamedTuple):
    separator: str
    rows_above: int
    headings: list[str]


class _LooseQuoteError(Exception):
    """A quote in a TSV is part of the text. Scripts write TSV without quoting its cells."""


def read_delimited(
    name: str,
    text: TextIO,
    header_score: Callable[[list[str]], int],
    needed: Callable[[str], bool],
) -> Sheet:
    """Read the rows under the first of the top rows that has the highest `header_score`."""
    csv.field_size_limit(MAX_FILE_BYTES)
    header = _find_header(name, text.read(MIB), header_score)
    try:
        return _read_rows(Sheet(name, needed), text, header, quoted=True)
    except _LooseQuoteError:
        return _read_rows(Sheet(name, needed), text, header, quoted=False)


def _find_header(name: str, top: str, header_score: Callable[[list[str]], int]) -> _Header:
    candidates = []
    for separator in _SEPARATORS:
        reader = csv.reader(
            io.StringIO(top, newline=""), delimiter=separator, skipinitialspace=True
        )
        rows = list(islice(reader, _TITLE_ROWS))
        for above, cells in enumerate(rows):
            if not "".join(cells).strip():
                continue
            headings = [cell.strip() for cell in cells]
            headings[0] = headings[0] or UNNAMED
            if above == 0 and top.startswith('"') and _has_row_names(cells, rows[1:]):
                headings.insert(0, UNNAMED)
            named = [heading for heading in headings if heading]
            rank = header_score(named), len(named) > 1, -above, len(named)
            candidates.append((rank, _Header(separator, above, headings)))
    if not candidates:
        raise InputError(f"{name} is empty")
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """Whether each row opens with a number that has no heading, as R's write.table makes it."""
    return len(rows) > 1 and all(len(row) == len(header) + 1 and row[0].isdecimal() for row in rows)


def _read_rows(sheet: Sheet, text: TextIO, header: _Header, *, quoted: bool) -> Sheet:
    text.seek(0)
    reader = csv.reader(
        text,
        delimiter=header.separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    may_be_loose = quoted and header.separator == "\t"
    width = len(header.headings)
    size = rows_per_batch(width)
    lines: list[int] = []
    rows: list[list[str]] = []
    try:
        next(islice(reader, header.rows_above, None))
        keys = _add_columns(sheet, header.headings, reader.line_num)
        # Only a row that opens like this can be empty, or the header again, as in joined files.
        openings = {"", keys[0], header.headings[0].lower(), keys[0].replace("_", " ")}
        for cells in reader:
            if may_be_loose and _swallows_rows(cells, width):
                raise _LooseQuoteError
            if len(cells) != width:
                cells = _fitted(sheet, reader.line_num, cells, header)
            if cells[0].lstrip("\ufeff").strip().lower() in openings and _is_no_row(cells, keys):
                continue
            lines.append(reader.line_num)
            rows.append(cells)
            if len(rows) == size:
                _flush(sheet, keys, lines, rows)
    except csv.Error as error:
        if may_be_loose:
            raise _LooseQuoteError from None
        problem = f"{error}; check the quotes at or above this line"
        raise sheet.error(reader.line_num, problem) from None
    _flush(sheet, keys, lines, rows)
    return sheet


def _add_columns(sheet: Sheet, headings: list[str], line: int) -> list[str]:
    """Start the sheet's columns, and return their keys. A column with no heading is not read."""
    for heading in filter(None, headings):
        if key(heading) in sheet.headings:
            raise sheet.error(line, f"two columns are named {heading!r}")
        sheet.add_column(heading)
    return [key(heading) for heading in headings]


def _flush(sheet: Sheet, keys: list[str], lines: list[int], rows: list[list[str]]) -> None:
    columns = zip(keys, zip(*rows, strict=True), strict=False)
    sheet.extend(lines, {column: list(map(str.strip, cells)) for column, cells in columns})
    lines.clear()
    rows.clear()


def _is_no_row(cells: list[str], keys: list[str]) -> bool:
    """Whether each cell is blank or repeats its heading."""
    named = [(column, cell) for column, cell in zip(keys, cells, strict=True) if column]
    return all(key(cell) in ("", column) for column, cell in named)


def _swallows_rows(cells: list[str], width: int) -> bool:
    """Whether a quoted cell spans lines that are each a whole row."""
    row = "\t".join(cells)
    if "\n" not in row and "\r" not in row:
        return False
    lines = [line for line in row.replace("\r", "\n").split("\n") if line]
    return len(lines) > 1 and all(line.count("\t") == width - 1 for line in lines)


def _fitted(sheet: Sheet, line: int, cells: list[str], header: _Header) -> list[str]:
    """A short row with blanks added, or a long one with its blanks cut."""
    width = len(header.headings)
    if "".join(cells[width:]).strip():
        remedy = f"quote any cell that holds {header.separator!r}"
        raise sheet.error(line, f"{len(cells)} cells under {width} headings; {remedy}")
    if len(cells) == 1 and cells[0].strip():
        remedy = "complete the row, or delete it"
        raise sheet.error(line, f"{cells[0]!r:.60} stands alone under {width} headings; {remedy}")
    return cells[:width] + [""] * (width - len(cells))
