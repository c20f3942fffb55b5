"""`upgrade` backfills an old recording, and erases nothing."""

import shutil

import pytest
from released import CORPUS, copy_released
from tampering import drop_private_part, make_old, timeless

from cyclotron_catalog import InputError, RefusedError


def test_an_old_recording_becomes_what_add_writes_today(two_drafts, short_run):
    make_old(two_drafts, "a")
    two_drafts.api.publish("a")
    old = two_drafts.files()
    assert two_drafts.ok("upgrade", "a", "--corpus", short_run.corpus).strip() == "upgraded a"
    own = {
        "id": "a",
        "title": "The run a",
        "status": "published",
        "fixture_sha256": two_drafts.read("a")["fixture_sha256"],
    }
    assert two_drafts.read("a") == timeless(two_drafts.read("b")) | own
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
    assert "`run_dir=`" in two_drafts.warnings[-1]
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
    drop_private_part(two_drafts, "a")
    before = two_drafts.read("a")
    wrong = two_drafts.write_run("other", **other).run_dir
    for name in ("other", "run"):
        two_drafts.write(f"runs/{name}.card.json", '{"argv": ["--decision-revision", "wrong"]}')
    with pytest.raises(RefusedError, match=reason):
        two_drafts.api.upgrade("a", run_dir=wrong)
    shutil.rmtree(short_run.run_dir)
    wrong.rename(short_run.run_dir)
    two_drafts.api.upgrade("a")
    assert reason in two_drafts.warnings[-1]
    after = two_drafts.read("a")
    del after["source"]["seconds"]  # which the fixture gives
    assert after == before


def test_a_damaged_mode_does_not_hide_the_right_one(empty_catalog):
    run = empty_catalog.write_run(count=30, modes=["all", "reject_half"])
    expected = empty_catalog.add("a", run, mode="reject_half", window_size=10)["benchmark"]
    make_old(empty_catalog, "a")
    (run.run_dir / "all/runtime.sqlite3").write_text("garbage " * 99)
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


@pytest.mark.parametrize("first", ["corpus", "run"])
def test_the_corpus_and_the_run_each_add_their_part_in_either_order(empty_catalog, first):
    run = empty_catalog.write_run(count=60, modes=["reject_half"])
    empty_catalog.add("a", run, window_size=20)
    expected = empty_catalog.files()["a/private.jsonl"]
    drop_private_part(empty_catalog, "a")
    moved = run.run_dir.rename(empty_catalog.folder / "moved")
    steps = [{"corpus": run.corpus}, {"run_dir": moved}]
    for options in steps if first == "corpus" else reversed(steps):
        assert empty_catalog.api.upgrade("a", **options)
    assert empty_catalog.files()["a/private.jsonl"] == expected
    assert any("corpus=FILE" in warning for warning in empty_catalog.warnings) == (first == "run")


def test_all_that_the_release_wrote_finds_its_corpus_and_keeps_its_pinned_files(empty_catalog):
    other = empty_catalog.write_run(count=10).corpus
    workspace = copy_released(empty_catalog)
    pinned = {path: data for path, data in workspace.files().items() if "recording" not in path}
    unknown = "SELECT count(*) FROM outcomes WHERE gold IS NULL AND recording_id LIKE 'half%'"
    assert workspace.rows(unknown) != [(0,)]
    said = workspace.ok("upgrade", "--all", "--corpus", other, "--corpus", CORPUS)
    assert "upgraded half-weak" in said
    assert "imported is up to date" in said
    assert workspace.rows(unknown) == [(0,)]
    assert workspace.files().items() >= pinned.items()
    workspace.ok("check")


def test_a_recording_whose_corpus_was_not_given_is_named_and_the_rest_are_upgraded(two_drafts):
    longer = two_drafts.write_run("longer", count=70)
    two_drafts.add("c", longer)
    for id in "ac":
        drop_private_part(two_drafts, id)
    with pytest.raises(InputError, match="a: no file that was given is the corpus of a"):
        two_drafts.api.upgrade("a", "c", corpus=longer.corpus)
    assert "private" not in two_drafts.read("a")["source"]
    assert two_drafts.read("c")["source"]["private"]["from_corpus"]


def test_a_lost_private_part_is_made_again_only_if_all_of_it_can_be(two_drafts, short_run):
    before = two_drafts.files()
    (two_drafts.path / "a/private.jsonl").unlink()
    with pytest.raises(InputError, match="is missing"):
        two_drafts.api.upgrade("a")
    two_drafts.api.upgrade("a", corpus=short_run.corpus)
    assert two_drafts.files() == before


def test_a_column_that_was_kept_on_request_outlives_an_upgrade(empty_catalog, short_run):
    empty_catalog.add("a", short_run, window_size=10, keep_columns="text")
    assert not empty_catalog.api.upgrade("a", corpus=short_run.corpus)


def test_results_alone_still_give_the_story_ids(two_drafts, short_run):
    make_old(two_drafts, "a")
    (short_run.run_dir / "all/runtime.sqlite3").unlink()
    two_drafts.api.upgrade("a")
    assert two_drafts.read("a")["benchmark"] == two_drafts.read("b")["benchmark"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "--all"),
        (["a", "--all"], "not both"),
        (["a", "b", "--run-dir", "."], "one recording"),
        (["a", "nobody"], "no recording 'nobody'"),
        (["a", "--keep-column", "text"], "--corpus"),
    ],
)
def test_an_unclear_request_is_refused(two_drafts, args, message):
    drop_private_part(two_drafts, "a")
    assert message in two_drafts.refused("upgrade", *args)
