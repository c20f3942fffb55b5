"""The corpus that a run decided, and its manifest."""

from pathlib import Path

from msgspec import Struct

from cyclotron_catalog.domain.encoding import sha256
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.text import file_hashes, json_lines
from cyclotron_catalog.store.files import read_input


class Manifest(Struct):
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
        return (self.operational_sha256 or self.sha256 or "").strip().lower() or None


class Story(Struct):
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


def read_corpus(path: Path, expected: dict[str, str | None]) -> dict[str, Story]:
    """The stories by id. `expected` holds the hash that the file must have, by who says so."""
    data = read_input(path)
    stories: dict[str, Story] = {}
    for number, story in json_lines(data, path, Story):
        if not story.gold:
            raise InputError(f"{path}, line {number} has neither simulated_label nor label")
        if stories.setdefault(str(story.id), story) is not story:
            raise InputError(f"{path}, line {number} repeats the id {story.id!r}")
    actual = sha256(data)
    for source, digest in expected.items():
        if digest and digest != actual and digest not in file_hashes(data):
            raise InputError(
                f"{path} is not the corpus of {source}: its sha256 is {actual[:12]}, not {digest[:12]}. "
                "Give the file as the run read it; only its BOM, line endings and blank lines may differ"
            )
    return stories
