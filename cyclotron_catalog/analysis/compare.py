"""Comparing recordings story by story. The answer does not depend on the order in which they are named."""

import sqlite3
from collections.abc import Sequence
from itertools import combinations
from operator import eq, ne
from typing import Any, NamedTuple

from cyclotron_catalog.analysis import guard
from cyclotron_catalog.analysis.subject import Subject
from cyclotron_catalog.domain.metrics import Confusion
from cyclotron_catalog.domain.paired import Mask, PairedTest, corrected, mask, paired_test
from cyclotron_catalog.domain.statistics import Rate, rate
from cyclotron_catalog.errors import RefusedError


class Side(NamedTuple):
    """Rates over the stories whose gold label is known. Precision and recall are of the positive label."""

    accuracy: Rate
    precision: Rate | None
    recall: Rate | None


class Entry(NamedTuple):
    id: str
    title: str | None
    decision_model: str | None
    label_provenance: str | None
    positive_label: str | None
    stories: int
    accuracy: Rate | None
    """Final decisions over every story, or None where that cannot be known."""
    revealed_only: bool
    """Whether `final` and `raw` rest on the revealed stories only."""
    final: Side
    raw: Side | None
    windows: list[dict[str, Any]]
    usd_total: float | None
    cost_estimated: bool
    replicate_of: str | None
    rank: int | None = None
    unbeaten: bool = False
    """No other recording is as accurate and as cheap, and better on one."""


class Pair(NamedTuple):
    a: str
    b: str
    shared: int
    """Stories that both decided."""
    unshared: int
    left_out: int
    """Shared stories whose label neither revealed."""
    untested: str | None
    """Why there is no p-value."""
    final: PairedTest
    raw: PairedTest | None


class Disagreement(NamedTuple):
    story_id: str
    title: str | None
    gold: str | None
    answers: dict[str, str | None]


class Comparison(NamedTuple):
    recordings: list[Entry]
    pairs: list[Pair]
    cycles: tuple[int, int] | None
    differences: guard.Differences
    confounds: list[str]
    forced: list[str]
    """What the guard would have refused."""
    disagreements: list[Disagreement]


class _Aligned:
    """A subject's answers at the positions of a list of stories that all the subjects share."""

    def __init__(self, subject: Subject, stories: tuple[str, ...], gold: Sequence[object]) -> None:
        def placed(column: Sequence[Any]) -> Sequence[Any]:
            if subject.story_ids == stories:
                return column
            return list(map(dict(zip(subject.story_ids, column, strict=True)).get, stories))

        def known(column: Sequence[Any]) -> Mask:
            return mask([value is not None for value in column])

        self.id, self.policy = subject.id, subject.summary["review_policy"]
        self.n, self.final, self.raw = placed(subject.n), placed(subject.final), placed(subject.raw)
        self.present, self.revealed, self.has_raw = (
            known(self.n),
            known(placed(subject.gold)),
            known(self.raw),
        )
        self.final_right, self.raw_right = (
            mask(map(eq, self.final, gold)),
            mask(map(eq, self.raw, gold)),
        )


def compare(
    db: sqlite3.Connection,
    subjects: Sequence[Subject],
    *,
    baseline: str | None,
    varied: set[str],
    forced: list[str],
    ranged: bool,
    most: int,
) -> Comparison:
    """`ranged` says that cycles were chosen, and `most` is the number of disagreements to list."""
    gold = _gold_labels(subjects)
    stories, labels = tuple(gold), list(gold.values())
    aligned = [_Aligned(subject, stories, labels) for subject in subjects]
    against = [(a, b) for b in aligned if b.id == baseline for a in aligned if a is not b]
    pairs = [_pair(a, b) for a, b in against or combinations(aligned, 2)]
    if not any(pair.shared for pair in pairs):
        raise RefusedError("these recordings have no story in common")
    if len(pairs) > 1:
        names = [(pair.a, pair.b) for pair in pairs]
        finals, raws = (
            corrected(names, [p.final for p in pairs]),
            corrected(names, [p.raw for p in pairs]),
        )
        pairs = [
            p._replace(final=final or p.final, raw=raw)
            for p, final, raw in zip(pairs, finals, raws, strict=True)
        ]
    differences = guard.setup_differences(subjects)
    return Comparison(
        recordings=_ranked([_entry(subject) for subject in subjects]),
        pairs=pairs,
        cycles=(subjects[0].first, max(subject.last for subject in subjects)) if ranged else None,
        differences=differences,
        confounds=guard.confounds(subjects, differences, varied),
        forced=forced,
        disagreements=_disagreements(db, aligned, gold, most),
    )


