"""The queue goes out, people's decisions come back, and nothing else changes."""

import json
import random
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from released import copy_released
from review_support import LONG_TEXT, add_csv, add_newsroom, csv_text, queued, read_csv, review
from support import files_under
from trial_support import NAME, add_rows, decisions, in_the_index, verdicts, work

from cyclotron_catalog.domain.file_order import batch_order, next_batch
from cyclotron_catalog.errors import InputError, NotFoundError, RefusedError
from cyclotron_catalog.presentation.formats import csv_lines
from cyclotron_catalog.trials.story_file import updated_text

QUEUE = ["blank", "-dash", "long", "007"]
OLD = {"old-1": "publish", "old-2": "reject"}
STORIES = f"_collections/{NAME}/stories.jsonl"


@pytest.fixture
def newsroom(empty_catalog, plug_ins):
    return add_newsroom(empty_catalog)


def git(workspace, *args):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *who, *args], cwd=workspace.path, check=True, capture_output=True)


def commit(workspace):
    git(workspace, "add", "-A")
    git(workspace, "commit", "-m", "A change")


def on_two_branches(workspace, first, second):
    """Do `first` and `second` on branches from the present state, and merge them."""
    git(workspace, "init", "-b", "main")
    commit(workspace)
    for branch, change in (("one", first), ("two", second)):
        git(workspace, "checkout", "-b", branch, "main")
        change()
        commit(workspace)
    git(workspace, "merge", "one", "-m", "Merge")


def test_the_queue_is_least_sure_first_with_whole_text_and_the_best_guess(newsroom):
    rows = newsroom.json("collection", "queue", NAME)
    assert [(row["id"], row["guess"], row["score"], row["decision"]) for row in rows] == [
        ("blank", None, None, None),
        ("-dash", "reject", 0.51, None),
        ("long", "publish", 0.55, None),
        ("007", "publish", 0.7, None),
    ]
    assert rows[2]["text"] == LONG_TEXT
    said = newsroom.ok("collection", "queue", NAME, "--limit", 1)
    assert said.startswith("The queue of backlog holds 4 stories.")
    assert "long" not in said


def test_what_the_worker_cannot_read_follows_its_settings(newsroom):
    add_rows(newsroom, [{"id": "new", "text": "publish 0.9"}])
    assert "new" not in queued(newsroom)
    assert newsroom.api.trials.collections()[0]["unreached"] == 1
    newsroom.api.trials.save_settings(NAME, "columns=title")
    assert "new" in queued(newsroom)


@pytest.mark.parametrize("columns", ["title, text", "Title + Text", ["title", " text"]])
def test_the_queue_reads_edited_settings_as_the_worker_does(newsroom, columns):
    add_rows(newsroom, [{"id": "new", "text": "publish 0.9"}])
    settings = Path(newsroom.path, "_collections", NAME, "settings.json")
    settings.write_text(json.dumps({"decide": {"engine": "echo", "columns": columns}}))
    assert newsroom.api.trials.preview(NAME).lacking == 1
    assert queued(newsroom) == QUEUE


def test_a_story_that_a_replayed_recording_lacks_waits_for_people(empty_catalog):
    answers = empty_catalog.write("answers.csv", "id,gold,label\na,x,x\nb,y,x\n")
    empty_catalog.api.import_predictions(answers, id="answers", title="Answers")
    add_rows(empty_catalog, [{"id": "a", "title": "A"}, {"id": "c", "title": "C"}])
    empty_catalog.api.trials.save_settings(NAME, "engine=replay,recording=answers")
    assert queued(empty_catalog) == ["c"]


def test_decisions_gives_each_story_its_label_and_who_gave_it(newsroom):
    review(newsroom, "id,decision\nlong,skip\n")
    rows = newsroom.json("collection", "decisions", NAME)
    assert [(row["id"], row["label"], row["decided_by"]) for row in rows] == [
        ("old-1", "publish", "person"),
        ("old-2", "reject", "person"),
        ("sure", "reject", "worker"),
        ("007", None, None),
        ("-dash", None, None),
        ("long", "skip", "person"),
        ("blank", None, None),
    ]
    said = newsroom.ok("collection", "decisions", NAME)
    assert said.startswith("4 of 7 stories decided: 3 by people and 1 by the worker.")


