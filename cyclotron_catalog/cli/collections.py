"""`collection`."""

from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import example, format_option, pairs, with_catalog
from cyclotron_catalog.cli.output import emit_records, emit_result, note
from cyclotron_catalog.presentation.blocks import Table, text

_COLUMNS = (
    "name",
    "stories",
    "verdicts",
    "conflicts",
    "outside_labels",
    "labels",
    "review_queue",
    "last_run",
)


@click.group(epilog=example("collection add backlog.csv --name backlog --decision-column decision"))
def collection() -> None:
    """Keep the stories that trials and the worker decide."""


@collection.command(
    "add",
    epilog=example(
        "collection add backlog.csv --name backlog --decision-column decision --label 'publish=good news'"
    ),
)
@click.argument("file", type=click.Path())
@click.option("--name", required=True, help="Lower-case letters, digits and hyphens.")
@click.option(
    "--label",
    "labels",
    multiple=True,
    metavar="NAME=DESCRIPTION",
    callback=pairs,
    help="An active label.",
)
@click.option("--id-column", help="The column of story ids.  [default: id]")
@click.option("--decision-column", help="Decisions that people already made; a blank is undecided.")
@click.option("--none-label", help="The decision that says that no label applies.")
@click.option(
    "--corpus-id",
    "corpus_ids",
    multiple=True,
    help="Also take verdicts from recordings of this corpus.",
)
@click.option("--label-provenance", help="Where the decision column's labels came from.")
@format_option()
@with_catalog
def add_collection(catalog: Catalog, file: str, format: str, **options: Any) -> None:
    """Create a collection, or update one from a newer file.

    FILE is CSV, TSV or JSON Lines, with an id and text columns. Whatever the collection holds and the file lacks is
    kept, and so is each flag that is not given again.
    """
    from cyclotron_catalog.presentation.trials import provenance

    added = catalog.trials.add_collection(file, **options)
    lines = [
        f"{added['name']}: {added['stories']} stories, {added['verdicts']} verdicts, {added['conflicts']} conflicts",
        provenance(added["provenance"])
        or "No verdicts yet: give --decision-column or --corpus-id to supply some.",
    ]
    if added["labels"]:
        lines.append(f"Active labels: {text(added['labels'])}")
    if added["outside_labels"]:
        lines.append(
            f"Verdicts outside the active labels, which count as misses in a trial: {added['outside_labels']}"
        )
    emit_result(format, added, ["\n".join(lines)])


@collection.command("list", epilog=example("collection list --format json"))
@format_option()
@with_catalog
def list_collections(catalog: Catalog, format: str) -> None:
    """List the collections, with their verdicts."""
    rows = catalog.trials.collections()
    if format in ("json", "csv"):
        emit_records(format, [*_COLUMNS, "provenance"], rows)
        return
    table = Table(
        "", _COLUMNS, ([text(row[column]) for column in _COLUMNS] for row in rows), "<>>>><><"
    )
    sources = [
        [row["name"], str(count), source]
        for row in rows
        for source, count in row["provenance"].items()
    ]
    emit_result(
        format,
        rows,
        [table, Table("", ["name", "verdicts", "provenance"], sources, "<><")][: 1 + bool(sources)],
    )
    if not rows:
        note("No collection yet: `collection add` makes one.")
