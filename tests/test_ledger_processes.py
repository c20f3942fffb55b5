"""Real workers, held between two batches, and then killed, cancelled or robbed of their lease."""

import signal
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from trial_support import (
    NAME,
    add_rows,
    decisions,
    delete_index,
    in_the_index,
    started,
    synthetic,
    wait_until,
    work,
)

from cyclotron_catalog import Catalog
from cyclotron_catalog.errors import BusyError

pytestmark = pytest.mark.usefixtures("plug_ins")

UNDECIDED = 400


@pytest.fixture
def gated(empty_catalog):
    add_rows(empty_catalog, synthetic(20 + UNDECIDED, decided=20))
    empty_catalog.api.trials.save_settings(NAME, f"engine=gated,gate={empty_catalog.folder}")
    return empty_catalog


@pytest.fixture
def worker(gated):
    """A `worker run` that has saved one batch, and waits inside the engine."""
    with started(gated, "worker", "run", NAME) as process:
        wait_until((gated.folder / "waiting").exists)
        yield process


def let_go(workspace, process):
    (workspace.folder / "open").touch()
    _, errors = process.communicate(timeout=60)
    assert "Traceback" not in errors
    return process.returncode, errors


def statuses(workspace):
    return [run.status for run in workspace.api.trials.ledger()]


def test_a_killed_run_is_closed_as_interrupted_and_the_next_decides_only_the_rest(gated, worker):
    worker.kill()
    let_go(gated, worker)
    saved = len(decisions(gated))
    assert 0 < saved < UNDECIDED
    assert work(gated)["decided"] == UNDECIDED - saved
    assert statuses(gated) == ["succeeded", "interrupted"]
    assert gated.rows("SELECT count(*) FROM decision_log") == [(UNDECIDED,)]


def test_an_interrupted_run_counts_what_it_saved_and_ends_at_its_last_heartbeat(gated, worker):
    worker.kill()
    let_go(gated, worker)
    killed = datetime.now(UTC)
    in_the_index(gated, "UPDATE ledger SET done = 1")  # as if killed before counting its batch
    time.sleep(0.05)
    (run,) = gated.api.trials.ledger()
    assert (run.status, run.done, run.total) == ("interrupted", len(decisions(gated)), UNDECIDED)
    assert run.started_at < run.finished_at < killed.isoformat()
    shown = gated.ok("ledger", "show", run.id)
    assert f"{run.done} of {UNDECIDED} stories decided" in shown
    assert "engine=gated" in shown


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_and_a_polite_kill_cancel_the_run_and_keep_its_decisions(gated, worker, sent):
    worker.send_signal(sent)
    assert worker.wait(60) == 130
    (run,) = gated.api.trials.ledger()
    assert (run.status, run.done, run.total) == ("cancelled", len(decisions(gated)), UNDECIDED)
    assert run.done > 0


def test_a_cancellation_stops_the_run_after_its_batch(gated, worker):
    saved = len(decisions(gated))
    assert gated.api.trials.cancel(gated.api.trials.ledger()[0].id).status == "running"
    assert let_go(gated, worker)[0] == 1
    assert statuses(gated) == ["cancelled"]
    assert saved < len(decisions(gated)) < UNDECIDED


def test_a_runner_that_lost_its_lease_writes_nothing_more(gated, worker):
    in_the_index(gated, "UPDATE ledger SET lease_expires = 0")
    assert statuses(gated) == ["interrupted"]
    with pytest.raises(BusyError, match=f"process {worker.pid}"):
        gated.api.trials.run_worker(NAME)
    before = gated.files()
    code, errors = let_go(gated, worker)
    assert (code, "lost its lease" in errors, gated.files()) == (1, True, before)


def test_a_second_index_gives_no_second_slot(gated, worker):
    other = Catalog(gated.path, index=gated.folder / "second.sqlite3").trials
    with pytest.raises(BusyError, match=gated.api.trials.ledger()[0].id):
        other.run_worker(NAME)
    assert let_go(gated, worker)[0] == 0
    assert ([run.status for run in other.ledger()], other.preview(NAME).pending) == (
        ["succeeded"],
        0,
    )


@pytest.mark.parametrize(
    "upset",
    [delete_index, lambda workspace: workspace.api.reindex(rebuild=True)],
    ids=["delete", "rebuild"],
)
def test_a_running_worker_outlives_its_index_and_keeps_its_slot(gated, worker, upset):
    upset(gated)
    with pytest.raises(BusyError):
        gated.api.trials.run_worker(NAME)
    assert let_go(gated, worker)[0] == 0
    assert (statuses(gated), len(decisions(gated))) == (["succeeded"], UNDECIDED)


def test_a_runner_goes_on_after_a_failure_and_ctrl_c_cancels_its_trial(gated):
    trials = gated.api.trials
    with started(gated, "runner") as runner:
        trials.run_trial(NAME, "engine=faulty", queue=True)
        wait_until(lambda: statuses(gated) == ["failed"])
        trials.run_trial(NAME, queue=True)
        wait_until((gated.folder / "waiting").exists)
        runner.send_signal(signal.SIGINT)
        assert runner.wait(60) == 130
    assert [(run.status, run.result) for run in trials.ledger()] == [
        ("cancelled", None),
        ("failed", None),
    ]


@pytest.mark.parametrize("cancelled", [False, True])
def test_an_ended_run_leaves_all_its_decisions_in_the_index_for_other_tools(
    gated, worker, cancelled
):
    if cancelled:
        gated.api.trials.cancel(gated.api.trials.live_runs()[0].id)
    let_go(gated, worker)
    files = gated.path.glob("_collections/*/decisions/*.jsonl")
    saved = sum(len(file.read_bytes().splitlines()) for file in files)
    with closing(sqlite3.connect(gated.api.index.index_path)) as db:
        counts = db.execute(
            "SELECT count(*) FROM decisions UNION ALL "
            "SELECT count(*) FROM standings WHERE state != 'person'"
        ).fetchall()
    assert counts == [(saved,), (saved,)]
    assert (saved < UNDECIDED) == cancelled
