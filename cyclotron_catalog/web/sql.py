"""The SQL page, under the guards of `sql`."""

import re
from itertools import islice
from tempfile import TemporaryFile

from flask import Blueprint, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from cyclotron_catalog.errors import CatalogError, RefusedError
from cyclotron_catalog.index.adhoc import TIME_LIMIT_S, Rows
from cyclotron_catalog.index.browsing import EXAMPLE_QUERY
from cyclotron_catalog.presentation.formats import as_text, csv_lines
from cyclotron_catalog.web.context import catalog, given, given_number, refuse, status_of

pages = Blueprint("sql", __name__)

ROWS_SHOWN = 500
MOST_DOWNLOADED = 1_000_000
_NAMING_TABLES = 3


@pages.get("/sql")
def console() -> ResponseReturnValue:
    """Show the query's first rows, beside the schema."""
    table = None
    rows = []
    error = None
    if _query():
        try:
            result = _run()
            rows = list(islice(result.tuples, ROWS_SHOWN + 1))
            table = as_text(result.columns, rows[:ROWS_SHOWN])
        except CatalogError as caught:
            error = caught
    html = render_template(
        "sql.html",
        query=_query() or EXAMPLE_QUERY,
        time_limit_s=given("time_limit_s") or f"{TIME_LIMIT_S:g}",
        table=table,
        shown=min(len(rows), ROWS_SHOWN),
        more=len(rows) > ROWS_SHOWN,
        most_downloaded=MOST_DOWNLOADED,
        relations=catalog().schema(),
        error=error,
    )
    return html, status_of(error) if error else 200


@pages.get("/sql.csv")
def download() -> ResponseReturnValue:
    """Give the query's rows as a file.

    They are spooled first: a query that failed halfway would otherwise download as a short file.
    """
    try:
        _require_an_end()
        result = _run()
        spool = TemporaryFile()  # noqa: SIM115 (send_file closes it)
        spool.writelines(line.encode() for line in csv_lines(result.columns, result.tuples))
    except CatalogError as error:
        return refuse(error, url_for(".console", q=_query(), time_limit_s=given("time_limit_s")))
    spool.seek(0)
    return send_file(spool, "text/csv", as_attachment=True, download_name=_file_name())


def _query() -> str:
    """The query as it was typed. A browser sends each line break as CRLF."""
    return request.args.get("q", "").replace("\r\n", "\n").strip()


def _run() -> Rows:
    time_limit_s = given_number("time_limit_s")
    return catalog().sql(_query(), None, TIME_LIMIT_S if time_limit_s is None else time_limit_s)


def _require_an_end() -> None:
    """Run the query once without keeping its rows, so that an endless one fills no disk."""
    if next(islice(_run().tuples, MOST_DOWNLOADED, None), None) is not None:
        raise RefusedError(
            f"A download holds up to {MOST_DOWNLOADED:,} rows, and this query gives more. "
            "Add a LIMIT, or run it with the command `sql`."
        )


def _file_name() -> str:
    """Name the file for the first tables and views that the query names."""
    relations = {relation.name for relation in catalog().schema()}
    words = re.findall(r"\b(?:from|join)\s+\W?(\w+)", _query().lower())
    named = [word for word in dict.fromkeys(words) if word in relations]
    return f"{'-'.join(named[:_NAMING_TABLES]) or 'query'}.csv"
