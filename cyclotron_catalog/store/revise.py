"""Changes to what a recording says about itself: its status, its featured flag and its description."""

from collections.abc import Iterable, Sequence

from cyclotron_catalog.domain.lifecycle import publishing_gaps
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.recording import view
from cyclotron_catalog.errors import RefusedError, bullets, suggestion
from cyclotron_catalog.store.files import Changes
from cyclotron_catalog.store.folder import Folder


def publish(folder: Folder, featured: bool, rivals: Iterable[Folder]) -> Changes:
    """`rivals` lose their featured flag, before this recording gains it."""
    recording = folder.recording
    if recording.status == "retired":
        raise RefusedError(
            f"cannot publish {folder.name}: it is retired; run `unpublish {folder.name}` first"
        )
    if faults := folder.publishing_faults():
        raise RefusedError(bullets(f"cannot publish {folder.name}", faults))
    changes: dict[str, bytes | None] = {}
    for rival in rivals:
        changes |= withdraw(rival)
    featured = featured or (recording.featured and recording.status == "published")
    return changes | _moved(folder, "published", featured)


def withdraw(folder: Folder, status: str | None = None) -> Changes:
    """Clear the featured flag, and move to `status` if one is given."""
    return _moved(folder, status or folder.recording.status, featured=False)


def _moved(folder: Folder, status: str, featured: bool) -> dict[str, bytes]:
    if (status, featured) == (folder.recording.status, folder.recording.featured):
        return {}
    return folder.rewritten(folder.document | {"status": status, "featured": featured})


def description(
    title: str | None,
    summary: str | None,
    notices: Sequence[str] | None,
    tags: Sequence[str] | None,
) -> Document:
    """The descriptive fields that were given, as recording.json holds them."""
    fields = {
        "title": title,
        "summary": summary,
        "notice": None if notices is None else _texts(notices),
        "tags": None if tags is None else list(dict.fromkeys(tag.strip() for tag in _texts(tags))),
    }
    return {key: value for key, value in fields.items() if value is not None}


def _texts(values: Sequence[str]) -> list[str]:
    return [text for text in ([values] if isinstance(values, str) else values) if text.strip()]


def edit(
    folder: Folder,
    fields: Document,
    add_notices: Sequence[str],
    add_tags: Sequence[str],
    remove_tags: Sequence[str],
) -> Changes:
    document = folder.document | fields
    tags, removed = document.get("tags") or [], _texts(remove_tags)
    for tag in removed:
        if tag not in tags:
            raise RefusedError(f"{folder.name} has no tag {tag!r}{suggestion(tag, tags)}")
    document |= description(
        None,
        None,
        [*(document.get("notice") or []), *_texts(add_notices)] if add_notices else None,
        [tag for tag in (*tags, *_texts(add_tags)) if tag not in removed]
        if add_tags or removed
        else None,
    )
    if folder.recording.status == "published":
        gaps_before = set(publishing_gaps(folder.recording))
        if gaps := [gap for gap in publishing_gaps(view(document)) if gap not in gaps_before]:
            problems = [f"{gap.file} {gap.problem}" for gap in gaps]
            heading = f"{folder.name} is published and must stay publishable; unpublish it first, as after this edit"
            raise RefusedError(bullets(heading, problems))
    return folder.rewritten(document)
