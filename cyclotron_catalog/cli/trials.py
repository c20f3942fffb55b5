"""`trial` and `worker`."""

from typing import TYPE_CHECKING, Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.ledger import cancellable, emit_run
from cyclotron_catalog.cli.options import example, format_option, stacked, with_catalog
from cyclotron_catalog.cli.output import emit_result
from cyclotron_catalog.cli.wording import worded
from cyclotron_catalog.domain.names import DEFAULT_MAX_VERDICTS, DEFAULT_SAMPLE
from cyclotron_catalog.errors import CatalogError

if TYPE_CHECKING:
    from cyclotron_catalog.domain.trials import Run
    from cyclotron_catalog.trials.worker import Preview

_CONFIG = "engine=tfidf,preset=words,columns=title+text,floor=0.6"
_run_options = stacked(
    click.option("--queue", is_flag=True, help="Leave the run for `runner`."),
    format_option(),
)


def _emit_outcome(run: "Run", format: str) -> None:
    emit_run(run, format)
    if run.status not in ("succeeded", "queued"):
        raise CatalogError(run.ending)


def _emit_preview(preview: "Preview", format: str) -> None:
    from cyclotron_catalog.presentation.trials import configuration

    unsaved = "" if preview.saved else " (not saved)"
    lines = [
        f"settings of {preview.collection}{unsaved}: {configuration(preview.settings)}",
        f"pending: {preview.pending}",
    ]
    if preview.outdated:
        lines.append(
            f"from a fit on older verdicts: {preview.outdated} (`worker run --refit` redoes them)"
        )
    if preview.lacking:
        lines.append(f"undecided, but these settings cannot read them: {preview.lacking}")
    if preview.obstacle:
        lines.append(f"the worker cannot run yet: {worded(preview.obstacle)}")
    emit_result(format, preview, ["\n".join(lines)])


@click.group(epilog=example("trial run backlog --config preset=words --config preset=chars"))
def trial() -> None:
    """Measure configurations on decisions already recorded."""


@trial.command(
    "run", epilog=example(f"trial run backlog --config {_CONFIG} --config preset=chars,floor=0.6")
)
@click.argument("name")
@click.option("--config", "configs", multiple=True, help=f"Repeatable, as in {_CONFIG}.")
@click.option(
    "--sample",
    type=int,
    default=DEFAULT_SAMPLE,
    show_default=True,
    help="Undecided stories to draw.",
)
@click.option(
    "--max-verdicts",
    type=int,
    default=DEFAULT_MAX_VERDICTS,
    show_default=True,
    help="Verdicts to score.",
)
@click.option(
    "--seed", type=int, default=0, show_default=True, help="Seeds the draw and the folds."
)
@click.option(
    "--target",
    type=float,
    metavar="SHARE",
    help="Find the lowest floor that keeps this agreement among the answered, such as 0.95.",
)
@_run_options
@with_catalog
def run_trial(catalog: Catalog, name: str, format: str, **options: Any) -> None:
    """Measure configurations on the collection NAME. No decision is written.

    Each field comes from --config, else the saved settings, else the default.
    """
    with cancellable():
        _emit_outcome(catalog.trials.run_trial(name, trigger="cli", **options), format)


@trial.command(epilog=example("trial use 20270102-093000-4f2a1c 2"))
@click.argument("run_id", metavar="RUN")
@click.argument("number", metavar="N", type=int)
@format_option()
@with_catalog
def use(catalog: Catalog, run_id: str, number: int, format: str) -> None:
    """Save a trial's configuration N as the collection's settings."""
    _emit_preview(catalog.trials.use(run_id, number), format)


@click.group(epilog=example("worker run backlog"))
def worker() -> None:
    """Decide a collection's pending stories."""


@worker.command(epilog=example("worker settings backlog --config floor=0.7"))
@click.argument("name")
@click.option("--config", help="The fields to change.")
@format_option()
@with_catalog
def settings(catalog: Catalog, name: str, config: str | None, format: str) -> None:
    """Show or set a collection's settings."""
    if config:
        _emit_preview(catalog.trials.save_settings(name, config), format)
    else:
        _emit_preview(catalog.trials.preview(name), format)


@worker.command(epilog=example("worker preview backlog --config preset=chars"))
@click.argument("name")
@click.option("--config", help="Fields that differ from the saved settings.")
@format_option()
@with_catalog
def preview(catalog: Catalog, name: str, config: str | None, format: str) -> None:
    """Count the pending stories, and write nothing."""
    _emit_preview(catalog.trials.preview(name, config), format)


@worker.command("run", epilog=example("worker run backlog --refit"))
@click.argument("name")
@click.option("--refit", is_flag=True, help="Also redo the decisions from a fit on older verdicts.")
@_run_options
@with_catalog
def run_worker(catalog: Catalog, name: str, format: str, **options: Any) -> None:
    """Decide the pending stories under the saved settings."""
    with cancellable():
        _emit_outcome(catalog.trials.run_worker(name, trigger="cli", **options), format)
