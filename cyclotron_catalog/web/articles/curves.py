"""Learning curves: of one recording, of several, and of arms."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from cyclotron_catalog.analysis.subject import WindowScores
from cyclotron_catalog.domain.numerals import counted
from cyclotron_catalog.domain.statistics import wilson
from cyclotron_catalog.web.charts import COLOURS, LinePlot, Point, Series, cycle_axis, share_axis

Figure = Literal["accuracy", "raw_accuracy", "majority_baseline"]

_MOST_POINTS = 150
_MOST_MARKS = 60


def window_points(
    windows: Sequence[WindowScores], figure: Figure, *, intervals: bool = False
) -> list[Point]:
    """A point in the middle of each window whose figure is known."""
    points = []
    for window in windows:
        value = window[figure]
        if value is not None:
            stories = window["last_cycle"] - window["first_cycle"] + 1
            spread = wilson(round(value * stories), stories) if intervals else None
            points.append(Point(middle(window["first_cycle"], window["last_cycle"]), value, spread))
    return points


def middle(first_cycle: int, last_cycle: int) -> float:
    return (first_cycle - 1 + last_cycle) / 2


def within_the_colours(series: Sequence[Series], noun: str) -> list[Series]:
    """Draw the series that are past the last colour in grey, under one name and without bands."""
    kept = []
    grey = []
    for own in series:
        if own.colour is not None and own.colour < COLOURS:
            kept.append(own)
        elif own.points:
            grey.append(Series("", [Point(point.x, point.y) for point in own.points], None))
    if grey:
        grey[0] = grey[0]._replace(name=counted(len(grey), f"other {noun}"))
    return [*kept, *grey]


def learning_plot(
    series: Sequence[Series], span: tuple[int, int], caption: str, changes: Sequence[int] = ()
) -> LinePlot | str:
    """Plot the series over the cycles of `span`, or else say why there is no curve."""
    drawn = [own for own in series if own.points]
    if not drawn:
        return (
            f"There is no learning curve, because cycles {span[0]:,} to {span[1]:,} hold no whole "
            "window whose accuracy is known."
        )
    step = math.ceil(max(len(own.points) for own in drawn) / _MOST_POINTS)
    if step > 1:
        drawn = [own._replace(points=_averaged(own.points, step)) for own in drawn]
        caption += f" Each point, and its band, is the mean of {step:,} windows."
    if len(changes) > _MOST_MARKS:
        caption += f" The rubric's {len(changes):,} changes are too many to mark."
        changes = ()
    y = share_axis("Accuracy in each window", drawn)
    return LinePlot(caption, cycle_axis(*span), y, drawn, changes, "rubric changed")


def _averaged(points: Sequence[Point], step: int) -> list[Point]:
    """The mean of each `step` points, so that a long run's curve stays legible and small."""
    means = []
    for start in range(0, len(points), step):
        held = points[start : start + step]
        spreads = [point.spread for point in held if point.spread]
        spread = [fmean(ends) for ends in zip(*spreads, strict=True)]
        x = fmean([point.x for point in held])
        means.append(Point(x, fmean([point.y for point in held]), spread or None))
    return means
