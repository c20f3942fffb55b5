"""The JSON routes for trials and worker runs. A taken slot is 409, and bad input 422."""

from typing import Any, TypeVar

import msgspec
from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from cyclotron_catalog.domain.encoding import parse_object, parsing
from cyclotron_catalog.domain.names import DEFAULT_MAX_VERDICTS, DEFAULT_SAMPLE
from cyclotron_catalog.domain.trials import Run
from cyclotron_catalog.errors import CatalogError, NotFoundError, RefusedError
from cyclotron_catalog.web.context import TRIGGER, catalog, status_of

T = TypeVar("T")

routes = Blueprint("api", __name__, url_prefix="/api/v1/system")


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    collection: str


class _Trial(_Request):
    configurations: list[dict[str, Any] | str] = msgspec.field(default_factory=list)
    sample: int = DEFAULT_SAMPLE
    max_verdicts: int = DEFAULT_MAX_VERDICTS
    seed: int = 0


class _Preview(_Request):
    settings: dict[str, Any] | str | None = None


class _Settings(_Request):
    settings: dict[str, Any] | str


class _Start(_Request):
    refit: bool = False


@routes.post("/workers/<worker>/trial")
def trial(worker: str) -> ResponseReturnValue:
    body = _body(_Trial)
    sizes: dict[str, Any] = {
        "sample": body.sample,
        "max_verdicts": body.max_verdicts,
        "seed": body.seed,
    }
    queued = catalog().trials.run_trial(
        body.collection, body.configurations, **sizes, queue=True, trigger=TRIGGER, worker=worker
    )
    return _accepted(queued)


@routes.post("/workers/<worker>/queue/preview")
def preview(worker: str) -> ResponseReturnValue:
    body = _body(_Preview)
    return catalog().trials.preview(body.collection, body.settings, worker=worker)._asdict()


@routes.put("/workers/<worker>/settings")
def settings(worker: str) -> ResponseReturnValue:
    body = _body(_Settings)
    return catalog().trials.save_settings(body.collection, body.settings, worker=worker)._asdict()


@routes.post("/workers/<worker>/run")
def start(worker: str) -> ResponseReturnValue:
    body = _body(_Start)
    return _accepted(
        catalog().trials.run_worker(
            body.collection, refit=body.refit, queue=True, trigger=TRIGGER, worker=worker
        )
    )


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
    """What a body names and the catalog lacks is bad input: only a run's own URL can be missing."""
    from_body = "worker" in (request.view_args or {}) and isinstance(
        error, NotFoundError | RefusedError
    )
    return {"error": str(error)}, 422 if from_body else status_of(error)


def _body(shape: type[T]) -> T:
    document = parse_object(request.get_data(), "the request's body")
    with parsing("the request's body"):
        return msgspec.convert(document, shape)


def _accepted(queued: Run) -> ResponseReturnValue:
    return msgspec.structs.asdict(queued), 202, {"Location": url_for(".run", run_id=queued.id)}
