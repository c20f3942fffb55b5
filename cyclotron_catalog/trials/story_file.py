"""A file of stories or decisions, which may be our own output, back from a spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from cyclotron_catalog.domain.collections import PREVIEW_LENGTH, Collection
from cyclotron_catalog.domain.labels import id_key
from cyclotron_catalog.domain.spreadsheets import guarded, unguarded
from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.ingest.tabular import key, read_sheet

_OWN_OUTPUTS = (
    {"guess", "score", "decision"},  # collection queue
    {"label", "decided_by", "score"},  # collection decisions
    {"collection", "story_id"},  # the views
)
_OF_THE_WORKER = {"decided_by", "stamp", "state"}
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_SPELLED_OUT = re.compile(r"\\u([0-9a-f]{4})")

TextOf = Callable[[str], Mapping[str, str]]
"""From a stored story's id to its text by column."""


class StoryFile:
    """The rows of a file, with the column that holds their ids."""

    def __init__(
        self,
        path: Path,
        data: bytes,
        about: Collection | None,
        id_column: str | None,
        decision_column: str | None,
        *,
        only_decisions: bool = False,
    ) -> None:
        """`about` is the collection that the file comes to, unless that is new.

        Our own headings for the id also serve, in our own output or where no story can be new.
        """
        self.path = path
        self._about = about
        wanted = id_column or (about.id_column if about else "id")
        required = [decision_column] if decision_column else []
        self.id_column = key(wanted)
        try:
            self.sheet = read_sheet(path, data, [wanted, *required])
        except InputError as refusal:
            self.sheet = read_sheet(path, data, required)
            usable = [column for column in ("story_id", "id") if column in self.sheet.headings]
            if about and not self.is_own_output:
                usable = [column for column in usable if column not in about.columns]
            if id_column or not usable or not (only_decisions or self.is_own_output):
                raise refusal from None
            self.id_column = usable[0]
        if decision_column and key(decision_column) == self.id_column:
            raise InputError(
                f"{decision_column} cannot be both the id column and the decision column"
            )

    @property
    def columns(self) -> list[str]:
        return [column for column in self.sheet.headings if column != self.id_column]

    @property
    def is_own_output(self) -> bool:
        """Whether the columns are those of a listing of the collection, and not the user's own."""
        if self._about is None:
            return False
        stored = {self._about.id_column, *self._about.columns, *self._about.decision_columns}
        return any(own <= self.sheet.headings.keys() and not own <= stored for own in _OWN_OUTPUTS)

    def new_text(self, row: dict[str, str]) -> dict[str, str]:
        """The text of a new story. Only in another collection's listing is an apostrophe ours."""
        if self._is_a_listing:
            return {column: unguarded(cell) for column, cell in row.items()}
        return row

    @cached_property
    def _is_a_listing(self) -> bool:
        return any(own <= self.sheet.headings.keys() for own in _OWN_OUTPUTS)

    def _holds_workers_labels(self, column: str) -> bool:
        """Whether this is the column in which a listing has the worker's labels."""
        has_marks = not _OF_THE_WORKER.isdisjoint(self.sheet.headings)
        return column == "label" and has_marks and self.is_own_output

    def among(self, columns: Sequence[str]) -> list[str]:
        """Those of these columns of decisions that the file has.

        The worker's labels are left out where people's stand beside them, and else refused.
        """
        found = [column for column in dict.fromkeys(columns) if column in self.columns]
        peoples = [column for column in found if not self._holds_workers_labels(column)]
        if found and not peoples:
            raise InputError(
                f"the column label of {self.path} holds the worker's labels, not verdicts; "
                "put people's in a new column named decision, and give it to `collection review`"
            )
        return peoples

    def is_filled(self, column: str) -> bool:
        """Whether any row has a cell in this column."""
        return any(self.sheet.cells(column))

    def rows(
        self, ids: Set[str], text_of: TextOf, *, new: bool
    ) -> Iterator[tuple[int, str, dict[str, str]]]:
        """Each row's line, story and other cells. An id outside `ids` is refused unless `new`."""
        known = _KnownIds(ids, text_of)
        lines: dict[str, int] = {}
        for line, cell, row in self.sheet.by_id(self.id_column):
            story = known.find(cell) if new else known.find_in_review(cell, row)
            if story is None and not new:
                hint = suggestion(unguarded(cell), ids, "`collection add` takes new stories")
                raise self.sheet.error(line, f"the collection has no story {cell!r}{hint}")
            story = story or unguarded(cell)
            if lines.setdefault(story, line) != line:
                raise self.sheet.error(line, f"the id {story!r} is also on line {lines[story]}")
            yield line, story, {name: text for name, text in row.items() if name != self.id_column}


