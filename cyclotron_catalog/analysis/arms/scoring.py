"""One run's part in a table of arms: its value of the metric, and of each further column."""

import sqlite3
from collections.abc import Callable
from functools import cached_property

from cyclotron_catalog.analysis.arms.results import LABEL_METRICS, WINDOW_METRICS
from cyclotron_catalog.analysis.options import Cycles
from cyclotron_catalog.analysis.setups import Setup
from cyclotron_catalog.analysis.subject import RecordedSubject, WindowScores
from cyclotron_catalog.domain.calibration import Confidences
from cyclotron_catalog.domain.metrics import Confusion, Metric
from cyclotron_catalog.errors import RefusedError


class ScoredRun:
    """One run: `subject` is its chosen cycles, and `scored` those that the metric rests on."""

    def __init__(
        self,
        db: sqlite3.Connection,
        setup: Setup,
        cycles: Cycles | str | None,
        metric: str,
        warn: Callable[[str], None],
    ) -> None:
        self.id = setup.id
        self.setup = setup
        self.subject = RecordedSubject(db, setup, cycles, warn)
        self.scored = self.subject
        if metric in WINDOW_METRICS:
            self.scored = RecordedSubject(db, setup, self._span_of(metric), warn)

    @cached_property
    def full_windows(self) -> list[WindowScores]:
        """The windows within the chosen cycles, without a short last one."""
        size = self.setup.summary["window_size"] or 0
        return [w for w in self.subject.windows if w["last_cycle"] - w["first_cycle"] + 1 >= size]

    def value(self, metric: Metric) -> float:
        """The run's value of the metric. Leaving out a run that has none would bias its arm."""
        confusion = self.scored.confusion("final")
        value = confusion.score(metric)
        if value is not None:
            return value
        if self.scored.selective and not confusion.n:
            raise RefusedError(
                f"{self.id} knows its {metric.title} over whole windows only; "
                f"`upgrade {self.id} corpus=FILE` gives it for any cycles"
            )
        raise RefusedError(f"{self.id} has no {metric.title}: no story has such a gold label")

    def column(self, name: str, positive_label: str | None) -> float | None:
        """The run's value in a further column, over the chosen cycles. None where unknown."""
        if name in LABEL_METRICS:
            return self._confusion.score(Metric(name, positive_label))
        figures: dict[str, Callable[[], float | None]] = {
            "ece": self._ece,
            "labels": self._labels_used,
            "slipped": self._slipped,
            "whole_system": self._whole_system,
            "dollars": lambda: self.subject.usd,
            "minutes": self._minutes,
        }
        return figures[name]()

    @cached_property
    def _confusion(self) -> Confusion[str]:
        return self.subject.confusion("final")

    def _span_of(self, metric: str) -> Cycles:
        windows = self.full_windows[-1:]
        if metric == "post_warm_up_accuracy":
            windows = [window for window in self.full_windows if window["first_cycle"] > 1]
        if not windows:
            raise RefusedError(
                f"{self.id} has no {metric}, for want of a full window to take it from; "
                "give `metric=accuracy`"
            )
        return windows[0]["first_cycle"], windows[-1]["last_cycle"]

    def _ece(self) -> float | None:
        if self.subject.selective:
            return None
        confidences = []
        rights = []
        subject = self.subject
        for gold, answer, confidence in zip(
            subject.gold, subject.final, subject.column("confidence"), strict=True
        ):
            if gold is not None and confidence is not None:
                confidences.append(confidence)
                rights.append(answer == gold)
        return Confidences(confidences, rights).ece()

    def _labels_used(self) -> int | None:
        return None if self.setup.imported else sum(self.subject.column("revealed"))

    def _slipped(self) -> int | None:
        """The mistakes that no review caught. Those that one did are known of any run."""
        if self.setup.imported or self._confusion.n < self.subject.stories:
            return None
        subject = self.subject
        stories = zip(subject.gold, subject.final, subject.column("revealed"), strict=True)
        caught = sum(revealed and answer != gold for gold, answer, revealed in stories)
        return self._confusion.n - self._confusion.right - int(caught)

    def _whole_system(self) -> float | None:
        slipped = self._slipped()
        return None if slipped is None else 1 - slipped / self.subject.stories

    def _minutes(self) -> float | None:
        seconds = self.subject.seconds
        return None if seconds is None else seconds / 60
