"""A command reads only the files that its answer rests on, and its answer is never stale."""

import random
import shutil
import sqlite3
import tracemalloc
from contextlib import closing

import pytest
from support import index_contents
from tampering import delete_index, ids

from cyclotron_catalog import InputError
from cyclotron_catalog.index import session
from cyclotron_catalog.store import files


@pytest.fixture
def files_read(monkeypatch):
    """The names of the files that are read from now on. Signatures are trusted at once."""
    names = set()
    read = files._read

    def noted(path, limit):
        names.add(str(path).rpartition("/")[2])
        return read(path, limit)

    monkeypatch.setattr(files, "SETTLING_NS", 0)
    monkeypatch.setattr(files, "_read", noted)
    return names


@pytest.fixture
def clone(five_runs, monkeypatch):
    """The five runs without an index, counted as too large to read along with their documents."""
    monkeypatch.setattr(session, "_CHEAP_BYTES", 1000)
    delete_index(five_runs)
    return five_runs


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM recording_summary",
        "SELECT * FROM leaderboard",
        "SELECT count(*) FROM tags JOIN notices USING (recording_id)",
        "SELECT count(*) FROM recordings, ledger",
    ],
)
def test_a_query_of_tables_without_stories_reads_no_stories(clone, files_read, query):
    first = clone.rows(query)
    assert files_read == {"recording.json"}
    clone.api.index_path()
    assert clone.rows(query) == first


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("SELECT count(*) FROM outcomes", 700),
        ("select count(*) from PREDICTIONS", 700),
        ("SELECT count(*) FROM window_summary", 10),
        ("SELECT count(*) FROM setups JOIN windows USING (recording_id)", 10),
        ('SELECT count(*) FROM notices NATURAL JOIN "windows"', 10),
        ("WITH t AS (SELECT * FROM story_difficulty) SELECT count(*) FROM t", 280),
        ("; SELECT count(*) FROM outcomes", 700),
    ],
)
def test_a_query_that_reaches_stories_in_any_way_sees_them(clone, query, count):
    clone.api.list()
    assert clone.rows(query) == [(count,)]


def test_a_filter_reads_stories_only_if_it_reaches_them(clone, files_read):
    assert len(ids(clone.api, where="id IN (SELECT recording_id FROM tags)")) == 5
    assert files_read == {"recording.json"}
    assert len(ids(clone.api, where="id IN (SELECT recording_id FROM outcomes)")) == 5


def test_a_mistaken_query_waits_for_no_file(clone, files_read):
    with pytest.raises(InputError, match="did you mean confidence"):
        clone.rows("SELECT confidance FROM outcomes")
    assert files_read == set()


def test_the_time_of_an_older_run_comes_from_its_fixture_however_it_is_asked_for(clone, files_read):
    clone.edit("weak", lambda recording: recording["source"].pop("seconds"))
    (scenario,) = clone.read("weak", "fixture.json")["scenarios"].values()
    seconds = scenario["usage_total"]["wall_clock_seconds"]
    (listed,) = clone.api.list(where="id = 'weak'")
    (selected,) = clone.api.sql("SELECT * FROM recording_summary WHERE id = 'weak'")
    assert listed["seconds"] == selected["seconds"] == seconds
    assert "predictions.jsonl" not in files_read


@pytest.mark.parametrize("unlabelled", [0, 0.2])
def test_the_figures_of_a_large_recording_are_exact_before_its_stories_are_read(clone, unlabelled):
    draw = random.Random(1)
    golds = ["" if draw.random() < unlabelled else draw.choice("ab") for _ in range(4321)]
    rows = "".join(f"{n},{gold},{draw.choice('ab')}\n" for n, gold in enumerate(golds))
    clone.api.import_predictions(clone.write("large.csv", f"id,gold,label\n{rows}"))
    delete_index(clone)
    first = clone.api.list()
    clone.api.index_path()
    assert clone.api.list() == first


def test_a_new_description_reads_no_pinned_file_and_keeps_the_stories(five_runs, files_read):
    five_runs.api.index_path()
    files_read.clear()
    five_runs.api.edit("weak", title="New", add_tags=["new"], replicate_of="a-set")
    five_runs.api.retire("strong")
    five_runs.edit("middling", lambda recording: recording.update(notice=["By hand."]))
    assert five_runs.rows("SELECT count(*) FROM outcomes") == [(700,)]
    assert files_read <= {"recording.json", ".gitattributes"}
    refreshed = index_contents(five_runs.api)
    five_runs.api.reindex()
    assert index_contents(five_runs.api) == refreshed


def test_stories_that_were_left_unread_come_with_whatever_needs_them(clone):
    assert len(clone.api.list()) == 5
    clone.api.edit("strong", title="Edited")
    assert clone.api.compare("weak", "strong").pairs[0].final.scored == 140
    with closing(sqlite3.connect(clone.path / ".cyclotron" / "index.sqlite3")) as db:
        assert db.execute("SELECT count(*) FROM predictions").fetchone() == (280,)
    refreshed = index_contents(clone.api)
    clone.api.reindex()
    assert index_contents(clone.api) == refreshed


def test_large_files_are_streamed_to_the_same_rows(five_runs, monkeypatch):
    expected = index_contents(five_runs.api)
    monkeypatch.setattr(files, "_LARGE_BYTES", 1000)
    monkeypatch.setattr(files, "_BLOCK_BYTES", 777)
    five_runs.api.reindex()
    assert index_contents(five_runs.api) == expected


def test_a_large_file_that_is_replaced_while_it_is_in_use_is_refused(five_runs, monkeypatch):
    monkeypatch.setattr(files, "_LARGE_BYTES", 1000)
    file = files.Snapshot(str(five_runs.path)).get("weak/predictions.jsonl")
    shutil.move(five_runs.path / "strong/predictions.jsonl", five_runs.path / "weak/new")
    (five_runs.path / "weak/new").replace(five_runs.path / "weak/predictions.jsonl")
    with pytest.raises(InputError, match="changed while it was read"):
        list(file.blocks())


def test_indexing_holds_no_object_for_each_story(empty_catalog, monkeypatch):
    monkeypatch.setattr(files, "_LARGE_BYTES", 1000)
    peaks = []
    for count in (10_000, 30_000):
        rows = "".join(f"{n},a,{'ab'[n % 2]},0.75\n" for n in range(count))
        file = empty_catalog.write("rows.csv", f"id,gold,label,confidence\n{rows}")
        empty_catalog.api.import_predictions(file, id="a", title="A", replace=True)
        tracemalloc.start()
        empty_catalog.api.reindex(rebuild=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (peaks[1] - peaks[0]) / 20_000 < 100  # bytes; a story's row alone takes several hundred
