"""A model's probabilities by column: checked against its predictions, or turned into them."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

from cyclotron_catalog.domain.fixture import Probabilities
from cyclotron_catalog.ingest.predictions.labelling import Labelling
from cyclotron_catalog.ingest.predictions.numbers import Numbers, rests, sampled

_NEARLY_ALWAYS = 0.9


class Chances(NamedTuple):
    """What a table says of how likely each label is. At most one of the two forms is there."""

    columns: Sequence[str] = ()
    """The keys of the columns that this was read from."""
    by_label: Mapping[str, Numbers] = {}
    confidence: Numbers | None = None
    """The probability of each row's predicted label."""
    are_scores: bool = False
    """The numbers rank the rows, and are no probabilities."""

    def completed(self, classes: list[str]) -> "Chances":
        """Between two classes, one's probability gives the other's."""
        if len(classes) != 2 or len(self.by_label) != 1 or self.are_scores:
            return self
        ((given, values),) = self.by_label.items()
        if given not in classes:
            return self
        rest = rests(values)
        return self._replace(by_label={c: values if c == given else rest for c in classes})

    def rows(
        self, answers: Sequence[str | None], classes: list[str]
    ) -> Iterator[Probabilities | None]:
        """Each row's probabilities, made as they are asked for."""
        if self.confidence is not None:
            return map(_from_confidence, answers, self.confidence, repeat(classes))
        if not self.by_label or self.are_scores:
            return repeat(None)
        labels = list(self.by_label)
        rows = zip(*self.by_label.values(), strict=True)
        if any(math.isnan(sum(values)) for values in self.by_label.values()):
            return map(_without_blanks, repeat(labels), rows, repeat(classes))
        if len(labels) == 2:  # the usual case, and three times as fast as the general
            first, second = labels
            return ({first: p, second: q} for p, q in rows)
        return (dict(zip(labels, row, strict=True)) for row in rows)


def _from_confidence(answer: str | None, p: float, classes: list[str]) -> Probabilities | None:
    if answer is None or math.isnan(p):
        return None
    if len(classes) == 2 and answer in classes:
        return {label: p if label == answer else rests([p])[0] for label in classes}
    return {answer: p}


def _without_blanks(
    labels: list[str], row: Sequence[float], classes: list[str]
) -> Probabilities | None:
    given = {label: p for label, p in zip(labels, row, strict=True) if not math.isnan(p)}
    if len(given) == 1:
        return _from_confidence(*given.popitem(), classes)
    return given or None


def likeliest(columns: Sequence[Numbers]) -> Iterator[int | None]:
    """The place of each row's highest number. A tie goes to the first, and blanks give None."""
    for row in zip(*columns, strict=True):
        known = [value for value in row if not math.isnan(value)] if math.isnan(sum(row)) else row
        yield row.index(max(known)) if known else None


def told_order(columns: Sequence[Numbers], labelling: Labelling) -> tuple[list[str] | None, bool]:
    """The label of each column, going by which column is highest where a label is predicted.

    Also whether the predictions leave no doubt. With none, the gold labels give only a guess.
    """
    beside = sampled(labelling.answers or labelling.golds)
    places = likeliest([sampled(column) for column in columns])
    pairs = Counter(pair for pair in zip(places, beside, strict=True) if None not in pair)
    label_at: dict[int | None, str] = {}
    agreeing = 0
    for (place, label), count in pairs.most_common():
        if label and place not in label_at and label not in label_at.values():
            label_at[place] = label
            agreeing += count
    left = [label for label in labelling.classes if label not in label_at.values()]
    if len(label_at) + len(left) != len(columns):
        return None, False
    is_sure = len(left) < 2 and agreeing >= _NEARLY_ALWAYS * pairs.total()
    order = [label_at.get(place) or left.pop(0) for place in range(len(columns))]
    return order, is_sure and labelling.answers is not None


def contradicts(by_label: Mapping[str, Numbers], labelling: Labelling) -> bool:
    """Whether most predictions would be their row's least likely label, or another's column."""
    some = Chances(by_label={label: sampled(values) for label, values in by_label.items()})
    columns = some.completed(labelling.classes).by_label
    if labelling.answers is None or len(columns) < 2:
        return False
    place_of = {label: place for place, label in enumerate(columns)}
    rows = zip(*columns.values(), strict=True)
    standing = Counter[str]()
    for answer, row in zip(sampled(labelling.answers), rows, strict=True):
        if answer in place_of and not math.isnan(sum(row)):
            p = row[place_of[answer]]
            if p == max(row):
                standing["first"] += 1
            else:
                standing["last" if p == min(row) else "between"] += 1
    if 2 * standing["last"] > standing.total():
        return True
    if len(columns) == 2 or standing["first"] >= _NEARLY_ALWAYS * standing.total():
        return False
    order, is_sure = told_order(list(by_label.values()), labelling)
    return is_sure and order != list(by_label)
