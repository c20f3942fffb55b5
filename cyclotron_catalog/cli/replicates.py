"""`replicates`."""

from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import (
    complete_set,
    example,
    format_option,
    with_catalog,
)
from cyclotron_catalog.cli.output import emit_result
from cyclotron_catalog.domain.names import RUN_METRICS


@click.command(epilog=example("replicates blank-start curated-start"))
@click.argument("a", metavar="SET", shell_complete=complete_set)
@click.argument("b", metavar="[SET]", required=False, shell_complete=complete_set)
@click.option(
    "--metric",
    type=click.Choice(RUN_METRICS),
    help=f"A run's value. [default: {RUN_METRICS[0]}; accuracy for imports]",
)
@click.option(
    "--seed", type=int, default=0, help="Seeds the sampling when there are too many splits to try."
)
@format_option()
@with_catalog
def replicates(catalog: Catalog, a: str, b: str | None, format: str, **options: Any) -> None:
    """Summarise repeated runs, or test two sets of them.

    A SET is a name given to `add --replicate-of`, or a tag. The run is the unit, so this compares setups.
    """
    from cyclotron_catalog.presentation.replicates import replicates as described

    result = catalog.replicates(a, b, **options)
    emit_result(format, result, described(result))
