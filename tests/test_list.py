"""Filtering and sorting recordings, and completing their names in a shell."""

import os
import pty
import subprocess
import termios
from datetime import date

import pandas as pd
import pytest
from support import COMMAND

from cyclotron_catalog import InputError
from cyclotron_catalog.presentation.formats import display_width

HALVES = ["half-strong", "half-weak"]
WHOLES = ["middling", "strong", "weak"]


def ids(workspace, **filters):
    return [row["id"] for row in workspace.api.list(**filters)]


def test_each_filter_narrows_the_list(five_runs):
    five_runs.api.publish("strong", featured=True)
    five_runs.edit("weak", lambda recording: recording.update(created="2020-03-04"))
    assert ids(five_runs) == HALVES + WHOLES
    assert ids(five_runs, status="published") == ids(five_runs, featured=True) == ["strong"]
    assert ids(five_runs, tags=["synthetic", "reject_half"]) == HALVES
    assert ids(five_runs, tags=["all", "reject_half"]) == []
    assert ids(five_runs, model="Synthetic-Weak") == ["weak"]
    assert ids(five_runs, benchmark=five_runs.read("weak")["benchmark"]["id"]) == WHOLES
    assert ids(five_runs, since="2020/3/4") == HALVES + WHOLES
    assert ids(five_runs, since=date(2020, 3, 5), tags="all") == ["middling", "strong"]
    assert ids(five_runs, where="id LIKE '%weak' OR featured -- a comment", tags=["all"]) == [
        "strong",
        "weak",
    ]


def test_search_takes_words_literally_in_every_described_field(five_runs):
    five_runs.api.edit(
        "weak",
        title="GPT-4.1-mini",
        summary="Don\u2019t trust 100%",
        notices=["Café"],
        tags=["a_b"],
    )
    five_runs.api.edit("strong", title="gpt 4 1 mini", summary="Do not trust 100", tags=["axb"])
    for words in ["gpt-4.1-mini", "don't", "100%", "CAFE\u0301", "a_b", "trust café"]:
        assert ids(five_runs, search=words) == ["weak"], words
    assert ids(five_runs, search='" OR *') == []


def test_numbers_sort_as_numbers_with_missing_values_last(five_runs):
    for id, cost in zip(WHOLES, [10, None, 9], strict=True):
        five_runs.edit(id, lambda recording, cost=cost: recording["cost"].update(usd_total=cost))
    assert ids(five_runs, tags=["all"], sort=["cost"]) == ["weak", "middling", "strong"]
    assert ids(five_runs, tags=["all"], sort=["usd_total:desc"]) == ["middling", "weak", "strong"]
    assert ids(five_runs, sort="review_policy:desc, id:desc", limit=3) == [
        "half-weak",
        "half-strong",
        "weak",
    ]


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
def test_a_mistaken_filter_is_explained(five_runs, filters, cause):
    with pytest.raises(InputError, match=cause):
        five_runs.api.list(**filters)


def test_the_table_is_for_reading_and_json_holds_raw_values(five_runs):
    accuracy = five_runs.read("weak")["results"]["final_window_accuracy"]
    header, row = five_runs.ok("list", "--model", "synthetic-weak").splitlines()
    assert (
        " ".join(header.split())
        == "id status featured title model accuracy final window first rubric reviewed cost"
    )
    assert f"{accuracy:.1%}" in row
    assert "all 140/140" in row
    assert five_runs.json(
        "list", "--where", "id = 'weak'", "--columns", "id, Final Window,featured,tags"
    ) == [
        {
            "id": "weak",
            "final_window_accuracy": round(accuracy * 70) / 70,
            "featured": False,
            "tags": ["all", "synthetic"],
        }
    ]


def test_search_finds_an_id(five_runs):
    five_runs.api.edit("half-weak", title="Nothing alike")
    assert ids(five_runs, search="HALF-w") == ["half-weak"]


def test_ids_are_printed_alone_for_other_commands(five_runs):
    assert five_runs.ok("list", "--ids", "--tag", "all", "--sort", "id:desc") == (
        "weak\nstrong\nmiddling\n"
    )
    assert five_runs.ok("list", "--ids", "--featured") == ""
    assert "--columns" in five_runs.refused("list", "--ids", "--format", "json")


