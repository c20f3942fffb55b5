"""A table of arms, in words and as a table."""

from collections.abc import Iterator

from cyclotron_catalog.analysis.arms.results import Arm, Replicates
from cyclotron_catalog.domain import numerals as say
from cyclotron_catalog.domain.numerals import MISSING
from cyclotron_catalog.presentation.blocks import Block, Table, dollars

_HEADINGS = {
    "f1": "F1",
    "ece": "ECE",
    "labels": "labels used",
    "whole_system": "whole system",
    "sd": "SD",
    "above_baseline": "ends 5 above majority",
}


def replicates(result: Replicates) -> Iterator[Block]:
    """The conclusion, the table, and what to bear in mind."""
    yield result.headline
    yield arms_table(result)
    if remarks := [*cautions(result), *notes(result)]:
        yield "\n".join(remarks)


def arms_table(result: Replicates) -> Table:
    """A row for each arm, in order of rank."""
    rows = [_row(result, arm) for arm in result.ranked]
    headings = list(rows[0])
    align = "".join("<" if heading in ("arm", "result") else ">" for heading in headings)
    return Table("", headings, [list(row.values()) for row in rows], align)


def cautions(result: Replicates) -> Iterator[str]:
    """What could explain a gap besides what the experiment varies."""
    if result.forced:
        yield f"WARNING: forced. {'. '.join(result.forced)}."
    if result.confounds:
        yield f"Possible confound: {', '.join(result.confounds)}."


def notes(result: Replicates) -> Iterator[str]:
    """How to read the table."""
    if result.differences:
        yield f"The runs differ in {', '.join(result.differences)}."
    if len(result.sets) > 2:
        yield (
            f"Each gap is in points, against {result.reference}. Its interval is for that pair "
            "alone, and its p allows for the number of arms."
        )
    if result.positive_label and {"precision", "recall", "f1"}.intersection(result.columns):
        yield f"Precision, recall and F1 are of the label {result.positive_label}."
    yield from result.notes


def _row(result: Replicates, arm: Arm) -> dict[str, str]:
    row = {
        "arm": arm.name,
        "runs": str(len(arm.values)),
        "mean": say.percent(arm.mean),
        "95% interval": say.percent_range(arm.interval),
        "range": say.percent_range(arm.range),
    }
    if len(result.sets) > 1:
        test = arm.contrast
        row["gap"] = say.points(test and test.difference)
        row["gap's interval"] = say.point_range(test and test.interval)
        row["p"] = say.p_value(test and test.p_holm)
        row["result"] = _result(result, arm)
    for column in result.columns:
        if column == "windows":
            row |= _windows(result, arm)
        else:
            row[_HEADINGS.get(column, column)] = _cell(arm, column)
    return row


def _result(result: Replicates, arm: Arm) -> str:
    test = arm.contrast
    if test is None:
        return "winner" if arm.name == result.winner else "reference"
    if test.gate:
        return test.gate
    if test.is_clear:
        return "better" if test.difference > 0 else "worse"
    return "too few runs" if test.too_few_runs else test.conclusion


def _windows(result: Replicates, arm: Arm) -> dict[str, str]:
    spans = {(p.first_cycle, p.last_cycle) for other in result.sets for p in other.curve}
    means = {(point.first_cycle, point.last_cycle): point.mean for point in arm.curve}
    return {
        f"{first}-{last}": say.percent(means.get((first, last))) for first, last in sorted(spans)
    }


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
