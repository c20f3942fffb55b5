"""Each row's gold label and prediction, in one spelling, refusing what could be misread."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cyclotron_catalog.domain.labels import doubtful, in_order, label_key
from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.ingest.labels import MISSING_MARKS, DoubtfulLabelsError, joined, spellings
from cyclotron_catalog.ingest.predictions.contents import MOST_SPELLINGS, ColumnContents
from cyclotron_catalog.ingest.predictions.numbers import is_list
from cyclotron_catalog.ingest.predictions.options import ReadingOptions, UnclearTableError, listed
from cyclotron_catalog.ingest.tabular import Sheet

MAX_LABELS = 1000

_POSITIVE = ("1", "+1", "true", "yes", "y", "positive", "pos", "label_1", "publish")
_ROWS_OF_A_HABIT = 3
_BOOLEANS = {"true": "1", "false": "0", "1": "true", "0": "false"}


class Labelling(NamedTuple):
    """The labels of a table's rows. None is an unknown gold label, or an abstention."""

    golds: list[str | None]
    answers: list[str | None] | None
    """None where the table has only scores."""
    actual: set[str]
    predicted: set[str]
    aliases: dict[str, str]
    """Other names that the table has for some labels, such as their numbers."""

    @property
    def labels(self) -> list[str]:
        return in_order(self.actual | self.predicted)

    @property
    def classes(self) -> list[str]:
        """The labels that a model could have meant. A stray answer is none of them."""
        return in_order(self.actual) if len(self.actual) > 1 else self.labels

    def find(self, name: str, among: Iterable[str] = ()) -> str | None:
        """The label that a user's spelling stands for."""
        labels = [*self.labels, *among]
        if name in labels:
            return name
        return next((label for label in labels if label_key(label) == label_key(name)), None)

    def positive(self, wanted: str | None, among: Iterable[str] = ()) -> str | None:
        """The label that was asked for as the positive one, which must be in the table."""
        found = self.find(wanted, among) if wanted else None
        if wanted and not found:
            hint = suggestion(wanted, self.labels, f"it has {', '.join(self.labels)[:200]}")
            raise InputError(f"the positive label {wanted!r} is not in the file{hint}")
        return found

    def usual_positive(self) -> str | None:
        """Of two labels, the one that is positive by custom, such as `1` or `yes`."""
        found = [label for label in self.classes if label_key(label) in _POSITIVE]
        is_numbered_from_one = set(self.classes) == {"1", "2"}
        return found[0] if len(found) == 1 and not is_numbered_from_one else None


def read_labels(
    contents: ColumnContents,
    gold: str,
    answer: str | None,
    options: ReadingOptions,
    warn: Callable[[str], None],
) -> Labelling:
    """Read the gold column, and the predictions if the table has any."""
    sheet = contents.sheet
    gold_counts = _counted(contents, gold, options)
    marks = MISSING_MARKS.intersection(gold_counts)
    if marks and not options.keep_na:
        _require_marks_explained(sheet, gold, marks, options)
        gold_counts = Counter({cell: n for cell, n in gold_counts.items() if cell not in marks})
    answer_counts = _counted(contents, answer, options) if answer else Counter[str]()
    given = [cell for cell in answer_counts if cell not in MISSING_MARKS or cell in gold_counts]
    renamed = _relabelling(sheet, given, gold_counts, options)
    answer_cells = {cell: renamed.get(cell, cell) for cell in given}

    label_of = _spelled(sheet, gold_counts, set(answer_cells.values()), options, warn)
    gold_of = {cell: label_of[cell] for cell in gold_counts}
    answer_of = {cell: label_of[name] for cell, name in answer_cells.items()}
    labelling = Labelling(
        golds=list(map(gold_of.get, sheet.cells(gold))),
        answers=list(map(answer_of.get, sheet.cells(answer))) if answer else None,
        actual=set(gold_of.values()),
        predicted=set(answer_of.values()),
        aliases={cell: answer_of[cell] for cell in renamed},
    )
    if labelling.answers is not None:
        _check_strays(sheet, labelling, labelling.answers, options, warn)
        _check_bare_rows(sheet, labelling.golds, labelling.answers, warn)
    return labelling


