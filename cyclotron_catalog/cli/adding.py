"""`add` and `import`."""

from typing import Any

import click

from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.cli.options import complete_tag, example, stacked, with_catalog
from cyclotron_catalog.cli.output import say
from cyclotron_catalog.domain.names import DEFAULT_WINDOW, Document
from cyclotron_catalog.presentation.blocks import dollars

_draft_options = stacked(
    click.option("--id", required=True, help="Lower-case letters, digits and hyphens."),
    click.option("--title", required=True, help="The recording's title."),
    click.option("--summary", default="", help="What it shows; needed to publish."),
    click.option("--notice", "notices", multiple=True, help="A 'what to notice' bullet; repeatable."),
    click.option("--tag", "tags", multiple=True, shell_complete=complete_tag, help="Repeatable."),
    click.option("--replicate-of", metavar="SET", help="The set of repeated runs that this belongs to."),
    click.option("--replace", is_flag=True, help="Overwrite the recording with this id, as a draft."),
)


@click.command(
    epilog=example(
        'add runs/first --id blank-start --title "Blank start" --summary "It learns the rubric." \\\n'
        "      --corpus-manifest manifest.json --corpus corpus.jsonl --cycles 280 --catalog recordings"
    )
)
@click.argument("run_dir", type=click.Path())
@_draft_options
@click.option("--corpus-manifest", required=True, type=click.Path(), help="The corpus's manifest (JSON).")
@click.option("--corpus", required=True, type=click.Path(), help="The stories that the run decided (JSON Lines).")
@click.option("--mode", help="The mode folder. [default: the only one, else all]")
@click.option("--cycles", type=int, help="Keep the first N, a multiple of the window. [default: the whole run]")
@click.option("--window-size", type=int, default=DEFAULT_WINDOW, show_default=True, help="Cycles in a window.")
@click.option("--decision-model-price", metavar="MODEL", help="Bill the decision model as this model.")
@click.option("--optimizer-price", metavar="MODEL", help="Bill the optimizer as this model.")
@click.option("--prices", type=click.Path(), help="A TOML file of more prices.")
@click.option("--engine-commit", metavar="SHA", help="[default: the one in protocol.json]")
@with_catalog
def add(catalog: Catalog, run_dir: str, **options: Any) -> None:
    """Record a run directory as a draft."""
    _announce(catalog.add(run_dir, **options))


@click.command("import", epilog=example('import answers.csv --id judge-a --title "Judge A" --summary "Zero-shot."'))
@click.argument("file", type=click.Path())
@_draft_options
@click.option("--id-column", default="id", show_default=True, help="The column of story ids.")
@click.option("--gold-column", default="gold", show_default=True, help="True labels; a blank is unrevealed.")
@click.option("--label-column", default="label", show_default=True, help="Predictions; a blank is an abstention.")
@click.option("--title-column", help="Story titles. [default: title, if there]")
@click.option("--confidence-column", help="The predicted label's probability. [default: confidence, if there]")
@click.option("--model", help="The classifier's name.")
@click.option("--positive-label", help="Whose precision and recall `compare` shows. [default: publish, if there]")
@click.option("--window-size", type=int, help=f"Rows in a window. [default: {DEFAULT_WINDOW}, or all if fewer]")
@click.option("--label-provenance", help="Where the gold labels came from.")
@click.option("--keep-na", is_flag=True, help="A gold label such as NA or NULL is a real label.")
@click.option("--cost", type=float, metavar="USD", help="What the predictions cost.")
@with_catalog
def import_predictions(catalog: Catalog, file: str, **options: Any) -> None:
    """Record any classifier's predictions as a draft.

    FILE is CSV, TSV or JSON Lines. Probabilities are read from columns named prob_LABEL, or from a `probabilities`
    object. A field of a nested object is the column OUTER.INNER.
    """
    _announce(catalog.import_predictions(file, **options))


def _announce(document: Document) -> None:
    review, cost = document["setup"]["review"], document["cost"]
    priced = "unknown" if cost["usd_total"] is None else dollars(cost["usd_total"], cost.get("estimated", False))
    say(
        f"added {document['id']} as a draft: {review['stories_total']} stories, {review['stories_reviewed']} reviewed, "
        f"cost {priced}, benchmark {document['benchmark']['id'] or 'unknown'}"
    )
