"""Synthetic runs in the engine's layout, for the demo, the tests and the benchmarks.

Headlines are assembled from word lists, and the classifier is simulated: it sees each label through noise, and less
noise as more labels are revealed. Nothing here is real. The same arguments always give the same bytes.
"""

import json
import math
import random
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.fixture import most_probable
from cyclotron_catalog.domain.metrics import Confusion
from cyclotron_catalog.domain.names import LABELS, Document

RUBRIC_EVERY = 25
HEAD_EVERY = 60
REVIEW_RATES: dict[str, Callable[[str], float]] = {
    "all": lambda _: 1.0,
    "reject_half": lambda decision: 0.5 if decision == "reject" else 0.0,
    "casual_ten_percent": lambda _: 0.1,
}

_PLACES = (
    "Harbour",
    "Valley",
    "Northside",
    "Old town",
    "Lakeside",
    "Hilltop",
    "Riverside",
    "Market street",
)
_SUBJECTS = (
    "library",
    "clinic",
    "ferry",
    "school",
    "orchard",
    "museum",
    "bakery",
    "stadium",
    "theatre",
    "railway",
)
_NEWS = {
    "publish": (
        "reopens",
        "wins an award",
        "hires more staff",
        "doubles its visitors",
        "plants a garden",
    ),
    "reject": (
        "closes",
        "loses its grant",
        "delays repairs",
        "raises its fees",
        "faces an inquiry",
    ),
}
_TIMES = ("this week", "after a vote", "for the winter", "again", "at last", "ahead of the fair")


class SyntheticRun(NamedTuple):
    run_dir: Path
    corpus_manifest: Path
    corpus: Path


def stories(count: int) -> list[Document]:
    """About 38% are `publish`. One headline in ten points the wrong way, so no learner can be perfect."""
    rng, rows = random.Random(0), []
    for number in range(1, count + 1):
        label = LABELS[rng.random() > 0.38]
        news = rng.choice(_NEWS[label if rng.random() < 0.9 else LABELS[label == "publish"]])
        title = f"{rng.choice(_PLACES)} {rng.choice(_SUBJECTS)} {news} {rng.choice(_TIMES)}"
        rows.append(
            {
                "id": f"story-{number:05}",
                "title": title,
                "text": f"Synthetic report {number}: {title}.",
            }
            | {
                "source_url": None,
                "license": "CC0-1.0",
                "license_url": None,
                "simulated_label": label,
            }
        )
    return rows


def write_run(
    root: Path,
    name: str = "run",
    *,
    count: int = 280,
    modes: Sequence[str] = ("all",),
    skill: float = 1.0,
    seed: int = 1,
    heavy: bool = False,
    protocol: Document | None = None,
) -> SyntheticRun:
    """Write the run `root/name`, beside a corpus that all runs of one `count` share. `heavy` adds the engine's bulk."""
    run = SyntheticRun(root / name, root / f"manifest-{count}.json", root / f"corpus-{count}.jsonl")
    run.run_dir.mkdir(parents=True)
    corpus = stories(count)
    run.corpus.write_bytes(data := encoding.lines(corpus))
    manifest = {
        "corpus": "synthetic-news",
        "dataset": "synthetic-news",
        "dataset_revision": "1",
        "actual_count": count,
        "license": "CC0-1.0",
        "license_url": None,
        "label_disclosure": "synthetic_labels",
        "label_provenance": "Synthetic: the stories and their labels were generated, and nobody reviewed them.",
        "operational_sha256": encoding.sha256(data),
    }
    run.corpus_manifest.write_bytes(encoding.pretty(manifest))
    settings = {
        "operational_sha256": manifest["operational_sha256"],
        "operational_items": count,
        "modes": list(modes),
        "decision_provider": "jev",
        "decision_model": f"synthetic-{name}",
        "optimizer_model": "gpt-6-luna",
        "selection_policy": {"primary": "accuracy"},
        "rubric_trigger": {"every": RUBRIC_EVERY, "basis": "cycles", "max_attempts": None},
        "baseline_rubric": "",
        "item_fields": ["title"],
        "engine_commit": "synthetic",
    }
    (run.run_dir / "protocol.json").write_bytes(encoding.pretty(settings | (protocol or {})))
    for mode in modes:
        _write_mode(run.run_dir / mode, corpus, _Simulation(mode, skill, seed, heavy))
    return run


