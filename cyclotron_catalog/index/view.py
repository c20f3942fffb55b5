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
    """The SQL that follows the selected columns, from FROM on."""

    @property
    def ddl(self) -> str:
        selected = ",\n".join(f'  {c.expression} AS "{c.name}"' for c in self.columns)
        return f"CREATE VIEW {self.name} AS SELECT\n{selected}\n{self.source}"


def copied(table: Table, alias: str, names: str = "", without: str = "") -> list[ViewColumn]:
    """Columns that a view passes on as they are: those in `names`, or all but those `without`."""
    left_out = without.split()
    chosen = names.split() or [c.name for c in table.columns if c.name not in left_out]
    return [ViewColumn(name, f'{alias}."{name}"', table.columns[name].doc or "") for name in chosen]
