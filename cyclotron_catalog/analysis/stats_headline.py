"""The one or two sentences that open the figures of one recording."""

from cyclotron_catalog.analysis import sentences
from cyclotron_catalog.analysis.description import Stats
from cyclotron_catalog.analysis.slices import Slice
from cyclotron_catalog.domain.calibration import THRESHOLDS
from cyclotron_catalog.domain.numerals import counted, listed, p_value, percent, percent_range
from cyclotron_catalog.domain.statistics import ALPHA


def stats_headline(result: Stats) -> str:
    """Say how accurate the recording is, and answer what else was asked of it."""
    if not result.final.n:
        if result.imported:
            return f"No story of {result.id} has a gold label, so none can be scored."
        return f"The accuracy of {result.id} is unknown for these cycles."
    asked = []
    if result.target is not None:
        asked.append(_of_threshold(result, result.target))
    if result.slices:
        asked.append(_of_slices(result, result.slices))
    return sentences.joined([_of_accuracy(result), *(asked or _of_one_label(result))])


def _of_accuracy(result: Stats) -> str:
    final = result.final
    stories = counted(final.n, "story", "stories")
    if final.n < result.stories:
        stories = f"the {stories} that have a gold label"
    return (
        f"{result.id} is right on {percent(final.accuracy)} of {stories} "
        f"(95% interval {percent_range(final.interval)}), where always giving the commonest label "
        f"scores {percent(result.majority_baseline)}."
    )


def _of_one_label(result: Stats) -> list[str]:
    """Tell of the positive label, or else of the label that is found least often."""
    classes = result.final.per_class
    recalls = {label: own.recall.value for label, own in classes.items() if own.recall.n}
    if result.positive_label in recalls:
        own = classes[result.positive_label]
        recall = f"For {result.positive_label}, its recall is {percent(own.recall.value)}"
        if not own.precision.n:
            return [f"{recall}, as it never gives that label."]
        return [f"{recall} and its precision {percent(own.precision.value)}."]
    weakest = min(recalls, key=lambda label: recalls[label] or 0)
    if len(set(recalls.values())) == 1:
        return []
    return [f"Its lowest recall is {percent(recalls[weakest])}, for the label {weakest}."]


def _of_threshold(result: Stats, target: float) -> str:
    promise = f"{target * 100:g}% right"
    calibration = result.final.calibration
    if calibration is None:
        why = "its answers have no confidence"
        if result.revealed_only and not result.imported:
            why = "only the reviewed stories have a known label"
        return f"No threshold can be shown to keep the approved answers {promise}, as {why}."
    if calibration.threshold is None:
        grid = f"from {THRESHOLDS[0]} to {THRESHOLDS[-1]}"
        return f"These stories cannot show that any threshold {grid} keeps its answers {promise}."
    place = THRESHOLDS.index(calibration.threshold)
    row = calibration.auto_approve[place]
    sentence = (
        f"The lowest threshold shown to keep its answers {promise} is {row.threshold:.2f}, "
        f"which approves {percent(row.approved / row.items)} of them"
    )
    short = []
    for label, own in calibration.by_label.items():
        got = own.auto_approve[place].got
        if got is not None and got < target:
            short.append(f"{label} ({percent(got)})")
    if not short:
        return f"{sentence}."
    return f"{sentence}, but falls short where the answer is {listed(short)}."


def _of_slices(result: Stats, slices: list[Slice]) -> str:
    weak = [part for part in slices if part.p_holm is not None and part.p_holm < ALPHA]
    among = f"{counted(len(slices), 'slice')} by {result.slice}"
    if not weak:
        return f"Of {among}, none is clearly worse than the rest."
    worst = min(weak, key=lambda part: part.p)
    value = worst.value or "(blank)"
    which = f"{value} is clearly worse than the rest"
    if len(weak) > 1:
        which = f"{len(weak)} are clearly worse than the rest, most surely {value}"
    stories = counted(worst.n, "story", "stories")
    evidence = f"{percent(worst.accuracy)} of {stories}, Holm p = {p_value(worst.p_holm)}"
    return f"Of {among}, {which} ({evidence})."
