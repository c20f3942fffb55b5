import re
import sqlite3
import subprocess
import sys
import threading

import pytest
from released import copy_released
from support import edit_json
from trial_support import (
    NAME,
    add_rows,
    delete_index,
    in_the_index,
    synthetic,
    wait_until,
)

from cyclotron_catalog.errors import BusyError, NotFoundError, RefusedError
from cyclotron_catalog.trials import ledger, runner

pytestmark = pytest.mark.usefixtures("plug_ins")

PARROT = "engine=parrot"


@pytest.fixture
def trials(empty_catalog):
    add_rows(empty_catalog, synthetic(60, decided=20))
    empty_catalog.api.trials.save_settings(NAME, PARROT)
    return empty_catalog.api.trials


def test_a_second_run_is_refused_and_told_who_holds_the_slot(empty_catalog, trials):
    holder = trials.run_trial(NAME, queue=True)
    assert re.fullmatch(r"\d{8}-\d{6}-[0-9a-f]{6}", holder.id)
    assert f"the trial {holder.id} is queued" in empty_catalog.refused("worker", "run", NAME)
    with pytest.raises(BusyError, match=holder.id):
        trials.run_trial(NAME, queue=True)


def test_the_database_itself_refuses_a_second_live_row(empty_catalog, trials):
    trials.run_trial(NAME)
    trials.run_trial(NAME, queue=True)
    with pytest.raises(sqlite3.IntegrityError):
        in_the_index(
            empty_catalog, "UPDATE ledger SET status = 'running' WHERE status = 'succeeded'"
        )


def test_a_runner_takes_one_run_at_a_time_oldest_first(empty_catalog, trials):
    add_rows(empty_catalog, synthetic(30, decided=20), name="other")
    first = trials.run_trial("other", PARROT, queue=True)
    second = trials.run_worker(NAME, queue=True)
    assert first.id in empty_catalog.ok("runner", "--once")
    listed = [
        (row["id"], row["trial"], row["status"]) for row in empty_catalog.json("ledger", "list")
    ]
    assert listed == [(second.id, False, "queued"), (first.id, True, "succeeded")]
    assert (trials.run_next().result["decided"], trials.run_next()) == (40, None)
    assert [run.id for run in trials.ledger("other")] == [first.id]
    with pytest.raises(NotFoundError, match="did you mean other"):
        trials.ledger("ohter")


def test_a_cancelled_run_is_never_started_and_frees_the_slot(empty_catalog, trials):
    run = trials.run_worker(NAME, queue=True)
    assert "is cancelled" in empty_catalog.ok("ledger", "cancel", run.id)
    assert (trials.run_next(), trials.run(run.id).duration_ms) == (None, None)
    with pytest.raises(RefusedError, match="already ended"):
        trials.cancel(run.id)
    assert trials.run_worker(NAME).status == "succeeded"


def test_a_failure_is_recorded_once_with_a_fingerprint_of_its_kind(empty_catalog, trials):
    first, again, other = (
        trials.run_trial(NAME, f"engine=faulty,{f}") for f in ("", "status=429", "preset=wild")
    )
    assert (first.status, first.error, first.result) == (
        "failed",
        "ConnectionError: the host said 503",
        None,
    )
    assert first.error_fingerprint == again.error_fingerprint != other.error_fingerprint
    assert trials.run_next() is None
    done = empty_catalog.run("trial", "run", NAME, "--config", "engine=faulty")
    assert (done.returncode, "the host said 503" in done.stderr) == (1, True)


@pytest.mark.parametrize("preset", ["short", "wild", "exits"])
def test_an_engine_that_breaks_its_contract_fails_the_run_and_decides_nothing(
    empty_catalog, trials, preset
):
    trials.save_settings(NAME, f"engine=faulty,preset={preset}")
    assert trials.run_worker(NAME).status == "failed"
    assert trials.preview(NAME).pending == 40


KILLED_AT_A_TRANSACTION = """
import contextlib, os, sys
from cyclotron_catalog import Catalog
from cyclotron_catalog.index.session import Session

transaction = Session.transaction
left = int(sys.argv[2])

@contextlib.contextmanager
def counted(session):
    global left
    with transaction(session) as connection:
        yield connection
    left -= 1
    if not left:
        os._exit(9)

Session.transaction = counted
Catalog(sys.argv[1]).trials.run_worker("backlog")
"""


