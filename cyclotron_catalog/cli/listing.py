"""`list`."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import (
    complete_benchmark,
    complete_tag,
    example,
    format_option,
    limit_option,
    stacked,
    warn,
    with_catalog,
)
from cyclotron_catalog.cli.output import emit_records, emit_rows, note, say
from cyclotron_catalog.domain.names import STATUSES
from cyclotron_catalog.index.adhoc import TIME_LIMIT_S
from cyclotron_catalog.index.listing import canonical, terms
from cyclotron_catalog.presentation import listing

time_limit_option = click.option(
    "--time-limit",
    "time_limit_s",
    type=click.FloatRange(0, min_open=True),
    default=TIME_LIMIT_S,
    metavar="SECONDS",
    help=f"Stop the query after this long. [default: {TIME_LIMIT_S:g}]",
)


filter_options = stacked(
    click.option(
        "--status",
        type=click.Choice(STATUSES, case_sensitive=False),
        help="Only those with this status.",
    ),
    click.option(
        "--tag",
        "tags",
        multiple=True,
        shell_complete=complete_tag,
        help="Only those with this tag. Repeatable; all must match.",
    ),
    click.option("--model", help="Only those of this decision model."),
    click.option(
        "--benchmark",
        metavar="ID",
        shell_complete=complete_benchmark,
        help="Only those of this benchmark.",
    ),
    click.option("--featured", is_flag=True, help="Only the featured recording."),
    click.option("--since", metavar="YYYY-MM-DD", help="Only those created on or after this day."),
    click.option(
        "--search", help="Each word must occur in the id, title, summary, notices or tags."
    ),
    click.option("--where", metavar="EXPR", help="SQL over the columns of recording_summary."),
)
"""The flags that choose recordings, under the names of `ListOptions`."""


@click.command(
    "list",
    epilog=example("list --tag jev --where 'usd_total < 1' --sort accuracy:desc --limit 10"),
)
@filter_options
@click.option(
    "--sort", multiple=True, metavar="COLUMN[:desc]", help="Repeatable. Missing values come last."
)
@limit_option("At most this many.")
@click.option(
    "--columns",
    metavar="A,B,C",
    help="The columns to print; `schema recording_summary` lists them.",
)
@click.option("--ids", is_flag=True, help="Print the ids alone, one a line, for other commands.")
@time_limit_option
@format_option()
@with_catalog
def list_recordings(
    catalog: Catalog, columns: str | None, ids: bool, format: str, **options: Any
) -> None:
    """List, filter and sort the recordings.

    JSON and CSV hold every column, with raw values, unless --columns chooses some.
    """
    chosen = list(dict.fromkeys(map(canonical, terms(columns or ""))))
    if ids and (chosen or format != "table"):
        raise click.UsageError("--ids takes neither --columns nor --format; use --columns id")
    raw = format in ("json", "csv")
    if ids:
        options["columns"] = ["id"]
    elif chosen:
        options["columns"] = [*chosen, "cost_estimated"]
    elif not raw:
        options["columns"] = listing.COLUMNS
    rows = catalog.list(**options)

    if raw:
        _print_raw(catalog, format, rows, chosen)
        return
    if not ids:
        _print_table(format, rows, chosen)
    elif rows:
        say("\n".join(row["id"] for row in rows))
    if not rows:
        note("No recording matches.")


def _print_raw(
    catalog: Catalog, format: str, rows: Sequence[listing.ListedRow], chosen: list[str]
) -> None:
    names = chosen or list(rows[0] if rows else catalog.schema("recording_summary")[0].columns)
    emit_records(format, names, rows)
    if "usd_total" in names and "cost_estimated" not in names:
        guessed = [
            row.get("id", f"row {n}") for n, row in enumerate(rows, 1) if row["cost_estimated"]
        ]
        if guessed:
            names_guessed = ", ".join(guessed)
            warn(f"the cost is an estimate for {names_guessed}; the column cost_estimated says so")


def _print_table(format: str, rows: Sequence[listing.ListedRow], chosen: list[str]) -> None:
    width = _terminal_width() if format == "table" else None
    left_out: list[str] = []
    if chosen:
        table = listing.chosen_table(rows, chosen)
    elif width:
        table, left_out = listing.fitted_table(rows, width)
    else:
        table = listing.default_table(rows)
    emit_rows(format, (), (), table)
    if left_out:
        note(f"No room for {', '.join(left_out)}; see --columns.")


def _terminal_width() -> int | None:
    """The width that $COLUMNS or the terminal gives. A pipe or a file has none."""
    with suppress(KeyError, ValueError):
        return max(0, int(os.environ["COLUMNS"]))
    with suppress(OSError, ValueError):
        return os.get_terminal_size(sys.stdout.fileno()).columns
    return None
