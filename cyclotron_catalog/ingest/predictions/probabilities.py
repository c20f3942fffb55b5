"""The probabilities in a file of predictions: a column for each label, or one for the predicted label."""

import math
import re
from collections.abc import Callable, Sequence

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.labels import MISSING_MARKS, label_key
from cyclotron_catalog.ingest.tabular import Sheet, key

Probabilities = dict[str, float]

_WORD = "(?P<word>p|prob|probs|proba|probability|probabilities)"
_HEADINGS = (rf"{_WORD}[\s_.-]+?(?P<label>-?[^\s_.-].*)", rf"(?P<label>.+?)[\s_.-]+{_WORD}")
_UNCLEAR = ("prob", "probs", "proba", "probability", "probabilities", "score")
_ROUNDING_PER_LABEL = 0.0051  # for probabilities that were written to two places


def read_probabilities(
    sheet: Sheet,
    taken: set[str],
    confidence_column: str | None,
    golds: Sequence[str | None],
    answers: Sequence[str | None],
    warn: Callable[[str], None],
) -> list[Probabilities | None]:
    """Each row's probabilities. The columns in `taken` hold something else."""
    actual, labels = set(filter(None, golds)), set(filter(None, [*golds, *answers]))
    columns = {} if confidence_column else _label_columns(sheet, labels, taken)
    if columns:
        rows = zip(*(_column(sheet, column) for column in columns.values()), strict=True)
        given = [
            {label: p for label, p in zip(columns, row, strict=True) if p is not None}
            for row in rows
        ]
        _check_sums(sheet, columns, given, warn)
    else:
        confidences = _confidences(sheet, confidence_column, taken, warn)
        given = [
            {a: p} if a and p is not None else {} for a, p in zip(answers, confidences, strict=True)
        ]
        if (
            len(labels) == 2
            and (low := sum(p < 0.5 for row in given for p in row.values())) > len(given) / 4
        ):
            warn(
                f"{low} predictions have a confidence under 0.5; if that column is the probability of one label "
                "throughout, name it prob_LABEL"
            )
    classes = sorted({*(actual if len(actual) > 1 else labels), *columns})
    return [_completed(row, classes) or None for row in given]


def _label_columns(sheet: Sheet, labels: set[str], taken: set[str]) -> dict[str, str]:
    """Each label's column. Only a prefix longer than `p` can name a label that no row has: p_value is no class."""
    known, columns = {key(label_key(label)): label for label in labels}, {}
    for column, heading in sheet.headings.items():
        for form in _HEADINGS:
            if column not in taken and (match := re.fullmatch(form, heading, re.IGNORECASE)):
                label = known.get(key(label_key(match["label"])))
                if label or (match.start("word") == 0 and len(match["word"]) > 1):
                    columns[label or match["label"]] = column
    return dict(sorted(columns.items())) if columns.keys() & labels else {}


def _confidences(
    sheet: Sheet, named: str | None, taken: set[str], warn: Callable[[str], None]
) -> list[float | None]:
    """A column that was not asked for never stops the import."""
    if named:
        return _column(sheet, key(named))
    offered = [column for column in sheet.headings if column not in taken]
    if "confidence" in offered:
        try:
            return _column(sheet, "confidence")
        except InputError as error:
            warn(f"{error}; the column is left out")
    elif unclear := [
        sheet.headings[c] for c in offered if c in _UNCLEAR or re.fullmatch(_HEADINGS[0], c)
    ]:
        warn(
            f"the column {unclear[0]!r} is left out; give it to --confidence-column if it is the probability of the "
            "predicted label, or give each label a column prob_LABEL"
        )
    return [None] * len(sheet.rows)


def _column(sheet: Sheet, column: str) -> list[float | None]:
    values: list[float | None] = []
    for line, row in sheet.rows:
        cell = row.get(column)
        values.append(value := None if cell is None or cell in MISSING_MARKS else _number(cell))
        if value is not None and not 0 <= value <= 1:
            raise sheet.error(
                line,
                f"{sheet.headings[column]} is {cell!r:.60}, not a probability such as 0.85 or 85%",
            )
    return values


def _number(cell: str) -> float:
    """A probability has no thousands, so a comma in it can only be the decimal mark."""
    text = cell.replace(",", ".")
    try:
        return round(float(text[:-1]) / 100, 12) if text.endswith("%") else float(text)
    except ValueError:
        return math.nan


def _check_sums(
    sheet: Sheet, columns: dict[str, str], given: list[Probabilities], warn: Callable[[str], None]
) -> None:
    for (line, _), row in zip(sheet.rows, given, strict=True):
        if (total := sum(row.values())) > 1 + _ROUNDING_PER_LABEL * len(row):
            headings = ", ".join(sheet.headings[column] for column in columns.values())
            warn(
                f"{sheet.path}, line {line}: {headings:.200} add up to {total:.3g}, so the Brier score may mislead"
            )
            return


def _completed(row: Probabilities, classes: list[str]) -> Probabilities:
    """Between two classes, one probability gives the other."""
    if len(row) == 1 and len(classes) == 2 and row.keys() < set(classes):
        return {label: row.get(label, round(1 - sum(row.values()), 12)) for label in classes}
    return row
