"""What an index holds, in a form small enough to compare with what a rebuild gives."""

import sqlite3
from collections import defaultdict
from itertools import groupby
from operator import itemgetter

from cyclotron_catalog.index.database import quoted
from cyclotron_catalog.index.freshness import DOCUMENT_TABLES, STORY_TABLES
from cyclotron_catalog.store import layout

_RECORDING_TABLES = DOCUMENT_TABLES.union(STORY_TABLES)
_JOINT_COLUMNS = ("featured", "setup_key")
"""The columns of `recordings` that also depend on the files of other recordings."""
_DEFINITIONS = "SELECT type, name, sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'"


class Contents:
    """A digest of the index as it is, whatever was done to it. It holds within one process."""

    def __init__(self, db: sqlite3.Connection) -> None:
        found = db.execute(_DEFINITIONS).fetchall()
        self.definitions: dict[str, str] = {name: sql for _, name, sql in found}
        """The SQL of each table, view, index and trigger."""
        self.files: dict[str, str] = {}
        """The hash of each file that was indexed, by path."""
        self._digests: defaultdict[tuple[str, str], int] = defaultdict(int)
        self._joint: set[tuple[object, ...]] = set()
        for kind, name, _ in found:
            if kind == "table" and name != "made":
                self._add(db, name)

    def changed_tables(self, other: "Contents") -> dict[str, list[str]]:
        """By top-level folder, the tables whose rows differ though its files are the same."""
        files = self.files.items() ^ other.files.items()
        stale = {path.partition("/")[0] for path, _ in files}
        differing = {key for key, _ in self._digests.items() ^ other._digests.items()}
        if stale:
            stale.add(layout.COLLECTIONS)  # their verdicts draw on recordings
        else:
            differing.update((str(id), "recordings") for id, *_ in self._joint ^ other._joint)
        tables: defaultdict[str, list[str]] = defaultdict(list)
        for folder, table in sorted(differing):
            if folder not in stale:
                tables[folder].append(table)
        return tables

    def changed_definitions(self, other: "Contents") -> list[str]:
        """The names of the tables, views, indexes and triggers that differ."""
        return sorted({name for name, _ in self.definitions.items() ^ other.definitions.items()})

    def _add(self, db: sqlite3.Connection, table: str) -> None:
        rows = db.execute(f"SELECT * FROM {quoted(table)}")
        if table == "files":
            self.files = {str(row[0]): str(row[-1]) for row in rows}
        elif table == "recordings":
            names = [column[0] for column in rows.description]
            for row in rows:
                own = dict(zip(names, row, strict=True))
                self._joint.add((row[0], *(own.pop(name, None) for name in _JOINT_COLUMNS)))
                self._digests[str(row[0]), table] = hash(tuple(own.values()))
        elif table in _RECORDING_TABLES or table == "problems":
            for owner, owned in groupby(rows, itemgetter(0)):
                folder = str(owner).partition("/")[0]
                self._digests[folder, table] += sum(map(hash, owned))
        else:
            folder = layout.LEDGER if table == "ledger" else layout.COLLECTIONS
            self._digests[folder, table] = sum(map(hash, rows))
