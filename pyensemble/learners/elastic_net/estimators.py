"""The elastic net as scikit-learn estimators."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyensemble.core.arguments import number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.display import Block
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier, Regressor, Weighted
from pyensemble.learners.elastic_net.path import fit_path
from pyensemble.learners.elastic_net.settings import checked_settings, penalties
from pyensemble.learners.elastic_net.tables import PathReading, means_of
from pyensemble.rng import RandomStream


class _ElasticNet(Weighted):
    size_limits = "each column"

    def __init__(
        self,
        alpha: float = 1.0,
        lambda_: float | None = 0.01,
        *,
        family: str | None = None,
        standardize: bool = True,
        intercept: bool = True,
        nlambda: int = 100,
        lambda_min_ratio: float | None = None,
        lambdas: ArrayLike | None = None,
        thresh: float = 1e-7,
        maxit: int = 100_000,
        penalty_factor: ArrayLike = 1.0,
        lower_limits: ArrayLike = -np.inf,
        upper_limits: ArrayLike = np.inf,
    ) -> None:
        self.alpha = alpha
        self.lambda_ = lambda_
        self.family = family
        self.standardize = standardize
        self.intercept = intercept
        self.nlambda = nlambda
        self.lambda_min_ratio = lambda_min_ratio
        self.lambdas = lambdas
        self.thresh = thresh
        self.maxit = maxit
        self.penalty_factor = penalty_factor
        self.lower_limits = lower_limits
        self.upper_limits = upper_limits

    def _fit(self, design: Design, rng: RandomStream) -> None:
        penalty = 0.0 if self.lambda_ is None else number("lambda_", self.lambda_, 0)
        self.path_ = fit_path(design, checked_settings(vars(self), design))
        slopes, intercepts = self.path_.at(penalty)
        single = len(slopes) == 1
        self.coef_: FloatArray = slopes[0] if single else slopes
        self.intercept_ = float(intercepts[0]) if single else intercepts

    def _scores(self, x: FloatArray, lambda_: float | None) -> FloatArray:
        if lambda_ is None:
            return x @ np.atleast_2d(self.coef_).T + self.intercept_
        slopes, intercepts = self.path_.at(number("lambda_", lambda_, 0))
        return x @ slopes.T + intercepts

    def reading(self, s: ArrayLike | None = None) -> PathReading:
        """The path at the penalties `s`: by default at `lambda_`, or without one at all its own."""
        s = self.lambda_ if s is None else s
        classes = getattr(self, "levels_", np.empty(0)).tolist()
        chosen = self.path_.lambdas if s is None else penalties(s)
        return PathReading(self.path_, self._family(), classes, chosen)

    def coefficients(self, s: ArrayLike | None = None) -> pd.Series | pd.DataFrame:
        """R's `coef`: the intercept and slopes, at the penalties that `reading` takes."""
        return self.reading(s).coefficients(self.columns_)

    def coefficient_path(self) -> pd.DataFrame:
        """The slopes at each penalty; of a multinomial fit, every class's."""
        names = [column.name for column in self.columns_]
        if self._family() == "multinomial":
            names = [f"{name} ({label})" for label in self.reading().classes for name in names]
        slopes = self.path_.slopes.reshape(len(self.path_.lambdas), -1)
        index = pd.Index(self.path_.lambdas, name="lambda")
        return pd.DataFrame(slopes, index, pd.Index(names, tupleize_cols=False))

    def printout(self) -> list[Block]:
        """R's `print`: at each penalty, the columns in use and the deviance explained."""
        table = {
            "Df": self.path_.slopes.any(axis=1).sum(axis=1),
            "%Dev": (100 * self.path_.explained).round(2) + 0.0,
            "Lambda": self.path_.lambdas,
        }
        return [f"Elastic net ({self._family()}), alpha = {self.alpha:g}", pd.DataFrame(table)]

    def _family(self) -> str:
        if not hasattr(self, "levels_"):
            return self.family or "gaussian"
        return "multinomial" if self.path_.slopes.shape[1] > 1 else "binomial"

    def __sklearn_is_fitted__(self) -> bool:
        # scikit-learn would take the parameter `lambda_` for a fitted attribute.
        return hasattr(self, "path_")


