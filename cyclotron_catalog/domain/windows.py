"""The unrounded figures of each window of a recording, and the run's that follow from them.

They are counted from stories. Where a gold label is unknown, or the stories are not at hand, they
are taken from the fixture's counts, and failing that from recording.json.
"""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from operator import eq, ne
from typing import NamedTuple

from cyclotron_catalog.domain.calibration import Confidences
from cyclotron_catalog.domain.fixture import ClassCounts, FixtureWindow
from cyclotron_catalog.domain.metrics import Confusion, mean, ratio
from cyclotron_catalog.domain.recording import Recording, Window, rounded


class LabelCounts(NamedTuple):
    """How often a label is the truth, an answer, and both, in one window."""

    label: str
    actual: int | None
    predicted: int | None
    raw_predicted: int | None
    hits: int | None
    raw_hits: int | None


class WindowFigures(NamedTuple):
    """What is known of one window. Each figure scores every story, or is None."""

    first_cycle: int
    last_cycle: int
    accuracy: float | None
    raw_accuracy: float | None
    majority_baseline: float | None
    brier: float | None = None
    raw_brier: float | None = None
    ece: float | None = None
    raw_ece: float | None = None
    mean_confidence: float | None = None
    revealed: int | None = None
    caught: int | None = None
    labels: Sequence[LabelCounts] = ()

    @property
    def size(self) -> int:
        return self.last_cycle - self.first_cycle + 1

    @property
    def right(self) -> int | None:
        return None if self.accuracy is None else round(self.accuracy * self.size)

    @property
    def slipped(self) -> int | None:
        """The mistakes that nobody reviewed."""
        if self.right is None or self.caught is None:
            return None
        return self.size - self.right - self.caught


class RunFigures(NamedTuple):
    """The figures by which a recording is listed, under the names of their columns."""

    accuracy: float | None
    final_window_accuracy: float | None
    final_window_baseline: float | None
    post_warm_up_accuracy: float | None
    revealed_accuracy: float | None


class AnswerColumns(NamedTuple):
    """The final or the raw answers to some consecutive stories."""

    labels: Sequence[str | None]
    confidences: Sequence[float | None]
    briers: Sequence[float | None]


class _SideTally:
    """The final or the raw answers of a window so far."""

    def __init__(self) -> None:
        self.pairs: Counter[tuple[str, str | None]] = Counter()
        self.confidences = array("d")
        self.rights = bytearray()
        self.briers = array("d")

    def add(self, golds: Sequence[str], answers: AnswerColumns) -> None:
        self.pairs.update(zip(golds, answers.labels, strict=True))
        self.briers.fromlist([brier for brier in answers.briers if brier is not None])
        self.confidences.fromlist([given for given in answers.confidences if given is not None])
        rights = map(eq, golds, answers.labels)
        self.rights.extend(compress(rights, [given is not None for given in answers.confidences]))

    def calibration(self, stories: int) -> tuple[float | None, float | None, float | None]:
        """The Brier score, the ECE and the mean confidence, each if all the stories have a part."""
        brier = mean(self.briers) if len(self.briers) == stories else None
        if len(self.confidences) != stories:
            return brier, None, None
        confidences = Confidences(self.confidences, self.rights)
        return brier, confidences.ece(), confidences.mean()


class WindowTally:
    """Counts the stories of one window, which may be too many to hold at once."""

    def __init__(self, first_cycle: int) -> None:
        self.first_cycle = first_cycle
        self.stories = 0
        self._revealed = 0
        self._caught = 0
        self.knows_all_gold = True
        self._final = _SideTally()
        self._raw = _SideTally()

    def add(
        self,
        golds: Sequence[str | None],
        revealed: Sequence[bool],
        final: AnswerColumns,
        raw: AnswerColumns,
    ) -> None:
        self.stories += len(golds)
        self._revealed += sum(revealed)
        self._caught += sum(compress(map(ne, golds, final.labels), revealed))
        known = [gold for gold in golds if gold is not None]
        if len(known) < len(golds):
            self.knows_all_gold = False
        else:
            self._final.add(known, final)
            if any(raw.labels):
                self._raw.add(known, raw)

    def completing(self, stated: WindowFigures | None) -> WindowFigures:
        """The figures `stated` for the window, with what its revealed stories add to them."""
        if stated is None or stated.size != self.stories:
            stated = WindowFigures(self.first_cycle, self._last_cycle, None, None, None)
        return stated._replace(revealed=self._revealed, caught=self._caught)

    def counted(self, always_listed: Sequence[str]) -> WindowFigures:
        """The figures of a window that `knows_all_gold`, with counts for each label that occurs.

        A missing final decision is an abstention, and wrong. A missing raw answer is left out.
        """
        final = Confusion(self._final.pairs)
        raw = Confusion({pair: n for pair, n in self._raw.pairs.items() if pair[1] is not None})
        brier, ece, mean_confidence = self._final.calibration(final.n)
        raw_brier, raw_ece, _ = self._raw.calibration(raw.n)
        labels = [
            LabelCounts(
                label,
                final.actual[label],
                final.predicted[label],
                raw.predicted[label] if raw.n else None,
                final.hits(label),
                raw.hits(label) if raw.n else None,
            )
            for label in {*always_listed, *final.actual, *final.predicted, *raw.predicted}
            if label is not None
        ]
        return WindowFigures(
            self.first_cycle,
            self._last_cycle,
            final.accuracy,
            raw.accuracy,
            final.majority_baseline,
            brier,
            raw_brier,
            ece,
            raw_ece,
            mean_confidence,
            self._revealed,
            self._caught,
            labels,
        )

    @property
    def _last_cycle(self) -> int:
        return self.first_cycle + self.stories - 1


