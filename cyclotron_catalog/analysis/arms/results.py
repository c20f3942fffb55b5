"""What `replicates` is asked, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple

from cyclotron_catalog.analysis import showing
from cyclotron_catalog.analysis.options import Cycles
from cyclotron_catalog.domain.gate import Gate
from cyclotron_catalog.domain.statistics import ALPHA, Interval, Rate

ARM_METRICS = ("final_window_accuracy", "post_warm_up_accuracy", "accuracy", "recall")
RUN_COLUMNS = (
    *("precision", "recall", "f1", "ece", "labels"),
    *("slipped", "whole_system", "dollars", "minutes"),
)
"""The further columns that are a mean over an arm's runs."""
COLUMNS = ("windows", *RUN_COLUMNS, "sd", "median", "above_baseline")


class ReplicatesOptions(NamedTuple):
    """The options of `replicates`, beside the filters of `list`."""

    setup_of: Sequence[str] = ()
    """Recordings, each of which stands for all the runs of its setup."""
    by: Sequence[str] = ()
    """The settings, or columns of `recording_summary`, whose values make the arms."""
    metric: str | None = None
    positive_label: str | None = None
    cycles: Cycles | str | None = None
    baseline: str | None = None
    margin: float | None = None
    """In points."""
    columns: Sequence[str] = ()
    vary: Sequence[str] = ()
    force: bool = False
    public: bool = False
    """Name no arm after a private value, so that the result may be shared."""


class CurvePoint(NamedTuple):
    """An arm's accuracy in one window: the mean of its runs, and their range."""

    first_cycle: int
    last_cycle: int
    mean: float
    range: Interval


class Contrast(NamedTuple):
    """The arm `a` against the arm `b`, over runs and stories together."""

    a: str
    b: str
    difference: float
    """a's mean minus b's, on the stories that all their runs share."""
    conclusion: str
    stories: int
    too_few_runs: bool
    differences: list[str]
    """The settings in which the two differ."""
    untested: str | None
    """Why there is no p-value."""
    gate: Gate | None
    interval: Interval | None = None
    p: float | None = None
    p_holm: float | None = None
    detectable: float | None = None
    """The smallest gap that these runs and stories could have shown."""
    runs_needed: int | None = None
    """The fewest runs of each that could settle the gap seen."""
    stories_needed: int | None = None
    """The fewest stories that could settle it, where these are too few for any number of runs."""

    @property
    def is_clear(self) -> bool:
        """Whether the test shows a difference, after its correction."""
        return self.p_holm is not None and self.p_holm < ALPHA


class Arm(NamedTuple):
    """The runs of one setup."""

    name: str
    values: dict[str, float]
    """Each run's value of the metric, by recording id."""
    mean: float
    sd: float | None
    interval: Interval | None
    median: float
    range: Interval
    above_baseline: Rate
    """The runs whose last full window is at least 5 points above its majority baseline."""
    curve: list[CurvePoint]
    """Empty for imports, which do not learn."""
    columns: dict[str, float | None]
    """The mean over the runs of each column that was asked for. None if any run's is unknown."""
    cost_estimated: bool
    contrast: Contrast | None = None
    """This arm against the reference, which has none."""


class Replicates(NamedTuple):
    """A table of arms, with its conclusion."""

    headline: str
    winner: str | None
    """The arm that is clearly better than every other."""
    metric: str
    positive_label: str | None
    cycles: tuple[int, int] | None
    sets: list[Arm]
    """Named sets are in the order given, and other arms in order of rank."""
    reference: str
    """The arm that the others are tested against: the baseline, or else the leader."""
    contrast: Contrast | None
    """Of two arms, the first against the second, or the other against the baseline."""
    margin: float | None
    gate: Gate | None
    columns: list[str]
    differences: list[str]
    """The settings in which the arms differ, and the engine's commit if that does."""
    confounds: list[str]
    forced: list[str]
    notes: list[str]

    @property
    def ranked(self) -> list[Arm]:
        return sorted(self.sets, key=lambda arm: (-arm.mean, arm.name))

    def __repr__(self) -> str:
        return showing.brief(self)

    def __str__(self) -> str:
        return showing.plain_text(self)

    def _repr_markdown_(self) -> str:
        return showing.markdown(self)
