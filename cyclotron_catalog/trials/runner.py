"""Executing a claimed run: keeping its lease, stopping when asked, and recording how it ended."""

import re
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from cyclotron_catalog.domain.collections import Decision
from cyclotron_catalog.domain.encoding import sha256
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.trials import Run
from cyclotron_catalog.errors import CatalogError, RefusedError
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.index.session import Session
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.trials import ledger

T = TypeVar("T")

HEARTBEAT_S = 15.0
_CHECKPOINT_EVERY_S = 0.2


class LeaseLostError(RefusedError):
    """The ledger no longer has this run as running."""


class _CancelledError(Exception):
    pass


class Execution:
    """Every write checks, under the catalog's lock, that the run still holds its lease."""

    def __init__(self, index: Index, run: Run) -> None:
        self.index, self.run = index, run
        self._progress = {"done": 0, "total": run.total}
        self._checked_at = 0.0

    def execute(self, work: Callable[[], Document]) -> Run:
        """Ctrl-C is recorded as a cancellation, and then raised again. Nothing is ever retried."""
        stop = threading.Event()
        heart = threading.Thread(target=self._beat, args=(stop,), daemon=True)
        heart.start()
        try:
            return self._finish("succeeded", result=work())
        except _CancelledError:
            return self._finish("cancelled")
        except KeyboardInterrupt:
            with suppress(LeaseLostError):  # it may have ended a moment before
                self._finish("cancelled")
            raise
        except LeaseLostError:
            raise
        except (Exception, SystemExit) as error:  # an engine may raise anything
            message = (
                str(error)
                if isinstance(error, CatalogError)
                else f"{type(error).__name__}: {error}"
            )
            message = message.encode(errors="backslashreplace").decode()
            return self._finish("failed", error=message, error_fingerprint=_fingerprint(error))
        finally:
            stop.set()
            heart.join()

    def checkpoint(self, done: int, total: int) -> None:
        self._progress = {"done": done, "total": total}
        self.index.progress("trial" if self.run.trial else "deciding", done, total)
        if time.monotonic() - self._checked_at > _CHECKPOINT_EVERY_S:
            if self._renew().cancel_requested and done < total:
                raise _CancelledError
            self._checked_at = time.monotonic()

    def save(self, decisions: list[Decision]) -> None:
        data = msgspec.json.Encoder().encode_lines(decisions)

        def write(session: Session, run: Run) -> None:
            last = max(layout.batches(session.root, run.collection), default="0")
            name = f"{layout.DECISIONS}/{int(last[:8]) + 1:08}-{run.id}.jsonl"
            session.commit({trial_files.path_of(run.collection, name): data})

        self._leased(write)

    def _beat(self, stop: threading.Event) -> None:
        while not stop.wait(HEARTBEAT_S):
            with suppress(
                CatalogError
            ):  # the next checkpoint meets the same fault, in the thread that can stop
                self._renew()

    def _renew(self) -> Run:
        def renew(session: Session, run: Run) -> Run:
            ledger.update(
                session, run.id, lease_expires=time.time() + ledger.LEASE_S, **self._progress
            )
            return run

        return self._leased(renew)

    def _finish(self, status: str, **outcome: Any) -> Run:
        return self._leased(
            lambda session, run: ledger.finish(session, run, status, **self._progress, **outcome)
        )

    def _leased(self, write: Callable[[Session, Run], T]) -> T:
        def checked(session: Session) -> T:
            if run := ledger.leased(session, self.run):
                return write(session, run)
            raise LeaseLostError(
                f"the run {self.run.id} lost its lease, so it stopped; start it again"
            )

        return self.index.write(f"run {self.run.id}", Scope(), checked)


def _fingerprint(error: BaseException) -> str:
    """Equal for one kind of failure in one place, whatever numbers and names its message holds."""
    place = traceback.extract_tb(error.__traceback__)[-1].name
    kind = re.sub(r"""\d+|'[^']*'|"[^"]*"|/\S+""", "", str(error))
    return sha256(ascii((type(error).__name__, place, kind)).encode())[:12]
