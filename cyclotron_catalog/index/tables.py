"""The tables of recordings, declared once.

Only Alembic creates them. `schema` prints each column's `doc` and each table's `info["doc"]`.
"""

from typing import Any

from sqlalchemy import (
    REAL,
    Column,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    Text,
    text,
)

metadata = MetaData()

NO_AVERAGE = "Cannot be averaged"


def table(name: str, doc: str, key: tuple[str, ...], *columns: Column[Any] | Index) -> Table:
    """A table stored in the order of its `key`, so that the rows of one recording lie together."""
    return Table(
        name,
        metadata,
        *columns,
        PrimaryKeyConstraint(*key),
        info={"doc": doc},
        sqlite_with_rowid=False,
    )


def _recording_id() -> Column[str]:
    return Column(
        "recording_id",
        Text,
        ForeignKey("recordings.id", ondelete="CASCADE"),
        doc="The recording's id",
    )


recordings = table(
    "recordings",
    "A row for each readable recording",
    ("id",),
    Column("id", Text, doc="The recording's id, which is its folder's name"),
    Column("status", Text, nullable=False, doc="draft, published or retired"),
    Column(
        "featured",
        Integer,
        nullable=False,
        doc="1 for the featured recording; 0 for all while two published ones claim it",
    ),
    Column(
        "claims_featured", Integer, nullable=False, doc="1 if the file says that it is featured"
    ),
    Column("title", Text, doc="Title"),
    Column("summary", Text, doc="Summary"),
    Column("created", Text, doc="The date on which it was added, as YYYY-MM-DD"),
    Column("kind", Text, nullable=False, doc="run or imported"),
    Column("decision_model", Text, doc="The decision model's name"),
    Column("decision_provider", Text, doc="The decision model's provider"),
    Column("decision_revision", Text, doc="The decision model's revision"),
    Column("optimizer_model", Text, doc="The model that rewrites the rubric"),
    Column("starting_rubric", Text, doc="blank, curated or custom"),
    Column("engine_commit", Text, doc="The commit of the engine that made the run"),
    Column("corpus_id", Text, doc="The corpus's name"),
    Column("corpus_sha256", Text, doc="The corpus file's hash"),
    Column("benchmark_id", Text, doc="Shared by recordings that differ only in the decision model"),
    Column("replicate_of", Text, doc="The set of replicates that it belongs to"),
    Column("window_size", Integer, doc="Cycles in a full window"),
    Column("review_policy", Text, doc="Which stories were reviewed; all is every one"),
    Column("stories_reviewed", Integer, doc="Stories whose label was revealed"),
    Column("stories_total", Integer, doc="Stories recorded"),
    Column(
        "accuracy",
        REAL,
        doc="Final decisions, over every story; in an import, each that has a gold label",
    ),
    Column(
        "final_window_accuracy",
        REAL,
        doc="Final decisions, over every story of the last full window",
    ),
    Column(
        "final_window_baseline", REAL, doc="The commonest label's share of the last full window"
    ),
    Column("post_warm_up_accuracy", REAL, doc="The mean of the full windows after the first"),
    Column("revealed_accuracy", REAL, doc="Final decisions, over revealed stories only"),
    Column("revealed_raw_accuracy", REAL, doc="Raw answers, over revealed stories only"),
    Column("first_rubric_cycle", Integer, doc="The cycle at which a rubric was first activated"),
    Column("usd_total", REAL, doc="The whole run's cost in US dollars"),
    Column(
        "cost_estimated",
        Integer,
        nullable=False,
        doc="1 if the cost rests on a guessed price or unknown usage",
    ),
    Column("objective", Text, doc="What the optimizer selects rubrics for, such as accuracy"),
    Column("decision_usd", REAL, doc="The decision model's part of the cost"),
    Column("optimizer_usd", REAL, doc="The optimizer's part of the cost"),
    Column("seconds", REAL, doc="The run's wall-clock time"),
    Column("setup_key", Text, doc="Shared by the runs of one setup"),
    Column(
        "facts_sha256",
        Text,
        doc="A hash of recording.json without its description and status",
    ),
    Index("one_featured_recording", "featured", unique=True, sqlite_where=text("featured = 1")),
    Index("featured_claims", "claims_featured", sqlite_where=text("claims_featured = 1")),
    Index("recordings_by_benchmark", "benchmark_id"),
    Index("recordings_by_replicate_set", "replicate_of"),
)

