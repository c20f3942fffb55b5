"""Comparing setups rather than trajectories: here the run is the unit."""

import sqlite3
from collections.abc import Callable, Sequence
from statistics import fmean, median, stdev
from typing import NamedTuple

from cyclotron_catalog.analysis import guard
from cyclotron_catalog.analysis.subject import Setup
from cyclotron_catalog.domain.names import RUN_METRICS
from cyclotron_catalog.domain.samples import (
    Permutation,
    permutation_test,
    t_interval,
    welch_interval,
)
from cyclotron_catalog.domain.statistics import ALPHA, Interval, Rate, conclusion, rate
from cyclotron_catalog.errors import InputError, NotFoundError, RefusedError, suggestion

CLEAR_LIFT = 0.05


class ReplicateSet(NamedTuple):
    name: str
    values: dict[str, float]
    """Each run's value, by recording id."""
    mean: float
    sd: float | None
    interval: Interval | None
    median: float
    range: Interval
    above_baseline: Rate
    """The runs whose last full window is at least 5 points above its majority baseline."""


class Contrast(NamedTuple):
    difference: float
    """The first set's mean minus the second's."""
    interval: Interval | None
    p: float
    exact: bool
    splits: int
    smallest_p: float
    too_few_runs: bool
    conclusion: str
    differences: list[str]
    """The settings in which the runs differ: benchmark inputs, the decision model and possible confounds."""


class Replicates(NamedTuple):
    metric: str
    sets: list[ReplicateSet]
    contrast: Contrast | None


def replicates(
    db: sqlite3.Connection,
    names: Sequence[str],
    metric: str | None,
    seed: int,
    warn: Callable[[str], None],
) -> Replicates:
    members = [_members(db, name) for name in names]
    everyone = [run for runs in members for run in runs]
    if metric is None:  # an import does not learn, and its last window is whichever rows came last
        metric = (
            "accuracy"
            if any(run.summary["kind"] == "imported" for run in everyone)
            else RUN_METRICS[0]
        )
    if metric not in RUN_METRICS:
        raise InputError(f"unknown metric {metric!r}; choose from {', '.join(RUN_METRICS)}")
    sets = [
        _summarised(name, runs, metric, warn) for name, runs in zip(names, members, strict=True)
    ]
    if len(sets) == 1:
        return Replicates(metric, sets, None)
    a, b = sets
    if shared := sorted(a.values.keys() & b.values.keys()):
        raise RefusedError(
            f"{a.name} and {b.name} both hold {', '.join(shared)}; a run can count for only one set"
        )
    values = list(a.values.values()), list(b.values.values())
    test, interval = permutation_test(*values, seed), welch_interval(*values)
    contrast = Contrast(
        a.mean - b.mean,
        interval,
        *test,
        too_few_runs=test.smallest_p >= ALPHA,
        conclusion=_conclusion(a, b, test, interval),
        differences=_differing(everyone),
    )
    return Replicates(metric, sets, contrast)


def _members(db: sqlite3.Connection, name: str) -> list[Setup]:
    named = (
        "SELECT id, replicate_of AS name FROM recordings UNION SELECT recording_id, tag FROM tags"
    )
    ids = [
        found
        for (found,) in db.execute(f"SELECT id FROM ({named}) WHERE name = ? ORDER BY id", (name,))
    ]
    if not ids:
        known = [
            other
            for (other,) in db.execute(
                f"SELECT DISTINCT name FROM ({named}) WHERE name IS NOT NULL"
            )
        ]
        raise NotFoundError(
            f"no recording has the replicate set or tag {name!r}{suggestion(name, known)}"
        )
    return [Setup(db, found) for found in ids]


def _summarised(
    name: str, runs: list[Setup], metric: str, warn: Callable[[str], None]
) -> ReplicateSet:
    values = {run.id: run.summary[metric] for run in runs if run.summary[metric] is not None}
    if not values:
        raise RefusedError(f"no run of {name} has a {metric}")
    if unknown := [run.id for run in runs if run.id not in values]:
        warn(f"left out of {name}, having no {metric}: {', '.join(unknown)}")
    if mixed := _differing(runs):
        warn(f"the runs of {name} are not all one setup: they differ in {', '.join(mixed)}")
    ends = [
        (run.summary["final_window_accuracy"], run.summary["final_window_baseline"]) for run in runs
    ]
    lifts = [accuracy - baseline for accuracy, baseline in ends if None not in (accuracy, baseline)]
    numbers = list(values.values())
    return ReplicateSet(
        name=name,
        values=values,
        mean=fmean(numbers),
        sd=stdev(numbers) if len(numbers) > 1 else None,
        interval=t_interval(numbers),
        median=median(numbers),
        range=(min(numbers), max(numbers)),
        above_baseline=rate(sum(lift >= CLEAR_LIFT - 1e-9 for lift in lifts), len(lifts)),
    )


def _differing(runs: list[Setup]) -> list[str]:
    differences = guard.setup_differences(runs)
    models = [name for name in guard.DECISION_MODEL if name in differences]
    return [*guard.input_differences(runs), *models, *guard.confounds(runs, differences, set())]


def _conclusion(
    a: ReplicateSet, b: ReplicateSet, test: Permutation, interval: Interval | None
) -> str:
    if test.smallest_p >= ALPHA:
        return "too few runs to tell"
    alone = (
        (a.mean - b.mean,) * 2 if test.p < ALPHA else (0.0, 0.0)
    )  # without an interval the test stands alone
    return conclusion(a.name, b.name, test.p, interval or alone)
