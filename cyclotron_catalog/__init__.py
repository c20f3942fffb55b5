"""Keep, query, compare and publish recorded runs of a learning classifier."""

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.errors import (
    BusyError,
    CatalogError,
    CatalogWarning,
    InputError,
    NotFoundError,
    RefusedError,
    StorageError,
)

__version__ = "0.1.0"
__all__ = [
    "BusyError",
    "Catalog",
    "CatalogError",
    "CatalogWarning",
    "InputError",
    "NotFoundError",
    "RefusedError",
    "StorageError",
]
