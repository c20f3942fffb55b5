"""Answering `replicates`: choose the arms, guard the comparison, and sum it up."""

import shlex
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from typing import Unpack, cast

from cyclotron_catalog.analysis import examination
from cyclotron_catalog.analysis.arms import grouping
from cyclotron_catalog.analysis.arms.choosing import chosen_arms
from cyclotron_catalog.analysis.arms.contrasts import ArmTests
from cyclotron_catalog.analysis.arms.headline import arms_headline
from cyclotron_catalog.analysis.arms.results import (
    ARM_METRICS,
    COLUMNS,
    LABEL_METRICS,
    Arm,
    Contrast,
    Replicates,
    ReplicatesOptions,
    rank_key,
)
from cyclotron_catalog.analysis.arms.scoring import ScoredRun
from cyclotron_catalog.analysis.arms.summary import summed_up
from cyclotron_catalog.analysis.choosing import chosen_metric
from cyclotron_catalog.analysis.options import check_margin
from cyclotron_catalog.analysis.pairing import Pairing
from cyclotron_catalog.analysis.subject import Subject
from cyclotron_catalog.domain.gate import Gate
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.options import really_given, require_declared
from cyclotron_catalog.errors import InputError, NotFoundError, RefusedError, bullets, suggestion
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.asking import listing_scope
from cyclotron_catalog.index.listing import FilterOptions, ListOptions, terms


def replicates(index: Index, *sets: str, **given: Unpack[ReplicatesOptions]) -> Replicates:
    """Make the table of arms."""
    if not all(isinstance(name, str) for name in sets):
        raise InputError("give the sets' names one by one, as in replicates(a) or replicates(a, b)")
    require_declared(given, ReplicatesOptions)
    filters = cast(ListOptions, really_given(given, FilterOptions))
    options = _checked(given)
    index.documents_of(*options.get("setup_of", ()))
    members, by = index.survey(
        listing_scope(index, filters), lambda db: chosen_arms(db, sets, options, filters)
    )
    baseline = _baseline(members, options.get("baseline"))
    members = grouping.counted_once(members, index.warn)
    scope = index.recordings(*(run.id for runs in members.values() for run in runs))
    table = index.read(scope, lambda db: _table(db, members, by, baseline, options, index.warn))
    return table if sets and not by else table._replace(sets=table.ranked)


def _checked(options: ReplicatesOptions) -> ReplicatesOptions:
    """The options, each in one spelling. Those that no recording could satisfy are refused."""
    check_margin(options.get("margin"), options.get("baseline"))
    named = terms(options.get("columns", ()))
    columns = [examination.known_name(typed, COLUMNS, "column") for typed in named]
    metric = options.get("metric")
    return options | {
        "metric": metric and _metric_name(metric),
        "setup_of": terms(options.get("setup_of", ())),
        "by": terms(options.get("by", ())),
        "vary": terms(options.get("vary", ())),
        "columns": list(dict.fromkeys(columns)),
    }


def _metric_name(typed: str) -> str:
    if name := examination.matching_name(typed, ("precision", "f1")):
        raise InputError(f"sets have no test of {name}; `columns={name}` gives each arm's mean")
    return examination.known_name(typed, ARM_METRICS, "metric")


def _baseline(members: grouping.Members, wanted: str | None) -> str | None:
    """The name of the arm that is called `wanted`, or that holds the recording of that id."""
    if wanted is None:
        return None
    holders = [name for name, runs in members.items() if any(run.id == wanted for run in runs)]
    if wanted not in members and not holders:
        hint = suggestion(wanted, members, f"the arms are {'; '.join(members)}")
        raise NotFoundError(f"no arm is called {wanted!r} or holds such a recording{hint}")
    if len(members) == 1:
        raise InputError(f"there is only one arm, {next(iter(members))}, so none to test against")
    return wanted if wanted in members else holders[0]


