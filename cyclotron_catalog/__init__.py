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
    from cyclotron_catalog.analysis.arms.results import Arm, Contrast, Replicates, ReplicatesOptions
    from cyclotron_catalog.analysis.comparison import Comparison, Entry, Pair
    from cyclotron_catalog.analysis.description import Stats
    from cyclotron_catalog.analysis.options import CompareOptions, StatsOptions
    from cyclotron_catalog.analysis.report_options import ReportOptions
    from cyclotron_catalog.curating.options import EditOptions
    from cyclotron_catalog.domain.names import Document
    from cyclotron_catalog.domain.paired import PairedTest
    from cyclotron_catalog.domain.statistics import Rate
    from cyclotron_catalog.domain.trials import Run, TrialResult, WorkerResult
    from cyclotron_catalog.index.adhoc import Rows
    from cyclotron_catalog.index.listed import ListedRecording
    from cyclotron_catalog.index.listing import ListOptions
    from cyclotron_catalog.index.schema import Relation
    from cyclotron_catalog.index.session import Reindexed
    from cyclotron_catalog.ingest.predictions.options import ImportOptions, UnclearTableError
    from cyclotron_catalog.ingest.runs.adding import Sweep
    from cyclotron_catalog.ingest.runs.options import AddOptions, UpgradeOptions
    from cyclotron_catalog.store.check import Finding
    from cyclotron_catalog.store.export import Export
    from cyclotron_catalog.trials.api import Trials
    from cyclotron_catalog.trials.collection import AddedCollection, CollectionOptions
    from cyclotron_catalog.trials.configuration import Config
    from cyclotron_catalog.trials.overview import (
        CollectionSummary,
        DecisionsOptions,
        QueueHead,
        QueueHeadOptions,
        StorySheet,
    )
    from cyclotron_catalog.trials.reviews import Recorded, ReviewOptions
    from cyclotron_catalog.trials.worker import Preview
else:

    def __getattr__(name: str) -> object:
        for module, names in _LAZY.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__version__ = "0.2.0"
__all__ = [
    "AddOptions",
    "AddedCollection",
    "Arm",
    "BusyError",
    "Catalog",
    "CatalogError",
    "CatalogWarning",
    "CollectionOptions",
    "CollectionSummary",
    "CompareOptions",
    "Comparison",
    "Config",
    "Contrast",
    "DecisionsOptions",
    "Document",
    "EditOptions",
    "Entry",
    "Export",
    "Finding",
    "ImportOptions",
    "InputError",
    "ListOptions",
    "ListedRecording",
    "NotFoundError",
    "Pair",
    "PairedTest",
    "Preview",
    "QueueHead",
    "QueueHeadOptions",
    "Rate",
    "Recorded",
    "RefusedError",
    "Reindexed",
    "Relation",
    "Replicates",
    "ReplicatesOptions",
    "ReportOptions",
    "ReviewOptions",
    "Rows",
    "Run",
    "Stats",
    "StatsOptions",
    "StorageError",
    "StorySheet",
    "Sweep",
    "TrialResult",
    "Trials",
    "UnclearTableError",
    "UpgradeOptions",
    "WorkerResult",
    "compare",
    "stats",
]

_LAZY = {
    "analysis.arms.results": ["Arm", "Contrast", "Replicates", "ReplicatesOptions"],
    "analysis.comparison": ["Comparison", "Entry", "Pair"],
    "analysis.description": ["Stats"],
    "analysis.options": ["CompareOptions", "StatsOptions"],
    "analysis.report_options": ["ReportOptions"],
    "curating.options": ["EditOptions"],
    "domain.names": ["Document"],
    "domain.paired": ["PairedTest"],
    "domain.statistics": ["Rate"],
    "domain.trials": ["Run", "TrialResult", "WorkerResult"],
    "index.adhoc": ["Rows"],
    "index.listed": ["ListedRecording"],
    "index.listing": ["ListOptions"],
    "index.schema": ["Relation"],
    "index.session": ["Reindexed"],
    "ingest.predictions.options": ["ImportOptions", "UnclearTableError"],
    "ingest.runs.adding": ["Sweep"],
    "ingest.runs.options": ["AddOptions", "UpgradeOptions"],
    "store.check": ["Finding"],
    "store.export": ["Export"],
    "trials.api": ["Trials"],
    "trials.collection": ["AddedCollection", "CollectionOptions"],
    "trials.configuration": ["Config"],
    "trials.overview": [
        "CollectionSummary",
        "DecisionsOptions",
        "QueueHead",
        "QueueHeadOptions",
        "StorySheet",
    ],
    "trials.reviews": ["Recorded", "ReviewOptions"],
    "trials.worker": ["Preview"],
}
"""The types that load when they are first asked for, by module, since no command needs them all."""
