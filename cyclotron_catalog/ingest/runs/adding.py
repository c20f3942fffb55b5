"""Adding runs to the catalog: one, or a whole sweep."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Unpack

from cyclotron_catalog.domain import showing
from cyclotron_catalog.domain.encoding import parse_object
from cyclotron_catalog.domain.names import RECORDING, Document, valid_id
from cyclotron_catalog.domain.options import require_declared
from cyclotron_catalog.domain.recording import Recording, Source, view
from cyclotron_catalog.errors import InputError, NotFoundError, RefusedError
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import DOCUMENTS
from cyclotron_catalog.index.run_keys import recordings_of_run
from cyclotron_catalog.ingest.adding import add_drafts, require_free
from cyclotron_catalog.ingest.runs.directory import CARD, RunPath, runs_at, same_mode
from cyclotron_catalog.ingest.runs.options import AddOptions
from cyclotron_catalog.ingest.runs.recorded import RunReader, SharedInputs
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Snapshot, StrPath, absolute
from cyclotron_catalog.store.folder import Folder


class Sweep(NamedTuple):
    """What became of each run that was given."""

    added: list[Document]
    """The recording.json of each new draft."""
    skipped: dict[str, str]
    """The runs that the catalog already held, by path, each with its recording's id."""
    failed: dict[str, str]
    """The runs that could not be added, by path, each with the reason."""

    @property
    def headline(self) -> str:
        """Say how many runs were added, skipped and refused."""
        total = len(self.added) + len(self.skipped) + len(self.failed)
        return (
            f"added {len(self.added)} of {total} runs: "
            f"{len(self.skipped)} already in the catalog, {len(self.failed)} failed"
        )

    def __repr__(self) -> str:
        return showing.brief(self, self.headline)

    def __str__(self) -> str:
        return showing.plain_text(self)

    def _repr_markdown_(self) -> str:
        return showing.markdown(self)


def add(index: Index, run_dir: StrPath, **options: Unpack[AddOptions]) -> Document:
    """Record one run as a draft, and return its recording.json."""
    require_declared(options, AddOptions)
    runs = _find_runs([run_dir], options)
    if len(runs) > 1:
        raise InputError(f"{run_dir} holds {len(runs)} runs; `add_runs` records them all")
    adder = _RunAdder(index, options, skips_held=False)
    adder.add(runs[0], index.warn)
    return adder.sweep.added[0]


def add_runs(index: Index, *paths: StrPath, **options: Unpack[AddOptions]) -> Sweep:
    """Record each run that is new to the catalog. One that is refused does not stop the rest.

    Each is stored as soon as it is read, so an interrupted sweep goes on where it stopped. What
    would stop every run, such as a missing corpus or a full disk, is raised.
    """
    require_declared(options, AddOptions)
    runs = _find_runs(paths, options)
    is_named = options.get("id") is not None
    if is_named and len(runs) > 1:
        raise InputError(f"`id=` names one recording, but there are {len(runs)} runs; leave it out")
    adder = _RunAdder(index, options, skips_held=not is_named and not options.get("replace"))
    warned: defaultdict[str, list[str]] = defaultdict(list)
    try:
        for done, run in enumerate(runs):
            index.progress("adding", done, len(runs))
            warnings: list[str] = []
            try:
                id = adder.add(run, warnings.append)
            except (InputError, NotFoundError, RefusedError) as error:
                adder.sweep.failed[str(run)] = str(error)
                continue
            for warning in warnings:
                warned[warning].append(id)
        index.progress("adding", len(runs), len(runs))
    finally:
        for warning, ids in warned.items():
            index.warn(f"{', '.join(ids)}: {warning}" if len(runs) > 1 else warning)
    return adder.sweep


