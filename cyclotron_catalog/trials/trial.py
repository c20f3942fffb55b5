"""Measuring configurations. The executor is handed data and a way to report progress, and nothing that can write."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

from cyclotron_catalog.domain.metrics import Confusion, entropy_bits, ratio
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.paired import corrected, mask, paired_test
from cyclotron_catalog.domain.statistics import rate
from cyclotron_catalog.trials import folds
from cyclotron_catalog.trials.decider import Answering, Decider, Models, batches
from cyclotron_catalog.trials.engines import Answer

Checkpoint = Callable[[int, int], None]
"""Told how many answers are done and due. It raises if the run must stop."""


class _Answers(NamedTuple):
    """What an engine said. Configurations that differ only in the floor share one."""

    verdicts: dict[str, Answer]
    sample: list[Answer]
    seconds_per_story: float | None
    reason: str | None


def run_trial(deciders: Sequence[Decider], request: Document, checkpoint: Checkpoint) -> Document:
    backlog, seed = deciders[0].backlog, request["seed"]
    distinct = {_but_for_floor(decider): decider for decider in deciders}
    scope = deciders[0].candidates
    for decider in list(distinct.values())[1:]:
        scope = decider.readable(scope)
    verdict_ids = _draw(list(backlog.verdicts), request["max_verdicts"], seed)
    sample_ids = _draw(sorted(scope), request["sample"], seed)

    measuring = _Measuring(list(distinct.values()), verdict_ids, sample_ids, seed, checkpoint)
    answers = {identity: measuring.answers(decider) for identity, decider in distinct.items()}
    given = [answers[_but_for_floor(decider)].verdicts for decider in deciders]
    decided = [
        dict(zip(own, d.decide(own.values()), strict=True))
        for d, own in zip(deciders, given, strict=True)
    ]
    verdicts = [backlog.verdicts[story] for story in verdict_ids]
    return {
        "seed": seed,
        "verdict_ids": verdict_ids,
        "sample_ids": sample_ids,
        "labels": list(backlog.labels),
        "verdicts_total": len(backlog.verdicts),
        "provenance": backlog.provenance,
        "conflicts": backlog.conflicts,
        "outside_labels": sum(
            label is not None and label not in backlog.labels for label in verdicts
        ),
        "majority_baseline": Confusion((label, None) for label in verdicts).majority_baseline,
        "scope": len(scope),
        "load_seconds": measuring.models.load_seconds,
        "engine_seconds": measuring.models.engine_seconds,
        "configurations": [
            {"number": number, "settings": decider.configuration.settings}
            | _on_verdicts(decider, decisions, verdict_ids, answers[_but_for_floor(decider)].reason)
            | _on_sample(decider, answers[_but_for_floor(decider)])
            for number, (decider, decisions) in enumerate(zip(deciders, decided, strict=True), 1)
        ],
        "tests": _tests(deciders, decided, verdict_ids),
    }


def _but_for_floor(decider: Decider) -> str:
    return repr(decider.configuration._replace(floor=0))


def _draw(stories: list[str], most: int, seed: int) -> list[str]:
    return random.Random(seed).sample(stories, min(most, len(stories)))


class _Measuring:
    def __init__(
        self,
        deciders: list[Decider],
        verdict_ids: list[str],
        sample_ids: list[str],
        seed: int,
        checkpoint: Checkpoint,
    ) -> None:
        self.verdict_ids, self.sample_ids, self.checkpoint = verdict_ids, sample_ids, checkpoint
        self.models, self.done = Models(), 0
        self.total = sum(
            len(decider.readable(verdict_ids)) + len(sample_ids) for decider in deciders
        )
        verdicts = deciders[0].backlog.verdicts
        readings = [decider.texts(list(verdicts)) for decider in deciders if decider.learns]
        self.fold_of = folds.assign(verdicts, readings, seed) if readings else {}

    def answers(self, decider: Decider) -> _Answers:
        scored = decider.readable(self.verdict_ids)
        if reason := decider.obstacle(decider.lessons):
            self._advance(len(scored) + len(self.sample_ids))
            return _Answers({}, [], None, reason)
        if decider.learns:
            verdicts, reason = self._out_of_fold(decider, scored)
            if not self.sample_ids:
                return _Answers(verdicts, [], None, reason)
        production = self._fit(decider, decider.lessons)
        if not decider.learns:
            verdicts = dict(zip(scored, self._answer(production, scored), strict=True))
        before = self.models.engine_seconds
        sample = self._answer(production, self.sample_ids)
        seconds = (
            ratio(self.models.engine_seconds - before, len(sample))
            if decider.stored is None
            else None
        )
        return _Answers(verdicts, sample, seconds, reason)

    def _out_of_fold(
        self, decider: Decider, scored: list[str]
    ) -> tuple[dict[str, Answer], str | None]:
        """Each story's answer from a fit on the other folds, or else why some fold cannot be fitted."""
        splits = [
            ([story for story in decider.lessons if self.fold_of[story] != fold], held_out)
            for fold in range(folds.FOLDS)
            if (held_out := [story for story in scored if self.fold_of[story] == fold])
        ]
        for reason in filter(
            None, (decider.obstacle(lessons, at_least=2) for lessons, _ in splits)
        ):
            self._advance(len(scored))
            return {}, reason
        answers: dict[str, Answer] = {}
        for lessons, held_out in splits:
            answers.update(
                zip(held_out, self._answer(self._fit(decider, lessons), held_out), strict=True)
            )
        return answers, None

    def _fit(self, decider: Decider, lessons: list[str]) -> Answering:
        self._advance(0)
        return decider.answering(self.models, lessons)

    def _answer(self, answering: Answering, stories: list[str]) -> list[Answer]:
        answers: list[Answer] = []
        for batch in batches(stories):
            answers += answering(batch)
            self._advance(len(batch))
        return answers

    def _advance(self, count: int) -> None:
        self.done += count
        self.checkpoint(self.done, self.total)