def stated_window(window: Window) -> WindowFigures:
    """The figures that recording.json gives for a window."""
    return WindowFigures(
        window.first_cycle,
        window.last_cycle,
        unrounded(window.accuracy, window.size),
        unrounded(window.decision_model_accuracy, window.size),
        unrounded(window.majority_baseline, window.size, window.majority_count),
    )


def played_window(stated: WindowFigures, played: FixtureWindow) -> WindowFigures:
    """The figures of a window by the fixture's counts, which are pinned, where it has them."""
    final = played.cyclotron
    raw = played.decision_model
    labels = []
    for label, counts in final.per_class.items():
        raws = raw.per_class.get(label) or ClassCounts()
        labels.append(
            LabelCounts(
                label, counts.actual, counts.predicted, raws.predicted, counts.hits, raws.hits
            )
        )
    actual = [counts.actual or 0 for counts in labels]
    if sum(actual) == stated.size and None not in [counts.hits for counts in labels]:
        stated = stated._replace(
            accuracy=sum(counts.hits or 0 for counts in labels) / stated.size,
            majority_baseline=max(actual) / stated.size,
        )
    return stated._replace(
        brier=final.brier,
        raw_brier=raw.brier,
        ece=final.ece,
        raw_ece=raw.ece,
        mean_confidence=final.mean_confidence,
        revealed=played.feedback_revealed,
        labels=labels,
    )


def run_figures(recording: Recording, windows: Sequence[WindowFigures]) -> RunFigures:
    """Sum up the windows. A recording without a full one keeps the headline that it states.

    An import's accuracy is that of its rows with a gold label, as no learner chose those.
    """
    results = recording.results
    revealed_accuracy = _revealed_accuracy(recording, windows)
    accuracy = _accuracy(windows)
    if accuracy is None and recording.imported:
        accuracy = revealed_accuracy
    full = [window for window in windows if window.size >= (recording.setup.window_size or 0)]
    if not full:
        stated = (results.final_window_accuracy, None, results.post_warm_up_accuracy)
        return RunFigures(accuracy, *stated, revealed_accuracy)
    return RunFigures(
        accuracy=accuracy,
        final_window_accuracy=full[-1].accuracy,
        final_window_baseline=full[-1].majority_baseline,
        post_warm_up_accuracy=_accuracy(full[1:]),
        revealed_accuracy=revealed_accuracy,
    )


def _revealed_accuracy(recording: Recording, windows: Sequence[WindowFigures]) -> float | None:
    if not windows or any(window.caught is None for window in windows):
        return _stated_revealed_accuracy(recording, windows)
    revealed = sum(window.revealed or 0 for window in windows)
    caught = sum(window.caught or 0 for window in windows)
    return ratio(revealed - caught, revealed)


def _stated_revealed_accuracy(
    recording: Recording, windows: Sequence[WindowFigures]
) -> float | None:
    """Where every story was revealed, the windows give the count that an older recording lacks."""
    results = recording.results
    reviewed = recording.review.stories_reviewed
    right = results.final_right
    if right is None and reviewed == recording.review.stories_total:
        right = sum(window.right or 0 for window in windows)
    return unrounded(results.final_accuracy, reviewed, right)


def _accuracy(windows: Sequence[WindowFigures]) -> float | None:
    right = 0
    for window in windows:
        if window.right is None:
            return None
        right += window.right
    return ratio(right, sum(window.size for window in windows))


def unrounded(
    fraction: float | None, stories: int | None, count: int | None = None
) -> float | None:
    """The share of `stories` that was rounded to `fraction`, if there is such a share.

    From 1,000 stories on there are several, and only their `count` tells which.
    """
    if fraction is None or not stories:
        return fraction
    if count is None:
        count = round(fraction * stories)
    exact = count / stories
    return exact if rounded(exact) == fraction else fraction
