"""Fitting a table to a page, so that none scrolls sideways or is cut off in print."""

from collections.abc import Iterator, Sequence

from cyclotron_catalog.presentation.blocks import Table
from cyclotron_catalog.web.short_names import ShortNames

_MOST_COLUMNS = 11
_PHONE_CHARACTERS = 44
_CELL_PADDING = 2


def in_pieces(table: Table, names: ShortNames) -> Iterator[Table]:
    """The table with short names in its sentences, cut into several if it has too many columns.

    Each piece repeats the first column.
    """
    rows = [[names.within(cell) for cell in row] for row in table.rows]
    title = names.within(table.title)
    step = _MOST_COLUMNS - 1
    for start in range(1, max(len(table.headings), 2), step):
        held = slice(start, start + step)
        yield Table(
            title if start == 1 else "",
            [table.headings[0], *table.headings[held]],
            [[row[0], *row[held]] for row in rows],
            table.align[0] + table.align[held],
        )


def fits_a_phone(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a table can keep its columns on a narrow screen, if its cells wrap between words."""
    columns = list(zip(*rows, strict=False))
    width = 0
    for column in columns:
        words = " ".join(column).split()
        width += max(map(len, words), default=0) + _CELL_PADDING
    return len(columns) <= 2 or width <= _PHONE_CHARACTERS
