"""The SQL page, under the guards of `sql`."""

from itertools import islice
from tempfile import TemporaryFile

from flask import Blueprint, Response, render_template, request, send_file
from flask.typing import ResponseReturnValue

from cyclotron_catalog.errors import CatalogError
from cyclotron_catalog.presentation.formats import as_text, csv_lines
from cyclotron_catalog.web.context import catalog, status_of

pages = Blueprint("sql", __name__)

ROWS_SHOWN = 500
EXAMPLE = "SELECT benchmark_id, rank, recording_id, accuracy, usd_total\nFROM leaderboard\nORDER BY benchmark_id, rank"


@pages.get("/sql")
def console() -> ResponseReturnValue:
    query, table, rows, error = request.args.get("q", "").strip(), None, [], None
    if query:
        try:
            result = catalog().sql(query)
            rows = list(islice(result.tuples, ROWS_SHOWN + 1))
            table = as_text(result.columns, rows[:ROWS_SHOWN])
        except CatalogError as caught:
            error = caught
    return render_template(
        "sql.html",
        query=query or EXAMPLE,
        table=table,
        shown=min(len(rows), ROWS_SHOWN),
        more=len(rows) > ROWS_SHOWN,
        relations=catalog().schema(),
        error=error,
    ), status_of(error) if error else 200


@pages.get("/sql.csv")
def download() -> Response:
    """The rows are spooled first: a query that failed halfway would otherwise download as a short file."""
    result, spool = catalog().sql(request.args.get("q", "")), TemporaryFile()  # noqa: SIM115 (send_file closes it)
    spool.writelines(line.encode() for line in csv_lines(result.columns, result.tuples))
    spool.seek(0)
    return send_file(spool, "text/csv", as_attachment=True, download_name="query.csv")
