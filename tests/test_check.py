"""`check` finds every fault, says how to mend it, and mends nothing itself."""

import os
import subprocess

import pytest
from tampering import make_old, repin


def found(workspace, severity="error"):
    return [
        f"{f.file} {f.problem} ({f.remedy})"
        for f in workspace.api.check()
        if f.severity == severity
    ]


def edited(change):
    return lambda workspace: workspace.edit("a", change)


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
            "only its line endings differ (put `* -text`",
        ),
        (replaced("predictions.jsonl", b"\n", b"\n<<<<<<< HEAD\n"), "conflict markers"),
        (replaced("recording.json", b"\n", b"\n<<<<<<< HEAD\n"), "conflict markers"),
        (
            replaced("predictions.jsonl", b"story-00003", b"x", pinned=True),
            "disagrees with the fixture from cycle 3",
        ),
        (replaced("fixture.json", b"scenarios", b"x", pinned=True), "a/fixture.json is invalid"),
        (lambda five_runs: (five_runs.path / "a/predictions.jsonl").unlink(), "is missing"),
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


def test_a_short_final_window_and_a_run_below_its_baseline_are_warnings(empty_catalog, short_run):
    def as_the_original_stored_it(recording):
        *_, full, short = recording["results"]["windows"]
        full.update(cyclotron_accuracy=0.5, majority_baseline=0.643)
        short.update(cyclotron_accuracy=1.0)
        recording["results"]["final_window_accuracy"] = 1.0

    empty_catalog.add("a", short_run, window_size=14)
    empty_catalog.edit("a", as_the_original_stored_it)
    short, below = found(empty_catalog, "warning")
    assert "short window of 2 stories" in short
    assert "50.0%, below its majority baseline of 64.3%" in below
    assert "errors: 0, warnings: 2" in empty_catalog.ok("check")
    assert empty_catalog.api.list()[0]["final_window_accuracy"] == 0.5


def test_a_number_too_large_for_the_index_is_a_fault_of_its_recording_alone(two_drafts):
    replaced(
        "predictions.jsonl", b'"final_probs": {', b'"final_probs": {"x": %d, ' % 2**63, pinned=True
    )(two_drafts)
    (error,) = found(two_drafts)
    assert error.startswith("a/predictions.jsonl is invalid")
    assert two_drafts.rows("SELECT DISTINCT recording_id FROM predictions") == [("b",)]
