"""The top and the bottom of a table: a header that is missing, and a footer that is no story."""

import re
import shlex
from collections.abc import Callable, Iterator
from itertools import islice

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings
from cyclotron_catalog.ingest.sheet import Sheet

_MOST_FOOTER_ROWS = 100
_NO_DIGITS = str.maketrans("", "", "0123456789")
_NUMBER = r"[-+]?[.,]?\d[\d.,/]* ?%?"
_FIGURE = r"accuracy|precision|recall|f1|auc|totals?|sum|mean|average|avg|count|summary"
_TOTAL = re.compile(rf"(?i)(\w+ )?({_FIGURE})(?![a-z])[^\t\d]{{0,12}}([\t ]{_NUMBER})*")
_NOTE = re.compile(r"(?i)(notes?|sources?):[^\t]*")


def require_separators(sheet: Sheet) -> None:
    """Refuse a table with only spaces between its cells, since a label may hold spaces too."""
    if len(sheet.headings) != 1:
        return
    (column,) = sheet.headings
    width = len(sheet.headings[column].split())
    if column in sheet.columns() and 1 < width <= len(next(sheet.cells(column)).split()):
        old = shlex.quote(sheet.name)
        new = shlex.quote(f"{sheet.name}.tsv")
        raise InputError(
            f"{sheet.name} seems to have spaces between its cells; save it with commas or tabs\n"
            "If no cell is blank or holds a space, this makes a copy to use:\n"
            f"  awk -v OFS='\\t' '{{$1=$1; print}}' < {old} > {new}"
        )


def require_header(sheet: Sheet) -> None:
    """Refuse a table whose headings name no part, if one of them is also a cell below it."""
    if any(map(headings.has_part, sheet.headings.values())):
        return
    if any(sheet.headings[column] in sheet.cells(column) for column in sheet.columns()):
        raise InputError(
            f"{sheet.name} has no header: its first row seems to be a story; add a line above it "
            "that names every column, with gold for the true labels and prediction for the "
            "predicted ones, such as id,gold,prediction"
        )


def drop_footer(sheet: Sheet, warn: Callable[[str], None]) -> None:
    """Leave out the totals and notes that end a table, and refuse a row that may be either.

    A story's labels recur in other rows. So a row is a total or a note only if it is named as one,
    and its cells do not look like a story's. The row above a footer must look like a story.
    """
    footer: list[str] = []
    while len(sheet.lines) > 1 and len(footer) < _MOST_FOOTER_ROWS:
        filled = [(column, cell) for column, cell in sheet.last_row().items() if cell]
        if not filled:
            break
        numbers_last = sorted(filled, key=lambda pair: bool(re.fullmatch(_NUMBER, pair[1])))
        name, *others = numbers_last
        may_be_total = _is_named([name, *others[-1:]])
        if not (footer or may_be_total):
            break
        others_recur = [cell in _above(sheet, column) for column, cell in others]
        is_named = _is_named(filled)
        has_two_labels = sum(others_recur) > 1
        if _is_one_of_a_series(sheet, *name) or (has_two_labels and not is_named):
            break
        shown = repr(" ".join(cell for _, cell in filled)[:60])
        if has_two_labels or not is_named or (others_recur and all(others_recur)):
            raise sheet.error(
                sheet.lines[-1],
                f"{shown} may be a story or a summary; delete it if it is a summary, "
                "or else move it above another story",
            )
        footer.insert(0, f"{shown} ({sheet.unit} {sheet.lines[-1]})")
        sheet.drop_last_row()
    if footer:
        warn(f"left out of {sheet.name} as totals or notes: {', '.join(footer)}")


def _is_named(cells: list[tuple[str, str]]) -> bool:
    """Whether the cells, each with its column, are a note, or a figure's name and then numbers."""
    row = "\t".join(cell for _, cell in cells)
    return bool(_TOTAL.fullmatch(row) or _NOTE.fullmatch(row))


def _is_one_of_a_series(sheet: Sheet, column: str, cell: str) -> bool:
    """Whether a cell above is the same but for its digits, as with the ids `Summary 1` and up."""
    stem = cell.translate(_NO_DIGITS)
    return any(other and other.translate(_NO_DIGITS) == stem for other in _above(sheet, column))


def _above(sheet: Sheet, column: str) -> Iterator[str]:
    """A column's cells, without that of the last row."""
    return islice(sheet.cells(column), len(sheet.lines) - 1)
