"""Synthetic runs in the engine's layout, for the demo, the tests and the benchmarks.

Nothing here is real, and the same arguments always give the same bytes. `mishaps` turns a finished
run into what the engine leaves when something goes wrong.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.ingest.runs.directory import PROTOCOL, RESULTS
from cyclotron_catalog.ingest.synthetic.event_log import write_events
from cyclotron_catalog.ingest.synthetic.headlines import stories as stories
from cyclotron_catalog.ingest.synthetic.simulation import RUBRIC_EVERY, Simulation


class SyntheticRun(NamedTuple):
    """A run's paths, under the names that `add` gives them."""

    run_dir: Path
    corpus_manifest: Path
    corpus: Path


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
    """Write the run `root/name`, beside a corpus that all runs of one `count` share.

    `heavy` adds the engine's bulk, and `protocol` replaces keys of protocol.json.
    """
    run = SyntheticRun(root / name, root / f"manifest-{count}.json", root / f"corpus-{count}.jsonl")
    run.run_dir.mkdir(parents=True)
    corpus = stories(count)
    data = encoding.lines(corpus)
    run.corpus.write_bytes(data)
    manifest = {
        "corpus": "synthetic-news",
        "dataset": "synthetic-news",
        "dataset_revision": "1",
        "actual_count": count,
        "license": "CC0-1.0",
        "license_url": None,
        "label_disclosure": "synthetic_labels",
        "label_provenance": (
            "Synthetic: the stories and their labels were generated, and nobody reviewed them."
        ),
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
    (run.run_dir / PROTOCOL).write_bytes(encoding.pretty(settings | (protocol or {})))
    for mode in modes:
        _write_mode(run.run_dir / mode, corpus, Simulation(name, mode, skill, seed, heavy))
    return run


def _write_mode(folder: Path, corpus: list[Document], simulation: Simulation) -> None:
    folder.mkdir()
    results = {
        "protocol": {"task": encoding.sha256(b"synthetic")},
        "disclosure": {"operational_items": len(corpus)},
        "feedback_policy": {"mode": simulation.mode, "selection_timing": "after-prediction"},
        "cycles": [simulation.cycle(n, story) for n, story in enumerate(corpus, 1)],
    }
    (folder / RESULTS).write_text(json.dumps(results, indent=2))
    write_events(folder, simulation.events)
