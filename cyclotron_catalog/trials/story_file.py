"""A file of stories or decisions, which may be our own output, back from a spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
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
_SPELLED_OUT = re.compile(r"\\u([0-9a-f]{4})")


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

    def require_people(self, columns: Sequence[str]) -> None:
        """Refuse to take decisions from the column in which a listing has the worker's labels."""
        headings = self.sheet.headings
        if self.is_own_output and "label" in columns and _OF_THE_WORKER & headings.keys():
            raise InputError(
                f"the column label of {self.path} holds the worker's labels, not verdicts; "
                "put people's in a new column named decision, and give it to `collection review`"
            )

    def rows(self, ids: Set[str], *, new: bool) -> Iterator[tuple[int, str, dict[str, str]]]:
        """Each row's line, story and other cells. An id outside `ids` is refused unless `new`."""
        known = _KnownIds(ids)
        lines: dict[str, int] = {}
        for line, cell, row in self.sheet.by_id(self.id_column):
            story = known.find(cell, loosely=not new)
            if story is None and not new:
                hint = suggestion(unguarded(cell), ids, "`collection add` takes new stories")
                raise self.sheet.error(line, f"the collection has no story {cell!r}{hint}")
            story = story or unguarded(cell)
            if lines.setdefault(story, line) != line:
                raise self.sheet.error(line, f"the id {story!r} is also on line {lines[story]}")
            yield line, story, {name: text for name, text in row.items() if name != self.id_column}


class _KnownIds:
    """Finds the story that an id stood for before a CSV or a spreadsheet respelled it."""

    def __init__(self, ids: Set[str]) -> None:
        self._ids = ids

    def find(self, cell: str, *, loosely: bool) -> str | None:
        """`loosely` also allows for lost leading zeros, where `7` cannot be a new story."""
        if not self._ids:
            return None
        plain = unguarded(cell)
        for spelling in (plain, cell, _with_controls(plain)):
            if spelling in self._ids:
                return spelling
        candidates = self._by_number.get(id_key(plain).lstrip("0"), [])
        if not loosely:
            candidates = [story for story in candidates if id_key(story) == id_key(plain)]
        return candidates[0] if len(candidates) == 1 else None

    @cached_property
    def _by_number(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for story in self._ids:
            if (number := id_key(story)).removeprefix("-").isdecimal():
                found[number.lstrip("0")].append(story)
        return found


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
