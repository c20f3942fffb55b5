"""Finding, in a run directory, the mode that a recording was made from."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cyclotron_catalog.domain.deployments import public_model
from cyclotron_catalog.domain.fixture import Prediction
from cyclotron_catalog.errors import CatalogError, InputError, RefusedError
from cyclotron_catalog.ingest.runs import directory
from cyclotron_catalog.ingest.runs.cycles import RunCycle, read_mode
from cyclotron_catalog.ingest.runs.protocol import (
    Launches,
    RunProtocol,
    read_launches,
    read_protocol,
)
from cyclotron_catalog.ingest.runs.results import read_results
from cyclotron_catalog.store.folder import Folder


class RunOrigin(NamedTuple):
    """What is left of a recording's run."""

    protocol: RunProtocol
    launches: Launches
    story_ids: list[str]
    """Empty where no mode is left."""
    cycles: list[RunCycle]
    """Empty where the event log is gone."""


def read_origin(path: Path, folder: Folder, predictions: Sequence[Prediction]) -> RunOrigin:
    """Read the mode whose every decision and revealed label is the recording's, or refuse."""
    run = directory.run_at(path)
    protocol = read_protocol(run.run_dir)
    known = folder.recording.setup
    known_model = public_model(known.decision_provider, known.decision_model)
    for what, ours, its in [
        ("corpus", known.corpus.sha256, protocol.operational_sha256),
        ("decision model", known_model, protocol.model),
    ]:
        if ours and its and ours != its:
            raise RefusedError(f"{run} is not the run of {folder.name}: it used another {what}")
    origin = RunOrigin(protocol, read_launches(run.run_dir), [], [])
    modes = [run.mode] if run.mode else directory.modes(run.run_dir)
    if not modes:
        return origin
    policy = folder.recording.review.policy or ""
    failure: CatalogError | None = None
    for mode in sorted(modes, key=lambda mode: not directory.same_mode(mode, policy)):
        try:
            if found := _if_recorded(origin, run.run_dir / mode, predictions):
                return found
        except InputError as error:
            failure = failure or error
    raise failure or RefusedError(f"{run} is not the run of {folder.name}: it made other decisions")


def _if_recorded(
    origin: RunOrigin, mode_folder: Path, predictions: Sequence[Prediction]
) -> RunOrigin | None:
    """The origin with this mode's cycles, if they are the recorded ones."""
    count = len(predictions)
    cycles = []
    if directory.stored(mode_folder, directory.LOG):
        cycles = read_mode(mode_folder, origin.protocol).cycles[:count]
        ids = [cycle.story_id for cycle in cycles]
        decisions = [(cycle.prediction.label, cycle.human_label) for cycle in cycles]
    else:
        results = read_results(mode_folder).cycles[:count]
        ids = [str(result.item_id) for result in results]
        decisions = [(result.predicted_label, result.human_label) for result in results]
    if decisions != [(prediction.final_label, prediction.gold) for prediction in predictions]:
        return None
    return origin._replace(story_ids=ids, cycles=cycles)