def _find_runs(paths: Sequence[StrPath], options: AddOptions) -> list[RunPath]:
    """Each run once. A shell's `*` also matches cards and the corpus, which are passed over."""
    named_files = [options["corpus"], options["corpus_manifest"], options.get("prices")]
    not_runs = {absolute(file) for file in named_files if file}
    runs = []
    for path in map(absolute, paths):
        if path not in not_runs and not CARD.fullmatch(path):
            with _reading():
                runs += runs_at(Path(path))
    if not runs:
        raise InputError("no run was given; name a run's directory, or a folder of runs")
    return list(dict.fromkeys(runs))


@contextmanager
def _reading() -> Iterator[None]:
    """Blame a file that cannot be read on its run, and not on the catalog."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


class _RunAdder:
    """Adds runs under one set of options. With `skips_held`, a run that is held is no error."""

    def __init__(self, index: Index, options: AddOptions, *, skips_held: bool) -> None:
        id = options.get("id")
        if id is not None:
            valid_id(id)
            if not options.get("replace"):
                require_free(index, id)
        self.sweep = Sweep([], {}, {})
        self._index = index
        self._inputs = SharedInputs(options)
        self._replace = options.get("replace", False)
        self._skips_held = skips_held
        self._taken: dict[str, RunPath] = {}

    def add(self, path: RunPath, warn: Callable[[str], None]) -> str:
        """Add or skip the run, and return the id of its recording."""
        warnings: list[str] = []
        with _reading():
            run = RunReader(path, self._inputs, warnings.append)
            if self._taken.setdefault(run.id, path) != path:
                raise RefusedError(
                    f"its id, {run.id}, is also that of {self._taken[run.id]}; "
                    "add it alone, with `id=`"
                )
            held = self._recording(run.id) if self._skips_held else None
            if held and _is_untouched_since(held, run):
                return self._skip(path, run.id)
            if not held and not self._replace:
                require_free(self._index, run.id)
            files = run.files()
        new = view(parse_object(files[f"{run.id}/{RECORDING}"]))
        twins = self._recordings_of(new)
        if held and run.id in twins:
            return self._skip(path, run.id)
        if held:
            raise RefusedError(
                f"the recording {run.id} already exists, with other cycles than this run has; "
                "give another `id=`, or `replace=True`"
            )
        twins = [id for id in twins if id != run.id]
        if self._skips_held and (renamed := self._first_made_from(path, twins)):
            return self._skip(path, renamed)
        self.sweep.added.extend(add_drafts(self._index, {run.id: files}, self._replace))
        if twins:
            warnings.append(f"the catalog already holds this run, as {', '.join(twins)}")
        for warning in warnings:
            warn(warning)
        return run.id

    def _skip(self, path: RunPath, id: str) -> str:
        self.sweep.skipped[str(path)] = id
        return id

    def _first_made_from(self, path: RunPath, ids: Sequence[str]) -> str | None:
        for id in ids:
            recording = self._recording(id)
            if recording and _source(recording).run_dir == str(path.run_dir):
                return id
        return None

    def _recording(self, id: str) -> Recording | None:
        """The recording with this id, if there is one that can be read."""
        if not layout.holds_recording(self._index.root, id):
            return None
        try:
            return Folder(Snapshot(self._index.root), id).recording
        except (InputError, NotFoundError):
            return None

    def _recordings_of(self, new: Recording) -> list[str]:
        """The ids of the catalog's recordings of the same run as this draft."""
        marks = (new.predictions_sha256, _source(new).run_key)
        try:
            return self._index.read(DOCUMENTS, lambda db: recordings_of_run(db, *marks))
        except NotFoundError:  # the first draft will start the catalog
            return []


def _source(recording: Recording) -> Source:
    return recording.source or Source()


def _is_untouched_since(held: Recording, run: RunReader) -> bool:
    """Whether the recording was made from these very files, which then need no reading."""
    source = _source(held)
    if source.run_dir != str(run.path.run_dir) or not same_mode(held.review.policy or "", run.mode):
        return False
    try:
        added_at = datetime.fromisoformat(source.added_at or "").timestamp()
    except ValueError:
        return False
    folder = run.path.run_dir / run.mode
    return all(os.stat(path).st_ctime < added_at for path in (folder, *folder.iterdir()))
