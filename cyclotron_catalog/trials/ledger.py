"""The ledger's changes of state. A live run is a row of the index; a finished one is a file, which the index mirrors.

Everything here runs in a `Session`, so under the catalog's lock.
"""

import os
import secrets
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy.exc import IntegrityError

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.trials import LIVE, Run
from cyclotron_catalog.errors import BusyError, RefusedError
from cyclotron_catalog.index.session import Session
from cyclotron_catalog.index.trial_rows import ledger_values
from cyclotron_catalog.index.trial_tables import ledger
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.trials.history import find, runs

LEASE_S = 60.0


def enqueue(
    session: Session, worker: str, collection: str, trial: bool, trigger: str, request: Document
) -> Run:
    """The partial unique index judges within this index, and the slot's file lock across indexes."""
    now = datetime.now(UTC)
    run = Run(
        f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}",
        worker,
        collection,
        trial,
        trigger,
        "queued",
        _now(),
        request,
    )
    close_abandoned(session)
    busy = f"the {worker} worker is busy on {collection}"
    try:
        with session.transaction() as connection:
            connection.execute(ledger.insert().values(ledger_values(run)))
            if _is_held(session.root, run):
                raise BusyError(
                    f"{busy}: {_holder(session.root, run)} is still executing; wait for it, or stop it"
                )
    except IntegrityError:
        (holder,) = runs(
            session.db, f"worker = ? AND collection = ? AND status IN {LIVE}", worker, collection
        )
        raise BusyError(
            f"{busy}: the {holder.kind} {holder.id} is {holder.status}; wait for it, or run `ledger cancel {holder.id}`"
        ) from None
    return run


def claim(session: Session, run: Run) -> tuple[Run, BaseFileLock] | None:
    """Start a queued run, unless its slot is held. The caller releases the slot when the run has ended."""
    slot = _take_slot(session.root, run)
    if slot is None:
        return None
    try:
        Path(f"{slot.lock_file}.holder").write_text(f"the run {run.id} (process {os.getpid()})")
        update(
            session,
            run.id,
            status="running",
            started_at=_now(),
            lease_expires=time.time() + LEASE_S,
        )
        return find(session.db, run.id), slot
    except BaseException:
        slot.release()
        raise


def claim_next(session: Session) -> tuple[Run, BaseFileLock] | None:
    close_abandoned(session)
    queued = runs(session.db, "status = 'queued' ORDER BY created_at")
    return next(filter(None, (claim(session, run) for run in queued)), None)


def cancel(session: Session, run_id: str) -> Run:
    close_abandoned(session)
    run = find(session.db, run_id)
    if run.status not in LIVE:
        raise RefusedError(f"it has already ended: {run.ending}")
    if run.status == "queued":
        return finish(session, run, "cancelled")
    update(session, run_id, cancel_requested=True)
    return find(session.db, run_id)


def leased(session: Session, run: Run) -> Run | None:
    """The row of a claimed run, or None if it has lost its lease. A row that went with a deleted index is put back."""
    if os.path.lexists(f"{session.root}/{trial_files.run_path(run.id)}"):
        return None
    if not runs(session.db, "id = ?", run.id):
        with (
            suppress(IntegrityError),
            session.transaction() as connection,
        ):  # another run may have taken its place
            connection.execute(
                ledger.insert().values(
                    ledger_values(run) | {"lease_expires": time.time() + LEASE_S}
                )
            )
    return next(iter(runs(session.db, "id = ? AND status = 'running'", run.id)), None)


def update(session: Session, run_id: str, **values: object) -> None:
    with session.transaction() as connection:
        connection.execute(ledger.update().where(ledger.c.id == run_id).values(values))


def finish(session: Session, run: Run, status: str, **outcome: Any) -> Run:
    """Write the run's file. Indexing that replaces the live row, and so frees the slot."""
    ended = _now()
    elapsed = run.started_at and datetime.fromisoformat(ended) - datetime.fromisoformat(
        run.started_at
    )
    duration_ms = round(elapsed.total_seconds() * 1000) if isinstance(elapsed, timedelta) else None
    run = msgspec.structs.replace(
        run, status=status, finished_at=ended, duration_ms=duration_ms, **outcome
    )
    data = msgspec.json.format(msgspec.json.encode(run, order="sorted")) + b"\n"
    session.commit({trial_files.run_path(run.id): data})
    return msgspec.json.decode(data, type=Run)


def close_abandoned(session: Session) -> None:
    """A running row is abandoned when its lease has expired or, sooner, when no process holds its slot."""
    expired = {
        run.id for run in runs(session.db, "status = 'running' AND lease_expires < ?", time.time())
    }
    for run in runs(session.db, "status = 'running'"):
        if run.id in expired or not _is_held(session.root, run):
            finish(session, run, "interrupted", error="its runner died or stopped answering")


def _slot_path(root: str, run: Run) -> str:
    return f"{root}/{layout.LOCAL}/slot-{run.worker}-{run.collection}"


def _take_slot(root: str, run: Run) -> BaseFileLock | None:
    slot = FileLock(_slot_path(root, run), thread_local=False)
    with suppress(Timeout):
        slot.acquire(timeout=0)
        return slot
    return None


def _is_held(root: str, run: Run) -> bool:
    if slot := _take_slot(root, run):
        slot.release()
    return slot is None


def _holder(root: str, run: Run) -> str:
    with suppress(OSError):
        return Path(f"{_slot_path(root, run)}.holder").read_text("utf-8", "replace")[:100]
    return "a run of another index"


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
