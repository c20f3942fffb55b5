"""One recording: how right it is, how honest its confidence is, and where it errs."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator

from cyclotron_catalog.analysis import advice
from cyclotron_catalog.analysis.choosing import positive_label
from cyclotron_catalog.analysis.description import (
    Calibration,
    Cell,
    ClassStats,
    LabelApproval,
    SideStats,
    Stats,
)
from cyclotron_catalog.analysis.options import StatsOptions
from cyclotron_catalog.analysis.slices import field_name, slices_of
from cyclotron_catalog.analysis.stats_headline import stats_headline
from cyclotron_catalog.analysis.subject import Subject, corpus_labels
from cyclotron_catalog.domain.calibration import (
    AutoApprove,
    Confidences,
    story_brier,
)
from cyclotron_catalog.domain.labels import in_order
from cyclotron_catalog.domain.metrics import Confusion, mean
from cyclotron_catalog.domain.paired import SCORED_HIGHER, PairedTest, paired_difference
from cyclotron_catalog.domain.statistics import rate
from cyclotron_catalog.domain.thresholds import lowest_safe_threshold
from cyclotron_catalog.errors import InputError

_COLUMNS = {"final": ("confidence", "brier"), "raw": ("raw_confidence", "raw_brier")}


def describe_subject(subject: Subject, options: StatsOptions) -> Stats:
    """Score the subject. What only the reviewed stories could tell is left undefined."""
    target = options.get("target")
    if target is not None and not 0 < target < 1:
        raise InputError(f"`target=` is a fraction below 1, such as 0.95, not {target:g}")
    labels_changed = corpus_labels([subject], options.get("corpus"), options.get("rescore", False))
    confusion = subject.confusion("final")
    final = _side(subject, "final", confusion, target)
    raw = None
    if subject.raw:
        raw = _side(subject, "raw", subject.confusion("raw"), target)
    field = options.get("slice")
    slices = None
    if field is not None and not subject.selective:
        field = field_name([subject], field)
        slices = slices_of(subject, field)
    result = Stats(
        headline="",
        id=subject.id,
        imported=subject.setup.imported,
        cycles=(subject.first, subject.last),
        stories=subject.stories,
        label_provenance=subject.setup.summary["label_provenance"],
        positive_label=positive_label([subject], options.get("positive_label")),
        run_accuracy=rate(final.right, final.n) if final.n == subject.stories else None,
        majority_baseline=confusion.majority_baseline,
        revealed_only=None in subject.gold,
        has_unrevealed=subject.has_unrevealed,
        labels_changed=labels_changed,
        final=final,
        raw=raw,
        final_vs_raw=_final_vs_raw(subject) if raw and not subject.selective else None,
        windows=subject.windows,
        rubric_changes=subject.changes("proposal"),
        head_changes=subject.changes("head"),
        slice=field,
        slices=slices,
        target=target,
        threshold=final.calibration.threshold if final.calibration else None,
        read_as=subject.read_as,
        advice=advice.upgrading([subject]),
    )
    return result._replace(headline=stats_headline(result))


def _side(
    subject: Subject, side: str, confusion: Confusion[str], target: float | None
) -> SideStats:
    labels = in_order({*confusion.actual, *filter(None, confusion.predicted)} or subject.labels)
    per_class = {}
    for label in labels:
        hits = confusion.hits(label)
        precision = rate(hits, confusion.predicted[label])
        recall = rate(hits, confusion.actual[label])
        per_class[label] = ClassStats(precision, recall, confusion.f1(label))
    places = {label: place for place, label in enumerate([None, *labels])}
    cells = [Cell(gold, answer, n) for (gold, answer), n in confusion.cells.items()]
    return SideStats(
        n=confusion.n,
        right=confusion.right,
        accuracy=confusion.accuracy,
        interval=rate(confusion.right, confusion.n).interval,
        balanced_accuracy=confusion.balanced_accuracy,
        macro_f1=confusion.macro_f1,
        per_class=per_class,
        confusion=sorted(cells, key=lambda cell: (places[cell.gold], places[cell.answer])),
        calibration=None if subject.selective else _calibration(subject, side, target),
    )


def _calibration(subject: Subject, side: str, target: float | None) -> Calibration | None:
    """The figures of the scored answers that have a confidence, if any has."""
    confidences: dict[str, array[float]] = {}
    rights: dict[str, bytearray] = {}
    briers = array("d")
    for gold, label, confidence, brier in _confident_answers(subject, side):
        if label not in confidences:
            confidences[label] = array("d")
            rights[label] = bytearray()
        confidences[label].append(confidence)
        rights[label].append(label == gold)
        if brier is not None:
            briers.append(brier)
    if not confidences:
        return None
    by_label = {}
    all_confidences = array("d")
    all_rights = bytearray()
    for label in in_order(confidences):
        rows = Confidences(confidences[label], rights[label]).auto_approve()
        by_label[label] = LabelApproval(rows, _threshold(rows, target))
        all_confidences += confidences[label]
        all_rights += rights[label]
    whole = Confidences(all_confidences, all_rights)
    rows = whole.auto_approve()
    return Calibration(
        n=whole.n,
        brier=mean(briers) if len(briers) == whole.n else None,
        ece=whole.ece(),
        ece_if_calibrated=whole.ece_if_calibrated(),
        bins=whole.reliability(),
        auto_approve=rows,
        least_confident=whole.least_confident(),
        threshold=_threshold(rows, target),
        by_label=by_label,
    )


def _confident_answers(
    subject: Subject, side: str
) -> Iterator[tuple[str, str, float, float | None]]:
    """The gold label, answer, confidence and Brier score of each scored answer with a confidence.

    The index's Brier scores are for its own gold labels. Only a run's can be replaced, and a run
    has two labels, so the confidence gives both probabilities.
    """
    labels = subject.labels
    columns = map(subject.column, _COLUMNS[side])
    for gold, label, confidence, brier in zip(
        subject.gold, subject.answers(side), *columns, strict=True
    ):
        if gold is None or label is None or confidence is None:
            continue
        if subject.gold_replaced:
            probabilities = dict.fromkeys(labels, 1 - confidence) | {label: confidence}
            brier = story_brier(gold, probabilities, labels)
        yield gold, label, confidence, brier


def _threshold(rows: Iterable[AutoApprove], target: float | None) -> float | None:
    if target is None:
        return None
    grid = [(row.threshold, row.approved, row.approved - row.approved_right) for row in rows]
    return lowest_safe_threshold(grid, target)


def _final_vs_raw(subject: Subject) -> PairedTest:
    counts = Counter(zip(subject.gold, subject.final, subject.raw, strict=True))
    triples = {key: n for key, n in counts.items() if key[2] is not None}
    return paired_difference(("final", "raw"), triples, verb=SCORED_HIGHER)
