"""What a lone column of probabilities means: one label's throughout, or each answer's own."""

import math
from collections import defaultdict

from cyclotron_catalog.ingest.predictions.answers import Labelling
from cyclotron_catalog.ingest.predictions.chances import Chances
from cyclotron_catalog.ingest.predictions.numbers import Numbers

_HALF = 0.495  # 0.5, as it may have been rounded
_MOSTLY = 0.8
_TOO_MANY_ORDERS_FOR_CHANCE = 10


def lone_meaning(
    column: str, values: Numbers, labelling: Labelling, *, says_confidence: bool
) -> Chances | None:
    """The one reading that fits the predictions, or None where they cannot tell."""
    classes = labelling.classes
    beside: dict[str, list[float]] = defaultdict(list)
    for answer, value in zip(labelling.answers or (), values, strict=False):
        if answer is not None and not math.isnan(value):
            beside[answer].append(value)
    confidence = Chances([column], confidence=values)
    if len(classes) > 2:
        # The likeliest of k labels has at least 1/k, and some labels may never occur.
        low = sum(value < 1 / len(classes) - 0.005 for held in beside.values() for value in held)
        return confidence if says_confidence or low <= len(values) / 20 else None

    sides = {label: beside[label] for label in classes if beside[label]}
    rising = _label_that_rises(sides, classes)
    if all(min(held) >= _HALF for held in sides.values()):
        # Both readings fit a model that says yes only from a high threshold.
        counts = [len(held) for held in sides.values()]
        orders = math.comb(sum(counts), min(*counts, 20)) if len(counts) == 2 else 1
        is_parted = rising and orders > _TOO_MANY_ORDERS_FOR_CHANCE and _parted(sides, rising)
        return None if is_parted and not says_confidence else confidence
    if rising:
        return Chances([column], {rising: values})
    return confidence if says_confidence else None


def _label_that_rises(sides: dict[str, list[float]], classes: list[str]) -> str | None:
    """The label that is predicted for the high values, and not for the low."""
    for label in classes:
        own = sides.get(label, [])
        others = [value for other in sides if other != label for value in sides[other]]
        if own and others and _parted(sides, label):
            return label
        high = sum(value >= 0.5 for value in own)
        low = sum(value <= 0.5 for value in others)
        if others and high >= _MOSTLY * len(own) and low >= _MOSTLY * len(others):
            return label
    return None


def _parted(sides: dict[str, list[float]], label: str) -> bool:
    """Whether one threshold has this label's values above it, and the other's below."""
    (other,) = sides.keys() - {label}
    return min(sides[label]) >= max(sides[other]) and max(sides[label]) > min(sides[other])
