"""The plots of a comparison: the ranking, the gaps, the learning curves and the cost."""

from collections.abc import Iterator
from statistics import fmean
from string import ascii_uppercase

from cyclotron_catalog.analysis.comparison import Comparison, Entry, Pair, turned
from cyclotron_catalog.analysis.sentences import p_name
from cyclotron_catalog.domain import numerals as say
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.statistics import Interval
from cyclotron_catalog.presentation.comparison import by_rank, standing
from cyclotron_catalog.web import charts
from cyclotron_catalog.web.articles import curves
from cyclotron_catalog.web.articles.article import Part, Section, capitalised, some_of
from cyclotron_catalog.web.charts import COLOURS, Estimate, LinePlot, Point, Series
from cyclotron_catalog.web.short_names import ShortNames

_MOST_NAMED = 6

_ColourGroups = dict[str, list[Entry]]
"""The recordings that share a colour, by their name in a legend."""


def ranking(result: Comparison) -> charts.IntervalPlot:
    """Each recording's score and interval, in order of rank."""
    grouped = any(entry.runs > 1 for entry in result.recordings)
    rows = []
    for members in _setups(result):
        heading = _setup_heading(members[0]) if grouped else ""
        for entry in members:
            interval = _interval(result, entry)
            row = Estimate(
                name=entry.id,
                value=entry.score,
                interval=interval,
                figure="unknown" if entry.score is None else say.percent(entry.score),
                range_figure=say.percent_range(interval) if interval else "",
                rank=None if grouped else entry.rank,
                stressed=entry.id == result.leader,
                heading=heading if entry is members[0] else "",
            )
            rows.append(row)
    caption = "Each one's score"
    if any(row.interval for row in rows):
        caption += ", with its 95% interval. Two intervals can overlap even when the gap is clear"
    caption += "."
    if any(pair.unshared for pair in result.pairs):
        caption += " The scores are on different stories; each test uses those that both decided."
    return charts.interval_plot(caption, capitalised(_metric_title(result)), rows)


def _setups(result: Comparison) -> list[list[Entry]]:
    """The recordings of each setup, in order of rank."""
    setups: dict[int, list[Entry]] = {}
    for entry in by_rank(result):
        setups.setdefault(entry.setup, []).append(entry)
    return list(setups.values())


def _setup_heading(entry: Entry) -> str:
    """The rank and the mean of a recording's setup."""
    rank = "No rank" if entry.rank is None else f"Rank {entry.rank}"
    if entry.runs == 1:
        return f"{rank}: a single run"
    return f"{rank}: {entry.runs} runs of one setup, mean {say.percent(entry.setup_score)}"


def _interval(result: Comparison, entry: Entry) -> Interval | None:
    """The interval of a score that is a plain share. Balanced accuracy and F1 have none."""
    side = entry.final
    rates = {"accuracy": side.accuracy, "precision": side.precision, "recall": side.recall}
    rate = rates.get(result.metric)
    return rate.interval if rate else None


def _metric_title(result: Comparison) -> str:
    return Metric(result.metric, result.positive_label).title


def gaps(result: Comparison) -> Iterator[Part]:
    """Each recording against the leader or the baseline, in order of rank."""
    against = {pair.b: pair for pair in result.pairs_of(result.reference)}
    rows = [_gap(result, against[entry.id]) for entry in by_rank(result) if entry.id in against]
    caption = "The gap on the stories that both decided, with its 95% interval."
    if len(result.pairs) > 1:
        caption += " Each interval is for its pair alone, and Holm's p allows for all the pairs."
    if any(row.value is not None for row in rows):
        title = f"Gap in {_metric_title(result)}, in points"
        yield charts.interval_plot(caption, title, rows, charts.as_points, reference=0)
    for reason in sorted({pair.untested for pair in against.values() if pair.untested}):
        yield f"Not tested where {reason}."


