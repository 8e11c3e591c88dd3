"""Box-Cox and Yeo-Johnson transformations, estimated as caret estimates them."""

import math
import sys
from dataclasses import dataclass

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.sums import extended_sum
from pyensemble.data.preprocessing.brent import brent_minimum

# Built as R's seq() builds it: whether -0.2 or 0.8 lies within `fudge` hangs on the last bit.
_BOX_COX_GRID = -2 + np.arange(41) * 0.1
_NEGLIGIBLE = 0.001


@dataclass(frozen=True)
class BoxCox:
    """A lambda within `fudge` of 0 takes the logarithm; one within `fudge` of 1 does nothing."""

    positions: IntArray
    lambdas: FloatArray
    fudge: float = 0.2

    def apply(self, x: FloatArray) -> FloatArray:
        for j, power in zip(self.positions, self.lambdas, strict=True):
            if abs(power) < self.fudge or power == 0:
                x[:, j] = np.log(x[:, j])
            elif not 1 - self.fudge < power < 1 + self.fudge:
                x[:, j] = (np.float_power(x[:, j], power) - 1) / power
        return x


@dataclass(frozen=True)
class YeoJohnson:
    positions: IntArray
    lambdas: FloatArray

    def apply(self, x: FloatArray) -> FloatArray:
        for j, power in zip(self.positions, self.lambdas, strict=True):
            negative = x[:, j] < 0
            x[negative, j] = -_shifted_power(1 - x[negative, j], 2 - power)
            x[~negative, j] = _shifted_power(1 + x[~negative, j], power)
        return x


def box_cox_lambda(values: FloatArray) -> float:
    """The likeliest of -2, -1.9, ..., 2; NaN unless all values are positive."""
    if values.min() <= 0:
        return np.nan
    # Dividing by the geometric mean removes the Jacobian, so the least variance is likeliest.
    logs = np.log(values)
    logs -= logs.mean()
    batches = np.array_split(_BOX_COX_GRID, min(41, 1 + len(values) // 20_000))
    spread = np.concatenate([np.expm1(b[:, None] * logs).var(axis=1) / b**2 for b in batches])
    spread[_BOX_COX_GRID == 0] = logs.var()
    return float(_BOX_COX_GRID[np.nanargmin(spread)])


def yeo_johnson_lambda(values: FloatArray, limits: tuple[float, float] = (-3, 3)) -> float:
    """The likeliest power within `limits`; NaN if the search ends at either."""
    n = len(values)
    above, below = 1 + values[values >= 0], 1 - values[values < 0]
    log_slope = float(extended_sum(np.sign(values) * np.log(np.abs(values) + 1)))

    def loss(power: float) -> float:
        # The likelihood can be so flat that rounding steers the search, so this rounds as R does.
        moved = _shifted_power(above, power)
        if len(below):
            moved = np.concatenate([moved, -_shifted_power(below, 2 - power)])
        wide = moved.astype(np.longdouble)
        wide -= float(wide.sum() / n)
        variance = float(wide @ wide / (n - 1)) * (n - 1) / n
        if not 0 < variance < math.inf:
            return sys.float_info.max
        return 0.5 * n * math.log(variance) - (power - 1) * log_slope

    best = brent_minimum(loss, *limits, tolerance=1e-4)
    return best if min(best - limits[0], limits[1] - best) > _NEGLIGIBLE else np.nan


def _shifted_power(base: FloatArray, power: float) -> FloatArray:
    if abs(power) < _NEGLIGIBLE:
        return np.log(base)
    return np.asarray((np.float_power(base, power) - 1) / power)
