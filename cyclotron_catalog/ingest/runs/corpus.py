"""The corpus that a run decided, and its manifest."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from cyclotron_catalog.domain.encoding import sha256
from cyclotron_catalog.domain.names import LABELS, Document
from cyclotron_catalog.domain.options import as_items
from cyclotron_catalog.domain.stories import Fields
from cyclotron_catalog.errors import InputError, suggestion
from cyclotron_catalog.ingest.fields import MAX_VALUES, can_slice
from cyclotron_catalog.ingest.text import file_hashes, json_lines, whole_characters
from cyclotron_catalog.store.files import read_input


class Manifest(Struct):
    """What the makers of a corpus say of it."""

    dataset: str
    actual_count: int | None = None
    dataset_revision: str | int | float | None = None
    license: str | None = None
    license_url: str | None = None
    label_disclosure: str | None = None
    corpus: str | None = None
    label_provenance: str | None = None
    operational_sha256: str | None = None
    item_set_sha256: str | None = None
    sha256: str | None = None

    @property
    def file_sha256(self) -> str | None:
        """The hash of the corpus file. `item_set_sha256` is not one."""
        return (self.operational_sha256 or self.sha256 or "").strip().lower() or None

    @property
    def disclosure(self) -> str:
        """A sentence on where the stories and their labels came from."""
        stated = (self.label_disclosure or "labels of unstated origin").replace("_", " ")
        return f"Stories from {self.dataset}, with {stated}."


class CorpusStory(Struct):
    """The columns of a corpus that have a meaning of their own."""

    id: str | int
    title: str = ""
    source_url: str | None = None
    license: str | None = None
    license_url: str | None = None
    simulated_label: str | None = None
    label: str | None = None

    @property
    def gold(self) -> str:
        return self.simulated_label or self.label or ""


class CorpusFile:
    """A corpus, read once however many runs decided it."""

    def __init__(self, path: Path, keep_columns: Sequence[str] = ()) -> None:
        self.path = path
        self._keep_columns = as_items(keep_columns)
        self._data = read_input(path)
        self._sha256 = sha256(self._data)
        self.stories: dict[str, CorpusStory] = {}
        for number, story in json_lines(self._data, path, CorpusStory):
            if not story.gold:
                raise InputError(f"{path}, line {number} has neither simulated_label nor label")
            if self.stories.setdefault(str(story.id), story) is not story:
                raise InputError(f"{path}, line {number} repeats the id {story.id!r}")

    def has_hash(self, digest: str) -> bool:
        """Whether the file has this hash, or had it before an editor saved it again."""
        return digest == self._sha256 or digest in self._earlier_hashes

    def require_hash(self, digest: str | None, owner: str) -> None:
        """Refuse a file other than the one that `owner` names by its hash."""
        if digest and not self.has_hash(digest):
            raise InputError(
                f"{self.path} is not the corpus of {owner}: its sha256 is {self._sha256[:12]}, "
                f"not {digest[:12]}. Give the file as the run read it; only its BOM, line endings "
                "and blank lines may differ"
            )

    def decided_in(self, n: int, story_id: str, revealed_label: str | None) -> CorpusStory:
        """The story that cycle `n` decided, if the corpus agrees with that cycle."""
        story = self.stories.get(story_id)
        if story is None:
            problem = f"decided the story {story_id!r}, which is not in the corpus"
        elif revealed_label not in (None, story.gold):
            problem = f"revealed {revealed_label!r} for {story_id}, but the corpus says "
            problem += repr(story.gold)
        elif story.gold not in LABELS:
            problem = f"has a label other than {' or '.join(LABELS)} (`import` takes any labels)"
        else:
            return story
        raise InputError(f"cycle {n} {problem}")

    @cached_property
    def fields(self) -> dict[str, Fields]:
        """The fields of each story that has any, by its id.

        The whole corpus decides which columns are kept, so that every run of it has the same.
        """
        wanted = {name.strip().casefold() for name in self._keep_columns}
        columns = self._columns(wanted)
        found = {name.casefold() for name in columns}
        if missing := sorted(wanted - found):
            hint = suggestion(missing[0], found, f"it has {', '.join(columns):.300}")
            raise InputError(f"{self.path} has no column {missing[0]!r} to keep{hint}")
        golds = [story.gold for story in self.stories.values()]
        fields: dict[str, Fields] = {}
        for name, cells in columns.items():
            in_order = (cells.get(id, "") for id in self.stories)
            if name.casefold() in wanted or can_slice(name, in_order, golds):
                for id, cell in cells.items():
                    fields.setdefault(id, {})[name] = cell
        return fields

    def _columns(self, wanted: Collection[str]) -> dict[str, dict[str, str]]:
        """Each column's cells by story id. One that cannot be kept is left empty."""
        columns: dict[str, dict[str, str]] = {}
        values: dict[str, set[str]] = {}
        dropped = set(CorpusStory.__struct_fields__).difference(wanted)
        rows = json_lines(self._data, self.path, Document)
        for id, (_, row) in zip(self.stories, rows, strict=True):
            for name, cell in _cells(row):
                cells = columns.setdefault(name, {})
                if not cell or name in dropped:
                    continue
                cells[id] = cell
                values.setdefault(name, set()).add(cell)
                if len(values[name]) > MAX_VALUES and name.casefold() not in wanted:
                    dropped.add(name)
                    cells.clear()
        return columns

    @cached_property
    def _earlier_hashes(self) -> set[str]:
        return file_hashes(self._data)


def _cells(row: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each value as text. One within an object is named as in `meta.desk`."""
    for key, value in row.items():
        name = prefix + whole_characters(key)
        if isinstance(value, dict):
            yield from _cells(value, f"{name}.")
        elif isinstance(value, str):
            yield name, whole_characters(value.strip())
        elif value is None:
            yield name, ""
        else:
            yield name, whole_characters(json.dumps(value, ensure_ascii=False))
