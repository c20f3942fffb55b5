"""The documents of the ledger."""

from typing import Any, Literal

from msgspec import Struct

from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.recording import Count

LIVE = ("queued", "running")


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

    @property
    def kind(self) -> str:
        return "trial" if self.trial else "worker run"

    @property
    def ending(self) -> str:
        ended = self.status if self.status in ("succeeded", "failed") else f"was {self.status}"
        return f"the {self.kind} {self.id} {ended}" + (f": {self.error}" if self.error else "")


class _Settings(Struct):
    engine: str
    preset: str
    columns: list[str]
    floor: float


class WorkerResult(Struct):
    """The shape of a worker run's `result`. A ledger file that lacks it is reported, and not shown."""

    settings: _Settings
    decided: Count
    abstained: Count
    load_seconds: float
    engine_seconds: float


class _Measured(Struct):
    number: Count
    settings: _Settings
    verdicts: Count
    lacking: Count
    agreed: Count | None
    agreement: float | None
    agreement_interval: tuple[float, float] | None
    coverage: float | None
    answered_agreement: float | None
    macro_f1: float | None
    reason: str | None
    sample: Count
    distribution: dict[str, Count]
    largest_share: float | None
    entropy_bits: float | None
    abstention_rate: float | None
    seconds_per_story: float | None
    pending: Count
    lacking_undecided: Count
    projected_hours: float | None


class _Test(Struct):
    a: Count
    b: Count
    scored: Count
    only_a: Count
    only_b: Count
    difference: float | None
    interval: tuple[float, float] | None
    p: float | None
    p_holm: float | None


class TrialResult(Struct):
    """The shape of a trial's `result`."""

    seed: int
    verdict_ids: list[str]
    sample_ids: list[str]
    labels: list[str]
    verdicts_total: Count
    provenance: dict[str, Count]
    conflicts: Count
    outside_labels: Count
    majority_baseline: float | None
    scope: Count
    load_seconds: float
    engine_seconds: float
    configurations: list[_Measured]
    tests: list[_Test]
