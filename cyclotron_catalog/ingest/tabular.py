"""Reading CSV, TSV and JSON Lines as spreadsheets and scripts really save them. Every value stays text."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from cyclotron_catalog.domain.encoding import parsing
from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.ingest.text import decode, require_few_rows
from cyclotron_catalog.store.files import MAX_FILE_BYTES

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_UNNAMED = (
    "Unnamed: 0"  # pandas writes its index under a blank heading, and reads it back under this
)
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]*")
_BETWEEN_WORDS = re.compile(
    r"(?:[\s_]|-(?!\d)|(?<=[^\W_])-)+"
)  # the hyphen of prob_-1 is a minus sign

Row = dict[str, str]
"""Trimmed cells by column key. A blank cell is absent."""


class Sheet(NamedTuple):
    path: Path
    headings: dict[str, str]
    """Each column's heading as written, by its key."""
    rows: list[tuple[int, Row]]
    """Each row that is not empty, with its line."""

    def append(self, line: int, row: Row) -> None:
        if row:
            self.rows.append((line, row))
            require_few_rows(len(self.rows), self.path)

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {problem}")

    def by_id(self, id_key: str) -> Iterator[tuple[int, str, Row]]:
        """The rows with their ids, which must be there and differ."""
        lines: dict[str, int] = {}
        for line, row in self.rows:
            if id_key not in row:
                raise self.error(line, f"the {self.headings[id_key]} column is blank")
            if row[id_key] in lines:
                raise self.error(
                    line, f"the id {row[id_key]!r} is also on line {lines[row[id_key]]}"
                )
            lines[row[id_key]] = line
            yield line, row[id_key], row


def key(heading: str) -> str:
    """Headings match whatever their case, and with spaces, hyphens or underscores between words."""
    return _BETWEEN_WORDS.sub("_", heading.lstrip("\ufeff").strip().casefold())


def read_sheet(path: Path, data: bytes, required: Sequence[str]) -> Sheet:
    """The file's rows. The header is the first row that names every `required` column."""
    is_json = re.match(rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*\{)', data) or path.suffix.lower() in (
        ".jsonl",
        ".ndjson",
    )
    if data.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is a workbook; save the sheet as CSV in UTF-8")
    text = decode(data, path)
    sheet = _from_json(path, text) if is_json else _from_delimited(path, text, required)
    if not sheet.rows:
        raise InputError(f"{path} has no rows")
    _require(path, required, list(sheet.headings.values()))
    return sheet


def _require(path: Path, required: Sequence[str], found: list[str]) -> None:
    for name in required:
        if key(name) not in map(key, found):
            hint = suggestion(name, found, f"it has {', '.join(found)[:300] or 'none'}")
            raise InputError(f"{path} has no column {name!r}{hint}")


def _from_json(path: Path, text: str) -> Sheet:
    """The fields of a nested object become columns named `outer.inner`."""
    sheet, keys = Sheet(path, {}, []), dict[str, str]()
    for line, record in _objects(path, text):
        row: Row = {}
        for outer, value in record.items():
            fields = (
                [(f"{outer}.{k}", v) for k, v in value.items()]
                if type(value) is dict
                else [(outer, value)]
            )
            for heading, field in fields:
                if heading not in keys:
                    sheet.headings.setdefault(
                        keys.setdefault(heading, key(heading)), heading.strip()
                    )
                cell = field.strip() if type(field) is str else _cell(field)
                if cell and row.setdefault(keys[heading], cell) != cell:
                    raise sheet.error(
                        line, f"two fields are named {heading!r}, but for case or spacing"
                    )
        sheet.append(line, row)
    return sheet


def _objects(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of JSON Lines or of one array, each with its line."""
    parse, line, counted, end = json.JSONDecoder().raw_decode, 1, 0, 0
    with parsing(str(path)):
        while (gap := _BETWEEN_OBJECTS.match(text, end)) and (start := gap.end()) < len(text):
            line, counted = line + text.count("\n", counted, start), start
            if text[start] != "{":
                raise json.JSONDecodeError("Expecting an object", text, start)
            record, end = parse(text, start)
            yield line, record


def _cell(field: object) -> str:
    """Python writes a missing value of pandas as NaN."""
    return "" if field is None or field != field else json.dumps(field, ensure_ascii=False)


def _from_delimited(
    path: Path, text: str, required: Sequence[str], *, quoted: bool = True
) -> Sheet:
    csv.field_size_limit(MAX_FILE_BYTES)
    separator, skipped = _find_header(path, text, required)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    sheet = Sheet(path, {}, [])
    try:
        header = [cell.strip() for cell in next(islice(reader, skipped, None))]
        header[0] = header[0] or _UNNAMED
        keys = [key(heading) for heading in header]
        for column, heading in zip(keys, header, strict=True):
            if column and column in sheet.headings:
                raise sheet.error(reader.line_num, f"two columns are named {heading!r}")
            sheet.headings.update({column: heading} if column else {})
        for cells in reader:
            if problem := _misshapen(cells, len(keys), separator):
                raise sheet.error(reader.line_num, problem)
            row = {
                column: value
                for column, cell in zip(keys, cells, strict=False)
                if column and (value := cell.strip())
            }
            if any(
                key(value) != column for column, value in row.items()
            ):  # joined files repeat the header
                sheet.append(reader.line_num, row)
    except csv.Error as error:
        if (
            quoted and separator == "\t"
        ):  # scripts write TSV without quoting, and a headline may open with a quote
            return _from_delimited(path, text, required, quoted=False)
        raise sheet.error(
            reader.line_num, f"{error}; check the quotes at or above this line"
        ) from None
    return sheet


def _misshapen(cells: list[str], width: int, separator: str) -> str | None:
    if "".join(cells[width:]).strip():
        return f"{len(cells)} cells under {width} headings; quote any cell that holds {separator!r}"
    if len(cells) == 1 < width and cells[0].strip():
        return (
            f"{cells[0]!r:.60} stands alone under {width} headings; complete the row, or delete it"
        )
    if separator == "\t" and any("\n" in cell and cell.count("\t") >= width - 1 for cell in cells):
        return "a quote that opens above this line seems to swallow whole rows; close it there, or save the file as CSV"
    return None


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[str, int]:
    """The separator, and the number of rows above the header."""
    wanted, candidates = {key(name) for name in required}, []
    for separator in _SEPARATORS:
        rows = csv.reader(
            io.StringIO(text[: 2**20], newline=""), delimiter=separator, skipinitialspace=True
        )
        for skipped, cells in enumerate(islice(rows, _TITLE_ROWS)):
            headings = [cell.strip() for cell in cells if cell.strip()]
            found = [_UNNAMED, *headings] if headings and not cells[0].strip() else headings
            named = len(wanted.intersection(map(key, found)))
            candidates.append(
                ((named, len(headings) > 1, -skipped, len(headings)), found, separator, skipped)
            )
    if not candidates:
        raise InputError(f"{path} is empty")
    _, found, separator, skipped = max(candidates, key=lambda candidate: candidate[0])
    _require(path, required, found)
    return separator, skipped
