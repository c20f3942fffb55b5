"""Predictions that are no gold label: simply wrong, or the gold labels under other names."""

import re
from collections import Counter
from collections.abc import Callable

from cyclotron_catalog.domain.labels import in_order
from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.ingest.predictions.labelling import Labelling
from cyclotron_catalog.ingest.predictions.options import UnclearTableError
from cyclotron_catalog.ingest.tabular import Sheet

_Pairs = Counter[tuple[str | None, str | None]]
"""The rows that have each prediction and gold label."""

_ROWS_OF_A_HABIT = 3


def check_strays(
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
    if not (options.get("exact_labels") or (options.get("relabel") and labelling.aliases)):
        pairs = _Pairs(zip(answers, labelling.golds, strict=True))
        names = (
            _renumbered(labelling, pairs)
            or _shifted(pairs)
            or _respelled(strays, labelling)
            or _standing_in(pairs)
        )
        problem = "may be the gold labels under other names"
        if not names and len(strays) == len(labelling.predicted) > 1:
            names = _by_agreement(pairs)
            problem = "share no label with the gold column"
        if names:
            raise UnclearTableError(
                f"the predictions of {sheet.name} ({_few(labelling.predicted)}) {problem} "
                f"({_few(labelling.actual)}); if they are simply wrong, give `exact_labels=True`",
                {"relabel": [f"{old}={names[old]}" for old in in_order(names)]},
            )
    warn(f"predicted, but never a gold label, so always wrong: {', '.join(strays[:10])}")


def _few(labels: set[str]) -> str:
    shown = [label[:40] for label in in_order(labels)[:5]]
    if len(labels) > len(shown):
        shown.append("...")
    return ", ".join(shown)


def _respelled(strays: list[str], labelling: Labelling) -> dict[str, str]:
    """Strays that differ only in form from a gold label that is never predicted."""
    unanswered = {_form(label): label for label in labelling.actual - labelling.predicted}
    return {stray: unanswered[_form(stray)] for stray in strays if _form(stray) in unanswered}


def _form(label: str) -> str | float:
    text = re.sub(r"^(tensor\(|__label__|label_)|, device=.*", "", label.casefold())
    text = re.sub(r"[\s_*'\"\[\]()]|(?<=\w)-", "", text)
    return float(text) if re.fullmatch(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?", text) else text


def _renumbered(labelling: Labelling, pairs: _Pairs) -> dict[str, str]:
    """Classes that one column counts from 0 and the other from 1, or by their signs."""
    predicted = in_order(labelling.predicted)
    actual = in_order(labelling.actual)
    if len(actual) < 2 or len(predicted) != len(actual):
        return {}
    countings = [[str(n + start) for n in range(len(actual))] for start in (0, 1)]
    countings += [["-1", "1"], ["-1", "0", "1"]]
    numbers = [label.casefold().removeprefix("label_") for label in predicted]
    if numbers not in countings or actual not in countings:
        return {}
    if numbers == ["-1", "1"]:  # an outlier is -1 to its detector, and 1 in the gold labels
        return _by_agreement(pairs)
    return dict(zip(predicted, actual, strict=True))


def _shifted(pairs: _Pairs) -> dict[str, str]:
    """Numbered classes that are mostly off by one, although some class never occurs."""
    answers = [answer for answer, _ in pairs if answer]
    if not all(map(str.isdecimal, answers)):
        return {}
    right = sum(rows for (answer, gold), rows in pairs.items() if answer == gold)
    for shift in (1, -1):
        names = {answer: str(int(answer) + shift) for answer in answers}
        mended = sum(pairs[answer, name] for answer, name in names.items())
        if mended >= _ROWS_OF_A_HABIT and mended > max(2 * right, pairs.total() / 4):
            return names
    return {}


def _standing_in(pairs: _Pairs) -> dict[str, str]:
    """Strays that are mostly the answer for a gold label that is never predicted."""
    given: Counter[str | None] = Counter()
    actual: Counter[str | None] = Counter()
    for (answer, gold), rows in pairs.items():
        given[answer] += rows
        actual[gold] += rows
    names = {}
    for (answer, gold), rows in pairs.items():
        if answer and gold and not actual[answer] and not given[gold]:
            is_usual = 2 * rows > max(given[answer], actual[gold])
            if is_usual and rows >= _ROWS_OF_A_HABIT:
                names[answer] = gold
    return names


def _by_agreement(pairs: _Pairs) -> dict[str, str]:
    """Each prediction with the gold label that it most often stands beside, of those left."""
    names: dict[str, str] = {}
    for one_to_one in (True, False):
        for (answer, gold), _ in pairs.most_common():
            if answer and gold and not (one_to_one and gold in names.values()):
                names.setdefault(answer, gold)
    return names or {answer: answer for answer, _ in pairs if answer}
