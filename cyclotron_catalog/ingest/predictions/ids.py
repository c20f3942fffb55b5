"""The stories' ids: which column holds them, stacked models, and gold labels joined by them."""

from collections import defaultdict
from collections.abc import Callable

from cyclotron_catalog.domain.labels import id_key
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings
from cyclotron_catalog.ingest.predictions.options import ReadingOptions, UnclearTableError
from cyclotron_catalog.ingest.tabular import Sheet, key, require_columns

MAX_MODELS = 100

_JUST_ID = 4


def id_column(sheet: Sheet, options: ReadingOptions, taken: set[str]) -> str | None:
    """The column of ids. None where the rows are to be numbered."""
    if options.number_rows:
        return None
    if options.id_column:
        column = key(options.id_column)
        if not _is_unique(sheet, column):
            _require_one_model(sheet, column, taken)
            raise sheet.id_fault(column) or InputError(f"the ids of {sheet.name} repeat")
        return column
    ranks = {column: headings.id_rank(sheet.headings[column]) for column in sheet.columns()}
    candidates = [column for column in ranks if ranks[column] and column not in taken]
    for column in sorted(candidates, key=lambda column: -ranks[column]):
        if _is_unique(sheet, column):
            if ranks[column] == 1 and _counts_rows(sheet, column):
                break
            return column
        if ranks[column] == _JUST_ID:
            _require_one_model(sheet, column, taken)
            _require_no_stray_rows(sheet, column)
    for column in candidates:
        if ranks[column] != _JUST_ID and not _is_unique(sheet, column):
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


def _is_unique(sheet: Sheet, column: str) -> bool:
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


def join_gold(
    sheet: Sheet, golds: Sheet, options: ReadingOptions, warn: Callable[[str], None]
) -> tuple[str, str | None, str]:
    """Add the columns of the gold file to the predictions' sheet, row by row.

    Returns the keys of the gold column, of the ids, and of what the gold file calls its labels.
    """
    ours, its = _shared_ids(sheet, golds, options)
    gold = _gold_column(golds, its, options)
    rows = _matched_rows(sheet, ours, golds, its, warn)
    gold_key = ""
    for column in golds.columns():
        if column == gold or (column != its and column not in sheet.headings):
            cells = list(golds.cells(column))
            joined = ["" if row is None else cells[row] for row in rows]
            heading = golds.headings[column]
            if column == gold:
                gold_key = sheet.put(f"{heading} in the gold file", joined)
            elif not headings.has_part(heading):
                sheet.put(heading, joined)
    return gold_key, ours, gold


def _shared_ids(
    sheet: Sheet, golds: Sheet, options: ReadingOptions
) -> tuple[str | None, str | None]:
    if options.number_rows:
        return None, None
    ours = id_column(sheet, options, set())
    its = ours if ours in golds.headings else id_column(golds, ReadingOptions(), set())
    first = sheet.columns()[0]
    if not ours and first == golds.columns()[0] and _is_unique(sheet, first):
        return first, first
    if not (ours and its):
        raise UnclearTableError(
            f"{(golds if ours else sheet).name} has no column of ids to join the gold labels by; "
            "name it with `id_column=`, or take the rows of both files to be in the same order",
            {"number_rows": True},
        )
    return ours, its


def _gold_column(golds: Sheet, ids: str | None, options: ReadingOptions) -> str:
    if options.gold_column:
        require_columns(golds, [options.gold_column])
        return key(options.gold_column)
    free = [column for column in golds.columns() if column != ids]
    # Kaggle's solutions say in `Usage` which leaderboard a row is for.
    free = [column for column in free if column != "usage"]
    ranks = {column: headings.gold_rank(golds.headings[column]) for column in free}
    best = [column for column in free if ranks[column] == max(ranks.values())]
    if not best:
        raise InputError(f"{golds.name} has no column of gold labels")
    if len(best) > 1:
        names = sorted(best, key=lambda column: len(set(golds.cells(column))))
        names = [golds.headings[column] for column in names]
        problem = f"in {golds.name}, the gold labels may be {' or '.join(names[:20])}"
        raise UnclearTableError(problem, {"gold_column": names[0]})
    return best[0]


def _matched_rows(
    sheet: Sheet, ours: str | None, golds: Sheet, its: str | None, warn: Callable[[str], None]
) -> list[int | None]:
    """The row of the gold file for each row of the predictions."""
    if not (ours and its):
        if len(sheet.lines) != len(golds.lines):
            raise InputError(
                f"{sheet.name} has {len(sheet.lines):,} rows and {golds.name} has "
                f"{len(golds.lines):,}, so they cannot be joined by their order"
            )
        return list(range(len(sheet.lines)))
    if fault := golds.id_fault(its):
        raise fault
    exact = {cell: row for row, cell in enumerate(golds.cells(its))}
    row_of = {id_key(cell): row for cell, row in exact.items()} | exact
    rows = [row_of.get(cell, row_of.get(id_key(cell))) for cell in sheet.cells(ours)]
    unmatched = rows.count(None)
    if unmatched == len(rows):
        raise InputError(
            f"{sheet.name} and {golds.name} share no id: they open with "
            f"{next(sheet.cells(ours))!r:.60} and {next(golds.cells(its))!r:.60}"
        )
    if unmatched:
        warn(f"{unmatched:,} of the predictions have no row in {golds.name}, and are not scored")
    if unanswered := len(exact) - len(rows) + unmatched:
        warn(f"{unanswered:,} of the rows of {golds.name} have no prediction, and are left out")
    return rows
