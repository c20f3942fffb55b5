"""JSON in and out. Only `json` writes: other encoders respell numbers, which would change pinned bytes."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.errors import InputError

MAX_NESTING = 100

_encode_line = json.JSONEncoder(sort_keys=True, ensure_ascii=False).encode


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def pretty(document: object) -> bytes:
    return _utf8(json.dumps(document, sort_keys=True, indent=2, ensure_ascii=False) + "\n")


def compact(document: object) -> bytes:
    return _utf8(json.dumps(document, separators=(",", ":"), ensure_ascii=False) + "\n")


def lines(rows: Iterable[object]) -> bytes:
    return _utf8("".join(_encode_line(row) + "\n" for row in rows))


def fingerprint(value: object) -> str:
    return sha256(
        _utf8(json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False))
    )


def _utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"not valid Unicode near {text[max(0, error.start - 30) : error.end]!a}"
        ) from None


def has_conflict_markers(data: bytes) -> bool:
    return re.search(rb"^(<{7}|>{7}) ", data, re.MULTILINE) is not None


@contextmanager
def parsing(where: str = "", data: bytes = b"") -> Iterator[None]:
    """Turn a parser's failure into an `InputError` that names the place and the cause."""
    try:
        yield
    except (ValueError, RecursionError, msgspec.MsgspecError, InputError) as error:
        if has_conflict_markers(data):
            cause = "holds git conflict markers"
        elif isinstance(error, RecursionError):
            cause = f"is nested deeper than the limit of {MAX_NESTING} levels"
        elif isinstance(error, UnicodeError):
            cause = "is not UTF-8 text; save it as UTF-8"
        elif isinstance(error, json.JSONDecodeError):
            cause = f"is not valid JSON: {error}" if error.doc.strip() else "is empty"
        else:
            cause = f"is invalid: {error}"
        raise InputError(f"{where} {cause}".lstrip()) from None


def parse_object(data: bytes, where: str = "") -> Document:
    """A JSON object that a person may have edited. Whatever this accepts can be written back without loss."""
    with parsing(where, data):
        document = json.loads(data, object_pairs_hook=_without_repeats)
        if not isinstance(document, dict):
            raise ValueError("expected a JSON object")
        level: list[Any] = [document]
        for _ in range(MAX_NESTING):
            children = (item.values() if type(item) is dict else item for item in level)
            level = [child for group in children for child in group if type(child) in (dict, list)]
            if not level:
                msgspec.json.encode(document)  # fails on half a surrogate pair
                return document
        raise RecursionError


def _without_repeats(pairs: list[tuple[str, Any]]) -> Document:
    document = dict(pairs)
    if len(document) < len(pairs):
        raise ValueError(
            f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} appears twice"
        )
    return document
