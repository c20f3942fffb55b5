"""`import`."""

from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.drafts import announce, draft_options
from cyclotron_catalog.cli.options import example, with_catalog
from cyclotron_catalog.cli.output import say
from cyclotron_catalog.cli.reading import reading_options


@click.command(
    "import",
    epilog=example("import answers.csv", 'import answers.csv --label-column "pred_*"'),
)
@click.argument("file", type=click.Path())
@draft_options
@reading_options
@click.option("--model", help="The classifier's name.")
@click.option(
    "--positive-label",
    help="Whose precision and recall `compare` shows. [default: publish, 1, true, yes...]",
)
@click.option("--window-size", type=int, help="Rows in a window. [default: all]")
@click.option("--label-provenance", help="Where the gold labels came from.")
@click.option("--cost", type=float, metavar="USD", help="What the predictions cost.")
@with_catalog
def import_predictions(catalog: Catalog, file: str, **options: Any) -> None:
    """Record any classifier's predictions as a draft.

    FILE is CSV, TSV, JSON Lines or JSON. Its columns are found by their headings, such as y_true,
    prediction and prob_LABEL. Where they are unclear, the refusal gives the command to type.
    """
    for document in catalog.import_models(file, **options):
        announce(document)
        say(f"  {document['source']['read_as']}")
