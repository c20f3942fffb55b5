"""`ledger` and `runner`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import TYPE_CHECKING

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import example, format_option, limit_option, with_catalog
from cyclotron_catalog.cli.output import emit_result, emit_rows, note, say
from cyclotron_catalog.cli.wording import worded

if TYPE_CHECKING:
    from cyclotron_catalog.domain.trials import Run

_COLUMNS = (
    "id",
    "worker",
    "collection",
    "trial",
    "trigger",
    "status",
    "created_at",
    "duration_ms",
    "done",
    "total",
)


def emit_run(run: "Run", format: str) -> None:
    """Print a run. A trial's CSV has a row for each configuration."""
    from msgspec import to_builtins

    from cyclotron_catalog.presentation.ledger import run_blocks

    blocks = (worded(block) if isinstance(block, str) else block for block in run_blocks(run))
    records = run.trial_result["configurations"] if run.trial_result else None
    emit_result(format, to_builtins(run), blocks, records)


@contextmanager
def cancellable() -> Iterator[None]:
    """Ctrl-C, or a polite kill, cancels the run that is executing."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        note("\nStopped. A run that was executing is recorded as cancelled.")
        raise click.exceptions.Exit(130) from None


@click.group(epilog=example("ledger list"))
def ledger() -> None:
    """Follow and cancel trials and worker runs."""


@ledger.command("list", epilog=example("ledger list backlog --limit 5"))
@click.argument("collection", required=False)
@limit_option("Only the newest N.")
@format_option()
@with_catalog
def list_runs(catalog: Catalog, collection: str | None, limit: int | None, format: str) -> None:
    """List the runs, newest first."""
    from cyclotron_catalog.presentation.ledger import ledger_table

    runs = catalog.trials.ledger(collection, limit=limit, results=False)
    rows = map(attrgetter(*_COLUMNS), runs)
    emit_rows(format, _COLUMNS, rows, ledger_table(runs))


@ledger.command("show", epilog=example("ledger show 20270102-093000-4f2a1c --format json"))
@click.argument("run_id", metavar="RUN")
@format_option()
@with_catalog
def show_run(catalog: Catalog, run_id: str, format: str) -> None:
    """Show a run, with its result."""
    emit_run(catalog.trials.run(run_id), format)


@ledger.command(epilog=example("ledger cancel 20270102-093000-4f2a1c"))
@click.argument("run_id", metavar="RUN")
@with_catalog
def cancel(catalog: Catalog, run_id: str) -> None:
    """Cancel a queued run, or stop a running one after its batch."""
    run = catalog.trials.cancel(run_id)
    if run.status == "cancelled":
        say(f"{run.id} is cancelled")
    else:
        say(f"{run.id} will stop after its current batch")


@click.command(epilog=example("runner --once"))
@click.option(
    "--once", is_flag=True, help="Execute the oldest queued run, if there is one, and exit."
)
@with_catalog
def runner(catalog: Catalog, once: bool) -> None:
    """Execute queued runs, one at a time."""
    with cancellable():
        if not once:
            catalog.trials.run_forever(lambda message: note(worded(message)))
        run = catalog.trials.run_next()
        say(worded(run.ending) if run else "No queued run can start.")
