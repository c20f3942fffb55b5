"""What every route shares: the catalog, and the warnings that it gave during the request."""

from flask import current_app, g, has_request_context

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.errors import (
    BusyError,
    CatalogError,
    NotFoundError,
    RefusedError,
    StorageError,
)

TRIGGER = "api"


def catalog() -> Catalog:
    opened: Catalog = current_app.extensions["catalog"]
    return opened


def warnings() -> dict[str, None]:
    """In the order given, each once."""
    collected: dict[str, None] = g.setdefault("warnings", {})
    return collected


def warn(message: str) -> None:
    if has_request_context():
        warnings()[message] = None


def status_of(error: CatalogError) -> int:
    statuses = {NotFoundError: 404, BusyError: 409, RefusedError: 409, StorageError: 500}
    return next((status for kind, status in statuses.items() if isinstance(error, kind)), 422)
