"""Comparing recordings story by story. The order in which they are named changes only signs."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice

from cyclotron_catalog.analysis import advice
from cyclotron_catalog.analysis.choosing import chosen_metric
from cyclotron_catalog.analysis.comparison import (
    Comparison,
    Disagreement,
    Entry,
    Pair,
    Side,
    SliceDifference,
)
from cyclotron_catalog.analysis.examination import Examination, examine
from cyclotron_catalog.analysis.headline import headline
from cyclotron_catalog.analysis.options import CompareOptions, check_margin
from cyclotron_catalog.analysis.pairing import UNDECIDED, Pairing
from cyclotron_catalog.analysis.pairs import Contest, Contestant, matchups, tested_pairs
from cyclotron_catalog.analysis.ranking import ranked
from cyclotron_catalog.analysis.setups import group_by_setup
from cyclotron_catalog.analysis.subject import Subject, corpus_labels
from cyclotron_catalog.domain.metrics import Confusion, Metric
from cyclotron_catalog.domain.paired import IS_BETTER, SCORED_HIGHER
from cyclotron_catalog.domain.statistics import rate
from cyclotron_catalog.errors import InputError, RefusedError


def compare_subjects(
    subjects: Sequence[Subject], options: CompareOptions, warn: Callable[[str], None]
) -> Comparison:
    """Test the subjects against each other, or against the one whose id is the baseline."""
    margin = options.get("margin")
    baseline = options.get("baseline")
    check_margin(margin, baseline)
    if margin is not None and len(subjects) != 2:
        raise InputError("the gate takes one of each: `compare NEW baseline=OLD margin=POINTS`")
    examination, labels_changed, pairing = _examined(subjects, options, warn)
    metric = chosen_metric(subjects, options.get("metric"), options.get("positive_label"))
    groups = group_by_setup(subject.setup for subject in subjects)
    has_runs = not all(subject.setup.imported for subject in subjects)
    if margin is not None and has_runs:
        raise RefusedError(advice.gate_refusal(groups, examination, metric, options))
    of_runs = has_runs or len(groups) < len(subjects)

    contestants = [Contestant(subject, pairing) for subject in subjects]
    contests = [Contest(a, b) for a, b in matchups(contestants, baseline)]
    verb = SCORED_HIGHER if of_runs else IS_BETTER
    by_default = options.get("metric") is None
    pairs = tested_pairs(contests, metric, verb, by_default=by_default)
    if not any(pair.shared for pair in pairs):
        raise RefusedError("these recordings have no story in common")
    gate = None
    if margin is not None:
        pairs[0], gate = contests[0].gated(pairs[0], metric, margin / 100, by_default)
    entries = ranked([_entry(subject, metric) for subject in subjects], groups)
    leader = _leader(entries, pairs)
    last_cycle = max(subject.last for subject in subjects)
    shown = options.get("disagreements", 0)
    result = Comparison(
        headline="",
        winner=leader if not of_runs and _beats_all(leader, pairs, len(subjects)) else None,
        gate=gate,
        metric=metric.name,
        positive_label=metric.positive_label,
        leader=leader,
        baseline=baseline,
        margin=margin,
        of_runs=of_runs,
        recordings=entries,
        pairs=pairs,
        cycles=(subjects[0].first, last_cycle) if options.get("cycles") else None,
        slice=None,
        slices=None,
        differences=examination.differences,
        private=examination.private,
        confounds=examination.confounds,
        forced=examination.forced,
        labels_changed=labels_changed,
        disagreeing=_disagreeing(contestants) if shown > 0 else None,
        disagreements=_disagreements(subjects, pairing, contestants, shown),
        read_as=[line for subject in subjects for line in subject.read_as],
        advice=[
            *advice.upgrading(subjects),
            *advice.testing_setups(groups, examination, metric, options),
        ],
    )
    sliced_by = options.get("slice")
    if sliced_by is not None:
        field, slices = _sliced(result, subjects, pairing, contestants, sliced_by)
        result = result._replace(slice=field, slices=slices)
    return result._replace(headline=headline(result))


def _examined(
    subjects: Sequence[Subject], options: CompareOptions, warn: Callable[[str], None]
) -> tuple[Examination, int | None, Pairing]:
    """Guard the comparison, take the labels of a corpus, and pair the stories.

    Imports are paired first, since only their rows can show that they hold the same stories.
    """
    setups = [subject.setup for subject in subjects]
    corpus = options.get("corpus")
    rescore = options.get("rescore", False)
    vary = options.get("vary", ())
    force = options.get("force", False)
    if all(setup.imported for setup in setups):
        labels_changed = corpus_labels(subjects, corpus, rescore)
        pairing = Pairing(subjects)
        same = pairing.same_stories
        examination = examine(setups, vary, force, warn, same_stories=same)
    else:
        examination = examine(setups, vary, force, warn)
        labels_changed = corpus_labels(subjects, corpus, rescore)
        pairing = Pairing(subjects)
    return examination, labels_changed, pairing


def _entry(subject: Subject, metric: Metric) -> Entry:
    summary = subject.setup.summary
    label = metric.positive_label or subject.setup.positive_label
    final = subject.confusion("final")
    return Entry(
        id=subject.id,
        title=summary["title"],
        imported=subject.setup.imported,
        decision_model=summary["decision_model"],
        label_provenance=summary["label_provenance"],
        positive_label=label,
        stories=subject.stories,
        score=final.score(metric),
        accuracy=rate(final.right, final.n) if final.n == subject.stories else None,
        revealed_only=None in subject.gold,
        has_unrevealed=subject.has_unrevealed,
        final=_side(final, label),
        raw=_side(subject.confusion("raw"), label) if subject.raw else None,
        windows=subject.windows,
        usd_total=subject.usd,
        cost_estimated=bool(summary["cost_estimated"]),
        replicate_of=summary["replicate_of"],
    )


def _side(confusion: Confusion[str], label: str | None) -> Side:
    accuracy = rate(confusion.right, confusion.n)
    if label is None:
        return Side(accuracy, None, None)
    hits = confusion.hits(label)
    precision = rate(hits, confusion.predicted[label])
    return Side(accuracy, precision, rate(hits, confusion.actual[label]))


def _leader(entries: Sequence[Entry], pairs: Sequence[Pair]) -> str | None:
    """The highest score leads, and of equals the first by id. Two go by their shared stories."""
    scores = {entry.id: entry.score for entry in entries}
    if len(pairs) == 1 and not pairs[0].selective:
        (pair,) = pairs
        scores = {pair.a: pair.final.score_a, pair.b: pair.final.score_b}
    known = [(-score, id) for id, score in scores.items() if score is not None]
    return min(known)[1] if known else None


def _beats_all(leader: str | None, pairs: Sequence[Pair], recordings: int) -> bool:
    return leader is not None and sum(pair.ahead == leader for pair in pairs) == recordings - 1


def _sliced(
    result: Comparison,
    subjects: Sequence[Subject],
    pairing: Pairing,
    contestants: Sequence[Contestant],
    typed: str,
) -> tuple[str, list[SliceDifference] | None]:
    """The field, and each recording against the reference in each of its slices."""
    from cyclotron_catalog.analysis.slices import (
        GOLD,
        field_name,
        lined_up_field,
        slice_differences,
    )

    if any(subject.selective for subject in subjects):
        return typed, None
    field = field_name(subjects, typed)
    metric = Metric(result.metric, result.positive_label)
    if field == GOLD and metric.name in ("precision", "f1"):
        raise InputError(f"{metric.title} needs every gold label, so it cannot be sliced by gold")
    shown = matchups(contestants, result.reference if len(subjects) > 2 else result.baseline)
    values = lined_up_field(subjects, pairing, field)
    verb = SCORED_HIGHER if result.of_runs else IS_BETTER
    return field, slice_differences(shown, values, metric, verb, len(result.pairs))


def _differ(answers: Sequence[str | None]) -> bool:
    return len({*answers} - {UNDECIDED}) > 1


def _disagreeing(contestants: Sequence[Contestant]) -> int:
    counts = Counter(zip(*(one.final.labels for one in contestants), strict=True))
    return sum(stories for answers, stories in counts.items() if _differ(answers))


def _disagreements(
    subjects: Sequence[Subject], pairing: Pairing, contestants: Sequence[Contestant], most: int
) -> list[Disagreement]:
    """The first stories on which the final decisions differ."""
    if most <= 0:
        return []
    answers = enumerate(zip(*(one.final.labels for one in contestants), strict=True))
    differing = (place for place, given in answers if _differ(given))
    found = {}
    for place in islice(differing, most):
        said = {one.id: one.final.labels[place] for one in contestants}
        given = {id: answer for id, answer in said.items() if answer != UNDECIDED}
        found[place] = Disagreement("", None, pairing.gold[place], given, revealed=False)
    for subject in subjects:
        columns = zip(*map(subject.column, ("story_id", "title", "revealed")), strict=True)
        for place, (id, title, revealed) in pairing.by_place(subject, columns):
            if story := found.get(place):
                found[place] = story._replace(
                    story_id=story.story_id or id,
                    title=story.title or title,
                    revealed=story.revealed or bool(revealed),
                )
    return list(found.values())
