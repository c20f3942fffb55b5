"""Keep, query, compare and publish recorded runs of a learning classifier."""

from importlib import import_module
from typing import TYPE_CHECKING

from cyclotron_catalog.catalog import Catalog, compare, stats
from cyclotron_catalog.errors import (
    BusyError,
    CatalogError,
    CatalogWarning,
    InputError,
    NotFoundError,
    RefusedError,
    StorageError,
)

if TYPE_CHECKING:
    from cyclotron_catalog.analysis.arms.results import Arm, Contrast, Replicates
    from cyclotron_catalog.analysis.comparison import Comparison, Entry, Pair
    from cyclotron_catalog.analysis.description import Stats
    from cyclotron_catalog.domain.paired import PairedTest
    from cyclotron_catalog.domain.statistics import Rate
    from cyclotron_catalog.domain.trials import Run, TrialResult, WorkerResult
    from cyclotron_catalog.index.adhoc import Rows
    from cyclotron_catalog.index.schema import Relation
    from cyclotron_catalog.index.session import Reindexed
    from cyclotron_catalog.ingest.predictions.options import UnclearTableError
    from cyclotron_catalog.ingest.runs.adding import Sweep
    from cyclotron_catalog.store.check import Finding
    from cyclotron_catalog.store.export import Export
    from cyclotron_catalog.trials.worker import Preview

__version__ = "0.2.0"
__all__ = [
    "Arm",
    "BusyError",
    "Catalog",
    "CatalogError",
    "CatalogWarning",
    "Comparison",
    "Contrast",
    "Entry",
    "Export",
    "Finding",
    "InputError",
    "NotFoundError",
    "Pair",
    "PairedTest",
    "Preview",
    "Rate",
    "RefusedError",
    "Reindexed",
    "Relation",
    "Replicates",
    "Rows",
    "Run",
    "Stats",
    "StorageError",
    "Sweep",
    "TrialResult",
    "UnclearTableError",
    "WorkerResult",
    "compare",
    "stats",
]

_LAZY = {
    "analysis.arms.results": ["Arm", "Contrast", "Replicates"],
    "analysis.comparison": ["Comparison", "Entry", "Pair"],
    "analysis.description": ["Stats"],
    "domain.paired": ["PairedTest"],
    "domain.statistics": ["Rate"],
    "domain.trials": ["Run", "TrialResult", "WorkerResult"],
    "index.adhoc": ["Rows"],
    "index.schema": ["Relation"],
    "index.session": ["Reindexed"],
    "ingest.predictions.options": ["UnclearTableError"],
    "ingest.runs.adding": ["Sweep"],
    "store.check": ["Finding"],
    "store.export": ["Export"],
    "trials.worker": ["Preview"],
}
"""The types that load when they are first asked for, by module, since no command needs them all."""


def __getattr__(name: str) -> object:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
