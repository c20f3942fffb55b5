"""Describing the index to an analyst."""

from typing import NamedTuple

from cyclotron_catalog.domain import showing
from cyclotron_catalog.errors import NotFoundError, suggestion
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import DOCUMENT_TABLES, SHARED_TABLES, STORY_TABLES
from cyclotron_catalog.index.tables import metadata
from cyclotron_catalog.index.views import RECORDING_VIEWS, VIEWS
from cyclotron_catalog.store import layout


class Relation(NamedTuple):
    """A view or a table of the index."""

    name: str
    kind: str
    """`view` or `table`."""
    meaning: str
    columns: dict[str, str]
    """Each column's meaning, by name."""

    def __str__(self) -> str:
        return showing.plain_text(self)

    def _repr_markdown_(self) -> str:
        return showing.markdown(self)


def describe(index: Index | None, name: str | None) -> list[Relation]:
    """The view or table named, or else all of them: those of trials if there is a collection."""
    relations = _relations()
    if name is not None:
        if name not in relations:
            raise NotFoundError(f"no table or view {name!r}{suggestion(name, relations)}")
        return [relations[name]]
    if index and layout.collection_names(index.root):
        return list(relations.values())
    shown = DOCUMENT_TABLES.union(STORY_TABLES, SHARED_TABLES, (v.name for v in RECORDING_VIEWS))
    return [relation for relation in relations.values() if relation.name in shown]


def _relations() -> dict[str, Relation]:
    relations = {}
    for view in VIEWS:
        columns = {column.name: column.doc for column in view.columns}
        relations[view.name] = Relation(view.name, "view", view.doc, columns)
    for table in metadata.tables.values():
        columns = {column.name: column.doc or "" for column in table.columns}
        relations[table.name] = Relation(table.name, "table", table.info["doc"], columns)
    return relations
