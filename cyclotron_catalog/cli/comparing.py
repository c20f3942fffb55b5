"""`compare`, and the flags that `stats` and `report` share with it."""

from collections.abc import Callable
from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import (
    Function,
    complete_benchmark,
    complete_id,
    example,
    format_option,
    stacked,
    with_catalog,
)
from cyclotron_catalog.cli.output import emit_result
from cyclotron_catalog.presentation.comparison import comparison, pair_rows

scoring_options = stacked(
    click.option(
        "--cycles", metavar="FIRST:LAST", help="Only these cycles; either end may be empty."
    ),
    click.option(
        "--corpus", type=click.Path(), help="Score every story against the run's own corpus file."
    ),
)
comparison_options = stacked(
    click.argument("ids", nargs=-1, shell_complete=complete_id),
    click.option(
        "--benchmark",
        metavar="ID",
        shell_complete=complete_benchmark,
        help="Add all of this benchmark.",
    ),
    click.option(
        "--baseline",
        metavar="ID",
        shell_complete=complete_id,
        help="Test each against this one only.",
    ),
    click.option(
        "--vary",
        multiple=True,
        metavar="INPUT",
        help="A benchmark input that the experiment varies.",
    ),
    click.option("--force", is_flag=True, help="Compare different benchmarks anyway."),
    scoring_options,
)


def disagreements_option(default: int) -> Callable[[Function], Function]:
    help = "List the first N stories on which the final decisions differ."
    return click.option(
        "--disagreements", type=click.IntRange(0), default=default, metavar="N", help=help
    )


@click.command(
    epilog=example("compare blank-start curated-start --vary starting_rubric --cycles 201:400")
)
@comparison_options
@disagreements_option(0)
@format_option()
@with_catalog
def compare(catalog: Catalog, ids: tuple[str, ...], format: str, **options: Any) -> None:
    """Test whether recordings differ, story by story.

    Three or more are also ranked, and their tests are corrected by Holm's method.
    """
    result = catalog.compare(*ids, **options)
    emit_result(format, result, comparison(result), pair_rows(result))
