"""Splitting stories by a field, to find where one recording errs or where two differ."""

from collections import Counter
from collections.abc import Sequence
from operator import eq
from typing import NamedTuple

from cyclotron_catalog.analysis.comparison import SliceDifference
from cyclotron_catalog.analysis.examination import matching_name
from cyclotron_catalog.analysis.pairing import UNDECIDED, Pairing
from cyclotron_catalog.analysis.pairs import Contestant
from cyclotron_catalog.analysis.subject import Labels, Subject
from cyclotron_catalog.domain.labels import in_order
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.paired import corrected, paired_difference
from cyclotron_catalog.domain.statistics import Interval, fisher_more_wrong, holm, wilson
from cyclotron_catalog.errors import InputError, suggestion

GOLD = "gold"


class Slice(NamedTuple):
    """The scored stories that have one value of a field. None is the value of a blank."""

    value: str | None
    n: int
    right: int
    accuracy: float
    interval: Interval
    p: float
    """The chance of so many of the mistakes falling here, if the slice were like the rest."""
    p_holm: float | None


def field_name(subjects: Sequence[Subject], typed: str) -> str:
    """The field that the user typed, which some subject must have."""
    if typed == GOLD:
        return GOLD
    names = sorted({GOLD, *(name for subject in subjects for name in subject.field_names())})
    if name := matching_name(typed, names):
        return name
    hint = suggestion(typed, names, f"the fields are {', '.join(names)}")
    stop = "" if hint.endswith("?") else "."
    raise InputError(
        f"no story has the field {typed!r}{hint}{stop}\n"
        "A column of many values is kept only with `keep_columns=NAME`, "
        "and an older run gets its fields from `upgrade ID corpus=FILE`."
    )


def slices_of(subject: Subject, field: str) -> list[Slice]:
    """Score each slice, and test whether it has more than its share of the mistakes."""
    values = subject.gold if field == GOLD else subject.field(field)
    outcomes = Counter(zip(values, subject.gold, map(eq, subject.gold, subject.final), strict=True))
    stories: Counter[str | None] = Counter()
    wrong: Counter[str | None] = Counter()
    for (value, gold, is_right), count in outcomes.items():
        if gold is not None:
            stories[value] += count
            wrong[value] += 0 if is_right else count
    totals = (wrong.total(), stories.total())
    ordered = _in_order(set(stories))
    p_values = [fisher_more_wrong(wrong[value], stories[value], *totals) for value in ordered]
    slices = []
    for value, p, p_holm in zip(ordered, p_values, holm(p_values), strict=True):
        n = stories[value]
        right = n - wrong[value]
        slices.append(Slice(value, n, right, right / n, wilson(right, n), p, p_holm))
    return slices


def lined_up_field(subjects: Sequence[Subject], pairing: Pairing, field: str) -> Labels:
    """Each story's value of the field. Where subjects disagree, the first by id decides."""
    if field == GOLD:
        return pairing.gold
    values: Labels = [None] * pairing.size
    pool: dict[str | None, str | None] = {}
    for subject in sorted(subjects, key=lambda subject: subject.id):
        for place, value in pairing.by_place(subject, subject.field(field)):
            if values[place] is None:
                values[place] = pool.setdefault(value, value)
    return values


def slice_differences(
    matchups: Sequence[tuple[Contestant, Contestant]],
    values: Labels,
    metric: Metric,
    verb: str,
    picked_from: int,
) -> list[SliceDifference]:
    """Test each matchup in each slice, as one family. They were `picked_from` so many pairs."""
    shown = []
    names = []
    tests = []
    for a, b in matchups:
        by_value: dict[str | None, dict[tuple[str | None, str | None, str | None], int]] = {}
        counts = Counter(zip(values, a.gold.labels, a.final.labels, b.final.labels, strict=True))
        for (value, gold, of_a, of_b), n in counts.items():
            if gold is not None and UNDECIDED not in (of_a, of_b):
                by_value.setdefault(value, {})[gold, of_a, of_b] = n
        for value in _in_order(set(by_value)):
            shown.append(value)
            names.append((a.id, b.id))
            tests.append(paired_difference((a.id, b.id), by_value[value], metric))
    made = sum(test.p is not None for test in tests)
    adjusted = corrected(names, tests, verb=verb, family=made * picked_from // len(matchups))
    return [
        SliceDifference(
            value=value,
            a=a_id,
            b=b_id,
            n=test.scored,
            score_a=test.score_a,
            score_b=test.score_b,
            difference=test.difference,
            interval=test.interval,
            p=test.p,
            p_holm=test.p_holm,
            conclusion=test.conclusion,
        )
        for value, (a_id, b_id), test in zip(shown, names, filter(None, adjusted), strict=True)
    ]


def _in_order(values: set[str | None]) -> Labels:
    ordered: Labels = [*in_order(value for value in values if value is not None)]
    if None in values:
        ordered.append(None)
    return ordered
