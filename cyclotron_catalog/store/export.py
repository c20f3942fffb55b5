"""Copying the published recordings to a site.

Everything is validated before the first write. Each file is replaced atomically, and index.json is written after the
recordings and before any is removed, so at every moment it names only recordings that are there.
"""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from cyclotron_catalog.domain import encoding, privacy
from cyclotron_catalog.domain.names import FIXTURE, PREDICTIONS, RECORDING, Document
from cyclotron_catalog.domain.recording import SCHEMA
from cyclotron_catalog.errors import InputError, RefusedError, StorageError, bullets
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import (
    MAX_DOCUMENT_BYTES,
    Snapshot,
    read_input,
    sync_folder,
    write_durably,
)
from cyclotron_catalog.store.folder import FaultError, Folder

MARKER = ".cyclotron-recordings"
INDEX = "index.json"
INDEX_SCHEMA = "cyclotron-recordings-index/v1"
_STAGED = ".cyclotron-staged"


class ExportChange(NamedTuple):
    action: str
    """`create`, `update` or `delete`."""
    path: str


class Export(NamedTuple):
    published: list[str]
    changes: list[ExportChange]


def export(root: str, site: Path, dry_run: bool, warn: Callable[[str], None]) -> Export:
    """The caller holds the lock."""
    present = _survey(root, site)
    documents, writes = _validate(root, site, warn)
    published = [document["id"] for document in documents]
    if not _holds(site / INDEX, index := _index(documents)):
        writes[INDEX] = index
    marked = (site / MARKER).is_file()
    if not marked:
        writes[MARKER] = (
            b"`cyclotron-catalog export-published` removes recordings here that are no longer published.\n"
        )
        if unpublished := sorted(set(present) - set(published)):
            warn(
                f"{site} had no marker, so these stay until the next export, unpublished: {', '.join(unpublished)}"
            )
    deletions = list(_leftovers(site, present, documents)) if marked else []

    changes = [
        ExportChange("update" if (site / path).exists() else "create", path) for path in writes
    ]
    if not dry_run:
        try:
            _apply(root, site, writes, deletions)
        except OSError as error:
            problem = f"cannot write {error.filename2 or error.filename or site}: {error.strerror}"
            raise StorageError(
                f"{problem}. No file is half written; mend that, and export again"
            ) from None
    return Export(published, changes + [ExportChange("delete", path) for path in deletions])


def _apply(root: str, site: Path, writes: dict[str, bytes | None], deletions: list[str]) -> None:
    site.mkdir(parents=True, exist_ok=True)
    staged = site / _STAGED
    try:
        for path, data in writes.items():
            folder, _, name = path.partition("/")
            write_durably(
                str(staged), Folder(Snapshot(root), folder).pinned(name) if data is None else data
            )
            (site / path).parent.mkdir(exist_ok=True)
            os.replace(staged, site / path)
            sync_folder(str((site / path).parent))
    finally:
        staged.unlink(missing_ok=True)
    for path in deletions:
        (site / path).unlink()
        if not any((site / path).parent.iterdir()):
            (site / path).parent.rmdir()


def _validate(
    root: str, site: Path, warn: Callable[[str], None]
) -> tuple[list[Document], dict[str, bytes | None]]:
    """The public documents, and the files that differ at the site. A pinned file is None, to keep memory flat."""
    ids = layout.recording_ids(root)
    if not ids:
        raise RefusedError(f"cannot export: {root} holds no recording at all; check --catalog")
    documents, featured, faults = [], [], []
    writes: dict[str, bytes | None] = {}
    for name in ids:
        try:
            folder = Folder(Snapshot(root), name)
        except FaultError as error:
            faults.append(str(error))
            continue
        if folder.recording.featured:
            featured.append(name)
        if folder.recording.status != "published":
            continue
        if own_faults := [f"{name}/{fault}" for fault in folder.publishing_faults()] or list(
            _leaks(folder)
        ):
            faults += own_faults
            continue
        if (site / name).is_symlink() or (site / name).is_file():
            faults.append(
                f"{site / name} is a link or a file, where the recording's folder must go (move it away)"
            )
        documents.append(document := privacy.public(folder.document))
        if document["id"] != name:
            faults.append(
                f"{name} has a private deployment name in its id (add the run again under another id)"
            )
        elif hidden := [key for key in document if document[key] != folder.document.get(key)]:
            warn(
                f"{name}: a local path or deployment name in {', '.join(hidden)} is hidden in the export"
            )
        writes |= _differing(folder, encoding.pretty(document), site / name)
    if len(featured) > 1:
        faults.append(
            f"{' and '.join(featured)} are each featured (choose one with `publish ID --featured`)"
        )
    if faults:
        raise RefusedError(bullets("cannot export", faults))
    return documents, writes


