"""The Python API. Each method imports what it needs, so that a command pays only for what it does."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cyclotron_catalog.domain.names import DEFAULT_WINDOW, Document
from cyclotron_catalog.errors import CatalogWarning, InputError, NotFoundError, suggestion
from cyclotron_catalog.index import queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.adhoc import TIME_LIMIT_S, Guarded, Rows
from cyclotron_catalog.index.freshness import DOCUMENTS, EVERYTHING, Scope
from cyclotron_catalog.store import layout
from cyclotron_catalog.store.files import Changes, Snapshot

if TYPE_CHECKING:
    import builtins
    import sqlite3
    from datetime import date
    from pathlib import Path

    from cyclotron_catalog.analysis.compare import Comparison
    from cyclotron_catalog.analysis.replicates import Replicates
    from cyclotron_catalog.analysis.stats import Stats
    from cyclotron_catalog.analysis.subject import Cycles
    from cyclotron_catalog.index.location import Progress, Warn
    from cyclotron_catalog.index.schema import Relation
    from cyclotron_catalog.index.session import Reindexed, Session
    from cyclotron_catalog.store.check import Finding
    from cyclotron_catalog.store.export import Export
    from cyclotron_catalog.store.folder import Folder
    from cyclotron_catalog.trials import Trials

StrPath = str | os.PathLike[str]

CATALOG_VARIABLE = "CYCLOTRON_RECORDINGS_CATALOG"
INDEX_VARIABLE = "CYCLOTRON_RECORDINGS_INDEX"
LOCK_TIMEOUT_S = 60.0


class Catalog:
    """A folder of recordings. Every call sees the files as they are now, and may be made from any thread.

    `path` and `index` default to the environment. `warn` defaults to issuing a `CatalogWarning`.
    """

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        index: StrPath | None = None,
        lock_timeout_s: float = LOCK_TIMEOUT_S,
        warn: Warn | None = None,
        progress: Progress | None = None,
    ) -> None:
        path, index = path or os.environ.get(CATALOG_VARIABLE), index or os.environ.get(INDEX_VARIABLE)
        if not path:
            raise InputError(f"no catalog was named: give --catalog DIR, or set ${CATALOG_VARIABLE}")
        self.path, self._warn = _absolute(path), warn or _issue_warning
        self._index = Index(
            self.path, _absolute(index) if index else None, self._warn, progress or _ignore, lock_timeout_s
        )

    # Adding

    def add(
        self,
        run_dir: StrPath,
        *,
        id: str,
        title: str,
        corpus_manifest: StrPath,
        corpus: StrPath,
        summary: str = "",
        notices: Sequence[str] = (),
        tags: Sequence[str] = (),
        mode: str | None = None,
        cycles: int | None = None,
        window_size: int = DEFAULT_WINDOW,
        decision_model_price: str | None = None,
        optimizer_price: str | None = None,
        prices: StrPath | None = None,
        engine_commit: str | None = None,
        replicate_of: str | None = None,
        replace: bool = False,
    ) -> Document:
        """Record a run directory as a draft, and return its recording.json."""
        from cyclotron_catalog.ingest.adding import add_draft
        from cyclotron_catalog.ingest.recorded import RunRequest, run_files
        from cyclotron_catalog.store.revise import description

        request = RunRequest(
            run_dir=_path(run_dir),
            corpus_manifest=_path(corpus_manifest),
            corpus=_path(corpus),
            mode=mode,
            cycles=cycles,
            window_size=window_size,
            decision_model_price=decision_model_price,
            optimizer_price=optimizer_price,
            prices=_path(prices) if prices else None,
            engine_commit=engine_commit,
            replicate_of=replicate_of,
        )
        described = {"id": id} | description(title, summary, notices, tags)
        return add_draft(self._index, described, replace, lambda: run_files(described, request, self._warn))

    def import_predictions(
        self,
        file: StrPath,
        *,
        id: str,
        title: str,
        summary: str = "",
        notices: Sequence[str] = (),
        tags: Sequence[str] = (),
        id_column: str = "id",
        gold_column: str = "gold",
        label_column: str = "label",
        title_column: str | None = None,
        confidence_column: str | None = None,
        model: str | None = None,
        positive_label: str | None = None,
        window_size: int | None = None,
        label_provenance: str | None = None,
        cost: float | None = None,
        replicate_of: str | None = None,
        keep_na: bool = False,
        replace: bool = False,
    ) -> Document:
        """Record any classifier's predictions (CSV, TSV or JSON Lines) as a draft, and return its recording.json."""
        from cyclotron_catalog.ingest.adding import add_draft
        from cyclotron_catalog.ingest.imported import ImportRequest, imported_files
        from cyclotron_catalog.store.revise import description

        columns = id_column, gold_column, label_column, title_column, confidence_column
        request = ImportRequest(
            _path(file), *columns, model, positive_label, window_size, label_provenance, cost, replicate_of, keep_na
        )
        described = {"id": id} | description(title, summary, notices, tags)
        return add_draft(self._index, described, replace, lambda: imported_files(described, request, self._warn))

    # Reading

    def list(
        self,
        *,
        status: str | None = None,
        tags: Sequence[str] = (),
        model: str | None = None,
        benchmark: str | None = None,
        featured: bool = False,
        since: str | date | None = None,
        search: str | None = None,
        where: str | None = None,
        sort: Sequence[str] = (),
        limit: int | None = None,
        offset: int = 0,
        columns: Sequence[str] | None = None,
        time_limit_s: float = TIME_LIMIT_S,
    ) -> builtins.list[queries.Row]:
        """The rows of `recording_summary` that pass every filter, by id unless `sort` has `COLUMN[:desc]` terms."""
        condition = queries.conditions(status, tags, model, benchmark, featured, since, search, where)
        return self._index.survey(
            EVERYTHING if queries.reaches_other_tables(where) else DOCUMENTS,
            lambda db: queries.listing(db, condition, columns, sort, (limit, offset), time_limit_s),
        )

    def show(self, id: str) -> Document:
        """The recording's recording.json."""
        return self._index.read(self._scope(id), lambda _: self._folder(id).document)

    def sql(self, query: str, parameters: Mapping[str, Any] | None = None, time_limit_s: float = TIME_LIMIT_S) -> Rows:
        """Run one read-only statement, with `:name` parameters. The rows are fetched as they are iterated."""

        def start(db: sqlite3.Connection) -> Rows:
            statement = Guarded(db, query, parameters or {}, time_limit_s)

            def tuples() -> Iterator[tuple[Any, ...]]:
                with closing(db), self._index.explained():
                    yield from statement

            return Rows(statement.columns, tuples())

        return self._index.survey(EVERYTHING, start, keep_open=True)

    @staticmethod
    def schema(name: str | None = None) -> builtins.list[Relation]:
        """The index's views and tables, or the one named, with the meaning of each column."""
        from cyclotron_catalog.index.schema import relations

        found = [relation for relation in relations() if name in (None, relation.name)]
        if not found:
            raise NotFoundError(f"no table or view {name!r}{suggestion(name or '', [r.name for r in relations()])}")
        return found

    def index_path(self) -> str:
        """Bring the whole index up to date, and return its path for other tools to open."""
        return self._index.survey(EVERYTHING, lambda _: self._index.index_path)

    # Analysing

    def compare(
        self,
        *ids: str,
        benchmark: str | None = None,
        baseline: str | None = None,
        vary: Sequence[str] = (),
        cycles: Cycles | str | None = None,
        corpus: StrPath | None = None,
        disagreements: int = 0,
        force: bool = False,
    ) -> Comparison:
        """Paired tests between the named recordings and all those of `benchmark`: every pair, or each to `baseline`."""
        from cyclotron_catalog.analysis import guard
        from cyclotron_catalog.analysis.compare import compare
        from cyclotron_catalog.analysis.subject import Subject, reveal_all

        if not all(isinstance(id, str) for id in ids):
            raise InputError("give the ids one by one, as in compare(a, b) or compare(*ids)")
        members = (
            self._index.survey(DOCUMENTS, lambda db: queries.benchmark_members(db, benchmark)) if benchmark else []
        )
        names = [*dict.fromkeys([*ids, *members, *filter(None, [baseline])])]
        scope, varied = self._scope(*names), guard.varied_inputs(vary)
        if len(names) < 2:
            raise InputError("a comparison needs two or more different recordings; `stats ID` describes one")

        def query(db: sqlite3.Connection) -> Comparison:
            subjects = [Subject(db, name, cycles, self._warn) for name in names]
            forced = guard.guard(subjects, varied, force, self._warn)
            if corpus:
                reveal_all(subjects, _path(corpus))
            return compare(
                db, subjects, baseline=baseline, varied=varied, forced=forced, ranged=bool(cycles), most=disagreements
            )

        return self._index.read(scope, query)

    def stats(self, id: str, *, cycles: Cycles | str | None = None, corpus: StrPath | None = None) -> Stats:
        """Accuracy, calibration and routing of one recording."""
        from cyclotron_catalog.analysis.stats import stats
        from cyclotron_catalog.analysis.subject import Subject, reveal_all

        def query(db: sqlite3.Connection) -> Stats:
            subject = Subject(db, id, cycles, self._warn)
            if corpus:
                reveal_all([subject], _path(corpus))
            return stats(db, subject, self._folder(id))

        return self._index.read(self._scope(id), query)

    def replicates(self, a: str, b: str | None = None, *, metric: str | None = None, seed: int = 0) -> Replicates:
        """Summarise a set of runs, or test two against each other. A set is a `replicate_of` name or a tag."""
        from cyclotron_catalog.analysis.replicates import replicates

        return self._index.survey(
            DOCUMENTS, lambda db: replicates(db, [a] if b is None else [a, b], metric, seed, self._warn)
        )

    @cached_property
    def trials(self) -> Trials:
        """Collections, trials, the worker and the ledger."""
        from cyclotron_catalog.trials import Trials

        return Trials(self._index)

    # Changing. Each returns whether any file changed.

    def edit(
        self,
        id: str,
        *,
        title: str | None = None,
        summary: str | None = None,
        notices: Sequence[str] | None = None,
        tags: Sequence[str] | None = None,
        add_notices: Sequence[str] = (),
        add_tags: Sequence[str] = (),
        remove_tags: Sequence[str] = (),
    ) -> bool:
        """Change the description. `notices` and `tags` replace the whole list."""
        from cyclotron_catalog.store import revise

        fields = revise.description(title, summary, notices, tags)
        return self._change("edit", id, lambda folder: revise.edit(folder, fields, add_notices, add_tags, remove_tags))

    def publish(self, id: str, *, featured: bool = False) -> bool:
        """Mark the recording for export. With `featured`, every other recording loses that flag in the same change."""
        from cyclotron_catalog.index.writer import feature_all_claimants
        from cyclotron_catalog.store import revise

        def work(session: Session) -> bool:
            rivals = [self._folder(name) for name in queries.featured_claimants(session.db) if featured and name != id]
            changes = revise.publish(self._folder(id), featured, rivals)
            return session.commit(changes, feature_all_claimants if featured else None)

        return self._index.write(f"publish {id}", self._scope(id, documents=featured), work)

    def unpublish(self, id: str) -> bool:
        """Take the recording back to draft, from published or retired."""
        return self._withdraw("unpublish", id, "draft")

    def retire(self, id: str) -> bool:
        return self._withdraw("retire", id, "retired")

    def unfeature(self, id: str) -> bool:
        return self._withdraw("unfeature", id, None)

    def upgrade(self, id: str, *, run_dir: StrPath | None = None) -> bool:
        """Backfill what `compare` needs, from `run_dir` or the run directory that the recording names."""
        from cyclotron_catalog.ingest.upgrade import upgrade

        return self._change("upgrade", id, lambda f: upgrade(f, _path(run_dir) if run_dir else None, self._warn))

    # Keeping

    def export_published(self, to: StrPath, *, dry_run: bool = False) -> Export:
        """Make the folder `to` hold the published recordings and their index."""
        from cyclotron_catalog.store.export import export

        if not os.fspath(to):
            raise InputError("--to is empty; name the site's folder of recordings")
        return self._index.locked("export", lambda: export(self.path, _path(to), dry_run, self._warn))

    def check(self) -> builtins.list[Finding]:
        """Hash everything, and return every fault found."""
        from cyclotron_catalog.store.check import Finding, check_recordings

        def work(session: Session) -> builtins.list[Finding]:
            session.refresh(Scope(folders=layout.OWN_FOLDERS), distrust=True)
            others = session.db.execute("SELECT 'error', path, problem, remedy FROM problems WHERE unit GLOB '_*'")
            return check_recordings(self.path, self._index.progress) + [Finding(*row) for row in others]

        return self._index.write("check", Scope(), work)

    def reindex(self, *, rebuild: bool = False) -> Reindexed:
        """Hash every file and index what differs, or start from nothing. No other call needs this."""
        return self._index.write("reindex", Scope(), lambda session: session.reindex(rebuild=rebuild))

    def _scope(self, *ids: str, documents: bool = False) -> Scope:
        with self._index.explained():
            return Scope(folders=[layout.existing(self.path, id) for id in ids], documents=documents)

    def _folder(self, id: str) -> Folder:
        from cyclotron_catalog.store.folder import Folder

        return Folder(Snapshot(self.path), id)

    def _change(self, verb: str, id: str, decide: Callable[[Folder], Changes]) -> bool:
        return self._index.write(f"{verb} {id}", self._scope(id), lambda s: s.commit(decide(self._folder(id))))

    def _withdraw(self, verb: str, id: str, status: str | None) -> bool:
        from cyclotron_catalog.store.revise import withdraw

        return self._change(verb, id, lambda folder: withdraw(folder, status))


def _absolute(path: StrPath) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _path(path: StrPath) -> Path:
    from pathlib import Path

    return Path(_absolute(path))


def _issue_warning(message: str) -> None:
    import warnings

    warnings.warn(message, CatalogWarning, stacklevel=2)


def _ignore(task: str, done: int, total: int) -> None:
    pass
