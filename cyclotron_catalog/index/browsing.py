"""What the panel asks of the index, beside the answers of the commands."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from cyclotron_catalog.index import queries, story_queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.asking import listing_scope
from cyclotron_catalog.index.freshness import DOCUMENTS
from cyclotron_catalog.index.listing import ListOptions, count_matching, listing

EXAMPLE_QUERY = """SELECT benchmark_id, rank, recording_id, accuracy, usd_total
FROM leaderboard
ORDER BY benchmark_id, rank"""

_MODELS = """SELECT decision_model, count(*) FROM recordings WHERE decision_model IS NOT NULL
GROUP BY decision_model COLLATE NOCASE"""
_TAGS = "SELECT tag, count(*) FROM tags GROUP BY tag ORDER BY tag COLLATE NOCASE"
_BENCHMARKS = """SELECT benchmark_id, count(*) FROM recordings WHERE benchmark_id IS NOT NULL
GROUP BY benchmark_id ORDER BY count(*) DESC, benchmark_id"""
_NEIGHBOURS = """SELECT id FROM recordings
ORDER BY benchmark_id IS NOT (SELECT benchmark_id FROM recordings WHERE id = ?), id LIMIT ?"""
_RUBRICS = """SELECT first_cycle, last_cycle, text, accuracy FROM rubrics
WHERE recording_id = ? ORDER BY first_cycle"""

_WINDOWS = "SELECT first_cycle, last_cycle FROM windows WHERE recording_id = ? ORDER BY first_cycle"
_STORIES_SEEN_FOR_FIELDS = 1000


class ListPage(NamedTuple):
    """A page of the list, with the values that its filters can take and their counts."""

    rows: list[queries.Row]
    matches: int
    models: dict[str, int]
    tags: dict[str, int]
    benchmarks: dict[str, int]


class RubricSpan(NamedTuple):
    """A rubric, and how the run did while it was in force."""

    first_cycle: int
    last_cycle: int
    text: str | None
    accuracy: float | None


def list_page(index: Index, options: ListOptions) -> ListPage:
    """Everything on a page of the list, from one look at the files."""

    def read(db: sqlite3.Connection) -> ListPage:
        models = dict(db.execute(_MODELS))
        tags = dict(db.execute(_TAGS))
        benchmarks = dict(db.execute(_BENCHMARKS))
        return ListPage(listing(db, options), count_matching(db, options), models, tags, benchmarks)

    return index.survey(listing_scope(index, options), read)


def neighbours(index: Index, ids: Sequence[str], limit: int) -> list[str]:
    """Other recordings to compare with these, starting with those on the first one's benchmark."""
    parameters = (ids[0] if ids else None, limit + len(ids))
    found = index.read(DOCUMENTS, lambda db: db.execute(_NEIGHBOURS, parameters).fetchall())
    return [id for (id,) in found if id not in ids][:limit]


def featured_rivals(index: Index, id: str) -> list[str]:
    """The other published recordings that claim to be featured."""
    return [other for other in index.read(DOCUMENTS, queries.featured_claimants) if other != id]


def rubric_spans(index: Index, id: str) -> list[RubricSpan]:
    """A recording's rubrics, in the order in which they came into force."""
    found = index.read(index.recordings(id), lambda db: db.execute(_RUBRICS, (id,)).fetchall())
    return list(map(RubricSpan._make, found))


def slice_fields(index: Index, ids: Sequence[str]) -> list[str]:
    """The slices to offer: the fields of these recordings' first stories, and the gold label."""

    def read(db: sqlite3.Connection) -> list[str]:
        spans = (story_queries.CycleSpan(id, 1, _STORIES_SEEN_FOR_FIELDS) for id in ids)
        names = {name for span in spans for name in story_queries.field_names(db, span)}
        return [*sorted(names - {"gold"}), "gold"]

    return index.read(index.recordings(*ids), read)


def windows_of_unrevealed(index: Index, id: str) -> list[tuple[int, int]] | None:
    """The first and last cycle of each window, or None if the recording revealed every story."""

    def read(db: sqlite3.Connection) -> list[tuple[int, int]] | None:
        if not story_queries.has_unrevealed(db, id):
            return None
        return db.execute(_WINDOWS, (id,)).fetchall()

    return index.read(index.recordings(id), read)
