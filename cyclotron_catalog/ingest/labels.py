"""One spelling for each label, in files where people and tools wrote several."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from cyclotron_catalog.domain.labels import doubtful, label_key, tidied
from cyclotron_catalog.errors import InputError

MISSING_MARKS = frozenset(
    ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "-100", "?", "-"]
)
"""How R, pandas, PyTorch, Weka, spreadsheets and databases write a missing value."""


class DoubtfulLabelsError(InputError):
    """Some spellings may be one label or two."""


def spellings(
    trusted: Iterable[str], others: Iterable[str] = (), exact: bool = False
) -> dict[str, str]:
    """Map each spelling to its label, which is its commonest spelling among the `trusted`.

    Trusted spellings that may be different labels are refused. With `exact`, each is its own.
    """
    counts = Counter(trusted)
    if exact:
        return {spelling: spelling for spelling in [*counts, *others]}
    groups = defaultdict(list)
    for spelling in {*counts, *others}:
        groups[label_key(spelling)].append(spelling)
    chosen: dict[str, str] = {}
    for folded, group in sorted(groups.items()):
        rivals = sorted(spelling for spelling in group if spelling in counts)
        if doubtful(rivals):
            raise DoubtfulLabelsError(
                f"the labels {' and '.join(rivals)} may be one label or two; spell them alike if "
                "they are one, or keep them apart with `exact_labels=True`"
            )
        label = max(group, key=lambda spelling: (counts[spelling], spelling == folded, spelling))
        chosen |= dict.fromkeys(group, tidied(label))
    return chosen


def joined(trusted: Iterable[str], label_of: dict[str, str]) -> list[str]:
    """Words for each label that the `trusted` spell in several ways: `Yes and yes as yes`."""
    groups = defaultdict(list)
    for spelling in sorted(set(trusted)):
        groups[label_of[spelling]].append(spelling)
    return [f"{' and '.join(group)} as {label}" for label, group in groups.items() if group[1:]]
