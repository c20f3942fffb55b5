"""Answering `compare` and `stats`, for recordings in a catalog and for files in none."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar, Unpack

from cyclotron_catalog.analysis.options import CompareOptions, StatsOptions, SubjectOptions
from cyclotron_catalog.analysis.setups import read_setup
from cyclotron_catalog.analysis.subject import RecordedSubject, Subject
from cyclotron_catalog.domain.names import is_id
from cyclotron_catalog.domain.options import option_names, really_given, require_declared
from cyclotron_catalog.domain.reading_options import LabelOptions, ReadingOptions
from cyclotron_catalog.errors import InputError, issue_warning
from cyclotron_catalog.index import queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import DOCUMENTS
from cyclotron_catalog.store.files import StrPath

if TYPE_CHECKING:
    from cyclotron_catalog.analysis.comparison import Comparison
    from cyclotron_catalog.analysis.description import Stats

_Result = TypeVar("_Result")
_Named = dict[str, list[Subject]]
"""The subjects that each name stands for. A file may hold several models."""


def compare(
    index: Index | None, *names: StrPath, **options: Unpack[CompareOptions]
) -> "Comparison":
    """Test recordings or files against each other: every pair, or each against the baseline."""
    from cyclotron_catalog.analysis.compare import compare_subjects

    if not all(isinstance(name, str | os.PathLike) for name in names):
        raise InputError("give the ids one by one, as in compare(a, b) or compare(*ids)")
    require_declared(options, CompareOptions)
    reader = _Reader(index, options)
    baseline = os.fspath(options.get("baseline") or "")
    if baseline and os.path.isfile(baseline) and reader.is_file(baseline):
        reader.name(*names, baseline)
    else:
        reader.name(*names)
    if benchmark := options.get("benchmark"):
        catalog = reader.require_index("a benchmark is in a catalog")
        reader.name(*catalog.survey(DOCUMENTS, lambda db: queries.benchmark_members(db, benchmark)))
    if baseline and not reader.has_model(baseline):
        reader.name(baseline)

    def answer(named: _Named) -> "Comparison":
        subjects = [subject for held in named.values() for subject in held]
        if len(subjects) < 2:
            raise InputError(
                "a comparison needs two or more different recordings or files; "
                "`stats ID` describes one"
            )
        id = _baseline_id(baseline, named) if baseline else None
        return compare_subjects(subjects, options | {"baseline": id}, reader.warn)

    return reader.read(answer)


def stats(index: Index | None, name: StrPath, **options: Unpack[StatsOptions]) -> "Stats":
    """The accuracy, calibration and routing of one recording or file."""
    from cyclotron_catalog.analysis.stats import describe_subject

    require_declared(options, StatsOptions)
    reader = _Reader(index, options)
    reader.name(name)
    typed = os.fspath(name)
    return reader.read(lambda named: describe_subject(_only(typed, named[typed]), options))


def _baseline_id(name: str, named: _Named) -> str:
    """The id of the subject that a recording's id, a file or a model's name stands for."""
    if name in named:
        return _only(name, named[name]).id
    if not any(subject.id == name for held in named.values() for subject in held):
        raise InputError(f"several files have a model named {name}; give each a name of its own")
    return name


def _only(name: str, subjects: Sequence[Subject]) -> Subject:
    if len(subjects) > 1:
        models = ", ".join(subject.id for subject in subjects)
        raise InputError(f"{name} holds several models ({models}), and only one can be used here")
    return subjects[0]


class _Reader:
    """Turns names into subjects. A name that could be no recording's id is a file."""

    def __init__(self, index: Index | None, options: SubjectOptions) -> None:
        self.warn = options.get("warn") or (index.warn if index else issue_warning)
        self._index = index
        self._options = options
        self._named: _Named = {}
        self._ids: list[str] = []

    def name(self, *names: StrPath) -> None:
        """Read the files now, together, and note each id for `read`."""
        files = []
        for name in names:
            typed = os.fspath(name)
            if typed in self._named:
                continue
            self._named[typed] = []
            if self.is_file(typed):
                files.append(typed)
            else:
                self._ids.append(typed)
        if files:
            from cyclotron_catalog.analysis.files import file_subjects

            self._named |= file_subjects(files, self._options, self.warn)

    def has_model(self, id: str) -> bool:
        """Whether this names one of several files' models, and so no further recording."""
        models = [subject.id for held in self._named.values() for subject in held]
        return id in models and len(models) + len(self._ids) > 1

    def require_index(self, reason: str) -> Index:
        """The catalog's index. `reason` says why one is needed."""
        if self._index is None:
            raise InputError(
                f"{reason}, and no catalog was named: "
                "give `catalog=DIR`, or set $CYCLOTRON_RECORDINGS_CATALOG"
            )
        return self._index

    def read(self, answer: Callable[[_Named], _Result]) -> _Result:
        """Answer from the files and from one consistent state of the index."""
        self._tell_files_apart()
        if not self._ids:
            return answer(self._named)
        reading = really_given(self._options, ReadingOptions).keys() - option_names(LabelOptions)
        if reading and len(self._ids) == len(self._named):
            raise InputError(f"`{min(reading)}=` says how to read a file, but no file was named")
        index = self.require_index(f"there is no file {self._ids[0]}")

        cycles = self._options.get("cycles")

        def query(db: sqlite3.Connection) -> _Result:
            named = dict(self._named)
            for id in self._ids:
                named[id] = [RecordedSubject(db, read_setup(db, id), cycles, self.warn)]
            return answer(named)

        return index.read(index.recordings(*self._ids), query)

    def is_file(self, name: str) -> bool:
        if is_id(name):
            return self._index is None and os.path.isfile(name)
        if self._index is not None and os.path.isdir(name):
            return False
        return "." in name or os.sep in name or os.path.isfile(name)

    def _tell_files_apart(self) -> None:
        """A model is named after its file, or by the whole path where that is not enough."""
        ids = self._ids + [subject.id for held in self._named.values() for subject in held]
        for name, held in self._named.items():
            for subject in held:
                if ids.count(subject.id) > 1:
                    subject.rename(name if len(held) == 1 else f"{name}:{subject.id}")
