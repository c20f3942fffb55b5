"""Copying the published recordings to a site.

Everything is validated before the first write. Each file is replaced atomically. index.json is
written after the recordings and before any is removed, so it never names one that is missing.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cyclotron_catalog.domain import encoding, privacy
from cyclotron_catalog.domain.names import RECORDING, Document
from cyclotron_catalog.domain.recording import Recording
from cyclotron_catalog.errors import RefusedError, StorageError, bullets
from cyclotron_catalog.store import soundness
from cyclotron_catalog.store.files import Snapshot, sync_folder, write_durably
from cyclotron_catalog.store.folder import FaultError, Folder
from cyclotron_catalog.store.site import INDEX, INDEX_SCHEMA, MARKER, Site

_STAGED = ".cyclotron-staged"

_Writes = dict[str, bytes | None]
"""New contents by path at the site. A pinned file is None until its turn, to keep memory flat."""


class ExportChange(NamedTuple):
    """One file at the site that an export changes."""

    action: str
    """`create`, `update` or `delete`."""
    path: str


class Export(NamedTuple):
    """The ids that the site holds after an export, and what was done to get there."""

    published: list[str]
    changes: list[ExportChange]


class _Shipment:
    """The published recordings as the site is to hold them, or the faults that prevent it."""

    def __init__(self, site: Site, warn: Callable[[str], None]) -> None:
        self._site = site
        self._warn = warn
        self.recordings: list[Recording] = []
        """Every readable recording of the catalog, published or not."""
        self.documents: list[Document] = []
        self.file_names: dict[str, list[str]] = {}
        self.writes: _Writes = {}
        self.faults: list[str] = []

    def take(self, root: str, name: str) -> None:
        """Read one recording, and add it if it is published."""
        try:
            folder = soundness.opened(root, name)
        except FaultError as error:
            self.faults.append(str(error))
            return
        self.recordings.append(folder.recording)
        if folder.recording.status != "published":
            return
        if faults := soundness.publishing_faults(folder):
            self.faults += [f"{name}/{fault}" for fault in faults]
            return
        document = privacy.cleared(folder.document, [folder.document])
        if hidden := [key for key in document if document[key] != folder.document.get(key)]:
            what = f"a local path or deployment name in {', '.join(hidden)}"
            self._warn(f"{name}: {what} is hidden in the export")
        self.documents.append(document)
        self.file_names[name] = [RECORDING, *folder.public_pins]
        self.writes |= self._differing(folder, encoding.pretty(document))

    def _differing(self, folder: Folder, document: bytes) -> _Writes:
        """The files of this recording that the site lacks, in the order in which to write them.

        recording.json is replaced last. In a new folder, which no index names yet, it goes first:
        if this export is killed, that is how the next one knows the folder for its own.
        """
        pinned: _Writes = {}
        for name in folder.public_pins:
            if not self._site.holds(f"{folder.name}/{name}", folder.pinned(name)):
                pinned[f"{folder.name}/{name}"] = None
        path = f"{folder.name}/{RECORDING}"
        own: _Writes = {} if self._site.holds(path, document) else {path: document}
        return pinned | own if folder.name in self._site.exported else own | pinned


def export(root: str, destination: Path, dry_run: bool, warn: Callable[[str], None]) -> Export:
    """Make the destination hold the published recordings. The caller holds the lock."""
    site = Site(destination, root)
    shipment = _validated(root, site, warn)
    writes: _Writes = {}
    if marker := site.marker():
        writes[MARKER] = marker
    writes |= shipment.writes
    deletions = list(site.leftovers(shipment.file_names)) if site.marked else []
    unpublished = sorted(site.exported.keys() - shipment.file_names.keys())
    if unpublished and not site.marked:
        warn(
            f"{destination} had no marker, so these stay until the next export, "
            f"unpublished: {', '.join(unpublished)}"
        )

    changes = [
        ExportChange("update" if (destination / p).exists() else "create", p) for p in writes
    ]
    changes += [ExportChange("delete", path) for path in deletions]
    if not dry_run:
        try:
            _apply(root, destination, writes, deletions)
        except OSError as error:
            path = error.filename2 or error.filename or destination
            raise StorageError(
                f"cannot write {path}: {error.strerror}. "
                "No file is half written; mend that, and export again"
            ) from None
    return Export(list(shipment.file_names), changes)


def _validated(root: str, site: Site, warn: Callable[[str], None]) -> _Shipment:
    """The shipment with its index, or a refusal that names every fault."""
    names = soundness.every_folder(root)
    if not names and not site.names_catalog:
        raise RefusedError(f"cannot export: {root} holds no recording at all; check `catalog=`")
    shipment = _Shipment(site, warn)
    for name in names:
        shipment.take(root, name)
    featured = [r.id for r in shipment.recordings if r.featured and r.status == "published"]
    if len(featured) > 1:
        remedy = "choose one with `publish ID featured=True`"
        shipment.faults.append(f"{' and '.join(featured)} are each featured ({remedy})")
    if not site.holds(INDEX, index := _index(shipment.documents)):
        shipment.writes[INDEX] = index
    if faults := [*shipment.faults, *dict.fromkeys(site.obstacles(shipment.writes))]:
        raise RefusedError(bullets("cannot export", faults))
    site.require_own(shipment.recordings)
    return shipment


def _apply(root: str, destination: Path, writes: _Writes, deletions: list[str]) -> None:
    destination.mkdir(parents=True, exist_ok=True)
    staged = destination / _STAGED
    try:
        for path, data in writes.items():
            if data is None:
                id, _, name = path.partition("/")
                data = Folder(Snapshot(root), id).pinned(name)
            write_durably(str(staged), data)
            target = destination / path
            target.parent.mkdir(exist_ok=True)
            os.replace(staged, target)
            sync_folder(str(target.parent))
    finally:
        staged.unlink(missing_ok=True)
    for path in deletions:
        target = destination / path
        target.unlink()
        if not any(target.parent.iterdir()):
            target.parent.rmdir()


def _index(documents: list[Document]) -> bytes:
    """The site's index.json: the featured recording first, then the newest, then by id."""
    ordered = sorted(documents, key=lambda d: d["id"])
    ordered.sort(key=lambda d: (d.get("featured", False), d["created"]), reverse=True)
    entries = [
        {
            "id": document["id"],
            "title": document["title"],
            "summary": document["summary"],
            "tags": document.get("tags") or [],
            "featured": document.get("featured", False),
        }
        for document in ordered
    ]
    return encoding.pretty({"schema": INDEX_SCHEMA, "recordings": entries})
