"""`upgrade` backfills an old recording, and erases nothing."""

import shutil

import pytest
from small import make_old
from support import edit_json

from cyclotron_catalog import InputError, RefusedError

pytest_plugins = ["small"]


def test_an_old_recording_becomes_what_add_writes_today(pair):
    make_old(pair, "a")
    pair.api.publish("a")
    old = pair.files()
    assert pair.ok("upgrade", "a").strip() == "upgraded a"
    own = {"id": "a", "title": "The run a", "status": "published", "fixture_sha256": pair.read("a")["fixture_sha256"]}
    assert pair.read("a") == pair.read("b") | own
    assert pair.files()["a/predictions.jsonl"] == old["b/predictions.jsonl"]
    assert pair.files()["a/fixture.json"] == old["a/fixture.json"]
    assert not pair.api.upgrade("a")


def test_without_its_run_it_says_why_it_is_not_comparable_until_the_run_is_given(pair, run):
    make_old(pair, "a")
    moved = run.run_dir.rename(pair.folder / "moved")
    pair.api.upgrade("a")
    assert pair.read("a")["benchmark"]["reason"] == "unknown corpus hash and story ids"
    assert "--run-dir" in pair.warnings[-1]
    pair.api.upgrade("a", run_dir=moved)
    assert pair.read("a")["benchmark"] == pair.read("b")["benchmark"]


def test_what_an_earlier_upgrade_found_outlives_the_run(pair, run):
    make_old(pair, "a")
    pair.write("runs/run.card.json", '{"argv": ["--decision-revision", "r7"]}')
    pair.api.upgrade("a")
    shutil.rmtree(pair.folder / "runs")
    assert not pair.api.upgrade("a")
    assert pair.read("a")["setup"]["decision_model_detail"]["revision"] == "r7"
    pair.write("catalog/a/predictions.jsonl", pair.files()["a/predictions.jsonl"] + b"\n")
    with pytest.raises(InputError, match="predictions"):  # it is the last copy of the story ids
        pair.api.upgrade("a")


def test_lost_predictions_are_made_again_from_the_fixture(pair):
    before = pair.files()
    (pair.path / "a/predictions.jsonl").unlink()
    assert pair.api.upgrade("a")
    assert pair.files() == before


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"count": 40}, "another corpus"),
        ({"count": 30}, "another decision model"),
        ({"count": 30, "seed": 2, "protocol": {"decision_model": "synthetic-run"}}, "other decisions"),
    ],
)
def test_another_runs_facts_are_never_taken(pair, run, other, reason):
    before, wrong = pair.files(), pair.write_run("other", **other).run_dir
    for name in ("other", "run"):
        pair.write(f"runs/{name}.card.json", '{"argv": ["--decision-revision", "wrong"]}')
    with pytest.raises(RefusedError, match=reason):
        pair.api.upgrade("a", run_dir=wrong)
    shutil.rmtree(run.run_dir)
    wrong.rename(run.run_dir)
    pair.api.upgrade("a")
    assert reason in pair.warnings[-1]
    assert pair.files() == before


def test_a_damaged_mode_does_not_hide_the_right_one(empty):
    run = empty.write_run(count=30, modes=["all", "reject_half"])
    expected = empty.add("a", run, mode="reject_half", window_size=10)["benchmark"]
    make_old(empty, "a")
    edit_json(run.run_dir / "all/results.json", lambda results: results["cycles"].pop(0))
    empty.api.upgrade("a")
    assert empty.read("a")["benchmark"] == expected


def test_a_fixture_that_fails_its_pin_is_not_trusted(pair):
    pair.edit("a", lambda fixture: fixture.update(title="Edited"), "fixture.json")
    with pytest.raises(InputError, match="fixture_sha256"):
        pair.api.upgrade("a")


def test_an_imported_recording_is_left_alone(empty):
    empty.api.import_predictions(empty.write("rows.csv", "id,gold,label\n1,x,x\n2,y,x\n"), id="a", title="Imported")
    assert not empty.api.upgrade("a")
