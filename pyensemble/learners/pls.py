"""Partial least squares with orthogonal scores (NIPALS), as R's `plsr` and caret's `plsda`."""

import numpy as np
import pandas as pd
from scipy import special

from pyensemble.core.arguments import flag, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.display import Block, Report
from pyensemble.core.errors import listing, warn
from pyensemble.data.contrasts import expand_factors, expanded_columns
from pyensemble.data.design import Design, outcome_matrix
from pyensemble.learners.base import Classifier, Learner, Regressor
from pyensemble.learners.magnitudes import refuse_extreme_sizes
from pyensemble.rng import RandomStream

_MOST_ITERATIONS = 100
# What is left of the predictors below this share of their size is rounding error.
_ROUNDING = 1e-12


class _PLS(Learner):
    size_limits = "overall"
    # caret limits the components to the number of columns before factors are expanded.
    takes_factors = True

    def __init__(self, ncomp: int = 2, scale: bool = False) -> None:
        self.ncomp = ncomp
        self.scale = scale

    def responses(self, x: FloatArray, ncomp: int | None = None) -> FloatArray:
        """The fitted responses of encoded rows, from the first `ncomp` components or from all."""
        slopes = self.rotations_[:, :ncomp] @ self.y_loadings_[:, :ncomp].T
        centred = expand_factors(x, self.columns_) - self.x_means_
        return np.asarray(centred @ (slopes / self.x_scales_[:, None]) + self.y_means_)

    def coefficients(self, ncomp: int | None = None) -> pd.Series | pd.DataFrame:
        """R's `coef(intercept=TRUE)`. As there, with `scale` they apply to scaled predictors."""
        used = self.ncomp_ if ncomp is None else whole_number("ncomp", ncomp, 1, self.ncomp_)
        slopes = self.rotations_[:, :used] @ self.y_loadings_[:, :used].T
        intercepts = self.y_means_ - (self.x_means_ / self.x_scales_) @ slopes
        names = ["(Intercept)", *(column.name for column in expanded_columns(self.columns_))]
        table = pd.DataFrame(np.vstack([intercepts, slopes]), names, getattr(self, "levels_", None))
        return table if hasattr(self, "levels_") else table[0].rename(None)

    def summary_of(self, design: Design | None) -> Report:
        """The percentages of variance that the first components explain, as in R's `summary`."""
        considered = f"Number of components considered: {self.ncomp_}"
        if design is None:
            return Report([considered])
        x = (expand_factors(design.x, self.columns_) - self.x_means_) / self.x_scales_
        scores, y = x @ self.rotations_, outcome_matrix(design) - self.y_means_
        of_x = ((x.T @ scores) ** 2).sum(axis=0) / (scores**2).sum(axis=0) / (x**2).sum()
        shares = np.vstack([of_x, self.explained_ / (y**2).sum(axis=0)[:, None]])
        counts = [f"{k + 1} comps" for k in range(self.ncomp_)]
        table = pd.DataFrame(100 * shares.cumsum(axis=1), ["X", *(design.classes or "y")], counts)
        blocks: list[Block] = [considered, "TRAINING: % variance explained", table.round(2)]
        return Report(blocks, explained=table)

    def _fit(self, design: Design, rng: RandomStream) -> None:
        most = min(whole_number("ncomp", self.ncomp), len(design.columns), len(design.y) - 1)
        x = self._standardised(design)
        y = outcome_matrix(design)
        self.y_means_ = y.mean(axis=0)
        self.rotations_, self.y_loadings_, sizes = _components(x, y - self.y_means_, most)
        self.ncomp_ = len(sizes)
        self.explained_ = self.y_loadings_**2 * sizes
        slopes = self.y_loadings_ @ self.rotations_.T / self.x_scales_
        intercepts = self.y_means_ - slopes @ self.x_means_
        self.coef_ = slopes if design.classes else slopes[0]
        self.intercept_ = intercepts if design.classes else float(intercepts[0])

    def _standardised(self, design: Design) -> FloatArray:
        if flag("scale", self.scale):
            refuse_extreme_sizes(design, "each column")
        x = expand_factors(design.x, design.columns)
        constant = (x == x[0]).all(axis=0)
        self.x_means_ = np.where(constant, x[0], x.mean(axis=0))
        self.x_scales_ = np.ones(x.shape[1])
        if self.scale and not constant.all():
            self.x_scales_[~constant] = x[:, ~constant].std(axis=0, ddof=1)
        if self.scale and constant.any():
            columns = expanded_columns(design.columns)
            names = [columns[j].name for j in np.flatnonzero(constant)]
            warn(f"Left out of the fit, since constant columns cannot be scaled: {listing(names)}.")
        return np.asarray((x - self.x_means_) / self.x_scales_)


