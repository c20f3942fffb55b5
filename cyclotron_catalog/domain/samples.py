"""Intervals and tests in which the run is the unit. Student's t is computed here, as SciPy takes a second to load."""

import math
import random
from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean, variance
from typing import NamedTuple

from cyclotron_catalog.domain.statistics import ALPHA, Interval

MAX_SPLITS = 200_000
SAMPLED_SPLITS = 20_000


class Permutation(NamedTuple):
    p: float
    exact: bool
    splits: int
    smallest_p: float
    """The best that sets of these sizes could give."""


def t_interval(values: Sequence[float]) -> Interval | None:
    """Undefined for a lone run, or for runs that all came out alike."""
    if len(set(values)) < 2:
        return None
    half = t_critical(len(values) - 1) * math.sqrt(variance(values) / len(values))
    return fmean(values) - half, fmean(values) + half


def welch_interval(a: Sequence[float], b: Sequence[float]) -> Interval | None:
    """The interval of a's mean minus b's. Undefined for a lone run, or when neither set varies."""
    if min(len(a), len(b)) < 2:
        return None
    noise_a, noise_b = variance(a) / len(a), variance(b) / len(b)
    if not noise_a + noise_b:
        return None
    share = noise_a / (noise_a + noise_b)
    freedom = 1 / (share**2 / (len(a) - 1) + (1 - share) ** 2 / (len(b) - 1))
    difference, half = fmean(a) - fmean(b), t_critical(freedom) * math.sqrt(noise_a + noise_b)
    return difference - half, difference + half


def permutation_test(a: Sequence[float], b: Sequence[float], seed: int = 0) -> Permutation:
    """The share of the ways to split the runs whose means lie at least as far apart as the real ones."""
    a, b = sorted(
        (sorted(a), sorted(b)), key=lambda values: (len(values), values)
    )  # the same draw in both orders
    pooled = [*a, *b]
    centre = fmean(pooled) * len(a)
    observed = abs(math.fsum(a) - centre) - 1e-12

    def as_extreme(splits: Iterable[Sequence[float]]) -> int:
        return sum(abs(math.fsum(split) - centre) >= observed for split in splits)

    splits = math.comb(len(pooled), len(a))
    smallest = (2 if len(a) == len(b) else 1) / splits
    if splits <= MAX_SPLITS:
        return Permutation(
            as_extreme(combinations(pooled, len(a))) / splits, True, splits, smallest
        )
    rng = random.Random(seed)
    hits = as_extreme(rng.sample(pooled, len(a)) for _ in range(SAMPLED_SPLITS))
    return Permutation(
        (hits + 1) / (SAMPLED_SPLITS + 1), False, SAMPLED_SPLITS, 1 / (SAMPLED_SPLITS + 1)
    )


def t_critical(freedom: float) -> float:
    """The t that leaves ALPHA in the two tails, by bisection between the normal and the Cauchy values."""
    low, high = 1.9, 13.0
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if _t_tails(middle, freedom) > ALPHA else (low, middle)
    return high


def _t_tails(t: float, freedom: float) -> float:
    """1 - I_x(1/2, freedom/2), by the hypergeometric series of the incomplete beta function (DLMF 8.17.8)."""
    a, b, x = 0.5, freedom / 2, t * t / (freedom + t * t)
    term = total = 1.0
    i = 0
    while term > total * 1e-17:
        term *= (a + b + i) / (a + 1 + i) * x
        total += term
        i += 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return 1 - math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) * total / a
