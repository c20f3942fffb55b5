"""Where everything lies in a catalog. Paths inside it are relative, with forward slashes.

Every command imports this, so it works on plain strings: pathlib costs more than a warm query.
"""

import os
from enum import Enum, auto
from typing import NamedTuple

from cyclotron_catalog.domain.names import FIXTURE, PRIVATE, RECORDING, RECORDING_FILES, is_id
from cyclotron_catalog.errors import NotFoundError, suggestion
from cyclotron_catalog.store.files import signatures

LOCAL = ".cyclotron"
INDEX = f"{LOCAL}/index.sqlite3"
LOCK = f"{LOCAL}/lock"
JOURNAL = f"{LOCAL}/journal"
PLAN = f"{JOURNAL}/plan.json"
ATTRIBUTES = ".gitattributes"

COLLECTIONS = "_collections"
LEDGER = "_ledger"
OWN_FOLDERS = (COLLECTIONS, LEDGER)

COLLECTION = "collection.json"
STORIES = "stories.jsonl"
SETTINGS = "settings.json"
DECISIONS = "decisions"
REVIEWS = "reviews"

_FIRST_BYTES = {FIXTURE: b'{"schema_version":2,', PRIVATE: b'{"n":'}
"""How these files start when they are a recording's. Every recording has one of the two."""


class UnitKind(Enum):
    RECORDING = auto()
    COLLECTION = auto()
    SETTINGS = auto()
    DECISIONS = auto()
    """A file of the worker's decisions."""
    REVIEWS = auto()
    """A file of people's decisions."""
    RUN = auto()
    """A finished run in the ledger."""


class Unit(NamedTuple):
    """The files that are indexed together: a recording, a collection, or any other file alone."""

    kind: UnitKind
    path: str
    """The folder of a recording or a collection, and otherwise the file."""

    @property
    def files(self) -> list[str]:
        """The paths of its files, which need not exist."""
        if self.kind is UnitKind.RECORDING:
            return [f"{self.path}/{name}" for name in RECORDING_FILES]
        if self.kind is UnitKind.COLLECTION:
            return [f"{self.path}/{COLLECTION}", f"{self.path}/{STORIES}"]
        return [self.path]

    @property
    def collection(self) -> str:
        """The name of the collection that it is part of."""
        return self.path.split("/")[1]

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]


def unit_of(path: str) -> Unit:
    """The unit of a file that the index mirrors."""
    folder, _, name = path.rpartition("/")
    top = path.partition("/")[0]
    if top == LEDGER:
        return Unit(UnitKind.RUN, path)
    if top != COLLECTIONS:
        return Unit(UnitKind.RECORDING, folder)
    if name in (COLLECTION, STORIES):
        return Unit(UnitKind.COLLECTION, folder)
    if name == SETTINGS:
        return Unit(UnitKind.SETTINGS, path)
    if folder.endswith(f"/{REVIEWS}"):
        return Unit(UnitKind.REVIEWS, path)
    return Unit(UnitKind.DECISIONS, path)


def recording_folders(root: str) -> list[str]:
    """Every name that could be a recording's folder, in no order."""
    with os.scandir(root) as entries:
        return [
            entry.name
            for entry in entries
            if entry.name[0] not in "._"
            and entry.name.isprintable()
            and entry.name != "lost+found"
            and not (entry.is_symlink() and is_alias(root, entry.name))
        ]


def is_alias(root: str, name: str) -> bool:
    """Whether `name` is a link, such as `latest`, to another folder of the catalog."""
    path = f"{root}/{name}"
    if not os.path.islink(path):
        return False
    target = os.path.normpath(os.path.join(root, os.readlink(path)))
    return os.path.realpath(os.path.dirname(target)) == os.path.realpath(root)


def files_in(root: str, folder: str) -> list[str]:
    """The files of a top-level folder that the index mirrors. They need not exist."""
    if folder == LEDGER:
        return [f"{LEDGER}/{name}" for name in _numbered(f"{root}/{LEDGER}", ".json")]
    if folder != COLLECTIONS:
        return [f"{folder}/{name}" for name in RECORDING_FILES]
    paths = []
    for name in collection_names(root):
        home = f"{COLLECTIONS}/{name}"
        paths += [f"{home}/{file}" for file in (COLLECTION, STORIES, SETTINGS)]
        paths += [f"{home}/{DECISIONS}/{file}" for file in batches(root, name)]
        paths += [f"{home}/{REVIEWS}/{file}" for file in review_files(root, name)]
    return paths


