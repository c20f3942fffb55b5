"""The geometry of the plots, which `charts.html` draws.

Every place is a percentage of its axis, and all text is the page's own. So a plot fits any width,
on a phone or on paper, and its words keep their size.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

COLOURS = 7
"""How many series `results.css` can tell apart. Each has its own colour and its own dashes."""

_MOST_STEPS = 5
_MOST_DOTS = 30
_FINEST_STEP = 1e-6


class Axis(NamedTuple):
    """A scale from `low` to `high`, with round values marked on it."""

    title: str
    low: float
    high: float
    ticks: dict[float, str]

    def place(self, value: float) -> float:
        """How far along the axis a value lies, in percent."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def drop(self, value: float) -> float:
        """How far below the top of an upright axis a value lies, in percent."""
        return round(100 - self.place(value), 2)


def axis(title: str, values: Iterable[float], write: Callable[[float], str]) -> Axis:
    """The shortest axis with round ends that holds all the values. `write` labels a tick."""
    known = list(values)
    low = min(known)
    high = max(known)
    step = _round_step((high - low) or abs(high) / 10 or 0.1)
    first = math.floor(round(low / step, 6))
    last = math.ceil(round(high / step, 6))
    if first == last and first > 0:
        first -= 1
    elif first == last:
        last += 1
    ticks = [round(number * step, 9) for number in range(first, last + 1)]
    return Axis(title, ticks[0], ticks[-1], {tick: write(tick) for tick in ticks})


def cycle_axis(first: int, last: int) -> Axis:
    """An axis that spans just these cycles."""
    step = max(1, round(_round_step(last - first + 1)))
    ticks = range(math.ceil((first - 1) / step) * step, last + 1, step)
    return Axis("Cycle", first - 1, last, {tick: f"{tick:,}" for tick in ticks})


def as_percent(fraction: float) -> str:
    return f"{fraction * 100:g}%"


def as_points(difference: float) -> str:
    return f"{difference * 100:+g}" if difference else "0"


def as_dollars(usd: float) -> str:
    if usd == round(usd):
        return f"${usd:,.0f}"
    return f"${usd:.2f}" if usd == round(usd, 2) else f"${usd:f}".rstrip("0")


def _round_step(span: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that crosses `span` in a few steps."""
    least = max(span / _MOST_STEPS, _FINEST_STEP)
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * times for times in (1, 2, 5, 10) if power * times >= least * 0.999)


class Estimate(NamedTuple):
    """A row of an `IntervalPlot`."""

    name: str
    value: float | None
    interval: Sequence[float] | None
    figure: str
    """The value, as it is written beside the row."""
    range_figure: str = ""
    note: str = ""
    rank: int | None = None
    runs: Sequence[float] = ()
    """The single values behind a mean."""
    stressed: bool = False
    heading: str = ""
    """What stands above this row, if it opens a group."""


class IntervalPlot(NamedTuple):
    """Estimates with their intervals, one to a row, on one scale."""

    caption: str
    scale: Axis
    rows: Sequence[Estimate]
    reference: float | None


def interval_plot(
    caption: str,
    title: str,
    rows: Sequence[Estimate],
    write: Callable[[float], str] = as_percent,
    reference: float | None = None,
) -> IntervalPlot:
    """Put the rows on a scale that holds them all, and the `reference` line if there is one."""
    values = [reference]
    for row in rows:
        values += [row.value, *(row.interval or ()), *row.runs]
    known = [value for value in values if value is not None]
    return IntervalPlot(caption, axis(title, known or [0, 1], write), rows, reference)


class Point(NamedTuple):
    x: float
    y: float
    spread: Sequence[float] | None = None
    """The lowest and highest y of the band or whisker."""


class Series(NamedTuple):
    """A line of a `LinePlot`, or a lone point."""

    name: str
    """Its entry in the legend. A series without a name has none."""
    points: Sequence[Point]
    colour: int | None
    """From 0 up to `COLOURS`. None is grey."""
    whiskers: bool = False
    """Draw each point's spread as a whisker, and not as a band."""
    guide: bool = False
    """A dotted line to judge the others by."""
    tag: str = ""
    """What is written beside its points."""

    @property
    def dotted(self) -> bool:
        """Whether each point gets a dot."""
        return len(self.points) == 1 or (not self.guide and len(self.points) <= _MOST_DOTS)


class LinePlot(NamedTuple):
    """Series on two axes. The title of the upright one heads the plot."""

    caption: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    marks: Sequence[float] = ()
    """Places along x that are flagged, with `marks_name` in the legend."""
    marks_name: str = ""

    def line(self, series: Series) -> str:
        """The series as the points of an SVG polyline."""
        return self._joined((point.x, point.y) for point in series.points)

    def band(self, series: Series) -> str:
        """The series' spread as the points of an SVG polygon."""
        tops = [(point.x, point.spread[1]) for point in series.points if point.spread]
        bottoms = [(point.x, point.spread[0]) for point in series.points if point.spread]
        return self._joined([*tops, *reversed(bottoms)])

    def _joined(self, points: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{self.x.place(x):g},{self.y.drop(y):g}" for x, y in points)


def share_axis(title: str, series: Iterable[Series]) -> Axis:
    """An axis in percent that holds the y of every point, and its spread."""
    values = []
    for own in series:
        for point in own.points:
            values += [point.y, *(point.spread or ())]
    return axis(title, values, as_percent)


class MatrixCell(NamedTuple):
    """The stories of one gold label that got one answer."""

    stories: int
    share: float
    """Of the gold label's stories."""

    @property
    def shade(self) -> float:
        """How dark to draw it. The square root keeps a rare mistake visible."""
        return round(math.sqrt(self.share), 2)


class Matrix(NamedTuple):
    """A confusion matrix: a row for each gold label, and a column for each answer."""

    title: str
    caption: str
    golds: Sequence[str]
    answers: Sequence[str]
    labels: dict[str, str]
    """What to write for each gold label."""
    cells: dict[tuple[int, int], MatrixCell]
    """By row and column. An empty cell is left out."""
