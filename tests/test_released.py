"""Whatever the first release stored opens whole, without a step, and reading rewrites nothing."""

import json
import sqlite3
from contextlib import closing

import pytest
from released import CORPUS, FOLDER, copy_released
from support import index_contents

from cyclotron_catalog import Catalog


@pytest.fixture
def released_catalog(empty_catalog):
    return copy_released(empty_catalog)


def released_rows(query):
    """What the release's own index answered."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript((FOLDER / "index.sql").read_text("utf-8"))
        cursor = db.execute(query)
        return [column[0] for column in cursor.description], cursor.fetchall()


def test_it_lists_as_it_did_but_for_rounding(released_catalog):
    listed = json.loads((FOLDER / "listed.json").read_bytes())
    found = released_catalog.json("list")
    assert len(found) == len(listed) == 4
    for old, new in zip(listed, found, strict=True):
        assert new["tags"] == old.pop("tags")
        assert {column: new[column] for column in old} == pytest.approx(old, abs=1e-3)


@pytest.mark.parametrize(
    ("relation", "count"),
    [
        ("outcomes", 190),
        ("window_summary", 11),
        ("window_classes", 21),
        ("events", 3),
        ("leaderboard", 4),
        ("verdicts", 45),
        ("decisions", 15),
        ("collection_stories", 60),
    ],
)
def test_each_query_of_the_release_gives_the_same_rows(released_catalog, relation, count):
    columns, old = released_rows(f"SELECT * FROM {relation} ORDER BY 1, 2, 3")
    selected = ", ".join(f'"{column}"' for column in columns)
    new = released_catalog.rows(f"SELECT {selected} FROM {relation} ORDER BY 1, 2, 3")
    assert len(old) == count
    assert new == [pytest.approx(row, abs=1e-3) for row in old]


def test_its_index_keeps_the_queued_run_which_then_succeeds(released_catalog):
    trials = released_catalog.api.trials
    assert [run.status for run in trials.ledger()] == ["queued", "succeeded", "succeeded"]
    assert trials.run_next().status == "succeeded"
    fresh = Catalog(released_catalog.path, index=released_catalog.folder / "fresh")
    assert index_contents(released_catalog.api) == index_contents(fresh)


def test_every_reading_command_works_and_changes_no_file(released_catalog):
    before = released_catalog.files()
    for command in [
        "show imported",
        "stats full",
        "stats half",
        "stats imported",
        "compare half half-weak",
        "collection list",
        "ledger list",
        "worker preview backlog",
        "check",
        "reindex",
    ]:
        released_catalog.ok(*command.split())
    released_catalog.ok("export-published", "--to", released_catalog.folder / "site")
    assert released_catalog.files() == before


def test_its_selective_runs_have_true_counts_from_their_windows(released_catalog):
    gold = [json.loads(line)["simulated_label"] for line in CORPUS.read_bytes().splitlines()]
    answers = released_catalog.rows(
        "SELECT final_label, revealed FROM outcomes WHERE recording_id = 'half' ORDER BY n"
    )
    pairs = list(zip(gold, answers, strict=True))
    hits = sum(label == answer == "publish" for label, (answer, _) in pairs)
    slipped = sum(label != answer and not revealed for label, (answer, revealed) in pairs)
    assert released_catalog.rows(
        "SELECT sum(hits), sum(actual) FROM window_classes"
        " WHERE recording_id = 'half' AND label = 'publish'"
    ) == [(hits, gold.count("publish"))]
    assert released_catalog.rows(
        "SELECT sum(slipped) FROM window_summary WHERE recording_id = 'half'"
    ) == [(slipped,)]
    assert slipped > 0


def test_its_import_is_listed_by_all_its_rows(released_catalog):
    listing = released_catalog.ok("list", "--search", "imported")
    assert "70.0%" in listing
    assert "100.0%" not in listing