setups = Table(
    "setups",
    metadata,
    _recording_id(),
    Column("setup", Text, nullable=False, doc="The setup block of recording.json, as JSON"),
    Column("benchmark", Text, doc="The benchmark block of recording.json, as JSON"),
    Column("label_provenance", Text, doc="Where the gold labels came from"),
    Column(
        "settings",
        Text,
        doc="The protocol's other settings, as JSON; null if they were never kept",
    ),
    Column("run_key", Text, doc="Shared by recordings of one and the same run"),
    Column("added_at", Text, doc="When it was added, in UTC; null in an older recording"),
    Column("positive_label", Text, doc="The label whose precision and recall are given"),
    Column("predictions_sha256", Text, doc="The hash of predictions.jsonl"),
    PrimaryKeyConstraint("recording_id"),
    info={"doc": "The long fields of each recording, for json_extract"},
)

search_texts = table(
    "search_texts",
    "What a search of the recordings looks in",
    ("recording_id",),
    _recording_id(),
    Column("text", Text, nullable=False, doc="Id, title, summary, notices and tags, case-folded"),
)

notices = table(
    "notices",
    "A row for each 'what to notice' bullet",
    ("recording_id", "position"),
    _recording_id(),
    Column("position", Integer, doc="From 1"),
    Column("notice", Text, nullable=False, doc="The bullet"),
)

tags = table(
    "tags",
    "A row for each tag of a recording",
    ("recording_id", "tag"),
    _recording_id(),
    Column("tag", Text, doc="The tag"),
    Index("tags_by_tag", "tag"),
)

windows = table(
    "windows",
    "A row for each window. Its figures score every story, revealed or not",
    ("recording_id", "window"),
    _recording_id(),
    Column("window", Integer, doc="From 1"),
    Column("first_cycle", Integer, nullable=False, doc="The window's first cycle"),
    Column("last_cycle", Integer, nullable=False, doc="The window's last cycle"),
    Column("accuracy", REAL, doc="Final decisions"),
    Column("raw_accuracy", REAL, doc="Raw answers"),
    Column("majority_baseline", REAL, doc="The commonest label's share"),
    Column("brier", REAL, doc="Brier score of the final probabilities, from 0 to 2"),
    Column("raw_brier", REAL, doc="Brier score of the raw probabilities"),
    Column("ece", REAL, doc=f"Calibration error of the final confidence. {NO_AVERAGE}"),
    Column("raw_ece", REAL, doc=f"Calibration error of the raw confidence. {NO_AVERAGE}"),
    Column("revealed", Integer, doc="Stories whose label was revealed"),
    Column("usd", REAL, doc="The window's cost in US dollars"),
    Column("seconds", REAL, doc="The window's wall-clock time"),
    Column("mean_confidence", REAL, doc="The mean probability of the final decisions"),
    Column("decision_usd", REAL, doc="The decision model's part of the cost"),
    Column("optimizer_usd", REAL, doc="The optimizer's part of the cost"),
    Column("decision_calls", Integer, doc="Calls to the decision model"),
    Column("optimizer_calls", Integer, doc="Calls to the optimizer"),
    Column("caught", Integer, doc="Wrong final decisions that were reviewed; null for an import"),
    Column("slipped", Integer, doc="Wrong final decisions that were not reviewed"),
)

