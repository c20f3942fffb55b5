"""What a recording may say, and what it needs before it is published."""

import math
import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

from cyclotron_catalog.domain.names import RECORDING, Document
from cyclotron_catalog.domain.recording import Recording

ADD_AGAIN = "add the run again with `replace=True`"

_FRACTION = re.compile(r"results\..*(accuracy|baseline|precision|recall|f1)")
_NOT_NEGATIVE = ("cost.", "results.", "setup.review.", "setup.window_size")


class Fault(NamedTuple):
    """Something wrong with one file of a recording."""

    file: str
    problem: str
    """It continues a sentence that starts with the file's name."""
    remedy: str

    def __str__(self) -> str:
        return f"{self.file} {self.problem} ({self.remedy})"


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


def impossible_values(document: Document, recording: Recording) -> Iterator[Fault]:
    """The values that no run could have given, such as an accuracy of 80 or a negative cost."""
    remedy = "correct it, or restore the file from git"
    for problem in _impossible(document, recording):
        yield Fault(RECORDING, f"has an impossible value: {problem}", remedy)


def _impossible(document: Document, recording: Recording) -> Iterator[str]:
    for path, number in _numbers(document, ""):
        if isinstance(number, float) and not math.isfinite(number):
            yield f"{path} is {number}"
        elif not 0 <= number <= 1 and _FRACTION.fullmatch(path):
            yield f"{path} is {number}, not a fraction from 0 to 1"
        elif number < 0 and path.startswith(_NOT_NEGATIVE):
            yield f"{path} is {number}, below 0"
    if not _is_date(recording.created):
        yield f"created is {recording.created!r}, not a date such as 2026-10-11"
    windows = recording.results.windows
    has_gap = any(a.last_cycle + 1 != b.first_cycle for a, b in pairwise(windows))
    if has_gap or any(window.size < 1 for window in windows):
        yield "the cycles of results.windows do not follow one another"
    review = recording.review
    if (review.stories_reviewed or 0) > (review.stories_total or math.inf):
        yield "setup.review.stories_reviewed is above stories_total"


def _numbers(value: Any, path: str) -> Iterator[tuple[str, float]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _numbers(item, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for position, item in enumerate(value):
            yield from _numbers(item, f"{path}[{position}]")
    elif isinstance(value, int | float):
        yield path, value


def _is_date(text: str | None) -> bool:
    try:
        return date.fromisoformat(text or "").isoformat() == text
    except ValueError:
        return False
