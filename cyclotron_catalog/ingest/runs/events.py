"""A run's event log, read once and never written: it may belong to a live process."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct, field

from cyclotron_catalog.domain.encoding import parsing
from cyclotron_catalog.domain.fixture import Probabilities
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.runs.prices import Call
from cyclotron_catalog.ingest.text import engine_json

_Tokens = Annotated[int, Meta(ge=0, le=2**53)] | None


class Provenance(Struct, omit_defaults=True):
    fit_on: Any = None
    method: Any = None
    selection_reason: Any = None


class PredictionEvent(Struct):
    cycle_item_id: str | int
    label: str
    confidence: int | float
    probabilities: Probabilities
    decision_model_probabilities: Probabilities | None = None
    uncalibrated_probabilities: Probabilities | None = None
    calibration_temperature: int | float | None = None
    calibration_provenance: Provenance | None = None
    fitted_head: Any = None
    version: Any = None


class _Event(Struct):
    kind: Any = None
    created_at: Any = None
    cycle_number: int | None = None
    step_stage: Any = None
    action: Any = None


class _Feedback(Struct):
    edit_comment_value: str | None = None


class _FeedbackEvent(Struct):
    feedback: _Feedback = field(default_factory=_Feedback)


class _TokenDetails(Struct):
    cached_tokens: _Tokens = None


class _Usage(Struct):
    prompt_tokens: _Tokens = None
    input_tokens: _Tokens = None
    completion_tokens: _Tokens = None
    output_tokens: _Tokens = None
    prompt_tokens_details: _TokenDetails | None = None


class _Response(Struct):
    usage: _Usage | None = None


class EventLog(NamedTuple):
    """What the fixture needs of the events. Each mapping is by cycle number."""

    predictions: dict[int, PredictionEvent]
    rationales: dict[int, str | None]
    started: dict[int, datetime]
    completed: dict[int, datetime]
    rubric_cycles: list[int]
    decision_calls: list[Call]
    optimizer_calls: list[Call]

    def seconds(self, first: int, last: int) -> float | None:
        starts = [self.started[n] for n in range(first, last + 1) if n in self.started]
        ends = [self.completed[n] for n in range(first, last + 1) if n in self.completed]
        return round((ends[-1] - starts[0]).total_seconds(), 3) if starts and ends else None


def read_events(path: Path) -> EventLog:
    log = EventLog({}, {}, {}, {}, [], [], [])
    for row_id, payload in _payloads(path):
        with parsing(f"{path}, event {row_id}"):
            _take(log, payload)
    return log


def _take(log: EventLog, payload: bytes) -> None:
    event = engine_json(payload, _Event)
    match event.kind, event.cycle_number:
        case "decision-response", cycle:
            log.decision_calls.append(_call(cycle, payload))
        case "optimizer-response", cycle:
            log.optimizer_calls.append(_call(cycle, payload))
        case "prediction", int(cycle):
            log.predictions[cycle] = engine_json(payload, PredictionEvent)
        case "human-feedback", int(cycle) if event.action == "submitted":
            log.rationales[cycle] = engine_json(payload, _FeedbackEvent).feedback.edit_comment_value
        case "cycle-started", int(cycle):
            log.started.setdefault(cycle, _moment(event))
        case "cycle-completed", int(cycle):
            log.completed[cycle] = _moment(event)
        case "classifier-activated", int(cycle) if event.step_stage != "classifier":
            log.rubric_cycles.append(cycle)


def _moment(event: _Event) -> datetime:
    moment = datetime.fromisoformat(str(event.created_at))
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _call(cycle: int | None, payload: bytes) -> Call:
    usage = engine_json(payload, _Response).usage or _Usage()
    call = Call(
        cycle=cycle,
        input=usage.prompt_tokens or usage.input_tokens or 0,
        cached=(usage.prompt_tokens_details or _TokenDetails()).cached_tokens or 0,
        output=usage.completion_tokens or usage.output_tokens or 0,
        reported=usage != _Usage(),
    )
    if call.cached > call.input:
        raise ValueError(f"it has {call.cached} cached tokens, of only {call.input} input tokens")
    return call


def _payloads(path: Path) -> Iterator[tuple[int, bytes]]:
    """`immutable` leaves no files behind and works in a read-only folder, but is right only without a journal."""
    if not path.is_file():
        raise InputError(f"the event log {path} does not exist")
    live = any(Path(f"{path.resolve()}{suffix}").exists() for suffix in ("-wal", "-journal"))
    uri = f"{path.resolve().as_uri()}?{'mode=ro' if live else 'immutable=1'}"
    try:
        with closing(sqlite3.connect(uri, uri=True)) as db:
            # A blob is copied once, and locks the log for one event only: a long read lock has killed a live run.
            for (row_id,) in db.execute("SELECT id FROM runtime_events ORDER BY id").fetchall():
                with db.blobopen("runtime_events", "payload", row_id, readonly=True) as blob:
                    payload = blob.read()
                yield row_id, payload
    except sqlite3.Error as error:
        raise InputError(f"cannot read the event log {path}: {error}") from None
