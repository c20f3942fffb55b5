"""From a table to each model's columns of ids, labels, probabilities and fields."""

import os
from collections.abc import Callable, Iterator
from itertools import count, repeat
from typing import Any, NamedTuple

from cyclotron_catalog.domain.labels import in_order
from cyclotron_catalog.domain.stories import Fields, Story
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings, ids
from cyclotron_catalog.ingest.predictions.answers import Labelling, read_labels
from cyclotron_catalog.ingest.predictions.chances import Chances
from cyclotron_catalog.ingest.predictions.columns import ColumnFinder
from cyclotron_catalog.ingest.predictions.deciding import decided
from cyclotron_catalog.ingest.predictions.families import Words
from cyclotron_catalog.ingest.predictions.options import (
    ReadingOptions,
    UnclearTableError,
    joined_doubts,
    listed,
)
from cyclotron_catalog.ingest.predictions.probabilities import ProbabilityReader, named_columns
from cyclotron_catalog.ingest.records import read_rows
from cyclotron_catalog.ingest.tabular import Sheet, key, open_sheet, require_columns

Warn = Callable[[str], None]


class TableStories:
    """One model's stories. They are held by column, and each is made as it is asked for."""

    def __init__(
        self,
        sheet: Sheet,
        labelling: Labelling,
        chances: Chances,
        layout: "TableLayout",
    ) -> None:
        self.golds = labelling.golds
        self.answers = labelling.answers or []
        self.labels = in_order({*labelling.labels, *chances.by_label})
        self._classes = in_order({*labelling.classes, *chances.by_label})
        self._chances = chances.completed(self._classes)
        self._sheet = sheet
        self._layout = layout

    @property
    def numbered(self) -> bool:
        """Whether the table has no ids, so that each story's id is its row's number."""
        return self._layout.ids is None

    def ids(self) -> Iterator[str]:
        if self._layout.ids is None:
            return map(str, range(1, len(self) + 1))
        return self._sheet.cells(self._layout.ids)

    def __len__(self) -> int:
        return len(self.golds)

    def __iter__(self) -> Iterator[Story]:
        title = self._layout.title
        return map(
            Story,
            count(1),
            self.ids(),
            self.golds,
            map(bool, self.golds),
            self.answers,
            self._chances.rows(self.answers, self._classes),
            repeat(None),
            repeat(None),
            (cell or None for cell in self._sheet.cells(title)) if title else repeat(None),
            self._fields(),
        )

    def _fields(self) -> Iterator[Fields | None]:
        columns = self._layout.fields
        if not columns:
            return repeat(None)
        names = [self._sheet.headings[column] for column in columns]
        rows = zip(*map(self._sheet.cells, columns), strict=True)
        if any("" in self._sheet.cells(column) for column in columns):
            return ({n: cell for n, cell in zip(names, row, strict=True) if cell} for row in rows)
        return map(dict, map(zip, repeat(names), rows))


class TableLayout(NamedTuple):
    """The keys of the columns that every model of a sheet shares."""

    gold: str
    ids: str | None
    title: str | None
    fields: list[str]


class ReadModel(NamedTuple):
    """What a table holds of one model."""

    name: str | None
    """None for a table's only model."""
    stories: TableStories
    positive_label: str | None
    read_as: str
    """One sentence that says what was taken for what."""


def read_table(table: object, options: ReadingOptions, warn: Warn) -> list[ReadModel]:
    """Read each model of a file, a data frame or rows.

    Where something is unclear, this reads on with the likeliest answer, so that one refusal can
    name every doubt and options that are known to work.
    """
    sheet = _load(table, "the table", options)
    golds = (
        None if options.gold_file is None else _load(options.gold_file, "the gold table", options)
    )
    doubts: list[UnclearTableError] = []
    while True:
        warnings: list[str] = []
        try:
            models = _read_models(sheet.copy(), golds, options, warnings.append)
        except UnclearTableError as doubt:
            is_new = all(doubt.advice.keys() - earlier.advice.keys() for earlier in doubts)
            if is_new:
                doubts.append(doubt)
                options = options._replace(**doubt.advice)  # type: ignore[arg-type]
                continue
        except InputError as error:
            if not doubts:
                raise
            raise InputError(f"{joined_doubts(doubts).problem}\nBesides, {error}") from None
        if doubts:
            raise joined_doubts(doubts)
        for warning in dict.fromkeys(warnings):
            warn(warning)
        return models


def is_path(table: object) -> bool:
    return isinstance(table, str | os.PathLike)


