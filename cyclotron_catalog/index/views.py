"""The views that analysts query. They use nothing that a plain `sqlite3` shell lacks.

Each fraction is one division of two counts, so that it equals the decimal that a person types:
0.7 - 0.65 is less than 0.05, but (14 - 13) / 20 is not.
"""

from cyclotron_catalog.domain.calibration import THRESHOLDS
from cyclotron_catalog.index import tables
from cyclotron_catalog.index.tables import NO_AVERAGE
from cyclotron_catalog.index.trial_views import TRIAL_VIEWS
from cyclotron_catalog.index.view import View, ViewColumn, copied

_RECORDING_SUMMARY = View(
    "recording_summary",
    "A row for each recording: what `list` shows, filters and sorts",
    [
        *copied(tables.recordings, "r", without="claims_featured facts_sha256"),
        ViewColumn(
            "tags",
            "(SELECT json_group_array(tag) FROM tags WHERE recording_id = r.id)",
            "The tags, as a JSON array",
        ),
    ],
    "FROM recordings r",
)

_STORIES = "(w.last_cycle - w.first_cycle + 1)"
_WINDOW_SUMMARY = View(
    "window_summary",
    "A row for each window, with its recording's model and benchmark",
    [
        *copied(tables.windows, "w"),
        ViewColumn("stories", _STORIES, "Stories in the window"),
        ViewColumn("is_full", f"{_STORIES} >= r.window_size", "0 for a short last window"),
        ViewColumn(
            "lift",
            f"round((w.accuracy - w.majority_baseline) * {_STORIES}) / {_STORIES}",
            "Accuracy minus the majority baseline",
        ),
        ViewColumn(
            "precision",
            "1.0 * c.hits / c.predicted",
            f"Of the final decisions for the positive label. {NO_AVERAGE}: sum window_classes",
        ),
        ViewColumn(
            "recall",
            "1.0 * c.hits / c.actual",
            f"Of the stories with the positive label. {NO_AVERAGE}: sum window_classes",
        ),
        ViewColumn(
            "whole_system",
            f"1.0 * ({_STORIES} - w.slipped) / {_STORIES}",
            "Accuracy after the run's own review: 1 - slipped / stories",
        ),
        *copied(tables.recordings, "r", "decision_model benchmark_id cost_estimated"),
    ],
    """FROM windows w JOIN recordings r ON r.id = w.recording_id
JOIN setups s ON s.recording_id = r.id
LEFT JOIN window_classes c
  ON c.recording_id = r.id AND c.window = w.window AND c.label = s.positive_label""",
)

_WINDOW_OF_STORY = "(p.n - 1) / r.window_size + 1"
_FINAL_RIGHT = "CASE WHEN p.gold IS NOT NULL THEN p.final_label IS p.gold END"
_OUTCOMES = View(
    "outcomes",
    "A row for each story of a recording, with whether it was decided rightly",
    [
        *copied(tables.predictions, "p"),
        ViewColumn(
            "final_right",
            _FINAL_RIGHT,
            "1 or 0; null where the gold label is unknown. An abstention is wrong",
        ),
        ViewColumn(
            "raw_right",
            "p.raw_label = p.gold",
            "1 or 0; null without a gold label or a raw answer",
        ),
        ViewColumn("window", _WINDOW_OF_STORY, "The window that holds the cycle"),
        *copied(tables.recordings, "r", "decision_model benchmark_id"),
    ],
    "FROM predictions p JOIN recordings r ON r.id = p.recording_id",
)

_RUBRICS = View(
    "rubrics",
    "A row for each rubric of a run, in force from the cycle after its activation",
    [
        *copied(tables.rubric_texts, "t"),
        ViewColumn(
            "accuracy",
            f"""(SELECT avg({_FINAL_RIGHT}) FROM predictions p
    WHERE p.recording_id = t.recording_id AND p.n BETWEEN t.first_cycle AND t.last_cycle
    GROUP BY p.recording_id HAVING count(p.gold) = count(*))""",
            "Final decisions, over every story of those cycles",
        ),
    ],
    "FROM rubric_texts t",
)

_THRESHOLDS = " UNION ALL ".join(f"SELECT {threshold} AS threshold" for threshold in THRESHOLDS)
_APPROVED = "p.confidence >= t.threshold - 1e-12"
_AUTO_APPROVAL = View(
    "auto_approval",
    "A row for each window and threshold: approving the confident decisions, reviewing the rest",
    [
        *copied(tables.windows, "a", "recording_id window"),
        ViewColumn("threshold", "a.threshold", "The least confidence that is approved"),
        ViewColumn("stories", "a.stories", "Stories in the window"),
        ViewColumn("approved", "a.approved", "Final decisions with at least that confidence"),
        ViewColumn(
            "approved_right",
            "a.approved_right",
            "Those that were right; null where a gold label is unknown",
        ),
        ViewColumn("to_reviewers", "a.stories - a.approved", "The other stories"),
        ViewColumn("promised", "a.promised", f"The approved ones' mean confidence. {NO_AVERAGE}"),
        ViewColumn(
            "got", "1.0 * a.approved_right / a.approved", f"approved_right / approved. {NO_AVERAGE}"
        ),
        ViewColumn(
            "whole_system",
            "1.0 * (a.approved_right + a.stories - a.approved) / a.stories",
            "Accuracy if the reviewers are always right",
        ),
    ],
    f"""FROM (
  SELECT p.recording_id, {_WINDOW_OF_STORY} AS "window", t.threshold, count(*) AS stories,
    count(*) FILTER (WHERE {_APPROVED}) AS approved,
    CASE WHEN count(*) FILTER (WHERE {_APPROVED} AND p.gold IS NULL) = 0
      THEN count(*) FILTER (WHERE {_APPROVED} AND p.final_label = p.gold) END AS approved_right,
    avg(p.confidence) FILTER (WHERE {_APPROVED}) AS promised
  FROM recordings r JOIN predictions p ON p.recording_id = r.id CROSS JOIN ({_THRESHOLDS}) t
  GROUP BY 1, 2, 3 HAVING count(p.confidence) > 0
) a""",
)

