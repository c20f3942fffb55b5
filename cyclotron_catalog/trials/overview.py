"""What people see of a collection: its counts, its queue, and each story's label."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple, TypedDict, Unpack

from cyclotron_catalog.domain import showing
from cyclotron_catalog.domain.collections import Collection
from cyclotron_catalog.domain.labels import in_order
from cyclotron_catalog.domain.options import require_declared
from cyclotron_catalog.errors import InputError, NotFoundError, suggestion
from cyclotron_catalog.index import collection_queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.collection_queries import Standing, StateCount
from cyclotron_catalog.store import layout
from cyclotron_catalog.trials.backlog import (
    active_labels,
    by_provenance,
    described,
    read_collections,
)

QUEUE_COLUMNS = ("guess", "score", "decision")
LABELLED_COLUMNS = ("label", "decided_by", "score")
DECIDERS = ("person", "worker")


class DecisionsOptions(TypedDict, total=False):
    """Which of a collection's decisions to list."""

    label: str | None
    decided_by: str | None
    """`person` or `worker`. With `label` it chooses one group, which comes least sure first."""
    limit: int | None
    skip: int


class QueueHeadOptions(TypedDict, total=False):
    """Which story to decide, if not the first in the queue."""

    story: str | None
    skip: int
    unreached: bool
    """Take a story that the worker has yet to reach, as a new collection must to get verdicts."""


class LabelTally(TypedDict):
    """How many stories have a label, by who gave it."""

    label: str
    person: int
    worker: int


class CollectionSummary(TypedDict):
    """A row of `collection list`."""

    name: str
    stories: int
    verdicts: int
    conflicts: int
    outside_labels: int
    labels: list[str]
    review_queue: int
    last_run: str | None
    provenance: dict[str, int]
    counts: list[LabelTally]
    unreached: int
    """Stories that neither a person nor the worker has decided, and that are not in the queue."""


class StorySheet(NamedTuple):
    """Stories with their whole text, as the queue and the decisions are printed."""

    columns: list[str]
    rows: list[dict[str, str | float | None]]

    def __repr__(self) -> str:
        return showing.brief(self, f"{len(self.rows):,} rows of {', '.join(self.columns)}")

    def __str__(self) -> str:
        return showing.plain_text(self)

    def _repr_markdown_(self) -> str:
        return showing.markdown(self)


class LastReview(NamedTuple):
    """The latest review that can be undone, other than one from `collection add`."""

    review: str
    decisions: int
    story_id: str | None = None
    """This and the next two are given if it decided only one story."""
    title: str | None = None
    decision: str | None = None


class QueueHead(NamedTuple):
    """All that a person needs to decide one story."""

    story: Standing | None
    """None if there is no story left."""
    waiting: int
    unreached: int
    choices: dict[str, str]
    """The decisions that may be given, with their descriptions."""
    last: LastReview | None


def collections(index: Index, name: str | None = None) -> list[CollectionSummary]:
    """A summary of each readable collection, or of the one named."""

    def summaries(db: sqlite3.Connection) -> list[CollectionSummary]:
        return [
            _summary(db, described(db, index.root, found), found, stories)
            for found, stories in collection_queries.story_counts(db).items()
            if name in (None, found)
        ]

    return read_collections(index, name, summaries, [layout.LEDGER])


def _summary(
    db: sqlite3.Connection, about: Collection, name: str, stories: int
) -> CollectionSummary:
    counts = collection_queries.state_counts(db, name)
    groups = collection_queries.verdict_groups(db, name)
    labels = active_labels(about, (group.label for group in groups))
    outside = [group for group in groups if group.label and group.label not in labels]
    return CollectionSummary(
        name=name,
        stories=stories,
        verdicts=sum(group.stories for group in groups),
        conflicts=sum(group.conflicts for group in groups),
        outside_labels=sum(group.stories for group in outside),
        labels=list(labels),
        review_queue=_waiting(counts),
        last_run=collection_queries.last_worker_run(db, name),
        provenance=by_provenance(groups),
        counts=_tallies(about, counts),
        unreached=_unreached(stories, counts),
    )


def _waiting(counts: Sequence[StateCount]) -> int:
    return sum(count.stories for count in counts if count.state == "waiting")


def _unreached(stories: int, counts: Sequence[StateCount]) -> int:
    return stories - sum(count.stories for count in counts)


def _tallies(about: Collection, counts: Sequence[StateCount]) -> list[LabelTally]:
    given = {
        (count.state, count.label or about.none_label): count.stories
        for count in counts
        if count.state in DECIDERS
    }
    labels = {*about.labels, *(label for _, label in given if label)}
    return [
        LabelTally(
            label=label,
            person=given.get(("person", label), 0),
            worker=given.get(("worker", label), 0),
        )
        for label in in_order(labels)
    ]


