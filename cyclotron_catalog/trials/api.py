"""`Catalog.trials`. What writes to the ledger is imported when it is needed, so that reading stays quick."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, NoReturn, TypeVar

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.names import DEFAULT_MAX_VERDICTS, DEFAULT_SAMPLE, Document, valid_id
from cyclotron_catalog.domain.trials import LIVE, Run
from cyclotron_catalog.errors import (
    CatalogError,
    InputError,
    NotFoundError,
    RefusedError,
    StorageError,
)
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import EVERYTHING
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.store.files import Snapshot
from cyclotron_catalog.trials import collection, engines, history
from cyclotron_catalog.trials.backlog import Backlog, known_collection, summaries
from cyclotron_catalog.trials.configuration import Config, resolve
from cyclotron_catalog.trials.decider import Decider
from cyclotron_catalog.trials.trial import run_trial
from cyclotron_catalog.trials.worker import require_ready, run_worker

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from cyclotron_catalog.index.session import Session

T = TypeVar("T")

DECIDE = "decide"
TRIALS = {DECIDE: run_trial}
"""The workers that can be trialled, each with its executor."""
MAX_CONFIGURATIONS = 50
_POLL_S = 0.5


class Preview(NamedTuple):
    collection: str
    settings: Document
    saved: bool
    """Whether `settings` are the collection's saved settings."""
    pending: int
    outdated: int
    """Decisions from a fit on older verdicts, which `refit` redoes."""
    lacking: int
    """Undecided stories that the configuration cannot read."""
    obstacle: str | None
    """Why the worker could not run under these settings now."""


def require_worker(worker: str) -> None:
    if worker not in TRIALS:
        raise InputError(
            f"the worker {worker!r} cannot be trialled or run; the workers are: {', '.join(TRIALS)}"
        )


