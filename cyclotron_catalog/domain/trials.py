"""The documents of the ledger: a run, what it was asked, and what came of it.

A key that is not required is one that an older file of the ledger lacks.
"""

from typing import Annotated, Literal, NotRequired, TypedDict, cast

from msgspec import Meta, Struct

from cyclotron_catalog.domain import showing
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.recording import Count

WORKER = "decide"
"""The name of the one worker, in the ledger, in settings.json and in the routes."""
LIVE = ("queued", "running")
MIN_VERDICTS = 10
"""With fewer, no engine learns and agreement says next to nothing."""

RunStatus = Literal["queued", "running", "succeeded", "failed", "cancelled", "interrupted"]


class LedgerRequest(TypedDict, total=False):
    """What a run was asked. `refit` is for the worker, and the last four are for a trial."""

    configurations: list[Document]
    """Each has every field, as it would be saved."""
    refit: bool
    sample: int
    max_verdicts: int
    seed: int
    target: float | None


class WorkerResult(TypedDict):
    """What a worker run did."""

    settings: Document
    decided: Count
    abstained: Count
    load_seconds: float
    engine_seconds: float


class StoredRate(TypedDict):
    """A `Rate`, as JSON holds it."""

    k: Count
    n: Count
    value: float | None
    interval: tuple[float, float] | None


class LabelFigures(TypedDict):
    """How a configuration does on one label."""

    precision: StoredRate
    recall: StoredRate
    f1: float | None
    mislabelled: Count
    """Verdicts of this label that got another, which nobody would look at again."""
    left_to_people: Count
    """Verdicts of this label on which it abstained."""
    safe_floor: float | None
    """The lowest floor at which answers of this label are shown to reach the target."""


class FloorFigures(TypedDict):
    """How a configuration would do with another floor."""

    floor: float
    coverage: float | None
    answered_agreement: StoredRate
    mislabelled: dict[str, Count]
    abstention_rate: float | None


class VerdictFigures(TypedDict):
    """How a configuration does on the verdicts."""

    verdicts: Count
    lacking: Count
    agreed: Count | None
    agreement: float | None
    agreement_interval: tuple[float, float] | None
    coverage: float | None
    answered_agreement: float | None
    macro_f1: float | None
    reason: str | None
    """Why these are null, if they are."""
    per_label: NotRequired[dict[str, LabelFigures]]
    floors: NotRequired[list[FloorFigures]]
    safe_floor: NotRequired[float | None]
    """The lowest floor at which agreement among the answered is shown to reach the target."""
    chosen_verdicts: NotRequired[Count]
    """The scored verdicts that its own recording chose to reveal."""


class SampleFigures(TypedDict):
    """What a configuration does with the undecided stories."""

    sample: Count
    distribution: dict[str, Count]
    largest_share: float | None
    entropy_bits: float | None
    abstention_rate: float | None
    seconds_per_story: float | None
    pending: Count
    lacking_undecided: Count
    projected_hours: float | None


class NumberedSettings(TypedDict):
    """A configuration, as a trial lists it."""

    number: Count
    settings: Document
    runnable: NotRequired[bool]
    """Whether the worker could have run these settings at the time."""


class MeasuredConfiguration(NumberedSettings, VerdictFigures, SampleFigures):
    """All that a trial found out about one configuration."""


class ConfigurationTest(TypedDict):
    """McNemar's test of the configurations numbered `a` and `b`, on the verdicts of both."""

    a: Count
    b: Count
    scored: Count
    right_a: Count
    right_b: Count
    only_a: Count
    only_b: Count
    differ: Count
    difference: float | None
    interval: tuple[float, float] | None
    p: float | None
    p_holm: float | None


class TrialResult(TypedDict):
    """What a trial measured."""

    conclusion: NotRequired[str]
    seed: int
    target: NotRequired[float | None]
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
    configurations: Annotated[list[MeasuredConfiguration], Meta(min_length=1)]
    tests: list[ConfigurationTest]


class Run(Struct):
    """A row of the ledger, and the content of its file once it is finished."""

    id: str
    worker: str
    collection: str
    trial: bool
    trigger: str
    status: RunStatus
    created_at: str
    request: LedgerRequest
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
    def trial_result(self) -> TrialResult | None:
        """`result` with its type, if this is a trial that has one."""
        return cast(TrialResult | None, self.result) if self.trial else None

    @property
    def worker_result(self) -> WorkerResult | None:
        """`result` with its type, if this is a worker run that has one."""
        return None if self.trial else cast(WorkerResult | None, self.result)

    @property
    def ending(self) -> str:
        """Say how the run ended."""
        ended = self.status if self.status in ("succeeded", "failed") else f"was {self.status}"
        cause = f": {self.error}" if self.error else ""
        return f"the {self.kind} {self.id} {ended}{cause}"

    @property
    def heading(self) -> str:
        """Say which run this is, and how it stands."""
        return f"{self.kind} {self.id} on {self.collection}: {self.status}"

    def __repr__(self) -> str:
        return showing.brief(self, self.heading)

    def __str__(self) -> str:
        return showing.plain_text(self)

    def _repr_markdown_(self) -> str:
        return showing.markdown(self)
