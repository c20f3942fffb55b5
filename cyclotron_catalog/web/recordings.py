"""A recording's page, and the changes of status that it offers."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from cyclotron_catalog.curating.actions import actions
from cyclotron_catalog.errors import CatalogError
from cyclotron_catalog.index import browsing
from cyclotron_catalog.web import context
from cyclotron_catalog.web.articles.recording import about_recording
from cyclotron_catalog.web.context import catalog, given, page_of

pages = Blueprint("recordings", __name__)


@pages.get("/recordings/<id>")
def recording(id: str) -> ResponseReturnValue:
    """Show a recording. Its actions stay on offer even if its figures cannot be had."""
    document = catalog().show(id)
    id = document["id"]
    rivals = []
    if document.get("featured") and document["status"] == "published":
        rivals = browsing.featured_rivals(catalog().index, id)
    article = None
    error = None
    try:
        stats = catalog().stats(id, cycles=given("cycles"), slice=given("slice"))
        rubrics = browsing.rubric_spans(catalog().index, id)
        settings = (document.get("source") or {}).get("settings") or {}
        article = about_recording(stats, document, settings, rubrics)
    except CatalogError as caught:
        error = caught
    html = render_template(
        "recording.html",
        document=document,
        actions=actions(document, contested=bool(rivals)),
        rivals=rivals,
        fields=browsing.slice_fields(catalog().index, [id]),
        article=article,
        report_url=url_for("results.report", id=id, cycles=given("cycles")),
        error=error,
    )
    return html, context.status_of(error) if error else 200


@pages.get("/recordings/<id>/disclosure/<any(publish, feature):action>")
def disclosure(id: str, action: str) -> ResponseReturnValue:
    """Ask before publishing a recording that has unrevealed stories."""
    unrevealed = actions(catalog().show(id)).unrevealed
    if not unrevealed:
        return redirect(page_of(id))
    return render_template("disclosure.html", id=id, action=action, unrevealed=unrevealed)


@pages.post("/recordings/<id>/<any(publish, feature, unfeature, unpublish, retire):action>")
def change(id: str, action: str) -> ResponseReturnValue:
    """Change the recording's status, and go back to its page."""
    try:
        if action in ("publish", "feature"):
            disclose = "disclose_labels" in request.form
            catalog().publish(id, featured=action == "feature", disclose_labels=disclose)
        else:
            getattr(catalog(), action)(id)
    except CatalogError as refusal:
        return context.refuse(refusal, page_of(id))
    return redirect(page_of(id), 303)