def _on_verdicts(
    decider: Decider, decided: dict[str, str | None], drawn: list[str], reason: str | None
) -> Document:
    verdicts = decider.backlog.verdicts
    confusion = Confusion((verdicts[story], label) for story, label in decided.items())
    agreement, answered = (
        rate(confusion.right, confusion.n),
        confusion.n - confusion.predicted[None],
    )
    if not confusion.n and not reason:
        reason = (
            "it can read none of the stories that have a verdict"
            if drawn
            else "there are no verdicts yet"
        )
    return {
        "verdicts": confusion.n,
        "lacking": len(drawn) - len(decider.readable(drawn)),
        "agreed": confusion.right if confusion.n else None,
        "agreement": agreement.value,
        "agreement_interval": agreement.interval,
        "coverage": ratio(answered, confusion.n),
        "answered_agreement": ratio(confusion.right - confusion.hits(None), answered),
        "macro_f1": confusion.macro_f1,
        "reason": reason,
    }


def _on_sample(decider: Decider, answers: _Answers) -> Document:
    """The distribution, its largest share and its entropy are over the stories that got a label."""
    counts = Counter(decider.decide(answers.sample))
    abstained, pending, seconds = (
        counts.pop(None, 0),
        len(decider.work[0]),
        answers.seconds_per_story,
    )
    return {
        "sample": len(answers.sample),
        "distribution": dict(counts.most_common()),
        "largest_share": ratio(max(counts.values(), default=0), counts.total()),
        "entropy_bits": entropy_bits(counts.values()),
        "abstention_rate": ratio(abstained, len(answers.sample)),
        "seconds_per_story": seconds,
        "pending": pending,
        "lacking_undecided": len(decider.backlog.undecided) - len(decider.candidates),
        "projected_hours": None if seconds is None else pending * seconds / 3600,
    }


def _tests(
    deciders: Sequence[Decider], decided: list[dict[str, str | None]], drawn: list[str]
) -> list[Document]:
    """Only between equal floors: a higher floor abstains more, so it could only lose."""
    verdicts = deciders[0].backlog.verdicts
    right = [
        mask(story in own and own[story] == verdicts[story] for story in drawn) for own in decided
    ]
    scored = [mask(story in own for story in drawn) for own in decided]
    pairs = [
        (a, b)
        for a, b in combinations(range(len(deciders)), 2)
        if deciders[a].configuration.floor == deciders[b].configuration.floor
        and scored[a] & scored[b]
    ]
    names = [(f"{a + 1}", f"{b + 1}") for a, b in pairs]
    tests = []
    for pair, (a, b) in zip(names, pairs, strict=True):
        both = scored[a] & scored[b]
        differ = both & mask(decided[a].get(story) != decided[b].get(story) for story in drawn)
        tests.append(paired_test(pair, right[a], right[b], both, differ))
    return [
        {"a": a + 1, "b": b + 1}
        | {key: value for key, value in test._asdict().items() if key != "conclusion"}
        for (a, b), test in zip(pairs, corrected(names, tests), strict=True)
        if test
    ]
