"""The one or two sentences that open a comparison. Each gap is told from the leader's side."""

import math

from cyclotron_catalog.analysis import sentences
from cyclotron_catalog.analysis.comparison import Comparison, Pair, clearly_ahead, turned
from cyclotron_catalog.domain.gate import Gate
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.numerals import counted, p_value, percent, points
from cyclotron_catalog.domain.paired import IS_BETTER, SCORED_HIGHER, PairedTest
from cyclotron_catalog.domain.planning import POWER_Z, detectable_gap, stories_needed
from cyclotron_catalog.domain.statistics import Z

_NO_GAP = 0.0005
"""A gap below this is printed as 0.0 points, and is not worth settling."""


def headline(result: Comparison) -> str:
    """Say what the comparison showed."""
    words = _Headline(result)
    if result.gate and result.margin is not None:
        said = words.of_gate(result.gate, result.margin)
    elif len(result.recordings) == 2:
        said = words.of_two()
    elif result.leader is None:
        said = [f"The {words.metric} of these recordings is unknown, so none leads."]
    elif result.baseline:
        said = words.against_baseline()
    else:
        said = words.of_many()
    if result.slices:
        said.append(words.of_slices())
    return sentences.joined(said)


class _Headline:
    """The sentences that can be said of one comparison."""

    def __init__(self, result: Comparison) -> None:
        self.result = result
        self.one_setup = len({entry.setup for entry in result.recordings}) == 1
        self.metric = Metric(result.metric, result.positive_label).title
        self.verb = SCORED_HIGHER if result.of_runs else IS_BETTER
        self.leader = result.leader or result.reference
        self.pairs = result.pairs_of(self.leader)

    def of_two(self) -> list[str]:
        (pair,) = self.pairs
        if pair.untested:
            return [f"No test of {self.metric}: {pair.untested}.", self._known_scores()]
        if pair.balanced:
            higher = clearly_ahead(pair.a, pair.b, pair.final)
            scores = self._scores(pair)
            first = sentences.of_a_contradiction(higher, self.metric, scores, self._between())
            return [first, _objection(pair, pair.balanced)]
        if pair.selective and self.result.leader is None:
            return [self._of_reviewed_stories(pair), self._about_runs()]
        if pair.ahead == pair.a:
            claim = f"{pair.a} {self.verb} than {pair.b} in {self.metric}"
            return [f"{claim}: {self._scores(pair, named=False)}.", self._about_runs()]
        unclear = "A borderline" if pair.final.conclusion == "borderline" else "No clear"
        claim = f"{unclear} difference in {self.metric}{self._between()}"
        return [f"{claim}: {self._scores(pair)}.", self._power(pair)]

    def of_many(self) -> list[str]:
        unbeaten = [pair for pair in self.pairs if pair.ahead != self.leader]
        rival = self._closest(unbeaten or self.pairs)
        first = sentences.of_a_leader(
            self.leader,
            self.metric,
            f"{percent(self.result.entry(self.leader).score)} {self._on(rival)}",
            verb=self.verb,
            beaten=len(self.pairs) - len(unbeaten),
            others=len(self.pairs),
            rival=rival.b,
            evidence=self._evidence(rival),
            tied=self._is_tied(),
        )
        objection = self._closest([pair for pair in unbeaten if pair.balanced] or self.pairs)
        if objection.balanced:
            return [first, _objection(objection, objection.balanced)]
        if not unbeaten or self.one_setup or self._lucky():
            return [first, self._about_runs()]
        return [first, self._power(rival)]

    def against_baseline(self) -> list[str]:
        baseline = self.result.reference
        pairs = sorted(self.result.pairs_of(baseline), key=self._nearness)
        first = sentences.of_a_baseline(
            baseline,
            self.metric,
            self.result.entry(baseline).score,
            above=[pair.b for pair in pairs if pair.ahead == pair.b],
            below=[pair.b for pair in pairs if pair.ahead == baseline],
            of_runs=self.result.of_runs,
        )
        if self.one_setup:
            return [first, self._about_runs()]
        rival = self._closest(self.pairs)
        second = sentences.of_the_lead(
            self.leader,
            self.result.entry(self.leader).score,
            rival.b,
            self._evidence(rival),
            tied=self._is_tied(),
            contradicted=rival.balanced is not None,
        )
        return [first, second]

    def of_gate(self, gate: Gate, margin: float) -> list[str]:
        (gated,) = self.result.pairs
        balanced = gated.balanced
        if gate == "inconclusive" and balanced and (balanced.difference or 0) < 0:
            return [sentences.of_a_hidden_loss(gated.a), _objection(gated, balanced)]
        first = sentences.of_a_gate(gate, [gated.a], gated.b, margin, self.metric)
        (pair,) = self.pairs
        if pair.untested:
            return [first, f"There is no test: {pair.untested}."]
        return [first, f"The scores are {self._scores(pair)}."]

    def of_slices(self) -> str:
        slices = self.result.slices or []
        clear = [part for part in slices if part.conclusion.endswith(self.verb)]
        field = self.result.slice
        if not clear:
            return f"No slice by {field} shows a clear difference."
        part = min(clear, key=lambda part: part.p or 0)
        values = len({part.value for part in slices})
        clear_values = len({part.value for part in clear})
        return (
            f"The gap is clear in {clear_values} of {counted(values, 'slice')} by {field}, "
            f"most surely {part.value or '(blank)'}, where {part.conclusion} "
            f"({points(abs(part.difference or 0))} points)."
        )

    def _of_reviewed_stories(self, pair: Pair) -> str:
        claim = f"{pair.ahead} {self.verb}" if pair.ahead else "No clear difference"
        stories = counted(pair.final.scored, "story", "stories")
        return f"{claim} in accuracy on the {stories} reviewed (p = {p_value(pair.final.p)})."

    def _between(self) -> str:
        return " between two runs of one setup" if self.one_setup else ""

    def _about_runs(self) -> str:
        if self.one_setup:
            return "These are runs of one setup, so the gap is luck between runs."
        if self._lucky():
            best = min(entry.id for entry in self.result.recordings if entry.rank == 1)
            mean = percent(self.result.entry(best).setup_score)
            return f"But over its runs, the setup of {best} has the highest mean, {mean}."
        if self.result.of_runs:
            return "That compares these runs, and not the setups that made them."
        return ""

    def _lucky(self) -> bool:
        """Whether the leader's setup is not the first by its mean."""
        return len(self.pairs) > 1 and self.result.entry(self.leader).rank not in (1, None)

    def _is_tied(self) -> bool:
        scores = [entry.score for entry in self.result.recordings]
        return scores.count(self.result.entry(self.leader).score) > 1

    def _closest(self, pairs: list[Pair]) -> Pair:
        return min(pairs, key=self._nearness)

    def _nearness(self, pair: Pair) -> tuple[float, str]:
        """A key that puts the pair whose `b` scored highest first."""
        return -(self.result.entry(pair.b).score or 0), pair.b

    def _known_scores(self) -> str:
        known = [entry for entry in self.result.recordings if entry.score is not None]
        scores = " and ".join(f"{entry.id} has {percent(entry.score)}" for entry in known)
        return f"By itself, {scores}." if known else ""

    def _true_scores(self, pair: Pair) -> tuple[float | None, float | None]:
        """The test's own scores, unless review chose its stories."""
        if pair.selective:
            return self.result.entry(pair.a).score, self.result.entry(pair.b).score
        return pair.final.score_a, pair.final.score_b

    def _scores(self, pair: Pair, *, named: bool = True) -> str:
        scores = sentences.two_scores(pair.a, pair.b, self._true_scores(pair), named=named)
        return f"{scores} {self._on(pair)} {self._evidence(pair)}"

    def _on(self, pair: Pair) -> str:
        if pair.selective:
            return f"on {counted(pair.shared, 'story', 'stories')}"
        stories = counted(pair.final.scored, "story", "stories")
        if self.result.metric == "recall":
            return f"on the {stories} with that label"
        return f"on {stories}"

    def _evidence(self, pair: Pair) -> str:
        if pair.untested:
            return f"(not tested, as {pair.untested})"
        test = pair.final
        tests = len(self.result.pairs)
        if not pair.selective:
            return sentences.gap_evidence(test.difference, test.interval, test.p_holm, tests)
        a, b = self._true_scores(pair)
        gap = "" if a is None or b is None else f"{points(a - b)} points; "
        p = f"{sentences.p_name(tests)} = {p_value(test.p_holm)}"
        return f"({gap}{p} on the {test.scored} reviewed)"

    def _power(self, pair: Pair) -> str:
        """What gap the stories could have shown, and how many would settle the one seen."""
        if pair.selective or pair.untested:
            return self._about_runs()
        detectable, factor = _reach(pair.final, self.result.metric)
        shown = sentences.could_have_shown("stories", detectable)
        is_chance = self.result.entry(pair.a).setup == self.result.entry(pair.b).setup
        if factor is None or is_chance or abs(pair.final.difference or 0) < _NO_GAP:
            return f"{shown}."
        needed = _rounded_up(factor * (pair.shared - pair.left_out))
        about = "about" if len(self.result.pairs) == 1 else "at least"
        return f"{shown}, and it would take {about} {needed:,} to settle the one seen."


