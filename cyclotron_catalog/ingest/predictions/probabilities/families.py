"""Families of columns, such as `prob_cat` and `prob_dog`, that hold a number for each label."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from cyclotron_catalog.domain.labels import tidied
from cyclotron_catalog.ingest.predictions import headings
from cyclotron_catalog.ingest.predictions.contents import AS_NUMBERS
from cyclotron_catalog.ingest.predictions.headings import AROUND_A_LABEL, Words
from cyclotron_catalog.ingest.predictions.labelling import Labelling
from cyclotron_catalog.ingest.tabular import Sheet


class Family(NamedTuple):
    """Columns whose headings differ only in the label that they name."""

    frame: Words
    """The words that the headings share."""
    columns: list[str]
    known: dict[str, str]
    """The columns that name a label of the table, each with that label."""
    unknown: dict[str, Words]
    """The other columns, each with the words that stand in a label's place."""

    @property
    def is_stated(self) -> bool:
        """Whether the headings say outright that these are probabilities, on some scale."""
        return not headings.STATING.isdisjoint(self.frame)

    @property
    def says_numbers(self) -> bool:
        """Whether the headings say more than the names of labels."""
        return not (headings.NUMBERS | headings.ANSWER | {"p"}).isdisjoint(self.frame)

    @property
    def is_plain(self) -> bool:
        """Whether the headings have no word of their own, as `raw_prob_a` has."""
        return AROUND_A_LABEL.issuperset(self.frame)

    def label_of(self, sheet: Sheet, column: str) -> str:
        """The label that a column names. One that no row has is spelled as in the heading."""
        if column in self.known:
            return self.known[column]
        core = self.unknown[column]
        pattern = r"[\W_]*".join(map(re.escape, core))
        written = re.findall(pattern, sheet.headings[column], re.IGNORECASE)
        return tidied(written[-1]) if written else "_".join(core)


def find_families(words_of: Mapping[str, Words], labelling: Labelling) -> list[Family]:
    """The families among these columns, the plainest first."""
    own = _by_words({label: label for label in labelling.labels})
    aliased = own | _by_words(labelling.aliases)
    other = _by_words(_other_names(labelling))
    any_name = other | aliased
    members: dict[tuple[Words, Words], dict[str, Words]] = defaultdict(dict)
    for column, words in words_of.items():
        start, end = _label_place(words, any_name)
        if start < end:
            members[words[:start], words[end:]][column] = words[start:end]

    families = []
    for (before, after), cores in members.items():
        if not headings.GOLD.isdisjoint(before + after):
            continue
        # The columns may use the gold column's names or the model's, and those may overlap.
        readings = [_named(cores, other | names) for names in (own, aliased)]
        known = max(readings, key=len)
        unknown = {column: core for column, core in cores.items() if column not in known}
        family = Family(before + after, list(cores), known, unknown)
        if known or (len(unknown) > 1 and family.says_numbers):
            families.append(family)
    return sorted(families, key=_plainness, reverse=True)


def _plainness(family: Family) -> tuple[bool, ...]:
    """Ranks `prob_a` above `logit_a`, that above `score_a`, and all above `raw_prob_a`."""
    says_probability = not headings.PROBABILITY.isdisjoint(family.frame)
    return family.is_plain, bool(family.known), says_probability, family.is_stated


def _other_names(labelling: Labelling) -> dict[str, str]:
    """`prob_1` may be the probability of `true`, or of `LABEL_1`."""
    names = {}
    for label in labelling.labels:
        if label in AS_NUMBERS and set(labelling.classes) <= AS_NUMBERS.keys():
            names[AS_NUMBERS[label]] = label
        elif numbered := re.fullmatch(r"(?:label|class)_(\d+)", label, re.IGNORECASE):
            names[numbered[1]] = label
    return names


def _by_words(label_of: Mapping[str, str]) -> dict[str, str]:
    """Each label by the words of its name, run together. Words that two labels share name none."""
    labels_of = defaultdict(set)
    for name, label in label_of.items():
        labels_of["".join(headings.words(name))].add(label)
    return {words: labels.pop() for words, labels in labels_of.items() if len(labels) == 1}


def _named(cores: Mapping[str, Words], names: Mapping[str, str]) -> dict[str, str]:
    known: dict[str, str] = {}
    taken = set()
    for column, core in cores.items():
        label = names.get("".join(core))
        if label is not None and label not in taken:
            known[column] = label
            taken.add(label)
    return known


def _label_place(words: Words, names: Mapping[str, str]) -> tuple[int, int]:
    """Where among a heading's words a label stands, or would stand. It may be nowhere."""
    around = [place for place, word in enumerate(words) if word in AROUND_A_LABEL]
    starts = [0, *(place + 1 for place in around)]
    ends = [len(words), *around]
    spans = [(start, end) for start in starts for end in ends if start < end]
    for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
        if "".join(words[start:end]) in names:
            return start, end
    if not around:
        return 0, 0
    end_of_run = next(place for place in range(around[0], len(words) + 1) if place not in around)
    if end_of_run < len(words):
        return end_of_run, len(words)
    return 0, around[0]
