"""Student's t distribution, for any positive degrees of freedom.

SciPy has it, and the tests hold this module to SciPy's values. But importing `scipy.special`
takes as long as summarising a thousand replies, and every `eval` would pay for it.
"""

import math
from functools import lru_cache
from statistics import NormalDist

_TOLERANCE = 1e-11
_MAX_STEPS = 500


def tail(t: float, freedom: float) -> float:
    """The chance of a value further from zero than `t`, on either side."""
    if t == 0:
        return 1.0
    near, far = freedom / (freedom + t * t), t * t / (freedom + t * t)
    half = freedom / 2
    if near < 0.5 or t * t > 25:
        return _incomplete_beta(half, 0.5, near, far)
    return 1 - _incomplete_beta(0.5, half, far, near)


@lru_cache(maxsize=256)
def critical(freedom: float, alpha: float) -> float:
    """The value whose two-sided `tail` is `alpha`."""
    height = math.exp(-_log_beta(freedom / 2, 0.5)) / math.sqrt(freedom)
    # The tail is convex and the normal quantile lies below the root, so no step overshoots.
    t = NormalDist().inv_cdf(1 - alpha / 2)
    for _ in range(_MAX_STEPS):
        density = height * math.pow(1 + t * t / freedom, -(freedom + 1) / 2)
        step = (tail(t, freedom) - alpha) / (2 * density)
        t += step
        if abs(step) < 1e-7 * t:
            break
    return t


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def _incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """The regularised function at `x`, by its hypergeometric series; `rest` is 1 - x."""
    if x == 0:
        return 0.0
    total = term = 1.0
    step = 0
    while term > _TOLERANCE * total * rest:
        term *= x * (a + b + step) / (a + 1 + step)
        total += term
        step += 1
    return total * math.exp(a * math.log(x) + b * math.log(rest) - _log_beta(a, b)) / a
