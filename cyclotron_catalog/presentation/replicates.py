"""Sets of replicates, in words and tables."""

from collections.abc import Iterator

from cyclotron_catalog.analysis.replicates import Replicates
from cyclotron_catalog.presentation import blocks as say
from cyclotron_catalog.presentation.blocks import MISSING, Block, Table


def replicates(result: Replicates) -> Iterator[Block]:
    runs = [
        [s.name, run, say.percent(value)] for s in result.sets for run, value in s.values.items()
    ]
    yield Table("Runs", ["set", "recording", result.metric], runs, "<<>")
    names = [
        "runs",
        "mean",
        "SD, in points",
        "95% t interval",
        "median",
        "range",
        "ends 5 points above baseline",
    ]
    columns = [
        [
            str(len(s.values)),
            say.percent(s.mean),
            MISSING if s.sd is None else f"{s.sd * 100:.1f}",
            say.percent_range(s.interval),
            say.percent(s.median),
            say.percent_range(s.range),
            say.rate(s.above_baseline),
        ]
        for s in result.sets
    ]
    yield Table("Summary", ["", *(s.name for s in result.sets)], zip(names, *columns, strict=True))
    if contrast := result.contrast:
        a, b = result.sets
        test = (
            "exact permutation"
            if contrast.exact
            else f"permutation test on {contrast.splits:,} sampled splits,"
        )
        yield (
            f"{a.name} minus {b.name}: {say.points(contrast.difference)} points "
            f"(95% Welch interval {say.point_range(contrast.interval) if contrast.interval else 'undefined'}), "
            f"{test} p = {say.p_value(contrast.p)}: {contrast.conclusion}"
        )
        if contrast.too_few_runs:
            yield (
                f"With {len(a.values)} and {len(b.values)} runs the test cannot reach significance: "
                f"its smallest possible p is {say.p_value(contrast.smallest_p)}. Four runs in each set would do."
            )
        if contrast.differences:
            yield f"The runs differ in {', '.join(contrast.differences)}."
