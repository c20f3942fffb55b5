"""Working out where each story of a collection stands: with a person, the worker, or the queue.

The answer is kept in the table `standings`, since a view would cost a pass over the collection
for every count and page. A new file of decisions settles only its own stories. Anything else
that bears on a collection changes its *basis*, and settles them all.
"""

import json
import sqlite3
from collections.abc import Sequence
from functools import cache
from typing import cast

import msgspec
from sqlalchemy import Connection

from cyclotron_catalog.domain.collections import DEFAULT_COLUMNS, known_label
from cyclotron_catalog.index import collection_queries
from cyclotron_catalog.index.trial_rows import review_name
from cyclotron_catalog.store.layout import Unit, UnitKind


class _Linked(msgspec.Struct, frozen=True, array_like=True):
    """A recording whose stories are indexed."""

    id: str
    facts_sha256: str
    precedence: str


class _Basis(msgspec.Struct):
    """What a collection's standings rest on, beside its own files of stories and decisions."""

    recordings: list[_Linked]
    columns: list[str]
    """The worker can read a story that has one of these columns."""
    replayed: _Linked | None
    """Under a replay it can instead read the stories that this recording answered."""
    raw: bool


_LINKED = """
SELECT id, facts_sha256, printf('%-10s %-32s %s', created, added_at, id)
FROM recordings JOIN setups ON recording_id = id
WHERE id IN (SELECT value FROM json_each(?))
  AND EXISTS (SELECT 1 FROM predictions p WHERE p.recording_id = id)
ORDER BY id
"""

_REVEAL = """
INSERT INTO revealed_labels
SELECT :name, p.story_id, spelled(p.gold), :recording, :precedence, 0,
  EXISTS (SELECT 1 FROM predictions WHERE recording_id = :recording AND NOT revealed)
FROM predictions p CROSS JOIN story_texts t ON t.collection = :name AND t.story_id = p.story_id
WHERE p.recording_id = :recording AND p.revealed AND p.gold IS NOT NULL
ON CONFLICT (collection, story_id) DO UPDATE SET
  label = iif(excluded.precedence > precedence, excluded.label, label),
  recording_id = iif(excluded.precedence > precedence, excluded.recording_id, recording_id),
  precedence = max(excluded.precedence, precedence),
  conflict = conflict OR excluded.label != label,
  chosen = chosen AND excluded.chosen
"""

_EVERY_STORY = "SELECT story_id FROM story_texts WHERE collection = :name"

_STORIES_OF_REVIEWS = """
SELECT story_id FROM review_lines
WHERE collection = :name AND review IN (SELECT value FROM json_each(:files))
"""

_STORIES_OF_BATCHES = """
SELECT story_id FROM decision_log
WHERE collection = :name AND batch IN (SELECT value FROM json_each(:files))
"""

_HAS_COLUMN = """EXISTS (
  SELECT 1 FROM json_each(t.fields) WHERE key IN (SELECT value FROM json_each(:columns))
)"""

_WAS_ANSWERED = """t.story_id IN (
  SELECT story_id FROM predictions
  WHERE recording_id = :replayed AND story_id IS NOT NULL AND (NOT :raw OR raw_label IS NOT NULL)
)"""

_CLEAR = "DELETE FROM standings WHERE collection = :name"

# A person's own decision wins, then a recording's revealed label, then the worker's decision.
_SETTLE = """
INSERT OR REPLACE INTO standings
SELECT :name, t.story_id,
  CASE
    WHEN coalesce(r.decision, v.label) IS NOT NULL THEN 'person'
    WHEN d.label IS NOT NULL THEN 'worker'
    ELSE 'waiting'
  END,
  CASE
    WHEN r.decision IS NOT NULL THEN nullif(spelled(r.decision), :none_label)
    WHEN v.label IS NOT NULL THEN nullif(v.label, :none_label)
    ELSE d.label
  END,
  iif(coalesce(r.decision, v.label) IS NULL, d.score, NULL),
  r.review,
  iif(r.review IS NULL, v.recording_id, NULL),
  CASE
    WHEN v.label IS NULL THEN 0
    WHEN r.decision IS NULL THEN v.conflict
    ELSE v.conflict OR spelled(r.decision) != v.label
  END
FROM ({stories}) some
CROSS JOIN story_texts t ON t.collection = :name AND t.story_id = some.story_id
LEFT JOIN review_lines r ON r.collection = :name AND r.story_id = t.story_id AND r.review = (
  SELECT max(review) FROM review_log
  WHERE collection = :name AND story_id = t.story_id AND NOT undone
)
LEFT JOIN revealed_labels v ON v.collection = :name AND v.story_id = t.story_id
LEFT JOIN decisions d ON d.collection = :name AND d.story_id = t.story_id
WHERE CASE WHEN coalesce(r.decision, v.label, d.batch) IS NULL THEN NOT {readable} ELSE 1 END
"""


