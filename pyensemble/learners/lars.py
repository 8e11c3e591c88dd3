"""The elastic net of R's elasticnet package (Zou and Hastie 2005), by least angle regression.

It differs from glmnet's in three ways: the path is exact, a point on it is named by its share of
the last point's L1 norm, and the ridge penalty's shrinkage is undone by a factor of 1 + lambda.

scikit-learn's `lars_path` steps past a column that ties with another, and ends at a wrong fit.
"""

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.linalg import lapack
from sklearn.utils.validation import check_is_fitted

from pyensemble.core.arguments import flag, number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import FitError
from pyensemble.data.design import Design
from pyensemble.learners.base import Regressor
from pyensemble.learners.least_squares import least_squares, named_coefficients, warn_of_dropped
from pyensemble.rng import RandomStream

# Correlations that differ by less than this share of the first are equal.
_ROUNDING = 1e-12
# A column that earlier ones explain up to this share of its length adds nothing to them.
_COLLINEAR = 1e-7
_KEEPS_PACE = 1e-9
_STEPS_PER_COLUMN = 50


class EnetRegressor(Regressor):
    """The lasso and the elastic net, as R's `elasticnet::enet`.

    A constant column, which R refuses, is dropped with a warning.

    Parameters
    ----------
    lambda_ : float
        The ridge penalty; 0 gives the lasso.
    fraction : float
        The coefficients' L1 norm, as a share of what it is without the lasso penalty.
    normalize : bool
        Whether the penalties apply to columns of equal length.

    Attributes
    ----------
    coef_, intercept_ : the fit at `fraction`, in the data's own units.
    path_, fractions_ : a row of coefficients for each corner of the path, and its fraction.

    Examples
    --------
    >>> from pyensemble.learners.lars import EnetRegressor
    >>> x = [[1, 0], [2, 1], [3, 1], [4, 0]]
    >>> EnetRegressor(fraction=0.5).fit(x, [2, 5, 7, 8]).coef_.round(3)
    array([1.224, 0.   ])
    """

    size_limits = "each column"

    def __init__(self, lambda_: float = 0.0, fraction: float = 1.0, normalize: bool = True) -> None:
        self.lambda_ = lambda_
        self.fraction = fraction
        self.normalize = normalize

    def __sklearn_is_fitted__(self) -> bool:
        # scikit-learn would take the parameter `lambda_` for a fitted attribute.
        return hasattr(self, "path_")

    def values(self, x: FloatArray, fraction: float | None = None) -> FloatArray:
        """Predictions for encoded rows, at the model's own fraction or another."""
        return (x - self.x_means_) @ self._slopes(fraction) + self.y_mean_

    def coefficients(self, s: float | None = None) -> pd.Series:
        """The intercept and slopes, at the model's own fraction or at the fraction `s`."""
        check_is_fitted(self)
        slopes = self._slopes(s)
        return named_coefficients(self.y_mean_ - self.x_means_ @ slopes, slopes, self.columns_)

    def _fit(self, design: Design, rng: RandomStream) -> None:
        penalty = number("lambda_", self.lambda_, 0)
        self.x_means_, self.y_mean_ = design.x.mean(axis=0), float(design.y.mean())
        varying = (design.x != design.x[0]).any(axis=0)
        warn_of_dropped(design.columns, varying)
        x, y = (design.x - self.x_means_)[:, varying], design.y - self.y_mean_
        lengths = np.linalg.norm(x, axis=0) if flag("normalize", self.normalize) else 1.0
        has_path = x.size and y.any()
        corners = self._corners(x / lengths, y, penalty) if has_path else np.zeros((1, x.shape[1]))
        norms = np.abs(corners).sum(axis=1)
        self.fractions_ = norms / (norms[-1] or 1.0)
        self.path_ = np.zeros((len(corners), len(varying)))
        self.path_[:, varying] = corners / lengths
        self.coef_ = self._slopes(None)
        self.intercept_ = float(self.y_mean_ - self.x_means_ @ self.coef_)

    def _corners(self, x: FloatArray, y: FloatArray, penalty: float) -> FloatArray:
        """A row of coefficients for each point at which a column joins or leaves."""
        return (1 + penalty) * _lasso_path(x.T @ x + penalty * np.eye(x.shape[1]), y @ x)

    def _slopes(self, fraction: float | None) -> FloatArray:
        share = number("fraction", self.fraction if fraction is None else fraction, 0, 1)
        place = float(np.interp(share, self.fractions_, np.arange(len(self.path_))))
        before, after = self.path_[int(place)], self.path_[int(np.ceil(place))]
        return np.asarray(before + place % 1 * (after - before))


