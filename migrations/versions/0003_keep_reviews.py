"""Keep people's decisions apart from the stories, and where each story stands."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _of_a_collection() -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["collection"], ["collections.name"], ondelete="CASCADE")


def upgrade() -> None:
    op.add_column("collections", sa.Column("exact_labels", sa.Integer()))
    op.add_column("collections", sa.Column("basis", sa.Text()))
    op.drop_table("decision_log")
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
        sa.Column("guess", sa.Text()),
        sa.Column("precedence", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("collection", "story_id", "precedence"),
        sqlite_with_rowid=False,
    )
    op.drop_table("collection_stories")
    op.create_table(
        "story_texts",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("fields", sa.Text(), nullable=False),
        _of_a_collection(),
        sa.PrimaryKeyConstraint("collection", "story_id"),
    )
    op.create_index("stories_in_order", "story_texts", ["collection", "position"])
    op.create_table(
        "reviews",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("review", sa.Text(), nullable=False),
        sa.Column("at", sa.Text()),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("file", sa.Text()),
        sa.Column("label_provenance", sa.Text()),
        sa.Column("file_hashes", sa.Text()),
        sa.PrimaryKeyConstraint("collection", "review"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "review_lines",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.Column("review", sa.Text(), nullable=False),
        sa.Column("decision", sa.Text()),
        sa.Column("column_name", sa.Text()),
        sa.Column("undoes", sa.Text()),
        sa.PrimaryKeyConstraint("collection", "story_id", "review"),
        sqlite_with_rowid=False,
    )
    op.create_index("lines_by_review", "review_lines", ["collection", "review"])
    op.create_table(
        "revealed_labels",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("recording_id", sa.Text(), nullable=False),
        sa.Column("precedence", sa.Text(), nullable=False),
        sa.Column("conflict", sa.Integer(), nullable=False),
        sa.Column("chosen", sa.Integer(), nullable=False),
        _of_a_collection(),
        sa.PrimaryKeyConstraint("collection", "story_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "standings",
        sa.Column("collection", sa.Text(), nullable=False),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("label", sa.Text()),
        sa.Column("score", sa.REAL()),
        sa.Column("review", sa.Text()),
        sa.Column("recording_id", sa.Text()),
        sa.Column("conflict", sa.Integer()),
        _of_a_collection(),
        sa.PrimaryKeyConstraint("collection", "story_id"),
        sqlite_with_rowid=False,
    )
    op.create_index("standings_by_state", "standings", ["collection", "state", "label", "score"])
