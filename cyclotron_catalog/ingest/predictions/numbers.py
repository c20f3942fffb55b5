"""Cells as numbers: one in a cell, or a list as JSON, Python, numpy or torch prints it."""

import ast
import math
import re
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from cyclotron_catalog.ingest.labels import MISSING_MARKS
from cyclotron_catalog.ingest.predictions.headings import CONFIDENCE, NUMBERS, PERCENT
from cyclotron_catalog.ingest.sheet import Sheet

T = TypeVar("T")

Numbers = Sequence[float]
"""A number for each row. NaN stands for a blank."""

_BLANKS = MISSING_MARKS - {"-100"} | {"", "None"}
_ROUNDING = 0.001
_ROUNDING_PER_LABEL = 0.0051  # for probabilities that were written to two places
_SAMPLE = 2000
_SCALAR_WRAPPER = re.compile(r"(?:np\.\w+|tensor)\(([^()\[\],]*)[^()\[\]]*\)")
_LIST = re.compile(r"(?:array|tensor|c)?[(\[{]\s*(?:[-+.\d'\"(\[{\]]|np\.|tensor|.*,).*", re.DOTALL)


def is_list(cell: str) -> bool:
    """Whether a cell holds a list or an object. `[UNK]`, `[[A]]` and `(0,10]` are labels."""
    if cell[-1:] not in (")", "]", "}") or re.fullmatch(r"\[\[\w+\]\]|\([^(]*\]|\[[^[]*\)", cell):
        return False
    if _SCALAR_WRAPPER.fullmatch(cell) or re.fullmatch(r"\([^,\[]*", cell):
        return False
    return _LIST.fullmatch(cell) is not None


def holds_lists(sheet: Sheet, column: str) -> bool:
    """Whether a column's first cell is a list that is more than one number."""
    cell = _first_cell(sheet, column)
    return is_list(cell) and number(cell) is None


def _first_cell(sheet: Sheet, column: str) -> str:
    return next((cell for cell in sheet.cells(column) if cell not in _BLANKS), "")


def number(cell: str) -> float | None:
    """A score or a probability. It has no thousands, so a comma can only be the decimal mark."""
    if cell in _BLANKS:
        return math.nan
    text = _SCALAR_WRAPPER.sub(r"\1", cell)
    text = text.strip("[]") if text.startswith("[") else text.replace(",", ".")
    try:
        return round(float(text[:-1]) / 100, 12) if text.endswith("%") else float(text)
    except ValueError:
        return None


def read_numbers(sheet: Sheet, column: str) -> Numbers:
    """A column of numbers."""
    try:
        return array("d", map(float, sheet.cells(column)))
    except ValueError:
        values = array("d")
    for line, cell in zip(sheet.lines, sheet.cells(column), strict=True):
        if (value := number(cell)) is None:
            raise sheet.error(line, _no_probability(sheet, column, cell))
        values.append(value)
    return values


def are_probabilities(values: Numbers) -> bool:
    return not any(value < -_ROUNDING or value > 1 + _ROUNDING for value in values)


def are_percentages(columns: Sequence[Numbers], words: set[str]) -> bool:
    """Whether columns run to 100, as their heading's `words` or their sums say.

    A confidence does too if it passes 50, unless some row gives it as a fraction.
    """
    some = [sampled(values) for values in columns]
    known = [value for values in some for value in values if not math.isnan(value)]
    if are_probabilities(known):
        return False
    if words & PERCENT:
        return True
    if len(columns) > 1:
        return add_up(map(hundredths, some))
    is_a_confidence = bool(words & CONFIDENCE and words & NUMBERS)
    return is_a_confidence and max(known) > 50 and not any(0 < v <= 1 for v in columns[0])


def hundredths(values: Numbers) -> Numbers:
    return array("d", [round(value / 100, 12) for value in values])


def as_probabilities(sheet: Sheet, column: str, values: Numbers) -> Numbers:
    """The values of a column, which must lie from 0 to 1. Rounding such as 1.00001 is 1."""
    if not any(value < 0 or value > 1 for value in values):
        return values
    for line, value in zip(sheet.lines, values, strict=True):
        if value < -_ROUNDING or value > 1 + _ROUNDING:
            problem = _no_probability(sheet, column, f"{value:g}")
            if are_probabilities(hundredths(values)):
                marked = f"{sheet.headings[column]} %"
                problem += f" (if the column is in per cent, change its heading to {marked!r})"
            raise sheet.error(line, problem)
    return array("d", [value if math.isnan(value) else min(max(value, 0), 1) for value in values])


def _no_probability(sheet: Sheet, column: str, cell: str) -> str:
    return f"{sheet.headings[column]} is {cell!r:.60}, not a probability such as 0.85 or 85%"


