"""Runs as the engine leaves them when they are killed, resumed, seeded or compressed."""

import json
import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from support import edit_json, files_under
from tampering import edit_corpus, edit_events

from cyclotron_catalog import InputError
from cyclotron_catalog.ingest.synthetic import mishaps

PAID_MODEL = {"decision_provider": "openai", "decision_model": "gpt-4.1"}


@pytest.fixture
def add(empty_catalog, short_run):
    return lambda id, **options: empty_catalog.add(id, short_run, window_size=10, **options)


@pytest.fixture
def mode_folder(short_run):
    return short_run.run_dir / "all"


def figures(recording):
    return {key: recording[key] for key in ("results", "benchmark", "predictions_sha256")}


def warned(workspace, words):
    return any(words in warning for warning in workspace.warnings)


@pytest.mark.parametrize("seed", range(8))
def test_any_series_of_mishaps_gives_the_whole_run_cut_at_its_last_cycle(empty_catalog, seed):
    rng = random.Random(seed)
    mode = ["all", "reject_half", "first_50_all_then_half"][seed % 3]
    run = empty_catalog.write_run(count=70, modes=[mode], seed=seed)
    folder = run.run_dir / mode
    policy = mode.replace("_", "-") if mode.startswith("first") else mode
    edit_json(
        folder / "results.json", lambda results: results["feedback_policy"].update(mode=policy)
    )
    cut = rng.choice([30, 60])
    whole = empty_catalog.add("whole", run, window_size=10, cycles=cut)
    for cycle in rng.sample(range(1, 70), 3):
        mishaps.fail(folder, cycle)
    mishaps.resume(folder, rng.randrange(2, 70))
    resumed = empty_catalog.add("resumed", run, window_size=10, cycles=cut)
    mishaps.kill(folder, cut + 1)
    if seed % 2:
        mishaps.compress(folder)
    killed = empty_catalog.add("killed", run, window_size=10)
    assert figures(whole) == figures(resumed) == figures(killed)
    assert whole["cost"] == resumed["cost"] == killed["cost"]
    assert warned(empty_catalog, f"holds {cut} of the 70 cycles")
    assert warned(empty_catalog, "the run was resumed")
    assert empty_catalog.api.check() == []


@pytest.mark.parametrize(
    ("size", "reason"), [(0, "is empty"), (500, "not valid JSON"), (5 * 2**30, "1,024 MiB")]
)
def test_results_that_cannot_be_used_are_named_and_done_without(
    empty_catalog, add, mode_folder, size, reason
):
    whole = add("whole")
    os.truncate(mode_folder / "results.json", size)
    assert figures(add("bare")) == figures(whole)
    assert warned(empty_catalog, reason)
    assert warned(empty_catalog, "the event log alone is used")


def test_compressed_files_give_the_same_fixture(add, mode_folder):
    plain = add("plain")
    mishaps.compress(mode_folder)
    mishaps.compress(mode_folder, "results.json")
    assert add("compressed")["fixture_sha256"] == plain["fixture_sha256"]
    os.truncate(mode_folder / "runtime.sqlite3.gz", 200)
    with pytest.raises(InputError, match="cannot read the event log"):
        add("cut-short")


def test_a_log_that_was_killed_inside_a_transaction_is_read_and_left_as_it_is(
    empty_catalog, short_run, add, mode_folder
):
    whole = add("whole")
    killed = empty_catalog.folder / "killed"
    with closing(sqlite3.connect(mode_folder / "runtime.sqlite3")) as engine:
        engine.execute("PRAGMA cache_size = 1")  # so that the change reaches the file
        engine.execute("UPDATE runtime_events SET payload = hex(randomblob(2000))")
        shutil.copytree(short_run.run_dir, killed)
    before = files_under(killed)
    assert "all/runtime.sqlite3-journal" in before
    recovered = empty_catalog.add("killed", short_run._replace(run_dir=killed), window_size=10)
    assert figures(recovered) == figures(whole)
    assert files_under(killed) == before


