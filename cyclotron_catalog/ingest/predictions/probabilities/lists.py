"""Probabilities or logits that a row has as a list in one cell."""

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings, numbers
from cyclotron_catalog.ingest.predictions.numbers import Numbers
from cyclotron_catalog.ingest.predictions.options import UnclearTableError
from cyclotron_catalog.ingest.predictions.probabilities.chances import Chances, told_order
from cyclotron_catalog.ingest.predictions.probabilities.model_sheet import ModelSheet

_IN_CUSTOMARY_ORDER = (["false", "true"], ["-1", "1"])


def find_list(model: ModelSheet, columns: list[str]) -> Chances | None:
    """Read the first of these columns that holds probabilities. Logits come last."""
    for column in sorted(columns, key=lambda c: headings.PROBABILITY.isdisjoint(model.words(c))):
        try:
            if chances := read_list(model, column, None, is_asked_for=False):
                return chances
        except UnclearTableError:
            raise
        except InputError as error:
            model.warn(str(error))
    return None


def read_list(
    model: ModelSheet, column: str, order: str | None, *, is_asked_for: bool
) -> Chances | None:
    """Read a column of lists. `order` is the labels of their places, with commas between."""
    by_name = None if order else numbers.read_named_lists(model.sheet, column)
    raw = list(by_name.values()) if by_name else numbers.read_lists(model.sheet, column)
    if not raw:
        return None
    if _are_unnamed_logits(model.words(column), raw, is_asked_for):
        raw = numbers.softmax(raw)
    values = model.scaled([column] * len(raw), raw)
    if order:
        labels = [model.label(name.strip()) for name in order.split(",")]
        return model.by_label([column], labels, values)
    if by_name:
        labels = [model.label(name) for name in by_name]
    elif is_asked_for or numbers.add_up(values):
        labels = _order(model, column, values)
    else:
        return None
    classes = model.labelling.classes
    if len(classes) > 1 and set(classes).isdisjoint(labels):
        raise model.misnamed([column], values, "are for other labels")
    return model.checked([column], labels, values)


def _are_unnamed_logits(words: set[str], raw: list[Numbers], is_asked_for: bool) -> bool:
    """Hugging Face's Trainer calls its logits `predictions`. `scores` could be anything."""
    if words & (headings.STATING if is_asked_for else headings.NUMBERS):
        return False
    return not all(map(numbers.are_probabilities, raw))


def _order(model: ModelSheet, column: str, values: list[Numbers]) -> list[str]:
    """The labels of a list's places: by their numbers, or as the predictions tell."""
    classes = model.labelling.classes
    numbered = [model.label(str(place)) for place in range(len(values))]
    if set(classes).issubset(numbered):
        return numbered
    if len(values) == 2 and classes in _IN_CUSTOMARY_ORDER:
        return classes
    order, is_sure = told_order(values, model.labelling)
    # scikit-learn sorts its classes, so predictions need only agree with that order.
    if order and model.labelling.answers is not None and (is_sure or order == sorted(order)):
        return order
    raise model.misnamed([column], values, f"are {len(values)} to a row, in no known order")
