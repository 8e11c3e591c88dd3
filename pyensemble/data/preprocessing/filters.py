"""Columns that caret's filters find: constant, nearly constant, or correlated with others."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.magnitudes import safe_unit
from pyensemble.core.sums import column_means

# From this many columns on, caret compares each pair once instead of updating as it removes.
EXACT_BELOW = 100
# Copies of a column tie in R; rounding keeps the order of our sums from breaking those ties.
_DECIMALS = 12
_PAIRS_AT_ONCE = 4_000_000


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


class _Centred(NamedTuple):
    """Columns less their means, with 0 for a missing value. `present` is None if there is none."""

    values: FloatArray
    present: FloatArray | None

    def take(self, columns: slice) -> "_Centred":
        present = None if self.present is None else self.present[:, columns]
        return _Centred(self.values[:, columns], present)


def _centre(x: FloatArray) -> _Centred:
    x = x / safe_unit(x)
    present = ~np.isnan(x)
    values = np.where(present & ~constant(x), x - column_means(x), 0)
    return _Centred(values, None if present.all() else present.astype(np.float64))


def correlations(x: FloatArray) -> FloatArray:
    """Over the rows where both columns are present; NaN where either is constant there."""
    centred = _centre(x)
    return _between(centred, centred)


def _between(a: _Centred, b: _Centred) -> FloatArray:
    """The correlation of each column of `a` with each of `b`."""
    products = a.values.T @ b.values
    with np.errstate(all="ignore"):
        if a.present is not None and b.present is not None:
            counts = a.present.T @ b.present
            sums, squares = _shared_moments(a.values, b.present, counts)
            b_sums, b_squares = (
                (sums, squares) if a is b else _shared_moments(b.values, a.present, counts.T)
            )
            products -= sums * b_sums.T / counts
        elif a is b:
            squares = b_squares = np.diag(products)[:, None]
        else:
            squares, b_squares = (
                np.einsum("ij,ij->j", c.values, c.values)[:, None] for c in (a, b)
            )
        products /= np.sqrt(squares) * np.sqrt(b_squares.T)
    return np.clip(products, -1, 1, out=products)


def _shared_moments(
    values: FloatArray, present: FloatArray, counts: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Each column's sum and centred sum of squares, over the rows that each other one has."""
    sums, raw = values.T @ present, (values**2).T @ present
    squares = raw - sums**2 / counts
    squares[squares <= 1e-13 * raw] = np.nan
    return sums, squares


def correlated_columns(x: FloatArray, cutoff: float) -> IntArray:
    """What caret's "corr" removes. A wide table's correlations are never all held at once."""
    n_columns = x.shape[1]
    if n_columns**2 <= _PAIRS_AT_ONCE:
        return redundant(correlations(x), cutoff, n_columns < EXACT_BELOW)
    centred, width = _centre(x), max(_PAIRS_AT_ONCE // n_columns, 1)
    blocks = (centred.take(slice(j, j + width)) for j in range(0, n_columns, width))
    return _remove_at_once((np.abs(_between(centred, block)) for block in blocks), cutoff)


def redundant(correlation: FloatArray, cutoff: float, exact: bool) -> IntArray:
    """Positions to remove so that no pair's correlation exceeds `cutoff`, in caret's order."""
    size = np.abs(correlation)
    if not np.triu(size > cutoff, 1).any():
        return np.empty(0, dtype=np.int64)
    return _remove_one_by_one(size, cutoff) if exact else _remove_at_once([size], cutoff)


def _remove_at_once(blocks: Iterable[FloatArray], cutoff: float) -> IntArray:
    """Of each pair, the more correlated in general. `blocks` are the matrix's columns, in order."""
    typical = np.empty(0)
    later_losers: list[int] = []
    earlier_losers: list[int] = []
    for size in blocks:
        start = len(typical)
        typical = np.append(typical, _typical(size, axis=0))
        later, earlier = np.nonzero(np.triu(size[: len(typical)] > cutoff, 1 - start).T)
        later += start
        later_goes = typical[later] > typical[earlier]
        later_losers += pd.unique(later[later_goes]).tolist()
        earlier_losers += pd.unique(earlier[~later_goes]).tolist()
    return np.array(list(dict.fromkeys(later_losers + earlier_losers)), dtype=np.int64)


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
