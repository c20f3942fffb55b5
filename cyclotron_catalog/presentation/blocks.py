"""The pieces of a readable result, and how figures are written in them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cyclotron_catalog.domain.numerals import (
    MISSING,
    decimal,
    p_value,
    percent,
    percent_range,
    point_range,
    points,
)

# A presenter imports this module as `say`, and finds every way to write a figure in it.
__all__ = ["MISSING", "decimal", "p_value", "percent", "percent_range", "point_range", "points"]

WIDTH = 120
"""The columns that a result should fit in."""
_PARAGRAPH_WIDTH = 100
_SHORTEST_NAME = 20
_CUT = "..."
_OF_WORDS = ("model", "unbeaten", "conclusion")


class Table:
    """Rows of display text. `align` has `<` or `>` for each column; the last repeats."""

    def __init__(
        self, title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], align: str = "<>"
    ) -> None:
        self.title = title
        self.headings = headings
        self.rows = rows
        self.align = align.ljust(len(headings), align[-1])[: len(headings)]


class Ranking(Table):
    """A table with a row for each recording or arm, which a terminal may narrow.

    Each row has its cells by heading. The column `names` says whose row it is, and the columns in
    `optional` are the first to go.
    """

    def __init__(
        self,
        title: str,
        rows: Sequence[dict[str, str]],
        names: str,
        optional: Sequence[str],
    ) -> None:
        headings = list(rows[0])
        align = "".join("<" if name in (names, *_OF_WORDS) else ">" for name in headings)
        super().__init__(title, headings, [list(row.values()) for row in rows], align)
        self._cells = rows
        self._names = names
        self._optional = optional

    def narrowed(self) -> Table:
        """Drop optional columns, and then shorten names. What could not fit anyway stays whole."""
        rows = [dict(row) for row in self._cells]
        for heading in self._optional:
            if _width(rows) > WIDTH:
                for row in rows:
                    row.pop(heading, None)
        names = [row[self._names] for row in rows]
        if (excess := _width(rows) - WIDTH) > 0:
            room = max(map(len, names)) - excess
            if room < _SHORTEST_NAME:
                return self
            for row, name in zip(rows, _shortened(names, room), strict=True):
                row[self._names] = name
        return Ranking(self.title, rows, self._names, ())


def _width(rows: Sequence[dict[str, str]]) -> int:
    columns = [max(len(heading), *(len(row[heading]) for row in rows)) for heading in rows[0]]
    return sum(columns) + 2 * (len(columns) - 1)


def _shortened(names: Sequence[str], room: int) -> Sequence[str]:
    """Cut the middle out of long names, or else an end, wherever that keeps them distinct."""
    kept = room - len(_CUT)
    for head in (kept // 2, 0, kept):
        short = []
        for name in names:
            tail = name[len(name) - kept + head :]
            short.append(name if len(name) <= room else f"{name[:head]}{_CUT}{tail}")
        if len(set(short)) == len(names):
            return short
    return names


Block = Table | str
"""A table, or a paragraph whose lines are kept."""


def wrapped(blocks: Iterable[Block]) -> Iterator[Block]:
    """Fit paragraphs and rankings to a terminal. A command stays whole, for copying."""
    for block in blocks:
        if isinstance(block, str):
            block = "\n".join(map(_wrapped_line, block.split("\n")))
        elif isinstance(block, Ranking):
            block = block.narrowed()
        yield block


def _wrapped_line(line: str) -> str:
    if line.startswith("`"):
        return line
    lines: list[str] = []
    for word in line.split(" "):
        if lines and len(lines[-1]) + len(word) < _PARAGRAPH_WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines)


def text(value: object) -> str:
    """Any value of a cell, as a person reads it."""
    if value is None:
        return MISSING
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e6 else repr(value)
    return ", ".join(map(text, value)) if isinstance(value, list) else str(value)


def rate(counted: tuple[int, int, float | None, Sequence[float] | None] | None) -> str:
    """A `Rate` with its counts and interval."""
    if counted is None or counted[2] is None:
        return MISSING
    k, n, value, interval = counted
    return f"{percent(value)} ({k}/{n}, {percent_range(interval)})"


def dollars(usd: float | None, estimated: bool = False) -> str:
    """A cost, with more places where it is below ten cents."""
    if usd is None:
        return MISSING
    amount = f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:.2f}"
    return f"{amount} (estimate)" if estimated else amount


def plain(value: Any) -> Any:
    """A result as JSON-like data: each named tuple becomes an object."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if not isinstance(value, tuple | list):
        return value
    items = [plain(item) if isinstance(item, tuple | list | dict) else item for item in value]
    return dict(zip(value._fields, items, strict=True)) if hasattr(value, "_fields") else items