def _write_mode(folder: Path, corpus: list[Document], simulation: "_Simulation") -> None:
    folder.mkdir()
    results = {
        "protocol": {"task": encoding.sha256(b"synthetic")},
        "disclosure": {"operational_items": len(corpus)},
        "feedback_policy": {"mode": simulation.mode, "selection_timing": "after-prediction"},
        "cycles": [simulation.cycle(n, story) for n, story in enumerate(corpus, 1)],
    }
    (folder / "results.json").write_text(json.dumps(results, indent=2))
    with closing(sqlite3.connect(folder / "runtime.sqlite3")) as db, db:
        db.execute("CREATE TABLE runtime_events (id INTEGER PRIMARY KEY, payload TEXT NOT NULL)")
        db.executemany(
            "INSERT INTO runtime_events (payload) VALUES (?)",
            ([json.dumps(e)] for e in simulation.events),
        )


class _Simulation:
    def __init__(self, mode: str, skill: float, seed: int, heavy: bool) -> None:
        self.mode, self.skill, self.heavy, self.rng = mode, skill, heavy, random.Random(seed)
        self.events: list[Document] = []
        self.reviewed: list[Document] = []
        self.learned = 0.25

    def cycle(self, n: int, story: Document) -> Document:
        def emit(kind: str, **fields: object) -> None:
            moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(
                milliseconds=40 * len(self.events)
            )
            where = {"cycle_number": n, "cycle_item_id": story["id"]}
            self.events.append({"kind": kind, "created_at": moment.isoformat(), **where, **fields})

        gold = story["simulated_label"]
        final, raw = self._probabilities(story)
        label = most_probable(final)
        emit("cycle-started")
        emit(
            "decision-response",
            usage={"input_tokens": self.rng.randrange(500, 1500), "output_tokens": 15},
        )
        emit(
            "prediction",
            label=label,
            confidence=final[label],
            probabilities=final,
            decision_model_probabilities=raw,
        )

        propensity = (
            1.0 if n <= 20 and self.mode == "reject_half" else REVIEW_RATES[self.mode](label)
        )
        revealed = self.rng.random() < propensity
        if revealed:
            emit(
                "human-feedback",
                action="submitted",
                feedback={"edit_comment_value": f"Synthetic: {gold}."},
            )
            evidence = (
                [f"{story['id']}-{other:020}" for other in range(n * 4 // 5)] if self.heavy else []
            )
            self.reviewed.append({"gold": gold, "label": label, "training_ids": evidence})
        steps = []
        if n % RUBRIC_EVERY == 0:
            self.learned = 1 - 0.75 * math.exp(-len(self.reviewed) / 70)
            emit(
                "optimizer-response",
                usage={"prompt_tokens": 900 * len(self.reviewed), "completion_tokens": 600},
            )
            steps.append("rubric")
        steps += ["classifier"] * (n % HEAD_EVERY == 0)
        for stage in steps:
            emit("classifier-activated", step_stage=stage)
        metrics = self._metrics()
        emit("cycle-metrics", metrics=metrics)
        emit("cycle-completed")
        return {
            "cycle_number": n,
            "item_id": story["id"],
            "predicted_label": label,
            "human_label": gold if revealed else None,
            "feedback_selected": revealed,
            "feedback_propensity": propensity if revealed else None,
            "role": "training",
            "requests": n,
            "metrics": metrics,
            "outcomes": [{"result": {"stage": stage, "promoted": True}} for stage in steps],
        }

    def _probabilities(self, story: Document) -> tuple[dict[str, float], dict[str, float]]:
        """Final and raw. Part of the noise belongs to the story, so that models err on the same stories."""
        signal = self.skill * self.learned
        noise = 0.7 * random.Random(story["id"]).gauss() + 0.7 * self.rng.gauss()
        evidence = (signal if story["simulated_label"] == "publish" else -signal) + noise
        log_odds = (
            2 * signal * evidence - 0.5,
            3 * evidence + 1.2,
        )  # the raw model is overconfident, and biased
        final, raw = (round(1 / (1 + math.exp(-value)), 4) for value in log_odds)
        return {"publish": final, "reject": round(1 - final, 4)}, {
            "publish": raw,
            "reject": round(1 - raw, 4),
        }

    def _metrics(self) -> Document:
        recent = self.reviewed[-200:]
        confusion = Confusion((sample["gold"], sample["label"]) for sample in recent)
        per_class = {
            label: {"count": confusion.actual[label], "correct": confusion.hits(label)}
            | {"recall": confusion.recall(label), "precision": confusion.precision(label)}
            for label in LABELS
        }
        return {
            "count": confusion.n,
            "accuracy": confusion.accuracy,
            "per_class": per_class,
            "confusion_matrix": {
                gold: {label: confusion.cells[gold, label] for label in LABELS} for gold in LABELS
            },
            "calibration": {"samples": recent if self.heavy else []},
        }
