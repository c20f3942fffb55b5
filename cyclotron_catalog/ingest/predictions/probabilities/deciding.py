"""Predictions from scores, for a table that has no predicted labels or is given a threshold."""

import math

from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions.labelling import Labelling
from cyclotron_catalog.ingest.predictions.numbers import Numbers
from cyclotron_catalog.ingest.predictions.options import Advice, UnclearTableError
from cyclotron_catalog.ingest.predictions.probabilities.chances import Chances, likeliest
from cyclotron_catalog.ingest.tabular import Sheet

_OPPOSITES = [("0", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive")]


def decided(
    sheet: Sheet, labelling: Labelling, chances: Chances, options: ReadingOptions
) -> tuple[Labelling, str]:
    """The labelling with predictions made from the scores, and the words for how they were made.

    Two labels need a threshold. Of more, each row takes its likeliest.
    """
    heading = ", ".join(sheet.headings[column] for column in chances.columns)[:200]
    named = [label for label in chances.by_label if label]
    classes = list(dict.fromkeys([*named, *labelling.classes]))
    threshold = options.get("threshold")
    if len(classes) > 2:
        if threshold is not None:
            raise InputError(f"`threshold=` needs two labels, and {sheet.name} has {len(classes)}")
        if len(named) < 3:
            raise InputError(
                f"{heading} in {sheet.name} holds scores, which cannot choose among "
                f"{len(classes)} labels; name the predicted labels with `label_column=`"
            )
        places = likeliest(list(chances.by_label.values()))
        answers = [None if place is None else named[place] for place in places]
        return _with(labelling, answers), "the likeliest label"

    given = options.get("positive_label")
    positive = labelling.positive(given, named) or _positive(named, labelling)
    if threshold is None or positive is None:
        raise _undecided(sheet, heading, labelling, chances, options, positive)
    if not math.isfinite(threshold):
        raise InputError(f"`threshold=` must be a number, not {threshold}")
    negative = _other(positive, classes)
    answers = []
    for score in _scores(positive, labelling, chances.completed(classes)):
        if math.isnan(score):
            answers.append(None)
        else:
            answers.append(positive if score >= threshold else negative)
    return _with(labelling, answers), f"{positive} from {threshold:g} upwards"


def _with(labelling: Labelling, answers: list[str | None]) -> Labelling:
    return labelling._replace(answers=answers, predicted=set(filter(None, answers)))


def _positive(named: list[str], labelling: Labelling) -> str | None:
    return named[0] if len(named) == 1 else labelling.usual_positive()


def _other(positive: str, classes: list[str]) -> str:
    """The second label, which needs a name even where no story has it."""
    for pair in [classes, *_OPPOSITES]:
        if len(pair) == 2 and positive in pair:
            return pair[1] if positive == pair[0] else pair[0]
    return f"not {positive}"


def _scores(positive: str, labelling: Labelling, chances: Chances) -> Numbers:
    if chances.confidence is not None and labelling.answers is not None:
        rows = chances.rows(labelling.answers, labelling.classes)
        return [(row or {}).get(positive, math.nan) for row in rows]
    if positive not in chances.by_label:
        raise InputError(f"`threshold=` needs a column of scores for {positive}")
    return chances.by_label[positive]


def _undecided(
    sheet: Sheet,
    heading: str,
    labelling: Labelling,
    chances: Chances,
    options: ReadingOptions,
    positive: str | None,
) -> InputError:
    advice: Advice = {}
    needs = []
    if options.get("threshold") is None:
        needs.append("`threshold=` must say from which score a story is positive")
        advice["threshold"] = _middle(chances)
    if positive is None:
        if not labelling.classes:
            return InputError(f"{sheet.name} has scores in {heading}, and no label at all")
        needs.append("`positive_label=` must say which label a high score stands for")
        advice["positive_label"] = _scoring_higher(labelling, chances)
    problem = f"{sheet.name} has scores in {heading}, not predicted labels: {', and '.join(needs)}"
    return UnclearTableError(problem, advice)


def _middle(chances: Chances) -> float:
    """The customary threshold for probabilities, for margins about 0, or for a scale from 0."""
    if not chances.are_scores:
        return 0.5
    (scores,) = chances.by_label.values()
    known = [score for score in scores if not math.isnan(score)]
    return 0 if min(known) < 0 else float(f"{(min(known) + max(known)) / 2:.1g}")


def _scoring_higher(labelling: Labelling, chances: Chances) -> str:
    """The gold label whose stories have the higher scores, or else the rarer one."""
    if len(chances.by_label) != 1:
        return min(labelling.classes, key=labelling.golds.count)
    (scores,) = chances.by_label.values()

    def mean_score(label: str) -> float:
        rows = zip(labelling.golds, scores, strict=True)
        own = [score for gold, score in rows if gold == label and not math.isnan(score)]
        return sum(own) / len(own) if own else -math.inf

    return max(labelling.classes, key=mean_score)