def _table(
    db: sqlite3.Connection,
    members: grouping.Members,
    by: Sequence[str],
    baseline: str | None,
    options: ReplicatesOptions,
    warn: Callable[[str], None],
) -> Replicates:
    imported = any(setup.imported for own in members.values() for setup in own)
    cycles = options.get("cycles")
    metric_name = options.get("metric") or ("accuracy" if imported or cycles else ARM_METRICS[0])
    runs = {
        name: [ScoredRun(db, setup, cycles, metric_name, warn) for setup in own]
        for name, own in members.items()
    }
    subjects = [run.scored for own in runs.values() for run in own]
    pairing = Pairing(subjects) if imported else None  # imports are guarded by their stories
    examined = _guard(
        members, by, options, warn, same_stories=bool(pairing and pairing.same_stories)
    )
    if len(runs) > 1:
        pairing = pairing or Pairing(subjects)

    metric = _metric(metric_name, subjects, options)
    columns = options.get("columns", ())
    arms = {name: summed_up(name, own, metric, columns) for name, own in runs.items()}
    ranked = sorted(arms.values(), key=rank_key)
    reference = arms[baseline] if baseline else ranked[0]
    contrasts = []
    points = options.get("margin")
    if pairing and len(arms) > 1:
        margin = None if points is None else points / 100
        tests = ArmTests(runs, pairing, metric, margin, by_default=options.get("metric") is None)
        others = [arm for arm in ranked if arm is not reference]
        contrasts = tests.against(reference, others, picked=baseline is None)

    by_arm = {test.a: test for test in contrasts}
    result = Replicates(
        headline="",
        winner=_winner(contrasts),
        gate=_strictest([test.gate for test in contrasts]),
        margin=points,
        metric=metric_name,
        positive_label=metric.positive_label,
        cycles=_cycles([run for own in runs.values() for run in own]) if cycles else None,
        sets=[arm._replace(contrast=by_arm.get(name)) for name, arm in arms.items()],
        baseline=baseline,
        reference=reference.name,
        contrast=_of_two(contrasts, next(iter(arms)), baseline),
        columns=list(columns),
        differences=list(examined.differences),
        confounds=examined.confounds,
        forced=examined.forced,
        notes=list(_notes(arms, contrasts)),
    )
    return result._replace(headline=arms_headline(result))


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
    mixed = grouping.mixed_settings(members)
    mixtures = list(_mixtures(mixed, examination.varied_settings(setups, options.get("vary", ()))))
    if mixtures and not options.get("force"):
        advice = "Split them with `by=NAME`, or declare what may vary."
        raise RefusedError(f"{bullets('an arm must be one setup', mixtures)}\n{advice}")
    if mixtures:
        warn(bullets("FORCED, though an arm should be one setup", mixtures))
    settings = examination.setting_names(setups)
    vary = [*options.get("vary", ()), *(name for name in by if name in settings)]
    examined = examination.examine(
        setups,
        vary,
        options.get("force", False),
        warn,
        same_stories=same_stories,
        mixed={name for differences in mixed.values() for name in differences},
    )
    return examined._replace(forced=[*mixtures, *examined.forced])


def _mixtures(mixed: dict[str, examination.Differences], varied: set[str]) -> Iterator[str]:
    """A sentence for each setting that differs within an arm, and was not declared to."""
    for arm, differences in mixed.items():
        for setting, values in differences.items():
            if setting not in varied:
                declared = f"`vary={shlex.quote(setting)}`"
                yield f"{arm} mixes {setting} ({declared}): {examination.described(values)}"


def _metric(name: str, subjects: Sequence[Subject], options: ReplicatesOptions) -> Metric:
    """The metric of the stories that `name` picks, with the label that any column is of."""
    columns = options.get("columns", ())
    of_a_label = next((asked for asked in (name, *columns) if asked in LABEL_METRICS), None)
    label = chosen_metric(subjects, of_a_label, options.get("positive_label")).positive_label
    return Metric("recall" if name == "recall" else "accuracy", label)


def _cycles(runs: Sequence[ScoredRun]) -> tuple[int, int]:
    return runs[0].subject.first, max(run.subject.last for run in runs)


def _winner(contrasts: Sequence[Contrast]) -> str | None:
    """The arm that is ahead in every test, and so was tested against every other."""
    ahead = {test.ahead for test in contrasts}
    return ahead.pop() if len(ahead) == 1 else None


def _strictest(gates: Sequence[Gate | None]) -> Gate | None:
    in_order: list[Gate] = ["fail", "inconclusive", "pass"]
    return next((gate for gate in in_order if gate in gates), None)


def _of_two(contrasts: Sequence[Contrast], first: str, baseline: str | None) -> Contrast | None:
    if len(contrasts) != 1:
        return None
    (test,) = contrasts
    return test if baseline or test.a == first else test.turned()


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
