"""What a page about one recording, or about several, says. The report and the panel both show these."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cyclotron_catalog.analysis.compare import Comparison
from cyclotron_catalog.analysis.guard import flattened
from cyclotron_catalog.analysis.stats import Stats
from cyclotron_catalog.catalog import Catalog
from cyclotron_catalog.domain import privacy
from cyclotron_catalog.domain.names import UNSTATED_ORIGIN, Document
from cyclotron_catalog.errors import InputError, RefusedError
from cyclotron_catalog.presentation import blocks as say
from cyclotron_catalog.presentation import comparison, statistics
from cyclotron_catalog.presentation.blocks import REVEALED_NOTE, Block, Table
from cyclotron_catalog.web import charts

_MOST_PAIRS = 21


class Chart(NamedTuple):
    name: str
    caption: str
    draw: charts.Drawing


class Section(NamedTuple):
    heading: str
    blocks: Sequence[Block] = ()
    charts: Sequence[Chart] = ()
    bullets: Sequence[str] = ()


class Article(NamedTuple):
    title: str
    lead: str
    cautions: Sequence[str]
    sections: list[Section]


def about_one(catalog: Catalog, id: str, **scoring: Any) -> Article:
    document, stats = privacy.public(catalog.show(id)), catalog.stats(id, **scoring)
    if scoring.get("corpus"):
        _require_whole_windows(stats.stories, stats.windows)
    stats = stats._replace(
        label_provenance=document.get("setup", {}).get("corpus", {}).get("label_provenance")
    )
    star, sides = statistics.mark(stats), statistics.sides(stats)
    calibrated = {name: side.calibration for name, side in sides.items() if side.calibration}
    setup = [
        [name, say.text(value)]
        for name, value in flattened(document.get("setup", {}))
        if value is not None
    ]
    sections = [
        Section("What to notice", bullets=document.get("notice") or []),
        Section("Learning and calibration", charts=list(_plots_of_one(stats))),
        Section("Scores", [*statistics.overview(stats), statistics.changes(stats)]),
        Section(
            "Confusion", [statistics.confusion(name, side, star) for name, side in sides.items()]
        ),
        Section(
            "Routing",
            [t for name, own in calibrated.items() for t in statistics.routing(name, own, star)],
        ),
        Section("Cost", list(_cost(document))),
        Section("Setup", [Table("", ["setting", "value"], setup, "<")]),
    ]
    return Article(
        document.get("title") or id,
        document.get("summary") or "",
        [REVEALED_NOTE] * bool(star),
        sections,
    )


def _plots_of_one(stats: Stats) -> Iterator[Chart]:
    if any(window["accuracy"] is not None for window in stats.windows):
        caption = "Learning curve: accuracy on every story of each window, with 95% intervals."
        yield Chart("learning", caption, charts.learning(stats))
    if stats.final.calibration:
        caption = f"Reliability{statistics.mark(stats)}: how often answers of each confidence were right, with 95% intervals."
        yield Chart("reliability", caption, charts.reliability(statistics.sides(stats)))


def _cost(document: Document) -> Iterator[Block]:
    cost = document.get("cost", {})
    parts = {
        "decision model": "decision_model_usd",
        "optimizer": "optimizer_usd",
        "total": "usd_total",
    }
    rows = [
        [name, say.dollars(cost.get(key), cost.get("estimated", False))]
        for name, key in parts.items()
    ]
    yield Table("", ["part", "cost of the whole run"], rows)
    yield cost.get("price_basis") or "The prices are unknown."


def about_several(catalog: Catalog, *ids: str, corpus: Any = None, **options: Any) -> Article:
    result = catalog.compare(*ids, corpus=corpus, **options)
    if corpus:  # a single story's label may be shown only where a recording revealed it
        for entry in result.recordings:
            _require_whole_windows(entry.stories, entry.windows)
        result = result._replace(disagreements=catalog.compare(*ids, **options).disagreements)
    private = {
        k: v
        for entry in result.recordings
        for k, v in privacy.secrets(catalog.show(entry.id)).items()
    }
    result = _public(result, private)
    entries = result.recordings
    sources = [
        [entry.id, say.text(entry.title), entry.label_provenance or UNSTATED_ORIGIN]
        for entry in entries
    ]
    sections = [
        Section("Ranking", list(comparison.ranking(result))),
        Section("Paired tests", list(comparison.tests(result))),
        Section("Plots", charts=list(_plots_of_several(result))),
        Section("Figures", list(comparison.figures(result))),
        Section("Disagreements", list(comparison.disagreements(result))),
        Section(
            "Setup",
            [*comparison.setups(result), Table("", ["recording", "title", "labels"], sources, "<")],
        ),
    ]
    title = (
        " against ".join(entry.id for entry in entries)
        if len(entries) == 2
        else f"{len(entries)} recordings compared"
    )
    cautions = [
        *comparison.cautions(result),
        *[REVEALED_NOTE] * any(entry.revealed_only for entry in entries),
    ]
    return Article(
        title,
        "Tested story by story. This compares these runs, not the setups that made them.",
        cautions,
        sections,
    )


def _plots_of_several(result: Comparison) -> Iterator[Chart]:
    def first(shown: Sequence[object], of: Sequence[object]) -> str:
        return f" The first {len(shown)} of {len(of)} are shown." if len(shown) < len(of) else ""

    ranked = comparison.by_rank(result)
    leaders = ranked[: len(charts.COLOURS)]
    if any(window["accuracy"] is not None for entry in leaders for window in entry.windows):
        caption = "Learning curves: final decisions on every story of each window."
        yield Chart("curves", caption + first(leaders, ranked), charts.overlaid(leaders))
    if tested := [pair for pair in result.pairs if pair.final.interval]:
        caption = "Paired differences in final decisions, with 95% intervals." + first(
            tested[:_MOST_PAIRS], tested
        )
        yield Chart("differences", caption, charts.differences(tested[:_MOST_PAIRS]))
    if any(entry.accuracy and entry.usd_total is not None for entry in ranked):
        yield Chart(
            "cost",
            "Accuracy against cost, with 95% intervals.",
            charts.accuracy_against_cost(ranked),
        )


def about(catalog: Catalog, *ids: str, disagreements: int = 50, **options: Any) -> Article:
    """One recording, or a comparison. `options` are those of `Catalog.compare`."""
    if len(set(ids)) > 1 or options.get("benchmark") or options.get("baseline"):
        return about_several(catalog, *ids, disagreements=disagreements, **options)
    if not ids:
        raise InputError("name one or more recordings, or a benchmark")
    return about_one(catalog, ids[0], cycles=options.get("cycles"), corpus=options.get("corpus"))


def _require_whole_windows(stories: int, windows: Sequence[Document]) -> None:
    """An export gives unrevealed labels away only as whole windows' figures. A narrower range could single one out."""
    if stories != sum(window["last_cycle"] - window["first_cycle"] + 1 for window in windows):
        raise RefusedError(
            "with --corpus, a report's --cycles must be whole windows, so that no unrevealed label shows"
        )


def _public(result: Comparison, private: Mapping[str, str]) -> Comparison:
    """Without what an export drops from recording.json. Labels and stories are exported as they are."""
    entries = []
    for entry in result.recordings:
        texts = {
            field: getattr(entry, field)
            for field in ("title", "decision_model", "label_provenance")
        }
        entries.append(entry._replace(replicate_of=None, **privacy.redact(texts, private)))
    texts = {"differences": result.differences, "forced": result.forced}
    return result._replace(recordings=entries, **privacy.redact(texts, private))
