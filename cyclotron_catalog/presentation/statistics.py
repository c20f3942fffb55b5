"""One recording's statistics, in words and tables: the conclusion first."""

from collections.abc import Iterator

from cyclotron_catalog.analysis.description import Calibration, SideStats, Stats
from cyclotron_catalog.domain.calibration import AutoApprove
from cyclotron_catalog.domain.names import UNSTATED_ORIGIN
from cyclotron_catalog.domain.numerals import counted
from cyclotron_catalog.domain.statistics import ALPHA
from cyclotron_catalog.presentation import blocks as say
from cyclotron_catalog.presentation.blocks import MISSING, Block, Table

_MOST_LABELS = 12  # of more labels or slices than these, only the worst are shown unasked
_MOST_SLICES = 25
_APPROVAL = ["threshold", "approved", "promised", "got", "95% interval"]


def statistics(result: Stats, *, details: bool = False) -> Iterator[Block]:
    """The headline and the scores, with the tables that were asked for."""
    yield result.headline
    if result.final.n:
        yield from overview(result, details=details)
        yield from slices(result, details=details)
    for name, side in sides(result).items():
        if side.n and (details or name == "final"):
            yield confusion(_named(result, name), side)
    for name, side in sides(result).items():
        if side.calibration and details:
            yield reliability(_named(result, name), side.calibration)
            yield from routing(_named(result, name), side.calibration)
        elif side.calibration and result.target is not None and name == "final":
            yield from _approval(_named(result, name), side.calibration)
    if result.threshold is not None:
        yield "A threshold keeps its promise only for a frozen model, on stories like these."
    if not result.imported:
        yield changes(result)
    yield from result.advice


def sides(result: Stats) -> dict[str, SideStats]:
    """The final side, and the raw one if there is one."""
    return {"final": result.final, "raw": result.raw} if result.raw else {"final": result.final}


def _named(result: Stats, side: str) -> str:
    """An import has one side, which needs no name."""
    return "" if result.imported else side


def _titled(title: str, side: str) -> str:
    return f"{title}, {side}" if side else title


def overview(result: Stats, *, details: bool = False) -> Iterator[Block]:
    """The table of scores, how the final decisions stand to the raw answers, and on what labels."""
    labels = list(result.final.per_class)
    shortened = len(labels) > _MOST_LABELS and not details
    if shortened:
        recalls = {label: own.recall for label, own in result.final.per_class.items()}
        labels.sort(key=lambda label: (not recalls[label].n, recalls[label].value))
        del labels[_MOST_LABELS:]
    columns = [_scores(side, labels) for side in sides(result).values()]
    names = [name for name in columns[0] if any(column[name] != MISSING for column in columns)]
    first, last = result.cycles
    span = f"{'rows' if result.imported else 'cycles'} {first} to {last}"
    yield Table(
        f"Scores of {span}, with counts and 95% intervals",
        ["", result.id] if result.imported else ["", *sides(result)],
        [[name, *(column[name] for column in columns)] for name in names],
    )
    notes = []
    if shortened:
        total = len(result.final.per_class)
        notes.append(f"Of {total} labels, the {_MOST_LABELS} with the lowest recall are shown.")
    if test := result.final_vs_raw:
        notes.append(
            f"Final minus raw: {say.points(test.difference)} points (95% interval "
            f"{say.point_range(test.interval)}, p = {say.p_value(test.p)}); {test.conclusion}."
        )
    if result.labels_changed is not None:
        notes.append(f"The corpus changed {counted(result.labels_changed, 'gold label')}.")
    if result.label_provenance or not result.imported:
        notes.append(f"Labels: {result.label_provenance or UNSTATED_ORIGIN}")
    if notes:
        yield "\n".join(notes)


def _scores(side: SideStats, labels: list[str]) -> dict[str, str]:
    cells = {
        "accuracy": say.rate((side.right, side.n, side.accuracy, side.interval)),
        "balanced accuracy": say.percent(side.balanced_accuracy),
        "macro F1": say.decimal(side.macro_f1),
    }
    for label in labels:
        own = side.per_class.get(label)
        cells[f"precision of {label}"] = say.rate(own.precision if own else None)
        cells[f"recall of {label}"] = say.rate(own.recall if own else None)
    calibration = side.calibration
    cells["answers with a confidence"] = MISSING
    if calibration and calibration.n < side.n:
        cells["answers with a confidence"] = str(calibration.n)
    figures = {"Brier score": "brier", "ECE": "ece", "ECE if calibrated": "ece_if_calibrated"}
    for name, field in figures.items():
        cells[name] = say.decimal(getattr(calibration, field, None))
    return cells


