"""Answering `replicates`: choose the arms, guard the comparison, and sum it up."""

import math
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cyclotron_catalog.analysis import examination
from cyclotron_catalog.analysis.arms import grouping, headline
from cyclotron_catalog.analysis.arms.choosing import chosen_arms
from cyclotron_catalog.analysis.arms.conclusion import ArmsConclusion, concluded
from cyclotron_catalog.analysis.arms.contrasts import ArmTests, reversed_contrast
from cyclotron_catalog.analysis.arms.results import (
    ARM_METRICS,
    COLUMNS,
    Arm,
    Contrast,
    Replicates,
    ReplicatesOptions,
)
from cyclotron_catalog.analysis.arms.scoring import ScoredRun
from cyclotron_catalog.analysis.arms.summary import summed_up
from cyclotron_catalog.analysis.pairing import Pairing
from cyclotron_catalog.analysis.setups import Setup
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.errors import InputError, NotFoundError, RefusedError, bullets, suggestion
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.asking import listing_scope
from cyclotron_catalog.index.listing import ListOptions, terms

_FILTERS = ("status", "tags", "model", "benchmark", "featured", "since", "search", "where")


def replicates(index: Index, *sets: str, **given: Any) -> Replicates:
    """Make the table of arms. `given` holds `ReplicatesOptions`, and the filters of `list`."""
    filters = ListOptions(**{name: given.pop(name) for name in _FILTERS if name in given})
    options = _checked(ReplicatesOptions(**given))
    index.documents_of(*options.setup_of)
    members, by = index.survey(
        listing_scope(index, filters), lambda db: chosen_arms(db, sets, options, filters)
    )
    baseline = _baseline(members, options.baseline)
    members = grouping.counted_once(members, index.warn)
    scope = index.recordings(*(run.id for runs in members.values() for run in runs))
    table = index.read(scope, lambda db: _table(db, members, by, baseline, options, index.warn))
    return table if sets and not by else table._replace(sets=table.ranked)


def _checked(options: ReplicatesOptions) -> ReplicatesOptions:
    if options.metric not in (None, *ARM_METRICS):
        raise InputError(f"unknown metric {options.metric!r}; choose from {', '.join(ARM_METRICS)}")
    if options.margin is not None:
        if not (math.isfinite(options.margin) and 0 <= options.margin < 100):
            raise InputError(f"`margin=` is in points, from 0 to 100, not {options.margin}")
        if not options.baseline:
            raise InputError("`margin=` needs `baseline=`, the arm to stay within it of")
    columns = []
    for typed in terms(options.columns):
        column = examination.matching_name(typed, COLUMNS)
        if column is None:
            hint = suggestion(typed, COLUMNS, f"choose from {', '.join(COLUMNS)}")
            raise InputError(f"unknown column {typed!r}{hint}")
        columns.append(column)
    return options._replace(
        setup_of=terms(options.setup_of),
        by=terms(options.by),
        vary=terms(options.vary),
        columns=list(dict.fromkeys(columns)),
    )


def _baseline(members: grouping.Members, wanted: str | None) -> str | None:
    """The name of the arm that is called `wanted`, or that holds the recording of that id."""
    if wanted is None:
        return None
    if len(members) == 1:
        raise InputError(f"there is only one arm, {next(iter(members))}, so none to test against")
    if wanted in members:
        return wanted
    for name, runs in members.items():
        if any(run.id == wanted for run in runs):
            return name
    hint = suggestion(wanted, members, f"the arms are {'; '.join(members)}")
    raise NotFoundError(f"no arm is called {wanted!r} or holds such a recording{hint}")


