"""Filtering and sorting recordings, and completing their names in a shell."""

import os
import subprocess
from datetime import date

import pandas as pd
import pytest
from support import COMMAND

from cyclotron_catalog import InputError

HALVES, WHOLES = ["half-strong", "half-weak"], ["middling", "strong", "weak"]


def ids(desk, **filters):
    return [row["id"] for row in desk.api.list(**filters)]


def test_each_filter_narrows_the_list(desk):
    desk.api.publish("strong", featured=True)
    desk.edit("weak", lambda recording: recording.update(created="2020-03-04"))
    assert ids(desk) == HALVES + WHOLES
    assert ids(desk, status="published") == ids(desk, featured=True) == ["strong"]
    assert ids(desk, tags=["synthetic", "reject_half"]) == HALVES
    assert ids(desk, tags=["all", "reject_half"]) == []
    assert ids(desk, model="Synthetic-Weak") == ["weak"]
    assert ids(desk, benchmark=desk.read("weak")["benchmark"]["id"]) == WHOLES
    assert ids(desk, since="2020/3/4") == HALVES + WHOLES
    assert ids(desk, since=date(2020, 3, 5), tags="all") == ["middling", "strong"]
    assert ids(desk, where="id LIKE '%weak' OR featured -- a comment", tags=["all"]) == ["strong", "weak"]


def test_search_takes_words_literally_in_every_described_field(desk):
    desk.api.edit("weak", title="GPT-4.1-mini", summary="Don\u2019t trust 100%", notices=["Café"], tags=["a_b"])
    desk.api.edit("strong", title="gpt 4 1 mini", summary="Do not trust 100", tags=["axb"])
    for words in ["gpt-4.1-mini", "don't", "100%", "CAFE\u0301", "a_b", "trust café"]:
        assert ids(desk, search=words) == ["weak"], words
    assert ids(desk, search='" OR *') == []


def test_numbers_sort_as_numbers_with_missing_values_last(desk):
    for id, cost in zip(WHOLES, [10, None, 9], strict=True):
        desk.edit(id, lambda recording, cost=cost: recording["cost"].update(usd_total=cost))
    assert ids(desk, tags=["all"], sort=["cost"]) == ["weak", "middling", "strong"]
    assert ids(desk, tags=["all"], sort=["usd_total:desc"]) == ["middling", "weak", "strong"]
    assert ids(desk, sort="review_policy:desc, id:desc", limit=3) == ["half-weak", "half-strong", "weak"]


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ({"columns": ["titel"]}, "did you mean title"),
        ({"sort": ["acuracy"]}, "did you mean accuracy"),
        ({"sort": ["id:down"]}, "COLUMN:desc"),
        ({"sort": ["id; DROP TABLE tags"]}, "unknown column"),
        ({"where": "usd_totl < 1"}, "did you mean usd_total"),
        ({"where": "1); DELETE FROM tags WHERE (1"}, "one statement"),
        ({"status": "drafts"}, "did you mean draft"),
        ({"since": "01/02/2026"}, "year first"),
        ({"since": "2026-10-111"}, "not a date"),
    ],
)
def test_a_mistaken_filter_is_explained(desk, filters, cause):
    with pytest.raises(InputError, match=cause):
        desk.api.list(**filters)


def test_the_table_is_for_reading_and_json_holds_raw_values(desk):
    accuracy = desk.read("weak")["results"]["final_window_accuracy"]
    header, row = desk.ok("list", "--model", "synthetic-weak").splitlines()
    assert " ".join(header.split()) == "id status featured title final window first rubric reviewed cost"
    assert f"{accuracy:.1%}" in row
    assert "all 140/140" in row
    assert desk.json("list", "--where", "id = 'weak'", "--columns", "id, Final Window,featured,tags") == [
        {"id": "weak", "final_window_accuracy": accuracy, "featured": False, "tags": ["all", "synthetic"]}
    ]


def test_an_empty_result_keeps_its_csv_header(desk):
    assert desk.ok("list", "--featured", "--format", "csv") == ",".join(desk.api.list()[0]) + "\n"


def test_rows_load_into_pandas_in_one_line(desk):
    assert list(pd.DataFrame(desk.api.list()).id) == HALVES + WHOLES
    assert pd.DataFrame(desk.api.sql("SELECT * FROM outcomes")).groupby("recording_id").size().tolist() == [140] * 5


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("compare --catalog catalog weak half-", HALVES),
        ("list --catalog catalog --tag re", ["reject_half"]),
        ("show --catalog nowhere s", []),
    ],
)
def test_the_shell_completes_ids_and_tags(desk, typed, offered):
    words = {"COMP_WORDS": f"cyclotron-catalog {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | words | {"_CYCLOTRON_CATALOG_COMPLETE": "bash_complete"}
    done = subprocess.run(COMMAND, env=environment, cwd=desk.folder, capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == ([f"plain,{word}" for word in offered], "")


def test_where_takes_the_short_names_too(desk):
    long, short = (desk.api.list(where=f"{column} > 0.75") for column in ("final_window_accuracy", "final_window"))
    assert 0 < len(short) < 5
    assert short == long


def test_a_raw_cost_chosen_without_its_flag_is_still_called_an_estimate(desk):
    desk.edit("weak", lambda recording: recording["cost"].update(estimated=True))
    done = desk.run("list", "--columns", "id,cost", "--format", "csv")
    assert done.stdout.splitlines()[0] == "id,usd_total"
    assert "estimate for weak" in done.stderr


def test_a_time_limit_that_is_no_number_is_refused(desk):
    assert "time limit" in desk.refused("list", "--time-limit", "nan")