def _counted(contents: ColumnContents, column: str, options: ReadingOptions) -> Counter[str]:
    sheet = contents.sheet
    counts = contents.counts(column)
    heading = sheet.headings[column]
    if not options.exact_labels and (cell := next(filter(is_list, counts), None)):
        raise sheet.error(
            sheet.first_line(column, [cell]),
            f"{heading} is {cell!r:.60}, but a story has one label, not a list or an object; "
            "give each label a column, and import one at a time",
        )
    if len(counts) > MOST_SPELLINGS:
        raise _too_many(sheet)
    return counts


def _too_many(sheet: Sheet) -> InputError:
    return InputError(
        f"{sheet.name} has more than the limit of {MAX_LABELS:,} labels; are the columns right?"
    )


def _require_marks_explained(
    sheet: Sheet, gold: str, marks: Iterable[str], options: ReadingOptions
) -> None:
    if not options.blank_na:
        place = sheet.place(sheet.first_line(gold, marks))
        raise UnclearTableError(
            f"{place}: the gold label {' or '.join(map(repr, sorted(marks)))} may mean a missing "
            "value; give `keep_na=True` if it is a real label, or else leave those rows unscored",
            {"blank_na": True},
        )


def _relabelling(
    sheet: Sheet, answers: list[str], golds: Counter[str], options: ReadingOptions
) -> dict[str, str]:
    """The gold column's name for each prediction that has another."""
    if not options.relabel:
        return {} if options.exact_labels else _decoded(answers, golds)
    names: dict[str, str] = {}
    for item in listed(options.relabel):
        old, equals, new = (part.strip() for part in item.rpartition("="))
        if not (old and equals and new):
            raise InputError(f"`relabel=` takes PREDICTED=GOLD, not {item!r}")
        found = [cell for cell in answers if label_key(cell) == label_key(old)]
        names |= dict.fromkeys([old] if old in found and options.exact_labels else found, new)
    return names


def _decoded(answers: list[str], golds: Counter[str]) -> dict[str, str]:
    """Hugging Face's `LABEL_1` is the class 1, and `True` is 1, where the gold labels agree."""
    actual = set(map(label_key, golds))
    keys = {cell: label_key(cell) for cell in answers}
    if not actual or not actual.isdisjoint(keys.values()):
        return {}
    numbers = {cell: key.removeprefix("label_") for cell, key in keys.items()}
    if all(number.isdecimal() for number in numbers.values()) and "0" in actual:
        return {cell: number for cell, number in numbers.items() if number != keys[cell]}
    for pair in ({"0", "1"}, {"true", "false"}):
        if actual <= pair and all(number in _BOOLEANS for number in numbers.values()):
            return {cell: n if n in pair else _BOOLEANS[n] for cell, n in numbers.items()}
    return {}


def _spelled(
    sheet: Sheet,
    golds: Counter[str],
    answers: set[str],
    options: ReadingOptions,
    warn: Callable[[str], None],
) -> dict[str, str]:
    """The label that each spelling stands for."""
    try:
        label_of = spellings(golds, answers, options.exact_labels)
    except DoubtfulLabelsError as error:
        raise UnclearTableError(f"in {sheet.name}, {error}", {"exact_labels": True}) from None
    if len(set(label_of.values())) > MAX_LABELS:
        raise _too_many(sheet)
    for spelling in golds:
        if rivals := _rival_codes(spelling, answers, label_of):
            raise UnclearTableError(
                f"in {sheet.name}, {' and '.join(sorted(rivals))} may be one label or two; "
                "spell them alike if they are one, or else keep them apart",
                {"exact_labels": True},
            )
    if joins := joined(golds, label_of):
        warn(f"in the gold labels of {sheet.name}, took {'; '.join(joins[:10])}")
    return label_of


def _rival_codes(gold: str, answers: set[str], label_of: dict[str, str]) -> set[str]:
    """The spellings in doubt, where a model may mean another code than the gold `mW` or `250.0`.

    A model's `a` for `A`, or `iphone` for `iPhone`, is only loose spelling. So is its `250.00`,
    unless it gives `250.0` too.
    """
    is_unit = re.fullmatch(r"[a-z][A-Z]", gold)
    is_code = re.fullmatch(r"-?\d+\.0+", gold) and gold in answers
    if not (is_unit or is_code):
        return set()
    rivals = {gold, *(answer for answer in answers if label_of[answer] == label_of[gold])}
    return rivals if doubtful(rivals) else set()


