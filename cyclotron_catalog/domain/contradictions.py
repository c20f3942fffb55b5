"""Finding the figures in recording.json that the recording's own stories contradict."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from cyclotron_catalog.domain.fixture import FixtureWindow, Scores
from cyclotron_catalog.domain.metrics import ratio
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.recording import Recording, headline, rounded
from cyclotron_catalog.domain.results import count_results
from cyclotron_catalog.domain.stories import Story

_HEADLINE = ("final_window_accuracy", "post_warm_up_accuracy")
_LAST_PLACE = 0.001


def contradictions(
    document: Document,
    recording: Recording,
    stories: Iterable[Story],
    fixture_windows: Sequence[FixtureWindow],
) -> list[str]:
    """A phrase for each stated figure that is not the counted one. A null states nothing.

    Where a window has unknown labels, its figures in the fixture take the place of its stories.
    """
    stated = document.get("results") or {}
    windows = recording.results.windows
    if windows and not recording.setup.window_size:
        recording = replace(recording, setup=replace(recording.setup, window_size=windows[0].size))
    review = {"stories_reviewed": 0, "stories_total": 0}

    def tallied() -> Iterator[Story]:
        for story in stories:
            review["stories_total"] += 1
            if story.revealed:
                review["stories_reviewed"] += 1
            yield story

    counted = count_results(recording, tallied())
    if windows and len(windows) != len(counted["windows"]):
        return [f"results.windows has {len(windows)}, but they fill {len(counted['windows'])}"]
    in_fixture = {window.first_cycle: window for window in fixture_windows}
    for window in counted["windows"]:
        if window["cyclotron_accuracy"] is None:
            _take_from_fixture(window, in_fixture.get(window["first_cycle"]))
    _count_headline(counted, stated, recording.setup.window_size or 0)
    stated_review = (document.get("setup") or {}).get("review")
    return [
        *_differences(stated, counted, "results"),
        *_differences(stated_review, review, "setup.review"),
    ]


def _take_from_fixture(window: Document, known: FixtureWindow | None) -> None:
    """Set the figures that score every story, and leave out those that the fixture lacks too."""
    size = _size(window)
    final = known.cyclotron if known else Scores()
    raw = known.decision_model if known else Scores()
    actual = [counts.actual for counts in final.per_class.values() if counts.actual]
    figures = {
        "cyclotron_right": _hits(final),
        "cyclotron_accuracy": _share(_hits(final), size),
        "decision_model_accuracy": _share(_hits(raw), size),
        "majority_baseline": _share(max(actual, default=None), size),
    }
    for name, figure in figures.items():
        if figure is None:
            window.pop(name, None)
        else:
            window[name] = figure


def _hits(scores: Scores) -> int | None:
    hits = [counts.hits for counts in scores.per_class.values()]
    return sum(filter(None, hits)) if hits and None not in hits else None


def _share(count: int | None, size: int) -> float | None:
    return None if count is None else rounded(ratio(count, size))


def _size(window: Document) -> int:
    size: int = window["last_cycle"] - window["first_cycle"] + 1
    return size


def _count_headline(counted: Document, stated: Document, window_size: int) -> None:
    """Set the two headline figures from the windows' accuracies, or leave them out if unknown.

    They rest on the full windows. The original script also took a short last one, which passes.
    """
    windows = counted["windows"]
    for name in _HEADLINE:
        del counted[name]
    if not windows or any("cyclotron_accuracy" not in window for window in windows):
        return
    full = [window for window in windows if _size(window) >= window_size] or windows
    for scored in (windows, full):
        figures = headline([window["cyclotron_accuracy"] for window in scored])
        counted.update(zip(_HEADLINE, figures, strict=True))
        if all(_agree(stated.get(name), counted[name], name) for name in _HEADLINE):
            return


def _differences(stated: Any, counted: Any, place: str) -> Iterator[str]:
    if isinstance(stated, dict) and isinstance(counted, dict):
        for key, figure in counted.items():
            yield from _differences(stated.get(key), figure, f"{place}.{key}")
    elif isinstance(stated, list):
        for position, (window, figures) in enumerate(zip(stated, counted, strict=False)):
            yield from _differences(window, figures, f"{place}[{position}]")
    elif not _agree(stated, counted, place):
        yield f"{place} is {stated}, but they give {'none' if counted is None else counted}"


def _agree(stated: object, counted: float | None, place: str) -> bool:
    if not isinstance(stated, int | float):
        return True
    if counted is None:
        return False
    # A mean of rounded figures can round either way, by the order in which they were summed.
    places = 1.5 if place.endswith("post_warm_up_accuracy") else 0.5
    return abs(stated - counted) <= places * _LAST_PLACE + 1e-12
