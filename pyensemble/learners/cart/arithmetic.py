"""Numbers too large or too small for the arithmetic of trees.

Trees score a split by squared sums of the outcome, and cut at the midpoint of two values. Where
those leave the range of a double, R returns a model that has learned nothing, without a word.
"""

import math
import sys

import numpy as np

from pyensemble.core.errors import DataError, listing
from pyensemble.data.design import Design

_LARGEST = sys.float_info.max
_LARGEST_SQUARED, _SMALLEST_SQUARED = math.sqrt(_LARGEST), math.sqrt(sys.float_info.min)


def refuse_extreme_outcome(design: Design, weight: float = 1.0) -> None:
    """Refuse a numeric outcome whose sums, with rows of this `weight`, cannot be squared."""
    if design.classes is not None:
        return
    low, high = float(design.y.min()), float(design.y.max())
    if max(-low, high) * weight * len(design.y) > _LARGEST_SQUARED:
        size, remedy = "large", "Divide"
    elif low < high and (high - low) * weight < _SMALLEST_SQUARED:
        size, remedy = "small", "Multiply"
    else:
        return
    weighted = "" if weight == 1 else f" and the weights reach {weight:.3g}"
    raise DataError(
        f"The outcome runs from {low:.3g} to {high:.3g}{weighted}, which is too {size} for trees: "
        f"they square its sums. {remedy} it by a power of ten, or take its logarithm."
    )


def midpoint_overflow(design: Design) -> str | None:
    """A message about the columns in which the midpoint of two values is infinite, if any."""
    x = design.x
    huge = (np.fmax.reduce(x) > _LARGEST / 2) | (np.fmin.reduce(x) < -_LARGEST / 2)
    names = []
    for j in np.flatnonzero(huge):
        halves = np.unique(x[:, j]) / 2
        if (abs(halves[:-1] + halves[1:]) > _LARGEST / 2).any():
            names.append(design.columns[j].name)
    if not names:
        return None
    return (
        f"Trees cannot split between the largest values of {listing(names)}, because their sum "
        f"exceeds {_LARGEST:.2g}. Divide those columns by a power of ten."
    )
