"""R's `lm` and `glm`."""

from collections.abc import Hashable
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import linalg, special
from sklearn.base import clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pyensemble.core.arguments import flag, fraction, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.display import Block, Report
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier, Regressor, Weighted, weighted_rows
from pyensemble.learners.families import EPSILON, Family, parse_family
from pyensemble.learners.fisher_scoring import Scored, fisher_scoring
from pyensemble.learners.least_squares import Solution, least_squares, warn_of_dropped
from pyensemble.learners.linear_reports import (
    coefficient_block,
    deviance_block,
    glm_summary,
    kept_columns,
    lm_summary,
    statsmodels_results,
)
from pyensemble.learners.magnitudes import SizeLimits
from pyensemble.rng import RandomStream, as_stream

LM_TOLERANCE = 1e-7


class LinearModel(Weighted):
    """Coefficients with their standard errors."""

    size_limits: ClassVar[SizeLimits] = "overall"

    def coefficients(self) -> pd.Series:
        """R's `coef`: the intercept first, and NaN for dropped columns."""
        return self.summary()["Estimate"].rename(None)

    def printout(self) -> list[Block]:
        """R's `print`."""
        return [coefficient_block(self.coefficients())]

    def as_statsmodels(self, design: Design, index: pd.Index, outcome_name: Hashable) -> Any:
        """The fit to the training `design` as statsmodels' results."""
        # A model from an older file, or from R, lacks the factor of its covariance.
        model = self if hasattr(self, "triangle_") else clone(self).fit_design(design, as_stream(0))
        return statsmodels_results(model, design, index, outcome_name)

    def linear_predictor(self, x: FloatArray) -> FloatArray:
        """Predictions on the scale of the link."""
        return self._linear(x)

    def linear_errors(self, x: FloatArray) -> FloatArray:
        """The standard errors of `linear_predictor`."""
        whitened = linalg.solve_triangular(self.triangle_, kept_columns(self, x).T, trans="T")
        errors: FloatArray = np.sqrt(self.dispersion_) * np.linalg.norm(whitened, axis=0)
        return errors

    def summary(self) -> pd.DataFrame:
        """The coefficient table of R's `summary`. The rows of dropped columns are missing."""
        check_is_fitted(self)
        names: list[Hashable] = [column.name for column in self.columns_]
        estimates, errors = np.where(self.dropped_, np.nan, self.coef_), self.coef_se_
        if self.intercept_se_ is not None:
            names = ["(Intercept)", *names]
            estimates = np.append(self.intercept_, estimates)
            errors = np.append(self.intercept_se_, errors)
        with np.errstate(all="ignore"):
            statistics = estimates / errors
        if self._dispersion_is_known():
            letter, tails = "z", special.ndtr(-np.abs(statistics))
        else:
            letter, tails = "t", special.stdtr(self.df_residual_, -np.abs(statistics))
        table = {
            "Estimate": estimates,
            "Std. Error": errors,
            f"{letter} value": statistics,
            f"Pr(>|{letter}|)": 2 * tails,
        }
        return pd.DataFrame(table, index=names)

    def _dispersion_is_known(self) -> bool:
        return False

    def _keep(self, solution: Solution, squares: float, n_rows: int, intercept: bool) -> None:
        """Store a solution, given its sum of squared Pearson residuals."""
        self.rank_ = int(solution.kept.sum())
        self.df_residual_ = n_rows - self.rank_
        estimated = squares / self.df_residual_ if self.df_residual_ else np.nan
        self.dispersion_ = 1.0 if self._dispersion_is_known() else estimated
        errors = solution.unscaled_errors() * np.sqrt(self.dispersion_)
        first = int(intercept)
        self.intercept_ = float(solution.coefficients[0]) if intercept else 0.0
        self.intercept_se_ = float(errors[0]) if intercept else None
        self.coef_: FloatArray = solution.coefficients[first:]
        self.coef_se_: FloatArray = errors[first:]
        self.dropped_ = ~solution.kept[first:]
        self.triangle_ = solution.triangle
        warn_of_dropped(self.columns_, ~self.dropped_)

    def _linear(self, x: FloatArray) -> FloatArray:
        return x @ self.coef_ + self.intercept_


