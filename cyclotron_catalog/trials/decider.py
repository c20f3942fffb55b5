"""A configuration applied to a backlog. Trials and the worker both decide through it, alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

from cyclotron_catalog.domain.encoding import fingerprint
from cyclotron_catalog.trials import engines
from cyclotron_catalog.trials.backlog import Backlog
from cyclotron_catalog.trials.configuration import Configuration
from cyclotron_catalog.trials.engines import Example, ScoredLabel
from cyclotron_catalog.trials.models import Models

Answering = Callable[[Sequence[str]], Sequence[ScoredLabel]]
"""From story ids to their answers."""

_HASH_LENGTH = 16


class Workload(NamedTuple):
    """The stories that the worker has to decide."""

    pending: list[str]
    outdated: list[str]
    """Their decision stands, but came from a fit on other verdicts."""


class Decider(ABC):
    """What every engine has in common. The four abstract methods are all that differs.

    Making one validates the configuration against the collection, and loads no model.
    """

    def __init__(self, backlog: Backlog, configuration: Configuration) -> None:
        self.backlog = backlog
        self.configuration = configuration
        self.engine = engines.find(configuration.engine)
        self.learns = configuration.preset in self.engine.learning_presets
        self.active: Container[str | None] = backlog.labels
        """The labels that an answer may keep."""
        self.chosen: set[str] = set()
        """The verdicts that exist because these very answers sent their stories to review."""
        self.caution: str | None = None
        """What to warn of, whenever the configuration is used."""

    @abstractmethod
    def readable(self, stories: Iterable[str]) -> list[str]:
        """Those of the stories that it can answer."""

    @abstractmethod
    def obstacle(self) -> str | None:
        """Why it cannot answer yet, with what is needed."""

    @abstractmethod
    def answering(self, models: Models, lessons: Sequence[str]) -> Answering:
        """Get ready to answer, having learned from the verdicts on `lessons` alone."""

    @abstractmethod
    def version(self) -> object:
        """Whatever decides its answers beyond the configuration and the labels, as JSON data."""

    def decide(
        self, answers: Iterable[ScoredLabel], floor: float | None = None
    ) -> list[str | None]:
        """Keep each active label whose score is above the floor, and abstain on the rest."""
        floor = self.configuration.floor if floor is None else floor
        active = self.active
        return [
            label if label in active and (score is None or score > floor) else None
            for label, score in answers
        ]

    def texts(self, stories: Sequence[str]) -> list[str]:
        """What the engine reads of each story: the columns that are not blank, a line each."""
        rows = list(map(self.backlog.stories.__getitem__, stories))
        columns = self.configuration.columns
        return ["\n".join(filter(None, map(row.get, columns))) for row in rows]

    def examples(self, lessons: Sequence[str]) -> list[Example]:
        """The text and the verdict of each of these stories."""
        verdicts = [self.backlog.verdicts[story] for story in lessons]
        return list(zip(self.texts(lessons), verdicts, strict=True))

    def stamping(self) -> Callable[[Sequence[str]], list[str]]:
        """Make the function that hashes each story's text with the whole configuration."""
        parts = [self.configuration.settings, self.backlog.labels, self.version()]
        identity = fingerprint(parts).encode()
        return lambda stories: [
            blake2b(identity + text.encode()).hexdigest()[:_HASH_LENGTH]
            for text in self.texts(stories)
        ]

    @cached_property
    def candidates(self) -> list[str]:
        """The undecided stories that it can read, stamped or not."""
        return self.readable(self.backlog.undecided)

    @property
    def lacking(self) -> int:
        """How many undecided stories it cannot read."""
        return len(self.backlog.undecided) - len(self.candidates)

    @cached_property
    def lessons(self) -> list[str]:
        """The stories to learn from: those whose verdict is one that the engine may give."""
        if not self.learns:
            return []
        verdicts = self.backlog.verdicts
        allowed = {None, *self.backlog.labels}
        return [story for story in self.readable(verdicts) if verdicts[story] in allowed]

    @cached_property
    def fit(self) -> str | None:
        """A hash of what the engine would learn from."""
        return fingerprint(self.examples(self.lessons))[:_HASH_LENGTH] if self.learns else None

    def workload(self) -> Workload:
        """Sort the candidates by whether their latest decision has today's stamp and fit."""
        stamped = self.backlog.stamps
        seen = [story for story in self.candidates if story in stamped]
        if not seen:
            return Workload(self.candidates, [])
        standing = set()
        outdated = []
        for story, stamp in zip(seen, self.stamping()(seen), strict=True):
            old_stamp, old_fit = stamped[story]
            if old_stamp == stamp:
                standing.add(story)
                if old_fit != self.fit:
                    outdated.append(story)
        return Workload([story for story in self.candidates if story not in standing], outdated)
