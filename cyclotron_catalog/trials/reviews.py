"""Recording people's decisions. Each change is a new file, so none is lost and branches merge."""

from __future__ import annotations

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

import msgspec

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.collections import (
    COLLECTION_SCHEMA,
    REVIEW_SCHEMA,
    Collection,
    ReviewHeader,
    ReviewLine,
    known_label,
)
from cyclotron_catalog.domain.labels import in_order
from cyclotron_catalog.domain.options import require_declared
from cyclotron_catalog.domain.spreadsheets import unguarded
from cyclotron_catalog.errors import InputError, RefusedError, suggestion
from cyclotron_catalog.index import collection_queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.ingest.labels import MISSING_MARKS
from cyclotron_catalog.ingest.tabular import key
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.store.files import Snapshot, StrPath, read_input
from cyclotron_catalog.trials import overview
from cyclotron_catalog.trials.backlog import (
    COLLECTION_FILES,
    described,
    known_collection,
    recordings_behind,
)
from cyclotron_catalog.trials.story_file import StoryFile, is_other_text

if TYPE_CHECKING:
    from cyclotron_catalog.index.session import Session


class ReviewOptions(TypedDict, total=False):
    """The options of `collection review`."""

    id_column: str | None
    decision_column: str | None
    """By default `decision` or the collection's own decision column, whichever is there."""
    label_provenance: str | None
    content: bytes | None
    """The file's bytes, where it is not on this disk. Its path then only names it."""


class Recorded(NamedTuple):
    """What a review or an undo did."""

    collection: str
    review: str | None
    """The name of its file. None if there was nothing to record."""
    decisions: dict[str, int]
    """How many were given or taken back, by label."""
    changed: int
    """Stories that had another verdict before."""
    waiting: int
    """Stories that are in the queue afterwards."""


class _Draft(NamedTuple):
    header: ReviewHeader
    lines: list[ReviewLine]
    labels: list[str]
    changed: int = 0


def review(index: Index, name: str, file: StrPath, **options: Unpack[ReviewOptions]) -> Recorded:
    """Record the decisions in a file, and nothing else. An unknown label or id refuses it whole."""
    require_declared(options, ReviewOptions)
    path = Path(os.path.expanduser(file))
    data = options.get("content")
    if data is None:
        data = read_input(path)
    about = trial_files.read_collection(Snapshot(index.root), known_collection(index.root, name))
    named = options.get("decision_column")
    source = StoryFile(path, data, about, options.get("id_column"), named, only_decisions=True)
    column = _decision_column(source, about, named)

    def draft(db: sqlite3.Connection, about: Collection) -> _Draft:
        def text_of(story: str) -> dict[str, str]:
            return overview.find_story(db, name, story).fields

        choices = _choices(db, about, name)
        verdicts = collection_queries.verdicts(db, name)
        labels: dict[str, str | None] = {}
        lines = []
        changed = 0
        rows = list(source.rows(collection_queries.story_ids(db, name), text_of, new=False))
        for line, story, row in rows:
            cell = row.get(column)
            if cell and cell not in labels:
                labels[cell] = _label(db, about, name, choices, unguarded(cell))
                if labels[cell] is None and cell not in MISSING_MARKS:
                    raise source.sheet.error(line, _unknown_label(cell, choices))
            if cell and (label := labels[cell]):
                lines.append(ReviewLine(story, label))
                if story in verdicts and label != (verdicts[story] or about.none_label):
                    changed += 1
        warn_of_marks(index, [cell for cell, label in labels.items() if label is None])
        if lines and all(is_other_text(text_of(story), row) for _, story, row in rows):
            index.warn(
                f"no row of {path.name} has the text of its story in {name}; if the file is of "
                "another collection, `collection undo` takes its decisions back"
            )
        heading = header("review", file=path.name, label_provenance=options.get("label_provenance"))
        return _Draft(heading, lines, [line.decision or "" for line in lines], changed)

    return _record(index, name, "collection review", draft)


def _decision_column(source: StoryFile, about: Collection, given: str | None) -> str:
    """The one column of the file that can hold its decisions."""
    found = source.among([key(given)] if given else ["decision", *about.decision_columns])
    if not found:
        raise InputError(
            f"{source.path} has no column 'decision'; "
            "give its decisions that heading, or use `collection review decision_column=NAME`"
        )
    if source.is_own_output:  # people may have left its `decision` blank, and added their own
        found = [column for column in found if source.is_filled(column)] or found[:1]
    if len(found) > 1:
        raise InputError(
            f"the columns {' and '.join(found)} of {source.path} may each hold the decisions; "
            "keep one, or use `collection review decision_column=NAME`"
        )
    return found[0]


