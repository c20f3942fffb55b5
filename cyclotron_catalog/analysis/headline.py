"""The one or two sentences that open a comparison. Each gap is told from the leader's side."""

import math

from cyclotron_catalog.analysis.comparison import Comparison, Pair, clearly_ahead, turned
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.numerals import counted, p_value, percent, point_range, points
from cyclotron_catalog.domain.paired import IS_BETTER, SCORED_HIGHER, PairedTest
from cyclotron_catalog.domain.planning import POWER_Z, detectable_gap, stories_needed
from cyclotron_catalog.domain.statistics import Z

_NO_GAP = 0.0005
"""A gap below this is printed as 0.0 points, and is not worth settling."""


def headline(result: Comparison) -> str:
    """Say what the comparison showed."""
    words = _Headline(result)
    if result.gate:
        sentences = words.of_gate()
    elif len(result.recordings) == 2:
        sentences = words.of_two()
    elif result.leader is None:
        sentences = [f"The {words.metric} of these recordings is unknown, so none leads."]
    elif result.baseline:
        sentences = words.against_baseline()
    else:
        sentences = words.of_many()
    if result.slices:
        sentences.append(words.of_slices())
    return " ".join(filter(None, sentences))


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
            return self._contradiction(pair, pair.balanced)
        if pair.selective and self.result.leader is None:
            return [self._of_reviewed_stories(pair), self._about_runs()]
        if pair.ahead == pair.a:
            claim = f"{pair.a} {self.verb} than {pair.b} in {self.metric}"
            return [f"{claim}: {self._scores(pair)} {self._evidence(pair)}.", self._about_runs()]
        unclear = "No clear"
        if pair.final.conclusion == "borderline":
            unclear = "A borderline"
        scores = self._scores(pair, named=True)
        claim = f"{unclear} difference in {self.metric}{self._between()}"
        return [f"{claim}: {scores} {self._evidence(pair)}.", self._power(pair)]

    def of_many(self) -> list[str]:
        behind = sum(pair.ahead == self.leader for pair in self.pairs)
        others = len(self.pairs)
        score = percent(self.result.entry(self.leader).score)
        rival = self._closest([p for p in self.pairs if p.ahead != self.leader] or self.pairs)
        if behind == others:
            claim = f"{self.leader} {self.verb} than each of the other {others} in {self.metric}"
            gap = f"the closest is {rival.b} {self._evidence(rival)}"
            return [f"{claim}, with {score} {self._on(rival)}; {gap}.", self._about_runs()]
        standing = "but is not clearly ahead of any other; the closest is"
        if behind:
            standing = f"clearly ahead of {behind} of the other {others} but not of"
        first = (
            f"No clear winner in {self.metric}: {self.leader} leads with {score} "
            f"{self._on(rival)}, {standing} {rival.b} {self._evidence(rival)}."
        )
        if objectors := [pair for pair in self.pairs if pair.balanced]:
            objector = self._closest(objectors).b
            return [first, f"In balanced accuracy, {objector} is clearly ahead of it."]
        if self.one_setup or self._lucky():
            return [first, self._about_runs()]
        return [first, self._power(rival)]

    def against_baseline(self) -> list[str]:
        baseline = self.result.reference
        pairs = self.result.pairs
        above = sum(pair.ahead == pair.a for pair in pairs)
        below = sum(pair.ahead == baseline for pair in pairs)
        up, down = ("scored higher", "lower") if self.result.of_runs else ("did better", "worse")
        score = percent(self.result.entry(baseline).score)
        first = (
            f"In {self.metric}, {above} of {len(pairs)} clearly {up} than the baseline "
            f"{baseline} ({score}), and {below} {down}."
        )
        if self.one_setup:
            return [first, self._about_runs()]
        rival = self._closest(self.pairs)
        score = percent(self.result.entry(self.leader).score)
        second = f"{self.leader} leads with {score}, against {rival.b} {self._evidence(rival)}"
        if rival.balanced:
            second += ", but is clearly behind it in balanced accuracy"
        return [first, f"{second}."]

    def of_gate(self) -> list[str]:
        (gated,) = self.result.pairs
        margin = f"{self.result.margin:g} {'point' if self.result.margin == 1 else 'points'}"
        worse = f"{margin} worse than {gated.b} in {self.metric}"
        verdict = {
            "pass": f"Pass: {gated.a} is at most {worse}.",
            "fail": f"Fail: {gated.a} is more than {worse}.",
            "inconclusive": f"Inconclusive: {gated.a} may or may not be more than {worse}.",
        }[self.result.gate or "inconclusive"]
        (pair,) = self.pairs
        if pair.untested:
            return [verdict, f"There is no test: {pair.untested}."]
        test = turned(gated.balanced) if gated.balanced else None
        if test and self.result.gate == "inconclusive" and (test.difference or 0) > 0:
            return [
                f"Inconclusive: accuracy hides that {gated.a} does worse on a rarer label.",
                f"In balanced accuracy {gated.b} has {_against(test)} {_interval_and_p(test)}.",
            ]
        return [verdict, f"The scores are {self._scores(pair, named=True)} {self._evidence(pair)}."]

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

    def _contradiction(self, pair: Pair, balanced: PairedTest) -> list[str]:
        lead = f"{pair.a} scored higher in accuracy"
        if clearly_ahead(pair.a, pair.b, pair.final) is None:
            lead = "there is no clear difference in accuracy"
        scores = self._scores(pair, named=True)
        ahead = clearly_ahead(pair.a, pair.b, balanced)
        test = balanced if ahead == pair.a else turned(balanced)
        return [
            f"No winner{self._between()}: {lead}, {scores} {self._evidence(pair)}.",
            f"But {ahead} is clearly ahead in balanced accuracy, which gives each label the same "
            f"weight: {_against(test)} {_interval_and_p(test)}.",
        ]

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

    def _closest(self, pairs: list[Pair]) -> Pair:
        return min(pairs, key=lambda pair: (-(self.result.entry(pair.b).score or 0), pair.b))

    def _known_scores(self) -> str:
        known = [entry for entry in self.result.recordings if entry.score is not None]
        scores = " and ".join(f"{entry.id} has {percent(entry.score)}" for entry in known)
        return f"By itself, {scores}." if known else ""

    def _true_scores(self, pair: Pair) -> tuple[float | None, float | None]:
        """The test's own scores, unless review chose its stories."""
        if pair.selective:
            return self.result.entry(pair.a).score, self.result.entry(pair.b).score
        return pair.final.score_a, pair.final.score_b

    def _scores(self, pair: Pair, *, named: bool = False) -> str:
        a, b = map(percent, self._true_scores(pair))
        scores = f"{pair.a} {a}, {pair.b} {b}" if named else f"{a} against {b}"
        return f"{scores} {self._on(pair)}"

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
        name = "p" if len(self.result.pairs) == 1 else "Holm p"
        if not pair.selective:
            return _interval_and_p(pair.final, name)
        a, b = self._true_scores(pair)
        gap = "" if a is None or b is None else f"{points(a - b)} points; "
        return f"({gap}{name} = {p_value(pair.final.p_holm)} on the {pair.final.scored} reviewed)"

    def _power(self, pair: Pair) -> str:
        """What gap the stories could have shown, and how many would settle the one seen."""
        if pair.selective or pair.untested:
            return self._about_runs()
        detectable, factor = _reach(pair.final, self.result.metric)
        shown = "These stories are too few to show any gap"
        if detectable is not None:
            size = f"{round(detectable * 100, 0 if detectable >= 0.1 else 1):g}"
            shown = f"These stories could have shown a gap of about {size} points"
        is_chance = self.result.entry(pair.a).setup == self.result.entry(pair.b).setup
        if factor is None or is_chance or abs(pair.final.difference or 0) < _NO_GAP:
            return f"{shown}."
        needed = _rounded_up(factor * (pair.shared - pair.left_out))
        about = "about" if len(self.result.pairs) == 1 else "at least"
        return f"{shown}, and it would take {about} {needed:,} to settle the one seen."


def _against(test: PairedTest) -> str:
    return f"{percent(test.score_a)} against {percent(test.score_b)}"


def _interval_and_p(test: PairedTest, name: str = "p") -> str:
    interval = f"95% interval {point_range(test.interval)}"
    return f"({points(test.difference)} points, {interval}, {name} = {p_value(test.p_holm)})"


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
    return detectable if detectable < 1 else None, factor


def _rounded_up(stories: float) -> int:
    """To two significant digits, as the figure is no more exact than that."""
    step = 10 ** max(0, len(str(int(stories))) - 2)
    return int(math.ceil(round(stories, 6) / step) * step)