def _differing(folder: Folder, document: bytes, home: Path) -> dict[str, bytes | None]:
    """recording.json is replaced last. In a new folder, which no index names yet, it goes first: it is what lets a
    later export know the folder as its own, should this one be killed."""
    pinned = {
        f"{folder.name}/{file}": None
        for file in folder.pins
        if not _holds(home / file, folder.pinned(file))
    }
    own = {} if _holds(home / RECORDING, document) else {f"{folder.name}/{RECORDING}": document}
    return pinned | own if (home / RECORDING).exists() else own | pinned


def _leaks(folder: Folder) -> Iterator[str]:
    """A pinned file cannot be redacted, so one that holds a secret cannot leave."""
    for secret in privacy.secrets(folder.document):
        spelled = json.dumps(secret, ensure_ascii=False).encode()
        for name in folder.pins:
            if (spelled[1:-1] if os.path.isabs(secret) else spelled) in folder.pinned(name):
                yield f"{folder.name}/{name} holds a local path or deployment name (add the run again with --replace)"


def _survey(root: str, site: Path) -> list[str]:
    """The folders that an earlier export wrote. Refuses a destination that is, holds or lies in a catalog."""
    catalog, resolved = Path(root).resolve(), site.resolve()
    if catalog.is_relative_to(resolved) or resolved.is_relative_to(catalog):
        raise RefusedError(
            f"cannot export to {site}: it is, holds or lies inside the catalog; choose another folder"
        )
    if (
        (site / INDEX).exists()
        and not (site / MARKER).exists()
        and _peek(site / INDEX).get("schema") != INDEX_SCHEMA
    ):
        raise RefusedError(
            f"cannot export to {site}: its {INDEX} was not written by an export; move it away first"
        )
    exported = []
    for parent, subfolders, names in os.walk(site):
        subfolders[:] = [name for name in subfolders if name[0] != "." and name != "node_modules"]
        if RECORDING in names:
            folder = Path(parent)
            document = _peek(folder / RECORDING)
            if "source" in document or document.get("status") in ("draft", "retired"):
                raise RefusedError(
                    f"cannot export to {site}: it holds a catalog, as {folder / RECORDING} shows"
                )
            if (
                folder.parent == site
                and document.get("schema") != SCHEMA
                and layout.holds_recording(root, folder.name)
            ):
                raise RefusedError(
                    f"cannot export to {site}: no export wrote {folder / RECORDING}; move it away first"
                )
            if folder.parent == site and (document.get("schema"), document.get("id")) == (
                SCHEMA,
                folder.name,
            ):
                exported.append(folder.name)
    return sorted(exported)


def _leftovers(site: Path, present: list[str], documents: list[Document]) -> Iterator[str]:
    """Files of earlier exports that this one has no place for. recording.json goes last, so a killed run resumes."""
    pins_predictions = {
        document["id"]: document.get("predictions_sha256") for document in documents
    }
    for folder in present:
        if not pins_predictions.get(folder):
            names = (
                [PREDICTIONS] if folder in pins_predictions else [PREDICTIONS, FIXTURE, RECORDING]
            )
            yield from (f"{folder}/{name}" for name in names if (site / folder / name).is_file())


def _index(documents: list[Document]) -> bytes:
    by_id = sorted(documents, key=lambda d: d["id"])
    ordered = sorted(by_id, key=lambda d: (d.get("featured", False), d["created"]), reverse=True)
    entries = [
        {key: d[key] for key in ("id", "title", "summary")}
        | {"tags": d.get("tags") or [], "featured": d.get("featured", False)}
        for d in ordered
    ]
    return encoding.pretty({"schema": INDEX_SCHEMA, "recordings": entries})


def _peek(path: Path) -> Document:
    try:
        return encoding.parse_object(read_input(path, MAX_DOCUMENT_BYTES))
    except InputError:
        return {}


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
