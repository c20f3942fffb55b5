"""Adding a file to a collection. Whatever the collection held and the file lacks is kept."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Required, TypedDict, Unpack

import msgspec

from cyclotron_catalog.domain.collections import (
    COLLECTION_SCHEMA,
    CollectedStory,
    Collection,
    ReviewLine,
)
from cyclotron_catalog.domain.labels import label_key
from cyclotron_catalog.domain.names import valid_id
from cyclotron_catalog.domain.options import as_items, require_declared
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.index import collection_queries
from cyclotron_catalog.index.access import Index
from cyclotron_catalog.index.freshness import Scope
from cyclotron_catalog.ingest.tabular import key
from cyclotron_catalog.ingest.text import file_hashes
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.store.files import MAX_FILE_BYTES, MAX_ROWS, Snapshot, StrPath, read_input
from cyclotron_catalog.trials import overview, reviews
from cyclotron_catalog.trials.backlog import COLLECTION_FILES
from cyclotron_catalog.trials.column_decisions import Cells, ColumnDecisions
from cyclotron_catalog.trials.overview import CollectionSummary
from cyclotron_catalog.trials.story_file import StoryFile, updated_text

if TYPE_CHECKING:
    from cyclotron_catalog.index.session import Session


class CollectionOptions(TypedDict, total=False):
    """The options of `collection add`. One that is not given keeps its earlier value."""

    name: Required[str]
    labels: Mapping[str, str] | None
    """The active labels, with their descriptions."""
    id_column: str | None
    decision_column: str | None
    none_label: str | None
    exact_labels: bool
    corpus_ids: str | Sequence[str]
    label_provenance: str | None


class AddedCollection(CollectionSummary):
    """The collection after an addition, and what the file gave it."""

    stored_columns: list[str]
    """The file's columns that are stored as text."""
    new_stories: int
    new_decisions: int


def add_collection(
    index: Index, file: StrPath, **options: Unpack[CollectionOptions]
) -> AddedCollection:
    """Create or update a collection from CSV, TSV or JSON Lines."""
    require_declared(options, CollectionOptions)
    name = valid_id(options["name"])
    path = Path(os.path.expanduser(file))
    data = read_input(path)
    earlier = _current(Snapshot(index.root), name)
    source = StoryFile(
        path, data, earlier, options.get("id_column"), options.get("decision_column")
    )
    hashes = set() if source.is_own_output else file_hashes(data)

    def work(session: "Session") -> _Addition:
        addition = _Addition(index, session, source, options, hashes)
        addition.commit()
        return addition

    added = index.write(f"collection add {name}", COLLECTION_FILES, work, create=True)
    (summary,) = overview.collections(index, name)
    return AddedCollection(
        **summary,
        stored_columns=added.stored_columns,
        new_stories=added.new_stories,
        new_decisions=added.new_decisions,
    )


def _current(files: Snapshot, name: str) -> Collection | None:
    paths = [trial_files.path_of(name, file) for file in (layout.COLLECTION, layout.STORIES)]
    return trial_files.read_collection(files, name) if any(map(files.exists, paths)) else None


