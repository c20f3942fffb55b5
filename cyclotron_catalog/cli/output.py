"""Printing: results go to stdout in the chosen format, and notes to stderr."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TextIO

from cyclotron_catalog.presentation.blocks import Block, Table, plain
from cyclotron_catalog.presentation.formats import (
    as_text,
    block_lines,
    csv_lines,
    harmless,
    json_array,
    json_text,
)

FORMATS = ("table", "json", "csv", "md")

_ROWS_PER_WRITE = 2000


def emit_rows(
    format: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], table: Table | None = None
) -> None:
    """Print raw rows. `table` is how a person reads them, if each value as text will not do."""
    if format == "json":
        _write(json_array(dict(zip(columns, row, strict=True)) for row in rows))
    elif format == "csv":
        _write(csv_lines(columns, rows))
    else:
        _write(block_lines(format, [table or as_text(columns, rows)]))


def emit_records(format: str, columns: Sequence[str], records: Iterable[Mapping[str, Any]]) -> None:
    """Print these columns of each record."""
    emit_rows(format, columns, ([record[column] for column in columns] for record in records))


def emit_result(
    format: str,
    result: object,
    blocks: Iterable[Block],
    records: Iterable[Mapping[str, Any]] | None = None,
) -> None:
    """Print a result with several parts. Its CSV is `records`, or else a row for each value."""
    if format == "json":
        _write([json_text(plain(result), indent=2), "\n"])
    elif format == "csv" and records is None:
        emit_rows(format, ["field", "value"], fields(plain(result)))
    elif format == "csv":
        listed = list(records or ())
        emit_records(format, list(listed[0]) if listed else [], listed)
    else:
        _write(block_lines(format, blocks))


def fields(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each value of nested data, with its path."""
    if value and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from fields(item, f"{path}.{key}" if path else str(key))
    else:
        yield path, value


def say(message: str) -> None:
    """Print a line of the result."""
    _write([harmless(message), "\n"])


def note(message: str) -> None:
    """Print a line on stderr, where it cannot spoil a piped result."""
    _write([harmless(message), "\n"], sys.stderr)


def _write(pieces: Iterable[str], stream: TextIO | None = None) -> None:
    """Write the pieces in batches.

    A closed pipe (`| head`) ends the output and not the command, whose exit code may be its answer.
    """
    remaining = iter(pieces)
    stream = stream or sys.stdout
    try:
        while batch := "".join(islice(remaining, _ROWS_PER_WRITE)):
            stream.write(batch)
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
