"""Splitting the verdicts so that no engine is scored on a near copy of a text that it learned."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from cyclotron_catalog.trials.near_copies import WordSet, are_near, near_pairs, word_set

FOLDS = 5
_LONGEST_CHAIN = 25


def assign(
    verdicts: Mapping[str, str | None], readings: Sequence[Sequence[str]], seed: int
) -> dict[str, int]:
    """Give each story a fold, dealing each label evenly.

    A reading is a text for each story. Stories that are near copies in any reading stay together.
    """
    groups = _Groups(verdicts)
    for texts in readings:
        for story, copy in _copies(dict(zip(verdicts, texts, strict=True))):
            groups.join(story, copy)
    members = defaultdict(list)
    for story in sorted(verdicts):
        members[groups.leader(story)].append(story)
    dealt = list(members.values())
    random.Random(seed).shuffle(dealt)
    dealt.sort(key=lambda group: verdicts[group[0]] or "")
    return {story: position % FOLDS for position, group in enumerate(dealt) for story in group}


class _Groups:
    """Stories in groups that can be joined. The leader of the larger group leads the two."""

    def __init__(self, stories: Iterable[str]) -> None:
        self._follows = {story: story for story in stories}
        self.sizes = dict.fromkeys(self._follows, 1)

    def leader(self, story: str) -> str:
        while self._follows[story] != story:
            story = self._follows[story]
        return story

    def join(self, a: str, b: str) -> None:
        smaller, larger = sorted([self.leader(a), self.leader(b)], key=self.sizes.__getitem__)
        if smaller != larger:
            self._follows[smaller] = larger
            self.sizes[larger] += self.sizes[smaller]


def _copies(texts: Mapping[str, str]) -> list[tuple[str, str]]:
    """Pair each story that has a text with the one that stands for all its copies."""
    words = {story: word_set(texts[story]) for story in sorted(texts) if texts[story].strip()}
    first_with: dict[WordSet, str] = {}
    for story, own in words.items():
        first_with.setdefault(own, story)
    distinct = list(first_with.values())
    groups = _Groups(distinct)
    for a, b in near_pairs(list(first_with)):
        one = groups.leader(distinct[a])
        other = groups.leader(distinct[b])
        if one == other:
            continue
        # Among texts of one pattern, copies of copies would link everything into one fold.
        is_short = groups.sizes[one] + groups.sizes[other] <= _LONGEST_CHAIN
        if is_short or are_near(words[one], words[other]):
            groups.join(one, other)
    return [(story, groups.leader(first_with[own])) for story, own in words.items()]