class RidgeRegressor(EnetRegressor):
    """Ridge regression as caret fits it: the end of `EnetRegressor`'s path, found in one step.

    The slopes are 1 + `lambda_` times those of a plain ridge regression on columns of length 1.

    Parameters
    ----------
    lambda_ : float

    Examples
    --------
    >>> from pyensemble.learners.lars import RidgeRegressor
    >>> RidgeRegressor(1.0).fit([[1, 1], [2, 2], [3, 3]], [3, 6, 9]).coef_.round(3)
    array([2., 2.])
    """

    fraction, normalize = 1.0, True

    def __init__(self, lambda_: float = 0.0) -> None:
        self.lambda_ = lambda_

    def _corners(self, x: FloatArray, y: FloatArray, penalty: float) -> FloatArray:
        if penalty > _COLLINEAR:
            gram = x.T @ x + penalty * np.eye(x.shape[1])
            return (1 + penalty) * linalg.cho_solve(linalg.cho_factor(gram), y @ x)[None]
        if not penalty:
            solution = least_squares(x, y, np.ones(len(y)), _COLLINEAR)
            if solution.kept.all():
                return solution.coefficients[None]
        # Of the many fits that collinear columns allow, R's is where the path ends.
        return super()._corners(x, y, penalty)[-1:]


def _lasso_path(gram: FloatArray, products: FloatArray) -> FloatArray:
    """The corners of the path, from X'X and X'y (Efron, Hastie, Johnstone and Tibshirani 2004).

    The active columns share one absolute correlation with the residuals, `level`, which each step
    lowers until another column reaches it or an active coefficient reaches zero.
    """
    slopes, signs = np.zeros((2, len(gram)))
    level = float(np.abs(products).max())
    corners, slack = [slopes], _ROUNDING * level
    for _ in range(_STEPS_PER_COLUMN * len(gram)):
        checkpoint()
        active, direction = np.flatnonzero(signs), np.zeros(len(gram))
        if active.size:
            *_, direction[active], failed = lapack.dposv(gram[active][:, active], signs[active])
            if failed:
                break
        waits = _waits(level, products - gram @ slopes, gram @ direction)
        waits[:, active] = np.inf
        shrinking = np.flatnonzero(direction * signs < 0)
        waits[0, shrinking] = np.abs(slopes[shrinking] / direction[shrinking])
        step = float(waits.min())
        if step >= level - slack:
            return np.array([*corners, slopes + level * direction])
        # Of columns that tie, the first changes now, and the others after steps of length zero.
        column = int(np.argmax(waits.min(axis=0) <= step + slack))
        slopes, level = slopes + step * direction, level - step
        slopes[column] = 0
        signs[column] = 0 if signs[column] else (1, -1)[waits[:, column].argmin()]
        if step > slack:
            corners.append(slopes)
    raise FitError(
        "The lasso's path broke off before its end, because columns are nearly collinear. Remove "
        "some (pre_process='corr'), or use enet with a positive lambda_."
    )


def _waits(level: float, correlations: FloatArray, rates: FloatArray) -> FloatArray:
    """How far `level` must fall to meet each correlation, and in a second row its negative.

    A copy of an active column keeps pace with the level, and so never joins.
    """
    sides = np.array([[1.0], [-1.0]])
    gaps, closing = np.maximum(level - sides * correlations, 0), 1 - sides * rates
    return np.divide(gaps, closing, out=np.full(gaps.shape, np.inf), where=closing > _KEEPS_PACE)
