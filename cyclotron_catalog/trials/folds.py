"""Splitting the verdicts so that no engine is scored on a text that it learned from."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

FOLDS = 5


def assign(verdicts: Mapping[str, str | None], readers: Sequence[Callable[[str], str]], seed: int) -> dict[str, int]:
    """Each story's fold. Stories that any of the `readers` sees as one text stay together, and labels spread evenly."""
    leader = {story: story for story in verdicts}

    def find(story: str) -> str:
        while leader[story] != story:
            leader[story] = leader[leader[story]]
            story = leader[story]
        return story

    for read in readers:
        first_with: dict[str, str] = {}
        for story in verdicts:
            if text := " ".join(read(story).casefold().split()):
                leader[find(story)] = find(first_with.setdefault(text, story))
    groups = defaultdict(list)
    for story in sorted(verdicts):
        groups[find(story)].append(story)
    dealt = list(groups.values())
    random.Random(seed).shuffle(dealt)
    dealt.sort(key=lambda group: verdicts[group[0]] or "")
    return {story: position % FOLDS for position, group in enumerate(dealt) for story in group}
