"""Counting stories by their gold label and two answers, quickly enough for every pair of many."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from cyclotron_catalog.domain.paired import Triples

_MOST_COMBINATIONS = 250
"""With more, going through the stories is quicker than trying each. A label's code is one byte."""


class LabelColumn:
    """A label, or None, for each story. It can also give each label's stories as a bit mask."""

    def __init__(self, labels: Sequence[str | None]) -> None:
        self.labels = labels
        self.codes = {label: code for code, label in enumerate(dict.fromkeys(labels))}

    @cached_property
    def masks(self) -> dict[str | None, int]:
        """For each label, an integer with one bit a story, set where the story has that label."""
        coded = bytes(map(self.codes.__getitem__, self.labels))
        masks = {}
        for label, code in self.codes.items():
            digit_of_code = bytearray(b"0" * 256)
            digit_of_code[code] = ord("1")
            masks[label] = int(coded.translate(digit_of_code), 2)
        return masks


def tally(gold: LabelColumn, a: LabelColumn, b: LabelColumn) -> Triples:
    """Count the stories that have each combination of labels.

    A column's masks are made once, so that each further pair costs next to nothing.
    """
    if len(gold.codes) * len(a.codes) * len(b.codes) > _MOST_COMBINATIONS:
        return Counter(zip(gold.labels, a.labels, b.labels, strict=True))
    counts = {}
    for label, with_label in gold.masks.items():
        for of_a, with_a in a.masks.items():
            with_both = with_label & with_a
            for of_b, with_b in b.masks.items():
                if count := (with_both & with_b).bit_count():
                    counts[label, of_a, of_b] = count
    return counts