class LMRegressor(Regressor, LinearModel):
    """Least squares, as R's `lm`.

    A column that is constant, or a combination of earlier ones, is dropped with a warning.

    Parameters
    ----------
    intercept : bool

    Attributes
    ----------
    coef_, coef_se_ : a coefficient and its standard error per column; 0 and NaN where `dropped_`.
    intercept_, intercept_se_ : the same for the intercept; 0 and None without one.
    sigma_, r_squared_, df_residual_ : as in R's `summary`.

    Examples
    --------
    >>> from pyensemble.learners.glm import LMRegressor
    >>> model = LMRegressor().fit(pd.DataFrame({"dose": [1, 2, 3, 4]}), [2, 4, 5, 8])
    >>> model.summary().round(3).loc[["dose"]]
          Estimate  Std. Error  t value  Pr(>|t|)
    dose       1.9       0.265    7.181     0.019
    """

    def __init__(self, intercept: bool = True) -> None:
        self.intercept = intercept

    def _fit(self, design: Design, rng: RandomStream) -> None:
        intercept = flag("intercept", self.intercept)
        x, y, weights = model_rows(design, intercept)
        solution = least_squares(x, y, np.sqrt(weights), LM_TOLERANCE)
        squares = float(weights @ (y - x @ solution.coefficients) ** 2)
        total = float(weights @ (y - intercept * np.average(y, weights=weights)) ** 2)
        self._keep(solution, squares, len(y), intercept)
        self.sigma_ = float(np.sqrt(self.dispersion_))
        self.r_squared_ = 1 - squares / total if total else np.nan

    def values(self, x: FloatArray) -> FloatArray:
        return self._linear(x)

    def summary_of(self, design: Design | None) -> Report:
        """All of R's `summary`."""
        return lm_summary(self, design)


class _GLM(LinearModel):
    family: str
    link: str | None
    maxit: int
    epsilon: float
    intercept: bool = True

    def printout(self) -> list[Block]:
        """R's `print`."""
        return [*self._notes(), *super().printout(), deviance_block(self)]

    def summary_of(self, design: Design | None) -> Report:
        """All of R's `summary`."""
        return glm_summary(self, self._notes())

    def _notes(self) -> list[str]:
        return [f"Family: {self.family_}, link: {self.link_}"]

    def checked_settings(self, design: Design) -> tuple[Family, int, float]:
        """The family, `maxit` and `epsilon`, provided that they suit this outcome."""
        family = parse_family(self.family, self.link)
        if design.n_classes > 2:
            raise DataError(
                f"Only binary classification is supported by glm, but y has {design.n_classes} "
                "classes. Use multinom, glmnet or lda."
            )
        if design.classes and family.kind != "binomial":
            raise ArgumentError(
                f"family {family.name!r} needs a numeric outcome, but y holds classes. Use "
                "'binomial' or 'quasibinomial'."
            )
        family.check_outcome(design.y)
        return family, whole_number("maxit", self.maxit), fraction("epsilon", self.epsilon)

    def _fit(self, design: Design, rng: RandomStream) -> None:
        family, maxit, epsilon = self.checked_settings(design)
        self.family_, self.link_ = family
        intercept = flag("intercept", self.intercept)
        x, y, weights = model_rows(design, intercept)
        with np.errstate(all="ignore"):
            scored = fisher_scoring(x, y, weights, family, maxit, epsilon)
            self._keep(scored.solution, scored.pearson, len(y), intercept)
            overall = np.full(len(y), np.average(y, weights=weights))
            if not intercept:
                overall = family.mean(np.zeros(len(y)))
            self.null_deviance_ = float(family.distribution().deviance(y, overall, weights))
            self.aic_ = aic_before_coefficients(family, y, weights, scored) + 2 * self.rank_
        self.deviance_, self.df_null_ = scored.deviance, len(y) - intercept
        self.n_iter_, self.converged_ = scored.iterations, scored.converged
        _warn_of_trouble(family, y, scored)

    def _dispersion_is_known(self) -> bool:
        return Family(self.family_, self.link_).has_unit_dispersion

    def _mean(self, x: FloatArray) -> FloatArray:
        return Family(self.family_, self.link_).mean(self._linear(x))


class GLMRegressor(Regressor, _GLM):
    """A generalised linear model of a numeric outcome, as R's `glm`. It predicts the mean.

    A column that is constant, or a combination of earlier ones, is dropped with a warning.

    Parameters
    ----------
    family : str
        "gaussian", "poisson", "quasipoisson", "Gamma", "inverse.gaussian", or for proportions
        "binomial" or "quasibinomial". It may name a link as in R: "Gamma(link='log')".
    link : str, optional
        "identity", "log", "inverse", "sqrt" or "1/mu^2"; for proportions also "logit", "probit",
        "cauchit" or "cloglog". By default, the family's usual one.
    maxit : int
        The most iterations.
    epsilon : float
        Iterations stop once the deviance changes by less than this share.
    intercept : bool

    Attributes
    ----------
    coef_, coef_se_ : a coefficient and its standard error per column; 0 and NaN where `dropped_`.
    intercept_, intercept_se_ : the same for the intercept.
    deviance_, null_deviance_, aic_, dispersion_, df_residual_, df_null_ : as in R's `summary`.
    n_iter_, converged_ : how the iterations ended.

    Examples
    --------
    >>> from pyensemble.learners.glm import GLMRegressor
    >>> model = GLMRegressor("poisson").fit([[0], [0], [1], [1]], [1, 3, 5, 7])
    >>> np.exp(model.coef_).round(3)
    array([3.])
    """

    def __init__(
        self,
        family: str = "gaussian",
        link: str | None = None,
        maxit: int = 25,
        epsilon: float = 1e-8,
        intercept: bool = True,
    ) -> None:
        self.family = family
        self.link = link
        self.maxit = maxit
        self.epsilon = epsilon
        self.intercept = intercept

    def values(self, x: FloatArray) -> FloatArray:
        return self._mean(x)


