"""Writers take turns, and readers hold nobody up."""

import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support import index_contents
from tampering import add_args, delete_index, ids

from cyclotron_catalog import BusyError, Catalog, RefusedError
from cyclotron_catalog.store.lock import locked

WRITER = """
import sys
from cyclotron_catalog import Catalog
import cyclotron_catalog.index.session
catalog = Catalog(sys.argv[1], warn=lambda _: None)
number = int(sys.argv[2])
print("ready", flush=True)
sys.stdin.read()
for turn in range(4):
    catalog.edit("a", add_tags=[f"{number}-{turn}"])
    catalog.publish("ab"[(number + turn) % 2], featured=True)
    assert len(catalog.list(featured=True)) == 1
"""


def test_eight_writers_with_no_index_lose_no_update_and_leave_one_featured(two_drafts):
    delete_index(two_drafts)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, two_drafts.path, str(n)], **pipes)
        for n in range(8)
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
        writer.stdout.close()
    assert [writer.wait(120) for writer in writers] == [0] * 8
    assert sorted(two_drafts.read("a")["tags"]) == [
        f"{number}-{turn}" for number in range(8) for turn in range(4)
    ]
    assert two_drafts.read("a")["featured"] != two_drafts.read("b")["featured"]
    assert index_contents(two_drafts.api) == index_contents(
        Catalog(two_drafts.path, index=two_drafts.folder / "rebuilt")
    )


def test_of_several_threads_adding_one_id_exactly_one_succeeds(empty_catalog, short_run):
    with ThreadPoolExecutor(4) as pool:
        attempts = [
            pool.submit(empty_catalog.add, "a", short_run, title=str(n), window_size=10)
            for n in range(4)
        ]
    (winner,) = [
        attempt.result()
        for attempt in attempts
        if not isinstance(attempt.exception(), RefusedError)
    ]
    assert empty_catalog.read("a") == winner


def test_a_wait_for_the_lock_ends_and_names_the_holder_even_once_the_index_is_deleted(two_drafts):
    with locked(f"{two_drafts.path}/.cyclotron/lock", "a long job", 0, print):
        delete_index(two_drafts)
        with pytest.raises(BusyError, match=rf"process {os.getpid()} \(a long job\)"):
            Catalog(two_drafts.path, lock_timeout_s=0.05, warn=two_drafts.warnings.append).publish(
                "a"
            )
    assert "waiting up to 0.05 s" in two_drafts.warnings[-1]
    assert two_drafts.api.publish("a")


def test_a_read_of_an_unchanged_catalog_needs_no_lock(two_drafts):
    with locked(f"{two_drafts.path}/.cyclotron/lock", "a long job", 0, print):
        assert ids(Catalog(two_drafts.path, lock_timeout_s=0)) == ["a", "b"]


def test_an_analysts_open_transaction_blocks_no_command(two_drafts, short_run):
    with closing(sqlite3.connect(two_drafts.api.index_path(), isolation_level=None)) as analyst:
        analyst.execute("BEGIN")
        before = analyst.execute("SELECT id, status FROM recordings").fetchall()
        two_drafts.ok(*add_args(short_run, "c"))
        two_drafts.api.publish("a")
        two_drafts.api.reindex(rebuild=True)
        assert ids(two_drafts.api, status="draft") == ["b", "c"]
        assert analyst.execute("SELECT id, status FROM recordings").fetchall() == before
        analyst.execute("COMMIT")
        assert analyst.execute("SELECT count(*) FROM recordings").fetchone() == (3,)
