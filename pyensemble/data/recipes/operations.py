"""What fitted steps do to encoded rows, where preprocessing has no record that does it.

Like those, each has `apply(x)`, which may overwrite `x`. A factor's values are positions among its
levels, NaN, or `UNSEEN` for a label that training lacked and no step has placed yet.
"""

import math
from dataclasses import dataclass

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.contrasts import contrast_values
from pyensemble.data.design import Column

UNSEEN = -1.0


@dataclass(frozen=True)
class Keep:
    """Leaves the columns at `positions`."""

    positions: IntArray

    def apply(self, x: FloatArray) -> FloatArray:
        return x.take(self.positions, axis=1)


@dataclass(frozen=True)
class Recode:
    """Gives a factor new codes: one for each level, and one each for missing and unseen labels."""

    position: int
    codes: FloatArray
    missing: float = math.nan
    unseen: float = UNSEEN

    def apply(self, x: FloatArray) -> FloatArray:
        # UNSEEN is -1, and so reads the last entry.
        lookup = np.append(self.codes, [self.missing, self.unseen])
        old = np.nan_to_num(x[:, self.position], nan=len(self.codes)).astype(np.int64)
        x[:, self.position] = lookup[old]
        return x


@dataclass(frozen=True)
class Dummies:
    """Gives the columns at `kept`, then the contrasts of the `factors` at `positions`."""

    positions: IntArray
    factors: tuple[Column, ...]
    one_hot: bool
    kept: IntArray

    def apply(self, x: FloatArray) -> FloatArray:
        parts = [x.take(self.kept, axis=1)]
        for j, factor in zip(self.positions, self.factors, strict=True):
            codes = np.where(x[:, j] == UNSEEN, np.nan, x[:, j])
            if self.one_hot:
                is_level = codes[:, None] == np.arange(len(factor.levels or ()))
                parts.append(np.where(np.isnan(codes)[:, None], np.nan, is_level))
            else:
                parts.append(contrast_values(codes, factor))
        return np.hstack(parts)


@dataclass(frozen=True)
class Logarithm:
    """If `signed`, the logarithm of the size with the value's sign, and 0 between -1 and 1."""

    positions: IntArray
    base: float
    offset: float
    signed: bool

    def apply(self, x: FloatArray) -> FloatArray:
        values = x[:, self.positions]
        if self.signed:
            x[:, self.positions] = np.sign(values) * self._log(np.maximum(np.abs(values), 1))
        else:
            x[:, self.positions] = self._log(values + self.offset)
        return x

    def _log(self, values: FloatArray) -> FloatArray:
        if self.base in (2, 10):  # As in R, these are exact at the base's powers.
            return np.log2(values) if self.base == 2 else np.log10(values)
        return np.asarray(np.log(values) / math.log(self.base))


@dataclass(frozen=True)
class Clip:
    """Holds the columns at `positions` within `bounds`."""

    positions: IntArray
    bounds: tuple[float, float]

    def apply(self, x: FloatArray) -> FloatArray:
        x[:, self.positions] = x[:, self.positions].clip(*self.bounds)
        return x
