"""How well answers match gold labels, for any set of labels. Whatever is undefined is None."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar, cast

METRICS = ("accuracy", "balanced_accuracy", "precision", "recall", "f1")

Gold = TypeVar("Gold", bound=str | None)
"""A true label. Only a trial's verdict can be None, which says that no label applies."""


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def mean(values: Collection[float]) -> float | None:
    return ratio(math.fsum(values), len(values))


def entropy_bits(counts: Collection[int]) -> float | None:
    """How evenly the counts are spread: 0 where one has them all."""
    total = sum(counts)
    return ratio(math.fsum(count * math.log2(total / count) for count in counts if count), total)


class Metric(NamedTuple):
    """One of `METRICS`, with the label that precision, recall and F1 are of."""

    name: str = "accuracy"
    positive_label: str | None = None

    @property
    def needs_label(self) -> bool:
        return self.name in ("precision", "recall", "f1")

    @property
    def title(self) -> str:
        """The metric as a sentence names it."""
        words = self.name.replace("_", " ").replace("f1", "F1")
        return f"{words} of {self.positive_label}" if self.needs_label else words


class Confusion(Generic[Gold]):
    """Counts of (gold, answer) pairs, and every metric that follows from them.

    An answer of None is an abstention. It is wrong, unless no label applies.
    """

    def __init__(
        self, pairs: Iterable[tuple[Gold, str | None]] | Mapping[tuple[Gold, str | None], int]
    ) -> None:
        self.cells = Counter(pairs)
        self.actual: Counter[Gold] = Counter()
        self.predicted: Counter[str | None] = Counter()
        for (gold, answer), count in self.cells.items():
            self.actual[gold] += count
            self.predicted[answer] += count
        self.n = self.actual.total()
        self.right = sum(map(self.hits, self.actual))

    def score(self, metric: Metric) -> float | None:
        """The value of the metric."""
        if metric.name == "accuracy":
            return self.accuracy
        if metric.name == "balanced_accuracy":
            return self.balanced_accuracy
        of_label = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return of_label[metric.name](cast(Gold, metric.positive_label))

    def hits(self, label: Gold) -> int:
        return self.cells[label, label]

    def precision(self, label: Gold) -> float | None:
        return ratio(self.hits(label), self.predicted[label])

    def recall(self, label: Gold) -> float | None:
        return ratio(self.hits(label), self.actual[label])

    def f1(self, label: Gold) -> float | None:
        """0 with no hits; undefined only for a label that is neither predicted nor actual."""
        precision = self.precision(label)
        recall = self.recall(label)
        if precision and recall:
            return 2 * precision * recall / (precision + recall)
        return None if precision is None and recall is None else 0.0

    @property
    def accuracy(self) -> float | None:
        return ratio(self.right, self.n)

    @property
    def balanced_accuracy(self) -> float | None:
        """The mean recall of the gold labels."""
        return mean([self.hits(label) / count for label, count in self.actual.items()])

    @property
    def macro_f1(self) -> float | None:
        """The mean over the gold labels, for each of which F1 is defined."""
        return mean([self.f1(label) or 0.0 for label in self.actual])

    @property
    def majority_baseline(self) -> float | None:
        """The accuracy of always answering the commonest gold label."""
        return ratio(max(self.actual.values(), default=0), self.n)
