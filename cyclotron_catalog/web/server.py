"""The panel's application, and the local server that also executes its runs."""

import logging
import secrets
import threading
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, abort, render_template, request
from flask.typing import ResponseReturnValue
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.errors import BusyError, CatalogError
from cyclotron_catalog.store.files import StrPath
from cyclotron_catalog.web import (
    api,
    context,
    listing,
    recordings,
    results,
    reviews,
    sql,
    templating,
    workers,
)

ADDRESS = "127.0.0.1"
_MAX_BODY_BYTES = 2**20  # a route that takes a file raises its own limit, up to waitress's 1 GiB
_CONTENT_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "connect-src 'self'",
    "style-src 'self' 'unsafe-inline'",  # inline styles place the marks of the charts
    "img-src 'self' data:",
    "form-action 'self'",
    "frame-ancestors 'none'",
    "base-uri 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_CONTENT_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def create_app(path: StrPath | None = None, **options: Any) -> Flask:
    """The panel for the catalog at `path`. `options` are those of `Catalog`."""
    app = Flask(__name__)
    templating.prepare(app.jinja_env)
    app.config["MAX_CONTENT_LENGTH"] = _MAX_BODY_BYTES
    app.config["SESSION_COOKIE_NAME"] = "cyclotron_catalog"
    app.config["SESSION_COOKIE_SAMESITE"] = "Strict"
    app.secret_key = secrets.token_bytes()  # signs the message that a form leaves for the next page
    app.extensions["catalog"] = Catalog(path, warn=context.warn, **options)
    for helper in (context.warnings, context.given, context.all_given, context.page_of):
        app.add_template_global(helper)
    for module in (listing, recordings, results, sql, workers, reviews):
        app.register_blueprint(module.pages)
    app.register_blueprint(api.routes)
    app.before_request(_refuse_strangers)
    app.after_request(_harden)
    app.register_error_handler(
        CatalogError, lambda error: _problem(str(error), context.status_of(error))
    )
    app.register_error_handler(HTTPException, lambda error: _problem(error.description, error.code))
    return app


def _refuse_strangers() -> None:
    """Refuse another host's name, and a write from another origin.

    The first stops DNS rebinding. A browser names the origin of every write; a script need not.
    """
    if request.host.partition(":")[0].lower() not in (ADDRESS, "localhost"):
        abort(403, f"This panel answers only as {ADDRESS} or localhost.")
    if request.method not in ("GET", "HEAD"):
        own = f"http://{request.host}"
        site = request.headers.get("Sec-Fetch-Site", "none")
        if request.headers.get("Origin", own) != own or site not in ("same-origin", "none"):
            abort(403, "A write from another origin is refused.")


def _harden(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _problem(message: str, status: int) -> ResponseReturnValue:
    if request.path.startswith("/api/") or status == 403:
        return {"error": message}, status
    return render_template("problem.html", error=message), status


def serve(path: StrPath | None, port: int, tell: Callable[[str], None], **options: Any) -> None:
    """Serve until interrupted.

    The runner has the main thread, so that Ctrl-C cancels the run that it is executing.
    """
    catalog = Catalog(path, warn=lambda _: None, **options)  # the pages show the warnings
    catalog.index_path()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server: Any = create_server(create_app(path, **options), host=ADDRESS, port=port)
    except OSError as error:
        raise BusyError(
            f"cannot listen on {ADDRESS}:{port}: {error.strerror}; give another `port=`"
        ) from None
    threading.Thread(target=server.run, daemon=True).start()
    tell(f"Serving {catalog.path} at http://{ADDRESS}:{server.effective_port}/ (Ctrl-C stops it)")
    catalog.trials.run_forever(tell)