def _load(table: Any, name: str, options: ReadingOptions) -> Sheet:
    if not is_path(table):
        return read_rows(name, table)
    named = {key(name) for name in _named(options) + listed(options.label_column)}
    named.update(
        key(item.rpartition("=")[0] or item) for item in listed(options.probability_columns)
    )
    named.update(key(name) for name in [options.gold_column or "", *listed(options.keep_columns)])

    def header_score(found: list[str]) -> int:
        return 2 * len(named.intersection(map(key, found))) + headings.header_score(found)

    def needed(heading: str) -> bool:
        return key(heading) in {*named, "title"} or headings.has_part(heading)

    return open_sheet(os.path.expanduser(table), header_score, needed)


def _named(options: ReadingOptions) -> list[str]:
    """The columns that options name, and that can hold no labels."""
    names = [options.id_column, options.split_by, options.title_column, options.confidence_column]
    return [name for name in names if name]


def _read_models(
    sheet: Sheet, golds: Sheet | None, options: ReadingOptions, warn: Warn
) -> list[ReadModel]:
    require_columns(sheet, _named(options))
    parts: dict[str | None, Sheet] = {None: sheet}
    if options.split_by:
        parts = dict(ids.split(sheet, key(options.split_by)).items())
    models = []
    for part_name, part in parts.items():
        for model in _read_sheet(part, golds, options, warn):
            names = [name for name in (part_name, model.name) if name]
            models.append(model._replace(name=" ".join(names) or None))
    return models


def _read_sheet(
    sheet: Sheet, golds: Sheet | None, options: ReadingOptions, warn: Warn
) -> list[ReadModel]:
    taken = {*map(key, _named(options)), *named_columns(sheet, options)}
    gold = None
    hint = None
    id_column = None
    if golds is not None:
        own_columns = sheet.columns()
        gold, id_column, its_heading = ids.join_gold(sheet, golds, options, warn)
        others = [column for column in own_columns if column not in taken and column != id_column]
        hint = _submitted(others, its_heading)
    elif options.gold_column:
        require_columns(sheet, [options.gold_column])
        gold = key(options.gold_column)
    require_columns(sheet, listed(options.keep_columns))

    finder = ColumnFinder(sheet, taken)
    gold, answers = finder.choose(options, gold, hint)
    taken.update([gold, *answers])
    if golds is None:
        id_column = ids.id_column(sheet, options, taken)
    if id_column is None and not options.number_rows:
        ids.require_unstacked(sheet, gold, taken)
    title = key(options.title_column or "title")
    layout = TableLayout(gold, id_column, title if title in sheet.headings else None, [])
    taken.update([id_column or "", title])
    free = [column for column in sheet.columns() if column not in taken]

    read = [
        _read_model(finder, layout, answer, answers, free, hint, options, warn)
        for answer in answers or [None]
    ]
    used = {column for _, chances, _ in read for column in chances.columns}
    layout = layout._replace(fields=_fields(sheet, [c for c in free if c not in used], options))
    _name_unused(sheet, [c for c in free if c not in used], options, warn)
    names = _model_names([sheet.headings[answer] for answer in answers])
    models = []
    for name, (labelling, chances, how) in zip(names, read, strict=True):
        stories = TableStories(sheet, labelling, chances, layout)
        positive = labelling.positive(options.positive_label, stories.labels)
        said = _read_as(sheet, layout, how, chances)
        models.append(ReadModel(name, stories, positive or labelling.find("publish"), said))
    return models


def _submitted(columns: list[str], its_heading: str) -> str | None:
    """The column of a submission that answers the gold file: its namesake, or the only one."""
    if any(headings.ANSWER.intersection(headings.words(column)) for column in columns):
        return None
    if its_heading in columns:
        return its_heading
    return columns[0] if len(columns) == 1 else None


def _read_model(
    finder: ColumnFinder,
    layout: TableLayout,
    answer: str | None,
    answers: list[str],
    free: list[str],
    hint: str | None,
    options: ReadingOptions,
    warn: Warn,
) -> tuple[Labelling, Chances, str]:
    """One model's labels and probabilities, and the words for where its predictions came from."""
    sheet = finder.sheet
    named = named_columns(sheet, options)
    words_of = _own_columns(sheet, free, answer, answers)
    if answer and finder.holds_scores(answer, layout.gold, options.threshold is not None):
        named = {answer: named.get(answer)}
        answer = None
    elif len(answers) > 1 and named:
        named = {
            column: named[column] for column in _own_columns(sheet, list(named), answer, answers)
        }
    scores = [
        column
        for column in words_of
        if (column == hint or headings.answer_rank(sheet.headings[column]))
        and finder.holds_scores(column, layout.gold, options.threshold is not None and not answer)
    ]

    labelling = read_labels(sheet, layout.gold, answer, options, warn)
    for column in filter(None, [answer, layout.gold]):
        twins = {name: labelling.find(cell) for name, cell in finder.twins(column).items()}
        aliases = {name: label for name, label in twins.items() if label}
        labelling = labelling._replace(aliases=aliases | labelling.aliases)
    chances = ProbabilityReader(sheet, words_of, labelling, options, warn).read(named, scores)
    if answer and options.threshold is None:
        return labelling, chances, sheet.headings[answer]
    if not answer and not chances.by_label:
        raise finder.no_predictions(layout.gold, options)
    labelling, how = decided(sheet, labelling, chances, options)
    return (
        labelling,
        chances._replace(are_scores=chances.are_scores or options.no_probabilities),
        how,
    )


