"""The result of `compare`."""

from typing import NamedTuple

from cyclotron_catalog.analysis.examination import Differences
from cyclotron_catalog.analysis.subject import WindowScores
from cyclotron_catalog.domain import showing
from cyclotron_catalog.domain.gate import Gate
from cyclotron_catalog.domain.paired import PairedTest
from cyclotron_catalog.domain.statistics import ALPHA, Interval, Rate, mirrored


class Side(NamedTuple):
    """The rates of the final or the raw answers. Precision and recall are of the positive label."""

    accuracy: Rate
    precision: Rate | None
    recall: Rate | None


class Entry(NamedTuple):
    """One of the recordings compared, over the chosen cycles."""

    id: str
    title: str | None
    imported: bool
    decision_model: str | None
    label_provenance: str | None
    positive_label: str | None
    stories: int
    score: float | None
    """The chosen metric of the final decisions."""
    accuracy: Rate | None
    """Final decisions over every story, or None where that cannot be known."""
    revealed_only: bool
    """Whether some of its stories have no known label."""
    has_unrevealed: bool
    """Whether the learner was not shown some label, in these cycles or in others."""
    final: Side
    raw: Side | None
    windows: list[WindowScores]
    usd_total: float | None
    cost_estimated: bool
    replicate_of: str | None
    setup: int = 0
    """A number that the recordings of one setup share."""
    runs: int = 1
    """The runs of its setup among those compared."""
    setup_score: float | None = None
    """The mean score of those runs, which decides the rank."""
    rank: int | None = None
    unbeaten: bool = False
    """No other setup scores as well and is as cheap, and is better on one."""


class Pair(NamedTuple):
    """The tests of one recording against another. Each difference is a's minus b's."""

    a: str
    b: str
    shared: int
    """Stories that both decided."""
    unshared: int
    left_out: int
    """Shared stories whose label is not known."""
    untested: str | None
    """Why there is no p-value."""
    final: PairedTest
    raw: PairedTest | None
    selective: bool = False
    """Whether review chose the scored stories. The test holds, but its gap is not the runs'."""
    balanced: PairedTest | None = None
    """The test of balanced accuracy, where that clearly points against the default metric."""

    @property
    def ahead(self) -> str | None:
        """The one whose final decisions are clearly ahead, if nothing contradicts that."""
        if self.balanced:
            return None
        return clearly_ahead(self.a, self.b, self.final)

    def other(self, id: str) -> str:
        return self.b if id == self.a else self.a


def clearly_ahead(a: str, b: str, test: PairedTest) -> str | None:
    """The side that both the corrected test and the interval favour."""
    if test.p_holm is None or test.p_holm >= ALPHA or test.interval is None:
        return None
    low, high = test.interval
    if low > 0:
        return a
    return b if high < 0 else None


def turned(test: PairedTest) -> PairedTest:
    """The same test, with a and b exchanged. Subtracting from 0 never gives a negative zero."""
    if test.difference is not None and test.interval is not None:
        test = test._replace(difference=0 - test.difference, interval=mirrored(test.interval))
    return test._replace(
        right_a=test.right_b,
        right_b=test.right_a,
        only_a=test.only_b,
        only_b=test.only_a,
        score_a=test.score_b,
        score_b=test.score_a,
    )


class SliceDifference(NamedTuple):
    """A pair's test on the stories that have one value of a field."""

    value: str | None
    a: str
    b: str
    n: int
    score_a: float | None
    score_b: float | None
    difference: float | None
    interval: Interval | None
    p: float | None
    p_holm: float | None
    conclusion: str


class Disagreement(NamedTuple):
    """A story on which the final decisions differ."""

    story_id: str
    title: str | None
    gold: str | None
    answers: dict[str, str | None]
    revealed: bool
    """Whether any of the recordings revealed the label. Only then may it leave the catalog."""


class Comparison(NamedTuple):
    """Recordings tested against each other, story by story, and what that shows."""

    headline: str
    winner: str | None
    """The one that is clearly better than each other. Single learning runs have none."""
    gate: Gate | None
    metric: str
    positive_label: str | None
    leader: str | None
    """The one with the highest score, by however little."""
    baseline: str | None
    margin: float | None
    of_runs: bool
    """Whether a gap may be luck between runs, so that it says nothing about setups."""
    recordings: list[Entry]
    pairs: list[Pair]
    cycles: tuple[int, int] | None
    slice: str | None
    slices: list[SliceDifference] | None
    differences: Differences
    private: list[str]
    """The differences whose values may not leave the catalog."""
    confounds: list[str]
    forced: list[str]
    """What would have been refused."""
    labels_changed: int | None
    """The gold labels that a corrected corpus changed."""
    disagreeing: int | None
    """All the stories on which the final decisions differ, if any were to be listed."""
    disagreements: list[Disagreement]
    read_as: list[str]
    """For each file, which of its columns were taken for what."""
    advice: list[str]
    """What to run next."""

    @property
    def reference(self) -> str:
        """The recording that the others are shown against."""
        return self.baseline or self.leader or min(entry.id for entry in self.recordings)

    def entry(self, id: str) -> Entry:
        return next(entry for entry in self.recordings if entry.id == id)

    def pairs_of(self, id: str) -> list[Pair]:
        """The pairs that hold this recording, each turned so that it is `a`."""
        pairs = []
        for pair in self.pairs:
            if pair.a == id:
                pairs.append(pair)
            elif pair.b == id:
                pairs.append(
                    pair._replace(
                        a=pair.b,
                        b=pair.a,
                        final=turned(pair.final),
                        raw=turned(pair.raw) if pair.raw else None,
                        balanced=turned(pair.balanced) if pair.balanced else None,
                    )
                )
        return pairs

    def detailed(self) -> str:
        """The text that `print` shows, with the tables that it leaves out."""
        return showing.plain_text(self, details=True)

    def __repr__(self) -> str:
        return showing.brief(self, self.headline)

    def __str__(self) -> str:
        return showing.plain_text(self)

    def _repr_markdown_(self) -> str:
        return showing.markdown(self)
