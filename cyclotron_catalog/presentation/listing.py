"""Recordings as a table."""

from collections.abc import Sequence
from typing import Any

from cyclotron_catalog.presentation.blocks import MISSING, Table, dollars, percent, text

COLUMNS = (
    *("id", "status", "featured", "title", "final_window_accuracy", "first_rubric_cycle"),
    *("review_policy", "stories_reviewed", "stories_total", "usd_total", "cost_estimated"),
)
"""What the default table is made from."""

HEADINGS = ("id", "status", "featured", "title", "final window", "first rubric", "reviewed", "cost")


def cells(row: dict[str, Any]) -> tuple[str, ...]:
    reviewed = (
        f"{row['stories_reviewed']}/{row['stories_total']}" if row["stories_total"] else MISSING
    )
    return (
        row["id"],
        row["status"],
        "yes" if row["featured"] else MISSING,
        row["title"] or MISSING,
        percent(row["final_window_accuracy"]),
        str(row["first_rubric_cycle"] or MISSING),
        f"{row['review_policy']} {reviewed}" if row["review_policy"] else reviewed,
        dollars(row["usd_total"], row["cost_estimated"]),
    )


def default_table(rows: Sequence[dict[str, Any]]) -> Table:
    return Table("", HEADINGS, map(cells, rows), "<<<<>><>")


def chosen_table(rows: Sequence[dict[str, Any]], columns: Sequence[str]) -> Table:
    def cell(row: dict[str, Any], column: str) -> str:
        if column == "usd_total":
            return dollars(row[column], row["cost_estimated"])
        return (
            percent(row[column]) if column.endswith(("accuracy", "baseline")) else text(row[column])
        )

    align = "".join(
        ">" if any(type(row[column]) in (int, float) for row in rows) else "<" for column in columns
    )
    return Table("", columns, ([cell(row, column) for column in columns] for row in rows), align)