def _check_strays(
    sheet: Sheet,
    labelling: Labelling,
    answers: list[str | None],
    options: ReadingOptions,
    warn: Callable[[str], None],
) -> None:
    """Refuse predictions that seem to name the gold labels in another way, and name the rest."""
    strays = in_order(labelling.predicted - labelling.actual)
    if not (labelling.actual and strays):
        return
    if not (options.exact_labels or options.relabel):
        names = _renumbered(labelling) or _respelled(strays, labelling)
        names = names or _standing_in(labelling, answers)
        problem = "may be the gold labels under other names"
        if not names and len(strays) == len(labelling.predicted) > 1:
            names = _by_agreement(labelling.golds, answers)
            problem = "share no label with the gold column"
        if names:
            raise UnclearTableError(
                f"the predictions of {sheet.name} ({_few(labelling.predicted)}) {problem} "
                f"({_few(labelling.actual)}); if they are simply wrong, give `exact_labels=True`",
                {"relabel": [f"{old}={names[old]}" for old in in_order(names)[:50]]},
            )
    warn(f"predicted, but never a gold label, so always wrong: {', '.join(strays[:10])}")


def _few(labels: set[str]) -> str:
    return ", ".join(label[:40] for label in in_order(labels)[:5]) + (
        ", ..." if len(labels) > 5 else ""
    )


def _respelled(strays: list[str], labelling: Labelling) -> dict[str, str]:
    """Strays that differ only in form from a gold label that is never predicted."""
    unanswered = {_form(label): label for label in labelling.actual - labelling.predicted}
    return {stray: unanswered[_form(stray)] for stray in strays if _form(stray) in unanswered}


def _form(label: str) -> str | float:
    text = re.sub(r"^(tensor\(|__label__|label_)|[\s_*'\"\[\]()]|(?<=\w)-", "", label.casefold())
    return float(text) if re.fullmatch(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?", text) else text


def _renumbered(labelling: Labelling) -> dict[str, str]:
    """Classes that one column counts from 0 and the other from 1, or by their signs."""
    predicted = in_order(labelling.predicted)
    actual = in_order(labelling.actual)
    if len(actual) < 2 or len(predicted) != len(actual):
        return {}
    countings = [[str(n + start) for n in range(len(actual))] for start in (0, 1)]
    countings += [["-1", "1"], ["-1", "0", "1"]]
    numbers = [label.casefold().removeprefix("label_") for label in predicted]
    if numbers in countings and actual in countings:
        return dict(zip(predicted, actual, strict=True))
    return {}


def _standing_in(labelling: Labelling, answers: list[str | None]) -> dict[str, str]:
    """Strays that are mostly the answer for a gold label that is never predicted."""
    given = Counter(answers)
    actual = Counter(labelling.golds)
    names = {}
    for (answer, gold), rows in Counter(zip(answers, labelling.golds, strict=True)).items():
        if answer and gold and not actual[answer] and not given[gold]:
            is_usual = 2 * rows > max(given[answer], actual[gold])
            if is_usual and rows >= _ROWS_OF_A_HABIT:
                names[answer] = gold
    return names


def _by_agreement(golds: list[str | None], answers: list[str | None]) -> dict[str, str]:
    """Each prediction with the gold label that it most often stands beside, of those left."""
    names: dict[str, str] = {}
    pairs = Counter(zip(answers, golds, strict=True)).most_common()
    for one_to_one in (True, False):
        for (answer, gold), _ in pairs:
            if answer and gold and not (one_to_one and gold in names.values()):
                names.setdefault(answer, gold)
    return names or {answer: answer for answer in answers if answer}


def _check_bare_rows(
    sheet: Sheet, golds: list[str | None], answers: list[str | None], warn: Callable[[str], None]
) -> None:
    if None not in golds:
        return
    rows = zip(sheet.lines, golds, answers, strict=True)
    if bare := [line for line, gold, answer in rows if gold is None and answer is None]:
        warn(
            f"{sheet.place(bare[0])} has neither a gold label nor a prediction ({len(bare)} such "
            "in all), and counts as a story; delete it if it is a note or a total"
        )
