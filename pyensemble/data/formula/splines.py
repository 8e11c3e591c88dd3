"""The columns of bs() and ns(), from R's splines package."""

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError
from pyensemble.core.magnitudes import safe_unit

MOST_COLUMNS = 1_000


def knot_sequence(x: FloatArray, inner: int | FloatArray, degree: int) -> FloatArray:
    """The repeated ends of `x` around the inner knots, or around that many of its quantiles."""
    x = x[~np.isnan(x)]
    low, high = np.min(x, initial=np.inf), np.max(x, initial=-np.inf)
    if not 0 < high - low < np.inf:
        raise DataError("it needs at least two different values, all finite.")
    knots = np.quantile(x, np.linspace(0, 1, inner + 2)[1:-1]) if isinstance(inner, int) else inner
    if ((knots <= low) | (knots >= high)).any():
        raise DataError(
            f"its knots must lie strictly between {low:g} and {high:g}, the ends of the data. "
            "Lower df, or choose other knots."
        )
    return np.concatenate([[low] * (degree + 1), np.sort(knots), [high] * (degree + 1)])


def b_splines(x: FloatArray, knots: FloatArray, degree: int, derivative: int = 0) -> FloatArray:
    """The basis without its first function. Beyond the ends, the outer polynomials carry on."""
    from scipy.interpolate import BSpline

    basis = BSpline(knots, np.eye(len(knots) - degree - 1), degree)
    return np.asarray(basis(x, derivative)[:, 1:])


def natural_splines(x: FloatArray, knots: FloatArray) -> FloatArray:
    """The cubic splines that are straight lines from each end outwards."""
    unit = safe_unit(knots)  # Curvature goes with the square of the unit.
    x, knots = x / unit, knots / unit
    ends = knots[[0, -1]]
    inside = np.clip(x, *ends)
    basis = b_splines(inside, knots, 3) + (x - inside)[:, None] * b_splines(inside, knots, 3, 1)
    without_curvature = np.linalg.qr(b_splines(ends, knots, 3, 2).T, "complete")[0][:, 2:]
    return np.asarray(basis @ without_curvature)
