"""Putting new drafts into the catalog, whatever they are made from."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from cyclotron_catalog.domain.encoding import parse_object
from cyclotron_catalog.domain.names import RECORDING, RECORDING_FILES, Document
from cyclotron_catalog.errors import RefusedError
from cyclotron_catalog.index import queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import Scope

if TYPE_CHECKING:
    from cyclotron_catalog.index.session import Session


def require_free(index: Index, id: str) -> None:
    """Refuse an id whose folder holds any file of a recording."""
    if any(os.path.lexists(f"{index.root}/{id}/{file}") for file in RECORDING_FILES):
        raise RefusedError(
            f"the recording {id} already exists; give another `id=`, or `replace=True`"
        )


def add_drafts(
    index: Index, files_by_id: Mapping[str, Mapping[str, bytes]], replace: bool
) -> list[Document]:
    """Store drafts as one change, and return their recording.json.

    The files are built before the lock is taken, so a slow run stalls nobody and a bad one creates
    nothing. A replaced recording loses each of its files that the new one lacks.
    """
    changes: dict[str, bytes | None] = {}
    for id, files in files_by_id.items():
        for name in RECORDING_FILES:
            changes[f"{id}/{name}"] = files.get(f"{id}/{name}")

    def require_all_free() -> None:
        if not replace:
            for id in files_by_id:
                require_free(index, id)

    def work(session: "Session") -> None:
        require_all_free()
        statuses = {id: queries.status_of(session.db, id) for id in files_by_id}
        session.commit(changes)
        for id, status in statuses.items():
            if status not in (None, "draft"):
                index.warn(f"{id} was {status}, and is now a draft again")

    require_all_free()
    documents = [
        parse_object(files[f"{id}/{RECORDING}"], "the new recording")
        for id, files in files_by_id.items()
    ]
    scope = Scope(documents_of=list(files_by_id))
    index.write(f"add {', '.join(files_by_id):.200}", scope, work, create=True)
    return documents
