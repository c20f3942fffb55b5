"""Choosing the recordings that a table of arms is asked about."""

import sqlite3
from collections.abc import Sequence

from cyclotron_catalog.analysis.arms import grouping
from cyclotron_catalog.analysis.arms.results import ReplicatesOptions
from cyclotron_catalog.analysis.setups import group_by_setup, read_setup
from cyclotron_catalog.errors import NotFoundError, suggestion
from cyclotron_catalog.index import setup_queries
from cyclotron_catalog.index.listing import ListOptions, matching_ids


def chosen_arms(
    db: sqlite3.Connection, sets: Sequence[str], options: ReplicatesOptions, filters: ListOptions
) -> tuple[grouping.Members, list[str]]:
    """The recordings of each arm, and the names of the settings or columns that made the arms."""
    members = {name: _named_set(db, name) for name in _with_baseline(db, sets, options)}
    setup_of = list(options.get("setup_of", ()))
    baseline = options.get("baseline")
    if setup_of and baseline and setup_queries.described(db, baseline):
        setup_of.append(baseline)
    of_setups = [run for id in setup_of for run in _runs_of_the_same_setup(db, id)]
    ids = [*(id for own in members.values() for id in own), *of_setups]
    if filters or not ids:
        passing = matching_ids(db, filters)
        ids = sorted(set(passing).intersection(ids or passing))
    setups = {id: read_setup(db, id) for id in dict.fromkeys(ids)}
    if not setups:
        raise NotFoundError("no recording matches")

    runs = list(setups.values())
    public = options.get("public", False)
    if by := options.get("by"):
        names = grouping.grouping_names(db, runs, by)
        return grouping.arms_by(runs, names, public), names
    if of_setups or not members:
        return grouping.arms_by_setup(runs, public), []
    arms = {name: [setups[id] for id in own if id in setups] for name, own in members.items()}
    if emptied := [name for name, own in arms.items() if not own]:
        raise NotFoundError(f"no recording of {emptied[0]} passes the filters")
    grouping.require_apart(arms)
    return arms, []


def _with_baseline(
    db: sqlite3.Connection, sets: Sequence[str], options: ReplicatesOptions
) -> list[str]:
    """Among named sets, the baseline is one more, unless it is a recording that stands for one."""
    baseline = options.get("baseline")
    if not sets or not baseline or options.get("by"):
        return list(sets)
    if setup_queries.described(db, baseline) and not setup_queries.set_members(db, baseline):
        return list(sets)
    return [*sets, baseline]


def _named_set(db: sqlite3.Connection, name: str) -> list[str]:
    """The ids of the recordings that have this replicate set or this tag."""
    ids = setup_queries.set_members(db, name)
    if not ids:
        hint = suggestion(name, setup_queries.set_names(db))
        if setup_queries.described(db, name):
            hint = f"; for all the runs of that recording's setup, give `setup_of={name}`"
        raise NotFoundError(f"no recording has the replicate set or tag {name!r}{hint}")
    return ids


def _runs_of_the_same_setup(db: sqlite3.Connection, id: str) -> list[str]:
    """The ids of all the catalog's runs of this recording's setup, its own among them."""
    own = read_setup(db, id)
    candidates = [read_setup(db, other) for other in setup_queries.may_share_setup(db, own.id)]
    groups = [[run.id for run in group] for group in group_by_setup(candidates)]
    return next(ids for ids in groups if id in ids)
