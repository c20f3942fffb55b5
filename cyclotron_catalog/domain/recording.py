"""A typed, read-only view of recording.json.

Changes are made to the plain document, so unknown keys survive. Only the schema, id and status are
required: a recording that lacks anything else still opens and lists.
"""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Struct, field

from cyclotron_catalog.domain.encoding import parsing
from cyclotron_catalog.domain.metrics import mean, ratio
from cyclotron_catalog.domain.names import FIXTURE, LABELS, Document

SCHEMA = "cyclotron-recording/v1"

Count = Annotated[int, msgspec.Meta(ge=-(2**53), le=2**53)]


class ClassScores(Struct, frozen=True):
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None


class Window(Struct):
    first_cycle: Count
    last_cycle: Count
    cyclotron_accuracy: float | None = None
    cyclotron_right: Count | None = None
    """Stored only for a window too large for three places to give the count back."""
    decision_model_accuracy: float | None = None
    majority_baseline: float | None = None
    majority_count: Count | None = None
    """Stored beside `cyclotron_right`."""
    final_publish: ClassScores | None = None
    raw_publish: ClassScores | None = None

    @property
    def size(self) -> int:
        return self.last_cycle - self.first_cycle + 1

    @property
    def accuracy(self) -> float | None:
        if self.cyclotron_right is None:
            return self.cyclotron_accuracy
        return ratio(self.cyclotron_right, self.size)


class Results(Struct):
    windows: list[Window] = []
    final_window_accuracy: float | None = None
    post_warm_up_accuracy: float | None = None
    first_rubric_cycle: Count | None = None
    final_accuracy: float | None = None
    final_right: Count | None = None
    """Stored only where too many stories were revealed for three places to give the count back."""
    raw_accuracy: float | None = None
    final_publish: ClassScores | None = None
    raw_publish: ClassScores | None = None


class Corpus(Struct):
    id: str | None = None
    sha256: str | None = None
    label_provenance: str | None = None


class Review(Struct):
    policy: str | None = None
    stories_reviewed: Count | None = None
    stories_total: Count | None = None


class ModelDetail(Struct):
    revision: str | None = None


class SetupBlock(Struct):
    """The block `setup`."""

    corpus: Corpus = field(default_factory=Corpus)
    decision_model: str | None = None
    decision_provider: str | None = None
    decision_model_detail: ModelDetail | None = None
    optimizer_model: str | None = None
    objective: str | None = None
    starting_rubric: str | None = None
    starting_rubric_text: str | None = None
    window_size: Count | None = None
    parameters: Document | None = None
    review: Review | None = None
    labels: tuple[str, ...] = LABELS
    positive_label: str | None = LABELS[0]


class Cost(Struct):
    usd_total: float | None = None
    decision_model_usd: float | None = None
    optimizer_usd: float | None = None
    price_basis: str | None = None
    estimated: bool = False


class Benchmark(Struct):
    id: str | None = None
    fingerprint: str | None = None
    inputs: dict[str, Any] | None = None
    comparable: bool = True
    reason: str | None = None


class EngineBlock(Struct):
    commit: str | None = None
    dirty: bool | None = None


class PrivatePin(Struct):
    """The hash of private.jsonl, and what that file was made from."""

    sha256: str
    from_corpus: bool = False
    """It holds every story's gold label, and its fields."""
    from_run: bool = False
    """It holds each rubric's text, and each cycle's dollars and seconds."""


class Source(Struct):
    """The block that never leaves the catalog."""

    run_dir: str | None = None
    replicate_of: str | None = None
    private: PrivatePin | None = None
    settings: Document | None = None
    """The protocol's keys that `setup` does not hold. None where they were never kept."""
    run_key: str | None = None
    """A hash of the cycle ids and the predictions, equal for two recordings of one run."""
    added_at: str | None = None
    """When it was added, in UTC, to the microsecond."""
    deployment_sha256: str | None = None
    """The hash of a private deployment's name, by which that name is kept from leaving."""
    seconds: float | None = None
    """The run's wall-clock time, so that listing it needs no fixture."""


class Recording(Struct):
    schema: Literal["cyclotron-recording/v1"]
    id: str
    status: Literal["draft", "published", "retired"]
    kind: str = "run"
    featured: bool = False
    title: str | None = None
    summary: str | None = None
    notice: list[str] | None = None
    tags: list[str] | None = None
    created: str | None = None
    setup: SetupBlock = field(default_factory=SetupBlock)
    results: Results = field(default_factory=Results)
    cost: Cost = field(default_factory=Cost)
    benchmark: Benchmark | None = None
    engine: EngineBlock | None = None
    source: Source | None = None
    fixture: str | None = FIXTURE
    fixture_sha256: str | None = None
    predictions_sha256: str | None = None

    @property
    def imported(self) -> bool:
        return self.kind == "imported"

    @property
    def has_fixture(self) -> bool:
        """Every run has one, and so has an import that an older version stored."""
        return not self.imported or self.fixture_sha256 is not None

    @property
    def private(self) -> PrivatePin | None:
        """The pin of the private part, which an older recording lacks."""
        return self.source.private if self.source else None

    @property
    def review(self) -> Review:
        """How much was reviewed. A recording without the block had every story reviewed."""
        total = sum(window.size for window in self.results.windows) or None
        return self.setup.review or Review("all", total, total)

    @property
    def full_windows(self) -> list[Window]:
        size = self.setup.window_size or 0
        return [window for window in self.results.windows if window.size >= size]

    @property
    def stores_short_final_window(self) -> bool:
        """Whether its headline comes from a short last window, as the original script's did."""
        full = self.full_windows
        results = self.results
        if not full or full[-1] is results.windows[-1]:
            return False
        if results.final_window_accuracy != results.windows[-1].cyclotron_accuracy:
            return False
        stored = (results.final_window_accuracy, results.post_warm_up_accuracy)
        return stored != headline([window.cyclotron_accuracy for window in full])


def headline(accuracies: list[float | None]) -> tuple[float | None, float | None]:
    """The last of the full windows' accuracies, and the mean of those after the first."""
    later = [accuracy for accuracy in accuracies[1:] if accuracy is not None]
    all_known = len(later) == len(accuracies) - 1
    post_warm_up = rounded(mean(later)) if all_known else None
    return accuracies[-1], post_warm_up


def rounded(fraction: float | None) -> float | None:
    """A fraction as recording.json stores it."""
    return None if fraction is None else round(fraction, 3)


def view(document: Document) -> Recording:
    """Check the types of a recording.json, and give its typed view."""
    with parsing():
        return msgspec.convert(document, Recording)
