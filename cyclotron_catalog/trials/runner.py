"""Executing a claimed run: keeping its lease, stopping when asked, and recording how it ended."""

import re
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from cyclotron_catalog.domain.collections import Decision
from cyclotron_catalog.domain.encoding import sha256
from cyclotron_catalog.domain.trials import Run, RunStatus
from cyclotron_catalog.errors import CatalogError, RefusedError
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.index.session import Session
from cyclotron_catalog.store import trial_files
from cyclotron_catalog.trials import ledger

T = TypeVar("T")

HEARTBEAT_S = 15.0
_CHECKPOINT_EVERY_S = 0.2


class LeaseLostError(RefusedError):
    """The ledger does not have this run as running."""


class _CancelledError(Exception):
    pass


class Execution:
    """A run under way. Every write checks, under the catalog's lock, that it holds its lease."""

    def __init__(self, index: Index, run: Run) -> None:
        self._index = index
        self._run = run
        self._done = 0
        self._total: int | None = None
        self._renewed_at = 0.0
        self._cancel_requested = False

    def execute(self, work: Callable[[], Mapping[str, object]]) -> Run:
        """Do the work once, and record how it ended. Ctrl-C cancels it, and is raised again."""
        try:
            with self._heartbeats():
                result = work()
            return self._finish("succeeded", result=dict(result))
        except _CancelledError:
            return self._finish("cancelled")
        except KeyboardInterrupt:
            with suppress(LeaseLostError):  # it may have ended a moment before
                self._finish("cancelled")
            raise
        except LeaseLostError:
            raise
        except (Exception, SystemExit) as error:  # an engine may raise anything
            fingerprint = _fingerprint(error)
            return self._finish("failed", error=_message(error), error_fingerprint=fingerprint)

    def checkpoint(self, done: int, total: int) -> None:
        """Note the progress, and stop the run if somebody has asked for that."""
        self._done = done
        self._total = total
        self._index.progress("trial" if self._run.trial else "deciding", done, total)
        if time.monotonic() - self._renewed_at > _CHECKPOINT_EVERY_S:
            self._leased(self._renew)
        if self._cancel_requested and done < total:
            raise _CancelledError

    def save(self, decisions: list[Decision]) -> None:
        """Write a batch of decisions as a new file. That is also a heartbeat.

        The batches are indexed together when the run ends, or sooner by whoever reads them, since
        each indexing passes over all the collection's decisions.
        """
        data = msgspec.json.Encoder().encode_lines(decisions)

        def write(session: Session, run: Run) -> None:
            path = trial_files.next_batch_path(session.root, run.collection, run.id)
            session.commit_files({path: data})
            self._done += len(decisions)
            self._renew(session, run)

        self._leased(write)

    @contextmanager
    def _heartbeats(self) -> Iterator[None]:
        """Keep the lease from another thread, however long one call into an engine takes."""
        stop = threading.Event()
        heart = threading.Thread(target=self._beat, args=(stop,), daemon=True)
        heart.start()
        try:
            yield
        finally:
            stop.set()
            heart.join()

    def _beat(self, stop: threading.Event) -> None:
        while not stop.wait(HEARTBEAT_S):
            # The next checkpoint meets the same fault, in the thread that can stop.
            with suppress(CatalogError):
                self._leased(self._renew)

    def _renew(self, session: Session, run: Run) -> None:
        ledger.renew(session, replace(run, done=self._done, total=self._total))
        self._renewed_at = time.monotonic()
        self._cancel_requested = run.cancel_requested

    def _finish(self, status: RunStatus, **outcome: object) -> Run:
        def finish(session: Session, run: Run) -> Run:
            ended = replace(run, status=status, done=self._done, total=self._total, **outcome)
            return ledger.finish(session, ended)

        return self._leased(finish)

    def _leased(self, write: Callable[[Session, Run], T]) -> T:
        def checked(session: Session) -> T:
            if run := ledger.leased(session, self._run):
                return write(session, run)
            raise LeaseLostError(
                f"the run {self._run.id} lost its lease, so it stopped; start it again"
            )

        return self._index.write(f"run {self._run.id}", Scope(), checked)


def _message(error: BaseException) -> str:
    """The failure in words that can be stored as UTF-8."""
    message = str(error) if isinstance(error, CatalogError) else f"{type(error).__name__}: {error}"
    return message.encode(errors="backslashreplace").decode()


def _fingerprint(error: BaseException) -> str:
    """Equal for one kind of failure in one place, whatever numbers and names its message holds."""
    place = traceback.extract_tb(error.__traceback__)[-1].name
    kind = re.sub(r"""\d+|'[^']*'|"[^"]*"|/\S+""", "", str(error))
    return sha256(ascii((type(error).__name__, place, kind)).encode())[:12]
