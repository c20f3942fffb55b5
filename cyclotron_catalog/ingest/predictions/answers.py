"""Each row's gold label and prediction, in one spelling, refusing what could be misread."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from cyclotron_catalog.domain.labels import doubtful, label_key
from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.labels import MISSING_MARKS, DoubtfulLabelsError, joined, spellings
from cyclotron_catalog.ingest.predictions.contents import MOST_SPELLINGS, ColumnContents
from cyclotron_catalog.ingest.predictions.headings import words
from cyclotron_catalog.ingest.predictions.labelling import Labelling
from cyclotron_catalog.ingest.predictions.numbers import is_list
from cyclotron_catalog.ingest.predictions.options import UnclearTableError, listed
from cyclotron_catalog.ingest.predictions.strays import check_strays
from cyclotron_catalog.ingest.tabular import Sheet

MAX_LABELS = 1000

_BOOLEANS = {"true": "1", "false": "0", "1": "true", "0": "false"}
_LIST_OF_ONE = re.compile(
    r"""(?:array\(|tensor\()?\[['"]?([^\s,'"\[\]]+|(?<=['"])[^'"]+)['"]?\]\)?"""
)


def read_labels(
    contents: ColumnContents,
    gold: str,
    answer: str | None,
    options: ReadingOptions,
    warn: Callable[[str], None],
) -> Labelling:
    """Read the gold column, and the predictions if the table has any."""
    sheet = contents.sheet
    if not options.get("exact_labels"):
        _require_no_lists(contents, gold, answer, options)
    gold_counts = _counted(contents, gold)
    marks = MISSING_MARKS.intersection(gold_counts) | _unlabelled(contents, gold, answer)
    if marks and not options.get("keep_na"):
        _require_marks_explained(sheet, gold, marks, options)
        gold_counts = Counter({cell: n for cell, n in gold_counts.items() if cell not in marks})
    answer_counts = _counted(contents, answer) if answer else Counter[str]()
    given = [cell for cell in answer_counts if cell not in MISSING_MARKS or cell in gold_counts]
    renamed = _relabelling(given, gold_counts, options)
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
        check_strays(sheet, labelling, labelling.answers, options, warn)
        _check_bare_rows(sheet, labelling.golds, labelling.answers, warn)
    return labelling


def _require_no_lists(
    contents: ColumnContents, gold: str, answer: str | None, options: ReadingOptions
) -> None:
    """Refuse a list as a label. Where each has one item, as `[0]` has, say how to read them."""
    sheet = contents.sheet
    for column in filter(None, [gold, answer]):
        lists = list(filter(is_list, contents.counts(column)))
        if not lists:
            continue
        problem = (
            f"{sheet.place(sheet.first_line(column, lists))}: {sheet.headings[column]} is "
            f"{lists[0]!r:.60}, but a story has one label, not a list or an object"
        )
        items = [match[1] for match in map(_LIST_OF_ONE.fullmatch, lists) if match]
        if len(items) < len(lists):
            raise InputError(f"{problem}; give each label a column, and import one at a time")
        if column == gold:
            if answer and contents.share(gold, answer):
                raise UnclearTableError(problem, {"exact_labels": True})
            raise InputError(f"{problem}; write the labels without their brackets")
        names = [f"{cell}={item}" for cell, item in zip(lists, items, strict=True)]
        renamed = {item.rpartition("=")[0] for item in listed(options.get("relabel"))}
        if not renamed.issuperset(lists):
            raise UnclearTableError(problem, {"relabel": names})


def _counted(contents: ColumnContents, column: str) -> Counter[str]:
    counts = contents.counts(column)
    if len(counts) > MOST_SPELLINGS:
        raise _too_many(contents.sheet)
    return counts


def _unlabelled(contents: ColumnContents, gold: str, answer: str | None) -> set[str]:
    """The spellings of a gold `-1` that may mean no label, as it does in many data sets.

    It is a class where the model has it, by that name or another, and where it is the opposite
    of `1`.
    """
    minus_one = {cell for cell in contents.spellings(gold) if label_key(cell) == "-1"}
    if not minus_one:
        return set()
    others = contents.labels(gold) - {"-1"}
    if answer:
        predicted = contents.labels(answer)
        is_a_class = "-1" in predicted or 0 < len(others) < len(predicted)
    else:
        is_a_class = any("-1" in words(heading) for heading in contents.sheet.headings.values())
    return set() if is_a_class or others in ({"1"}, {"+1"}) else minus_one


def _too_many(sheet: Sheet) -> InputError:
    return InputError(
        f"{sheet.name} has more than the limit of {MAX_LABELS:,} labels; are the columns right?"
    )


def _require_marks_explained(
    sheet: Sheet, gold: str, marks: Iterable[str], options: ReadingOptions
) -> None:
    if not options.get("blank_na"):
        place = sheet.place(sheet.first_line(gold, marks))
        raise UnclearTableError(
            f"{place}: the gold label {' or '.join(map(repr, sorted(marks)))} may mean a missing "
            "value; give `keep_na=True` if it is a real label, or else leave those rows unscored",
            {"blank_na": True},
        )


def _relabelling(
    answers: list[str], golds: Counter[str], options: ReadingOptions
) -> dict[str, str]:
    """The gold column's name for each prediction that has another."""
    exact = options.get("exact_labels", False)
    if not options.get("relabel"):
        return {} if exact else _decoded(answers, golds)
    names: dict[str, str] = {}
    for item in listed(options.get("relabel")):
        old, equals, new = (part.strip() for part in item.rpartition("="))
        if not (old and equals and new):
            raise InputError(f"`relabel=` takes PREDICTED=GOLD, not {item!r}")
        found = [cell for cell in answers if label_key(cell) == label_key(old)]
        names |= dict.fromkeys([old] if old in found and exact else found, new)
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
        label_of = spellings(golds, answers, options.get("exact_labels", False))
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
