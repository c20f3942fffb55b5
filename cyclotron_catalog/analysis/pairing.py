"""Lining several subjects' stories up by id, and agreeing on their gold labels."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from cyclotron_catalog.analysis.subject import Labels, Subject
from cyclotron_catalog.errors import RefusedError

UNDECIDED = "\0"
"""What a lined-up column of answers holds for a story that its subject does not have."""


class Pairing:
    """Every story that any of the subjects decided, in the order first met.

    Each story has a place, from 0. Making a pairing gives each subject the gold labels that it
    lacks and that another can be trusted for, and refuses labels that conflict.
    """

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self._subjects = subjects
        self._imported = any(subject.setup.imported for subject in subjects)
        if self._imported:
            _join_spellings(subjects)
        numbered = [subject for subject in subjects if _has_numbered_rows(subject)]
        self._places: dict[str, Sequence[int]] = {}
        if numbered:
            self._pair_by_position(numbered[0])
        else:
            self._pair_by_id()
        self.size = max(max(places) for places in self._places.values()) + 1
        self._rows = {subject.id: self._rows_of(subject) for subject in subjects}
        self.same_stories = all(self._has_the_same_stories(subject) for subject in subjects)
        self.gold = self._lend_gold()

    def lined_up(self, subject: Subject, column: Labels, absent: str | None = None) -> Labels:
        """A column of the subject's, with a value for every place."""
        rows = self._rows[subject.id]
        if rows is None:
            return column
        padded = [*column, absent]  # the row -1 is this last one
        return [padded[row] for row in rows]

    def by_place(self, subject: Subject, column: Iterable[Any]) -> Iterator[tuple[int, Any]]:
        """Stream a column of the subject's, with each story's place."""
        return zip(self._places[subject.id], column, strict=True)

    def _pair_by_position(self, numbered: Subject) -> None:
        """Row numbers are no ids, so only equal gold labels show that the rows are the same."""
        for other in self._subjects:
            if reason := _row_mismatch(numbered, other):
                raise RefusedError(
                    f"{numbered.id} has no id column, so it pairs only with the same rows in the "
                    f"same order, but {reason}. Give both files a column of ids"
                )
            self._places[other.id] = range(other.stories)

    def _pair_by_id(self) -> None:
        """Two files may spell one id as `1` and `1.0`, unless a single file has both."""
        spellings = [self._keyed_ids, self._exact_ids] if self._imported else [self._exact_ids]
        for ids_of in spellings:
            numbers: dict[str | None, int] = defaultdict(count().__next__)
            for subject in self._subjects:
                self._places[subject.id] = array("i", map(numbers.__getitem__, ids_of(subject)))
                if None in numbers:
                    raise RefusedError(
                        f"{subject.id} has no story ids to pair by; "
                        f"run `upgrade {subject.id} run_dir=RUN`"
                    )
            numbers.clear()
            repeating = [id for id, places in self._places.items() if _repeats(places)]
            if not repeating:
                return
        raise RefusedError(f"{repeating[0]} decides one story twice, so it cannot be paired")

    @staticmethod
    def _exact_ids(subject: Subject) -> Iterable[str | None]:
        return subject.column("story_id")

    @staticmethod
    def _keyed_ids(subject: Subject) -> Iterable[str | None]:
        from cyclotron_catalog.domain.labels import id_key

        return (id and id_key(id) for id in subject.column("story_id"))

    def _rows_of(self, subject: Subject) -> Sequence[int] | None:
        """The subject's row at each place, or -1. None stands for its rows as they are."""
        places = self._places[subject.id]
        if array("i", places) == array("i", range(self.size)):
            return None
        rows = array("i", [-1]) * self.size
        for row, place in enumerate(places):
            rows[place] = row
        return rows

    def _has_the_same_stories(self, subject: Subject) -> bool:
        first = self._subjects[0]
        if subject.stories != self.size or subject.end != first.end:
            return False
        return self.lined_up(subject, subject.gold) == self.lined_up(first, first.gold)

    def _lend_gold(self) -> Labels:
        """Give each subject the labels that others know, and return all that are known.

        Those that a selective run had reviewed are a biased sample, unless they leave no story out.
        """
        known = self._merged(self._subjects)
        lacking = [subject for subject in self._subjects if None in subject.gold]
        if lacking:
            unbiased = self._merged([one for one in self._subjects if not one.selective])
            for subject in lacking:
                gold = [known[place] for place in self._places[subject.id]]
                if None in gold:
                    placed = self.by_place(subject, subject.gold)
                    gold = [label or unbiased[place] for place, label in placed]
                subject.replace_gold(gold)
        return known

    def _merged(self, subjects: Sequence[Subject]) -> Labels:
        merged: Labels = [None] * self.size
        for position, subject in enumerate(subjects):
            own = self.lined_up(subject, subject.gold)
            if position == 0 or own == merged:
                merged = own
                continue
            for place, (known, label) in enumerate(zip(merged, own, strict=True)):
                if known != label and known is not None and label is not None:
                    raise RefusedError(self._conflict(place, known, label, subject))
            merged = [known or label for known, label in zip(merged, own, strict=True)]
        return merged

    def _conflict(self, place: int, known: str, label: str, subject: Subject) -> str:
        other = next(s for s in self._subjects if self.lined_up(s, s.gold)[place] == known)
        ids = self.by_place(subject, subject.column("story_id"))
        story = next(id for held, id in ids if held == place)
        return f"gold labels conflict: {story} is {known} in {other.id} and {label} in {subject.id}"


def _repeats(places: Sequence[int]) -> bool:
    taken = bytearray(max(places) + 1)
    for place in places:
        taken[place] = 1
    return taken.count(1) < len(places)


def _has_numbered_rows(subject: Subject) -> bool:
    return bool((subject.setup.setup.get("corpus") or {}).get("numbered_rows"))


def _row_mismatch(a: Subject, b: Subject) -> str | None:
    if a.end != b.end:
        return f"it has {a.end:,} rows and {b.id} has {b.end:,}"
    if a.gold == b.gold:
        return None
    for row, (own, other) in enumerate(zip(a.gold, b.gold, strict=True), a.first):
        if own != other:
            return f"the gold label of its row {row} is {own!r}, and in {b.id} it is {other!r}"
    return None


def _join_spellings(subjects: Sequence[Subject]) -> None:
    """Give a label one spelling in all the subjects, unless one keeps its spellings apart."""
    from cyclotron_catalog.domain.labels import label_key

    if any(subject.setup.setup.get("exact_labels") for subject in subjects):
        return
    used = [set(filter(None, {*subject.gold, *subject.final})) for subject in subjects]
    spellings: dict[str, set[str]] = {}
    for label in set().union(*used):
        spellings.setdefault(label_key(label), set()).add(label)
    joined: dict[str | None, str] = {}
    for alike in spellings.values():
        if len(alike) > 1 and all(len(alike & own) < 2 for own in used):
            joined |= dict.fromkeys(alike, min(alike))
    if not joined:
        return
    for subject in subjects:
        subject.gold = [joined.get(label, label) for label in subject.gold]
        subject.final = [joined.get(label, label) for label in subject.final]
        subject.raw = [joined.get(label, label) for label in subject.raw]
        positive = subject.setup.positive_label
        subject.setup.positive_label = joined.get(positive, positive)
