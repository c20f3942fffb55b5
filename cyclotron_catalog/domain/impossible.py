"""The values that no recording can have, such as an accuracy of 80. They are read as null."""

import math
from collections.abc import Iterator
from copy import deepcopy
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

from cyclotron_catalog.domain.lifecycle import Fault
from cyclotron_catalog.domain.names import RECORDING, Document
from cyclotron_catalog.domain.recording import Recording, view

_FRACTIONS = ("accuracy", "baseline", "precision", "recall", "f1")
_NOT_NEGATIVE = (("cost",), ("results",), ("setup", "review"), ("source", "seconds"))
_SPAN = ("first_cycle", "last_cycle")

_Place = tuple[str | int, ...]
"""The keys and positions that lead to a value of a document."""


class _Impossible(NamedTuple):
    place: _Place
    why: str

    @property
    def fault(self) -> Fault:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.place)
        problem = f"has an impossible value: {''.join(steps)[1:]} {self.why}"
        return Fault(RECORDING, problem, "correct it, or restore the file from git")


def possible_view(document: Document) -> tuple[Recording, list[Fault]]:
    """View a document with each impossible value taken out, and give a fault for each."""
    recording = view(document)
    found = [*_impossible_numbers(document, ()), *_impossible_parts(recording)]
    if not found:
        return recording, []
    cleared = deepcopy(document)
    for (*parents, key), _ in found:
        container: Any = cleared
        for parent in parents:
            container = container[parent]
        container[key] = [] if key == "windows" else None
    return view(cleared), [impossible.fault for impossible in found]


def _impossible_numbers(container: Document | list[Any], place: _Place) -> Iterator[_Impossible]:
    items = container.items() if isinstance(container, dict) else enumerate(container)
    for key, value in items:
        kind = type(value)
        if kind is dict or kind is list:
            yield from _impossible_numbers(value, (*place, key))
        elif (kind is float or kind is int) and not 0 <= value <= 1 and key not in _SPAN:
            why = _why_impossible(value, (*place, key))
            if why:
                yield _Impossible((*place, key), why)


def _why_impossible(number: float, place: _Place) -> str | None:
    """Judge a number that is not from 0 to 1."""
    if isinstance(number, float) and not math.isfinite(number):
        return f"is {number}"
    if place[0] == "results" and str(place[-1]).endswith(_FRACTIONS):
        return f"is {number}, not a fraction from 0 to 1"
    if number < 0 and any(place[: len(block)] == block for block in _NOT_NEGATIVE):
        return f"is {number}, below 0"
    return None


def _impossible_parts(recording: Recording) -> Iterator[_Impossible]:
    """The values that are impossible beside others, or are no numbers."""
    if recording.created is not None and not _is_date(recording.created):
        why = f"is {recording.created!r}, not a date such as 2026-10-11"
        yield _Impossible(("created",), why)

    window_size = recording.setup.window_size
    if window_size is not None and window_size < 1:
        yield _Impossible(("setup", "window_size"), f"is {window_size}, below 1")

    review = recording.setup.review
    if review and (review.stories_reviewed or 0) > (review.stories_total or math.inf):
        yield _Impossible(("setup", "review", "stories_reviewed"), "is above stories_total")

    windows = recording.results.windows
    for position, window in enumerate(windows):
        if window.cyclotron_right is not None and window.cyclotron_right > window.size:
            place = ("results", "windows", position, "cyclotron_right")
            yield _Impossible(place, "is above the stories of its window")
    empty = any(window.size < 1 or window.first_cycle < 1 for window in windows)
    if empty or any(a.last_cycle + 1 != b.first_cycle for a, b in pairwise(windows)):
        yield _Impossible(("results", "windows"), "has cycles that do not follow one another")


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
