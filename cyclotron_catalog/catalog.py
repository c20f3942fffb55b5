"""The Python API. Each method imports what it needs, so a command pays only for its own work."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.errors import InputError, RefusedError, issue_warning
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.adhoc import TIME_LIMIT_S, Rows
from cyclotron_catalog.index.freshness import EVERYTHING, Scope
from cyclotron_catalog.index.location import Progress, Warn
from cyclotron_catalog.store.files import StrPath, absolute

if TYPE_CHECKING:
    import builtins

    from cyclotron_catalog.analysis.arms.results import Replicates, ReplicatesOptions
    from cyclotron_catalog.analysis.comparison import Comparison
    from cyclotron_catalog.analysis.description import Stats
    from cyclotron_catalog.analysis.options import CompareOptions, StatsOptions
    from cyclotron_catalog.analysis.report_options import ReportOptions
    from cyclotron_catalog.curating.options import EditOptions
    from cyclotron_catalog.index.listed import ListedRecording
    from cyclotron_catalog.index.listing import ListOptions
    from cyclotron_catalog.index.schema import Relation
    from cyclotron_catalog.index.session import Reindexed
    from cyclotron_catalog.ingest.predictions.options import ImportOptions
    from cyclotron_catalog.ingest.runs.adding import Sweep
    from cyclotron_catalog.ingest.runs.options import AddOptions, UpgradeOptions
    from cyclotron_catalog.store.check import Finding
    from cyclotron_catalog.store.export import Export
    from cyclotron_catalog.trials import Trials


CATALOG_VARIABLE = "CYCLOTRON_RECORDINGS_CATALOG"
INDEX_VARIABLE = "CYCLOTRON_RECORDINGS_INDEX"
LOCK_TIMEOUT_S = 60.0
PORT = 8700


class Catalog:
    """A folder of recordings. Every call sees the files as they are, and may come from any thread.

    `path` and `index` default to the environment. `warn` defaults to issuing a `CatalogWarning`.
    """

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        index: StrPath | None = None,
        lock_timeout_s: float = LOCK_TIMEOUT_S,
        warn: Warn | None = None,
        progress: Progress | None = None,
    ) -> None:
        path = path or os.environ.get(CATALOG_VARIABLE)
        index = index or os.environ.get(INDEX_VARIABLE)
        if not path:
            raise InputError(f"no catalog was named: give its path, or set ${CATALOG_VARIABLE}")
        self.path = absolute(path)
        self._chosen_index = absolute(index) if index else None
        self.index = Index(
            self.path,
            self._chosen_index,
            warn or issue_warning,
            progress or _ignore,
            lock_timeout_s,
        )

    def __repr__(self) -> str:
        return f"Catalog({self.path!r})"

    # Adding

    def add(self, run_dir: StrPath, **options: Unpack[AddOptions]) -> Document:
        """Record a run as a draft, and return its recording.json."""
        from cyclotron_catalog.ingest.runs.adding import add

        return add(self.index, run_dir, **options)

    def add_runs(self, *runs: StrPath, **options: Unpack[AddOptions]) -> Sweep:
        """Record several runs, or folders of runs, as `add` does. A bad one stops no other."""
        from cyclotron_catalog.ingest.runs.adding import add_runs

        return add_runs(self.index, *runs, **options)

    def import_predictions(self, file: Any, **options: Unpack[ImportOptions]) -> Document:
        """Record a file, a data frame or rows of predictions, and return recording.json."""
        from cyclotron_catalog.ingest.predictions.importing import import_predictions

        return import_predictions(self.index, file, **options)

    def import_models(self, file: Any, **options: Unpack[ImportOptions]) -> builtins.list[Document]:
        """Record a draft for each model in a table, as `import_predictions` does for one."""
        from cyclotron_catalog.ingest.predictions.importing import import_models

        return import_models(self.index, file, **options)

    def upgrade(self, *ids: str, **options: Unpack[UpgradeOptions]) -> bool:
        """Give older recordings what they lack, and say if any changed."""
        from cyclotron_catalog.ingest.runs.upgrading import upgrade

        return upgrade(self.index, *ids, **options)

    # Reading

    def list(self, **options: Unpack[ListOptions]) -> builtins.list[ListedRecording]:
        """The rows of `recording_summary` that pass every filter."""
        from cyclotron_catalog.index.asking import list_recordings

        return list_recordings(self.index, **options)

    def show(self, id: str) -> Document:
        """The recording's recording.json."""
        from cyclotron_catalog.curating.upkeep import show

        return show(self.index, id)

    def sql(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        time_limit_s: float = TIME_LIMIT_S,
    ) -> Rows:
        """Run one read-only statement, with `:name` parameters. Its rows are streamed."""
        from cyclotron_catalog.index.asking import sql

        return sql(self.index, query, parameters, time_limit_s)

    def schema(self, name: str | None = None) -> builtins.list[Relation]:
        """The index's views and tables, or the one named, with the meaning of each column."""
        from cyclotron_catalog.index.schema import describe

        return describe(self.index, name)

    def index_path(self) -> str:
        """Bring the whole index up to date, and return its path for other tools to open."""
        return self.index.survey(EVERYTHING, lambda _: self.index.index_path)

    # Analysing

    def compare(self, *ids: StrPath, **options: Unpack[CompareOptions]) -> Comparison:
        """Test recordings or files against each other, story by story."""
        from cyclotron_catalog.analysis.asking import compare

        return compare(self.index, *ids, **options)

    def stats(self, id: StrPath, **options: Unpack[StatsOptions]) -> Stats:
        """The accuracy, calibration and routing of a recording or a file."""
        from cyclotron_catalog.analysis.asking import stats

        return stats(self.index, id, **options)

    def replicates(self, *sets: str, **options: Unpack[ReplicatesOptions]) -> Replicates:
        """Compare setups over their repeated runs.

        A set is a `replicate_of` name or a tag. The filters of `list` are taken too.
        """
        from cyclotron_catalog.analysis.arms.table import replicates

        return replicates(self.index, *sets, **options)

    @cached_property
    def trials(self) -> Trials:
        """Collections, trials, the worker and the ledger."""
        from cyclotron_catalog.trials import Trials

        return Trials(self.index)

    def report(self, *ids: str, output: StrPath, **options: Unpack[ReportOptions]) -> None:
        """Write one self-contained page, with the options of `compare` or `replicates`."""
        _require_web_extra()
        from cyclotron_catalog.web.report import write_report

        write_report(self, *ids, output=output, **options)

    def serve(self, port: int = PORT, *, tell: Callable[[str], None] = print) -> None:
        """Serve the panel, and execute its queued runs, until interrupted.

        `tell` hears the address, and how each run ended. The port 0 takes a free one.
        """
        _require_web_extra()
        from cyclotron_catalog.web.server import serve

        serve(
            self.path,
            port,
            tell,
            index=self._chosen_index,
            lock_timeout_s=self.index.lock_timeout_s,
        )

    # Changing. Each returns whether any file changed.

    def edit(self, *ids: str, **options: Unpack[EditOptions]) -> bool:
        """Change the descriptions of these recordings, as one change."""
        from cyclotron_catalog.curating.changes import edit

        return edit(self.index, *ids, **options)

    def publish(self, id: str, *, featured: bool = False, disclose_labels: bool = False) -> bool:
        """Mark the recording for export. One with unrevealed stories needs `disclose_labels`."""
        from cyclotron_catalog.curating.changes import publish

        return publish(self.index, id, featured=featured, disclose_labels=disclose_labels)

    def unpublish(self, id: str) -> bool:
        """Take the recording back to draft, from published or retired."""
        from cyclotron_catalog.curating.changes import unpublish

        return unpublish(self.index, id)

    def retire(self, id: str) -> bool:
        """Keep the recording, but bar it from publishing."""
        from cyclotron_catalog.curating.changes import retire

        return retire(self.index, id)

    def unfeature(self, id: str) -> bool:
        """Clear the recording's featured flag."""
        from cyclotron_catalog.curating.changes import unfeature

        return unfeature(self.index, id)

    def rename(self, old: str, new: str) -> bool:
        """Give a recording that is not published another id."""
        from cyclotron_catalog.curating.changes import rename

        return rename(self.index, old, new)

    def remove(self, *ids: str) -> bool:
        """Delete recordings that are not published. The user's own files stay."""
        from cyclotron_catalog.curating.changes import remove

        return remove(self.index, *ids)

    # Keeping

    def export_published(self, to: StrPath, *, dry_run: bool = False) -> Export:
        """Make the folder `to` hold the published recordings and their index."""
        from cyclotron_catalog.curating.upkeep import export_published

        return export_published(self.index, to, dry_run=dry_run)

    def check(self) -> builtins.list[Finding]:
        """Hash everything, and return every fault found."""
        from cyclotron_catalog.curating.upkeep import check

        return check(self.index)

    def reindex(self, *, rebuild: bool = False) -> Reindexed:
        """Make the index equal to the files, whatever happened to it. No other call needs this."""
        return self.index.write(
            "reindex", Scope(), lambda session: session.reindex(rebuild=rebuild)
        )


def compare(*files: StrPath, **options: Unpack[CompareOptions]) -> Comparison:
    """Compare files of predictions, with no catalog."""
    from cyclotron_catalog.analysis import asking

    return asking.compare(None, *files, **options)


def stats(file: StrPath, **options: Unpack[StatsOptions]) -> Stats:
    """Describe a file of predictions, with no catalog."""
    from cyclotron_catalog.analysis import asking

    return asking.stats(None, file, **options)


def _require_web_extra() -> None:
    from importlib.util import find_spec

    if not all(map(find_spec, ["flask", "waitress"])):
        raise RefusedError(
            'this command needs the extra [web]: in the checkout, run pip install ".[web]"'
        )


def _ignore(task: str, done: int, total: int) -> None:
    pass
