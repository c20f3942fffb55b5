"""Finding every fault of every recording, from the files alone."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from cyclotron_catalog.domain.benchmark import benchmark
from cyclotron_catalog.domain.lifecycle import Fault
from cyclotron_catalog.domain.names import RECORDING
from cyclotron_catalog.domain.recording import Recording
from cyclotron_catalog.store import soundness
from cyclotron_catalog.store.folder import FaultError, Folder


class Finding(NamedTuple):
    """One thing that `check` found, with the way to mend it."""

    severity: str
    """`error` or `warning`."""
    file: str
    problem: str
    remedy: str


def check_recordings(root: str, progress: Callable[[str, int, int], None]) -> list[Finding]:
    """Hash and recount every recording. The caller holds the lock."""
    findings = []
    featured = []
    names = soundness.every_folder(root)
    for done, name in enumerate(names, 1):
        progress("checking", done, len(names))
        try:
            folder = soundness.opened(root, name)
        except FaultError as error:
            findings += _findings("error", name, [error.fault])
            continue
        findings += _findings("error", name, _errors(folder))
        findings += _findings("warning", name, _warnings(folder.recording))
        if folder.recording.featured and folder.recording.status == "published":
            featured.append(name)
    if len(featured) > 1:
        problem = f"is one of {len(featured)} featured recordings: {', '.join(featured)}"
        fault = Fault(RECORDING, problem, "choose one with `publish ID featured=True`")
        for name in featured:
            findings += _findings("error", name, [fault])
    return findings


def _findings(severity: str, name: str, faults: Iterable[Fault]) -> list[Finding]:
    return [Finding(severity, f"{name}/{f.file}", f.problem, f.remedy) for f in faults]


def _errors(folder: Folder) -> Iterator[Fault]:
    recording = folder.recording
    published = recording.status == "published"
    yield from soundness.publishing_faults(folder) if published else soundness.damage(folder)
    if recording.featured and not published:
        problem = f"is featured, but its status is {recording.status}"
        yield Fault(RECORDING, problem, f"run `unfeature {folder.name}`")
    if stored := recording.benchmark:
        expected = benchmark(recording.setup.corpus.id, stored.inputs or {})
        if (stored.id, stored.fingerprint) != (expected["id"], expected["fingerprint"]):
            problem = "has a benchmark id or fingerprint that does not match its inputs"
            yield Fault(RECORDING, problem, f"restore it from git, or run `upgrade {folder.name}`")


def _warnings(recording: Recording) -> Iterator[Fault]:
    """What to know of a run before it is published. An import never is."""
    if recording.imported or not recording.full_windows:
        return
    if recording.stores_short_final_window:
        size = recording.results.windows[-1].size
        problem = f"takes final_window_accuracy from a short window of {size} stories"
        remedy = "`list` uses the last full window; add the run again to store that"
        yield Fault(RECORDING, problem, remedy)
    accuracy = recording.full_windows[-1].cyclotron_accuracy
    baseline = recording.full_windows[-1].majority_baseline
    if accuracy is not None and baseline is not None and accuracy < baseline:
        problem = f"ends at {accuracy:.1%}, below its majority baseline of {baseline:.1%}"
        yield Fault(RECORDING, problem, "say so in a notice before publishing it")