def test_the_calls_of_a_failed_attempt_count_in_its_cycle(empty_catalog, add, mode_folder):
    smooth = add("smooth")
    mishaps.fail(mode_folder, 7, paid=True)
    failed = add("failed")
    assert figures(failed) == figures(smooth)
    assert failed["cost"]["decision_requests"] == 31
    query = "SELECT decision_usd FROM predictions WHERE n = 7 ORDER BY recording_id"
    (twice,), (once,) = empty_catalog.rows(query)
    assert twice == pytest.approx(2 * once)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("cycle_id", "other", "one cycle id"),
        ("item_id", "other", "one story"),
        ("predicted_label", "other", "one decision"),
        ("human_label", None, "one revealed label"),
        ("cycle_number", 31, "the event log completes 30"),
    ],
)
def test_results_that_contradict_the_log_are_refused(add, mode_folder, key, value, message):
    edit_json(mode_folder / "results.json", lambda r: r["cycles"][3].update({key: value}))
    with pytest.raises(InputError, match=message):
        add("a")


def test_a_log_with_only_numbers_and_no_steps_takes_the_rest_from_the_results(short_run, add):
    def strip(events):
        events[:] = [event for event in events if event["kind"] != "step-completed"]
        for event in events:
            for key in ("cycle_id", "assignment", "classifier_snapshot", "metrics"):
                event.pop(key, None)

    whole = add("whole")
    edit_events(short_run, strip)
    sparse = add("sparse")
    assert sparse["fixture_sha256"] == whole["fixture_sha256"]
    assert not sparse["source"]["private"]["from_run"]


def test_the_fixture_has_the_metrics_in_the_order_of_the_results(short_run, add):
    def sort_keys(events):
        for event in events:
            if "metrics" in event:
                event["metrics"] = json.loads(json.dumps(event["metrics"], sort_keys=True))

    before = add("before")
    edit_events(short_run, sort_keys)
    assert add("after")["fixture_sha256"] == before["fixture_sha256"]


def test_bulky_metrics_come_from_the_log_wherever_the_results_lack_them(empty_catalog):
    def metrics(id):
        empty_catalog.add(id, run, window_size=10)
        cycles = empty_catalog.read(id, "fixture.json")["scenarios"]["run"]["cycles"]
        return [cycle["metrics"] for cycle in cycles]

    run = empty_catalog.write_run(count=40, heavy=True)
    whole = metrics("whole")
    mishaps.resume(run.run_dir / "all", 31)
    assert metrics("resumed") == whole
    assert [held["count"] for held in whole] == list(range(1, 41))


def test_a_crashed_all_is_never_passed_over(empty_catalog):
    run = empty_catalog.write_run(count=30, modes=["all", "reject_half"])
    mishaps.kill(run.run_dir / "all", 21)
    assert empty_catalog.add("a", run, window_size=10)["setup"]["review"]["policy"] == "all"
    (run.run_dir / "all/runtime.sqlite3").unlink()
    with pytest.raises(InputError, match=r"all/runtime\.sqlite3 does not exist"):
        empty_catalog.add("b", run, window_size=10)


def test_the_engine_is_that_of_the_first_card_and_a_relaunch_is_mentioned(empty_catalog):
    run = empty_catalog.write_run(count=70, protocol={"engine_commit": None})
    for name, card in {
        "run.card.json": {"engine_commit": "aaa", "engine_dirty": False},
        "run.card.090000.json": {"engine_commit": "bbb", "engine_dirty": True},
        "run-2.card.json": {"engine_commit": "ccc"},
    }.items():
        empty_catalog.write(f"runs/{name}", json.dumps(card))
    engine = empty_catalog.add("a", run)["engine"]
    assert engine == {"commit": "aaa", "dirty": False, "relaunch_commits": ["bbb"]}
    assert empty_catalog.warnings == ["the run was relaunched under another engine commit: bbb"]
    assert "dirty" not in empty_catalog.add("b", run, engine_commit="ddd")["engine"]


