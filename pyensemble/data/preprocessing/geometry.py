"""Steps that shift, stretch or rotate the numeric columns."""

from dataclasses import dataclass

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import DataError
from pyensemble.core.magnitudes import safe_unit
from pyensemble.core.sums import extended_mean, extended_sum
from pyensemble.data.preprocessing.filters import constant


@dataclass(frozen=True)
class Standardize:
    """Centring and scaling. A column that is left alone has a centre of 0 and a scale of 1."""

    centres: FloatArray
    scales: FloatArray

    def apply(self, x: FloatArray) -> FloatArray:
        x -= self.centres
        x /= self.scales
        return x


@dataclass(frozen=True)
class Range:
    """Maps each column's training `lows` and `highs` to the two `bounds`."""

    positions: IntArray
    lows: FloatArray
    highs: FloatArray
    bounds: tuple[float, float]

    def apply(self, x: FloatArray) -> FloatArray:
        low, high = self.bounds
        widths = (self.highs - self.lows) / (high - low)
        x[:, self.positions] = (x[:, self.positions] - self.lows) / widths + low
        return x


@dataclass(frozen=True)
class Components:
    """Gives the columns at `kept`, then the principal components of those at `positions`."""

    positions: IntArray
    rotation: FloatArray
    kept: IntArray

    def apply(self, x: FloatArray) -> FloatArray:
        return np.hstack(
            [x.take(self.kept, axis=1), x.take(self.positions, axis=1) @ self.rotation]
        )


@dataclass(frozen=True)
class SpatialSign:
    """Gives each row length 1 in the columns at `positions`; a row of zeros stays as it is."""

    positions: IntArray

    def apply(self, x: FloatArray) -> FloatArray:
        block = x.take(self.positions, axis=1)
        block /= safe_unit(block, axis=1)[:, None]
        # Summed as R sums: trees notice the last bits.
        lengths = np.sqrt(extended_sum(np.nan_to_num(block**2), axis=1))[:, None]
        x[:, self.positions] = block / np.where(lengths > 0, lengths, 1)
        return x


def principal_axes(x: FloatArray, thresh: float, n_components: int | None) -> FloatArray:
    """The leading axes of the standardised columns: enough for `thresh`, and at least two."""
    x = x / safe_unit(x)
    means = extended_mean(x)
    centred = np.where(constant(x), 0, x - means)
    scales = np.sqrt(extended_sum(centred**2) / (len(x) - 1))
    if not scales.any():
        raise DataError("pca has nothing to rotate, since every numeric predictor is constant.")
    standardised = centred / np.where(scales > 0, scales, 1)
    # The signs are LAPACK's: R's prcomp calls the same routine, dgesdd, on the same matrix.
    _, singular, axes = np.linalg.svd(standardised, full_matrices=False)
    if n_components is None:
        explained = np.cumsum(singular**2 / np.sum(singular**2))
        n_components = max(2, 1 + int(np.sum(explained <= thresh)))
    return np.ascontiguousarray(axes[:n_components].T)
