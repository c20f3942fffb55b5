"""A comparison in words: what was measured, on how much, and how sure that is."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from cyclotron_catalog.analysis.compare import Comparison, Entry, Pair
from cyclotron_catalog.domain.paired import PairedTest
from cyclotron_catalog.presentation import blocks as say
from cyclotron_catalog.presentation.blocks import MISSING, REVEALED_NOTE, Block, Table

_SIDES = {"final": "final decisions", "raw": "raw answers"}
_SIDE_BY_SIDE = 6  # with more recordings than this, a column for each is too wide to read


def comparison(result: Comparison) -> Iterator[Block]:
    yield from cautions(result)
    yield from setups(result)
    if len(result.recordings) > 2:
        yield from ranking(result)
    yield from figures(result)
    yield from tests(result)
    if any(entry.revealed_only for entry in result.recordings):
        yield REVEALED_NOTE
    yield from disagreements(result)
    if sets := sorted({entry.replicate_of for entry in result.recordings if entry.replicate_of}):
        yield (
            "This tests single runs, and two runs of one setup can differ by chance. "
            f"To compare setups, run: replicates {' '.join(sets[:2])}"
        )


def setups(result: Comparison) -> Iterator[Block]:
    if result.differences and len(result.recordings) <= _SIDE_BY_SIDE:
        rows = [
            [name, *map(_setting, values.values())] for name, values in result.differences.items()
        ]
        yield Table(
            "Setup differences", ["setting", *(entry.id for entry in result.recordings)], rows, "<"
        )
    elif result.differences:
        yield f"The setups differ in {', '.join(result.differences)}."


def figures(result: Comparison) -> Iterator[Block]:
    if any(entry.windows for entry in result.recordings):
        yield _windows(result.recordings)
    yield _rates(result.recordings)


def tests(result: Comparison) -> Iterator[Block]:
    return _one_pair(result.pairs[0]) if len(result.pairs) == 1 else _many_pairs(result.pairs)


def disagreements(result: Comparison) -> Iterator[Block]:
    answers = [entry.id for entry in result.recordings]
    rows = [
        [
            d.story_id,
            say.text(d.gold),
            *(say.text(d.answers.get(name)) for name in answers),
            say.text(d.title),
        ]
        for d in result.disagreements
    ]
    if rows:
        yield Table(
            "Stories on which the final decisions differ",
            ["story", "gold", *answers, "title"],
            rows,
            "<",
        )


def cautions(result: Comparison) -> Iterator[str]:
    if result.forced:
        yield f"WARNING: forced across benchmarks. {'; '.join(result.forced)}."
    if result.confounds:
        yield f"Possible confound: the recordings also differ in {', '.join(result.confounds)}."
    if result.cycles:
        yield "Cycles {} to {} only; costs are those of the whole run.".format(*result.cycles)


def _setting(value: object) -> str:
    shown = (
        value
        if isinstance(value, str)
        else MISSING
        if value is None
        else json.dumps(value, ensure_ascii=False)
    )
    return shown if len(shown) <= 60 else f"{shown[:57]}..."


def by_rank(result: Comparison) -> list[Entry]:
    return sorted(result.recordings, key=lambda entry: (entry.rank is None, entry.rank, entry.id))


def ranking(result: Comparison) -> Iterator[Block]:
    entries = by_rank(result)
    rows = [
        [
            say.text(e.rank),
            e.id,
            say.text(e.decision_model),
            say.rate(e.accuracy),
            say.dollars(e.usd_total, e.cost_estimated),
            "yes" if e.unbeaten else MISSING,
        ]
        for e in entries
    ]
    headings = ["rank", "recording", "model", "accuracy (95% interval)", "cost", "unbeaten"]
    yield Table("Ranking by final decisions on every story", headings, rows, "><<>><")
    notes = [
        "Unbeaten: no other is as accurate and as cheap, and better on one. Only a known cost earns the mark."
    ]
    if any(entry.rank is None for entry in entries):
        notes.append(
            "A recording has no rank where its accuracy on every story is unknown; --corpus FILE supplies it."
        )
    if any(pair.unshared for pair in result.pairs):
        notes.append(
            "The ranks are on different stories; the paired tests use those that both decided."
        )
    yield "\n".join(notes)


def _windows(entries: Sequence[Entry]) -> Table:
    spans = sorted(
        {(w["first_cycle"], w["last_cycle"]) for entry in entries for w in entry.windows}
    )
    title = "Accuracy by window, on every story: final / raw / majority baseline"
    if len(spans) > 50:
        spans, title = spans[-50:], f"{title} (the last 50 windows)"
    shown = [
        {(w["first_cycle"], w["last_cycle"]): _window(w) for w in entry.windows}
        for entry in entries
    ]
    names, cycles = [entry.id for entry in entries], [f"{first}-{last}" for first, last in spans]
    cells = [[own.get(span, MISSING) for span in spans] for own in shown]
    if len(entries) > max(len(spans), 2):
        return Table(
            title,
            ["recording", *cycles],
            [[name, *row] for name, row in zip(names, cells, strict=True)],
        )
    return Table(title, ["cycles", *names], zip(cycles, *cells, strict=True))


def _window(window: dict[str, Any]) -> str:
    return " / ".join(
        say.percent(window[key]) for key in ("accuracy", "raw_accuracy", "majority_baseline")
    )


def _rates(entries: Sequence[Entry]) -> Table:
    selective = any(entry.revealed_only for entry in entries)
    columns = [_figures(entry, selective) for entry in entries]
    names = [
        name
        for name in dict.fromkeys(n for c in columns for n in c)
        if {c.get(name) for c in columns} != {MISSING}
    ]
    title, ids = "Overall, with counts and 95% intervals", [entry.id for entry in entries]
    cells = [[column.get(name, MISSING) for name in names] for column in columns]
    if len(entries) > _SIDE_BY_SIDE:
        return Table(
            title,
            ["recording", *names],
            [[name, *row] for name, row in zip(ids, cells, strict=True)],
        )
    return Table(title, ["", *ids], zip(names, *cells, strict=True))


def _figures(entry: Entry, selective: bool) -> dict[str, str]:
    mark, cells = "*" * entry.revealed_only, {}
    if selective:
        cells["final accuracy, every story"] = say.rate(entry.accuracy)
    for name, side in [("final", entry.final), ("raw", entry.raw)]:
        cells[f"{name} accuracy"] = say.rate(side and side.accuracy, mark)
        if side and entry.positive_label:
            cells[f"{name} {entry.positive_label} recall"] = say.rate(side.recall, mark)
            cells[f"{name} {entry.positive_label} precision"] = say.rate(side.precision, mark)
    return cells | {"cost": say.dollars(entry.usd_total, entry.cost_estimated)}


def _one_pair(pair: Pair) -> Iterator[str]:
    coverage = f"{pair.final.scored} stories scored; {pair.left_out} left out"
    coverage += ", as neither revealed their label" * bool(pair.left_out)
    yield coverage + (
        f"; {pair.unshared} more left out, as only one decided them." if pair.unshared else "."
    )
    for side, test in [("final", pair.final), ("raw", pair.raw)]:
        if test:
            yield paired(_SIDES[side], pair.a, pair.b, test, "*" * bool(pair.left_out))
    if pair.untested:
        yield f"No p-value: {pair.untested}."


def paired(what: str, a: str, b: str, test: PairedTest, mark: str) -> str:
    if not test.scored:
        return f"{what}: no story can be scored; the answers differ on {test.differ}"
    accuracy_a, accuracy_b = (
        say.percent(right / test.scored) + mark for right in (test.right_a, test.right_b)
    )
    differ = f"{test.differ}, scored or not" if mark else test.differ
    outcome = f"difference {say.points(test.difference)}{mark} points"
    if test.p is not None:
        outcome += f" (95% interval {say.point_range(test.interval)}), exact McNemar p = {say.p_value(test.p)}{mark}"
    return (
        f"{what}, {test.scored} stories{mark}: {a} {accuracy_a}, {b} {accuracy_b}\n"
        f"right for {a} only: {test.only_a}; for {b} only: {test.only_b}; the answers differ on {differ}\n"
        f"{outcome}: {test.conclusion}"
    )


def _many_pairs(pairs: Sequence[Pair]) -> Iterator[Block]:
    headings = ["a", "b", "scored", "left out", "only a", "only b", "differ"]
    headings += ["a - b", "95% interval", "p", "Holm p", "conclusion"]
    for side, what in _SIDES.items():
        rows = [_pair_row(pair, test) for pair in pairs if (test := getattr(pair, side))]
        if rows:
            yield Table(f"Exact McNemar tests of {what}, in points", headings, rows, "<<>>>>>>>>><")
    yield "Holm's p allows for the number of pairs, and decides the conclusion. Each interval is for its pair alone."
    yield from (
        f"Not tested where {why}."
        for why in sorted({pair.untested for pair in pairs if pair.untested})
    )


def _pair_row(pair: Pair, test: PairedTest) -> list[str]:
    mark = "*" * bool(pair.left_out)
    counts = map(
        str, (pair.shared + pair.unshared - test.scored, test.only_a, test.only_b, test.differ)
    )
    outcome = (
        say.point_range(test.interval),
        say.p_value(test.p),
        say.p_value(test.p_holm),
        test.conclusion,
    )
    return [
        pair.a,
        pair.b,
        f"{test.scored}{mark}",
        *counts,
        say.points(test.difference) + mark,
        *outcome,
    ]


def pair_rows(result: Comparison) -> Iterator[dict[str, Any]]:
    """A flat row for each pair and side, with raw values."""
    for pair in result.pairs:
        for side in _SIDES:
            if test := getattr(pair, side):
                row = {
                    "a": pair.a,
                    "b": pair.b,
                    "side": side,
                    "revealed_only": bool(pair.left_out),
                } | test._asdict()
                row["low"], row["high"] = row.pop("interval") or (None, None)
                yield row
