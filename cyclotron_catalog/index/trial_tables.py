"""The tables of collections and of the ledger."""

from sqlalchemy import REAL, Column, ForeignKey, Index, Integer, Text, text

from cyclotron_catalog.index.tables import table


def _collection() -> Column[str]:
    return Column(
        "collection",
        Text,
        ForeignKey("collections.name", ondelete="CASCADE"),
        doc="The collection's name",
    )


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
)

collection_links = table(
    "collection_links",
    "The corpora whose recordings give a collection verdicts",
    ("collection", "corpus"),
    _collection(),
    Column("corpus", Text, doc="A corpus's id, or the hash of its file"),
)

collection_stories = table(
    "collection_stories",
    "A row for each story of a collection",
    ("collection", "story_id"),
    _collection(),
    Column("story_id", Text, doc="The story's id"),
    Column("title", Text, doc="The story's title, or the start of its text"),
    Column("decision", Text, doc="The value of the decision column; null is undecided"),
    Index(
        "decided_stories",
        "collection",
        "story_id",
        "decision",
        sqlite_where=text("decision IS NOT NULL"),
    ),
)

worker_settings = table(
    "worker_settings",
    "The saved configuration of each collection's worker",
    ("collection", "worker"),
    Column("collection", Text, doc="The collection's name"),
    Column("worker", Text, doc="The worker's name"),
    Column("settings", Text, nullable=False, doc="The configuration, as JSON"),
)

decision_log = table(
    "decision_log",
    "Every decision that the worker has made, superseded ones too",
    ("collection", "story_id", "batch"),
    Column("collection", Text, doc="The collection's name"),
    Column("story_id", Text, doc="The story's id"),
    Column("batch", Text, doc="The file that holds the decision; a later name is a later decision"),
    Column("label", Text, doc="The label given; null is an abstention"),
    Column("score", REAL, doc="The engine's score for its best answer"),
    Column(
        "stamp", Text, nullable=False, doc="A hash of the configuration and of the story's text"
    ),
    Column("fit", Text, doc="A hash of the verdicts that the engine learned from"),
    Column("run_id", Text, nullable=False, doc="The run in the ledger"),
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
