"""The sentences that the headlines of recordings and of arms share, so that both read alike.

`metric` is always in words, and `evidence` is what `gap_evidence` gives.
"""

from collections.abc import Sequence

from cyclotron_catalog.domain.gate import Gate
from cyclotron_catalog.domain.numerals import listed, p_value, percent, point_range, points
from cyclotron_catalog.domain.statistics import Interval


def joined(sentences: Sequence[str]) -> str:
    """A headline of at most two sentences. A third, which opens with no name, joins the second."""
    first, *rest = filter(None, sentences)
    if len(rest) < 2:
        return " ".join([first, *rest])
    second, third = rest
    return f"{first} {second.removesuffix('.')}; {third[0].lower()}{third[1:]}"


def p_name(tests: int) -> str:
    """What the p-value of one of so many tests is called."""
    return "Holm p" if tests > 1 else "p"


def gap_evidence(
    difference: float | None, interval: Interval | None, p: float | None, tests: int = 1
) -> str:
    """A gap and how sure it is, in brackets. `p` is corrected for the number of `tests`."""
    return (
        f"({points(difference)} points, 95% interval {point_range(interval)}, "
        f"{p_name(tests)} = {p_value(p)})"
    )


def two_scores(a: str, b: str, scores: Sequence[float | None], *, named: bool) -> str:
    """The scores of a and b. They need no names where the sentence has just given them."""
    of_a, of_b = map(percent, scores)
    return f"{a} {of_a}, {b} {of_b}" if named else f"{of_a} against {of_b}"


def could_have_shown(data: str, detectable: float | None) -> str:
    """Say what gap the `data`, such as stories, could have shown. There is no full stop."""
    if detectable is None or detectable >= 1:
        return f"These {data} are too few to show any gap"
    size = round(detectable * 100, 0 if detectable >= 0.1 else 1)
    return f"These {data} could have shown a gap of about {size:g} points"


def of_a_leader(
    leader: str,
    metric: str,
    score: str,
    *,
    verb: str,
    beaten: int,
    others: int,
    rival: str,
    evidence: str,
    tied: bool,
) -> str:
    """Say how many others the leader has clearly beaten. `rival` is the closest of the rest."""
    if beaten == others:
        claim = f"{leader} {verb} than each of the other {others} in {metric}"
        return f"{claim}, with {score}; the closest is {rival} {evidence}."
    standing = "but is not clearly ahead of any other; the closest is"
    if beaten:
        standing = f"clearly ahead of {beaten} of the other {others} but not of"
    claim = f"No clear winner in {metric}: {leader} {_leads(tied)} with {score}"
    return f"{claim}, {standing} {rival} {evidence}."


def of_a_baseline(
    baseline: str,
    metric: str,
    score: float | None,
    *,
    above: Sequence[str],
    below: Sequence[str],
    of_runs: bool = False,
) -> str:
    """Name those that are clearly above the baseline, and those clearly below it."""
    higher = "scored higher" if of_runs else f"{_is(above)} better"
    lower = "scored lower" if of_runs else f"{_is(below)} worse"
    claim = "None clearly scored higher" if of_runs else "None is clearly better"
    if above:
        claim = f"{listed(above)} {higher}"
    sentence = f"{claim} than the baseline {baseline} ({percent(score)}) in {metric}"
    return f"{sentence}; {listed(below)} {lower}." if below else f"{sentence}."


def of_the_lead(
    leader: str, score: float | None, rival: str, evidence: str, *, tied: bool, contradicted: bool
) -> str:
    """Say who leads a comparison with a baseline, and by how much."""
    sentence = f"{leader} {_leads(tied)} with {percent(score)}, against {rival} {evidence}"
    if contradicted:
        sentence += ", but is clearly behind it in balanced accuracy"
    return f"{sentence}."


def of_a_contradiction(higher: str | None, metric: str, scores: str, between: str = "") -> str:
    """Say that there is no winner, though one may clearly have scored `higher`."""
    lead = f"{higher} scored higher" if higher else "there is no clear difference"
    return f"No winner{between}: {lead} in {metric}, {scores}."


def of_an_objection(ahead: str, evidence: str, scores: str = "") -> str:
    """Say whom balanced accuracy favours, against the default metric."""
    claim = f"{ahead} is clearly ahead in balanced accuracy, which gives each label the same weight"
    return f"{claim}: {scores} {evidence}." if scores else f"{claim} {evidence}."


def of_a_gate(gate: Gate, names: Sequence[str], baseline: str, margin: float, metric: str) -> str:
    """Say whether those named are within `margin` points of the baseline."""
    claim = {
        "pass": f"{_is(names)} at most",
        "fail": f"{_is(names)} more than",
        "inconclusive": "may or may not be more than",
    }[gate]
    worse = f"{margin:g} {'point' if margin == 1 else 'points'} worse than {baseline}"
    return f"{gate.capitalize()}: {listed(names)} {claim} {worse} in {metric}."


def of_a_hidden_loss(name: str) -> str:
    """Say that balanced accuracy keeps a gate from passing."""
    return f"Inconclusive: accuracy hides that {name} does worse on a rarer label."


def _leads(tied: bool) -> str:
    return "shares the lead" if tied else "leads"


def _is(names: Sequence[str]) -> str:
    return "is" if len(names) == 1 else "are"
