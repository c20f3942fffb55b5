"""Reading the small text files that people save by hand."""

import codecs
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from cyclotron_catalog.domain.encoding import parse_object, parsing, sha256
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.store.files import MAX_DOCUMENT_BYTES, MAX_ROWS, read_input

T = TypeVar("T")


def read_document(path: Path, shape: type[T]) -> T:
    document = parse_object(read_input(path, MAX_DOCUMENT_BYTES), str(path))
    with parsing(str(path)):
        return msgspec.convert(document, shape, strict=False)


def decode(data: bytes, path: Path) -> str:
    with parsing(str(path)):
        return data.decode("utf-8-sig")


def engine_json(data: bytes | str, shape: type[T]) -> T:
    """JSON as Python writes and reads it, which allows NaN and half a surrogate pair. NaN becomes null."""
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        return msgspec.convert(json.loads(data, parse_constant=lambda _: None), shape)


def json_lines(data: bytes, path: Path, shape: type[T]) -> Iterator[tuple[int, T]]:
    """Each line that is not blank, with its number. Only a line feed ends a line: U+2028 may stand in a string."""
    require_few_rows(data.count(b"\n"), path)
    text, number = decode(data, path), 0
    try:
        for number, line in enumerate(text.split("\n"), 1):
            if line and not line.isspace():
                yield number, engine_json(line, shape)
    except (ValueError, msgspec.MsgspecError, RecursionError):
        with parsing(f"{path}, line {number}", data):
            raise


def require_few_rows(rows: int, path: Path) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows")


def file_hashes(data: bytes) -> set[str]:
    """The hash of a file of lines, and those it had before an editor or git changed its BOM, line ends or blanks."""
    lines = [
        line.rstrip() for line in data.removeprefix(codecs.BOM_UTF8).split(b"\n") if line.strip()
    ]
    return {sha256(data)} | {
        sha256(end.join(lines) + last) for end in (b"\n", b"\r\n") for last in (end, b"")
    }
