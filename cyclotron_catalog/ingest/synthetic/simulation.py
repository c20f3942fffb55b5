"""A simulated classifier. It sees each label through noise, which lessens as it is shown more."""

import math
import random
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from cyclotron_catalog.domain.encoding import fingerprint
from cyclotron_catalog.domain.fixture import most_probable
from cyclotron_catalog.domain.metrics import Confusion
from cyclotron_catalog.domain.names import LABELS, Document

RUBRIC_EVERY = 25
HEAD_EVERY = 60
REVIEW_RATES: dict[str, Callable[[int, str], float]] = {
    "all": lambda n, decision: 1.0,
    "reject_half": lambda n, decision: 0.5 if decision == "reject" else 0.0,
    "casual_ten_percent": lambda n, decision: 0.1,
    "first_50_all_then_half": lambda n, decision: 1.0 if n <= 50 else 0.5,
}
"""The chance that a label is revealed, by mode."""

_WARM_UP = 20
_START = datetime(2026, 1, 1, tzinfo=UTC)


class Simulation:
    """One mode of a run. Each call of `cycle` adds to `events`."""

    def __init__(self, name: str, mode: str, skill: float, seed: int, heavy: bool) -> None:
        self.mode = mode
        self.events: list[Document] = []
        self._identity = [name, mode, seed]
        self._skill = skill
        self._heavy = heavy
        self._rng = random.Random(seed)
        self._reviewed: list[Document] = []
        self._learned = 0.25
        self._rubric = ""
        self._cycle: Document = {}

    def cycle(self, n: int, story: Document) -> Document:
        """Decide, reveal and learn from one story, and return its entry in results.json."""
        cycle_id = fingerprint([*self._identity, n])[:32]
        self._cycle = {"cycle_id": cycle_id, "cycle_number": n, "cycle_item_id": story["id"]}
        self._emit("cycle-started")
        label = self._decide(story)
        propensity = self._reveal(n, story, label)
        results = self._learn(n)
        metrics = self._metrics()
        self._emit("cycle-metrics", metrics=metrics)
        self._emit("cycle-completed")
        return {
            "cycle_id": cycle_id,
            "cycle_number": n,
            "item_id": story["id"],
            "predicted_label": label,
            "human_label": None if propensity is None else story["simulated_label"],
            "feedback_selected": propensity is not None,
            "feedback_propensity": propensity,
            "role": "training",
            "requests": n,
            "metrics": metrics,
            "outcomes": [{"result": result} for result in results],
        }

    def _emit(self, kind: str, **fields: object) -> None:
        moment = _START + timedelta(milliseconds=40 * len(self.events))
        self.events.append({"kind": kind, "created_at": moment.isoformat()} | self._cycle | fields)

    def _decide(self, story: Document) -> str:
        """Part of the noise belongs to the story, so that models err on the same stories."""
        signal = self._skill * self._learned
        noise = 0.7 * random.Random(story["id"]).gauss() + 0.7 * self._rng.gauss()
        evidence = (signal if story["simulated_label"] == "publish" else -signal) + noise
        final = _probabilities(2 * signal * evidence - 0.5)
        raw = _probabilities(3 * evidence + 1.2)  # the raw model is overconfident, and biased
        label = most_probable(final)
        usage = {"input_tokens": self._rng.randrange(500, 1500), "output_tokens": 15}
        self._emit("decision-response", usage=usage)
        self._emit(
            "prediction",
            label=label,
            confidence=final[label],
            probabilities=final,
            decision_model_probabilities=raw,
            usage=usage,
        )
        return label

    def _reveal(self, n: int, story: Document, label: str) -> float | None:
        """Perhaps show the true label, and if so return the chance that it had."""
        propensity = REVIEW_RATES[self.mode](n, label)
        if self.mode == "reject_half" and n <= _WARM_UP:
            propensity = 1.0
        if self._rng.random() >= propensity:
            return None
        gold = story["simulated_label"]
        feedback = {
            "final_answer_value": gold,
            "selection_propensity": propensity,
            "edit_comment_value": f"Synthetic: {gold}.",
        }
        self._emit("human-feedback", action="submitted", assignment="training", feedback=feedback)
        bulk = range(n * 4 // 5 if self._heavy else 0)
        training_ids = [f"{story['id']}-{other:020}" for other in bulk]
        self._reviewed.append({"gold": gold, "label": label, "training_ids": training_ids})
        return propensity

    def _learn(self, n: int) -> list[Document]:
        """Run the optimizer's steps that are due, and return their results."""
        labels = len(self._reviewed)
        stages = []
        if n % RUBRIC_EVERY == 0:
            self._learned = 1 - 0.75 * math.exp(-labels / 70)
            self._rubric = f"Synthetic rubric {n // RUBRIC_EVERY}, written from {labels} labels."
            usage = {"prompt_tokens": 900 * labels, "completion_tokens": 600}
            self._emit("optimizer-response", usage=usage)
            stages.append("rubric")
        if n % HEAD_EVERY == 0:
            stages.append("classifier")
        results = []
        for stage in stages:
            snapshot = {"config": {"rubric": self._rubric}}
            self._emit("classifier-activated", step_stage=stage, classifier_snapshot=snapshot)
            result = {"stage": stage, "promoted": True}
            self._emit("step-completed", step_stage=stage, result=result)
            results.append(result)
        return results

    def _metrics(self) -> Document:
        recent = self._reviewed[-200:]
        confusion = Confusion((sample["gold"], sample["label"]) for sample in recent)
        per_class = {}
        matrix = {}
        for gold in LABELS:
            per_class[gold] = {
                "count": confusion.actual[gold],
                "correct": confusion.hits(gold),
                "recall": confusion.recall(gold),
                "precision": confusion.precision(gold),
            }
            matrix[gold] = {label: confusion.cells[gold, label] for label in LABELS}
        return {
            "count": confusion.n,
            "accuracy": confusion.accuracy,
            "per_class": per_class,
            "confusion_matrix": matrix,
            "calibration": {"samples": recent if self._heavy else []},
        }


def _probabilities(log_odds: float) -> dict[str, float]:
    publish = round(1 / (1 + math.exp(-log_odds)), 4)
    return {"publish": publish, "reject": round(1 - publish, 4)}
