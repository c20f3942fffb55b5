"""The result of `stats`."""

from typing import NamedTuple

from cyclotron_catalog.analysis.slices import Slice
from cyclotron_catalog.analysis.subject import WindowScores
from cyclotron_catalog.domain import showing
from cyclotron_catalog.domain.calibration import AutoApprove, Bin, LeastConfident
from cyclotron_catalog.domain.paired import PairedTest
from cyclotron_catalog.domain.statistics import Interval, Rate


class ClassStats(NamedTuple):
    """How well one label is found."""

    precision: Rate
    recall: Rate
    f1: float | None


class Cell(NamedTuple):
    """The stories that have one gold label and one answer."""

    gold: str
    answer: str | None
    stories: int


class LabelApproval(NamedTuple):
    """Auto-approval of the answers that give one label."""

    auto_approve: list[AutoApprove]
    threshold: float | None


class Calibration(NamedTuple):
    """How well the confidences of one side match its accuracy, and what routing by them gives."""

    n: int
    """Scored stories whose answer has a confidence."""
    brier: float | None
    ece: float | None
    ece_if_calibrated: float | None
    bins: list[Bin]
    auto_approve: list[AutoApprove]
    least_confident: list[LeastConfident]
    threshold: float | None
    """The lowest threshold that is shown to keep the target."""
    by_label: dict[str, LabelApproval]


class SideStats(NamedTuple):
    """The scores of the final decisions or of the raw answers."""

    n: int
    right: int
    accuracy: float | None
    interval: Interval | None
    balanced_accuracy: float | None
    macro_f1: float | None
    per_class: dict[str, ClassStats]
    confusion: list[Cell]
    calibration: Calibration | None


class Stats(NamedTuple):
    """The figures of one recording or file, over the chosen cycles."""

    headline: str
    id: str
    imported: bool
    cycles: tuple[int, int]
    stories: int
    label_provenance: str | None
    positive_label: str | None
    run_accuracy: Rate | None
    """Final decisions over every story, or None where that cannot be known."""
    majority_baseline: float | None
    revealed_only: bool
    """Whether some of these stories have no known label."""
    has_unrevealed: bool
    """Whether the learner was not shown some label, in these cycles or in others."""
    labels_changed: int | None
    """The gold labels that a corrected corpus changed."""
    final: SideStats
    raw: SideStats | None
    final_vs_raw: PairedTest | None
    windows: list[WindowScores]
    rubric_changes: list[int]
    head_changes: list[int]
    slice: str | None
    slices: list[Slice] | None
    target: float | None
    threshold: float | None
    """The lowest threshold at which the final decisions are shown to keep the target."""
    read_as: list[str]
    """For each file, which of its columns were taken for what."""
    advice: list[str]
    """What to run next."""

    def detailed(self) -> str:
        """The text that `print` shows, with the tables that it leaves out."""
        return showing.plain_text(self, details=True)

    def __repr__(self) -> str:
        return showing.brief(self, self.headline)

    def __str__(self) -> str:
        return showing.plain_text(self)

    def _repr_markdown_(self) -> str:
        return showing.markdown(self)
