"""Reading a collection: its stories, the verdicts on them, and what the worker has stamped."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from cyclotron_catalog.domain.collections import Collection
from cyclotron_catalog.domain.labels import in_order
from cyclotron_catalog.domain.names import UNSTATED_ORIGIN, is_id
from cyclotron_catalog.errors import NotFoundError, suggestion
from cyclotron_catalog.index import collection_queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.collection_queries import VerdictGroup
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.store.files import Snapshot

T = TypeVar("T")

COLLECTION_FILES = Scope(documents=True, folders=[layout.COLLECTIONS])
"""The collections' own files, and every recording.json, since any may be of a linked corpus."""


class Backlog:
    """A collection at one moment."""

    def __init__(self, db: sqlite3.Connection, root: str, name: str) -> None:
        files = Snapshot(root)
        self.name = known_collection(root, name)
        self.about = trial_files.read_collection(files, name)
        self.saved = trial_files.read_settings(files, name)
        self.stories = {story.id: story.fields for story in trial_files.read_stories(files, name)}
        self.corpora = collection_queries.corpora(db, name)
        self.verdicts = collection_queries.verdicts(db, name)
        self.chosen = collection_queries.chosen_stories(db, name)
        """The stories that have a verdict only because a selectively reviewed run revealed it."""
        groups = collection_queries.verdict_groups(db, name)
        self.provenance = by_provenance(groups)
        self.conflicts = sum(group.conflicts for group in groups)
        self.undecided = [story for story in self.stories if story not in self.verdicts]
        self.labels = active_labels(self.about, self.verdicts.values())
        self.stamps = collection_queries.stamps(db, name)


def read_backlog(index: Index, name: str) -> Backlog:
    return read_collections(index, name, lambda db: Backlog(db, index.root, name))


def read_collections(
    index: Index,
    name: str | None,
    query: Callable[[sqlite3.Connection], T],
    folders: Sequence[str] = (),
) -> T:
    """Run `query` with the named collection fresh, or all of them, and the top-level `folders`.

    Only the recordings that a collection rests on have their stories checked.
    """

    def behind(db: sqlite3.Connection) -> list[str]:
        if name is None:
            return recordings_behind(db, collection_queries.story_counts(db))
        return recordings_behind(db, [known_collection(index.root, name)])

    recordings = index.survey(COLLECTION_FILES, behind)
    return index.survey(Scope(folders=[*recordings, *folders]), query)


def recordings_behind(db: sqlite3.Connection, names: Iterable[str]) -> list[str]:
    """The recordings that give these collections verdicts, or that their workers replay."""
    found = set()
    for name in names:
        found.update(collection_queries.linked_recordings(db, name))
        found.update(collection_queries.replayed_recordings(db, name))
    return sorted(found)


def known_collection(root: str, name: str) -> str:
    """`name`, if the catalog has a collection of that name."""
    names = layout.collection_names(root)
    if not is_id(name) or name not in names:
        hint = suggestion(name, names, "`collection add` makes one")
        raise NotFoundError(f"no collection {name!r} in {root}{hint}")
    return name


def described(db: sqlite3.Connection, root: str, name: str) -> Collection:
    """The collection's collection.json. One whose files cannot be read raises their fault."""
    files = Snapshot(root)
    about = trial_files.read_collection(files, known_collection(root, name))
    if name not in collection_queries.story_counts(db):
        trial_files.read_stories(files, name)
    return about


def active_labels(about: Collection, verdicts: Iterable[str | None]) -> dict[str, str]:
    """The labels that may be given, with descriptions: those declared, or else the verdicts'."""
    return about.labels or dict.fromkeys(in_order(filter(None, set(verdicts))), "")


def by_provenance(groups: Iterable[VerdictGroup]) -> dict[str, int]:
    """How many verdicts each source gives. Every result shows it, as some labels are simulated."""
    totals: Counter[str] = Counter()
    for group in groups:
        totals[group.label_provenance or UNSTATED_ORIGIN] += group.stories
    return dict(totals.most_common())
