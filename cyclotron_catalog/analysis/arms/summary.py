"""Summing up the runs of an arm."""

import math
from collections.abc import Sequence

from cyclotron_catalog.analysis.arms.results import RUN_COLUMNS, Arm, CurvePoint
from cyclotron_catalog.analysis.arms.scoring import ScoredRun
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.samples import average, median, t_interval, variance
from cyclotron_catalog.domain.statistics import Rate, rate

_CLEAR_LIFT = 0.05 - 1e-9


def summed_up(name: str, runs: Sequence[ScoredRun], metric: Metric, columns: Sequence[str]) -> Arm:
    """The arm that these runs make, as yet untested."""
    values = {run.id: run.value(metric) for run in runs}
    numbers = list(values.values())
    means = {}
    for column in columns:
        if column in RUN_COLUMNS:
            means[column] = _mean([run.column(column, metric.positive_label) for run in runs])
    return Arm(
        name=name,
        values=values,
        mean=average(numbers),
        sd=math.sqrt(variance(numbers)) if len(numbers) > 1 else None,
        interval=t_interval(numbers),
        median=median(numbers),
        range=(min(numbers), max(numbers)),
        above_baseline=_above_baseline(runs),
        curve=_curve(runs),
        columns=means,
        cost_estimated=any(run.setup.summary["cost_estimated"] for run in runs),
    )


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return average(known) if len(known) == len(values) else None


def _above_baseline(runs: Sequence[ScoredRun]) -> Rate:
    lifts = []
    for run in runs:
        if not run.full_windows:
            continue
        accuracy = run.full_windows[-1]["accuracy"]
        baseline = run.full_windows[-1]["majority_baseline"]
        if accuracy is not None and baseline is not None:
            lifts.append(accuracy - baseline)
    return rate(sum(lift >= _CLEAR_LIFT for lift in lifts), len(lifts))


def _curve(runs: Sequence[ScoredRun]) -> list[CurvePoint]:
    """A point for each window that all the runs have. Any other would be of fewer runs."""
    accuracies: dict[tuple[int, int], list[float]] = {}
    for run in runs:
        if run.setup.imported:
            return []
        for window in run.subject.windows:
            if window["accuracy"] is not None:
                span = window["first_cycle"], window["last_cycle"]
                accuracies.setdefault(span, []).append(window["accuracy"])
    return [
        CurvePoint(first, last, average(values), (min(values), max(values)))
        for (first, last), values in sorted(accuracies.items())
        if len(values) == len(runs)
    ]
