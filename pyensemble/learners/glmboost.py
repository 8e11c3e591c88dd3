"""Componentwise linear boosting, as R's `mboost::glmboost` (Bühlmann and Hothorn 2007)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pyensemble.core.arguments import choice, flag, number, positive, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import DataError
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier, Regressor, Weighted, weighted_rows
from pyensemble.learners.least_squares import named_coefficients
from pyensemble.rng import RandomStream


class _Rows(NamedTuple):
    """`candidates` has a row for the constant and for each column; `squares`, their sizes."""

    candidates: FloatArray
    squares: FloatArray
    y: FloatArray
    weights: FloatArray


class _GLMBoost(Weighted):
    size_limits = "each column"

    def __init__(
        self, mstop: int = 100, prune: str = "no", nu: float = 0.1, center: bool = True
    ) -> None:
        self.mstop = mstop
        self.prune = prune
        self.nu = nu
        self.center = center

    def checked_settings(self) -> tuple[int, bool, float, bool]:
        """`mstop`, whether to prune, `nu` and `center`."""
        return (
            whole_number("mstop", self.mstop),
            choice("prune", self.prune, ("yes", "no")) == "yes",
            number("nu", positive("nu", self.nu), 0, 1),
            flag("center", self.center),
        )

    def coefficients(self, mstop: int | None = None) -> pd.Series:
        """The intercept, with the offset in it, and the slopes after `mstop` steps or after all."""
        check_is_fitted(self)
        return named_coefficients(*self._line(mstop), self.columns_)

    def linear_predictor(self, x: FloatArray, mstop: int | None = None) -> FloatArray:
        """The boosted function of encoded rows, after at most `mstop` steps."""
        intercept, slopes = self._line(mstop)
        return x @ slopes + intercept

    def _line(self, mstop: int | None) -> tuple[float, FloatArray]:
        stop = None if mstop is None else whole_number("mstop", mstop)
        sums = np.bincount(self.chosen_[:stop], self.steps_[:stop], len(self.centres_) + 1)
        return float(self.offset_ + sums[0] - self.centres_ @ sums[1:]), sums[1:].astype(float)

    def _fit(self, design: Design, rng: RandomStream) -> None:
        mstop, prune, nu, center = self.checked_settings()
        rows = self._rows(design, center)
        self.offset_ = self._offset(float(np.average(rows.y, weights=rows.weights)))
        self._boost(rows, mstop, nu)
        self.mstop_ = int(np.argmin(self._criteria(rows, nu))) + 1 if prune else mstop
        self.chosen_: IntArray = self.chosen_[: self.mstop_]
        self.steps_: FloatArray = self.steps_[: self.mstop_]
        self.intercept_, self.coef_ = self._line(None)

    def _rows(self, design: Design, center: bool) -> _Rows:
        x, y, weights = weighted_rows(design)
        if (weights != weights.round()).any():
            # mboost takes whole weights as counts of rows, and gives all others a mean of 1.
            weights = weights / weights.mean()
        # As in R, the centres take no account of the weights.
        means = np.where((design.x == x[0]).all(axis=0), x[0], design.x.mean(axis=0))
        self.centres_ = means if center else np.zeros_like(means)
        candidates = np.vstack([np.ones(len(y)), (x - self.centres_).T])
        squares = candidates**2 @ weights
        return _Rows(candidates, np.where(squares > 0, squares, np.inf), y.astype(float), weights)

    def _boost(self, rows: _Rows, mstop: int, nu: float) -> None:
        lengths = np.sqrt(rows.squares)
        projections = rows.candidates * rows.weights / lengths[:, None]
        fitted = np.full(len(rows.y), self.offset_)
        self.chosen_, self.steps_ = np.zeros(mstop, np.int64), np.zeros(mstop)
        for m in range(mstop):
            checkpoint()
            gains = projections @ self._descent(rows.y, fitted)
            best = self.chosen_[m] = np.abs(gains).argmax()
            self.steps_[m] = nu * gains[best] / lengths[best]
            fitted += self.steps_[m] * rows.candidates[best]

    def _criteria(self, rows: _Rows, nu: float) -> FloatArray:
        """The AIC after each step, with the trace of the hat matrix B as degrees of freedom.

        A step needs only one row of X'WB, so that is kept in place of B, which is n by n.
        """
        weighted = rows.candidates * rows.weights
        smoothed, fitted = np.zeros_like(weighted), np.full(len(rows.y), self.offset_)
        criteria, degrees = np.zeros(len(self.steps_)), 0.0
        for m, (j, step) in enumerate(zip(self.chosen_, self.steps_, strict=True)):
            checkpoint()
            fitted += step * rows.candidates[j]
            unexplained = nu * (weighted[j] - smoothed[j]) / rows.squares[j]
            direction = self._curvature(fitted) * rows.candidates[j]
            smoothed += np.outer(weighted @ direction, unexplained)
            degrees += unexplained @ direction
            criteria[m] = self._criterion(rows, fitted, degrees)
        return criteria

    def _offset(self, mean: float) -> float:
        raise NotImplementedError

    def _descent(self, y: FloatArray, fitted: FloatArray) -> FloatArray:
        """The loss's negative gradient."""
        raise NotImplementedError

    def _curvature(self, fitted: FloatArray) -> FloatArray | float:
        raise NotImplementedError

    def _criterion(self, rows: _Rows, fitted: FloatArray, degrees: float) -> float:
        raise NotImplementedError


