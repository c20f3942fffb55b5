"""The column `setup_key`, which the runs of one setup share."""

import json
import sqlite3
from collections.abc import Iterable

from cyclotron_catalog.domain.encoding import sha256
from cyclotron_catalog.domain.recording import Source
from cyclotron_catalog.domain.settings import settings_of
from cyclotron_catalog.domain.setup_groups import group_by_settings
from cyclotron_catalog.store.folder import Folder

_RUNS = """
SELECT id, setup, benchmark, settings FROM recordings JOIN setups ON recording_id = id
WHERE benchmark_id = ? AND kind != 'imported' ORDER BY id
"""


def own_setup_key(folder: Folder) -> str:
    """The key by a recording's own word.

    An import says too little about itself, so only a set's name makes imports one setup.
    """
    source = folder.recording.source or Source()
    if not folder.recording.imported:
        setup = folder.document.get("setup", {})
        benchmark = folder.document.get("benchmark") or {}
        return _key(settings_of(setup, benchmark, source.settings).key)
    return _key(f"set {source.replicate_of}" if source.replicate_of else f"import {folder.name}")


def join_older_runs(db: sqlite3.Connection, benchmarks: Iterable[str]) -> None:
    """Give each older run of these benchmarks the key of the one setup that it can belong to."""
    for benchmark_id in benchmarks:
        found = db.execute(_RUNS, (benchmark_id,)).fetchall()
        if all(kept is not None for *_, kept in found):
            continue
        runs = {
            id: settings_of(json.loads(setup), json.loads(benchmark), json.loads(kept or "null"))
            for id, setup, benchmark, kept in found
        }
        for group in group_by_settings(runs):
            key = _key(runs[group[0]].key)
            older = [(key, id) for id in group if not runs[id].complete]
            db.executemany("UPDATE recordings SET setup_key = ? WHERE id = ?", older)


def _key(identity: str) -> str:
    return sha256(identity.encode())[:12]
