"""The two ways to answer: from a story's text, or from what a recording stored."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import filterfalse

from cyclotron_catalog.domain.trials import MIN_VERDICTS, WORKER
from cyclotron_catalog.errors import InputError, bullets
from cyclotron_catalog.index import queries, replay_queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.trials import engines
from cyclotron_catalog.trials.backlog import Backlog, read_backlog
from cyclotron_catalog.trials.configuration import Config, Configuration, resolve
from cyclotron_catalog.trials.decider import Answering, Decider
from cyclotron_catalog.trials.engines import ScoredLabel
from cyclotron_catalog.trials.engines.replay import Replay
from cyclotron_catalog.trials.models import Models

_DECLARE_LABELS = "declare them with `collection add labels=NAME=DESCRIPTION`"


def read_deciders(
    index: Index, name: str, configs: Sequence[Config | None], *, exact: bool = False
) -> list[Decider]:
    """Read a collection, and apply each configuration to it.

    An `exact` configuration was resolved earlier, and takes nothing from the saved settings.
    """
    backlog = read_backlog(index, name)
    saved = {} if exact else backlog.saved.get(WORKER, {})
    deciders: list[Decider] = []
    for config in configs:
        configuration = resolve(config, saved, backlog.about)
        if engines.find(configuration.engine) is Replay:
            deciders.append(ReplayDecider(index, backlog, configuration))
        else:
            deciders.append(TextDecider(backlog, configuration))
    for caution in sorted({decider.caution for decider in deciders if decider.caution}):
        index.warn(caution)
    return deciders


def require_installed(deciders: Iterable[Decider]) -> None:
    """Refuse an engine whose extra is not installed."""
    for decider in deciders:
        engines.require_modules(decider.configuration.engine, decider.engine)


class TextDecider(Decider):
    """Asks an engine's classifier about each story's text."""

    def readable(self, stories: Iterable[str]) -> list[str]:
        """The stories with text in one of the columns."""
        return list(filterfalse(self._blank.__contains__, stories))

    def obstacle(self) -> str | None:
        if self.learns:
            return self._shortage()
        if len(self.backlog.labels) < self.engine.fewest_labels:
            needed = self.engine.fewest_labels
            return f"too few labels are active, as it takes {needed}; {_DECLARE_LABELS}"
        return None

    def answering(self, models: Models, lessons: Sequence[str]) -> Answering:
        engine = models.load(self.engine, self.configuration.options)
        labels = dict(self.backlog.labels)
        preset = self.configuration.preset
        classify = models.timed(engine.classifier, preset, labels, self.examples(lessons))

        def answer(stories: Sequence[str]) -> Sequence[ScoredLabel]:
            given = models.timed(lambda texts: list(classify(texts)), self.texts(stories))
            answers = [
                (label, float(score))
                for label, score in given
                if score is not None and 0 <= score <= 1
            ]
            if not len(given) == len(answers) == len(stories):
                name = self.configuration.engine
                raise InputError(f"the {name} engine must give each text a score from 0 to 1")
            return answers

        return answer

    def version(self) -> object:
        return self.engine.version(self.configuration.options)

    @cached_property
    def _blank(self) -> set[str]:
        columns = set(self.configuration.columns)
        return {story for story, row in self.backlog.stories.items() if columns.isdisjoint(row)}

    def _shortage(self) -> str | None:
        """What a learner still needs, if anything."""
        taught = Counter(self.backlog.verdicts[story] for story in self.lessons)
        if len(self.backlog.about.labels) == 1 and None not in taught:
            return f"only one label is active, and learning takes two; {_DECLARE_LABELS}"
        needs = []
        if taught.total() < MIN_VERDICTS:
            needs.append(f"{MIN_VERDICTS} that it can read: {there_are(taught.total())}")
            lone = [label for label, count in taught.items() if label and count == 1]
            if len(taught) == 2 and lone:
                needs.append(f"more of `{lone[0]}`: there is 1")
        if len(taught) == 1:
            untaught = [f"`{label}`" for label in self.backlog.labels if label not in taught]
            needs.append(f"some of {' or '.join(untaught) or 'a second label'}: there are none")
        if not needs:
            return None
        return f"too few verdicts to learn from; it needs {', and '.join(needs)}"


class ReplayDecider(Decider):
    """Looks each story up in a recording, by its id."""

    def __init__(self, index: Index, backlog: Backlog, configuration: Configuration) -> None:
        super().__init__(backlog, configuration)
        recording = configuration.options["recording"]

        def read(db: sqlite3.Connection) -> tuple[dict[str, ScoredLabel], set[str], set[str]]:
            return (
                _recorded(db, recording, configuration.preset),
                replay_queries.revealed_stories(db, recording),
                replay_queries.corpus_names(db, recording),
            )

        self._answers, revealed, corpus = index.read(index.recordings(recording), read)
        self.chosen = revealed & backlog.chosen
        if not backlog.about.labels:  # the verdicts may show few of its labels, or none
            self.active = {label for label, _ in self._answers.values()}
        scores = [score for label, score in self._answers.values() if label]
        if configuration.floor and None in scores:
            raise InputError(
                f"{recording} has answers without a probability, so it can take no floor but 0"
            )
        if corpus.isdisjoint(backlog.corpora):
            self.caution = (
                f"{recording} is not of a corpus linked to {backlog.name}, "
                "so only story ids tie the two together"
            )

    def readable(self, stories: Iterable[str]) -> list[str]:
        """The stories that the recording has."""
        return [story for story in stories if story in self._answers]

    def obstacle(self) -> str | None:
        return None

    def answering(self, models: Models, lessons: Sequence[str]) -> Answering:
        return lambda stories: [self._answers[story] for story in stories]

    def version(self) -> object:
        return self._answers


def there_are(count: int) -> str:
    """Say how many there are, as the end of a sentence."""
    return "there is 1" if count == 1 else f"there are {count or 'none'}"


def _recorded(db: sqlite3.Connection, recording: str, preset: str) -> dict[str, ScoredLabel]:
    answers = replay_queries.recorded_answers(db, recording, preset)
    if not answers:
        faults = queries.problems(db, unit=recording).values()
        reasons = faults or [f"it has no {preset} answers with story ids"]
        raise InputError(bullets(f"cannot replay {recording}", reasons))
    return answers
