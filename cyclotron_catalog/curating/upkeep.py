"""Showing, exporting and checking recordings."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.index import queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Snapshot, StrPath, absolute
from cyclotron_catalog.store.folder import Folder

if TYPE_CHECKING:
    from cyclotron_catalog.index.session import Session
    from cyclotron_catalog.store.check import Finding
    from cyclotron_catalog.store.export import Export


def show(index: Index, id: str) -> Document:
    """The recording's recording.json."""
    return index.read(index.documents_of(id), lambda _: Folder(Snapshot(index.root), id).document)


def export_published(index: Index, to: StrPath, *, dry_run: bool = False) -> Export:
    """Make the folder `to` hold the published recordings and their index."""
    from cyclotron_catalog.store.export import export

    if not os.fspath(to):
        raise InputError("`to=` is empty; name the site's folder of recordings")
    destination = Path(absolute(to))
    return index.locked("export", lambda: export(index.root, destination, dry_run, index.warn))


def check(index: Index) -> list[Finding]:
    """Hash and recount everything, and return every fault found. Nothing is mended."""
    from cyclotron_catalog.store.check import Finding, check_recordings

    def work(session: Session) -> list[Finding]:
        of_index = [
            Finding("error", index.index_path, difference, "run `reindex`")
            for difference in session.index_differences()
        ]
        of_recordings = check_recordings(index.root, index.progress)
        if of_index:  # the other files are judged through the index, which cannot be trusted
            return of_recordings + of_index
        session.refresh(Scope(folders=layout.OWN_FOLDERS), distrust=True)
        of_trials = [Finding("error", *row) for row in queries.trial_problems(session.db)]
        return of_recordings + of_trials

    return index.write("check", Scope(), work)
