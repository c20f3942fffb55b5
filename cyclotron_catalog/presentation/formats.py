"""Results as a text table, JSON, CSV or Markdown. In each, a user's text stays text."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from cyclotron_catalog.presentation.blocks import Block, Table, text

_MEASURED_ROWS = 2000  # a long table is streamed, with the column widths of its first rows
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
_MARKUP = r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])"


def harmless(message: str) -> str:
    """Spell out the characters that a terminal would obey, as JSON does."""
    if message.replace("\n", "").isprintable():
        return message
    return re.sub(_CONTROLS, lambda match: f"\\u{ord(match[0]):04x}", message)


def json_text(value: object, indent: int | None = None) -> str:
    try:
        return harmless(
            json.dumps(value, ensure_ascii=False, allow_nan=False, default=bytes.hex, indent=indent)
        )
    except ValueError:  # JSON has no NaN or infinity
        return json_text(
            json.loads(json.dumps(value, default=bytes.hex), parse_constant=lambda _: None), indent
        )


def json_array(records: Iterable[object]) -> Iterator[str]:
    opening = "[\n  "
    for record in records:
        yield opening + json_text(record)
        opening = ",\n  "
    yield "\n]\n" if opening[0] == "," else "[]\n"


def csv_lines(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """A lone null is quoted, as readers skip a blank line."""
    return ((",".join(map(_csv_cell, row)) or '""') + "\n" for row in chain([columns], rows))


def _csv_cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. Numbers, and labels like -1, are left."""
    if value is None or isinstance(value, int | float):
        return "" if value is None else str(value).lower()
    cell = (
        value
        if isinstance(value, str)
        else value.hex()
        if isinstance(value, bytes)
        else json_text(value)
    )
    formula = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    if formula and not re.fullmatch(r"-[0-9]+(\.[0-9]+)?", cell):
        cell = f"'{cell}"
    cell = "\r".join(map(harmless, cell.split("\r")))
    return (
        '"' + cell.replace('"', '""') + '"' if not cell or re.search('[",;\t\r\n]', cell) else cell
    )


def as_text(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    remaining = iter(rows)
    first = list(islice(remaining, 100))
    align = "".join(
        ">" if any(type(row[i]) in (int, float) for row in first) else "<"
        for i in range(len(columns))
    )
    return Table(
        "", columns, (list(map(text, row)) for row in chain(first, remaining)), align or "<"
    )


def block_lines(format: str, blocks: Iterable[Block]) -> Iterator[str]:
    for position, block in enumerate(blocks):
        if position:
            yield "\n"
        if isinstance(block, Table):
            yield from _markdown_table(block) if format == "md" else _text_table(block)
        else:
            yield (
                "  \n".join(map(_markdown, block.split("\n")))
                if format == "md"
                else harmless(block)
            ) + "\n"


def _text_table(table: Table) -> Iterator[str]:
    rows = map(_on_one_line, chain([table.headings], table.rows))
    first = list(islice(rows, _MEASURED_ROWS))
    measure: Callable[[str], int] = len if all("".join(row).isascii() for row in first) else _width
    widths = [max(map(measure, column)) for column in zip(*first, strict=True)]
    template = "  ".join(
        f"%{'-' * (side == '<')}{width}s" for side, width in zip(table.align, widths, strict=True)
    )
    if table.title:
        yield harmless(table.title) + "\n"
    for row in chain(first, rows):
        if "".join(row).isascii():
            yield (template % tuple(row)).rstrip() + "\n"
        else:
            padded = zip(
                row,
                table.align,
                (" " * (w - _width(c)) for c, w in zip(row, widths, strict=True)),
                strict=True,
            )
            yield (
                "  ".join(
                    cell + gap if side == "<" else gap + cell for cell, side, gap in padded
                ).rstrip()
                + "\n"
            )


def _on_one_line(row: Sequence[str]) -> Sequence[str]:
    return (
        row
        if "".join(row).isprintable()
        else [harmless(re.sub(r"\r?\n|\t", " ", cell)) for cell in row]
    )


def _width(cell: str) -> int:
    """The columns that a terminal gives to `cell`."""
    if cell.isascii():
        return len(cell)
    from unicodedata import category, east_asian_width

    return sum(
        0 if category(c) in ("Mn", "Me", "Cf") else 2 if east_asian_width(c) in "WF" else 1
        for c in cell
    )


def _markdown_table(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    if table.title:
        yield f"**{_markdown(table.title)}**\n\n"
    yield line(map(_markdown, table.headings))
    yield line("---" if side == "<" else "---:" for side in table.align)
    yield from (line(map(_markdown, row)) for row in table.rows)


def _markdown(cell: str) -> str:
    return "<br>".join(
        harmless(re.sub(_MARKUP, r"\\\g<0>", line)) for line in re.split(r"\r?\n", cell)
    )
