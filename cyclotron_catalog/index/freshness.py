"""Finding the files that changed since they were indexed."""

import sqlite3
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from cyclotron_catalog.domain.names import RECORDING
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Snapshot, signatures

LOST = 1
"""The signature of a recording.json that is missing beside its recording's other files."""

DOCUMENT_TABLES = frozenset({"recordings", "setups", "search_texts", "notices", "tags"})
"""The tables that are filled from recording.json alone."""

STORY_TABLES = ("predictions", "windows", "window_classes", "rubric_texts", "events")
"""The tables that are filled from a recording's pinned files."""

SHARED_TABLES = ("problems", "files")
"""The tables in which any file may have a row. All the rest are those of trials."""

_OWN_FOLDER_TABLES = frozenset({"ledger", "collections", "worker_settings", "decision_log"})
_DOCUMENT = f"/{RECORDING}"
_SIGNATURES = "SELECT path, signature FROM files"


class Scope(NamedTuple):
    """The files that an answer depends on."""

    documents: bool = False
    """Every recording.json."""
    documents_of: Sequence[str] = ()
    """The recording.json of each of these recordings."""
    folders: Sequence[str] = ()
    """All the files of these top-level folders."""
    everything: bool = False

    def covers(self, path: str) -> bool:
        folder = path.partition("/")[0]
        if self.everything or folder in self.folders:
            return True
        return path.endswith(_DOCUMENT) and (self.documents or folder in self.documents_of)

    def on_disk(self, root: str) -> dict[str, int]:
        """The signature of each of its files, by path."""
        folders = self.folders
        if self.documents or self.everything:
            names = layout.recording_folders(root)
        else:
            names = [*self.documents_of, *(f for f in folders if f not in layout.OWN_FOLDERS)]
        if self.everything:
            folders = [*names, *layout.OWN_FOLDERS]
        found = signatures(root, [name + _DOCUMENT for name in names])
        if len(found) < len(names):
            for name in names:
                if name + _DOCUMENT not in found and layout.lost_its_document(root, name):
                    found[name + _DOCUMENT] = LOST
        others = [p for folder in folders for p in layout.files_in(root, folder) if p not in found]
        return found | signatures(root, others)

    def indexed(self, db: sqlite3.Connection) -> dict[str, int | None]:
        """The signature that each of its files had when it was indexed, by path."""
        if self.everything:
            return dict(db.execute(_SIGNATURES))
        known: dict[str, int | None] = {}
        if self.documents:
            known.update(db.execute(f"{_SIGNATURES} WHERE path GLOB '*/{RECORDING}'"))
        for name in self.documents_of:
            known.update(db.execute(f"{_SIGNATURES} WHERE path = ?", (name + _DOCUMENT,)))
        for folder in self.folders:
            bounds = (f"{folder}/", f"{folder}0")  # 0 is the character after /
            known.update(db.execute(f"{_SIGNATURES} WHERE path > ? AND path < ?", bounds))
        return known


DOCUMENTS = Scope(documents=True)
EVERYTHING = Scope(everything=True)


def scope_of(tables: Collection[str]) -> Scope:
    """The files from which these tables are filled."""
    if not (DOCUMENT_TABLES | _OWN_FOLDER_TABLES).issuperset(tables):
        return EVERYTHING
    documents = not DOCUMENT_TABLES.isdisjoint(tables)
    folders = () if _OWN_FOLDER_TABLES.isdisjoint(tables) else layout.OWN_FOLDERS
    return Scope(documents=documents, folders=folders)


def stale_files(
    db: sqlite3.Connection, root: str, scope: Scope, *, distrust: bool = False
) -> set[str]:
    """The paths of the new, deleted and changed files.

    A file whose signature is in doubt is judged by its hash. With `distrust`, all are in doubt.
    """
    seen = scope.on_disk(root)
    known = scope.indexed(db)
    if seen == known and not distrust:
        return set()
    stale = seen.keys() ^ known.keys()
    settled = []
    for path, signature in seen.items():
        if path in stale or (signature == known[path] and not distrust):
            continue
        file = Snapshot(root).get(path)
        stored = db.execute("SELECT sha256 FROM files WHERE path = ?", (path,)).fetchone()
        if not file or stored != (file.sha256,):
            stale.add(path)
        elif file.signature is not None and file.signature != known[path]:
            settled.append((file.signature, path, file.sha256))
    if settled:
        _remember(db, settled)
    return stale


def _remember(db: sqlite3.Connection, settled: list[tuple[int, str, str]]) -> None:
    """Store new signatures. That only saves hashing, so it waits for no writer and may fail."""
    (timeout_ms,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute("PRAGMA busy_timeout = 0")
    with suppress(sqlite3.OperationalError), db:
        db.execute("BEGIN IMMEDIATE")
        db.executemany("UPDATE files SET signature = ? WHERE path = ? AND sha256 = ?", settled)
    db.execute(f"PRAGMA busy_timeout = {timeout_ms}")