def _gap(result: Comparison, pair: Pair) -> Estimate:
    """`pair` has the reference as its `a`. A gap on reviewed stories alone is not the runs' own."""
    test = turned(pair.final)
    if pair.selective:
        test = test._replace(difference=None, interval=None)
    note = standing(result, pair)
    if test.p_holm is not None:
        note += f", {p_name(len(result.pairs))} = {say.p_value(test.p_holm)}".replace("= <", "< ")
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
    groups = _groups(result, names)
    parts = {
        "learning": list(_learning(result, groups)),
        "cost": list(_cost(result, groups, names)),
    }
    heading = " and ".join(name for name, own in parts.items() if own)
    return Section(heading.capitalize(), [*parts["learning"], *parts["cost"]])


def _groups(result: Comparison, names: ShortNames) -> _ColourGroups:
    """Each recording by itself. Where they outnumber the colours, those of a setup go together."""
    if len(result.recordings) <= COLOURS:
        return {entry.id: [entry] for entry in by_rank(result)}
    groups = {}
    for members in _setups(result):
        name = members[0].id
        if len(members) > 1:
            name = f"the {len(members)} runs like {names.labels[name]}"
        groups[name] = members
    return groups


def _learning(result: Comparison, groups: _ColourGroups) -> Iterator[Part]:
    """Every run's curve, in the colour of its group."""
    runs = [entry for entry in result.recordings if not entry.imported]
    if not runs:
        return
    series = []
    for colour, (name, members) in enumerate(groups.items()):
        for entry in members:
            windows = [] if entry.imported else entry.windows
            points = curves.window_points(windows, "accuracy", intervals=len(runs) <= 2)
            series.append(Series(name if entry is members[0] else "", points, colour))
    caption = "Learning curves: the final decisions on every story."
    if len(runs) <= 2:
        caption += " The bands are 95% intervals."
    if len(runs) < len(result.recordings):
        caption += " Imported predictions do not learn, and have no curve."
    span = result.cycles or (1, max(entry.stories for entry in runs))
    yield curves.learning_plot(curves.within_the_colours(series, "run"), span, caption)


def _cost(result: Comparison, groups: _ColourGroups, names: ShortNames) -> Iterator[Part]:
    """A lettered point for each group whose cost and score are known."""
    series = []
    for place, (name, members) in enumerate(groups.items()):
        if point := _priced(result, members):
            series.append(Series(name, [point], place if place < COLOURS else None))
    entries = by_rank(result)
    unpriced = [names.labels[entry.id] for entry in entries if entry.usd_total is None]
    if not series:
        if len(unpriced) == len(entries) and not all(entry.imported for entry in entries):
            yield "There is no plot of cost, because none of these has a known cost."
        return
    shown = [own._replace(tag=letter) for own, letter in zip(series, ascii_uppercase, strict=False)]
    caption = "Higher and further left is better."
    if len(groups) < len(entries):
        caption += " A setup's point is the mean of its runs, and its whisker spans them."
    elif any(own.points[0].spread for own in shown):
        caption += " The whiskers are 95% intervals."
    if len(shown) < len(series):
        caption += f" The first {len(shown)} of {len(series)} are shown."
    remarks = {
        "Unbeaten in score and cost": [own.tag for own in shown if groups[own.name][0].unbeaten],
        "The cost is an estimate": [
            own.tag for own in shown if any(entry.cost_estimated for entry in groups[own.name])
        ],
        "Left out, for lack of a cost": unpriced,
    }
    for remark, items in remarks.items():
        if items:
            caption += f" {remark}: {some_of(items, _MOST_NAMED)}."
    costs = [own.points[0].x for own in shown]
    x = charts.axis("Cost in US dollars", [0, *costs], charts.as_dollars)
    y = charts.share_axis(f"{capitalised(_metric_title(result))} against cost", shown)
    yield LinePlot(caption, x, y, shown)


def _priced(result: Comparison, members: list[Entry]) -> Point | None:
    """The mean cost and score of those of these recordings that have both."""
    costs = []
    scores = []
    for entry in members:
        if entry.usd_total is not None and entry.score is not None:
            costs.append(entry.usd_total)
            scores.append(entry.score)
    if not costs:
        return None
    spread = _interval(result, members[0]) if len(members) == 1 else (min(scores), max(scores))
    return Point(fmean(costs), fmean(scores), spread)
