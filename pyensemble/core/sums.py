"""Sums and ratios as R computes them, so that scores that tie in R tie here too."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray


def r_sum(values: NDArray[Any]) -> Any:
    """Along the last axis. R adds from left to right in extended precision; `np.sum` pairwise."""
    if not values.shape[-1]:
        return values.sum(axis=-1, dtype=np.float64)
    return values.cumsum(axis=-1, dtype=np.longdouble).take(-1, axis=-1).astype(np.float64)


def mean(values: NDArray[Any]) -> float:
    """The mean in extended precision; NaN, without a warning, of no values."""
    return float(values.sum(dtype=np.longdouble) / len(values)) if len(values) else np.nan


def ratio(top: Any, bottom: Any) -> FloatArray:
    """`top / bottom`, where 0 / 0 is NaN without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient: FloatArray = np.true_divide(top, bottom)
    return quotient
