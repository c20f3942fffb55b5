"""What a comparison could have seen, and how much more it would take, at a power of 80%."""

import math
from bisect import bisect_left

from cyclotron_catalog.domain.statistics import Z

POWER_Z = 0.8416212335729143
FEWEST_RUNS = 4


def stories_needed(gap: float, discordant_share: float) -> int | None:
    """The stories that would show a gap in accuracy, or None for a gap of 0.

    `discordant_share` of the stories are right for one side only.
    """
    if not gap:
        return None
    return math.ceil(_stories(abs(gap), discordant_share))


def detectable_gap(stories: int, discordant_share: float) -> float | None:
    """The smallest gap in accuracy that so many stories would show, to a tenth of a point.

    None if they are too few to show any.
    """

    def is_shown(thousandths: int) -> bool:
        return _stories(thousandths / 1000, discordant_share) <= stories

    smallest = bisect_left(range(1001), True, lo=1, key=is_shown)
    return smallest / 1000 if smallest <= 1000 else None


def _stories(gap: float, discordant_share: float) -> float:
    share = max(discordant_share, gap)  # a gap is made of discordant stories
    spread = Z * math.sqrt(share) + POWER_Z * math.sqrt(share - gap**2)
    return (spread / gap) ** 2 + 2 / gap


def runs_needed(gap: float, sd: float) -> int | None:
    """The fewest runs of each setup that could show a gap, or None for a gap of 0.

    It allows for the runs' spread alone. The stories add to it.
    """
    if not gap:
        return None
    return max(FEWEST_RUNS, math.ceil(2 * ((Z + POWER_Z) * sd / gap) ** 2 + Z**2 / 4))
