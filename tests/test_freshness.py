"""No answer is stale: the index always equals one rebuilt from nothing."""

import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest
from small import delete_index, ids, make_old
from support import index_contents

from cyclotron_catalog import Catalog, CatalogError, InputError
from cyclotron_catalog.store import files

pytest_plugins = ["small"]


def replace_bytes(path, old, new):
    """An edit in place that restores the file's mtime."""
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("seed", range(6))
def test_after_any_commands_and_hand_edits_the_index_equals_a_rebuilt_one(pair, run, seed, monkeypatch):
    rng, api, root = random.Random(seed), pair.api, pair.path
    if seed % 2:
        monkeypatch.setattr(files, "SETTLING_NS", 0)  # as in a catalog whose files are old, so signatures are trusted

    def some_file(id):
        return root / id / rng.choice(["recording.json", "fixture.json", "predictions.jsonl"])

    def add(id):
        pair.add(id, run, window_size=10, cycles=rng.choice([10, 20]), replace=True)

    commands = [
        *[add] * 4,
        *[lambda id: api.publish(id, featured=rng.random() < 0.7)] * 3,
        *(api.unpublish, api.retire, api.unfeature, api.upgrade, api.show),
        lambda id: api.edit(id, add_tags=[rng.choice("xyz")], notices=["n"] * rng.randrange(1, 3)),
        lambda _: api.list(),
        lambda _: api.check(),
        lambda _: api.reindex(rebuild=rng.random() < 0.3),
    ]
    hand_edits = [
        *[lambda id: pair.edit(id, lambda r: r.update(status="published", featured=True))] * 2,
        lambda id: replace_bytes(root / id / "recording.json", b"The run", b"Our run"),
        lambda id: some_file(id).write_text(rng.choice(["", "{", "<<<<<<< HEAD\n"])),
        lambda id: some_file(id).unlink(),
        lambda id: shutil.rmtree(root / id),
        lambda id: (root / id).rename(root / rng.choice("abcd")),
        lambda id: make_old(pair, id),
        lambda _: delete_index(pair),
    ]
    for turn in range(1, 61):
        if rng.random() < 0.65:
            with suppress(CatalogError):
                rng.choice(commands)(rng.choice("abcd"))
        else:
            with suppress(OSError, ValueError, KeyError):  # an earlier edit took away what this one needs
                rng.choice(hand_edits)(rng.choice("abcd"))
        if turn % 15 == 0:
            rebuilt = Catalog(root, index=pair.folder / f"rebuilt-{turn}", warn=lambda _: None)
            assert api.list() == rebuilt.list()
            assert index_contents(api) == index_contents(rebuilt)
            claimants = [id for (id,) in pair.rows("SELECT id FROM recordings WHERE claims_featured")]
            assert ids(api, featured=True) == (claimants if len(claimants) == 1 else [])


@pytest.mark.parametrize("settling_ns", [0, files.SETTLING_NS], ids=["trusted", "young"])
def test_an_edit_that_keeps_size_and_mtime_is_noticed(pair, monkeypatch, settling_ns):
    monkeypatch.setattr(files, "SETTLING_NS", settling_ns)
    assert ids(pair.api, search="our") == []
    replace_bytes(pair.path / "a/recording.json", b"The run", b"Our run")
    assert ids(pair.api, search="our") == ["a"]


def test_a_young_file_is_judged_by_hash_even_if_its_signature_stays_the_same(empty, run, monkeypatch):
    real = files.signatures
    for module in ("store.files", "index.freshness"):  # a file system whose clock has not ticked
        monkeypatch.setattr(f"cyclotron_catalog.{module}.signatures", lambda *args: dict.fromkeys(real(*args), 1))
    monkeypatch.setattr(files, "SETTLING_NS", 10**12)
    empty.add("a", run, window_size=10)
    empty.api.list()
    replace_bytes(empty.path / "a/recording.json", b"The run", b"Our run")
    assert ids(empty.api, search="our") == ["a"]


def test_once_its_files_have_settled_a_read_opens_none_of_them(pair, monkeypatch):
    monkeypatch.setattr(files, "SETTLING_NS", 0)
    pair.api.index_path()
    monkeypatch.setattr(files, "_read", lambda path, _: pytest.fail(f"{path} was read"))
    assert pair.rows("SELECT count(*) FROM predictions") == [(60,)]