def _table(
    db: sqlite3.Connection,
    members: grouping.Members,
    by: Sequence[str],
    baseline: str | None,
    options: ReplicatesOptions,
    warn: Callable[[str], None],
) -> Replicates:
    setups = [setup for own in members.values() for setup in own]
    imported = any(setup.imported for setup in setups)
    metric_name = options.metric or ("accuracy" if imported or options.cycles else ARM_METRICS[0])
    runs = {
        name: [ScoredRun(db, setup, options.cycles, metric_name, warn) for setup in own]
        for name, own in members.items()
    }
    subjects = [run.scored for own in runs.values() for run in own]
    pairing = Pairing(subjects) if imported else None  # imports are guarded by their stories
    examined = _guard(
        members, by, options, warn, same_stories=bool(pairing and pairing.same_stories)
    )
    if len(runs) > 1:
        pairing = pairing or Pairing(subjects)

    metric = _metric(metric_name, setups, options)
    arms = {name: summed_up(name, own, metric, options.columns) for name, own in runs.items()}
    ranked = sorted(arms.values(), key=lambda arm: (-arm.mean, arm.name))
    cycles = _cycles([run for own in runs.values() for run in own]) if options.cycles else None
    title = _title(metric_name, metric, cycles)
    if pairing and len(arms) > 1:
        tests = ArmTests(runs, pairing, metric)
        outcome = concluded(ranked, tests, arms.get(baseline or ""), title, options)
    else:
        outcome = ArmsConclusion(headline.of_one_arm(ranked[0], title), ranked[0].name)

    contrasts = {test.a: test for test in outcome.contrasts}
    return Replicates(
        headline=outcome.headline,
        winner=outcome.winner,
        gate=outcome.gate,
        margin=options.margin,
        metric=metric_name,
        positive_label=metric.positive_label,
        cycles=cycles,
        sets=[arm._replace(contrast=contrasts.get(name)) for name, arm in arms.items()],
        reference=outcome.reference,
        contrast=_of_two(outcome.contrasts, next(iter(arms)), baseline),
        columns=list(options.columns),
        differences=list(examined.differences),
        confounds=examined.confounds,
        forced=examined.forced,
        notes=list(_notes(arms, outcome.contrasts)),
    )


def _guard(
    members: grouping.Members,
    by: Sequence[str],
    options: ReplicatesOptions,
    warn: Callable[[str], None],
    *,
    same_stories: bool,
) -> examination.Examination:
    """Refuse an arm that mixes setups, and arms of different benchmarks."""
    setups = [setup for own in members.values() for setup in own]
    mixtures = grouping.mixtures(members, examination.varied_settings(setups, options.vary))
    if mixtures and not options.force:
        advice = "Split them with `by=NAME`, or declare what may vary."
        raise RefusedError(f"{bullets('an arm must be one setup', mixtures)}\n{advice}")
    if mixtures:
        warn(bullets("FORCED, though an arm should be one setup", mixtures))
    settings = examination.setting_names(setups)
    vary = [*options.vary, *(name for name in by if name in settings)]
    examined = examination.examine(setups, vary, options.force, warn, same_stories=same_stories)
    return examined._replace(forced=[*mixtures, *examined.forced])


def _metric(name: str, setups: Sequence[Setup], options: ReplicatesOptions) -> Metric:
    """The metric of the stories that `name` picks, with the label that any column is of."""
    declared = {setup.positive_label for setup in setups}
    label = options.positive_label or (declared.pop() if len(declared) == 1 else None)
    if label is None and {name, *options.columns} & {"precision", "recall", "f1"}:
        raise InputError("say which label is the positive one, with `positive_label=`")
    return Metric("recall" if name == "recall" else "accuracy", label)


def _cycles(runs: Sequence[ScoredRun]) -> tuple[int, int]:
    return runs[0].subject.first, max(run.subject.last for run in runs)


def _title(name: str, metric: Metric, cycles: tuple[int, int] | None) -> str:
    """The metric as a sentence names it."""
    titles = {
        "final_window_accuracy": "final-window accuracy",
        "post_warm_up_accuracy": "post-warm-up accuracy",
    }
    title = titles.get(name, metric.title)
    return f"{title} on cycles {cycles[0]} to {cycles[1]}" if cycles else title


def _of_two(contrasts: Sequence[Contrast], first: str, baseline: str | None) -> Contrast | None:
    if len(contrasts) != 1:
        return None
    (test,) = contrasts
    return test if baseline or test.a == first else reversed_contrast(test)


def _notes(arms: dict[str, Arm], contrasts: Sequence[Contrast]) -> Iterator[str]:
    for test in contrasts:
        if abs(arms[test.a].mean - arms[test.b].mean - test.difference) > 1e-9:
            yield (
                f"{test.a} is tested against {test.b} on the {test.stories:,} stories that all "
                "their runs share, so the gap is not that between their means."
            )
    if len(contrasts) > 1:
        for reason in dict.fromkeys(test.untested for test in contrasts if test.untested):
            yield f"Where there is no test, {reason}."
