"""The query that finds recordings of one run."""

import sqlite3

_SAME_RUN = """
SELECT id FROM setups JOIN recordings ON id = recording_id
WHERE predictions_sha256 = ? AND coalesce(run_key = ?, kind = 'run') ORDER BY id
"""


def recordings_of_run(
    db: sqlite3.Connection, predictions_sha256: str | None, run_key: str | None
) -> list[str]:
    """The ids of a run's recordings. An older one has no run key, so its predictions must tell."""
    return [id for (id,) in db.execute(_SAME_RUN, (predictions_sha256, run_key))]
