"""The pages of collections and runs: try configurations, choose one, and run it."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from cyclotron_catalog.domain.names import DEFAULT_SAMPLE
from cyclotron_catalog.domain.trials import LIVE
from cyclotron_catalog.errors import CatalogError, InputError, NotFoundError
from cyclotron_catalog.presentation import trials as words
from cyclotron_catalog.trials import engines
from cyclotron_catalog.web.context import TRIGGER, catalog, status_of, warn

pages = Blueprint("workers", __name__)

CONFIGURATION_ROWS = 4
_HISTORY = 50
_SUGGESTED_RECORDINGS = 200


@pages.get("/workers")
def index() -> str:
    return render_template("workers.html", collections=catalog().trials.collections())


@pages.get("/workers/<name>")
def collection(name: str, refusal: CatalogError | None = None) -> ResponseReturnValue:
    trials, preview = catalog().trials, None
    found = trials.collections(name)
    if not found:
        raise NotFoundError(f"the collection {name} cannot be read")
    try:
        preview = trials.preview(name)
    except CatalogError as error:
        warn(f"The settings cannot be used as they are: {error}")
    history = trials.ledger(name, limit=_HISTORY)
    return render_template(
        "collection.html",
        collection=found[0],
        preview=preview,
        history=history,
        live=next((run for run in history if run.status in LIVE), None),
        choices=_choices(),
        recordings=[
            row["id"]
            for row in catalog().list(
                columns=["id"], sort=["created:desc"], limit=_SUGGESTED_RECORDINGS
            )
        ],
        rows=range(1, CONFIGURATION_ROWS + 1),
        default_sample=DEFAULT_SAMPLE,
        words=words,
        error=refusal,
    ), status_of(refusal) if refusal else 200


@pages.post("/workers/<name>/<any(trial, run):kind>")
def start(name: str, kind: str) -> ResponseReturnValue:
    trials = catalog().trials
    try:
        if kind == "trial":
            sample, seed = _number("sample", DEFAULT_SAMPLE), _number("seed", 0)
            run = trials.run_trial(
                name, _configs(), sample=sample, seed=seed, queue=True, trigger=TRIGGER
            )
        else:
            run = trials.run_worker(
                name, refit="refit" in request.form, queue=True, trigger=TRIGGER
            )
    except CatalogError as refusal:
        return collection(name, refusal)
    return redirect(url_for(".run", run_id=run.id), 303)


@pages.get("/runs/<run_id>")
def run(run_id: str) -> str:
    found = catalog().trials.run(run_id)
    return render_template("run.html", run=found, live=found.status in LIVE, words=words)


@pages.post("/runs/<run_id>/cancel")
def cancel(run_id: str) -> ResponseReturnValue:
    catalog().trials.cancel(run_id)
    return redirect(url_for(".run", run_id=run_id), 303)


@pages.post("/runs/<run_id>/use/<int:number>")
def use(run_id: str, number: int) -> ResponseReturnValue:
    return redirect(
        url_for(".collection", name=catalog().trials.use(run_id, number).collection), 303
    )


def _choices() -> dict[str, str]:
    """Each engine and preset, as the start of a --config, with its name in the form."""
    choices: dict[str, str] = {}
    for name in engines.names():
        try:
            choices |= {
                f"engine={name},preset={p}": f"{name}, {p}" for p in engines.find(name).presets
            }
        except CatalogError as error:
            warn(str(error))
    return choices


def _configs() -> list[str]:
    configs = []
    for row in range(1, CONFIGURATION_ROWS + 1):
        engine, columns, floor, more = (
            request.form.get(f"{n}-{row}", "") for n in ("engine", "columns", "floor", "more")
        )
        if engine:
            configs.append(
                ",".join(
                    [engine, columns and f"columns={columns}", floor and f"floor={floor}", more]
                )
            )
    if not configs:
        raise InputError("choose an engine for at least one configuration")
    return configs


def _number(field: str, default: int) -> int:
    try:
        return int(request.form.get(field) or default)
    except ValueError:
        raise InputError(f"{field} must be a whole number") from None
