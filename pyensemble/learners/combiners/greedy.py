"""caretEnsemble's greedyMSE: forward selection of columns, with replacement."""

import numpy as np

from pyensemble.core.arguments import whole_number
from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.compiled import checkpoint
from pyensemble.data.design import Design, case_weights, outcome_matrix
from pyensemble.learners.base import Classifier, Regressor, Weighted
from pyensemble.learners.combiners.members import as_shares, weighted_sum
from pyensemble.rng import RandomStream

MOST_STEPS = 1_000_000

_TIE = 1e-13


class _Greedy(Weighted):
    size_limits = "overall"

    def __init__(self, max_iter: int = 100) -> None:
        self.max_iter = max_iter

    def _fit(self, design: Design, rng: RandomStream) -> None:
        self.n_iter_ = whole_number("max_iter", self.max_iter, most=MOST_STEPS)
        targets = outcome_matrix(design)
        weights = case_weights(design)
        self.weights_ = np.column_stack(
            [_greedy_weights(design.x, target, weights, self.n_iter_) for target in targets.T]
        )
        self.used_columns_: BoolArray = np.any(self.weights_ > 0, axis=1)
        squares = ((self._scores(design.x) - targets) ** 2).mean(axis=1)
        self.rmse_ = float(np.sqrt(np.average(squares, weights=weights)))

    def _scores(self, x: FloatArray) -> FloatArray:
        return np.column_stack([weighted_sum(x, weights) for weights in self.weights_.T])


class GreedyRegressor(Regressor, _Greedy):
    """A weighted mean of columns, built by giving one unit of weight at a time to the best one.

    Parameters
    ----------
    max_iter : int, default=100
        The number of units. Each goes to the column that leaves the least squared error, the
        first one where several tie.

    Attributes
    ----------
    weights_ : ndarray of shape (columns, 1)
    used_columns_ : ndarray of bool
    rmse_ : float
        The error on the training rows.
    """

    def values(self, x: FloatArray) -> FloatArray:
        return weighted_sum(x, self.weights_[:, 0])


class GreedyClassifier(Classifier, _Greedy):
    """`GreedyRegressor` for each class's indicator, with the results scaled to sum to 1.

    Any column may serve any class, so `weights_` has shape (columns, classes). A negative score,
    which only a column that is no probability can cause, counts as zero.

    Parameters
    ----------
    max_iter : int, default=100
        The number of units of weight for each class.
    """

    def probabilities(self, x: FloatArray) -> FloatArray:
        return as_shares(self._scores(x).clip(min=0))


def _greedy_weights(
    x: FloatArray, target: FloatArray, weights: FloatArray, n_steps: int
) -> FloatArray:
    # With counts c, the squared error is c'Gc / (sum c)^2 for the errors' cross-products G, so
    # after one pass over the rows a step costs only as much as there are columns.
    errors = (x - target[:, None]) * np.sqrt(weights)[:, None]
    products = errors.T @ errors
    own = products.diagonal()
    growth, counts = own.copy(), np.zeros(x.shape[1])
    for step in range(1, n_steps + 1):
        checkpoint()
        least = growth.argmin()
        # Rounding must not decide between identical columns.
        chosen = np.argmax(growth <= growth[least] + _TIE * step * own[least])
        counts[chosen] += 1
        growth += 2 * products[chosen]
    return counts / n_steps
