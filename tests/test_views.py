"""What the views say, checked against the files, and the questions of docs/querying.md."""

import json
import re
import shutil
import subprocess
from collections import Counter

import pytest
from support import CHECKOUT

from cyclotron_catalog import demo


def predictions(workspace, id):
    return [
        json.loads(line)
        for line in (workspace.path / id / "predictions.jsonl").read_bytes().splitlines()
    ]


def test_windows_hold_the_fixtures_calibration_and_cost(five_runs):
    (scenario,) = five_runs.read("half-weak", "fixture.json")["scenarios"].values()
    expected = [
        (w["cyclotron"]["brier"], w["decision_model"]["ece"], w["usage"]["usd"])
        for w in scenario["windows"]
    ]
    assert (
        five_runs.rows(
            "SELECT brier, raw_ece, usd FROM window_summary WHERE recording_id = 'half-weak'"
        )
        == expected
    )
    assert set(
        five_runs.rows("SELECT sum(actual) FROM window_classes GROUP BY recording_id, window")
    ) == {(70,)}


def test_an_unrevealed_story_is_neither_right_nor_wrong(five_runs):
    expected = [
        (p["gold"] and p["gold"] == p["final_label"],) for p in predictions(five_runs, "half-weak")
    ]
    assert (
        five_runs.rows(
            "SELECT final_right FROM outcomes WHERE recording_id = 'half-weak' ORDER BY n"
        )
        == expected
    )
    assert set(expected) == {(None,), (True,), (False,)}


def test_the_leaderboard_ranks_within_each_benchmark(five_runs):
    ranks = dict(five_runs.rows("SELECT recording_id, rank FROM leaderboard"))
    assert ranks == {"strong": 1, "middling": 2, "weak": 3, "half-strong": 1, "half-weak": 2}


def test_a_label_that_one_recording_revealed_scores_them_all(five_runs):
    both = predictions(five_runs, "half-strong") + predictions(five_runs, "half-weak")
    gold = {p["id"]: p["gold"] for p in both if p["gold"]}
    wrong = Counter(p["id"] for p in both if p["final_label"] != gold.get(p["id"]))
    query = "SELECT story_id, wrong FROM story_difficulty WHERE benchmark_id = :benchmark"
    found = five_runs.rows(query, benchmark=five_runs.read("half-weak")["benchmark"]["id"])
    assert dict(found) == {story: wrong[story] for story in gold}


def test_a_label_that_is_a_digit_is_found_by_a_number(empty_catalog):
    empty_catalog.api.import_predictions(
        empty_catalog.write("a.csv", "id,gold,label\n7,1,0\n8,0,0\n"), id="a", title="A"
    )
    assert empty_catalog.rows(
        "SELECT story_id, error_rate FROM story_difficulty WHERE gold = 1 AND story_id = 7"
    ) == [("7", 1)]


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="the sqlite3 shell is not installed")
def test_every_view_works_in_a_plain_sqlite3_shell(five_runs):
    path = five_runs.ok("index-path").strip()
    for view in (relation.name for relation in five_runs.api.schema() if relation.kind == "view"):
        query = f"SELECT * FROM {view}"
        shell = subprocess.run(["sqlite3", "-json", path, query], capture_output=True, check=True)
        assert json.loads(shell.stdout or "[]") == [
            pytest.approx(row) for row in five_runs.api.sql(query)
        ], view


def test_the_ten_documented_questions_have_answers_in_the_demo(empty_catalog):
    demo.fill(empty_catalog.api)
    queries = re.findall(
        r"```sql\n(.*?)```", (CHECKOUT / "docs/querying.md").read_text("utf-8"), re.DOTALL
    )
    assert len(queries) == 10
    for query in queries:
        rows = empty_catalog.rows(query)
        assert rows, query
        assert all(set(column) != {None} for column in zip(*rows, strict=True)), query


def test_the_leaderboard_tells_apart_what_three_places_cannot(empty_catalog):
    for name, right in [("a", 1401), ("b", 1400)]:
        rows = "".join(
            f"{n},{'x' if n else 'y'},{'x' if 0 < n <= right else ''}\n" for n in range(4000)
        )
        file = empty_catalog.write(f"{name}.csv", f"id,gold,label\n{rows}")
        empty_catalog.api.import_predictions(file, id=name, title=name, window_size=4000)
    ranks = empty_catalog.rows("SELECT recording_id, rank, accuracy FROM leaderboard ORDER BY 1")
    assert ranks == [("a", 1, 1401 / 4000), ("b", 2, 1400 / 4000)]
