"""`demo`."""

import shlex

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import example, warn
from cyclotron_catalog.cli.output import say

_TOUR = {
    "Which model is best? A sweep ran each of three four times.": [
        *("replicates", "--tag", "sweep", "--cycles", "141:"),
    ],
    "What did half a review let slip? Every story is scored, reviewed or not.": [
        "sql",
        "SELECT window, caught, slipped FROM window_summary WHERE recording_id = 'large-half'",
    ],
}


@click.command(epilog=example("demo demo"))
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False))
@click.pass_context
def demo(ctx: click.Context, folder: str) -> None:
    """Make a catalog of synthetic runs in DIR, and give a short tour."""
    from cyclotron_catalog.demo import fill

    catalog = Catalog(folder, warn=warn)
    fill(catalog)
    say(f"{folder} is a catalog of {len(catalog.list(columns=['id']))} synthetic recordings.")
    for question, words in _TOUR.items():
        arguments = [*words, "--catalog", folder]
        say(f"\n# {question}\n$ {_typed(arguments)}")
        ctx.find_root().command.main(arguments, "cyclotron-catalog", standalone_mode=False)

    say("\nTry next:")
    for arguments in [
        ["compare", f"{folder}/_files/old.csv", f"{folder}/_files/new.csv"],
        ["list", "--catalog", folder],
        ["stats", "large-half", "--slice", "gold", "--catalog", folder],
    ]:
        say(f"  {_typed(arguments)}")


def _typed(arguments: list[str]) -> str:
    """The command as a shell takes it. A query of our own is safe between double quotes."""
    words = [f'"{word}"' if word.startswith("SELECT ") else shlex.quote(word) for word in arguments]
    return " ".join(["cyclotron-catalog", *words])
