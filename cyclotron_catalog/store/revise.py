"""Changes to a recording's status and featured flag, and the form of its description."""

from collections.abc import Iterable, Sequence

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.options import as_items
from cyclotron_catalog.errors import RefusedError, bullets
from cyclotron_catalog.store.files import Changes
from cyclotron_catalog.store.folder import Folder


def publish(
    folder: Folder, rivals: Iterable[Folder], *, featured: bool, disclose_labels: bool
) -> Changes:
    """The changes that publish a recording. `rivals` lose their flag before this one gains it."""
    from cyclotron_catalog.store import soundness

    recording = folder.recording
    heading = f"cannot publish {folder.name}"
    if recording.status == "retired" and not recording.imported:
        raise RefusedError(f"{heading}: it is retired; run `unpublish {folder.name}` first")
    faults = soundness.publishing_faults(folder)
    if recording.status == "draft" and not recording.imported:
        faults += soundness.draft_faults(folder, disclose_labels)
    if faults:
        raise RefusedError(bullets(heading, faults))
    changes: dict[str, bytes | None] = {}
    for rival in rivals:
        changes |= withdraw(rival)
    stays_featured = recording.featured and recording.status == "published"
    return changes | _moved(folder, "published", featured or stays_featured)


def withdraw(folder: Folder, status: str | None = None) -> Changes:
    """The change that clears the featured flag, and moves to `status` if one is given."""
    return _moved(folder, status or folder.recording.status, featured=False)


def _moved(folder: Folder, status: str, featured: bool) -> dict[str, bytes]:
    if (status, featured) == (folder.recording.status, folder.recording.featured):
        return {}
    return folder.rewritten(folder.document | {"status": status, "featured": featured})


def description(
    title: str | None = None,
    summary: str | None = None,
    notices: Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
) -> Document:
    """The descriptive fields that were given, as recording.json holds them."""
    fields: Document = {"title": title, "summary": summary}
    if notices is not None:
        fields["notice"] = nonblank(notices)
    if tags is not None:
        fields["tags"] = list(dict.fromkeys(tag.strip() for tag in nonblank(tags)))
    return {key: value for key, value in fields.items() if value is not None}


def nonblank(texts: Sequence[str]) -> list[str]:
    """The texts that are not blank. A string is one text."""
    return [text for text in as_items(texts) if text.strip()]
