"""Sorting the events of a log into the engine's attempts at a cycle."""

from collections.abc import Collection
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct, field

from cyclotron_catalog.domain.encoding import parsing
from cyclotron_catalog.domain.fixture import Probabilities
from cyclotron_catalog.ingest.runs.log_file import payloads
from cyclotron_catalog.ingest.runs.prices import ModelCall
from cyclotron_catalog.ingest.runs.results import (
    NotAnObject,
    RunningMetrics,
    StepOutcome,
    StepResult,
)
from cyclotron_catalog.ingest.text import engine_json, whole_characters

_Tokens = Annotated[float, Meta(ge=0, le=2**53, multiple_of=1)] | None
"""A count, which the engine may write as 900.0."""


class _TokenDetails(Struct):
    cached_tokens: _Tokens = None


class _TokenUsage(Struct):
    prompt_tokens: _Tokens = None
    input_tokens: _Tokens = None
    completion_tokens: _Tokens = None
    output_tokens: _Tokens = None
    prompt_tokens_details: _TokenDetails | None = None


class _Billed(Struct):
    usage: _TokenUsage | None = None


class _Provenance(Struct, omit_defaults=True):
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
    calibration_provenance: _Provenance | None = None
    fitted_head: Any = None
    version: Any = None


class _Feedback(Struct):
    final_answer_value: str | None = None
    selection_propensity: int | float | None = None
    edit_comment_value: str | None = None


class FeedbackEvent(Struct):
    feedback: _Feedback = field(default_factory=_Feedback)
    assignment: str | None = None


class _ClassifierConfig(Struct):
    rubric: str | None = None


class _ClassifierSnapshot(Struct):
    config: _ClassifierConfig | None = None


class _Activation(Struct):
    classifier_snapshot: _ClassifierSnapshot | None = None


class _Envelope(Struct):
    """What any event may have. `metrics` is here since it is most of a log, and so is read once."""

    kind: Any = None
    created_at: Any = None
    cycle_id: str | int | None = None
    cycle_number: int | None = None
    step_stage: Any = None
    action: Any = None
    metrics: RunningMetrics | NotAnObject = None


class CycleAttempt(Struct):
    """The events under one cycle id. A story whose attempt fails is decided again under another."""

    cycle_id: str | None = None
    started: datetime | None = None
    ended: datetime | None = None
    completed: bool = False
    prediction: PredictionEvent | None = None
    feedback: FeedbackEvent | None = None
    metrics: RunningMetrics | None = None
    steps: list[StepResult] = []
    rubrics: list[str | None] = []
    """The text of each rubric that it activated, or None where the log leaves that out."""
    decision_calls: list[ModelCall] = []
    optimizer_calls: list[ModelCall] = []
    cached_answers: int = 0
    """How many of the answers that its prediction rests on came from a cache."""
    own_request: ModelCall | None = None
    """The tokens of the story's own request, where its answer came from a cache."""


class EventLog(NamedTuple):
    """The attempts in the order they were made, and the events that belong to none."""

    attempts: list[CycleAttempt]
    outside: CycleAttempt


def read_events(path: Path, starting_rubric: str, measured: Collection[str | int]) -> EventLog:
    """Read the log in one pass. `measured` has the ids of the cycles whose metrics are known."""
    reader = _LogReader(starting_rubric)
    for row_id, payload in payloads(path, partial(_starts_metrics_of, measured)):
        with parsing(f"{path}, event {row_id}"):
            reader.take(payload)
    return EventLog(list(reader.attempts.values()), reader.outside)


def _starts_metrics_of(cycle_ids: Collection[str | int], head: bytes) -> bool:
    """Whether an event is the metrics of one of these cycles, going by the keys before its bulk."""
    keys_before = head.partition(b'"metrics"')[0]
    try:
        event = msgspec.json.decode(keys_before + b'"metrics": null}', type=_Envelope)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return False
    return event.kind == "cycle-metrics" and event.cycle_id in cycle_ids


class _LogReader:
    def __init__(self, starting_rubric: str) -> None:
        self.attempts: dict[str | int, CycleAttempt] = {}
        self.outside = CycleAttempt()
        self._by_number: dict[int | None, CycleAttempt] = {}
        self._rubric = starting_rubric

    def take(self, payload: bytes) -> None:
        event = engine_json(payload, _Envelope)
        attempt = self._attempt_of(event)
        match event.kind:
            case "cycle-started":
                attempt.started = attempt.started or _moment(event)
            case "decision-response":
                attempt.decision_calls.append(_call(payload))
            case "optimizer-response":
                attempt.optimizer_calls.append(_call(payload))
            case "features-cached" if attempt.prediction is None:
                attempt.cached_answers += 1
            case "prediction" if attempt is not self.outside:
                attempt.prediction = engine_json(payload, PredictionEvent)
                if attempt.cached_answers:
                    attempt.own_request = _call(payload)
            case "human-feedback" if event.action == "submitted" and attempt is not self.outside:
                attempt.feedback = engine_json(payload, FeedbackEvent)
            case "step-completed" if attempt is not self.outside:
                if result := engine_json(payload, StepOutcome).result:
                    attempt.steps.append(result)
            case "classifier-activated" if event.step_stage != "classifier":
                self._activate(attempt, payload)
            case "cycle-metrics" if isinstance(event.metrics, RunningMetrics):
                attempt.metrics = event.metrics
            case "cycle-completed" | "cycle-failed":
                attempt.ended = _moment(event)
                attempt.completed = event.kind == "cycle-completed"

    def _attempt_of(self, event: _Envelope) -> CycleAttempt:
        """An event that has only a number belongs to the latest attempt with that number."""
        number = event.cycle_number
        cycle_id = None if event.cycle_id is None else str(event.cycle_id)
        key = cycle_id or number
        if key is None:
            return self.outside
        if cycle_id is None and number in self._by_number:
            return self._by_number[number]
        if key not in self.attempts:
            self.attempts[key] = CycleAttempt(cycle_id)
            self._by_number[number] = self.attempts[key]
        return self.attempts[key]

    def _activate(self, attempt: CycleAttempt, payload: bytes) -> None:
        """Note a new rubric. An activation that leaves the text as it was brings none."""
        snapshot = engine_json(payload, _Activation).classifier_snapshot
        text = snapshot.config.rubric if snapshot and snapshot.config else None
        if text is None:
            attempt.rubrics.append(None)
        elif text.strip() != self._rubric.strip():
            self._rubric = text
            attempt.rubrics.append(whole_characters(text))


def _moment(event: _Envelope) -> datetime:
    moment = datetime.fromisoformat(str(event.created_at))
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _call(payload: bytes) -> ModelCall:
    usage = engine_json(payload, _Billed).usage or _TokenUsage()
    details = usage.prompt_tokens_details or _TokenDetails()
    call = ModelCall(
        input=int(usage.prompt_tokens or usage.input_tokens or 0),
        cached=int(details.cached_tokens or 0),
        output=int(usage.completion_tokens or usage.output_tokens or 0),
        reported=usage != _TokenUsage(),
    )
    if call.cached > call.input:
        raise ValueError(f"it has {call.cached} cached tokens, of only {call.input} input tokens")
    return call