class Trials:
    def __init__(self, index: Index) -> None:
        self._index, self._root = index, index.root

    def add_collection(
        self,
        file: str | os.PathLike[str],
        *,
        name: str,
        labels: Mapping[str, str] | None = None,
        id_column: str | None = None,
        decision_column: str | None = None,
        none_label: str | None = None,
        corpus_ids: Sequence[str] = (),
        label_provenance: str | None = None,
    ) -> Document:
        """Create or update a collection from CSV, TSV or JSON Lines, and return its row of `collections`."""
        earlier = collection.current(Snapshot(self._root), valid_id(name))
        id_column = id_column or (earlier.id_column if earlier else "id")
        source = collection.Source(Path(os.path.expanduser(file)), id_column, decision_column)
        new = collection.Addition(
            source, labels or {}, decision_column, none_label, corpus_ids, label_provenance
        )

        def work(session: Session) -> None:
            session.commit(collection.merged(session.db, self._root, name, new, self._index.warn))

        self._index.write(f"collection add {name}", EVERYTHING, work, create=True)
        return self.collections(name)[0]

    def collections(self, name: str | None = None) -> list[Document]:
        """A row for each collection, or the one named, with its verdicts counted by provenance."""
        return self._index.survey(
            EVERYTHING, lambda db: summaries(db, name and known_collection(self._root, name))
        )

    def preview(self, name: str, config: Config | None = None, *, worker: str = DECIDE) -> Preview:
        """The settings that `config` resolves to, and what would be pending under them. Writes nothing."""
        (decider,) = self._deciders(name, [config], worker)
        backlog, settings, (pending, outdated) = (
            decider.backlog,
            decider.configuration.settings,
            decider.work,
        )
        lacking = len(backlog.undecided) - len(decider.candidates)
        saved, obstacle = settings == backlog.saved.get(worker), decider.obstacle(decider.lessons)
        return Preview(name, settings, saved, len(pending), len(outdated), lacking, obstacle)

    def save_settings(self, name: str, config: Config, *, worker: str = DECIDE) -> Preview:
        """Save what `config` resolves to. The pending count is read after the save."""
        return self._save(name, config, worker, exact=False)

    def use(self, run_id: str, number: int) -> Preview:
        """Save the trial's configuration `number`, counted from 1, as its collection's settings."""
        run = self.run(run_id)
        if not run.trial or not run.result:
            raise RefusedError(
                f"{run_id} is not a trial with a result: it is a {run.status} {run.kind}"
            )
        measured = run.result["configurations"]
        if not 1 <= number <= len(measured):
            raise InputError(
                f"the trial {run_id} has the configurations 1 to {len(measured)}, not {number}"
            )
        return self._save(run.collection, measured[number - 1]["settings"], run.worker, exact=True)

    def run_trial(
        self,
        name: str,
        configs: Config | Sequence[Config] = (),
        *,
        sample: int = DEFAULT_SAMPLE,
        max_verdicts: int = DEFAULT_MAX_VERDICTS,
        seed: int = 0,
        queue: bool = False,
        trigger: str = "python",
        worker: str = DECIDE,
    ) -> Run:
        """Measure `configs`, or else the saved settings, as one run. With `queue`, leave that run for a runner."""
        if sample < 0 or max_verdicts < 1:
            raise InputError("--sample must be 0 or more, and --max-verdicts 1 or more")
        listed: Sequence[Config] = [configs] if isinstance(configs, str | Mapping) else configs
        if len(listed) > MAX_CONFIGURATIONS:
            raise InputError(f"a trial takes up to {MAX_CONFIGURATIONS} configurations")
        deciders = self._deciders(name, listed or [None], worker)
        request = {"sample": sample, "max_verdicts": max_verdicts, "seed": seed}
        return self._submit(deciders, request, worker, trial=True, trigger=trigger, queue=queue)

    def run_worker(
        self,
        name: str,
        *,
        refit: bool = False,
        queue: bool = False,
        trigger: str = "python",
        worker: str = DECIDE,
    ) -> Run:
        """Decide the pending stories under the saved settings. `refit` also redoes those from an older fit."""
        deciders = self._deciders(name, [None], worker)
        require_ready(deciders[0])
        return self._submit(
            deciders, {"refit": refit}, worker, trial=False, trigger=trigger, queue=queue
        )

    def run_next(self) -> Run | None:
        """Execute the oldest queued run, as `runner --once` does. None if there is nothing to claim."""
        if not self._index.read(history.SCOPE, lambda db: history.runs(db, f"status IN {LIVE}")):
            return None
        from cyclotron_catalog.trials.ledger import claim_next

        self._require_writable()
        claimed = self._index.write("runner", history.SCOPE, claim_next)
        return self._execute(*claimed) if claimed else None

    def run_forever(self, tell: Callable[[str], None]) -> NoReturn:
        """Execute runs as they are queued, one at a time, until interrupted. `tell` hears how each ended.

        A fault, such as a lost lease or a full disk, is told once and waited out.
        """
        last_fault = None
        while True:
            try:
                run, last_fault = self.run_next(), None
            except NotFoundError:
                raise
            except CatalogError as error:
                if str(error) != last_fault:
                    tell(f"warning: {error}")
                run, last_fault = None, str(error)
            if run:
                tell(run.ending)
            else:
                time.sleep(_POLL_S)

    def ledger(self, collection: str | None = None, *, limit: int | None = None) -> list[Run]:
        """Trials and worker runs, newest first."""
        condition = (
            "collection = coalesce(?, collection) ORDER BY created_at DESC LIMIT coalesce(?, -1)"
        )
        runs = self._ledger(lambda db: history.runs(db, condition, collection, limit))
        if collection is not None and not runs:
            known_collection(self._root, collection)
        return runs

    def run(self, run_id: str) -> Run:
        return self._ledger(lambda db: history.find(db, run_id))

    def cancel(self, run_id: str) -> Run:
        """A queued run ends at once. A running one ends after its current batch."""
        from cyclotron_catalog.trials.ledger import cancel

        return self._index.write(
            f"ledger cancel {run_id}", history.SCOPE, lambda session: cancel(session, run_id)
        )

    def _ledger(self, query: Callable[[sqlite3.Connection], T]) -> T:
        running = self._index.read(history.SCOPE, lambda db: history.runs(db, "status = 'running'"))
        if running and layout.is_writable(self._root):
            from cyclotron_catalog.trials.ledger import close_abandoned

            self._index.write("ledger", history.SCOPE, close_abandoned)
        return self._index.survey(history.SCOPE, query)

    def _save(self, name: str, config: Config, worker: str, *, exact: bool) -> Preview:
        def work(session: Session) -> None:
            (decider,) = self._resolved(session.db, name, [config], worker, exact)
            saved = decider.backlog.saved | {worker: decider.configuration.settings}
            session.commit({trial_files.path_of(name, layout.SETTINGS): encoding.pretty(saved)})

        self._index.write(f"worker settings {name}", EVERYTHING, work)
        return self.preview(name, worker=worker)

    def _deciders(
        self, name: str, configs: Sequence[Config | None], worker: str, exact: bool = False
    ) -> list[Decider]:
        deciders = self._index.survey(
            EVERYTHING, lambda db: self._resolved(db, name, configs, worker, exact)
        )
        for recording in sorted({decider.unlinked_recording or "" for decider in deciders} - {""}):
            self._index.warn(
                f"{recording} is not of a corpus linked to {name}, so only story ids tie the two together"
            )
        return deciders

    def _resolved(
        self,
        db: sqlite3.Connection,
        name: str,
        configs: Sequence[Config | None],
        worker: str,
        exact: bool,
    ) -> list[Decider]:
        """An `exact` configuration was resolved earlier, and takes nothing from the settings that are saved now."""
        require_worker(worker)
        backlog = Backlog(db, self._root, name)
        saved = {} if exact else backlog.saved.get(worker, {})
        return [
            Decider(db, self._root, backlog, resolve(config, saved, backlog.about))
            for config in configs
        ]

    def _submit(
        self,
        deciders: list[Decider],
        request: Document,
        worker: str,
        *,
        trial: bool,
        trigger: str,
        queue: bool,
    ) -> Run:
        """A run in the foreground is queued and claimed under one lock, so that no runner takes it in between."""
        from cyclotron_catalog.trials import ledger

        _require_modules(deciders)
        self._require_writable()
        name = deciders[0].backlog.name
        request = request | {
            "configurations": [decider.configuration.settings for decider in deciders]
        }

        def work(session: Session) -> tuple[Run, BaseFileLock | None]:
            run = ledger.enqueue(session, worker, name, trial, trigger, request)
            return (None if queue else ledger.claim(session, run)) or (run, None)

        run, slot = self._index.write(f"queueing a run on {name}", history.SCOPE, work)
        return self._execute(run, slot, deciders) if slot else run

    def _require_writable(self) -> None:
        if not layout.is_writable(self._root):
            raise StorageError(
                f"cannot add to the ledger of {self._root}: it is read-only for this user"
            )

    def _execute(self, run: Run, slot: BaseFileLock, deciders: list[Decider] | None = None) -> Run:
        from cyclotron_catalog.trials.runner import Execution

        execution = Execution(self._index, run)

        def work() -> Document:
            ready = deciders or self._deciders(
                run.collection, run.request["configurations"], run.worker, exact=True
            )
            _require_modules(ready)
            if run.trial:
                return TRIALS[run.worker](ready, run.request, execution.checkpoint)
            return run_worker(
                ready[0], run.id, run.request["refit"], execution.checkpoint, execution.save
            )

        try:
            return execution.execute(work)
        finally:
            slot.release()


def _require_modules(deciders: list[Decider]) -> None:
    for decider in deciders:
        engines.require_modules(decider.configuration.engine, decider.engine)
