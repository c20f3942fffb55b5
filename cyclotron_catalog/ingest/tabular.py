"""Reading CSV, TSV and JSON Lines as spreadsheets and scripts really save them. Every value stays text."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.ingest.text import decode, json_lines, require_few_rows
from cyclotron_catalog.store.files import MAX_FILE_BYTES, MAX_ROWS

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30

Row = dict[str, str]
"""Trimmed cells by column key. A blank cell is absent."""


class Sheet(NamedTuple):
    path: Path
    headings: dict[str, str]
    """Each column's heading as written, by its key."""
    rows: list[tuple[int, Row]]
    """Each row that is not empty, with the line on which it ends."""

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {problem}")

    def by_id(self, id_key: str) -> Iterator[tuple[int, str, Row]]:
        """The rows with their ids, which must be there and differ."""
        lines: dict[str, int] = {}
        for line, row in self.rows:
            if id_key not in row:
                raise self.error(line, f"the {self.headings[id_key]} column is blank")
            if (first := lines.setdefault(row[id_key], line)) != line:
                raise self.error(line, f"the id {row[id_key]!r} is also on line {first}")
            yield line, row[id_key], row


def key(heading: str) -> str:
    """Headings match whatever their case, and with spaces, hyphens or underscores between words."""
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def read_sheet(path: Path, data: bytes, required: Sequence[str]) -> Sheet:
    """The file's rows. The header is the first row that names every `required` column."""
    is_json = re.match(rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*\{)', data) or path.suffix.lower() in (".jsonl", ".ndjson")
    if data.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is a workbook; save the sheet as CSV in UTF-8")
    sheet = _from_json_lines(path, data) if is_json else _from_delimited(path, decode(data, path), required)
    if not sheet.rows:
        raise InputError(f"{path} has no rows")
    _require(path, required, list(sheet.headings))
    return sheet


def _require(path: Path, required: Sequence[str], found: list[str]) -> None:
    for name in required:
        if key(name) not in found:
            hint = suggestion(key(name), found, f"it has {', '.join(found)[:300] or 'none'}")
            raise InputError(f"{path} has no column {name!r}{hint}")


def _from_json_lines(path: Path, data: bytes) -> Sheet:
    """The fields of a nested object become columns named `outer.inner`."""
    sheet, keys = Sheet(path, {}, []), dict[str, str]()
    for line, record in json_lines(data, path, dict[str, Any]):
        row: Row = {}
        for outer, value in record.items():
            fields = [(f"{outer}.{k}", v) for k, v in value.items()] if type(value) is dict else [(outer, value)]
            for heading, field in fields:
                if heading not in keys:
                    sheet.headings.setdefault(keys.setdefault(heading, key(heading)), heading.strip())
                text = field.strip() if type(field) is str else "" if field is None else json.dumps(field)
                if text and row.setdefault(keys[heading], text) != text:
                    raise sheet.error(line, f"two fields are named {heading!r}, but for case or spacing")
        if row:
            sheet.rows.append((line, row))
    return sheet


def _from_delimited(path: Path, text: str, required: Sequence[str]) -> Sheet:
    csv.field_size_limit(MAX_FILE_BYTES)
    separator, skipped = _find_header(path, text, required)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    sheet = Sheet(path, {}, [])
    try:
        header = [cell.strip() for cell in next(islice(reader, skipped, None))]
        keys = [key(heading) for heading in header]
        for column, heading in zip(keys, header, strict=True):
            if column and column in sheet.headings:
                raise sheet.error(reader.line_num, f"two columns are named {heading!r}")
            sheet.headings.update({column: heading} if column else {})
        for cells in reader:
            if len(cells) > len(keys) and "".join(cells[len(keys) :]).strip():
                problem = f"{len(cells)} cells under {len(keys)} headings; quote any cell that holds {separator!r}"
                raise sheet.error(reader.line_num, problem)
            row = {
                column: value for column, cell in zip(keys, cells, strict=False) if column and (value := cell.strip())
            }
            if row and any(key(value) != column for column, value in row.items()):  # joined files repeat the header
                sheet.rows.append((reader.line_num, row))
                if len(sheet.rows) > MAX_ROWS:
                    require_few_rows(len(sheet.rows), path)
    except csv.Error as error:
        raise sheet.error(reader.line_num, f"{error}; check the quotes at or above this line") from None
    return sheet


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[str, int]:
    """The separator, and the number of rows above the header."""
    wanted, candidates = {key(name) for name in required}, []
    for separator in _SEPARATORS:
        rows = csv.reader(io.StringIO(text[: 2**20], newline=""), delimiter=separator, skipinitialspace=True)
        for skipped, cells in enumerate(islice(rows, _TITLE_ROWS)):
            keys = [key(cell) for cell in cells if cell.strip()]
            named = len(wanted.intersection(keys))
            candidates.append(((named, len(keys) > 1, -skipped, len(keys)), keys, separator, skipped))
    if not candidates:
        raise InputError(f"{path} is empty")
    _, keys, separator, skipped = max(candidates, key=lambda candidate: candidate[0])
    _require(path, required, keys)
    return separator, skipped
