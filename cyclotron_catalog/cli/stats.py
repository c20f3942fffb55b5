"""`stats`."""

from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.comparing import scoring_options
from cyclotron_catalog.cli.options import (
    example,
    format_option,
    id_argument,
    with_catalog,
)
from cyclotron_catalog.cli.output import emit_result


@click.command(epilog=example("stats blank-start --cycles 201:400"))
@id_argument
@scoring_options
@format_option()
@with_catalog
def stats(catalog: Catalog, id: str, format: str, **options: Any) -> None:
    """Show one recording's scores, calibration and routing."""
    from cyclotron_catalog.presentation.statistics import statistics

    result = catalog.stats(id, **options)
    emit_result(format, result, statistics(result))
