"""Short labels for long names, which stay distinct: they drop only what all of them share."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

_LONGEST_KEPT_WHOLE = 24
_WORD = r"(?:\([^()]*\)|[^-_/, ])+[-_/, ]*|[-_/, ]+"  # what stands in brackets is not cut
_JOINTS = "-_/, "


class ShortNames(NamedTuple):
    """A label for each name, and the pattern that the labels fill."""

    labels: dict[str, str]
    pattern: str
    """Such as `topics-roberta-…-finetuned`. Empty if the names are kept whole."""

    def within(self, text: str) -> str:
        """The text with a label for each word that is a name. A name alone stays, to be linked."""
        if not self.pattern or text in self.labels:
            return text
        return re.sub(r"[\w-]+", lambda word: self.labels.get(word[0], word[0]), text)


def short_names(names: Sequence[str]) -> ShortNames:
    """Drop the words with which all the names begin and end, if any name is long."""
    whole = ShortNames({name: name for name in names}, "")
    if len(names) < 2 or not all(names) or max(map(len, names)) <= _LONGEST_KEPT_WHOLE:
        return whole
    worded = [re.findall(_WORD, name) for name in names]
    spare = min(map(len, worded)) - 1
    head = min(_shared_start(worded), spare)
    tail = min(_shared_start([words[::-1] for words in worded]), spare - head)
    if head and any(words[head][0].isdigit() for words in worded):
        head -= 1  # `seed-1` says more than `1`
    labels = ["".join(words[head : len(words) - tail]).rstrip(_JOINTS) for words in worded]
    if head + tail == 0 or len(set(labels)) < len(names) or not all(labels):
        return whole
    before = "".join(worded[0][:head])
    after = names[0][len(before) + len(labels[0]) :]
    return ShortNames(dict(zip(names, labels, strict=True)), f"{before}\u2026{after}")


def _shared_start(worded: Sequence[Sequence[str]]) -> int:
    """How many of their first words all the names share."""
    columns = zip(*worded, strict=False)
    return len(list(takewhile(lambda words: len(set(words)) == 1, columns)))
