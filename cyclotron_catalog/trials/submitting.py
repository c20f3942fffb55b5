"""Putting a run into the ledger, and executing it there and then or from the queue.

This loads SQLAlchemy, so `Trials` imports it only when a run is asked for.
"""

from cyclotron_catalog.domain.trials import Run, TrialResult, WorkerResult
from cyclotron_catalog.errors import StorageError
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.ledger_queries import LEDGER_FILES
from cyclotron_catalog.store import layout
from cyclotron_catalog.trials import ledger
from cyclotron_catalog.trials.decider import Decider
from cyclotron_catalog.trials.deciders import read_deciders, require_installed
from cyclotron_catalog.trials.design import TrialDesign
from cyclotron_catalog.trials.runner import Execution
from cyclotron_catalog.trials.trial import run_trial
from cyclotron_catalog.trials.worker import run_worker

Job = TrialDesign | Decider
"""What a trial, or else a worker run, is to execute."""


def submit(index: Index, run: Run, job: Job, *, queue: bool) -> Run:
    """Leave a new run for a runner, or else execute it."""
    _require_writable(index)
    purpose = f"starting a run on {run.collection}"
    if queue:
        return index.write(purpose, LEDGER_FILES, lambda session: ledger.enqueue(session, run))
    claim = index.write(purpose, LEDGER_FILES, lambda session: ledger.start(session, run))
    return _execute(index, claim, job)


def run_next(index: Index) -> Run | None:
    """Execute the oldest queued run that can start, if there is one."""
    _require_writable(index)
    claim = index.write("runner", LEDGER_FILES, ledger.claim_next)
    return _execute(index, claim) if claim else None


def _execute(index: Index, claim: ledger.Claim, ready: Job | None = None) -> Run:
    execution = Execution(index, claim.run)

    def work() -> TrialResult | WorkerResult:
        job = ready or _queued_job(index, claim.run)
        if isinstance(job, TrialDesign):
            return run_trial(job, execution.checkpoint)
        return run_worker(job, claim.run, execution.checkpoint, execution.save)

    try:
        return execution.execute(work)
    finally:
        claim.slot.release()


def _queued_job(index: Index, run: Run) -> Job:
    """Apply the settings that a run was queued with to the collection as it is."""
    deciders = read_deciders(index, run.collection, run.request["configurations"], exact=True)
    require_installed(deciders)
    if not run.trial:
        return deciders[0]
    design = TrialDesign(deciders, run.request)
    design.require_measurable()
    return design


def _require_writable(index: Index) -> None:
    if not layout.is_writable(index.root):
        raise StorageError(
            f"cannot add to the ledger of {index.root}: it is read-only for this user"
        )
