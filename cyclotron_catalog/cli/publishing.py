"""`edit`, the changes of status, `rename`, `remove` and `export-published`."""

from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import (
    complete_id,
    complete_set,
    complete_tag,
    example,
    format_option,
    id_argument,
    with_catalog,
)
from cyclotron_catalog.cli.output import emit_result, emit_rows, say
from cyclotron_catalog.presentation.blocks import Block, Table

_ids_argument = click.argument(
    "ids", nargs=-1, required=True, metavar="ID...", shell_complete=complete_id
)


def _report(id: str, changed: bool, state: str) -> None:
    say(f"{id} is {'now' if changed else 'already'} {state}")


@click.command(
    epilog=example(
        'edit blank-start --add-notice "Accuracy doubles by cycle 140." --add-tag jev',
        "edit rep-1 rep-2 rep-3 --replicate-of blank",
    )
)
@_ids_argument
@click.option("--title", help="The new title.")
@click.option("--summary", help="The new summary.")
@click.option(
    "--notice", "notices", multiple=True, help="Replace all notices; repeatable. '' clears them."
)
@click.option("--add-notice", "add_notices", multiple=True, help="Add a notice to those there.")
@click.option(
    "--tag",
    "tags",
    multiple=True,
    shell_complete=complete_tag,
    help="Replace all tags; repeatable.",
)
@click.option(
    "--add-tag",
    "add_tags",
    multiple=True,
    shell_complete=complete_tag,
    help="Add a tag to those there.",
)
@click.option(
    "--remove-tag", "remove_tags", multiple=True, shell_complete=complete_tag, help="Remove a tag."
)
@click.option(
    "--replicate-of",
    metavar="NAME",
    shell_complete=complete_set,
    help="Move to this set of repeated runs. '' leaves the set.",
)
@with_catalog
def edit(catalog: Catalog, ids: tuple[str, ...], **options: Any) -> None:
    """Change the title, summary, notices, tags or set of recordings, as one change."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if not given:
        raise click.UsageError("say what to change, such as --title or --add-notice")
    if catalog.edit(*ids, **given):
        say(f"edited {', '.join(ids)}")
    else:
        say(f"{', '.join(ids)} already {'says' if len(ids) == 1 else 'say'} that")


@click.command(epilog=example("publish blank-start --featured"))
@id_argument
@click.option("--featured", is_flag=True, help="Make it the one featured recording.")
@click.option(
    "--disclose-labels",
    is_flag=True,
    help="Publish a run with unrevealed stories, whose labels its windows' figures can give away.",
)
@with_catalog
def publish(catalog: Catalog, id: str, featured: bool, disclose_labels: bool) -> None:
    """Mark a recording for export, if it is complete."""
    changed = catalog.publish(id, featured=featured, disclose_labels=disclose_labels)
    _report(id, changed, "published and featured" if featured else "published")


@click.command(epilog=example("unpublish blank-start"))
@id_argument
@with_catalog
def unpublish(catalog: Catalog, id: str) -> None:
    """Take a published or retired recording back to draft."""
    _report(id, catalog.unpublish(id), "a draft")


@click.command(epilog=example("retire blank-start"))
@id_argument
@with_catalog
def retire(catalog: Catalog, id: str) -> None:
    """Keep a recording, but bar it from publishing."""
    _report(id, catalog.retire(id), "retired")


@click.command(epilog=example("unfeature blank-start"))
@id_argument
@with_catalog
def unfeature(catalog: Catalog, id: str) -> None:
    """Clear a recording's featured flag."""
    _report(id, catalog.unfeature(id), "not featured")


@click.command(epilog=example("rename rep-2 best"))
@click.argument("old", shell_complete=complete_id)
@click.argument("new")
@with_catalog
def rename(catalog: Catalog, old: str, new: str) -> None:
    """Give a recording that is not published another id.

    Your own files in its folder move with it.
    """
    say(f"renamed {old} to {new}" if catalog.rename(old, new) else f"{old} already has that id")


@click.command(epilog=example("remove rep-3 rep-4"))
@_ids_argument
@with_catalog
def remove(catalog: Catalog, ids: tuple[str, ...]) -> None:
    """Delete recordings that are not published, as one change.

    Your own files in their folders stay.
    """
    catalog.remove(*ids)
    say(f"removed {', '.join(ids)}")


@click.command(
    "export-published", epilog=example("export-published --to ../site/recordings --dry-run")
)
@click.option(
    "--to", required=True, type=click.Path(file_okay=False), help="The site's folder of recordings."
)
@click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
@format_option()
@with_catalog
def export_published(catalog: Catalog, to: str, dry_run: bool, format: str) -> None:
    """Copy the published recordings to a site."""
    result = catalog.export_published(to, dry_run=dry_run)
    if format in ("json", "csv"):
        emit_rows(format, ["action", "path"], result.changes)
        return
    outcome = f"{len(result.changes)} files {'would change' if dry_run else 'changed'}"
    blocks: list[Block] = [f"{len(result.published)} published; {outcome} in {to}"]
    if result.changes:
        blocks.append(Table("", ["action", "path"], result.changes, "<"))
    emit_result(format, result, blocks)
