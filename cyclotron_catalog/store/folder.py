"""One recording's folder: its document, and the files that the document pins."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import chain
from typing import TypeVar

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.fixture import (
    Outline,
    Prediction,
    Scenario,
    derive_predictions,
    parse_fixture,
    parse_outline,
    parse_predictions,
)
from cyclotron_catalog.domain.impossible import possible_view
from cyclotron_catalog.domain.lifecycle import Fault
from cyclotron_catalog.domain.names import (
    FIXTURE,
    PREDICTIONS,
    PRIVATE,
    RECORDING,
    Document,
    is_id,
)
from cyclotron_catalog.domain.stories import Story, join_stories, parse_private
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.store.files import File, Snapshot
from cyclotron_catalog.store.layout import unknown_recording

T = TypeVar("T")

_PIN_KEYS = {
    FIXTURE: "fixture_sha256",
    PREDICTIONS: "predictions_sha256",
    PRIVATE: "source.private.sha256",
}


class FaultError(InputError):
    """A file of the catalog cannot be used."""

    def __init__(self, folder: str, fault: Fault) -> None:
        super().__init__(f"{folder}/{fault}")
        self.path = f"{folder}/{fault.file}"
        self.fault = fault


class Folder:
    """A recording on disk. Opening it reads recording.json alone.

    `recording` has null for each impossible value of `document`, and `impossible` has their faults.
    The pinned files are read, and checked against their pins, when they are first asked for.
    """

    def __init__(self, files: Snapshot, name: str) -> None:
        self.files = files
        self.name = name
        file = files.get(f"{name}/{RECORDING}")
        if file is None:
            raise unknown_recording(files.root, name)
        self.sha256 = file.sha256
        try:
            self.document: Document = encoding.parse_object(file.data)
            self.recording, self.impossible = possible_view(self.document)
        except InputError as error:
            remedy = "mend it in an editor, or restore it from git"
            raise self._error(RECORDING, str(error), remedy) from None
        if self.recording.id != name:
            problem = f"has the id {self.recording.id!r}, unlike its folder"
            raise self._error(RECORDING, problem, "rename the folder, or change the id")
        if not is_id(name):
            remedy = "use lower-case letters, digits and single hyphens"
            raise self._error(RECORDING, "has an invalid id", remedy)

    @cached_property
    def scenario(self) -> Scenario:
        """What the fixture holds, which is nothing for an import that has none."""
        return self._fixture(parse_fixture) if FIXTURE in self.pins else Scenario(cycles=[])

    @cached_property
    def outline(self) -> Outline:
        """The scenario, for a reader that takes the answers from the predictions."""
        return self._fixture(parse_outline) if FIXTURE in self.pins else Outline(cycles=[])

    @cached_property
    def predictions(self) -> list[Prediction]:
        """The rows of predictions.jsonl, whose only gold labels are the revealed ones."""
        return list(self._predictions())

    def stories(self, without: Collection[str] = ()) -> Iterator[Story]:
        """Stream the stories in the order of their cycles, with all that the folder knows of them.

        `without` names files to leave unread: FIXTURE, which gives only a run's titles and
        propensities, or PRIVATE.
        """
        cycles = [] if FIXTURE in without else self.outline.cycles
        private = None
        if PRIVATE in self.pins and PRIVATE not in without:
            private = self._rows(PRIVATE, parse_private)
        try:
            yield from join_stories(self._predictions(), private, cycles)
        except ValueError as error:
            raise self._unusable(PRIVATE, str(error)) from None

    @property
    def public_pins(self) -> dict[str, str | None]:
        """The hash of each pinned file that an export copies, by name."""
        recording = self.recording
        pins: dict[str, str | None] = {}
        if recording.has_fixture:
            pins[FIXTURE] = recording.fixture_sha256
        if recording.predictions_sha256:
            pins[PREDICTIONS] = recording.predictions_sha256
        return pins

    @property
    def pins(self) -> dict[str, str | None]:
        """The hash of each pinned file, by name. The private part is among them."""
        private = self.recording.private
        return self.public_pins | ({PRIVATE: private.sha256} if private else {})

    def pinned(self, name: str) -> bytes:
        """The bytes of a pinned file, if they are the ones that the document pins."""
        file = self._pinned_file(name)
        try:
            return file.data
        except InputError as error:
            raise self._unusable(name, str(error)) from None

    def pin_faults(self) -> list[Fault]:
        """A fault for each pinned file that is missing or changed."""
        faults = []
        for name in self.pins:
            try:
                self._pinned_file(name)
            except FaultError as error:
                faults.append(error.fault)
        return faults

    def rewritten(self, document: Document) -> dict[str, bytes]:
        """The change that stores `document`. An equal one is no change, however it is laid out."""
        if encoding.fingerprint(document) == encoding.fingerprint(self.document):
            return {}
        return {f"{self.name}/{RECORDING}": encoding.pretty(document)}

    def _fixture(self, parse: Callable[[bytes], T]) -> T:
        data = self.pinned(FIXTURE)
        try:
            return parse(data)
        except InputError as error:
            raise self._unusable(FIXTURE, str(error)) from None

    def _predictions(self) -> Iterator[Prediction]:
        """A recording that is older than predictions.jsonl has them in its fixture."""
        if PREDICTIONS not in self.pins:
            return iter(derive_predictions(self.scenario))
        return self._rows(PREDICTIONS, parse_predictions)

    def _rows(
        self, name: str, parse: Callable[[Iterator[bytes]], Iterator[list[T]]]
    ) -> Iterator[T]:
        file = self._pinned_file(name)

        def batches() -> Iterator[list[T]]:
            try:
                yield from parse(file.blocks())
            except InputError as error:
                raise self._unusable(name, str(error)) from None

        return chain.from_iterable(batches())

    def _pinned_file(self, name: str) -> File:
        if name == FIXTURE and self.recording.fixture != FIXTURE:
            problem = f"names the fixture {self.recording.fixture!r}"
            remedy = f"the fixture must be {FIXTURE}, in the same folder"
            raise self._error(RECORDING, problem, remedy)
        file = self.files.get(f"{self.name}/{name}")
        if file is None:
            raise self._unusable(name, f"is missing, but {_PIN_KEYS[name]} needs it")
        if file.sha256 != self.pins[name]:
            raise self._mismatch(name, file)
        return file

    def _mismatch(self, name: str, file: File) -> FaultError:
        """Say why a file does not match its pin, as far as its bytes tell."""
        try:
            data = file.data
        except InputError as error:
            return self._unusable(name, str(error))
        problem = f"does not match {_PIN_KEYS[name]}"
        if encoding.sha256(data.replace(b"\r\n", b"\n")) == self.pins[name]:
            remedy = (
                "commit the catalog's .gitattributes, then delete the file and check it out again"
            )
            return self._error(name, f"{problem}; only its line endings differ", remedy)
        if encoding.has_conflict_markers(data):
            problem += "; it holds git conflict markers"
        return self._unusable(name, problem)

    def _unusable(self, name: str, problem: str) -> FaultError:
        """The error for a pinned file, with the way to get that file back."""
        if self.recording.imported:
            remedy = "import the predictions again with `replace=True`"
        elif name == PREDICTIONS:
            remedy = f"run `upgrade {self.name}`"
        else:
            remedy = "add the run again with `replace=True`"
        return self._error(name, problem, f"restore it from git, or {remedy}")

    def _error(self, file: str, problem: str, remedy: str) -> FaultError:
        return FaultError(self.name, Fault(file, problem, remedy))
