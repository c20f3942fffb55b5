"""One recording as an analysis sees it: the chosen cycles, with the gold labels that may be used."""

import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from typing import Any

from cyclotron_catalog.domain.metrics import Confusion, count_right
from cyclotron_catalog.domain.names import FIXTURE, LABELS, Document
from cyclotron_catalog.domain.statistics import Rate, rate
from cyclotron_catalog.errors import InputError, RefusedError, bullets
from cyclotron_catalog.index import queries

Cycles = tuple[int | None, int | None]
"""The first and last cycle, both included. None is the run's own start or end."""


def parse_cycles(text: str) -> Cycles:
    ends = [end.strip() for end in text.replace("-", ":", ":" not in text).split(":")]
    if len(ends) != 2 or not all(end.isdecimal() and len(end) < 16 for end in ends if end):
        raise InputError(f"{text!r} is not a range of cycles; write FIRST:LAST, as in 201:400")
    first, last = (int(end) if end else None for end in ends)
    return first, last


class Setup:
    """What a recording says about itself. `summary` is its row of `recording_summary`."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        joined = "SELECT * FROM recording_summary JOIN setups ON recording_id = id WHERE id = ?"
        found = queries.select(db, joined, name)
        if not found:
            raise RefusedError(
                bullets(
                    f"cannot use {name}", queries.problems(db, unit=name).values() or ["it is gone"]
                )
            )
        self.id, self.summary = name, found[0]
        self.setup: Document = json.loads(self.summary["setup"])
        self.benchmark: Document = json.loads(self.summary["benchmark"] or "{}")
        self.positive_label: str | None = self.setup.get("positive_label", LABELS[0])


class Subject(Setup):
    """The columns `n`, `story_ids`, `gold`, `final` and `raw` run in parallel, in the order of the cycles."""

    def __init__(
        self,
        db: sqlite3.Connection,
        name: str,
        cycles: Cycles | str | None,
        warn: Callable[[str], None],
    ) -> None:
        super().__init__(db, name)
        problems = queries.problems(db, unit=name)
        (end,) = db.execute(
            "SELECT max(n) FROM predictions WHERE recording_id = ?", (name,)
        ).fetchone()
        if end is None:
            raise RefusedError(
                bullets(
                    f"cannot use the predictions of {name}", problems.values() or ["it has none"]
                )
            )
        if fixture_problem := problems.get(f"{name}/{FIXTURE}"):
            warn(fixture_problem)
        first, last = parse_cycles(cycles) if isinstance(cycles, str) else cycles or (None, None)
        self.first, self.last = 1 if first is None else first, end if last is None else last
        if not 1 <= self.first <= self.last <= end:
            raise InputError(
                f"cycles {self.first}:{self.last} are not within {name}, which has cycles 1:{end}"
            )
        held = (name, self.first, self.last)
        rows = db.execute(
            "SELECT n, story_id, gold, final_label, raw_label FROM predictions"
            " WHERE recording_id = ? AND n BETWEEN ? AND ? ORDER BY n",
            held,
        ).fetchall()
        columns: list[Sequence[Any]] = list(zip(*rows, strict=True)) or [()] * 5
        self.n, self.story_ids, self.gold, self.final, self.raw = columns
        self.windows = queries.select(
            db,
            "SELECT first_cycle, last_cycle, accuracy, raw_accuracy, majority_baseline FROM windows"
            " WHERE recording_id = ? AND first_cycle >= ? AND last_cycle <= ? ORDER BY first_cycle",
            *held,
        )

    @property
    def revealed_only(self) -> bool:
        return None in self.gold

    def confusion(self, side: str) -> Confusion[str]:
        """A missing final decision is an abstention, and wrong. A missing raw answer was never asked for."""
        pairs = zip(self.gold, self.final if side == "final" else self.raw, strict=True)
        return Confusion(
            pair
            for pair in pairs
            if pair[0] is not None and (side == "final" or pair[1] is not None)
        )

    def accuracy(self, final: Confusion[str]) -> Rate | None:
        """Over every story. Under selective review only the windows know it, so it needs whole windows."""
        if not self.revealed_only:
            return rate(final.right, final.n)
        sized = [(w["accuracy"], w["last_cycle"] - w["first_cycle"] + 1) for w in self.windows]
        right = count_right(sized) if sum(size for _, size in sized) == len(self.n) else None
        return None if right is None else rate(right, len(self.n))


def reveal_all(subjects: Sequence[Subject], corpus: str | os.PathLike[str]) -> None:
    """Take every gold label from the corpus file, which must be the one that each recording names."""
    from pathlib import Path

    from cyclotron_catalog.ingest.runs.corpus import read_corpus

    for subject in subjects:
        if subject.summary["kind"] == "imported":
            raise RefusedError(
                f"{subject.id} is imported, so it has no corpus; import it again with every gold label"
            )
        if not subject.summary["corpus_sha256"] or None in subject.story_ids:
            raise RefusedError(
                f"{subject.id} lacks its corpus hash or story ids; run `upgrade {subject.id}`"
            )
    stories = read_corpus(
        Path(corpus), {subject.id: subject.summary["corpus_sha256"] for subject in subjects}
    )
    for subject in subjects:
        for story_id, revealed in zip(subject.story_ids, subject.gold, strict=True):
            if story_id not in stories or revealed not in (None, stories[story_id].gold):
                raise RefusedError(
                    f"{subject.id} and the corpus conflict on the gold label of {story_id}"
                )
        subject.gold = [stories[story_id].gold for story_id in subject.story_ids]
