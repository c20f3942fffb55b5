"""The paired tests of a comparison, as tables and as flat rows."""

from collections.abc import Iterator
from typing import Any

from cyclotron_catalog.analysis.comparison import Comparison, Pair
from cyclotron_catalog.domain.metrics import Metric
from cyclotron_catalog.domain.numerals import counted
from cyclotron_catalog.domain.paired import PairedTest
from cyclotron_catalog.presentation import blocks as say
from cyclotron_catalog.presentation.blocks import MISSING, Block, Table

_MCNEMAR = "exact McNemar"
_METHODS = {
    "accuracy": _MCNEMAR,
    "recall": _MCNEMAR,
    "balanced_accuracy": "Newcombe",
    "precision": "delta method",
    "f1": "delta method",
}


def tests(result: Comparison) -> Iterator[Block]:
    """The tests of the one pair, or of every pair."""
    if len(result.pairs) == 1:
        return _one_pair(result, result.pairs[0])
    return _many_pairs(result)


def _sides(pair: Pair) -> dict[str, PairedTest]:
    return {"final": pair.final, "raw": pair.raw} if pair.raw else {"final": pair.final}


def _title(result: Comparison) -> str:
    metric = Metric(result.metric, result.positive_label).title
    return f"Paired test of {metric} ({_METHODS[result.metric]})"


def _one_pair(result: Comparison, pair: Pair) -> Iterator[Block]:
    if result.leader == pair.b:
        (pair,) = result.pairs_of(pair.b)
    tested = _sides(pair).values()
    rows = {
        "stories scored": [str(test.scored) for test in tested],
        "answered differently": [str(test.differ) for test in tested],
    }
    if _METHODS[result.metric] == _MCNEMAR:
        rows[f"right for {pair.a} only"] = [str(test.only_a) for test in tested]
        rows[f"right for {pair.b} only"] = [str(test.only_b) for test in tested]
    else:
        rows[pair.a] = [say.percent(test.score_a) for test in tested]
        rows[pair.b] = [say.percent(test.score_b) for test in tested]
    if not pair.selective:
        rows[f"{pair.a} minus {pair.b}, in points"] = [say.points(t.difference) for t in tested]
        rows["95% interval"] = [say.point_range(test.interval) for test in tested]
    rows["p"] = [say.p_value(test.p) for test in tested]
    rows["conclusion"] = [test.conclusion for test in tested]
    headings = ["", "final decisions", "raw answers"] if pair.raw else ["", "answers"]
    yield Table(_title(result), headings, [[name, *cells] for name, cells in rows.items()])
    left_out = []
    if pair.left_out:
        left_out.append(f"{counted(pair.left_out, 'story', 'stories')} with no known label")
    if pair.unshared:
        left_out.append(f"{counted(pair.unshared, 'story', 'stories')} that only one decided")
    if left_out:
        yield f"The test leaves out {' and '.join(left_out)}."


def _many_pairs(result: Comparison) -> Iterator[Block]:
    headings = ["a", "b", "scored", "only a", "only b", "a - b", "95% interval", "p", "Holm p"]
    for side, what in [("final", "final decisions"), ("raw", "raw answers")]:
        rows = [_pair_row(p, _sides(p)[side]) for p in result.pairs if side in _sides(p)]
        if rows:
            title = f"{_title(result)}, {what}, in points"
            yield Table(title, [*headings, "conclusion"], rows, "<<>>>>>>><")
    yield (
        "Holm's p allows for the number of pairs, and decides the conclusion. "
        "Each interval is for its pair alone."
    )


def _pair_row(pair: Pair, test: PairedTest) -> list[str]:
    return [
        pair.a,
        pair.b,
        str(test.scored),
        str(test.only_a),
        str(test.only_b),
        MISSING if pair.selective else say.points(test.difference),
        MISSING if pair.selective else say.point_range(test.interval),
        say.p_value(test.p),
        say.p_value(test.p_holm),
        test.conclusion,
    ]


def slices(result: Comparison) -> Iterator[Block]:
    """A table of the slices for each pair that was sliced."""
    rows: dict[tuple[str, str], list[list[str]]] = {}
    for part in result.slices or []:
        rows.setdefault((part.a, part.b), []).append(
            [
                part.value or "(blank)",
                str(part.n),
                say.percent(part.score_a),
                say.percent(part.score_b),
                say.points(part.difference),
                say.point_range(part.interval),
                say.p_value(part.p_holm),
                part.conclusion,
            ]
        )
    metric = Metric(result.metric, result.positive_label).title
    for (a, b), own in rows.items():
        headings = [str(result.slice), "stories", a, b, "gap", "95% interval", "Holm p"]
        title = f"By {result.slice}: {metric}, and {a} minus {b} in points"
        yield Table(title, [*headings, "conclusion"], own, "<>>>>>><")


def pair_rows(result: Comparison) -> Iterator[dict[str, object]]:
    """A flat row for each pair and side, or for each slice, with raw values."""
    if result.slices:
        yield from (_flat(part._asdict()) for part in result.slices)
        return
    for pair in result.pairs:
        for side, test in _sides(pair).items():
            names = {"a": pair.a, "b": pair.b, "side": side, "revealed_only": bool(pair.left_out)}
            row = test._asdict()
            scores = {name: row.pop(name) for name in ("score_a", "score_b")}
            yield _flat(names | row) | scores | {"metric": result.metric}


def _flat(row: dict[str, Any]) -> dict[str, object]:
    low, high = row.pop("interval") or (None, None)
    return row | {"low": low, "high": high}
