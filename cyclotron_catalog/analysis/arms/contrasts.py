"""Testing arms against each other, over runs and stories together."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from operator import eq, mul

from cyclotron_catalog.analysis.arms.results import Arm, BalancedGap, Contrast
from cyclotron_catalog.analysis.arms.scoring import ScoredRun
from cyclotron_catalog.analysis.examination import differing_settings
from cyclotron_catalog.analysis.pairing import Pairing
from cyclotron_catalog.domain.gate import Gate, bounds_gate
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.paired import SCORED_HIGHER
from cyclotron_catalog.domain.planning import runs_needed
from cyclotron_catalog.domain.samples import RunTable, SetupGap, run_table, setup_gap
from cyclotron_catalog.domain.statistics import ALPHA, NOT_TESTED, conclusion, holm

TOO_FEW_RUNS = "too few runs to tell"


class ArmTests:
    """The runs of several arms, lined up story by story.

    `runs` has them by the arm's name, and `margin` is a fraction. Where the metric was chosen
    `by_default`, balanced accuracy may object to it.
    """

    def __init__(
        self,
        runs: Mapping[str, Sequence[ScoredRun]],
        pairing: Pairing,
        metric: Metric,
        margin: float | None,
        *,
        by_default: bool,
    ) -> None:
        self._runs = runs
        self._pairing = pairing
        self._margin = margin
        self._by_default = by_default
        self._tests = len(runs) - 1
        self._places = {name: self._scored_by_all(own, metric) for name, own in runs.items()}

    def against(self, reference: Arm, others: Sequence[Arm], *, picked: bool) -> list[Contrast]:
        """Test each of the others against the reference, as one family.

        A reference that was `picked` for leading could have been any arm, so all the pairs count.
        """
        tests = [self._contrast(arm, reference) for arm in others]
        family = math.comb(len(self._runs), 2) if picked else None
        corrected = []
        for test, p in zip(tests, holm([test.p for test in tests], family), strict=True):
            if p is not None:
                words = conclusion(test.a, test.b, p, test.interval, corrected=True)
                test = test._replace(p_holm=p, conclusion=words)
            if test.is_clear:
                test = test._replace(runs_needed=None, stories_needed=None)
            if self._by_default and p is not None:
                test = self._contradicted(test)
            corrected.append(test)
        return corrected

    def _contradicted(self, test: Contrast) -> Contrast:
        """Add the test of balanced accuracy, if it clearly points against a lead or fails a gate.

        A setup that never finds a rare label can be the more accurate, and is not the better.
        """
        is_told = test.is_clear or self._tests == 1
        gap = self._balanced_gap(test.a, test.b) if is_told or test.gate == "pass" else None
        if gap is None:
            return test
        balanced = BalancedGap(gap.difference, gap.interval(), gap.p)
        if test.gate == "pass" and self._gate(gap) == "fail":
            test = test._replace(gate="inconclusive", balanced=balanced)
        if is_told and gap.p < ALPHA and gap.difference * test.difference <= 0:
            words = conclusion(
                test.a, test.b, test.p_holm, test.interval, corrected=True, verb=SCORED_HIGHER
            )
            test = test._replace(conclusion=words, balanced=balanced)
        return test

    def _balanced_gap(self, a: str, b: str) -> SetupGap | None:
        """The gap in balanced accuracy: a mean over stories in which each label weighs alike."""
        places = self._shared(a, b)
        gold = [self._pairing.gold[place] for place in places]
        counts = Counter(gold)
        weights = [len(gold) / (len(counts) * counts[label]) for label in gold]
        return setup_gap(self._table(a, places, weights), self._table(b, places, weights))

    def _gate(self, gap: SetupGap) -> Gate | None:
        """Gate one of the tests. One failure fails them all, so failing allows for their number."""
        if self._margin is None:
            return None
        low, _ = gap.interval(2 * ALPHA)
        _, high = gap.interval(2 * ALPHA / self._tests)
        return bounds_gate(low, high, self._margin)

    def _contrast(self, a: Arm, b: Arm) -> Contrast:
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
            gate=None if self._margin is None else "inconclusive",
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
            gate=self._gate(gap),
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


def _obstacle(runs: Sequence[ScoredRun], stories: int, too_few_runs: bool) -> str | None:
    if too_few_runs:
        return "it takes at least two runs of each, and four are better"
    if lacking := [run.id for run in runs if run.scored.selective]:
        return f"some runs lack their labels; `upgrade {' '.join(lacking)} corpus=FILE` gives them"
    if stories < 2:
        return "their runs have too few stories in common"
    return None
