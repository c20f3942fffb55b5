"""`upgrade` backfills an old recording, and erases nothing."""

import shutil

import pytest
from support import edit_json
from tampering import make_old

from cyclotron_catalog import InputError, RefusedError


def test_an_old_recording_becomes_what_add_writes_today(two_drafts):
    make_old(two_drafts, "a")
    two_drafts.api.publish("a")
    old = two_drafts.files()
    assert two_drafts.ok("upgrade", "a").strip() == "upgraded a"
    own = {
        "id": "a",
        "title": "The run a",
        "status": "published",
        "fixture_sha256": two_drafts.read("a")["fixture_sha256"],
    }
    assert two_drafts.read("a") == two_drafts.read("b") | own
    assert two_drafts.files()["a/predictions.jsonl"] == old["b/predictions.jsonl"]
    assert two_drafts.files()["a/fixture.json"] == old["a/fixture.json"]
    assert not two_drafts.api.upgrade("a")


def test_without_its_run_it_says_why_it_is_not_comparable_until_the_run_is_given(
    two_drafts, short_run
):
    make_old(two_drafts, "a")
    moved = short_run.run_dir.rename(two_drafts.folder / "moved")
    two_drafts.api.upgrade("a")
    assert two_drafts.read("a")["benchmark"]["reason"] == "unknown corpus hash and story ids"
    assert "--run-dir" in two_drafts.warnings[-1]
    two_drafts.api.upgrade("a", run_dir=moved)
    assert two_drafts.read("a")["benchmark"] == two_drafts.read("b")["benchmark"]


def test_what_an_earlier_upgrade_found_outlives_the_run(two_drafts, short_run):
    make_old(two_drafts, "a")
    two_drafts.write("runs/run.card.json", '{"argv": ["--decision-revision", "r7"]}')
    two_drafts.api.upgrade("a")
    shutil.rmtree(two_drafts.folder / "runs")
    assert not two_drafts.api.upgrade("a")
    assert two_drafts.read("a")["setup"]["decision_model_detail"]["revision"] == "r7"
    two_drafts.write(
        "catalog/a/predictions.jsonl", two_drafts.files()["a/predictions.jsonl"] + b"\n"
    )
    with pytest.raises(InputError, match="predictions"):  # it is the last copy of the story ids
        two_drafts.api.upgrade("a")


def test_lost_predictions_are_made_again_from_the_fixture(two_drafts):
    before = two_drafts.files()
    (two_drafts.path / "a/predictions.jsonl").unlink()
    assert two_drafts.api.upgrade("a")
    assert two_drafts.files() == before


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"count": 40}, "another corpus"),
        ({"count": 30}, "another decision model"),
        (
            {"count": 30, "seed": 2, "protocol": {"decision_model": "synthetic-run"}},
            "other decisions",
        ),
    ],
)
def test_another_runs_facts_are_never_taken(two_drafts, short_run, other, reason):
    before, wrong = two_drafts.files(), two_drafts.write_run("other", **other).run_dir
    for name in ("other", "run"):
        two_drafts.write(f"runs/{name}.card.json", '{"argv": ["--decision-revision", "wrong"]}')
    with pytest.raises(RefusedError, match=reason):
        two_drafts.api.upgrade("a", run_dir=wrong)
    shutil.rmtree(short_run.run_dir)
    wrong.rename(short_run.run_dir)
    two_drafts.api.upgrade("a")
    assert reason in two_drafts.warnings[-1]
    assert two_drafts.files() == before


def test_a_damaged_mode_does_not_hide_the_right_one(empty_catalog):
    run = empty_catalog.write_run(count=30, modes=["all", "reject_half"])
    expected = empty_catalog.add("a", run, mode="reject_half", window_size=10)["benchmark"]
    make_old(empty_catalog, "a")
    edit_json(run.run_dir / "all/results.json", lambda results: results["cycles"].pop(0))
    empty_catalog.api.upgrade("a")
    assert empty_catalog.read("a")["benchmark"] == expected


def test_a_fixture_that_fails_its_pin_is_not_trusted(two_drafts):
    two_drafts.edit("a", lambda fixture: fixture.update(title="Edited"), "fixture.json")
    with pytest.raises(InputError, match="fixture_sha256"):
        two_drafts.api.upgrade("a")


def test_an_imported_recording_is_left_alone(empty_catalog):
    empty_catalog.api.import_predictions(
        empty_catalog.write("rows.csv", "id,gold,label\n1,x,x\n2,y,x\n"), id="a", title="Imported"
    )
    assert not empty_catalog.api.upgrade("a")
