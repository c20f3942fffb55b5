"""`list`."""

from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import (
    complete_benchmark,
    complete_tag,
    example,
    format_option,
    warn,
    with_catalog,
)
from cyclotron_catalog.cli.output import emit_records, emit_rows, note
from cyclotron_catalog.domain.names import STATUSES
from cyclotron_catalog.index.adhoc import TIME_LIMIT_S
from cyclotron_catalog.index.queries import canonical, terms
from cyclotron_catalog.presentation import listing

time_limit_option = click.option(
    "--time-limit",
    "time_limit_s",
    type=click.FloatRange(0, min_open=True),
    default=TIME_LIMIT_S,
    metavar="SECONDS",
    help=f"Stop the query after this long. [default: {TIME_LIMIT_S:g}]",
)


@click.command(
    "list",
    epilog=example("list --tag jev --where 'usd_total < 1' --sort final_window:desc --limit 10"),
)
@click.option(
    "--status",
    type=click.Choice(STATUSES, case_sensitive=False),
    help="Only those with this status.",
)
@click.option(
    "--tag", "tags", multiple=True, shell_complete=complete_tag, help="Repeatable; all must match."
)
@click.option("--model", help="Only those of this decision model.")
@click.option(
    "--benchmark",
    metavar="ID",
    shell_complete=complete_benchmark,
    help="Only those of this benchmark.",
)
@click.option("--featured", is_flag=True, help="Only the featured recording.")
@click.option("--since", metavar="YYYY-MM-DD", help="Only those created on or after this day.")
@click.option("--search", help="Each word must occur in the title, summary, notices or tags.")
@click.option("--where", metavar="EXPR", help="SQL over the columns of recording_summary.")
@click.option(
    "--sort", multiple=True, metavar="COLUMN[:desc]", help="Repeatable. Missing values come last."
)
@click.option("--limit", type=click.IntRange(0, 2**62), metavar="N", help="At most this many.")
@click.option(
    "--columns",
    metavar="A,B,C",
    help="The columns to print; `schema recording_summary` lists them.",
)
@time_limit_option
@format_option()
@with_catalog
def list_recordings(catalog: Catalog, columns: str | None, format: str, **filters: Any) -> None:
    """List, filter and sort the recordings.

    JSON and CSV hold every column, with raw values, unless --columns chooses some.
    """
    chosen = list(dict.fromkeys(map(canonical, terms(columns or ""))))
    raw = format in ("json", "csv")
    rows = catalog.list(
        columns=[*chosen, "cost_estimated"] if chosen else None if raw else listing.COLUMNS,
        **filters,
    )
    if raw:
        names = chosen or (
            list(rows[0]) if rows else list(catalog.schema("recording_summary")[0].columns)
        )
        emit_records(format, names, rows)
        if (
            "usd_total" in names
            and "cost_estimated" not in names
            and any(row["cost_estimated"] for row in rows)
        ):
            guessed = [
                row.get("id", f"row {n}") for n, row in enumerate(rows, 1) if row["cost_estimated"]
            ]
            warn(
                f"the cost is an estimate for {', '.join(guessed)}; the column cost_estimated says so"
            )
    else:
        emit_rows(
            format,
            (),
            (),
            listing.chosen_table(rows, chosen) if chosen else listing.default_table(rows),
        )
        if not rows:
            note("No recording matches.")
