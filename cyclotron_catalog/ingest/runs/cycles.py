"""A run's cycles. They are built from the event log, and results.json only fills the gaps."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from cyclotron_catalog.domain.encoding import fingerprint
from cyclotron_catalog.domain.names import LABELS
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.runs.directory import LOG, RESULTS, stored
from cyclotron_catalog.ingest.runs.events import CycleAttempt, PredictionEvent, read_events
from cyclotron_catalog.ingest.runs.prices import ModelCall
from cyclotron_catalog.ingest.runs.protocol import RunProtocol
from cyclotron_catalog.ingest.runs.results import (
    ResultCycle,
    RunningMetrics,
    RunResults,
    StepResult,
    read_results,
)


class RunCycle(NamedTuple):
    """One story's cycle. Its calls, time and rubrics include those of attempts that failed."""

    n: int
    cycle_id: str | None
    prediction: PredictionEvent
    metrics: RunningMetrics | None
    steps: list[StepResult]
    rubrics: list[str | None]
    decision_calls: list[ModelCall]
    optimizer_calls: list[ModelCall]
    started: datetime | None
    ended: datetime | None
    seconds: float | None
    revealed: bool = False
    human_label: str | None = None
    rationale: str | None = None
    propensity: int | float | None = None
    role: str | None = None
    requests: Any = None

    @property
    def story_id(self) -> str:
        return str(self.prediction.cycle_item_id)


class ModeRun(NamedTuple):
    """All that one mode of a run did."""

    cycles: list[RunCycle]
    outside: CycleAttempt
    """The events of no cycle. Their calls count in the run's total only."""
    results: RunResults
    """Empty where results.json could not be used."""
    why_no_results: str | None


def read_mode(folder: Path, protocol: RunProtocol) -> ModeRun:
    """Read a mode's folder, whether the mode ended, was resumed, was killed or is still running."""
    log_path = stored(folder, LOG)
    if log_path is None:
        raise InputError(f"the event log {folder / LOG} does not exist")
    # The results come first, so that the log of a live run has all of their cycles.
    results, why_no_results = _results_if_usable(folder)
    measured = {result.cycle_id for result in results.cycles if result.cycle_id and result.metrics}
    log = read_events(log_path, protocol.baseline_rubric or "", measured)
    cycles = _completed(log.attempts)
    if not cycles:
        raise InputError(f"the event log {log_path} holds no completed cycle")
    for result in results.cycles:
        if not 1 <= result.cycle_number <= len(cycles):
            raise InputError(
                f"{RESULTS} has a cycle {result.cycle_number}, but the event log completes "
                f"{len(cycles)}; if the run was copied, copy {LOG}-wal with it"
            )
        position = result.cycle_number - 1
        cycles[position] = _filled(cycles[position], result)
    return ModeRun(cycles, log.outside, results, why_no_results)


def wall_clock_seconds(cycles: Sequence[RunCycle]) -> float | None:
    """The time from the first start among these cycles to the last end."""
    starts = [cycle.started for cycle in cycles if cycle.started]
    ended = cycles[-1].ended
    return round((ended - starts[0]).total_seconds(), 3) if starts and ended else None


def run_key(cycles: Sequence[RunCycle]) -> str:
    """The value of `source.run_key`, which is equal for two recordings of one run."""
    return fingerprint(
        [
            (cycle.cycle_id, cycle.story_id, cycle.prediction.probabilities, cycle.revealed)
            for cycle in cycles
        ]
    )


def _results_if_usable(folder: Path) -> tuple[RunResults, str | None]:
    """The results, or else empty ones and the reason."""
    try:
        return read_results(folder), None
    except InputError as error:
        return RunResults([]), str(error)


def _completed(attempts: Sequence[CycleAttempt]) -> list[RunCycle]:
    """The cycles that were completed, numbered from 1. The log's own numbers count attempts."""
    cycles: dict[str, RunCycle] = {}
    failed: list[CycleAttempt] = []
    for attempt in attempts:
        if not attempt.completed:
            failed.append(attempt)
            continue
        cycle = _cycle(len(cycles) + 1, attempt, failed)
        if earlier := cycles.get(cycle.story_id):
            raise InputError(
                f"cycles {earlier.n} and {cycle.n} both decided the story {cycle.story_id!r}, "
                "so the event log holds more than one run"
            )
        cycles[cycle.story_id] = cycle
        failed = []
    return list(cycles.values())


def _cycle(n: int, last: CycleAttempt, failed: Sequence[CycleAttempt]) -> RunCycle:
    attempts = [*failed, last]
    decision_calls = [call for attempt in attempts for call in attempt.decision_calls]
    # A retry finds the answer of its own failed attempt in the cache, and that one was paid for.
    if last.own_request and not any(attempt.decision_calls for attempt in failed):
        decision_calls += [last.own_request._replace(seeded=True)] * last.cached_answers
    durations = [(a.ended - a.started).total_seconds() for a in attempts if a.started and a.ended]
    cycle = RunCycle(
        n=n,
        cycle_id=last.cycle_id,
        prediction=_checked(n, last.prediction),
        metrics=last.metrics,
        steps=last.steps,
        rubrics=[text for attempt in attempts for text in attempt.rubrics],
        decision_calls=decision_calls,
        optimizer_calls=[call for attempt in attempts for call in attempt.optimizer_calls],
        started=attempts[0].started or last.started,
        ended=last.ended,
        seconds=round(sum(durations), 6) if last.started else None,
    )
    if last.feedback is None:
        return cycle
    feedback = last.feedback.feedback
    return cycle._replace(
        revealed=True,
        human_label=feedback.final_answer_value,
        rationale=feedback.edit_comment_value,
        propensity=feedback.selection_propensity,
        role=last.feedback.assignment,
    )


def _checked(n: int, prediction: PredictionEvent | None) -> PredictionEvent:
    if prediction is None:
        raise InputError(f"cycle {n} has no prediction in the event log")
    if prediction.label not in LABELS:
        raise InputError(
            f"cycle {n} has a label other than {' or '.join(LABELS)} (`import` takes any labels)"
        )
    final = prediction.probabilities
    raw = prediction.decision_model_probabilities or final
    values = [side.get(label, -1) for side in (final, raw) for label in LABELS]
    if not all(0 <= value <= 1 for value in (prediction.confidence, *values)):
        raise InputError(f"cycle {n} lacks a probability from 0 to 1 for each label")
    return prediction


def _filled(cycle: RunCycle, result: ResultCycle) -> RunCycle:
    """The cycle with what only results.json has, if the two agree where both speak."""
    for what, in_log, in_results in [
        ("cycle id", cycle.cycle_id, result.cycle_id),
        ("story", cycle.story_id, result.item_id),
        ("decision", cycle.prediction.label, result.predicted_label),
        ("revealed label", cycle.human_label, result.human_label or "none"),
    ]:
        if in_log is not None and in_results is not None and in_log != str(in_results):
            raise InputError(
                f"cycle {cycle.n} has one {what} in {RESULTS} ({in_results}) and another in the "
                f"event log ({in_log}); without {RESULTS}, the log alone is used"
            )
    outcomes = result.outcomes or []
    return cycle._replace(
        revealed=result.human_label is not None,
        human_label=result.human_label,
        propensity=result.feedback_propensity if cycle.propensity is None else cycle.propensity,
        role=cycle.role or result.role,
        requests=result.requests,
        # The log has the same figures, but not the order of keys that the fixture keeps.
        metrics=result.metrics or cycle.metrics,
        steps=cycle.steps or [outcome.result for outcome in outcomes if outcome.result],
    )
