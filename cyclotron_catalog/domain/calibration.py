"""Whether confidence can be trusted, and what routing stories by it would give."""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, compress, pairwise
from operator import not_
from typing import NamedTuple

from cyclotron_catalog.domain.metrics import mean, ratio
from cyclotron_catalog.domain.statistics import Interval, rate

BINS = 10
REVIEW_PERCENTS = (10, 15, 20, 25, 30)
THRESHOLDS = (0.75, 0.8, 0.85, 0.9, 0.95)
_EXACT_BIN_SIZE = 200
_BIN_EDGES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, math.nextafter(0.9, 0))
"""The least confidence c of each bin after the first. Its bin is `int(10 * c)`, in floats."""


class Bin(NamedTuple):
    """The answers whose confidence lies in one tenth of the scale."""

    low: float
    high: float
    n: int
    confidence: float | None
    accuracy: float | None


class LeastConfident(NamedTuple):
    """What a review of the least confident `percent` of the stories would catch."""

    percent: int
    reviewed: int
    mistakes: int
    mistakes_caught: float
    share_of_mistakes: float | None
    tied_at_cut: int


class AutoApprove(NamedTuple):
    """What approving at a threshold gives. The rest go to reviewers, who count as right."""

    threshold: float
    items: int
    approved: int
    approved_right: int
    promised: float | None
    got: float | None
    to_reviewers: int
    whole_system_right: int
    whole_system_accuracy: float | None
    interval: Interval | None
    """The interval of `got`."""


def story_brier(
    gold: str, probabilities: Mapping[str, float], labels: Collection[str]
) -> float | None:
    """One answer's squared error, summed over the labels, so from 0 to 2.

    It is undefined where the answer leaves some probability to labels that it does not name.
    """
    if len(probabilities) < len(labels) and sum(probabilities.values()) < 1 - 1e-9:
        return None
    error = 0.0 if gold in probabilities else 1.0
    for label, probability in probabilities.items():
        miss = probability - 1 if label == gold else probability
        error += miss * miss
    if len(labels) == 1 and len(probabilities) == 1:
        return 2 * error  # the other class never occurs, but it has the rest of the probability
    return error


def mean_brier(story_briers: Iterable[float | None]) -> float | None:
    """The Brier score of some answers. It is undefined if that of any one is."""
    known = array("d")
    for brier in story_briers:
        if brier is None:
            return None
        known.append(brier)
    return mean(known)


class Confidences:
    """The confidences of some answers. `rights` says which of the answers were right.

    They are kept in order, so that each bin and each threshold is a search and not a pass.
    """

    def __init__(self, confidences: Sequence[float], rights: Sequence[int]) -> None:
        self._all = array("d", sorted(confidences))
        self._wrong = array("d", sorted(compress(confidences, map(not_, rights))))
        self.n = len(self._all)

    def mean(self) -> float | None:
        return mean(self._all)

    def reliability(self) -> list[Bin]:
        """The confidence and the accuracy in each bin."""
        return [
            Bin(i / BINS, (i + 1) / BINS, len(held), mean(held), ratio(right, len(held)))
            for i, (held, right) in enumerate(self._bins())
        ]

    def ece(self) -> float | None:
        """The gap between confidence and accuracy in each bin, weighted by its answers."""
        gaps = [abs(math.fsum(chain(held, [-right]))) for held, right in self._bins() if held]
        return ratio(math.fsum(gaps), self.n)

    def ece_if_calibrated(self) -> float | None:
        """The ECE to expect from chance, were each answer right with exactly its confidence."""
        return ratio(math.fsum(_expected_gap(held) for held, _ in self._bins()), self.n)

    def least_confident(self) -> list[LeastConfident]:
        """The mistakes caught by reviewing each share of the stories, least confident first."""
        return [self._review(percent) for percent in REVIEW_PERCENTS]

    def auto_approve(self) -> list[AutoApprove]:
        """What approving at each threshold gives."""
        return [self._approve(threshold) for threshold in THRESHOLDS]

    def _bins(self) -> list[tuple["array[float]", int]]:
        """The confidences in each bin, and how many of its answers were right."""
        pairs = zip(_binned(self._all), _binned(self._wrong), strict=True)
        return [(held, len(held) - len(wrong)) for held, wrong in pairs]

    def _review(self, percent: int) -> LeastConfident:
        reviewed = self.n * percent // 100
        mistakes = len(self._wrong)
        caught: float = 0
        tied = 0
        if reviewed:
            cut = self._all[reviewed - 1]
            below = bisect_left(self._all, cut)
            tied = bisect_right(self._all, cut) - below
            wrong_below = bisect_left(self._wrong, cut)
            wrong_tied = bisect_right(self._wrong, cut) - wrong_below
            # The stories tied at the cut share its last places.
            caught = wrong_below + wrong_tied * (reviewed - below) / tied
        return LeastConfident(percent, reviewed, mistakes, caught, ratio(caught, mistakes), tied)

    def _approve(self, threshold: float) -> AutoApprove:
        lowest = threshold - 1e-12
        to_reviewers = bisect_left(self._all, lowest)
        approved = self.n - to_reviewers
        wrong = len(self._wrong) - bisect_left(self._wrong, lowest)
        got = rate(approved - wrong, approved)
        return AutoApprove(
            threshold=threshold,
            items=self.n,
            approved=approved,
            approved_right=got.k,
            promised=mean(self._all[to_reviewers:]),
            got=got.value,
            to_reviewers=to_reviewers,
            whole_system_right=self.n - wrong,
            whole_system_accuracy=ratio(self.n - wrong, self.n),
            interval=got.interval,
        )


def _binned(ordered: "array[float]") -> list["array[float]"]:
    """Cut ordered confidences into bins. A confidence of 1 belongs to the last."""
    cuts = [bisect_left(ordered, edge) for edge in _BIN_EDGES]
    return [ordered[start:end] for start, end in pairwise([0, *cuts, len(ordered)])]


def _expected_gap(chances: Sequence[float]) -> float:
    """The mean absolute deviation of a count of successes.

    It is exact for a small bin, and follows the normal law for a large one.
    """
    if len(chances) > _EXACT_BIN_SIZE:
        return math.sqrt(2 / math.pi * math.fsum(p * (1 - p) for p in chances))
    masses = [1.0]
    for p in chances:
        shifted = zip([*masses, 0.0], [0.0, *masses], strict=True)
        masses = [same * (1 - p) + one_less * p for same, one_less in shifted]
    expected = math.fsum(chances)
    return math.fsum(mass * abs(count - expected) for count, mass in enumerate(masses))
