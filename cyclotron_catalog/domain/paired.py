"""The paired comparison of two sets of answers, shared by `compare`, `stats` and trials.

A set of stories is a `Mask`: an integer with a bit for each position in a common list of stories. Counting a pair
is then a few machine-wide operations, however many pairs there are.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cyclotron_catalog.domain.statistics import Interval, conclusion, holm, mcnemar, newcombe

Mask = int


class PairedTest(NamedTuple):
    scored: int
    right_a: int
    right_b: int
    only_a: int
    only_b: int
    differ: int
    """Stories that the two answer differently, whether or not they are scored."""
    difference: float | None
    interval: Interval | None
    p: float | None
    p_holm: float | None
    conclusion: str


def mask(flags: Iterable[bool]) -> Mask:
    return int.from_bytes(bytes(flags), "little")


def paired_test(
    names: tuple[str, str],
    right_a: Mask,
    right_b: Mask,
    scored: Mask,
    differ: Mask,
    *,
    testable: bool = True,
) -> PairedTest:
    """With `testable` false, the counts and the difference are given without a p-value or an interval."""
    n, a, b = scored.bit_count(), (right_a & scored).bit_count(), (right_b & scored).bit_count()
    both = (right_a & right_b & scored).bit_count()
    only_a, only_b = a - both, b - both
    interval = p = None
    if n and testable:
        interval, p = newcombe(both, only_a, only_b, n - a - only_b), mcnemar(only_a, only_b)
    difference = (a - b) / n if n else None
    return PairedTest(
        n,
        a,
        b,
        only_a,
        only_b,
        differ.bit_count(),
        difference,
        interval,
        p,
        p,
        conclusion(*names, p, interval),
    )


def corrected(
    names: Sequence[tuple[str, str]], tests: Sequence[PairedTest | None]
) -> list[PairedTest | None]:
    """The tests as one family: `p_holm` by Holm's method, and each conclusion decided by it."""
    adjusted = holm([test.p if test else None for test in tests])
    return [
        test and test._replace(p_holm=p, conclusion=conclusion(*pair, p, test.interval))
        for pair, test, p in zip(names, tests, adjusted, strict=True)
    ]
