"""Ranking recordings by their setups, so that one lucky run does not make its setup the best."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cyclotron_catalog.analysis.comparison import Entry
from cyclotron_catalog.analysis.setups import Setup, repeats
from cyclotron_catalog.domain.metrics import mean


class _Standing(NamedTuple):
    """The means of a setup's runs. An estimated cost counts as unknown."""

    runs: int
    score: float | None
    usd: float | None


def ranked(entries: Sequence[Entry], groups: Sequence[Sequence[Setup]]) -> list[Entry]:
    """Give each entry the rank and the mark of its setup. `groups` has each setup's recordings."""
    by_id = {entry.id: entry for entry in entries}
    standings = [_standing(group, by_id) for group in groups]
    scores = [standing.score for standing in standings if standing.score is not None]
    costs_compare = len(groups) > 1 and len({entry.stories for entry in entries}) == 1
    for number, (group, standing) in enumerate(zip(groups, standings, strict=True)):
        rank = None
        if standing.score is not None:
            rank = 1 + sum(score > standing.score for score in scores)
        for setup in group:
            by_id[setup.id] = by_id[setup.id]._replace(
                setup=number,
                runs=standing.runs,
                setup_score=standing.score,
                rank=rank,
                unbeaten=costs_compare and _unbeaten(standing, standings),
            )
    return list(by_id.values())


def _standing(group: Sequence[Setup], entries: Mapping[str, Entry]) -> _Standing:
    """A run that was recorded twice counts once."""
    repeated = repeats(group)
    runs = [entries[setup.id] for setup in group if setup.id not in repeated]
    scores = [run.score for run in runs if run.score is not None]
    costs = [run.usd_total for run in runs if run.usd_total is not None and not run.cost_estimated]
    return _Standing(len(runs), _mean_of_all(scores, len(runs)), _mean_of_all(costs, len(runs)))


def _mean_of_all(values: Sequence[float], runs: int) -> float | None:
    """Rounded, so that equal means tie whatever the order of their sums."""
    average = mean(values)
    return round(average, 12) if average is not None and len(values) == runs else None


def _unbeaten(own: _Standing, standings: Sequence[_Standing]) -> bool:
    if own.score is None or own.usd is None:
        return False
    for _, score, usd in standings:
        if score is None or usd is None or (score, usd) == (own.score, own.usd):
            continue
        if score >= own.score and usd <= own.usd:
            return False
    return True
