import shutil

import pytest
from support import Desk


@pytest.fixture(autouse=True)
def _no_settings_from_the_environment(monkeypatch):
    monkeypatch.delenv("CYCLOTRON_RECORDINGS_CATALOG", raising=False)
    monkeypatch.delenv("CYCLOTRON_RECORDINGS_INDEX", raising=False)


@pytest.fixture
def empty(tmp_path):
    """A catalog that does not exist yet."""
    return Desk(tmp_path)


@pytest.fixture(scope="session")
def _stock(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("stock"))
    for seed, (id, mode, skill) in enumerate(
        [
            ("strong", "all", 1.6),
            ("middling", "all", 1.0),
            ("weak", "all", 0.4),
            ("half-strong", "reject_half", 1.6),
            ("half-weak", "reject_half", 0.4),
        ]
    ):
        desk.add(id, desk.write_run(id, count=140, modes=[mode], skill=skill, seed=seed), tags=["synthetic", mode])
    return desk.folder


@pytest.fixture
def desk(_stock, tmp_path):
    """Five drafts of 140 stories: strong, middling and weak on one benchmark, half-strong and half-weak on another.

    Their corpus is `runs/corpus-140.jsonl` in `desk.folder`.
    """
    shutil.copytree(_stock, tmp_path, dirs_exist_ok=True)
    return Desk(tmp_path)
