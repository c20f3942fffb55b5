"""Testing pairs of subjects on the stories that both decided, and gating one against another."""

from collections.abc import Sequence
from itertools import combinations

from cyclotron_catalog.analysis.comparison import Pair, clearly_ahead
from cyclotron_catalog.analysis.pairing import UNDECIDED, Pairing
from cyclotron_catalog.analysis.subject import Subject
from cyclotron_catalog.domain.gate import Gate, bounds_gate, tango_gate
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.paired import (
    SCORED_HIGHER,
    PairedTest,
    Triples,
    corrected,
    paired_difference,
)
from cyclotron_catalog.domain.statistics import NOT_TESTED, ONE_SIDED_Z, conclusion
from cyclotron_catalog.domain.tally import LabelColumn, tally

_BALANCED = Metric("balanced_accuracy")


class Contestant:
    """A subject's columns, lined up with the others'."""

    def __init__(self, subject: Subject, pairing: Pairing) -> None:
        self.id = subject.id
        self.stories = subject.stories
        self.policy = subject.setup.summary["review_policy"]
        self.selective = subject.selective
        gold = pairing.lined_up(subject, subject.gold) if self.selective else pairing.gold
        self.gold = LabelColumn(gold)
        self.final = LabelColumn(pairing.lined_up(subject, subject.final, UNDECIDED))
        self.raw = LabelColumn(pairing.lined_up(subject, subject.raw)) if subject.raw else None


class Contest:
    """The stories that two contestants share, counted by gold label and by both their answers."""

    def __init__(self, a: Contestant, b: Contestant) -> None:
        self.a = a
        self.b = b
        self.names = (a.id, b.id)
        gold = a.gold
        if a.selective or b.selective:
            known = zip(a.gold.labels, b.gold.labels, strict=True)
            gold = LabelColumn([own or other for own, other in known])
        counts = tally(gold, a.final, b.final)
        self.final: Triples = {key: n for key, n in counts.items() if UNDECIDED not in key}
        self.raw: Triples = {}
        if a.raw and b.raw:
            counts = tally(gold, a.raw, b.raw)
            self.raw = {key: n for key, n in counts.items() if None not in key[1:]}

    def pair(self, metric: Metric) -> Pair:
        """The uncorrected tests of the final decisions and of the raw answers."""
        shared = sum(self.final.values())
        left_out = shared - sum(_scored(self.final).values())
        selective = left_out > 0 and (self.a.selective or self.b.selective)
        bias = self._bias(metric) if selective else None
        final = self._test(self.final, metric, biased=bias is not None)
        return Pair(
            a=self.a.id,
            b=self.b.id,
            shared=shared,
            unshared=self.a.stories + self.b.stories - 2 * shared,
            left_out=left_out,
            untested=bias or self._undefined(final, metric, shared - left_out),
            final=final,
            raw=self._test(self.raw, metric, biased=bias is not None) if self.raw else None,
            selective=selective,
        )

    def contradicted(self, pair: Pair) -> Pair:
        """Add the test of balanced accuracy, if it clearly points against that of accuracy.

        A model that never finds a rare label can be the more accurate, and is not the better.
        """
        if pair.selective or pair.final.difference is None:
            return pair
        balanced = self._balanced()
        clear = clearly_ahead(*self.names, balanced) is not None
        if not clear or (balanced.difference or 0) * pair.final.difference > 0:
            return pair
        final = pair.final
        if clearly_ahead(*self.names, final):
            concluded = conclusion(*self.names, final.p_holm, final.interval, verb=SCORED_HIGHER)
            final = final._replace(conclusion=concluded)
        return pair._replace(final=final, balanced=balanced)

    def gated(
        self, pair: Pair, metric: Metric, margin: float, by_default: bool
    ) -> tuple[Pair, Gate]:
        """Gate the pair. By default, what fails on balanced accuracy does not pass on accuracy."""
        gate = self._gate(metric, margin)
        if by_default and gate == "pass" and self._gate(_BALANCED, margin) == "fail":
            return pair._replace(balanced=self._balanced()), "inconclusive"
        return pair, gate

    def _gate(self, metric: Metric, margin: float) -> Gate:
        """Whether a is worse than b by at most the margin, which is a fraction."""
        test = paired_difference(self.names, _scored(self.final), metric, z=ONE_SIDED_Z)
        if test.interval is None:
            return "inconclusive"
        if metric.name == "accuracy":
            return tango_gate(test.only_a, test.only_b, test.scored, margin)
        return bounds_gate(*test.interval, margin)

    def _balanced(self) -> PairedTest:
        return paired_difference(self.names, _scored(self.final), _BALANCED, verb=SCORED_HIGHER)

    def _test(self, triples: Triples, metric: Metric, *, biased: bool) -> PairedTest:
        scored = _scored(triples)
        test = paired_difference(self.names, scored, metric)
        if len(scored) < len(triples):
            test = test._replace(differ=sum(n for (_, a, b), n in triples.items() if a != b))
            if self.a.selective or self.b.selective:
                test = test._replace(score_a=None, score_b=None)
        if biased:
            return test._replace(
                difference=None, interval=None, p=None, p_holm=None, conclusion=NOT_TESTED
            )
        return test

    def _bias(self, metric: Metric) -> str | None:
        """Why the stories that were chosen for review cannot be tested, if they cannot."""
        if self.a.policy != self.b.policy:
            return "the review policies differ, so the stories with a known label favour one side"
        if metric.name != "accuracy":
            return f"the stories chosen for review give a biased {metric.title}"
        return None

    def _undefined(self, test: PairedTest, metric: Metric, scored: int) -> str | None:
        if test.p is not None:
            return None
        if not scored:
            return "no story that both decided has a known label"
        if metric.name == "precision" and None in (test.score_a, test.score_b):
            silent = self.a.id if test.score_a is None else self.b.id
            return f"{silent} never answers {metric.positive_label}, so it has no precision"
        return f"no story that both decided has the gold label {metric.positive_label}"


def matchups(
    contestants: Sequence[Contestant], baseline: str | None
) -> list[tuple[Contestant, Contestant]]:
    """Each contestant with the baseline, or else every pair."""
    if baseline is None:
        return list(combinations(contestants, 2))
    reference = next(one for one in contestants if one.id == baseline)
    return [(one, reference) for one in contestants if one is not reference]


def tested_pairs(
    contests: Sequence[Contest], metric: Metric, verb: str, *, by_default: bool
) -> list[Pair]:
    """Test each contest, with the final and the raw tests corrected as a family each.

    Without a baseline the family is every pair, so it allows for a leader picked afterwards.
    """
    pairs = [contest.pair(metric) for contest in contests]
    names = [contest.names for contest in contests]
    finals = corrected(names, [pair.final for pair in pairs], verb=verb)
    raws = corrected(names, [pair.raw for pair in pairs], verb=verb)
    results = []
    for contest, pair, final, raw in zip(contests, pairs, finals, raws, strict=True):
        pair = pair._replace(final=final or pair.final, raw=raw)
        if by_default and (pair.ahead or len(pairs) == 1):
            pair = contest.contradicted(pair)
        results.append(pair)
    return results


def _scored(triples: Triples) -> Triples:
    return {key: n for key, n in triples.items() if key[0] is not None}
