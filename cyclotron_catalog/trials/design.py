"""The design of a trial: who is scored, in which folds, and what stands in the way.

It takes no model, so a trial that could measure nothing is refused before it is queued.
"""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from cyclotron_catalog.domain.trials import MIN_VERDICTS, LedgerRequest
from cyclotron_catalog.errors import RefusedError, bullets
from cyclotron_catalog.trials import folds
from cyclotron_catalog.trials.decider import Decider
from cyclotron_catalog.trials.deciders import there_are


class Split(NamedTuple):
    """One fit of an engine: what it learns from, and the verdicts that it then answers."""

    lessons: list[str]
    held_out: list[str]


class TrialDesign:
    """One seeded draw of the verdicts and of the undecided stories, for all configurations."""

    def __init__(self, deciders: Sequence[Decider], request: LedgerRequest) -> None:
        self.deciders = deciders
        self.backlog = deciders[0].backlog
        self.seed = request["seed"]
        self.target = request.get("target")
        self.verdict_ids = self._draw(self.backlog.verdicts, request["max_verdicts"])

        first_like: dict[str, Decider] = {}
        self.stand_in = {
            decider: first_like.setdefault(repr(decider.configuration._replace(floor=0)), decider)
            for decider in deciders
        }
        """Configurations that differ only in the floor share the answers of the first of them."""
        distinct = list(first_like.values())
        self._fold_of = self._folds(distinct)
        self._obstacles = {decider: self._obstacle(decider) for decider in distinct}
        self.measurable = [decider for decider in distinct if not self._obstacles[decider]]
        self.scope = self._scope()
        self.sample_ids = self._draw(self.scope, request["sample"])

    def obstacle(self, decider: Decider) -> str | None:
        """Why this configuration cannot be measured, with what is needed."""
        return self._obstacles[self.stand_in[decider]]

    def require_measurable(self) -> None:
        """Refuse the trial if no configuration can be measured."""
        if not self.measurable:
            heading = f"a trial on {self.backlog.name} can measure nothing"
            raise RefusedError(bullets(heading, self._numbered_obstacles()))

    def cautions(self) -> list[str]:
        """Say what the trial will be unable to show."""
        cautions = [f"the trial leaves out {obstacle}" for obstacle in self._numbered_obstacles()]
        if 0 < len(self.backlog.verdicts) < MIN_VERDICTS:
            count = there_are(len(self.backlog.verdicts))
            cautions.append(f"judging agreement takes {MIN_VERDICTS} verdicts: {count}")
        return cautions

    def splits(self, decider: Decider) -> list[Split]:
        """A learner's fits, one for each fold that has a verdict to score."""
        scored = decider.readable(self.verdict_ids)
        splits = []
        for fold in range(folds.FOLDS):
            held_out = [story for story in scored if self._fold_of[story] == fold]
            if held_out:
                lessons = [story for story in decider.lessons if self._fold_of[story] != fold]
                splits.append(Split(lessons, held_out))
        return splits

    def _numbered_obstacles(self) -> list[str]:
        return [
            f"configuration {number}: {obstacle}"
            for number, decider in enumerate(self.deciders, 1)
            if (obstacle := self.obstacle(decider))
        ]

    def _draw(self, stories: Collection[str], most: int) -> list[str]:
        """Which stories are drawn depends on the seed, and not on their order."""
        if len(stories) <= most:
            return list(stories)
        return random.Random(self.seed).sample(sorted(stories), most)

    def _folds(self, deciders: list[Decider]) -> dict[str, int]:
        """The folds, which every learner shares."""
        stories = list(self.backlog.verdicts)
        learners = {d.configuration.columns: d for d in deciders if d.learns}
        readings = [learner.texts(stories) for learner in learners.values()]
        return folds.assign(self.backlog.verdicts, readings, self.seed) if readings else {}

    def _obstacle(self, decider: Decider) -> str | None:
        if not decider.candidates and not decider.readable(self.backlog.verdicts):
            return "it can read none of the stories"
        if obstacle := decider.obstacle():
            return obstacle
        return self._thin_fold(decider) if decider.learns else None

    def _thin_fold(self, decider: Decider) -> str | None:
        """What a learner needs, if leaving out a fold would leave it fewer than two labels."""
        verdicts = self.backlog.verdicts
        for lessons, _ in self.splits(decider):
            taught = {verdicts[story] for story in lessons}
            if len(taught) >= 2:
                continue
            lost = Counter(verdicts[s] for s in decider.lessons if verdicts[s] not in taught)
            label, count = lost.most_common(1)[0]
            name = label or self.backlog.about.none_label
            need = f"more of `{name}`: {there_are(count)}"
            if count > 1:
                need += ", but near copies share a fold, and all of them fall in one"
            return f"too few verdicts to score a learner; it needs {need}"
        return None

    def _scope(self) -> list[str]:
        """The undecided stories that each configuration can read, but any that would leave none."""
        scope = self.backlog.undecided
        for decider in self.measurable:
            scope = decider.readable(scope) or scope
        return scope if any(decider.candidates for decider in self.measurable) else []