class _KnownIds:
    """Finds the story that an id stood for before a CSV or a spreadsheet respelled it."""

    def __init__(self, ids: Set[str], text_of: TextOf) -> None:
        self._ids = ids
        self._text_of = text_of

    def find(self, cell: str) -> str | None:
        """The story of this id, where one such as `7` beside `007` may be a new story."""
        if not self._ids:
            return None
        plain = unguarded(cell)
        for spelling in (plain, cell, _with_controls(plain)):
            if spelling in self._ids:
                return spelling
        return _only([story for story in self._equal(cell) if id_key(story) == id_key(plain)])

    def find_in_review(self, cell: str, row: Mapping[str, str]) -> str | None:
        """The story of a row that cannot be new.

        A spreadsheet saves `007` as `7`, and `1.10` as `1.1`. Where the collection has both, the
        row's text says which is meant.
        """
        equal = self._equal(cell)
        if len(equal) > 1 and (told := _only([s for s in equal if self._has_text(s, row)])):
            return told
        return self.find(cell) or _only(equal)

    def _has_text(self, story: str, row: Mapping[str, str]) -> bool:
        return set(_matches(self._text_of(story), row)) == {True}

    def _equal(self, cell: str) -> list[str]:
        """The ids that are the same number as the cell."""
        return self._by_number.get(Decimal(cell), []) if _NUMBER.fullmatch(cell) else []

    @cached_property
    def _by_number(self) -> dict[Decimal, list[str]]:
        found = defaultdict(list)
        for story in filter(_NUMBER.fullmatch, self._ids):
            found[Decimal(story)].append(story)
        return found


def _only(stories: Sequence[str]) -> str | None:
    return stories[0] if len(stories) == 1 else None


def is_other_text(fields: Mapping[str, str], row: Mapping[str, str]) -> bool:
    """Whether the row has text in the story's columns, and none of it is the story's."""
    return set(_matches(fields, row)) == {False}


def _matches(fields: Mapping[str, str], row: Mapping[str, str]) -> Iterator[bool]:
    """For each column that both fill, whether the row has the stored text."""
    for column in fields.keys() & row.keys():
        yield updated_text(fields, column, row[column]) is None


def updated_text(fields: Mapping[str, str], column: str, cell: str) -> str | None:
    """The text that a cell gives a stored story, or None if it only echoes what is stored.

    Our CSV guards formulas and spells out control characters, and a title in a view may be the
    start of the text.
    """
    stored = fields.get(column, "")
    if cell == stored:
        return None
    echoes = {stored}
    if column == "title":
        title = stored or fields.get("text", "")
        echoes.add(title[:PREVIEW_LENGTH])
        echoes.add(title.partition("\0")[0])  # where SQLite ends a text
    for text in (cell, unguarded(cell)):
        if any(_as_shown(text) == _as_shown(echo) for echo in echoes):
            return None
    return cell if guarded(stored) == stored else unguarded(cell)


def _with_controls(text: str) -> str:
    return _SPELLED_OUT.sub(lambda escape: chr(int(escape[1], 16)), text)


def _as_shown(text: str) -> str:
    """What is left of a text once control characters are read back and line ends are alike."""
    return _with_controls(text).replace("\r\n", "\n").strip()
