"""One spelling for each label, in files where people and tools wrote several."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from cyclotron_catalog.errors import InputError


def label_key(spelling: str) -> str:
    """pandas writes 1 as 1.0 in a column with blanks, and a spreadsheet changes letter case."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", spelling).casefold()


def spellings(trusted: Iterable[str], others: Iterable[str] = ()) -> dict[str, str]:
    """Each spelling with the label that it stands for: its commonest spelling among the `trusted`, if it has one."""
    counts, groups = Counter(trusted), defaultdict(list)
    for spelling in {*counts, *others}:
        groups[label_key(spelling)].append(spelling)
    chosen: dict[str, str] = {}
    for folded, group in groups.items():
        if len(folded) == 1 and folded.isalpha() and sum(spelling in counts for spelling in group) > 1:
            raise InputError(
                f"the labels {' and '.join(sorted(group))} may be one label or two; "
                "spell them alike if they are one, and with more than their case to tell them apart if they are two"
            )
        label = max(group, key=lambda spelling: (counts[spelling], spelling == folded, spelling))
        chosen |= dict.fromkeys(group, label if label.casefold() == folded else folded)
    return chosen
