"""M-estimation by reweighted least squares, as R's `MASS::rlm` (Venables and Ripley 2002, ch. 6).

The weight functions are statsmodels'. Its own loop scales and stops otherwise, and ends up to 0.006
away from R.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from pyensemble.core.arguments import choice, flag, positive, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import warn
from pyensemble.data.contrasts import expand_factors, expanded_columns
from pyensemble.data.design import Column, Design, case_weights
from pyensemble.learners.base import Regressor, Weighted
from pyensemble.learners.glm import LM_TOLERANCE
from pyensemble.learners.least_squares import least_squares, named_coefficients, warn_of_dropped
from pyensemble.rng import RandomStream

PSI_FUNCTIONS = {"psi.huber": "HuberT", "psi.hampel": "Hampel", "psi.bisquare": "TukeyBiweight"}
# The median absolute value of a standard normal variable, to R's four digits.
_NORMAL_MEDIAN = 0.6745


class RLMRegressor(Regressor, Weighted):
    """A linear model that gives outlying rows less weight, as R's `rlm`.

    A column that is constant or a combination of earlier ones, which R refuses, is dropped with a
    warning. Case weights are inverse variances.

    Parameters
    ----------
    intercept : bool
        Without one, the first factor has a coefficient for every level.
    psi : {"psi.huber", "psi.hampel", "psi.bisquare"}
        How weight falls as a residual grows.
    maxit : int
        The most iterations.
    acc : float
        Iterations stop once the residuals change by no more than this share.

    Attributes
    ----------
    coef_, coef_se_, dropped_ : per column of `model_columns_`, in which factors are expanded.
    intercept_, intercept_se_ : 0 and None without an intercept.
    scale_, n_iter_, converged_ : the residuals' robust spread, and how the iterations ended.

    Examples
    --------
    >>> from pyensemble.learners.robust import RLMRegressor
    >>> y = [1.1, 1.9, 3.1, 3.9, 50, 6.1, 6.9, 8.1]
    >>> RLMRegressor(psi="psi.bisquare").fit(np.arange(8)[:, None], y).coef_.round(1)
    array([1.])
    """

    size_limits = "overall"
    takes_factors = True

    def __init__(
        self, intercept: bool = True, psi: str = "psi.huber", maxit: int = 20, acc: float = 1e-4
    ) -> None:
        self.intercept = intercept
        self.psi = psi
        self.maxit = maxit
        self.acc = acc

    def checked_settings(self) -> tuple[Any, int, float]:
        """statsmodels' norm for `psi`, then `maxit` and `acc`."""
        from statsmodels.robust import norms

        norm = getattr(norms, PSI_FUNCTIONS[choice("psi", self.psi, PSI_FUNCTIONS)])()
        return norm, whole_number("maxit", self.maxit), positive("acc", self.acc)

    def values(self, x: FloatArray) -> FloatArray:
        return expand_factors(x, self.codings_) @ self.coef_ + self.intercept_

    def coefficients(self) -> pd.Series:
        """The coefficients; missing for a dropped column."""
        check_is_fitted(self)
        slopes = np.where(self.dropped_, np.nan, self.coef_)
        intercept = None if self.intercept_se_ is None else self.intercept_
        return named_coefficients(intercept, slopes, self.model_columns_)

    def summary(self) -> pd.DataFrame:
        """The coefficient table of R's `summary`."""
        values = self.coefficients()
        errors = named_coefficients(self.intercept_se_, self.coef_se_, self.model_columns_)
        return pd.DataFrame({"Value": values, "Std. Error": errors, "t value": values / errors})

    def _fit(self, design: Design, rng: RandomStream) -> None:
        first = int(flag("intercept", self.intercept))
        self.codings_ = design.columns if first else first_factor_in_full(design.columns)
        self.model_columns_ = expanded_columns(self.codings_)
        roots = np.sqrt(case_weights(design))
        x = np.hstack([np.ones((len(roots), first)), expand_factors(design.x, self.codings_)])
        x, y = x * roots[:, None], design.y * roots
        start = least_squares(x, y, np.ones(len(y)), LM_TOLERANCE)
        coefficients = start.coefficients
        coefficients[start.kept] = self._reweight(x[:, start.kept], y, coefficients[start.kept])
        errors = start.unscaled_errors() * self.robust_spread(
            y - x @ coefficients, len(start.triangle)
        )
        self.intercept_ = float(coefficients[0]) if first else 0.0
        self.intercept_se_ = float(errors[0]) if first else None
        self.coef_, self.coef_se_ = coefficients[first:], errors[first:]
        self.dropped_ = ~start.kept[first:]
        warn_of_dropped(self.model_columns_, ~self.dropped_)

    def _reweight(self, x: FloatArray, y: FloatArray, coefficients: FloatArray) -> FloatArray:
        norm, maxit, accuracy = self.checked_settings()
        residuals, self.n_iter_, self.converged_ = y - x @ coefficients, 0, False
        while self.n_iter_ < maxit and not self.converged_:
            checkpoint()
            self.n_iter_ += 1
            self.scale_ = float(np.median(np.abs(residuals))) / _NORMAL_MEDIAN
            if not self.scale_:  # Most rows are fitted exactly.
                self.converged_ = True
                break
            roots = np.sqrt(norm.weights(residuals / self.scale_))
            coefficients = least_squares(x, y, roots, LM_TOLERANCE).coefficients
            previous, residuals = residuals, y - x @ coefficients
            change = np.linalg.norm(residuals - previous)
            self.converged_ = bool(change <= accuracy * max(float(np.linalg.norm(previous)), 1e-10))
        if not self.converged_:
            warn(f"rlm did not converge in {maxit} iterations. Raise maxit.")
        return coefficients

    def robust_spread(self, residuals: FloatArray, rank: int) -> float:
        """What stands in for sigma in the standard errors (Huber 1981, section 7.6)."""
        norm, n = self.checked_settings()[0], len(residuals)
        if n <= rank or not self.scale_:
            return np.nan
        scaled = residuals / self.scale_
        slopes = np.asarray(norm.psi_deriv(scaled), dtype=np.float64)
        correction = 1 + rank * slopes.var(ddof=1) / (n * slopes.mean() ** 2)
        squares = np.sum((residuals * norm.weights(scaled)) ** 2) / (n - rank)
        return float(np.sqrt(squares) * correction / slopes.mean())


def first_factor_in_full(columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """The columns, with the first factor coded by an indicator for each of its levels."""
    for j, column in enumerate(columns):
        if column.levels is not None:
            # Contrasts are named after all levels but the first, so one is put before them.
            levels = (None, *column.levels)
            full = Column(column.name, levels, contrasts=np.eye(len(column.levels)))
            return (*columns[:j], full, *columns[j + 1 :])
    return columns
