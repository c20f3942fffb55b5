"""Gold labels that stand in a file of their own, as a competition's solution does."""

from collections.abc import Callable
from typing import NamedTuple

from cyclotron_catalog.domain.labels import id_key
from cyclotron_catalog.domain.reading_options import ReadingOptions
from cyclotron_catalog.errors import InputError
from cyclotron_catalog.ingest.predictions import headings
from cyclotron_catalog.ingest.predictions.ids import id_column, is_unique
from cyclotron_catalog.ingest.predictions.options import UnclearTableError
from cyclotron_catalog.ingest.tabular import Sheet, key, require_columns


class JoinedColumns(NamedTuple):
    """The keys of what a join tells of the predictions' sheet."""

    gold: str
    ids: str | None
    submitted: str | None
    """The column that seems to answer the gold file, where no heading says so."""
    described: list[str]
    """The gold file's other columns, which can only describe the stories."""


def join_gold(
    sheet: Sheet,
    golds: Sheet,
    taken: set[str],
    options: ReadingOptions,
    warn: Callable[[str], None],
) -> JoinedColumns:
    """Add the gold labels to the predictions' sheet, and the columns that describe the stories."""
    ours, its = _shared_ids(sheet, golds, options)
    gold = _gold_column(golds, its, options)
    rows = _matched_rows(sheet, ours, golds, its, warn)
    if ours and its:
        # Each becomes a row of the predictions that has only its id.
        unanswered = _unanswered(golds, gold, rows, options)
        ids = list(golds.cells(its))
        sheet.extend([sheet.lines[-1]] * len(unanswered), {ours: [ids[row] for row in unanswered]})
        rows += unanswered
    submitted = _submitted([c for c in sheet.columns() if c not in taken and c != ours], gold)

    def joined(column: str) -> list[str]:
        cells = list(golds.cells(column))
        return ["" if row is None else cells[row] for row in rows]

    described = []
    for column in golds.columns():
        heading = golds.headings[column]
        is_new = column not in (gold, its, *sheet.headings)
        if is_new and not headings.says_numbers(headings.words(heading)):
            described.append(sheet.put(heading, joined(column)))
    gold_key = sheet.put(f"{golds.headings[gold]} in the gold file", joined(gold))
    return JoinedColumns(gold_key, ours, submitted, described)


def _submitted(columns: list[str], gold: str) -> str | None:
    """The namesake of the gold column, or a submission's only column."""
    if any(headings.ANSWER.intersection(headings.words(column)) for column in columns):
        return None
    if gold in columns:
        return gold
    return columns[0] if len(columns) == 1 else None


def _shared_ids(
    sheet: Sheet, golds: Sheet, options: ReadingOptions
) -> tuple[str | None, str | None]:
    if options.get("number_rows"):
        return None, None
    ours = id_column(sheet, options)
    its = ours if ours in golds.headings else id_column(golds, ReadingOptions())
    first = golds.columns()[0]
    if not ours and sheet.columns()[:1] == [first] and is_unique(sheet, first):
        return first, first
    if not (ours and its):
        raise UnclearTableError(
            f"{(golds if ours else sheet).name} has no column of ids to join the gold labels by; "
            "name it with `id_column=`, or take the rows of both files to be in the same order",
            {"number_rows": True},
        )
    return ours, its


def _gold_column(golds: Sheet, ids: str | None, options: ReadingOptions) -> str:
    if named := options.get("gold_column"):
        require_columns(golds, [named])
        return key(named)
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
    return rows


def _unanswered(
    golds: Sheet, gold: str, rows: list[int | None], options: ReadingOptions
) -> list[int]:
    """The labelled rows of the gold file that have no prediction, and count as abstentions.

    A model may have skipped the hard ones, or they may be the stories that it was trained on.
    """
    unanswered = options.get("unanswered")
    if unanswered not in (None, "wrong", "skip"):
        raise InputError(f"`unanswered=` is wrong or skip, not {unanswered!r}")
    answered = set(rows)
    left = [row for row, cell in enumerate(golds.cells(gold)) if cell and row not in answered]
    if left and unanswered is None:
        raise UnclearTableError(
            f"there is no prediction for {len(left):,} of the {len(golds.lines):,} rows of "
            f"{golds.name}; `unanswered=wrong` counts them as wrong, and `unanswered=skip` leaves "
            "them out",
            {"unanswered": "wrong" if len(left) < len(rows) else "skip"},
        )
    return left if unanswered == "wrong" else []
