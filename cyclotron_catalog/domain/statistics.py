"""Intervals and tests in which the story is the unit. All intervals are 95%, all tests two-sided."""

import math
from collections.abc import Sequence
from typing import NamedTuple

ALPHA = 0.05
_Z = 1.959963984540054
_EXACT_INTEGERS_UP_TO = 1000

Interval = tuple[float, float]


class Rate(NamedTuple):
    """`k` of `n`, with Wilson's interval."""

    k: int
    n: int
    value: float | None
    interval: Interval | None


def rate(k: int, n: int) -> Rate:
    return Rate(k, n, k / n, wilson(k, n)) if n else Rate(k, n, None, None)


def wilson(k: int, n: int) -> Interval:
    centre = (k + _Z**2 / 2) / (n + _Z**2)
    half = _Z * math.sqrt(k * (n - k) / n + _Z**2 / 4) / (n + _Z**2)
    return 0.0 if k == 0 else centre - half, 1.0 if k == n else centre + half


def newcombe(both: int, only_a: int, only_b: int, neither: int) -> Interval:
    """The interval of a's accuracy minus b's on the same stories: Newcombe's (1998) method 10."""
    n = both + only_a + only_b + neither
    right_a, right_b = both + only_a, both + only_b
    margins = right_a * (n - right_a) * right_b * (n - right_b)
    cross = both * neither - only_a * only_b
    phi = (max(cross - n / 2, 0) if cross > 0 else cross) / math.sqrt(margins) if margins else 0.0

    def spread(x: float, y: float) -> float:
        return math.sqrt(max(0.0, x * x + y * y - 2 * phi * (x * y)))

    a, b = right_a / n, right_b / n
    (low_a, high_a), (low_b, high_b) = wilson(right_a, n), wilson(right_b, n)
    return a - b - spread(a - low_a, high_b - b), a - b + spread(high_a - a, b - low_b)


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact binomial test on the stories that just one side got right."""
    n, k = only_a + only_b, min(only_a, only_b)
    if n - 2 * k <= 1:
        return 1.0
    if n <= _EXACT_INTEGERS_UP_TO:
        ways = total = 1
        for i in range(k):
            ways = ways * (n - i) // (i + 1)
            total += ways
        return 2 * total / (1 << n)
    # The same sum in floating point, relative to its largest term. The terms fall fast, so few are needed.
    term = tail = 1.0
    for i in range(k, 0, -1):
        term *= i / (n - i + 1)
        tail += term
        if term < 1e-17:
            break
    log_largest = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1) - n * math.log(2)
    return min(1.0, math.exp(log_largest + math.log(2 * tail)))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's adjustment. A test that was not made stays None and is no part of the family."""
    made = sorted((p, position) for position, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, position) in enumerate(made):
        adjusted[position] = highest = max(highest, min(1.0, (len(made) - rank) * p))
    return adjusted


def conclusion(a: str, b: str, p: float | None, interval: Interval | None) -> str:
    """The test decides, in plain words. Where the interval of a minus b says otherwise, it is borderline."""
    if p is None or interval is None:
        return "not tested"
    low, high = interval
    if (p < ALPHA) != (low > 0 or high < 0):
        return "borderline"
    return f"{a if low > 0 else b} is better" if p < ALPHA else "no clear difference"
