"""The plots, as SVG. Series differ in marker and line as well as in colour, and the colours are Okabe and Ito's."""

import io
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

from cyclotron_catalog.analysis.compare import Entry, Pair
from cyclotron_catalog.analysis.stats import SideStats, Stats
from cyclotron_catalog.domain.statistics import wilson

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Drawing = Callable[["Axes"], None]

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_GREY = "#666666"
_MARKED_POINTS = 30
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "cyclotron",  # the same chart gives the same bytes
    "text.parse_math": False,
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "legend.fontsize": 10,
}
_drawing = threading.Lock()  # matplotlib's settings are global


def svg(draw: Drawing) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with _drawing, rc_context(_STYLE):
        figure = Figure(figsize=(5.6, 3.9), layout="constrained")
        axes = figure.subplots()
        draw(axes)
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside lower center", ncols=2)
        figure.savefig(
            buffer := io.BytesIO(), format="svg", metadata=dict.fromkeys(["Date", "Creator"])
        )
    return buffer.getvalue()


def _styles() -> Iterator[dict[str, Any]]:
    return (
        {"color": colour, "marker": marker, "linestyle": line}
        for colour, marker, line in zip(
            cycle(COLOURS), cycle("osD^vP"), cycle(["-", "--", "-."]), strict=False
        )
    )


def _short(name: str) -> str:
    return name if len(name) <= 24 else f"{name[:11]}\u2026{name[-12:]}"


def _curve(
    axes: "Axes", windows: Sequence[dict[str, Any]], key: str, *, intervals: bool, **style: Any
) -> None:
    known = [window for window in windows if window[key] is not None and 0 <= window[key] <= 1]
    if not known:
        return
    middles, values = (
        [(w["first_cycle"] + w["last_cycle"]) / 2 for w in known],
        [100 * w[key] for w in known],
    )
    axes.plot(middles, values, markersize=6 if len(known) <= _MARKED_POINTS else 0, **style)
    if intervals:
        sizes = [max(1, w["last_cycle"] - w["first_cycle"] + 1) for w in known]
        bounds = [wilson(round(w[key] * n), n) for w, n in zip(known, sizes, strict=True)]
        low, high = ([100 * bound[end] for bound in bounds] for end in (0, 1))
        shade = axes.fill_between if len(known) > 1 else axes.vlines
        shade(
            middles,
            low,
            high,
            color=style["color"],
            alpha=0.15,
            linewidth=0 if len(known) > 1 else 12,
        )
    axes.set(xlabel="Cycle", ylabel="Accuracy in the window (%)")


def learning(stats: Stats) -> Drawing:
    def draw(axes: "Axes") -> None:
        for (name, key), style in zip(
            {"final": "accuracy", "raw": "raw_accuracy"}.items(), _styles(), strict=False
        ):
            _curve(axes, stats.windows, key, intervals=True, label=name, **style)
        baseline = {"color": _GREY, "linestyle": ":", "marker": ".", "label": "majority baseline"}
        _curve(axes, stats.windows, "majority_baseline", intervals=False, **baseline)
        if changes := stats.rubric_changes:
            along_the_axis: dict[str, Any] = {
                "transform": axes.get_xaxis_transform(),
                "clip_on": False,
            }
            axes.plot(
                changes,
                [0.02] * len(changes),
                "k^",
                markersize=5,
                label="rubric changed",
                **along_the_axis,
            )
        axes.set_xlim(stats.cycles[0] - 1, stats.cycles[1])

    return draw


def reliability(sides: dict[str, SideStats]) -> Drawing:
    def draw(axes: "Axes") -> None:
        lowest = 100.0
        for (name, side), style in zip(sides.items(), _styles(), strict=False):
            bins = [b for b in side.calibration.bins if b.n] if side.calibration else []
            promised, got = (
                [100 * (b.confidence or 0) for b in bins],
                [100 * (b.accuracy or 0) for b in bins],
            )
            bounds = [wilson(round((b.accuracy or 0) * b.n), b.n) for b in bins]
            axes.plot(promised, got, label=name, **style)
            low, high = ([100 * bound[end] for bound in bounds] for end in (0, 1))
            axes.vlines(promised, low, high, color=style["color"], alpha=0.4)
            lowest = min([lowest, *promised])
        axes.plot([0, 100], [0, 100], color=_GREY, linestyle=":", label="perfectly calibrated")
        axes.set(
            xlabel="Confidence (%)",
            ylabel="Share right (%)",
            xlim=(max(0, lowest - 5), 101),
            ylim=(0, 102),
        )

    return draw


def overlaid(entries: Sequence[Entry]) -> Drawing:
    def draw(axes: "Axes") -> None:
        for entry, style in zip(entries, _styles(), strict=False):
            _curve(
                axes,
                entry.windows,
                "accuracy",
                intervals=len(entries) == 2,
                label=_short(entry.id),
                **style,
            )

    return draw


def differences(pairs: Sequence[Pair]) -> Drawing:
    def draw(axes: "Axes") -> None:
        for row, pair in enumerate(pairs):
            axes.plot([100 * (pair.final.difference or 0)], [row], "o", color=COLOURS[0])
            axes.plot(
                [100 * end for end in pair.final.interval or ()], [row, row], "|-", color=COLOURS[0]
            )
        axes.axvline(0, color=_GREY, linestyle=":")
        joint = " \u2212\n" if len(pairs) <= 8 else " \u2212 "
        names = [
            _short(pair.a) + joint + _short(pair.b) + "*" * bool(pair.left_out) for pair in pairs
        ]
        axes.set_yticks(range(len(pairs)), names, fontsize=10 if len(pairs) <= 6 else 7)
        axes.set(
            xlabel="Difference in accuracy (points)", ylabel="Pair", ylim=(len(pairs) - 0.5, -0.5)
        )

    return draw


def accuracy_against_cost(entries: Sequence[Entry]) -> Drawing:
    def draw(axes: "Axes") -> None:
        for position, (entry, style) in enumerate(zip(entries, _styles(), strict=False)):
            if entry.accuracy and entry.accuracy.value is not None and entry.usd_total is not None:
                name = _short(entry.id) + " (estimate)" * entry.cost_estimated
                style |= (
                    {"label": name} if position < len(COLOURS) else {"color": _GREY, "marker": "."}
                )
                style |= {
                    "linestyle": "",
                    "markersize": 8,
                    "fillstyle": "none" if entry.cost_estimated else "full",
                }
                axes.plot([entry.usd_total], [100 * entry.accuracy.value], **style)
                low, high = entry.accuracy.interval or (0, 0)
                axes.vlines(entry.usd_total, 100 * low, 100 * high, color=style["color"], alpha=0.4)
        axes.set(xlabel="Cost of the run (US dollars)", ylabel="Accuracy on every story (%)")
        axes.set_xlim(0, 1.1 * max(entry.usd_total or 0 for entry in entries) or 1)

    return draw
