"""`demo`."""

import shlex

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import example, warn
from cyclotron_catalog.cli.output import say

_TOUR = (
    "list",
    "compare large small --disagreements 3",
    "trial run backlog --config engine=replay,recording=large-half,floor=0"
    " --config engine=replay,recording=small-half,floor=0 --config engine=replay,recording=large-half,floor=0.8",
)


@click.command(epilog=example("demo demo"))
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False))
@click.pass_context
def demo(ctx: click.Context, folder: str) -> None:
    """Make a catalog of synthetic runs in DIR, and show it."""
    from cyclotron_catalog.demo import fill

    fill(Catalog(folder, warn=warn))
    say(f"Everything in {folder} is synthetic.")
    for line in _TOUR:
        arguments = [*line.split(), "--catalog", folder]
        say(f"\n$ cyclotron-catalog {shlex.join(arguments)}")
        ctx.find_root().command.main(arguments, "cyclotron-catalog", standalone_mode=False)
