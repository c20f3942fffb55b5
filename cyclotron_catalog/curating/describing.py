"""Editing what recordings say about themselves."""

from collections.abc import Iterable, Iterator

from cyclotron_catalog.curating.options import EditOptions
from cyclotron_catalog.domain.lifecycle import Fault, publishing_gaps
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.privacy import prose_faults
from cyclotron_catalog.domain.recording import view
from cyclotron_catalog.errors import RefusedError, bullets, suggestion
from cyclotron_catalog.store.files import Changes
from cyclotron_catalog.store.folder import Folder
from cyclotron_catalog.store.revise import description, nonblank


def edits(folders: Iterable[Folder], options: EditOptions) -> Changes:
    """The changes that edit these recordings alike. A tag to remove must be on one of them."""
    changes: dict[str, bytes] = {}
    names = []
    tags = set(nonblank(options.get("tags") or []))
    for folder in folders:
        document = _edited(folder.document, options)
        if folder.recording.status == "published":
            _require_still_publishable(folder, document)
        changes |= folder.rewritten(document)
        names.append(folder.name)
        tags.update(folder.recording.tags or [])
    for tag in nonblank(options.get("remove_tags", ())):
        if tag not in tags:
            who = f"{names[0]} has" if len(names) == 1 else "these recordings have"
            raise RefusedError(f"{who} no tag {tag!r}{suggestion(tag, tags)}")
    return changes


def _edited(stored: Document, options: EditOptions) -> Document:
    document = stored | description(
        options.get("title"), options.get("summary"), options.get("notices"), options.get("tags")
    )
    if added := options.get("add_notices"):
        notices = [*(document.get("notice") or []), *nonblank(added)]
        document |= description(notices=notices)
    if options.get("add_tags") or options.get("remove_tags"):
        tags = [*(document.get("tags") or []), *nonblank(options.get("add_tags", ()))]
        removed = nonblank(options.get("remove_tags", ()))
        document |= description(tags=[tag for tag in tags if tag not in removed])
    name = options.get("replicate_of")
    if name is not None:
        source = document.get("source") or {}
        replicate_of = name.strip() or None
        if replicate_of != source.get("replicate_of"):
            document["source"] = source | {"replicate_of": replicate_of}
    return document


def _require_still_publishable(folder: Folder, edited: Document) -> None:
    """Refuse an edit that adds a fault. One that was there before must not stop it being mended."""
    before = set(_faults(folder.document))
    added = [f"{fault.file} {fault.problem}" for fault in _faults(edited) if fault not in before]
    if added:
        heading = (
            f"{folder.name} is published and must stay publishable, so unpublish it first. "
            "After this edit"
        )
        raise RefusedError(bullets(heading, added))


def _faults(document: Document) -> Iterator[Fault]:
    yield from publishing_gaps(view(document))
    yield from prose_faults(document)
