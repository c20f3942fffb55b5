"""Where everything lies in a catalog. Paths inside it are relative, with forward slashes.

A *unit* is the set of files that is indexed together: the three files of a recording, a collection with its
stories, or any other file alone.
Every command imports this, so it works on plain strings: pathlib costs more than a warm query.
"""

import os

from cyclotron_catalog.domain.names import RECORDING, RECORDING_FILES, is_id
from cyclotron_catalog.errors import NotFoundError, suggestion
from cyclotron_catalog.store.files import signatures

LOCAL = ".cyclotron"
INDEX = f"{LOCAL}/index.sqlite3"
LOCK = f"{LOCAL}/lock"
JOURNAL = f"{LOCAL}/journal"
PLAN = f"{JOURNAL}/plan.json"
COLLECTIONS, LEDGER = OWN_FOLDERS = ("_collections", "_ledger")
COLLECTION, STORIES, SETTINGS, DECISIONS = (
    "collection.json",
    "stories.jsonl",
    "settings.json",
    "decisions",
)
ATTRIBUTES = ".gitattributes"


def recording_folders(root: str) -> list[str]:
    """Every name that could be a recording's folder, in no order."""
    return [
        name
        for name in os.listdir(root)
        if name[0] not in "._" and name.isprintable() and name != "lost+found"
    ]


def folders(root: str) -> list[str]:
    """Every top-level folder that the index mirrors."""
    return [*recording_folders(root), *OWN_FOLDERS]


def files_in(root: str, folder: str) -> list[str]:
    """The files of a top-level folder that the index mirrors. They need not exist."""
    if folder == LEDGER:
        return [f"{LEDGER}/{name}" for name in _numbered(f"{root}/{LEDGER}", ".json")]
    if folder != COLLECTIONS:
        return files_of(folder)
    paths = []
    for name in collection_names(root):
        home = f"{COLLECTIONS}/{name}"
        paths += [
            *files_of(home),
            f"{home}/{SETTINGS}",
            *(f"{home}/{DECISIONS}/{b}" for b in batches(root, name)),
        ]
    return paths


def unit_of(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return folder if path[0] != "_" or name in (COLLECTION, STORIES) else path


def files_of(unit: str) -> list[str]:
    if unit[0] != "_":
        return [f"{unit}/{name}" for name in RECORDING_FILES]
    return [unit] if "." in unit else [f"{unit}/{COLLECTION}", f"{unit}/{STORIES}"]


def collection_names(root: str) -> list[str]:
    return sorted(filter(is_id, _listed(f"{root}/{COLLECTIONS}")))


def batches(root: str, collection: str) -> list[str]:
    """The names of a collection's files of decisions, oldest first."""
    return _numbered(f"{root}/{COLLECTIONS}/{collection}/{DECISIONS}", ".jsonl")


def _numbered(folder: str, suffix: str) -> list[str]:
    return sorted(
        n for n in _listed(folder) if n[:8].isdecimal() and n.endswith(suffix) and n.isprintable()
    )


def _listed(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def holds_recording(root: str, folder: str) -> bool:
    """Whether the folder has a recording.json, readable or not."""
    return bool(signatures(root, [f"{folder}/{RECORDING}"]))


def recording_ids(root: str) -> list[str]:
    return sorted(name for name in recording_folders(root) if holds_recording(root, name))


def require_catalog(root: str) -> None:
    """Refuse a path that is missing, or that is some other folder: a typing slip must not leave files there."""
    if os.path.isdir(f"{root}/{LOCAL}"):
        return
    if not os.path.isdir(root):
        raise NotFoundError(
            f"the catalog {root} does not exist; check --catalog, or start one with `add` or `import`"
        )
    names = recording_folders(root)
    if (
        names
        and not any(holds_recording(root, name) for name in names)
        and not os.path.isdir(f"{root}/{COLLECTIONS}")
    ):
        raise NotFoundError(
            f"{root} is not a catalog: no folder in it holds a {RECORDING}; check --catalog"
        )


def existing(root: str, recording_id: str) -> str:
    """`recording_id`, if it names a folder of this catalog that holds a recording."""
    require_catalog(root)
    if is_id(recording_id):
        if holds_recording(root, recording_id) or os.path.exists(f"{root}/{PLAN}"):
            return recording_id  # an unfinished change may be about to create it
    elif recording_id in recording_ids(root):
        return recording_id  # a misnamed folder, whose fault the caller will report
    raise unknown_recording(root, recording_id)


def unknown_recording(root: str, recording_id: str) -> NotFoundError:
    hint = suggestion(recording_id, recording_ids(root), "`list` shows the ids")
    return NotFoundError(f"no recording {recording_id!r} in {root}{hint}")


def read_only_part(root: str) -> str | None:
    """The first path that a change needs and this user cannot write. One command run with sudo can leave one."""
    paths = (root, f"{root}/{LOCAL}", f"{root}/{INDEX}", f"{root}/{LOCK}")
    return next(
        (path for path in paths if not os.access(path, os.W_OK) and os.path.exists(path)), None
    )


def is_writable(root: str) -> bool:
    return read_only_part(root) is None


def cache_index(root: str) -> str:
    """Where the index of a catalog that we cannot write goes."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    inner = os.path.splitdrive(os.path.realpath(root))[1].lstrip(os.sep)
    return os.path.abspath(os.path.join(cache, "cyclotron-catalog", inner, "index.sqlite3"))
