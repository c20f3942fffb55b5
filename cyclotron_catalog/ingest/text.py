"""Reading the JSON of a run and its corpus, which people and editors may have saved again."""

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
    """A small file that holds one JSON object."""
    document = parse_object(read_input(path, MAX_DOCUMENT_BYTES), str(path))
    with parsing(str(path)):
        return msgspec.convert(document, shape, strict=False)


def decode(data: bytes, path: Path) -> str:
    """The text of a UTF-8 file."""
    with parsing(str(path)):
        return data.decode("utf-8-sig")


def whole_characters(text: str) -> str:
    """The text with ? for half a surrogate pair, which Python's JSON allows and UTF-8 does not."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def engine_json(data: bytes | str, shape: type[T]) -> T:
    """Parse JSON as Python does, which allows NaN and half a surrogate pair. NaN becomes null."""
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        return msgspec.convert(json.loads(data, parse_constant=lambda _: None), shape)


def json_lines(data: bytes, path: Path, shape: type[T]) -> Iterator[tuple[int, T]]:
    """Each line that is not blank, with its number.

    Only a line feed ends a line, since U+2028 may stand in a string.
    """
    if data.count(b"\n") > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows")
    lines = decode(data, path).split("\n")
    number = 0
    try:
        for number, line in enumerate(lines, 1):
            if line and not line.isspace():
                yield number, engine_json(line, shape)
    except (ValueError, msgspec.MsgspecError, RecursionError):
        with parsing(f"{path}, line {number}", data):
            raise


def file_hashes(data: bytes) -> set[str]:
    """A file's hash, and those it may have had with another BOM, line endings or blank lines."""
    lines = [line.rstrip() for line in data.removeprefix(codecs.BOM_UTF8).split(b"\n")]
    hashes = {sha256(data)}
    for ending in (b"\n", b"\r\n"):
        body = ending.join(filter(None, lines))
        hashes.update([sha256(body), sha256(body + ending)])
    return hashes
