"""Generalised linear models under weak t priors, as R's `arm::bayesglm` (Gelman et al. 2008).

Each prior is a pseudo-row in glm's weighted regression, and its variance is estimated anew after
every round. The result is where those rounds stop, so their start and stopping rule are R's.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from pyensemble.core.arguments import choice, flag
from pyensemble.core.arrays import FloatArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import ArgumentError, DataError, warn
from pyensemble.data.design import Design
from pyensemble.learners.families import Family
from pyensemble.learners.fisher_scoring import Scored, has_settled, valid_step, working_regression
from pyensemble.learners.glm import (
    GLMClassifier,
    GLMRegressor,
    LinearModel,
    aic_before_coefficients,
    model_rows,
)
from pyensemble.learners.least_squares import least_squares
from pyensemble.rng import RandomStream

_LEAST_SCALE = 1e-12
# Under the probit link, R's default scales are this many times as wide.
_PROBIT_FACTOR = 1.6


class _Priors(NamedTuple):
    """A t prior per coefficient, the intercept's first, on the combination that `rows` gives.

    The variances start from `first_scales`, and are afterwards drawn towards `scales`.
    """

    rows: FloatArray
    means: FloatArray
    first_scales: FloatArray
    scales: FloatArray
    df: FloatArray

    def variances(self, coefficients: FloatArray, sampling: FloatArray) -> FloatArray:
        """The step of the EM algorithm; a normal prior's variance is not estimated."""
        observed = (coefficients - self.means) ** 2 + sampling
        updated = (observed + self.df * self.scales**2) / (1 + self.df)
        return np.where(np.isinf(self.df), self.scales**2, updated)


class _BayesGLM(LinearModel):
    family: Any
    size_limits = "each column"
    # statsmodels' results would describe a fit without the priors.
    as_statsmodels = None  # type: ignore[assignment]

    def __init__(
        self,
        family: str | None = None,
        *,
        prior_mean: ArrayLike = 0.0,
        prior_scale: ArrayLike | None = None,
        prior_df: ArrayLike = 1.0,
        prior_mean_for_intercept: float = 0.0,
        prior_scale_for_intercept: float | None = None,
        prior_df_for_intercept: float = 1.0,
        scaled: bool = True,
        maxit: int = 100,
    ) -> None:
        self.family = family
        self.prior_mean = prior_mean
        self.prior_scale = prior_scale
        self.prior_df = prior_df
        self.prior_mean_for_intercept = prior_mean_for_intercept
        self.prior_scale_for_intercept = prior_scale_for_intercept
        self.prior_df_for_intercept = prior_df_for_intercept
        self.scaled = scaled
        self.maxit = maxit

    def checked_settings(self, design: Design) -> tuple[Family, int, float]:
        usual = "binomial" if design.classes else "gaussian"
        plain = GLMRegressor(usual if self.family is None else self.family, maxit=self.maxit)
        family, maxit, epsilon = plain.checked_settings(design)
        choice("The family of bayesglm", family.kind, ("gaussian", "binomial", "poisson"))
        return family, maxit, epsilon

    def checked_priors(self, design: Design) -> _Priors:
        """The priors for these rows, provided that all the settings suit them."""
        family = self.checked_settings(design)[0]
        width = _PROBIT_FACTOR if family.link == "probit" else 1.0
        count = len(design.columns)
        means = self._setting("prior_mean", count, (0.0, 0.0), np.isfinite, "finite")
        df = self._setting("prior_df", count, (1.0, 1.0), lambda v: v > 0, "positive")
        usual = (10 * width, 2.5 * width)
        scales = self._setting("prior_scale", count, usual, _is_scale, "positive and finite")
        rows, first_scales = np.eye(count + 1), scales
        if flag("scaled", self.scaled):
            rows[0, 1:] = design.x.mean(axis=0)
            if family.name == "gaussian":
                scales = scales * 2 * design.y.std(ddof=1)
            first_scales = np.maximum(scales / np.append(1, _spreads(design.x)), _LEAST_SCALE)
        # For a gaussian outcome, R divides by the columns' spreads only at the start.
        later_scales = scales if family.name == "gaussian" else first_scales
        return _Priors(rows, means, first_scales, later_scales, df)

    def _setting(
        self, name: str, count: int, usual: tuple[float, float], is_valid: Any, wording: str
    ) -> FloatArray:
        """One of the priors' settings: the intercept's value, then those of `count` columns."""
        parts = []
        for key, size, default in ((f"{name}_for_intercept", 1, usual[0]), (name, count, usual[1])):
            given = getattr(self, key)
            values = np.ravel(default if given is None else given)
            if not (
                values.dtype.kind in "fiu" and len(values) in (1, size) and all(is_valid(values))
            ):
                each = f", or one for each of the {size} columns" if size > 1 else ""
                raise ArgumentError(
                    f"{key} must be a number that is {wording}{each}, not {given!r}."
                )
            parts.append(np.broadcast_to(values, size))
        return np.concatenate(parts, dtype=np.float64)

    def _fit(self, design: Design, rng: RandomStream) -> None:
        family, maxit, epsilon = self.checked_settings(design)
        if not family.has_unit_dispersion and np.ptp(design.y) == 0:
            raise DataError(
                f"The outcome is the same in all rows (n_samples={len(design.y)}), so bayesglm has "
                "no scale for its priors."
            )
        self.family_, self.link_ = family
        x, y, weights = model_rows(design, intercept=True)
        with np.errstate(all="ignore"):
            priors = self.checked_priors(design)
            scored = _posterior_mode(x, y, weights, family, priors, maxit, epsilon)
            self._keep(scored.solution, scored.pearson, len(y), intercept=True)
            overall = np.full(len(y), np.average(y, weights=weights))
            self.null_deviance_ = family.deviance(y, overall, weights)
            self.aic_ = aic_before_coefficients(family, y, weights, scored) + 2 * x.shape[1]
        self.deviance_, self.df_null_ = scored.deviance, len(y) - 1
        self.n_iter_, self.converged_ = scored.iterations, scored.converged
        if not scored.converged:
            warn(f"bayesglm did not converge in {maxit} iterations. Raise maxit.")


