"""How to read a table of predictions, and the refusal that says which options would read it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cyclotron_catalog.errors import InputError

Advice = dict[str, Any]
"""Values for some of the `ReadingOptions`, by name."""


class ReadingOptions(NamedTuple):
    """What a table's columns hold. Whatever is not given is found from the table."""

    id_column: str | None = None
    number_rows: bool = False
    gold_column: str | None = None
    gold_file: object = None
    """A path, a data frame or rows."""
    unanswered: str | None = None
    """What a row of the gold file with no prediction is: `wrong`, or one to `skip`."""
    label_column: str | Sequence[str] | None = None
    """Each is a heading or a pattern, and each column gives a model."""
    split_by: str | None = None
    title_column: str | None = None
    keep_columns: str | Sequence[str] = ()
    confidence_column: str | None = None
    probability_columns: str | Sequence[str] | Mapping[str, str] = ()
    """Each is `COLUMN=LABEL`, or `COLUMN` alone."""
    no_probabilities: bool = False
    threshold: float | None = None
    relabel: str | Sequence[str] | Mapping[str, str] = ()
    """Each is `PREDICTED=GOLD`."""
    exact_labels: bool = False
    keep_na: bool = False
    blank_na: bool = False
    positive_label: str | None = None

    def columns_without_labels(self) -> list[str]:
        """The columns that are named for some other part."""
        names = [self.id_column, self.split_by, self.title_column, self.confidence_column]
        return [name for name in names if name]


class DescribingOptions(NamedTuple):
    """What the recording says of itself, beyond what its table holds."""

    id: str | None = None
    title: str | None = None
    summary: str = ""
    notices: Sequence[str] = ()
    tags: Sequence[str] = ()
    model: str | None = None
    window_size: int | None = None
    label_provenance: str | None = None
    cost: float | None = None
    replicate_of: str | None = None


class UnclearTableError(InputError):
    """A table can be read in more than one way. `advice` holds options for the likeliest."""

    condition = "If this is what you mean"

    def __init__(self, problem: str, advice: Advice) -> None:
        super().__init__(problem, advice)
        self.problem = problem
        self.advice = advice

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.advice.items())
        return f"{self.problem}\n{self.condition}, add: {arguments}"


class MissingColumnError(UnclearTableError):
    """Nothing in a table suggests a column that it needs. `advice` has placeholders to fill in."""

    condition = "With a name in place of each word in capitals"


def joined_advice(earlier: Advice, later: Advice) -> Advice:
    """The advice of two doubts. A repeatable option gains items, and any other keeps its value."""
    advice = dict(earlier)
    for name, value in later.items():
        if isinstance(value, list):
            advice[name] = list(dict.fromkeys([*earlier.get(name, ()), *value]))
        else:
            advice.setdefault(name, value)
    return advice


def listed(value: str | Sequence[str] | Mapping[str, str] | None) -> list[str]:
    """The items of a repeatable option. A mapping gives `KEY=VALUE` for each of its own."""
    if isinstance(value, Mapping):
        return [f"{name}={item}" for name, item in value.items()]
    if isinstance(value, str):
        return [value]
    return [str(item) for item in value or ()]
