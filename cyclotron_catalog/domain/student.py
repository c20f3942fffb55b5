"""Student's t distribution. It is computed here, as SciPy takes a second to load."""

import math

_MOST_FREEDOM = 10_000  # past this, a critical value moves in its fourth place only
_FAR_TAIL = 30


def t_tails(t: float, freedom: float) -> float:
    """The chance of a value further from 0 than `t`, on either side."""
    if not t:
        return 1.0
    freedom = min(freedom, _MOST_FREEDOM)
    if t * t < min(freedom, _FAR_TAIL):
        return 1 - _incomplete_beta(t * t / (freedom + t * t), 0.5, freedom / 2)
    return _incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5)


def t_critical(freedom: float, tails: float) -> float:
    """The t that leaves the chance `tails` on its two sides together, by bisection."""
    low = 0.0
    high = 2.0
    while t_tails(high, freedom) > tails:
        high *= 2
    while high - low > 1e-10 * high:
        middle = (low + high) / 2
        if t_tails(middle, freedom) > tails:
            low = middle
        else:
            high = middle
    return high


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its hypergeometric series (DLMF 8.17.8)."""
    if not x:
        return 0.0
    term = 1.0
    total = 1.0
    i = 0
    while term > total * 1e-17:
        term *= (a + b + i) / (a + 1 + i) * x
        total += term
        i += 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) * total / a
