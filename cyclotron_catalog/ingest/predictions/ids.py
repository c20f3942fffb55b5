"""The stories' ids: which column holds them, and whether several models are stacked on them."""

from collections import defaultdict

from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings
from cyclotron_catalog.ingest.predictions.options import ReadingOptions, UnclearTableError
from cyclotron_catalog.ingest.tabular import Sheet, key

MAX_MODELS = 100


def id_column(sheet: Sheet, options: ReadingOptions, taken: set[str]) -> str | None:
    """The column of ids. None where the rows are to be numbered."""
    if options.number_rows:
        return None
    if options.id_column:
        column = key(options.id_column)
        if not is_unique(sheet, column):
            _require_one_model(sheet, column, taken)
            raise sheet.id_fault(column) or InputError(f"the ids of {sheet.name} repeat")
        return column
    ranks = {column: headings.id_rank(sheet.headings[column]) for column in sheet.columns()}
    candidates = [column for column in ranks if ranks[column] and column not in taken]
    for column in sorted(candidates, key=lambda column: -ranks[column]):
        if is_unique(sheet, column):
            if ranks[column] == headings.AN_INDEX and _counts_rows(sheet, column):
                break
            return column
        if ranks[column] == headings.JUST_ID:
            _require_one_model(sheet, column, taken)
            _require_no_stray_rows(sheet, column)
    for column in candidates:
        if ranks[column] != headings.JUST_ID and not is_unique(sheet, column):
            _require_one_model(sheet, column, taken)
    return None


def require_unstacked(sheet: Sheet, gold: str, taken: set[str]) -> None:
    """Refuse numbered rows in which several named models answer the same run of gold labels."""
    for column in _model_columns(sheet, taken):
        if not headings.MODEL.isdisjoint(headings.words(sheet.headings[column])):
            golds_of = defaultdict(list)
            for model, label in zip(sheet.cells(column), sheet.cells(gold), strict=True):
                golds_of[model].append(label)
            first, *others = golds_of.values()
            if len(first) > 1 and all(golds == first for golds in others):
                raise _stacked(sheet, column, "the gold labels repeat")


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


def _model_columns(sheet: Sheet, taken: set[str]) -> list[str]:
    """The columns that could name each row's model. Those whose heading says so come first."""
    free = [column for column in sheet.columns() if column not in taken]
    found = [column for column in free if 1 < len(set(sheet.cells(column))) <= MAX_MODELS]
    return sorted(found, key=lambda c: headings.MODEL.isdisjoint(headings.words(sheet.headings[c])))


def _require_one_model(sheet: Sheet, ids: str, taken: set[str]) -> None:
    """Refuse ids that come once for each value of another column, as with stacked models."""
    rows = len(sheet.lines)
    stories = len(set(sheet.cells(ids)))
    for column in _model_columns(sheet, taken | {ids}):
        pairs = set(zip(sheet.cells(ids), sheet.cells(column), strict=True))
        models = len({model for _, model in pairs})
        if len(pairs) == rows and stories > 1 and rows >= 0.8 * stories * models:
            raise _stacked(sheet, column, f"each {sheet.headings[ids]} repeats")


def _stacked(sheet: Sheet, column: str, sign: str) -> UnclearTableError:
    heading = sheet.headings[column]
    return UnclearTableError(
        f"in {sheet.name}, {sign} for each {heading}, so it seems to hold several models; "
        "to score all its rows as one, give `number_rows=True`",
        {"split_by": heading},
    )


def _require_no_stray_rows(sheet: Sheet, column: str) -> None:
    """Refuse ids of which only some repeat. An `id` that names a fold or a group is no fault."""
    cells = set(sheet.cells(column))
    if 2 * len(cells) >= len(sheet.lines) and (fault := sheet.id_fault(column)):
        raise UnclearTableError(
            f"{fault}; mend the file, or score each row as a story of its own",
            {"number_rows": True},
        )
