"""One recording's folder: its document, and the two files that the document pins."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.fixture import (
    Prediction,
    Scenario,
    derive_predictions,
    parse_fixture,
    parse_predictions,
)
from cyclotron_catalog.domain.lifecycle import Fault, impossible_values, publishing_gaps
from cyclotron_catalog.domain.names import FIXTURE, PREDICTIONS, RECORDING, Document, is_id
from cyclotron_catalog.domain.recording import view
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.store.files import Snapshot
from cyclotron_catalog.store.layout import unknown_recording

T = TypeVar("T")

_RESTORE = "restore it from git, or add the run again with --replace"


class FaultError(InputError):
    """A file of the catalog cannot be used."""

    def __init__(self, folder: str, fault: Fault) -> None:
        super().__init__(f"{folder}/{fault}")
        self.path, self.fault = f"{folder}/{fault.file}", fault


class Folder:
    """Opening needs a readable recording.json. The pinned files are read, and checked, when first asked for."""

    def __init__(self, files: Snapshot, name: str) -> None:
        self.files, self.name = files, name
        file = files.get(f"{name}/{RECORDING}")
        if file is None:
            raise unknown_recording(files.root, name)
        self.sha256 = file.sha256
        try:
            self.document: Document = encoding.parse_object(file.data)
            self.recording = view(self.document)
        except InputError as error:
            raise self._error(
                RECORDING, str(error), "mend it in an editor, or restore it from git"
            ) from None
        if self.recording.id != name:
            problem = f"has the id {self.recording.id!r}, unlike its folder"
            raise self._error(RECORDING, problem, "rename the folder, or change the id")
        if not is_id(name):
            raise self._error(
                RECORDING, "has an invalid id", "use lower-case letters, digits and single hyphens"
            )

    @cached_property
    def scenario(self) -> Scenario:
        return self._parsed(FIXTURE, parse_fixture)

    @cached_property
    def predictions(self) -> list[Prediction]:
        """From predictions.jsonl, or from the fixture for a recording that is older than that file."""
        if self.recording.predictions_sha256 is None:
            return derive_predictions(self.scenario)
        return self._parsed(PREDICTIONS, parse_predictions)

    @property
    def pins(self) -> dict[str, str | None]:
        pins = {FIXTURE: self.recording.fixture_sha256}
        return (
            pins | {PREDICTIONS: self.recording.predictions_sha256}
            if self.recording.predictions_sha256
            else pins
        )

    def pinned(self, name: str) -> bytes:
        """The bytes of the fixture or the predictions, if they are the ones that the document pins."""
        if name == FIXTURE and self.recording.fixture != FIXTURE:
            problem = f"names the fixture {self.recording.fixture!r}"
            raise self._error(
                RECORDING, problem, f"the fixture must be {FIXTURE}, in the same folder"
            )
        key, pin = f"{name.partition('.')[0]}_sha256", self.pins[name]
        remedy = (
            _RESTORE if name == FIXTURE else f"restore it from git, or run `upgrade {self.name}`"
        )
        file = self.files.get(f"{self.name}/{name}")
        if file is None:
            raise self._error(name, f"is missing, but {key} needs it", remedy)
        try:
            data = file.data
        except InputError as error:
            raise self._error(name, str(error), remedy) from None
        if file.sha256 == pin:
            return data
        problem = f"does not match {key}"
        if encoding.sha256(data.replace(b"\r\n", b"\n")) == pin:
            problem += "; only its line endings differ"
            remedy = "put `* -text` in the catalog's .gitattributes, then delete the file and check it out again"
        elif b"\n<<<<<<< " in b"\n" + data:
            problem += "; it holds git conflict markers"
        raise self._error(name, problem, remedy)

    def pin_faults(self) -> list[Fault]:
        faults = []
        for name in self.pins:
            try:
                self.pinned(name)
            except FaultError as error:
                faults.append(error.fault)
        return faults

    def publishing_faults(self) -> list[Fault]:
        return [
            *publishing_gaps(self.recording),
            *impossible_values(self.document, self.recording),
            *self.pin_faults(),
        ]

    def rewritten(self, document: Document) -> dict[str, bytes]:
        """The change that stores `document`. An equal document is no change, however its file is laid out."""
        data = encoding.pretty(document)
        return {} if data == encoding.pretty(self.document) else {f"{self.name}/{RECORDING}": data}

    def _parsed(self, name: str, parse: Callable[[bytes], T]) -> T:
        data = self.pinned(name)
        try:
            return parse(data)
        except InputError as error:
            raise self._error(name, str(error), _RESTORE) from None

    def _error(self, file: str, problem: str, remedy: str) -> FaultError:
        return FaultError(self.name, Fault(file, problem, remedy))
