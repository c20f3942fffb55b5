"""A collection at one moment: its stories, the verdicts on them, and what the worker has stamped."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable

from cyclotron_catalog.domain.names import UNSTATED_ORIGIN, Document, is_id
from cyclotron_catalog.errors import NotFoundError, suggestion
from cyclotron_catalog.index import queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import EVERYTHING
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.store.files import Snapshot


class Backlog:
    def __init__(self, db: sqlite3.Connection, root: str, name: str) -> None:
        files = Snapshot(root)
        self.name, self.about = (
            known_collection(root, name),
            trial_files.read_collection(files, name),
        )
        self.saved = trial_files.read_settings(files, name)
        self.stories = {story.id: story.fields for story in trial_files.read_stories(files, name)}
        query = "SELECT story_id, label, label_provenance, conflict FROM verdicts WHERE collection = ? ORDER BY 1"
        verdicts = db.execute(query, (name,)).fetchall()
        self.verdicts: dict[str, str | None] = {story: label for story, label, _, _ in verdicts}
        self.provenance = _by_provenance((source, 1) for _, _, source, _ in verdicts)
        self.conflicts = sum(conflict for *_, conflict in verdicts)
        self.corpora = {*self.about.corpus_ids, *self.about.file_hashes}
        self.undecided = [story for story in self.stories if story not in self.verdicts]
        self.labels = self.about.labels or dict.fromkeys(
            sorted(filter(None, set(self.verdicts.values()))), ""
        )
        # Oldest first, so the latest stays. This is the table's own order, and so faster than the decisions view.
        query = "SELECT story_id, stamp, fit FROM decision_log WHERE collection = ? ORDER BY story_id, batch"
        stamped = db.execute(query, (name,))
        self.stamps: dict[str, tuple[str, str | None]] = {
            story: (stamp, fit) for story, stamp, fit in stamped
        }


def read_backlog(index: Index, name: str) -> Backlog:
    return index.survey(EVERYTHING, lambda db: Backlog(db, index.root, name))


def known_collection(root: str, name: str) -> str:
    names = layout.collection_names(root)
    if not is_id(name) or name not in names:
        raise NotFoundError(
            f"no collection {name!r} in {root}{suggestion(name, names, '`collection add` makes one')}"
        )
    return name


def summaries(db: sqlite3.Connection, only: str | None) -> list[Document]:
    rows = []
    for about in queries.select(
        db, "SELECT * FROM collections WHERE name = coalesce(?, name) ORDER BY name", only
    ):
        name, declared = about["name"], json.loads(about["labels"])
        groups = db.execute(
            "SELECT label, label_provenance, count(*), sum(conflict) FROM verdicts WHERE collection = ? GROUP BY 1, 2",
            (name,),
        ).fetchall()
        labels = list(declared) or sorted({label for label, *_ in groups if label})
        review_queue, last_run = db.execute(
            "SELECT (SELECT count(*) FROM review_queue WHERE collection = :name),"
            " (SELECT id FROM ledger WHERE collection = :name AND NOT trial ORDER BY created_at DESC)",
            {"name": name},
        ).fetchone()
        rows.append(
            {
                "name": name,
                "stories": about["stories"],
                "verdicts": sum(count for _, _, count, _ in groups),
                "conflicts": sum(conflicts for *_, conflicts in groups),
                "outside_labels": sum(
                    count for label, _, count, _ in groups if label and label not in labels
                ),
                "labels": labels,
                "review_queue": review_queue,
                "last_run": last_run,
                "provenance": _by_provenance((source, count) for _, source, count, _ in groups),
            }
        )
    return rows


def _by_provenance(counts: Iterable[tuple[str | None, int]]) -> dict[str, int]:
    """How many verdicts each source gives. It is shown with every result, since some labels are simulated."""
    totals: Counter[str] = Counter()
    for source, count in counts:
        totals[source or UNSTATED_ORIGIN] += count
    return dict(totals.most_common())
