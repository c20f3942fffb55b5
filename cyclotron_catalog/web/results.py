"""The pages that compare recordings and arms, and the download of any page as a report."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

from flask import Blueprint, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from cyclotron_catalog.analysis.arms.results import ARM_METRICS, COLUMNS, Replicates
from cyclotron_catalog.analysis.comparison import Comparison
from cyclotron_catalog.analysis.examination import differing_settings
from cyclotron_catalog.analysis.setups import read_setup
from cyclotron_catalog.domain.metrics import METRICS
from cyclotron_catalog.domain.names import valid_id
from cyclotron_catalog.errors import CatalogError, RefusedError
from cyclotron_catalog.index import browsing
from cyclotron_catalog.web import context, listing
from cyclotron_catalog.web.articles.arms import about_arms
from cyclotron_catalog.web.articles.comparison import DISAGREEMENTS, about_comparison
from cyclotron_catalog.web.context import all_given, catalog, given
from cyclotron_catalog.web.listing import MOST_COMPARED
from cyclotron_catalog.web.report import render
from cyclotron_catalog.web.sharing import shared_article

pages = Blueprint("results", __name__)

_SUGGESTED = 300


@pages.get("/compare")
def compare() -> ResponseReturnValue:
    """Compare the recordings in the address. With fewer than two, offer to add some."""
    ids = all_given("id")
    options = _comparison_options(ids)
    result = None
    error = None
    settings = []
    fields = []
    try:
        _require_comparable(ids)
        settings = _differing(ids)
        if len(ids) > 1:
            fields = browsing.slice_fields(catalog().index, ids)
            result = catalog().compare(
                *ids, slice=given("slice"), disagreements=DISAGREEMENTS, **options
            )
    except CatalogError as caught:
        error = caught
    html = render_template(
        "compare.html",
        ids=ids,
        baseline=options.get("baseline"),
        neighbours=browsing.neighbours(catalog().index, ids, _SUGGESTED),
        metrics=METRICS,
        fields=fields,
        settings=_with_varied(settings),
        article=about_comparison(result) if result else None,
        report_url=url_for(".report", id=ids, **options),
        arms_url=_page_of_setups(result, options) if result and result.of_runs else None,
        error=error,
    )
    return html, context.status_of(error) if error else 200


@pages.get("/arms")
def arms() -> ResponseReturnValue:
    """Show the table of arms of the runs that the address chooses."""
    result = None
    error = None
    settings = []
    try:
        settings = _differing(all_given("setup_of") or listing.matching_ids())
        result = catalog().replicates(**_arm_options(), **listing.filters())
    except CatalogError as caught:
        error = caught
    html = render_template(
        "arms.html",
        filters=listing.filter_fields(),
        baselines=_baselines(result) if result else {},
        groupings=[*settings, "replicate_of"],
        metrics=ARM_METRICS,
        columns=COLUMNS,
        settings=_with_varied(settings),
        article=about_arms(result) if result else None,
        report_url=url_for(".report", arms="on", **_arm_options(), **listing.filter_fields()),
        error=error,
    )
    return html, context.status_of(error) if error else 200


@pages.get("/report.html")
def report() -> ResponseReturnValue:
    """Download a report. One that is refused goes back to its page, which says why."""
    ids = all_given("id")
    try:
        _require_comparable(ids)
        if given("arms"):
            article = shared_article(catalog(), arms=True, **_arm_options(), **listing.filters())
        else:
            article = shared_article(catalog(), *ids, **_comparison_options(ids))
    except CatalogError as error:
        return context.refuse(error, _page_of_report(ids))
    page = BytesIO(render(article).encode())
    name = f"{article.file_name}.html"
    return send_file(page, "text/html", as_attachment=True, download_name=name)


def _baselines(result: Replicates) -> dict[str, str]:
    """Each arm's name, under the id of one of its runs.

    The id is what a form sends, since a report or another grouping may name the arm otherwise.
    """
    chosen = given("baseline")
    return {chosen if chosen in arm.values else min(arm.values): arm.name for arm in result.ranked}


def _page_of_setups(result: Comparison, options: dict[str, Any]) -> str:
    """The table of arms that tests the setups of a comparison, as nearly as it can the same way."""
    one_of_each = {entry.setup: entry.id for entry in result.recordings}
    fields: dict[str, Any] = options | {"setup_of": list(one_of_each.values())}
    if fields.get("metric") not in ARM_METRICS:
        # Naming accuracy would silence balanced accuracy's objection. A range makes it the default.
        fields.pop("metric", None)
        fields.setdefault("cycles", "1:")
    return url_for(".arms", **fields)


def _page_of_report(ids: list[str]) -> str:
    if given("arms"):
        return url_for(".arms", **_arm_options(), **listing.filter_fields())
    if len(ids) == 1:
        return url_for("recordings.recording", id=ids[0], cycles=given("cycles"))
    return url_for(".compare", id=ids, **_comparison_options(ids))


def _shared_options() -> dict[str, Any]:
    """The options in the address that `compare` and `replicates` both take."""
    options: dict[str, Any] = {
        name: given(name) for name in ("metric", "positive_label", "cycles", "baseline")
    }
    options["vary"] = all_given("vary")
    options["force"] = "force" in request.args
    return {name: value for name, value in options.items() if value}


def _comparison_options(ids: Sequence[str]) -> dict[str, Any]:
    """Removing a recording also stops it being the baseline, which would bring it back."""
    options = _shared_options()
    if options.get("baseline") not in ids:
        options.pop("baseline", None)
    return options


def _arm_options() -> dict[str, Any]:
    return _shared_options() | {name: all_given(name) for name in ("setup_of", "by", "columns")}


def _require_comparable(ids: Sequence[str]) -> None:
    """Refuse too many, and any name that is no id, which `compare` would read as a file."""
    for id in ids:
        valid_id(id)
    if len(ids) > MOST_COMPARED:
        raise RefusedError(
            f"A page compares up to {MOST_COMPARED} recordings. Choose fewer, or compare their "
            "setups in a table of arms."
        )


def _differing(ids: Sequence[str]) -> list[str]:
    """The settings in which these recordings differ, which a form offers to vary."""
    index = catalog().index
    setups = index.read(index.documents_of(*ids), lambda db: [read_setup(db, id) for id in ids])
    return list(differing_settings(setups))


def _with_varied(settings: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*settings, *all_given("vary")]))