def _gold_labels(subjects: Sequence[Subject]) -> dict[str, str | None]:
    """Every story, in the order first met, with the label that any subject revealed."""
    gold: dict[str, str | None] = {}
    for subject in subjects:
        own = dict(zip(subject.story_ids, subject.gold, strict=True))
        if None in own:
            raise RefusedError(
                f"{subject.id} has no story ids to pair by; run `upgrade {subject.id} --run-dir RUN`"
            )
        if len(own) < len(subject.n):
            raise RefusedError(
                f"{subject.id} decides one story twice, so its stories cannot be paired"
            )
        for story, label in own.items():
            known = gold.get(story)
            if known is None:
                gold[story] = label
            elif label is not None and label != known:
                other = next(
                    s.id
                    for s in subjects
                    if (story, known) in zip(s.story_ids, s.gold, strict=True)
                )
                raise RefusedError(
                    f"gold labels conflict: {story} is {known} in {other} and {label} in {subject.id}"
                )
    return gold


def _pair(a: _Aligned, b: _Aligned) -> Pair:
    shared = a.present & b.present
    scored = shared & (a.revealed | b.revealed)
    untested = None
    if not scored:
        untested = "no story that both decided has a revealed label"
    elif a.policy != b.policy and shared & ~a.revealed and shared & ~b.revealed:
        untested = (
            "the review policies differ and neither revealed every story, so the scored stories favour one side "
            "(simulated, such a test raised 19% false alarms); --corpus FILE scores every story"
        )
    names, testable, both_raw = (a.id, b.id), untested is None, shared & a.has_raw & b.has_raw
    differ = shared & mask(map(ne, a.final, b.final))
    final = paired_test(names, a.final_right, b.final_right, scored, differ, testable=testable)
    raw = None
    if both_raw:
        differ = both_raw & mask(map(ne, a.raw, b.raw))
        raw = paired_test(
            names, a.raw_right, b.raw_right, scored & both_raw, differ, testable=testable
        )
    unshared, left_out = (a.present ^ b.present).bit_count(), (shared ^ scored).bit_count()
    return Pair(a.id, b.id, shared.bit_count(), unshared, left_out, untested, final, raw)


def _entry(subject: Subject) -> Entry:
    def side(confusion: Confusion[str]) -> Side:
        accuracy, label = rate(confusion.right, confusion.n), subject.positive_label
        if label is None:
            return Side(accuracy, None, None)
        hits = confusion.hits(label)
        return Side(
            accuracy, rate(hits, confusion.predicted[label]), rate(hits, confusion.actual[label])
        )

    final, summary = subject.confusion("final"), subject.summary
    return Entry(
        id=subject.id,
        title=summary["title"],
        decision_model=summary["decision_model"],
        label_provenance=summary["label_provenance"],
        positive_label=subject.positive_label,
        stories=len(subject.n),
        accuracy=subject.accuracy(final),
        revealed_only=subject.revealed_only,
        final=side(final),
        raw=side(subject.confusion("raw")) if any(subject.raw) else None,
        windows=subject.windows,
        usd_total=summary["usd_total"],
        cost_estimated=bool(summary["cost_estimated"]),
        replicate_of=summary["replicate_of"],
    )


def _ranked(entries: list[Entry]) -> list[Entry]:
    """Only an accuracy over every story earns a rank, and only a known cost a mark."""
    accuracies = {
        e.id: e.accuracy.value for e in entries if e.accuracy and e.accuracy.value is not None
    }
    priced = {
        e.id: (accuracies[e.id], e.usd_total)
        for e in entries
        if e.id in accuracies and e.usd_total is not None and not e.cost_estimated
    }

    def rank(name: str) -> int | None:
        return (
            1 + sum(other > accuracies[name] for other in accuracies.values())
            if name in accuracies
            else None
        )

    def unbeaten(accuracy: float, cost: float) -> bool:
        return not any(
            a >= accuracy and c <= cost and (a, c) != (accuracy, cost) for a, c in priced.values()
        )

    return [
        e._replace(rank=rank(e.id), unbeaten=e.id in priced and unbeaten(*priced[e.id]))
        for e in entries
    ]


def _disagreements(
    db: sqlite3.Connection, aligned: Sequence[_Aligned], gold: dict[str, str | None], most: int
) -> list[Disagreement]:
    found: list[Disagreement] = []
    for position, (story, label) in enumerate(gold.items()):
        if len(found) >= most:
            break
        deciders = [one for one in aligned if one.n[position] is not None]
        answers = {one.id: one.final[position] for one in deciders}
        if len(set(answers.values())) > 1:
            query = "SELECT title FROM predictions WHERE recording_id = ? AND n = ?"
            (title,) = db.execute(query, (deciders[0].id, deciders[0].n[position])).fetchone()
            found.append(Disagreement(story, title, label, answers))
    return found
