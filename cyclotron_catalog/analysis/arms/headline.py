"""The conclusion of a table of arms, in one or two sentences."""

from collections.abc import Sequence

from cyclotron_catalog.analysis.arms.results import Arm, Contrast
from cyclotron_catalog.domain.numerals import p_value, percent, percent_range, point_range, points

_MOST_NAMED = 3


def of_one_arm(arm: Arm, metric: str) -> str:
    """Sum up a lone arm. `metric` is in words."""
    if len(arm.values) == 1:
        return f"{arm.name} has one run, with {metric} of {percent(arm.mean)}."
    spread = f"from {percent(arm.range[0])} to {percent(arm.range[1])}"
    if arm.interval:
        spread += f"; 95% interval of the mean {percent_range(arm.interval)}"
    return f"{arm.name} averages {percent(arm.mean)} in {metric} over {_runs(arm)} ({spread})."


def of_two_arms(leader: Arm, other: Arm, test: Contrast, metric: str) -> str:
    """Say whether the leader is better. `test` is from the leader's side."""
    means = f"{leader.name} {percent(leader.mean)}, {other.name} {percent(other.mean)}"
    if test.untested:
        opening = "Too few runs to tell" if test.too_few_runs else "Not tested"
        gap = f"{points(test.difference)} points"
        return f"{opening}: {means} in {metric} ({gap}). There is no test, as {test.untested}."
    basis = f"{len(leader.values)} and {_runs(other)} on {test.stories:,} stories"
    if test.is_clear:
        return f"{_better(test)} is better in {metric}: {means}, over {basis} ({_gap(test)})."
    return f"No clear difference in {metric}: {means}, over {basis} ({_gap(test)}). {_reach(test)}"


def of_a_leader(leader: Arm, tests: Sequence[Contrast], metric: str) -> str:
    """Say which arms the leader beats. `tests` are from its side, the closest rival first."""
    standing = f"{percent(leader.mean)} in {metric}, over {_runs(leader)}"
    rivals = [test for test in tests if not (test.is_clear and test.difference > 0)]
    if not rivals:
        closest = tests[0]
        return (
            f"{leader.name} is the best of {len(tests) + 1} arms, with {standing}. "
            f"It is clearly ahead even of the next, {closest.b} ({_gap(closest)})."
        )
    closest = rivals[0]
    opening = (
        f"No clear winner among {len(tests) + 1} arms: {leader.name} leads with {standing}, "
        f"but cannot be told from {_listed([test.b for test in rivals])}"
    )
    if closest.untested:
        return f"{opening}. There is no test against {closest.b}, as {closest.untested}."
    return f"{opening} ({_gap_of(closest, closest.b, len(rivals))}). {_reach(closest)}"


def of_a_baseline(baseline: Arm, tests: Sequence[Contrast], metric: str) -> str:
    """Say which arms differ from the baseline. `tests` are against it, the best arm first."""
    better = [test.a for test in tests if test.is_clear and test.difference > 0]
    worse = [test.a for test in tests if test.is_clear and test.difference < 0]
    found = f"None of {len(tests)} arms is clearly better"
    if better:
        found = f"{_listed(better)} {_is(better)} better"
    sentence = f"{found} than {baseline.name} ({percent(baseline.mean)}) in {metric}"
    if worse:
        sentence += f"; {_listed(worse)} {_is(worse)} worse"
    return f"{sentence}. For the best of them, {tests[0].a}, the gap is {_gap(tests[0])}."


def of_a_gate(gate: str, tests: Sequence[Contrast], margin: float, metric: str) -> str:
    """Say whether the arms are within `margin` points of the baseline that `tests` are against."""
    deciding = [test for test in tests if test.gate == gate]
    names = [test.a for test in deciding]
    subject = f"{_listed(names)} {_is(names)}"
    gap = f"{margin:g} points worse than {tests[0].b} in {metric}"
    worst = min(deciding, key=lambda test: test.difference)
    evidence = f"({_gap_of(worst, worst.a, len(deciding))})"
    if gate == "pass":
        return f"Pass: {subject} at most {gap} {evidence}."
    if gate == "fail":
        return f"Fail: {subject} more than {gap} {evidence}."
    reason = f" There is no test, as {worst.untested}." if worst.untested else ""
    return (
        f"Inconclusive: these runs cannot show whether {subject} at most {gap} {evidence}.{reason}"
    )


def of_a_reversal(test: Contrast, balanced_difference: float, metric: str) -> str:
    """Say that balanced accuracy points against the metric. `test` is from the leader's side."""
    return (
        f"No winner: {test.a} is ahead of {test.b} in {metric} ({_gap(test)}), but clearly "
        f"behind in balanced accuracy ({points(balanced_difference)} points). "
        "Its lead comes from the commoner label, at the cost of the rarer."
    )


def _better(test: Contrast) -> str:
    return test.a if test.difference > 0 else test.b


def _gap(test: Contrast) -> str:
    gap = f"{points(test.difference)} points"
    if test.interval is None:
        return gap
    p_name = "p" if test.p_holm == test.p else "corrected p"
    return f"{gap}, 95% interval {point_range(test.interval)}, {p_name} = {p_value(test.p_holm)}"


def _gap_of(test: Contrast, name: str, arms_named: int) -> str:
    """A test's gap, saying whose it is where the sentence names several arms."""
    return _gap(test) if arms_named == 1 else f"{name}: {_gap(test)}"


def _reach(test: Contrast) -> str:
    """What these runs could have shown, and what it would take to settle the gap seen."""
    shown = f"These runs could have shown a gap of about {100 * (test.detectable or 0):.0f} points"
    if test.runs_needed is None:
        return f"{shown}."
    needs = f"at least {test.runs_needed:,} runs of each"
    if test.stories_needed:
        needs += f" on at least {test.stories_needed:,} stories"
    return f"{shown}; settling the one seen would take {needs}."


def _runs(arm: Arm) -> str:
    return "one run" if len(arm.values) == 1 else f"{len(arm.values)} runs"


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        return f"{', '.join(names[: _MOST_NAMED - 1])} and {len(names) - _MOST_NAMED + 1} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _is(names: Sequence[str]) -> str:
    return "is" if len(names) == 1 else "are"
