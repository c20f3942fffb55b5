"""Finding the files that changed since they were indexed."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from cyclotron_catalog.domain.names import RECORDING
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Snapshot, signatures


class Scope:
    """The files that an answer depends on: every recording.json, all files of some top-level folders, or everything."""

    def __init__(
        self, *, documents: bool = False, folders: Sequence[str] = (), everything: bool = False
    ) -> None:
        self.documents, self.folders, self.everything = documents, folders, everything

    def covers(self, path: str) -> bool:
        in_folder = path.partition("/")[0] in self.folders
        return self.everything or in_folder or (self.documents and path.endswith(f"/{RECORDING}"))

    def on_disk(self, root: str) -> dict[str, int]:
        folders = layout.folders(root) if self.everything else self.folders
        paths = [path for folder in folders for path in layout.files_in(root, folder)]
        if self.documents and not self.everything:
            paths += [f"{name}/{RECORDING}" for name in layout.recording_folders(root)]
        return signatures(root, paths)

    def indexed(self, db: sqlite3.Connection) -> dict[str, int | None]:
        select = "SELECT path, signature FROM files"
        if self.everything:
            return dict(db.execute(select))
        known = (
            dict(db.execute(f"{select} WHERE path GLOB '*/{RECORDING}'")) if self.documents else {}
        )
        for folder in self.folders:
            known.update(
                db.execute(f"{select} WHERE path > ? AND path < ?", (f"{folder}/", f"{folder}0"))
            )
        return known


DOCUMENTS = Scope(documents=True)
EVERYTHING = Scope(everything=True)


def stale_units(
    db: sqlite3.Connection, root: str, scope: Scope, *, distrust: bool = False
) -> set[str]:
    """The units with a new, deleted or changed file. A file whose signature alone is in doubt is settled by hash."""
    seen, known = scope.on_disk(root), scope.indexed(db)
    if seen == known and not distrust:
        return set()
    stale = {layout.unit_of(path) for path in seen.keys() ^ known.keys()}
    settled = []
    for path, signature in seen.items():
        if (distrust or signature != known.get(path)) and layout.unit_of(path) not in stale:
            file = Snapshot(root).get(path)
            if (
                not file
                or (file.sha256,)
                != db.execute("SELECT sha256 FROM files WHERE path = ?", (path,)).fetchone()
            ):
                stale.add(layout.unit_of(path))
            elif file.signature is not None and file.signature != known[path]:
                settled.append((file.signature, path, file.sha256))
    if settled:
        _remember(db, settled)
    return stale


def _remember(db: sqlite3.Connection, settled: list[tuple[int, str, str]]) -> None:
    """Only saves hashing next time, so it neither waits for a writer nor minds failing."""
    (timeout_ms,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute("PRAGMA busy_timeout = 0")
    with suppress(sqlite3.OperationalError), db:
        db.execute("BEGIN IMMEDIATE")
        db.executemany("UPDATE files SET signature = ? WHERE path = ? AND sha256 = ?", settled)
    db.execute(f"PRAGMA busy_timeout = {timeout_ms}")
