"""The ledger's changes of state.

A live run is a row of the index. A finished one is a file, which the index mirrors. Whatever takes
a `Session` runs under the catalog's lock.
"""

import os
import secrets
import time
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from filelock import BaseFileLock
from msgspec.structs import replace

from cyclotron_catalog.domain.trials import LIVE, WORKER, LedgerRequest, Run
from cyclotron_catalog.errors import BusyError, RefusedError
from cyclotron_catalog.index import ledger_queries
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.index.ledger_rows import insert_run, update_run
from cyclotron_catalog.index.session import Session
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.trials import slots

LEASE_S = 60.0


class Claim(NamedTuple):
    """A running run, with the slot that its executor releases when the run has ended."""

    run: Run
    slot: BaseFileLock


class RepeatedRequestError(BusyError):
    """The slot is held by a run of this very request."""

    def __init__(self, message: str, run_id: str) -> None:
        super().__init__(message)
        self.run_id = run_id


def new_run(collection: str, request: LedgerRequest, *, trial: bool, trigger: str) -> Run:
    """A run that is not in the ledger yet."""
    now = datetime.now(UTC)
    run_id = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    return Run(run_id, WORKER, collection, trial, trigger, "queued", _written(now), request)


def enqueue(session: Session, run: Run) -> Run:
    """Leave a new run for a runner."""
    _free_slot(session, run).release()
    insert_run(session, run)
    return run


def start(session: Session, run: Run) -> Claim:
    """Enter a new run as running. It is never queued, so no kill can leave it waiting for good."""
    slot = _free_slot(session, run)
    running = replace(run, status="running", started_at=_now())
    try:
        slots.sign(session.root, run)
        insert_run(session, running, _new_expiry())
    except BaseException:
        slot.release()
        raise
    return Claim(running, slot)


def claim_next(session: Session) -> Claim | None:
    """Start the oldest queued run whose slot is free."""
    close_abandoned(session)
    for run in ledger_queries.live_runs(session.db):
        if run.status == "queued" and (slot := slots.take(session.root, run)):
            try:
                slots.sign(session.root, run)
                update_run(
                    session,
                    run.id,
                    status="running",
                    started_at=_now(),
                    lease_expires=_new_expiry(),
                )
                return Claim(ledger_queries.existing_run(session.db, run.id), slot)
            except BaseException:
                slot.release()
                raise
    return None


def cancel(session: Session, run_id: str) -> Run:
    """End a queued run, or ask a running one to stop."""
    close_abandoned(session)
    run = ledger_queries.existing_run(session.db, run_id)
    if run.status not in LIVE:
        raise RefusedError(f"it has already ended: {run.ending}")
    if run.status == "queued":
        return finish(session, replace(run, status="cancelled"))
    update_run(session, run_id, cancel_requested=True)
    return replace(run, cancel_requested=True)


def leased(session: Session, run: Run) -> Run | None:
    """The row of a claimed run, or None if it has lost its lease.

    A row that went with a deleted index is put back, unless another run has taken its place.
    """
    if os.path.lexists(f"{session.root}/{trial_files.run_path(run.id)}"):
        return None
    row = ledger_queries.find_run(session.db, run.id)
    if row is None:
        return run if insert_run(session, run, _new_expiry()) else None
    return row if row.status == "running" else None


def renew(session: Session, run: Run) -> None:
    """Record a heartbeat, with the run's progress."""
    update_run(session, run.id, lease_expires=_new_expiry(), done=run.done, total=run.total)


def finish(session: Session, run: Run, ended: datetime | None = None) -> Run:
    """Write the file of a run that has its last status, which frees its slot in the index."""
    if run.started_at and not run.trial:
        run = _with_batches_indexed(session, run)
    ended = ended or datetime.now(UTC)
    run = replace(run, finished_at=_written(ended))
    if run.started_at:
        elapsed = ended - datetime.fromisoformat(run.started_at)
        run.duration_ms = max(0, round(elapsed.total_seconds() * 1000))
    data = msgspec.json.format(msgspec.json.encode(run, order="sorted")) + b"\n"
    session.commit({trial_files.run_path(run.id): data})
    return msgspec.json.decode(data, type=Run)


def close_abandoned(session: Session) -> None:
    """Close each running row whose lease has run out, or whose slot no process holds.

    It ends at its last heartbeat, however much later its death is noticed.
    """
    for run in ledger_queries.live_runs(session.db):
        if run.status != "running":
            continue
        expiry = ledger_queries.lease_expiry(session.db, run)
        if expiry < time.time() or not slots.is_held(session.root, run):
            closed = replace(
                run, status="interrupted", error="its runner died or stopped answering"
            )
            finish(session, closed, datetime.fromtimestamp(expiry - LEASE_S, UTC))


def _with_batches_indexed(session: Session, run: Run) -> Run:
    """Index what a worker saved. One that was stopped may not have counted its last batch."""
    session.refresh(Scope(folders=[layout.COLLECTIONS]))
    if run.status == "succeeded":
        return run
    return replace(run, done=ledger_queries.decisions_saved(session.db, run))


def _free_slot(session: Session, run: Run) -> BaseFileLock:
    """Take the slot for a new run, or say who holds it."""
    close_abandoned(session)
    busy = f"the worker is busy on {run.collection}"
    for live in ledger_queries.live_runs(session.db):
        if live.collection == run.collection:
            message = (
                f"{busy}: the {live.kind} {live.id} is {live.status}; "
                f"wait for it, or run `ledger cancel {live.id}`"
            )
            if live.request == run.request and not live.cancel_requested:
                raise RepeatedRequestError(message, live.id)
            raise BusyError(message)
    slot = slots.take(session.root, run)
    if slot is None:
        holder = slots.holder(session.root, run)
        raise BusyError(f"{busy}: {holder} is still executing; wait for it, or stop it")
    return slot


def _new_expiry() -> float:
    return time.time() + LEASE_S


def _now() -> str:
    return _written(datetime.now(UTC))


def _written(moment: datetime) -> str:
    return moment.isoformat(timespec="microseconds")
