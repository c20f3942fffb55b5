"""The ledger's runs, in words and tables."""

from collections.abc import Iterator, Sequence

from cyclotron_catalog.domain.trials import Run
from cyclotron_catalog.presentation.blocks import MISSING, Block, Table
from cyclotron_catalog.presentation.trials import configuration, duration, trial_blocks


def ledger_table(runs: Sequence[Run]) -> Table:
    """A row for each run."""
    rows = [
        [run.id, run.kind, run.collection, run.trigger, run.status, progress(run), took(run)]
        for run in runs
    ]
    headings = ["id", "kind", "collection", "trigger", "status", "progress", "took"]
    return Table("", headings, rows, "<<<<<>")


def progress(run: Run) -> str:
    return MISSING if run.total is None else f"{run.done}/{run.total}"


def took(run: Run) -> str:
    return duration(None if run.duration_ms is None else run.duration_ms / 1000)


def activity(run: Run) -> str:
    """Say what a live run is doing."""
    if run.status == "queued":
        return "Waiting for its turn: runs execute one at a time."
    if run.cancel_requested:
        return "Stopping after this batch."
    return _how_far(run) if run.total is not None else "Loading."


def run_blocks(run: Run) -> Iterator[Block]:
    """All that is known of a run, for the terminal, with its conclusion first."""
    if run.result:
        yield from outcome(run)
        hint = f"\nTo choose configuration N: `trial use {run.id} N`." if run.trial else ""
        yield run.heading + hint
        return
    yield run.heading
    if run.status == "queued":
        yield "It waits for `runner`."
    elif run.status == "running":
        yield activity(run)
    yield from outcome(run)


def outcome(run: Run) -> Iterator[Block]:
    """A run's result or, if it has none, how far it got and under which settings."""
    if run.trial_result:
        yield from trial_blocks(run.trial_result)
    elif done := run.worker_result:
        yield (
            f"{done['decided']} stories decided under {configuration(done['settings'])}; "
            f"it abstained on {done['abstained']}, which go to the review queue."
        )
    else:
        if run.error:
            mark = f" (fingerprint {run.error_fingerprint})" if run.error_fingerprint else ""
            yield run.error + mark
        if run.finished_at:
            yield _left_unfinished(run)
        asked = run.request.get("configurations", [])
        yield "\n".join(f"Settings: {configuration(settings)}" for settings in asked)


def _left_unfinished(run: Run) -> str:
    if not run.started_at:
        return "It never started."
    if not run.done:
        return "It gave no answer." if run.trial else "It decided no story."
    if run.trial:
        return f"{_how_far(run)} A trial that stops early has no result."
    return f"{_how_far(run)} Those decisions are kept, and the next run decides the rest."


def _how_far(run: Run) -> str:
    of_total = "" if run.total is None else f" of {run.total}"
    return f"{run.done}{of_total} {'answers given' if run.trial else 'stories decided'}."
