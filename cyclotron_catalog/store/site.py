"""An export's destination: what it holds, and which of that is this catalog's to change."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.names import FIXTURE, PREDICTIONS, RECORDING, Document
from cyclotron_catalog.domain.recording import SCHEMA, Recording
from cyclotron_catalog.errors import InputError, RefusedError
from cyclotron_catalog.store import identity
from cyclotron_catalog.store.files import MAX_DOCUMENT_BYTES, Snapshot, read_input

MARKER = ".cyclotron-recordings"
INDEX = "index.json"
INDEX_SCHEMA = "cyclotron-recordings-index/v1"

_PINS = {PREDICTIONS: "predictions_sha256", FIXTURE: "fixture_sha256"}
_MARKER_TEXT = (
    "`cyclotron-catalog export-published` removes recordings here that are no longer published.\n"
)


class Site:
    """A destination as it was found. One that is, holds or lies in a catalog is refused."""

    def __init__(self, path: Path, root: str) -> None:
        self.path = path
        catalog = Path(root).resolve()
        if catalog.is_relative_to(path.resolve()) or path.resolve().is_relative_to(catalog):
            raise self._refusal("it is, holds or lies inside the catalog; choose another folder")
        self.marked = (path / MARKER).is_file()
        self.exported = dict(self._exported())
        """The recording.json of each folder that an export wrote, by id."""
        marker = read_input(path / MARKER).decode(errors="replace") if self.marked else ""
        self._owners = set(identity.ID.findall(marker))
        self._catalog_ids = identity.catalog_ids(root)

    @property
    def names_catalog(self) -> bool:
        """Whether the marker holds one of this catalog's ids."""
        return not self._owners.isdisjoint(self._catalog_ids)

    def require_own(self, recordings: Sequence[Recording]) -> None:
        """Refuse a site that holds another catalog's export, given all of this one's recordings."""
        if self.names_catalog or not self.exported:
            return
        fixtures = [recording.fixture_sha256 for recording in recordings if recording.has_fixture]
        shared = {id for id, old in self.exported.items() if old.get("fixture_sha256") in fixtures}
        others = self.exported.keys() - shared
        keeps_one = any(r.status == "published" and r.id in self.exported for r in recordings)
        if self._owners:  # only a clone that lacks the id may follow the catalog that is named
            is_own = keeps_one and not others
        else:
            replaced_all = keeps_one and others <= {recording.id for recording in recordings}
            is_own = bool(shared) or replaced_all
        if not is_own:
            names = ", ".join(sorted(others or shared))
            raise self._refusal(
                f"it holds recordings of another catalog: {names}. Choose another folder, "
                "or delete those there to take it over. If this is a clone of that catalog, "
                f"commit {identity.FOLDER} there, and pull"
            )

    def marker(self) -> bytes | None:
        """The marker to write, or None if the one that is there will do."""
        if self.marked and self._catalog_ids <= self._owners:
            return None
        lines = [f"catalog {id}\n" for id in sorted(self._catalog_ids)]
        return "".join([_MARKER_TEXT, *lines]).encode()

    def obstacles(self, paths: Iterable[str]) -> Iterator[str]:
        """Why these files may not be written: something that no export wrote is in the way."""
        for path in paths:
            id, _, name = path.rpartition("/")
            folder = self.path / id
            if id and (folder.is_symlink() or folder.is_file()):
                yield f"{folder} is a link or a file, where a folder must go (move it away)"
            elif os.path.lexists(folder / name) and not self._was_exported(id, name):
                yield f"no export wrote {folder / name} (move it away)"

    def leftovers(self, kept: dict[str, list[str]]) -> Iterator[str]:
        """The exported files that are not among those `kept` for each id.

        recording.json goes last, so that after a kill the folder is still known for an export's.
        """
        for id, document in sorted(self.exported.items()):
            pinned = [name for name, key in _PINS.items() if document.get(key)]
            for name in [*pinned, RECORDING]:
                if name not in kept.get(id, []) and (self.path / id / name).is_file():
                    yield f"{id}/{name}"

    def holds(self, path: str, data: bytes) -> bool:
        """Whether the file at this path has exactly these bytes."""
        file = self.path / path
        return file.is_file() and file.stat().st_size == len(data) and file.read_bytes() == data

    def _was_exported(self, id: str, name: str) -> bool:
        if not id:
            return self.marked or _peek(self.path / name).get("schema") == INDEX_SCHEMA
        if id not in self.exported:
            return False
        # Under a marker, a killed export may have left a file that its recording.json does not pin.
        if self.marked or name == RECORDING:
            return True
        file = Snapshot(str(self.path)).get(f"{id}/{name}")
        return file is not None and file.sha256 == self.exported[id].get(_PINS[name])

    def _exported(self) -> Iterator[tuple[str, Document]]:
        for parent, subfolders, names in os.walk(self.path):
            subfolders[:] = [n for n in subfolders if n[0] != "." and n != "node_modules"]
            if RECORDING not in names:
                continue
            folder = Path(parent)
            document = _peek(folder / RECORDING)
            if "source" in document or document.get("status") in ("draft", "retired"):
                raise self._refusal(f"it holds a catalog, as {folder / RECORDING} shows")
            is_recording = document.get("schema") == SCHEMA and document.get("id") == folder.name
            if is_recording and folder.parent == self.path:
                yield folder.name, document

    def _refusal(self, reason: str) -> RefusedError:
        return RefusedError(f"cannot export to {self.path}: {reason}")


def _peek(path: Path) -> Document:
    """A JSON object, which is empty if the file holds anything else."""
    try:
        return encoding.parse_object(read_input(path, MAX_DOCUMENT_BYTES))
    except InputError:
        return {}
