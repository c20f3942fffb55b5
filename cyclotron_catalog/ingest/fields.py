"""Which other columns of a corpus or a table of predictions are kept, as fields to slice by."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from cyclotron_catalog.domain.paths import holds_path

MAX_VALUES = 100

_BATCH = 2000
_SHORTEST_PROSE = 7
"""In words. A category is named in fewer."""
_LONGEST_VALUE = 100
_PRIVATE_HEADING = re.compile(
    r"(^|[\W_])(text|body|sentence|message|comment|note|rationale|reasoning|explanation"
    r"|justification|e?mail|phone|address|password|secret|api.?key|licen[cs]e)s?$"
)
_EMAIL_ADDRESS = re.compile(r"[^\s@]@[\w-]+\.\w")


def can_slice(heading: str, cells: Iterable[str], golds: Iterable[str | None]) -> bool:
    """Whether a column is kept by default. `golds` has each row's label, and a blank cell is "".

    It has at most 100 values, each used twice on average. It holds no prose, addresses or paths,
    and tells rows apart in some other way than their labels do. The cells are read once, and no
    further than the batch in which they pass 100 values.
    """
    if _PRIVATE_HEADING.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", heading).strip().lower()):
        return False
    rows = zip(cells, golds, strict=True)
    pairs: Counter[tuple[str, str | None]] = Counter()
    values: set[str] = set()
    while batch := Counter(islice(rows, _BATCH)):
        pairs.update(batch)
        values.update(cell for cell, _ in batch if cell)
        if len(values) > MAX_VALUES:
            return False
    filled = sum(count for (cell, _), count in pairs.items() if cell)
    if not values or filled < 2 * len(values):
        return False
    is_constant = len(values) == 1 and filled == pairs.total()
    return not (is_constant or _repeats_the_label(pairs) or _are_private(values))


def _repeats_the_label(pairs: Iterable[tuple[str, str | None]]) -> bool:
    """Whether each label has one value of its own, as `is_spam` has beside `spam` and `ham`."""
    labelled = [(cell, gold) for cell, gold in pairs if gold is not None]
    cells = {cell for cell, _ in labelled}
    golds = {gold for _, gold in labelled}
    return 1 < len(labelled) == len(cells) == len(golds)


def _are_private(values: set[str]) -> bool:
    if any(len(value) > _LONGEST_VALUE for value in values):
        return True
    if any(_EMAIL_ADDRESS.search(value) or holds_path(value) for value in values):
        return True
    return sum(len(value.split()) for value in values) >= _SHORTEST_PROSE * len(values)
