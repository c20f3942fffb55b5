"""The documents of a collection."""

import re
from collections.abc import Sequence
from typing import Final, Literal

from msgspec import Struct

from cyclotron_catalog.domain.labels import doubtful, label_key

COLLECTION_SCHEMA: Final = "cyclotron-collection/v2"
"""Version 1 had no reviews. A program that knows only that one must refuse, and not miss them."""

REVIEW_SCHEMA: Final = "cyclotron-review/v1"

STORED_DECISIONS = "(stories.jsonl)"
"""The review that stands for the decisions in stories.jsonl. It sorts before every other."""

DEFAULT_COLUMNS = ("title", "text")
"""What an engine reads unless the settings name other columns."""

PREVIEW_LENGTH = 200
"""How much of its text stands in for the title of a story that has none."""


class Collection(Struct, forbid_unknown_fields=True):
    """collection.json. An unknown key is refused, since the next `collection add` would drop it."""

    schema: Literal["cyclotron-collection/v1", "cyclotron-collection/v2"]
    columns: list[str] = []
    """The text columns, which an engine may read."""
    labels: dict[str, str] = {}
    """The active labels with their descriptions. Empty means those among the verdicts."""
    id_column: str = "id"
    decision_column: str | None = None
    former_decision_columns: list[str] = []
    """They still give decisions, and never become text columns."""
    none_label: str | None = None
    exact_labels: bool = False
    label_provenance: list[str] = []
    """The origin of the columns' decisions, where their review states none."""
    corpus_ids: list[str] = []
    file_hashes: list[str] = []
    """Of added files, so that a recording stays linked when the file grows."""

    @property
    def decision_columns(self) -> list[str]:
        """Every column that gives decisions, the current one first."""
        current = [self.decision_column] if self.decision_column else []
        return current + self.former_decision_columns


class CollectedStory(Struct, gc=False, forbid_unknown_fields=True, omit_defaults=True):
    """A line of stories.jsonl."""

    id: str
    fields: dict[str, str]
    decision: str | None = None
    """Where version 1 kept a person's decision. It stands until a review supersedes it."""


class Decision(Struct, gc=False):
    """A line of a file of the worker's decisions."""

    id: str
    label: str | None
    score: float | None
    stamp: str
    fit: str | None
    run: str
    guess: str | None = None
    """The engine's best answer, whether or not it was kept. Older files lack it."""


class ReviewHeader(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """The first line of a review: when its decisions were recorded, and where they came from."""

    schema: Literal["cyclotron-review/v1"]
    at: str
    source: str
    """`add`, `review`, `panel`, `python` or `undo`."""
    file: str | None = None
    label_provenance: str | None = None
    file_hashes: list[str] = []
    """Of the added file. Kept in collection.json, they would conflict between branches."""


class ReviewLine(Struct, gc=False, forbid_unknown_fields=True, omit_defaults=True):
    """A person's decision on a story, or the taking back of one."""

    id: str
    decision: str | None = None
    column: str | None = None
    """The column that `collection add` read it from."""
    undoes: str | None = None
    """The review whose decision on this story is taken back."""

    def __post_init__(self) -> None:
        if bool(self.decision) == bool(self.undoes):
            raise ValueError("a line needs either a decision or undoes")


def named_columns(setting: object) -> list[str]:
    """The columns that a configuration names: in a list, or with `+` or commas between them."""
    names = setting if isinstance(setting, list | tuple) else re.split("[+,]", str(setting or ""))
    return [str(name).strip() for name in names if str(name).strip()]


def known_label(spelling: str, labels: Sequence[str], *, exact: bool) -> str | None:
    """The first of `labels` that the spelling surely stands for."""
    if exact:
        return spelling if spelling in labels else None
    key = label_key(spelling)
    for label in labels:
        if label_key(label) == key and not doubtful([label, spelling]):
            return label
    return None
