"""The documents of a collection."""

from typing import Literal

from msgspec import Struct


class Collection(Struct, forbid_unknown_fields=True):
    """collection.json. A key that is not known is refused, since the next `collection add` would drop it."""

    schema: Literal["cyclotron-collection/v1"]
    columns: list[str] = []
    """The text columns, which an engine may read."""
    labels: dict[str, str] = {}
    """The active labels with their descriptions. Empty means those among the verdicts."""
    id_column: str = "id"
    decision_column: str | None = None
    former_decision_columns: list[str] = []
    """Their decisions stand, so they never become text columns."""
    none_label: str | None = None
    label_provenance: list[str] = []
    """Every origin that was stated for the column's decisions."""
    corpus_ids: list[str] = []
    file_hashes: list[str] = []
    """Of every file that was added, so that a recording stays linked when the file grows."""


class CollectedStory(Struct, gc=False, forbid_unknown_fields=True, omit_defaults=True):
    """A row of stories.jsonl."""

    id: str
    fields: dict[str, str]
    decision: str | None = None


class Decision(Struct, gc=False):
    """A row of a file of decisions."""

    id: str
    label: str | None
    score: float | None
    stamp: str
    fit: str | None
    run: str
    guess: str | None = None
    """The engine's best answer, whether or not it was kept. Older files lack it."""
