"""Everything about one recording: how right it is, how honest its confidence is, and when it changed."""

import sqlite3
from collections.abc import Sequence
from operator import eq, ne
from typing import Any, NamedTuple

from cyclotron_catalog.analysis.subject import Subject
from cyclotron_catalog.domain import calibration
from cyclotron_catalog.domain.calibration import Answer
from cyclotron_catalog.domain.names import LABELS, RECORDING
from cyclotron_catalog.domain.paired import PairedTest, mask, paired_test
from cyclotron_catalog.domain.statistics import Interval, Rate, rate
from cyclotron_catalog.errors import BusyError
from cyclotron_catalog.store.folder import Folder


class ClassStats(NamedTuple):
    precision: Rate
    recall: Rate
    f1: float | None


class Cell(NamedTuple):
    gold: str
    answer: str | None
    stories: int


class Calibration(NamedTuple):
    n: int
    """Scored stories whose answer has a confidence."""
    brier: float | None
    ece: float | None
    ece_if_calibrated: float | None
    bins: list[calibration.Bin]
    auto_approve: list[calibration.AutoApprove]
    least_confident: list[calibration.LeastConfident]


class SideStats(NamedTuple):
    n: int
    right: int
    accuracy: float | None
    interval: Interval | None
    balanced_accuracy: float | None
    macro_f1: float | None
    per_class: dict[str, ClassStats]
    confusion: list[Cell]
    calibration: Calibration | None


class Stats(NamedTuple):
    id: str
    cycles: tuple[int, int]
    stories: int
    label_provenance: str | None
    run_accuracy: Rate | None
    """Final decisions over every story, or None where that cannot be known."""
    revealed_only: bool
    """Whether all that follows rests on the revealed stories only."""
    final: SideStats
    raw: SideStats | None
    final_vs_raw: PairedTest | None
    windows: list[dict[str, Any]]
    rubric_changes: list[int]
    head_changes: list[int]


def stats(db: sqlite3.Connection, subject: Subject, folder: Folder) -> Stats:
    """`folder` supplies the full probabilities, which the index does not hold."""
    indexed = db.execute(
        "SELECT sha256 FROM files WHERE path = ?", (f"{subject.id}/{RECORDING}",)
    ).fetchone()
    if indexed != (folder.sha256,):
        raise BusyError(f"{subject.id} changed while it was being read; try again")
    by_cycle = {prediction.n: prediction for prediction in folder.predictions}
    held = [by_cycle[n] for n in subject.n]
    changed = db.execute(
        "SELECT DISTINCT type, n FROM events WHERE recording_id = ? AND n BETWEEN ? AND ?"
        " AND outcome IN ('promoted', 'provisional') ORDER BY n",
        (subject.id, subject.first, subject.last),
    ).fetchall()
    return Stats(
        id=subject.id,
        cycles=(subject.first, subject.last),
        stories=len(held),
        label_provenance=subject.summary["label_provenance"],
        run_accuracy=subject.accuracy(subject.confusion("final")),
        revealed_only=subject.revealed_only,
        final=_side(subject, "final", [(p.final_label, p.final_probs) for p in held]),
        raw=_side(subject, "raw", [(p.raw_label, p.raw_probs) for p in held])
        if any(subject.raw)
        else None,
        final_vs_raw=_final_vs_raw(subject) if any(subject.raw) else None,
        windows=subject.windows,
        rubric_changes=[n for kind, n in changed if kind == "proposal"],
        head_changes=[n for kind, n in changed if kind == "head"],
    )


def _side(
    subject: Subject, side: str, given: Sequence[tuple[str | None, dict[str, float] | None]]
) -> SideStats:
    confusion = subject.confusion(side)
    labels = sorted({*confusion.actual, *filter(None, confusion.predicted)})
    answers = [
        Answer(gold, label, probabilities[label], probabilities)
        for gold, (label, probabilities) in zip(subject.gold, given, strict=True)
        if gold is not None and label and probabilities and label in probabilities
    ]
    per_class = {
        label: ClassStats(
            rate(confusion.hits(label), confusion.predicted[label]),
            rate(confusion.hits(label), confusion.actual[label]),
            confusion.f1(label),
        )
        for label in labels
    }
    return SideStats(
        n=confusion.n,
        right=confusion.right,
        accuracy=confusion.accuracy,
        interval=rate(confusion.right, confusion.n).interval,
        balanced_accuracy=confusion.balanced_accuracy,
        macro_f1=confusion.macro_f1,
        per_class=per_class,
        confusion=sorted(
            (Cell(*pair, n) for pair, n in confusion.cells.items()),
            key=lambda c: (c[0], c[1] or ""),
        ),
        calibration=_calibration(answers, subject.setup.get("labels", LABELS)) if answers else None,
    )


def _calibration(answers: Sequence[Answer], labels: Sequence[str]) -> Calibration:
    return Calibration(
        n=len(answers),
        brier=calibration.brier(answers, labels),
        ece=calibration.ece(answers),
        ece_if_calibrated=calibration.ece_if_calibrated(answers),
        bins=calibration.reliability(answers),
        auto_approve=calibration.auto_approve(answers),
        least_confident=calibration.least_confident(answers),
    )


def _final_vs_raw(subject: Subject) -> PairedTest:
    has_raw = mask(answer is not None for answer in subject.raw)
    return paired_test(
        ("final", "raw"),
        mask(map(eq, subject.final, subject.gold)),
        mask(map(eq, subject.raw, subject.gold)),
        scored=has_raw & mask(gold is not None for gold in subject.gold),
        differ=has_raw & mask(map(ne, subject.final, subject.raw)),
    )
