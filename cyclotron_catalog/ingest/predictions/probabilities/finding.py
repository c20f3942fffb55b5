"""Finding a model's probabilities: a column for each label, a list in a cell, or a lone column."""

from collections.abc import Mapping, Sequence

from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings, numbers
from cyclotron_catalog.ingest.predictions.numbers import Numbers
from cyclotron_catalog.ingest.predictions.options import UnclearTableError, listed
from cyclotron_catalog.ingest.predictions.probabilities.chances import Chances
from cyclotron_catalog.ingest.predictions.probabilities.families import Family, find_families
from cyclotron_catalog.ingest.predictions.probabilities.lists import find_list, read_list
from cyclotron_catalog.ingest.predictions.probabilities.lone import (
    find_lone,
    is_top_probability,
    read_lone,
    read_scores,
)
from cyclotron_catalog.ingest.predictions.probabilities.model_sheet import ModelSheet
from cyclotron_catalog.ingest.tabular import Sheet, key, require_columns


def named_columns(sheet: Sheet, options: ReadingOptions) -> dict[str, str | None]:
    """The columns that `probability_columns` names, each with its label if it has one."""
    named: dict[str, str | None] = {}
    for item in listed(options.get("probability_columns")):
        # A heading or a label, such as `<=50K`, may hold an equals sign of its own.
        ends = [end for end, mark in enumerate(item + "=") if mark == "="]
        end = next((end for end in ends if key(item[:end]) in sheet.headings), ends[0])
        require_columns(sheet, [item[:end]])
        named[key(item[:end])] = item[end + 1 :].strip() or None
    return named


def read_chances(
    model: ModelSheet, named: Mapping[str, str | None], scores: Sequence[str]
) -> Chances:
    """Read the columns that the user `named`, or else find some.

    `scores` are the columns that hold scores under the heading of a prediction.
    """
    if heading := model.options.get("confidence_column"):
        column = key(heading)
        return Chances([column], confidence=model.probabilities([column])[0])
    if named:
        return _read_named(model, named) or Chances()
    needs_scores = model.labelling.answers is None or model.options.get("threshold") is not None
    if model.options.get("no_probabilities") and not needs_scores:
        return Chances()
    offered = [
        column
        for column, words in model.words_of.items()
        if column in scores or words == ("p",) or headings.says_numbers(words)
    ]
    lists = [column for column in offered if numbers.holds_lists(model.sheet, column)]
    lone = [column for column in offered if column not in lists]
    chances = _find_family(model, lists) or find_list(model, lists) or find_lone(model, lone)
    return chances or Chances()


def _read_named(model: ModelSheet, named: Mapping[str, str | None]) -> Chances | None:
    columns = list(named)
    labels = [model.label(name) for name in named.values() if name]
    if len(columns) == 1:
        column = columns[0]
        if numbers.holds_lists(model.sheet, column):
            return read_list(model, column, named[column], is_asked_for=True)
        if not labels:
            return read_lone(model, column, is_asked_for=True)
        if model.labelling.answers is None:
            return read_scores(model, column, labels[0])
    if len(labels) < len(columns):
        raise InputError("give each of several columns as `probability_columns=COLUMN=LABEL`")
    return model.by_label(columns, labels, model.probabilities(columns))


def _find_family(model: ModelSheet, lists: list[str]) -> Chances | None:
    words_of = {column: words for column, words in model.words_of.items() if column not in lists}
    families = find_families(words_of, model.labelling)
    qualified = [family for family in families if not family.is_plain and family.known]
    if len(qualified) > 1:
        # Of `bert_prob_a` and `svm_prob_a`, nothing says which is this model's.
        families = [family for family in families if family.is_plain]
    for family in families:
        try:
            if chances := _read_family(model, family):
                return chances
        except UnclearTableError:
            raise
        except InputError as error:
            if family.is_stated and family.known:
                problem = f"{error}; mend the file, or do without probabilities"
                raise UnclearTableError(problem, {"no_probabilities": True}) from None
    return None


def _read_family(model: ModelSheet, family: Family) -> Chances | None:
    if family.unknown and (values := _whole_shares(model, family.columns)):
        # The other columns are for labels that no row has, or else all the names are off.
        labels = [family.label_of(model.sheet, column) for column in family.columns]
        if _are_ranks(model, labels, values):
            return None
        if not family.known or not set(model.labelling.classes).issubset(labels):
            raise model.misnamed(family.columns, values, f"are for {', '.join(labels):.200}")
        return model.checked(family.columns, labels, values)

    columns = list(family.known)
    labels = list(family.known.values())
    if not columns or (len(columns) == 1 and not family.says_numbers):
        return None
    if len(columns) == 1 and model.labelling.answers is None:
        return read_scores(model, columns[0], labels[0])
    values = model.probabilities(columns)
    if _are_ranks(model, labels, values):
        return None
    if not family.is_stated:
        is_whole = len(columns) == 1 or numbers.add_up(values)
        if not (is_whole and numbers.has_fractions(values)):
            return None
    chances = model.checked(columns, labels, values)
    _check_sums(model, columns, values)
    return chances


def _are_ranks(model: ModelSheet, labels: list[str], values: list[Numbers]) -> bool:
    """Whether `prob_1` and `prob_2` are the likeliest label's and the next one's, in each row."""
    labelling = model.labelling
    if len(labelling.predicted) < 2:
        return False
    if len(values) == 1:
        return is_top_probability(values[0], labels[0], labelling)
    if set(labelling.classes).issubset(labels):
        return False
    rows = zip(*map(numbers.sampled, values), strict=True)
    return all(list(row) == sorted(row, reverse=True) for row in rows)


def _whole_shares(model: ModelSheet, columns: list[str]) -> list[Numbers] | None:
    """The columns' probabilities, if together they share out each row's whole."""
    try:
        values = model.probabilities(columns)
    except InputError:
        return None
    is_whole = len(values) > 1 and numbers.add_up(values) and numbers.has_fractions(values)
    return values if is_whole else None


def _check_sums(model: ModelSheet, columns: list[str], values: list[Numbers]) -> None:
    rows = zip(*map(numbers.sampled, values), strict=True)
    for line, row in zip(numbers.sampled(model.sheet.lines), rows, strict=True):
        if numbers.excess(row) > 0:
            model.warn(
                f"{model.sheet.place(line)}: {model.names(columns)} add up to {sum(row):.3g}, "
                "so the Brier score may mislead"
            )
            return
