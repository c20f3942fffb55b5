"""Building fixture.json, which the site plays. It is public, so it is made from named fields."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

import msgspec

from cyclotron_catalog.domain import privacy
from cyclotron_catalog.domain.calibration import Confidences, mean_brier, story_brier
from cyclotron_catalog.domain.fixture import most_probable
from cyclotron_catalog.domain.metrics import Confusion
from cyclotron_catalog.domain.names import LABELS, Document
from cyclotron_catalog.domain.paths import holds_path
from cyclotron_catalog.ingest.runs.billing import Billing
from cyclotron_catalog.ingest.runs.corpus import CorpusStory, Manifest
from cyclotron_catalog.ingest.runs.cycles import ModeRun, RunCycle, wall_clock_seconds
from cyclotron_catalog.ingest.runs.results import RunningCalibration, RunningMetrics, StepResult

T = TypeVar("T")

_POLICY_FIELDS = ("display_name", "summary", "mode", "selection_timing", "negative_label", "phases")
_LABEL_SOURCE = "The corpus's label for every story, whether or not the learner was shown it."


class Playback(NamedTuple):
    """What a fixture is made from. `run` has only the cycles that are recorded."""

    run: ModeRun
    stories: Mapping[str, CorpusStory]
    manifest: Manifest
    billing: Billing
    policy: Document
    deployment: str | None

    def fixture(self, document: Document, cut_from: int | None) -> Document:
        """The fixture for this recording.json. `cut_from` is the run's length, if it was cut."""
        header = self._header(document)
        if cut_from is not None:
            header["cycle_cut"] = {"cycles": len(self.run.cycles), "recorded_cycles": cut_from}
        scenario = self._scenario(document["setup"]["window_size"])
        return self._masked(header) | {"scenarios": {"run": scenario}}

    def _header(self, document: Document) -> Document:
        manifest = self.manifest
        setup = document["setup"]
        tariffs = {role: tariff.described() for role, tariff in self.billing._asdict().items()}
        header = {
            "schema_version": 2,
            "title": f"A recorded run on {setup['corpus']['id']}",
            "disclosure": manifest.disclosure,
            "rubric_summary": f"The run started from a {setup['starting_rubric']} rubric.",
            "attribution": {
                "dataset": manifest.dataset,
                "revision": manifest.dataset_revision,
                "license": manifest.license,
                "license_url": manifest.license_url,
                "corpus_sha256": manifest.item_set_sha256 or manifest.operational_sha256,
                "price_basis": {"basis": document["cost"]["price_basis"]} | tariffs,
            },
            "window_size": setup["window_size"],
        }
        if manifest.label_provenance:
            header["label_provenance"] = manifest.label_provenance
        return header | {"task_hash": self.run.results.protocol.task}

    def _scenario(self, size: int) -> Document:
        cycles = self.run.cycles
        policy = {key: self.policy[key] for key in _POLICY_FIELDS if key in self.policy}
        ends: Document = {"window_size": size, "label_source": _LABEL_SOURCE}
        for name, held in [(f"first_{size}", cycles[:size]), (f"last_{size}", cycles[-size:])]:
            figures = _figures(self._final(held))
            ends[name] = {key: figures[key] for key in ("count", "accuracy", "brier", "ece")}
        windows = [
            self._window(number, cycles[start : start + size])
            for number, start in enumerate(range(0, len(cycles), size), 1)
        ]
        usage = self.billing.usage([*cycles, self.run.outside])
        return {
            "feedback_policy": self._masked(policy),
            "evaluator_only_windows": ends,
            "windows": windows,
            "usage_total": usage | {"wall_clock_seconds": wall_clock_seconds(cycles)},
            "cycles": [self._cycle(cycle) for cycle in cycles],
        }

    def _window(self, number: int, cycles: Sequence[RunCycle]) -> Document:
        final = self._final(cycles)
        raw = [self._raw(cycle) for cycle in cycles]
        usage = self.billing.usage(cycles)
        return {
            "window": number,
            "first_cycle": cycles[0].n,
            "last_cycle": cycles[-1].n,
            "label_source": _LABEL_SOURCE,
            "cyclotron": _figures(final),
            "decision_model": _figures(raw),
            "routing": {"cyclotron": _routing(final), "decision_model": _routing(raw)},
            "feedback_revealed": sum(cycle.revealed for cycle in cycles),
            "optimizer_events": _event_counts(cycles),
            "model_calls": {role: usage[role]["requests"] for role in self.billing._fields},
            "wall_clock_seconds": wall_clock_seconds(cycles),
            "usage": usage,
        }

    def _final(self, cycles: Sequence[RunCycle]) -> list["_PlayedAnswer"]:
        answers = []
        for cycle in cycles:
            gold = self.stories[cycle.story_id].gold
            made = cycle.prediction
            answers.append(_PlayedAnswer(gold, made.label, made.confidence, made.probabilities))
        return answers

    def _raw(self, cycle: RunCycle) -> "_PlayedAnswer":
        """The decision model's answer, for which the final probabilities stand in if need be."""
        made = cycle.prediction
        probabilities = made.decision_model_probabilities or made.probabilities
        label = most_probable(probabilities)
        gold = self.stories[cycle.story_id].gold
        return _PlayedAnswer(gold, label, probabilities[label], probabilities)

    def _cycle(self, cycle: RunCycle) -> Document:
        prediction = cycle.prediction
        story = self.stories[cycle.story_id]
        calibration = {
            "temperature": prediction.calibration_temperature,
            "provenance": msgspec.to_builtins(prediction.calibration_provenance),
            "fitted_head": prediction.fitted_head,
            "version": prediction.version,
        }
        played = {
            "n": cycle.n,
            "predicted": prediction.label,
            "confidence": prediction.confidence,
            "probabilities": prediction.probabilities,
            "decision_model_probabilities": prediction.decision_model_probabilities,
            "uncalibrated_probabilities": prediction.uncalibrated_probabilities,
            "calibration": self._masked(calibration),
            "article": self._article(story),
        }
        if cycle.revealed:
            played["actual"] = story.gold
            rationale = self._masked(cycle.rationale)
            played["simulated_reviewer_rationale"] = rationale
        return played | {
            "feedback_revealed": cycle.revealed,
            "feedback_propensity": cycle.propensity,
            "partition": self._masked(cycle.role),
            "metrics": self._masked(_metrics(cycle.metrics or RunningMetrics())),
            "events": self._masked(_events(cycle)),
            "requests": cycle.requests,
        }

    def _masked(self, value: T) -> T:
        """The value without paths or the deployment's name. Most need no search, having neither."""
        text = repr(value)
        if self.deployment or "/" in text or "\\" in text:
            return privacy.masked(value, self.deployment)
        return value

    def _article(self, story: CorpusStory) -> Document:
        title = privacy.masked_story_text(story.title, self.deployment)
        licence = story.license and privacy.masked_story_text(story.license, self.deployment)
        return {
            "id": str(story.id),
            "title": title,
            "excerpt": f"A story headlined \u201c{title}\u201d.",
            "source_url": self._public_url(story.source_url),
            "license": licence,
            "license_url": self._public_url(story.license_url),
            "modification_notice": "Only the title is shown; the story's text is left out.",
        }

    def _public_url(self, url: str | None) -> str | None:
        """A story that was read from the local disk has no address to show."""
        if url is None or holds_path(url):
            return None
        return privacy.masked_story_text(url, self.deployment)


