"""A comparison in words and tables: the conclusion first, and then what it rests on."""

import json
from collections.abc import Iterator, Sequence

from cyclotron_catalog.analysis.comparison import Comparison, Entry, Pair, turned
from cyclotron_catalog.analysis.subject import WindowScores
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.numerals import counted
from cyclotron_catalog.presentation import blocks as say
from cyclotron_catalog.presentation.blocks import MISSING, Block, Ranking, Table
from cyclotron_catalog.presentation.pairs import slices, tests

_SIDE_BY_SIDE = 6  # with more recordings than this, a column for each is too wide to read
_MOST_WINDOWS = 50
_LONGEST_SETTING = 60
METRICS_DISAGREE = "metrics disagree"
WHY_METRICS_DISAGREE = "Metrics disagree: accuracy favours one, and balanced accuracy the other."


def comparison(result: Comparison, *, details: bool = False) -> Iterator[Block]:
    """Two recordings are shown in full. More get one table, unless `details` asks for the rest."""
    two = len(result.recordings) == 2
    yield result.headline
    yield from cautions(result)
    if not two:
        yield from ranking(result)
    if two or details:
        yield from _rates(result)
        yield from tests(result)
    yield from slices(result)
    if two or details:
        yield from _windows(result.recordings, of_imports=details)
        yield from setups(result)
    elif result.differences.keys() - {"decision_model"}:
        yield _names_of_differences(result)
    yield from disagreements(result)
    yield from result.advice


def other_causes(forced: Sequence[str], confounds: Sequence[str]) -> Iterator[str]:
    """What could explain a gap besides what the experiment varies."""
    if forced:
        yield f"WARNING: forced across benchmarks or setups. {'; '.join(forced)}."
    if confounds:
        yield f"Possible confound: the recordings also differ in {', '.join(confounds)}."


def cautions(result: Comparison) -> Iterator[str]:
    """What the reader must know before trusting the figures."""
    yield from other_causes(result.forced, result.confounds)
    if result.cycles:
        first, last = result.cycles
        yield f"Every figure and cost is for cycles {first} to {last}."
    if result.labels_changed is not None:
        yield f"The corpus changed {counted(result.labels_changed, 'gold label')}."


def by_rank(result: Comparison) -> list[Entry]:
    """The entries by the rank of their setups, and within a setup by their own scores."""

    def place(entry: Entry) -> tuple[bool, int, float, str]:
        return entry.rank is None, entry.rank or 0, -(entry.score or 0), entry.id

    return sorted(result.recordings, key=place)


def ranking(result: Comparison) -> Iterator[Block]:
    """A row for each recording, against the leader or the baseline."""
    entries = by_rank(result)
    against = {pair.b: pair for pair in result.pairs_of(result.reference)}
    rows = [_ranking_row(result, entry, against.get(entry.id)) for entry in entries]
    headings = [name for name in rows[0] if any(row[name] != MISSING for row in rows)]
    filled = [{name: row[name] for name in headings} for row in rows]
    title = f"Each against {result.reference}, in points"
    yield Ranking(title, filled, "recording", optional=("model", "gap's interval"))
    if notes := list(_ranking_notes(result, headings)):
        yield "\n".join(notes)


def _ranking_row(result: Comparison, entry: Entry, pair: Pair | None) -> dict[str, str]:
    """`pair` has the reference as its `a`, and is None in the reference's own row."""
    test = turned(pair.final) if pair and not pair.selective else None
    has_replicates = any(other.runs > 1 for other in result.recordings)
    return {
        "rank": say.text(entry.rank),
        "recording": entry.id,
        "model": say.text(entry.decision_model),
        Metric(result.metric, result.positive_label).title: say.percent(entry.score),
        "setup mean": say.percent(entry.setup_score) if has_replicates else MISSING,
        "gap": say.points(test.difference if test else None),
        "gap's interval": say.point_range(test.interval if test else None),
        "Holm p": say.p_value(pair.final.p_holm if pair else None),
        "cost": say.dollars(entry.usd_total, entry.cost_estimated),
        "unbeaten": "yes" if entry.unbeaten else MISSING,
        "conclusion": standing(result, pair),
    }


def role_of_reference(baseline: str | None, winner: str | None, reference: str) -> str:
    """What a table calls the row that the others are tested against."""
    if baseline:
        return "baseline"
    return "winner" if winner == reference else "leader"


def standing(result: Comparison, pair: Pair | None) -> str:
    """How `b` stands to the reference, which is `a`. With no pair, what the reference is."""
    if pair is None:
        return role_of_reference(result.baseline, result.winner, result.reference)
    if pair.balanced:
        return METRICS_DISAGREE
    if pair.ahead == pair.a:
        return "scored lower" if result.of_runs else "worse"
    if pair.ahead == pair.b:
        return "scored higher" if result.of_runs else "better"
    return pair.final.conclusion


