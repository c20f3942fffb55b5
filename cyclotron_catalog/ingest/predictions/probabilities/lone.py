"""What a lone column of probabilities means: one label's throughout, or each answer's own."""

import math
from collections import defaultdict
from collections.abc import Sequence

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings, numbers
from cyclotron_catalog.ingest.predictions.labelling import Labelling
from cyclotron_catalog.ingest.predictions.numbers import Numbers
from cyclotron_catalog.ingest.predictions.options import Advice, UnclearTableError
from cyclotron_catalog.ingest.predictions.probabilities.chances import Chances
from cyclotron_catalog.ingest.predictions.probabilities.model_sheet import ModelSheet

_ValuesByLabel = dict[str, list[float]]

_ROUNDING = 0.005
_MOSTLY = 0.8
_ROWS_OF_A_PATTERN = 5
_TOO_MANY_ORDERS_FOR_CHANCE = 10
_PLAIN_WORDS = headings.AROUND_A_LABEL | headings.CONFIDENCE | {"model"}


def find_lone(model: ModelSheet, columns: list[str]) -> Chances | None:
    """Read the one of these columns that the predictions explain."""
    found = []
    doubts = []
    for column in columns:
        try:
            if chances := read_lone(model, column, is_asked_for=False):
                found.append(chances)
        except UnclearTableError as doubt:
            doubts.append(doubt)
        except InputError as error:
            if model.words(column) & headings.STATING:
                model.warn(str(error))
    if doubts and not found:
        raise doubts[0]
    if len(found) < 2:
        return found[0] if found else None
    if model.labelling.answers is None and len(model.labelling.classes) <= 2:
        names = [model.names(chances.columns) for chances in found]
        problem = f"in {model.sheet.name}, the scores may be {' or '.join(names):.300}"
        raise UnclearTableError(problem, {"label_column": names})
    plain = [chances for chances in found if model.words(chances.columns[0]) <= _PLAIN_WORDS]
    plain.sort(key=lambda chances: chances.columns[0] != "confidence")
    return plain[0] if plain else None


def read_lone(model: ModelSheet, column: str, *, is_asked_for: bool) -> Chances | None:
    """Read a column that names no label. None where nothing says that it holds probabilities."""
    if model.labelling.answers is None:
        return read_scores(model, column, None)
    words = model.words(column)
    (values,) = model.probabilities([column])
    is_stated = bool(words & {*headings.STATING, "confidence"})
    holds_any = numbers.has_fractions([values]) or (is_stated and not all(map(math.isnan, values)))
    if not is_asked_for and (words & headings.NO_ANSWERS_PROBABILITY or not holds_any):
        return None
    chances = _meaning(model, column, values, model.labelling.answers)
    is_plain = _PLAIN_WORDS.issuperset(model.words_of.get(column, words))
    if not (is_asked_for or is_stated or is_plain):
        # `similarity_score` is a label's probability only if the predictions follow it.
        return chances if chances and chances.by_label else None
    if chances is None:
        raise _unexplained(model, column)
    return chances


def read_scores(model: ModelSheet, column: str, label: str | None) -> Chances:
    """Read the scores of a table with no predictions. They are the positive label's by default.

    Where no label is known to be the positive one, theirs is the empty string.
    """
    labelling = model.labelling
    given = model.options.get("positive_label")
    label = label or labelling.positive(given) or labelling.usual_positive()
    words = model.words(column)
    raw = numbers.read_numbers(model.sheet, column)
    if words & headings.LOGIT or headings.says_logs(words) or numbers.are_probabilities(raw):
        return Chances([column], {label or "": model.scaled([column], [raw])[0]})
    return Chances([column], {label or "": raw}, are_scores=True)


def explains(values: Numbers, labels: Sequence[str | None], *, perfectly_too: bool) -> bool:
    """Whether a column is what a model that predicted these labels would write beside them.

    Scores that part two labels perfectly count only with `perfectly_too`: a model may be perfect.
    """
    sides = _beside(labels, values)
    if len(sides) != 2:
        return len(sides) > 2
    if _are_confident(sides):
        return True
    return perfectly_too and any(_is_parted(sides, label) for label in sides)


