"""Column means and standard deviations that skip missing values and round as R's do.

R adds in extended precision. The last bit matters, since it decides ties between distances.
"""

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray


def column_means(x: FloatArray) -> FloatArray:
    """NaN for a column without values."""
    counts = _counts(x)
    with np.errstate(invalid="ignore"):
        rough = _sums(x.astype(np.longdouble), counts) / counts
        means: FloatArray = (rough + _sums(x - rough, counts) / counts).astype(np.float64)
    return means


def column_sds(x: FloatArray) -> FloatArray:
    """NaN for a column with fewer than two values."""
    counts = _counts(x)
    squares = x.astype(np.longdouble)
    squares -= column_means(x)
    squares *= squares
    variances = _sums(squares, counts) / np.where(counts > 1, counts - 1, np.nan)
    sds: FloatArray = np.sqrt(variances.astype(np.float64))
    return sds


def _counts(x: FloatArray) -> NDArray[np.int64]:
    counts: NDArray[np.int64] = len(x) - np.isnan(x).sum(axis=0)
    return counts


def _sums(terms: NDArray[np.longdouble], counts: NDArray[np.int64]) -> NDArray[np.longdouble]:
    if (counts < len(terms)).any():
        terms = np.where(np.isnan(terms), 0, terms)
    # A running sum adds row after row whatever the memory layout; `sum` may add in pairs.
    return np.cumsum(terms, axis=0)[-1] if len(terms) else terms.sum(axis=0)