def decide(index: Index, name: str, story: str, label: str, *, source: str = "python") -> Recorded:
    """Record one person's decision on one story."""

    def draft(db: sqlite3.Connection, about: Collection) -> _Draft:
        before = overview.find_story(db, name, story)
        choices = _choices(db, about, name)
        known = _label(db, about, name, choices, label)
        if known is None:
            raise InputError(_unknown_label(label, choices))
        changed = before.state == "person" and known != (before.label or about.none_label)
        return _Draft(header(source), [ReviewLine(story, known)], [known], int(changed))

    return _record(index, name, "a decision on", draft)


def undo(
    index: Index, name: str, review: str | None = None, *, story: str | None = None
) -> Recorded:
    """Take back a review, by default the latest, or else the decision in force on one `story`.

    Whatever each decision superseded is in force again. The undo is itself a new file.
    """
    if review is not None and story is not None:
        raise InputError("name either a review or `story=ID` to take back, and not both")

    def draft(db: sqlite3.Connection, _: Collection) -> _Draft:
        if story is None:
            named = review or collection_queries.last_review(db, name) or ""
            taken = collection_queries.decisions_of(db, name, named.removesuffix(".jsonl"))
            place = f"in the review {review!r} of {name}" if review else f"in the reviews of {name}"
        else:
            overview.find_story(db, name, story)
            in_force = collection_queries.in_force(db, name, story)
            taken = [in_force] if in_force else []
            place = f"on {story!r} that people gave in {name}"
        if not taken:
            raise RefusedError(f"there is no decision {place} to take back")
        lines = [ReviewLine(logged.story_id, undoes=logged.review) for logged in taken]
        return _Draft(header("undo"), lines, [logged.decision for logged in taken])

    return _record(index, name, "collection undo", draft)


def header(
    source: str,
    *,
    file: str | None = None,
    label_provenance: str | None = None,
    file_hashes: Iterable[str] = (),
) -> ReviewHeader:
    """The first line of a review that is recorded now."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    if file is not None:
        file = file.encode(errors="replace").decode()  # a file's name need not be Unicode
    return ReviewHeader(REVIEW_SCHEMA, now, source, file, label_provenance, sorted(file_hashes))


def collection_data(about: Collection) -> bytes:
    """collection.json, in today's version."""
    current = msgspec.structs.replace(about, schema=COLLECTION_SCHEMA)
    return encoding.pretty(msgspec.to_builtins(current))


def warn_of_marks(index: Index, marks: Iterable[str]) -> None:
    for mark in sorted(marks):
        index.warn(
            f"the decision {mark} is read as undecided; "
            "if it is not, declare it with `collection add labels=` or `collection add none_label=`"
        )


def _record(
    index: Index, name: str, purpose: str, draft: Callable[[sqlite3.Connection, Collection], _Draft]
) -> Recorded:
    """Write the review that `draft` makes, under the lock and with the collection fresh."""

    def work(session: Session) -> Recorded:
        session.refresh(Scope(folders=recordings_behind(session.db, [name])))
        about = described(session.db, index.root, name)
        drafted = draft(session.db, about)
        written = None
        if drafted.lines:
            written = trial_files.next_review(index.root, name)
            data = trial_files.review_data(drafted.header, drafted.lines)
            changes = {trial_files.review_path(name, written): data}
            if about.schema != COLLECTION_SCHEMA:
                changes[trial_files.path_of(name, layout.COLLECTION)] = collection_data(about)
            session.commit(changes)
        counts = Counter(drafted.labels)
        by_label = {label: counts[label] for label in in_order(counts)}
        waiting = collection_queries.waiting(session.db, name)
        return Recorded(name, written, by_label, drafted.changed, waiting)

    return index.write(f"{purpose} {name}", COLLECTION_FILES, work)


def _choices(db: sqlite3.Connection, about: Collection, name: str) -> list[str]:
    return list(overview.choices(about, collection_queries.state_counts(db, name)))


def _label(
    db: sqlite3.Connection, about: Collection, name: str, choices: Sequence[str], spelling: str
) -> str | None:
    """The label that a spelling stands for. Undeclared, a label outlives its last verdict."""
    label = known_label(spelling, choices, exact=about.exact_labels)
    if label or about.labels:
        return label
    superseded = collection_queries.labels_given(db, name)
    return known_label(spelling, superseded, exact=about.exact_labels)


def _unknown_label(cell: str, choices: Sequence[str]) -> str:
    declaring = "`collection add labels=NAME=DESCRIPTION` declares labels"
    listed = f"the labels are {', '.join(choices)}, and {declaring}" if choices else declaring
    return f"{cell!r} is not a label of the collection{suggestion(cell, choices, listed)}"