def is_top_probability(values: Numbers, label: str, labelling: Labelling) -> bool:
    """Whether a column such as `prob_1` is high whatever is predicted, and so is no label's."""
    sides = _beside(numbers.sampled(labelling.answers or ()), numbers.sampled(values))
    others = [value for other in sides if other != label for value in sides[other]]
    if label not in sides or len(others) < _ROWS_OF_A_PATTERN:
        return False
    if len(labelling.classes) > 2:
        return sum(value > 0.5 for value in others) > len(others) / 4
    return _are_confident(sides) and not _is_parted(sides, label)


def _meaning(
    model: ModelSheet, column: str, values: Numbers, answers: Sequence[str | None]
) -> Chances | None:
    """The one reading that fits the predictions, or None where they cannot tell."""
    classes = model.labelling.classes
    sides = {label: held for label, held in _beside(answers, values).items() if label in classes}
    says_confidence = bool(model.words(column) & headings.CONFIDENCE)
    confidence = Chances([column], confidence=values)
    if len(classes) > 2:
        # The likeliest of k labels has at least 1/k, and some labels may never occur.
        least = 1 / len(classes) - _ROUNDING
        low = sum(value < least for held in sides.values() for value in held)
        return confidence if says_confidence or low <= len(values) / 20 else None
    rising = _label_that_rises(sides, classes)
    if _are_confident(sides):
        # A model that says yes only from a high threshold fits both readings.
        fits_both = rising and _is_parted(sides, rising) and not _could_be_chance(sides)
        return None if fits_both and not says_confidence else confidence
    if rising:
        return Chances([column], {rising: values})
    return confidence if says_confidence else None


def _beside(labels: Sequence[str | None], values: Numbers) -> _ValuesByLabel:
    sides = defaultdict(list)
    for label, value in zip(labels, values, strict=True):
        if label is not None and not math.isnan(value):
            sides[label].append(value)
    return dict(sides)


def _are_confident(sides: _ValuesByLabel) -> bool:
    """The likelier of two labels has at least a half."""
    return all(min(held) >= 0.5 - _ROUNDING and max(held) <= 1 for held in sides.values())


def _label_that_rises(sides: _ValuesByLabel, classes: list[str]) -> str | None:
    """The label that is predicted for the high values, and not for the low."""
    for label in classes:
        if _is_parted(sides, label):
            return label
        own = sides.get(label, [])
        others = [value for other in sides if other != label for value in sides[other]]
        high = sum(value >= 0.5 for value in own)
        low = sum(value <= 0.5 for value in others)
        if others and high >= _MOSTLY * len(own) and low >= _MOSTLY * len(others):
            return label
    return None


def _is_parted(sides: _ValuesByLabel, label: str) -> bool:
    """Whether one threshold has this label's values above it, and the other's below."""
    if len(sides) != 2 or label not in sides:
        return False
    (other,) = sides.keys() - {label}
    return min(sides[label]) >= max(sides[other]) and max(sides[label]) > min(sides[other])


def _could_be_chance(sides: _ValuesByLabel) -> bool:
    """Whether there are so few rows that a threshold might part them by luck."""
    counts = [min(len(held), _TOO_MANY_ORDERS_FOR_CHANCE) for held in sides.values()]
    return math.comb(sum(counts), min(counts)) <= _TOO_MANY_ORDERS_FOR_CHANCE


def _unexplained(model: ModelSheet, column: str) -> UnclearTableError:
    heading = model.sheet.headings[column]
    classes = model.labelling.classes
    advice: Advice = {"confidence_column": heading}
    given = model.options.get("positive_label")
    if len(classes) == 2:
        label = given or model.labelling.usual_positive() or classes[1]
        advice = {"probability_columns": [f"{heading}={label}"]}
    return UnclearTableError(
        f"in {model.sheet.name}, the predictions do not tell what {heading} is: give "
        "`probability_columns=COLUMN=LABEL` if it is one label's probability, "
        "`confidence_column=` if it is each answer's, or `no_probabilities=True` if neither",
        advice,
    )
