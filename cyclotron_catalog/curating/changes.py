"""Changing what recordings say about themselves."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from cyclotron_catalog.index import queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.store.files import Changes, Snapshot
from cyclotron_catalog.store.folder import Folder

if TYPE_CHECKING:
    from cyclotron_catalog.index.session import Session


def edit(
    index: Index,
    id: str,
    *,
    title: str | None = None,
    summary: str | None = None,
    notices: Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
    add_notices: Sequence[str] = (),
    add_tags: Sequence[str] = (),
    remove_tags: Sequence[str] = (),
) -> bool:
    """Change the description. `notices` and `tags` replace the whole list."""
    from cyclotron_catalog.store import revise

    fields = revise.description(title, summary, notices, tags)
    return _change(
        index,
        "edit",
        id,
        lambda folder: revise.edit(folder, fields, add_notices, add_tags, remove_tags),
    )


def publish(index: Index, id: str, *, featured: bool = False) -> bool:
    """Mark the recording for export. With `featured`, every other recording loses that flag in the same change."""
    from cyclotron_catalog.index.writer import feature_all_claimants
    from cyclotron_catalog.store import revise

    def work(session: "Session") -> bool:
        rivals = [
            _folder(index, name)
            for name in queries.featured_claimants(session.db)
            if featured and name != id
        ]
        changes = revise.publish(_folder(index, id), featured, rivals)
        return session.commit(changes, feature_all_claimants if featured else None)

    return index.write(f"publish {id}", index.recordings(id, documents=featured), work)


def unpublish(index: Index, id: str) -> bool:
    """Take the recording back to draft, from published or retired."""
    return _withdraw(index, "unpublish", id, "draft")


def retire(index: Index, id: str) -> bool:
    return _withdraw(index, "retire", id, "retired")


def unfeature(index: Index, id: str) -> bool:
    return _withdraw(index, "unfeature", id, None)


def _folder(index: Index, id: str) -> Folder:
    from cyclotron_catalog.store.folder import Folder

    return Folder(Snapshot(index.root), id)


def _change(index: Index, verb: str, id: str, decide: Callable[[Folder], Changes]) -> bool:
    return index.write(
        f"{verb} {id}", index.recordings(id), lambda s: s.commit(decide(_folder(index, id)))
    )


def _withdraw(index: Index, verb: str, id: str, status: str | None) -> bool:
    from cyclotron_catalog.store.revise import withdraw

    return _change(index, verb, id, lambda folder: withdraw(folder, status))