class GLMBoostRegressor(Regressor, _GLMBoost):
    """A linear model built in small steps, each along the best single column, as R's `glmboost`.

    Parameters
    ----------
    mstop : int
        The number of steps.
    prune : {"no", "yes"}
        Whether to go back to the step with the least AIC.
    nu : float
        The share of each least-squares step that is taken.
    center : bool
        Whether to centre the columns first.

    Attributes
    ----------
    coef_, intercept_ : the fit in the data's own units, with `offset_`, the start, included.
    mstop_, chosen_, steps_ : the number of steps kept, and each one's column (0 is the constant)
        and size.

    Examples
    --------
    >>> from pyensemble.learners.glmboost import GLMBoostRegressor
    >>> GLMBoostRegressor(mstop=2).fit([[1, 0], [2, 1], [3, 0]], [10, 20, 30]).coef_.round(3)
    array([1.9, 0. ])
    """

    def values(self, x: FloatArray, mstop: int | None = None) -> FloatArray:
        """Predictions for encoded rows, after at most `mstop` steps."""
        return self.linear_predictor(x, mstop)

    def _offset(self, mean: float) -> float:
        return mean

    def _descent(self, y: FloatArray, fitted: FloatArray) -> FloatArray:
        return y - fitted

    def _curvature(self, fitted: FloatArray) -> float:
        return 1.0

    def _criterion(self, rows: _Rows, fitted: FloatArray, degrees: float) -> float:
        """The corrected AIC of Hurvich, Simonoff and Tsai (1998)."""
        n = rows.weights.sum()
        with np.errstate(divide="ignore"):
            fit = np.log(rows.weights @ (rows.y - fitted) ** 2 / n)
            return float(fit + (1 + degrees / n) / (1 - (degrees + 2) / n))


class GLMBoostClassifier(Classifier, _GLMBoost):
    """Boosted logistic regression for two classes, as R's `glmboost(family=Binomial())`.

    The parameters and attributes are those of `GLMBoostRegressor`. As in R, the coefficients
    describe half the log odds of the second class.

    Examples
    --------
    >>> from pyensemble.learners.glmboost import GLMBoostClassifier
    >>> GLMBoostClassifier().fit([[0], [1], [2], [3]], list("aabb")).predict([[0], [3]]).tolist()
    ['a', 'b']
    """

    def probabilities(self, x: FloatArray, mstop: int | None = None) -> FloatArray:
        """Probabilities for encoded rows, after at most `mstop` steps."""
        second = special.expit(2 * self.linear_predictor(x, mstop))
        return np.column_stack([1 - second, second])

    def _fit(self, design: Design, rng: RandomStream) -> None:
        if design.n_classes > 2:
            raise DataError(
                "Only binary classification is supported by glmboost, but y has "
                f"{design.n_classes} classes. Use multinom, glmnet or gbm."
            )
        super()._fit(design, rng)

    def _offset(self, mean: float) -> float:
        if mean in (0, 1):
            raise DataError("Only one class has weight in this fit; glmboost needs both.")
        return float(special.logit(mean) / 2)

    def _descent(self, y: FloatArray, fitted: FloatArray) -> FloatArray:
        # The loss is the negative log likelihood in bits.
        return np.asarray((y - special.expit(2 * fitted)) * (2 / np.log(2)))

    def _curvature(self, fitted: FloatArray) -> FloatArray:
        second = special.expit(2 * fitted)
        return np.asarray(4 * second * (1 - second))

    def _criterion(self, rows: _Rows, fitted: FloatArray, degrees: float) -> float:
        likelihood = rows.weights @ special.log_expit((4 * rows.y - 2) * fitted)
        return float(2 * (degrees - likelihood))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