def _own_columns(
    sheet: Sheet, free: list[str], answer: str | None, answers: list[str]
) -> dict[str, Words]:
    """The columns that may hold a model's probabilities, with their words less the model's name.

    Beside `pred_old` and `pred_new`, `prob_old` is only the old model's.
    """
    words_of = {column: headings.words(sheet.headings[column]) for column in free}
    if answer is None:
        return words_of
    others = [c for c in free if headings.answer_rank(sheet.headings[c]) == headings.STRONG]
    names = {c: headings.own_words(sheet.headings[c]) for c in [*answers, *others]}
    own = names[answer]
    if not own and len(answers) == 1:
        return words_of
    mine = {}
    unclaimed = {}
    for column, words in words_of.items():
        claims = [name for name in names.values() if name and set(name) <= set(words)]
        if own and own == max(claims, key=len, default=None):
            mine[column] = _without(words, own)
        elif not claims or column in others:
            unclaimed[column] = words
    if len(answers) > 1 and own:
        return mine
    has_own = any(not headings.NUMBERS.isdisjoint(words) for words in mine.values())
    return mine if has_own else unclaimed


def _without(words: Words, name: Words) -> Words:
    rest = list(words)
    for word in name:
        if word in rest:
            rest.remove(word)
    return tuple(rest)


def _model_names(found: list[str]) -> list[str | None]:
    """Each heading without what they all open or close with: `old` and `new` of `pred_old`..."""
    if len(found) < 2:
        return [None]
    start = os.path.commonprefix(found)
    start = start[: max(map(start.rfind, "_. ")) + 1]
    end = os.path.commonprefix([heading[::-1] for heading in found])
    end = end[: max(map(end.rfind, "_. ")) + 1][::-1]
    return [heading.removeprefix(start).removesuffix(end) or heading for heading in found]


def _fields(sheet: Sheet, columns: list[str], options: ReadingOptions) -> list[str]:
    """The columns that can slice, and those that were asked for."""
    kept = [key(name) for name in listed(options.keep_columns)]
    found = []
    for column in columns:
        values = set(sheet.cells(column)) - {""}
        if values and len(values) <= 100 and 2 * len(values) <= len(sheet.lines):
            found.append(column)
    return list(dict.fromkeys([*found, *(column for column in kept if column in sheet.columns())]))


def _name_unused(sheet: Sheet, columns: list[str], options: ReadingOptions, warn: Warn) -> None:
    stating = headings.NUMBERS - {"max", "top"}
    kept = set(map(key, listed(options.keep_columns)))
    found = [sheet.headings[column] for column in columns if column not in kept]
    found = [heading for heading in found if not stating.isdisjoint(headings.words(heading))]
    if found and not options.no_probabilities:
        warn(
            f"not read as probabilities: {', '.join(found):.200}; `probability_columns=COLUMN=LABEL` "
            "takes one label's, and `confidence_column=` each answer's"
        )


def _read_as(sheet: Sheet, layout: TableLayout, answers: str, chances: Chances) -> str:
    parts = [
        f"gold = {sheet.headings[layout.gold]}",
        f"prediction = {answers}",
        f"id = {sheet.headings[layout.ids] if layout.ids else 'the number of the row'}",
    ]
    names = [sheet.headings[column] for column in chances.columns]
    columns = ", ".join(names) if len(names) <= 4 else f"{names[0]} to {names[-1]}"
    if chances.confidence is not None:
        parts.append(f"confidence = {columns}")
    elif len(chances.by_label) == 1:
        what = "score" if chances.are_scores else "probability"
        parts.append(f"{what} of {next(iter(chances.by_label))} = {columns}")
    elif chances.by_label:
        parts.append(f"probabilities = {columns}")
    return "; ".join(parts)
