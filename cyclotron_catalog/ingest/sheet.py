"""A table of text, held by column and packed, so that it takes about as much room as its file."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec import msgpack

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.store.files import MAX_ROWS

UNNAMED = "Unnamed: 0"
"""pandas writes its index under a blank heading, and reads it back under this one."""

_CELLS_PER_BATCH = 5000
_PROSE_BYTES = 100
_PROSE_DISTINCT = 100
# The hyphen of prob_-1 is a minus sign.
_BETWEEN_WORDS = re.compile(r"(?:[\s_]|-(?!\d)|(?<=[^\W_])-)+")


def key(heading: str) -> str:
    """What a heading is known by, whatever its case and whatever stands between its words."""
    return _BETWEEN_WORDS.sub("_", heading.lstrip("\ufeff").strip().casefold())


def rows_per_batch(width: int) -> int:
    """How many rows a reader should gather before it extends a sheet."""
    return max(2 * _PROSE_DISTINCT, _CELLS_PER_BATCH // max(width, 1))


class Sheet:
    """The rows of a table that are not empty. Cells are trimmed, and columns go by their `key`."""

    def __init__(
        self, name: str, needed: Callable[[str], bool] = lambda _: True, unit: str = "line"
    ) -> None:
        self.name = name
        self.headings: dict[str, str] = {}
        """Each column's heading as written, by its key."""
        self.lines = array("L")
        """Where each row stands in its file."""
        self.unit = unit
        self.needed = needed
        """Whether a heading names a column that has to be read."""
        self._packed: dict[str, list[bytes]] = {}

    def add_column(self, heading: str) -> str:
        """Start a column, blank in the rows so far, and return its key."""
        column = key(heading)
        if column not in self.headings:
            self.headings[column] = heading.strip()
            self._packed[column] = [msgpack.encode([""] * len(self.lines))]
        return column

    def extend(self, lines: Sequence[int], cells: Mapping[str, list[str]]) -> None:
        """Add a batch of rows, given by column. A column of prose that is not needed is let go."""
        self.lines.extend(lines)
        if len(self.lines) > MAX_ROWS:
            raise InputError(f"{self.name} has more than the limit of {MAX_ROWS:,} rows")
        for column in list(self._packed):
            batch = cells.get(column) or [""] * len(lines)
            try:
                packed = msgpack.encode(batch)
            except UnicodeEncodeError as error:
                raise InputError(
                    f"{self.name}: {error.object!a:.60} is not valid Unicode"
                ) from None
            self._packed[column].append(packed)
            if _is_prose(batch, packed) and not self.needed(self.headings[column]):
                del self._packed[column]

    def columns(self) -> list[str]:
        """The keys of the columns whose cells were kept."""
        return list(self._packed)

    def cells(self, column: str) -> Iterator[str]:
        """A column's cells, in order. A blank cell is the empty string."""
        return chain.from_iterable(map(msgpack.decode, self._packed[column]))

    def last_row(self) -> dict[str, str]:
        """The cells of the last row, by column."""
        return {column: self._last_batch(column)[-1] for column in self._packed}

    def drop_last_row(self) -> None:
        self.lines.pop()
        for column, batches in self._packed.items():
            rest = self._last_batch(column)[:-1]
            batches[-1] = msgpack.encode(rest)

    def _last_batch(self, column: str) -> list[str]:
        """The cells of a column's last batch, once the empty batches at its end are let go."""
        batches = self._packed[column]
        while not (cells := msgpack.decode(batches[-1], type=list[str])):
            batches.pop()
        return cells

    def put(self, heading: str, cells: list[str]) -> str:
        """Set a whole column, and return its key."""
        column = key(heading)
        self.headings[column] = heading
        self._packed[column] = [msgpack.encode(cells)]
        return column

    def copy(self) -> "Sheet":
        """A sheet of the same rows, which can be added to without touching this one."""
        twin = Sheet(self.name, self.needed, self.unit)
        twin.headings = dict(self.headings)
        twin.lines = self.lines[:]
        twin._packed = {column: list(batches) for column, batches in self._packed.items()}
        return twin

    def split(self, by: str) -> dict[str, "Sheet"]:
        """A sheet for each value of a column, in order of appearance, without that column."""
        rows_of: dict[str, list[int]] = defaultdict(list)
        for row, value in enumerate(self.cells(by)):
            rows_of[value].append(row)
        parts = {value: Sheet(self.name, unit=self.unit) for value in rows_of}
        for value, rows in rows_of.items():
            parts[value].lines.extend(self.lines[row] for row in rows)
        for column in self._packed:
            if column != by:
                cells = list(self.cells(column))
                for value, rows in rows_of.items():
                    parts[value].put(self.headings[column], [cells[row] for row in rows])
        return parts

    def place(self, line: int) -> str:
        """The words for where a row stands."""
        return f"{self.name}, {self.unit} {line}"

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.place(line)}: {problem}")

    def first_line(self, column: str, values: Iterable[str]) -> int:
        """The line of the first row that has one of these values in the column."""
        wanted = set(values)
        rows = zip(self.lines, self.cells(column), strict=True)
        return next(line for line, cell in rows if cell in wanted)

    def id_fault(self, column: str) -> InputError | None:
        """Why a column cannot be the ids: the first that is blank or repeated."""
        lines: dict[str, int] = {}
        for line, cell in zip(self.lines, self.cells(column), strict=True):
            if not cell:
                return self.error(line, f"the {self.headings[column]} column is blank")
            if cell in lines:
                return self.error(line, f"the id {cell!r} is also on {self.unit} {lines[cell]}")
            lines[cell] = line
        return None

    def by_id(self, id_key: str) -> Iterator[tuple[int, str, dict[str, str]]]:
        """Each row's line, id, and the cells that are not blank. Ids must be there and differ."""
        if fault := self.id_fault(id_key):
            raise fault
        columns = self.columns()
        rows = zip(*map(self.cells, columns), strict=True)
        for line, cells in zip(self.lines, rows, strict=True):
            row = {column: cell for column, cell in zip(columns, cells, strict=True) if cell}
            yield line, row[id_key], row


def _is_prose(cells: list[str], packed: bytes) -> bool:
    return len(packed) > _PROSE_BYTES * len(cells) and len(set(cells)) > _PROSE_DISTINCT
