"""Intervals and tests for repeated runs, where the runs and the stories are both samples."""

import math
from collections.abc import Sequence
from operator import mul, sub
from typing import NamedTuple

from cyclotron_catalog.domain.planning import POWER_Z
from cyclotron_catalog.domain.statistics import ALPHA, Interval, Z
from cyclotron_catalog.domain.student import t_critical, t_tails

_ROUNDING_NOISE = 1e-15
_PLACES = 14  # so that a tie is exactly 0, whatever was rounded on the way


def average(values: Sequence[float]) -> float:
    """The mean of one or more values."""
    return math.fsum(values) / len(values)


def variance(values: Sequence[float]) -> float:
    """The sample variance of two or more values."""
    centre = average(values)
    return math.fsum((value - centre) ** 2 for value in values) / (len(values) - 1)


def median(values: Sequence[float]) -> float:
    """The middle of one or more values."""
    ordered = sorted(values)
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def t_interval(shares: Sequence[float]) -> Interval | None:
    """The interval of the mean of some runs' shares, kept between 0 and 1.

    It is undefined for a lone run, and for runs that all came out alike.
    """
    if len(set(shares)) < 2:
        return None
    centre = average(shares)
    half = t_critical(len(shares) - 1, ALPHA) * math.sqrt(variance(shares) / len(shares))
    return max(0.0, centre - half), min(1.0, centre + half)


class RunTable(NamedTuple):
    """What the test needs of a table with a row for each run and a column for each story."""

    runs: int
    story_means: list[float]
    run_noise: float
    """The variance of the runs' means, over the number of runs."""
    residual_noise: float
    """The mean square left after the runs' and the stories' means, over the number of runs."""


def run_table(rows: Sequence[Sequence[float]]) -> RunTable:
    """Sum up two or more runs' scores on the same two or more stories: 1 is right, and 0 wrong."""
    runs = len(rows)
    run_means = [average(row) for row in rows]
    story_means = [total / runs for total in map(sum, zip(*rows, strict=True))]
    stories = len(story_means)
    squares = math.fsum(math.fsum(map(mul, row, row)) for row in rows)
    within_stories = squares - runs * math.fsum(map(mul, story_means, story_means))
    between_runs = stories * (runs - 1) * variance(run_means)
    residual = max(0.0, within_stories - between_runs) / ((runs - 1) * (stories - 1))
    return RunTable(runs, story_means, variance(run_means) / runs, residual / runs)


class SetupGap(NamedTuple):
    """One setup's mean score minus another's, and how sure that is."""

    difference: float
    standard_error: float
    freedom: float
    stories: int
    story_noise: float
    """The part of the squared error that more runs would not shrink."""

    @property
    def p(self) -> float:
        return t_tails(self.difference / self.standard_error, self.freedom)

    def interval(self, tails: float = ALPHA) -> Interval:
        """The interval that leaves the chance `tails` on its two sides together."""
        half = t_critical(self.freedom, tails) * self.standard_error
        return self.difference - half, self.difference + half

    @property
    def detectable(self) -> float:
        """The smallest gap that these runs and stories would show four times in five."""
        return (t_critical(self.freedom, ALPHA) + POWER_Z) * self.standard_error

    @property
    def stories_needed(self) -> int | None:
        """The fewest stories that could show this gap, if no number of runs on these could."""
        if not self.difference:
            return None
        needed = math.ceil(self.stories * self.story_noise * ((Z + POWER_Z) / self.difference) ** 2)
        return needed if needed > self.stories else None


def setup_gap(a: RunTable, b: RunTable) -> SetupGap | None:
    """Compare two setups on the same stories. None if nothing varies, which leaves no yardstick.

    Welch's test on the runs' means would forget that every run met the same stories, and so call
    two setups different merely because they err on different ones.
    """
    gaps = list(map(sub, a.story_means, b.story_means))
    story_noise = max(0.0, variance(gaps) - a.residual_noise - b.residual_noise) / len(gaps)
    noise = a.run_noise + b.run_noise + story_noise
    if noise < _ROUNDING_NOISE:
        return None
    freedom = noise**2 / (
        a.run_noise**2 / (a.runs - 1)
        + b.run_noise**2 / (b.runs - 1)
        + story_noise**2 / (len(gaps) - 1)
    )
    difference = round(average(gaps), _PLACES)
    return SetupGap(difference, math.sqrt(noise), freedom, len(gaps), story_noise)
