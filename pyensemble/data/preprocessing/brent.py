"""Brent's minimiser (Algorithms for Minimization without Derivatives, 1973, chapter 5).

SciPy's `fminbound` is the same search but rounds the machine's precision to 2.2e-16. On a flat
likelihood, such as that of a column of years, this is enough to stop elsewhere than R's optimize().
"""

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

_GOLDEN = (3 - math.sqrt(5)) / 2
_RELATIVE_STEP = math.sqrt(sys.float_info.epsilon)


class _Point(NamedTuple):
    at: float
    loss: float


def brent_minimum(
    loss: Callable[[float], float], low: float, high: float, tolerance: float
) -> float:
    """Where `loss` is least between `low` and `high`."""
    start = low + _GOLDEN * (high - low)
    best = second = third = _Point(start, loss(start))
    step = earlier_step = 0.0
    while True:
        middle = (low + high) / 2
        least = _RELATIVE_STEP * abs(best.at) + tolerance / 3
        if abs(best.at - middle) <= 2 * least - (high - low) / 2:
            return best.at
        jump = _to_vertex(best, second, third) if abs(earlier_step) > least else math.inf
        if abs(jump) < abs(earlier_step) / 2 and low - best.at < jump < high - best.at:
            near_end = min(best.at + jump - low, high - (best.at + jump)) < 2 * least
            inwards = least if best.at < middle else -least
            earlier_step, step = step, inwards if near_end else jump
        else:
            earlier_step = (high if best.at < middle else low) - best.at
            step = _GOLDEN * earlier_step
        at = best.at + (step if abs(step) >= least else least if step > 0 else -least)
        tried = _Point(at, loss(at))
        if tried.loss <= best.loss:
            low, high = (low, best.at) if at < best.at else (best.at, high)
            best, second, third = tried, best, second
            continue
        low, high = (at, high) if at < best.at else (low, at)
        if tried.loss <= second.loss or second.at == best.at:
            second, third = tried, second
        elif tried.loss <= third.loss or third.at in (best.at, second.at):
            third = tried


def _to_vertex(best: _Point, second: _Point, third: _Point) -> float:
    """From `best` to the vertex of the parabola through the three points."""
    r = (best.at - second.at) * (best.loss - third.loss)
    q = (best.at - third.at) * (best.loss - second.loss)
    p = (best.at - third.at) * q - (best.at - second.at) * r
    return -p / ((q - r) * 2) if q != r else math.inf
