"""The documents of collections and of the ledger."""

from typing import Any, Literal

from msgspec import Struct

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.recording import Count

LIVE = ("queued", "running")


class Collection(Struct):
    """collection.json."""

    schema: Literal["cyclotron-collection/v1"]
    columns: list[str] = []
    """The text columns, which an engine may read."""
    labels: dict[str, str] = {}
    """The active labels with their descriptions. Empty means those among the verdicts."""
    decision_column: str | None = None
    none_label: str | None = None
    label_provenance: str | None = None
    corpus_ids: list[str] = []
    file_hashes: list[str] = []
    """Of every file that was added, so that a recording stays linked when the file grows."""


class Story(Struct, gc=False):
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


class Run(Struct):
    """A row of the ledger, and the content of its file once it is finished."""

    id: str
    worker: str
    collection: str
    trial: bool
    trigger: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled", "interrupted"]
    created_at: str
    request: dict[str, Any]
    started_at: str | None = None
    finished_at: str | None = None
    duration_ms: Count | None = None
    done: Count = 0
    total: Count | None = None
    result: Document | None = None
    error: str | None = None
    error_fingerprint: str | None = None
    cancel_requested: bool = False
    schema: Literal["cyclotron-run/v1"] = "cyclotron-run/v1"
