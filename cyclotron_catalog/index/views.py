"""The views that analysts query. They use nothing that a plain `sqlite3` shell lacks.

Views hold no data, so every migration run drops them and creates them anew from this file.
"""

from cyclotron_catalog.index import tables
from cyclotron_catalog.index.trial_views import TRIAL_VIEWS
from cyclotron_catalog.index.view import View, ViewColumn, copied

_TAGS = "(SELECT json_group_array(tag) FROM tags WHERE recording_id = r.id)"
_AHEAD = "FROM recordings o WHERE o.benchmark_id = r.benchmark_id AND o.accuracy > r.accuracy"
_WRONG = "(s.wrong_where_revealed + (SELECT count(*) FROM json_each(s.unrevealed_answers) WHERE value IS NOT s.gold))"

VIEWS = [
    View(
        "recording_summary",
        "A row for each recording: what `list` shows, filters and sorts",
        [
            *copied(tables.recordings, "r", without="claims_featured run_key facts_sha256"),
            ViewColumn("tags", _TAGS, "The tags, as a JSON array"),
        ],
        "FROM recordings r",
    ),
    View(
        "window_summary",
        "A row for each window, with its recording's model and benchmark",
        [
            *copied(tables.windows, "w"),
            ViewColumn("stories", "w.last_cycle - w.first_cycle + 1", "Stories in the window"),
            ViewColumn(
                "is_full",
                "w.last_cycle - w.first_cycle + 1 >= r.window_size",
                "0 for a short last window",
            ),
            ViewColumn(
                "lift", "w.accuracy - w.majority_baseline", "Accuracy minus the majority baseline"
            ),
            *copied(tables.recordings, "r", "decision_model benchmark_id cost_estimated"),
        ],
        "FROM windows w JOIN recordings r ON r.id = w.recording_id",
    ),
    View(
        "outcomes",
        "A row for each story of a recording, with whether it was decided rightly",
        [
            *copied(tables.predictions, "p"),
            ViewColumn(
                "final_right",
                "CASE WHEN p.gold IS NOT NULL THEN p.final_label IS p.gold END",
                "1 or 0; null unless revealed. An abstention is wrong",
            ),
            ViewColumn(
                "raw_right", "p.raw_label = p.gold", "1 or 0; null unless revealed and answered"
            ),
            ViewColumn(
                "window", "(p.n - 1) / r.window_size + 1", "The window that holds the cycle"
            ),
            *copied(tables.recordings, "r", "decision_model benchmark_id"),
        ],
        "FROM predictions p JOIN recordings r ON r.id = p.recording_id",
    ),
    View(
        "leaderboard",
        "The recordings of each benchmark, ranked. A rank is no test: see `compare`",
        [
            *copied(tables.recordings, "r", "benchmark_id"),
            ViewColumn(
                "rank",
                f"CASE WHEN r.accuracy IS NOT NULL THEN (SELECT count(*) + 1 {_AHEAD}) END",
                "By accuracy over every story, from 1; null where that is unknown",
            ),
            ViewColumn("recording_id", "r.id", "The recording's id"),
            *copied(
                tables.recordings,
                "r",
                "status decision_model accuracy final_window_accuracy stories_total",
            ),
            *copied(tables.recordings, "r", "usd_total cost_estimated"),
        ],
        "FROM recordings r WHERE r.benchmark_id IS NOT NULL",
    ),
    View(
        "story_difficulty",
        "A row for each story of a benchmark that any of its recordings revealed; that label scores them all",
        [
            *copied(tables.recordings, "s", "benchmark_id"),
            *copied(tables.predictions, "s", "story_id title"),
            # Without the affinity that CAST gives, `gold = 1` would not find the label '1', as it does in the tables.
            ViewColumn(
                "gold",
                "CAST(s.gold AS TEXT)",
                "The true label. A story whose labels conflict is left out",
            ),
            ViewColumn("recordings", "s.recordings", "Recordings that decided the story"),
            ViewColumn("wrong", _WRONG, "Those that got it wrong"),
            ViewColumn("error_rate", f"1.0 * {_WRONG} / s.recordings", "wrong / recordings"),
        ],
        """FROM (
  SELECT r.benchmark_id, p.story_id, max(p.title) AS title, max(p.gold) AS gold, count(*) AS recordings,
    sum(p.final_label IS NOT p.gold AND p.gold IS NOT NULL) AS wrong_where_revealed,
    json_group_array(p.final_label) FILTER (WHERE p.gold IS NULL) AS unrevealed_answers
  FROM recordings r JOIN predictions p ON p.recording_id = r.id
  WHERE r.benchmark_id IS NOT NULL AND p.story_id IS NOT NULL
  GROUP BY r.benchmark_id, p.story_id HAVING min(p.gold) = max(p.gold)
) s""",
    ),
    *TRIAL_VIEWS,
]
