"""The JSON routes for trials and worker runs. A taken slot is 409, and bad input 422."""

from typing import Any, TypeVar

import msgspec
from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from cyclotron_catalog.domain.encoding import parse_object, parsing
from cyclotron_catalog.domain.names import DEFAULT_MAX_VERDICTS, DEFAULT_SAMPLE
from cyclotron_catalog.domain.trials import WORKER, Run
from cyclotron_catalog.errors import CatalogError, InputError, NotFoundError, RefusedError
from cyclotron_catalog.web.context import TRIGGER, catalog, status_of

T = TypeVar("T")

routes = Blueprint("api", __name__, url_prefix="/api/v1/system")


class _Body(msgspec.Struct, forbid_unknown_fields=True):
    collection: str


class _TrialBody(_Body):
    configurations: list[dict[str, Any] | str] = msgspec.field(default_factory=list)
    sample: int = DEFAULT_SAMPLE
    max_verdicts: int = DEFAULT_MAX_VERDICTS
    seed: int = 0
    target: float | None = None


class _PreviewBody(_Body):
    settings: dict[str, Any] | str | None = None


class _SettingsBody(_Body):
    settings: dict[str, Any] | str


class _RunBody(_Body):
    refit: bool = False


@routes.url_value_preprocessor
def _require_worker(_: str | None, values: dict[str, Any] | None) -> None:
    """Check the worker that a URL names. There is one, so no route is told which."""
    worker = (values or {}).pop("worker", WORKER)
    if worker != WORKER:
        raise InputError(f"there is no worker {worker!r}; the one worker is {WORKER}")


@routes.post("/workers/<worker>/trial")
def trial() -> ResponseReturnValue:
    body = _body(_TrialBody)
    queued = catalog().trials.run_trial(
        body.collection,
        body.configurations,
        sample=body.sample,
        max_verdicts=body.max_verdicts,
        seed=body.seed,
        target=body.target,
        queue=True,
        trigger=TRIGGER,
    )
    return _accepted(queued)


@routes.post("/workers/<worker>/queue/preview")
def preview() -> ResponseReturnValue:
    body = _body(_PreviewBody)
    return catalog().trials.preview(body.collection, body.settings)._asdict()


@routes.put("/workers/<worker>/settings")
def settings() -> ResponseReturnValue:
    body = _body(_SettingsBody)
    return catalog().trials.save_settings(body.collection, body.settings)._asdict()


@routes.post("/workers/<worker>/run")
def start() -> ResponseReturnValue:
    body = _body(_RunBody)
    trials = catalog().trials
    queued = trials.run_worker(body.collection, refit=body.refit, queue=True, trigger=TRIGGER)
    return _accepted(queued)


@routes.get("/runs")
def runs() -> ResponseReturnValue:
    return [
        msgspec.structs.asdict(found)
        for found in catalog().trials.ledger(request.args.get("collection"))
    ]


@routes.get("/runs/<run_id>")
def run(run_id: str) -> ResponseReturnValue:
    return msgspec.structs.asdict(catalog().trials.run(run_id))


@routes.post("/runs/<run_id>/cancel")
def cancel(run_id: str) -> ResponseReturnValue:
    return msgspec.structs.asdict(catalog().trials.cancel(run_id))


@routes.errorhandler(CatalogError)
def refused(error: CatalogError) -> ResponseReturnValue:
    """Answer with the error. What a body names and the catalog lacks is bad input, and no 404."""
    has_body = request.path.startswith(f"{routes.url_prefix}/workers/")
    is_bad_input = has_body and isinstance(error, NotFoundError | RefusedError)
    return {"error": str(error)}, 422 if is_bad_input else status_of(error)


def _body(shape: type[T]) -> T:
    document = parse_object(request.get_data(), "the request's body")
    with parsing("the request's body"):
        return msgspec.convert(document, shape)


def _accepted(queued: Run) -> ResponseReturnValue:
    return msgspec.structs.asdict(queued), 202, {"Location": url_for(".run", run_id=queued.id)}
