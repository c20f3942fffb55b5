"""The options by which `import`, `compare` and `stats` read a table of predictions.

They stand apart from the readers, so that a comparison of recordings loads none of those.
"""

from collections.abc import Mapping, Sequence
from typing import TypedDict


class LabelOptions(TypedDict, total=False):
    """Which label a score, a precision or a recall is of."""

    positive_label: str | None


class ReadingOptions(LabelOptions, total=False):
    """What a table's columns hold. Whatever is not given is found from the table."""

    id_column: str | None
    number_rows: bool
    gold_column: str | None
    gold_file: object
    """A path, a data frame or rows."""
    unanswered: str | None
    """What a row of the gold file with no prediction is: `wrong`, or one to `skip`."""
    label_column: str | Sequence[str] | None
    """Each is a heading or a pattern, and each column gives a model."""
    split_by: str | None
    title_column: str | None
    keep_columns: str | Sequence[str]
    confidence_column: str | None
    probability_columns: str | Sequence[str] | Mapping[str, str]
    """Each is `COLUMN=LABEL`, or `COLUMN` alone."""
    no_probabilities: bool
    threshold: float | None
    relabel: str | Sequence[str] | Mapping[str, str]
    """Each is `PREDICTED=GOLD`."""
    exact_labels: bool
    keep_na: bool
    blank_na: bool
