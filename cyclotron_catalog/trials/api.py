"""`Catalog.trials`. What writes to the ledger is imported when needed, so reading stays quick."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NoReturn, TypeVar, Unpack

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.names import DEFAULT_MAX_VERDICTS, DEFAULT_SAMPLE
from cyclotron_catalog.domain.trials import WORKER, LedgerRequest, Run
from cyclotron_catalog.errors import CatalogError, InputError, NotFoundError, RefusedError
from cyclotron_catalog.index import ledger_queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.index.ledger_queries import LEDGER_FILES
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.store.files import Snapshot, StrPath
from cyclotron_catalog.trials import collection, overview, reviews, worker
from cyclotron_catalog.trials.backlog import known_collection
from cyclotron_catalog.trials.collection import AddedCollection, CollectionOptions
from cyclotron_catalog.trials.configuration import Config, resolve
from cyclotron_catalog.trials.deciders import read_deciders, require_installed
from cyclotron_catalog.trials.design import TrialDesign
from cyclotron_catalog.trials.overview import (
    CollectionSummary,
    DecisionsOptions,
    QueueHead,
    QueueHeadOptions,
    StorySheet,
)
from cyclotron_catalog.trials.reviews import Recorded, ReviewOptions
from cyclotron_catalog.trials.worker import Preview

if TYPE_CHECKING:
    from cyclotron_catalog.index.session import Session

T = TypeVar("T")

MAX_CONFIGURATIONS = 50
_POLL_S = 0.5


class Trials:
    """A catalog's collections, with their trials, their worker and the ledger of both."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._root = index.root

    def __repr__(self) -> str:
        return f"Catalog({self._root!r}).trials"

    def add_collection(
        self, file: StrPath, **options: Unpack[CollectionOptions]
    ) -> AddedCollection:
        """Create or update a collection from a file."""
        return collection.add_collection(self._index, file, **options)

    def collections(self, name: str | None = None) -> list[CollectionSummary]:
        """A row for each collection, or the one named, with its verdicts counted by provenance."""
        return overview.collections(self._index, name)

    def queue(self, name: str, *, limit: int | None = None) -> StorySheet:
        """The stories that wait for people, least sure first, with their whole text."""
        return overview.queue(self._index, name, limit=limit)

    def queue_head(self, name: str, **options: Unpack[QueueHeadOptions]) -> QueueHead:
        """The next story in the queue, with all that a person needs to decide it."""
        return overview.queue_head(self._index, name, **options)

    def decisions(self, name: str, **options: Unpack[DecisionsOptions]) -> StorySheet:
        """Each story with its label, and whether a person or the worker gave it."""
        return overview.decisions(self._index, name, **options)

    def review(self, name: str, file: StrPath, **options: Unpack[ReviewOptions]) -> Recorded:
        """Record the decisions in a file, and nothing else."""
        return reviews.review(self._index, name, file, **options)

    def decide(self, name: str, story: str, label: str, *, source: str = "python") -> Recorded:
        """Record a person's decision on one story."""
        return reviews.decide(self._index, name, story, label, source=source)

    def undo(self, name: str, review: str | None = None, *, story: str | None = None) -> Recorded:
        """Take back a review, by default the latest, or else the decision on one `story`."""
        return reviews.undo(self._index, name, review, story=story)

    def preview(self, name: str, config: Config | None = None) -> Preview:
        """Resolve `config`, and count what would be pending under it. This writes nothing."""
        (decider,) = read_deciders(self._index, name, [config])
        return worker.preview(decider)

    def save_settings(self, name: str, config: Config) -> Preview:
        """Change the fields of the saved settings that `config` gives."""
        read_deciders(self._index, name, [config])  # refuses what cannot be applied
        return self._save(name, config, exact=False)

    def use(self, run_id: str, number: int) -> Preview:
        """Save the trial's configuration `number`, counted from 1, as its collection's settings."""
        run = self.run(run_id)
        if not run.trial_result:
            raise RefusedError(
                f"{run_id} is not a trial with a result: it is a {run.status} {run.kind}"
            )
        measured = run.trial_result["configurations"]
        if not 1 <= number <= len(measured):
            raise InputError(
                f"the trial {run_id} has the configurations 1 to {len(measured)}, not {number}"
            )
        settings = measured[number - 1]["settings"]
        (decider,) = read_deciders(self._index, run.collection, [settings], exact=True)
        worker.require_ready(decider)
        return self._save(run.collection, settings, exact=True)

    def run_trial(
        self,
        name: str,
        configs: Config | Sequence[Config] = (),
        *,
        sample: int = DEFAULT_SAMPLE,
        max_verdicts: int = DEFAULT_MAX_VERDICTS,
        seed: int = 0,
        target: float | None = None,
        queue: bool = False,
        trigger: str = "python",
    ) -> Run:
        """Measure `configs`, or else the saved settings, as one run.

        With a `target`, find the lowest floor that keeps that agreement among the answered. With
        `queue`, leave the run for a runner.
        """
        from cyclotron_catalog.trials import ledger, submitting

        listed: Sequence[Config] = [configs] if isinstance(configs, str | Mapping) else configs
        _check_trial(len(listed), sample, max_verdicts, target)
        deciders = read_deciders(self._index, name, listed or [None])
        require_installed(deciders)
        request = LedgerRequest(
            configurations=[decider.configuration.settings for decider in deciders],
            sample=sample,
            max_verdicts=max_verdicts,
            seed=seed,
            target=target,
        )
        design = TrialDesign(deciders, request)
        design.require_measurable()
        for caution in design.cautions():
            self._index.warn(caution)
        run = ledger.new_run(name, request, trial=True, trigger=trigger)
        return submitting.submit(self._index, run, design, queue=queue)

    def run_worker(
        self,
        name: str,
        *,
        refit: bool = False,
        shown: Preview | None = None,
        queue: bool = False,
        trigger: str = "python",
    ) -> Run:
        """Decide the pending stories under the saved settings.

        `refit` also redoes the decisions from an older fit. Given the preview that somebody was
        `shown`, the run is refused if the settings have changed or there is more to decide.
        """
        from cyclotron_catalog.trials import ledger, submitting

        (decider,) = read_deciders(self._index, name, [None])
        if shown:
            worker.require_as_shown(decider, shown, refit=refit)
        worker.require_ready(decider)
        require_installed([decider])
        request = LedgerRequest(configurations=[decider.configuration.settings], refit=refit)
        run = ledger.new_run(name, request, trial=False, trigger=trigger)
        return submitting.submit(self._index, run, decider, queue=queue)

    def run_next(self) -> Run | None:
        """Execute the oldest queued run. None if none can start."""
        if not self._index.read(LEDGER_FILES, ledger_queries.live_runs):
            return None
        from cyclotron_catalog.trials import submitting

        return submitting.run_next(self._index)

    def run_forever(self, tell: Callable[[str], None]) -> NoReturn:
        """Execute runs as they are queued, until interrupted. `tell` hears how each ended.

        A fault, such as a lost lease or a full disk, is told once and waited out.
        """
        last_fault = None
        while True:
            run = None
            try:
                run = self.run_next()
                last_fault = None
            except NotFoundError:
                raise
            except CatalogError as error:
                if str(error) != last_fault:
                    tell(f"warning: {error}")
                last_fault = str(error)
            if run:
                tell(run.ending)
            else:
                time.sleep(_POLL_S)

    def ledger(
        self, collection: str | None = None, *, limit: int | None = None, results: bool = True
    ) -> list[Run]:
        """List trials and worker runs, newest first. Without `results`, each `result` is None."""
        runs = self._read_ledger(
            lambda db: ledger_queries.newest_runs(db, collection, limit, results=results)
        )
        if collection is not None and not runs:
            known_collection(self._root, collection)
        return runs

    def live_runs(self) -> list[Run]:
        """List the queued and running runs, oldest first."""
        return self._read_ledger(ledger_queries.live_runs)

    def run(self, run_id: str) -> Run:
        """Read one run, with its result."""
        return self._read_ledger(lambda db: ledger_queries.existing_run(db, run_id))

    def cancel(self, run_id: str) -> Run:
        """End a queued run at once, or a running one after its current batch."""
        from cyclotron_catalog.trials import ledger

        return self._index.write(
            f"ledger cancel {run_id}", LEDGER_FILES, lambda session: ledger.cancel(session, run_id)
        )

    def _read_ledger(self, query: Callable[[sqlite3.Connection], T]) -> T:
        """Run a query, once any run whose process has died is closed."""
        live = self._index.read(LEDGER_FILES, ledger_queries.live_runs)
        if any(run.status == "running" for run in live) and layout.is_writable(self._root):
            from cyclotron_catalog.trials import ledger

            self._index.write("ledger", LEDGER_FILES, ledger.close_abandoned)
        return self._index.survey(LEDGER_FILES, query)

    def _save(self, name: str, config: Config, *, exact: bool) -> Preview:
        """Resolve and save under the lock, so that two changes of different fields both last."""

        def work(session: Session) -> None:
            files = Snapshot(self._root)
            saved = trial_files.read_settings(files, name)
            inherited = {} if exact else saved.get(WORKER, {})
            about = trial_files.read_collection(files, name)
            saved[WORKER] = resolve(config, inherited, about).settings
            session.commit({trial_files.path_of(name, layout.SETTINGS): encoding.pretty(saved)})

        self._index.write(f"worker settings {name}", Scope(), work)
        return self.preview(name)


def _check_trial(configurations: int, sample: int, max_verdicts: int, target: float | None) -> None:
    if configurations > MAX_CONFIGURATIONS:
        raise InputError(f"a trial takes up to {MAX_CONFIGURATIONS} configurations")
    if sample < 0:
        raise InputError("`sample=` must be 0 or more")
    if max_verdicts < 1:
        raise InputError("`max_verdicts=` must be 1 or more")
    if target is not None and not 0 < target < 1:
        raise InputError(f"`target=` must lie between 0 and 1, such as 0.95, and not be {target:g}")
