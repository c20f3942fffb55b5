"""`Catalog.trials`."""

import os
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from filelock import BaseFileLock

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.names import DEFAULT_MAX_VERDICTS, DEFAULT_SAMPLE, Document, valid_id
from cyclotron_catalog.domain.trials import LIVE, Run
from cyclotron_catalog.errors import InputError, RefusedError, StorageError
from cyclotron_catalog.index import queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import EVERYTHING, Scope
from cyclotron_catalog.index.session import Session
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.store.files import Snapshot
from cyclotron_catalog.trials import collection, engines, ledger
from cyclotron_catalog.trials.backlog import Backlog, known_collection, summaries
from cyclotron_catalog.trials.configuration import Config, resolve
from cyclotron_catalog.trials.decider import Decider
from cyclotron_catalog.trials.runner import Execution
from cyclotron_catalog.trials.trial import run_trial
from cyclotron_catalog.trials.worker import require_ready, run_worker

T = TypeVar("T")

DECIDE = "decide"
TRIALS = {DECIDE: run_trial}
"""The workers that can be trialled, each with its executor."""
MAX_CONFIGURATIONS = 50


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


def require_worker(worker: str) -> None:
    if worker not in TRIALS:
        raise InputError(f"the worker {worker!r} cannot be trialled or run; the workers are: {', '.join(TRIALS)}")


