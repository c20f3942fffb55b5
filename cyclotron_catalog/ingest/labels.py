"""One spelling for each label, in files where people and tools wrote several."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from cyclotron_catalog.errors import InputError

MISSING_MARKS = frozenset(["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"])
"""How R, pandas, spreadsheets and databases write a missing value."""


def label_key(spelling: str) -> str:
    return _tidied(spelling).casefold()


def _tidied(spelling: str) -> str:
    """pandas writes 1 as 1.0 in a column with blanks, each tool has its own TRUE, and a model may add a full stop."""
    label = re.sub(r"^(-?\d+)[.,]0+$", r"\1", unicodedata.normalize("NFKC", spelling))
    label = re.sub(r"^([^.]+)\.$", r"\1", label)
    return label.lower() if label.lower() in ("true", "false") else label


def spellings(trusted: Iterable[str], others: Iterable[str] = ()) -> dict[str, str]:
    """Each spelling with the label that it stands for: its commonest spelling among the `trusted`, if it has one."""
    counts, groups = Counter(trusted), defaultdict(list)
    for spelling in {*counts, *others}:
        groups[label_key(spelling)].append(spelling)
    chosen: dict[str, str] = {}
    for folded, group in groups.items():
        if (
            len(folded) == 1
            and folded.isalpha()
            and len({_tidied(s) for s in group if s in counts}) > 1
        ):
            raise InputError(
                f"the labels {' and '.join(sorted(group))} may be one label or two; "
                "spell them alike if they are one, and with more than their case to tell them apart if they are two"
            )
        label = max(group, key=lambda spelling: (counts[spelling], spelling == folded, spelling))
        chosen |= dict.fromkeys(group, _tidied(label))
    return chosen
