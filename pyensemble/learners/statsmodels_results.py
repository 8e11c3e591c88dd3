"""statsmodels' results objects that hold R's numbers.

statsmodels stops a GLM's iterations elsewhere than R, and does not count an estimated dispersion as
a parameter in its AIC and BIC. So the estimates are handed to it, and those two are R's.
"""

from typing import Any

import numpy as np
import pandas as pd
from statsmodels.genmod.generalized_linear_model import GLM, GLMResults, GLMResultsWrapper
from statsmodels.regression import linear_model

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.families import Family


class _CriteriaAsInR:
    llf: float
    nobs: float
    n_parameters: int

    @property
    def aic(self) -> float:
        return 2 * self.n_parameters - 2 * self.llf

    @property
    def bic(self) -> float:
        return float(np.log(self.nobs) * self.n_parameters - 2 * self.llf)


class _OLSResults(_CriteriaAsInR, linear_model.OLSResults):
    pass


class _WLSResults(_CriteriaAsInR, linear_model.RegressionResults):
    def get_influence(self) -> Any:
        """As in R, that of the rows once they are multiplied by the roots of their weights."""
        return linear_model.OLS(self.model.wendog, self.model.wexog).fit().get_influence()


class _GLMResults(_CriteriaAsInR, GLMResults):
    llf = np.nan


def lm_results(y: pd.Series, x: pd.DataFrame, weights: FloatArray | None) -> Any:
    """The results of least squares on columns of full rank."""
    model = linear_model.OLS(y, x) if weights is None else linear_model.WLS(y, x, weights)
    fitted = model.fit(method="qr")
    kind = _OLSResults if weights is None else _WLSResults
    results = kind(model, fitted.params.to_numpy(), model.normalized_cov_params)
    results.n_parameters = x.shape[1] + 1
    return linear_model.RegressionResultsWrapper(results)


def glm_results(
    y: pd.Series,
    x: pd.DataFrame,
    weights: FloatArray,
    family: Family,
    fitted: Any,
    covariance: FloatArray,
) -> Any:
    """The results of a `fitted` GLM, whose coefficients have this unscaled `covariance`."""
    distribution = type(family.distribution())(family.link_function(), check_link=False)
    model = GLM(y, x, distribution, var_weights=weights)
    estimates = fitted.coefficients().dropna().to_numpy()
    model.scale, model.scaletype = fitted.dispersion_, fitted.dispersion_
    model.mu = model.predict(estimates)
    model.weights = weights * distribution.weights(model.mu)
    is_estimated = not family.has_unit_dispersion
    results = _GLMResults(model, estimates, covariance, fitted.dispersion_, use_t=is_estimated)
    results.n_parameters = len(estimates) + is_estimated
    results.llf = results.n_parameters - fitted.aic_ / 2
    results.method, results.converged = "IRLS", fitted.converged_
    results.fit_history = {"iteration": fitted.n_iter_}
    return GLMResultsWrapper(results)
