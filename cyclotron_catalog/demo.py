"""A small catalog of synthetic recordings to try things on."""

import csv
import json
from pathlib import Path
from typing import Any

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.errors import RefusedError
from cyclotron_catalog.ingest.synthetic import SyntheticRun, write_run

_SUMMARY = "A simulated classifier on generated headlines. It shows nothing about any real model."
_NOTICE = "Accuracy rises as more labels are revealed."
_MODELS = {"large": ("jev", 1.25), "medium": ("jev", 1.0), "small": ("kev", 0.8)}
"""Each model's provider, and its skill."""
_SINGLE_RUNS = [
    ("large", "a large model", "all", 280),
    ("large-again", "the large model, run again", "all", 280),
    ("small", "a small local model", "all", 280),
    ("large-half", "large, half of the rejections reviewed", "reject_half", 420),
    ("small-half", "small, half of the rejections reviewed", "reject_half", 420),
]
_SWEEP_REPEATS = 4
_SWEEP_STORIES = 350


def fill(catalog: Catalog) -> None:
    """Write synthetic runs beside the recordings, and add them. An earlier demo is kept."""
    root = Path(catalog.path)
    finished = root / "_runs" / "complete"
    if finished.exists() and (root / "_sweep").is_dir():
        return
    if root.is_dir() and any(root.iterdir()):
        raise RefusedError(f"{root} is not empty; delete it, or give the demo a new folder")
    _add_single_runs(catalog, root / "_runs")
    _add_sweep(catalog, root / "_sweep")
    _write_predictions(catalog, "small", root / "_files" / "old.csv")
    _write_predictions(catalog, "large", root / "_files" / "new.csv")
    finished.touch()


def _add_single_runs(catalog: Catalog, folder: Path) -> None:
    """Add runs under full and selective review, and the longer corpus as a collection."""
    for seed, (id, title, mode, count) in enumerate(_SINGLE_RUNS):
        model = id.partition("-")[0]
        run = _simulate(folder, id, model, count=count, modes=[mode], seed=seed)
        catalog.add(
            run.run_dir,
            id=id,
            title=f"Synthetic: {title}",
            tags=["synthetic", model],
            replicate_of="large-runs" if id in ("large", "large-again") else None,
            **_common_options(run),
        )
    catalog.trials.add_collection(run.corpus, name="backlog")


def _add_sweep(catalog: Catalog, folder: Path) -> None:
    """Add several runs of each model, in one step."""
    seed = len(_SINGLE_RUNS)
    for model in _MODELS:
        for repeat in range(1, _SWEEP_REPEATS + 1):
            run = _simulate(folder, f"{model}-{repeat}", model, count=_SWEEP_STORIES, seed=seed)
            seed += 1
    catalog.add_runs(folder, tags=["synthetic", "sweep"], **_common_options(run))


def _simulate(folder: Path, name: str, model: str, **options: Any) -> SyntheticRun:
    provider, skill = _MODELS[model]
    protocol = {"decision_model": f"synthetic-{model}", "decision_provider": provider}
    return write_run(folder, name, skill=skill, protocol=protocol, **options)


def _common_options(run: SyntheticRun) -> dict[str, Any]:
    corpus = {"corpus": run.corpus, "corpus_manifest": run.corpus_manifest}
    return {"summary": _SUMMARY, "notices": [_NOTICE], **corpus}


def _write_predictions(catalog: Catalog, id: str, path: Path) -> None:
    """Save a recording's decisions as any classifier might."""
    path.parent.mkdir(exist_ok=True)
    lines = Path(catalog.path, id, "predictions.jsonl").read_text("utf-8").splitlines()
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["id", "y_true", "y_pred", "prob_publish"])
        for row in map(json.loads, lines):
            writer.writerow(
                [row["id"], row["gold"], row["final_label"], row["final_probs"]["publish"]]
            )
