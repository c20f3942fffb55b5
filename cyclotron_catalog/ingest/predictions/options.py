"""The options of `import`, and the refusal that says which of them would read a table."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.errors import InputError

Advice = dict[str, Any]
"""Values for some of the `ReadingOptions`, by name."""


class ImportOptions(ReadingOptions, total=False):
    """How to read a table, and what its recording says of itself besides."""

    id: str | None
    title: str | None
    summary: str
    notices: Sequence[str]
    tags: Sequence[str]
    model: str | None
    window_size: int | None
    label_provenance: str | None
    cost: float | None
    replicate_of: str | None
    replace: bool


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


def with_advice(options: ReadingOptions, advice: Advice) -> ReadingOptions:
    """The options, with the values of `advice` in place of their own."""
    return options | cast(ReadingOptions, advice)


def columns_without_labels(options: ReadingOptions) -> list[str]:
    """The columns that are named for some other part."""
    names = [
        options.get("id_column"),
        options.get("split_by"),
        options.get("title_column"),
        options.get("confidence_column"),
    ]
    return [name for name in names if name]


def listed(value: str | Sequence[str] | Mapping[str, str] | None) -> list[str]:
    """The items of a repeatable option. A mapping gives `KEY=VALUE` for each of its own."""
    if isinstance(value, Mapping):
        return [f"{name}={item}" for name, item in value.items()]
    if isinstance(value, str):
        return [value]
    return [str(item) for item in value or ()]
