"""No answer is stale: the index always equals one rebuilt from nothing."""

import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest
from support import index_contents
from tampering import delete_index, ids, make_old

from cyclotron_catalog import Catalog, CatalogError, InputError
from cyclotron_catalog.domain.names import RECORDING_FILES
from cyclotron_catalog.presentation.listing import COLUMNS
from cyclotron_catalog.store import files

CLAIMS_FEATURED = "id IN (SELECT id FROM recordings WHERE claims_featured)"


def replace_bytes(path, old, new):
    """An edit in place that restores the file's mtime."""
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("seed", range(6))
def test_after_any_commands_and_hand_edits_the_index_equals_a_rebuilt_one(
    two_drafts, short_run, seed, monkeypatch
):
    rng = random.Random(seed)
    api = two_drafts.api
    root = two_drafts.path
    if seed % 2:  # as in a catalog whose files are old, so that signatures are trusted
        monkeypatch.setattr(files, "SETTLING_NS", 0)

    def some_file(id):
        return root / id / rng.choice(RECORDING_FILES)

    def add(id):
        two_drafts.add(id, short_run, window_size=10, cycles=rng.choice([10, 20]), replace=True)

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
        *[lambda id: two_drafts.edit(id, lambda r: r.update(status="published", featured=True))]
        * 2,
        lambda id: replace_bytes(root / id / "recording.json", b"The run", b"Our run"),
        lambda id: some_file(id).write_text(rng.choice(["", "{", "<<<<<<< HEAD\n"])),
        lambda id: some_file(id).unlink(),
        lambda id: shutil.rmtree(root / id),
        lambda id: (root / id).rename(root / rng.choice("abcd")),
        lambda id: make_old(two_drafts, id),
        lambda _: delete_index(two_drafts),
    ]
    for turn in range(1, 61):
        if rng.random() < 0.65:
            with suppress(CatalogError):
                rng.choice(commands)(rng.choice("abcd"))
        else:
            # An earlier edit may have taken away what this one needs.
            with suppress(OSError, ValueError, KeyError):
                rng.choice(hand_edits)(rng.choice("abcd"))
        if turn % 15 == 0:
            rebuilt = Catalog(
                root, index=two_drafts.folder / f"rebuilt-{turn}", warn=lambda _: None
            )
            assert api.list(columns=COLUMNS) == rebuilt.list(columns=COLUMNS)
            assert index_contents(api) == index_contents(rebuilt)
            claimants = ids(api, status="published", where=CLAIMS_FEATURED)
            assert ids(api, featured=True) == (claimants if len(claimants) == 1 else [])


@pytest.mark.parametrize("settling_ns", [0, files.SETTLING_NS], ids=["trusted", "young"])
def test_an_edit_that_keeps_size_and_mtime_is_noticed(two_drafts, monkeypatch, settling_ns):
    monkeypatch.setattr(files, "SETTLING_NS", settling_ns)
    assert ids(two_drafts.api, search="our") == []
    replace_bytes(two_drafts.path / "a/recording.json", b"The run", b"Our run")
    assert ids(two_drafts.api, search="our") == ["a"]


def test_a_young_file_is_judged_by_hash_even_if_its_signature_stays_the_same(
    empty_catalog, short_run, monkeypatch
):
    real = files.signatures
    for module in ("store.files", "index.freshness"):  # a file system whose clock has not ticked
        monkeypatch.setattr(
            f"cyclotron_catalog.{module}.signatures", lambda *args: dict.fromkeys(real(*args), 1)
        )
    monkeypatch.setattr(files, "SETTLING_NS", 10**12)
    empty_catalog.add("a", short_run, window_size=10)
    empty_catalog.api.list()
    replace_bytes(empty_catalog.path / "a/recording.json", b"The run", b"Our run")
    assert ids(empty_catalog.api, search="our") == ["a"]


def test_once_its_files_have_settled_a_read_opens_none_of_them(two_drafts, monkeypatch):
    monkeypatch.setattr(files, "SETTLING_NS", 0)
    two_drafts.api.index_path()
    monkeypatch.setattr(files, "_read", lambda path, _: pytest.fail(f"{path} was read"))
    assert two_drafts.rows("SELECT count(*) FROM predictions") == [(60,)]


def test_deleted_and_renamed_folders_are_noticed(two_drafts):
    shutil.rmtree(two_drafts.path / "a")
    (two_drafts.path / "b").rename(two_drafts.path / "c")
    assert ids(two_drafts.api) == []
    assert "c/recording.json has the id 'b', unlike its folder" in two_drafts.warnings[-1]
    two_drafts.edit("c", lambda recording: recording.update(id="c"))
    assert two_drafts.rows("SELECT DISTINCT recording_id FROM predictions") == [("c",)]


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
def test_one_broken_recording_is_named_with_its_cause_and_left_as_it_is(two_drafts, content, cause):
    two_drafts.write("catalog/a/recording.json", content)
    assert ids(two_drafts.api) == ["b"]
    assert two_drafts.warnings[-1].startswith("a/recording.json")
    assert cause in two_drafts.warnings[-1]
    with pytest.raises(InputError, match=cause):
        two_drafts.api.retire("a")
    assert two_drafts.files()["a/recording.json"] == content


