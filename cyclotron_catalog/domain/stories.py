"""The story, which is the record that every figure is counted from, and its private part."""

from msgspec import Struct

from cyclotron_catalog.domain.fixture import Probabilities
from cyclotron_catalog.domain.recording import Count

Fields = dict[str, str]
"""A story's other columns, by name. A blank cell is absent."""


class Story(Struct, gc=False):
    """One story as a recording decided it. Readers give these, and so does a recording's folder."""

    n: int
    """The cycle or the row, from 1."""
    id: str | None
    gold: str | None
    """The true label, wherever it is known."""
    revealed: bool
    """Whether the learner was shown the label. Only a revealed label may leave the catalog."""
    final_label: str | None
    """None is an abstention."""
    final_probs: Probabilities | None = None
    raw_label: str | None = None
    raw_probs: Probabilities | None = None
    title: str | None = None
    fields: Fields | None = None
    propensity: float | None = None
    rubric: str | None = None
    """The text of the rubric that this cycle activated, which is in force from the next."""
    decision_usd: float | None = None
    optimizer_usd: float | None = None
    seconds: float | None = None


class PrivateRow(Struct, gc=False, omit_defaults=True):
    """A row of private.jsonl: what predictions.jsonl and the fixture leave out of a story.

    The file has a row for each row of predictions.jsonl, in the same order.
    """

    n: Count
    gold: str | None = None
    """Absent where predictions.jsonl already has the label."""
    title: str | None = None
    """Only in an import, which has no fixture to hold it."""
    fields: Fields | None = None
    rubric: str | None = None
    decision_usd: float | None = None
    optimizer_usd: float | None = None
    seconds: float | None = None
