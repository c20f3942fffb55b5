"""Reading CSV and TSV: finding the header and the separator, and then the rows."""

import csv
import io
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, islice
from operator import itemgetter
from typing import NamedTuple, TextIO

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.sheet import UNNAMED, Sheet, key, rows_per_batch
from cyclotron_catalog.store.files import MAX_FILE_BYTES

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_TOP_LINES = 100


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
    header = _find_header(name, _top(text), header_score)
    try:
        return _read_rows(Sheet(name, needed), text, header, quoted=True)
    except _LooseQuoteError:
        return _read_rows(Sheet(name, needed), text, header, quoted=False)


def _top(text: TextIO) -> str:
    """Enough of a file to hold its header."""
    return "".join(islice(text, _TOP_LINES))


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
    size = rows_per_batch(len(header.headings))
    try:
        next(islice(reader, header.rows_above, None))
        last_line = reader.line_num
        keys = _add_columns(sheet, header.headings, last_line)
        while rows := list(islice(reader, size)):
            lines: Sequence[int] = range(last_line + 1, reader.line_num + 1)
            if len(lines) != len(rows):
                if may_be_loose and any(_swallows_rows(cells, len(keys)) for cells in rows):
                    raise _LooseQuoteError
                lines = list(accumulate(map(_height, rows), initial=last_line))[1:]
            last_line = reader.line_num
            if not _are_clean(rows, header):
                lines, rows = _cleaned(sheet, lines, rows, header)
            cells = list(map(str.strip, chain.from_iterable(rows)))
            sheet.extend(lines, {column: cells[i :: len(keys)] for i, column in enumerate(keys)})
    except csv.Error as error:
        if may_be_loose:
            raise _LooseQuoteError from None
        problem = f"{error}; check the quotes at or above this line"
        raise sheet.error(reader.line_num, problem) from None
    return sheet


def _add_columns(sheet: Sheet, headings: list[str], line: int) -> list[str]:
    """Start the sheet's columns, and return their keys.

    A column with no heading is not read, nor is the second of one name, if nothing needs it.
    """
    keys = []
    for heading in headings:
        is_repeated = key(heading) in sheet.headings
        if is_repeated and sheet.needed(heading):
            raise sheet.error(line, f"two columns are named {heading!r}")
        keys.append(sheet.add_column(heading) if heading and not is_repeated else "")
    return keys


def _height(cells: list[str]) -> int:
    """The number of lines that a row takes."""
    text = ",".join(cells)
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")


def _are_clean(rows: list[list[str]], header: _Header) -> bool:
    """Whether rows surely need no cleaning. Looking at them in bulk halves the time of a read."""
    if set(map(len, rows)) != {len(header.headings)}:
        return False
    # An empty row opens with a blank, and a repeated header with its first heading.
    first = key(header.headings[0])
    openings = {"", *(first.replace("_", between) for between in "_ -")}
    cells = "\n".join(map(itemgetter(0), rows)).replace("\ufeff", "").casefold().split("\n")
    return openings.isdisjoint(map(str.strip, cells))


def _cleaned(
    sheet: Sheet, lines: Sequence[int], rows: list[list[str]], header: _Header
) -> tuple[list[int], list[list[str]]]:
    """The rows at the header's width, without empty ones or the header of a joined file."""
    keys = [key(heading) for heading in header.headings]
    kept_lines = []
    kept_rows = []
    for line, row in zip(lines, rows, strict=True):
        cells = _fitted(sheet, line, row, header)
        named = ((column, cell) for column, cell in zip(keys, cells, strict=True) if column)
        if any(key(cell) not in ("", column) for column, cell in named):
            kept_lines.append(line)
            kept_rows.append(cells)
    return kept_lines, kept_rows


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
    if len(cells) == 1 < width and cells[0].strip():
        remedy = "complete the row, or delete it"
        raise sheet.error(line, f"{cells[0]!r:.60} stands alone under {width} headings; {remedy}")
    return cells[:width] + [""] * (width - len(cells))
