"""What `replicates` is asked, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple

from cyclotron_catalog.analysis.options import ExperimentOptions
from cyclotron_catalog.domain import showing
from cyclotron_catalog.domain.gate import Gate
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.statistics import ALPHA, Interval, Rate, mirrored
from cyclotron_catalog.index.listing import FilterOptions

WINDOW_METRICS = {
    "final_window_accuracy": "final-window accuracy",
    "post_warm_up_accuracy": "post-warm-up accuracy",
}
"""The metrics that rest on some of a run's windows, each as a sentence names it."""
ARM_METRICS = (*WINDOW_METRICS, "accuracy", "recall")
LABEL_METRICS = ("precision", "recall", "f1")
RUN_COLUMNS = (*LABEL_METRICS, "ece", "labels", "slipped", "whole_system", "dollars", "minutes")
"""The further columns that are a mean over an arm's runs."""
COLUMNS = ("windows", *RUN_COLUMNS, "sd", "median", "above_baseline")


class ArmOptions(ExperimentOptions, FilterOptions, total=False):
    """Which recordings make the arms, and how the arms are tested."""

    setup_of: Sequence[str]
    """Recordings, each of which stands for all the runs of its setup."""
    by: Sequence[str]
    """The settings, or columns of `recording_summary`, whose values make the arms."""
    columns: Sequence[str]


class ReplicatesOptions(ArmOptions, total=False):
    """The options of `replicates`."""

    public: bool
    """Name no arm after a private value, so that the result may be shared."""


class CurvePoint(NamedTuple):
    """An arm's accuracy in one window: the mean of its runs, and their range."""

    first_cycle: int
    last_cycle: int
    mean: float
    range: Interval


class BalancedGap(NamedTuple):
    """One arm's balanced accuracy minus another's."""

    difference: float
    interval: Interval
    p: float

    def turned(self) -> "BalancedGap":
        return BalancedGap(-self.difference, mirrored(self.interval), self.p)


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
    balanced: BalancedGap | None = None
    """The test of balanced accuracy, where that clearly points against the default metric."""

    @property
    def is_clear(self) -> bool:
        """Whether the test shows a difference, after its correction."""
        return self.p_holm is not None and self.p_holm < ALPHA

    @property
    def ahead(self) -> str | None:
        """The arm that is clearly better, if nothing contradicts that."""
        if self.balanced or not self.is_clear:
            return None
        return self.a if self.difference > 0 else self.b

    def turned(self) -> "Contrast":
        """The same test, with a and b exchanged."""
        return self._replace(
            a=self.b,
            b=self.a,
            difference=0 - self.difference,  # never a negative zero
            interval=self.interval and mirrored(self.interval),
            balanced=self.balanced and self.balanced.turned(),
        )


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


def rank_key(arm: Arm) -> tuple[float, str]:
    """A key that puts the highest mean first. Equal means tie, whatever the order of their sums."""
    return -round(arm.mean, 12), arm.name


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
    baseline: str | None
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
        """The arms in order of rank."""
        return sorted(self.sets, key=rank_key)

    @property
    def metric_title(self) -> str:
        """The metric as a sentence names it."""
        return WINDOW_METRICS.get(self.metric) or Metric(self.metric, self.positive_label).title

    def __repr__(self) -> str:
        return showing.brief(self, self.headline)

    def __str__(self) -> str:
        return showing.plain_text(self)

    def _repr_markdown_(self) -> str:
        return showing.markdown(self)
