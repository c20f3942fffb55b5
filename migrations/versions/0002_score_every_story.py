"""Score every story: add the private part, and the figures that are counted from it."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ADDED: dict[str, list[tuple[str, type[sa.types.TypeEngine[Any]]]]] = {
    "recordings": [
        ("objective", sa.Text),
        ("decision_usd", sa.REAL),
        ("optimizer_usd", sa.REAL),
        ("seconds", sa.REAL),
        ("setup_key", sa.Text),
        ("facts_sha256", sa.Text),
    ],
    "setups": [
        ("settings", sa.Text),
        ("run_key", sa.Text),
        ("added_at", sa.Text),
        ("positive_label", sa.Text),
        ("predictions_sha256", sa.Text),
    ],
    "windows": [
        ("mean_confidence", sa.REAL),
        ("decision_usd", sa.REAL),
        ("optimizer_usd", sa.REAL),
        ("decision_calls", sa.Integer),
        ("optimizer_calls", sa.Integer),
        ("caught", sa.Integer),
        ("slipped", sa.Integer),
    ],
    "window_classes": [("hits", sa.Integer), ("raw_hits", sa.Integer)],
    "predictions": [
        ("revealed", sa.Integer),
        ("brier", sa.REAL),
        ("raw_brier", sa.REAL),
        ("fields", sa.Text),
        ("decision_usd", sa.REAL),
        ("optimizer_usd", sa.REAL),
        ("seconds", sa.REAL),
    ],
}


def upgrade() -> None:
    for table, columns in _ADDED.items():
        for name, kind in columns:
            op.add_column(table, sa.Column(name, kind()))
    op.create_table(
        "rubric_texts",
        sa.Column("recording_id", sa.Text(), nullable=False),
        sa.Column("first_cycle", sa.Integer(), nullable=False),
        sa.Column("last_cycle", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text()),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("recording_id", "first_cycle"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "made",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sha256"),
        sqlite_with_rowid=False,
    )
