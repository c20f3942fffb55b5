"""Finding a model's probabilities: a column for each label, a list in one cell, or a lone column."""

import math
from array import array
from collections.abc import Callable, Mapping, Sequence

from cyclotron_catalog.domain.labels import in_order, tidied
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings, numbers
from cyclotron_catalog.ingest.predictions.answers import Labelling
from cyclotron_catalog.ingest.predictions.chances import Chances, contradicts, told_order
from cyclotron_catalog.ingest.predictions.families import Family, Words, as_written, find_families
from cyclotron_catalog.ingest.predictions.lone import lone_meaning
from cyclotron_catalog.ingest.predictions.numbers import Numbers
from cyclotron_catalog.ingest.predictions.options import (
    Advice,
    ReadingOptions,
    UnclearTableError,
    listed,
)
from cyclotron_catalog.ingest.tabular import Sheet, key, require_columns

_LOGS = headings.LOGIT | headings.LOG_PROBABILITY
_MOST_LABELS_TO_TYPE = 50


def named_columns(sheet: Sheet, options: ReadingOptions) -> dict[str, str | None]:
    """The columns that `probability_columns` names, each with its label if it has one."""
    named: dict[str, str | None] = {}
    for item in listed(options.probability_columns):
        name, _, label = (item, "", "") if key(item) in sheet.headings else item.rpartition("=")
        require_columns(sheet, [name or item])
        named[key(name or item)] = label.strip() or None
    return named


