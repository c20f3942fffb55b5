"""Intervals and tests in which the story is the unit.

Unless a name says otherwise, an interval is 95% and a test is two-sided.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

ALPHA = 0.05
Z = 1.959963984540054
ONE_SIDED_Z = 1.6448536269514722
NO_CLEAR_DIFFERENCE = "no clear difference"
NOT_TESTED = "not tested"
_EXACT_INTEGERS_UP_TO = 1000
_NEGLIGIBLE = 1e-17

Interval = tuple[float, float]


class Rate(NamedTuple):
    """`k` of `n`, with Wilson's interval."""

    k: int
    n: int
    value: float | None
    interval: Interval | None


def rate(k: int, n: int) -> Rate:
    """Count `k` of `n`. Of nothing, the value and the interval are undefined."""
    if not n:
        return Rate(k, n, None, None)
    return Rate(k, n, k / n, wilson(k, n))


def mirrored(interval: Interval) -> Interval:
    """The interval of b minus a, from that of a minus b. It has no negative zero."""
    low, high = interval
    return 0 - high, 0 - low


def wilson(k: int, n: int, z: float = Z) -> Interval:
    """Wilson's score interval of the share k / n."""
    centre = (k + z**2 / 2) / (n + z**2)
    half = z * math.sqrt(k * (n - k) / n + z**2 / 4) / (n + z**2)
    low = 0.0 if k == 0 else centre - half
    high = 1.0 if k == n else centre + half
    return low, high


def newcombe(both: int, only_a: int, only_b: int, neither: int, z: float = Z) -> Interval:
    """The interval of a's accuracy minus b's on the same stories: Newcombe's (1998) method 10."""
    n = both + only_a + only_b + neither
    right_a = both + only_a
    right_b = both + only_b
    margins = right_a * (n - right_a) * right_b * (n - right_b)
    cross = float(both * neither - only_a * only_b)
    if cross > 0:
        cross = max(cross - n / 2, 0)
    correlation = cross / math.sqrt(margins) if margins else 0.0

    def spread(x: float, y: float) -> float:
        return math.sqrt(max(0.0, x * x + y * y - 2 * correlation * (x * y)))

    a = right_a / n
    b = right_b / n
    low_a, high_a = wilson(right_a, n, z)
    low_b, high_b = wilson(right_b, n, z)
    return a - b - spread(a - low_a, high_b - b), a - b + spread(high_a - a, b - low_b)


def normal_p(z_score: float) -> float:
    """The two tails of the normal law beyond `z_score`."""
    return math.erfc(abs(z_score) / math.sqrt(2))


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact binomial test on the stories that just one side got right."""
    n = only_a + only_b
    k = min(only_a, only_b)
    if n - 2 * k <= 1:
        return 1.0
    if n > _EXACT_INTEGERS_UP_TO:
        return min(1.0, 2 * binomial_cdf(k, n, 0.5))
    ways = 1
    total = 1
    for i in range(k):
        ways = ways * (n - i) // (i + 1)
        total += ways
    return 2 * total / (1 << n)


def binomial_cdf(k: int, n: int, chance: float) -> float:
    """The chance of `k` successes or fewer in `n` tries, for a `chance` between 0 and 1.

    Only the tail is summed, from its largest term. The terms fall fast, so few are needed.
    """
    if k >= n:
        return 1.0
    if k > n * chance and n - k - 1 <= n * (1 - chance):
        return 1 - binomial_cdf(n - k - 1, n, 1 - chance)
    term = 1.0
    tail = 1.0
    for i in range(k, 0, -1):
        term *= i / (n - i + 1) * (1 - chance) / chance
        tail += term
        if term < _NEGLIGIBLE:
            break
    log_largest = _log_ways(n, k) + k * math.log(chance) + (n - k) * math.log1p(-chance)
    return min(1.0, math.exp(log_largest + math.log(tail)))


def fisher_more_wrong(wrong: int, stories: int, all_wrong: int, all_stories: int) -> float:
    """Fisher's one-sided test of whether a slice has more than its share of the mistakes.

    The slice has `wrong` of `stories`, and is a part of `all_wrong` of `all_stories`.
    """
    all_right = all_stories - all_wrong
    if wrong <= max(0, stories - all_right):
        return 1.0
    if wrong * all_stories < stories * all_wrong:  # the other tail is the short one
        return 1 - fisher_more_wrong(stories - wrong + 1, stories, all_right, all_stories)
    term = 1.0
    tail = 1.0
    for i in range(wrong, min(stories, all_wrong)):
        term *= (all_wrong - i) * (stories - i) / ((i + 1) * (all_right - stories + i + 1))
        tail += term
        if term < _NEGLIGIBLE:
            break
    log_ways = _log_ways(all_wrong, wrong) + _log_ways(all_right, stories - wrong)
    return min(1.0, math.exp(log_ways - _log_ways(all_stories, stories) + math.log(tail)))


def _log_ways(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def holm(p_values: Sequence[float | None], family: int | None = None) -> list[float | None]:
    """Adjust p-values by Holm's method. A test that was not made stays None, and does not count.

    `family` is the number of tests that these were picked from, where that is more. Testing against
    a leader picks from all the pairs, since any of them could have led.
    """
    made = sorted((p, position) for position, p in enumerate(p_values) if p is not None)
    size = max(len(made), family or 0)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, position) in enumerate(made):
        highest = max(highest, min(1.0, (size - rank) * p))
        adjusted[position] = highest
    return adjusted


def conclusion(
    a: str,
    b: str,
    p: float | None,
    interval: Interval | None,
    *,
    corrected: bool = False,
    verb: str = "is better",
) -> str:
    """Say what a test shows. It is borderline where the interval of a minus b says otherwise.

    An interval is for its pair alone, so it cannot speak against a `corrected` p that is too high.
    """
    if p is None or interval is None:
        return NOT_TESTED
    low, high = interval
    excludes_zero = low > 0 or high < 0
    if p >= ALPHA:
        return "borderline" if excludes_zero and not corrected else NO_CLEAR_DIFFERENCE
    if not excludes_zero:
        return "borderline"
    return f"{a if low > 0 else b} {verb}"
