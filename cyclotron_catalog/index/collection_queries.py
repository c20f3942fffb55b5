"""The named queries on collections."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cyclotron_catalog.domain.collections import STORED_DECISIONS
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.trials import WORKER


class StateCount(NamedTuple):
    state: str
    """`person`, `worker` or `waiting`."""
    label: str | None
    stories: int


class VerdictGroup(NamedTuple):
    label: str | None
    label_provenance: str | None
    stories: int
    conflicts: int


class Standing(NamedTuple):
    """A story with its whole text, and what is known of its label."""

    id: str
    fields: dict[str, str]
    state: str | None
    """`person` or `worker`, for who decided it; `waiting`; or None until the worker reaches it."""
    label: str | None
    guess: str | None
    score: float | None


class LoggedDecision(NamedTuple):
    """A decision that a person gave, whether or not it still stands."""

    story_id: str
    review: str
    decision: str
    column: str | None
    undone: bool


_CORPORA = """
SELECT corpus FROM collection_links WHERE collection = :name
UNION
SELECT value FROM reviews, json_each(file_hashes)
WHERE collection = :name AND file_hashes IS NOT NULL
"""

_OF_CORPORA = """
WITH corpora AS (SELECT value FROM json_each(?))
SELECT id FROM recordings WHERE corpus_sha256 IN corpora OR corpus_id IN corpora ORDER BY id
"""

_STANDING = """
SELECT t.story_id, t.fields, s.state, s.label, d.guess, s.score
FROM story_texts t
LEFT JOIN standings s ON s.collection = t.collection AND s.story_id = t.story_id
LEFT JOIN decisions d ON d.collection = t.collection AND d.story_id = t.story_id
WHERE t.collection = :name
"""

_LEAST_SURE = """
SELECT t.story_id, t.fields, :state, :label, d.guess, s.score
FROM (
  SELECT story_id, score FROM standings
  WHERE collection = :name AND state = :state AND label IS :label
  ORDER BY score, story_id LIMIT coalesce(:limit, -1) OFFSET :skip
) s
CROSS JOIN story_texts t ON t.collection = :name AND t.story_id = s.story_id
LEFT JOIN decisions d ON d.collection = :name AND d.story_id = s.story_id
ORDER BY s.score, s.story_id
"""

_LOG = "SELECT story_id, review, decision, column_name, undone FROM review_log"

_LAST_REVIEW = """
SELECT review FROM reviews r
WHERE collection = :name AND review != :stored AND source != 'undo'
  AND (:additions OR source != 'add') AND EXISTS (
    SELECT 1 FROM review_log l WHERE l.collection = :name AND l.review = r.review AND NOT undone
  )
ORDER BY review DESC LIMIT 1
"""


def story_counts(db: sqlite3.Connection) -> dict[str, int]:
    """The number of stories in each readable collection."""
    return dict(db.execute("SELECT name, stories FROM collections ORDER BY name"))


def corpora(db: sqlite3.Connection, name: str) -> set[str]:
    """The ids and file hashes of the corpora that are linked to the collection."""
    return {corpus for (corpus,) in db.execute(_CORPORA, {"name": name})}


def recordings_of(db: sqlite3.Connection, corpora: Iterable[str]) -> list[str]:
    """The ids of the recordings of these corpora, each named by its id or its hash."""
    return [id for (id,) in db.execute(_OF_CORPORA, (json.dumps(list(corpora)),))]


def linked_recordings(db: sqlite3.Connection, name: str) -> list[str]:
    return recordings_of(db, corpora(db, name))


def saved_settings(db: sqlite3.Connection, name: str) -> Document:
    query = "SELECT settings FROM worker_settings WHERE collection = ? AND worker = ?"
    found = db.execute(query, (name, WORKER)).fetchone()
    return json.loads(found[0]) if found else {}


def replayed_recordings(db: sqlite3.Connection, name: str) -> list[str]:
    """The recording that the saved settings replay, if they do and it exists."""
    settings = saved_settings(db, name)
    if str(settings.get("engine")).lower() != "replay":
        return []
    query = "SELECT id FROM recordings WHERE id = ?"
    return [id for (id,) in db.execute(query, (str(settings.get("recording")),))]


def revealed_labels(db: sqlite3.Connection, recordings: Iterable[str]) -> list[str]:
    """The labels that these recordings revealed of any story."""
    query = """
        SELECT DISTINCT gold FROM predictions
        WHERE recording_id IN (SELECT value FROM json_each(?)) AND revealed AND gold IS NOT NULL
        ORDER BY gold
    """
    return [label for (label,) in db.execute(query, (json.dumps(list(recordings)),))]


def state_counts(db: sqlite3.Connection, name: str) -> list[StateCount]:
    query = "SELECT state, label, count(*) FROM standings WHERE collection = ? GROUP BY 1, 2"
    return [StateCount(*row) for row in db.execute(query, (name,))]


def verdict_groups(db: sqlite3.Connection, name: str) -> list[VerdictGroup]:
    query = """
        SELECT label, label_provenance, count(*), sum(conflict) FROM verdicts
        WHERE collection = ? GROUP BY label, review, recording_id
    """
    return [VerdictGroup(*row) for row in db.execute(query, (name,))]


def verdicts(db: sqlite3.Connection, name: str) -> dict[str, str | None]:
    """Each verdict by story, in the order of the ids."""
    query = "SELECT story_id, label FROM verdicts WHERE collection = ? ORDER BY story_id"
    return dict(db.execute(query, (name,)))


def chosen_stories(db: sqlite3.Connection, name: str) -> set[str]:
    """The stories that have a verdict only because a selectively reviewed run revealed it."""
    query = """
        SELECT story_id FROM revealed_labels CROSS JOIN standings USING (collection, story_id)
        WHERE collection = ? AND chosen AND review IS NULL
    """
    return {story for (story,) in db.execute(query, (name,))}


def stamps(db: sqlite3.Connection, name: str) -> dict[str, tuple[str, str | None]]:
    """The stamp and the fit of the worker's latest decision on each story."""
    # The latest comes last, and stays. This is the table's own order, so it beats `decisions`.
    query = """
        SELECT story_id, stamp, fit FROM decision_log
        WHERE collection = ? ORDER BY story_id, precedence
    """
    return {story: (stamp, fit) for story, stamp, fit in db.execute(query, (name,))}