@pytest.mark.parametrize("bringing", [review, add_csv])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_the_queue_comes_back_as_decisions_only(newsroom, bringing, separator):
    rows = read_csv(newsroom.ok("collection", "queue", NAME, "--format", "csv"))
    filled = [row | {"title": "#NAME?", "decision": "Publish "} for row in rows]
    filled[-1]["id"] = "7"
    before = newsroom.files()
    bringing(newsroom, "\ufeff" + csv_text(filled, delimiter=separator))
    assert verdicts(newsroom) == OLD | dict.fromkeys(QUEUE, "publish")
    assert queued(newsroom) == []
    assert before.items() < newsroom.files().items()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,decision\n007,reject\nlong,publsh\n", "line 3: 'publsh' .* did you mean publish"),
        ("id,decision\n007,reject\nlnog,reject\n", "line 3: .* 'lnog'; did you mean long"),
        ("id,decision\n007,reject\n7,publish\n", "'007' is also on line 2"),
        ("id,verdict\n007,reject\n", "no column 'decision'"),
    ],
)
def test_one_bad_row_refuses_the_whole_review(newsroom, content, message):
    before = newsroom.files()
    with pytest.raises(InputError, match=message):
        review(newsroom, content)
    assert newsroom.files() == before


def test_a_review_takes_the_one_column_that_can_hold_decisions(empty_catalog):
    add_csv(empty_catalog, "ref,call\na,yes\nb,no\n", id_column="ref", decision_column="call")
    review(empty_catalog, "ref,call\na,no\n")
    review(empty_catalog, "id,decision\nb,yes\n")
    assert verdicts(empty_catalog) == {"a": "no", "b": "yes"}
    with pytest.raises(InputError, match="decision and call"):
        review(empty_catalog, "ref,decision,call\na,yes,no\n")


@pytest.mark.parametrize("bringing", [review, add_csv])
def test_the_collections_own_column_gives_decisions_in_the_queue_too(empty_catalog, bringing):
    add_csv(empty_catalog, "id,note,call\na,x,yes\nb,y,no\nc,z,\n", decision_column="call")
    (row,) = read_csv(empty_catalog.ok("collection", "queue", NAME, "--format", "csv"))
    bringing(empty_catalog, csv_text([row | {"call": "no"}]))
    assert verdicts(empty_catalog)["c"] == "no"


@pytest.mark.parametrize("bringing", [review, add_csv])
@pytest.mark.parametrize(("story", "saved"), [("1.10", "1.1"), ("007", "7")])
def test_an_id_that_a_spreadsheet_made_into_anothers_is_told_by_its_text(
    empty_catalog, bringing, story, saved
):
    master = f"id,note,decision\n{saved},first,yes\n{story},second,\nc,third,no\n"
    add_csv(empty_catalog, master, decision_column="decision")
    (row,) = read_csv(empty_catalog.ok("collection", "queue", NAME, "--format", "csv"))
    bringing(empty_catalog, csv_text([row | {"id": saved, "decision": "no"}]))
    assert verdicts(empty_catalog) == {saved: "yes", story: "no", "c": "no"}
    review(empty_catalog, f"id,decision\n{saved},no\n")
    assert verdicts(empty_catalog)[saved] == "no"


def test_a_file_of_other_stories_with_the_same_ids_is_warned_of(newsroom):
    review(newsroom, "id,title,decision\nsure,reject 0.95,reject\nold-1,edited,publish\n")
    assert newsroom.warnings == []
    review(newsroom, "id,title,decision\nsure,Ferry fees,publish\nold-1,Library,reject\n")
    (warning,) = newsroom.warnings
    assert warning.startswith("no row of review.csv has the text of its story")


def test_a_new_collection_from_the_queue_has_the_same_ids_and_text(newsroom):
    printed = newsroom.ok("collection", "queue", NAME, "--format", "csv")
    newsroom.api.trials.add_collection(newsroom.write("queue.csv", printed), name="copy")
    copied = newsroom.api.trials.decisions("copy").rows
    assert (copied[1]["id"], copied[1]["text"]) == ("-dash", "=SUM(A1)\nsecond line")


def test_a_review_without_decisions_writes_nothing(newsroom):
    before = newsroom.files()
    assert review(newsroom, "id,decision\n007,\nlong,NA\n").review is None
    assert "NA is read as undecided" in newsroom.warnings[0]
    assert newsroom.files() == before


def test_the_latest_decision_wins_and_the_earlier_ones_are_kept_with_time_and_source(newsroom):
    review(newsroom, "id,decision\nold-1,reject\n")
    assert newsroom.api.trials.decide(NAME, "old-1", "publish").changed == 1
    assert verdicts(newsroom) == OLD
    query = "SELECT decision, source, file, at FROM review_log WHERE story_id = 'old-1'"
    log = newsroom.rows(f"{query} ORDER BY review")
    assert [row[:3] for row in log] == [
        ("publish", "add", "stories.jsonl"),
        ("reject", "review", "review.csv"),
        ("publish", "python", None),
    ]
    assert datetime.now(UTC) - datetime.fromisoformat(log[-1][3]) < timedelta(hours=1)


