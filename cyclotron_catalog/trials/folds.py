"""Splitting the verdicts so that no engine is scored on a text that it learned from."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

FOLDS = 5


def assign(
    verdicts: Mapping[str, str | None], readings: Sequence[Sequence[str]], seed: int
) -> dict[str, int]:
    """Each story's fold. A reading is a text for each story; stories that share one in any reading stay together."""
    leader = {story: story for story in verdicts}

    def find(story: str) -> str:
        while leader[story] != story:
            leader[story] = leader[leader[story]]
            story = leader[story]
        return story

    for texts in readings:
        first_with: dict[str, str] = {}
        for story, written in zip(verdicts, texts, strict=True):
            if text := " ".join(written.casefold().split()):
                leader[find(story)] = find(first_with.setdefault(text, story))
    groups = defaultdict(list)
    for story in sorted(verdicts):
        groups[find(story)].append(story)
    dealt = list(groups.values())
    random.Random(seed).shuffle(dealt)
    dealt.sort(key=lambda group: verdicts[group[0]] or "")  # so that each label is dealt evenly
    return {story: position % FOLDS for position, group in enumerate(dealt) for story in group}
