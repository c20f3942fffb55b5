"""The options of `compare` and `stats`, and the checks that need no recording."""

from collections.abc import Callable, Sequence
from typing import TypedDict

from cyclotron_catalog.domain.reading_options import LabelOptions, ReadingOptions
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.store.files import StrPath

Cycles = tuple[int | None, int | None]
"""The first and last cycle, both included. None is the run's own start or end."""

_MOST_DIGITS = 15


class ScoringOptions(LabelOptions, total=False):
    """Which stories to score."""

    cycles: Cycles | str | None


class CorpusOptions(TypedDict, total=False):
    """Which gold labels to score against."""

    corpus: StrPath | None
    rescore: bool


class SubjectOptions(ScoringOptions, CorpusOptions, ReadingOptions, total=False):
    """How to read and score a recording or a file."""

    slice: str | None
    warn: Callable[[str], None] | None
    """Hears each warning, in place of the catalog's own `warn`."""


class ExperimentOptions(ScoringOptions, total=False):
    """By which metric to test recordings or arms, and in what they may differ."""

    metric: str | None
    """Of recordings it is by default accuracy, which balanced accuracy must not contradict."""
    baseline: str | None
    margin: float | None
    """The points by which the other may be worse than the baseline and still pass the gate."""
    vary: Sequence[str]
    force: bool


class PairOptions(ExperimentOptions, CorpusOptions, total=False):
    """The options of a comparison that a report takes too."""

    benchmark: str | None
    disagreements: int


class CompareOptions(PairOptions, SubjectOptions):
    """What to compare, on which stories, and by which metric."""


class StatsOptions(SubjectOptions, total=False):
    """Which stories of a recording or a file to describe, and what to ask of them."""

    target: float | None
    """The accuracy, as a fraction, that a threshold of confidence must promise."""


def check_margin(margin: float | None, baseline: str | None) -> None:
    """Refuse the margin of a gate that is out of range, or that has no baseline."""
    if margin is None:
        return
    if not 0 <= margin < 100:
        raise InputError(f"`margin=` is in points, from 0 to below 100, not {margin:g}")
    if not baseline:
        raise InputError("`margin=` needs `baseline=`, which names the side to stay close to")


def parse_cycles(text: str) -> Cycles:
    """Read `FIRST:LAST` or `FIRST-LAST`, of which either end may be empty."""
    ends = [end.strip() for end in text.split(":" if ":" in text else "-")]
    numbers = [end for end in ends if end]
    if len(ends) != 2 or not all(n.isdecimal() and len(n) <= _MOST_DIGITS for n in numbers):
        raise InputError(f"{text!r} is not a range of cycles; write FIRST:LAST, as in 201:400")
    first, last = (int(end) if end else None for end in ends)
    return first, last


def cycle_range(cycles: Cycles | str | None, id: str, end: int) -> tuple[int, int]:
    """The first and last of the chosen cycles of a recording whose last cycle is `end`."""
    if isinstance(cycles, str):
        cycles = parse_cycles(cycles)
    first, last = cycles or (None, None)
    if first is None:
        first = 1
    if last is None:
        last = end
    if not 1 <= first <= last <= end:
        raise InputError(f"cycles {first}:{last} are not within {id}, which has cycles 1:{end}")
    return first, last