def slices(result: Stats, *, details: bool = False) -> Iterator[Table]:
    """The slices, those most surely worse than the rest first."""
    if not result.slices:
        return
    ordered = sorted(result.slices, key=lambda part: (part.p, part.accuracy))
    title = f"Accuracy by {result.slice}"
    if len(ordered) > _MOST_SLICES and not details:
        title += f" (the worst {_MOST_SLICES} of {len(ordered)})"
        del ordered[_MOST_SLICES:]
    rows = []
    for part in ordered:
        worse = part.p_holm is not None and part.p_holm < ALPHA
        rows.append(
            [
                part.value or "(blank)",
                say.rate((part.right, part.n, part.accuracy, part.interval)),
                say.p_value(part.p),
                say.p_value(part.p_holm),
                "worse than the rest" if worse else "not clearly worse",
            ]
        )
    yield Table(title, [str(result.slice), "accuracy", "p", "Holm p", "verdict"], rows, "<>>><")


def confusion(name: str, side: SideStats) -> Table:
    """The confusion matrix or, where the labels are too many for one, its commonest mistakes."""
    if len(side.per_class) > _MOST_LABELS:
        mistakes = [cell for cell in side.confusion if cell.gold != cell.answer]
        mistakes.sort(key=lambda cell: -cell.stories)
        rows = [[gold, _answer(answer), str(n)] for gold, answer, n in mistakes[:_MOST_LABELS]]
        title = _titled("The commonest mistakes", name)
        return Table(title, ["gold", "answer", "stories"], rows, "<<>")
    counts = {(cell.gold, cell.answer): cell.stories for cell in side.confusion}
    answers: list[str | None] = list(side.per_class)
    if any(cell.answer is None for cell in side.confusion):
        answers.append(None)
    rows = []
    for gold in side.per_class:
        rows.append([gold, *(str(counts.get((gold, answer), 0)) for answer in answers)])
    headings = ["gold / answer", *map(_answer, answers)]
    return Table(_titled("Confusion matrix", name), headings, rows)


def _answer(label: str | None) -> str:
    return label or "(abstained)"


def reliability(name: str, calibration: Calibration) -> Table:
    """How often the answers of each confidence were right."""
    rows = [
        [f"{low:.1f} to {high:.1f}", str(n), say.percent(confidence), say.percent(accuracy)]
        for low, high, n, confidence, accuracy in calibration.bins
        if n
    ]
    return Table(_titled("Reliability", name), ["confidence", "stories", "promised", "got"], rows)


def routing(name: str, calibration: Calibration) -> Iterator[Table]:
    """What approving at each threshold gives, and what reviewing the least confident catches."""
    yield from _approval(name, calibration)
    rows = [
        [
            f"{row.percent}%",
            str(row.reviewed),
            f"{row.mistakes_caught:.1f}/{row.mistakes}",
            say.percent(row.share_of_mistakes),
        ]
        for row in calibration.least_confident
    ]
    headings = ["share", "reviewed", "mistakes caught", "of all mistakes"]
    yield Table(_titled("Review the least confident", name), headings, rows)


def _approval(name: str, calibration: Calibration) -> Iterator[Table]:
    title = _titled("Auto-approve at a threshold", name)
    rows = []
    for row in calibration.auto_approve:
        system = [str(row.to_reviewers), say.percent(row.whole_system_accuracy)]
        rows.append([*_approved(row), *system, _choice(row, calibration.threshold)])
    headings = [*_APPROVAL, "to reviewers", "whole system", ""]
    yield Table(f"{title} (a reviewed story counts as right)", headings, rows, "<>>>>>><")
    rows = []
    for label, own in calibration.by_label.items():
        for row in own.auto_approve:
            if row.approved:
                rows.append([label, *_approved(row), _choice(row, own.threshold)])
    if rows:
        yield Table(f"{title}, for each answer", ["answer", *_APPROVAL, ""], rows, "<<>>>><")


def _approved(row: AutoApprove) -> list[str]:
    shares = [say.percent(row.promised), say.percent(row.got), say.percent_range(row.interval)]
    return [f"{row.threshold:.2f}", str(row.approved), *shares]


def _choice(row: AutoApprove, threshold: float | None) -> str:
    return "lowest that keeps the target" if row.threshold == threshold else ""


def changes(result: Stats) -> str:
    """When a run's rubric and its head changed."""
    rubric = say.text(result.rubric_changes) or "none"
    head = say.text(result.head_changes) or "none"
    return f"The rubric changed at cycles: {rubric}\nThe head changed at cycles: {head}"
