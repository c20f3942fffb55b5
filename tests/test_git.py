"""A catalog in a git repository."""

import os
import subprocess

import pytest
from support import Workspace

OWN_FILES = [
    "a/recording.json",
    "a/fixture.json",
    "a/predictions.jsonl",
    "a/private.jsonl",
    "_collections/desk/stories.jsonl",
    "_collections/desk/decisions/00000001.jsonl",
    "_ledger/00000001.json",
]
USERS_FILES = [
    "train.py",
    "a/notes.md",
    "predictions.jsonl",
    "data/raw/fixture.json",
    "_mine/predictions.jsonl",
]


def git(folder, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(
        ["git", *identity, *map(str, args)],
        cwd=folder,
        env=os.environ | {"GIT_CONFIG_GLOBAL": os.devnull},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "A step")


def text_attributes(folder, paths):
    lines = git(folder, "check-attr", "text", *paths).splitlines()
    return {line.rpartition(": ")[2] for line in lines}


@pytest.fixture
def repository(two_drafts):
    """Two drafts at the root of a repository."""
    git(two_drafts.path, "init", "--initial-branch", "main")
    return two_drafts


@pytest.mark.parametrize(
    ("attributes", "of_users_files"),
    [
        ("", "unspecified"),
        ("* -text\n", "unspecified"),
        ("* -text\r\n*.bin filter=lfs -text\r\n", "unspecified"),
        ("* text=auto", "auto"),
        ("# Ours\n* -text\n", "unset"),
        ("{ours}* text eol=crlf\n", "set"),
    ],
)
def test_git_keeps_the_bytes_of_our_files_and_of_no_others(repository, attributes, of_users_files):
    path = repository.path / ".gitattributes"
    path.write_bytes(attributes.format(ours=path.read_text()).encode())
    repository.api.edit("a", title="New")
    assert text_attributes(repository.path, OWN_FILES) == {"unset"}
    assert text_attributes(repository.path, USERS_FILES) == {of_users_files}

    settled = path.read_bytes()
    repository.api.edit("a", title="Newer")
    assert path.read_bytes() == settled
    assert sum(".gitattributes" in warning for warning in repository.warnings) == bool(attributes)

    commit(repository.path)
    clone = Workspace(repository.folder / "clone")
    git(repository.folder, "clone", "--config", "core.autocrlf=true", repository.path, clone.path)
    assert clone.files() == repository.files()


def test_a_rule_in_a_folder_of_the_users_outranks_ours(repository):
    (repository.path / "data").mkdir()
    (repository.path / "data/.gitattributes").write_text("* text=auto\n")
    repository.api.edit("a", title="New")
    assert text_attributes(repository.path, ["data/predictions.jsonl"]) == {"auto"}
    assert text_attributes(repository.path, OWN_FILES) == {"unset"}


def test_a_rule_for_every_file_that_is_older_than_the_catalog_stays(empty_catalog, short_run):
    empty_catalog.path.mkdir()
    git(empty_catalog.path, "init")
    (empty_catalog.path / ".gitattributes").write_text("* -text\n")
    for id in "ab":
        empty_catalog.add(id, short_run, window_size=10)
    assert text_attributes(empty_catalog.path, USERS_FILES) == {"unset"}


def test_two_branches_that_each_publish_first_merge_and_share_the_site(repository):
    site = repository.folder / "site"
    commit(repository.path)
    git(repository.path, "branch", "other")
    repository.api.publish("a")
    repository.api.export_published(site)
    commit(repository.path)
    git(repository.path, "checkout", "other")
    repository.api.publish("b")
    commit(repository.path)
    git(repository.path, "merge", "main")
    assert repository.api.export_published(site).published == ["a", "b"]


def test_a_publish_killed_before_it_touched_a_file_does_not_land_on_another_branch(
    launch, repository
):
    commit(repository.path)
    git(repository.path, "checkout", "-b", "experiment")
    plan = repository.path / ".cyclotron/journal/plan.json"
    for step in range(1, 100):
        launch(repository, "publish", "a", kill_at=step)
        if plan.exists():
            break
    assert repository.read("a")["status"] == "draft"
    git(repository.path, "checkout", "main")
    assert repository.api.list(status="published") == []
    assert "an interrupted change to a is dropped" in repository.warnings[-1]