window_classes = table(
    "window_classes",
    "A row for each label in each window, counting every story",
    ("recording_id", "window", "label"),
    _recording_id(),
    Column("window", Integer, doc="From 1"),
    Column("label", Text, doc="The label"),
    Column("actual", Integer, doc="Stories with this gold label"),
    Column("predicted", Integer, doc="Stories with this final decision"),
    Column("raw_predicted", Integer, doc="Stories with this raw answer"),
    Column("hits", Integer, doc="Stories with this gold label and this final decision"),
    Column("raw_hits", Integer, doc="Stories with this gold label and this raw answer"),
)

predictions = table(
    "predictions",
    "A row for each story of a recording",
    ("recording_id", "n"),
    _recording_id(),
    Column("n", Integer, doc="The cycle, from 1"),
    Column(
        "story_id",
        Text,
        doc="The story's id in the corpus; null in an old recording before `upgrade`",
    ),
    Column("title", Text, doc="The story's title"),
    Column("gold", Text, doc="The true label, revealed or not; null where it is unknown"),
    Column("final_label", Text, doc="The final decision; null is an abstention"),
    Column("confidence", REAL, doc="The probability of the final decision"),
    Column("raw_label", Text, doc="The decision model's own answer"),
    Column("raw_confidence", REAL, doc="The probability of the raw answer"),
    Column(
        "propensity",
        REAL,
        doc="The chance that this story had of being reviewed; null unless revealed",
    ),
    Column("revealed", Integer, doc="1 if the learner was shown the gold label"),
    Column("brier", REAL, doc="Brier score of the final probabilities, from 0 to 2"),
    Column("raw_brier", REAL, doc="Brier score of the raw probabilities"),
    Column("fields", Text, doc="The story's other columns, as a JSON object"),
    Column("decision_usd", REAL, doc="What the decision model cost in this cycle"),
    Column("optimizer_usd", REAL, doc="What the optimizer cost in this cycle"),
    Column("seconds", REAL, doc="The cycle's wall-clock time"),
)

rubric_texts = table(
    "rubric_texts",
    "The rubrics of each run, without their accuracy",
    ("recording_id", "first_cycle"),
    _recording_id(),
    Column(
        "first_cycle", Integer, doc="The first cycle that it decided; 1 for the starting rubric"
    ),
    Column("last_cycle", Integer, nullable=False, doc="The last cycle that it decided"),
    Column("text", Text, doc="The rubric; empty for a blank start"),
)

events = table(
    "events",
    "A row for each rubric proposal and each refit of the head",
    ("recording_id", "n", "position"),
    _recording_id(),
    Column("n", Integer, doc="The cycle"),
    Column("position", Integer, doc="From 1, within the cycle"),
    Column("type", Text, nullable=False, doc="proposal or head"),
    Column("stage", Text, doc="What a proposal changes, such as rubric"),
    Column("outcome", Text, doc="promoted, provisional, rejected or 'not activated'"),
)

problems = table(
    "problems",
    "A row for each file that could not be indexed as it is",
    ("unit", "path"),
    Column("unit", Text, doc="The recording, or other set of files, that it belongs to"),
    Column("path", Text, doc="The file, relative to the catalog"),
    Column("problem", Text, nullable=False, doc="What is wrong"),
    Column("remedy", Text, nullable=False, doc="What to do"),
)

files = table(
    "files",
    "A row for each file that the index mirrors, to notice when it changes",
    ("path",),
    Column("path", Text, doc="Relative to the catalog"),
    Column(
        "signature",
        Integer,
        doc="Size, mtime, ctime and inode, folded; null while too young to trust",
    ),
    Column(
        "sha256",
        Text,
        nullable=False,
        doc="The hash of what was indexed, or why it could not be read",
    ),
    Index("documents", "path", "signature", sqlite_where=text("path GLOB '*/recording.json'")),
)

made = table(
    "made",
    "One row, to notice when another program changes the index's definitions",
    ("sha256",),
    Column("sha256", Text, doc="The hash of the definitions as they were made"),
)
