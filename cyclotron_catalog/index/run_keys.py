"""The query that finds recordings of one run."""

import sqlite3
from collections import defaultdict


def ids_by_run_key(db: sqlite3.Connection) -> defaultdict[str | None, list[str]]:
    """The ids of the recordings that have each run key."""
    ids: defaultdict[str | None, list[str]] = defaultdict(list)
    query = "SELECT run_key, recording_id FROM setups WHERE run_key IS NOT NULL ORDER BY 2"
    for run_key, id in db.execute(query):
        ids[run_key].append(id)
    return ids
