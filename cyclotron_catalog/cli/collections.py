"""`collection`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import example, format_option, limit_option, pairs, with_catalog
from cyclotron_catalog.cli.output import emit_records, emit_result, note
from cyclotron_catalog.cli.wording import worded
from cyclotron_catalog.presentation import collections as words
from cyclotron_catalog.presentation.blocks import Block

if TYPE_CHECKING:
    from cyclotron_catalog.trials.overview import StorySheet

_name_argument = click.argument("name")
_file_argument = click.argument("file", type=click.Path())
_id_column_option = click.option("--id-column", help="The column of story ids.  [default: id]")
_provenance_option = click.option("--label-provenance", help="Where the decisions came from.")


@click.group(epilog=example("collection add backlog.csv --name backlog --decision-column decision"))
def collection() -> None:
    """Keep the stories that people and the worker decide."""


@collection.command(
    "add",
    epilog=example(
        "collection add backlog.csv --name backlog --decision-column decision",
        "collection add backlog.csv --name backlog --label 'publish=good news'",
    ),
)
@_file_argument
@click.option("--name", required=True, help="Lower-case letters, digits and hyphens.")
@click.option(
    "--label",
    "labels",
    multiple=True,
    metavar="NAME=DESCRIPTION",
    callback=pairs,
    help="An active label.",
)
@_id_column_option
@click.option("--decision-column", help="Decisions that people already made; a blank is undecided.")
@click.option("--none-label", help="The decision that says that no label applies.")
@click.option("--exact-labels", is_flag=True, help="Keep apart labels such as mW and MW.")
@click.option(
    "--corpus-id",
    "corpus_ids",
    multiple=True,
    help="Also take verdicts from recordings of this corpus.",
)
@_provenance_option
@format_option()
@with_catalog
def add_collection(catalog: Catalog, file: str, format: str, **options: Any) -> None:
    """Create a collection, or update one from a newer file.

    FILE is CSV, TSV or JSON Lines, with an id and text columns. Whatever the collection holds and
    the file lacks is kept, and so is each flag that is not given again.
    """
    added = catalog.trials.add_collection(file, **options)
    emit_result(format, added, [worded(words.added(added))])


@collection.command("list", epilog=example("collection list --format json"))
@format_option()
@with_catalog
def list_collections(catalog: Catalog, format: str) -> None:
    """List the collections, with their verdicts."""
    summaries = catalog.trials.collections()
    if format in ("json", "csv"):
        emit_records(format, [*words.LISTED, "provenance", "counts", "unreached"], summaries)
        return
    emit_result(format, summaries, words.listing(summaries))
    if not summaries:
        note("No collection yet: `collection add` makes one.")


@collection.command(epilog=example("collection queue backlog --format csv > queue.csv"))
@_name_argument
@limit_option("Print only this many.")
@format_option()
@with_catalog
def queue(catalog: Catalog, name: str, limit: int | None, format: str) -> None:
    """Print the stories that wait for people, least sure first.

    Save it as CSV, fill in the column `decision`, and give it to `collection review`.
    """
    sheet = catalog.trials.queue(name, limit=limit)
    if format in ("json", "csv"):
        emit_records(format, sheet.columns, sheet.rows)
        return
    (summary,) = catalog.trials.collections(name)
    _emit_sheet(format, [words.queue_length(summary)], sheet)


@collection.command(epilog=example("collection decisions backlog --format csv > labels.csv"))
@_name_argument
@limit_option("Print only this many.")
@format_option()
@with_catalog
def decisions(catalog: Catalog, name: str, limit: int | None, format: str) -> None:
    """Print each story with its label, and whether a person or the worker gave it."""
    sheet = catalog.trials.decisions(name, limit=limit)
    if format in ("json", "csv"):
        emit_records(format, sheet.columns, sheet.rows)
        return
    (summary,) = catalog.trials.collections(name)
    _emit_sheet(format, words.progress(summary), sheet)


def _emit_sheet(format: str, opening: Iterable[Block], sheet: "StorySheet") -> None:
    blocks = list(opening)
    if sheet.rows:
        blocks.append(words.story_table(sheet))
    emit_result(format, sheet, blocks)


@collection.command(epilog=example("collection review backlog queue.csv"))
@_name_argument
@_file_argument
@_id_column_option
@click.option("--decision-column", help="The column of decisions.  [default: decision]")
@_provenance_option
@format_option()
@with_catalog
def review(catalog: Catalog, name: str, file: str, format: str, **options: Any) -> None:
    """Record the decisions in a file, such as the queue once people have filled it in.

    Only decisions are taken, and a blank one is skipped. An unknown label or id refuses the file.
    """
    recorded = catalog.trials.review(name, file, **options)
    emit_result(format, recorded, [words.reviewed(recorded)])


@collection.command(epilog=example("collection undo backlog", "collection undo backlog --story a4"))
@_name_argument
@click.argument("review", required=False)
@click.option("--story", metavar="ID", help="Take back only the decision on this story.")
@format_option()
@with_catalog
def undo(catalog: Catalog, name: str, review: str | None, story: str | None, format: str) -> None:
    """Take back the latest review, or the one named.

    The decisions that it superseded are in force again. Nothing is deleted.
    """
    recorded = catalog.trials.undo(name, review, story=story)
    emit_result(format, recorded, [words.undone(recorded)])
