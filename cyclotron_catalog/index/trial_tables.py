"""The tables of collections and of the ledger."""

from sqlalchemy import (
    REAL,
    Column,
    ForeignKey,
    Index,
    Integer,
    PrimaryKeyConstraint,
    Table,
    Text,
    text,
)

from cyclotron_catalog.index.tables import metadata, table


def _collection(*, owned: bool) -> Column[str]:
    """An `owned` row goes when collection.json does. The others have files of their own."""
    keys = [ForeignKey("collections.name", ondelete="CASCADE")] if owned else []
    return Column("collection", Text, *keys, doc="The collection's name")


def _story_id() -> Column[str]:
    return Column("story_id", Text, doc="The story's id")


collections = table(
    "collections",
    "A row for each collection of stories",
    ("name",),
    Column("name", Text, doc="The collection's name"),
    Column("stories", Integer, nullable=False, doc="Stories in it"),
    Column(
        "labels", Text, nullable=False, doc="The declared labels with their descriptions, as JSON"
    ),
    Column("none_label", Text, doc="The decision that says that no label applies"),
    Column("label_provenance", Text, doc="Where the decision column's labels came from"),
    Column("exact_labels", Integer, doc="1 if labels that differ only in case are kept apart"),
    Column("basis", Text, doc="The recordings and settings that its standings rest on, as JSON"),
)

collection_links = table(
    "collection_links",
    "The corpora that collection.json links; `reviews.file_hashes` has the others",
    ("collection", "corpus"),
    _collection(owned=True),
    Column("corpus", Text, doc="A corpus's id, or the hash of its file"),
)

# It keeps its rowid, as its rows are long.
story_texts = Table(
    "story_texts",
    metadata,
    _collection(owned=True),
    _story_id(),
    Column("position", Integer, nullable=False, doc="Its place in stories.jsonl, from 1"),
    Column("fields", Text, nullable=False, doc="Its text by column, as a JSON object"),
    PrimaryKeyConstraint("collection", "story_id"),
    Index("stories_in_order", "collection", "position"),
    info={"doc": "The whole text of each story of a collection"},
)

reviews = table(
    "reviews",
    "A row for each file of people's decisions",
    ("collection", "review"),
    _collection(owned=False),
    Column("review", Text, doc="The file's name without .jsonl; a later name is a later review"),
    Column("at", Text, doc="When it was recorded, in UTC; null for those in stories.jsonl"),
    Column("source", Text, nullable=False, doc="add, review, panel, python or undo"),
    Column("file", Text, doc="The name of the file that the decisions were read from"),
    Column("label_provenance", Text, doc="Where they came from; null means the collection's"),
    Column("file_hashes", Text, doc="The hashes of the added file, as JSON"),
)

review_lines = table(
    "review_lines",
    "A row for each line of a review, which gives a decision or takes one back",
    ("collection", "story_id", "review"),
    _collection(owned=False),
    _story_id(),
    Column("review", Text, doc="The review that holds it"),
    Column("decision", Text, doc="The label, or the collection's none_label"),
    Column("column_name", Text, doc="The column that `collection add` read it from"),
    Column("undoes", Text, doc="The review whose decision on this story is taken back"),
    Index("lines_by_review", "collection", "review"),
)

revealed_labels = table(
    "revealed_labels",
    "The label that the latest linked recording revealed of each story of a collection",
    ("collection", "story_id"),
    _collection(owned=True),
    _story_id(),
    Column("label", Text, nullable=False, doc="The revealed label"),
    Column("recording_id", Text, nullable=False, doc="The recording that revealed it"),
    Column("precedence", Text, nullable=False, doc="When that was added; the greatest wins"),
    Column("conflict", Integer, nullable=False, doc="1 if another recording revealed another"),
    Column("chosen", Integer, nullable=False, doc="1 if only selective review revealed it"),
)

standings = table(
    "standings",
    "Where each story of a collection stands. One that the worker has yet to reach has no row",
    ("collection", "story_id"),
    _collection(owned=True),
    _story_id(),
    Column("state", Text, nullable=False, doc="person or worker, for who decided it; or waiting"),
    Column("label", Text, doc="Its label; null while it waits, or if no label applies"),
    Column("score", REAL, doc="The engine's score, unless a person decided it"),
    Column("review", Text, doc="The review that gives the verdict"),
    Column("recording_id", Text, doc="The recording that gives the verdict, if no review does"),
    Column("conflict", Integer, doc="1 if a recording revealed another label than the verdict"),
    Index("standings_by_state", "collection", "state", "label", "score"),
)

worker_settings = table(
    "worker_settings",
    "The saved configuration of each collection's worker",
    ("collection", "worker"),
    _collection(owned=False),
    Column("worker", Text, doc="The worker's name"),
    Column("settings", Text, nullable=False, doc="The configuration, as JSON"),
)

decision_log = table(
    "decision_log",
    "Every decision that the worker has made, superseded ones too",
    ("collection", "story_id", "precedence"),
    _collection(owned=False),
    _story_id(),
    Column("batch", Text, nullable=False, doc="The file that holds the decision"),
    Column("label", Text, doc="The label given; null is an abstention"),
    Column("score", REAL, doc="The engine's score for its best answer"),
    Column(
        "stamp", Text, nullable=False, doc="A hash of the configuration and of the story's text"
    ),
    Column("fit", Text, doc="A hash of the verdicts that the engine learned from"),
    Column("run_id", Text, nullable=False, doc="The run in the ledger"),
    Column("guess", Text, doc="The engine's best answer, even where it abstained"),
    Column("precedence", Text, doc="The batch with its run's time; the greatest is the latest"),
)

ledger = table(
    "ledger",
    "A row for each trial and each worker run",
    ("id",),
    Column("id", Text, doc="A UTC timestamp and a random suffix"),
    Column("worker", Text, nullable=False, doc="The worker's name"),
    Column("collection", Text, nullable=False, doc="The collection's name"),
    Column("trial", Integer, nullable=False, doc="1 for a trial, which writes no decisions"),
    Column("trigger", Text, nullable=False, doc="Who asked: cli, api or python"),
    Column(
        "status",
        Text,
        nullable=False,
        doc="queued, running, succeeded, failed, cancelled or interrupted",
    ),
    Column("created_at", Text, nullable=False, doc="When it was queued, in UTC"),
    Column("started_at", Text, doc="When it was claimed"),
    Column("finished_at", Text, doc="When it ended"),
    Column("duration_ms", Integer, doc="From start to end, with loading"),
    Column("done", Integer, nullable=False, doc="Stories answered so far"),
    Column("total", Integer, doc="Stories to answer"),
    Column("error", Text, doc="Why it failed"),
    Column("error_fingerprint", Text, doc="Equal for failures of one kind"),
    Column("cancel_requested", Integer, nullable=False, doc="1 once someone asked it to stop"),
    Column("lease_expires", REAL, doc="When a running row counts as abandoned, in Unix time"),
    Column("request", Text, nullable=False, doc="What was asked, as JSON"),
    Column("result", Text, doc="What came of it, as JSON"),
    Index(
        "one_live_run",
        "worker",
        "collection",
        unique=True,
        sqlite_where=text("status IN ('queued', 'running')"),
    ),
)
