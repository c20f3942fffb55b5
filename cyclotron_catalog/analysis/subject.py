"""One recording or file as an analysis sees it: the chosen cycles, as columns."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypedDict

from cyclotron_catalog.analysis.options import Cycles, cycle_range
from cyclotron_catalog.analysis.setups import Setup
from cyclotron_catalog.domain.metrics import Confusion
from cyclotron_catalog.domain.names import LABELS, PREDICTIONS
from cyclotron_catalog.errors import InputError, RefusedError, bullets
from cyclotron_catalog.index import queries, story_queries
from cyclotron_catalog.store.files import StrPath

Labels = list[str | None]
"""A column with a label, or None, for each story."""


class WindowScores(TypedDict):
    """The accuracies of one window, on every story."""

    first_cycle: int
    last_cycle: int
    accuracy: float | None
    raw_accuracy: float | None
    majority_baseline: float | None


class Subject:
    """The chosen cycles of a recording or a file.

    `gold`, `final` and `raw` run in parallel, in the order of the cycles, and `raw` is empty where
    there are no raw answers. Any other column is streamed, so that memory follows the question.
    """

    def __init__(self, setup: Setup, end: int, cycles: Cycles | str | None) -> None:
        self.setup = setup
        self.id = setup.id
        self.end = end
        self.first, self.last = cycle_range(cycles, setup.id, end)
        self.stories = self.last - self.first + 1
        self.ranged = bool(cycles)
        self.gold: Labels = []
        self.final: Labels = []
        self.raw: Labels = []
        self.gold_replaced = False
        self.windows: list[WindowScores] = []
        self.read_as: list[str] = []

    def column(self, name: str) -> Iterable[Any]:
        """Each story's value in another column of the index's table `predictions`."""
        raise NotImplementedError

    def field_names(self) -> list[str]:
        """The fields that the stories can be sliced by."""
        raise NotImplementedError

    def field(self, name: str) -> Iterable[str | None]:
        """Each story's value of a field."""
        raise NotImplementedError

    @property
    def labels(self) -> Sequence[str]:
        """The labels that the recording declares, whether or not they occur in these cycles."""
        labels: Sequence[str] = self.setup.setup.get("labels", LABELS)
        return labels

    @property
    def selective(self) -> bool:
        """Whether this is a run that knows only the labels that it chose to have reviewed."""
        return not self.setup.imported and None in self.gold

    @property
    def has_unrevealed(self) -> bool:
        """Whether any story, within the chosen cycles or not, was never revealed."""
        return not all(self.column("revealed"))

    @property
    def usd(self) -> float | None:
        """What the chosen cycles cost, where that is known."""
        return None

    def changes(self, kind: str) -> list[int]:
        """The cycles at which a `proposal` was activated, or a refit of the `head` promoted."""
        return []

    def rename(self, id: str) -> None:
        self.id = id
        self.setup.id = id

    def answers(self, side: str) -> Labels:
        return self.final if side == "final" else self.raw

    def confusion(self, side: str) -> Confusion[str]:
        """Count the `final` or the `raw` answers of the stories that have a gold label."""
        return _confusion(self.gold, self.answers(side), side)

    def replace_gold(self, gold: Labels) -> None:
        """Score against these labels instead, in the windows too."""
        if gold == self.gold:
            return
        self.gold = gold
        self.gold_replaced = True
        for window in self.windows:
            held = slice(window["first_cycle"] - self.first, window["last_cycle"] - self.first + 1)
            if None not in gold[held]:
                final = _confusion(gold[held], self.final[held], "final")
                window["accuracy"] = final.accuracy
                window["raw_accuracy"] = _confusion(gold[held], self.raw[held], "raw").accuracy
                window["majority_baseline"] = final.majority_baseline


def _confusion(gold: Labels, answers: Labels, side: str) -> Confusion[str]:
    """A missing final decision is an abstention, and wrong. A missing raw answer is left out."""
    cells = {}
    for (label, answer), count in Counter(zip(gold, answers, strict=False)).items():
        if label is not None and (answer is not None or side == "final"):
            cells[label, answer] = count
    return Confusion(cells)


