"""The paired test of two sets of answers to the same stories, for each metric.

`compare`, `stats`, slices and trials all come here, with their stories counted as `Triples`.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from cyclotron_catalog.domain.metrics import Confusion, Metric, ratio
from cyclotron_catalog.domain.statistics import (
    Interval,
    Z,
    conclusion,
    holm,
    mcnemar,
    newcombe,
    normal_p,
)

Triples = Mapping[tuple[str | None, str | None, str | None], int]
"""Scored stories, counted by their gold label, a's answer and b's answer."""

ACCURACY = Metric()
IS_BETTER = "is better"
SCORED_HIGHER = "scored higher"
_ADDED_TO_EACH_CELL = 0.25


class PairedTest(NamedTuple):
    """How a and b differ in one metric. For recall, the counts are of the gold positives."""

    scored: int
    right_a: int
    right_b: int
    only_a: int
    only_b: int
    differ: int
    """Stories that the two answer differently."""
    difference: float | None
    interval: Interval | None
    p: float | None
    p_holm: float | None
    conclusion: str
    score_a: float | None = None
    score_b: float | None = None


class Agreement(NamedTuple):
    """Stories counted by which of two sides got them right."""

    both: int
    only_a: int
    only_b: int
    neither: int


def paired_difference(
    names: tuple[str, str],
    triples: Triples,
    metric: Metric = ACCURACY,
    *,
    z: float = Z,
    verb: str = IS_BETTER,
) -> PairedTest:
    """Test a's metric minus b's.

    There is no test where the metric is undefined for either, or is of a label that no story has.
    """
    if metric.name == "recall":
        triples = {key: n for key, n in triples.items() if key[0] == metric.positive_label}
    counts = _agreement(triples)
    scored = sum(counts)
    right_a = counts.both + counts.only_a
    right_b = counts.both + counts.only_b
    is_share_right = metric.name in ("accuracy", "recall")
    if is_share_right:
        score_a = ratio(right_a, scored)
        score_b = ratio(right_b, scored)
    else:
        score_a, score_b = (confusion.score(metric) for confusion in _confusions(triples))
    difference = None
    interval = None
    p = None
    if score_a is not None and score_b is not None:
        if is_share_right:
            difference = (counts.only_a - counts.only_b) / scored
            interval = newcombe(*counts, z=z)
            p = mcnemar(counts.only_a, counts.only_b)
        elif metric.name == "balanced_accuracy":
            difference = score_a - score_b
            interval, p = _balanced_test(triples, difference, z)
        elif any(gold == metric.positive_label for gold, _, _ in triples):
            difference = score_a - score_b
            interval, p = _ratio_test(triples, metric, z)
    return PairedTest(
        scored=scored,
        right_a=right_a,
        right_b=right_b,
        only_a=counts.only_a,
        only_b=counts.only_b,
        differ=sum(n for (_, a, b), n in triples.items() if a != b),
        difference=difference,
        interval=interval,
        p=p,
        p_holm=p,
        conclusion=conclusion(*names, p, interval, verb=verb),
        score_a=score_a,
        score_b=score_b,
    )


def corrected(
    names: Sequence[tuple[str, str]],
    tests: Sequence[PairedTest | None],
    *,
    verb: str = IS_BETTER,
    family: int | None = None,
) -> list[PairedTest | None]:
    """Correct the tests as one family by Holm's method, and let `p_holm` decide each conclusion.

    `family` is the number of tests that these were picked from, where that is more.
    """
    adjusted = holm([test.p if test else None for test in tests], family)
    several = max(len(adjusted) - adjusted.count(None), family or 0) > 1
    results = []
    for pair, test, p in zip(names, tests, adjusted, strict=True):
        if test:
            concluded = conclusion(*pair, p, test.interval, corrected=several, verb=verb)
            test = test._replace(p_holm=p, conclusion=concluded)
        results.append(test)
    return results


def _agreement(triples: Triples) -> Agreement:
    cells = [0, 0, 0, 0]
    for (gold, a, b), n in triples.items():
        if a == gold:
            cells[0 if b == gold else 1] += n
        else:
            cells[2 if b == gold else 3] += n
    return Agreement(*cells)


def _confusions(triples: Triples) -> tuple[Confusion[str | None], Confusion[str | None]]:
    of_a: dict[tuple[str | None, str | None], int] = defaultdict(int)
    of_b: dict[tuple[str | None, str | None], int] = defaultdict(int)
    for (gold, a, b), n in triples.items():
        of_a[gold, a] += n
        of_b[gold, b] += n
    return Confusion(of_a), Confusion(of_b)


def _balanced_test(triples: Triples, difference: float, z: float) -> tuple[Interval, float]:
    """Join Newcombe's intervals of each gold label's recall. p is read off the side nearer 0."""
    by_gold: dict[str | None, dict[tuple[str | None, str | None, str | None], int]] = {}
    for key, n in triples.items():
        by_gold.setdefault(key[0], {})[key] = n
    margins_below = []
    margins_above = []
    for counts in map(_agreement, by_gold.values()):
        gap = (counts.only_a - counts.only_b) / sum(counts)
        low, high = newcombe(*counts, z=z)
        margins_below.append(gap - low)
        margins_above.append(high - gap)
    below = math.hypot(*sorted(margins_below)) / len(by_gold)
    above = math.hypot(*sorted(margins_above)) / len(by_gold)
    towards_zero = below if difference > 0 else above
    p = normal_p(z * difference / towards_zero) if towards_zero else 1.0
    return (difference - below, difference + above), p


def _ratio_test(triples: Triples, metric: Metric, z: float) -> tuple[Interval, float]:
    """Test precision or F1 by the delta method, on eight cells.

    A cell says whether the gold label, a's answer and b's answer are the positive label.
    """
    label = metric.positive_label
    cells = dict.fromkeys(product((False, True), repeat=3), _ADDED_TO_EACH_CELL)
    for (gold, a, b), n in triples.items():
        cells[gold == label, a == label, b == label] += n
    counts = list(cells.values())
    score_a, pulls_a = _ratio(counts, [_terms(metric, gold, a) for gold, a, _ in cells])
    score_b, pulls_b = _ratio(counts, [_terms(metric, gold, b) for gold, _, b in cells])
    squares = [n * (a - b) ** 2 for n, a, b in zip(counts, pulls_a, pulls_b, strict=True)]
    error = math.sqrt(math.fsum(squares))
    gap = score_a - score_b
    return (max(-1.0, gap - z * error), min(1.0, gap + z * error)), normal_p(gap / error)


def _terms(metric: Metric, positive: bool, called: bool) -> tuple[int, int]:
    """What one story adds to the numerator and to the denominator of precision or F1."""
    hit = int(positive and called)
    if metric.name == "precision":
        return hit, int(called)
    return 2 * hit, int(positive) + int(called)


def _ratio(counts: Sequence[float], terms: Sequence[tuple[int, int]]) -> tuple[float, list[float]]:
    """A ratio of sums over the cells, and how far one more story in each cell would pull it."""
    numerator = math.fsum(n * top for n, (top, _) in zip(counts, terms, strict=True))
    denominator = math.fsum(n * bottom for n, (_, bottom) in zip(counts, terms, strict=True))
    value = numerator / denominator
    return value, [(top - value * bottom) / denominator for top, bottom in terms]
