"""`add` and `upgrade`."""

from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.drafts import announce, draft_options
from cyclotron_catalog.cli.options import complete_id, example, with_catalog
from cyclotron_catalog.cli.output import note, say
from cyclotron_catalog.domain.names import DEFAULT_WINDOW
from cyclotron_catalog.errors import InputError, bullets

_keep_column = click.option(
    "--keep-column",
    "keep_columns",
    multiple=True,
    metavar="COLUMN",
    help="Keep a column of the corpus that would be left out; repeatable.",
)


@click.command(
    epilog=example(
        "add runs/first --corpus-manifest manifest.json --corpus corpus.jsonl --id blank-start",
        "add sweep --corpus-manifest manifest.json --corpus corpus.jsonl --replicate-of blank",
    )
)
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=click.Path(readable=False))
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
@_keep_column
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
@click.option("--engine-commit", metavar="SHA", help="[default: the one that the run names]")
@with_catalog
def add(catalog: Catalog, runs: tuple[str, ...], **options: Any) -> None:
    """Record runs as drafts.

    RUN is a run's directory, the folder of one of its modes, or a folder of runs. A run that the
    catalog already holds is skipped. One that fails is named, and does not stop the rest.
    """
    sweep = catalog.add_runs(*runs, **options)
    total = sum(map(len, sweep))
    if total > 1:
        say(sweep.headline)
    for document in sweep.added:
        announce(document)
    for run, id in sweep.skipped.items():
        say(f"skipped {run}: it is already in the catalog, as {id}")
    if len(sweep.skipped) == total:
        note("Nothing was changed. To record a run again, as with other flags, give --replace.")
    if sweep.failed and total == 1:
        raise InputError(*sweep.failed.values())
    if sweep.failed:
        reasons = [f"{run}: {reason}" for run, reason in sweep.failed.items()]
        raise InputError(bullets("these runs were not added", reasons))


@click.command(
    epilog=example(
        "upgrade --all --corpus corpus.jsonl", "upgrade blank-start --run-dir runs/first"
    )
)
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=complete_id)
@click.option("--all", is_flag=True, help="Upgrade every recording.")
@click.option(
    "--corpus",
    multiple=True,
    type=click.Path(),
    help="A corpus, which each recording of it finds by its hash; repeatable.",
)
@_keep_column
@click.option(
    "--run-dir", type=click.Path(), help="The recording's run. [default: the one that it names]"
)
@with_catalog
def upgrade(catalog: Catalog, ids: tuple[str, ...], **options: Any) -> None:
    """Give older recordings their labels, fields, rubrics and settings."""
    catalog.upgrade(*ids, on_done=_announce_upgrade, **options)


def _announce_upgrade(id: str, changed: bool) -> None:
    say(f"upgraded {id}" if changed else f"{id} is up to date")
