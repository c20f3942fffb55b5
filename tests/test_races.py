"""Writers take turns, and readers hold nobody up."""

import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from small import add_args, delete_index, ids
from support import index_contents

from cyclotron_catalog import BusyError, Catalog, RefusedError
from cyclotron_catalog.store.lock import locked

pytest_plugins = ["small"]

WRITER = """
import sys
from cyclotron_catalog import Catalog
import cyclotron_catalog.index.session
catalog, number = Catalog(sys.argv[1], warn=lambda _: None), int(sys.argv[2])
print("ready", flush=True)
sys.stdin.read()
for turn in range(4):
    catalog.edit("a", add_tags=[f"{number}-{turn}"])
    catalog.publish("ab"[(number + turn) % 2], featured=True)
    assert len(catalog.list(featured=True)) == 1
"""


def test_eight_writers_with_no_index_lose_no_update_and_leave_one_featured(pair):
    delete_index(pair)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, pair.path, str(n)], **pipes) for n in range(8)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
        writer.stdout.close()
    assert [writer.wait(120) for writer in writers] == [0] * 8
    assert sorted(pair.read("a")["tags"]) == [f"{number}-{turn}" for number in range(8) for turn in range(4)]
    assert pair.read("a")["featured"] != pair.read("b")["featured"]
    assert index_contents(pair.api) == index_contents(Catalog(pair.path, index=pair.folder / "rebuilt"))


def test_of_several_threads_adding_one_id_exactly_one_succeeds(empty, run):
    with ThreadPoolExecutor(4) as pool:
        attempts = [pool.submit(empty.add, "a", run, title=str(n), window_size=10) for n in range(4)]
    (winner,) = [attempt.result() for attempt in attempts if not isinstance(attempt.exception(), RefusedError)]
    assert empty.read("a") == winner


def test_a_wait_for_the_lock_ends_and_names_the_holder_even_once_the_index_is_deleted(pair):
    with locked(f"{pair.path}/.cyclotron/lock", "a long job", 0, print):
        delete_index(pair)
        with pytest.raises(BusyError, match=rf"process {os.getpid()} \(a long job\)"):
            Catalog(pair.path, lock_timeout_s=0.05, warn=pair.warnings.append).publish("a")
    assert "waiting up to 0.05 s" in pair.warnings[-1]
    assert pair.api.publish("a")


def test_a_read_of_an_unchanged_catalog_needs_no_lock(pair):
    with locked(f"{pair.path}/.cyclotron/lock", "a long job", 0, print):
        assert ids(Catalog(pair.path, lock_timeout_s=0)) == ["a", "b"]


def test_an_analysts_open_transaction_blocks_no_command(pair, run):
    with closing(sqlite3.connect(pair.api.index_path(), isolation_level=None)) as analyst:
        analyst.execute("BEGIN")
        before = analyst.execute("SELECT id, status FROM recordings").fetchall()
        pair.ok(*add_args(run, "c"))
        pair.api.publish("a")
        pair.api.reindex(rebuild=True)
        assert ids(pair.api, status="draft") == ["b", "c"]
        assert analyst.execute("SELECT id, status FROM recordings").fetchall() == before
        analyst.execute("COMMIT")
        assert analyst.execute("SELECT count(*) FROM recordings").fetchone() == (3,)
