"""`replicates`."""

from typing import Any

import click

from cyclotron_catalog.analysis.arms.results import ARM_METRICS, COLUMNS
from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.comparing import fitted
from cyclotron_catalog.cli.listing import filter_options
from cyclotron_catalog.cli.options import (
    complete_id,
    complete_set,
    example,
    exit_at_gate,
    format_option,
    stacked,
    with_catalog,
)
from cyclotron_catalog.cli.output import emit_result
from cyclotron_catalog.cli.wording import worded_result

arm_options = stacked(
    click.option(
        "--setup-of",
        multiple=True,
        metavar="ID",
        shell_complete=complete_id,
        help="All the runs of this recording's setup. Repeatable.",
    ),
    click.option(
        "--by",
        multiple=True,
        metavar="NAME",
        help="Make an arm for each value of this setting, or column of recording_summary. "
        "Repeatable. [default: the whole setup]",
    ),
    click.option(
        "--columns",
        multiple=True,
        metavar="A,B,C",
        help=f"Further columns: {', '.join(COLUMNS)}.",
    ),
)
"""The flags that only a table of arms has."""


@click.command(
    epilog=example(
        "replicates blank-start curated-start --vary starting_rubric",
        "replicates --tag sweep --by decision_model --cycles 141: --columns recall,dollars",
    )
)
@click.argument("sets", metavar="[SET]...", nargs=-1, shell_complete=complete_set)
@arm_options
@click.option(
    "--metric",
    metavar="NAME",
    help=f"One of {', '.join(ARM_METRICS)}. "
    "[default: the first; accuracy for imports, or with --cycles]",
)
@click.option("--positive-label", metavar="LABEL", help="Whose precision, recall and F1 to give.")
@click.option("--cycles", metavar="FIRST:LAST", help="Only these cycles; either end may be empty.")
@click.option(
    "--baseline",
    metavar="ARM",
    shell_complete=complete_set,
    help="Test against this arm, or that of this recording. [default: the leader]",
)
@click.option(
    "--margin",
    type=float,
    metavar="POINTS",
    help="Gate: exit with 0 if no arm is worse than the baseline by more, 3 if one is, else 4.",
)
@click.option("--vary", multiple=True, metavar="SETTING", help="A setting that may differ.")
@click.option("--force", is_flag=True, help="Go ahead whatever differs.")
@filter_options
@format_option()
@with_catalog
def replicates(catalog: Catalog, sets: tuple[str, ...], format: str, **options: Any) -> None:
    """Compare setups over their repeated runs, with a row for each.

    A SET is a name given to `add --replicate-of`, or a tag. Without one, the recordings that pass
    the filters are grouped by their setup.
    """
    from cyclotron_catalog.presentation.replicates import arm_records
    from cyclotron_catalog.presentation.replicates import replicates as described

    result = worded_result(catalog.replicates(*sets, **options))
    emit_result(format, result, fitted(format, described(result)), arm_records(result))
    exit_at_gate(result.gate)