def _objection(pair: Pair, balanced: PairedTest) -> str:
    """Say whom the pair's balanced accuracy favours."""
    ahead = pair.a
    if (balanced.difference or 0) < 0:
        ahead = pair.b
        balanced = turned(balanced)
    evidence = sentences.gap_evidence(balanced.difference, balanced.interval, balanced.p)
    scores = f"{percent(balanced.score_a)} against {percent(balanced.score_b)}"
    return sentences.of_an_objection(ahead, evidence, scores)


def _reach(test: PairedTest, metric: str) -> tuple[float | None, float | None]:
    """The smallest gap that the test could show, and how many times the stories its own needs."""
    gap = abs(test.difference or 0)
    if metric in ("accuracy", "recall"):
        discordant = (test.only_a + test.only_b) / test.scored
        needed = stories_needed(gap, discordant)
        return detectable_gap(test.scored, discordant), needed / test.scored if needed else None
    low, high = test.interval or (-1, 1)
    detectable = (Z + POWER_Z) * (high - low) / (2 * Z)
    factor = (detectable / gap) ** 2 if gap else None
    return detectable, factor


def _rounded_up(stories: float) -> int:
    """To two significant digits, as the figure is no more exact than that."""
    step = 10 ** max(0, len(str(int(stories))) - 2)
    return int(math.ceil(round(stories, 6) / step) * step)
