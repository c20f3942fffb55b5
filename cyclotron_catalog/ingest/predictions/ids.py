"""The stories' ids: which column holds them, and whether several models are stacked on them."""

from collections import Counter, defaultdict
from collections.abc import Collection

from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings
from cyclotron_catalog.ingest.predictions.options import Advice, UnclearTableError
from cyclotron_catalog.ingest.tabular import Sheet, key

MAX_MODELS = 100

_NEARLY_ALL = 0.8


def id_column(
    sheet: Sheet, options: ReadingOptions, gold: str | None = None, taken: Collection[str] = ()
) -> str | None:
    """The column of ids, which is none of those `taken`. None where the rows are numbered."""
    if options.get("number_rows"):
        return None
    free = [column for column in sheet.columns() if column not in taken]
    if named := options.get("id_column"):
        column = key(named)
        if fault := sheet.id_fault(column):
            _require_one_model(sheet, column, gold, free, options)
            raise fault
        return column
    found = _evident_ids(sheet, gold, free, options)
    if gold:
        _require_no_repeated_run(sheet, found, gold, free, options)
    return found


def _evident_ids(
    sheet: Sheet, gold: str | None, free: list[str], options: ReadingOptions
) -> str | None:
    """The unique column whose heading best names ids."""
    ranks = {column: headings.id_rank(sheet.headings[column]) for column in free}
    candidates = sorted(filter(ranks.get, free), key=lambda column: -ranks[column])
    for column in candidates:
        if not is_unique(sheet, column):
            _require_one_model(sheet, column, gold, free, options)
            if ranks[column] == headings.JUST_ID:
                _require_no_stray_rows(sheet, column)
        elif ranks[column] != headings.AN_INDEX or not _counts_rows(sheet, column):
            return column
    return None


def split(sheet: Sheet, by: str) -> dict[str, Sheet]:
    """A sheet for each model that a column names."""
    models = set(sheet.cells(by))
    if "" in models:
        raise sheet.error(sheet.first_line(by, [""]), f"the {sheet.headings[by]} column is blank")
    if len(models) > MAX_MODELS:
        raise InputError(
            f"{sheet.headings[by]} names {len(models):,} models, past the limit of {MAX_MODELS}"
        )
    return sheet.split(by)


def is_unique(sheet: Sheet, column: str) -> bool:
    """Whether each row has a value of its own in the column."""
    cells = set(sheet.cells(column))
    return len(cells) == len(sheet.lines) and "" not in cells


def _counts_rows(sheet: Sheet, column: str) -> bool:
    """Whether a column only numbers the rows, as pandas and R do, and so names no story."""
    start = 0 if next(sheet.cells(column)) == "0" else 1
    return all(cell == str(n) for n, cell in enumerate(sheet.cells(column), start))


def _says_model(sheet: Sheet, column: str) -> bool:
    return not headings.MODEL.isdisjoint(headings.words(sheet.headings[column]))


def _require_one_model(
    sheet: Sheet, ids: str, gold: str | None, free: list[str], options: ReadingOptions
) -> None:
    """Refuse stories that come once for each value of another column, as with stacked models.

    Ids that start again in each fold are other stories, which their gold labels show.
    """
    rows = len(sheet.lines)
    stories = len(set(sheet.cells(ids)))
    if stories == 1 or (gold and len(_pairs(sheet, ids, gold)) > stories):
        return
    for column in sorted(free, key=lambda column: not _says_model(sheet, column)):
        models = len(set(sheet.cells(column)))
        is_full = 1 < models <= MAX_MODELS and rows >= _NEARLY_ALL * stories * models
        if is_full and len(_pairs(sheet, ids, column)) == rows:
            raise _stacked(sheet, column, f"each {sheet.headings[ids]} repeats", options, {})


def _pairs(sheet: Sheet, one: str, other: str) -> set[tuple[str, str]]:
    return set(zip(sheet.cells(one), sheet.cells(other), strict=True))


def _require_no_repeated_run(
    sheet: Sheet, ids: str | None, gold: str, free: list[str], options: ReadingOptions
) -> None:
    """Refuse rows in which several named models answer the same gold labels.

    No id repeats here, so any `ids` name rows, and the models could not be paired by them.
    """
    for column in free:
        if not _says_model(sheet, column):
            continue
        golds_of = defaultdict(list)
        for model, label in zip(sheet.cells(column), sheet.cells(gold), strict=True):
            golds_of[model].append(label)
        longest, *others = sorted(golds_of.values(), key=len, reverse=True)
        if others and len(longest) > 1 and all(_repeats(golds, longest) for golds in others):
            also = _pairing(sheet, column, free) if ids else {}
            raise _stacked(sheet, column, "the gold labels repeat", options, also)


def _repeats(golds: list[str], longest: list[str]) -> bool:
    """Whether these are the same gold labels in any order, or in order with a few left out."""
    if len(golds) == len(longest):
        return Counter(golds) == Counter(longest)
    remaining = iter(longest)
    return len(golds) >= _NEARLY_ALL * len(longest) and all(gold in remaining for gold in golds)


def _pairing(sheet: Sheet, models: str, free: list[str]) -> Advice:
    """How to know a story in each model's rows: by an id that they share, or else by its place."""
    for column in free:
        may_be_ids = headings.id_rank(sheet.headings[column]) and not is_unique(sheet, column)
        if may_be_ids and len(_pairs(sheet, column, models)) == len(sheet.lines):
            return {"id_column": sheet.headings[column]}
    return {"number_rows": True}


def _stacked(
    sheet: Sheet, column: str, sign: str, options: ReadingOptions, also: Advice
) -> UnclearTableError:
    heading = sheet.headings[column]
    problem = f"in {sheet.name}, {sign} for each {heading}"
    if split_by := options.get("split_by"):
        return UnclearTableError(
            f"{problem}, within one {split_by}; split by a column that names both, or "
            f"score every {heading} together",
            {"number_rows": True},
        )
    return UnclearTableError(
        f"{problem}, so it seems to hold several models; to score all its rows as one, give only "
        "`number_rows=True`, or an `id_column=` that never repeats",
        {"split_by": heading} | also,
    )


def _require_no_stray_rows(sheet: Sheet, column: str) -> None:
    """Refuse ids of which only some repeat. An `id` that names a fold or a group is no fault."""
    cells = set(sheet.cells(column))
    if 2 * len(cells) >= len(sheet.lines) and (fault := sheet.id_fault(column)):
        raise UnclearTableError(
            f"{fault}; mend the file, or score each row as a story of its own",
            {"number_rows": True},
        )
