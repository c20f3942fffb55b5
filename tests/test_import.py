"""The recording that `import` makes."""

import pytest

from cyclotron_catalog import InputError, RefusedError

ROWS = ["1,cat,cat", "2,cat,dog", "3,dog,dog", "4,dog,", "5,eel,eel"]


def load(desk, id="x", rows=ROWS, **flags):
    file = desk.write(f"{id}.csv", "\n".join(["id,gold,label", *rows]))
    return desk.api.import_predictions(file, id=id, title="Pets", **flags)


def test_an_abstention_is_wrong_and_what_is_unknown_is_null(empty):
    recording = load(empty)
    assert (recording["kind"], recording["status"]) == ("imported", "draft")
    assert (recording["setup"]["labels"], recording["results"]["final_accuracy"]) == (["cat", "dog", "eel"], 0.6)
    unknown = "decision_model, usd_total, revealed_raw_accuracy, first_rubric_cycle, post_warm_up_accuracy"
    assert empty.rows(f"SELECT {unknown} FROM recordings") == [(None,) * 5]
    assert [finding for finding in empty.api.check() if finding[0] == "error"] == []


def test_flags_name_the_columns_and_describe_the_recording(empty):
    file = empty.write("a.csv", "Key,Truth,Guess,Headline,Sure\nk1,cat,cat,One,0.9\nk2,dog,cat,Two,0.6\n")
    columns = "--id-column key --gold-column truth --label-column guess --title-column headline"
    about = "--confidence-column sure --model m1 --positive-label CAT --window-size 1 --cost 0.5 --tag pets"
    said = empty.ok(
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
    assert empty.rows("SELECT story_id, title, confidence FROM predictions") == [("k1", "One", 0.9), ("k2", "Two", 0.6)]
    recording = empty.read("x")
    assert recording["setup"]["decision_model"] == "m1"
    assert recording["setup"]["corpus"]["label_provenance"] == "Synthetic."
    assert recording["results"]["final_publish"] == {"precision": 0.5, "recall": 1.0, "f1": 0.667}
    assert [window["cyclotron_accuracy"] for window in recording["results"]["windows"]] == [1.0, 0.0]


def test_files_over_the_same_gold_labels_compare_in_any_row_order(empty):
    first, second = (
        load(empty, "a"),
        load(empty, "b", ["5,eel,cat", "4,dog,dog", "3,dog,dog", "2,cat,cat", "1,cat,cat"]),
    )
    assert first["benchmark"]["id"] == second["benchmark"]["id"]
    (pair,) = empty.api.compare("a", "b").pairs
    assert (pair.final.scored, pair.final.only_a, pair.final.only_b, pair.raw) == (5, 1, 2, None)


def test_files_over_other_ids_compare_on_those_they_share_when_asked(empty):
    load(empty, "a")
    load(empty, "b", ROWS[:3])
    with pytest.raises(RefusedError, match="differ in their ids or gold labels"):
        empty.api.compare("a", "b")
    (pair,) = empty.api.compare("a", "b", vary=["corpus_sha256", "cycles"]).pairs
    assert (pair.shared, pair.unshared) == (3, 2)


def test_a_blank_gold_label_is_unrevealed(empty):
    load(empty, rows=[*ROWS, "6,,cat"])
    assert empty.rows("SELECT stories_reviewed, accuracy, revealed_accuracy FROM recordings") == [(5, None, 0.6)]


def test_an_id_is_overwritten_only_with_replace(empty):
    load(empty)
    with pytest.raises(RefusedError, match="already exists"):
        load(empty, rows=ROWS[:1])
    load(empty, rows=ROWS[:1], replace=True)
    assert empty.rows("SELECT count(*) FROM predictions") == [(1,)]


def test_an_import_cannot_be_published_and_needs_no_upgrade(empty):
    load(empty, summary="S", notices=["N"], label_provenance="Synthetic.", cost=1)
    with pytest.raises(RefusedError, match="play"):
        empty.api.publish("x")
    assert not empty.api.upgrade("x")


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
def test_a_bad_flag_is_refused(empty, flags, cause):
    with pytest.raises(InputError, match=cause):
        load(empty, **flags)