class ElasticNetRegressor(Regressor, _ElasticNet):
    """Least squares with a lasso and a ridge penalty, as R's `glmnet`.

    As in R, a whole path of penalties is fitted, and the coefficients at `lambda_` are interpolated
    along it. Constant columns get a coefficient of zero.

    Parameters
    ----------
    alpha : float
        The lasso's share of the penalty: 1 is the lasso, 0 is ridge regression.
    lambda_ : float or None
        The penalty's strength. Values beyond the path get the fit at its nearer end. With None,
        `predict` uses the least penalty, and `coefficients` gives the whole path.
    family : str, optional
        "gaussian"; for counts, "poisson"; for classes, "binomial" or "multinomial". By default it
        follows the outcome. With zeros and ones, "binomial" predicts the probability of a one.
    standardize : bool
        Whether the penalty applies to columns scaled to unit variance. Coefficients are always
        reported in the columns' own units.
    intercept : bool
    nlambda : int
        The most penalties on the path.
    lambda_min_ratio : float, optional
        The path's last penalty over its first: 1e-4, or 0.01 with fewer rows than columns.
    lambdas : sequence, optional
        The path's penalties, in place of those two: R's `lambda`.
    thresh : float
        The convergence threshold, as a share of the null deviance.
    maxit : int
        The most passes over the data, for the whole path.
    penalty_factor : float, sequence or mapping
        Each column's relative penalty: 0 for none, infinity to exclude it. A factor counts as its
        contrast columns.
    lower_limits, upper_limits : float, sequence or mapping
        Bounds on the coefficients, which must allow zero. `lower_limits=0` keeps a stack's weights
        from being negative.

    Attributes
    ----------
    coef_, intercept_ : the fit at `lambda_`.
    path_ : the fits at all penalties; `path_.at(penalty)` gives slopes and intercepts.

    Examples
    --------
    >>> from pyensemble.learners.elastic_net import ElasticNetRegressor
    >>> x = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    >>> ElasticNetRegressor(lambda_=0.5).fit(x, [-2.25, -1.75, 1.75, 2.25]).coef_.round(3)
    array([1.5, 0. ])
    """

    def values(self, x: FloatArray, lambda_: float | None = None) -> FloatArray:
        """Predictions for encoded rows, at the model's own penalty or at another."""
        return means_of(self._scores(x, lambda_), self._family())[:, -1]


class ElasticNetClassifier(Classifier, _ElasticNet):
    """Logistic or multinomial regression with a lasso and a ridge penalty, as R's `glmnet`.

    The parameters are those of `ElasticNetRegressor`.

    Attributes
    ----------
    coef_, intercept_ : the fit at `lambda_`. A binomial fit describes the second class; a
        multinomial one has a row per class.
    path_ : the fits at all penalties; `path_.at(penalty)` gives slopes and intercepts.

    Examples
    --------
    >>> from pyensemble.learners.elastic_net import ElasticNetClassifier
    >>> model = ElasticNetClassifier().fit([[1], [2], [3], [4]], ["low", "low", "top", "top"])
    >>> model.predict([[0], [5]]).tolist()
    ['low', 'top']
    """

    def probabilities(self, x: FloatArray, lambda_: float | None = None) -> FloatArray:
        """Probabilities for encoded rows, at the model's own penalty or at another."""
        return means_of(self._scores(x, lambda_), self._family())


def elastic_net_for(design: Design, **settings: Any) -> ElasticNetClassifier | ElasticNetRegressor:
    """The unfitted estimator that suits the design's outcome."""
    return ElasticNetClassifier(**settings) if design.classes else ElasticNetRegressor(**settings)
