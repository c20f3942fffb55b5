"""Adding a file to a collection. Whatever the collection held and the file lacks is kept."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from cyclotron_catalog.domain import encoding
from cyclotron_catalog.domain.collections import CollectedStory, Collection
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.labels import MISSING_MARKS, label_key, spellings
from cyclotron_catalog.ingest.tabular import key, read_sheet
from cyclotron_catalog.ingest.text import file_hashes
from cyclotron_catalog.store import layout, trial_files
from cyclotron_catalog.store.files import MAX_FILE_BYTES, MAX_ROWS, Changes, Snapshot, read_input


class Source:
    """The file that is being added."""

    def __init__(self, path: Path, id_column: str, decision_column: str | None) -> None:
        data, self.id_column = read_input(path), key(id_column)
        if decision_column and key(decision_column) == self.id_column:
            raise InputError(f"{id_column} cannot be both the id column and the decision column")
        sheet = read_sheet(path, data, [id_column, *filter(None, [decision_column])])
        self.rows = {story_id: row for _, story_id, row in sheet.by_id(self.id_column)}
        for row in self.rows.values():
            del row[self.id_column]
        self.columns = [column for column in sheet.headings if column != self.id_column]
        self.hashes = file_hashes(data)


class Addition(NamedTuple):
    """A file with the flags of `collection add`. A flag that is not given keeps its earlier value."""

    source: Source
    labels: Mapping[str, str]
    decision_column: str | None
    none_label: str | None
    corpus_ids: Sequence[str]
    label_provenance: str | None


def current(files: Snapshot, name: str) -> Collection | None:
    exists = any(
        files.get(trial_files.path_of(name, file)) for file in (layout.COLLECTION, layout.STORIES)
    )
    return trial_files.read_collection(files, name) if exists else None


def merged(
    db: sqlite3.Connection, root: str, name: str, new: Addition, warn: Callable[[str], None]
) -> Changes:
    files = Snapshot(root)
    earlier = current(files, name)
    stories = (
        {story.id: story for story in trial_files.read_stories(files, name)} if earlier else {}
    )
    about = _described(earlier or Collection("cyclotron-collection/v1"), new)

    before = {story.id: story.decision for story in stories.values() if story.decision}
    known = [*sorted(set(before.values())), *_revealed_labels(db, about), *about.labels]
    known += filter(None, [about.none_label])
    for story_id, row in new.source.rows.items():
        for column in about.former_decision_columns:
            row.pop(column, None)
        stories.setdefault(story_id, CollectedStory(story_id, {})).fields.update(row)
    blanks, met = (
        {mark for mark in MISSING_MARKS if label_key(mark) not in map(label_key, known)},
        set(),
    )
    for story in stories.values():
        decision = story.fields.pop(about.decision_column or "", None)
        if decision in blanks:
            met.add(decision)
        elif decision:
            story.decision = decision
    _respell(list(stories.values()), known)

    for mark in sorted(met):
        warn(
            f"the decision {mark} is read as undecided; if it is not, add the file again with --none-label or --label"
        )
    if changed := [
        i
        for i, decision in before.items()
        if label_key(decision) != label_key(stories[i].decision or "")
    ]:
        warn(
            f"the file changes earlier decisions ({len(changed)} in all), such as that of {changed[0]}"
        )
    if (
        earlier
        and about.decision_column not in (None, *new.source.columns)
        and about.columns != earlier.columns
    ):
        warn(
            f"the file has no column {about.decision_column}; if a new column holds decisions, give --decision-column"
        )
    for corpus in new.corpus_ids:
        if not db.execute(
            "SELECT 1 FROM recordings WHERE ? IN (corpus_id, corpus_sha256)", (corpus,)
        ).fetchone():
            warn(
                f"no recording is of the corpus {corpus!r} yet; `list --columns id,corpus_id` shows theirs"
            )

    data = msgspec.json.Encoder().encode_lines(stories.values())
    if len(stories) > MAX_ROWS or len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"the collection would pass the limit of {MAX_ROWS:,} stories or 1 GiB; start another"
        )
    return {
        trial_files.path_of(name, layout.COLLECTION): encoding.pretty(msgspec.to_builtins(about)),
        trial_files.path_of(name, layout.STORIES): data,
    }


def _described(about: Collection, new: Addition) -> Collection:
    decision_column = key(new.decision_column) if new.decision_column else about.decision_column
    deciding = {
        *about.former_decision_columns,
        *filter(None, [about.decision_column, decision_column]),
    }
    labels = {
        name.strip(): description.strip() for name, description in new.labels.items()
    } or about.labels
    none_label = (new.none_label or "").strip() or about.none_label
    names = [*labels, *filter(None, [none_label])]
    if "" in names or len(set(map(label_key, names))) < len(names):
        raise InputError(
            "each --label needs a name that differs, in more than case, from the others and --none-label"
        )
    return Collection(
        schema=about.schema,
        columns=[
            column
            for column in dict.fromkeys([*about.columns, *new.source.columns])
            if column not in deciding
        ],
        labels=labels,
        id_column=new.source.id_column,
        decision_column=decision_column,
        former_decision_columns=sorted(column for column in deciding if column != decision_column),
        none_label=none_label,
        label_provenance=list(
            dict.fromkeys(filter(None, [*about.label_provenance, new.label_provenance]))
        ),
        corpus_ids=sorted({*about.corpus_ids, *new.corpus_ids}),
        file_hashes=sorted({*about.file_hashes, *new.source.hashes}),
    )


def _revealed_labels(db: sqlite3.Connection, about: Collection) -> list[str]:
    query = (
        "SELECT DISTINCT gold FROM json_each(?) j CROSS JOIN recordings r ON j.value IN (r.corpus_sha256, r.corpus_id)"
        " CROSS JOIN predictions ON recording_id = r.id WHERE gold IS NOT NULL ORDER BY gold"
    )
    return [
        gold
        for (gold,) in db.execute(
            query, (msgspec.json.encode(about.corpus_ids + about.file_hashes).decode(),)
        )
    ]


def _respell(stories: list[CollectedStory], known: list[str]) -> None:
    """Give each decision the spelling that is known for its label, where the last in `known` wins."""
    preferred = {label_key(label): label for label in known}
    commonest = spellings(story.decision for story in stories if story.decision)
    label_of = {
        spelling: preferred.get(label_key(spelling), label) for spelling, label in commonest.items()
    }
    for story in stories:
        story.decision = label_of.get(story.decision or "")