class GLMClassifier(Classifier, _GLM):
    """Unpenalised logistic regression and its relatives for two classes, as R's `glm`.

    The coefficients describe the second class. Separated classes give R's finite result, with a
    warning. The attributes are those of `GLMRegressor`.

    Parameters
    ----------
    family : {"binomial", "quasibinomial"}
        It may name a link as in R: "binomial(link='probit')".
    link : {"logit", "probit", "cauchit", "cloglog", "log"}, optional
    maxit : int
        The most iterations.
    epsilon : float
        Iterations stop once the deviance changes by less than this share.
    intercept : bool

    Examples
    --------
    >>> from pyensemble.learners.glm import GLMClassifier
    >>> x = pd.DataFrame({"treated": [0, 0, 0, 1, 1, 1]})
    >>> model = GLMClassifier().fit(x, ["ill", "ill", "well", "ill", "well", "well"])
    >>> model.summary().round(3)
                 Estimate  Std. Error  z value  Pr(>|z|)
    (Intercept)    -0.693       1.225   -0.566     0.571
    treated         1.386       1.732    0.800     0.423
    """

    def __init__(
        self,
        family: str = "binomial",
        link: str | None = None,
        maxit: int = 25,
        epsilon: float = 1e-8,
        intercept: bool = True,
    ) -> None:
        self.family = family
        self.link = link
        self.maxit = maxit
        self.epsilon = epsilon
        self.intercept = intercept

    def modelled_class_note(self) -> str:
        """Which class the coefficients are about; caret's event is the other one."""
        first, second = (listing([level]) for level in self.levels_.tolist())
        return f"As in R, the coefficients model the probability of {second}, not of {first}."

    def _notes(self) -> list[str]:
        return ["\n".join([*super()._notes(), self.modelled_class_note()])]

    def probabilities(self, x: FloatArray) -> FloatArray:
        # Links such as "log" can leave the unit interval on new rows.
        second = self._mean(x).clip(0, 1)
        return np.column_stack([1 - second, second])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def model_rows(design: Design, intercept: bool) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The model matrix, outcome and weights of the rows that count."""
    x, y, weights = weighted_rows(design)
    matrix = np.ones((len(y), x.shape[1] + intercept), order="F")
    matrix[:, int(intercept) :] = x
    return matrix, y.astype(np.float64), weights


def aic_before_coefficients(
    family: Family, y: FloatArray, weights: FloatArray, scored: Scored
) -> float:
    """R's AIC, before the charge for the coefficients."""
    likelihood: Any = family.distribution().loglike
    if family.name == "binomial":
        trials, successes = weights.round(), (weights * y).round()
        logs = special.xlogy(successes, scored.mean) + special.xlog1py(
            trials - successes, -scored.mean
        )
        ways = -np.log1p(trials) - special.betaln(successes + 1, trials - successes + 1)
        return float(-2 * np.sum(logs + ways))
    if family.name == "poisson":
        counts = np.allclose(y, y.round(), rtol=1e-7, atol=1e-7)
        return float(-2 * likelihood(y, scored.mean, freq_weights=weights)) if counts else np.inf
    if family.name == "gaussian":
        scale = scored.deviance / len(y)
        return float(2 - 2 * likelihood(y, scored.mean, var_weights=weights, scale=scale))
    if family.name == family.kind:
        scale = scored.deviance / weights.sum()
        return float(2 - 2 * likelihood(y, scored.mean, freq_weights=weights, scale=scale))
    return np.nan


def _warn_of_trouble(family: Family, y: FloatArray, scored: Scored) -> None:
    certain = (np.minimum(scored.mean, 1 - scored.mean) < 10 * EPSILON).any()
    perfect = (np.minimum(y, 1 - y) == 0).all() and (np.abs(y - scored.mean) < 0.5).all()
    if family.kind == "binomial" and (certain or (perfect and scored.deviance < 1e-3)):
        warn(
            "glm fitted probabilities of 0 or 1: the predictors separate the classes, fully or in "
            "part, so coefficients and standard errors may mean little. glmnet avoids this."
        )
    elif not scored.converged:
        warn(f"glm did not converge in {scored.iterations} iterations. Raise maxit.")
