"""Results as a text table, JSON, CSV or Markdown. In each, a user's text stays text."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from cyclotron_catalog.domain.spreadsheets import guarded
from cyclotron_catalog.presentation.blocks import Block, Table, text

_MEASURED_ROWS = 2000  # a long table is streamed, with the column widths of its first rows
_SAMPLED_ROWS = 100
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
_INLINE_MARKUP = r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])"
_LINE_MARKUP = r"^(?=[#=]|[-+](?:[-\s]|$)|:-)|^[0-9]+(?=[.)](?:\s|$))"
"""What comes before the character that would make a line a heading, a list or a rule."""


def harmless(message: str) -> str:
    """Spell out the characters that a terminal would obey, as JSON does."""
    if message.replace("\n", "").isprintable():
        return message
    return re.sub(_CONTROLS, lambda match: f"\\u{ord(match[0]):04x}", message)


def json_text(value: object, indent: int | None = None) -> str:
    """The value as valid JSON, in which NaN and infinity are null and bytes are hexadecimal."""
    try:
        encoded = json.dumps(
            value, ensure_ascii=False, allow_nan=False, default=bytes.hex, indent=indent
        )
    except ValueError:
        finite = json.loads(json.dumps(value, default=bytes.hex), parse_constant=lambda _: None)
        return json_text(finite, indent)
    return harmless(encoded)


def json_array(records: Iterable[object]) -> Iterator[str]:
    """Stream a JSON array, with a line for each record."""
    started = False
    for record in records:
        yield (",\n  " if started else "[\n  ") + json_text(record)
        started = True
    yield "\n]\n" if started else "[]\n"


def csv_lines(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """Stream the rows as CSV. A lone null is quoted, as readers skip a blank line."""
    for row in chain([columns], rows):
        yield (",".join(map(_csv_cell, row)) or '""') + "\n"


def _csv_cell(value: object) -> str:
    """One cell, which neither a spreadsheet nor a terminal will obey. Null is left empty."""
    if value is None:
        return ""
    if isinstance(value, int | float):
        return str(value).lower()
    if isinstance(value, bytes):
        value = value.hex()
    cell = value if isinstance(value, str) else json_text(value)
    cell = guarded("\r\n".join(map(harmless, cell.split("\r\n"))))
    if not cell or re.search('[",;\t\n]', cell):
        return '"' + cell.replace('"', '""') + '"'
    return cell


def as_text(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    """Raw rows as a table to read. A column that has numbers is aligned to the right."""
    remaining = iter(rows)
    first = list(islice(remaining, _SAMPLED_ROWS))
    align = ""
    for position in range(len(columns)):
        has_numbers = any(type(row[position]) in (int, float) for row in first)
        align += ">" if has_numbers else "<"
    texts = (list(map(text, row)) for row in chain(first, remaining))
    return Table("", columns, texts, align or "<")


def block_lines(format: str, blocks: Iterable[Block]) -> Iterator[str]:
    """Stream paragraphs and tables as Markdown if `format` is `md`, and else as plain text."""
    for position, block in enumerate(blocks):
        if position:
            yield "\n"
        if isinstance(block, Table):
            yield from _markdown_table(block) if format == "md" else _text_table(block)
        else:
            yield (_markdown_paragraph(block) if format == "md" else harmless(block)) + "\n"


def _text_table(table: Table) -> Iterator[str]:
    rows = map(_on_one_line, chain([table.headings], table.rows))
    first = list(islice(rows, _MEASURED_ROWS))
    all_ascii = all("".join(row).isascii() for row in first)
    measure: Callable[[str], int] = len if all_ascii else display_width
    widths = [max(map(measure, column)) for column in zip(*first, strict=True)]
    layout = list(zip(table.align, widths, strict=True))
    template = "  ".join(f"%-{width}s" if side == "<" else f"%{width}s" for side, width in layout)
    if table.title:
        yield harmless(table.title) + "\n"
    for row in chain(first, rows):
        if "".join(row).isascii():  # the template is faster, but counts characters
            line = template % tuple(row)
        else:
            line = "  ".join(map(_padded, row, table.align, widths))
        yield line.rstrip() + "\n"


def _padded(cell: str, side: str, width: int) -> str:
    gap = " " * (width - display_width(cell))
    return cell + gap if side == "<" else gap + cell


def _on_one_line(row: Sequence[str]) -> Sequence[str]:
    if "".join(row).isprintable():
        return row
    return [harmless(re.sub(r"\r?\n|\t", " ", cell)) for cell in row]


def display_width(cell: str) -> int:
    """The columns that a terminal gives to `cell`."""
    if cell.isascii():
        return len(cell)
    from unicodedata import category, east_asian_width

    width = 0
    for character in cell:
        if category(character) not in ("Mn", "Me", "Cf"):
            width += 2 if east_asian_width(character) in ("W", "F") else 1
    return width


def _markdown_table(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    if table.title:
        yield f"**{_markdown_cell(table.title)}**\n\n"
    yield line(map(_markdown_cell, table.headings))
    yield line("---" if side == "<" else "---:" for side in table.align)
    yield from (line(map(_markdown_cell, row)) for row in table.rows)


def _markdown_cell(cell: str) -> str:
    return "<br>".join(_markdown_lines(cell))


def _markdown_paragraph(paragraph: str) -> str:
    """The lines, of which none starts a heading, a list or, by its indent, a block of code."""
    lines = (line.lstrip(" \t") for line in _markdown_lines(paragraph))
    return "  \n".join(re.sub(_LINE_MARKUP, r"\g<0>\\", line) for line in lines)


def _markdown_lines(words: str) -> list[str]:
    escaped = re.sub(_INLINE_MARKUP, r"\\\g<0>", words)
    return [harmless(line) for line in re.split(r"\r?\n", escaped)]
