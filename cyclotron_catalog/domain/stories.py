"""The story, which is the record that every figure is counted from, and its private part."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct

from cyclotron_catalog.domain.encoding import parsing
from cyclotron_catalog.domain.fixture import CycleOutline, Prediction, Probabilities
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


_decode_private = msgspec.json.Decoder(PrivateRow).decode_lines


def parse_private(blocks: Iterable[bytes]) -> Iterator[list[PrivateRow]]:
    """The rows of private.jsonl, a list for each block of whole lines."""
    for block in blocks:
        with parsing(data=block):
            rows = _decode_private(block)
        yield rows


def join_stories(
    predictions: Iterable[Prediction],
    private: Iterator[PrivateRow] | None,
    cycles: Sequence[CycleOutline],
) -> Iterator[Story]:
    """Put each story together from the three files that hold its parts.

    Raises ValueError if the private rows do not run in step with the predictions.
    """
    played = {cycle.n: cycle for cycle in cycles}
    unplayed = CycleOutline(0)
    nothing_kept = PrivateRow(0)
    for prediction in predictions:
        kept = nothing_kept
        if private is not None:
            kept = next(private, nothing_kept)
            if kept.n != prediction.n:
                raise ValueError(f"has no row for cycle {prediction.n}")
        cycle = played.get(prediction.n, unplayed)
        revealed = prediction.gold is not None
        yield Story(
            prediction.n,
            prediction.id,
            prediction.gold if revealed else kept.gold,
            revealed,
            prediction.final_label,
            prediction.final_probs,
            prediction.raw_label,
            prediction.raw_probs,
            kept.title or cycle.article.title,
            kept.fields,
            cycle.feedback_propensity,
            kept.rubric,
            kept.decision_usd,
            kept.optimizer_usd,
            kept.seconds,
        )
    if private is not None and next(private, None) is not None:
        raise ValueError("has more rows than there are predictions")
