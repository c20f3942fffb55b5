import re
import sqlite3
import threading

import pytest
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
    first, second = (
        trials.run_trial("other", PARROT, queue=True),
        trials.run_worker(NAME, queue=True),
    )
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
        lambda run: run.update(status="running"),
        lambda run: run.update(trial=False),
    ],
)
def test_a_damaged_ledger_file_is_named_and_the_others_carry_on(empty_catalog, trials, damage):
    damaged, sound = trials.run_trial(NAME), trials.run_trial(NAME)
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
