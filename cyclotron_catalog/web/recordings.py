"""The pages of recordings. Their whole state is in the URL."""

from typing import Any

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from cyclotron_catalog.domain.names import BENCHMARK_INPUTS, STATUSES
from cyclotron_catalog.errors import CatalogError
from cyclotron_catalog.presentation import listing
from cyclotron_catalog.web import charts
from cyclotron_catalog.web.articles import Article, Chart, about
from cyclotron_catalog.web.context import catalog, status_of
from cyclotron_catalog.web.report import render_report

pages = Blueprint("recordings", __name__)

PAGE_SIZE = 50


@pages.get("/")
def index() -> ResponseReturnValue:
    given = {name: value.strip() for name, value in request.args.items() if value.strip()}
    page = min(max(request.args.get("page", 1, type=int), 1), 10**9)
    filters: dict[str, Any] = {
        name: given.get(name) for name in ("search", "status", "model", "benchmark", "since")
    }
    filters |= {"tags": [tag.strip() for tag in request.args.getlist("tag") if tag.strip()]}
    sort, error = given.get("sort", "id"), None
    try:
        rows = catalog().list(
            columns=listing.COLUMNS,
            sort=[sort],
            limit=PAGE_SIZE + 1,
            offset=(page - 1) * PAGE_SIZE,
            **filters,
        )
    except CatalogError as caught:
        rows, error = [], caught

    def link(**changed: object) -> str:
        kept = {name: value for name, value in filters.items() if value and name != "tags"}
        state: dict[str, Any] = kept | {"tag": filters["tags"], "sort": given.get("sort")} | changed
        return url_for(".index", **state)

    return render_template(
        "recordings.html",
        headings=listing.HEADINGS,
        rows=[listing.cells(row) for row in rows[:PAGE_SIZE]],
        more=len(rows) > PAGE_SIZE,
        filtered=any(filters.values()) or page > 1,
        given=given,
        page=page,
        sort=sort,
        link=link,
        statuses=STATUSES,
        error=error,
    ), status_of(error) if error else 200


@pages.get("/recordings/<id>")
def recording(id: str, refusal: CatalogError | None = None) -> ResponseReturnValue:
    document = catalog().show(id)
    article, error = _article([id])
    error = refusal or error
    page = render_template(
        "recording.html", document=document, article=article, error=error, **_links([id])
    )
    return page, status_of(error) if error else 200


@pages.post("/recordings/<id>/<any(publish, feature, unfeature, unpublish, retire):action>")
def change(id: str, action: str) -> ResponseReturnValue:
    try:
        if action in ("publish", "feature"):
            catalog().publish(id, featured=action == "feature")
        else:
            getattr(catalog(), action)(id)
    except CatalogError as refusal:
        return recording(id, refusal)
    return redirect(url_for(".recording", id=id), 303)


@pages.get("/compare")
def compare() -> ResponseReturnValue:
    ids = request.args.getlist("id")
    if len(set(ids)) < 2:
        return render_template(
            "problem.html", error="Tick two or more recordings, then choose Compare."
        ), 422
    article, error = _article(ids)
    page = render_template(
        "compare.html",
        ids=ids,
        inputs=BENCHMARK_INPUTS,
        article=article,
        error=error,
        **_links(ids),
    )
    return page, status_of(error) if error else 200


@pages.get("/charts/<name>.svg")
def chart(name: str) -> Response:
    """Charts are requests of their own, so that a page never waits for one."""
    for section in about(catalog(), *request.args.getlist("id"), **_options()).sections:
        for found in section.charts:
            if found.name == name:
                return Response(charts.svg(found.draw), mimetype="image/svg+xml")
    raise NotFound


@pages.get("/report.html")
def report() -> Response:
    page = render_report(catalog(), *request.args.getlist("id"), **_options())
    return Response(page, headers={"Content-Disposition": "attachment; filename=report.html"})


def _options() -> dict[str, Any]:
    return {
        "cycles": request.args.get("cycles", "").strip() or None,
        "baseline": request.args.get("baseline") or None,
        "vary": request.args.getlist("vary"),
        "force": "force" in request.args,
    }


def _article(ids: list[str]) -> tuple[Article | None, CatalogError | None]:
    """A page keeps its controls when its content is refused, since they are the way out."""
    try:
        return about(catalog(), *ids, **_options()), None
    except CatalogError as error:
        return None, error


def _links(ids: list[str]) -> dict[str, Any]:
    state: dict[str, Any] = {
        name: request.args.getlist(name) for name in ("cycles", "baseline", "vary", "force")
    }

    def src(chart: Chart) -> str:
        return url_for(".chart", name=chart.name, id=ids, **state)

    return {"src": src, "report_url": url_for(".report", id=ids, **state)}