def test_a_decision_supersedes_one_from_a_clock_that_is_ahead(newsroom):
    name = review(newsroom, "id,decision\nlong,reject\n").review
    file = newsroom.path / "_collections" / NAME / "reviews" / f"{name}.jsonl"
    file.rename(file.with_name("2999" + file.name[4:]))
    review(newsroom, "id,decision\nlong,publish\n")
    assert verdicts(newsroom)["long"] == "publish"


def test_undo_steps_back_through_the_reviews_and_only_adds_files(newsroom):
    review(newsroom, "id,decision\nlong,reject\nold-1,reject\n")
    review(newsroom, "id,decision\nlong,publish\n")
    before = newsroom.files()
    assert "Took back 1 decision (1 publish)" in newsroom.ok("collection", "undo", NAME)
    assert verdicts(newsroom) == {"old-1": "reject", "old-2": "reject", "long": "reject"}
    newsroom.ok("collection", "undo", NAME)
    assert (verdicts(newsroom), queued(newsroom)) == (OLD, QUEUE)
    assert before.items() < newsroom.files().items()


def test_undo_takes_back_one_story_or_one_review_once(newsroom):
    trials = newsroom.api.trials
    first = review(newsroom, "id,decision\nlong,reject\n007,reject\n").review
    review(newsroom, "id,decision\nlong,publish\n")
    trials.undo(NAME, story="old-2")
    trials.undo(NAME, first)
    assert verdicts(newsroom) == {"old-1": "publish", "long": "publish"}
    with pytest.raises(RefusedError, match="no decision"):
        trials.undo(NAME, first)
    with pytest.raises(NotFoundError, match="did you mean long"):
        trials.undo(NAME, story="lng")


@pytest.mark.parametrize("seed", range(3))
def test_after_any_decisions_and_undos_the_last_one_standing_is_the_verdict(newsroom, seed):
    rng = random.Random(seed)
    given_so_far = []
    for _ in range(25):
        if given_so_far and rng.random() < 0.4:
            name, *_ = given_so_far.pop(rng.randrange(len(given_so_far)))
            newsroom.api.trials.undo(NAME, name)
        else:
            story = rng.choice([*QUEUE, "sure", "old-1"])
            label = rng.choice(["publish", "reject"])
            name = newsroom.api.trials.decide(NAME, story, label).review
            given_so_far.append((name, story, label))
        expected = OLD | {story: label for _, story, label in given_so_far}
        assert verdicts(newsroom) == expected
        assert queued(newsroom) == [story for story in QUEUE if story not in expected]


def test_a_decision_does_not_index_the_stories_again(newsroom):
    in_the_index(newsroom, "UPDATE story_texts SET position = 99 WHERE story_id = 'sure'")
    newsroom.api.trials.decide(NAME, "long", "reject")
    add_csv(newsroom, "id,decision\n007,reject\n")
    assert in_the_index(newsroom, "SELECT max(position) FROM story_texts") == [(99,)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT *, 'reject' AS decision FROM review_queue",
        "SELECT story_id AS id, title, 'reject' AS decision FROM review_queue",
    ],
)
def test_a_query_of_the_queue_added_back_changes_no_story(newsroom, query):
    before = newsroom.files()[STORIES]
    add_csv(newsroom, newsroom.ok("sql", query, "--format", "csv"))
    assert newsroom.files()[STORIES] == before
    assert verdicts(newsroom) == OLD | dict.fromkeys(QUEUE, "reject")


@given(st.text(st.sampled_from("'=-@ a\\u01b\x1b\r\n\t\u2028\",;"), min_size=1).map(str.strip))
def test_no_text_is_changed_by_its_own_cell_in_our_csv(text):
    (row,) = read_csv("".join(csv_lines(["id", "text"], [["a", text]])))
    assert updated_text({"text": text}, "text", row["text"].strip()) is None


def test_an_edited_text_is_taken_and_a_users_own_apostrophe_is_kept(empty_catalog):
    add_csv(empty_catalog, "id,title\na,@mayor speaks\nb,'@home' opens\n")
    add_csv(empty_catalog, "id,title\na,'@mayor resigns\nb,'@home' opens\n")
    titles = empty_catalog.rows("SELECT title FROM collection_stories ORDER BY story_id")
    assert titles == [("@mayor resigns",), ("'@home' opens",)]


