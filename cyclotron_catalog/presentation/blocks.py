"""The pieces of a readable result, and how figures are written in them."""

from collections.abc import Iterable, Sequence
from typing import Any

MISSING = "-"
REVEALED_NOTE = "* Rests on revealed stories only. They are a biased sample, so this is not the run's own figure."


class Table:
    """Rows of display text. `align` has `<` or `>` for each column; the last repeats."""

    def __init__(
        self, title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], align: str = "<>"
    ) -> None:
        self.title, self.headings, self.rows = title, headings, rows
        self.align = align.ljust(len(headings), align[-1])[: len(headings)]


Block = Table | str
"""A table, or a paragraph whose lines are kept."""


def text(value: object) -> str:
    if value is None:
        return MISSING
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e6 else repr(value)
    return ", ".join(map(text, value)) if isinstance(value, list) else str(value)


def percent(fraction: float | None) -> str:
    return MISSING if fraction is None else f"{fraction:.1%}"


def decimal(value: float | None) -> str:
    return MISSING if value is None else f"{value:.3f}"


def points(difference: float | None) -> str:
    return MISSING if difference is None else f"{difference * 100:+.1f}"


def point_range(interval: tuple[float, float] | None) -> str:
    return f"{points(interval[0])} to {points(interval[1])}" if interval else MISSING


def percent_range(interval: Sequence[float] | None) -> str:
    return f"{interval[0] * 100:.1f} to {interval[1] * 100:.1f}" if interval else MISSING


def rate(
    counted: tuple[int, int, float | None, Sequence[float] | None] | None, mark: str = ""
) -> str:
    """A `Rate` with its counts and interval."""
    if counted is None or counted[2] is None:
        return MISSING
    k, n, value, interval = counted
    return f"{percent(value)}{mark} ({k}/{n}, {percent_range(interval)})"


def p_value(p: float | None) -> str:
    if p is None:
        return MISSING
    return f"{p:.4f}" if p >= 1e-4 else f"{p:.2e}" if p > 1e-300 else "<1e-300"


def dollars(usd: float | None, estimated: bool = False) -> str:
    if usd is None:
        return MISSING
    return (f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:.2f}") + " (estimate)" * bool(estimated)


def plain(value: Any) -> Any:
    """A result as JSON-like data: each named tuple becomes an object."""
    if isinstance(value, tuple | list):
        items = [plain(item) if isinstance(item, tuple | list | dict) else item for item in value]
        return dict(zip(value._fields, items, strict=True)) if hasattr(value, "_fields") else items
    return {key: plain(item) for key, item in value.items()} if isinstance(value, dict) else value
