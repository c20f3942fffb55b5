"""A fault in a recording, and what a recording needs before it is published."""

from collections.abc import Iterator
from typing import NamedTuple

from cyclotron_catalog.domain.names import RECORDING
from cyclotron_catalog.domain.recording import Recording

ADD_AGAIN = "add the run again with `replace=True`"


class Fault(NamedTuple):
    """Something wrong with one file of a recording."""

    file: str
    problem: str
    """It continues a sentence that starts with the file's name."""
    remedy: str

    def __str__(self) -> str:
        return f"{self.file} {self.problem} ({self.remedy})"


LOST_DOCUMENT = Fault(
    RECORDING,
    "is missing beside the recording's other files",
    "restore it from git, or move the folder out of the catalog",
)


def publishing_gaps(recording: Recording) -> Iterator[Fault]:
    """What the site needs and recording.json lacks."""
    if recording.imported:
        problem = "is imported, and the site cannot play it"
        yield Fault(RECORDING, problem, "only a run from `add` can be published")
        return
    edit = f"set it with `edit {recording.id}"
    provenance = recording.setup.corpus.label_provenance
    texts = [
        ("title", recording.title, f"{edit} title=TEXT`"),
        ("summary", recording.summary, f"{edit} summary=TEXT`"),
        ("notice", "".join(recording.notice or []), f"{edit} notices=TEXT`"),
        ("created", recording.created, "give the date of the run, such as 2026-10-11"),
        ("setup.corpus.label_provenance", provenance, "say where the labels came from"),
        ("cost.price_basis", recording.cost.price_basis, "say which prices the cost rests on"),
    ]
    for name, text, remedy in texts:
        if not (text or "").strip():
            yield Fault(RECORDING, f"has no {name}", remedy)
    if recording.cost.usd_total is None:
        yield Fault(RECORDING, "has no cost.usd_total", ADD_AGAIN)
    if not recording.results.windows:
        yield Fault(RECORDING, "has no results.windows", ADD_AGAIN)
    for position, window in enumerate(recording.results.windows):
        if window.majority_baseline is None:
            yield Fault(
                RECORDING, f"has no results.windows[{position}].majority_baseline", ADD_AGAIN
            )
