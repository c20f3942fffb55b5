"""The index mirrors collections, decisions and the ledger, whatever happens to them."""

import os
import random
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest
from support import index_contents
from trial_support import NAME, add_rows, delete_index, synthetic, work

from cyclotron_catalog import Catalog
from cyclotron_catalog.errors import CatalogError

pytestmark = pytest.mark.usefixtures("plug_ins")

KILLED_AT_A_RENAME = """
import os, sys
from cyclotron_catalog import Catalog
left = int(sys.argv[2])
replace = os.replace
def dying(*arguments):
    global left
    replace(*arguments)
    if (left := left - 1) == 0:
        os.kill(os.getpid(), 9)
os.replace = dying
Catalog(sys.argv[1]).trials.run_worker("backlog")
"""


def assert_equals_a_rebuilt_index(workspace):
    workspace.api.trials.ledger()  # closes an abandoned run
    rebuilt = Catalog(
        workspace.path, index=workspace.folder / "rebuilt.sqlite3", warn=workspace.warnings.append
    )
    assert index_contents(workspace.api) == index_contents(rebuilt)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_commands_and_edits_the_index_equals_a_rebuilt_one(empty_catalog, seed):
    rng = random.Random(seed)
    trials = empty_catalog.api.trials

    def some_file():
        return rng.choice(
            [empty_catalog.path / name for name in sorted(empty_catalog.files())]
            or [empty_catalog.folder / "none"]
        )

    def tear(path):
        path.write_bytes(path.read_bytes()[:-20])

    def link_a_recording(name):
        ids = rng.sample([story["id"] for story in synthetic(30, decided=0)], 10)
        rows = "".join(f"{id},{rng.choice(['publish', 'reject'])},reject\n" for id in ids)
        file = empty_catalog.write("answers.csv", f"id,gold,label\n{rows}")
        id = f"r{rng.randrange(4)}"
        imported = empty_catalog.api.import_predictions(file, id=id, title=id, replace=True)
        corpus = imported["setup"]["corpus"]["sha256"]
        add_rows(empty_catalog, [{"id": ids[0]}], name=name, corpus_ids=corpus)

    commands = [
        lambda name: add_rows(
            empty_catalog,
            synthetic(rng.randrange(30, 90), decided=rng.randrange(15, 30)),
            name=name,
        ),
        lambda name: trials.save_settings(
            name, f"engine=counting,floor={rng.choice([0, 0.02, 0.5])}"
        ),
        lambda name: trials.run_trial(name, rng.choice(["engine=parrot", "engine=faulty"])),
        lambda name: (
            trials.save_settings(name, "engine=counting") and trials.run_worker(name, refit=True)
        ),
        lambda name: trials.cancel(trials.run_trial(name, "engine=parrot", queue=True).id),
        lambda name: trials.decide(name, rng.choice(trials.decisions(name).rows)["id"], "reject"),
        trials.undo,
        link_a_recording,
    ]
    accidents = [
        lambda name: some_file().unlink(),
        lambda name: tear(some_file()),
        lambda name: shutil.rmtree(empty_catalog.path / "_collections" / name),
        lambda name: delete_index(empty_catalog),
    ]
    for name in ("one", "two"):
        for command in commands:
            command(name)
    assert all(
        index_contents(empty_catalog.api)[table]
        for table in ("decision_log", "ledger", "worker_settings", "review_lines", "standings")
    )
    for action in rng.sample(commands * 4 + accidents * 2, 40):
        with suppress(CatalogError, FileNotFoundError):
            action(rng.choice(["one", "two"]))
    assert_equals_a_rebuilt_index(empty_catalog)


@pytest.mark.parametrize("renames", range(1, 7))
def test_a_kill_inside_any_write_loses_and_repeats_no_decision(empty_catalog, renames):
    add_rows(empty_catalog, synthetic(60, decided=20))
    empty_catalog.api.trials.save_settings(NAME, "engine=counting")
    assert (
        subprocess.run(
            [sys.executable, "-c", KILLED_AT_A_RENAME, empty_catalog.path, str(renames)]
        ).returncode
        == -9
    )
    work(empty_catalog)
    assert empty_catalog.rows("SELECT count(*), count(DISTINCT story_id) FROM decision_log") == [
        (40, 40)
    ]
    assert empty_catalog.api.trials.ledger()[1].status == (
        "succeeded" if renames > 5 else "interrupted"
    )
    assert_equals_a_rebuilt_index(empty_catalog)


def test_a_read_only_catalog_shows_its_runs_and_refuses_new_ones(empty_catalog):
    add_rows(empty_catalog, synthetic(30, decided=20))
    work(empty_catalog, "engine=counting")
    before = empty_catalog.files()
    as_a_user = []
    if os.geteuid() == 0:
        as_a_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"]

    def run(*args):
        environment = os.environ | {"XDG_CACHE_HOME": str(empty_catalog.folder / "cache")}
        return subprocess.run(
            as_a_user + empty_catalog.argv(*args), capture_output=True, text=True, env=environment
        )

    subprocess.run(["chmod", "-R", "a-w", empty_catalog.path], check=True)
    try:
        assert "succeeded" in run("ledger", "list").stdout
        assert "pending: 10" in run("worker", "preview", NAME, "--config", "floor=0.5").stdout
        for refused in (
            run("trial", "run", NAME),
            run("collection", "undo", NAME),
            run("worker", "settings", NAME, "--config", "floor=0.5"),
        ):
            assert (refused.returncode, "read-only" in refused.stderr) == (1, True)
    finally:
        subprocess.run(["chmod", "-R", "u+w", empty_catalog.path], check=True)
    assert empty_catalog.files() == before
