"""What `add` and `import` have in common."""

import click

from cyclotron_catalog.cli.options import complete_tag, stacked
from cyclotron_catalog.cli.output import say
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.presentation.blocks import dollars

draft_options = stacked(
    click.option(
        "--id", help="Lower-case letters, digits and hyphens. [default: from the input's name]"
    ),
    click.option("--title", help="The recording's title. [default: from the input's name]"),
    click.option("--summary", default="", help="What it shows; needed to publish."),
    click.option(
        "--notice", "notices", multiple=True, help="A 'what to notice' bullet; repeatable."
    ),
    click.option("--tag", "tags", multiple=True, shell_complete=complete_tag, help="Repeatable."),
    click.option(
        "--replicate-of", metavar="SET", help="The set of repeated runs that this belongs to."
    ),
    click.option(
        "--replace", is_flag=True, help="Overwrite the recording with this id, as a draft."
    ),
)


def announce(document: Document) -> None:
    """Say that a draft was added, and what it holds."""
    review = document["setup"]["review"]
    cost = document["cost"]
    price = "unknown"
    if cost["usd_total"] is not None:
        price = dollars(cost["usd_total"], cost.get("estimated", False))
    say(
        f"added {document['id']} as a draft: {review['stories_total']} stories, "
        f"{review['stories_reviewed']} reviewed, cost {price}, "
        f"benchmark {document['benchmark']['id'] or 'unknown'}"
    )
