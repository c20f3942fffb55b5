"""`stats`."""

from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.comparing import fitted, in_this_catalog, scoring_options, slice_option
from cyclotron_catalog.cli.options import (
    example,
    format_option,
    id_argument,
    warn,
    with_optional_catalog,
)
from cyclotron_catalog.cli.output import emit_result, note
from cyclotron_catalog.cli.reading import reading_options
from cyclotron_catalog.cli.wording import worded_result


@click.command(
    epilog=example(
        "stats answers.csv --slice topic", "stats blank-start --cycles 201: --target 0.9"
    )
)
@id_argument
@scoring_options
@slice_option
@click.option(
    "--target",
    type=float,
    metavar="FRACTION",
    help="Find the lowest threshold of confidence that keeps this accuracy.",
)
@click.option("--details", is_flag=True, help="Show reliability, routing and every label.")
@format_option()
@reading_options
@with_optional_catalog
def stats(catalog: Catalog | None, id: str, format: str, details: bool, **options: Any) -> None:
    """Show the scores and calibration of one recording or file.

    ID is a recording, or a file of predictions, which needs no catalog.
    """
    from cyclotron_catalog.analysis import asking
    from cyclotron_catalog.presentation.statistics import statistics

    if catalog:
        result = catalog.stats(id, **options)
    else:
        result = asking.stats(None, id, warn=warn, **options)
    for line in result.read_as:
        note(line)
    result = worded_result(result._replace(advice=list(map(in_this_catalog, result.advice))))
    emit_result(format, result, fitted(format, statistics(result, details=details)))
