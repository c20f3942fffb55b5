"""From arms and their tests to a winner, a gate and a headline."""

from collections.abc import Sequence
from typing import NamedTuple

from cyclotron_catalog.analysis.arms import headline
from cyclotron_catalog.analysis.arms.contrasts import ArmTests, reversed_contrast
from cyclotron_catalog.analysis.arms.results import Arm, Contrast, ReplicatesOptions
from cyclotron_catalog.domain.gate import Gate
from cyclotron_catalog.domain.statistics import ALPHA


class ArmsConclusion(NamedTuple):
    """What a table of arms shows."""

    headline: str
    reference: str
    contrasts: Sequence[Contrast] = ()
    """Each other arm against the reference, in order of rank."""
    winner: str | None = None
    gate: Gate | None = None


def concluded(
    ranked: Sequence[Arm],
    tests: ArmTests,
    baseline: Arm | None,
    metric: str,
    options: ReplicatesOptions,
) -> ArmsConclusion:
    """Test two or more arms against the baseline, or else the leader. `metric` is in words."""
    leader = ranked[0]
    reference = baseline or leader
    others = [arm for arm in ranked if arm is not reference]
    margin = None if options.margin is None else options.margin / 100
    contrasts = tests.against(reference, others, margin, picked=baseline is None)

    leads = _from_the_side_of(leader, contrasts)
    wins = [test for test in leads if test.is_clear and test.difference > 0]
    winner = leader.name if len(wins) == len(others) else None
    if len(ranked) == 2:
        sentences = headline.of_two_arms(leader, ranked[1], leads[0], metric)
    elif baseline:
        sentences = headline.of_a_baseline(baseline, contrasts, metric)
    else:
        sentences = headline.of_a_leader(leader, leads, metric)

    if options.metric is None and (reversal := _reversal(tests, wins, metric)):
        winner = None
        sentences = reversal
    gate = None
    if options.margin is not None:
        gate = _strictest([test.gate for test in contrasts])
        sentences = headline.of_a_gate(gate, contrasts, options.margin, metric)
    return ArmsConclusion(sentences, reference.name, contrasts, winner, gate)


def _from_the_side_of(arm: Arm, contrasts: Sequence[Contrast]) -> list[Contrast]:
    own = [test for test in contrasts if test.a == arm.name]
    return own + [reversed_contrast(test) for test in contrasts if test.b == arm.name]


def _reversal(tests: ArmTests, wins: Sequence[Contrast], metric: str) -> str | None:
    """The headline, if balanced accuracy clearly points against any of these wins."""
    for win in wins:
        gap = tests.balanced_gap(win.a, win.b)
        if gap and gap.difference < 0 and gap.p < ALPHA:
            return headline.of_a_reversal(win, gap.difference, metric)
    return None


def _strictest(gates: Sequence[Gate | None]) -> Gate:
    if "fail" in gates:
        return "fail"
    return "inconclusive" if "inconclusive" in gates else "pass"
