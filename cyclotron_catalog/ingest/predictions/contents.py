"""What the columns of a sheet hold, as far as that tells their parts: labels, scores, or copies."""

import re
from collections import Counter
from functools import cache
from itertools import islice
from operator import eq

from cyclotron_catalog.domain.labels import label_key
from cyclotron_catalog.ingest.labels import MISSING_MARKS
from cyclotron_catalog.ingest.predictions import headings
from cyclotron_catalog.ingest.predictions.numbers import holds_lists, number
from cyclotron_catalog.ingest.tabular import Sheet

MOST_SPELLINGS = 4000
"""No column of labels has more different cells than this."""

AS_NUMBERS = {"true": "1", "false": "0"}


class ColumnContents:
    """Compares the columns of one sheet. Those in `taken` have another part, and are left out."""

    def __init__(self, sheet: Sheet, taken: set[str]) -> None:
        self.sheet = sheet
        self.free = [column for column in sheet.columns() if column not in taken]
        self.counts = cache(self._counts)
        self.spellings = cache(self._spellings)
        self.labels = cache(self._labels)

    def _counts(self, column: str) -> Counter[str]:
        """The rows that have each cell. Counting stops once there are too many to be labels."""
        counts: Counter[str] = Counter()
        cells = self.sheet.cells(column)
        while len(counts) <= MOST_SPELLINGS and (batch := list(islice(cells, MOST_SPELLINGS))):
            counts.update(batch)
            del counts[""]
        return counts

    def _spellings(self, column: str) -> list[str]:
        return [cell for cell in self.counts(column) if cell not in MISSING_MARKS]

    def _labels(self, column: str) -> set[str]:
        return set(map(_coded, self.spellings(column)))

    def share(self, one: str, other: str) -> bool:
        """Whether two columns have a label in common."""
        return not self.labels(one).isdisjoint(self.labels(other))

    def alike(self, one: str, other: str) -> bool:
        """Whether two columns say the same of every row, in the same words or in two codes."""
        if one == other:
            return True
        if len(self.labels(one)) != len(self.labels(other)):
            return False
        cells = set(zip(self.sheet.cells(one), self.sheet.cells(other), strict=True))
        pairs = {(_coded(mine), _coded(its)) for mine, its in cells}
        if self.share(one, other):
            return all(mine == its for mine, its in pairs)
        return len(pairs) == len(dict(pairs)) == len({its for _, its in pairs})

    def holds_scores(self, column: str, gold: str, *, whole_numbers: bool = False) -> bool:
        """Whether a column has lists of fractions, or fractions that are no gold label.

        A judge's odd 2.5 among whole grades does not make its column one of scores.
        """
        spellings = self.spellings(column)
        if holds_lists(self.sheet, column):
            return any(re.match(r"[^'\"{]*\d\.\d", cell) for cell in spellings)
        labels = self.labels(gold)
        strays = [number(cell) for cell in spellings if _coded(cell) not in labels]
        if whole_numbers and strays and None not in strays:
            return True
        fractions = sum(1 for value in strays if value and value % 1 > 0)
        return fractions > max(1, len(labels) - 1) or 0 < fractions == len(spellings)

    def has_fractions(self, column: str) -> bool:
        """Whether some cell is a number that is not whole."""
        values = map(number, self.spellings(column))
        return any(value and value % 1 > 0 for value in values)

    def twins(self, column: str) -> dict[str, str]:
        """What other columns call this one's labels, as `label_idx` does beside `label`."""
        names: dict[str, str] = {}
        for other in self.free:
            heading = self.sheet.headings[other]
            has_labels = headings.gold_rank(heading) or headings.answer_rank(heading)
            if has_labels and not self.share(column, other) and self.alike(column, other):
                names.update(zip(self.sheet.cells(other), self.sheet.cells(column), strict=True))
        return names

    def look_alikes(self, column: str) -> list[str]:
        """The columns that hold the same labels as this one. Those that agree most come first."""
        agreement: Counter[str] = Counter()
        for other in self.free:
            shared = self.labels(column) & self.labels(other)
            if other != column and 2 * len(shared) > len(self.labels(other)):
                agreement[other] = sum(map(eq, self.sheet.cells(column), self.sheet.cells(other)))
        return [other for other, _ in agreement.most_common()]


def _coded(spelling: str) -> str:
    """A label's key, with the tools' own codes for a class undone: `LABEL_1` and `True` are 1."""
    label = label_key(spelling)
    return AS_NUMBERS.get(label, label.removeprefix("label_"))
