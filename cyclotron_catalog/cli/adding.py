"""`add` and `upgrade`."""

from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.drafts import announce, draft_options
from cyclotron_catalog.cli.options import example, id_argument, with_catalog
from cyclotron_catalog.cli.output import say
from cyclotron_catalog.domain.names import DEFAULT_WINDOW


@click.command(
    epilog=example(
        'add runs/first --id blank-start --title "Blank start" --summary "It learns the rubric." \\\n'
        "      --corpus-manifest manifest.json --corpus corpus.jsonl --cycles 280 --catalog recordings"
    )
)
@click.argument("run_dir", type=click.Path())
@draft_options
@click.option(
    "--corpus-manifest", required=True, type=click.Path(), help="The corpus's manifest (JSON)."
)
@click.option(
    "--corpus",
    required=True,
    type=click.Path(),
    help="The stories that the run decided (JSON Lines).",
)
@click.option("--mode", help="The mode folder. [default: the only one, else all]")
@click.option(
    "--cycles",
    type=int,
    help="Keep the first N, a multiple of the window. [default: the whole run]",
)
@click.option(
    "--window-size", type=int, default=DEFAULT_WINDOW, show_default=True, help="Cycles in a window."
)
@click.option(
    "--decision-model-price", metavar="MODEL", help="Bill the decision model as this model."
)
@click.option("--optimizer-price", metavar="MODEL", help="Bill the optimizer as this model.")
@click.option("--prices", type=click.Path(), help="A TOML file of more prices.")
@click.option("--engine-commit", metavar="SHA", help="[default: the one in protocol.json]")
@with_catalog
def add(catalog: Catalog, run_dir: str, **options: Any) -> None:
    """Record a run directory as a draft."""
    announce(catalog.add(run_dir, **options))


@click.command(epilog=example("upgrade blank-start --run-dir runs/first"))
@id_argument
@click.option(
    "--run-dir", type=click.Path(), help="The recording's run. [default: the one that it names]"
)
@with_catalog
def upgrade(catalog: Catalog, id: str, run_dir: str | None) -> None:
    """Give an old recording what `compare` needs."""
    say(f"upgraded {id}" if catalog.upgrade(id, run_dir=run_dir) else f"{id} is up to date")
