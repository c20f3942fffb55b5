"""The answers that a recording stored."""

import sqlite3
from collections.abc import Mapping
from typing import ClassVar

from cyclotron_catalog.errors import InputError, bullets
from cyclotron_catalog.index import queries
from cyclotron_catalog.store import layout
from cyclotron_catalog.trials.engines import Answer, Engine


class Replay(Engine):
    """It answers by story id rather than from text, so it has `stored` in place of a classifier."""

    presets = ("final", "raw")
    options: ClassVar[Mapping[str, str | None]] = {"recording": None}

    @staticmethod
    def stored(db: sqlite3.Connection, root: str, recording: str, preset: str) -> dict[str, Answer]:
        columns = "final_label, confidence" if preset == "final" else "raw_label, raw_confidence"
        rows = db.execute(
            f"SELECT story_id, {columns} FROM predictions WHERE recording_id = ? AND story_id IS NOT NULL",
            (layout.existing(root, recording),),
        )
        answers = {
            story: (label, score) for story, label, score in rows if label or preset == "final"
        }
        if not answers:
            reasons = queries.problems(db, unit=recording).values() or [
                f"it has no {preset} answers with story ids"
            ]
            raise InputError(bullets(f"cannot replay {recording}", reasons))
        return answers
