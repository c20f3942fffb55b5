"""Declaring a view together with the meaning of each column."""

from typing import NamedTuple

from sqlalchemy import Table


class ViewColumn(NamedTuple):
    name: str
    expression: str
    doc: str


class View(NamedTuple):
    name: str
    doc: str
    columns: list[ViewColumn]
    source: str

    @property
    def ddl(self) -> str:
        selected = ",\n".join(
            f'  {column.expression} AS "{column.name}"' for column in self.columns
        )
        return f"CREATE VIEW {self.name} AS SELECT\n{selected}\n{self.source}"


def copied(table: Table, alias: str, names: str = "", without: str = "") -> list[ViewColumn]:
    """Columns that a view passes on as they are: those in `names`, or all but those in `without`."""
    chosen = names.split() or [
        column.name for column in table.columns if column.name not in without.split()
    ]
    return [ViewColumn(name, f'{alias}."{name}"', table.columns[name].doc or "") for name in chosen]