def test_a_file_past_the_limit_is_refused(two_drafts):
    os.truncate(two_drafts.path / "a/recording.json", files.MAX_DOCUMENT_BYTES + 1)
    assert ids(two_drafts.api) == ["b"]
    assert "limit of 64 MiB" in two_drafts.warnings[-1]


def test_reindex_says_what_it_added_changed_removed_and_could_not_read(two_drafts, short_run):
    two_drafts.add("c", short_run, window_size=10)
    (two_drafts.path / "a").rename(two_drafts.path / "d")
    two_drafts.edit("d", lambda recording: recording.update(id="d"))
    two_drafts.edit("b", lambda recording: recording.update(title="New"))
    two_drafts.write("catalog/c/recording.json", "")
    expected = {
        "added": ["d"],
        "changed": ["b"],
        "removed": ["a"],
        "unreadable": ["c/recording.json is empty"],
    }
    assert two_drafts.json("reindex") == expected


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("DELETE FROM predictions WHERE recording_id = 'a' AND n = 3", "a, in predictions"),
        ("UPDATE recordings SET usd_total = 7 WHERE id = 'b'", "b, in recordings"),
        ("INSERT INTO tags VALUES ('ghost', 'tag')", "ghost, in tags"),
        ("INSERT INTO problems VALUES ('a', 'a/x', 'is odd', 'none')", "a, in problems"),
        ("DROP TABLE tags", "tags"),
        ("DROP TABLE files", "files"),
        ("DROP VIEW outcomes; CREATE VIEW outcomes AS SELECT 1", "outcomes"),
        ("CREATE TRIGGER t AFTER INSERT ON tags BEGIN DELETE FROM notices; END", "for t"),
    ],
)
def test_check_reports_what_another_program_wrote_and_reindex_undoes_it(two_drafts, script, named):
    def errors():
        return [found.problem for found in two_drafts.api.check() if found.severity == "error"]

    expected = index_contents(two_drafts.api)
    with closing(sqlite3.connect(two_drafts.api.index_path())) as db:
        db.executescript(script)
    for _ in ("once", "and again, as check mends nothing"):
        (problem,) = errors()
        assert named in problem
    two_drafts.api.reindex()
    assert index_contents(two_drafts.api) == expected
    assert errors() == []


def test_reindex_counts_a_recording_whose_rows_were_altered_as_changed(two_drafts):
    with closing(sqlite3.connect(two_drafts.api.index_path())) as db:
        db.executescript("UPDATE predictions SET gold = 'x' WHERE recording_id = 'b'")
    assert two_drafts.api.reindex() == ([], ["b"], [], [])
    assert two_drafts.api.reindex() == ([], [], [], [])
    assert two_drafts.api.reindex(rebuild=True).added == ["a", "b"]


def test_a_file_that_changed_since_it_was_indexed_is_no_fault_of_the_index(two_drafts):
    two_drafts.api.index_path()
    two_drafts.edit("a", lambda recording: recording.update(title="By hand"))
    shutil.rmtree(two_drafts.path / "b")
    assert [found for found in two_drafts.api.check() if found.severity == "error"] == []


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_catalog_in_git_follows_checkouts_and_merges_and_survives_autocrlf(two_drafts):
    def git(*args):
        settings = [
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.org",
            "-c",
            "core.autocrlf=true",
        ]
        environment = {"PATH": os.environ["PATH"], "HOME": str(two_drafts.folder)}
        return subprocess.check_output(
            ["git", *settings, *args], cwd=two_drafts.path, env=environment, text=True
        )

    git("init", "-qb", "main")
    git("add", ".")
    git("commit", "-qm", "Add two recordings")
    assert ".cyclotron" not in git("ls-files")
    for id in "ab":
        git("checkout", "-qb", f"feature-{id}", "main")
        assert ids(two_drafts.api, featured=True) == []
        two_drafts.api.publish(id, featured=True)
        git("commit", "-qam", f"Feature {id}")
    git("merge", "-q", "--no-edit", "feature-a")
    assert (ids(two_drafts.api, status="published"), ids(two_drafts.api, featured=True)) == (
        ["a", "b"],
        [],
    )
    assert "a and b each claim" in two_drafts.warnings[-1]
    two_drafts.api.publish("a", featured=True)
    git("commit", "-qam", "Choose a")
    git("clone", "-q", ".", "../clone")
    clone = Catalog(two_drafts.folder / "clone")
    assert ids(clone, featured=True) == ["a"]
    assert [finding for finding in clone.check() if finding.severity == "error"] == []
