"""The index is disposable, is created only by Alembic, and costs nobody a file of their own."""

import fcntl
import os
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine
from support import index_contents
from tampering import ids

from cyclotron_catalog import Catalog, NotFoundError, StorageError
from cyclotron_catalog.index import database, migrate, tables, trial_tables, views
from cyclotron_catalog.store.files import sync_folder


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def definitions(path):
    """The clauses of each table and index: its columns in order, and its constraints in none."""
    found = execute(
        path,
        "SELECT name, sql FROM sqlite_master WHERE type IN ('table', 'index') AND sql NOT NULL",
    )
    constraints = ("PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK", "CONSTRAINT")
    defined = {}
    for name, sql in found:
        clauses = [clause.strip() for clause in re.split(r"\n|,(?![^(]*\))", sql) if clause.strip()]
        columns = [clause for clause in clauses if not clause.startswith(constraints)]
        defined[name] = (columns, set(clauses))
    return defined


def test_the_migrations_create_exactly_the_declared_tables_and_indexes(two_drafts):
    engine = create_engine(f"sqlite:///{two_drafts.folder}/declared")
    tables.metadata.create_all(engine)
    engine.dispose()
    migrated = definitions(two_drafts.api.index_path())
    del migrated["alembic_version"]
    assert trial_tables.ledger.name in migrated
    assert migrated == definitions(two_drafts.folder / "declared")


def test_the_index_holds_exactly_the_declared_views(two_drafts):
    path = two_drafts.api.index_path()
    names = [
        name for (name,) in execute(path, "SELECT name FROM sqlite_master WHERE type = 'view'")
    ]
    found = {
        name: [column[1] for column in execute(path, f"PRAGMA table_info({name})")]
        for name in names
    }
    assert found == {view.name: [column.name for column in view.columns] for view in views.VIEWS}


def test_the_head_that_reads_expect_is_alembics():
    assert ScriptDirectory.from_config(migrate.config()).get_heads() == [database.HEAD]


def test_the_database_itself_refuses_a_second_featured_recording(two_drafts):
    with pytest.raises(sqlite3.IntegrityError):
        execute(two_drafts.api.index_path(), "UPDATE recordings SET featured = 1")


@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize(
    ("damage", "notices"),
    [
        (lambda data: b"", 0),
        (lambda data: data[: len(data) // 2], 1),
        (lambda data: b"garbage " * 1000, 1),
        (lambda data: data[:8192] + b"\xff" * (len(data) - 8192), 1),
    ],
    ids=["empty", "truncated", "garbage", "pages"],
)
def test_a_damaged_index_is_rebuilt(two_drafts, damage, notices, moved):
    catalog = Catalog(
        two_drafts.path,
        index=two_drafts.folder / "moved" if moved else None,
        warn=two_drafts.warnings.append,
    )
    expected = index_contents(catalog)
    path = Path(catalog.index_path())
    for command in (catalog.list, lambda: catalog.unfeature("a")):
        two_drafts.warnings.clear()
        path.write_bytes(damage(path.read_bytes()))
        command()
        assert index_contents(catalog) == expected
        assert len(two_drafts.warnings) == notices


@pytest.mark.parametrize("name", ["catalog/.cyclotron/index.sqlite3", "mine.db"])
def test_somebody_elses_database_is_left_untouched(two_drafts, name):
    path = two_drafts.folder / name
    path.unlink(missing_ok=True)
    execute(path, "CREATE TABLE mine AS SELECT 1")
    before = path.read_bytes()
    catalog = Catalog(two_drafts.path, index=path)
    for command in (catalog.list, lambda: catalog.reindex(rebuild=True)):
        with pytest.raises(StorageError, match="not a catalog's index"):
            command()
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "make", [os.mkfifo, os.mkdir, lambda path: path.write_text("My notes. " * 50)]
)
def test_a_mistyped_index_path_destroys_nothing(two_drafts, make):
    make(path := two_drafts.folder / "mine")
    before = path.stat()
    with pytest.raises(StorageError, match="not a catalog's index"):
        Catalog(two_drafts.path, index=path).list()
    assert (path.stat().st_ino, path.stat().st_ctime_ns) == (before.st_ino, before.st_ctime_ns)


def test_an_index_from_a_newer_version_is_left_untouched(two_drafts):
    path = Path(two_drafts.api.index_path())
    execute(path, "UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    for command in (two_drafts.api.list, lambda: two_drafts.api.reindex(rebuild=True)):
        with pytest.raises(StorageError, match="newer version"):
            command()
    assert path.read_bytes() == before


def test_an_old_sqlite_is_refused_with_the_version_that_is_needed(two_drafts, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 28, 0))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.28.0")
    for command in (two_drafts.api.list, lambda: two_drafts.api.retire("a")):
        with pytest.raises(StorageError, match=r"needs SQLite 3\.30 or later.* has 3\.28\.0"):
            command()


@pytest.mark.parametrize(("flush_drive", "calls"), [(True, [51]), (False, [])])
def test_on_macos_the_drive_is_flushed_only_when_asked(tmp_path, monkeypatch, flush_drive, calls):
    made = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, command: made.append(command))
    sync_folder(str(tmp_path), flush_drive=flush_drive)
    assert made == calls


def test_the_index_moves_by_flag_or_environment(two_drafts):
    shutil.rmtree(two_drafts.path / ".cyclotron")
    flagged = two_drafts.folder / "new/flagged"
    named = two_drafts.folder / "named"
    assert two_drafts.ok("index-path", "--index", flagged).strip() == str(flagged)
    assert two_drafts.ok(
        "index-path", env={"CYCLOTRON_RECORDINGS_INDEX": str(named)}
    ).strip() == str(named)
    assert not (two_drafts.path / ".cyclotron/index.sqlite3").exists()


def test_two_catalogs_cannot_share_an_index_but_a_moved_one_keeps_its_own(two_drafts):
    index = two_drafts.folder / "index"
    other = two_drafts.folder / "other"
    Catalog(two_drafts.path, index=index).list()
    shutil.copytree(two_drafts.path, other)
    with pytest.raises(StorageError, match=f"belongs to the catalog {two_drafts.path}"):
        Catalog(other, index=index).list()
    shutil.rmtree(two_drafts.path)
    assert ids(Catalog(other, index=index)) == ["a", "b"]


@pytest.mark.parametrize(
    "command", ["list", "check", "reindex", "index_path", "show a", "publish a", "upgrade a"]
)
def test_a_mistyped_catalog_is_reported_and_nothing_is_created(empty_catalog, command):
    name, *args = command.split()
    empty_catalog.write("unrelated.txt", "")
    for catalog, message in [
        (empty_catalog.api, "does not exist"),
        (Catalog(empty_catalog.folder), "is not a catalog"),
    ]:
        with pytest.raises(NotFoundError, match=message):
            getattr(catalog, name)(*args)
    assert os.listdir(empty_catalog.folder) == ["unrelated.txt"]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE predictions SET gold = 'other'",
        "DROP VIEW outcomes",
        "DROP TABLE made",
        "DROP INDEX one_featured_recording",
        "ALTER TABLE tags ADD COLUMN mine TEXT",
    ],
)
def test_a_rebuild_undoes_any_change_to_rows_or_definitions(two_drafts, statement):
    path = two_drafts.api.index_path()
    defined = definitions(path)
    outcomes = two_drafts.rows("SELECT * FROM outcomes")
    execute(path, statement)
    two_drafts.api.reindex(rebuild=True)
    assert definitions(path) == defined
    assert two_drafts.rows("SELECT * FROM outcomes") == outcomes
