"""Which cells of a file's decision columns are new decisions.

A master file is added again and again, and still holds what people have since corrected. So a
cell that repeats what its column has ever said of the story is no new decision.
"""

import shlex
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from cyclotron_catalog.domain.collections import (
    STORED_DECISIONS,
    Collection,
    ReviewLine,
    known_label,
)
from cyclotron_catalog.domain.labels import in_order, label_key
from cyclotron_catalog.domain.spreadsheets import unguarded
from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.index import collection_queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.collection_queries import LoggedDecision
from cyclotron_catalog.ingest.labels import MISSING_MARKS, joined, spellings
from cyclotron_catalog.trials.backlog import active_labels
from cyclotron_catalog.trials.reviews import warn_of_marks

Cells = dict[str, str]
"""What a row says in each decision column that is not blank."""


class ColumnDecisions:
    """Weighs a file's decisions against those that a collection has."""

    def __init__(
        self,
        index: Index,
        db: sqlite3.Connection,
        name: str,
        about: Collection,
        recordings: Sequence[str],
    ) -> None:
        """`about` has the new options, and `recordings` are linked once the file is added."""
        self._index = index
        self._about = about
        self._history: defaultdict[str, list[LoggedDecision]] = defaultdict(list)
        for logged in collection_queries.review_log(db, name):
            self._history[logged.story_id].append(logged)
        counts = collection_queries.state_counts(db, name)
        self._verdict_labels = [count.label for count in counts if count.state == "person"]
        self._known = [
            *filter(None, [about.none_label]),
            *about.labels,
            *collection_queries.revealed_labels(db, recordings),
            *filter(None, self._verdict_labels),
            *collection_queries.labels_given(db, name),
        ]

    def new_lines(self, cells: Mapping[str, Cells], *, added_before: bool) -> list[ReviewLine]:
        """The lines to record. What is passed over, or changes a decision, is warned of.

        stories.jsonl kept only the last word on a story. A file that was `added_before` has had
        its say on such a story, whatever that was.
        """
        label_of = self._labels(cell for said in cells.values() for cell in said.values())
        lines = []
        changed = []
        overruled = []
        outranked = []
        for story, said in cells.items():
            offered = [
                ReviewLine(story, label, column)
                for column, cell in said.items()
                if (label := label_of.get(cell))
            ]
            if not offered:
                continue
            history = self._history.get(story, [])
            new = [line for line in offered if not self._repeats(line, history, added_before)]
            current = [line for line in offered if line.column == self._about.decision_column]
            taken = (current or new or offered)[0]
            in_force = _in_force(history)
            differs = not self._same(taken.decision, in_force)
            if taken in new:
                lines.append(taken)
                if differs and in_force:
                    changed.append(story)
            elif differs:
                overruled.append(story)
            if any(line.decision != taken.decision for line in new):
                outranked.append(story)
        self._require_known({line.decision or "" for line in lines})

        self._warn(
            changed,
            "the file changes earlier decisions",
            "; `collection undo` takes all of its decisions back",
        )
        self._warn(
            overruled,
            "the file repeats decisions that were later changed or undone",
            "; the later word stands, and `collection review` of the file would bring them back",
        )
        self._warn(
            outranked,
            "two columns give different decisions in some rows",
            f"; a cell in {self._about.decision_column} wins, and then the earlier column by name",
        )
        return lines

    def _labels(self, cells: Iterable[str]) -> dict[str, str]:
        """The label of each cell. A mark for a missing value has none, unless it is a label."""
        written = list(cells)
        exact = self._about.exact_labels
        label_of = {}
        for cell in set(written):
            if label := known_label(unguarded(cell), self._known, exact=exact):
                label_of[cell] = label
        marks = MISSING_MARKS.intersection(written) - label_of.keys()
        warn_of_marks(self._index, marks)
        others = [cell for cell in written if cell not in label_of and cell not in marks]
        keys = set(map(label_key, set(others)))
        # These make `spellings` refuse a cell that may or may not be a known label.
        alike = [label for label in self._known if label_key(label) in keys]
        spelled = spellings([*others, *alike], exact=exact)
        for words in joined(others, spelled):
            self._index.warn(f"read the decisions {words}")
        return label_of | {cell: spelled[cell] for cell in set(others)}

    def _repeats(
        self, line: ReviewLine, history: Sequence[LoggedDecision], added_before: bool
    ) -> bool:
        for logged in history:
            stored = logged.review == STORED_DECISIONS
            if stored and added_before:
                return True
            same_column = stored or logged.column == line.column
            if same_column and self._same(line.decision, logged.decision):
                return True
        return False

    def _same(self, one: str | None, other: str | None) -> bool:
        if one == other:
            return True
        if one is None or other is None or self._about.exact_labels:
            return False
        return label_key(one) == label_key(other)

    def _require_known(self, labels: set[str]) -> None:
        """Refuse a new label, which is likely a slip and would make every story pending."""
        unknown = in_order(labels.difference(self._known))
        if not unknown or not self._verdict_labels:
            return
        active = active_labels(self._about, self._verdict_labels)
        wanted = active | dict.fromkeys(unknown, "")
        declared = [f"labels={shlex.quote(f'{name}={text}')}" for name, text in wanted.items()]
        hint = suggestion(unknown[0], dict.fromkeys(self._known)) or "."
        raise InputError(
            f"the collection has no label {' or '.join(map(repr, unknown[:5]))}{hint} "
            f"To take a new label, name all the active ones: `{' '.join(declared[:30])}`"
        )

    def _warn(self, stories: Sequence[str], what: str, remedy: str = "") -> None:
        if stories:
            self._index.warn(
                f"{what} ({len(stories)} in all), such as that of {stories[0]}{remedy}"
            )


def _in_force(history: Sequence[LoggedDecision]) -> str | None:
    standing = [logged.decision for logged in history if not logged.undone]
    return standing[-1] if standing else None
