"""Results as a notebook or `print` shows them: the same words and tables as in a terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from cyclotron_catalog.index.adhoc import SHOWN_ROWS, Rows
from cyclotron_catalog.presentation.blocks import Block, wrapped
from cyclotron_catalog.presentation.collections import stories, story_table
from cyclotron_catalog.presentation.comparison import comparison
from cyclotron_catalog.presentation.formats import as_text, block_lines
from cyclotron_catalog.presentation.ledger import run_blocks
from cyclotron_catalog.presentation.listing import relation_table
from cyclotron_catalog.presentation.replicates import replicates
from cyclotron_catalog.presentation.statistics import statistics

if TYPE_CHECKING:
    from cyclotron_catalog.ingest.runs.adding import Sweep
    from cyclotron_catalog.trials.overview import StorySheet


def as_plain_text(result: object, *, details: bool = False) -> str:
    """The result as `print` shows it. Only that of `compare` or `stats` has `details`."""
    present = _PRESENTERS[type(result).__name__]
    blocks = present(result, details=True) if details else present(result)
    return "".join(block_lines("table", wrapped(blocks))).rstrip()


def as_markdown(result: object) -> str:
    """The result as a notebook shows it. Jupyter would read text between dollars as mathematics."""
    blocks = _PRESENTERS[type(result).__name__](result)
    return "".join(block_lines("md", blocks)).replace("$", "\\$")


def _rows(rows: Rows) -> Iterator[Block]:
    yield as_text(rows.columns, rows.first[:SHOWN_ROWS])
    if len(rows.first) > SHOWN_ROWS:
        yield f"These are the first {SHOWN_ROWS} rows. Iterate, or call list(), to fetch them all."


def _sheet(sheet: StorySheet) -> Iterator[Block]:
    count = stories(len(sheet.rows))
    yield f"The first {SHOWN_ROWS} of {count}." if len(sheet.rows) > SHOWN_ROWS else f"{count}."
    if sheet.rows:
        yield story_table(sheet._replace(rows=sheet.rows[:SHOWN_ROWS]))


def _sweep(sweep: Sweep) -> Iterator[Block]:
    lines = [sweep.headline]
    lines += [f"added {document['id']}" for document in sweep.added]
    lines += [f"skipped {run}: it is in the catalog as {id}" for run, id in sweep.skipped.items()]
    lines += [f"failed {run}: {reason}" for run, reason in sweep.failed.items()]
    yield "\n".join(lines)


_PRESENTERS: dict[str, Callable[..., Iterable[Block]]] = {
    "Comparison": comparison,
    "Relation": lambda relation: [relation_table(relation)],
    "Replicates": replicates,
    "Rows": _rows,
    "Run": run_blocks,
    "Stats": statistics,
    "StorySheet": _sheet,
    "Sweep": _sweep,
}
"""By the name of the result's type, since importing some of those would load SQLAlchemy."""
