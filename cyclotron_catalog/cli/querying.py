"""`show`, `sql`, `schema` and `index-path`."""

import os
import re
import sys
from typing import IO

import click

from cyclotron_catalog.catalog import CATALOG_VARIABLE, Catalog
from cyclotron_catalog.cli.listing import time_limit_option
from cyclotron_catalog.cli.options import (
    example,
    format_option,
    id_argument,
    pairs,
    warn,
    with_catalog,
)
from cyclotron_catalog.cli.output import emit_result, emit_rows, fields, say
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.presentation.blocks import Table, text

_MAX_QUERY_LENGTH = 2**20


@click.command(epilog=example("show blank-start"))
@id_argument
@format_option("json")
@with_catalog
def show(catalog: Catalog, id: str, format: str) -> None:
    """Print a recording's recording.json."""
    document = catalog.show(id)
    rows = ([field, text(value)] for field, value in fields(document))
    emit_result(format, document, [Table("", ["field", "value"], rows, "<")])


@click.command(
    epilog=example("sql 'SELECT * FROM window_summary WHERE recording_id = :id' -p id=blank-start"),
    context_settings={"ignore_unknown_options": True},  # a query may open with a -- comment
)
@click.argument("query", required=False)
@click.option(
    "--file", "-f", type=click.File(encoding="utf-8-sig"), help="Read the query from this file."
)
@click.option(
    "--param",
    "-p",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    callback=pairs,
    help="The value of :NAME. A plain number is a number; 007 and '1.10', in quotes, are text.",
)
@time_limit_option
@format_option()
@with_catalog
def sql(
    catalog: Catalog,
    query: str | None,
    file: IO[str] | None,
    parameters: dict[str, str],
    time_limit_s: float,
    format: str,
) -> None:
    """Run a read-only SQL query on the index.

    The query is the argument, or comes from --file or standard input.
    """
    nothing_given = not query and not file and sys.stdin.isatty()
    if nothing_given or (query and file):
        raise click.UsageError("give one query: as the argument, with --file, or on standard input")
    if query is None or query == "-":
        query = _read_query(file or click.open_file("-", encoding="utf-8-sig"))
    values = {name.lstrip(":"): _typed(value) for name, value in parameters.items()}
    rows = catalog.sql(query, values, time_limit_s)
    emit_rows(format, rows.columns, rows.tuples)


def _read_query(file: IO[str]) -> str:
    try:
        query = file.read(_MAX_QUERY_LENGTH + 1)
    except UnicodeDecodeError:
        raise InputError("the query is not UTF-8 text; save it as UTF-8") from None
    if len(query) > _MAX_QUERY_LENGTH:
        raise InputError(f"the query is longer than the limit of {_MAX_QUERY_LENGTH:,} characters")
    return query


def _typed(value: str) -> str | int | float:
    """Read a parameter as a number if it is written as one.

    SQLite holds any text greater than any number, so text would fail `avg(x) > :limit`.
    """
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", value):
        return int(value)
    if re.fullmatch(r"-?((0|[1-9][0-9]*)?\.[0-9]+|[0-9](\.[0-9]+)?e[-+][0-9]+)", value):
        return float(value)
    return value[1:-1] if re.fullmatch("'.*'", value) else value


@click.command(epilog=example("schema leaderboard"))
@click.argument("name", required=False)
@click.option(
    "--catalog",
    type=click.Path(readable=False),
    help=f"If it has a collection, the tables of trials are shown too. [${CATALOG_VARIABLE}]",
)
@click.option("--index", expose_value=False, help="Accepted, but the index is not read.")
@format_option()
def schema(name: str | None, catalog: str | None, format: str) -> None:
    """Describe the index's views, tables and columns."""
    from cyclotron_catalog.index.schema import describe
    from cyclotron_catalog.presentation.listing import relation_table

    if catalog or os.environ.get(CATALOG_VARIABLE):
        relations = Catalog(catalog, warn=warn).schema(name)
    else:
        relations = describe(None, name)
    rows = []
    for relation, kind, meaning, columns in relations:
        rows += [(relation, kind, meaning, *column) for column in columns.items()]
    if format in ("json", "csv"):
        emit_rows(format, ["name", "kind", "description", "column", "meaning"], rows)
    else:
        emit_result(format, relations, map(relation_table, relations))


@click.command("index-path", epilog=example("index-path | xargs sqlite3"))
@with_catalog
def index_path(catalog: Catalog) -> None:
    """Refresh the index and print its path, for other tools."""
    say(catalog.index_path())
