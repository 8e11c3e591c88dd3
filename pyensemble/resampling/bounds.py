"""`prediction_bounds`: the limits that a control sets on a regression's predictions."""

import math
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError

Bounds: TypeAlias = tuple[bool | float, bool | float]
"""The lower and upper limit. True takes one from the outcome, and False sets none."""

_MARGIN = 0.05


def read_bounds(given: Any) -> Bounds | None:
    """The checked pair, or None if it limits nothing."""
    if given is None or isinstance(given, bool | np.bool_):
        given = (given, given)
    ends = list(given) if np.iterable(given) else []
    if len(ends) != 2 or not all(end is None or isinstance(end, Real | np.bool_) for end in ends):
        raise ArgumentError(
            "prediction_bounds must be a lower and an upper limit, such as (0, None) or "
            f"(True, False), not {given!r}."
        )
    lower, upper = map(_read_end, ends)
    return None if lower is False and upper is False else (lower, upper)


def limits(bounds: Bounds, y: FloatArray) -> tuple[float, float]:
    """The bounds as numbers, for a model of this outcome."""
    margin = _MARGIN * np.ptp(y)
    lower = _limit(bounds[0], y.min() - margin, -math.inf)
    upper = _limit(bounds[1], y.max() + margin, math.inf)
    if lower > upper:
        raise ArgumentError(
            f"prediction_bounds has a lower limit of {lower:g}, above its upper limit of {upper:g}."
        )
    return lower, upper


def _read_end(end: Any) -> bool | float:
    if end is None or isinstance(end, bool | np.bool_):
        return bool(end)
    return False if math.isnan(end) else float(end)


def _limit(end: bool | float, widened: float, unlimited: float) -> float:
    if isinstance(end, bool):
        return float(widened) if end else unlimited
    return end
