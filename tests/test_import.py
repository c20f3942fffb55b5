"""The recording that `import` makes."""

import pytest

from cyclotron_catalog import InputError, RefusedError

ROWS = ["1,cat,cat", "2,cat,dog", "3,dog,dog", "4,dog,", "5,eel,eel"]


def load(workspace, id="x", rows=ROWS, **flags):
    file = workspace.write(f"{id}.csv", "\n".join(["id,gold,label", *rows]))
    return workspace.api.import_predictions(file, id=id, title="Pets", **flags)


def test_an_abstention_is_wrong_and_what_is_unknown_is_null(empty_catalog):
    recording = load(empty_catalog)
    assert (recording["kind"], recording["status"]) == ("imported", "draft")
    assert (recording["setup"]["labels"], recording["results"]["final_accuracy"]) == (
        ["cat", "dog", "eel"],
        0.6,
    )
    unknown = "decision_model, usd_total, revealed_raw_accuracy, first_rubric_cycle, post_warm_up_accuracy"
    assert empty_catalog.rows(f"SELECT {unknown} FROM recordings") == [(None,) * 5]
    assert [finding for finding in empty_catalog.api.check() if finding[0] == "error"] == []


def test_flags_name_the_columns_and_describe_the_recording(empty_catalog):
    file = empty_catalog.write(
        "a.csv", "Key,Truth,Guess,Headline,Sure\nk1,cat,cat,One,0.9\nk2,dog,cat,Two,0.6\n"
    )
    columns = "--id-column key --gold-column truth --label-column guess --title-column headline"
    about = "--confidence-column sure --model m1 --positive-label CAT --window-size 1 --cost 0.5 --tag pets"
    said = empty_catalog.ok(
        "import",
        file,
        "--id",
        "x",
        "--title",
        "T",
        "--label-provenance",
        "Synthetic.",
        *columns.split(),
        *about.split(),
    )
    assert "added x as a draft: 2 stories, 2 reviewed, cost $0.50" in said
    assert empty_catalog.rows("SELECT story_id, title, confidence FROM predictions") == [
        ("k1", "One", 0.9),
        ("k2", "Two", 0.6),
    ]
    recording = empty_catalog.read("x")
    assert recording["setup"]["decision_model"] == "m1"
    assert recording["setup"]["corpus"]["label_provenance"] == "Synthetic."
    assert recording["results"]["final_publish"] == {"precision": 0.5, "recall": 1.0, "f1": 0.667}
    assert [window["cyclotron_accuracy"] for window in recording["results"]["windows"]] == [
        1.0,
        0.0,
    ]


def test_files_over_the_same_gold_labels_compare_in_any_row_order(empty_catalog):
    first, second = (
        load(empty_catalog, "a"),
        load(empty_catalog, "b", ["5,eel,cat", "4,dog,dog", "3,dog,dog", "2,cat,cat", "1,cat,cat"]),
    )
    assert first["benchmark"]["id"] == second["benchmark"]["id"]
    (pair,) = empty_catalog.api.compare("a", "b").pairs
    assert (pair.final.scored, pair.final.only_a, pair.final.only_b, pair.raw) == (5, 1, 2, None)


def test_files_over_other_ids_compare_on_those_they_share_when_asked(empty_catalog):
    load(empty_catalog, "a")
    load(empty_catalog, "b", ROWS[:3])
    with pytest.raises(RefusedError, match="differ in their ids or gold labels"):
        empty_catalog.api.compare("a", "b")
    (pair,) = empty_catalog.api.compare("a", "b", vary=["corpus_sha256", "cycles"]).pairs
    assert (pair.shared, pair.unshared) == (3, 2)


def test_a_blank_gold_label_is_unrevealed(empty_catalog):
    load(empty_catalog, rows=[*ROWS, "6,,cat"])
    assert empty_catalog.rows(
        "SELECT stories_reviewed, accuracy, revealed_accuracy FROM recordings"
    ) == [(5, None, 0.6)]


def test_an_id_is_overwritten_only_with_replace(empty_catalog):
    load(empty_catalog)
    with pytest.raises(RefusedError, match="already exists"):
        load(empty_catalog, rows=ROWS[:1])
    load(empty_catalog, rows=ROWS[:1], replace=True)
    assert empty_catalog.rows("SELECT count(*) FROM predictions") == [(1,)]


def test_an_import_cannot_be_published_and_needs_no_upgrade(empty_catalog):
    load(empty_catalog, summary="S", notices=["N"], label_provenance="Synthetic.", cost=1)
    with pytest.raises(RefusedError, match="play"):
        empty_catalog.api.publish("x")
    assert not empty_catalog.api.upgrade("x")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"cost": -1}, "--cost must be"),
        ({"cost": float("nan")}, "--cost must be"),
        ({"window_size": 0}, "at least 1"),
        ({"window_size": 6}, "smaller --window-size"),
        ({"positive_label": "cats"}, "did you mean cat"),
        ({"label_column": "Gold"}, "cannot both be"),
        ({"confidence_column": "gold"}, "not a probability"),
    ],
)
def test_a_bad_flag_is_refused(empty_catalog, flags, cause):
    with pytest.raises(InputError, match=cause):
        load(empty_catalog, **flags)
