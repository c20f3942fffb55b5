"""One set of options for several tables, which may come from different tools.

An option that concerns none of the tables goes to them all, so that a mistyped name is refused.
"""

from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.ingest.predictions.options import Advice, listed, with_advice
from cyclotron_catalog.ingest.tabular import Sheet, key

_ONE_COLUMN = ["id_column", "gold_column", "split_by", "title_column", "confidence_column"]
_SEVERAL_COLUMNS = ["label_column", "keep_columns", "probability_columns"]
_CHANGING_PREDICTIONS = ["threshold", "relabel"]


def options_for_each(
    sheets: list[Sheet], options: ReadingOptions, reads: Callable[[Sheet, ReadingOptions], bool]
) -> list[ReadingOptions]:
    """Each sheet's own options. `reads` says whether some options read a sheet.

    A column's name is for the sheets that have it. An option that changes predictions is for the
    sheets that are refused without it, since it would spoil the others.
    """
    if len(sheets) == 1:
        return [options]
    each = [_with_own_columns(sheet, sheets, options) for sheet in sheets]
    for name in _CHANGING_PREDICTIONS:
        if options.get(name) in (None, (), [], {}):
            continue
        without = [with_advice(own, {name: None}) for own in each]
        are_read = list(map(reads, sheets, without))
        for place, is_read in enumerate(are_read):
            if is_read and not all(are_read):
                each[place] = without[place]
    return each


def _with_own_columns(sheet: Sheet, sheets: list[Sheet], options: ReadingOptions) -> ReadingOptions:
    def is_own(item: str) -> bool:
        return _has(sheet, item) or not any(_has(other, item) for other in sheets)

    given: Mapping[str, Any] = options
    own: Advice = {}
    for name in _SEVERAL_COLUMNS:
        own[name] = [item for item in listed(given.get(name)) if is_own(item)]
    for name in _ONE_COLUMN:
        column = given.get(name)
        is_the_gold_files = name == "gold_column" and options.get("gold_file") is not None
        if column and not is_the_gold_files and not is_own(column):
            own[name] = None
    return with_advice(options, own)


def _has(sheet: Sheet, item: str) -> bool:
    """Whether a sheet has the column of a heading, a pattern or a `COLUMN=LABEL`."""
    name = key(item)
    return any(
        f"{name}=".startswith(f"{column}=") or fnmatchcase(column, name)
        for column in sheet.headings
    )