def read_lists(sheet: Sheet, column: str) -> list[Numbers]:
    """A column with a list of numbers in each cell, as a column for each place in the list."""
    flat = array("d")
    width = 0
    blanks = 0
    for line, cell in zip(sheet.lines, sheet.cells(column), strict=True):
        if cell in _BLANKS:
            blanks += 1
            continue
        values = _listed_numbers(cell)
        width = width or len(values)
        if not values or len(values) != width:
            problem = f"{sheet.headings[column]} is {cell!r:.60}, not a number for each label"
            raise sheet.error(line, problem)
        flat.extend([math.nan] * (blanks * width) + values)
        blanks = 0
    flat.extend([math.nan] * (blanks * width))
    return [flat[place::width] for place in range(width)]


def _listed_numbers(cell: str) -> list[float]:
    text = _SCALAR_WRAPPER.sub(r"\1", cell) if "(" in cell else cell
    text = text.removeprefix("c(")  # as R prints a vector
    if "[" in text:
        text = text[text.index("[") : text.rfind("]")]
    for mark in "[](),;'\"":
        text = text.replace(mark, " ")
    try:
        return list(map(float, text.split()))
    except ValueError:
        return []


def read_named_lists(sheet: Sheet, column: str) -> dict[str, Numbers] | None:
    """A column whose cells name their labels, as a column for each name. None if they name none.

    The cells are objects, or lists of label and score as Hugging Face's pipelines give them. Its
    zero-shot pipeline gives the names in a column `labels`, in each row's own order.
    """
    has_names = column != "labels" and "labels" in sheet.columns() and holds_lists(sheet, "labels")
    first = _first_cell(sheet, column)
    if not has_names and "{" not in first:
        return None
    names = sheet.cells("labels" if has_names else column)
    by_name: dict[str, array[float]] = {}
    for row, (cell, names_cell) in enumerate(zip(sheet.cells(column), names, strict=True)):
        try:
            for name, value in _pairs(cell, names_cell if has_names else None):
                if str(name) not in by_name:
                    by_name[str(name)] = array("d", [math.nan]) * len(sheet.lines)
                by_name[str(name)][row] = float(value)
        except (ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
            problem = f"{sheet.headings[column]} is {cell!r:.60}, not a number for each label"
            raise sheet.error(sheet.lines[row], problem) from None
    return dict(by_name)


def _pairs(cell: str, names: str | None) -> Iterable[tuple[Any, Any]]:
    if cell in _BLANKS:
        return []
    value = ast.literal_eval(_SCALAR_WRAPPER.sub(r"\1", cell))
    if names is not None:
        return zip(ast.literal_eval(names), value, strict=True)
    if isinstance(value, dict) and value.keys() != {"label", "score"}:
        return value.items()
    items = [value] if isinstance(value, dict) else value
    return [(item["label"], item["score"]) for item in items]


def softmax(columns: Sequence[Numbers]) -> list[Numbers]:
    """Probabilities from logits. A lone logit is one label's against a logit of 0."""
    flat = array("d")
    for row in zip(*columns, strict=True):
        logits = row if len(row) > 1 else (row[0], 0.0)
        highest = max(logits)
        odds = [math.exp(logit - highest) for logit in logits]
        total = sum(odds)
        flat.extend([odd / total for odd in odds[: len(row)]])
    return [flat[place :: len(columns)] for place in range(len(columns))]


def rests(probabilities: Numbers) -> Numbers:
    """What each probability leaves, to twelve places, so that the rest of 0.9 is 0.1."""
    return array("d", [(1e12 + 0.5 - p * 1e12) // 1 / 1e12 for p in probabilities])


def has_fractions(columns: Iterable[Numbers]) -> bool:
    """Whether the numbers are more than flags of 0 and 1."""
    return any(0 < value < 1 for values in columns for value in values)


def sampled(values: Sequence[T]) -> Sequence[T]:
    """Some rows from all through a column, and the same rows of any other."""
    return values[:: len(values) // _SAMPLE | 1]


def excess(row: Sequence[float]) -> float:
    """How far a row's sum is above 1, or below it if negative, past what rounding explains."""
    gap = sum(row) - 1
    return 0 if abs(gap) <= _ROUNDING_PER_LABEL * min(len(row), 20) else gap


def add_up(columns: Iterable[Numbers]) -> bool:
    """Whether the columns share out each row's whole probability."""
    rows = [row for row in zip(*map(sampled, columns), strict=True) if not math.isnan(sum(row))]
    return bool(rows) and all(min(row) >= -_ROUNDING and not excess(row) for row in rows)
