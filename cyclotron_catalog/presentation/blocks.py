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


class Table:
    """Rows of display text. `align` has `<` or `>` for each column; the last repeats."""

    def __init__(
        self, title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], align: str = "<>"
    ) -> None:
        self.title = title
        self.headings = headings
        self.rows = rows
        self.align = align.ljust(len(headings), align[-1])[: len(headings)]


Block = Table | str
"""A table, or a paragraph whose lines are kept."""


def wrapped(blocks: Iterable[Block]) -> Iterator[Block]:
    """Break the long lines of each paragraph for a terminal. A command stays whole, for copying."""
    for block in blocks:
        if isinstance(block, str):
            block = "\n".join(map(_wrapped_line, block.split("\n")))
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