def test_deleted_and_renamed_folders_are_noticed(pair):
    shutil.rmtree(pair.path / "a")
    (pair.path / "b").rename(pair.path / "c")
    assert ids(pair.api) == []
    assert "c/recording.json has the id 'b', unlike its folder" in pair.warnings[-1]
    pair.edit("c", lambda recording: recording.update(id="c"))
    assert pair.rows("SELECT DISTINCT recording_id FROM predictions") == [("c",)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b'{"id": ', "line 1"),
        (b"[]", "expected a JSON object"),
        (b"<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> other\n", "conflict markers"),
        (b'{"title": "caf\xe9"}', "UTF-8"),
        (b'{"id": "a", "id": "b"}', "'id' appears twice"),
        (b'{"title": "\\ud83d"}', "UTF-8"),
        (b'{"x": ' + b"[" * 101 + b"]" * 101 + b"}", "limit of 100"),
        (b"[" * 100_000, "limit of 100"),
        (b'{"schema": "cyclotron-recording/v2"}', "schema"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_broken_recording_is_named_with_its_cause_and_left_as_it_is(pair, content, cause):
    pair.write("catalog/a/recording.json", content)
    assert ids(pair.api) == ["b"]
    assert pair.warnings[-1].startswith("a/recording.json")
    assert cause in pair.warnings[-1]
    with pytest.raises(InputError, match=cause):
        pair.api.retire("a")
    assert pair.files()["a/recording.json"] == content


def test_a_file_past_the_limit_is_refused(pair):
    os.truncate(pair.path / "a/recording.json", files.MAX_DOCUMENT_BYTES + 1)
    assert ids(pair.api) == ["b"]
    assert "limit of 64 MiB" in pair.warnings[-1]


def test_reindex_says_what_it_added_changed_removed_and_could_not_read(pair, run):
    pair.add("c", run, window_size=10)
    (pair.path / "a").rename(pair.path / "d")
    pair.edit("d", lambda recording: recording.update(id="d"))
    pair.edit("b", lambda recording: recording.update(title="New"))
    pair.write("catalog/c/recording.json", "")
    expected = {"added": ["d"], "changed": ["b"], "removed": ["a"], "unreadable": ["c/recording.json is empty"]}
    assert pair.json("reindex") == expected


def test_a_rebuild_repairs_rows_that_were_changed_behind_its_back(pair):
    expected = index_contents(pair.api)
    with closing(sqlite3.connect(pair.api.index_path())) as db:
        db.executescript("DELETE FROM predictions; DROP TABLE tags")
    assert pair.api.reindex(rebuild=True).added == ["a", "b"]
    assert index_contents(pair.api) == expected


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_catalog_in_git_follows_checkouts_and_merges_and_survives_autocrlf(pair):
    def git(*args):
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "core.autocrlf=true"]
        environment = {"PATH": os.environ["PATH"], "HOME": str(pair.folder)}
        return subprocess.check_output(["git", *settings, *args], cwd=pair.path, env=environment, text=True)

    git("init", "-qb", "main")
    git("add", ".")
    git("commit", "-qm", "Add two recordings")
    assert ".cyclotron" not in git("ls-files")
    for id in "ab":
        git("checkout", "-qb", f"feature-{id}", "main")
        assert ids(pair.api, featured=True) == []
        pair.api.publish(id, featured=True)
        git("commit", "-qam", f"Feature {id}")
    git("merge", "-q", "--no-edit", "feature-a")
    assert (ids(pair.api, status="published"), ids(pair.api, featured=True)) == (["a", "b"], [])
    assert "a and b each claim" in pair.warnings[-1]
    pair.api.publish("a", featured=True)
    git("commit", "-qam", "Choose a")
    git("clone", "-q", ".", "../clone")
    clone = Catalog(pair.folder / "clone")
    assert ids(clone, featured=True) == ["a"]
    assert [finding for finding in clone.check() if finding.severity == "error"] == []


def test_a_first_list_of_many_recordings_leaves_their_stories_to_whatever_needs_them(desk):
    desk.api.index_path()
    for number in range(60):
        shutil.copytree(desk.path / "weak", desk.path / f"copy-{number}")
        desk.edit(f"copy-{number}", lambda recording, id=f"copy-{number}": recording.update(id=id))
    desk.edit("strong", lambda recording: recording.update(title="Edited"))
    assert len(desk.api.list()) == 65
    with closing(sqlite3.connect(desk.path / ".cyclotron" / "index.sqlite3")) as db:
        assert db.execute("SELECT count(DISTINCT recording_id) FROM predictions").fetchone() == (5,)
    assert desk.api.compare("copy-1", "strong").pairs[0].final.scored == 140
    assert desk.rows("SELECT count(*) FROM predictions") == [(65 * 140,)]
    refreshed = index_contents(desk.api)
    desk.api.reindex(rebuild=True)
    assert index_contents(desk.api) == refreshed
