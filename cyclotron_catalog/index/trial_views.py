"""The views of collections."""

from cyclotron_catalog.domain.collections import PREVIEW_LENGTH
from cyclotron_catalog.index.trial_tables import (
    decision_log,
    review_lines,
    reviews,
    standings,
    story_texts,
)
from cyclotron_catalog.index.view import View, ViewColumn, copied

_TITLE = ViewColumn(
    "title",
    f"""coalesce(
    nullif(json_extract(t.fields, '$.title'), ''),
    nullif(substr(json_extract(t.fields, '$.text'), 1, {PREVIEW_LENGTH}), '')
  )""",
    "The story's title, or the start of its text",
)

_PROVENANCE = """CASE WHEN s.recording_id IS NULL THEN coalesce(
    (SELECT label_provenance FROM reviews WHERE collection = s.collection AND review = s.review),
    (SELECT label_provenance FROM collections WHERE name = s.collection)
  ) ELSE (SELECT label_provenance FROM setups WHERE recording_id = s.recording_id) END"""

_UNDONE = """EXISTS (
    SELECT 1 FROM review_lines u
    WHERE u.collection = l.collection AND u.story_id = l.story_id AND u.undoes = l.review
  )"""

TRIAL_VIEWS = [
    View(
        "collection_stories",
        "A row for each story of a collection",
        [
            *copied(story_texts, "t", "collection story_id"),
            _TITLE,
            ViewColumn(
                "decision",
                "CASE WHEN s.review IS NOT NULL THEN coalesce(s.label, c.none_label) END",
                "The decision that people gave in the collection itself; null if there is none",
            ),
            *copied(story_texts, "t", "fields"),
        ],
        """FROM story_texts t JOIN collections c ON c.name = t.collection
LEFT JOIN standings s ON s.collection = t.collection AND s.story_id = t.story_id""",
    ),
    View(
        "verdicts",
        "A row for each story of a collection that a person decided",
        [
            *copied(standings, "s", "collection story_id"),
            ViewColumn("label", "s.label", "The decision; null says that no label applies"),
            *copied(standings, "s", "recording_id"),
            ViewColumn("label_provenance", _PROVENANCE, "Where the label came from"),
            *copied(standings, "s", "conflict review"),
        ],
        "FROM standings s WHERE s.state = 'person'",
    ),
    View(
        "review_log",
        "Every decision that people have given in a collection, superseded and undone ones too",
        [
            *copied(review_lines, "l", without="undoes"),
            *copied(reviews, "r", "at source file"),
            ViewColumn("undone", _UNDONE, "1 if it was taken back"),
        ],
        """FROM review_lines l
JOIN reviews r ON r.collection = l.collection AND r.review = l.review
WHERE l.decision IS NOT NULL""",
    ),
    View(
        "decisions",
        "The worker's latest decision on each story",
        copied(decision_log, "d", without="precedence"),
        """FROM decision_log d WHERE d.precedence = (
  SELECT max(precedence) FROM decision_log
  WHERE collection = d.collection AND story_id = d.story_id
)""",
    ),
    View(
        "review_queue",
        "The stories without a verdict on which the worker abstained, or that it cannot read",
        [
            *copied(standings, "s", "collection story_id"),
            *copied(decision_log, "d", "score run_id"),
            _TITLE,
            *copied(decision_log, "d", "guess"),
        ],
        """FROM standings s
CROSS JOIN story_texts t ON t.collection = s.collection AND t.story_id = s.story_id
LEFT JOIN decisions d ON d.collection = s.collection AND d.story_id = s.story_id
WHERE s.state = 'waiting'""",
    ),
]
