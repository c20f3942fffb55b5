"""Measuring configurations. The executor is handed data and a way to report progress, and nothing that can write."""

import random
import time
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
    """What an engine said, by story. Configurations that differ only in the floor share one."""

    verdicts: dict[str, Answer]
    sample: dict[str, Answer]
    seconds_per_story: float | None
    reason: str | None


def run_trial(deciders: Sequence[Decider], request: Document, checkpoint: Checkpoint) -> Document:
    backlog, seed = deciders[0].backlog, request["seed"]
    scope = set(deciders[0].candidates).intersection(*(decider.candidates for decider in deciders[1:]))
    verdict_ids = _draw(list(backlog.verdicts), request["max_verdicts"], seed)
    sample_ids = _draw(sorted(scope), request["sample"], seed)
    distinct = {_but_for_floor(decider): decider for decider in deciders}

    measuring = _Measuring(list(distinct.values()), verdict_ids, sample_ids, seed, checkpoint)
    answers = {identity: measuring.answers(decider) for identity, decider in distinct.items()}
    decided = [{s: d.decide(answer) for s, answer in answers[_but_for_floor(d)].verdicts.items()} for d in deciders]
    verdicts = [backlog.verdicts[story] for story in verdict_ids]
    return {
        "seed": seed,
        "verdict_ids": verdict_ids,
        "sample_ids": sample_ids,
        "labels": list(backlog.labels),
        "verdicts_total": len(backlog.verdicts),
        "provenance": backlog.provenance,
        "conflicts": backlog.conflicts,
        "outside_labels": sum(label is not None and label not in backlog.labels for label in verdicts),
        "scope": len(scope),
        "load_seconds": measuring.models.load_seconds,
        "engine_seconds": measuring.engine_seconds,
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
        self, deciders: list[Decider], verdict_ids: list[str], sample_ids: list[str], seed: int, checkpoint: Checkpoint
    ) -> None:
        self.verdict_ids, self.sample_ids, self.checkpoint = verdict_ids, sample_ids, checkpoint
        self.models, self.engine_seconds, self.done = Models(), 0.0, 0
        self.total = sum(len(decider.readable(verdict_ids)) + len(sample_ids) for decider in deciders)
        readers = {d.configuration.columns: d.text for d in deciders if d.learns}
        self.fold_of = folds.assign(deciders[0].backlog.verdicts, list(readers.values()), seed) if readers else {}

    def answers(self, decider: Decider) -> _Answers:
        scored = decider.readable(self.verdict_ids)
        if reason := decider.obstacle(decider.lessons):
            self._advance(len(scored) + len(self.sample_ids))
            return _Answers({}, {}, None, reason)
        splits = [([], scored)] if not decider.learns else self._splits(decider, scored)
        reason = next(filter(None, (decider.obstacle(lessons, at_least=2) for lessons, _ in splits)), None)
        verdicts: dict[str, Answer] = {}
        if reason:
            self._advance(len(scored))
        elif decider.learns:
            for lessons, held_out in splits:
                verdicts |= self._answer(self._fit(decider, lessons), held_out)[0]
        if decider.learns and not self.sample_ids:
            return _Answers(verdicts, {}, None, reason)
        production = self._fit(decider, decider.lessons)
        if not decider.learns:
            verdicts = self._answer(production, scored)[0]
        sample, seconds = self._answer(production, self.sample_ids)
        return _Answers(verdicts, sample, None if decider.stored else ratio(seconds, len(sample)), reason)

    def _splits(self, decider: Decider, scored: list[str]) -> list[tuple[list[str], list[str]]]:
        """What to learn from and what to score, for each fold that has something to score."""
        return [
            ([story for story in decider.lessons if self.fold_of[story] != fold], held_out)
            for fold in range(folds.FOLDS)
            if (held_out := [story for story in scored if self.fold_of[story] == fold])
        ]

    def _fit(self, decider: Decider, lessons: list[str]) -> Answering:
        self._advance(0)
        self.models.get(decider)
        started = time.perf_counter()
        answering = decider.answering(self.models, lessons)
        self.engine_seconds += time.perf_counter() - started
        return answering

    def _answer(self, answering: Answering, stories: list[str]) -> tuple[dict[str, Answer], float]:
        answers: dict[str, Answer] = {}
        seconds = 0.0
        for batch in batches(stories):
            started = time.perf_counter()
            given = answering(batch)
            seconds += time.perf_counter() - started
            answers.update(zip(batch, given, strict=True))
            self._advance(len(batch))
        self.engine_seconds += seconds
        return answers, seconds

    def _advance(self, count: int) -> None:
        self.done += count
        self.checkpoint(self.done, self.total)


def _on_verdicts(decider: Decider, decided: dict[str, str | None], drawn: list[str], reason: str | None) -> Document:
    verdicts = decider.backlog.verdicts
    confusion = Confusion((verdicts[story], label) for story, label in decided.items())
    agreement, answered = rate(confusion.right, confusion.n), confusion.n - confusion.predicted[None]
    if not confusion.n and not reason:
        reason = "it can read none of the stories that have a verdict" if drawn else "there are no verdicts yet"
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
    counts = Counter(map(decider.decide, answers.sample.values()))
    abstained, pending, seconds = counts.pop(None, 0), len(decider.work[0]), answers.seconds_per_story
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


def _tests(deciders: Sequence[Decider], decided: list[dict[str, str | None]], drawn: list[str]) -> list[Document]:
    """Only between equal floors: a higher floor abstains more, so it could only lose."""
    verdicts = deciders[0].backlog.verdicts
    right = [mask(story in own and own[story] == verdicts[story] for story in drawn) for own in decided]
    scored = [mask(story in own for story in drawn) for own in decided]
    pairs = [
        (a, b)
        for a, b in combinations(range(len(deciders)), 2)
        if deciders[a].configuration.floor == deciders[b].configuration.floor and scored[a] & scored[b]
    ]
    names = [(f"{a + 1}", f"{b + 1}") for a, b in pairs]
    tests = []
    for pair, (a, b) in zip(names, pairs, strict=True):
        both = scored[a] & scored[b]
        differ = both & mask(decided[a].get(story) != decided[b].get(story) for story in drawn)
        tests.append(paired_test(pair, right[a], right[b], both, differ))
    return [
        {"a": a + 1, "b": b + 1} | {key: value for key, value in test._asdict().items() if key != "verdict"}
        for (a, b), test in zip(pairs, corrected(names, tests), strict=True)
        if test
    ]
