"""Finding every fault of every recording, from the files alone."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from cyclotron_catalog.domain.benchmark import benchmark
from cyclotron_catalog.domain.fixture import derive_predictions
from cyclotron_catalog.domain.lifecycle import Fault, impossible_values, publishing_gaps
from cyclotron_catalog.domain.names import FIXTURE, PREDICTIONS, RECORDING
from cyclotron_catalog.domain.recording import Recording
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Snapshot
from cyclotron_catalog.store.folder import FaultError, Folder


class Finding(NamedTuple):
    severity: str
    """`error` or `warning`."""
    file: str
    problem: str
    remedy: str


def check_recordings(root: str, progress: Callable[[str, int, int], None]) -> list[Finding]:
    findings, featured = [], []
    names = sorted(layout.recording_folders(root))
    for done, name in enumerate(names, 1):
        progress("checking", done, len(names))
        errors: list[Fault] = []
        warnings: list[Fault] = []
        if layout.holds_recording(root, name):
            try:
                folder = Folder(Snapshot(root), name)
                errors, warnings = list(_errors(folder)), list(_warnings(folder.recording))
                featured += [name] * folder.recording.featured
            except FaultError as error:
                errors = [error.fault]
        elif os.path.exists(f"{root}/{name}/{FIXTURE}"):
            warnings = [
                Fault(
                    RECORDING,
                    "is missing beside a fixture",
                    "restore it from git, or delete the folder",
                )
            ]
        for severity, faults in [("error", errors), ("warning", warnings)]:
            findings += [Finding(severity, f"{name}/{f.file}", f.problem, f.remedy) for f in faults]
    if len(featured) > 1:
        problem = f"is one of {len(featured)} featured recordings: {', '.join(featured)}"
        remedy = "choose one with `publish ID --featured`"
        findings += [Finding("error", f"{name}/{RECORDING}", problem, remedy) for name in featured]
    return findings


def _errors(folder: Folder) -> Iterator[Fault]:
    recording = folder.recording
    yield from impossible_values(folder.document, recording)
    if recording.status == "published":
        yield from publishing_gaps(recording)
    elif recording.featured:
        yield Fault(
            RECORDING,
            f"is featured, but its status is {recording.status}",
            f"run `unfeature {folder.name}`",
        )
    upgrade = f"restore it from git, or run `upgrade {folder.name}`"
    if stored := recording.benchmark:
        expected = benchmark(recording.setup.corpus.id, stored.inputs or {})
        if (stored.id, stored.fingerprint) != (expected["id"], expected["fingerprint"]):
            yield Fault(
                RECORDING,
                "has a benchmark id or fingerprint that does not match its inputs",
                upgrade,
            )
    if pin_faults := folder.pin_faults():
        yield from pin_faults
        return
    try:
        derived, predictions = derive_predictions(folder.scenario), folder.predictions
    except FaultError as error:
        yield error.fault
        return
    # An upgraded recording has story ids that its fixture lacks.
    differing = [
        d.n
        for d, p in zip(derived, predictions, strict=False)
        if d != (p if d.id else replace(p, id=None))
    ]
    if differing or len(derived) != len(predictions):
        where = f"from cycle {differing[0]}" if differing else "in the number of cycles"
        yield Fault(PREDICTIONS, f"disagrees with the fixture {where}", upgrade)


def _warnings(recording: Recording) -> Iterator[Fault]:
    if not recording.full_windows:
        return
    if recording.stores_short_final_window:
        problem = f"takes final_window_accuracy from a short window of {recording.results.windows[-1].size} stories"
        yield Fault(
            RECORDING, problem, "`list` uses the last full window; add the run again to store that"
        )
    final = recording.full_windows[-1]
    accuracy, baseline = final.cyclotron_accuracy, final.majority_baseline
    if accuracy is not None and baseline is not None and accuracy < baseline:
        problem = f"ends at {accuracy:.1%}, below its majority baseline of {baseline:.1%}"
        yield Fault(RECORDING, problem, "say so in a notice before publishing it")
