"""The pages on which people work through a collection's queue, and see its decisions."""

from typing import Any

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from cyclotron_catalog.errors import CatalogError, NotFoundError
from cyclotron_catalog.presentation import collections as words
from cyclotron_catalog.presentation.formats import csv_lines
from cyclotron_catalog.store.files import MIB
from cyclotron_catalog.web.context import catalog, confirm, refuse, warnings

pages = Blueprint("reviews", __name__, url_prefix="/workers/<name>")

STORIES_SHOWN = 50
MAX_UPLOAD_BYTES = 256 * MIB


@pages.get("/queue")
def queue(name: str) -> str:
    skip = request.args.get("skip", 0, type=int)
    unreached = "unreached" in request.args
    story = request.args.get("story")
    head = catalog().trials.queue_head(name, story=story, skip=skip, unreached=unreached)
    return render_template(
        "queue.html", name=name, head=head, skip=skip, place=_place(), words=words
    )


@pages.post("/queue/decide")
def decide(name: str) -> ResponseReturnValue:
    """The story is in the address, since a form's field would change a line break in its id."""
    back = url_for(".queue", name=name, **_place())
    try:
        catalog().trials.decide(name, request.args["story"], request.form["label"], source="panel")
    except CatalogError as error:
        return refuse(error, back)
    return redirect(back, 303)


@pages.post("/queue/undo")
def undo(name: str) -> ResponseReturnValue:
    """Take back the review that the page showed, and show its story again if it has only one."""
    back = url_for(".queue", name=name, story=request.args.get("story"), **_place())
    try:
        recorded = catalog().trials.undo(name, request.form["review"])
    except CatalogError as error:
        return refuse(error, back)
    return confirm(words.undone(recorded), back)


@pages.post("/queue/upload")
def upload(name: str) -> ResponseReturnValue:
    request.max_content_length = MAX_UPLOAD_BYTES
    back = url_for(".queue", name=name)
    file = request.files.get("file")
    if not file or not file.filename:
        return refuse("Choose a file to upload.", back)
    try:
        recorded = catalog().trials.review(name, file.filename, content=file.read())
    except CatalogError as error:
        return refuse(f"Nothing was recorded. {error}", back)
    return confirm("\n".join([words.reviewed(recorded), *warnings()]), back)


@pages.get("/decisions")
def decisions(name: str) -> str:
    trials = catalog().trials
    found = trials.collections(name)
    if not found:
        raise NotFoundError(f"the collection {name} cannot be read")
    skip = request.args.get("skip", 0, type=int)
    group = {field: request.args.get(field) for field in ("label", "decided_by")}
    sheet = trials.decisions(name, limit=STORIES_SHOWN + 1, skip=skip, **group)
    return render_template(
        "decisions.html",
        collection=found[0],
        rows=sheet.rows[:STORIES_SHOWN],
        group=group,
        previous=max(skip - STORIES_SHOWN, 0) if skip else None,
        following=skip + STORIES_SHOWN if len(sheet.rows) > STORIES_SHOWN else None,
        words=words,
    )


@pages.get("/<any(queue, decisions):listing>.csv")
def download(name: str, listing: str) -> Response:
    trials = catalog().trials
    sheet = trials.queue(name) if listing == "queue" else trials.decisions(name)
    text = "".join(csv_lines(sheet.columns, (list(row.values()) for row in sheet.rows)))
    response = Response(text, mimetype="text/csv")
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}-{listing}.csv")
    return response


def _place() -> dict[str, Any]:
    """The curator's place in the queue, which each link and form passes on."""
    return {field: request.args[field] for field in ("skip", "unreached") if field in request.args}
