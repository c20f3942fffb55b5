"""What the views say, checked against the files, and the questions of docs/querying.md."""

import json
import re
import shutil
import subprocess
from collections import Counter

import pytest
from released import copy_released
from support import CHECKOUT

from cyclotron_catalog import demo


def predictions(workspace, id):
    return [
        json.loads(line)
        for line in (workspace.path / id / "predictions.jsonl").read_bytes().splitlines()
    ]


def truth(workspace, id):
    """Each story's prediction, with the gold label that the corpus gives it."""
    lines = (workspace.folder / "runs/corpus-140.jsonl").read_bytes().splitlines()
    gold = {story["id"]: story["simulated_label"] for story in map(json.loads, lines)}
    return [row | {"gold": gold[row["id"]]} for row in predictions(workspace, id)]


def played_windows(workspace, id):
    (scenario,) = workspace.read(id, "fixture.json")["scenarios"].values()
    return scenario["windows"]


def test_the_windows_counted_from_stories_agree_with_the_fixture(five_runs):
    found = five_runs.api.sql("SELECT * FROM window_summary WHERE recording_id = 'half-weak'")
    for row, window in zip(found, played_windows(five_runs, "half-weak"), strict=True):
        final = window["cyclotron"]
        expected = {
            **{name: final[name] for name in ("accuracy", "brier", "ece", "mean_confidence")},
            **{f"raw_{name}": window["decision_model"][name] for name in ("brier", "ece")},
            **{name: final["per_class"]["publish"][name] for name in ("precision", "recall")},
            "usd": window["usage"]["usd"],
            "decision_usd": window["usage"]["decision_model"]["usd"],
            "optimizer_usd": window["usage"]["optimizer"]["usd"],
            "decision_calls": window["model_calls"]["decision_model"],
            "optimizer_calls": window["model_calls"]["optimizer"],
            "revealed": window["feedback_revealed"],
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_auto_approval_agrees_with_the_fixture(five_runs):
    keys = ["threshold", "approved", "approved_right", "promised", "got", "to_reviewers"]
    expected = [
        tuple(rule[key] for key in [*keys, "whole_system_accuracy"])
        for window in played_windows(five_runs, "half-weak")
        for rule in window["routing"]["cyclotron"]["threshold_rule"]
    ]
    found = five_runs.rows(
        "SELECT threshold, approved, approved_right, promised, got, to_reviewers, whole_system"
        " FROM auto_approval WHERE recording_id = 'half-weak' ORDER BY window, threshold"
    )
    assert found == [pytest.approx(row) for row in expected]


def test_every_story_is_scored_whether_or_not_it_was_revealed(five_runs):
    expected = [
        (story["gold"], story["gold"] == story["final_label"], story["reviewed"])
        for story in truth(five_runs, "half-weak")
    ]
    query = "SELECT gold, final_right, revealed FROM outcomes WHERE recording_id = :id ORDER BY n"
    assert five_runs.rows(query, id="half-weak") == expected
    assert {revealed for _, _, revealed in expected} == {True, False}


def test_a_story_whose_label_is_unknown_is_neither_right_nor_wrong(empty_catalog):
    found = copy_released(empty_catalog).rows(
        "SELECT DISTINCT revealed, final_right FROM outcomes WHERE recording_id = 'half'"
    )
    assert set(found) == {(0, None), (1, 0), (1, 1)}


def test_a_window_says_what_review_caught_and_let_slip(five_runs):
    second = truth(five_runs, "half-weak")[70:]
    mistakes = Counter(s["reviewed"] for s in second if s["gold"] != s["final_label"])
    assert len(mistakes) == 2
    assert five_runs.rows(
        "SELECT caught, slipped, whole_system FROM window_summary"
        " WHERE recording_id = 'half-weak' AND window = 2"
    ) == [(mistakes[True], mistakes[False], (70 - mistakes[False]) / 70)]


def test_the_rubrics_share_out_the_cycles_from_the_one_after_each_activation(five_runs):
    stories = truth(five_runs, "half-weak")
    rubrics = list(five_runs.api.sql("SELECT * FROM rubrics WHERE recording_id = 'half-weak'"))
    activated = five_runs.read("half-weak")["results"]["first_rubric_cycle"]
    assert (rubrics[0]["text"], rubrics[0]["last_cycle"]) == ("", activated)
    assert all(rubric["text"] for rubric in rubrics[1:])
    cycles = []
    for rubric in rubrics:
        decided = stories[rubric["first_cycle"] - 1 : rubric["last_cycle"]]
        right = sum(story["gold"] == story["final_label"] for story in decided)
        assert rubric["accuracy"] == right / len(decided)
        cycles += [story["n"] for story in decided]
    assert cycles == list(range(1, 141))


def test_the_summary_has_the_objective_the_time_and_the_split_of_the_cost(five_runs):
    document = five_runs.read("weak")
    cost = document["cost"]
    (scenario,) = five_runs.read("weak", "fixture.json")["scenarios"].values()
    seconds = scenario["usage_total"]["wall_clock_seconds"]
    assert five_runs.rows(
        "SELECT objective, seconds, decision_usd, optimizer_usd FROM recording_summary"
        " WHERE id = 'weak'"
    ) == [("accuracy", seconds, cost["decision_model_usd"], cost["optimizer_usd"])]


def import_marks(workspace, id, right, stories=20, **options):
    """Import stories of which 65% have one label, and the first `right` were answered rightly."""
    lines = ["id,gold,label"]
    for n in range(stories):
        gold = "x" if n % 20 < 13 else "y"
        lines.append(f"{n},{gold},{gold if n < right else ''}")
    file = workspace.write(f"{id}.csv", "\n".join(lines))
    workspace.api.import_predictions(file, id=id, title=id, **options)


def test_a_lift_of_five_points_is_found_by_comparing_with_its_decimal(empty_catalog):
    import_marks(empty_catalog, "a", right=14)
    query = "SELECT accuracy, majority_baseline FROM window_summary WHERE lift >= 0.05"
    assert empty_catalog.rows(query) == [(0.7, 0.65)]


def test_an_import_has_no_review_to_make_it_look_perfect(empty_catalog):
    import_marks(empty_catalog, "a", right=14)
    query = "SELECT caught, slipped, whole_system FROM window_summary"
    assert empty_catalog.rows(query) == [(None, None, None)]


def test_a_lucky_run_does_not_make_its_setup_the_leader(empty_catalog):
    for id, right in [("lucky-1", 19), ("lucky-2", 11), ("steady-1", 16), ("steady-2", 17)]:
        import_marks(empty_catalog, id, right, replicate_of=id[:-2])
    import_marks(empty_catalog, "single", 15)
    shutil.copytree(empty_catalog.path / "lucky-1", empty_catalog.path / "lucky-copy")
    empty_catalog.edit("lucky-copy", lambda recording: recording.update(id="lucky-copy"))
    query = "SELECT recording_id, rank, runs, setup_accuracy FROM leaderboard ORDER BY rank, 1"
    assert empty_catalog.rows(query) == [
        ("steady-1", 1, 2, 0.825),
        ("steady-2", 1, 2, 0.825),
        ("lucky-1", 2, 2, 0.75),
        ("lucky-2", 2, 2, 0.75),
        ("lucky-copy", 2, 2, 0.75),
        ("single", 2, 1, 0.75),
    ]


def test_runs_with_the_same_settings_are_ranked_as_one_setup(five_runs):
    protocol = {"decision_model": "synthetic-weak"}
    five_runs.add("lucky", five_runs.write_run("lucky", count=140, skill=3, protocol=protocol))
    rows = {row["recording_id"]: row for row in five_runs.api.sql("SELECT * FROM leaderboard")}
    assert rows["lucky"]["accuracy"] > rows["strong"]["accuracy"]
    assert rows["lucky"]["rank"] == rows["weak"]["rank"] > rows["strong"]["rank"]


def make_older(recording):
    """Take out what an older recording never kept."""
    del recording["source"]["settings"]
    del recording["source"]["run_key"]


def test_an_older_run_is_ranked_with_the_one_setup_that_it_can_belong_to(five_runs):
    def add(id, **settings):
        protocol = {"decision_model": "synthetic-weak"} | settings
        five_runs.add(id, five_runs.write_run(id, count=140, seed=len(id), protocol=protocol))

    def ranked_with_weak():
        assert [finding for finding in five_runs.api.check() if finding.severity == "error"] == []
        same_key = "setup_key = (SELECT setup_key FROM recordings WHERE id = 'weak')"
        return dict(five_runs.rows(f"SELECT recording_id, runs FROM leaderboard WHERE {same_key}"))

    add("again")
    shutil.copytree(five_runs.path / "weak", five_runs.path / "twin")
    five_runs.edit("twin", lambda recording: recording.update(id="twin"))
    five_runs.edit("weak", make_older)
    joined = {"weak": 2, "twin": 2, "again": 2}
    assert ranked_with_weak() == joined
    five_runs.api.edit("weak", title="Edited")
    assert ranked_with_weak() == joined

    add("placed", decision_rubric_placement="last")
    assert ranked_with_weak() == {"weak": 1}
    shutil.rmtree(five_runs.path / "placed")
    assert ranked_with_weak() == joined


def test_the_leaderboard_ranks_within_each_benchmark(five_runs):
    ranks = dict(five_runs.rows("SELECT recording_id, rank FROM leaderboard"))
    assert ranks == {"strong": 1, "middling": 2, "weak": 3, "half-strong": 1, "half-weak": 2}


def test_a_label_that_one_recording_revealed_scores_them_all(empty_catalog):
    catalog = copy_released(empty_catalog)
    both = predictions(catalog, "half") + predictions(catalog, "half-weak")
    gold = {p["id"]: p["gold"] for p in both if p["gold"]}
    cycles = {p["id"]: p["n"] for p in both}
    wrong = Counter(p["id"] for p in both if p["final_label"] != gold.get(p["id"]))
    query = "SELECT story_id, wrong, cycle FROM story_difficulty WHERE benchmark_id = :benchmark"
    found = catalog.rows(query, benchmark=catalog.read("half")["benchmark"]["id"])
    assert set(found) == {(story, wrong[story], cycles[story]) for story in gold}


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


def test_the_documented_questions_have_answers_in_the_demo(empty_catalog):
    demo.fill(empty_catalog.api)
    queries = re.findall(
        r"```sql\n(.*?)```", (CHECKOUT / "docs/querying.md").read_text("utf-8"), re.DOTALL
    )
    assert len(queries) > 10
    for query in queries:
        rows = empty_catalog.rows(query)
        assert rows, query
        assert all(set(column) != {None} for column in zip(*rows, strict=True)), query


def test_the_leaderboard_tells_apart_what_three_places_cannot(empty_catalog):
    import_marks(empty_catalog, "a", 1401, stories=4000)
    import_marks(empty_catalog, "b", 1400, stories=4000)
    ranks = empty_catalog.rows("SELECT recording_id, rank, accuracy FROM leaderboard ORDER BY 1")
    assert ranks == [("a", 1, 1401 / 4000), ("b", 2, 1400 / 4000)]
