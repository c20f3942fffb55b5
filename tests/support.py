"""What the tests share: a catalog that is driven through Python and through real processes."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import click
from hypothesis import settings

from cyclotron_catalog import Catalog
from cyclotron_catalog.cli import cli
from cyclotron_catalog.ingest.synthetic import write_run

COMMAND = [sys.executable, "-m", "cyclotron_catalog"]
CHECKOUT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


class Workspace:
    """A catalog at `folder/catalog`, with room beside it. What `api` warns of is in `warnings`."""

    def __init__(self, folder):
        self.folder = folder
        self.path = folder / "catalog"
        self.warnings = []
        self.api = Catalog(self.path, warn=self.warnings.append)

    def write_run(self, name="run", **options):
        return write_run(self.folder / "runs", name, **options)

    def add(self, id, run=None, **flags):
        """Add a publishable draft, of a new synthetic run of 140 stories unless `run` is given."""
        run = run or self.write_run(id, count=140)
        described = {"title": f"The run {id}", "summary": "A summary.", "notices": ["A notice."]}
        return self.api.add(**run._asdict(), id=id, **described | flags)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def argv(self, *args):
        return [*COMMAND, *map(str, args), "--catalog", str(self.path)]

    def run(self, *args, env=None, **options):
        environment = os.environ | (env or {})
        done = subprocess.run(
            self.argv(*args),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            env=environment,
            **options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def ok(self, *args, **options):
        done = self.run(*args, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *args, **options):
        return json.loads(self.ok(*args, "--format", "json", **options))

    def refused(self, *args, **options):
        """The message of a command that fails and changes no file."""
        before = self.files()
        done = self.run(*args, **options)
        assert done.returncode != 0, done.stdout
        assert self.files() == before
        return done.stderr

    def read(self, id, name="recording.json"):
        return json.loads((self.path / id / name).read_bytes())

    def edit(self, id, change, name="recording.json"):
        edit_json(self.path / id / name, change)

    def files(self):
        """The bytes of every file that is the truth."""
        return {
            name: data for name, data in files_under(self.path).items() if not name.startswith(".")
        }

    def rows(self, query, **parameters):
        return list(self.api.sql(query, parameters).tuples)


def commands(group=cli, prefix=""):
    """Every command and group of the command line, with its name as typed."""
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield prefix + name, command
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")


def files_under(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def edit_json(path, change):
    document = json.loads(path.read_bytes())
    change(document)
    path.write_text(json.dumps(document))


def index_contents(catalog):
    """Every row of the refreshed index, by table, without the signatures, which settle in time."""
    with closing(sqlite3.connect(catalog.index_path())) as db:
        names = [
            name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        columns = dict.fromkeys(names, "*") | {"files": "path, sha256"}
        return {
            name: sorted(db.execute(f"SELECT {columns[name]} FROM {name}"), key=repr)
            for name in names
        }