class RecordedSubject(Subject):
    """The chosen cycles of a recording, read from the index and from nothing else."""

    def __init__(
        self,
        db: sqlite3.Connection,
        setup: Setup,
        cycles: Cycles | str | None,
        warn: Callable[[str], None],
    ) -> None:
        problems = queries.problems(db, unit=setup.id)
        end = story_queries.last_cycle(db, setup.id)
        if end is None or f"{setup.id}/{PREDICTIONS}" in problems:
            reasons = problems.values() or ["it has none"]
            raise RefusedError(bullets(f"cannot use the predictions of {setup.id}", reasons))
        for problem in problems.values():
            warn(problem)
        super().__init__(setup, end, cycles)
        self._db = db
        self._span = story_queries.CycleSpan(setup.id, self.first, self.last)
        self.windows = story_queries.windows(db, self._span)
        self._read_labels()

    def _read_labels(self) -> None:
        """Equal labels become one object, so that a column of a million takes 8 MB."""
        pool: dict[str | None, str | None] = {}
        columns = (self.gold, self.final, self.raw)
        for rows in story_queries.labels(self._db, self._span):
            for column, labels in zip(columns, zip(*rows, strict=True), strict=True):
                column.extend(map(pool.setdefault, labels, labels))
        if not any(self.raw):
            self.raw = []

    def column(self, name: str) -> Iterable[Any]:
        return story_queries.column(self._db, self._span, name)

    def field_names(self) -> list[str]:
        return story_queries.field_names(self._db, self._span)

    def field(self, name: str) -> Iterable[str | None]:
        return story_queries.field(self._db, self._span, name)

    def changes(self, kind: str) -> list[int]:
        return story_queries.changes(self._db, self._span, kind)

    @property
    def has_unrevealed(self) -> bool:
        return story_queries.has_unrevealed(self._db, self.id)

    @property
    def usd(self) -> float | None:
        return self._spent("usd", self.setup.summary["usd_total"])

    @property
    def seconds(self) -> float | None:
        """How long the chosen cycles took, where that is known."""
        return self._spent("seconds", self.setup.summary["seconds"])

    def _spent(self, unit: str, whole_run: float | None) -> float | None:
        """The sum over the cycles themselves, else over their windows. A whole run has its own."""
        spent = story_queries.spent_in_cycles(self._db, self._span, unit) if self.ranged else None
        if spent is None and self.stories == self.end:
            spent = whole_run
        if spent is None and self._whole_windows:
            spent = story_queries.spent_in_windows(self._db, self._span, unit)
        return spent

    def confusion(self, side: str) -> Confusion[str]:
        """Count every story. Under selective review only whole windows can, or else none is."""
        if not self.selective:
            return super().confusion(side)
        answers = self.answers(side)
        totals = story_queries.label_totals(self._db, self._span, side)
        if not self._whole_windows or len(totals) != 2 or not answers or None in answers:
            return Confusion({})
        cells: dict[tuple[str, str | None], int] = {}
        for (label, actual, hits), (other, _, _) in zip(totals, reversed(totals), strict=True):
            if actual is None or hits is None:
                return Confusion({})
            cells[label, label] = hits
            cells[label, other] = actual - hits
        confusion = Confusion({cell: count for cell, count in cells.items() if count})
        return confusion if confusion.n == self.stories else Confusion({})

    @property
    def _whole_windows(self) -> bool:
        return self.stories == sum(w["last_cycle"] - w["first_cycle"] + 1 for w in self.windows)


def corpus_labels(subjects: Sequence[Subject], corpus: StrPath | None, rescore: bool) -> int | None:
    """Score the subjects against the corpus, if there is one, and count any corrected labels."""
    if corpus:
        from cyclotron_catalog.analysis.rescoring import score_against

        return score_against(subjects, corpus, rescore=rescore)
    if rescore:
        raise InputError("`rescore=True` needs the corrected labels, as `corpus=FILE`")
    return None
