"""`compare`, and the flags that `stats` and `report` share with it."""

import shlex
from collections.abc import Callable, Iterable
from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import (
    Function,
    complete_benchmark,
    complete_id,
    example,
    exit_at_gate,
    format_option,
    stacked,
    warn,
    with_optional_catalog,
)
from cyclotron_catalog.cli.output import emit_result, note
from cyclotron_catalog.cli.reading import reading_options
from cyclotron_catalog.cli.wording import worded_result
from cyclotron_catalog.domain.metrics import METRICS
from cyclotron_catalog.errors import RefusedError
from cyclotron_catalog.presentation.blocks import Block, wrapped

scoring_options = stacked(
    click.option(
        "--cycles", metavar="FIRST:LAST", help="Only these cycles; either end may be empty."
    ),
    click.option("--corpus", type=click.Path(), help="Score against the run's corpus file."),
    click.option("--rescore", is_flag=True, help="The corpus may hold corrected labels."),
    click.option("--positive-label", help="The label that precision, recall and F1 are of."),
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
        "--metric",
        metavar="NAME",
        help=f"One of {', '.join(METRICS)}. [default: accuracy, unless balanced_accuracy objects]",
    ),
    click.option(
        "--vary", multiple=True, metavar="SETTING", help="A setting that the experiment varies."
    ),
    click.option("--force", is_flag=True, help="Compare different benchmarks anyway."),
    scoring_options,
)
slice_option = click.option(
    "--slice", metavar="FIELD", help="Split the stories by a column of theirs, or by gold."
)


def disagreements_option(default: int) -> Callable[[Function], Function]:
    help = "List the first N stories on which the final decisions differ."
    return click.option(
        "--disagreements", type=click.IntRange(0), default=default, metavar="N", help=help
    )


def fitted(format: str, blocks: Iterable[Block]) -> Iterable[Block]:
    """The blocks for this format. Only a terminal needs them narrowed."""
    return wrapped(blocks) if format == "table" else blocks


def in_this_catalog(message: str) -> str:
    """The message with the user's --catalog, if its last line is a command for them to paste."""
    folder = click.get_current_context().params["catalog"]
    if folder and message.rpartition("\n")[2].startswith("`"):
        return f"{message.removesuffix('`')} --catalog {shlex.quote(folder)}`"
    return message


@click.command(
    epilog=example(
        "compare old.csv new.csv",
        "compare new.csv --baseline old.csv --margin 2",
        "compare blank-start curated-start --vary starting_rubric --cycles 201:400",
    )
)
@comparison_options
@click.option(
    "--margin",
    type=float,
    metavar="POINTS",
    help="Gate: exit 0 if at most this much worse than --baseline, 3 if more, 4 if unclear.",
)
@slice_option
@disagreements_option(0)
@click.option("--details", is_flag=True, help="Show every pair, the raw answers and the windows.")
@format_option()
@reading_options
@with_optional_catalog
def compare(
    catalog: Catalog | None, ids: tuple[str, ...], format: str, details: bool, **options: Any
) -> None:
    """Test whether recordings or files differ, story by story.

    Each of IDS is a recording, or a file of predictions, which needs no catalog. Three or more
    are ranked, and their tests are corrected by Holm's method.
    """
    from cyclotron_catalog.analysis import asking
    from cyclotron_catalog.presentation.comparison import comparison
    from cyclotron_catalog.presentation.pairs import pair_rows

    if catalog:
        try:
            result = catalog.compare(*ids, **options)
        except RefusedError as error:
            raise RefusedError(in_this_catalog(str(error))) from None
    else:
        result = asking.compare(None, *ids, warn=warn, **options)
    for line in result.read_as:
        note(line)
    result = worded_result(result._replace(advice=list(map(in_this_catalog, result.advice))))
    emit_result(
        format, result, fitted(format, comparison(result, details=details)), pair_rows(result)
    )
    exit_at_gate(result.gate)
