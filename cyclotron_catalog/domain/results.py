"""The `results` of recording.json, counted from stories, for `add`, `import` and `check` alike."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter

from cyclotron_catalog.domain.fixture import most_probable
from cyclotron_catalog.domain.metrics import Confusion
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.recording import Recording, headline, rounded
from cyclotron_catalog.domain.stories import Story

_LARGEST_EXACT_COUNT = 999
"""Up to this many stories, an accuracy to three places gives back the count of right answers."""

_Kinds = Counter[tuple[str | None, bool, str | None, str | None, str | None]]
"""Stories counted by gold label, whether it was revealed, final label, raw label, and the label
that stands in for a missing raw one."""


def count_results(recording: Recording, stories: Iterable[Story]) -> Document:
    """Every figure of `results` but `first_rubric_cycle`. The stories are read once, in order.

    Of `recording`, only the kind, the window size and the positive label are read. The windows'
    accuracies and baselines score every story, so they are None where a gold label is unknown.
    The figures named `final_` and `raw_` score only revealed stories.
    """
    size = recording.setup.window_size
    positive = recording.setup.positive_label
    windows = []
    whole = _Kinds()
    last_cycle = 0
    for kinds in _kinds_by_window(iter(stories), size, recording.imported):
        first_cycle = last_cycle + 1
        last_cycle += kinds.total()
        span = {"first_cycle": first_cycle, "last_cycle": last_cycle}
        windows.append(span | _every_story(kinds) | _positive_class(_revealed(kinds), positive))
        whole.update(kinds)

    full = windows[: last_cycle // size] if size else windows
    final_window, post_warm_up = headline([w["cyclotron_accuracy"] for w in full] or [None])
    sides = _revealed(whole)
    results = {
        "windows": windows,
        "final_window_accuracy": final_window,
        "post_warm_up_accuracy": post_warm_up,
        "final_accuracy": rounded(sides["final"].accuracy),
        "raw_accuracy": rounded(sides["raw"].accuracy),
    } | _positive_class(sides, positive)
    if sides["final"].n > _LARGEST_EXACT_COUNT:
        results["final_right"] = sides["final"].right
    if recording.imported:
        results["raw_publish"] = None
    return results


def _kinds_by_window(
    stories: Iterator[Story], size: int | None, imported: bool
) -> Iterator[_Kinds]:
    # An import has no raw side, and so nothing stands in for it.
    imported_kind = attrgetter("gold", "revealed", "final_label", "raw_label", "raw_label")
    kind = imported_kind if imported else _run_kind
    while kinds := _Kinds(map(kind, islice(stories, size))):
        yield kinds


def _run_kind(story: Story) -> tuple[str | None, bool, str | None, str | None, str | None]:
    """A window scores the decision model by the final probabilities where it gave none."""
    stand_in = story.raw_label
    if stand_in is None and story.final_probs:
        stand_in = most_probable(story.final_probs)
    return story.gold, story.revealed, story.final_label, story.raw_label, stand_in


def _every_story(kinds: _Kinds) -> Document:
    final: Counter[tuple[str, str | None]] = Counter()
    raw: Counter[tuple[str, str | None]] = Counter()
    for (gold, _, final_label, _, stand_in), count in kinds.items():
        if gold is None:
            return dict.fromkeys(
                ["cyclotron_accuracy", "decision_model_accuracy", "majority_baseline"]
            )
        final[gold, final_label] += count
        if stand_in is not None:
            raw[gold, stand_in] += count
    confusion = Confusion(final)
    figures: Document = {
        "cyclotron_accuracy": rounded(confusion.accuracy),
        "decision_model_accuracy": rounded(Confusion(raw).accuracy),
        "majority_baseline": rounded(confusion.majority_baseline),
    }
    if confusion.n > _LARGEST_EXACT_COUNT:
        figures["cyclotron_right"] = confusion.right
        figures["majority_count"] = max(confusion.actual.values())
    return figures


def _revealed(kinds: _Kinds) -> dict[str, Confusion[str]]:
    final: Counter[tuple[str, str | None]] = Counter()
    raw: Counter[tuple[str, str | None]] = Counter()
    for (gold, revealed, final_label, raw_label, _), count in kinds.items():
        if revealed and gold is not None:
            final[gold, final_label] += count
            if raw_label is not None:
                raw[gold, raw_label] += count
    return {"final": Confusion(final), "raw": Confusion(raw)}


def _positive_class(sides: dict[str, Confusion[str]], label: str | None) -> Document:
    if label is None:
        return {f"{side}_publish": None for side in sides}
    return {
        f"{side}_publish": {
            "precision": rounded(confusion.precision(label)),
            "recall": rounded(confusion.recall(label)),
            "f1": rounded(confusion.f1(label) or None),  # recording.json has null for no hits
        }
        for side, confusion in sides.items()
    }
