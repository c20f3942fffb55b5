"""Putting a new draft into the catalog, whatever it is made from."""

import os
from collections.abc import Callable, Mapping

from cyclotron_catalog.domain.encoding import parse_object
from cyclotron_catalog.domain.names import RECORDING, RECORDING_FILES, Document, valid_id
from cyclotron_catalog.errors import RefusedError
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.index.session import Session


def add_draft(
    index: Index, described: Document, replace: bool, build: Callable[[], Mapping[str, bytes]]
) -> Document:
    """The files are built before the lock is taken, so a slow run stalls nobody and a bad one creates nothing."""
    name = valid_id(described["id"])

    def require_free() -> None:
        if not replace and any(
            os.path.lexists(f"{index.root}/{name}/{file}") for file in RECORDING_FILES
        ):
            raise RefusedError(
                f"the recording {name} already exists; give another --id, or --replace it"
            )

    def work(session: Session) -> None:
        require_free()
        before = session.db.execute(
            "SELECT status FROM recordings WHERE id = ?", (name,)
        ).fetchone()
        session.commit(files)
        if before and before[0] != "draft":
            index.warn(f"{name} was {before[0]}, and is now a draft again")

    require_free()
    with index.explained():
        files = build()
    document = parse_object(files[f"{name}/{RECORDING}"], "the new recording")
    index.write(f"add {name}", Scope(folders=[name]), work, create=True)
    return document