def choices(about: Collection, counts: Sequence[StateCount]) -> dict[str, str]:
    """The decisions that a person may give, with their descriptions.

    Until labels are declared the worker's count too, since a replay brings its own.
    """
    labels = active_labels(about, (count.label for count in counts))
    if about.none_label:
        return labels | {about.none_label: "No label applies"}
    return labels


def queue(index: Index, name: str, *, limit: int | None = None) -> StorySheet:
    """The stories that wait for people, least sure first, each with an empty `decision`."""
    _check_page(limit, 0)

    def sheet(db: sqlite3.Connection) -> StorySheet:
        about = described(db, index.root, name)
        stories = collection_queries.least_sure(db, name, "waiting", None, limit, 0)
        cells = [(story.guess, story.score, None) for story in stories]
        return _sheet(about, stories, QUEUE_COLUMNS, cells)

    return read_collections(index, name, sheet)


def decisions(index: Index, name: str, **options: Unpack[DecisionsOptions]) -> StorySheet:
    """Each story with its label and who gave it, in the collection's order."""
    require_declared(options, DecisionsOptions)
    label = options.get("label")
    decided_by = options.get("decided_by")
    limit = options.get("limit")
    skip = options.get("skip", 0)
    _check_page(limit, skip)
    if (label or decided_by) and not (label and decided_by in DECIDERS):
        raise InputError("a group takes both a label and who gave it: person or worker")

    def sheet(db: sqlite3.Connection) -> StorySheet:
        about = described(db, index.root, name)
        if decided_by:
            stored = None if (decided_by, label) == ("person", about.none_label) else label
            stories = collection_queries.least_sure(db, name, decided_by, stored, limit, skip)
        else:
            stories = collection_queries.standings(db, name, limit, skip)
        cells = [_labelled(about, story) for story in stories]
        return _sheet(about, stories, LABELLED_COLUMNS, cells)

    return read_collections(index, name, sheet)


def _check_page(limit: int | None, skip: int) -> None:
    if not (0 <= skip < 2**62 and 0 <= (limit or 0) < 2**62):
        raise InputError("the number of stories to show or to skip is below 0, or far too large")


def _labelled(about: Collection, story: Standing) -> tuple[str | None, str | None, float | None]:
    if story.state in DECIDERS:
        return story.label or about.none_label, story.state, story.score
    return None, None, None


def _sheet(
    about: Collection,
    stories: Sequence[Standing],
    own_columns: Sequence[str],
    own_cells: Sequence[Sequence[str | float | None]],
) -> StorySheet:
    """The stories' text between the id and our own columns, whose names never change."""
    taken = {"id", *QUEUE_COLUMNS, *LABELLED_COLUMNS}
    headings = [f"story.{column}" if column in taken else column for column in about.columns]
    columns = ["id", *headings, *own_columns]
    rows = []
    for story, cells in zip(stories, own_cells, strict=True):
        texts = map(story.fields.get, about.columns)
        rows.append(dict(zip(columns, [story.id, *texts, *cells], strict=True)))
    return StorySheet(columns, rows)


def queue_head(index: Index, name: str, **options: Unpack[QueueHeadOptions]) -> QueueHead:
    """The story that is next in the queue, after `skip` of them, or else the `story` named."""
    require_declared(options, QueueHeadOptions)
    story = options.get("story")
    skip = options.get("skip", 0)
    _check_page(None, skip)

    def head(db: sqlite3.Connection) -> QueueHead:
        about = described(db, index.root, name)
        counts = collection_queries.state_counts(db, name)
        left = _unreached(collection_queries.story_counts(db)[name], counts)
        shown: Standing | None
        if story is not None:
            shown = find_story(db, name, story)
        elif options.get("unreached"):
            shown = collection_queries.unreached(db, name, skip) if skip < left else None
        else:
            waiting = collection_queries.least_sure(db, name, "waiting", None, 1, skip)
            shown = waiting[0] if waiting else None
        if shown and shown.state == "person":
            shown = shown._replace(label=shown.label or about.none_label)
        return QueueHead(
            story=shown,
            waiting=_waiting(counts),
            unreached=left,
            choices=choices(about, counts),
            last=_last_review(db, name),
        )

    return read_collections(index, name, head)


def _last_review(db: sqlite3.Connection, name: str) -> LastReview | None:
    review = collection_queries.last_review(db, name, additions=False)
    if review is None:
        return None
    count = collection_queries.review_length(db, name, review)
    if count > 1:
        return LastReview(review, count)
    (logged,) = collection_queries.decisions_of(db, name, review)
    story = collection_queries.standing(db, name, logged.story_id)
    if story is None:
        return LastReview(review, count)
    return LastReview(review, count, story.id, story.fields.get("title"), logged.decision)


def find_story(db: sqlite3.Connection, name: str, story: str) -> Standing:
    """The story of this id, or an error that names the nearest."""
    if found := collection_queries.standing(db, name, story):
        return found
    hint = suggestion(story, collection_queries.story_ids(db, name))
    raise NotFoundError(f"{name} has no story {story!r}{hint}")
