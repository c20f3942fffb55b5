"""Every fixture that more than one file of tests uses."""

import shutil

import pytest
from launcher import launching
from support import Workspace
from trial_support import PLUG_INS, install


@pytest.fixture(autouse=True)
def _no_settings_from_the_environment(monkeypatch):
    monkeypatch.delenv("CYCLOTRON_RECORDINGS_CATALOG", raising=False)
    monkeypatch.delenv("CYCLOTRON_RECORDINGS_INDEX", raising=False)
    monkeypatch.delenv("COLUMNS", raising=False)


@pytest.fixture
def empty_catalog(tmp_path):
    """A catalog that does not exist yet."""
    return Workspace(tmp_path)


@pytest.fixture
def short_run(empty_catalog):
    """A run of 30 stories, with a rubric at cycle 25."""
    return empty_catalog.write_run(count=30)


@pytest.fixture
def two_drafts(empty_catalog, short_run):
    """A catalog of the drafts `a` and `b`, both made from the short run."""
    for id in "ab":
        empty_catalog.add(id, short_run, window_size=10)
    empty_catalog.warnings.clear()  # the second was told that the catalog holds its run
    return empty_catalog


@pytest.fixture(scope="session")
def _five_runs_folder(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("five-runs"))
    runs = [
        ("strong", "all", 1.6),
        ("middling", "all", 1.0),
        ("weak", "all", 0.4),
        ("half-strong", "reject_half", 1.6),
        ("half-weak", "reject_half", 0.4),
    ]
    for seed, (id, mode, skill) in enumerate(runs):
        run = workspace.write_run(id, count=140, modes=[mode], skill=skill, seed=seed)
        workspace.add(id, run, tags=["synthetic", mode])
    return workspace.folder


@pytest.fixture
def five_runs(_five_runs_folder, tmp_path):
    """A catalog of five drafts of 140 stories, whose corpus is `runs/corpus-140.jsonl`.

    `strong`, `middling` and `weak` share a benchmark, and `half-strong` and `half-weak` another.
    """
    shutil.copytree(_five_runs_folder, tmp_path, dirs_exist_ok=True)
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def launch():
    """Run a command in a forked process that is killed, runs out of disk, or is not root."""
    with launching() as run:
        yield run


@pytest.fixture
def plug_ins(tmp_path_factory, monkeypatch):
    """Install the engines of `trial_support` through a real entry point."""
    targets = {engine.__name__: f"trial_support:{engine.__name__}" for engine in PLUG_INS}
    install(tmp_path_factory.mktemp("site"), monkeypatch, targets)
