"""Permissions, as a user other than root meets them."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from launcher import NOBODY
from support import Workspace, files_under


def chmod(mode, path):
    subprocess.run(["chmod", "-R", mode, path], check=True)


@pytest.fixture
def theirs(two_drafts):
    """A copy that the unprivileged user owns. pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        five_runs = Workspace(Path(folder))
        two_drafts.api.publish("a")
        shutil.copytree(two_drafts.path, five_runs.path)
        if os.getuid() == 0:
            subprocess.run(["chown", "-R", str(NOBODY), folder], check=True)
        yield five_runs


@pytest.fixture
def user(launch, theirs):
    def run(*args, cache=theirs.folder / "cache"):
        return launch(theirs, *args, unprivileged=True, env={"XDG_CACHE_HOME": str(cache)})

    return run


def test_a_read_only_catalog_is_listed_queried_compared_checked_and_exported(theirs, user):
    chmod("a-w", theirs.path)
    before = files_under(theirs.path)
    assert [row["id"] for row in json.loads(user("list", "--format", "json").stdout)] == ["a", "b"]
    assert user("sql", "SELECT count(*) FROM predictions").stdout.split()[-1] == "60"
    assert "McNemar" in user("compare", "a", "b").stdout
    assert "errors: 0" in user("check").stdout
    assert user("export-published", "--to", theirs.folder / "site").code == 0
    assert files_under(theirs.path) == before


def test_the_index_of_a_read_only_catalog_is_cached_and_never_stale(theirs, user):
    chmod("a-w", theirs.path)
    user("list")
    (lock,) = (theirs.folder / "cache").rglob("index.sqlite3.lock")
    lock.unlink()
    assert "The run a" in user("list").stdout
    assert not lock.exists(), "the second read indexed again"
    (theirs.path / "a/recording.json").chmod(0o644)
    theirs.edit("a", lambda recording: recording.update(title="Changed by its owner"))
    assert "Changed by its owner" in user("list").stdout


def test_with_no_writable_cache_the_catalog_still_lists(theirs, user):
    chmod("a-w", theirs.path)
    outcome = user("list", cache=theirs.path / "cache")
    assert "The run a" in outcome.stdout
    assert "--index" in outcome.stderr


@pytest.mark.parametrize("part", ["", ".cyclotron/index.sqlite3", ".cyclotron/lock", "a"])
def test_a_change_names_what_it_cannot_write_and_changes_nothing(theirs, user, part):
    user("publish", "a", "--featured")
    chmod("a-w", theirs.path / part)
    before = theirs.files()
    outcome = user("publish", "b", "--featured")
    assert outcome.code == 1
    assert str(theirs.path / part) in outcome.stderr
    assert theirs.files() == before
    assert "The run b" in user("list", "--status", "draft").stdout


@pytest.mark.parametrize("closed", ["a", "a/recording.json"])
def test_a_recording_behind_a_permission_is_unreadable_rather_than_gone(theirs, user, closed):
    site = theirs.folder / "site"
    user("export-published", "--to", site)
    before = files_under(site)
    (theirs.path / closed).chmod(0)
    listed = user("list")
    exported = user("export-published", "--to", site)
    checked = user("check")
    assert (listed.code, exported.code, checked.code) == (0, 1, 1)
    for message in (listed.stderr, exported.stderr, checked.stdout):
        assert "a/recording.json cannot be read: Permission denied" in message
    assert "a/fixture.json" in before
    assert files_under(site) == before


def test_a_reader_who_cannot_finish_a_change_says_so(theirs, user):
    (theirs.path / ".cyclotron/journal").mkdir()
    (theirs.path / ".cyclotron/journal/plan.json").write_text("[]")
    chmod("a+rX,a-w", theirs.path)
    assert "unfinished" in user("list", "--lock-timeout", 0).stderr
