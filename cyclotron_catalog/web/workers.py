"""The pages of collections and runs: try configurations, choose one, and run it."""

from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlencode

import msgspec
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from cyclotron_catalog.domain.encoding import parsing
from cyclotron_catalog.domain.names import DEFAULT_SAMPLE
from cyclotron_catalog.domain.trials import LIVE, Run
from cyclotron_catalog.errors import CatalogError, InputError, NotFoundError, RefusedError
from cyclotron_catalog.presentation import ledger as run_words
from cyclotron_catalog.presentation import trials as words
from cyclotron_catalog.trials import engines
from cyclotron_catalog.trials.configuration import Config, given_fields
from cyclotron_catalog.trials.ledger import RepeatedRequestError
from cyclotron_catalog.trials.worker import Preview
from cyclotron_catalog.web.context import TRIGGER, catalog, refuse, warn

pages = Blueprint("workers", __name__)
pages.context_processor(lambda: {"words": words, "run_words": run_words})

_ROWS = range(1, 5)
_HISTORY = 50
_SUGGESTED_RECORDINGS = 200


@pages.get("/workers")
def index() -> str:
    trials = catalog().trials
    live = {run.collection: run for run in trials.live_runs()}
    return render_template("workers.html", collections=trials.collections(), live=live)


@pages.get("/workers/<name>")
def collection(name: str) -> str:
    trials = catalog().trials
    found = trials.collections(name)
    if not found:
        raise NotFoundError(f"the collection {name} cannot be read")
    preview = None
    try:
        preview = trials.preview(name)
    except CatalogError as error:
        warn(f"The settings cannot be used as they are: {error}")
    history = trials.ledger(name, limit=_HISTORY, results=False)
    newest = catalog().list(columns=["id"], sort=["created:desc"], limit=_SUGGESTED_RECORDINGS)
    return render_template(
        "collection.html",
        collection=found[0],
        preview=preview,
        shown=msgspec.json.encode(preview).decode(),
        history=history,
        live=next((run for run in history if run.status in LIVE), None),
        choices=_choices(),
        recordings=[row["id"] for row in newest],
        rows=_ROWS,
        default_sample=DEFAULT_SAMPLE,
    )


@pages.post("/workers/<name>/trial")
def start_trial(name: str) -> ResponseReturnValue:
    def queued() -> Run:
        return catalog().trials.run_trial(
            name,
            _configs(),
            sample=_whole_number("sample", DEFAULT_SAMPLE),
            seed=_whole_number("seed", 0),
            target=_target(),
            queue=True,
            trigger=TRIGGER,
        )

    return _start(name, queued)


@pages.post("/workers/<name>/run")
def start_worker(name: str) -> ResponseReturnValue:
    def queued() -> Run:
        with parsing("what the page showed"):
            shown = msgspec.json.decode(request.form["shown"], type=Preview)
        refit = "refit" in request.form
        trials = catalog().trials
        return trials.run_worker(name, refit=refit, shown=shown, queue=True, trigger=TRIGGER)

    return _start(name, queued)


@pages.get("/runs/<run_id>")
def run(run_id: str) -> str:
    found = catalog().trials.run(run_id)
    return render_template("run.html", run=found, live=found.status in LIVE)


@pages.post("/runs/<run_id>/cancel")
def cancel(run_id: str) -> ResponseReturnValue:
    with suppress(RefusedError):  # it has ended already, and its page says how
        catalog().trials.cancel(run_id)
    return _to_run(run_id)


@pages.post("/runs/<run_id>/use/<int:number>")
def use(run_id: str, number: int) -> ResponseReturnValue:
    saved = catalog().trials.use(run_id, number)
    return redirect(url_for(".collection", name=saved.collection), 303)


def _start(name: str, queued: Callable[[], Run]) -> ResponseReturnValue:
    """Queue a run and go to its page. A second click goes to the run of the first.

    A refusal goes back to the form, with what was typed in its address.
    """
    try:
        return _to_run(queued().id)
    except RepeatedRequestError as repeated:
        return _to_run(repeated.run_id)
    except CatalogError as refusal:
        typed = {field: value for field, value in request.form.items() if field != "shown"}
        return refuse(refusal, f"{url_for('.collection', name=name)}?{urlencode(typed)}")


def _to_run(run_id: str) -> ResponseReturnValue:
    return redirect(url_for(".run", run_id=run_id), 303)


def _choices() -> dict[str, str]:
    """Each engine and preset, as the start of a configuration, with its name in the form."""
    choices = {}
    for name in engines.names():
        try:
            presets = engines.find(name).presets
        except CatalogError as error:
            warn(str(error))
            continue
        for preset in presets:
            choices[f"engine={name},preset={preset}"] = f"{name}, {preset}"
    return choices


def _configs() -> list[Config]:
    """A configuration for each row of the form in which anything is filled in."""
    form = request.form
    configs: list[Config] = []
    for row in _ROWS:
        fields = given_fields(f"{form.get(f'engine-{row}', '')},{form.get(f'more-{row}', '')}")
        for field in ("floor", "columns"):
            if value := form.get(f"{field}-{row}", "").strip():
                fields[field] = value
        if fields:
            configs.append(fields)
    return configs


def _whole_number(field: str, default: int) -> int:
    try:
        return int(request.form.get(field) or default)
    except ValueError:
        raise InputError(f"`{field}=` must be a whole number") from None


def _target() -> float | None:
    written = request.form.get("target")
    try:
        return float(written) if written else None
    except ValueError:
        raise InputError("`target=` must be a number, such as 0.95") from None
