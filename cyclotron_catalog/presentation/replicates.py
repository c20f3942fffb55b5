"""A table of arms, in words and as a table."""

from collections.abc import Iterator

from cyclotron_catalog.analysis.arms.results import LABEL_METRICS, Arm, Replicates
from cyclotron_catalog.analysis.sentences import p_name
from cyclotron_catalog.domain import numerals as say
from cyclotron_catalog.domain.numerals import MISSING
from cyclotron_catalog.presentation.blocks import Block, Ranking, Table, dollars
from cyclotron_catalog.presentation.comparison import (
    METRICS_DISAGREE,
    WHY_METRICS_DISAGREE,
    other_causes,
    role_of_reference,
)

_HEADINGS = {
    "f1": "F1",
    "ece": "ECE",
    "labels": "labels used",
    "whole_system": "whole system",
    "sd": "SD",
    "above_baseline": "ends 5 above majority",
}


def replicates(result: Replicates) -> Iterator[Block]:
    """The conclusion, what to bear in mind, the table, and how to read it."""
    yield result.headline
    yield from cautions(result)
    yield arms_table(result)
    if remarks := "\n".join(notes(result)):
        yield remarks


def arms_table(result: Replicates) -> Table:
    """A row for each arm, in order of rank."""
    rows = [_row(result, arm) for arm in result.ranked]
    return Ranking("", rows, "arm", optional=["gap's interval"])


def cautions(result: Replicates) -> Iterator[str]:
    """What the reader must know before trusting the figures."""
    return other_causes(result.forced, result.confounds)


def notes(result: Replicates) -> Iterator[str]:
    """How to read the table."""
    if result.differences:
        yield f"The runs differ in {', '.join(result.differences)}."
    if len(result.sets) > 2:
        yield (
            f"Each gap is in points, against {result.reference}. Its interval is for that pair "
            "alone, and Holm's p allows for the number of arms."
        )
    if any(_standing(result, arm) == METRICS_DISAGREE for arm in result.sets):
        yield WHY_METRICS_DISAGREE
    if result.positive_label and any(name in LABEL_METRICS for name in result.columns):
        yield f"Precision, recall and F1 are of the label {result.positive_label}."
    yield from result.notes


def arm_records(result: Replicates) -> Iterator[dict[str, object]]:
    """A flat row for each arm, in order of rank and with raw values."""
    for arm in result.ranked:
        test = arm.contrast
        low, high = arm.interval or (None, None)
        gap_low, gap_high = (test and test.interval) or (None, None)
        record: dict[str, object] = {
            "arm": arm.name,
            "runs": len(arm.values),
            "metric": result.metric,
            "mean": arm.mean,
            "low": low,
            "high": high,
            "lowest": arm.range[0],
            "highest": arm.range[1],
            "sd": arm.sd,
            "median": arm.median,
            "above_baseline": arm.above_baseline.value,
            "difference": test and test.difference,
            "difference_low": gap_low,
            "difference_high": gap_high,
            "p": test and test.p,
            "p_holm": test and test.p_holm,
            "conclusion": _standing(result, arm) if len(result.sets) > 1 else None,
        }
        record.update(arm.columns)
        if "windows" in result.columns:
            record.update(_windows(result, arm))
        yield record


def _row(result: Replicates, arm: Arm) -> dict[str, str]:
    row = {
        "arm": arm.name,
        "runs": str(len(arm.values)),
        "mean": say.percent(arm.mean),
        "95% interval": say.percent_range(arm.interval),
        "range": say.percent_range(arm.range) if len(arm.values) > 1 else MISSING,
    }
    if len(result.sets) > 1:
        test = arm.contrast
        row["gap"] = say.points(test and test.difference)
        row["gap's interval"] = say.point_range(test and test.interval)
        row[p_name(len(result.sets) - 1)] = say.p_value(test and test.p_holm)
        row["conclusion"] = _standing(result, arm)
    for column in result.columns:
        if column == "windows":
            row |= {span: say.percent(mean) for span, mean in _windows(result, arm).items()}
        else:
            row[_HEADINGS.get(column, column)] = _cell(arm, column)
    return row


def _standing(result: Replicates, arm: Arm) -> str:
    """How the arm stands to the reference, or else what the reference is."""
    test = arm.contrast
    if test is None:
        return role_of_reference(result.baseline, result.winner, result.reference)
    if test.gate:
        return test.gate
    if test.balanced:
        return METRICS_DISAGREE
    if test.ahead:
        return "better" if test.ahead == arm.name else "worse"
    return "too few runs" if test.too_few_runs else test.conclusion


def _windows(result: Replicates, arm: Arm) -> dict[str, float | None]:
    """The arm's mean accuracy in each window that any arm has."""
    spans = {(p.first_cycle, p.last_cycle) for other in result.sets for p in other.curve}
    means = {(point.first_cycle, point.last_cycle): point.mean for point in arm.curve}
    return {f"{first}-{last}": means.get((first, last)) for first, last in sorted(spans)}


def _cell(arm: Arm, column: str) -> str:
    if column == "above_baseline":
        return f"{arm.above_baseline.k}/{arm.above_baseline.n}" if arm.above_baseline.n else MISSING
    if column == "median":
        return say.percent(arm.median)
    if column == "sd":
        return MISSING if arm.sd is None else f"{100 * arm.sd:.1f}"
    value = arm.columns[column]
    if column == "dollars":
        return dollars(value, arm.cost_estimated)
    if column in ("ece", "f1"):
        return say.decimal(value)
    if column in ("labels", "slipped", "minutes"):
        return MISSING if value is None else f"{value:,.1f}"
    return say.percent(value)
