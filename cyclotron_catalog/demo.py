"""A small catalog of synthetic recordings to try things on."""

from pathlib import Path

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.errors import RefusedError
from cyclotron_catalog.ingest.synthetic import write_run

COLLECTION = "backlog"
_RUNS_FOLDER = "_runs"
_MODELS = {"large": ("jev", 1.25), "small": ("kev", 0.8)}
_RECORDINGS = [
    ("large", "a large model", "all", 280),
    ("large-again", "the large model, run again", "all", 280),
    ("small", "a small local model", "all", 280),
    ("large-half", "large, half of the rejections reviewed", "reject_half", 420),
    ("small-half", "small, half of the rejections reviewed", "reject_half", 420),
]


def fill(catalog: Catalog) -> None:
    """Write synthetic runs beside the recordings and add them through the real `add`. An earlier demo is kept."""
    root = Path(catalog.path)
    runs = root / _RUNS_FOLDER
    if (runs / "complete").exists():
        return
    if root.is_dir() and any(root.iterdir()):
        raise RefusedError(f"{root} is not empty; give the demo a new folder")
    for seed, (name, title, mode, count) in enumerate(_RECORDINGS):
        model = name.partition("-")[0]
        provider, skill = _MODELS[model]
        protocol = {"decision_model": f"synthetic-{model}", "decision_provider": provider}
        run = write_run(
            runs, name, count=count, modes=[mode], skill=skill, seed=seed, protocol=protocol
        )
        catalog.add(
            run.run_dir,
            id=name,
            title=f"Synthetic: {title}",
            summary="A simulated classifier on generated headlines. It shows the catalog, and nothing about any model.",
            notices=["Accuracy rises as more labels are revealed."],
            tags=["synthetic", model],
            corpus_manifest=run.corpus_manifest,
            corpus=run.corpus,
            replicate_of="large-runs" if name in ("large", "large-again") else None,
        )
    catalog.trials.add_collection(run.corpus, name=COLLECTION)
    (runs / "complete").touch()
