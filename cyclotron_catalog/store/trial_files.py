"""Reading the files of collections and of the ledger."""

import codecs
from datetime import UTC, datetime
from typing import TypeVar

import msgspec

from cyclotron_catalog.domain.collections import CollectedStory, Collection, Decision
from cyclotron_catalog.domain.encoding import parse_object, parsing
from cyclotron_catalog.domain.file_order import next_batch
from cyclotron_catalog.domain.lifecycle import Fault
from cyclotron_catalog.domain.names import Document
from cyclotron_catalog.domain.trials import LIVE, Run, TrialResult, WorkerResult
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Snapshot
from cyclotron_catalog.store.folder import FaultError

T = TypeVar("T")
Row = TypeVar("Row", CollectedStory, Decision)


def path_of(collection: str, name: str) -> str:
    return f"{layout.COLLECTIONS}/{collection}/{name}"


def read_collection(files: Snapshot, name: str) -> Collection:
    return _document(files, path_of(name, layout.COLLECTION), Collection)


def read_stories(files: Snapshot, name: str) -> list[CollectedStory]:
    return _rows(files, path_of(name, layout.STORIES), CollectedStory)


def read_settings(files: Snapshot, name: str) -> dict[str, Document]:
    """The saved configuration of each worker."""
    path = path_of(name, layout.SETTINGS)
    return _document(files, path, dict[str, Document]) if files.get(path) else {}


def read_decisions(files: Snapshot, path: str) -> list[Decision]:
    return _rows(files, path, Decision)


def next_batch_path(root: str, collection: str, run_id: str) -> str:
    """Where the run's next file of decisions goes. The caller holds the lock."""
    name = next_batch(layout.batches(root, collection), run_id, datetime.now(UTC))
    return path_of(collection, f"{layout.DECISIONS}/{name}")


def run_path(run_id: str) -> str:
    return f"{layout.LEDGER}/{run_id}.json"


def read_run(files: Snapshot, path: str) -> Run:
    run = _document(files, path, Run)
    if path != run_path(run.id) or run.status in LIVE:
        raise _fault(path, "is not the finished run that its name says")
    if run.result is not None:
        try:
            msgspec.convert(run.result, TrialResult if run.trial else WorkerResult)
        except msgspec.ValidationError as error:
            raise _fault(path, f"has an invalid result: {error}") from None
    return run


def _document(files: Snapshot, path: str, shape: type[T]) -> T:
    try:
        document = parse_object(_data(files, path))
        with parsing():
            return msgspec.convert(document, shape)
    except InputError as error:
        raise _fault(path, str(error)) from None


def _rows(files: Snapshot, path: str, shape: type[Row]) -> list[Row]:
    try:
        data = _data(files, path)
        with parsing(data=data):
            rows: list[Row] = msgspec.json.Decoder(shape).decode_lines(
                data.removeprefix(codecs.BOM_UTF8)
            )
            if len({row.id for row in rows}) < len(rows):
                raise ValueError("an id appears twice")
    except InputError as error:
        raise _fault(path, str(error)) from None
    return rows


def _data(files: Snapshot, path: str) -> bytes:
    if file := files.get(path):
        return file.data
    raise InputError("is missing")


def _fault(path: str, problem: str) -> FaultError:
    folder, _, name = path.rpartition("/")
    return FaultError(folder, Fault(name, problem, "mend it in an editor, or restore it from git"))
