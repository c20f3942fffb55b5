"""Testing arms against each other, over runs and stories together."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from operator import eq, mul

from cyclotron_catalog.analysis.arms.results import Arm, Contrast
from cyclotron_catalog.analysis.arms.scoring import ScoredRun
from cyclotron_catalog.analysis.examination import differing_settings
from cyclotron_catalog.analysis.pairing import Pairing
from cyclotron_catalog.domain.gate import Gate, bounds_gate
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.planning import runs_needed
from cyclotron_catalog.domain.samples import RunTable, SetupGap, run_table, setup_gap
from cyclotron_catalog.domain.statistics import ALPHA, NOT_TESTED, conclusion, holm

TOO_FEW_RUNS = "too few runs to tell"


class ArmTests:
    """The runs of several arms, lined up story by story. `runs` has them by the arm's name."""

    def __init__(
        self, runs: Mapping[str, Sequence[ScoredRun]], pairing: Pairing, metric: Metric
    ) -> None:
        self._runs = runs
        self._pairing = pairing
        self._places = {name: self._scored_by_all(own, metric) for name, own in runs.items()}

    def against(
        self, reference: Arm, others: Sequence[Arm], margin: float | None, *, picked: bool
    ) -> list[Contrast]:
        """Test each of the others against the reference, as one family. `margin` is a fraction.

        A reference that was `picked` for leading could have been any arm, so all the pairs count.
        """
        tests = [self._contrast(arm, reference, margin, len(others)) for arm in others]
        family = math.comb(len(others) + 1, 2) if picked else None
        corrected = []
        for test, p in zip(tests, holm([test.p for test in tests], family), strict=True):
            if p is not None:
                words = conclusion(test.a, test.b, p, test.interval, corrected=True)
                test = test._replace(p_holm=p, conclusion=words)
            if test.is_clear:
                test = test._replace(runs_needed=None, stories_needed=None)
            corrected.append(test)
        return corrected

    def balanced_gap(self, a: str, b: str) -> SetupGap | None:
        """The gap in balanced accuracy: a mean over stories in which each label weighs alike."""
        places = self._shared(a, b)
        gold = [self._pairing.gold[place] for place in places]
        counts = Counter(gold)
        weights = [len(gold) / (len(counts) * counts[label]) for label in gold]
        return setup_gap(self._table(a, places, weights), self._table(b, places, weights))

    def _contrast(self, a: Arm, b: Arm, margin: float | None, tests: int) -> Contrast:
        runs = [*self._runs[a.name], *self._runs[b.name]]
        places = self._shared(a.name, b.name)
        too_few_runs = min(len(a.values), len(b.values)) < 2
        contrast = Contrast(
            a=a.name,
            b=b.name,
            difference=a.mean - b.mean,
            conclusion=TOO_FEW_RUNS if too_few_runs else NOT_TESTED,
            stories=len(places),
            too_few_runs=too_few_runs,
            differences=list(differing_settings([run.setup for run in runs])),
            untested=_obstacle(runs, len(places), too_few_runs),
            gate=None if margin is None else "inconclusive",
        )
        if contrast.untested:
            return contrast
        gap = setup_gap(self._table(a.name, places), self._table(b.name, places))
        if gap is None:
            return contrast._replace(untested="the gap is the same in every run and on every story")
        spread = math.sqrt(((a.sd or 0) ** 2 + (b.sd or 0) ** 2) / 2)
        needed = runs_needed(gap.difference, spread)
        if needed:  # the formula is a lower bound, and as many as these have not settled it
            needed = max(needed, min(len(a.values), len(b.values)) + 1)
        return contrast._replace(
            difference=gap.difference,
            interval=gap.interval(),
            p=gap.p,
            detectable=gap.detectable,
            runs_needed=needed,
            stories_needed=gap.stories_needed,
            gate=None if margin is None else _gate(gap, margin, tests),
        )

    def _scored_by_all(self, runs: Sequence[ScoredRun], metric: Metric) -> set[int]:
        """The places of the stories that count for the metric in every one of these runs."""
        scored = []
        for run in runs:
            gold = self._pairing.lined_up(run.scored, run.scored.gold)
            if metric.name == "recall":
                places = {at for at, label in enumerate(gold) if label == metric.positive_label}
            else:
                places = {at for at, label in enumerate(gold) if label is not None}
            scored.append(places)
        return set.intersection(*scored)

    def _shared(self, a: str, b: str) -> list[int]:
        return sorted(self._places[a] & self._places[b])

    def _table(self, arm: str, places: list[int], weights: Sequence[float] = ()) -> RunTable:
        gold = [self._pairing.gold[place] for place in places]
        rows: list[Sequence[float]] = []
        for run in self._runs[arm]:
            answers = self._pairing.lined_up(run.scored, run.scored.final)
            rights = list(map(eq, gold, map(answers.__getitem__, places)))
            rows.append(list(map(mul, rights, weights)) if weights else rights)
        return run_table(rows)


def reversed_contrast(test: Contrast) -> Contrast:
    """The same test, from the other arm's side."""
    interval = test.interval and (-test.interval[1], -test.interval[0])
    return test._replace(a=test.b, b=test.a, difference=0 - test.difference, interval=interval)


def _obstacle(runs: Sequence[ScoredRun], stories: int, too_few_runs: bool) -> str | None:
    if too_few_runs:
        return "it takes at least two runs of each, and four are better"
    if lacking := [run.id for run in runs if run.scored.selective]:
        return f"some runs lack their labels; `upgrade {' '.join(lacking)} corpus=FILE` gives them"
    if stories < 2:
        return "their runs have too few stories in common"
    return None


def _gate(gap: SetupGap, margin: float, tests: int) -> Gate:
    """Gate one of several tests. One failure fails them all, so failing allows for their number."""
    low, _ = gap.interval(2 * ALPHA)
    _, high = gap.interval(2 * ALPHA / tests)
    return bounds_gate(low, high, margin)