class _PlayedAnswer(NamedTuple):
    gold: str
    label: str
    confidence: float
    probabilities: Mapping[str, float]


def _confidences(answers: Sequence[_PlayedAnswer]) -> Confidences:
    rights = [answer.gold == answer.label for answer in answers]
    return Confidences([answer.confidence for answer in answers], rights)


def _figures(answers: Sequence[_PlayedAnswer]) -> Document:
    confusion = Confusion((answer.gold, answer.label) for answer in answers)
    confidences = _confidences(answers)
    per_class = {
        label: {
            "precision": confusion.precision(label),
            "recall": confusion.recall(label),
            "f1": confusion.f1(label),
            "predicted": confusion.predicted[label],
            "actual": confusion.actual[label],
        }
        for label in LABELS
    }
    return {
        "count": confusion.n,
        "accuracy": confusion.accuracy,
        "per_class": per_class,
        "brier": mean_brier(story_brier(a.gold, a.probabilities, LABELS) for a in answers),
        "ece": confidences.ece(),
        "mean_confidence": confidences.mean(),
    }


def _routing(answers: Sequence[_PlayedAnswer]) -> Document:
    confidences = _confidences(answers)
    threshold_rule = [row._asdict() for row in confidences.auto_approve()]
    for row in threshold_rule:
        del row["interval"]  # the site's format has no place for it
    return {
        "least_confident": [row._asdict() for row in confidences.least_confident()],
        "threshold_rule": threshold_rule,
    }


def _metrics(metrics: RunningMetrics) -> Document:
    calibration = metrics.calibration
    ece = calibration.ece if isinstance(calibration, RunningCalibration) else None
    return msgspec.structs.asdict(metrics) | {"calibration": {"ece": ece}}


def _event_counts(cycles: Sequence[RunCycle]) -> Document:
    events = [event for cycle in cycles for event in _events(cycle)]
    counts = {}
    for name, kind in [("proposals", "proposal"), ("ml_model_refits", "head")]:
        outcomes = [event["outcome"] for event in events if event["type"] == kind]
        counts[name] = len(outcomes)
        counts[f"{name}_promoted"] = outcomes.count("promoted")
    return counts


def _events(cycle: RunCycle) -> list[Document]:
    return [_event(step) for step in cycle.steps if step.stage]


def _event(step: StepResult) -> Document:
    """The engine calls a proposal provisional even when its gate rejected it."""
    if step.stage == "classifier":
        outcome = "promoted" if step.promoted else "rejected"
        return {"type": "head", "outcome": outcome, "reason": None}
    if step.promoted:
        outcome = "promoted"
    elif step.validation_status == "provisional" and step.activated is not False:
        outcome = "provisional"
    else:
        outcome = "not activated"
    return {"type": "proposal", "stage": step.stage, "outcome": outcome, "reason": None}
