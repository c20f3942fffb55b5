"""Files of predictions as the subjects of an analysis, read as `import` would read them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import islice, repeat
from operator import attrgetter
from typing import Any

from cyclotron_catalog.analysis.options import CompareOptions, Cycles, StatsOptions
from cyclotron_catalog.analysis.setups import setup_from_document
from cyclotron_catalog.analysis.subject import Subject
from cyclotron_catalog.domain.calibration import story_brier
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.stories import Story
from cyclotron_catalog.ingest.predictions.importing import read_models


class FileSubject(Subject):
    """One model's rows of a file that is in no catalog."""

    def __init__(
        self, document: Document, stories: Collection[Story], cycles: Cycles | str | None
    ) -> None:
        super().__init__(setup_from_document(document), len(stories), cycles)
        self._all_stories = stories
        self.read_as = [document["source"]["read_as"]]

    def column(self, name: str) -> Iterable[Any]:
        if name == "confidence":
            return map(_confidence, self._chosen())
        if name == "brier":
            return map(_brier, self._chosen(), repeat(self.labels))
        return map(attrgetter("id" if name == "story_id" else name), self._chosen())

    def field_names(self) -> list[str]:
        return list({name for story in self._chosen() for name in story.fields or ()})

    def field(self, name: str) -> Iterable[str | None]:
        return ((story.fields or {}).get(name) for story in self._chosen())

    def _chosen(self) -> Iterable[Story]:
        return islice(self._all_stories, self.first - 1, self.last)


def file_subjects(
    file: str,
    asked: CompareOptions | StatsOptions,
    reading: Mapping[str, Any],
    warn: Callable[[str], None],
) -> list[Subject]:
    """A subject for each model in the file. `reading` holds the options of `import`."""
    options = dict(reading)
    if asked.positive_label is not None:
        options["positive_label"] = asked.positive_label
    if asked.slice not in (None, "gold"):
        options["keep_columns"] = [asked.slice]
    models = read_models(file, warn=warn, **options)
    return [FileSubject(model.document, model.stories, asked.cycles) for model in models]


def _confidence(story: Story) -> float | None:
    if story.final_probs and story.final_label:
        return story.final_probs.get(story.final_label)
    return None


def _brier(story: Story, labels: Collection[str]) -> float | None:
    if story.gold and story.final_probs:
        return story_brier(story.gold, story.final_probs, labels)
    return None