def test_a_seeded_run_costs_what_it_would_unseeded(empty_catalog):
    run = empty_catalog.write_run(count=70, protocol=PAID_MODEL)
    fresh = empty_catalog.add("fresh", run)["cost"]
    mishaps.seed_answers(run.run_dir / "all", 50)
    seeded = empty_catalog.add("seeded", run)["cost"]
    assert (seeded["usd_total"], seeded["estimated"]) == (fresh["usd_total"], True)
    query = "SELECT sum(decision_usd) FROM predictions WHERE recording_id = 'fresh' AND n <= 50"
    [(saved,)] = empty_catalog.rows(query)
    assert seeded["usd_spent"] == pytest.approx(fresh["usd_total"] - saved, abs=2e-6)
    assert not any(b"earlier-run" in data for data in empty_catalog.files().values())


def test_an_answer_that_the_run_itself_cached_is_not_billed_again(short_run, add):
    before = add("before")["cost"]
    refit = {"kind": "features-cached", "cycle_number": 25}
    edit_events(short_run, lambda events: events.extend([refit] * 24))
    assert add("after")["cost"] == before


def test_a_token_count_may_be_written_as_a_float(short_run, add):
    def as_floats(events):
        for usage in filter(None, (event.get("usage") for event in events)):
            usage.update({key: float(count) for key, count in usage.items()})

    before = add("before")
    edit_events(short_run, as_floats)
    assert add("after")["fixture_sha256"] == before["fixture_sha256"]


def test_a_rejected_rubric_is_neither_provisional_nor_in_force(empty_catalog, add, mode_folder):
    mishaps.reject_rubric(mode_folder, 25)
    assert add("a")["results"]["first_rubric_cycle"] is None
    [event] = empty_catalog.read("a", "fixture.json")["scenarios"]["run"]["cycles"][24]["events"]
    assert event["outcome"] == "not activated"


def test_an_activation_that_leaves_the_text_as_it_was_is_no_rubric(empty_catalog):
    protocol = {"baseline_rubric": "Synthetic rubric 1, written from 25 labels."}
    run = empty_catalog.write_run(count=70, protocol=protocol)
    assert empty_catalog.add("a", run)["results"]["first_rubric_cycle"] == 50


def test_every_setting_is_kept_but_housekeeping(empty_catalog):
    protocol = {
        "decision_rubric_placement": "state",
        "rubric_trigger": {"every": 25, "cooldown": 3},
        "patience": float("inf"),
        "transport_retries": 4,
        "decision_cap_total": 900,
    }
    plain = empty_catalog.add("plain", empty_catalog.write_run("plain", count=70))
    kept = empty_catalog.add("kept", empty_catalog.write_run("kept", count=70, protocol=protocol))
    assert plain["source"]["settings"] == {}
    assert kept["source"]["settings"] == {
        "decision_rubric_placement": "state",
        "rubric_trigger": {"cooldown": 3},
        "patience": None,
    }


def test_the_protocols_hash_is_checked_and_kept_whatever_the_manifest_says(short_run, add):
    expected = add("new")["benchmark"]
    edit_json(
        short_run.corpus_manifest, lambda m: m.update(item_set_sha256=m.pop("operational_sha256"))
    )
    assert add("old")["benchmark"] == expected
    short_run.corpus.write_bytes(short_run.corpus.read_bytes().replace(b"ferry", b"boat"))
    with pytest.raises(InputError, match="is not the corpus of the run"):
        add("changed")


def test_a_deployments_name_is_stored_nowhere_in_any_case(empty_catalog):
    protocol = {"decision_provider": "foundry", "decision_model": "osprey-7", "at": "OSPREY-7/v1"}
    run = empty_catalog.write_run(count=70, protocol=protocol)
    edit_corpus(run, lambda stories: [s.update(place=f"Osprey_7 {s['place']}") for s in stories])
    added = empty_catalog.add("a", run, title="On Osprey 7", engine_commit="OSPREY-7-abc")
    assert added["engine"]["commit"] == "microsoft-decision-1-abc"
    assert not any(b"osprey" in data.lower() for data in empty_catalog.files().values())
    with pytest.raises(InputError, match="private deployment"):
        empty_catalog.add("osprey-7-again", run)
