"""Choosing the columns of gold labels and of predictions, by their headings and what they hold."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings
from cyclotron_catalog.ingest.predictions.contents import ColumnContents
from cyclotron_catalog.ingest.predictions.headings import STRONG, WEAK
from cyclotron_catalog.ingest.predictions.numbers import holds_lists
from cyclotron_catalog.ingest.predictions.options import (
    Advice,
    MissingColumnError,
    UnclearTableError,
)
from cyclotron_catalog.ingest.tabular import key, require_columns

_MOST_NAMES = 20


class LabelColumns(NamedTuple):
    """The keys of the columns that hold labels."""

    gold: str
    answers: list[str]
    """One for each model, and none where the table has only scores."""


class _Pairing(NamedTuple):
    gold: str
    answer: str


class ColumnChooser:
    """Gives the columns of one sheet their parts, or refuses with the candidates."""

    def __init__(self, contents: ColumnContents) -> None:
        self.contents = contents
        self.sheet = contents.sheet
        self.heading = contents.sheet.headings

    def choose(self, gold: str | None, names: list[str], submitted: str | None) -> LabelColumns:
        """Find whichever of the `gold` column and the predictions' `names` is not given.

        `submitted` is a column that answers a gold file, whatever its heading.
        """
        given = self._matching(names, gold)
        if gold in given:
            heading = self.heading[gold]
            raise InputError(f"the gold labels and the predictions cannot both be {heading!r}")
        free = [column for column in self.contents.free if column not in given]
        golds = {column: headings.gold_rank(self.heading[column]) for column in free}
        answers = {column: headings.answer_rank(self.heading[column]) for column in free}
        if submitted:
            answers[submitted] = STRONG
        if gold:
            golds = {gold: STRONG}
        if given:
            answers = {given[0]: STRONG}

        pairs = self._pairs_that_share(golds, answers)
        if not pairs:
            named = self._named_golds(golds)
            predicted = [column for column in answers if answers[column] == STRONG]
            if not named:
                raise self._no_gold(given or predicted, is_given=bool(given))
            pairs = self._pairs_by_name(named, predicted, is_given=bool(given))
            if not pairs:
                return LabelColumns(self._only_gold(named), [])
        if given:
            # The user chose among the predictions, so a bare `label` is another model's.
            pairs = [pair for pair in pairs if self._is_surely_gold(pair.gold)] or pairs
        if len(pairs) > 1:
            raise self._rivals(pairs)
        if not gold and (better := self._better_gold(pairs[0], given)):
            raise self._rivals([pairs[0]._replace(gold=better), pairs[0]])
        return LabelColumns(pairs[0].gold, given or [pairs[0].answer])

    def _better_gold(self, pair: _Pairing, given: list[str]) -> str | None:
        """A column with the predictions' labels, where the one that is named gold is suspect.

        A `Target` may be what a `Stance` is about, and `mood_gold` may check a few rows of `mood`.
        """
        contents = self.contents
        shares_none = not contents.share(*pair)
        is_sparse = 2 * contents.counts(pair.gold).total() < len(self.sheet.lines)
        if not (shares_none or is_sparse):
            return None
        for column in contents.look_alikes(pair.answer):
            heading = self.heading[column]
            if column in (pair.gold, *given) or headings.answer_rank(heading) == STRONG:
                continue
            if shares_none and len(contents.labels(column)) != len(contents.labels(pair.gold)):
                return column
            if is_sparse and headings.words(heading) == headings.own_words(self.heading[pair.gold]):
                return column
        return None

    def _matching(self, names: list[str], gold: str | None) -> list[str]:
        """The columns with these names. A pattern takes scores only if it matches no labels."""
        found = []
        for name in names:
            if key(name) in self.heading or not re.search(r"[*?\[]", name):
                require_columns(self.sheet, [name])
                found.append(key(name))
                continue
            matches = [
                column
                for column in self.contents.free
                if fnmatchcase(column, key(name)) and not self._has_another_part(column, gold)
            ]
            if not matches:
                raise InputError(f"no column of {self.sheet.name} matches {name!r}; {self._has()}")
            labels = [c for c in matches if not headings.says_numbers(headings.words(c))]
            found += labels or matches
        return list(dict.fromkeys(found))

    def _has_another_part(self, column: str, gold: str | None) -> bool:
        is_gold = column == gold if gold else self._says_gold(column)
        return is_gold or headings.id_rank(self.heading[column]) > 0

    def _says_gold(self, column: str) -> bool:
        return headings.gold_rank(self.heading[column]) == STRONG and not self._is_bare(column)

    def _is_surely_gold(self, column: str) -> bool:
        return not headings.SURELY_GOLD.isdisjoint(headings.words(self.heading[column]))

    def _is_bare(self, column: str) -> bool:
        return headings.is_bare(self.heading[column])

    def _pairs_that_share(self, golds: dict[str, int], answers: dict[str, int]) -> list[_Pairing]:
        """The best-named pairs that have labels in common. Pairs that say the same count once."""
        ranks = {}
        for answer, answer_rank in answers.items():
            for gold, gold_rank in golds.items():
                pair = _Pairing(gold, answer)
                rank = self._rank(pair, gold_rank, answer_rank)
                if rank and self.contents.share(*pair):
                    ranks[pair] = rank
        pairs = [pair for pair in ranks if not self.contents.holds_scores(pair.answer, pair.gold)]
        if len(pairs) < 2:
            return pairs
        highest = max(ranks[pair] for pair in pairs)
        best = [pair for pair in pairs if ranks[pair] == highest and not self._is_a_copy(pair)]
        distinct: list[_Pairing] = []
        for pair in sorted(best or pairs, key=self._preference):
            if not any(self._say_the_same(pair, other) for other in distinct):
                distinct.append(pair)
        return distinct

    def _rank(self, pair: _Pairing, gold_rank: int, answer_rank: int) -> int:
        """`species` is the gold of `predicted_species`, and the prediction of `true_species`."""
        if pair.gold == pair.answer or not (gold_rank or answer_rank):
            return 0
        gold = self.heading[pair.gold]
        answer = self.heading[pair.answer]
        if headings.words(gold) == headings.own_words(answer):
            gold_rank = gold_rank or WEAK
        if headings.words(answer) == headings.own_words(gold):
            answer_rank = answer_rank or WEAK
        return gold_rank * answer_rank

    def _is_a_copy(self, pair: _Pairing) -> bool:
        """A bare `label` that repeats another column is a copy of it, and no perfect model."""
        return any(map(self._is_bare, pair)) and self.contents.alike(*pair)

    def _say_the_same(self, one: _Pairing, other: _Pairing) -> bool:
        """Two models that happen to agree on every row are still two."""
        names = {headings.own_words(self.heading[pair.answer]) for pair in (one, other)}
        if len(names) > 1 and self.contents.share(one.answer, other.answer):
            return False
        return all(map(self.contents.alike, one, other))

    def _preference(self, pair: _Pairing) -> tuple[bool, bool, int, bool]:
        """Columns with most labels in common come first, and names before numbers.

        Next come headings that say whose labels they hold, and then gold that stands first.
        """
        golds = self.contents.labels(pair.gold)
        shares_few = 2 * len(golds & self.contents.labels(pair.answer)) < len(golds)
        is_numbered = all(label.isdecimal() for label in golds)
        bare = sum(map(self._is_bare, pair))
        return shares_few, is_numbered, bare, self._stands_before(pair.answer, pair.gold)

    def _stands_before(self, one: str, other: str) -> bool:
        order = list(self.heading)
        return order.index(one) < order.index(other)

    def _named_golds(self, golds: dict[str, int]) -> list[str]:
        """The columns whose headings best say that they hold the gold labels."""
        named = [column for column in golds if golds[column]]
        strong = [column for column in named if golds[column] == STRONG]
        plain = [column for column in strong if not headings.own_words(self.heading[column])]
        best = [column for column in plain if self._says_gold(column)] or plain or strong or named
        return [column for column in best if not holds_lists(self.sheet, column)] or best

    def _pairs_by_name(
        self, golds: list[str], answers: list[str], *, is_given: bool
    ) -> list[_Pairing]:
        """The pairs that headings name, although they share no label."""
        pairs = [_Pairing(gold, answer) for gold in golds for answer in answers if gold != answer]
        if is_given:
            return pairs
        return [
            pair
            for pair in pairs
            if not self.contents.holds_scores(pair.answer, pair.gold)
            and not (pair.answer in golds and self._is_a_copy(pair))
        ]

    def _only_gold(self, golds: list[str]) -> str:
        first = golds[0]
        if others := [column for column in golds if not self.contents.alike(first, column)]:
            problem = (
                f"in {self.sheet.name}, the gold labels may be {self._either([first, *others])}"
            )
            raise UnclearTableError(problem, {"gold_column": self.heading[first]})
        return first

    def _rivals(self, pairs: list[_Pairing]) -> UnclearTableError:
        golds = list(dict.fromkeys(pair.gold for pair in pairs))
        answers = list(dict.fromkeys(pair.answer for pair in pairs))
        advice: Advice = {}
        doubts = []
        if len(golds) > 1:
            doubts.append(f"the gold labels may be {self._either(golds)}")
            advice["gold_column"] = self.heading[golds[0]]
        if len(answers) > 1:
            doubts.append(f"the predictions may be {self._either(answers)}")
            advice["label_column"] = [self.heading[p.answer] for p in pairs if p.gold == golds[0]]
        return UnclearTableError(f"in {self.sheet.name}, {', and '.join(doubts)}", advice)

    def one_is_missing(self, found: str, *, may_be_answers: bool) -> InputError:
        """The refusal of a table with one column of labels. Predictions usually stand later."""
        candidates = self.contents.look_alikes(found)
        if may_be_answers and all(self._stands_before(other, found) for other in candidates):
            return self._no_gold([found], is_given=False)
        if not candidates:
            return self._missing("the predictions", {"label_column": ["COLUMN"]})
        advice: Advice = {"label_column": [self.heading[candidates[0]]]}
        return self._with_candidates("the predictions", found, candidates, advice)

    def _no_gold(self, answers: list[str], *, is_given: bool) -> InputError:
        if not answers:
            return self._neither()
        answers = [c for c in answers if not self.contents.has_fractions(c)] or answers
        candidates = [c for c in self.contents.look_alikes(answers[0]) if c not in answers]
        if not candidates:
            what = "the gold labels, which `gold_column=` or `gold_file=` can give"
            others = set(self.contents.free).difference(answers)
            if any(not headings.has_part(self.heading[column]) for column in others):
                return self._missing(what, {"gold_column": "COLUMN"})
            return self._missing(what, {"gold_file": "FILE"})
        advice: Advice = {"gold_column": self.heading[candidates[0]]}
        if not is_given:
            advice["label_column"] = [self.heading[column] for column in answers]
        return self._with_candidates("the gold labels", answers[0], candidates, advice)

    def _neither(self) -> InputError:
        what = "the gold labels or the predictions"
        for gold in self.contents.free[:_MOST_NAMES]:
            if answers := self.contents.look_alikes(gold):
                advice: Advice = {
                    "gold_column": self.heading[gold],
                    "label_column": [self.heading[answers[0]]],
                }
                return self._with_candidates(what, gold, answers, advice)
        return self._missing(what, {"gold_column": "COLUMN", "label_column": ["COLUMN"]})

    def _missing(self, what: str, placeholders: Advice) -> InputError:
        problem = f"no heading of {self.sheet.name} names {what}; {self._has()}"
        return MissingColumnError(problem, placeholders)

    def _with_candidates(
        self, what: str, found: str, candidates: list[str], advice: Advice
    ) -> InputError:
        problem = f"no heading of {self.sheet.name} names {what}"
        if any(self.heading[c] in self.contents.spellings(c) for c in [found, *candidates]):
            return InputError(f"{problem}; its first row seems to be a story, so add a header")
        alike = f"the labels of {self.heading[found]} are also in {self._either(candidates, 'and')}"
        return UnclearTableError(f"{problem}; {alike}", advice)

    def _either(self, columns: list[str], joint: str = "or") -> str:
        *others, last = (self.heading[column] for column in columns[:_MOST_NAMES])
        return f"{', '.join(others)} {joint} {last}" if others else last

    def _has(self) -> str:
        return f"it has {', '.join(self.heading.values()):.300}"
