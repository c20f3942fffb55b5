"""A trial's figures, worked out from the answers that its engines gave."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from itertools import combinations, compress
from typing import NamedTuple

from cyclotron_catalog.domain.metrics import Confusion, entropy_bits, ratio
from cyclotron_catalog.domain.paired import PairedTest, paired_difference
from cyclotron_catalog.domain.statistics import holm, rate
from cyclotron_catalog.domain.thresholds import lowest_safe_threshold
from cyclotron_catalog.domain.trials import (
    ConfigurationTest,
    FloorFigures,
    LabelFigures,
    MeasuredConfiguration,
    SampleFigures,
    StoredRate,
    VerdictFigures,
)
from cyclotron_catalog.trials.decider import Decider
from cyclotron_catalog.trials.design import TrialDesign
from cyclotron_catalog.trials.engines import ScoredLabel

FLOORS = (0.0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99)
"""The floors that every trial tries. A promise holds only for floors that were fixed beforehand."""

VerdictCounts = Confusion[str | None]


class EngineAnswers(NamedTuple):
    """What an engine said, before any floor."""

    verdicts: dict[str, ScoredLabel]
    sample: list[ScoredLabel]
    seconds_per_story: float | None


def measure(
    design: TrialDesign, number: int, decider: Decider, answers: EngineAnswers
) -> MeasuredConfiguration:
    """All the figures of one configuration."""
    reads_any = bool(decider.candidates or answers.verdicts)
    return {
        "number": number,
        "settings": decider.configuration.settings,
        "runnable": reads_any and not decider.obstacle(),
        **_on_verdicts(design, decider, answers),
        **_on_sample(decider, answers),
    }


def _on_verdicts(design: TrialDesign, decider: Decider, answers: EngineAnswers) -> VerdictFigures:
    counts = _counts(decider, answers)
    agreement = rate(counts.right, counts.n)
    answered = _among_answered(counts)
    by_floor = {floor: _counts(decider, answers, floor) for floor in _floors(answers)}
    chosen = len(decider.chosen.intersection(answers.verdicts))
    target = None if chosen else design.target
    labels = {*counts.actual, *filter(None, counts.predicted)}
    return VerdictFigures(
        verdicts=counts.n,
        lacking=len(design.verdict_ids) - len(decider.readable(design.verdict_ids)),
        agreed=counts.right if counts.n else None,
        agreement=agreement.value,
        agreement_interval=agreement.interval,
        coverage=ratio(answered["n"], counts.n),
        answered_agreement=answered["value"],
        macro_f1=counts.macro_f1,
        reason=None if counts.n else _why_unscored(design, decider),
        per_label={
            _name(decider, label): _on_label(label, counts, by_floor, target)
            for label in sorted(labels, key=str)
        },
        floors=_on_floors(decider, answers, by_floor),
        safe_floor=_safe_floor({f: _among_answered(at) for f, at in by_floor.items()}, target),
        chosen_verdicts=chosen,
    )


def _why_unscored(design: TrialDesign, decider: Decider) -> str:
    if obstacle := design.obstacle(decider):
        return obstacle
    if design.verdict_ids:
        return "it can read none of the stories that have a verdict"
    return "there are no verdicts yet"


def _floors(answers: EngineAnswers) -> tuple[float, ...]:
    """The floors that can be tried: none without verdicts, and only 0 where a score is missing."""
    if not answers.verdicts:
        return ()
    everything = [*answers.verdicts.values(), *answers.sample]
    if any(score is None and label for label, score in everything):
        return FLOORS[:1]
    return FLOORS


def _counts(decider: Decider, answers: EngineAnswers, floor: float | None = None) -> VerdictCounts:
    verdicts = [decider.backlog.verdicts[story] for story in answers.verdicts]
    decided = decider.decide(answers.verdicts.values(), floor)
    return Confusion(zip(verdicts, decided, strict=True))


def _on_label(
    label: str | None,
    counts: VerdictCounts,
    by_floor: Mapping[float, VerdictCounts],
    target: float | None,
) -> LabelFigures:
    """Where no label applies, abstaining is the right answer, and no floor can promise it."""
    precisions = {floor: _precision(at, label) for floor, at in by_floor.items()}
    return LabelFigures(
        precision=_precision(counts, label),
        recall=_stored_rate(counts.hits(label), counts.actual[label]),
        f1=counts.f1(label),
        mislabelled=_mislabelled(counts, label),
        left_to_people=counts.cells[label, None] if label else 0,
        safe_floor=_safe_floor(precisions, target) if label else None,
    )


def _on_floors(
    decider: Decider, answers: EngineAnswers, by_floor: Mapping[float, VerdictCounts]
) -> list[FloorFigures]:
    """The sample may be large, so its scores are sorted once, and not decided for each floor."""
    kept = compress(answers.sample, decider.decide(answers.sample, floor=0))
    scores = sorted(math.inf if score is None else score for _, score in kept)
    never_kept = len(answers.sample) - len(scores)
    rows = []
    for floor, counts in by_floor.items():
        answered = _among_answered(counts)
        mislabelled = {_name(decider, own): _mislabelled(counts, own) for own in counts.actual}
        abstained = never_kept + bisect_right(scores, floor)
        rows.append(
            FloorFigures(
                floor=floor,
                coverage=ratio(answered["n"], counts.n),
                answered_agreement=answered,
                mislabelled=mislabelled,
                abstention_rate=ratio(abstained, len(answers.sample)),
            )
        )
    return rows


def _safe_floor(agreements: Mapping[float, StoredRate], target: float | None) -> float | None:
    if target is None:
        return None
    rows = [(floor, agreed["n"], agreed["n"] - agreed["k"]) for floor, agreed in agreements.items()]
    return lowest_safe_threshold(rows, target)


def _among_answered(counts: VerdictCounts) -> StoredRate:
    return _stored_rate(counts.right - counts.hits(None), counts.n - counts.predicted[None])


def _precision(counts: VerdictCounts, label: str | None) -> StoredRate:
    return _stored_rate(counts.hits(label), counts.predicted[label])


def _mislabelled(counts: VerdictCounts, label: str | None) -> int:
    """The verdicts of this label on which the configuration neither agreed nor abstained."""
    harmless = sum(counts.cells[label, answer] for answer in {label, None})
    return counts.actual[label] - harmless


def _stored_rate(k: int, n: int) -> StoredRate:
    counted = rate(k, n)
    return StoredRate(k=k, n=n, value=counted.value, interval=counted.interval)


def _name(decider: Decider, label: str | None) -> str:
    """A verdict as people wrote it: "no label applies" has a name in the collection."""
    return label or str(decider.backlog.about.none_label)


def _on_sample(decider: Decider, answers: EngineAnswers) -> SampleFigures:
    """The distribution, its largest share and its entropy are over the stories that got a label."""
    decided = decider.decide(answers.sample)
    labelled = Counter(filter(None, decided))
    pending = len(decider.workload().pending)
    seconds = answers.seconds_per_story
    return SampleFigures(
        sample=len(decided),
        distribution=dict(labelled.most_common()),
        largest_share=ratio(max(labelled.values(), default=0), labelled.total()),
        entropy_bits=entropy_bits(labelled.values()),
        abstention_rate=ratio(decided.count(None), len(decided)),
        seconds_per_story=seconds,
        pending=pending,
        lacking_undecided=decider.lacking,
        projected_hours=None if seconds is None else pending * seconds / 3600,
    )


def paired_tests(
    design: TrialDesign, answers: Mapping[Decider, EngineAnswers]
) -> list[ConfigurationTest]:
    """Test each pair of equal floor, as one family. A higher floor could only lose.

    A replay is left out if its run chose which verdicts to reveal, which raises false alarms.
    """
    verdicts = design.backlog.verdicts
    floors = {}
    decided = {}
    for number, decider in enumerate(design.deciders, 1):
        given = answers[decider].verdicts
        if decider.chosen.isdisjoint(given):
            floors[number] = decider.configuration.floor
            decided[number] = dict(zip(given, decider.decide(given.values()), strict=True))

    tests = []
    for a, b in combinations(decided, 2):
        both = decided[a].keys() & decided[b].keys()
        if both and floors[a] == floors[b]:
            triples = Counter((verdicts[s], decided[a][s], decided[b][s]) for s in both)
            tests.append(_stored_test(a, b, paired_difference((str(a), str(b)), triples)))
    for test, p_holm in zip(tests, holm([test["p"] for test in tests]), strict=True):
        test["p_holm"] = p_holm
    return tests


def _stored_test(a: int, b: int, test: PairedTest) -> ConfigurationTest:
    return ConfigurationTest(
        a=a,
        b=b,
        scored=test.scored,
        right_a=test.right_a,
        right_b=test.right_b,
        only_a=test.only_a,
        only_b=test.only_b,
        differ=test.differ,
        difference=test.difference,
        interval=test.interval,
        p=test.p,
        p_holm=test.p_holm,
    )