class Trials:
    def __init__(self, index: Index) -> None:
        self._index, self._root = index, index.root

    def add_collection(
        self,
        file: str | os.PathLike[str],
        *,
        name: str,
        labels: Mapping[str, str] | None = None,
        id_column: str = "id",
        decision_column: str | None = None,
        none_label: str | None = None,
        corpus_ids: Sequence[str] = (),
        label_provenance: str | None = None,
    ) -> Document:
        """Create or update a collection from CSV, TSV or JSON Lines, and return its row of `collections`."""
        valid_id(name)
        source = collection.Source(Path(file).expanduser(), id_column, decision_column)
        new = collection.Addition(source, labels or {}, decision_column, none_label, corpus_ids, label_provenance)

        def work(session: Session) -> None:
            session.commit(collection.merged(session.db, self._root, name, new, self._index.warn))

        self._index.write(f"collection add {name}", EVERYTHING, work, create=True)
        return self.collections(name)[0]

    def collections(self, name: str | None = None) -> list[Document]:
        """A row for each collection, or the one named, with its verdicts counted by provenance."""
        return self._read(lambda db: summaries(db, name and known_collection(self._root, name)))

    def preview(self, name: str, config: Config | None = None, *, worker: str = DECIDE) -> Preview:
        """The settings that `config` resolves to, and what would be pending under them. Writes nothing."""
        (decider,) = self._deciders(name, [config], worker)
        backlog, settings, (pending, outdated) = decider.backlog, decider.configuration.settings, decider.work
        lacking = len(backlog.undecided) - len(decider.candidates)
        return Preview(name, settings, settings == backlog.saved.get(worker), len(pending), len(outdated), lacking)

    def save_settings(self, name: str, config: Config, *, worker: str = DECIDE) -> Preview:
        """Save what `config` resolves to. The pending count is read after the save."""

        def work(session: Session) -> None:
            (decider,) = self._resolved(session.db, name, [config], worker)
            saved = trial_files.read_settings(Snapshot(self._root), name) | {worker: decider.configuration.settings}
            session.commit({trial_files.path_of(name, layout.SETTINGS): encoding.pretty(saved)})

        self._index.write(f"worker settings {name}", EVERYTHING, work)
        return self.preview(name, worker=worker)

    def use(self, run_id: str, number: int) -> Preview:
        """Save the trial's configuration `number`, counted from 1, as its collection's settings."""
        run = self.run(run_id)
        if not run.trial or not run.result:
            raise RefusedError(f"{run_id} is not a trial with a result: it is a {run.status} {_kind(run)}")
        measured = run.result["configurations"]
        if not 1 <= number <= len(measured):
            raise InputError(f"the trial {run_id} has the configurations 1 to {len(measured)}, not {number}")
        return self.save_settings(run.collection, measured[number - 1]["settings"], worker=run.worker)

    def run_trial(
        self,
        name: str,
        configs: Sequence[Config] = (),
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
        if len(configs) > MAX_CONFIGURATIONS:
            raise InputError(f"a trial takes up to {MAX_CONFIGURATIONS} configurations")
        deciders = self._deciders(name, [configs] if isinstance(configs, str) else configs or [None], worker)
        request = {"sample": sample, "max_verdicts": max_verdicts, "seed": seed}
        return self._submit(deciders, request, worker, trial=True, trigger=trigger, queue=queue)

    def run_worker(
        self, name: str, *, refit: bool = False, queue: bool = False, trigger: str = "python", worker: str = DECIDE
    ) -> Run:
        """Decide the pending stories under the saved settings. `refit` also redoes those from an older fit."""
        deciders = self._deciders(name, [None], worker)
        require_ready(deciders[0])
        return self._submit(deciders, {"refit": refit}, worker, trial=False, trigger=trigger, queue=queue)

    def run_next(self) -> Run | None:
        """Execute the oldest queued run, as `runner --once` does. None if there is nothing to claim."""

        def claim(session: Session) -> tuple[Run, BaseFileLock] | None:
            queued = ledger.runs(session.db, "status = 'queued' ORDER BY created_at")
            return next(filter(None, (ledger.claim(session, run) for run in queued)), None)

        if not self._ledger(lambda db: ledger.runs(db, "status = 'queued'")):
            return None
        claimed = self._index.write("runner", ledger.SCOPE, claim)
        return self._execute(*claimed) if claimed else None

    def ledger(self, collection: str | None = None, *, limit: int | None = None) -> list[Run]:
        """Trials and worker runs, newest first."""
        condition = "collection = coalesce(?, collection) ORDER BY created_at DESC LIMIT coalesce(?, -1)"
        return self._ledger(lambda db: ledger.runs(db, condition, collection, limit))

    def run(self, run_id: str) -> Run:
        return self._ledger(lambda db: ledger.find(db, run_id))

    def cancel(self, run_id: str) -> Run:
        """A queued run ends at once. A running one ends after its current batch."""

        def work(session: Session) -> Run:
            ledger.close_abandoned(session)
            run = ledger.find(session.db, run_id)
            if run.status not in LIVE:
                raise RefusedError(f"the {_kind(run)} {run_id} has already ended: it is {run.status}")
            if run.status == "queued":
                return ledger.finish(session, run, "cancelled")
            ledger.update(session, run_id, cancel_requested=True)
            return ledger.find(session.db, run_id)

        return self._index.write(f"ledger cancel {run_id}", ledger.SCOPE, work)

    def _read(self, query: Callable[[sqlite3.Connection], T], scope: Scope = EVERYTHING) -> T:
        def reported(db: sqlite3.Connection) -> T:
            for path, problem in queries.problems(db).items():
                if scope.everything or path.startswith(layout.LEDGER):
                    self._index.warn(problem)
            return query(db)

        return self._index.read(scope, reported)

    def _ledger(self, query: Callable[[sqlite3.Connection], T]) -> T:
        if self._index.read(ledger.SCOPE, lambda db: ledger.runs(db, "status = 'running'")):
            self._index.write("ledger", ledger.SCOPE, ledger.close_abandoned)
        return self._read(query, ledger.SCOPE)

    def _deciders(self, name: str, configs: Sequence[Config | None], worker: str) -> list[Decider]:
        return self._read(lambda db: self._resolved(db, name, configs, worker))

    def _resolved(
        self, db: sqlite3.Connection, name: str, configs: Sequence[Config | None], worker: str
    ) -> list[Decider]:
        require_worker(worker)
        backlog = Backlog(db, self._root, name)
        resolved = [resolve(config, backlog.saved.get(worker, {}), backlog.about) for config in configs]
        return [Decider(db, self._root, backlog, configuration) for configuration in resolved]

    def _submit(
        self, deciders: list[Decider], request: Document, worker: str, *, trial: bool, trigger: str, queue: bool
    ) -> Run:
        """A run in the foreground is queued and claimed under one lock, so that no runner takes it in between."""
        for decider in deciders:
            engines.require_modules(decider.configuration.engine, decider.engine)
        if not layout.is_writable(self._root):
            raise StorageError(f"cannot add to the ledger of {self._root}: it is read-only for this user")
        name = deciders[0].backlog.name
        request = request | {"configurations": [decider.configuration.settings for decider in deciders]}

        def work(session: Session) -> tuple[Run, BaseFileLock | None]:
            run = ledger.enqueue(session, worker, name, trial, trigger, request)
            return (None if queue else ledger.claim(session, run)) or (run, None)

        run, slot = self._index.write(f"queueing a run on {name}", ledger.SCOPE, work)
        return self._execute(run, slot, deciders) if slot else run

    def _execute(self, run: Run, slot: BaseFileLock, deciders: list[Decider] | None = None) -> Run:
        execution = Execution(self._index, run)

        def work() -> Document:
            ready = deciders or self._deciders(run.collection, run.request["configurations"], run.worker)
            if run.trial:
                return TRIALS[run.worker](ready, run.request, execution.checkpoint)
            return run_worker(ready[0], run.id, run.request["refit"], execution.checkpoint, execution.save)

        try:
            return execution.execute(work)
        finally:
            slot.release()


def _kind(run: Run) -> str:
    return "trial" if run.trial else "worker run"