class PLSRegressor(Regressor, _PLS):
    """Partial least squares regression, as R's `plsr(method="oscorespls")`.

    Parameters
    ----------
    ncomp : int
        The number of components. No more are fitted than the data has room for.
    scale : bool
        Whether to divide each column by its standard deviation first.

    Attributes
    ----------
    coef_, intercept_ : the fit in the data's own units. A factor counts as its contrast columns.
    ncomp_ : the number of components fitted.
    rotations_ : a column per component, which turns standardised rows into its scores.
    y_loadings_, explained_ : each component's effect on each response, and the sum of squares that
        it explains.

    Examples
    --------
    >>> from pyensemble.learners.pls import PLSRegressor
    >>> PLSRegressor(ncomp=1).fit([[1, 1], [2, 2], [3, 3]], [2, 4, 6]).coef_.round(3)
    array([1., 1.])
    """

    def values(self, x: FloatArray, ncomp: int | None = None) -> FloatArray:
        """Predictions for encoded rows, from the first `ncomp` components or from all."""
        return self.responses(x, ncomp)[:, 0]


class PLSClassifier(Classifier, _PLS):
    """Partial least squares on the classes' indicators, as caret's `plsda`.

    Probabilities are the softmax of the fitted indicators, so they rank well but stay far from 0
    and 1. The parameters and attributes are those of `PLSRegressor`, with a row per class.

    Examples
    --------
    >>> from pyensemble.learners.pls import PLSClassifier
    >>> PLSClassifier(ncomp=1).fit([[0], [0], [1], [1]], list("aabb")).predict_proba([[1]]).round(3)
    array([[0.269, 0.731]])
    """

    def probabilities(self, x: FloatArray, ncomp: int | None = None) -> FloatArray:
        """Probabilities for encoded rows, from the first `ncomp` components or from all."""
        return np.asarray(special.softmax(self.responses(x, ncomp), axis=1))


def _components(
    x: FloatArray, y: FloatArray, most: int
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Rotations, y loadings and the scores' sums of squares. `x` and `y` are used up."""
    rotations, x_loadings = np.zeros((2, x.shape[1], most))
    y_loadings, sizes = np.zeros((y.shape[1], most)), np.zeros(most)
    noise = _ROUNDING * np.linalg.norm(x, axis=0)
    for a in range(most):
        checkpoint()
        x[:, np.linalg.norm(x, axis=0) <= noise] = 0
        weights = _direction(x.T @ y, int(np.argmax((y**2).sum(axis=0))))
        if not weights.any():
            return rotations[:, :a], y_loadings[:, :a], sizes[:a]
        scores = x @ weights
        sizes[a] = scores @ scores
        rotations[:, a] = weights - rotations[:, :a] @ (weights @ x_loadings[:, :a])
        x_loadings[:, a], y_loadings[:, a] = scores @ x / sizes[a], scores @ y / sizes[a]
        x -= np.outer(scores, x_loadings[:, a])
        y -= np.outer(scores, y_loadings[:, a])
    return rotations, y_loadings, sizes


def _direction(covariances: FloatArray, start: int) -> FloatArray:
    """Where R's power iteration from response `start` ends up, converged or not, in closed form."""
    left, strengths, right = np.linalg.svd(covariances, full_matrices=False)
    if not strengths[0]:
        return np.zeros(len(covariances))
    with np.errstate(under="ignore"):
        weights = left @ (
            right[:, start] * (strengths / strengths[0]) ** (2 * _MOST_ITERATIONS - 1)
        )
    length = np.linalg.norm(weights)
    return np.asarray(weights / length if length else left[:, 0])
