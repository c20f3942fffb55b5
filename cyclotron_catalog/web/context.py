"""What every route shares: the catalog, the address, warnings, and the way to refuse a form."""

from flask import current_app, flash, g, has_request_context, redirect, request, url_for
from flask.typing import ResponseReturnValue

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.errors import (
    BusyError,
    CatalogError,
    InputError,
    NotFoundError,
    RefusedError,
    StorageError,
)

TRIGGER = "api"
_LONGEST_MESSAGE = 2000  # it travels in a cookie, which holds 4,096 bytes


def catalog() -> Catalog:
    opened: Catalog = current_app.extensions["catalog"]
    return opened


def given(name: str) -> str | None:
    """A field of the address, or None if it is absent or blank."""
    return request.args.get(name, "").strip() or None


def all_given(name: str) -> list[str]:
    """Each value of a repeated field of the address, once, without the blank ones."""
    values = (value.strip() for value in request.args.getlist(name))
    return list(dict.fromkeys(filter(None, values)))


def given_number(name: str) -> float | None:
    """A field of the address that must be a number."""
    text = given(name)
    try:
        return None if text is None else float(text)
    except ValueError:
        raise InputError(f"`{name}=` must be a number, not {text!r}") from None


def page_of(id: str) -> str:
    """The address of a recording's page."""
    return url_for("recordings.recording", id=id)


def warnings() -> dict[str, None]:
    """The warnings of this request, in the order given, each once."""
    collected: dict[str, None] = g.setdefault("warnings", {})
    return collected


def warn(message: str) -> None:
    """Keep a warning for the page. That a comparison was forced is told by its own result."""
    if has_request_context() and not message.startswith("FORCED"):
        warnings()[message] = None


def refuse(error: CatalogError | str, url: str) -> ResponseReturnValue:
    """Answer a refused form by going to `url`, whose page shows the refusal once.

    The browser is then at an address that it can reload.
    """
    _show_on_next_page(str(error), "error")
    return redirect(url, 303)


def confirm(message: str, url: str) -> ResponseReturnValue:
    """Answer a form that worked by going to `url`, whose page says once what was done."""
    _show_on_next_page(message, "done")
    return redirect(url, 303)


def _show_on_next_page(message: str, kind: str) -> None:
    if len(message) > _LONGEST_MESSAGE:
        message = message[:_LONGEST_MESSAGE] + "\u2026"
    flash(message, kind)


def status_of(error: CatalogError) -> int:
    """The HTTP status of a failure."""
    statuses = {NotFoundError: 404, BusyError: 409, RefusedError: 409, StorageError: 500}
    return next((status for kind, status in statuses.items() if isinstance(error, kind)), 422)
