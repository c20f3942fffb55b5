"""The one or two sentences that open a table of arms. Each gap is told from the leader's side."""

import math

from cyclotron_catalog.analysis import sentences
from cyclotron_catalog.analysis.arms.results import BalancedGap, Contrast, Replicates
from cyclotron_catalog.domain.gate import Gate
from cyclotron_catalog.domain.numerals import counted, percent, percent_range, points
from cyclotron_catalog.domain.paired import IS_BETTER


def arms_headline(result: Replicates) -> str:
    """Say what the table of arms showed."""
    words = _ArmsHeadline(result)
    if result.gate and result.margin is not None:
        return sentences.joined(words.of_gate(result.gate, result.margin))
    if len(result.sets) == 1:
        return words.of_one()
    if len(result.sets) == 2:
        return sentences.joined(words.of_two())
    return sentences.joined(words.against_baseline() if result.baseline else words.of_many())


class _ArmsHeadline:
    """The sentences that can be said of one table of arms."""

    def __init__(self, result: Replicates) -> None:
        self.result = result
        self.arms = {arm.name: arm for arm in result.sets}
        self.leader = result.ranked[0]
        self.tests = [arm.contrast for arm in result.ranked if arm.contrast]
        self.leads = [
            test if test.a == self.leader.name else test.turned()
            for test in self.tests
            if self.leader.name in (test.a, test.b)
        ]
        self.metric = result.metric_title
        if result.cycles:
            self.metric += f" on cycles {result.cycles[0]} to {result.cycles[1]}"

    def of_one(self) -> str:
        arm = self.leader
        if len(arm.values) == 1:
            return f"{arm.name} has one run, with {percent(arm.mean)} in {self.metric}."
        spread = f"from {percent(arm.range[0])} to {percent(arm.range[1])}"
        if arm.interval:
            spread += f"; 95% interval of the mean {percent_range(arm.interval)}"
        mean = f"{percent(arm.mean)} in {self.metric}"
        return f"{arm.name} averages {mean} over {len(arm.values)} runs ({spread})."

    def of_two(self) -> list[str]:
        test = _from_the_higher_side(self.leads[0])
        scores = self._scores(test)
        if test.untested:
            opening = "Too few runs to tell" if test.too_few_runs else "Not tested"
            return [f"{opening} in {self.metric}: {scores}.", _why_untested(test)]
        if test.balanced:
            higher = test.a if test.is_clear else None
            first = sentences.of_a_contradiction(higher, self.metric, scores)
            return [first, _objection(test, test.balanced)]
        if test.is_clear:
            claim = f"{test.a} {IS_BETTER} than {test.b} in {self.metric}"
            return [f"{claim}: {self._scores(test, named=False)}."]
        return [f"No clear difference in {self.metric}: {scores}.", _reach(test)]

    def of_many(self) -> list[str]:
        unbeaten = [test for test in self.leads if test.ahead != test.a]
        rival = (unbeaten or self.leads)[0]
        first = sentences.of_a_leader(
            self.leader.name,
            self.metric,
            f"{percent(self.leader.mean)} over {counted(len(self.leader.values), 'run')}",
            verb=IS_BETTER,
            beaten=len(self.leads) - len(unbeaten),
            others=len(self.leads),
            rival=rival.b,
            evidence=self._evidence(rival),
            tied=self._is_tied(),
        )
        for test in unbeaten:
            if test.balanced:
                return [first, _objection(test, test.balanced)]
        if rival.untested:
            return [first, _why_untested(rival)]
        return [first] if rival.is_clear else [first, _reach(rival)]

    def against_baseline(self) -> list[str]:
        baseline = self.arms[self.result.reference]
        first = sentences.of_a_baseline(
            baseline.name,
            self.metric,
            baseline.mean,
            above=[test.a for test in self.tests if test.ahead == test.a],
            below=[test.a for test in self.tests if test.ahead == test.b],
        )
        rival = self.leads[0]
        second = sentences.of_the_lead(
            rival.a,
            self.leader.mean,
            rival.b,
            self._evidence(rival),
            tied=self._is_tied(),
            contradicted=rival.balanced is not None,
        )
        return [first, second]

    def of_gate(self, gate: Gate, margin: float) -> list[str]:
        deciding = [test for test in self.tests if test.gate == gate]
        for test in deciding:
            if gate == "inconclusive" and test.balanced and test.balanced.difference < 0:
                return [sentences.of_a_hidden_loss(test.a), _objection(test, test.balanced)]
        names = [test.a for test in deciding]
        first = sentences.of_a_gate(gate, names, self.result.reference, margin, self.metric)
        worst = min(deciding, key=lambda test: test.difference)
        if worst.untested:
            return [first, _why_untested(worst)]
        return [first, f"The scores are {self._scores(_from_the_higher_side(worst))}."]

    def _is_tied(self) -> bool:
        return math.isclose(self.leader.mean, self.result.ranked[1].mean)

    def _scores(self, test: Contrast, *, named: bool = True) -> str:
        a = self.arms[test.a]
        b = self.arms[test.b]
        basis = f"{len(a.values)} and {len(b.values)} runs"
        if len(a.values) == len(b.values):
            basis = f"{counted(len(a.values), 'run')} of each"
        if not test.untested:
            basis += f" on {test.stories:,} stories"
        means = sentences.two_scores(a.name, b.name, (a.mean, b.mean), named=named)
        return f"{means}, over {basis} {self._evidence(test)}"

    def _evidence(self, test: Contrast) -> str:
        if test.untested:
            return f"({points(test.difference)} points)"
        return sentences.gap_evidence(test.difference, test.interval, test.p_holm, len(self.tests))


def _from_the_higher_side(test: Contrast) -> Contrast:
    return test.turned() if test.difference < 0 else test


def _why_untested(test: Contrast) -> str:
    return f"There is no test: {test.untested}."


def _objection(test: Contrast, balanced: BalancedGap) -> str:
    """Say whom the test's balanced accuracy favours."""
    if balanced.difference < 0:
        return _objection(test.turned(), balanced.turned())
    return sentences.of_an_objection(test.a, sentences.gap_evidence(*balanced))


def _reach(test: Contrast) -> str:
    """What these runs could have shown, and what it would take to settle the gap seen."""
    shown = sentences.could_have_shown("runs", test.detectable)
    if test.runs_needed is None:
        return f"{shown}."
    needs = f"at least {test.runs_needed:,} runs of each"
    if test.stories_needed:
        needs += f" on at least {test.stories_needed:,} stories"
    return f"{shown}, and it would take {needs} to settle the one seen."
