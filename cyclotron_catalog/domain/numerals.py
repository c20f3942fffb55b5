"""How figures and lists are written, in a headline and in a table alike."""

from collections.abc import Sequence

MISSING = "-"


def percent(fraction: float | None) -> str:
    return MISSING if fraction is None else f"{fraction:.1%}"


def decimal(value: float | None) -> str:
    return MISSING if value is None else f"{value:.3f}"


def points(difference: float | None) -> str:
    """A difference of fractions, in percentage points and with its sign."""
    return MISSING if difference is None else f"{difference * 100:+.1f}"


def point_range(interval: Sequence[float] | None) -> str:
    return f"{points(interval[0])} to {points(interval[1])}" if interval else MISSING


def percent_range(interval: Sequence[float] | None) -> str:
    return f"{interval[0] * 100:.1f} to {interval[1] * 100:.1f}" if interval else MISSING


def p_value(p: float | None) -> str:
    if p is None:
        return MISSING
    if p >= 1e-4:
        return f"{p:.4f}"
    return f"{p:.2e}" if p > 1e-300 else "<1e-300"


def counted(number: int, singular: str, plural: str = "") -> str:
    """A number with its noun: `1 story`, `1,200 stories`."""
    noun = singular if number == 1 else plural or f"{singular}s"
    return f"{number:,} {noun}"


def listed(names: Sequence[str], most: int = 3) -> str:
    """Names in a sentence: `a`, `a, b and c`, or `a, b and 4 more`."""
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} more"
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"
