"""A configuration applied to a backlog. The trial and the worker both decide through this, so they cannot differ."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b

from cyclotron_catalog.domain.encoding import fingerprint
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.trials import engines
from cyclotron_catalog.trials.backlog import Backlog
from cyclotron_catalog.trials.configuration import Configuration
from cyclotron_catalog.trials.engines import Answer, Engine
from cyclotron_catalog.trials.engines.replay import Replay

MIN_VERDICTS = 10
_FIRST_BATCH, _LARGEST_BATCH, _BATCH_SECONDS = 32, 32_768, 1.0

Answering = Callable[[Sequence[str]], Sequence[Answer]]
"""From story ids to their answers."""


class Models:
    """Loads each model once, and keeps the time that took apart from every configuration's."""

    def __init__(self) -> None:
        self._loaded: dict[object, Engine] = {}
        self.load_seconds = 0.0

    def get(self, decider: "Decider") -> Engine:
        options = decider.configuration.options
        identity = (decider.engine, *sorted(options.items()))
        if identity not in self._loaded:
            started = time.perf_counter()
            self._loaded[identity] = decider.engine(options)
            self.load_seconds += time.perf_counter() - started
        return self._loaded[identity]


class Decider:
    """Making one validates the configuration against the collection, and loads no model."""

    def __init__(self, db: sqlite3.Connection, root: str, backlog: Backlog, configuration: Configuration) -> None:
        self.backlog, self.configuration, self.engine = backlog, configuration, engines.find(configuration.engine)
        self.learns = configuration.preset in self.engine.learning_presets
        self.stored: dict[str, Answer] | None = None
        if self.engine is Replay:
            recording = configuration.options["recording"]
            self.stored = Replay.stored(db, root, recording, configuration.preset)
            if configuration.floor and any(label and score is None for label, score in self.stored.values()):
                raise InputError(f"{recording} has answers without a probability, so it can take no floor but 0")

    def text(self, story: str) -> str:
        fields = self.backlog.stories[story]
        return "\n".join([fields[column] for column in self.configuration.columns if column in fields])

    def readable(self, stories: Sequence[str]) -> list[str]:
        """The stories with text in one of the columns or, for a replay, those that the recording has."""
        if self.stored is not None:
            return [story for story in stories if story in self.stored]
        columns, fields = set(self.configuration.columns), self.backlog.stories
        return [story for story in stories if story in fields and not columns.isdisjoint(fields[story])]

    def decide(self, answer: Answer) -> str | None:
        """An answer is kept only when its score is above the floor and its label is active."""
        (label, score), declared = answer, self.backlog.about.labels
        above = score is None or score > self.configuration.floor
        return label if above and (label in declared or not declared) else None

    @cached_property
    def candidates(self) -> list[str]:
        """The undecided stories that this configuration can read, stamped or not."""
        return self.readable(self.backlog.undecided)

    @cached_property
    def lessons(self) -> list[str]:
        """The stories to learn from. A verdict outside the active labels is not one that the engine may give."""
        verdicts, labels = self.backlog.verdicts, self.backlog.labels
        stories = self.readable(list(verdicts)) if self.learns else []
        return [story for story in stories if verdicts[story] is None or verdicts[story] in labels]

    def obstacle(self, lessons: Sequence[str], at_least: int = MIN_VERDICTS) -> str | None:
        """Why the engine cannot answer, if it is taught `lessons`."""
        if self.stored is not None:
            return None
        if not self.learns:
            return None if self.backlog.labels else "no label is active; declare some with `collection add --label`"
        if len(lessons) < at_least or len({self.backlog.verdicts[story] for story in lessons}) < 2:
            return f"too few verdicts to learn from: it takes {MIN_VERDICTS}, with two labels in every training fold"
        return None

    def answering(self, models: Models, lessons: Sequence[str]) -> Answering:
        if (stored := self.stored) is not None:
            return lambda stories: [stored[story] for story in stories]
        examples = [(self.text(story), self.backlog.verdicts[story]) for story in lessons]
        classify = models.get(self).classifier(self.configuration.preset, self.backlog.labels, examples)

        def answer(stories: Sequence[str]) -> Sequence[Answer]:
            answers = [(label, float(score or 0)) for label, score in classify([self.text(s) for s in stories])]
            if len(answers) != len(stories) or not all(0 <= score <= 1 for _, score in answers):
                raise InputError(f"the {self.configuration.engine} engine must give each text a score from 0 to 1")
            return answers

        return answer

    @cached_property
    def _identity(self) -> bytes:
        version = self.engine.version(self.configuration.options) if self.stored is None else self.stored
        return fingerprint([self.configuration.settings, self.backlog.labels, version]).encode()

    def stamp(self, story: str) -> str:
        """A hash of the whole configuration and of the story's text."""
        return blake2b(self._identity + self.text(story).encode(), digest_size=8).hexdigest()

    @cached_property
    def fit(self) -> str | None:
        """A hash of what the engine would learn from now."""
        examples = [(self.text(story), self.backlog.verdicts[story]) for story in self.lessons]
        return fingerprint(examples)[:16] if self.learns else None

    @cached_property
    def work(self) -> tuple[list[str], list[str]]:
        """The pending stories, and those whose decision stands but came from a fit on other verdicts."""
        pending, outdated, stamps = [], [], self.backlog.stamps
        for story in self.candidates:
            if story not in stamps or stamps[story][0] != self.stamp(story):
                pending.append(story)
            elif stamps[story][1] != self.fit:
                outdated.append(story)
        return pending, outdated


def batches(stories: Sequence[str]) -> Iterator[Sequence[str]]:
    """Slices that grow until one takes about a second: a slow engine stops promptly, and a fast one pays little."""
    start, size = 0, _FIRST_BATCH
    while start < len(stories):
        began = time.perf_counter()
        yield stories[start : start + size]
        start += size
        if (elapsed := time.perf_counter() - began) < _BATCH_SECONDS / 2:
            size = min(size * (8 if elapsed < _BATCH_SECONDS / 8 else 2), _LARGEST_BATCH)
