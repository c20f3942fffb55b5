"""A small synthetic catalog that commit 69097b4 wrote, with its index. Never edit these files.

`full` is fully reviewed and featured, `half` and `half-weak` are selectively reviewed, and
`imported` came from predictions.csv. The collection `backlog` has people's and the worker's
decisions. The ledger has two finished runs, and only the index has the queued third.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

FOLDER = Path(__file__).parent
CORPUS = FOLDER / "corpus.jsonl"
PREDICTIONS = FOLDER / "predictions.csv"


def copy_released(workspace):
    """Put the catalog and its index at the workspace's path, and return the workspace."""
    shutil.copytree(FOLDER / "catalog", workspace.path)
    (workspace.path / ".cyclotron").mkdir()
    with closing(sqlite3.connect(workspace.path / ".cyclotron" / "index.sqlite3")) as db:
        db.executescript((FOLDER / "index.sql").read_text("utf-8"))
    return workspace