# The accuracies are summed as counts of stories, so that equally good setups tie exactly.
_SCORED = "CASE o.kind WHEN 'imported' THEN o.stories_reviewed ELSE o.stories_total END"
# An older recording has no run key, and is of the same run as any that has its predictions.
_RUN = """coalesce(
          u.run_key, max(u.run_key) OVER (PARTITION BY o.setup_key, u.predictions_sha256),
          u.predictions_sha256, o.id
        )"""
_LEADERBOARD = View(
    "leaderboard",
    "The recordings of each benchmark, ranked by their setups. A rank is no test: see `compare`",
    [
        *copied(tables.recordings, "r", "benchmark_id"),
        ViewColumn(
            "rank",
            "CASE WHEN s.accuracy IS NOT NULL THEN s.place END",
            "The place of its setup, by setup_accuracy, from 1. A setup's runs share it",
        ),
        ViewColumn("recording_id", "r.id", "The recording's id"),
        *copied(tables.recordings, "r", "status decision_model accuracy final_window_accuracy"),
        *copied(tables.recordings, "r", "stories_total usd_total cost_estimated setup_key"),
        ViewColumn("runs", "s.runs", "The runs of its setup. A run recorded twice counts once"),
        ViewColumn("setup_accuracy", "s.accuracy", "The mean accuracy of those runs"),
    ],
    f"""FROM (
  SELECT *, rank() OVER (PARTITION BY benchmark_id ORDER BY accuracy DESC) AS place FROM (
    SELECT benchmark_id, setup_key, count(*) AS runs,
      sum(hits) / sum(stories) FILTER (WHERE hits IS NOT NULL) AS accuracy
    FROM (
      SELECT benchmark_id, setup_key, max(scored) AS stories, max(round(accuracy * scored)) AS hits
      FROM (
        SELECT o.benchmark_id, o.setup_key, o.accuracy, {_SCORED} AS scored, {_RUN} AS run
        FROM recordings o JOIN setups u ON u.recording_id = o.id WHERE o.benchmark_id IS NOT NULL
      ) GROUP BY benchmark_id, setup_key, run
    ) GROUP BY benchmark_id, setup_key
  )
) s JOIN recordings r ON r.benchmark_id = s.benchmark_id AND r.setup_key = s.setup_key""",
)

_WRONG = """(s.wrong_where_known
    + (SELECT count(*) FROM json_each(s.unscored_answers) WHERE value IS NOT s.gold))"""
_STORY_DIFFICULTY = View(
    "story_difficulty",
    "A row for each story of a benchmark. A gold label that one recording knows scores them all",
    [
        *copied(tables.recordings, "s", "benchmark_id"),
        *copied(tables.predictions, "s", "story_id title"),
        # CAST gives the affinity by which `gold = 1` finds the label '1', as it does in the tables.
        ViewColumn(
            "gold",
            "CAST(s.gold AS TEXT)",
            "The true label. A story whose labels conflict is left out",
        ),
        ViewColumn("recordings", "s.recordings", "Recordings that decided the story"),
        ViewColumn("wrong", _WRONG, "Those that got it wrong"),
        ViewColumn("error_rate", f"1.0 * {_WRONG} / s.recordings", "wrong / recordings"),
        ViewColumn(
            "cycle",
            "s.cycle",
            "The earliest cycle that decided it. Stories of the warm-up look hard in any run",
        ),
    ],
    """FROM (
  SELECT r.benchmark_id, p.story_id, max(p.title) AS title, max(p.gold) AS gold,
    min(p.n) AS cycle, count(*) AS recordings,
    sum(p.final_label IS NOT p.gold AND p.gold IS NOT NULL) AS wrong_where_known,
    json_group_array(p.final_label) FILTER (WHERE p.gold IS NULL) AS unscored_answers
  FROM recordings r JOIN predictions p ON p.recording_id = r.id
  WHERE r.benchmark_id IS NOT NULL AND p.story_id IS NOT NULL
  GROUP BY r.benchmark_id, p.story_id HAVING min(p.gold) = max(p.gold)
) s""",
)

RECORDING_VIEWS = [
    _RECORDING_SUMMARY,
    _WINDOW_SUMMARY,
    _OUTCOMES,
    _RUBRICS,
    _AUTO_APPROVAL,
    _LEADERBOARD,
    _STORY_DIFFICULTY,
]
VIEWS = [*RECORDING_VIEWS, *TRIAL_VIEWS]
