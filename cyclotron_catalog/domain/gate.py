"""The gate: whether a new side is worse than an old one by at most a margin, as a fraction."""

import math
from typing import Literal

from cyclotron_catalog.domain.statistics import ONE_SIDED_Z

Gate = Literal["pass", "fail", "inconclusive"]


def tango_score(only_new: int, only_old: int, stories: int, gap: float) -> float:
    """Tango's (1998) score: the standard errors by which new minus old lies above `gap`."""
    linear = -only_new - only_old + (2 * stories - only_new + only_old) * gap
    discriminant = linear**2 + 8 * stories * only_old * gap * (1 - gap)
    old_share = (math.sqrt(max(0.0, discriminant)) - linear) / (4 * stories)
    variance = stories * (2 * old_share + gap * (1 - gap))
    if variance <= 0:  # no margin, and no story that tells the two apart
        return 0.0
    return (only_new - only_old - stories * gap) / math.sqrt(variance)


def tango_gate(only_new: int, only_old: int, stories: int, margin: float) -> Gate:
    """Gate a mean over stories, from those that only one side got right."""
    score = tango_score(only_new, only_old, stories, -margin)
    if score > ONE_SIDED_Z:
        return "pass"
    if score < -ONE_SIDED_Z:
        return "fail"
    return "inconclusive"


def bounds_gate(low: float, high: float, margin: float) -> Gate:
    """Gate any metric, from the one-sided 95% bounds of new minus old."""
    if low > -margin:
        return "pass"
    if high < -margin:
        return "fail"
    return "inconclusive"
