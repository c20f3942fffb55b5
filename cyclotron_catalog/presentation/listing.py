"""Recordings as a table."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from cyclotron_catalog.presentation.blocks import MISSING, Table, dollars, percent, text
from cyclotron_catalog.presentation.formats import display_width, harmless

if TYPE_CHECKING:
    from cyclotron_catalog.index.schema import Relation

ListedRow = Mapping[str, Any]

COLUMNS = (
    *("id", "status", "featured", "title", "kind", "decision_model", "accuracy"),
    *("final_window_accuracy", "first_rubric_cycle", "review_policy", "stories_reviewed"),
    *("stories_total", "usd_total", "cost_estimated"),
)
"""What the default table is made from."""

HEADINGS = (
    *("id", "status", "featured", "title", "model", "accuracy"),
    *("final window", "first rubric", "reviewed", "cost"),
)
_ALIGNED_RIGHT = ("accuracy", "final window", "first rubric", "cost")
_LEAST_NEEDED_FIRST = ("first rubric", "final window", "cost", "featured")
_SHORTEST_TITLE = 12
_SHORTEST_MODEL = 12
_GAP = 2

_Columns = dict[str, Sequence[str]]
"""The cells of a table, by heading."""


class FittedTable(NamedTuple):
    table: Table
    left_out: list[str]
    """The headings of the columns that had something to show, and no room."""


def cells(row: ListedRow) -> tuple[str, ...]:
    """A recording under `HEADINGS`. An import learns nothing, so its last rows are no result."""
    final_window = None if row["kind"] == "imported" else row["final_window_accuracy"]
    return (
        row["id"],
        row["status"],
        "yes" if row["featured"] else MISSING,
        row["title"] or MISSING,
        row["decision_model"] or MISSING,
        percent(row["accuracy"]),
        percent(final_window),
        str(row["first_rubric_cycle"] or MISSING),
        _reviewed(row),
        dollars(row["usd_total"], row["cost_estimated"]),
    )


def _reviewed(row: ListedRow) -> str:
    share = MISSING
    if row["stories_total"] and row["stories_reviewed"] is not None:
        share = f"{row['stories_reviewed']}/{row['stories_total']}"
    return f"{row['review_policy']} {share}" if row["review_policy"] else share


def default_table(rows: Sequence[ListedRow]) -> Table:
    return Table("", HEADINGS, map(cells, rows), _alignment(HEADINGS))


def fitted_table(rows: Sequence[ListedRow], width: int) -> FittedTable:
    """The default table, within `width` if its ids allow that.

    Titles are shortened first. If that is not enough, empty columns go, then the least needed
    ones, then the review policy. Last, the models' names are shortened.
    """
    columns: _Columns = dict(zip(HEADINGS, zip(*map(cells, rows), strict=True), strict=False))
    if not columns:
        return FittedTable(default_table(rows), [])
    for heading in ("title", "model", "reviewed"):
        columns[heading] = [harmless(" ".join(cell.split())) for cell in columns[heading]]
    widths = {name: max(map(display_width, (name, *column))) for name, column in columns.items()}
    title_width = widths["title"]
    widths["title"] = min(title_width, _SHORTEST_TITLE)

    def room() -> int:
        return width - sum(widths.values()) - _GAP * (len(widths) - 1)

    empty = [name for name in _LEAST_NEEDED_FIRST if set(columns[name]) == {MISSING}]
    left_out = []
    for name in dict.fromkeys([*empty, *_LEAST_NEEDED_FIRST]):
        if room() < 0:
            del widths[name]
            if name not in empty:
                left_out.append(name)
    if room() < 0:
        columns["reviewed"] = [cell.rpartition(" ")[2] for cell in columns["reviewed"]]
        widths["reviewed"] = max(map(len, ["reviewed", *columns["reviewed"]]))
        left_out.append("the review policy")
    if room() < 0:
        widths["model"] = max(_SHORTEST_MODEL, widths["model"] + room())
    widths["title"] += max(0, room())

    for name in ("title", "model"):
        columns[name] = [_shortened(cell, widths[name]) for cell in columns[name]]
    headings = list(widths)
    fitted = zip(*(columns[name] for name in headings), strict=True)
    return FittedTable(Table("", headings, fitted, _alignment(headings)), left_out)


def _shortened(cell: str, width: int) -> str:
    if display_width(cell) <= width:
        return cell
    cell = cell[: width - 1]
    while display_width(cell) >= width:
        cell = cell[:-1]
    return cell.rstrip() + "\u2026"


def _alignment(headings: Sequence[str]) -> str:
    return "".join(">" if heading in _ALIGNED_RIGHT else "<" for heading in headings)


def chosen_table(rows: Sequence[ListedRow], columns: Sequence[str]) -> Table:
    """A table of these columns of `recording_summary`, under their own names."""

    def is_numeric(column: str) -> bool:
        return any(type(row[column]) in (int, float) for row in rows)

    align = "".join(">" if is_numeric(column) else "<" for column in columns)
    return Table("", columns, ([_cell(row, column) for column in columns] for row in rows), align)


def _cell(row: ListedRow, column: str) -> str:
    if column in ("usd_total", "decision_usd", "optimizer_usd"):
        return dollars(row[column], row["cost_estimated"])
    if column.endswith(("accuracy", "baseline")):
        return percent(row[column])
    return text(row[column])


def relation_table(relation: "Relation") -> Table:
    """A view or a table of the index, with the meaning of each column."""
    title = f"{relation.name} ({relation.kind}): {relation.meaning}"
    return Table(title, ["column", "meaning"], relation.columns.items(), "<")
