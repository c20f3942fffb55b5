"""`report` and `serve`, which need the extra [web]."""

from typing import Any

import click

from cyclotron_catalog.catalog import PORT, Catalog
from cyclotron_catalog.cli.comparing import comparison_options
from cyclotron_catalog.cli.ledger import cancellable
from cyclotron_catalog.cli.listing import filter_options
from cyclotron_catalog.cli.options import example, with_catalog
from cyclotron_catalog.cli.output import note, say
from cyclotron_catalog.cli.replicates import arm_options


def _each_flag_once(command: click.Command) -> click.Command:
    """Keep the first of each flag. Both `compare` and the filters of `list` have --benchmark."""
    first: dict[str | None, click.Parameter] = {}
    for parameter in command.params:
        first.setdefault(parameter.name, parameter)
    command.params = list(first.values())
    return command


@_each_flag_once
@click.command(
    epilog=example(
        "report blank-start curated-start --vary starting_rubric --output starts.html",
        "report --arms --tag sweep --by decision_model --output sweep.html",
    )
)
@click.option(
    "--output", "-o", required=True, type=click.Path(dir_okay=False), help="The HTML file to write."
)
@comparison_options
@click.option(
    "--margin",
    type=float,
    metavar="POINTS",
    help="Give the verdict of the gate against --baseline. The exit status is not changed.",
)
@click.option(
    "--disagreements",
    type=click.IntRange(0),
    metavar="N",
    help="List the first N stories on which the final decisions differ. [default: 50]",
)
@click.option(
    "--arms",
    is_flag=True,
    help="Report the table of arms, taking IDS as the sets of `replicates`, and its metrics. "
    "Each flag below implies this.",
)
@arm_options
@filter_options
@with_catalog
def report(catalog: Catalog, ids: tuple[str, ...], output: str, **options: Any) -> None:
    """Write one self-contained page with plots, to share.

    One recording is described. Several are compared, as by `compare`.
    """
    catalog.report(*ids, output=output, **options)
    say(f"wrote {output}")


@click.command(epilog=example("serve --port 8700"))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=PORT,
    show_default=True,
    help="0 takes a free one.",
)
@with_catalog
def serve(catalog: Catalog, port: int) -> None:
    """Serve the panel on 127.0.0.1, and execute its queued runs."""
    with cancellable():
        catalog.serve(port, tell=note)
