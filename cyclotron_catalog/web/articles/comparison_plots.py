"""The plots of a comparison: the ranking, the gaps, the learning curves and the cost."""

from collections.abc import Iterator
from string import ascii_uppercase

from cyclotron_catalog.analysis.comparison import Comparison, Entry, Pair, turned
from cyclotron_catalog.domain import numerals as say
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.statistics import Interval
from cyclotron_catalog.presentation.comparison import _verdict as verdict
from cyclotron_catalog.presentation.comparison import by_rank
from cyclotron_catalog.web import charts
from cyclotron_catalog.web.articles import curves
from cyclotron_catalog.web.articles.article import Part, Section, some_of
from cyclotron_catalog.web.charts import COLOURS, Estimate, LinePlot, Point, Series
from cyclotron_catalog.web.short_names import ShortNames

_MOST_NAMED = 6


def ranking(result: Comparison) -> charts.IntervalPlot:
    """Each recording's score and interval, in order of rank."""
    rows = []
    setups = set()
    for entry in by_rank(result):
        interval = _interval(result, entry)
        note = ""
        if entry.runs > 1 and entry.rank not in setups:
            note = f"its setup's {entry.runs} runs average {say.percent(entry.setup_score)}"
        setups.add(entry.rank)
        rows.append(
            Estimate(
                name=entry.id,
                value=entry.score,
                interval=interval,
                figure="unknown" if entry.score is None else say.percent(entry.score),
                range_figure=say.percent_range(interval) if interval else "",
                note=note,
                rank=entry.rank,
                stressed=entry.id == result.leader,
            )
        )
    caption = "Each recording's score"
    if any(row.interval for row in rows):
        caption += ", with its 95% interval. Intervals can overlap though the gap is clear"
    caption += "."
    if any(entry.runs > 1 for entry in result.recordings):
        caption += " The runs of one setup share a rank, which goes by their mean."
    if any(pair.unshared for pair in result.pairs):
        caption += " The scores are on different stories; each test uses those that both decided."
    return charts.interval_plot(caption, _metric_title(result), rows)


def _interval(result: Comparison, entry: Entry) -> Interval | None:
    """The interval of a score that is a plain share. Balanced accuracy and F1 have none."""
    side = entry.final
    rates = {"accuracy": side.accuracy, "precision": side.precision, "recall": side.recall}
    rate = rates.get(result.metric)
    return rate.interval if rate else None


def _metric_title(result: Comparison) -> str:
    title = Metric(result.metric, result.positive_label).title
    return title[0].upper() + title[1:]


def gaps(result: Comparison) -> Iterator[Part]:
    """Each recording against the leader or the baseline, in order of rank."""
    against = {pair.b: pair for pair in result.pairs_of(result.reference)}
    rows = [_gap(result, against[entry.id]) for entry in by_rank(result) if entry.id in against]
    caption = "The gap on the stories that both decided, with its 95% interval."
    if len(result.pairs) > 1:
        caption += " Each interval is for its pair alone, and each p allows for all the pairs."
    if any(row.value is not None for row in rows):
        title = f"Gap in {Metric(result.metric, result.positive_label).title}, in points"
        yield charts.interval_plot(caption, title, rows, charts.as_points, reference=0)
    for reason in sorted({pair.untested for pair in against.values() if pair.untested}):
        yield f"Not tested where {reason}."


def _gap(result: Comparison, pair: Pair) -> Estimate:
    """`pair` has the reference as its `a`. A gap on reviewed stories alone is not the runs' own."""
    test = turned(pair.final)
    if pair.selective:
        test = test._replace(difference=None, interval=None)
    note = verdict(result, pair)
    if test.p_holm is not None:
        note += f", p = {say.p_value(test.p_holm)}".replace("= <", "< ")
    return Estimate(
        name=pair.b,
        value=test.difference,
        interval=test.interval,
        figure=say.points(test.difference),
        range_figure=say.point_range(test.interval) if test.interval else "",
        note=note,
    )


def learning_and_cost(result: Comparison, names: ShortNames) -> Section:
    """The learning curves beside the cost, under a heading that names those that there are."""
    parts = {"learning": list(_learning(result, names)), "cost": list(_cost(result, names))}
    heading = " and ".join(name for name, own in parts.items() if own)
    return Section(heading.capitalize(), [*parts["learning"], *parts["cost"]])


def _learning(result: Comparison, names: ShortNames) -> Iterator[Part]:
    """Every run's curve. Where the runs outnumber the colours, those of a setup share one."""
    runs = [entry for entry in by_rank(result) if not entry.imported]
    if not runs:
        return
    groups: dict[object, list[Entry]] = {}
    for entry in runs:
        groups.setdefault(entry.rank if len(runs) > COLOURS else entry.id, []).append(entry)
    series = []
    for colour, members in enumerate(groups.values()):
        name = members[0].id
        if len(members) > 1:
            name = f"the {len(members)} runs like {names.labels[name]}"
        for entry in members:
            points = curves.window_points(entry.windows, "accuracy", intervals=len(runs) <= 2)
            series.append(Series(name if entry is members[0] else "", points, colour))
    caption = "The final decisions on every story of each window."
    if len(runs) <= 2:
        caption += " The bands are 95% intervals."
    if len(runs) < len(result.recordings):
        caption += " Imported predictions do not learn, and have no curve."
    span = result.cycles or (1, max(entry.stories for entry in runs))
    yield curves.learning_plot(curves.within_the_colours(series, "run"), span, caption)


def _cost(result: Comparison, names: ShortNames) -> Iterator[Part]:
    entries = by_rank(result)
    points = {}
    for entry in entries:
        if entry.usd_total is not None and entry.score is not None:
            points[entry.id] = Point(entry.usd_total, entry.score, _interval(result, entry))
    unpriced = [entry.id for entry in entries if entry.usd_total is None]
    if not points:
        if not all(entry.imported for entry in entries) and len(unpriced) == len(entries):
            yield "There is no plot of cost, because none of these has a known cost."
        return
    series = [
        Series(id, [point], 0, tag=letter)
        for (id, point), letter in zip(points.items(), ascii_uppercase, strict=False)
    ]
    caption = "Higher and further left is better."
    if len(series) < len(points):
        caption += f" The first {len(series)} of {len(points)} are shown."
    remarks = {
        "Unbeaten in both score and cost": [entry.id for entry in entries if entry.unbeaten],
        "The cost is an estimate for": [entry.id for entry in entries if entry.cost_estimated],
        "Left out, for lack of a cost": unpriced,
    }
    for remark, ids in remarks.items():
        if ids:
            caption += f" {remark}: {some_of([names.labels[id] for id in ids], _MOST_NAMED)}."
    costs = [own.points[0].x for own in series]
    x = charts.axis("Cost in US dollars", [0, *costs], lambda usd: f"${usd:g}")
    yield LinePlot("Cost", caption, x, charts.share_axis(_metric_title(result), series), series)
