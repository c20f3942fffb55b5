"""The article on one recording."""

from collections.abc import Iterator, Sequence

from cyclotron_catalog.analysis.description import Stats
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.statistics import wilson
from cyclotron_catalog.index.browsing import RubricSpan
from cyclotron_catalog.presentation import blocks as say
from cyclotron_catalog.presentation import statistics as words
from cyclotron_catalog.presentation.blocks import Table
from cyclotron_catalog.web import charts
from cyclotron_catalog.web.articles import curves
from cyclotron_catalog.web.articles.article import (
    Article,
    Bullets,
    Part,
    Rubrics,
    Section,
    file_name,
    first_of,
)
from cyclotron_catalog.web.articles.confusions import mistakes
from cyclotron_catalog.web.charts import LinePlot, Point, Series

_MOST_LABELS = 6
_MOST_ROWS = 1000
_COSTS = {
    "decision model": "decision_model_usd",
    "optimizer": "optimizer_usd",
    "total": "usd_total",
}


def about_recording(
    stats: Stats,
    document: Document,
    settings: Document,
    rubrics: Sequence[RubricSpan] | None = None,
) -> Article:
    """Lay out the conclusion, the learning curve and the mistakes, and fold the rest.

    `settings` are the private ones, which a report gives without their values. A report has no
    `rubrics`.
    """
    notices = document.get("notice")
    raw_mistakes = list(mistakes("raw", stats.raw)) if stats.raw else []
    final_name = "final" if stats.raw else ""
    sections = [
        Section("Slices", list(words.slices(stats, details=True))),
        Section("What to notice", [Bullets(notices)] if notices else []),
        Section("Learning", list(_learning(stats, rubrics))),
        Section("Mistakes", [*mistakes(final_name, stats.final), *_reliability(stats)]),
        Section("Scores", list(_scores(stats)), folded=True),
        Section("Mistakes of the raw answers", raw_mistakes, folded=True),
        Section("Routing by confidence", list(_routing(stats)), folded=True),
        Section("Cost", list(_cost(document)), folded=True),
        Section("Setup", [_setup(document, settings)], folded=True),
    ]
    remarks = []
    review = (document.get("setup") or {}).get("review") or {}
    if stats.stories < (review.get("stories_total") or 0):
        remarks.append("Only cycles {:,} to {:,} are scored.".format(*stats.cycles))
    return Article(
        title=document.get("title") or stats.id,
        headline=stats.headline,
        sections=sections,
        file_name=file_name([stats.id], "recordings", stats.cycles if remarks else None),
        lead=document.get("summary") or "",
        remarks=[*remarks, *stats.advice],
    )


def _learning(stats: Stats, rubrics: Sequence[RubricSpan] | None) -> Iterator[Part]:
    if stats.imported:
        return
    baseline = curves.window_points(stats.windows, "majority_baseline")
    series = [
        Series("final", curves.window_points(stats.windows, "accuracy", intervals=True), 0),
        Series("raw", curves.window_points(stats.windows, "raw_accuracy"), 1),
        Series("majority baseline", baseline, None, guide=True),
    ]
    caption = "Every story of each window is scored. The band is the 95% interval."
    yield curves.learning_plot(series, stats.cycles, caption, stats.rubric_changes)
    if rubrics is None:
        return
    first, last = stats.cycles
    in_force = [span for span in rubrics if span.first_cycle <= last and span.last_cycle >= first]
    if in_force:
        yield Rubrics(in_force)
    elif stats.rubric_changes:
        yield f"To see its rubrics here, run `upgrade {stats.id} corpus=FILE run_dir=RUN`."


def _reliability(stats: Stats) -> Iterator[LinePlot]:
    series = []
    for colour, (name, side) in enumerate(words.sides(stats).items()):
        points = []
        for _, _, n, confidence, accuracy in side.calibration.bins if side.calibration else []:
            if confidence is not None and accuracy is not None:
                points.append(Point(confidence, accuracy, wilson(round(accuracy * n), n)))
        if points:
            series.append(Series(name if stats.raw else stats.id, points, colour, whiskers=True))
    if not series:
        return
    confidences = [point.x for own in series for point in own.points]
    x = charts.axis("Confidence", [*confidences, 1], charts.as_percent)
    ideal = [Point(x.low, x.low), Point(x.high, x.high)]
    series.append(Series("perfectly calibrated", ideal, None, guide=True))
    caption = "Answers below the dotted line were too sure. The whiskers are 95% intervals."
    yield LinePlot(caption, x, charts.share_axis("Accuracy at each confidence", series), series)


def _scores(stats: Stats) -> Iterator[Part]:
    """The table of scores. Many labels get a table of their own, with a row for each."""
    if len(stats.final.per_class) > _MOST_LABELS:
        yield from words.overview(stats._replace(final=stats.final._replace(per_class={})))
        yield _labels(stats)
    elif stats.final.n:
        yield from words.overview(stats)
    if not stats.imported:
        yield words.changes(stats)


def _labels(stats: Stats) -> Table:
    classes = stats.final.per_class
    recalls = {label: own.recall for label, own in classes.items()}
    labels = sorted(classes, key=lambda label: (not recalls[label].n, recalls[label].value))
    rows = [
        [label, say.rate(classes[label].recall), say.rate(classes[label].precision)]
        for label in labels[:_MOST_ROWS]
    ]
    title = f"{first_of(len(rows), len(labels), 'label')}, the lowest recall first"
    return Table(title, ["label", "recall", "precision"], rows)


def _routing(stats: Stats) -> Iterator[Part]:
    for name, side in words.sides(stats).items():
        calibration = side.calibration
        if calibration is None:
            continue
        labels = len(calibration.by_label)
        if labels > _MOST_LABELS:
            calibration = calibration._replace(by_label={})
            yield f"With {labels:,} labels, the thresholds for each answer are left out."
        yield words.reliability(name if stats.raw else "", calibration)
        yield from words.routing(name if stats.raw else "", calibration)


def _cost(document: Document) -> Iterator[Part]:
    cost = document.get("cost") or {}
    if all(cost.get(key) is None for key in _COSTS.values()):
        return
    estimated = cost.get("estimated", False)
    rows = [[name, say.dollars(cost.get(key), estimated)] for name, key in _COSTS.items()]
    if cost.get("usd_spent") is not None:
        rows.append(["really spent, with a seeded cache", say.dollars(cost["usd_spent"])])
    yield Table("", ["part", "cost of the whole run"], rows)
    yield cost.get("price_basis") or "The prices are unknown."


def _setup(document: Document, settings: Document) -> Table:
    """Every setting but the labels, which the scores list."""
    setup = (document.get("setup") or {}) | {"labels": None}
    named = [*_flattened(setup), *_flattened(settings)]
    return Table("", ["setting", "value"], [[name, say.text(value)] for name, value in named], "<")


def _flattened(block: Document, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Each value that is given in a nested object, under its dotted name."""
    for key, value in block.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value not in (None, "", []):
            yield f"{prefix}{key}", value
