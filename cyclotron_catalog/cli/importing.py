"""`import`."""

from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.drafts import announce, draft_options
from cyclotron_catalog.cli.options import example, with_catalog
from cyclotron_catalog.domain.names import DEFAULT_WINDOW


@click.command(
    "import",
    epilog=example('import answers.csv --id judge-a --title "Judge A" --summary "Zero-shot."'),
)
@click.argument("file", type=click.Path())
@draft_options
@click.option("--id-column", default="id", show_default=True, help="The column of story ids.")
@click.option(
    "--gold-column", default="gold", show_default=True, help="True labels; a blank is unrevealed."
)
@click.option(
    "--label-column",
    default="label",
    show_default=True,
    help="Predictions; a blank is an abstention.",
)
@click.option("--title-column", help="Story titles. [default: title, if there]")
@click.option(
    "--confidence-column", help="The predicted label's probability. [default: confidence, if there]"
)
@click.option("--model", help="The classifier's name.")
@click.option(
    "--positive-label",
    help="Whose precision and recall `compare` shows. [default: publish, if there]",
)
@click.option(
    "--window-size",
    type=int,
    help=f"Rows in a window. [default: {DEFAULT_WINDOW}, or all if fewer]",
)
@click.option("--label-provenance", help="Where the gold labels came from.")
@click.option("--keep-na", is_flag=True, help="A gold label such as NA or NULL is a real label.")
@click.option("--cost", type=float, metavar="USD", help="What the predictions cost.")
@with_catalog
def import_predictions(catalog: Catalog, file: str, **options: Any) -> None:
    """Record any classifier's predictions as a draft.

    FILE is CSV, TSV or JSON Lines. Probabilities are read from columns named prob_LABEL, or from a `probabilities`
    object. A field of a nested object is the column OUTER.INNER.
    """
    announce(catalog.import_predictions(file, **options))
