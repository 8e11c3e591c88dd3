"""SuperLearner's `method.*`: how each finds the coefficients, measures risk and predicts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, xlog1py, xlogy

from pyensemble.core.arguments import choice
from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.departures import depart
from pyensemble.core.errors import DataError, warn
from pyensemble.data.design import Column, Design
from pyensemble.learners.combiners import least_squares, searched
from pyensemble.learners.combiners.members import weighted_sum
from pyensemble.metrics.curves import running_area
from pyensemble.sl.inputs import is_binary


class LevelOne(NamedTuple):
    """The held-out predictions, with zeros in the columns that `failed`, and what they aim at."""

    z: FloatArray
    y: FloatArray
    weights: FloatArray
    failed: BoolArray
    trim: float

    def design(self) -> Design:
        columns = tuple(map(Column, range(self.z.shape[1])))
        return Design(self.z, columns, self.y, None, self.weights)


class Loss(NamedTuple):
    """`of_rows(predictions, y)` gives each row's loss; without it, the measure is the AUC."""

    heading: str
    of_rows: Callable[[FloatArray, FloatArray], FloatArray] | None

    def measured(self, predictions: FloatArray, y: FloatArray, weights: FloatArray) -> FloatArray:
        """A value for each column. As in R, the weights are not scaled to a mean of 1."""
        if self.of_rows is None:
            return np.array([_area(column, y) for column in predictions.T])
        with np.errstate(invalid="ignore"):
            return np.asarray(
                (weights[:, None] * self.of_rows(predictions, y[:, None])).mean(axis=0)
            )


def _area(scores: FloatArray, y: FloatArray) -> float:
    is_known = y.min() < y.max() and not np.isnan(scores).any()
    return running_area(np.ascontiguousarray(scores), y == y.max(), None) if is_known else np.nan


def _squared_error(predictions: FloatArray, y: FloatArray) -> FloatArray:
    return (predictions - y) ** 2


def _log_loss(predictions: FloatArray, y: FloatArray) -> FloatArray:
    return np.asarray(-xlogy(y, predictions) - xlog1py(1 - y, -predictions))


SQUARED_ERROR = Loss("Mean Squared Error", _squared_error)
_LIKELIHOOD = Loss("Negative Log Likelihood (-2*log(L))", _log_loss)
_AREA = Loss("Area under ROC curve (AUC)", None)


class MetaMethod(NamedTuple):
    """`coefficients` need not sum to 1. Under the likelihood they weigh log odds."""

    coefficients: Callable[[LevelOne], FloatArray]
    loss: Loss
    own_risks: Callable[[LevelOne], FloatArray] | None = None

    def risks(self, data: LevelOne) -> FloatArray:
        if self.own_risks:
            return self.own_risks(data)
        return self.loss.measured(data.z, data.y, data.weights)

    def combined(
        self, predictions: FloatArray, coefficients: FloatArray, trim: float
    ) -> FloatArray:
        if self.loss is _LIKELIHOOD and coefficients.any():
            return np.asarray(expit(weighted_sum(_log_odds(predictions, trim), coefficients)))
        return weighted_sum(predictions, coefficients)


def _log_odds(predictions: FloatArray, trim: float) -> FloatArray:
    return np.asarray(logit(predictions.clip(trim, 1 - trim)))


def _non_negative(data: LevelOne) -> FloatArray:
    return least_squares.non_negative_coefficients(data.design())


def _convex(data: LevelOne) -> FloatArray:
    return least_squares.convex_coefficients(data.design())


def _likeliest(data: LevelOne) -> FloatArray:
    odds = _log_odds(data.z, data.trim)
    logs = np.stack([np.zeros_like(odds), odds], axis=2)
    truth = np.column_stack([1 - data.y, data.y])
    return searched.likelihood_coefficients(logs, truth, data.weights)


def _likeliest_mixture(data: LevelOne) -> FloatArray:
    """As in R, the weights count in this method's risks but not in its search."""
    kept = least_squares.distinct_columns(data.z)
    odds = _log_odds(data.z[:, kept], data.trim)

    def loss(beta: FloatArray) -> tuple[float, FloatArray]:
        linear = odds @ beta
        value = np.mean(np.logaddexp(0, linear) - data.y * linear)
        return float(value), (expit(linear) - data.y) @ odds / len(odds)

    found = minimize(
        loss,
        np.full(len(kept), 1 / len(kept)),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(kept),
        constraints={"type": "eq", "fun": lambda beta: beta.sum() - 1, "jac": np.ones_like},
        options={"ftol": 1e-16, "maxiter": 1000},
    )
    coefficients = np.zeros(data.z.shape[1])
    coefficients[kept] = np.where(found.x < least_squares.LEAST_CONVEX_WEIGHT, 0, found.x)
    return coefficients


def _deviances(data: LevelOne) -> FloatArray:
    trimmed = data.z.clip(data.trim, 1 - data.trim)
    return 2 * len(data.y) * _LIKELIHOOD.measured(trimmed, data.y, data.weights)


def _largest_area(data: LevelOne) -> FloatArray:
    start = ~data.failed / np.count_nonzero(~data.failed)
    return searched.area_coefficients([(data.z, data.y == data.y.max())], None, start)


def _missed_areas(data: LevelOne) -> FloatArray:
    return 1 - _AREA.measured(data.z, data.y, data.weights)


META_METHODS = {
    "method.NNLS": MetaMethod(_non_negative, SQUARED_ERROR),
    "method.NNLS2": MetaMethod(_non_negative, SQUARED_ERROR),
    "method.CC_LS": MetaMethod(_convex, SQUARED_ERROR),
    "method.NNloglik": MetaMethod(_likeliest, _LIKELIHOOD),
    "method.CC_nloglik": MetaMethod(_likeliest_mixture, _LIKELIHOOD, _deviances),
    "method.AUC": MetaMethod(_largest_area, _AREA, _missed_areas),
}


def checked_method(method: object, y: FloatArray) -> str:
    name = choice("method", method, META_METHODS)
    loss = META_METHODS[name].loss
    if (loss is _LIKELIHOOD and not is_binary(y)) or (loss is _AREA and len(np.unique(y)) != 2):
        raise DataError(f'{name} needs y to hold only zeros and ones. Use "method.NNLS".')
    return name


def weighed(
    method: str, data: LevelOne, names: list[str], as_r: bool
) -> tuple[FloatArray, FloatArray]:
    """The coefficients, which sum to 1, and every column's risk."""
    meta = META_METHODS[method]
    coefficients, risks = np.where(data.failed, 0, meta.coefficients(data)), meta.risks(data)
    if coefficients.any():
        return coefficients / coefficients.sum(), risks
    if as_r:
        warn("Every learner got zero weight, so as in R every prediction is 0.")
        return coefficients, risks
    working = np.flatnonzero(~data.failed)
    best = working[np.nan_to_num(risks[working], nan=np.inf).argmin()]
    depart(
        "zero_weights",
        f"Every learner got zero weight, where R predicts 0; {names[best]} has the least risk and "
        "is used alone.",
    )
    coefficients[best] = 1
    return coefficients, risks