class ProbabilityReader:
    """Reads one model's probabilities. `words_of` has the columns that may hold them."""

    def __init__(
        self,
        sheet: Sheet,
        words_of: Mapping[str, Words],
        labelling: Labelling,
        options: ReadingOptions,
        warn: Callable[[str], None],
    ) -> None:
        self.sheet = sheet
        self.words_of = words_of
        self.labelling = labelling
        self.options = options
        self.warn = warn

    def read(self, named: Mapping[str, str | None], scores: Sequence[str]) -> Chances:
        """Read the columns that the user `named`, or else find some.

        `scores` are columns that hold scores under the heading of a prediction.
        """
        if self.options.confidence_column:
            column = key(self.options.confidence_column)
            return Chances([column], confidence=self._probabilities([column])[0])
        if named:
            return self._named(named)
        if self.options.no_probabilities and self.labelling.answers is not None:
            return Chances()
        offered = [c for c, words in self.words_of.items() if c in scores or _is_numeric(words)]
        lists = [column for column in offered if numbers.holds_lists(self.sheet, column)]
        lone = [column for column in offered if column not in lists]
        lists.sort(key=lambda column: headings.PROBABILITY.isdisjoint(self.words_of[column]))
        chances = self._from_families(lists) or self._from_lists(lists) or self._from_lone(lone)
        return chances or Chances()

    def _named(self, named: Mapping[str, str | None]) -> Chances:
        (column, label), *others = named.items()
        if not others and numbers.holds_lists(self.sheet, column):
            return self._from_list(column, label, is_asked_for=True) or Chances()
        if not others and (label is None or self.labelling.answers is None):
            return self._lone(column, label and self._label(label), is_asked_for=True) or Chances()
        if None in named.values():
            raise InputError("give each of several `probability_columns=` as COLUMN=LABEL")
        labels = [self._label(label) for label in named.values() if label]
        return self._by_label(list(named), labels, self._probabilities(list(named)))

    def _label(self, name: str) -> str:
        return self.labelling.find(name) or self.labelling.aliases.get(name) or name

    def _by_label(self, columns: list[str], labels: list[str], values: list[Numbers]) -> Chances:
        if len(set(labels)) != len(values):
            raise InputError(f"{self._names(columns)} must have {len(values)} different labels")
        known = self.labelling.labels
        if len(known) > 1 and not set(labels).intersection(known):
            raise InputError(
                f"{labels[0]!r} is no label of the file; it has {', '.join(known):.200}"
            )
        by_label = dict(zip(labels, values, strict=True))
        return Chances(columns, {label: by_label[label] for label in in_order(by_label)})

    def _probabilities(self, columns: list[str]) -> list[Numbers]:
        values = [numbers.read_numbers(self.sheet, column) for column in columns]
        return self._scaled(columns, values)

    def _scaled(self, columns: Sequence[str], values: list[Numbers]) -> list[Numbers]:
        """Probabilities from the numbers of these columns, which may be logits."""
        words = headings.words(self.sheet.headings[columns[0]])
        if not headings.LOGIT.isdisjoint(words):
            return numbers.softmax(values)
        if not headings.LOG_PROBABILITY.isdisjoint(words) or _says_log(words):
            values = [array("d", (math.exp(min(log, 1)) for log in logs)) for logs in values]
        pairs = zip(columns, values, strict=True)
        return [numbers.as_probabilities(self.sheet, column, held) for column, held in pairs]

    def _from_families(self, lists: list[str]) -> Chances | None:
        words_of = {column: words for column, words in self.words_of.items() if column not in lists}
        families = [family for family in find_families(words_of, self.labelling) if _may_be(family)]
        # Of `bert_prob_a` and `svm_prob_a`, nothing says which is this model's.
        qualified = [family for family in families if family.doubt[0] and family.known]
        for family in families:
            if family.doubt[0] and len(qualified) > 1:
                break
            try:
                if chances := self._from_family(family):
                    return chances
            except UnclearTableError:
                raise
            except InputError as error:
                if family.is_stated and family.known:
                    remedy = f"{error}; mend the file, or do without probabilities"
                    raise UnclearTableError(remedy, {"no_probabilities": True}) from None
        return None

    def _from_family(self, family: Family) -> Chances | None:
        is_one = len(family.known) == 1 and not family.unknown
        if is_one and self.labelling.answers is None:
            return self._lone(*next(iter(family.known.items())), is_asked_for=False)
        columns = [column for column in self.words_of if column in family.known]
        whole = [c for c in self.words_of if c in family.known or c in family.unknown]
        try:
            values = self._probabilities(whole)
            is_whole = len(whole) > 1 and numbers.add_up(values)
        except InputError:
            if not family.unknown:
                raise
            is_whole = False
        if is_whole:
            columns = whole
        elif not columns or not (family.is_stated or _is_scored(family)):
            return None
        elif family.unknown:
            values = self._probabilities(columns)
        if not family.is_stated and not _has_fractions(values):
            return None
        if not family.is_stated and len(columns) > 1 and not numbers.add_up(values):
            return None

        labels = [family.known.get(column) or self._new_label(family, column) for column in columns]
        is_missing = not set(self.labelling.classes).issubset(labels)
        if is_whole and family.unknown and (is_missing or not family.known):
            problem = f"are for the labels {', '.join(labels):.200}, which are not the file's"
            raise self._misnamed(columns, values, problem)
        chances = self._by_label(columns, labels, values)
        completed = chances.completed(self.labelling.classes).by_label
        if self.options.threshold is None and contradicts(completed, self.labelling):
            raise self._misnamed(
                columns, values, "would make other labels likelier than most answers"
            )
        self._check_sums(columns, values)
        return chances

    def _new_label(self, family: Family, column: str) -> str:
        return tidied(as_written(self.sheet.headings[column], family.unknown[column]))

    def _misnamed(self, columns: list[str], values: list[Numbers], problem: str) -> InputError:
        """The refusal of probabilities whose labels are in doubt, with the labels that fit."""
        is_list = len(values) > len(columns)
        if len(values) == 1:
            values = [values[0], array("d", (1 - p for p in values[0]))]
        order, _ = told_order(values, self.labelling)
        advice: Advice = {"no_probabilities": True}
        if order and is_list and not any("," in label for label in order):
            advice = {"probability_columns": [f"{self._names(columns)}={','.join(order)}"]}
        elif order and not is_list and len(order) <= _MOST_LABELS_TO_TYPE:
            names = [self.sheet.headings[column] for column in columns]
            advice = {"probability_columns": list(map("{}={}".format, names, order))}
        return UnclearTableError(
            f"in {self.sheet.name}, the probabilities in {self._names(columns)} {problem}; the file "
            f"has {', '.join(self.labelling.classes):.200}",
            advice,
        )

    def _check_sums(self, columns: list[str], values: list[Numbers]) -> None:
        rows = zip(*map(numbers.sampled, values), strict=True)
        for line, row in zip(numbers.sampled(self.sheet.lines), rows, strict=True):
            if numbers.excess(row) > 0:
                self.warn(
                    f"{self.sheet.place(line)}: {self._names(columns)} add up to {sum(row):.3g}, "
                    "so the Brier score may mislead"
                )
                return

    def _from_lists(self, columns: list[str]) -> Chances | None:
        for column in columns:
            try:
                if chances := self._from_list(column, None, is_asked_for=False):
                    return chances
            except UnclearTableError:
                raise
            except InputError as error:
                self.warn(str(error))
        return None

    def _from_list(self, column: str, order: str | None, *, is_asked_for: bool) -> Chances | None:
        by_name = None if order else numbers.read_named_lists(self.sheet, column)
        raw = list(by_name.values()) if by_name else numbers.read_lists(self.sheet, column)
        words = set(headings.words(self.sheet.headings[column]))
        # Hugging Face's Trainer calls its logits `predictions`.
        may_be_logits = is_asked_for or words.isdisjoint(headings.NUMBERS)
        if may_be_logits and words.isdisjoint(headings.PROBABILITY | _LOGS):
            raw = raw if all(map(numbers.are_probabilities, raw)) else numbers.softmax(raw)
        values = self._scaled([column] * len(raw), raw)
        if order:
            labels = [self._label(name.strip()) for name in order.split(",")]
            return self._by_label([column], labels, values)
        if not (by_name or is_asked_for or numbers.add_up(values)):
            return None
        labels = list(map(self._label, by_name)) if by_name else self._order(column, values)
        if len(self.labelling.classes) > 1 and set(labels).isdisjoint(self.labelling.classes):
            raise self._misnamed([column], values, "are not for the file's labels")
        chances = self._by_label([column], labels, values)
        if self.options.threshold is None and contradicts(chances.by_label, self.labelling):
            raise self._misnamed(
                [column], values, "would make other labels likelier than most answers"
            )
        return chances

    def _order(self, column: str, values: list[Numbers]) -> list[str]:
        """The labels of a list's places: by their numbers, or as the predictions tell."""
        numbered = [self._label(str(place)) for place in range(len(values))]
        if set(self.labelling.classes).issubset(numbered):
            return numbered
        order, is_sure = told_order(values, self.labelling)
        classes = self.labelling.classes
        if len(classes) == len(values) and set(classes) <= {"false", "true", "-1", "1"}:
            return classes
        if order and (is_sure or (self.labelling.answers is not None and order == sorted(order))):
            return order
        raise self._misnamed([column], values, f"are {len(values)} to a row, in no known order")

    def _from_lone(self, columns: list[str]) -> Chances | None:
        """The one of these columns that the predictions explain."""
        found = []
        doubts = []
        for column in columns:
            try:
                if chances := self._lone(column, None, is_asked_for=False):
                    found.append(chances)
            except UnclearTableError as doubt:
                doubts.append(doubt)
            except InputError:
                continue
        if len(found) > 1 and self.labelling.answers is None:
            names = [self._names(chances.columns) for chances in found]
            problem = f"in {self.sheet.name}, the scores may be {' or '.join(names):.300}"
            raise UnclearTableError(problem, {"label_column": names})
        if doubts and not found:
            raise doubts[0]
        plain = [
            c for c in found if headings.AROUND_A_LABEL.issuperset(self.words_of[c.columns[0]])
        ]
        if len(found) > 1 and not plain:
            return None
        return next(iter(plain or found), None)

    def _lone(self, column: str, label: str | None, *, is_asked_for: bool) -> Chances | None:
        words = set(headings.words(self.sheet.headings[column]))
        raw = numbers.read_numbers(self.sheet, column)
        if self.labelling.answers is None:
            return self._one_label(column, label, raw, is_scaled=not words.isdisjoint(_LOGS))
        (values,) = self._scaled([column], [raw])
        if not is_asked_for and (words & headings.GOLD or not _has_fractions([values], words)):
            return None
        says_confidence = not words.isdisjoint(headings.CONFIDENCE)
        chances = lone_meaning(column, values, self.labelling, says_confidence=says_confidence)
        # `similarity_score` is a label's probability only if the predictions follow it.
        is_plain = words <= headings.AROUND_A_LABEL | headings.CONFIDENCE | {"model"}
        if not (is_asked_for or is_plain or words & headings.PROBABILITY or "confidence" in words):
            return chances if chances and chances.by_label else None
        if chances is None:
            raise self._unexplained(column)
        return chances

    def _one_label(self, column: str, label: str | None, raw: Numbers, is_scaled: bool) -> Chances:
        """A lone score with no predictions to explain it, which is the positive label's."""
        wanted = self.labelling.positive(self.options.positive_label)
        label = label or wanted or self.labelling.usual_positive() or ""
        if is_scaled or numbers.are_probabilities(raw):
            return Chances([column], {label: self._scaled([column], [raw])[0]})
        return Chances([column], {label: raw}, are_scores=True)

    def _unexplained(self, column: str) -> UnclearTableError:
        heading = self.sheet.headings[column]
        classes = self.labelling.classes
        advice: Advice = {"confidence_column": heading}
        if len(classes) == 2:
            label = self.options.positive_label or self.labelling.usual_positive() or classes[1]
            advice = {"probability_columns": [f"{heading}={label}"]}
        return UnclearTableError(
            f"in {self.sheet.name}, the predictions do not tell what {heading} is: give "
            "`probability_columns=COLUMN=LABEL` if it is one label's probability, "
            "`confidence_column=` if it is each answer's, or `no_probabilities=True` if neither",
            advice,
        )

    def _names(self, columns: Sequence[str]) -> str:
        return f"{', '.join(self.sheet.headings[column] for column in columns):.200}"


def _is_numeric(words: Words) -> bool:
    """Whether a heading says that its column may hold probabilities."""
    stating = headings.NUMBERS - {"max", "top"}
    return words == ("p",) or not stating.isdisjoint(words)


def _says_log(words: Words) -> bool:
    return "log" in words and not headings.PROBABILITY.isdisjoint(words)


def _is_scored(family: Family) -> bool:
    """Whether a family's headings say more than the names of labels."""
    return not (headings.NUMBERS | headings.ANSWER | {"p"}).isdisjoint(family.frame)


def _may_be(family: Family) -> bool:
    """Whether a family names a label of the table, or else has a column for each of several."""
    return bool(family.known) or (len(family.unknown) > 1 and _is_scored(family))


def _has_fractions(columns: Sequence[Numbers], words: set[str] | None = None) -> bool:
    """Whether the numbers are more than flags of 0 and 1, or their heading says that they are."""
    if words and words & (headings.PROBABILITY | headings.CONFIDENCE):
        return any(not math.isnan(value) for value in columns[0])
    return any(0 < value < 1 for values in columns for value in values)
