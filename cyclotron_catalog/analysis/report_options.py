"""The options of `report`. They stand apart from the pages, whose libraries are an extra."""

from cyclotron_catalog.analysis.arms.results import ArmOptions
from cyclotron_catalog.analysis.options import PairOptions


class ReportOptions(PairOptions, ArmOptions, total=False):
    """The options of a comparison, or else those of a table of arms."""

    arms: bool
    """Report the table of arms. An option that only such a table has implies this."""
