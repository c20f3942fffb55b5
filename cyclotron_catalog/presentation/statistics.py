"""One recording's statistics, in words and tables."""

from collections.abc import Callable, Iterator

from cyclotron_catalog.analysis.stats import Calibration, SideStats, Stats
from cyclotron_catalog.domain.names import UNSTATED_ORIGIN
from cyclotron_catalog.presentation import blocks as say
from cyclotron_catalog.presentation.blocks import REVEALED_NOTE, Block, Table
from cyclotron_catalog.presentation.comparison import paired


def statistics(result: Stats) -> Iterator[Block]:
    yield from overview(result)
    for name, side in sides(result).items():
        yield confusion(name, side, mark(result))
    for name, side in sides(result).items():
        if side.calibration:
            yield reliability(name, side.calibration, mark(result))
            yield from routing(name, side.calibration, mark(result))
    yield changes(result)
    if result.revealed_only:
        yield f"{REVEALED_NOTE} --corpus FILE scores every story."


def sides(result: Stats) -> dict[str, SideStats]:
    return {"final": result.final} | ({"raw": result.raw} if result.raw else {})


def mark(result: Stats) -> str:
    return "*" * result.revealed_only


def overview(result: Stats) -> Iterator[Block]:
    first, last = result.cycles
    lines = [
        f"{result.id}, cycles {first} to {last}: {result.final.n} of {result.stories} stories scored"
    ]
    if result.revealed_only:
        known = say.rate(result.run_accuracy) if result.run_accuracy else "unknown for these cycles"
        lines.append(f"The run's accuracy, on every story: {known}")
    yield "\n".join([*lines, f"Labels: {result.label_provenance or UNSTATED_ORIGIN}"])

    star, columns = mark(result), sides(result)

    def row(name: str, cell: Callable[[SideStats], str]) -> list[str]:
        return [name + star, *map(cell, columns.values())]

    def calibrated(field: str) -> Callable[[SideStats], str]:
        return lambda side: say.decimal(getattr(side.calibration, field, None))

    def of_class(label: str, field: str) -> Callable[[SideStats], str]:
        return lambda side: say.rate(getattr(side.per_class.get(label), field, None))

    rows = [
        row("accuracy", lambda side: say.rate((side.right, side.n, side.accuracy, side.interval))),
        row("balanced accuracy", lambda side: say.percent(side.balanced_accuracy)),
        row("macro F1", lambda side: say.decimal(side.macro_f1)),
        *(
            row(f"{c} {field}", of_class(c, field))
            for c in result.final.per_class
            for field in ("precision", "recall")
        ),
    ]
    if any(side.calibration and side.calibration.n < side.n for side in columns.values()):
        rows.append(
            row(
                "answers with a confidence",
                lambda side: str(side.calibration.n if side.calibration else 0),
            )
        )
    if any(side.calibration for side in columns.values()):
        figures = {
            "Brier score": "brier",
            "ECE": "ece",
            "ECE if perfectly calibrated": "ece_if_calibrated",
        }
        rows += [row(name, calibrated(field)) for name, field in figures.items()]
    yield Table("Scores, with counts and 95% intervals", ["", *columns], rows)
    if result.final_vs_raw:
        yield paired("final against raw", "final", "raw", result.final_vs_raw, star)


def confusion(name: str, side: SideStats, star: str) -> Table:
    counts = {(cell.gold, cell.answer): cell.stories for cell in side.confusion}
    answers: list[str | None] = [
        *side.per_class,
        *{answer for _, answer in counts if answer is None},
    ]
    rows = [
        [gold, *(str(counts.get((gold, answer), 0)) for answer in answers)]
        for gold in side.per_class
    ]
    return Table(
        f"Confusion matrix, {name}{star}",
        ["gold / answer", *(a or "(abstained)" for a in answers)],
        rows,
    )


def reliability(name: str, calibration: Calibration, star: str) -> Table:
    rows = [
        [
            f"{b.low:.1f} to {b.high:.1f}",
            str(b.n),
            say.percent(b.confidence),
            say.percent(b.accuracy),
        ]
        for b in calibration.bins
        if b.n
    ]
    return Table(f"Reliability, {name}{star}", ["confidence", "stories", "promised", "got"], rows)


def routing(name: str, calibration: Calibration, star: str) -> Iterator[Table]:
    yield Table(
        f"Auto-approve at a threshold, {name}{star} (a reviewed story counts as right)",
        ["threshold", "approved", "promised", "got", "to reviewers", "whole system"],
        [
            [
                f"{r.threshold:.2f}",
                str(r.approved),
                say.percent(r.promised),
                say.percent(r.got),
                str(r.to_reviewers),
                say.percent(r.whole_system_accuracy),
            ]
            for r in calibration.auto_approve
        ],
    )
    yield Table(
        f"Review the least confident, {name}{star}",
        ["share", "reviewed", "mistakes caught", "of all mistakes"],
        [
            [
                f"{r.percent}%",
                str(r.reviewed),
                f"{r.mistakes_caught:.1f}/{r.mistakes}",
                say.percent(r.share_of_mistakes),
            ]
            for r in calibration.least_confident
        ],
    )


def changes(result: Stats) -> str:
    rubric, head = (
        say.text(cycles) or "none" for cycles in (result.rubric_changes, result.head_changes)
    )
    return f"The rubric changed at cycles: {rubric}\nThe head changed at cycles: {head}"
