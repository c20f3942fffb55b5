"""Reading and naming the files of collections and of the ledger."""

import codecs
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TypeVar

import msgspec

from cyclotron_catalog.domain.collections import (
    CollectedStory,
    Collection,
    Decision,
    ReviewHeader,
    ReviewLine,
)
from cyclotron_catalog.domain.encoding import parse_object, parsing
from cyclotron_catalog.domain.file_order import next_batch, time_after
from cyclotron_catalog.domain.lifecycle import Fault
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.trials import LIVE, Run, TrialResult, WorkerResult
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Snapshot
from cyclotron_catalog.store.folder import FaultError

T = TypeVar("T")
StoryLine = TypeVar("StoryLine", CollectedStory, Decision, ReviewLine)


def path_of(collection: str, name: str) -> str:
    return f"{layout.COLLECTIONS}/{collection}/{name}"


def run_path(run_id: str) -> str:
    return f"{layout.LEDGER}/{run_id}.json"


def review_path(collection: str, review: str) -> str:
    return path_of(collection, f"{layout.REVIEWS}/{review}.jsonl")


def next_batch_path(root: str, collection: str, run_id: str) -> str:
    """Where the run's next file of decisions goes. The caller holds the lock."""
    name = next_batch(layout.batches(root, collection), run_id, datetime.now(UTC))
    return path_of(collection, f"{layout.DECISIONS}/{name}")


def next_review(root: str, collection: str) -> str:
    """The name of a new review. The caller holds the lock."""
    latest = max(layout.review_files(root, collection), default="")
    return f"{time_after(latest, datetime.now(UTC))}-{secrets.token_hex(3)}"


def read_collection(files: Snapshot, name: str) -> Collection:
    return _document(files, path_of(name, layout.COLLECTION), Collection)


def read_stories(files: Snapshot, name: str) -> list[CollectedStory]:
    path = path_of(name, layout.STORIES)
    with _blaming(path):
        return _lines(_data(files, path), CollectedStory)


def read_settings(files: Snapshot, name: str) -> dict[str, Document]:
    """The saved configuration of each worker."""
    path = path_of(name, layout.SETTINGS)
    return _document(files, path, dict[str, Document]) if files.get(path) else {}


def read_decisions(files: Snapshot, path: str) -> list[Decision]:
    with _blaming(path):
        return _lines(_data(files, path), Decision)


def read_review(files: Snapshot, path: str) -> tuple[ReviewHeader, list[ReviewLine]]:
    with _blaming(path):
        data = _data(files, path)
        first, _, rest = data.partition(b"\n")
        with parsing(data=data):
            header = msgspec.json.decode(first, type=ReviewHeader)
        return header, _lines(b"\n" + rest, ReviewLine)


def review_data(header: ReviewHeader, lines: Sequence[ReviewLine]) -> bytes:
    return msgspec.json.Encoder().encode_lines([header, *lines])


def read_run(files: Snapshot, path: str) -> Run:
    run = _document(files, path, Run)
    with _blaming(path):
        if path != run_path(run.id) or run.status in LIVE:
            raise InputError("is not the finished run that its name says")
        if run.result is not None:
            try:
                msgspec.convert(run.result, TrialResult if run.trial else WorkerResult)
            except msgspec.ValidationError as error:
                raise InputError(f"has an invalid result: {error}") from None
    return run


def _document(files: Snapshot, path: str, shape: type[T]) -> T:
    with _blaming(path):
        document = parse_object(_data(files, path))
        with parsing():
            return msgspec.convert(document, shape)


def _lines(data: bytes, shape: type[StoryLine]) -> list[StoryLine]:
    with parsing(data=data):
        lines: list[StoryLine] = msgspec.json.Decoder(shape).decode_lines(data)
        if len({line.id for line in lines}) < len(lines):
            raise ValueError("an id appears twice")
    return lines


def _data(files: Snapshot, path: str) -> bytes:
    if file := files.get(path):
        return file.data.removeprefix(codecs.BOM_UTF8)
    raise InputError("is missing")


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    """Turn a complaint about a file's content into a fault of that file."""
    try:
        yield
    except InputError as error:
        folder, _, name = path.rpartition("/")
        fault = Fault(name, str(error), "mend it in an editor, or restore it from git")
        raise FaultError(folder, fault) from None
