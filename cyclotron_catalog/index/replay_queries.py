"""What a replay reads of a recording."""

import sqlite3

_ANSWERS = {
    "final": "SELECT story_id, final_label, confidence FROM predictions"
    " WHERE recording_id = ? AND story_id IS NOT NULL",
    "raw": "SELECT story_id, raw_label, raw_confidence FROM predictions"
    " WHERE recording_id = ? AND story_id IS NOT NULL AND raw_label IS NOT NULL",
}


def recorded_answers(
    db: sqlite3.Connection, recording_id: str, side: str
) -> dict[str, tuple[str | None, float | None]]:
    """The label and confidence of each story's `final` or `raw` answer."""
    rows = db.execute(_ANSWERS[side], (recording_id,))
    return {story: (label, confidence) for story, label, confidence in rows}


def revealed_stories(db: sqlite3.Connection, recording_id: str) -> set[str]:
    query = "SELECT story_id FROM predictions WHERE recording_id = ? AND revealed"
    return {story for (story,) in db.execute(query, (recording_id,))}


def corpus_names(db: sqlite3.Connection, recording_id: str) -> set[str]:
    """The id and the hash by which a collection can link the recording's corpus."""
    query = "SELECT corpus_id, corpus_sha256 FROM recordings WHERE id = ?"
    return set(filter(None, db.execute(query, (recording_id,)).fetchone() or ()))
