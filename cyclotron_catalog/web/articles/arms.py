"""The article on a table of arms."""

from collections.abc import Iterator

from cyclotron_catalog.analysis.arms.results import Replicates
from cyclotron_catalog.domain import numerals as say
from cyclotron_catalog.presentation import replicates as words
from cyclotron_catalog.presentation.blocks import Table
from cyclotron_catalog.web import charts
from cyclotron_catalog.web.articles import curves
from cyclotron_catalog.web.articles.article import (
    Article,
    Part,
    Section,
    capitalised,
    file_name,
    title_of,
)
from cyclotron_catalog.web.charts import Estimate, Point, Series
from cyclotron_catalog.web.short_names import short_names


def about_arms(result: Replicates) -> Article:
    """Lay out the conclusion, each arm's interval and curve, and the table."""
    names = [arm.name for arm in result.ranked]
    ids = [id for arm in result.ranked for id in arm.values]
    sections = [
        Section("Ranking" if len(names) > 1 else "The runs", [_ranking(result)]),
        Section("Learning", list(_learning(result))),
        Section("Table of arms", [words.arms_table(result), *_notes(result)]),
        Section(f"The {say.counted(len(ids), 'run')}", [_runs(result)], folded=True),
    ]
    return Article(
        title=title_of(names, "arms"),
        headline=result.headline,
        sections=sections,
        file_name=f"arms-{file_name(names, 'arms', result.cycles)}",
        cautions=list(words.cautions(result)),
        remarks=[f"What varies: {', '.join(result.differences)}."] if result.differences else [],
        names=short_names(names),
        ids=ids,
    )


def _ranking(result: Replicates) -> charts.IntervalPlot:
    rows = [
        Estimate(
            name=arm.name,
            value=arm.mean,
            interval=arm.interval,
            figure=say.percent(arm.mean),
            range_figure=say.percent_range(arm.interval) if arm.interval else "",
            note=say.counted(len(arm.values), "run"),
            rank=1 + sum(other.mean > arm.mean for other in result.sets),
            runs=list(arm.values.values()),
            stressed=arm.name == result.winner,
        )
        for arm in result.ranked
    ]
    caption = "Each arm's mean, with its 95% interval. The open circles are its runs."
    return charts.interval_plot(caption, capitalised(result.metric_title), rows)


def _learning(result: Replicates) -> Iterator[Part]:
    spans = [(point.first_cycle, point.last_cycle) for arm in result.sets for point in arm.curve]
    if not spans and not result.cycles:
        return
    series = []
    for place, arm in enumerate(result.ranked):
        points = [
            Point(curves.middle(point.first_cycle, point.last_cycle), point.mean, point.range)
            for point in arm.curve
        ]
        series.append(Series(arm.name, points, place))
    caption = "Each line is the mean of an arm's runs, and its band spans them."
    span = result.cycles or (min(spans)[0], max(last for _, last in spans))
    yield curves.learning_plot(curves.within_the_colours(series, "arm"), span, caption)


def _notes(result: Replicates) -> Iterator[str]:
    """How to read the table, in one paragraph. What varies is said under the headline."""
    if notes := " ".join(words.notes(result._replace(differences=[]))):
        yield notes


def _runs(result: Replicates) -> Table:
    rows = [
        [id, arm.name, say.percent(value)]
        for arm in result.ranked
        for id, value in arm.values.items()
    ]
    return Table("", ["recording", "arm", result.metric_title], rows, "<<>")
