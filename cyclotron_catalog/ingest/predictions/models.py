"""The models of one sheet: each one's predictions and probabilities, and the stories' columns."""

from collections.abc import Callable, Iterable
from itertools import filterfalse
from typing import NamedTuple

from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.fields import can_slice
from cyclotron_catalog.ingest.predictions import headings, ids
from cyclotron_catalog.ingest.predictions.answers import read_labels
from cyclotron_catalog.ingest.predictions.columns import ColumnChooser
from cyclotron_catalog.ingest.predictions.contents import ColumnContents
from cyclotron_catalog.ingest.predictions.gold_file import join_gold
from cyclotron_catalog.ingest.predictions.headings import Words
from cyclotron_catalog.ingest.predictions.labelling import Labelling
from cyclotron_catalog.ingest.predictions.options import columns_without_labels, listed
from cyclotron_catalog.ingest.predictions.probabilities.chances import Chances
from cyclotron_catalog.ingest.predictions.probabilities.deciding import decided
from cyclotron_catalog.ingest.predictions.probabilities.finding import named_columns, read_chances
from cyclotron_catalog.ingest.predictions.probabilities.lone import explains
from cyclotron_catalog.ingest.predictions.probabilities.model_sheet import ModelSheet
from cyclotron_catalog.ingest.predictions.table_stories import StoryColumns, TableStories
from cyclotron_catalog.ingest.tabular import Sheet, key, require_columns


class ReadModel(NamedTuple):
    """What a table holds of one model."""

    name: str | None
    """None for a table's only model."""
    stories: TableStories
    positive_label: str | None
    read_as: str
    """One line that says what was taken for what."""


class _Predicted(NamedTuple):
    labelling: Labelling
    chances: Chances
    origin: str
    """The predictions' heading, or the words for how scores gave them."""


