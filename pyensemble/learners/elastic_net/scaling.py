"""The standardised form of the data that the solver works on."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.rank import upper_triangle
from pyensemble.data.design import Design, case_weights
from pyensemble.learners.base import weighted_rows

# From this many columns on, R screens a least-squares fit's columns with the strong rules.
MANY_COLUMNS = 500


class Scaled(NamedTuple):
    """The `varying` columns as the rows of `x`, and a row of `y` per modelled score."""

    x: FloatArray
    y: FloatArray
    weights: FloatArray
    varying: BoolArray
    x_centres: FloatArray
    x_scales: FloatArray
    y_centre: float = 0.0
    y_scale: float = 1.0


def scaled_data(design: Design, family: str, standardize: bool, intercept: bool) -> Scaled:
    """Centre and scale by weighted means and population standard deviations."""
    x, y, weights = weighted_rows(design)
    weights = weights / case_weights(design).sum()
    varying = (x != x[0]).any(axis=0)
    x = np.ascontiguousarray(x.T[varying])
    means = x @ weights
    scales = np.sqrt((x - means[:, None]) ** 2 @ weights) if standardize else np.ones(len(x))
    centres = means * intercept
    x -= centres[:, None]
    x /= scales[:, None]
    if family == "gaussian":
        return _for_least_squares(Scaled(x, y, weights, varying, centres, scales), intercept)
    if family == "poisson":
        return Scaled(x, np.array(y[None], dtype=np.float64), weights, varying, centres, scales)
    modelled = np.arange(design.n_classes) if family == "multinomial" else np.ones(1)
    return Scaled(x, (y == modelled[:, None]) * 1.0, weights, varying, centres, scales)


def _for_least_squares(data: Scaled, intercept: bool) -> Scaled:
    """Scale the outcome to length 1, and fold the weights into the rows."""
    y = data.y
    centre = float(y[0] if (y == y[0]).all() else data.weights @ y) * intercept
    scale = float(np.sqrt(data.weights @ (y - centre) ** 2)) or 1.0
    joined = np.vstack([data.x, (y - centre) / scale]) * np.sqrt(data.weights)
    if joined.shape[1] > 2 * len(joined):
        # Only inner products matter, and the R of a QR has the same ones in far fewer rows.
        joined = np.ascontiguousarray(upper_triangle(joined.T).T)
    ones = np.ones(joined.shape[1])
    return data._replace(x=joined[:-1], y=joined[-1:], weights=ones, y_centre=centre, y_scale=scale)
