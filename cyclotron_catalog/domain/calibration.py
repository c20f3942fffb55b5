"""Whether confidence can be trusted, and what routing stories by it would give."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cyclotron_catalog.domain.metrics import mean, ratio

BINS = 10
REVIEW_PERCENTS = (10, 15, 20, 25, 30)
THRESHOLDS = (0.75, 0.8, 0.85, 0.9, 0.95)
_EXACT_BIN_SIZE = 200


class Answer(NamedTuple):
    gold: str
    label: str
    confidence: float
    probabilities: Mapping[str, float]

    @property
    def right(self) -> bool:
        return self.label == self.gold


class Bin(NamedTuple):
    low: float
    high: float
    n: int
    confidence: float | None
    accuracy: float | None


class LeastConfident(NamedTuple):
    percent: int
    reviewed: int
    mistakes: int
    mistakes_caught: float
    share_of_mistakes: float | None
    tied_at_cut: int


class AutoApprove(NamedTuple):
    threshold: float
    items: int
    approved: int
    approved_right: int
    promised: float | None
    got: float | None
    to_reviewers: int
    whole_system_right: int
    whole_system_accuracy: float | None


def brier(answers: Sequence[Answer], labels: Sequence[str]) -> float | None:
    """Summed over the labels, so from 0 to 2. Undefined where an answer leaves probability to labels it omits."""
    errors, wanted = [], set(labels)
    for gold, _, _, given in answers:
        if not given.keys() >= wanted and math.fsum(given.values()) < 1 - 1e-9:
            return None
        errors.append(math.fsum((given.get(label, 0) - (label == gold)) ** 2 for label in labels))
    return mean(errors)


def _binned(answers: Sequence[Answer]) -> list[list[Answer]]:
    bins: list[list[Answer]] = [[] for _ in range(BINS)]
    for answer in answers:
        bins[max(0, min(BINS - 1, int(BINS * answer.confidence)))].append(answer)
    return bins


def reliability(answers: Sequence[Answer]) -> list[Bin]:
    return [
        Bin(
            i / BINS,
            (i + 1) / BINS,
            len(held),
            mean([a.confidence for a in held]),
            mean([a.right for a in held]),
        )
        for i, held in enumerate(_binned(answers))
    ]


def ece(answers: Sequence[Answer]) -> float | None:
    gaps = (abs(math.fsum(a.confidence - a.right for a in held)) for held in _binned(answers))
    return ratio(math.fsum(gaps), len(answers))


def ece_if_calibrated(answers: Sequence[Answer]) -> float | None:
    """The expected ECE if each answer were right with exactly its confidence: what sampling noise alone gives."""
    return ratio(
        math.fsum(_expected_gap([a.confidence for a in held]) for held in _binned(answers)),
        len(answers),
    )


def _expected_gap(chances: Sequence[float]) -> float:
    """The mean absolute deviation of a count of successes: exact for a small bin, by the normal law for a large."""
    if len(chances) > _EXACT_BIN_SIZE:
        return math.sqrt(2 / math.pi * math.fsum(p * (1 - p) for p in chances))
    pmf = [1.0]
    for p in chances:
        pmf = [
            same * (1 - p) + one_less * p
            for same, one_less in zip([*pmf, 0.0], [0.0, *pmf], strict=True)
        ]
    expected = math.fsum(chances)
    return math.fsum(mass * abs(count - expected) for count, mass in enumerate(pmf))


def least_confident(answers: Sequence[Answer]) -> list[LeastConfident]:
    """Mistakes caught by reviewing the least confident stories. Those tied at the cut share its last places."""
    confidences = sorted(a.confidence for a in answers)
    mistakes = [a.confidence for a in answers if not a.right]
    rows = []
    for percent in REVIEW_PERCENTS:
        reviewed = len(answers) * percent // 100
        caught: float = 0
        tied = 0
        if reviewed:
            cut = confidences[reviewed - 1]
            tied = confidences.count(cut)
            places = reviewed - confidences.index(cut)
            caught = sum(c < cut for c in mistakes) + mistakes.count(cut) * places / tied
        rows.append(
            LeastConfident(
                percent, reviewed, len(mistakes), caught, ratio(caught, len(mistakes)), tied
            )
        )
    return rows


def auto_approve(answers: Sequence[Answer]) -> list[AutoApprove]:
    """Approving at a threshold and sending the rest to reviewers, who count as right."""
    rows = []
    for threshold in THRESHOLDS:
        approved = [a for a in answers if a.confidence >= threshold - 1e-12]
        right = sum(a.right for a in approved)
        to_reviewers = len(answers) - len(approved)
        rows.append(
            AutoApprove(
                threshold=threshold,
                items=len(answers),
                approved=len(approved),
                approved_right=right,
                promised=mean([a.confidence for a in approved]),
                got=ratio(right, len(approved)),
                to_reviewers=to_reviewers,
                whole_system_right=right + to_reviewers,
                whole_system_accuracy=ratio(right + to_reviewers, len(answers)),
            )
        )
    return rows
