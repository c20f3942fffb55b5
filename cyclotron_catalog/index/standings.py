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

from cyclotron_catalog.domain.collections import DEFAULT_COLUMNS, known_label, named_columns
from cyclotron_catalog.index import collection_queries
from cyclotron_catalog.index.trial_rows import review_name
from cyclotron_catalog.store.layout import Unit, UnitKind

_CACHE_KIB = 16 * 1024
"""Room for the index by score, which is written in no order. SQLite takes only what it uses."""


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
  label = CASE WHEN excluded.precedence > precedence THEN excluded.label ELSE label END,
  recording_id = CASE WHEN excluded.precedence > precedence THEN :recording ELSE recording_id END,
  precedence = max(excluded.precedence, precedence),
  conflict = conflict OR excluded.label != label,
  chosen = chosen AND excluded.chosen
"""

_ALL = "TRUE"

_IN_REVIEWS = """story_id IN (
  SELECT story_id FROM review_lines
  WHERE collection = :name AND review IN (SELECT value FROM json_each(:files))
)"""

_IN_BATCHES = "batch IN (SELECT value FROM json_each(:files))"

_HAS_COLUMN = """EXISTS (
  SELECT 1 FROM json_each(t.fields) WHERE key IN (SELECT value FROM json_each(:columns))
)"""

_WAS_ANSWERED = """t.story_id IN (
  SELECT story_id FROM predictions
  WHERE recording_id = :replayed AND story_id IS NOT NULL AND (NOT :raw OR raw_label IS NOT NULL)
)"""

_CLEAR = "DELETE FROM standings WHERE collection = :name AND {which}"

# A person's own decision wins over a recording's revealed label.
_BY_PEOPLE = """
INSERT INTO standings (collection, story_id, state, label, review, recording_id, conflict)
SELECT :name, t.story_id, 'person',
  nullif(CASE WHEN r.decision IS NULL THEN v.label ELSE spelled(r.decision) END, :none_label),
  r.review,
  CASE WHEN r.decision IS NULL THEN v.recording_id END,
  CASE
    WHEN v.label IS NULL THEN 0
    WHEN r.decision IS NULL THEN v.conflict
    ELSE v.conflict OR spelled(r.decision) != v.label
  END
FROM (SELECT story_id FROM story_texts WHERE collection = :name AND {which}) t
LEFT JOIN review_lines r ON r.collection = :name AND r.story_id = t.story_id AND r.review = (
  SELECT max(review) FROM review_log
  WHERE collection = :name AND story_id = t.story_id AND NOT undone
)
LEFT JOIN revealed_labels v ON v.collection = :name AND v.story_id = t.story_id
WHERE coalesce(r.decision, v.label) IS NOT NULL
"""

_BY_THE_WORKER = """
INSERT INTO standings (collection, story_id, state, label, score, conflict)
SELECT :name, story_id, CASE WHEN label IS NULL THEN 'waiting' ELSE 'worker' END, label, score, 0
FROM decisions CROSS JOIN story_texts USING (collection, story_id)
WHERE collection = :name AND {which}
ON CONFLICT (collection, story_id) DO UPDATE
SET state = excluded.state, label = excluded.label, score = excluded.score
WHERE state != 'person'
"""

_UNREADABLE = """
INSERT OR IGNORE INTO standings (collection, story_id, state, conflict)
SELECT :name, story_id, 'waiting', 0 FROM story_texts t
WHERE collection = :name AND {which} AND NOT {readable}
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
        self._db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        if self._basis != self._earlier:
            self._reveal()
            self._settle_afresh(_ALL)
            basis = msgspec.json.encode(self._basis).decode()
            self._db.execute("UPDATE collections SET basis = ? WHERE name = ?", (basis, self._name))
            return
        if reviews := [review_name(unit) for unit in stored if unit.kind is UnitKind.REVIEWS]:
            self._settle_afresh(_IN_REVIEWS, reviews)
        if batches := [unit.file_name for unit in stored if unit.kind is UnitKind.DECISIONS]:
            parameters = {"name": self._name, "files": json.dumps(batches)}
            self._db.execute(_BY_THE_WORKER.format(which=_IN_BATCHES), parameters)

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

    def _settle_afresh(self, which: str, files: Sequence[str] = ()) -> None:
        """Replace the standings of the stories that meet the condition `which`, given `files`."""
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
        for statement in (_CLEAR, _BY_PEOPLE, _BY_THE_WORKER, _UNREADABLE):
            self._db.execute(statement.format(which=which, readable=readable), parameters)

    def _spell_as(self, labels: Sequence[str]) -> None:
        """Define `spelled` for the statements, as a label may be respelled after its reviews."""

        @cache
        def spelled(spelling: str) -> str:
            return known_label(spelling, labels, exact=self._exact) or spelling

        self._db.create_function("spelled", 1, spelled, deterministic=True)


def _basis(db: sqlite3.Connection, name: str) -> _Basis:
    settings = collection_queries.saved_settings(db, name)
    columns = named_columns(settings.get("columns")) or DEFAULT_COLUMNS
    replayed = _indexed(db, collection_queries.replayed_recordings(db, name))
    return _Basis(
        recordings=_indexed(db, collection_queries.linked_recordings(db, name)),
        columns=[column.casefold() for column in columns],
        replayed=replayed[0] if replayed else None,
        raw=settings.get("preset") == "raw",
    )


def _indexed(db: sqlite3.Connection, ids: Sequence[str]) -> list[_Linked]:
    return [_Linked(*row) for row in db.execute(_LINKED, (json.dumps(ids),))]