@pytest.mark.parametrize("bringing", [review, add_csv])
def test_the_workers_labels_never_come_back_as_verdicts(empty_catalog, plug_ins, bringing):
    master = "id,title,label\na,publish 0.9,publish\nb,publish 0.9,\n"
    add_csv(empty_catalog, master, decision_column="label")
    work(empty_catalog, "engine=echo")
    with pytest.raises(InputError, match="the worker's labels"):
        bringing(
            empty_catalog, empty_catalog.ok("collection", "decisions", NAME, "--format", "csv")
        )


@pytest.mark.parametrize("bringing", [review, add_csv])
def test_a_storys_own_columns_keep_clear_of_ours(empty_catalog, bringing):
    add_csv(empty_catalog, "ref,id,score\na,1,high\n", id_column="ref", labels={"publish": ""})
    (row,) = read_csv(empty_catalog.ok("collection", "queue", NAME, "--format", "csv"))
    assert list(row.items())[:3] == [("id", "a"), ("story.id", "1"), ("story.score", "high")]
    before = empty_catalog.files()
    bringing(empty_catalog, csv_text([row | {"decision": "publish"}]))
    assert verdicts(empty_catalog) == {"a": "publish"}
    assert before.items() < empty_catalog.files().items()


@pytest.mark.parametrize("bringing", [review, add_csv])
def test_the_reviews_of_two_branches_merge(newsroom, bringing):
    on_two_branches(
        newsroom,
        lambda: bringing(newsroom, "id,decision\nlong,reject\n007,reject\n", label_provenance="A"),
        lambda: bringing(newsroom, "id,decision\n007,publish\n", label_provenance="B"),
    )
    assert verdicts(newsroom) == OLD | {"long": "reject", "007": "publish"}


def test_an_undo_leaves_the_decision_of_another_branch(newsroom):
    trials = newsroom.api.trials
    on_two_branches(
        newsroom,
        lambda: trials.decide(NAME, "long", "reject"),
        lambda: trials.undo(NAME, trials.decide(NAME, "long", "publish").review),
    )
    assert verdicts(newsroom)["long"] == "reject"


def test_after_a_merge_the_newest_run_has_the_last_word(newsroom):
    def three_runs():
        for floor in (0.1, 0.2, 0.3):
            work(newsroom, f"floor={floor}")
        newsroom.api.trials.save_settings(NAME, "floor=0.8")

    on_two_branches(newsroom, three_runs, lambda: work(newsroom, "floor=0.99"))
    assert set(decisions(newsroom).values()) == {None}


def test_batches_go_by_the_time_of_their_run_whichever_version_named_them():
    older = "00000009-20260101-120000-ffffff.jsonl"
    newer = "00000002-20260101-120001-000000.jsonl"
    names = [older, newer]
    slow_clock = datetime(2025, 1, 1, tzinfo=UTC)
    for run in ("20250101-000000-bbbbbb", "20250101-000000-bbbbbb", "20250101-000000-aaaaaa"):
        names.append(next_batch(names, run, slow_clock))
    assert sorted(set(names), key=batch_order) == names


def test_a_collection_of_the_first_release_is_read_as_it_is_and_takes_reviews(empty_catalog):
    workspace = copy_released(empty_catalog)
    trials = workspace.api.trials
    home = workspace.path / "_collections" / NAME
    before = files_under(home)
    earlier = verdicts(workspace)
    assert len(earlier) == 45
    assert len(trials.decisions(NAME).rows) == trials.collections()[0]["stories"]
    assert files_under(home) == before

    story = next(iter(earlier))
    other = "reject" if earlier[story] == "publish" else "publish"
    trials.decide(NAME, story, other)
    assert verdicts(workspace) == earlier | {story: other}
    assert json.loads((home / "collection.json").read_text())["schema"].endswith("/v2")
    trials.undo(NAME)
    assert verdicts(workspace) == earlier
    assert files_under(home)["stories.jsonl"] == before["stories.jsonl"]


def test_a_damaged_review_is_named_and_the_others_stand(newsroom):
    name = review(newsroom, "id,decision\nlong,reject\n").review
    file = newsroom.path / "_collections" / NAME / "reviews" / f"{name}.jsonl"
    file.write_text(file.read_text().replace('"decision"', '"decison"'))
    assert queued(newsroom) == QUEUE
    assert name in newsroom.warnings[-1]
    assert verdicts(newsroom) == OLD
