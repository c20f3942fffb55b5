"""Finding the columns of gold labels and of predictions, by their headings and what they hold."""

import re
from collections import Counter
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from operator import eq
from typing import NamedTuple

from cyclotron_catalog.domain.labels import label_key
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.labels import MISSING_MARKS
from cyclotron_catalog.ingest.predictions import headings
from cyclotron_catalog.ingest.predictions.headings import STRONG, WEAK
from cyclotron_catalog.ingest.predictions.numbers import holds_lists, number
from cyclotron_catalog.ingest.predictions.options import (
    Advice,
    ReadingOptions,
    UnclearTableError,
    listed,
)
from cyclotron_catalog.ingest.tabular import Sheet, key, require_columns

_ENOUGH_SPELLINGS = 2000
_AS_NUMBERS = {"true": "1", "false": "0"}


class LabelColumns(NamedTuple):
    """The keys of the columns that hold labels."""

    gold: str
    answers: list[str]
    """One for each model, and none where the table has only scores."""


class ColumnFinder:
    """Tells what the columns of one sheet hold. Those in `taken` have another part."""

    def __init__(self, sheet: Sheet, taken: set[str]) -> None:
        self.sheet = sheet
        self.free = [column for column in sheet.columns() if column not in taken]
        self._spellings = cache(self._read_spellings)
        self._labels = cache(self._read_labels)

    def choose(self, options: ReadingOptions, gold: str | None, hint: str | None) -> LabelColumns:
        """The gold column, if it is not given, and the predictions. `hint` may hold those."""
        given = self._matching(listed(options.label_column), gold)
        if gold in given:
            heading = self.sheet.headings[gold]
            raise InputError(f"the gold labels and the predictions cannot both be {heading!r}")
        answers = {column: headings.answer_rank(self._heading(column)) for column in self.free}
        if hint:
            answers[hint] = STRONG
        if given:
            answers = {given[0]: STRONG}
        golds = {column: headings.gold_rank(self._heading(column)) for column in self.free}
        golds = {gold: STRONG} if gold else {c: golds[c] for c in golds if c not in given}

        pairs = self._best_pairs(golds, answers)
        if len(pairs) > 1:
            raise self._rivals(pairs, options)
        if pairs:
            return LabelColumns(pairs[0][0], given or [pairs[0][1]])
        return self._without_a_pair(golds, answers, given, options)

    def holds_scores(self, column: str, gold: str, any_numbers: bool = False) -> bool:
        """Whether a column has lists of fractions, or fractions that are no gold label.

        With `any_numbers`, whole numbers that are no gold label count too.
        """
        if holds_lists(self.sheet, column):
            return any(re.match(r"[^'\"{]*\d\.\d", cell) for cell in self._spellings(column))
        labels = self._labels(gold)
        strays = [cell for cell in self._spellings(column) if _coded(cell) not in labels]
        if any_numbers and strays and all(number(cell) is not None for cell in strays):
            return True
        fractions = [cell for cell in strays if (value := number(cell)) and value % 1]
        if len(fractions) == len(self._spellings(column)):
            return bool(fractions)
        return len(fractions) > max(1, len(labels) - 1)

    def twins(self, column: str) -> dict[str, str]:
        """What other columns call this one's labels, as `label_idx` does beside `label`."""
        names: dict[str, str] = {}
        for other in self.free:
            heading = self._heading(other)
            has_labels = headings.gold_rank(heading) or headings.answer_rank(heading)
            if has_labels and not self._share(column, other) and self._alike(column, other):
                names.update(zip(self.sheet.cells(other), self.sheet.cells(column), strict=True))
        return names

    def _heading(self, column: str) -> str:
        return self.sheet.headings[column]

    def _read_spellings(self, column: str) -> list[str]:
        cells = dict.fromkeys(self.sheet.cells(column))
        filled = (cell for cell in cells if cell and cell not in MISSING_MARKS)
        return list(islice(filled, _ENOUGH_SPELLINGS))

    def _read_labels(self, column: str) -> set[str]:
        return set(map(_coded, self._spellings(column)))

    def _share(self, one: str, other: str) -> bool:
        return not self._labels(one).isdisjoint(self._labels(other))

    def _alike(self, one: str, other: str) -> bool:
        """Whether two columns say the same, in the same words or in two codes."""
        if one == other:
            return True
        if len(self._labels(one)) != len(self._labels(other)):
            return False
        cells = set(zip(self.sheet.cells(one), self.sheet.cells(other), strict=True))
        pairs = {(_coded(mine), _coded(its)) for mine, its in cells}
        if self._share(one, other):
            return all(mine == its for mine, its in pairs)
        return len(pairs) == len(dict(pairs)) == len({its for _, its in pairs})

    def _matching(self, names: list[str], gold: str | None) -> list[str]:
        """The columns with these names. A pattern takes scores only if it matches no labels."""
        found = []
        for name in names:
            if key(name) in self.sheet.headings or not re.search(r"[*?\[]", name):
                require_columns(self.sheet, [name])
                found.append(key(name))
                continue
            matches = [c for c in self.free if c != gold and fnmatchcase(c, key(name))]
            if not gold:
                matches = [c for c in matches if not self._says_gold(c)]
            labels = [c for c in matches if headings.NUMBERS.isdisjoint(headings.words(c))]
            if not matches:
                raise InputError(f"no column of {self.sheet.name} matches {name!r}; {self._has()}")
            found += labels or matches
        return list(dict.fromkeys(found))

    def _says_gold(self, column: str) -> bool:
        heading = self._heading(column)
        return headings.gold_rank(heading) == STRONG and not headings.is_bare(heading)

    def _best_pairs(self, golds: dict[str, int], answers: dict[str, int]) -> list[tuple[str, str]]:
        """The best-named pairs of a gold column and predictions that have labels in common."""
        ranks = {
            (gold, answer): rank
            for answer in answers
            for gold in golds
            if gold != answer
            and (rank := self._pair_rank(gold, golds[gold], answer, answers[answer]))
            and self._share(gold, answer)
            and not self.holds_scores(answer, gold)
        }
        if len(ranks) < 2:
            return list(ranks)
        best = [pair for pair in ranks if ranks[pair] == max(ranks.values())]
        # A bare `label` that repeats another column is a copy of it, and no perfect prediction.
        best = [pair for pair in best if not self._is_a_copy(*pair)] or list(ranks)
        best.sort(key=self._preference)
        distinct: list[tuple[str, str]] = []
        for gold, answer in best:
            if not any(self._alike(gold, g) and self._same_model(answer, a) for g, a in distinct):
                distinct.append((gold, answer))
        return distinct

    def _pair_rank(self, gold: str, gold_rank: int, answer: str, answer_rank: int) -> int:
        """`species` is the gold of `predicted_species`, and the prediction of `true_species`."""
        if headings.words(self._heading(gold)) == headings.own_words(self._heading(answer)):
            gold_rank = gold_rank or WEAK
        if headings.words(self._heading(answer)) == headings.own_words(self._heading(gold)):
            answer_rank = answer_rank or WEAK
        return gold_rank * answer_rank

    def _is_a_copy(self, gold: str, answer: str) -> bool:
        is_bare = headings.is_bare(self._heading(gold)) or headings.is_bare(self._heading(answer))
        return is_bare and self._alike(gold, answer)

    def _same_model(self, one: str, other: str) -> bool:
        same_name = headings.own_words(self._heading(one)) == headings.own_words(
            self._heading(other)
        )
        return self._alike(one, other) and (same_name or not self._share(one, other))

    def _preference(self, pair: tuple[str, str]) -> tuple[bool, int, bool]:
        """Names before numbers, and headings that say whose labels they hold before bare ones."""
        gold, answer = pair
        numbered = all(label.isdecimal() for label in self._labels(gold))
        bare = sum(headings.is_bare(self._heading(column)) for column in pair)
        return numbered, bare, self.free.index(answer) < self._position(gold)

    def _position(self, column: str) -> int:
        return list(self.sheet.headings).index(column)

    def _rivals(self, pairs: list[tuple[str, str]], options: ReadingOptions) -> UnclearTableError:
        golds = list(dict.fromkeys(self._heading(gold) for gold, _ in pairs))
        answers = list(dict.fromkeys(self._heading(answer) for _, answer in pairs))
        gold = pairs[0][0]
        advice: Advice = {}
        doubts = []
        if len(golds) > 1:
            doubts.append(f"the gold labels may be {_either(golds)}")
            advice["gold_column"] = self._heading(gold)
        if len(answers) > 1:
            doubts.append(f"the predictions may be {_either(answers)}")
            advice["label_column"] = [self._heading(a) for g, a in pairs if g == gold]
        return UnclearTableError(f"in {self.sheet.name}, {', and '.join(doubts)}", advice)

    def _without_a_pair(
        self,
        golds: dict[str, int],
        answers: dict[str, int],
        given: list[str],
        options: ReadingOptions,
    ) -> LabelColumns:
        """The columns that are named for their parts, although they share no label."""
        named = [column for column in golds if golds[column] == STRONG]
        named = [column for column in named if self._says_gold(column)] or named
        named = named or [column for column in golds if golds[column]]
        named = [column for column in named if not holds_lists(self.sheet, column)] or named
        predicted = [c for c in answers if answers[c] == STRONG and c not in named[:1]]
        if not named:
            raise self._missing(None, predicted, given)
        gold = named[0]
        predicted = [c for c in predicted if c in given or not self.holds_scores(c, gold)]
        if not given:
            predicted = [c for c in predicted if not self._is_a_copy(gold, c) or len(named) == 1]
        pairs = [(g, a) for g in named for a in predicted if g != a]
        if len(pairs) > 1:
            raise self._rivals(pairs, options)
        if pairs:
            return LabelColumns(gold, given or predicted)
        if others := [column for column in named if not self._alike(gold, column)]:
            either = _either([self._heading(column) for column in [gold, *others]])
            problem = f"in {self.sheet.name}, the gold labels may be {either}"
            raise UnclearTableError(problem, {"gold_column": self._heading(gold)})
        if options.threshold is None and self._look_alikes(gold, agreeing=0.6):
            raise self.no_predictions(gold, options)
        return LabelColumns(gold, [])

    def no_predictions(self, gold: str, options: ReadingOptions) -> InputError:
        """The refusal of a table in which only the gold column was found."""
        if headings.is_bare(self._heading(gold)) and not options.gold_column:
            earlier = [
                c for c in self._look_alikes(gold) if self._position(c) < self._position(gold)
            ]
            if earlier == self._look_alikes(gold):
                return self._missing(None, [gold], [])
        return self._missing(gold, [], [])

    def _missing(self, gold: str | None, predicted: list[str], given: list[str]) -> InputError:
        """Name the columns that could be what is missing, by the labels that they hold."""
        found = gold or next(iter(predicted), None) or self._with_a_look_alike()
        candidates = self._look_alikes(found) if found else []
        candidates = [column for column in candidates if column not in predicted]
        if gold:
            what = "the predictions"
        else:
            what = "the gold labels" if predicted else "the gold labels or the predictions"
        problem = f"no heading of {self.sheet.name} names {what}"
        if not (found and candidates):
            remedy = (
                "`label_column=`" if gold else "`gold_column=`, or their file with `gold_file=`"
            )
            return InputError(f"{problem}; {self._has()}. Name the column with {remedy}")
        names = [self._heading(column) for column in candidates]
        advice: Advice = {"label_column": names[:1]} if gold else {"gold_column": names[0]}
        if predicted and not given:
            advice["label_column"] = [self._heading(column) for column in predicted]
        elif not (gold or predicted):
            advice = {"gold_column": self._heading(found), "label_column": names}
        if any(
            heading in self._spellings(key(heading)) for heading in [*names, self._heading(found)]
        ):
            return InputError(f"{problem}; its first row seems to be a story, so add a header")
        hold = "holds" if len(names) == 1 else "hold"
        alike = f"{', '.join(names[:20])} {hold} the same labels as {self._heading(found)}"
        return UnclearTableError(f"{problem}; {alike}", advice)

    def _with_a_look_alike(self) -> str | None:
        return next((column for column in self.free if self._look_alikes(column)), None)

    def _look_alikes(self, column: str, agreeing: float = 0) -> list[str]:
        """The columns that hold the same labels as this one. Those that agree most come first."""
        agreement: Counter[str] = Counter()
        labels = self._labels(column)
        for other in self.free:
            shared = labels & self._labels(other)
            if other != column and 2 * len(shared) > len(self._labels(other)):
                agreement[other] = sum(map(eq, self.sheet.cells(column), self.sheet.cells(other)))
        least = agreeing * len(self.sheet.lines)
        return [other for other, rows in agreement.most_common() if rows >= least]

    def _has(self) -> str:
        return f"it has {', '.join(self.sheet.headings.values())[:300]}"


def _coded(spelling: str) -> str:
    """A label's key, with the tools' own codes for a class undone: `LABEL_1` and `True` are 1."""
    label = label_key(spelling)
    return _AS_NUMBERS.get(label, label.removeprefix("label_"))


def _either(names: list[str]) -> str:
    return " or ".join(names[:20])
