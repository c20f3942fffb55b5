"""What every form of probabilities needs: their scale, their labels, and the refusal of either."""

import math
from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from cyclotron_catalog.domain.labels import in_order
from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings, numbers
from cyclotron_catalog.ingest.predictions.headings import Words
from cyclotron_catalog.ingest.predictions.labelling import Labelling
from cyclotron_catalog.ingest.predictions.numbers import Numbers
from cyclotron_catalog.ingest.predictions.options import Advice, UnclearTableError
from cyclotron_catalog.ingest.predictions.probabilities.chances import (
    Chances,
    contradicts,
    told_order,
)
from cyclotron_catalog.ingest.tabular import Sheet

_MOST_LABELS_TO_TYPE = 50


class ModelSheet(NamedTuple):
    """A sheet, as one model's probabilities are read from it."""

    sheet: Sheet
    words_of: Mapping[str, Words]
    """The columns that may hold them, each with its heading's words."""
    labelling: Labelling
    options: ReadingOptions
    warn: Callable[[str], None]

    def names(self, columns: Sequence[str]) -> str:
        """The headings of some columns, for a message."""
        return f"{', '.join(self.sheet.headings[column] for column in columns):.200}"

    def words(self, column: str) -> set[str]:
        return set(headings.words(self.sheet.headings[column]))

    def label(self, name: str) -> str:
        """The label that a name stands for. It may be one that no row has."""
        return self.labelling.find(name) or self.labelling.aliases.get(name) or name

    def probabilities(self, columns: Sequence[str]) -> list[Numbers]:
        """Read columns of one number a cell."""
        return self.scaled(columns, [numbers.read_numbers(self.sheet, c) for c in columns])

    def scaled(self, columns: Sequence[str], values: list[Numbers]) -> list[Numbers]:
        """Probabilities from the numbers of some columns, which may be logits, logs or per cent."""
        words = self.words(columns[0])
        if words & headings.LOGIT:
            return numbers.softmax(values)
        if headings.says_logs(words):
            values = [array("d", (math.exp(min(log, 1)) for log in logs)) for logs in values]
        elif numbers.are_percentages(values, words):
            values = list(map(numbers.hundredths, values))
        pairs = zip(columns, values, strict=True)
        return [numbers.as_probabilities(self.sheet, column, held) for column, held in pairs]

    def by_label(self, columns: list[str], labels: list[str], values: list[Numbers]) -> Chances:
        """Give each column of probabilities its label."""
        if len(set(labels)) != len(values):
            raise InputError(f"{self.names(columns)} must have {len(values)} different labels")
        known = self.labelling.labels
        if len(known) > 1 and set(known).isdisjoint(labels):
            raise InputError(f"{labels[0]!r} is no label of the file: {', '.join(known):.200}")
        values_of = dict(zip(labels, values, strict=True))
        return Chances(columns, {label: values_of[label] for label in in_order(values_of)})

    def checked(self, columns: list[str], labels: list[str], values: list[Numbers]) -> Chances:
        """As `by_label`, for labels that were only read off headings, and so may be wrong."""
        chances = self.by_label(columns, labels, values)
        if self.options.get("threshold") is None and contradicts(chances.by_label, self.labelling):
            raise self.misnamed(columns, values, "make most predictions unlikely")
        return chances

    def misnamed(self, columns: list[str], values: list[Numbers], problem: str) -> InputError:
        """The refusal of probabilities whose labels are in doubt, with the labels that fit."""
        is_list = len(values) > len(columns)
        if len(values) == 1:
            values = [values[0], numbers.rests(values[0])]
        order, is_sure = told_order(values, self.labelling)
        advice: Advice = {"no_probabilities": True}
        may_advise = is_sure or self.labelling.answers is None
        if order and may_advise and len(order) <= _MOST_LABELS_TO_TYPE:
            labels = [",".join(order)] if is_list else order
            pairs = zip(columns, labels, strict=False)
            named = [f"{self.sheet.headings[column]}={label}" for column, label in pairs]
            advice = {"probability_columns": named}
        return UnclearTableError(
            f"in {self.sheet.name}, the probabilities in {self.names(columns)} {problem}; "
            f"the file's labels are {', '.join(self.labelling.classes):.200}, and "
            "`probability_columns=COLUMN=LABEL` says which is whose",
            advice,
        )
