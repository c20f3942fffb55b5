"""`show`, `sql`, `schema` and `index-path`."""

import json
import re
import sys
from typing import BinaryIO

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.listing import time_limit_option
from cyclotron_catalog.cli.options import example, format_option, id_argument, pairs, with_catalog
from cyclotron_catalog.cli.output import emit_result, emit_rows, fields, say
from cyclotron_catalog.presentation.blocks import Table, text

_MAX_QUERY_BYTES = 2**20


@click.command(epilog=example("show blank-start"))
@id_argument
@format_option("json")
@with_catalog
def show(catalog: Catalog, id: str, format: str) -> None:
    """Print a recording's recording.json."""
    document = catalog.show(id)
    emit_result(format, document, [Table("", ["field", "value"], ([k, text(v)] for k, v in fields(document)), "<")])


@click.command(epilog=example("sql 'SELECT * FROM window_summary WHERE recording_id = :id' -p id=blank-start"))
@click.argument("query", required=False)
@click.option("--file", "-f", type=click.File("rb"), help="Read the query from this file.")
@click.option(
    "--param",
    "-p",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    callback=pairs,
    help="The value of :NAME. A plain number is a number; 007 is text.",
)
@time_limit_option
@format_option()
@with_catalog
def sql(
    catalog: Catalog,
    query: str | None,
    file: BinaryIO | None,
    parameters: dict[str, str],
    time_limit_s: float,
    format: str,
) -> None:
    """Run a read-only SQL query on the index.

    The query is the argument, or comes from --file or standard input.
    """
    if (query and file) or (not query and not file and sys.stdin.isatty()):
        raise click.UsageError("give one query: as the argument, with --file, or on standard input")
    if query in (None, "-"):
        data = (file or sys.stdin.buffer).read(_MAX_QUERY_BYTES + 1)
        if len(data) > _MAX_QUERY_BYTES:
            raise click.UsageError("the query is longer than the limit of 1 MiB")
        query = data.decode("utf-8-sig")
    number = r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?"
    values = {name.lstrip(":"): json.loads(v) if re.fullmatch(number, v) else v for name, v in parameters.items()}
    rows = catalog.sql(query or "", values, time_limit_s)
    emit_rows(format, rows.columns, rows.tuples)


@click.command(epilog=example("schema leaderboard"))
@click.argument("name", required=False)
@click.option("--catalog", "--index", expose_value=False, help="Accepted, but the schema is that of every catalog.")
@format_option()
def schema(name: str | None, format: str) -> None:
    """Describe the index's views, tables and columns."""
    relations = Catalog.schema(name)
    if format in ("json", "csv"):
        rows = [(r.name, r.kind, r.meaning, *column) for r in relations for column in r.columns.items()]
        emit_rows(format, ["name", "kind", "description", "column", "meaning"], rows)
    else:
        tables = [
            Table(f"{r.name} ({r.kind}): {r.meaning}", ["column", "meaning"], r.columns.items(), "<") for r in relations
        ]
        emit_result(format, relations, tables)


@click.command("index-path", epilog=example("index-path | xargs sqlite3"))
@with_catalog
def index_path(catalog: Catalog) -> None:
    """Refresh the index and print its path, for other tools."""
    say(catalog.index_path())
