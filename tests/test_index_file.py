"""The index is disposable, is created only by Alembic, and never costs anybody a file of their own."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory
from small import ids
from sqlalchemy import create_engine
from support import index_contents

from cyclotron_catalog import Catalog, NotFoundError, StorageError
from cyclotron_catalog.index import database, migrate, tables, trial_tables, views

pytest_plugins = ["small"]


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def definitions(path):
    """The clauses of each table and index. Only the order of constraints, which means nothing, is ignored."""
    found = execute(path, "SELECT name, sql FROM sqlite_master WHERE type IN ('table', 'index') AND sql NOT NULL")
    clauses = {name: [line.strip(", \t") for line in sql.splitlines()] for name, sql in found}
    constraints = ("PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK", "CONSTRAINT")
    return {name: sorted(lines, key=lambda c: c * c.startswith(constraints)) for name, lines in clauses.items()}


def test_the_migrations_create_exactly_the_declared_tables_and_indexes(pair):
    engine = create_engine(f"sqlite:///{pair.folder}/declared")
    tables.metadata.create_all(engine)
    engine.dispose()
    migrated = definitions(pair.api.index_path())
    del migrated["alembic_version"]
    assert trial_tables.ledger.name in migrated
    assert migrated == definitions(pair.folder / "declared")


def test_the_index_holds_exactly_the_declared_views(pair):
    path = pair.api.index_path()
    names = [name for (name,) in execute(path, "SELECT name FROM sqlite_master WHERE type = 'view'")]
    found = {name: [column[1] for column in execute(path, f"PRAGMA table_info({name})")] for name in names}
    assert found == {view.name: [column.name for column in view.columns] for view in views.VIEWS}


def test_the_head_that_reads_expect_is_alembics():
    assert ScriptDirectory.from_config(migrate.config()).get_heads() == [database.HEAD]


def test_the_database_itself_refuses_a_second_featured_recording(pair):
    with pytest.raises(sqlite3.IntegrityError):
        execute(pair.api.index_path(), "UPDATE recordings SET featured = 1")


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
def test_a_damaged_index_is_rebuilt(pair, damage, notices, moved):
    catalog = Catalog(pair.path, index=pair.folder / "moved" if moved else None, warn=pair.warnings.append)
    expected, path = index_contents(catalog), Path(catalog.index_path())
    for command in (catalog.list, lambda: catalog.unfeature("a")):
        pair.warnings.clear()
        path.write_bytes(damage(path.read_bytes()))
        command()
        assert index_contents(catalog) == expected
        assert len(pair.warnings) == notices


@pytest.mark.parametrize("name", ["catalog/.cyclotron/index.sqlite3", "mine.db"])
def test_somebody_elses_database_is_left_untouched(pair, name):
    path = pair.folder / name
    path.unlink(missing_ok=True)
    execute(path, "CREATE TABLE mine AS SELECT 1")
    before, catalog = path.read_bytes(), Catalog(pair.path, index=path)
    for command in (catalog.list, lambda: catalog.reindex(rebuild=True)):
        with pytest.raises(StorageError, match="not a catalog's index"):
            command()
    assert path.read_bytes() == before


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.write_text("My notes. " * 50)])
def test_a_mistyped_index_path_destroys_nothing(pair, make):
    make(path := pair.folder / "mine")
    before = path.stat()
    with pytest.raises(StorageError, match="not a catalog's index"):
        Catalog(pair.path, index=path).list()
    assert (path.stat().st_ino, path.stat().st_ctime_ns) == (before.st_ino, before.st_ctime_ns)


def test_an_index_from_a_newer_version_is_left_untouched(pair):
    path = Path(pair.api.index_path())
    execute(path, "UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    for command in (pair.api.list, lambda: pair.api.reindex(rebuild=True)):
        with pytest.raises(StorageError, match="newer version"):
            command()
    assert path.read_bytes() == before


def test_the_index_moves_by_flag_or_environment(pair):
    shutil.rmtree(pair.path / ".cyclotron")
    flagged, named = pair.folder / "new/flagged", pair.folder / "named"
    assert pair.ok("index-path", "--index", flagged).strip() == str(flagged)
    assert pair.ok("index-path", env={"CYCLOTRON_RECORDINGS_INDEX": str(named)}).strip() == str(named)
    assert not (pair.path / ".cyclotron/index.sqlite3").exists()


def test_two_catalogs_cannot_share_an_index_but_a_moved_one_keeps_its_own(pair):
    index, other = pair.folder / "index", pair.folder / "other"
    Catalog(pair.path, index=index).list()
    shutil.copytree(pair.path, other)
    with pytest.raises(StorageError, match=f"belongs to the catalog {pair.path}"):
        Catalog(other, index=index).list()
    shutil.rmtree(pair.path)
    assert ids(Catalog(other, index=index)) == ["a", "b"]


@pytest.mark.parametrize("command", ["list", "check", "reindex", "index_path", "show a", "publish a", "upgrade a"])
def test_a_mistyped_catalog_is_reported_and_nothing_is_created(empty, command):
    name, *args = command.split()
    empty.write("unrelated.txt", "")
    for catalog, message in [(empty.api, "does not exist"), (Catalog(empty.folder), "is not a catalog")]:
        with pytest.raises(NotFoundError, match=message):
            getattr(catalog, name)(*args)
    assert os.listdir(empty.folder) == ["unrelated.txt"]
