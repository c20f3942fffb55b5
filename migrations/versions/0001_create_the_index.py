"""Create the index."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "collections",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("stories", sa.Integer(), nullable=False),
        sa.Column("labels", sa.Text(), nullable=False),
        sa.Column("none_label", sa.Text()),
        sa.Column("label_provenance", sa.Text()),
        sa.PrimaryKeyConstraint("name"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "decision_log",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.Column("batch", sa.Text(), nullable=False),
        sa.Column("label", sa.Text()),
        sa.Column("score", sa.REAL()),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("fit", sa.Text()),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "story_id", "batch"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "files",
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("signature", sa.Integer()),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("path"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "documents",
        "files",
        ["path", "signature"],
        sqlite_where=sa.text("path GLOB '*/recording.json'"),
    )

    op.create_table(
        "ledger",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("worker", sa.Text(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("trial", sa.Integer(), nullable=False),
        sa.Column("trigger", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Text(), nullable=False),
        sa.Column("started_at", sa.Text()),
        sa.Column("finished_at", sa.Text()),
        sa.Column("duration_ms", sa.Integer()),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer()),
        sa.Column("error", sa.Text()),
        sa.Column("error_fingerprint", sa.Text()),
        sa.Column("cancel_requested", sa.Integer(), nullable=False),
        sa.Column("lease_expires", sa.REAL()),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("result", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "one_live_run",
        "ledger",
        ["worker", "collection"],
        unique=True,
        sqlite_where=sa.text("status IN ('queued', 'running')"),
    )

    op.create_table(
        "problems",
        sa.Column("unit", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("remedy", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("unit", "path"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "recordings",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("featured", sa.Integer(), nullable=False),
        sa.Column("claims_featured", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text()),
        sa.Column("summary", sa.Text()),
        sa.Column("created", sa.Text()),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("decision_model", sa.Text()),
        sa.Column("decision_provider", sa.Text()),
        sa.Column("decision_revision", sa.Text()),
        sa.Column("optimizer_model", sa.Text()),
        sa.Column("starting_rubric", sa.Text()),
        sa.Column("engine_commit", sa.Text()),
        sa.Column("corpus_id", sa.Text()),
        sa.Column("corpus_sha256", sa.Text()),
        sa.Column("benchmark_id", sa.Text()),
        sa.Column("replicate_of", sa.Text()),
        sa.Column("window_size", sa.Integer()),
        sa.Column("review_policy", sa.Text()),
        sa.Column("stories_reviewed", sa.Integer()),
        sa.Column("stories_total", sa.Integer()),
        sa.Column("accuracy", sa.REAL()),
        sa.Column("final_window_accuracy", sa.REAL()),
        sa.Column("final_window_baseline", sa.REAL()),
        sa.Column("post_warm_up_accuracy", sa.REAL()),
        sa.Column("revealed_accuracy", sa.REAL()),
        sa.Column("revealed_raw_accuracy", sa.REAL()),
        sa.Column("first_rubric_cycle", sa.Integer()),
        sa.Column("usd_total", sa.REAL()),
        sa.Column("cost_estimated", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "one_featured_recording",
        "recordings",
        ["featured"],
        unique=True,
        sqlite_where=sa.text("featured = 1"),
    )
    op.create_index(
        "featured_claims",
        "recordings",
        ["claims_featured"],
        sqlite_where=sa.text("claims_featured = 1"),
    )
    op.create_index("recordings_by_benchmark", "recordings", ["benchmark_id"])
    op.create_index("recordings_by_replicate_set", "recordings", ["replicate_of"])

    op.create_table(
        "worker_settings",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("worker", sa.Text(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "worker"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "collection_links",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["collection"], ["collections.name"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("collection", "corpus"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "collection_stories",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.Column("title", sa.Text()),
        sa.Column("decision", sa.Text()),
        sa.ForeignKeyConstraint(["collection"], ["collections.name"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("collection", "story_id"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "decided_stories",
        "collection_stories",
        ["collection", "story_id", "decision"],
        sqlite_where=sa.text("decision IS NOT NULL"),
    )

    op.create_table(
        "events",
        sa.Column("recording_id", sa.Text(), nullable=False),
        sa.Column("n", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text()),
        sa.Column("outcome", sa.Text()),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("recording_id", "n", "position"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "notices",
        sa.Column("recording_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("notice", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("recording_id", "position"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "predictions",
        sa.Column("recording_id", sa.Text(), nullable=False),
        sa.Column("n", sa.Integer(), nullable=False),
        sa.Column("story_id", sa.Text()),
        sa.Column("title", sa.Text()),
        sa.Column("gold", sa.Text()),
        sa.Column("final_label", sa.Text()),
        sa.Column("confidence", sa.REAL()),
        sa.Column("raw_label", sa.Text()),
        sa.Column("raw_confidence", sa.REAL()),
        sa.Column("propensity", sa.REAL()),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("recording_id", "n"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "search_texts",
        sa.Column("recording_id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("recording_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "setups",
        sa.Column("recording_id", sa.Text(), nullable=False),
        sa.Column("setup", sa.Text(), nullable=False),
        sa.Column("benchmark", sa.Text()),
        sa.Column("label_provenance", sa.Text()),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("recording_id"),
    )
    op.create_table(
        "tags",
        sa.Column("recording_id", sa.Text(), nullable=False),
        sa.Column("tag", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("recording_id", "tag"),
        sqlite_with_rowid=False,
    )
    op.create_index("tags_by_tag", "tags", ["tag"])

    op.create_table(
        "window_classes",
        sa.Column("recording_id", sa.Text(), nullable=False),
        sa.Column("window", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("actual", sa.Integer()),
        sa.Column("predicted", sa.Integer()),
        sa.Column("raw_predicted", sa.Integer()),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("recording_id", "window", "label"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "windows",
        sa.Column("recording_id", sa.Text(), nullable=False),
        sa.Column("window", sa.Integer(), nullable=False),
        sa.Column("first_cycle", sa.Integer(), nullable=False),
        sa.Column("last_cycle", sa.Integer(), nullable=False),
        sa.Column("accuracy", sa.REAL()),
        sa.Column("raw_accuracy", sa.REAL()),
        sa.Column("majority_baseline", sa.REAL()),
        sa.Column("brier", sa.REAL()),
        sa.Column("raw_brier", sa.REAL()),
        sa.Column("ece", sa.REAL()),
        sa.Column("raw_ece", sa.REAL()),
        sa.Column("revealed", sa.Integer()),
        sa.Column("usd", sa.REAL()),
        sa.Column("seconds", sa.REAL()),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("recording_id", "window"),
        sqlite_with_rowid=False,
    )
