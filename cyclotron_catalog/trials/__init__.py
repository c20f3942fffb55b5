"""Measuring configurations against decisions already recorded, choosing one, and running it."""

from cyclotron_catalog.trials.api import Trials

__all__ = ["Trials"]
