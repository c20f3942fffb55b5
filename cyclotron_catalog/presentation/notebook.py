"""Results as a notebook or `print` shows them: the same words and tables as in a terminal."""

from collections.abc import Iterable

from cyclotron_catalog.analysis.arms.results import Replicates
from cyclotron_catalog.analysis.comparison import Comparison
from cyclotron_catalog.analysis.description import Stats
from cyclotron_catalog.presentation.blocks import Block, wrapped
from cyclotron_catalog.presentation.comparison import comparison
from cyclotron_catalog.presentation.formats import block_lines
from cyclotron_catalog.presentation.replicates import replicates
from cyclotron_catalog.presentation.statistics import statistics

Answered = Comparison | Stats | Replicates


def as_plain_text(result: Answered) -> str:
    """The result as `print` shows it."""
    return "".join(block_lines("table", wrapped(_blocks(result)))).rstrip()


def as_markdown(result: Answered) -> str:
    """The result as a notebook shows it. Jupyter would read text between dollars as mathematics."""
    return "".join(block_lines("md", _blocks(result))).replace("$", "\\$")


def _blocks(result: Answered) -> Iterable[Block]:
    if isinstance(result, Comparison):
        return comparison(result)
    if isinstance(result, Stats):
        return statistics(result)
    return replicates(result)
