"""Showing, exporting and checking recordings."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.check import Finding
from cyclotron_catalog.store.export import Export
from cyclotron_catalog.store.files import Snapshot, StrPath, absolute
from cyclotron_catalog.store.folder import Folder

if TYPE_CHECKING:
    from cyclotron_catalog.index.session import Session


def show(index: Index, id: str) -> Document:
    """The recording's recording.json."""
    return index.read(index.documents_of(id), lambda _: Folder(Snapshot(index.root), id).document)


def export_published(index: Index, to: StrPath, *, dry_run: bool = False) -> Export:
    """Make the folder `to` hold the published recordings and their index."""
    from cyclotron_catalog.store.export import export

    if not os.fspath(to):
        raise InputError("`to=` is empty; name the site's folder of recordings")
    return index.locked(
        "export", lambda: export(index.root, Path(absolute(to)), dry_run, index.warn)
    )


def check(index: Index) -> list[Finding]:
    """Hash everything, and return every fault found."""
    from cyclotron_catalog.store.check import Finding, check_recordings

    def work(session: "Session") -> list[Finding]:
        session.refresh(Scope(folders=layout.OWN_FOLDERS), distrust=True)
        others = session.db.execute(
            "SELECT 'error', path, problem, remedy FROM problems WHERE unit GLOB '_*'"
        )
        return check_recordings(index.root, index.progress) + [Finding(*row) for row in others]

    return index.write("check", Scope(), work)
