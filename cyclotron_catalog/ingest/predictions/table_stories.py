"""One model's stories, held by column. Each is made as it is asked for, to spare memory."""

from collections.abc import Iterator
from itertools import count, islice, repeat
from typing import NamedTuple

from cyclotron_catalog.domain.fixture import Probabilities
from cyclotron_catalog.domain.labels import in_order
from cyclotron_catalog.domain.stories import Fields, Story
from cyclotron_catalog.ingest.predictions.labelling import Labelling
from cyclotron_catalog.ingest.predictions.probabilities.chances import Chances
from cyclotron_catalog.ingest.tabular import Sheet


class StoryColumns(NamedTuple):
    """The keys of the columns that describe the stories, whichever model answers them."""

    gold: str
    ids: str | None
    """None where the rows are numbered."""
    title: str | None
    fields: list[str]


class TableStories:
    """A sized collection of `Story`. `golds` and `answers` have each row's labels."""

    def __init__(
        self, sheet: Sheet, columns: StoryColumns, labelling: Labelling, chances: Chances
    ) -> None:
        self.golds = labelling.golds
        self.answers = labelling.answers or []
        self.labels = in_order({*labelling.labels, *chances.by_label})
        self.numbered = columns.ids is None
        self._classes = in_order({*labelling.classes, *chances.by_label})
        self._chances = chances
        self._sheet = sheet
        self._columns = columns

    def ids(self) -> Iterator[str]:
        if self._columns.ids is None:
            return map(str, range(1, len(self) + 1))
        return self._sheet.cells(self._columns.ids)

    def probabilities(self) -> Iterator[Probabilities | None]:
        """Each row's probabilities, without the rest of its story."""
        chances = self._chances.completed(self._classes)
        return islice(chances.rows(self.answers, self._classes), len(self))

    def __len__(self) -> int:
        return len(self.golds)

    def __iter__(self) -> Iterator[Story]:
        revealed = map(bool, self.golds)
        no_raw_side = repeat(None)
        return map(
            Story,
            count(1),
            self.ids(),
            self.golds,
            revealed,
            self.answers,
            self.probabilities(),
            no_raw_side,
            no_raw_side,
            self._titles(),
            self._fields(),
        )

    def _titles(self) -> Iterator[str | None]:
        if self._columns.title is None:
            return repeat(None)
        return (cell or None for cell in self._sheet.cells(self._columns.title))

    def _fields(self) -> Iterator[Fields | None]:
        columns = self._columns.fields
        if not columns:
            return repeat(None)
        names = [self._sheet.headings[column] for column in columns]
        return map(
            _FieldsByCells(names).__getitem__, zip(*map(self._sheet.cells, columns), strict=True)
        )


class _FieldsByCells(dict[tuple[str, ...], Fields]):
    """Stories with the same cells share one dict of fields, as most do."""

    _MOST_KEPT = 10_000

    def __init__(self, names: list[str]) -> None:
        self._names = names

    def __missing__(self, cells: tuple[str, ...]) -> Fields:
        fields = {name: cell for name, cell in zip(self._names, cells, strict=True) if cell}
        if len(self) < self._MOST_KEPT:
            self[cells] = fields
        return fields