def last_worker_run(db: sqlite3.Connection, name: str) -> str | None:
    query = "SELECT id FROM ledger WHERE collection = ? AND NOT trial ORDER BY created_at DESC"
    found = db.execute(f"{query} LIMIT 1", (name,)).fetchone()
    return found[0] if found else None


def story_ids(db: sqlite3.Connection, name: str) -> set[str]:
    query = "SELECT story_id FROM story_texts WHERE collection = ?"
    return {story for (story,) in db.execute(query, (name,))}


def standing(db: sqlite3.Connection, name: str, story: str) -> Standing | None:
    query = f"{_STANDING} AND t.story_id = :story"
    return next(_standings(db, query, name=name, story=story), None)


def standings(db: sqlite3.Connection, name: str, limit: int | None, skip: int) -> list[Standing]:
    """The stories in the order of stories.jsonl."""
    query = f"""{_STANDING} AND t.position > :skip AND t.position <= :skip + coalesce(:limit, 1e9)
        ORDER BY t.position"""
    return list(_standings(db, query, name=name, limit=limit, skip=skip))


def unreached(db: sqlite3.Connection, name: str, skip: int) -> Standing | None:
    """The first story, after `skip` of them, that neither a person nor the worker has reached."""
    query = f"{_STANDING} AND s.state IS NULL ORDER BY t.story_id LIMIT 1 OFFSET :skip"
    return next(_standings(db, query, name=name, skip=skip), None)


def least_sure(
    db: sqlite3.Connection, name: str, state: str, label: str | None, limit: int | None, skip: int
) -> list[Standing]:
    """The stories in one state with one label, by rising score. Those without one come first."""
    page = {"limit": limit, "skip": skip}
    return list(_standings(db, _LEAST_SURE, name=name, state=state, label=label, **page))


def _standings(db: sqlite3.Connection, query: str, **parameters: object) -> Iterator[Standing]:
    for story, fields, *rest in db.execute(query, parameters):
        yield Standing(story, json.loads(fields), *rest)


def review_log(db: sqlite3.Connection, name: str) -> Iterator[LoggedDecision]:
    """Every decision that people gave in the collection, each story's oldest first."""
    rows = db.execute(f"{_LOG} WHERE collection = ? ORDER BY story_id, review", (name,))
    return map(LoggedDecision._make, rows)


def labels_given(db: sqlite3.Connection, name: str) -> list[str]:
    """Every label that people gave and did not take back, even if later decisions superseded it."""
    query = "SELECT DISTINCT decision FROM review_log WHERE collection = ? AND NOT undone"
    return sorted(label for (label,) in db.execute(query, (name,)))


def in_force(db: sqlite3.Connection, name: str, story: str) -> LoggedDecision | None:
    """The story's latest decision that was not taken back."""
    query = f"{_LOG} WHERE collection = ? AND story_id = ? AND NOT undone ORDER BY review DESC"
    found = db.execute(f"{query} LIMIT 1", (name, story)).fetchone()
    return LoggedDecision(*found) if found else None


def decisions_of(db: sqlite3.Connection, name: str, review: str) -> list[LoggedDecision]:
    """The decisions of a review that were not taken back."""
    query = f"{_LOG} WHERE collection = ? AND review = ? AND NOT undone"
    return [LoggedDecision(*row) for row in db.execute(query, (name, review))]


def review_length(db: sqlite3.Connection, name: str, review: str) -> int:
    query = "SELECT count(*) FROM review_lines WHERE collection = ? AND review = ?"
    return int(db.execute(query, (name, review)).fetchone()[0])


def last_review(db: sqlite3.Connection, name: str, *, additions: bool = True) -> str | None:
    """The latest review with a decision to take back. `additions` are those of `add`."""
    parameters = {"name": name, "additions": additions, "stored": STORED_DECISIONS}
    found = db.execute(_LAST_REVIEW, parameters).fetchone()
    return found[0] if found else None


def waiting(db: sqlite3.Connection, name: str) -> int:
    """The length of the queue."""
    query = "SELECT count(*) FROM standings WHERE collection = ? AND state = 'waiting'"
    return int(db.execute(query, (name,)).fetchone()[0])


def stated_provenances(db: sqlite3.Connection, name: str) -> list[str]:
    """The origins that the collection's reviews state for their decisions."""
    query = "SELECT DISTINCT label_provenance FROM reviews WHERE collection = ?"
    return [stated for (stated,) in db.execute(query, (name,)) if stated]
