"""The cubic smoothing spline of R's gam package (Hastie and Tibshirani 1990, chapter 2).

SciPy's smoothing spline has a knot at every value and an exact penalty. R thins the knots, rounds
a constant in the penalty and stops its search for the smoothness early, and each of these moves
predictions by more than 1e-5, so all are followed here.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.interpolate import BSpline
from scipy.linalg import lapack

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import FitError
from pyensemble.data.preprocessing.brent import brent_minimum

_A_THIRD = float(np.float32(0.333))
# Between these numbers of distinct values, the logarithm of the number of knots is linear.
_VALUE_COUNTS, _KNOT_COUNTS = (50, 200, 800, 3200), (50, 100, 140, 200)
_BANDS = 4


class Spline(NamedTuple):
    """A fitted curve over the range from `low`, which goes on straight beyond its ends."""

    knots: FloatArray
    coefficients: FloatArray
    low: float
    span: float

    def at(self, x: FloatArray) -> FloatArray:
        curve, scaled = BSpline(self.knots, self.coefficients, 3), (x - self.low) / self.span
        inside = scaled.clip(0, 1)
        return np.asarray(curve(inside) + (scaled - inside) * curve(inside, nu=1))


class Smoother:
    """Smooths anything against one column. Call `weigh` first, and whenever the weights change."""

    def __init__(self, x: FloatArray, df: float) -> None:
        rounded = np.array([float(f"{value:.5e}") for value in x])
        distinct, self._groups = np.unique(rounded, return_inverse=True)
        if len(distinct) < _BANDS:
            raise FitError("A smooth needs four values that differ in their first six digits.")
        self._df, self._low, self._span = df, float(distinct[0]), float(np.ptp(distinct))
        self._points = (distinct - self._low) / self._span
        self._knots = _knots(self._points)
        self._basis = BSpline.design_matrix(self._points, self._knots, 3)
        self._transposed = self._basis.T.tocsr()
        self._penalty = _bands(_roughness(self._knots))

    def weigh(self, weights: FloatArray) -> None:
        """Find the smoothness that gives the wanted degrees of freedom under these weights."""
        self._weights, pooled = weights, np.bincount(self._groups, weights)
        gram = (self._transposed @ self._basis.multiply(pooled[:, None])).toarray()
        bands, inner = _bands(gram), slice(2, -3)
        ratio = bands[0, inner].sum() / self._penalty[0, inner].sum()
        factors = {}

        def miss(spar: float) -> float:
            factor, trouble = lapack.dpbtrf(bands + ratio * 16 ** (6 * spar - 2) * self._penalty, 1)
            if trouble:
                raise FitError("A smooth is singular. Its column may have extreme outliers.")
            factors[spar] = factor
            return 3 + (self._df + 1 - np.trace(lapack.dpbtrs(factor, gram, 1)[0])) ** 2

        best = brent_minimum(miss, -1.5, 2, 1e-4)
        # R smooths once with the last value that it tried, and from then on with the best.
        self._next, self._best = next(reversed(factors.values())), factors[best]
        self._shares = pooled / pooled.sum()
        centred = self._points - self._shares @ self._points
        self._direction = centred / math.sqrt(self._shares @ centred**2)

    def spline(self, y: FloatArray) -> Spline:
        sums = self._transposed @ np.bincount(self._groups, self._weights * y)
        factor, self._next = self._next, self._best
        return Spline(self._knots, lapack.dpbtrs(factor, sums, 1)[0], self._low, self._span)

    def curvature(self, y: FloatArray) -> FloatArray:
        """The smooth of `y` at each row, less its weighted straight line."""
        smooth = self._basis @ self.spline(y).coefficients
        weighted = self._shares * smooth
        smooth -= weighted.sum() + (weighted @ self._direction) * self._direction
        return np.asarray(smooth[self._groups])


def _knots(points: FloatArray) -> FloatArray:
    count = n_points = len(points)
    if n_points >= _VALUE_COUNTS[-1]:
        count = int(_KNOT_COUNTS[-1] + (n_points - _VALUE_COUNTS[-1]) ** 0.2)
    elif n_points >= _VALUE_COUNTS[0]:
        count = int(2 ** np.interp(n_points, _VALUE_COUNTS, np.log(_KNOT_COUNTS) / math.log(2)))
    inner = points[np.arange(count) * (n_points - 1) // (count - 1)]
    return np.pad(inner, 3, mode="edge")


def _roughness(knots: FloatArray) -> FloatArray:
    """The integrals of the products of the B-splines' second derivatives, which are linear."""
    inner = knots[3:-3]
    bends = BSpline(knots, np.eye(len(knots) - _BANDS), 3)(inner, nu=2)
    starts, changes, widths = bends[:-1], np.diff(bends, axis=0), np.diff(inner)[:, None]
    mixed = starts.T @ (widths * changes)
    squares = starts.T @ (widths * starts) + _A_THIRD * changes.T @ (widths * changes)
    return np.asarray(squares + (mixed + mixed.T) / 2)


def _bands(matrix: FloatArray) -> FloatArray:
    """The lower bands of a symmetric matrix, as LAPACK stores them."""
    bands = np.zeros((_BANDS, len(matrix)), order="F")
    for k in range(_BANDS):
        bands[k, : len(matrix) - k] = np.diagonal(matrix, -k)
    return bands
