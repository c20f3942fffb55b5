"""Choosing a threshold of confidence that keeps a promise of accuracy."""

from collections.abc import Iterable

from cyclotron_catalog.domain.statistics import ALPHA, binomial_cdf, holm


def lowest_safe_threshold(rows: Iterable[tuple[float, int, int]], target: float) -> float | None:
    """The lowest threshold whose accuracy is shown to exceed `target`, or None if none is.

    A row is (threshold, approved, wrong), for a grid that was fixed beforehand. Each threshold is
    tested, with Holm's correction, since the first to reach the target often did so by luck.
    """
    grid = sorted(rows)
    p_values = [binomial_cdf(wrong, approved, 1 - target) for _, approved, wrong in grid]
    for (threshold, _, _), p in zip(grid, holm(p_values), strict=True):
        if p is not None and p < ALPHA:
            return threshold
    return None
