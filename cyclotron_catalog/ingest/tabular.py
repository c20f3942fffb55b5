"""Reading a table as spreadsheets and scripts really save it. Every value stays text."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.ingest import delimited, records
from cyclotron_catalog.ingest.sheet import Sheet, key
from cyclotron_catalog.store.files import MAX_FILE_BYTES, StrPath, read_input

__all__ = ["Sheet", "key", "open_sheet", "read_sheet", "require_columns"]

_JSON_START = rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*\{)'
_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook; save the sheet as CSV in UTF-8",
    b"PAR1": "a Parquet file; save it as CSV, or import the data frame from Python",
    b"\x1f\x8b": "compressed; unpack it first",
}


def read_sheet(path: StrPath, data: bytes, required: Sequence[str]) -> Sheet:
    """Read a file's bytes. The header is the first row that names every `required` column."""
    wanted = set(map(key, required))
    sheet = _read(
        os.fspath(path),
        io.BytesIO(data),
        lambda headings: len(wanted.intersection(map(key, headings))),
        lambda _: True,
    )
    require_columns(sheet, required)
    return sheet


def open_sheet(
    path: StrPath, header_score: Callable[[list[str]], int], needed: Callable[[str], bool]
) -> Sheet:
    """Stream a file. The header is the first row with the highest `header_score`.

    A column of long texts is read only if its heading is `needed`.
    """
    with _opened(os.fspath(path)) as file:
        return _read(os.fspath(path), file, header_score, needed)


def require_columns(sheet: Sheet, names: Iterable[str]) -> None:
    """Refuse a name that is no column of the sheet."""
    found = list(sheet.headings.values())
    for name in names:
        if key(name) not in sheet.headings:
            hint = suggestion(name, found, f"it has {', '.join(found)[:300] or 'none'}")
            raise InputError(f"{sheet.name} has no column {name!r}{hint}")


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    """A file that can be read twice. `read_input` takes a pipe whole, and words any refusal."""
    readable = os.path.isfile(path) and os.access(path, os.R_OK)
    if readable and os.path.getsize(path) <= MAX_FILE_BYTES:
        with open(path, "rb") as file:
            yield file
    else:
        yield io.BytesIO(read_input(path))


def _read(
    name: str,
    file: BinaryIO,
    header_score: Callable[[list[str]], int],
    needed: Callable[[str], bool],
) -> Sheet:
    start = file.read(4096)
    file.seek(0)
    for mark, what in _OTHER_FORMATS.items():
        if start.startswith(mark):
            raise InputError(f"{name} is {what}")
    has_lines = name.lower().endswith((".jsonl", ".ndjson"))
    with io.TextIOWrapper(file, encoding="utf-8-sig", newline="") as text:
        try:
            if has_lines or re.match(_JSON_START, start):
                sheet = records.read_json(name, text, needed, has_lines=has_lines)
            else:
                sheet = delimited.read_delimited(name, text, header_score, needed)
        except UnicodeDecodeError:
            raise InputError(f"{name} is not UTF-8 text; save it as UTF-8") from None
    if not sheet.lines:
        raise InputError(f"{name} has no rows")
    return sheet
