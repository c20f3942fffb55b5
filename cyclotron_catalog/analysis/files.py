"""Files of predictions as the subjects of an analysis, read as `import` would read them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice, repeat
from operator import attrgetter
from typing import Any

from cyclotron_catalog.analysis.options import Cycles, SubjectOptions
from cyclotron_catalog.analysis.setups import setup_from_document
from cyclotron_catalog.analysis.subject import Subject
from cyclotron_catalog.domain.calibration import story_brier
from cyclotron_catalog.domain.options import really_given
from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.domain.stories import Story
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions.importing import ImportedModel, read_files


class FileSubject(Subject):
    """One model's rows of a file that is in no catalog."""

    def __init__(self, model: ImportedModel, cycles: Cycles | str | None) -> None:
        super().__init__(setup_from_document(model.document), len(model.stories), cycles)
        self._stories = model.stories
        self.gold = list(model.stories.golds[self.first - 1 : self.last])
        self.final = list(model.stories.answers[self.first - 1 : self.last])

    def column(self, name: str) -> Iterable[Any]:
        stories = self._stories
        if name == "story_id":
            values: Iterable[Any] = stories.ids()
        elif name == "revealed":
            values = map(bool, stories.golds)
        elif name == "confidence":
            values = map(_confidence, stories)
        elif name == "brier":
            values = map(_brier, stories, repeat(self.labels))
        else:
            values = map(attrgetter(name), stories)
        return islice(values, self.first - 1, self.last)

    def field_names(self) -> list[str]:
        return list({name for story in self._chosen() for name in story.fields or ()})

    def field(self, name: str) -> Iterable[str | None]:
        return ((story.fields or {}).get(name) for story in self._chosen())

    def _chosen(self) -> Iterable[Story]:
        return islice(self._stories, self.first - 1, self.last)


def file_subjects(
    files: Sequence[str], options: SubjectOptions, warn: Callable[[str], None]
) -> dict[str, list[Subject]]:
    """A subject for each model in each file."""
    reading = really_given(options, ReadingOptions)
    field = options.get("slice")
    sliced: dict[str, Any] = {} if field in (None, "gold") else {"keep_columns": [field]}
    try:
        read = read_files(files, warn=warn, **reading | sliced)
    except InputError:
        if not sliced:
            raise
        read = read_files(files, warn=warn, **reading)  # a recording may have that column
    subjects: dict[str, list[Subject]] = {file: [] for file in files}
    for file, models in zip(files, read, strict=True):
        for model in models:
            subject = FileSubject(model, options.get("cycles"))
            subject.read_as = [f"{file}: {model.document['source']['read_as']}"]
            subjects[file].append(subject)
    return subjects


def _confidence(story: Story) -> float | None:
    if story.final_probs and story.final_label:
        return story.final_probs.get(story.final_label)
    return None


def _brier(story: Story, labels: Collection[str]) -> float | None:
    if story.gold and story.final_probs:
        return story_brier(story.gold, story.final_probs, labels)
    return None
