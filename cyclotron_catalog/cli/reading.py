"""The flags that say how to read a table of predictions, for `import`, `compare` and `stats`."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from cyclotron_catalog.cli.options import stacked
from cyclotron_catalog.cli.wording import flag
from cyclotron_catalog.errors import InputError

if TYPE_CHECKING:
    from cyclotron_catalog.ingest.predictions.options import Advice

_flags = stacked(
    click.option("--gold-column", metavar="COLUMN", help="A file's true labels."),
    click.option(
        "--label-column",
        multiple=True,
        metavar="COLUMN",
        help="A file's predictions. Repeat it, or give a pattern, for several models.",
    ),
    click.option("--split-by", metavar="COLUMN", help="The column that names each row's model."),
    click.option("--gold-file", type=click.Path(), help="Join the true labels from here, by id."),
    click.option(
        "--unanswered",
        type=click.Choice(["wrong", "skip"]),
        help="What to do with the gold file's rows that have no prediction.",
    ),
    click.option("--id-column", metavar="COLUMN", help="A file's story ids."),
    click.option("--number-rows", is_flag=True, help="Know stories by their order, not by ids."),
    click.option("--title-column", metavar="COLUMN", help="Story titles. [default: title]"),
    click.option(
        "--keep-column",
        "keep_columns",
        multiple=True,
        metavar="COLUMN",
        help="Keep a column that would be left out; repeatable.",
    ),
    click.option(
        "--probability-column",
        "probability_columns",
        multiple=True,
        metavar="COLUMN=LABEL",
        help="A label's probability, or COLUMN=A,B,C for a list in each cell; repeatable.",
    ),
    click.option(
        "--confidence-column", metavar="COLUMN", help="The predicted label's probability."
    ),
    click.option("--no-probabilities", is_flag=True, help="Read labels only."),
    click.option(
        "--threshold", type=float, help="Predict the positive label from this score upwards."
    ),
    click.option(
        "--relabel",
        multiple=True,
        metavar="PREDICTED=GOLD",
        help="What the gold column calls a predicted label; repeatable.",
    ),
    click.option("--exact-labels", is_flag=True, help="Each spelling is a label of its own."),
    click.option("--keep-na", is_flag=True, help="A gold label such as NA or -100 is a label."),
    click.option("--blank-na", is_flag=True, help="A gold label such as NA or -100 is unknown."),
)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these flags, and end the refusal of an unclear file with a command to type."""

    @_flags
    @wraps(command)
    def advised(*args: Any, **options: Any) -> None:
        try:
            command(*args, **options)
        except InputError as error:
            from cyclotron_catalog.ingest.predictions.options import UnclearTableError

            if not isinstance(error, UnclearTableError):
                raise
            again = _command_with(error.advice)
            raise InputError(f"{error.problem}\n{error.condition}, run:\n  {again}") from None

    return advised


def _command_with(advice: "Advice") -> str:
    """The command that was typed, with the flags that give the advice."""
    import shlex

    typed = sys.argv[1:]
    if typed[:1] == ["stats"]:  # which takes one model
        if "split_by" in advice:
            typed[0] = "compare"
        elif "label_column" in advice:
            advice = advice | {"label_column": advice["label_column"][:1]}
    flags = []
    for parameter, value in advice.items():
        for item in value if isinstance(value, list) else [value]:
            flags.append(flag(parameter))
            if item is not True:
                flags.append(str(item))
    end = typed.index("--") if "--" in typed else len(typed)
    return shlex.join(["cyclotron-catalog", *typed[:end], *flags, *typed[end:]])