def _ranking_notes(result: Comparison, headings: Sequence[str]) -> Iterator[str]:
    if "setup mean" in headings:
        yield "The runs of a setup share its rank, which goes by their mean. A rank is no test."
    elif result.of_runs:
        yield "Each rank rests on a single run, and may be luck."
    if "unbeaten" in headings:
        yield "Unbeaten: no other setup here scores as well for less, or better for as little."
    if any(pair.balanced for pair in result.pairs_of(result.reference)):
        yield WHY_METRICS_DISAGREE
    if any(pair.unshared for pair in result.pairs):
        yield "The ranks are on different stories; each test uses those that both decided."
    for reason in sorted({pair.untested for pair in result.pairs if pair.untested}):
        yield f"Not tested where {reason}."


def figures(result: Comparison) -> Iterator[Block]:
    """The rates and costs of each recording, and the accuracy of runs by window."""
    yield from _rates(result)
    yield from _windows(result.recordings, of_imports=False)


def _rates(result: Comparison) -> Iterator[Table]:
    entries = result.recordings
    has_raw = any(entry.raw for entry in entries)
    columns = [_figures(entry, named_sides=has_raw) for entry in entries]
    names = []
    for column in columns:
        names += [name for name, cell in column.items() if cell != MISSING and name not in names]
    if not names:
        return
    title = "Scores, with counts and 95% intervals"
    ids = [entry.id for entry in entries]
    cells = [[column.get(name, MISSING) for name in names] for column in columns]
    if len(entries) > _SIDE_BY_SIDE:
        rows = [[id, *row] for id, row in zip(ids, cells, strict=True)]
        yield Table(title, ["recording", *names], rows)
    else:
        yield Table(title, ["", *ids], zip(names, *cells, strict=True))


def _figures(entry: Entry, *, named_sides: bool) -> dict[str, str]:
    cells = {}
    for name, side in [("final", entry.final), ("raw", entry.raw)]:
        if side is None:
            continue
        prefix = f"{name} " if named_sides else ""
        cells[f"{prefix}accuracy"] = say.rate(side.accuracy)
        if entry.positive_label:
            cells[f"{prefix}recall of {entry.positive_label}"] = say.rate(side.recall)
            cells[f"{prefix}precision of {entry.positive_label}"] = say.rate(side.precision)
    cells["cost"] = say.dollars(entry.usd_total, entry.cost_estimated)
    return cells


def _windows(entries: Sequence[Entry], *, of_imports: bool) -> Iterator[Table]:
    """An import does not learn, so its windows are shown only on request, and if it has several."""
    shown = {}
    for entry in entries:
        if not entry.imported or (of_imports and len(entry.windows) > 1):
            shown[entry.id] = {(w["first_cycle"], w["last_cycle"]): w for w in entry.windows}
    spans = sorted({span for windows in shown.values() for span in windows})
    if not spans:
        return
    title = "Accuracy by window: final / raw / majority baseline"
    if len(spans) > _MOST_WINDOWS:
        spans = spans[-_MOST_WINDOWS:]
        title += f" (the last {_MOST_WINDOWS} windows)"
    cycles = [f"{first}-{last}" for first, last in spans]
    cells = {id: [_window(own.get(span)) for span in spans] for id, own in shown.items()}
    if len(shown) > max(len(spans), 2):
        yield Table(title, ["recording", *cycles], [[id, *row] for id, row in cells.items()])
    else:
        yield Table(title, ["cycles", *cells], zip(cycles, *cells.values(), strict=True))


def _window(window: WindowScores | None) -> str:
    if window is None:
        return MISSING
    accuracies = (window["accuracy"], window["raw_accuracy"], window["majority_baseline"])
    return " / ".join(map(say.percent, accuracies))


def setups(result: Comparison) -> Iterator[Block]:
    """The settings that differ, with their values if those fit side by side."""
    if result.differences and len(result.recordings) <= _SIDE_BY_SIDE:
        ids = [entry.id for entry in result.recordings]
        rows = [[name, *map(_setting, own.values())] for name, own in result.differences.items()]
        yield Table("Setup differences", ["setting", *ids], rows, "<")
    elif result.differences:
        yield _names_of_differences(result)


def _names_of_differences(result: Comparison) -> str:
    return f"The setups differ in {', '.join(result.differences)}."


def _setting(value: object) -> str:
    if value is None:
        return MISSING
    shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return shown if len(shown) <= _LONGEST_SETTING else f"{shown[: _LONGEST_SETTING - 3]}..."


def disagreements(result: Comparison) -> Iterator[Block]:
    """The listed stories on which the final decisions differ."""
    ids = [entry.id for entry in result.recordings]
    headings = ["story", "gold", *ids]
    rows = [[s.story_id, s.gold, *map(s.answers.get, ids)] for s in result.disagreements]
    if any(story.title for story in result.disagreements):
        headings.append("title")
        for row, story in zip(rows, result.disagreements, strict=True):
            row.append(story.title)
    title = "Stories on which the final decisions differ"
    if result.disagreeing != len(rows):
        title += f" (the first {len(rows)} of {result.disagreeing})"
    if rows:
        yield Table(title, headings, [list(map(say.text, row)) for row in rows], "<")