@pytest.mark.parametrize("window_size", [None, 10])
def test_an_import_is_listed_by_all_its_rows(empty_catalog, window_size):
    rows = "".join(f"{n},{'ab'[n < 30]},a\n" for n in range(100))
    file = empty_catalog.write("sorted.csv", f"id,gold,label\n{rows}")
    empty_catalog.api.import_predictions(file, id="a", title="A", window_size=window_size)
    cells = empty_catalog.ok("list").split()
    assert [cell for cell in cells if cell.endswith("%")] == ["70.0%"]


@pytest.mark.parametrize("width", [70, 80, 100, 150])
def test_the_table_fits_its_width_and_keeps_ids_and_accuracies(five_runs, width):
    five_runs.api.edit("weak", title="A long\ntitle " * 20)
    five_runs.api.edit("strong", title="\u6f22\u5b57" * 60)
    done = five_runs.run("list", env={"COLUMNS": str(width)})
    lines = done.stdout.splitlines()
    assert width - 2 <= max(map(display_width, lines)) <= width
    for row, line in zip(five_runs.api.list(), lines[1:], strict=True):
        assert line.startswith(f"{row['id']} ")
        assert f"{row['accuracy']:.1%}" in line
        assert f" {row['stories_reviewed']}/140" in line
    assert ("first rubric" in lines[0]) == (width == 150)
    assert ("No room for first rubric" in done.stderr) == (width < 150)


def test_a_terminal_sets_the_width_and_a_pipe_gets_whole_titles(five_runs, monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    title = "A long title. " * 9
    five_runs.api.edit("weak", title=title)
    assert title in five_runs.ok("list")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 90))
    subprocess.run(five_runs.argv("list"), stdout=terminal, env=dict(os.environ), check=True)
    lines = os.read(screen, 4096).decode().splitlines()
    os.close(screen)
    os.close(terminal)
    assert max(map(len, lines)) == 90


def test_an_empty_result_keeps_its_csv_header(five_runs):
    assert (
        five_runs.ok("list", "--featured", "--format", "csv")
        == ",".join(five_runs.api.list()[0]) + "\n"
    )


def test_rows_load_into_pandas_in_one_line(five_runs):
    assert list(pd.DataFrame(five_runs.api.list()).id) == HALVES + WHOLES
    assert (
        pd.DataFrame(five_runs.api.sql("SELECT * FROM outcomes"))
        .groupby("recording_id")
        .size()
        .tolist()
        == [140] * 5
    )


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("compare --catalog catalog weak half-", HALVES),
        ("list --catalog catalog --tag re", ["reject_half"]),
        ("show --catalog nowhere s", []),
    ],
)
def test_the_shell_completes_ids_and_tags(five_runs, typed, offered):
    words = {"COMP_WORDS": f"cyclotron-catalog {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | words | {"_CYCLOTRON_CATALOG_COMPLETE": "bash_complete"}
    done = subprocess.run(
        COMMAND, env=environment, cwd=five_runs.folder, capture_output=True, text=True, check=True
    )
    assert (done.stdout.split(), done.stderr) == ([f"plain,{word}" for word in offered], "")


def test_where_takes_the_short_names_too(five_runs):
    long, short = (
        five_runs.api.list(where=f"{column} > 0.75")
        for column in ("final_window_accuracy", "final_window")
    )
    assert 0 < len(short) < 5
    assert short == long


def test_a_raw_cost_chosen_without_its_flag_is_still_called_an_estimate(five_runs):
    five_runs.edit("weak", lambda recording: recording["cost"].update(estimated=True))
    done = five_runs.run("list", "--columns", "id,cost", "--format", "csv")
    assert done.stdout.splitlines()[0] == "id,usd_total"
    assert "estimate for weak" in done.stderr


def test_a_time_limit_that_is_no_number_is_refused(five_runs):
    assert "time limit" in five_runs.refused("list", "--time-limit", "nan")


def test_a_limit_beyond_any_integer_of_sqlite_leaves_out_nothing(five_runs):
    assert five_runs.ok("list", "--limit", 10**30) == five_runs.ok("list")
