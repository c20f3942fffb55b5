"""The commands that change recordings. Each returns whether any file changed."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from cyclotron_catalog.curating.options import EditOptions
from cyclotron_catalog.domain.names import RECORDING_FILES, valid_id
from cyclotron_catalog.domain.options import require_declared
from cyclotron_catalog.errors import InputError, RefusedError, bullets
from cyclotron_catalog.index import queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.store import identity, layout, revise, trial_files
from cyclotron_catalog.store.files import Snapshot
from cyclotron_catalog.store.folder import Folder

if TYPE_CHECKING:
    from cyclotron_catalog.index.session import Session


def edit(index: Index, *ids: str, **options: Unpack[EditOptions]) -> bool:
    """Edit the recordings alike, as one change."""
    from cyclotron_catalog.curating.describing import edits

    require_declared(options, EditOptions)
    names = _distinct(ids)

    def work(session: "Session") -> bool:
        return session.commit(edits((_folder(index, id) for id in names), options))

    return index.write(f"edit {' '.join(names)}", index.documents_of(*names), work)


def publish(
    index: Index, id: str, *, featured: bool = False, disclose_labels: bool = False
) -> bool:
    """Mark the recording for export.

    With `featured`, every other recording loses that flag in the same change. A draft that has
    unrevealed stories needs `disclose_labels`, since its figures can give their labels away.
    """
    from cyclotron_catalog.index.writer import feature_all_claimants

    def work(session: "Session") -> bool:
        rivals = _rivals(index, session, id) if featured else []
        changes = revise.publish(
            _folder(index, id), rivals, featured=featured, disclose_labels=disclose_labels
        )
        if changes:
            identity.ensure_id(index.root)
        return session.commit(changes, feature_all_claimants if featured else None)

    return index.write(f"publish {id}", index.documents_of(id, documents=featured), work)


def unpublish(index: Index, id: str) -> bool:
    """Take the recording back to draft, from published or retired."""
    return _withdraw(index, "unpublish", id, "draft")


def retire(index: Index, id: str) -> bool:
    """Keep the recording, but bar it from publishing."""
    return _withdraw(index, "retire", id, "retired")


def unfeature(index: Index, id: str) -> bool:
    """Clear the recording's featured flag."""
    return _withdraw(index, "unfeature", id, None)


def rename(index: Index, old: str, new: str) -> bool:
    """Give the recording another id. Its folder moves whole, with the user's own files."""
    valid_id(new)

    def work(session: "Session") -> bool:
        folder = _folder(index, old)
        if new == old:
            return False
        _require_unused(index, "rename", [old])
        if os.path.lexists(f"{index.root}/{new}"):
            raise RefusedError(f"cannot rename {old}: {index.root}/{new} already exists")
        session.move_folder(old, new, folder.rewritten(folder.document | {"id": new}))
        return True

    return index.write(f"rename {old}", index.documents_of(old), work)


def remove(index: Index, *ids: str) -> bool:
    """Delete the recordings, as one change. The user's own files in their folders stay."""
    names = _distinct(ids)

    def work(session: "Session") -> bool:
        _require_unused(index, "remove", names)
        changed = session.commit({f"{id}/{name}": None for id in names for name in RECORDING_FILES})
        for id in names:
            if os.path.lexists(f"{index.root}/{id}"):
                index.warn(f"{index.root}/{id} stays, as it holds files of your own")
        return changed

    return index.write(f"remove {' '.join(names)}", index.documents_of(*names), work)


def _folder(index: Index, id: str) -> Folder:
    return Folder(Snapshot(index.root), id)


def _distinct(ids: Sequence[str]) -> list[str]:
    if not ids:
        raise InputError("name one or more recordings")
    return list(dict.fromkeys(ids))


def _withdraw(index: Index, verb: str, id: str, status: str | None) -> bool:
    def work(session: "Session") -> bool:
        return session.commit(revise.withdraw(_folder(index, id), status))

    return index.write(f"{verb} {id}", index.documents_of(id), work)


def _rivals(index: Index, session: "Session", id: str) -> list[Folder]:
    """The other recordings that claim to be featured. One that cannot be read may claim it too."""
    if unreadable := queries.unreadable_documents(session.db):
        heading = f"cannot feature {id} while another recording may be featured; mend first"
        raise RefusedError(bullets(heading, unreadable.values()))
    claimants = queries.featured_claimants(session.db, published_only=False)
    return [_folder(index, name) for name in claimants if name != id]


def _require_unused(index: Index, verb: str, ids: Sequence[str]) -> None:
    """Refuse to take away an id that the site or a collection's settings rely on."""
    reasons = [
        f"{id} is published (run `unpublish {id}` first)"
        for id in ids
        if _folder(index, id).recording.status == "published"
    ]
    for collection in layout.collection_names(index.root):
        for settings in trial_files.read_settings(Snapshot(index.root), collection).values():
            replayed = str(settings.get("recording"))
            if replayed in ids:
                reasons.append(
                    f"the settings of the collection {collection} replay {replayed} "
                    "(save other settings first)"
                )
    if reasons:
        raise RefusedError(bullets(f"cannot {verb} {', '.join(ids)}", reasons))
