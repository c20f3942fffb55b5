"""Describing the index to an analyst."""

from typing import NamedTuple

from cyclotron_catalog.errors import NotFoundError, suggestion
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.tables import metadata
from cyclotron_catalog.index.views import VIEWS


class Relation(NamedTuple):
    name: str
    kind: str
    """`view` or `table`."""
    meaning: str
    columns: dict[str, str]
    """Each column's meaning, by name."""


def relations() -> list[Relation]:
    views = [
        Relation(view.name, "view", view.doc, {c.name: c.doc for c in view.columns})
        for view in VIEWS
    ]
    return views + [
        Relation(
            table.name, "table", table.info["doc"], {c.name: c.doc or "" for c in table.columns}
        )
        for table in metadata.tables.values()
    ]


def describe(index: "Index | None", name: str | None) -> list[Relation]:
    found = [relation for relation in relations() if name in (None, relation.name)]
    if not found:
        hint = suggestion(name or "", [relation.name for relation in relations()])
        raise NotFoundError(f"no table or view {name!r}{hint}")
    return found
