"""JSON in and out. Only `json` writes: others respell numbers, which would change pinned bytes."""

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
    """The layout of recording.json: sorted keys, indented."""
    return _utf8(json.dumps(document, sort_keys=True, indent=2, ensure_ascii=False) + "\n")


def compact(document: object) -> bytes:
    """The layout of fixture.json: keys in their own order, without spaces."""
    return _utf8(json.dumps(document, separators=(",", ":"), ensure_ascii=False) + "\n")


def lines(rows: Iterable[object]) -> bytes:
    """The layout of a run's predictions.jsonl: a row a line, with sorted keys."""
    return _utf8("".join(_encode_line(row) + "\n" for row in rows))


def fingerprint(value: object) -> str:
    """A hash that is equal for equal values, whatever the order of their keys."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return sha256(_utf8(text))


def _utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        context = text[max(0, error.start - 30) : error.end]
        raise InputError(f"not valid Unicode near {context!a}") from None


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
    """Parse a JSON object that a person may have edited, if it can be written back without loss."""
    with parsing(where, data):
        document = json.loads(data, object_pairs_hook=_without_repeats)
        if not isinstance(document, dict):
            raise ValueError("expected a JSON object")
        _require_shallow(document)
        msgspec.json.encode(document)  # fails on half a surrogate pair
        return document


def _require_shallow(document: Document) -> None:
    level: list[Any] = [document]
    for _ in range(MAX_NESTING):
        deeper = []
        for container in level:
            children = container.values() if type(container) is dict else container
            deeper += [child for child in children if type(child) in (dict, list)]
        if not deeper:
            return
        level = deeper
    raise RecursionError


def _without_repeats(pairs: list[tuple[str, Any]]) -> Document:
    document = dict(pairs)
    if len(document) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} appears twice")
    return document