class SheetReader:
    """Gives each column of a sheet its part, and then reads the models."""

    def __init__(
        self,
        sheet: Sheet,
        golds: Sheet | None,
        options: ReadingOptions,
        warn: Callable[[str], None],
    ) -> None:
        self.sheet = sheet
        self.options = options
        self.warn = warn
        self.named = named_columns(sheet, options)
        taken = {*map(key, columns_without_labels(options)), *self.named}
        gold = None
        described: list[str] = []
        self.submitted = None
        if golds is not None:
            joined = join_gold(sheet, golds, taken, options, warn)
            gold, self.ids, self.submitted, described = joined
        elif named := options.get("gold_column"):
            require_columns(sheet, [named])
            gold = key(named)
        self.gold_was_named = gold is not None
        require_columns(sheet, listed(options.get("keep_columns")))

        self.contents = ColumnContents(sheet, taken.union(described))
        self.chooser = ColumnChooser(self.contents)
        names = listed(options.get("label_column"))
        self.gold, self.answers = self.chooser.choose(gold, names, self.submitted)
        taken.update([self.gold, *self.answers])
        if golds is None:
            self.ids = ids.id_column(sheet, options, self.gold, taken)
        title = key(options.get("title_column") or "title")
        self.title = title if title in sheet.headings else None
        self.free = [c for c in sheet.columns() if c not in taken and c not in (self.ids, title)]

    def models(self) -> list[ReadModel]:
        """A model for each column of predictions, or one from the table's scores."""
        read = [self._predicted(answer) for answer in self.answers] or [self._predicted(None)]
        used = {column for predicted in read for column in predicted.chances.columns}
        unused = [column for column in self.free if column not in used]
        self._name_unused(unused)
        fields = self._fields(unused, read[0].labelling.golds)
        columns = StoryColumns(self.gold, self.ids, self.title, fields)
        names = _model_names([self.sheet.headings[answer] for answer in self.answers])
        models = []
        for name, (labelling, chances, origin) in zip(names, read, strict=True):
            stories = TableStories(self.sheet, columns, labelling, chances)
            positive = labelling.positive(self.options.get("positive_label"), stories.labels)
            positive = positive or labelling.find("publish") or labelling.usual_positive()
            models.append(ReadModel(name, stories, positive, self._read_as(origin, chances)))
        return models

    def _predicted(self, answer: str | None) -> _Predicted:
        words_of = self._own_columns(filterfalse(self._rates_the_gold, self.free), answer)
        named = self.named
        if answer and self._holds_scores(answer):
            named = {answer: named.get(answer)}
            answer = None
        elif len(self.answers) > 1:
            named = {column: named[column] for column in self._own_columns(named, answer)}
        labelling = self._labelling(answer)
        model = ModelSheet(self.sheet, words_of, labelling, self.options, self.warn)
        scores = [c for c in words_of if self._may_predict(c) and self._holds_scores(c)]
        chances = read_chances(model, named, scores)
        if answer and self.options.get("threshold") is None:
            return _Predicted(labelling, chances, self.sheet.headings[answer])
        if not answer and (error := self._missing_column(labelling, chances)):
            raise error
        labelling, origin = decided(self.sheet, labelling, chances, self.options)
        if self.options.get("no_probabilities"):
            chances = chances._replace(are_scores=True, confidence=None)
        return _Predicted(labelling, chances, origin)

    def _rates_the_gold(self, column: str) -> bool:
        """Beside the gold `label`, `label_confidence` says how sure the annotators were."""
        gold = headings.words(self.sheet.headings[self.gold])
        return headings.words(self.sheet.headings[column]) == (*gold, "confidence")

    def _may_predict(self, column: str) -> bool:
        return column == self.submitted or headings.answer_rank(self.sheet.headings[column]) > 0

    def _holds_scores(self, column: str) -> bool:
        has_threshold = self.options.get("threshold") is not None
        return self.contents.holds_scores(column, self.gold, whole_numbers=has_threshold)

    def _labelling(self, answer: str | None) -> Labelling:
        labelling = read_labels(self.contents, self.gold, answer, self.options, self.warn)
        aliases = {}
        for column in filter(None, [answer, self.gold]):
            for name, spelling in self.contents.twins(column).items():
                if label := labelling.find(spelling):
                    aliases[name] = label
        return labelling._replace(aliases=aliases | labelling.aliases)

    def _missing_column(self, labelling: Labelling, chances: Chances) -> InputError | None:
        """The refusal of a table with one column of labels, unless its scores are a model's.

        A pipeline's `label` and `score` are no gold label and score: they lack the gold labels.
        """
        is_bare = not self.gold_was_named and headings.is_bare(self.sheet.headings[self.gold])
        cannot_choose = len(chances.by_label) == 1 and len(labelling.classes) > 2
        if not chances.by_label or (cannot_choose and self.contents.look_alikes(self.gold)):
            return self.chooser.one_is_missing(self.gold, may_be_answers=is_bare)
        first, *others = chances.by_label.values()
        if is_bare and not others and self.options.get("threshold") is None:
            has_rival = bool(self.contents.look_alikes(self.gold))
            if explains(first, labelling.golds, perfectly_too=has_rival):
                return self.chooser.one_is_missing(self.gold, may_be_answers=True)
        return None

    def _own_columns(self, columns: Iterable[str], answer: str | None) -> dict[str, Words]:
        """The columns that may hold a model's probabilities, each with its words but the model's.

        Beside `pred_old` and `pred_new`, `prob_old` is only the old model's.
        """
        heading = self.sheet.headings
        words_of = {column: headings.words(heading[column]) for column in columns}
        own = headings.own_words(heading[answer]) if answer else ()
        has_rivals = len(self.answers) > 1
        if not own and not has_rivals:
            return words_of
        others = [c for c in self.free if headings.answer_rank(heading[c]) == headings.STRONG]
        names = {headings.own_words(heading[column]) for column in [*self.answers, *others]}
        mine = {}
        unclaimed = {}
        for column, words in words_of.items():
            claims = [name for name in names if name and set(name) <= set(words)]
            if own == max(claims, key=len, default=None):
                mine[column] = _without(words, own)
            elif not claims or column in others:
                unclaimed[column] = words
        has_numbers = any(headings.says_numbers(words) or "p" in words for words in mine.values())
        if own and (has_rivals or has_numbers):
            return mine
        return unclaimed

    def _fields(self, columns: list[str], golds: list[str | None]) -> list[str]:
        """The columns that can slice, and those that were asked for."""
        sheet = self.sheet
        found = [c for c in columns if can_slice(sheet.headings[c], sheet.cells(c), golds)]
        kept = map(key, listed(self.options.get("keep_columns")))
        return list(dict.fromkeys([*found, *kept]))

    def _name_unused(self, columns: list[str]) -> None:
        kept = set(map(key, listed(self.options.get("keep_columns"))))
        found = []
        for column in columns:
            heading = self.sheet.headings[column]
            is_filled = any(self.sheet.cells(column))
            if is_filled and column not in kept and headings.says_numbers(headings.words(heading)):
                found.append(heading)
        if found and not self.options.get("no_probabilities"):
            self.warn(
                f"not read as probabilities: {', '.join(found):.200}. "
                "`probability_columns=COLUMN=LABEL` reads one label's, and `confidence_column=` "
                "each answer's, from 0 to 1; for per cent, add % to the heading"
            )

    def _read_as(self, origin: str, chances: Chances) -> str:
        heading = self.sheet.headings
        parts = [
            f"gold = {heading[self.gold]}",
            f"prediction = {origin}",
            f"id = {heading[self.ids] if self.ids else 'the number of the row'}",
        ]
        names = [heading[column] for column in chances.columns]
        columns = ", ".join(names) if len(names) <= 4 else f"{names[0]} to {names[-1]}"
        if chances.confidence is not None:
            parts.append(f"confidence = {columns}")
        elif len(chances.by_label) == 1:
            what = "score" if chances.are_scores else "probability"
            parts.append(f"{what} of {next(iter(chances.by_label))} = {columns}")
        elif chances.by_label:
            parts.append(f"probabilities = {columns}")
        return "; ".join(parts)


def _without(words: Words, name: Words) -> Words:
    rest = list(words)
    for word in name:
        if word in rest:
            rest.remove(word)
    return tuple(rest)


def _model_names(found: list[str]) -> list[str | None]:
    """The headings without the words that all open or close with: `old` for `pred_old`."""
    if len(found) < 2:
        return [None]
    start = _common_words(found)
    end = _common_words([heading[::-1] for heading in found])[::-1]
    return [heading.removeprefix(start).removesuffix(end) or heading for heading in found]


def _common_words(texts: list[str]) -> str:
    """The longest start that all the texts have, and that ends between two words."""
    starts = [texts[0][: end + 1] for end, mark in enumerate(texts[0]) if mark in "_. "]
    common = [start for start in starts if all(text.startswith(start) for text in texts)]
    return max(common, key=len, default="")
