"""A configuration applied to a backlog. The trial and the worker both decide through this, so they cannot differ."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import Any, TypeVar

from cyclotron_catalog.domain.encoding import fingerprint
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.trials import engines
from cyclotron_catalog.trials.backlog import Backlog
from cyclotron_catalog.trials.configuration import Configuration
from cyclotron_catalog.trials.engines import Answer, Engine, Example
from cyclotron_catalog.trials.engines.replay import Replay

T = TypeVar("T")

MIN_VERDICTS = 10
_FIRST_BATCH, _LARGEST_BATCH, _BATCH_SECONDS = 32, 32_768, 1.0

Answering = Callable[[Sequence[str]], Sequence[Answer]]
"""From story ids to their answers."""


class Models:
    """Loads each model once, and keeps the time spent loading and the time spent inside engines."""

    def __init__(self) -> None:
        self._loaded: dict[object, Engine] = {}
        self.load_seconds = self.engine_seconds = 0.0

    def timed(self, call: Callable[..., T], *arguments: Any) -> T:
        started = time.perf_counter()
        result = call(*arguments)
        self.engine_seconds += time.perf_counter() - started
        return result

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

    def __init__(
        self, db: sqlite3.Connection, root: str, backlog: Backlog, configuration: Configuration
    ) -> None:
        self.backlog, self.configuration, self.engine = (
            backlog,
            configuration,
            engines.find(configuration.engine),
        )
        self.learns = configuration.preset in self.engine.learning_presets
        self.stored: dict[str, Answer] | None = None
        self.unlinked_recording: str | None = None
        if self.engine is Replay:
            recording = configuration.options["recording"]
            self.stored = Replay.stored(db, root, recording, configuration.preset)
            if configuration.floor and any(
                label and score is None for label, score in self.stored.values()
            ):
                raise InputError(
                    f"{recording} has answers without a probability, so it can take no floor but 0"
                )
            corpus = db.execute(
                "SELECT corpus_id, corpus_sha256 FROM recordings WHERE id = ?", (recording,)
            ).fetchone()
            if set(corpus).isdisjoint(backlog.about.corpus_ids + backlog.about.file_hashes):
                self.unlinked_recording = recording

    def texts(self, stories: Sequence[str]) -> list[str]:
        """What the engine reads of each story: the columns that are not blank, a line each."""
        fields = self.backlog.stories
        cells = [
            [fields[story].get(column, "") for story in stories]
            for column in self.configuration.columns
        ]
        if len(cells) == 1:
            return cells[0]
        return ["\n".join(filter(None, row)) for row in zip(*cells, strict=True)] or [""] * len(
            stories
        )

    def examples(self, lessons: Sequence[str]) -> list[Example]:
        return list(zip(self.texts(lessons), map(self.backlog.verdicts.get, lessons), strict=True))

    def readable(self, stories: Sequence[str]) -> list[str]:
        """The stories with text in one of the columns or, for a replay, those that the recording has."""
        if self.stored is not None:
            return [story for story in stories if story in self.stored]
        columns, fields = set(self.configuration.columns), self.backlog.stories
        return [
            story for story in stories if story in fields and not columns.isdisjoint(fields[story])
        ]

    def decide(self, answers: Iterable[Answer]) -> list[str | None]:
        """An answer is kept only when its score is above the floor and its label is active.

        Until labels are declared a replay keeps its own, of which the verdicts may show few or none.
        """
        floor, active = self.configuration.floor, self.backlog.labels
        any_label = self.stored is not None and not self.backlog.about.labels
        return [
            label if (score is None or score > floor) and (any_label or label in active) else None
            for label, score in answers
        ]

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
            advice = f"too few labels are active: it takes {self.engine.fewest_labels}; see `collection add --label`"
            return advice if len(self.backlog.labels) < self.engine.fewest_labels else None
        if (
            len(self.lessons) >= MIN_VERDICTS
            and len(self.backlog.about.labels) == 1
            and None not in self._taught(self.lessons)
        ):
            return "only one label is active, and learning takes two; see `collection add --label`"
        if len(lessons) < at_least or len(self._taught(lessons)) < 2:
            return f"too few verdicts to learn from: it takes {MIN_VERDICTS}, with two labels in every training fold"
        return None

    def _taught(self, lessons: Sequence[str]) -> set[str | None]:
        return {self.backlog.verdicts[story] for story in lessons}

    def answering(self, models: Models, lessons: Sequence[str]) -> Answering:
        if (stored := self.stored) is not None:
            return lambda stories: [stored[story] for story in stories]
        labels, examples = dict(self.backlog.labels), self.examples(lessons)
        classify = models.timed(
            models.get(self).classifier, self.configuration.preset, labels, examples
        )

        def answer(stories: Sequence[str]) -> Sequence[Answer]:
            given = models.timed(lambda texts: list(classify(texts)), self.texts(stories))
            answers = [
                (label, float(score))
                for label, score in given
                if score is not None and 0 <= score <= 1
            ]
            if not len(given) == len(answers) == len(stories):
                raise InputError(
                    f"the {self.configuration.engine} engine must give each text a score from 0 to 1"
                )
            return answers

        return answer

    @cached_property
    def _identity(self) -> bytes:
        version = (
            self.engine.version(self.configuration.options) if self.stored is None else self.stored
        )
        return fingerprint([self.configuration.settings, self.backlog.labels, version]).encode()

    def stamps(self, stories: Sequence[str]) -> list[str]:
        """For each story, a hash of the whole configuration and of its text."""
        identity = self._identity
        return [blake2b(identity + text.encode()).hexdigest()[:16] for text in self.texts(stories)]

    @cached_property
    def fit(self) -> str | None:
        """A hash of what the engine would learn from now."""
        return fingerprint(self.examples(self.lessons))[:16] if self.learns else None

    @cached_property
    def work(self) -> tuple[list[str], list[str]]:
        """The pending stories, and those whose decision stands but came from a fit on other verdicts."""
        stamped = self.backlog.stamps
        seen = [story for story in self.candidates if story in stamped]
        standing = {
            story
            for story, stamp in zip(seen, self.stamps(seen), strict=True)
            if stamped[story][0] == stamp
        }
        pending = [story for story in self.candidates if story not in standing]
        return pending, [
            story for story in seen if story in standing and stamped[story][1] != self.fit
        ]


def batches(stories: Sequence[str]) -> Iterator[Sequence[str]]:
    """Slices that grow until one takes about a second: a slow engine stops promptly, and a fast one pays little."""
    start, size = 0, _FIRST_BATCH
    while start < len(stories):
        began = time.perf_counter()
        yield stories[start : start + size]
        start += size
        if (elapsed := time.perf_counter() - began) < _BATCH_SECONDS / 2:
            size = min(size * (8 if elapsed < _BATCH_SECONDS / 8 else 2), _LARGEST_BATCH)
