"""`show`, `sql`, `schema` and `index-path`."""

import re
import sys
from typing import IO

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.listing import time_limit_option
from cyclotron_catalog.cli.options import example, format_option, id_argument, pairs, with_catalog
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
    emit_result(
        format,
        document,
        [Table("", ["field", "value"], ([k, text(v)] for k, v in fields(document)), "<")],
    )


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
    if (query and file) or (not query and not file and sys.stdin.isatty()):
        raise click.UsageError("give one query: as the argument, with --file, or on standard input")
    if query is None or query == "-":
        query = _read_query(file or click.open_file("-", encoding="utf-8-sig"))
    rows = catalog.sql(
        query, {name.lstrip(":"): _typed(value) for name, value in parameters.items()}, time_limit_s
    )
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
    """SQLite holds any text greater than any number, so a number bound as text would fail `avg(x) > :limit`."""
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", value):
        return int(value)
    if re.fullmatch(r"-?((0|[1-9][0-9]*)?\.[0-9]+|[0-9](\.[0-9]+)?e[-+][0-9]+)", value):
        return float(value)
    return value[1:-1] if re.fullmatch("'.*'", value) else value


@click.command(epilog=example("schema leaderboard"))
@click.argument("name", required=False)
@click.option(
    "--catalog",
    "--index",
    expose_value=False,
    help="Accepted, but the schema is that of every catalog.",
)
@format_option()
def schema(name: str | None, format: str) -> None:
    """Describe the index's views, tables and columns."""
    from cyclotron_catalog.index.schema import describe

    relations = describe(None, name)
    if format in ("json", "csv"):
        rows = [
            (r.name, r.kind, r.meaning, *column) for r in relations for column in r.columns.items()
        ]
        emit_rows(format, ["name", "kind", "description", "column", "meaning"], rows)
    else:
        tables = [
            Table(
                f"{r.name} ({r.kind}): {r.meaning}", ["column", "meaning"], r.columns.items(), "<"
            )
            for r in relations
        ]
        emit_result(format, relations, tables)


@click.command("index-path", epilog=example("index-path | xargs sqlite3"))
@with_catalog
def index_path(catalog: Catalog) -> None:
    """Refresh the index and print its path, for other tools."""
    say(catalog.index_path())
