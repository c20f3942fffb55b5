"""What `add` and `import` have in common."""

import click

from cyclotron_catalog.cli.options import complete_tag, stacked
from cyclotron_catalog.cli.output import say
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.presentation.blocks import dollars

draft_options = stacked(
    click.option("--id", required=True, help="Lower-case letters, digits and hyphens."),
    click.option("--title", required=True, help="The recording's title."),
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
    review, cost = document["setup"]["review"], document["cost"]
    priced = (
        "unknown"
        if cost["usd_total"] is None
        else dollars(cost["usd_total"], cost.get("estimated", False))
    )
    say(
        f"added {document['id']} as a draft: {review['stories_total']} stories, {review['stories_reviewed']} reviewed, "
        f"cost {priced}, benchmark {document['benchmark']['id'] or 'unknown'}"
    )
