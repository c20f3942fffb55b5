"""Each figure has one source, and no impossible or contradicted value is shown as a result."""

import pytest
from tampering import delete_index, ids

from cyclotron_catalog import NotFoundError, RefusedError

ACCURACIES = """
SELECT r.accuracy, l.accuracy,
  (SELECT sum(accuracy * stories) / sum(stories) FROM window_summary WHERE recording_id = r.id),
  (SELECT avg(final_right) FROM outcomes WHERE recording_id = r.id)
FROM recording_summary r JOIN leaderboard l ON l.recording_id = r.id WHERE r.id = :id
"""


@pytest.mark.parametrize("id", ["weak", "half-weak"])
@pytest.mark.parametrize("indexed", [True, False])
def test_a_window_edited_by_hand_changes_no_figure_and_is_named(five_runs, id, indexed):
    (before,) = five_runs.api.list(where=f"id = '{id}'")
    five_runs.edit(id, lambda r: r["results"]["windows"][1].update(cyclotron_accuracy=0.986))
    if not indexed:
        delete_index(five_runs)
    assert five_runs.api.list(where=f"id = '{id}'") == [before]
    assert f"{id}/recording.json states an accuracy of 98.6% for window 2" in five_runs.warnings[-1]
    assert five_runs.rows(ACCURACIES, id=id) == [pytest.approx((before["accuracy"],) * 4)]


def test_an_import_with_blank_gold_labels_is_scored_on_the_others(empty_catalog):
    rows = "".join(f"{n},a,{'ab'[n < 1000]}\n" for n in range(3001))
    file = empty_catalog.write("rows.csv", f"id,gold,label\nblank,,a\n{rows}")
    empty_catalog.api.import_predictions(file, id="a", title="A")
    query = (
        "SELECT accuracy, setup_accuracy, (SELECT avg(final_right) FROM outcomes) FROM leaderboard"
    )
    assert empty_catalog.rows(query) == [(2001 / 3001,) * 3]


def test_figures_are_not_rounded(five_runs):
    ((right,),) = five_runs.rows(
        "SELECT sum(final_right) FROM outcomes WHERE recording_id = 'weak' AND n > 70"
    )
    assert right / 70 != round(right / 70, 3)
    assert five_runs.rows(
        "SELECT final_window_accuracy, post_warm_up_accuracy FROM recordings WHERE id = 'weak'"
    ) == [(right / 70, right / 70)]


@pytest.mark.parametrize(
    ("block", "key", "value", "column"),
    [
        ("cost", "usd_total", -1, "usd_total"),
        ("cost", "usd_total", float("inf"), "usd_total"),
        ("cost", "optimizer_usd", float("nan"), "optimizer_usd"),
        ("results", "raw_accuracy", 80, "revealed_raw_accuracy"),
        ("results", "first_rubric_cycle", -3, "first_rubric_cycle"),
        ("setup", "window_size", 0, "window_size"),
        (None, "created", "31/12/2026", "created"),
    ],
)
def test_an_impossible_value_is_null_and_its_file_is_named(five_runs, block, key, value, column):
    five_runs.edit("weak", lambda r: (r[block] if block else r).update({key: value}))
    before = five_runs.files()
    (row,) = five_runs.api.list(where="id = 'weak'")
    assert row[column] is None
    assert five_runs.warnings[-1].startswith("weak/recording.json has an impossible value")
    assert key in five_runs.warnings[-1]
    assert five_runs.rows("SELECT count(*) FROM outcomes WHERE recording_id = 'weak'") == [(140,)]
    assert five_runs.files() == before


def test_impossible_windows_leave_the_figures_that_the_stories_give(five_runs):
    before = five_runs.api.list(columns=["accuracy", "final_window_accuracy"])
    five_runs.edit("weak", lambda r: r["results"].update(final_window_accuracy=80))
    five_runs.edit("strong", lambda r: r["results"]["windows"][0].update(last_cycle=-5))
    five_runs.edit("middling", lambda r: r["results"]["windows"][0].update(cyclotron_right=71))
    assert five_runs.api.list(columns=["accuracy", "final_window_accuracy"]) == before
    named = {warning.partition("/")[0] for warning in five_runs.warnings}
    assert named == {"weak", "strong", "middling"}


def test_a_folder_that_lost_only_its_document_is_named_until_it_is_mended(two_drafts):
    document = two_drafts.path / "a/recording.json"
    document.rename(two_drafts.folder / "kept")
    (two_drafts.path / "notes").mkdir()
    for _ in ("as it is indexed", "and from the index"):
        two_drafts.warnings.clear()
        assert ids(two_drafts.api) == ["b"]
        (warning,) = two_drafts.warnings
        assert warning.startswith("a/recording.json is missing")
    with pytest.raises(NotFoundError, match=r"a/recording\.json is missing"):
        two_drafts.api.show("a")
    two_drafts.warnings.clear()
    (two_drafts.folder / "kept").rename(document)
    assert ids(two_drafts.api) == ["a", "b"]
    assert two_drafts.warnings == []


@pytest.mark.parametrize("target", ["a", "./a/", "{catalog}/a", "gone"])
def test_a_link_beside_the_recordings_is_no_recording(two_drafts, short_run, target):
    (two_drafts.path / "latest").symlink_to(target.format(catalog=two_drafts.path))
    before = two_drafts.files()
    assert ids(two_drafts.api) == ["a", "b"]
    assert two_drafts.warnings == []
    with pytest.raises(NotFoundError, match="is a link to"):
        two_drafts.api.retire("latest")
    with pytest.raises(RefusedError, match="is a link"):
        two_drafts.add("latest", short_run, window_size=10, replace=True)
    assert two_drafts.files() == before


def test_a_link_to_a_recording_kept_elsewhere_is_that_recording(two_drafts):
    (two_drafts.path / "a").rename(two_drafts.folder / "elsewhere")
    (two_drafts.path / "a").symlink_to(two_drafts.folder / "elsewhere")
    assert ids(two_drafts.api) == ["a", "b"]


@pytest.mark.parametrize("status", ["draft", "retired"])
def test_only_a_published_recording_can_be_featured(two_drafts, status):
    two_drafts.edit("b", lambda recording: recording.update(featured=True, status=status))
    assert ids(two_drafts.api, featured=True) == []
    two_drafts.edit("a", lambda recording: recording.update(featured=True, status="published"))
    assert ids(two_drafts.api, featured=True) == ["a"]
    assert two_drafts.warnings == []


@pytest.mark.parametrize(
    ("name", "stories", "labelled", "titled"),
    [
        ("private.jsonl", 140, "revealed", 140),
        ("fixture.json", 140, "all", 0),
        ("predictions.jsonl", 0, "all", 0),
    ],
)
def test_a_broken_pinned_file_costs_only_what_it_held(five_runs, name, stories, labelled, titled):
    (before,) = five_runs.api.list(where="id = 'half-weak'")
    with (five_runs.path / "half-weak" / name).open("ab") as file:
        file.write(b" ")
    known = before["stories_reviewed"] if labelled == "revealed" else stories
    assert five_runs.rows(
        "SELECT count(*), count(gold), count(title) FROM outcomes WHERE recording_id = 'half-weak'"
    ) == [(stories, known, titled)]
    assert five_runs.warnings[-1].startswith(f"half-weak/{name} does not match")
    assert five_runs.api.list(where="id = 'half-weak'") == [before]
