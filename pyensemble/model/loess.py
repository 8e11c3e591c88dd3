"""Local quadratic regression on one predictor (Cleveland and Grosse 1991), at R's defaults."""

import math

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from pyensemble.core.arrays import FloatArray

_SPAN = 0.75
_CELL = 0.2
_MARGIN = 0.005


def loess(x: FloatArray, y: FloatArray) -> FloatArray:
    """The smooth at each x: local fits at a few vertices, joined by cubics."""
    ordered = np.sort(x)
    margin = _MARGIN * np.ptp(x)
    cuts = _cuts(ordered, math.floor(len(x) * _SPAN * _CELL))
    vertices = np.unique([ordered[0] - margin, *cuts, ordered[-1] + margin])
    values, slopes = np.transpose([_local_fit(x - vertex, y) for vertex in vertices])
    return np.asarray(CubicHermiteSpline(vertices, values, slopes)(x))


def _cuts(ordered: FloatArray, cell_size: int) -> list[float]:
    """Halve the points until each cell is small, never between tied values."""
    last_of_ties = np.flatnonzero(np.diff(ordered))
    if len(ordered) <= cell_size or not len(last_of_ties):
        return []
    # Of two ends equally far from the middle, R takes the upper.
    end = last_of_ties[np.argmin(np.abs(last_of_ties - (len(ordered) - 1) // 2 - 0.25))] + 1
    return [*_cuts(ordered[:end], cell_size), ordered[end - 1], *_cuts(ordered[end:], cell_size)]


def _local_fit(offsets: FloatArray, y: FloatArray) -> tuple[float, float]:
    """The value and the slope at offset zero."""
    distances = np.abs(offsets)
    reach = np.sort(distances)[math.floor(len(y) * _SPAN) - 1] or distances[distances > 0].min()
    root_weights = np.clip(1 - (distances / reach) ** 3, 0, None) ** 1.5
    basis = np.vander(offsets / reach, 3, increasing=True) * root_weights[:, None]
    value, slope, _ = np.linalg.lstsq(basis, y * root_weights)[0]
    return value, slope / reach