def collection_names(root: str) -> list[str]:
    return sorted(filter(is_id, _listed(f"{root}/{COLLECTIONS}")))


def batches(root: str, collection: str) -> list[str]:
    """The names of a collection's files of the worker's decisions, oldest first."""
    return _numbered(f"{root}/{COLLECTIONS}/{collection}/{DECISIONS}", ".jsonl")


def review_files(root: str, collection: str) -> list[str]:
    """The names of a collection's files of people's decisions, oldest first."""
    return _numbered(f"{root}/{COLLECTIONS}/{collection}/{REVIEWS}", ".jsonl")


def _numbered(folder: str, suffix: str) -> list[str]:
    return sorted(
        name
        for name in _listed(folder)
        if name[:8].isdecimal() and name.endswith(suffix) and name.isprintable()
    )


def _listed(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def holds_recording(root: str, folder: str) -> bool:
    """Whether the folder has a recording.json of its own, readable or not."""
    return bool(signatures(root, [f"{folder}/{RECORDING}"])) and not is_alias(root, folder)


def lost_its_document(root: str, folder: str) -> bool:
    """Whether the folder has a recording's other files, and no recording.json.

    A name proves nothing, since the user's own folder may hold a predictions.jsonl too.
    """
    if signatures(root, [f"{folder}/{RECORDING}"]):
        return False
    return any(_starts(f"{root}/{folder}/{name}", start) for name, start in _FIRST_BYTES.items())


def _starts(path: str, start: bytes) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(len(start)) == start
    except OSError:
        return False


def recording_ids(root: str) -> list[str]:
    return sorted(name for name in recording_folders(root) if holds_recording(root, name))


def require_catalog(root: str) -> None:
    """Refuse a path that is missing, or is some other folder, so a slip leaves no files there."""
    if os.path.isdir(f"{root}/{LOCAL}") or os.path.isdir(f"{root}/{COLLECTIONS}"):
        return
    if not os.path.isdir(root):
        raise NotFoundError(
            f"the catalog {root} does not exist; "
            "check the path, or start one with `add` or `import`"
        )
    names = recording_folders(root)
    if names and not any(holds_recording(root, name) for name in names):
        raise NotFoundError(
            f"{root} is not a catalog: no folder in it holds a {RECORDING}; check the path"
        )


def existing(root: str, recording_id: str) -> str:
    """`recording_id`, if it names a folder of this catalog that holds a recording."""
    require_catalog(root)
    if is_id(recording_id):
        if holds_recording(root, recording_id):
            return recording_id
        if os.path.exists(f"{root}/{PLAN}") and not is_alias(root, recording_id):
            return recording_id  # an unfinished change may be about to create it
    elif recording_id in recording_ids(root):
        return recording_id  # a misnamed folder, whose fault the caller will report
    raise unknown_recording(root, recording_id)


def unknown_recording(root: str, recording_id: str) -> NotFoundError:
    """The error for an id that names no recording, with the likeliest reason."""
    if is_id(recording_id) and is_alias(root, recording_id):
        target = os.path.basename(os.path.realpath(f"{root}/{recording_id}"))
        hint = f"; that is a link to {target}, so give that id"
    elif is_id(recording_id) and lost_its_document(root, recording_id):
        hint = f"; {recording_id}/{RECORDING} is missing, so restore it from git"
    else:
        hint = suggestion(recording_id, recording_ids(root), "`list` shows the ids")
    return NotFoundError(f"no recording {recording_id!r} in {root}{hint}")


def read_only_part(root: str) -> str | None:
    """The first path that a change needs and this user cannot write.

    One command run with sudo can leave such a path in a catalog that is otherwise the user's.
    """
    for path in (root, f"{root}/{LOCAL}", f"{root}/{INDEX}", f"{root}/{LOCK}"):
        if not os.access(path, os.W_OK) and os.path.exists(path):
            return path
    return None


def is_writable(root: str) -> bool:
    return read_only_part(root) is None


def cache_index(root: str) -> str:
    """Where the index of a catalog that we cannot write goes."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    inner = os.path.splitdrive(os.path.realpath(root))[1].lstrip(os.sep)
    return os.path.abspath(os.path.join(cache, "cyclotron-catalog", inner, "index.sqlite3"))
