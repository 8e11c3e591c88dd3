"""Sums, means and ratios as R computes them, so that what ties in R ties here too.

R adds in extended precision, from first to last, and the last bit can decide a split or a winner.
The `r_` and `column_` functions keep that order. The `extended_` ones keep only the precision:
NumPy may add in pairs, which is quicker and nearly always rounds to the same double.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray


def r_sum(values: NDArray[Any]) -> Any:
    """R's `sum`, along the last axis."""
    if not values.shape[-1]:
        return values.sum(axis=-1, dtype=np.float64)
    return values.cumsum(axis=-1, dtype=np.longdouble).take(-1, axis=-1).astype(np.float64)


def r_group_sums(values: FloatArray, groups: IntArray, n_groups: int) -> FloatArray:
    """R's `sum` of the values in each of the groups 0 to `n_groups` - 1."""
    totals = np.zeros(n_groups, np.longdouble)
    np.add.at(totals, groups, values)
    return totals.astype(np.float64)


def r_mean(values: FloatArray) -> float:
    """R's `mean` of a vector, leaving out missing values."""
    return float(column_means(values[:, None])[0])


def column_means(x: FloatArray) -> FloatArray:
    """R's `mean` of each column's present values: a first mean, plus the mean residual."""
    counts = _counts(x)
    with np.errstate(invalid="ignore"):
        rough = _column_sums(x.astype(np.longdouble), counts) / counts
        means: FloatArray = (rough + _column_sums(x - rough, counts) / counts).astype(np.float64)
    return means


def column_sds(x: FloatArray) -> FloatArray:
    """R's `sd` of each column's present values; NaN for a column with fewer than two."""
    counts = _counts(x)
    squares = x.astype(np.longdouble)
    squares -= column_means(x)
    squares *= squares
    variances = _column_sums(squares, counts) / np.where(counts > 1, counts - 1, np.nan)
    with np.errstate(over="ignore"):
        sds: FloatArray = np.sqrt(variances.astype(np.float64))
    return sds


def extended_sum(values: NDArray[Any], axis: int = 0) -> Any:
    """The sum down the rows, or along `axis`, as R's `colSums`."""
    return values.sum(axis=axis, dtype=np.longdouble).astype(np.float64)


def extended_mean(values: NDArray[Any]) -> Any:
    """The mean down the rows in one pass, as R's `colMeans`; NaN, without a warning, of no rows."""
    with np.errstate(invalid="ignore"):
        return (values.sum(axis=0, dtype=np.longdouble) / len(values)).astype(np.float64)


def ratio(top: Any, bottom: Any) -> FloatArray:
    """`top / bottom`, where 0 / 0 is NaN without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient: FloatArray = np.true_divide(top, bottom)
    return quotient


def _counts(x: FloatArray) -> IntArray:
    counts: IntArray = len(x) - np.isnan(x).sum(axis=0)
    return counts


def _column_sums(terms: NDArray[np.longdouble], counts: IntArray) -> NDArray[np.longdouble]:
    if (counts < len(terms)).any():
        terms = np.where(np.isnan(terms), 0, terms)
    # A running sum adds row after row whatever the memory layout; `sum` may add in pairs.
    return np.cumsum(terms, axis=0)[-1] if len(terms) else terms.sum(axis=0)
