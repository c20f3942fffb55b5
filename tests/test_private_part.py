"""What `add` keeps of each story beside the original's three files."""

import json
from itertools import count, cycle

import pytest
from tampering import edit_corpus

from cyclotron_catalog.ingest.fields import can_slice


def fields_of(workspace):
    return [json.loads(row) for (row,) in workspace.rows("SELECT fields FROM predictions")]


@pytest.mark.parametrize(
    ("heading", "values", "kept"),
    [
        ("desk", ["north", "south", "west"], True),
        ("text_length", ["short", "medium", "long"], True),
        ("flagged", ["yes", "", ""], True),
        ("batch", [str(n) for n in range(100)], True),
        ("batch", [str(n) for n in range(101)], False),
        ("reviewerRationale", ["fine", "dull", "late"], False),
        ("E-mail", ["a", "b", "c"], False),
        ("contact", ["desk@example.invalid", "none", "other"], False),
        (
            "why",
            ["It tells of one more good thing in town.", "It is not the news we want.", ""],
            False,
        ),
        ("file", ["/data/in/a.txt", "/data/in/b.txt", "c"], False),
        ("terms", ["CC BY 4.0"], False),
        ("is_good", ["1", "0"], False),
        ("empty", [""], False),
    ],
)
def test_which_columns_can_slice(heading, values, kept):
    cells = [values[row % len(values)] for row in range(600)]
    assert can_slice(heading, cells, ["publish", "reject"] * 300) == kept


def test_each_value_must_be_used_twice_on_average():
    assert can_slice("desk", "aabb", "xyxy")
    assert not can_slice("desk", "aabc", "xyxy")


def test_a_column_of_endless_values_is_given_up_early():
    assert not can_slice("serial", map(str, count()), cycle("xy"))


def test_a_corpus_gives_its_columns_that_can_slice_and_those_asked_for(empty_catalog, short_run):
    def add_columns(stories):
        for n, story in enumerate(stories):
            story.update(meta={"urgent": n % 3 == 0}, Reader=f"r{n % 3}@example.invalid")

    edit_corpus(short_run, add_columns)
    empty_catalog.add("a", short_run, window_size=10)
    assert {name for row in fields_of(empty_catalog) for name in row} == {"place", "meta.urgent"}
    assert fields_of(empty_catalog)[0]["meta.urgent"] == "true"
    assert not any(b"Synthetic report" in data for data in empty_catalog.files().values())
    empty_catalog.add("a", short_run, window_size=10, replace=True, keep_columns=["reader"])
    assert fields_of(empty_catalog)[0]["Reader"] == "r0@example.invalid"


def test_rubrics_dollars_and_seconds_are_kept_by_cycle(empty_catalog, short_run):
    cost = empty_catalog.add("a", short_run, window_size=10)["cost"]
    assert empty_catalog.rows("SELECT first_cycle, last_cycle, text FROM rubrics") == [
        (1, 25, ""),
        (26, 30, "Synthetic rubric 1, written from 25 labels."),
    ]
    [totals] = empty_catalog.rows("SELECT sum(decision_usd), sum(optimizer_usd) FROM predictions")
    assert totals == pytest.approx((cost["decision_model_usd"], cost["optimizer_usd"]), abs=1e-6)
    # A plain cycle has six events, 40 ms apart.
    assert empty_catalog.rows("SELECT seconds FROM predictions WHERE n = 1") == [(0.2,)]


def test_a_replaced_recording_loses_the_files_that_the_new_one_lacks(two_drafts):
    rows = two_drafts.write("rows.csv", "id,gold,label\n1,x,x\n2,y,x\n")
    two_drafts.api.import_predictions(rows, id="a", replace=True)
    assert "a/fixture.json" not in two_drafts.files()
    assert two_drafts.api.check() == []
