"""`check` finds every fault, says how to mend it, and mends nothing itself."""

import os
import sqlite3
import subprocess
from contextlib import closing

import pytest
from tampering import make_old, repin

from cyclotron_catalog import RefusedError


def found(workspace, severity="error"):
    return [
        f"{f.file} {f.problem} ({f.remedy})"
        for f in workspace.api.check()
        if f.severity == severity
    ]


def edited(change):
    return lambda workspace: workspace.edit("a", change)


def deleted(name):
    return lambda workspace: (workspace.path / "a" / name).unlink()


def replaced(name, old, new, *, pinned=False):
    def damage(workspace):
        workspace.write(f"catalog/a/{name}", workspace.files()[f"a/{name}"].replace(old, new, 1))
        if pinned:
            repin(workspace, "a", name)

    return damage


def test_new_old_and_upgraded_recordings_have_no_errors(two_drafts):
    make_old(two_drafts, "a")
    assert found(two_drafts) == []
    two_drafts.api.upgrade("a")
    assert "errors: 0" in two_drafts.ok("check")


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (
            replaced("fixture.json", b"publish", b"reject"),
            "a/fixture.json does not match fixture_sha256 (restore",
        ),
        (
            replaced("predictions.jsonl", b"\n", b"\r\n"),
            "only its line endings differ",
        ),
        (replaced("predictions.jsonl", b"\n", b"\n<<<<<<< HEAD\n"), "conflict markers"),
        (replaced("recording.json", b"\n", b"\n<<<<<<< HEAD\n"), "conflict markers"),
        (
            replaced("predictions.jsonl", b"story-00003", b"x", pinned=True),
            "disagrees with the fixture from cycle 3",
        ),
        (replaced("fixture.json", b"scenarios", b"x", pinned=True), "a/fixture.json is invalid"),
        (deleted("predictions.jsonl"), "a/predictions.jsonl is missing"),
        (deleted("private.jsonl"), "a/private.jsonl is missing"),
        (deleted("recording.json"), "a/recording.json is missing"),
        (replaced("private.jsonl", b"1", b"2"), "a/private.jsonl does not match"),
        (edited(lambda r: r["results"]["windows"].pop()), "results.windows has 2, but they fill 3"),
        (edited(lambda r: r["setup"]["review"].update(stories_reviewed=29)), "but they give 30"),
        (edited(lambda r: r.update(id="b")), "unlike its folder"),
        (edited(lambda r: r.update(featured=True)), "unfeature a"),
        (edited(lambda r: r.update(status="published", notice=[])), "no notice"),
        (edited(lambda r: r.update(created="31/01/2026")), "not a date"),
        (edited(lambda r: r["results"].update(final_accuracy=95.7)), "not a fraction"),
        (
            edited(lambda r: r["results"]["windows"][0].update(cyclotron_accuracy=float("nan"))),
            "is nan",
        ),
        (edited(lambda r: r["results"]["windows"].pop(1)), "do not follow"),
        (edited(lambda r: r["cost"].update(usd_total=-1)), "below 0"),
        (edited(lambda r: r["setup"]["review"].update(stories_reviewed=31)), "above stories_total"),
        (edited(lambda r: r["setup"].update(parameters=3)), "setup.parameters"),
        (edited(lambda r: r["benchmark"]["inputs"].update(cycles=20)), "does not match its inputs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_once_and_left_in_place(two_drafts, damage, expected):
    damage(two_drafts)
    before = two_drafts.files()
    (error,) = found(two_drafts)
    assert expected in error
    assert two_drafts.files() == before


def test_all_faults_are_reported_together_with_exit_1(two_drafts):
    for id in "ab":
        two_drafts.edit(id, lambda recording: recording.update(status="published", featured=True))
        two_drafts.write(f"catalog/{id}/fixture.json", "")
    done = two_drafts.run("check")
    assert done.returncode == 1
    assert done.stdout.count("one of 2 featured") == done.stdout.count("does not match") == 2


def test_errors_exit_with_1_even_into_a_closed_pipe(two_drafts):
    two_drafts.write("catalog/a/fixture.json", "")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        two_drafts.argv("check"), stdout=writer, stderr=subprocess.PIPE, timeout=60
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_final_window_that_the_original_took_from_two_stories_is_a_warning(
    empty_catalog, short_run
):
    def as_the_original_stored_it(recording):
        _, full, short = (w["cyclotron_accuracy"] for w in recording["results"]["windows"])
        assert full != short
        recording["results"]["final_window_accuracy"] = short
        recording["results"]["post_warm_up_accuracy"] = round((full + short) / 2, 3)

    empty_catalog.add("a", short_run, window_size=14)
    empty_catalog.edit("a", as_the_original_stored_it)
    assert "short window of 2 stories" in found(empty_catalog, "warning")[0]
    assert empty_catalog.ok("check").startswith("errors: 0")


def test_a_run_below_its_baseline_is_a_warning_and_an_import_gets_no_advice(empty_catalog):
    empty_catalog.add("run", empty_catalog.write_run(count=70, skill=0.6, seed=3))
    table = empty_catalog.write("wrong.csv", "id,gold,label\n1,a,b\n2,a,b\n3,b,b\n")
    empty_catalog.api.import_predictions(table, id="table", title="Mostly wrong")
    (finding,) = empty_catalog.api.check()
    assert (finding.severity, finding.file) == ("warning", "run/recording.json")
    assert "below its majority baseline" in finding.problem


def figures_of(block):
    """Each (holder, key) at which `results` states a fraction."""
    for key, value in block.items() if isinstance(block, dict) else enumerate(block):
        if isinstance(value, dict | list):
            yield from figures_of(value)
        elif isinstance(value, float):
            yield block, key


@pytest.mark.parametrize("has_private_part", [True, False])
def test_every_figure_is_held_to_the_stories_or_else_to_the_fixture(
    empty_catalog, has_private_part
):
    run = empty_catalog.write_run(count=40, modes=["reject_half"])
    empty_catalog.add("a", run, window_size=20)
    if not has_private_part:
        empty_catalog.edit("a", lambda recording: recording["source"].pop("private"))
        (empty_catalog.path / "a/private.jsonl").unlink()
    assert found(empty_catalog) == []
    document = empty_catalog.read("a")
    figures = list(figures_of(document["results"]))
    assert len(figures) > 20
    for holder, key in figures:
        true = holder[key]
        holder[key] = round(true + 0.002 if true < 0.5 else true - 0.002, 3)
        empty_catalog.edit("a", lambda recording: recording.update(document))
        (error,) = found(empty_catalog)
        assert f"{key} is {holder[key]}, but they give {true}" in error
        holder[key] = true


def test_publish_and_the_export_refuse_the_figures_that_check_refuses(two_drafts):
    two_drafts.api.publish("a")
    for id in "ab":
        two_drafts.edit(id, lambda r: r["results"]["windows"][1].update(cyclotron_accuracy=0.986))
    with pytest.raises(RefusedError, match=r"cyclotron_accuracy is 0\.986"):
        two_drafts.api.publish("b")
    with pytest.raises(RefusedError, match=r"cyclotron_accuracy is 0\.986"):
        two_drafts.api.export_published(two_drafts.folder / "site")


def test_what_another_program_wrote_to_the_index_is_reported_until_reindex(two_drafts):
    with closing(sqlite3.connect(two_drafts.api.index_path())) as db, db:
        db.execute("DELETE FROM predictions WHERE recording_id = 'a' AND n = 3")
    for _ in range(2):
        (error,) = found(two_drafts)
        assert "reindex" in error
    two_drafts.api.reindex()
    assert found(two_drafts) == []


def test_the_command_line_words_a_remedy_with_flags(two_drafts):
    two_drafts.write("catalog/a/fixture.json", "")
    assert "--replace" in two_drafts.run("check").stdout


def test_a_number_too_large_for_the_index_is_a_fault_of_its_recording_alone(two_drafts):
    replaced(
        "predictions.jsonl", b'"final_probs": {', b'"final_probs": {"x": %d, ' % 2**63, pinned=True
    )(two_drafts)
    (error,) = found(two_drafts)
    assert error.startswith("a/predictions.jsonl is invalid")
    assert two_drafts.rows("SELECT DISTINCT recording_id FROM predictions") == [("b",)]
