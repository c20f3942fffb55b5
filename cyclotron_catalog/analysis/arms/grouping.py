"""Which recordings make which arm, and what each arm is called."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence

from cyclotron_catalog.analysis import examination
from cyclotron_catalog.analysis.setups import Setup, group_by_setup, repeats
from cyclotron_catalog.domain.names import BENCHMARK_INPUTS
from cyclotron_catalog.errors import InputError, RefusedError, suggestion
from cyclotron_catalog.index.listing import canonical, summary_columns

Members = dict[str, list[Setup]]
"""The recordings of each arm, by the arm's name."""

_LONGEST_VALUE = 40
_MOST_NAMING_SETTINGS = 3
_FOLLOW_ANOTHER = ("decision_provider", "starting_rubric_text")


def require_apart(arms: Members) -> None:
    """Refuse arms that overlap."""
    home: dict[str, str] = {}
    for name, runs in arms.items():
        for run in runs:
            other = home.setdefault(run.id, name)
            if other != name:
                shared = sorted({r.id for r in runs} & {r.id for r in arms[other]})
                raise RefusedError(
                    f"{other} and {name} both hold {', '.join(shared)}; "
                    "a run can count for only one set"
                )


def counted_once(arms: Members, warn: Callable[[str], None]) -> Members:
    """The arms without the second and later recordings of any one run."""
    repeated = repeats(run for runs in arms.values() for run in runs)
    for id, first in repeated.items():
        warn(f"{id} records the same run as {first}, so the run counts once")
    kept: Members = {}
    for name, runs in arms.items():
        kept[name] = [run for run in runs if run.id not in repeated]
        if not kept[name]:
            raise RefusedError(
                f"{name} only repeats runs of another arm, prediction for prediction; leave it out"
            )
    return kept


def mixed_settings(arms: Members) -> dict[str, examination.Differences]:
    """For each arm, the settings that differ among its own runs."""
    mixed = {}
    for name, runs in arms.items():
        mixed[name] = examination.differing_settings(runs)
        if runs[0].imported:  # whether imports hold the same stories is judged by their rows
            for setting in BENCHMARK_INPUTS:
                mixed[name].pop(setting, None)
    return mixed


def grouping_names(db: sqlite3.Connection, runs: Sequence[Setup], by: Sequence[str]) -> list[str]:
    """The settings or columns that `by` names."""
    settings = examination.setting_names(runs)
    columns = summary_columns(db)
    names = []
    for typed in by:
        name = examination.matching_name(typed, settings) or canonical(typed)
        if name not in settings and name not in columns:
            known = sorted({*settings, *columns})
            hint = suggestion(typed, known, f"the settings are {', '.join(settings)}")
            raise InputError(f"cannot make arms by {typed!r}: it is no setting or column{hint}")
        names.append(name)
    return names


def arms_by(runs: Sequence[Setup], names: Sequence[str], public: bool) -> Members:
    """An arm for each combination of the values that the runs have under `names`."""
    groups: dict[tuple[str, ...], list[Setup]] = {}
    for run in runs:
        groups.setdefault(tuple(_value(run, name) for name in names), []).append(run)
    return _named(list(groups.values()), names, public)


def arms_by_setup(runs: Sequence[Setup], public: bool) -> Members:
    """An arm for each setup. It goes by its set's name, or else by what tells it from the rest."""
    groups = group_by_setup(runs)
    leaders = [group[0] for group in groups]
    if not public:
        sets = [_only({run.summary["replicate_of"] for run in group}) for group in groups]
        if all(sets) and len(set(sets)) == len(sets):
            return {str(name): group for name, group in zip(sets, groups, strict=True)}
    names = list(examination.differing_settings(leaders))
    names = [name for name in names if name not in _FOLLOW_ANOTHER] or names
    if len(names) > _MOST_NAMING_SETTINGS:
        names = []
    return _named(groups, names, public)


def _only(values: set[str | None]) -> str | None:
    return values.pop() if len(values) == 1 else None


def _value(run: Setup, name: str) -> str:
    """A run's value of a setting or a column, as text."""
    if name in run.settings.values:
        value = run.settings.values[name]
    elif name in run.summary:
        value = run.summary[name]
    elif run.settings.knows(name):
        value = None
    else:
        return "unknown"
    if value is None:
        return "none"
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def _named(groups: list[list[Setup]], names: Sequence[str], public: bool) -> Members:
    """Call each group by its values. Where those do not tell groups apart, a run's id does."""
    private = set()
    if public:
        private = {name for group in groups for run in group for name in run.settings.private}
        private.add("replicate_of")
    shown = [name for name in names if name not in private]
    labels = [" / ".join(_label(group[0], name, shown) for name in shown) for group in groups]
    uses = Counter(labels)
    arms = {}
    for label, group in zip(labels, groups, strict=True):
        if not label:
            label = _after_a_run(group[0])
        elif uses[label] > 1:
            label = f"{label} ({_after_a_run(group[0])})"
        arms[label] = group
    return arms


def _after_a_run(run: Setup) -> str:
    return run.id if run.imported else f"setup of {run.id}"


def _label(run: Setup, name: str, shown: Sequence[str]) -> str:
    """A value in an arm's name. Among several, one that is no word needs its setting's name."""
    value = " ".join(_value(run, name).split())
    if len(value) > _LONGEST_VALUE:
        value = f"{value[: _LONGEST_VALUE - 3]}..."
    is_word = value[:1].isalpha() and value not in ("none", "unknown", "true", "false")
    return value if is_word or len(shown) == 1 else f"{name} {value}"