class BayesGLMRegressor(_BayesGLM, GLMRegressor):
    """A generalised linear model with weak priors on its coefficients, as R's `bayesglm`.

    The priors keep every coefficient finite, so no column is dropped. The attributes are those of
    `GLMRegressor`.

    Parameters
    ----------
    family : {"gaussian", "poisson", "binomial"}, optional
        By default the first; the last two have quasi forms. It may name a link as in R:
        "poisson(link='sqrt')".
    prior_mean, prior_scale, prior_df : float, or one for each column
        The slopes' t priors: by default Cauchy, of scale 2.5. Infinite df makes them normal.
    prior_mean_for_intercept, prior_scale_for_intercept, prior_df_for_intercept : float
        The same for the prediction at the columns' means; its default scale is 10.
    scaled : bool
        Whether the scales are relative to the spread of the columns, and of a gaussian outcome.
    maxit : int
        The most iterations.

    Examples
    --------
    >>> from pyensemble.learners.bayesglm import BayesGLMRegressor
    >>> BayesGLMRegressor().fit([[1], [2], [3], [4]], [2, 4, 5, 8]).coef_.round(1)
    array([1.9])
    """


class BayesGLMClassifier(_BayesGLM, GLMClassifier):
    """Logistic regression with weak priors, as R's `bayesglm`. Separated classes do it no harm.

    The parameters and attributes are those of `BayesGLMRegressor`, except that `family` is
    "binomial", perhaps with a link: "binomial(link='probit')".

    Examples
    --------
    >>> from pyensemble.learners.bayesglm import BayesGLMClassifier
    >>> BayesGLMClassifier().fit([[0], [1], [2], [3]], list("aabb")).predict([[0], [3]]).tolist()
    ['a', 'b']
    """


def _is_scale(values: FloatArray) -> Any:
    return np.isfinite(values) & (values > 0)


def _spreads(x: FloatArray) -> FloatArray:
    """1 for a constant column, the range of a two-valued one, and otherwise twice the SD."""
    least, most = x.min(axis=0), x.max(axis=0)
    two_valued = ((x == least) | (x == most)).all(axis=0)
    return np.where(least == most, 1, np.where(two_valued, most - least, 2 * x.std(axis=0, ddof=1)))


def _posterior_mode(
    x: FloatArray,
    y: FloatArray,
    weights: FloatArray,
    family: Family,
    priors: _Priors,
    maxit: int,
    epsilon: float,
) -> Scored:
    augmented, variances = np.vstack([x, priors.rows]), priors.first_scales**2
    dispersion = 1.0 if family.has_unit_dispersion else float(y.var(ddof=1)) / 10_000
    linear = family.linear(family.starting_mean(y, weights))
    mean = family.mean(linear)
    deviance = family.deviance(y, mean, weights)
    coefficients, iterations, converged = None, 0, False
    while iterations < maxit and not converged:
        checkpoint()
        working, scale = working_regression(y, weights, family, linear, mean)
        scales = np.append(scale, np.sqrt(dispersion / variances))
        solution = least_squares(augmented, np.append(working, priors.means), scales, 0.0)
        coefficients, linear, mean = valid_step(
            x, coefficients, solution.coefficients, family, maxit
        )
        root = lapack.dtrtri(solution.triangle)[0]
        variances = priors.variances(coefficients, dispersion * (root**2).sum(axis=1))
        before, deviance = (deviance, dispersion), family.deviance(y, mean, weights)
        squares = float(np.sum((scale * (working - linear)) ** 2))
        if not family.has_unit_dispersion:
            dispersion = (squares + dispersion * float(np.sum((x @ root) ** 2))) / len(y)
        iterations += 1
        settled = (
            has_settled(before[0], deviance, epsilon),
            has_settled(before[1], dispersion, epsilon),
        )
        converged = iterations > 1 and all(settled)
        solution = solution._replace(coefficients=coefficients)
    return Scored(solution, mean, deviance, squares, iterations, converged)