class _Addition:
    """A file on its way into a collection, under the lock."""

    def __init__(
        self,
        index: Index,
        session: "Session",
        source: StoryFile,
        options: CollectionOptions,
        hashes: set[str],
    ) -> None:
        self._index = index
        self._session = session
        self._source = source
        self._options = options
        self._hashes = hashes
        self._name = options["name"]
        files = Snapshot(index.root)
        self._earlier = _current(files, self._name)
        stories = trial_files.read_stories(files, self._name) if self._earlier else []
        self._stories = {story.id: story for story in stories}
        self._about = _described(self._earlier or Collection(COLLECTION_SCHEMA), source, options)
        self._stories_differ = self._earlier is None
        offered = [] if source.is_own_output else source.columns
        self.stored_columns = [column for column in offered if column in self._about.columns]
        self.new_stories = 0
        self.new_decisions = 0

    def commit(self) -> None:
        """Write the stories, the new decisions and collection.json, each only if it differs."""
        db = self._session.db
        about = self._about
        linked = collection_queries.corpora(db, self._name)
        new_hashes = self._hashes - linked
        recordings = collection_queries.recordings_of(db, {*linked, *new_hashes, *about.corpus_ids})
        self._session.refresh(Scope(folders=recordings))

        decisions = ColumnDecisions(self._index, db, self._name, about, recordings)
        lines = decisions.new_lines(self._merge_rows(), added_before=self._was_added_before())
        self.new_decisions = len(lines)
        self._warn_of_oversights()

        changes = self._review(lines, new_hashes) if lines else {}
        # Where a review can hold these, collection.json stays as it is, so that branches merge.
        if not lines:
            about.file_hashes = sorted({*about.file_hashes, *new_hashes})
        if not lines or not self._earlier:
            self._state_provenance()
        if self._stories_differ:
            changes[trial_files.path_of(self._name, layout.STORIES)] = self._stories_data()
        if about != self._earlier or (changes and about.schema != COLLECTION_SCHEMA):
            document = reviews.collection_data(about)
            changes[trial_files.path_of(self._name, layout.COLLECTION)] = document
        self._session.commit(changes)

    def _review(self, lines: Sequence[ReviewLine], hashes: set[str]) -> dict[str, bytes]:
        """The file of the new decisions, by its path."""
        header = reviews.header(
            "add",
            file=self._source.path.name,
            label_provenance=self._options.get("label_provenance") if self._earlier else None,
            file_hashes=hashes,
        )
        review = trial_files.next_review(self._index.root, self._name)
        return {trial_files.review_path(self._name, review): trial_files.review_data(header, lines)}

    def _state_provenance(self) -> None:
        """Add the given origin to the collection's own, unless it has been stated before."""
        provenance = self._options.get("label_provenance")
        stated = collection_queries.stated_provenances(self._session.db, self._name)
        if provenance and provenance not in [*self._about.label_provenance, *stated]:
            self._about.label_provenance = [*self._about.label_provenance, provenance]

    def _merge_rows(self) -> dict[str, Cells]:
        """Take the rows' text into the stories, and return each story's cells of decisions."""
        source = self._source
        deciding = self._decision_columns()
        cells = self._take_from_text()
        has_text = not source.is_own_output
        for _, story_id, row in source.rows(set(self._stories), self._text_of, new=has_text):
            if said := {column: row.pop(column) for column in deciding if column in row}:
                cells[story_id] = cells.get(story_id, {}) | said
            if story_id not in self._stories:
                self._stories[story_id] = CollectedStory(story_id, source.new_text(row))
                self._stories_differ = True
                self.new_stories += 1
            elif has_text:
                self._update(self._stories[story_id].fields, row)
        return cells

    def _text_of(self, story: str) -> dict[str, str]:
        return self._stories[story].fields

    def _decision_columns(self) -> list[str]:
        """The file's columns of decisions. In our own output, `decision` is one of them."""
        source = self._source
        if not source.is_own_output:
            return source.among(self._about.decision_columns)
        if named := self._options.get("decision_column"):
            return source.among([key(named)])
        return source.among(["decision", *self._about.decision_columns])

    def _take_from_text(self) -> dict[str, Cells]:
        """Where a text column has become the decision column, its cells leave the stories."""
        column = self._about.decision_column
        if not (column and self._earlier and column in self._earlier.columns):
            return {}
        self._stories_differ = True
        holders = [story for story in self._stories.values() if column in story.fields]
        return {story.id: {column: story.fields.pop(column)} for story in holders}

    def _update(self, fields: dict[str, str], row: Mapping[str, str]) -> None:
        texts = {column: updated_text(fields, column, cell) for column, cell in row.items()}
        for column, text in texts.items():
            if text is not None:
                fields[column] = text
                self._stories_differ = True

    def _was_added_before(self) -> bool:
        """Whether collection.json knows this very file, and under the same decision column."""
        earlier = self._earlier
        if earlier is None or earlier.decision_column != self._about.decision_column:
            return False
        return not self._hashes.isdisjoint(earlier.file_hashes)

    def _warn_of_oversights(self) -> None:
        about = self._about
        warn = self._index.warn
        lacks_decisions = about.decision_column and not self._decision_columns()
        if self._source.is_own_output:
            warn(
                f"{self._source.path.name} is a listing of the collection, so its text is not "
                "stored; `collection review` is the way to bring decisions back"
            )
        elif lacks_decisions and self._earlier and about.columns != self._earlier.columns:
            warn(
                f"the file has no column {about.decision_column}; "
                "if a new column holds decisions, give `decision_column=`"
            )
        for corpus in as_items(self._options.get("corpus_ids", ())):
            if not collection_queries.recordings_of(self._session.db, [corpus]):
                warn(
                    f"no recording is of the corpus {corpus!r} yet; "
                    "`list columns=id,corpus_id` shows theirs"
                )

    def _stories_data(self) -> bytes:
        data = msgspec.json.Encoder().encode_lines(self._stories.values())
        if len(self._stories) > MAX_ROWS or len(data) > MAX_FILE_BYTES:
            raise InputError(
                f"the collection would pass the limit of {MAX_ROWS:,} stories or 1 GiB; "
                "start another"
            )
        return data


def _described(about: Collection, source: StoryFile, options: CollectionOptions) -> Collection:
    """collection.json with the options and the file's columns taken in."""
    about = msgspec.structs.replace(about)
    if not source.is_own_output:
        deciding = about.decision_columns
        if named := options.get("decision_column"):
            about.decision_column = key(named)
            about.former_decision_columns = sorted(set(deciding) - {about.decision_column})
        columns = dict.fromkeys([*about.columns, *source.columns])
        about.columns = [column for column in columns if column not in about.decision_columns]
        about.id_column = source.id_column
    if labels := options.get("labels"):
        about.labels = {name.strip(): text.strip() for name, text in labels.items()}
    about.none_label = (options.get("none_label") or "").strip() or about.none_label
    about.exact_labels = about.exact_labels or options.get("exact_labels", False)
    about.corpus_ids = sorted({*about.corpus_ids, *as_items(options.get("corpus_ids", ()))})

    names = [*about.labels, *filter(None, [about.none_label])]
    keys = set(names) if about.exact_labels else set(map(label_key, names))
    if "" in names or len(keys) < len(names):
        raise InputError(
            "each of `labels=` needs a name that differs, in more than case, from the others and "
            "from `none_label=`; `exact_labels=True` lets case tell them apart"
        )
    return about
