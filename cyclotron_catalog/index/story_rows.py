"""The index's rows for a recording's pinned files. The stories are streamed, and counted."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec

from cyclotron_catalog.domain.calibration import story_brier
from cyclotron_catalog.domain.fixture import FixtureWindow, Outline, Probabilities, Usage
from cyclotron_catalog.domain.lifecycle import Fault
from cyclotron_catalog.domain.names import PREDICTIONS, PRIVATE, RECORDING
from cyclotron_catalog.domain.recording import rounded
from cyclotron_catalog.domain.stories import Story
from cyclotron_catalog.domain.windows import (
    AnswerColumns,
    WindowFigures,
    WindowTally,
    played_window,
    run_figures,
    stated_window,
)
from cyclotron_catalog.index import tables
from cyclotron_catalog.index.rows import Batches, row
from cyclotron_catalog.store.folder import Folder

_PROBABILITIES_PER_BATCH = 1000
_encode_lines = msgspec.json.Encoder().encode_lines


class StoryRows:
    """The rows that a recording's pinned files give, and then what was counted from them."""

    def __init__(self, folder: Folder, outline: Outline, unusable: Collection[str]) -> None:
        recording = folder.recording
        self._folder = folder
        self._unusable = unusable
        self._recording = recording
        self._outline = outline
        self._played = {window.first_cycle: window for window in outline.windows}
        self._stated = {window.first_cycle: window for window in recording.results.windows}
        self._windows: list[WindowFigures] = []
        self._activations: list[Story] = []

    def batches(self) -> Batches:
        """Read the stories. Without them, the windows are those that the recording states."""
        if PREDICTIONS not in self._unusable:
            yield from self._predictions(self._folder.stories(without=self._unusable))
        if self._windows:
            yield tables.rubric_texts, self._rubrics(self._windows[-1].last_cycle)
        else:
            self._windows = list(filter(None, map(self._stated_figures, self._stated)))
        for number, window in enumerate(self._windows, 1):
            key = (self._recording.id, number)
            yield tables.windows, [self._window(number, window)]
            yield tables.window_classes, [key + counts for counts in window.labels]
        yield tables.events, self._events()

    def summary(self) -> dict[str, object]:
        """The columns of `recordings` that the pinned files decide."""
        return run_figures(self._recording, self._windows)._asdict()

    def contradiction(self) -> Fault | None:
        """The fault of a recording.json that states an accuracy other than the one counted."""
        for number, window in enumerate(self._windows, 1):
            stated = self._stated.get(window.first_cycle)
            if stated is None or stated.accuracy is None or window.accuracy is None:
                continue
            if rounded(stated.accuracy) != rounded(window.accuracy):
                problem = (
                    f"states an accuracy of {stated.accuracy:.1%} for window {number}, "
                    f"but its stories give {window.accuracy:.1%}"
                )
                return Fault(RECORDING, problem, "restore it from git")
        return None

    def _predictions(self, stories: Iterator[Story]) -> Batches:
        size = self._window_size()
        labels = self._recording.setup.labels
        always_listed = () if self._recording.imported else labels
        batch_size = max(50, _PROBABILITIES_PER_BATCH // max(2, len(labels)))
        first_cycle = 1
        while True:
            tally = WindowTally(first_cycle)
            in_window = islice(stories, size)
            while batch := list(islice(in_window, batch_size)):
                final, raw = _answers(batch, labels)
                golds = [story.gold for story in batch]
                tally.add(golds, [story.revealed for story in batch], final, raw)
                self._activations += [story for story in batch if story.rubric is not None]
                yield tables.predictions, _prediction_rows(self._recording.id, batch, final, raw)
            if not tally.stories:
                return
            if tally.knows_all_gold:
                self._windows.append(tally.counted(always_listed))
            else:
                self._windows.append(tally.completing(self._stated_figures(first_cycle)))
            first_cycle += tally.stories

    def _window_size(self) -> int | None:
        windows = self._recording.results.windows
        return self._recording.setup.window_size or (windows[0].size if windows else None)

    def _stated_figures(self, first_cycle: int) -> WindowFigures | None:
        if first_cycle not in self._stated:
            return None
        figures = stated_window(self._stated[first_cycle])
        played = self._played.get(first_cycle)
        return played_window(figures, played) if played else figures

    def _window(self, number: int, window: WindowFigures) -> tuple[Any, ...]:
        """The row of `windows`. Nobody reviewed an import, so nothing was caught or slipped."""
        if self._recording.imported:
            window = window._replace(caught=None)
        stated = self._stated.get(window.first_cycle)
        played = self._played.get(window.first_cycle)
        if not played or not stated or stated.size != window.size:
            played = FixtureWindow(window.first_cycle)
        usage = played.usage or Usage()
        return row(
            tables.windows,
            **window._asdict(),
            recording_id=self._recording.id,
            window=number,
            slipped=window.slipped,
            seconds=played.wall_clock_seconds,
            usd=usage.usd,
            decision_usd=usage.decision_model.usd,
            optimizer_usd=usage.optimizer.usd,
            decision_calls=usage.decision_model.requests,
            optimizer_calls=usage.optimizer.requests,
        )

    def _rubrics(self, last_cycle: int) -> list[tuple[Any, ...]]:
        """The starting rubric and each later one, if the private part was made from the run."""
        recording = self._recording
        if not recording.private or not recording.private.from_run or PRIVATE in self._unusable:
            return []
        blank = recording.setup.starting_rubric == "blank"
        text = "" if blank else recording.setup.starting_rubric_text
        first_cycle = 1
        rows = []
        for story in self._activations:
            rows.append((recording.id, first_cycle, story.n, text))
            first_cycle = story.n + 1
            text = story.rubric
        if first_cycle <= last_cycle:
            rows.append((recording.id, first_cycle, last_cycle, text))
        return rows

    def _events(self) -> list[tuple[Any, ...]]:
        return [
            (self._recording.id, cycle.n, position, event.type, event.stage, event.outcome)
            for cycle in self._outline.cycles
            if cycle.events
            for position, event in enumerate(cycle.events, 1)
        ]


def _answers(
    stories: Sequence[Story], labels: Collection[str]
) -> tuple[AnswerColumns, AnswerColumns]:
    """The final and the raw answers to the stories."""
    golds = [story.gold for story in stories]

    def side(answers: list[str | None], given: list[Probabilities | None]) -> AnswerColumns:
        if not any(given):
            unknown = [None] * len(answers)
            return AnswerColumns(answers, unknown, unknown)
        confidences = [
            probabilities.get(answer) if probabilities and answer else None
            for answer, probabilities in zip(answers, given, strict=True)
        ]
        briers = [
            story_brier(gold, probabilities, labels) if probabilities and gold else None
            for gold, probabilities in zip(golds, given, strict=True)
        ]
        return AnswerColumns(answers, confidences, briers)

    final = side([story.final_label for story in stories], [story.final_probs for story in stories])
    raw = side([story.raw_label for story in stories], [story.raw_probs for story in stories])
    return final, raw


def _prediction_rows(
    name: str, stories: Sequence[Story], final: AnswerColumns, raw: AnswerColumns
) -> list[tuple[Any, ...]]:
    fields = _encode_lines([story.fields or {} for story in stories])
    columns: list[Sequence[object]] = [
        [name] * len(stories),
        [story.n for story in stories],
        [story.id for story in stories],
        [story.title for story in stories],
        [story.gold for story in stories],
        final.labels,
        final.confidences,
        raw.labels,
        raw.confidences,
        [story.propensity for story in stories],
        [1 if story.revealed else 0 for story in stories],
        final.briers,
        raw.briers,
        fields.decode().split("\n")[:-1],
        [story.decision_usd for story in stories],
        [story.optimizer_usd for story in stories],
        [story.seconds for story in stories],
    ]
    return list(zip(*map(_quick_to_bind, columns), strict=True))


def _quick_to_bind(column: Sequence[object]) -> Sequence[object]:
    """Spell an empty column as NaN, which SQLite stores as null.

    Python's `sqlite3` looks for an adapter for each None or bool, which takes longer than the
    rest of an import's row.
    """
    if column[0] is None and column.count(None) == len(column):
        return [math.nan] * len(column)
    return column
