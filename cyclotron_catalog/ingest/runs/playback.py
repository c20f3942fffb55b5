"""Building fixture.json, which the site plays. It is public, so it is made from named fields only."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from cyclotron_catalog.domain import calibration, privacy
from cyclotron_catalog.domain.calibration import Answer
from cyclotron_catalog.domain.fixture import most_probable
from cyclotron_catalog.domain.metrics import Confusion
from cyclotron_catalog.domain.names import LABELS, Document
from cyclotron_catalog.ingest import scores
from cyclotron_catalog.ingest.runs.corpus import Story
from cyclotron_catalog.ingest.runs.events import EventLog, PredictionEvent
from cyclotron_catalog.ingest.runs.prices import Call, Tariff
from cyclotron_catalog.ingest.runs.run import Calibration, Metrics, ResultCycle, StepResult

_POLICY_FIELDS = ("display_name", "summary", "mode", "selection_timing", "negative_label", "phases")
_LABEL_SOURCE = "The corpus's label for every story, whether or not the learner was shown it."


class Step(NamedTuple):
    """One cycle, as the results, the event log and the corpus each tell it."""

    result: ResultCycle
    prediction: PredictionEvent
    story: Story

    @property
    def final(self) -> Answer:
        return Answer(
            self.story.gold,
            self.prediction.label,
            self.prediction.confidence,
            self.prediction.probabilities,
        )

    @property
    def raw(self) -> Answer:
        probabilities = (
            self.prediction.decision_model_probabilities or self.prediction.probabilities
        )
        label = most_probable(probabilities)
        return Answer(self.story.gold, label, probabilities[label], probabilities)


class Role(NamedTuple):
    """A model's part in the run: its calls within the recorded cycles or outside any cycle, and its price."""

    tariff: Tariff
    calls: list[Call]


def scenario(
    steps: list[Step], log: EventLog, roles: dict[str, Role], policy: Document, size: int
) -> Document:
    cycles = [_cycle(step, log) for step in steps]
    windows = []
    for number, (first, last) in enumerate(scores.spans(len(steps), size), 1):
        held = slice(first - 1, last)
        calls = {
            name: [c for c in role.calls if first <= (c.cycle or 0) <= last]
            for name, role in roles.items()
        }
        windows.append(
            {
                "window": number,
                "first_cycle": first,
                "last_cycle": last,
                "label_source": _LABEL_SOURCE,
            }
            | _figures(steps[held])
            | _activity(cycles[held])
            | {
                "model_calls": {name: len(made) for name, made in calls.items()},
                "wall_clock_seconds": log.seconds(first, last),
                "usage": _usage(
                    {name: role._replace(calls=calls[name]) for name, role in roles.items()}
                ),
            }
        )
    ends = {f"first_{size}": steps[:size], f"last_{size}": steps[-size:]}
    return {
        "feedback_policy": {key: policy[key] for key in _POLICY_FIELDS if key in policy},
        "evaluator_only_windows": {"window_size": size, "label_source": _LABEL_SOURCE}
        | {name: _brief(_side([step.final for step in held])) for name, held in ends.items()},
        "windows": windows,
        "usage_total": _usage(roles) | {"wall_clock_seconds": log.seconds(1, len(steps))},
        "cycles": cycles,
    }


def _side(answers: Sequence[Answer]) -> Document:
    confusion = Confusion((answer.gold, answer.label) for answer in answers)
    return scores.class_figures(confusion, LABELS) | scores.confidence_figures(answers, LABELS)


def _brief(side: Document) -> Document:
    return {key: side[key] for key in ("count", "accuracy", "brier", "ece")}


def _figures(steps: Sequence[Step]) -> Document:
    sides = {
        "cyclotron": [step.final for step in steps],
        "decision_model": [step.raw for step in steps],
    }
    routing = {
        name: {
            "least_confident": [row._asdict() for row in calibration.least_confident(answers)],
            "threshold_rule": [row._asdict() for row in calibration.auto_approve(answers)],
        }
        for name, answers in sides.items()
    }
    return {name: _side(answers) for name, answers in sides.items()} | {"routing": routing}


def _activity(cycles: Sequence[Document]) -> Document:
    counts: dict[str, int] = {}
    for name, kind in [("proposals", "proposal"), ("ml_model_refits", "head")]:
        outcomes = [
            event["outcome"]
            for cycle in cycles
            for event in cycle["events"]
            if event["type"] == kind
        ]
        counts |= {name: len(outcomes), f"{name}_promoted": outcomes.count("promoted")}
    return {
        "feedback_revealed": sum(cycle["feedback_revealed"] for cycle in cycles),
        "optimizer_events": counts,
    }


def _usage(roles: dict[str, Role]) -> Document:
    usage: Document = {name: role.tariff.usage(role.calls) for name, role in roles.items()}
    return usage | {"usd": round(sum(part["usd"] for part in usage.values()), 6)}


def _cycle(step: Step, log: EventLog) -> Document:
    result, prediction, story = step
    revealed = {
        "actual": result.human_label,
        "simulated_reviewer_rationale": log.rationales.get(result.cycle_number),
    }
    metrics = result.metrics or Metrics()
    return {
        "n": result.cycle_number,
        "predicted": prediction.label,
        "confidence": prediction.confidence,
        "probabilities": prediction.probabilities,
        "decision_model_probabilities": prediction.decision_model_probabilities,
        "uncalibrated_probabilities": prediction.uncalibrated_probabilities,
        "calibration": {
            "temperature": prediction.calibration_temperature,
            "provenance": msgspec.to_builtins(prediction.calibration_provenance),
            "fitted_head": prediction.fitted_head,
            "version": prediction.version,
        },
        "article": {
            "id": str(story.id),
            "title": story.title,
            "excerpt": f"A story headlined \u201c{story.title}\u201d.",
            "source_url": _public_url(story.source_url),
            "license": story.license,
            "license_url": _public_url(story.license_url),
            "modification_notice": "Only the title is shown; the story's text is left out.",
        },
        **(revealed if result.human_label is not None else {}),
        "feedback_revealed": result.human_label is not None,
        "feedback_propensity": result.feedback_propensity,
        "partition": result.role,
        "metrics": msgspec.to_builtins(metrics)
        | {"calibration": {"ece": (metrics.calibration or Calibration()).ece}},
        "events": [_event(o.result) for o in result.outcomes or [] if o.result and o.result.stage],
        "requests": result.requests,
    }


def _public_url(url: str | None) -> str | None:
    """A story that was read from the local disk has no address to show."""
    return url if privacy.redact(url, {}) == url else None


def _event(result: StepResult) -> Document:
    if result.stage == "classifier":
        return {
            "type": "head",
            "outcome": "promoted" if result.promoted else "rejected",
            "reason": None,
        }
    unpromoted = "provisional" if result.validation_status == "provisional" else "not activated"
    outcome = "promoted" if result.promoted else unpromoted
    return {"type": "proposal", "stage": result.stage, "outcome": outcome, "reason": None}
