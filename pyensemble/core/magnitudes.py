"""Arithmetic on values whose squares would overflow or vanish, such as 1e160 and 1e-170.

Dividing by a power of two is exact. Ordinary values are divided by 1, and so round as in R.
"""

from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.sums import column_sds

_LARGEST_ORDINARY_EXPONENT = 400


def safe_unit(x: FloatArray, axis: int = 0) -> Any:
    """For each column, what to divide it by before squaring: 1, or a power of two of its size."""
    exponents = np.frexp(np.fmax.reduce(np.abs(x), axis=axis, initial=0))[1]
    return np.ldexp(1.0, np.where(abs(exponents) > _LARGEST_ORDINARY_EXPONENT, exponents - 1, 0))


def standard_deviations(x: FloatArray) -> FloatArray:
    """`column_sds`, also where R's `sd` gives 0 or infinity."""
    unit = safe_unit(x)
    sds: FloatArray = column_sds(x / unit) * unit
    return sds
