"""Backfilling what `compare` needs into an old recording. Nothing that it already says is erased."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from cyclotron_catalog.domain.benchmark import benchmark, run_inputs
from cyclotron_catalog.domain.encoding import sha256
from cyclotron_catalog.domain.fixture import Prediction, derive_predictions, encode_predictions
from cyclotron_catalog.domain.names import PREDICTIONS, Document
from cyclotron_catalog.domain.privacy import public_model
from cyclotron_catalog.errors import CatalogError, InputError, RefusedError
from cyclotron_catalog.ingest.draft import review
from cyclotron_catalog.ingest.runs import run
from cyclotron_catalog.ingest.runs.recorded import model_detail
from cyclotron_catalog.ingest.scores import with_revealed_figures
from cyclotron_catalog.store.files import Changes
from cyclotron_catalog.store.folder import Folder


def upgrade(folder: Folder, run_dir: Path | None, warn: Callable[[str], None]) -> Changes:
    recording = folder.recording
    if recording.imported:
        return {}
    predictions = derive_predictions(folder.scenario)
    recorded_dir, run_ids = recording.source and recording.source.run_dir, []
    if run_dir:
        run_ids = _ids_in_run(folder, run_dir, predictions)
    elif recorded_dir and os.path.isfile(f"{recorded_dir}/protocol.json"):
        try:
            run_ids, run_dir = (
                _ids_in_run(folder, Path(recorded_dir), predictions),
                Path(recorded_dir),
            )
        except CatalogError as error:  # the folder may have been used again for another run
            warn(f"{error}; upgrading without it")
    setup = _setup(folder, run_dir, predictions)
    predictions = _with_story_ids(folder, run_ids, predictions)

    inputs = run_inputs(setup, len(predictions))
    block = benchmark(
        recording.setup.corpus.id, inputs, has_story_ids=all(p.id for p in predictions)
    )
    if not block["comparable"]:
        warn(
            f"{folder.name} cannot be compared yet: {block['reason']}; give its run with --run-dir"
        )
    data = encode_predictions(predictions)
    kept = {
        key: value
        for key, value in (folder.document.get("benchmark") or {}).items()
        if key != "reason"
    }
    document = folder.document | {
        "setup": setup,
        "benchmark": kept | block,
        "results": with_revealed_figures(
            folder.document.get("results", {}), predictions, "publish"
        ),
        "predictions_sha256": sha256(data),
    }
    return {f"{folder.name}/{PREDICTIONS}": data} | folder.rewritten(document)


def _setup(folder: Folder, run_dir: Path | None, predictions: list[Prediction]) -> Document:
    known, stored = folder.recording.setup, folder.document.get("setup", {})
    protocol = run.read_protocol(run_dir) if run_dir else run.Protocol()
    provider = known.decision_provider or protocol.decision_provider
    name = public_model(provider, known.decision_model or protocol.decision_model)
    found = model_detail(name, provider, run.read_revision(run_dir) if run_dir else None)
    detail = {
        key: value
        for key, value in (stored.get("decision_model_detail") or {}).items()
        if value is not None
    }
    policy = (folder.scenario.feedback_policy and folder.scenario.feedback_policy.mode) or "all"
    return dict(stored) | {
        "corpus": stored.get("corpus", {})
        | {"sha256": known.corpus.sha256 or protocol.operational_sha256},
        "decision_model_detail": (stored.get("decision_model_detail") or {}) | found | detail,
        "review": stored.get("review")
        or review(policy, sum(p.reviewed for p in predictions), len(predictions)),
    }


def _with_story_ids(
    folder: Folder, run_ids: list[str], predictions: list[Prediction]
) -> list[Prediction]:
    """Ids come from the fixture, else from the run, else from the predictions of an earlier upgrade.

    If that file is damaged this fails, as it may be the last copy of the ids.
    """
    if all(p.id for p in predictions):
        return predictions
    ids: Sequence[str | None] = run_ids or [p.id for p in folder.predictions]
    if len(ids) != len(predictions):
        return predictions
    return [replace(p, id=p.id or story_id) for p, story_id in zip(predictions, ids, strict=True)]


def _ids_in_run(folder: Folder, run_dir: Path, predictions: list[Prediction]) -> list[str]:
    """The ids of the mode whose every decision and revealed label is the recording's. Any other run is refused."""
    known, protocol = folder.recording.setup, run.read_protocol(run_dir)
    for what, ours, its in [
        ("corpus", known.corpus.sha256, protocol.operational_sha256),
        (
            "decision model",
            public_model(known.decision_provider, known.decision_model),
            protocol.model,
        ),
    ]:
        if ours and its and ours != its:
            raise RefusedError(f"{run_dir} is not the run of {folder.name}: it used another {what}")
    recorded, modes, unreadable = (
        [(p.final_label, p.gold) for p in predictions],
        run.modes(run_dir),
        None,
    )
    for mode in modes:
        try:
            cycles = run.read_results(run_dir / mode).cycles[: len(predictions)]
        except InputError as error:
            unreadable = error
            continue
        if [(cycle.predicted_label, cycle.human_label) for cycle in cycles] == recorded:
            return [str(cycle.item_id) for cycle in cycles]
    if modes:
        raise unreadable or RefusedError(
            f"{run_dir} is not the run of {folder.name}: it made other decisions"
        )
    return []
