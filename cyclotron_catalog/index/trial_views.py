"""The views of collections."""

from cyclotron_catalog.index import trial_tables
from cyclotron_catalog.index.view import View, ViewColumn, copied

_PROVENANCE = (
    "CASE WHEN v.recording_id IS NULL THEN c.label_provenance"
    " ELSE (SELECT label_provenance FROM setups WHERE recording_id = v.recording_id) END"
)

TRIAL_VIEWS = [
    View(
        "verdicts",
        "A row for each story of a collection that a person decided. The column wins, then the newest recording",
        [
            *copied(trial_tables.collection_stories, "v", "collection story_id"),
            ViewColumn(
                "label",
                "nullif(v.label, c.none_label)",
                "The decision; null says that no label applies",
            ),
            ViewColumn(
                "recording_id",
                "v.recording_id",
                "The recording that revealed it; null for the column",
            ),
            ViewColumn("label_provenance", _PROVENANCE, "Where the label came from"),
            ViewColumn("conflict", "v.labels > 1", "1 if another source gives another label"),
        ],
        # With one max() in an aggregate query, SQLite takes the bare columns from the row that has the maximum.
        """FROM (
  SELECT collection, story_id, label, recording_id, max(precedence), count(DISTINCT label) AS labels FROM (
    SELECT collection, story_id, decision AS label, NULL AS recording_id, '1' AS precedence
    FROM collection_stories WHERE decision IS NOT NULL
    UNION ALL
    SELECT l.collection, p.story_id, p.gold, r.id, '0' || coalesce(r.created, ' ') || r.id
    FROM collection_links l
    CROSS JOIN recordings r ON l.corpus IN (r.corpus_sha256, r.corpus_id)
    CROSS JOIN predictions p ON p.recording_id = r.id AND p.revealed
    CROSS JOIN collection_stories s ON s.collection = l.collection AND s.story_id = p.story_id
  ) GROUP BY collection, story_id
) v JOIN collections c ON c.name = v.collection""",
    ),
    View(
        "decisions",
        "The worker's latest decision on each story",
        copied(trial_tables.decision_log, "d"),
        """FROM decision_log d WHERE d.batch = (
  SELECT max(batch) FROM decision_log WHERE collection = d.collection AND story_id = d.story_id
)""",
    ),
    View(
        "review_queue",
        "The stories on which the worker abstained, and that have no verdict yet",
        [
            *copied(trial_tables.decision_log, "d", "collection story_id score run_id"),
            *copied(trial_tables.collection_stories, "s", "title"),
        ],
        """FROM decisions d JOIN collection_stories s USING (collection, story_id)
LEFT JOIN verdicts v USING (collection, story_id)
WHERE d.label IS NULL AND v.story_id IS NULL""",
    ),
]
