"""Columns that caret's filters find: constant, nearly constant, or correlated with others."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.magnitudes import safe_unit
from pyensemble.core.sums import column_means

# From this many columns on, caret compares each pair once instead of updating as it removes.
EXACT_BELOW = 100
# Copies of a column tie in R; rounding keeps the order of our sums from breaking those ties.
_DECIMALS = 12


class Frequencies(NamedTuple):
    """Per column: the commonest value's count over the runner-up's, and how many values differ."""

    freq_ratio: FloatArray
    percent_unique: FloatArray
    zero_var: BoolArray

    def near_zero(self, freq_cut: float, unique_cut: float) -> BoolArray:
        return self.zero_var | ((self.freq_ratio > freq_cut) & (self.percent_unique <= unique_cut))


def frequencies(x: FloatArray) -> Frequencies:
    ratios, n_distinct = np.zeros(x.shape[1]), np.zeros(x.shape[1])
    for j, column in enumerate(x.T):
        counts = np.sort(np.unique(column[~np.isnan(column)], return_counts=True)[1])
        n_distinct[j] = len(counts)
        if len(counts) > 1:
            ratios[j] = counts[-1] / counts[-2]
    return Frequencies(ratios, 100 * n_distinct / len(x), n_distinct <= 1)


def constant(x: FloatArray) -> BoolArray:
    """Columns with at most one value, missing values aside."""
    return ~(np.fmin.reduce(x, axis=0) < np.fmax.reduce(x, axis=0))


def correlations(x: FloatArray) -> FloatArray:
    """Over the rows where both columns are present; NaN where either is constant there."""
    x = x / safe_unit(x)
    present = ~np.isnan(x)
    centred = np.where(present & ~constant(x), x - column_means(x), 0)
    products = centred.T @ centred
    squares = np.diag(products)[:, None]
    with np.errstate(all="ignore"):
        if not present.all():
            weights = present.astype(np.float64)
            counts, sums, raw = weights.T @ weights, centred.T @ weights, (centred**2).T @ weights
            products, squares = products - sums * sums.T / counts, raw - sums**2 / counts
            squares[squares <= 1e-13 * raw] = np.nan
        r: FloatArray = products / (np.sqrt(squares) * np.sqrt(squares.T))
    return np.clip(r, -1, 1)


def redundant(correlation: FloatArray, cutoff: float, exact: bool) -> IntArray:
    """Positions to remove so that no pair's correlation exceeds `cutoff`, in caret's order."""
    size = np.abs(correlation)
    if not np.triu(size > cutoff, 1).any():
        return np.empty(0, dtype=np.int64)
    return _remove_one_by_one(size, cutoff) if exact else _remove_at_once(size, cutoff)


def _remove_at_once(size: FloatArray, cutoff: float) -> IntArray:
    typical = _typical(size, axis=0)
    later, earlier = np.nonzero(np.triu(size > cutoff, 1).T)
    later_goes = typical[later] > typical[earlier]
    losers = np.concatenate([later[later_goes], earlier[~later_goes]])
    return np.array(list(dict.fromkeys(losers.tolist())), dtype=np.int64)


def _remove_one_by_one(size: FloatArray, cutoff: float) -> IntArray:
    np.fill_diagonal(size, np.nan)
    order = np.argsort(-_typical(size, axis=0), kind="stable")
    size = size[np.ix_(order, order)]
    kept = np.ones(len(size), dtype=bool)
    for i, j in np.argwhere(np.triu(size > cutoff, 1)):
        if kept[i] and kept[j]:
            # caret weighs the first against the average of all but the second, not the second.
            loser = i if _typical(size[i]) > _typical(np.delete(size, j, axis=0)) else j
            kept[loser] = False
            size[loser] = size[:, loser] = np.nan
    removed: IntArray = order[~kept]
    return removed


def _typical(size: FloatArray, axis: int | None = None) -> FloatArray:
    """The mean of the correlations that are defined; 0 if none is."""
    counts = np.maximum((~np.isnan(size)).sum(axis=axis), 1)
    return np.asarray(np.round(np.nansum(size, axis=axis) / counts, _DECIMALS))