def settle(connection: Connection, units: Sequence[Unit]) -> None:
    """Bring the standings up to date, in the transaction that has just stored `units`."""
    db = cast(sqlite3.Connection, connection.connection.driver_connection)
    has_recordings = any(unit.kind is UnitKind.RECORDING for unit in units)
    own = [unit for unit in units if unit.kind not in (UnitKind.RECORDING, UnitKind.RUN)]
    for (name,) in db.execute("SELECT name FROM collections").fetchall():
        stored = [unit for unit in own if unit.collection == name]
        if stored or has_recordings:
            _Settlement(db, name).settle(stored)


class _Settlement:
    """The bringing up to date of one collection."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self._db = db
        self._name = name
        labels, none_label, exact, basis = db.execute(
            "SELECT labels, none_label, exact_labels, basis FROM collections WHERE name = ?",
            (name,),
        ).fetchone()
        self._none_label = none_label
        self._declared = [*filter(None, [none_label]), *json.loads(labels)]
        self._exact = bool(exact)
        self._earlier = msgspec.json.decode(basis, type=_Basis) if basis else None
        self._basis = _basis(db, name)

    def settle(self, stored: Sequence[Unit]) -> None:
        if self._basis != self._earlier:
            self._reveal()
            self._db.execute(_CLEAR, {"name": self._name})
            self._settle_stories(_EVERY_STORY)
            basis = msgspec.json.encode(self._basis).decode()
            self._db.execute("UPDATE collections SET basis = ? WHERE name = ?", (basis, self._name))
            return
        if reviews := [review_name(unit) for unit in stored if unit.kind is UnitKind.REVIEWS]:
            # An undo can leave a story with no standing at all.
            parameters = {"name": self._name, "files": json.dumps(reviews)}
            self._db.execute(f"{_CLEAR} AND story_id IN ({_STORIES_OF_REVIEWS})", parameters)
            self._settle_stories(_STORIES_OF_REVIEWS, reviews)
        if batches := [unit.file_name for unit in stored if unit.kind is UnitKind.DECISIONS]:
            self._settle_stories(_STORIES_OF_BATCHES, batches)

    def _reveal(self) -> None:
        """Take in the labels of new recordings, or of all if one has changed or gone."""
        taken = set(self._earlier.recordings) if self._earlier else set()
        if not taken or not taken.issubset(self._basis.recordings):
            self._db.execute("DELETE FROM revealed_labels WHERE collection = ?", (self._name,))
            taken = set()
        self._spell_as(self._declared)
        for linked in self._basis.recordings:
            if linked not in taken:
                recording = {"recording": linked.id, "precedence": linked.precedence}
                self._db.execute(_REVEAL, {"name": self._name} | recording)

    def _settle_stories(self, stories: str, files: Sequence[str] = ()) -> None:
        """Write the standings of the stories that the query `stories` finds in `files`."""
        basis = self._basis
        revealed = "SELECT DISTINCT label FROM revealed_labels WHERE collection = ? ORDER BY 1"
        others = [label for (label,) in self._db.execute(revealed, (self._name,))]
        self._spell_as(self._declared + others)
        parameters = {
            "files": json.dumps(files),
            "name": self._name,
            "none_label": self._none_label,
            "columns": json.dumps(basis.columns),
            "replayed": basis.replayed.id if basis.replayed else None,
            "raw": basis.raw,
        }
        readable = _WAS_ANSWERED if basis.replayed else _HAS_COLUMN
        self._db.execute(_SETTLE.format(stories=stories, readable=readable), parameters)

    def _spell_as(self, labels: Sequence[str]) -> None:
        """Define `spelled` for the statements, as a label may be respelled after its reviews."""

        @cache
        def spelled(spelling: str) -> str:
            return known_label(spelling, labels, exact=self._exact) or spelling

        self._db.create_function("spelled", 1, spelled, deterministic=True)


def _basis(db: sqlite3.Connection, name: str) -> _Basis:
    settings = collection_queries.saved_settings(db, name)
    columns = settings.get("columns") or DEFAULT_COLUMNS
    if not isinstance(columns, list | tuple):
        columns = str(columns).split("+")
    replayed = _indexed(db, collection_queries.replayed_recordings(db, name))
    return _Basis(
        recordings=_indexed(db, collection_queries.linked_recordings(db, name)),
        columns=[str(column).casefold() for column in columns],
        replayed=replayed[0] if replayed else None,
        raw=settings.get("preset") == "raw",
    )


def _indexed(db: sqlite3.Connection, ids: Sequence[str]) -> list[_Linked]:
    return [_Linked(*row) for row in db.execute(_LINKED, (json.dumps(ids),))]
