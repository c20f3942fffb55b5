"""The list of recordings. Its filters, order, page and selection are all in the address."""

from typing import Any, cast

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from cyclotron_catalog.domain.names import STATUSES
from cyclotron_catalog.errors import CatalogError
from cyclotron_catalog.index.browsing import ListPage, list_page
from cyclotron_catalog.index.listing import ListOptions
from cyclotron_catalog.presentation import listing
from cyclotron_catalog.web import context
from cyclotron_catalog.web.context import all_given, given

pages = Blueprint("listing", __name__)

PAGE_SIZE = 50
MOST_COMPARED = 200
_LAST_PAGE = 10**9
_SINGLE_FILTERS = ("search", "status", "model", "benchmark", "since")


def filters() -> dict[str, Any]:
    """The filters in the address, as the options of `Catalog.list`."""
    chosen: dict[str, Any] = {name: given(name) for name in _SINGLE_FILTERS}
    chosen["tags"] = all_given("tag")
    return {name: value for name, value in chosen.items() if value}


def filter_fields() -> dict[str, Any]:
    """The filters in the address, as the fields of another address."""
    return {"tag" if name == "tags" else name: value for name, value in filters().items()}


def matching_ids() -> list[str]:
    """The recordings that pass the filters in the address, up to one more than can be compared."""
    rows = context.catalog().list(columns=["id"], limit=MOST_COMPARED + 1, **filters())
    return [row["id"] for row in rows]


@pages.get("/")
def index() -> ResponseReturnValue:
    """Show a page of the list."""
    number = min(max(request.args.get("page", 1, type=int), 1), _LAST_PAGE)
    sort = given("sort") or "id"
    options = cast(ListOptions, filters()) | ListOptions(
        columns=[*listing.COLUMNS, "tags", "benchmark_id"],
        sort=[sort],
        limit=PAGE_SIZE,
        offset=(number - 1) * PAGE_SIZE,
    )
    error = None
    try:
        page = list_page(context.catalog().index, options)
    except CatalogError as caught:
        page = ListPage([], 0, {}, {}, {})
        error = caught
    html = render_template(
        "list.html",
        page=page,
        cells=[dict(zip(listing.HEADINGS, listing.cells(row), strict=True)) for row in page.rows],
        number=number,
        offset=options["offset"],
        sort=sort,
        filters=filter_fields(),
        selected=all_given("id"),
        statuses=STATUSES,
        most_compared=MOST_COMPARED,
        error=error,
    )
    return html, context.status_of(error) if error else 200


@pages.get("/choose")
def choose() -> ResponseReturnValue:
    """Take the list's form to a tidy address.

    The whole list is one form, so that ticks travel with every filter, order and page. A heading
    comes before the field that holds the present order, and so it wins.
    """
    action = given("go")
    fields = filter_fields()
    if action == "compare":
        return redirect(url_for("results.compare", id=all_given("id")))
    if action == "compare-matching":
        return redirect(url_for("results.compare", id=matching_ids()))
    if action == "arms":
        return redirect(url_for("results.arms", **fields))
    if action == "clear-filters":
        fields = {}
    fields |= {name: given(f"only-{name}") for name in _SINGLE_FILTERS if given(f"only-{name}")}
    selected = [] if action == "clear-selection" else all_given("id")
    return redirect(
        url_for(".index", **fields, sort=given("sort"), page=given("page"), id=selected)
    )