@pytest.mark.parametrize("transactions", [1, 2, 3])
def test_a_foreground_run_killed_as_it_starts_does_not_hold_the_slot(
    empty_catalog, trials, transactions
):
    argv = [sys.executable, "-c", KILLED_AT_A_TRANSACTION, empty_catalog.path, str(transactions)]
    assert subprocess.run(argv).returncode == 9
    rest = trials.run_worker(NAME)
    _, killed = trials.ledger()
    assert (killed.status, killed.done + rest.done) == ("interrupted", 40)


def test_the_ledger_can_be_listed_without_its_results(trials):
    run = trials.run_trial(NAME)
    assert trials.ledger() == [run]
    run.result = None
    assert trials.ledger(results=False) == [run]


def test_results_that_the_first_release_stored_print_whole(empty_catalog):
    released = copy_released(empty_catalog)
    finished = [run for run in released.api.trials.ledger() if run.result]
    (trial,) = [run for run in finished if run.trial]
    (work,) = [run for run in finished if not run.trial]
    before = released.files()
    shown = released.ok("ledger", "show", trial.id)
    for measured in trial.result["configurations"]:
        assert f"({measured['agreed']}/{measured['verdicts']}," in shown
        assert f"{measured['coverage']:.1%}" in shown
    assert "15 stories decided" in released.ok("ledger", "show", work.id)
    assert released.json("ledger", "show", trial.id)["result"] == trial.result
    assert released.files() == before


def test_the_first_releases_decisions_stand_and_its_queued_run_executes(empty_catalog):
    trials = copy_released(empty_catalog).api.trials
    assert trials.preview(NAME).pending == 0
    assert trials.run_next().status == "succeeded"


def test_the_last_run_skips_trials(trials):
    real = trials.run_worker(NAME)
    trials.run_trial(NAME)
    assert trials.collections()[0]["last_run"] == real.id


def test_deleting_the_index_loses_no_result(empty_catalog, trials):
    runs = [trials.run_trial(NAME), trials.run_worker(NAME)]
    delete_index(empty_catalog)
    assert (trials.ledger(), trials.preview(NAME).pending) == (runs[::-1], 0)


def test_a_rebuild_keeps_a_queued_run(empty_catalog, trials):
    run = trials.run_trial(NAME, queue=True)
    empty_catalog.api.reindex(rebuild=True)
    assert trials.run_next().id == run.id


@pytest.mark.parametrize(
    "damage",
    [
        lambda run: run["result"].pop("tests"),
        lambda run: run["result"]["configurations"][0].update(agreement="high"),
        lambda run: run["result"].update(configurations=[]),
        lambda run: run["request"].update(configurations="tfidf"),
        lambda run: run.update(status="running"),
        lambda run: run.update(trial=False),
    ],
)
def test_a_damaged_ledger_file_is_named_and_the_others_carry_on(empty_catalog, trials, damage):
    damaged = trials.run_trial(NAME)
    sound = trials.run_trial(NAME)
    edit_json(empty_catalog.path / "_ledger" / f"{damaged.id}.json", damage)
    assert trials.ledger() == [sound]
    assert damaged.id in empty_catalog.warnings[-1]


def test_ctrl_c_just_after_the_result_is_written_keeps_the_result(trials, monkeypatch):
    from cyclotron_catalog.store import journal

    def interrupted(*arguments):
        monkeypatch.undo()
        journal.commit(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(journal, "commit", interrupted)
    with pytest.raises(KeyboardInterrupt):
        trials.run_trial(NAME)
    assert [run.status for run in trials.ledger()] == ["succeeded"]


def test_the_heartbeat_renews_the_lease_while_an_engine_is_silent(
    empty_catalog, trials, monkeypatch
):
    assert (ledger.LEASE_S, runner.HEARTBEAT_S) == (60, 15)
    monkeypatch.setattr(runner, "HEARTBEAT_S", 0.05)
    trials.save_settings(NAME, f"engine=gated,gate={empty_catalog.folder}")
    worker = threading.Thread(target=trials.run_worker, args=[NAME])
    worker.start()
    try:
        wait_until((empty_catalog.folder / "waiting").exists)
        in_the_index(empty_catalog, "UPDATE ledger SET lease_expires = 0")
        wait_until(
            lambda: in_the_index(empty_catalog, "SELECT 1 FROM ledger WHERE lease_expires > 0")
        )
        assert trials.ledger()[0].status == "running"
    finally:
        (empty_catalog.folder / "open").touch()
        worker.join()
    assert trials.ledger()[0].status == "succeeded"
