"""SuperLearner's combiners for classes whose weights take a numerical search."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit, log_softmax, logit, softmax

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.data.design import Design, case_weights, outcome_matrix
from pyensemble.learners.combiners.lbfgsb import lbfgsb_minimum
from pyensemble.learners.combiners.least_squares import normalised
from pyensemble.learners.combiners.members import (
    ClassCombiner,
    by_member,
    weighted_sum,
    with_complement,
)
from pyensemble.metrics.curves import running_area

_TRIM = 0.001
_PROBE = 0.001


class NNLogLikClassifier(ClassCombiner):
    """SuperLearner's method.NNloglik: a weighted mean of the members' log odds.

    Probabilities are first held within 0.001 of 0 and 1. The non-negative weights maximise the
    likelihood, and are then scaled to sum to 1. For more than two classes the mean is of log
    probabilities, followed by a softmax.
    """

    def _member_weights(self, design: Design) -> FloatArray:
        logs = _log_scores(by_member(design.x, design.n_classes))
        found = likelihood_coefficients(logs, outcome_matrix(design), case_weights(design))
        return normalised(found, design)

    def _pooled(self, members: FloatArray) -> FloatArray:
        used = self.weights_ > 0
        pooled = weighted_sum(_log_scores(members[:, used]), self.weights_[used])
        if pooled.shape[1] == 2:
            return with_complement(expit(pooled[:, 1]))
        return np.asarray(softmax(pooled, axis=1))


class AUCClassifier(ClassCombiner):
    """SuperLearner's method.AUC: a local search, from equal weights, for the largest ROC area.

    For more than two classes it is the mean area of each class against the rest. The area is a
    step function of the weights, so on few rows the search often stays where it starts.
    """

    def _member_weights(self, design: Design) -> FloatArray:
        members = by_member(design.x, design.n_classes)
        equal = np.full(members.shape[1], 1 / members.shape[1])
        present = np.unique(design.y[case_weights(design) > 0])
        if len(present) < 2:
            return equal
        scored = present[1:] if design.n_classes == 2 else present
        tasks = [(np.ascontiguousarray(members[:, :, k]), design.y == k) for k in scored]
        return normalised(area_coefficients(tasks, design.weights, equal), design)


def likelihood_coefficients(logs: FloatArray, truth: FloatArray, weights: FloatArray) -> FloatArray:
    """The likeliest non-negative weights of log scores with the axes (row, member, class)."""

    def deviance(beta: FloatArray) -> tuple[float, FloatArray]:
        log_p = log_softmax(weighted_sum(logs, beta), axis=1)
        slope = np.einsum("imk,ik->m", logs, weights[:, None] * (np.exp(log_p) - truth))
        return -2 * float((weights[:, None] * truth * log_p).sum()), 2 * slope

    return lbfgsb_minimum(deviance, np.zeros(logs.shape[1]))


def area_coefficients(
    tasks: Sequence[tuple[FloatArray, BoolArray]], weights: FloatArray | None, start: FloatArray
) -> FloatArray:
    """Where the search for the largest mean area ends. A task is a class's scores and rows."""

    def loss(beta: FloatArray) -> float:
        # The matrix product rounds as R's does, and on a step function rounding steers.
        areas = [running_area(z @ beta, events, weights) for z, events in tasks]
        return 1 - sum(areas) / len(areas)

    return lbfgsb_minimum(lambda beta: (loss(beta), _probed_slope(loss, beta)), start)


def _log_scores(members: FloatArray) -> FloatArray:
    """Log probabilities, up to a constant per row and member; for two classes, 0 and log odds."""
    trimmed = members.clip(_TRIM, 1 - _TRIM)
    if members.shape[2] != 2:
        return np.log(trimmed)
    odds = logit(trimmed[:, :, 1])
    return np.stack([np.zeros_like(odds), odds], axis=2)


def _probed_slope(loss: Callable[[FloatArray], float], beta: FloatArray) -> FloatArray:
    """Central differences that stop short at zero, as R's `optim` takes them."""
    slope = np.empty(len(beta))
    for member, probe in enumerate(_PROBE * np.eye(len(beta))):
        span = _PROBE + min(_PROBE, beta[member])
        slope[member] = (loss(beta + probe) - loss((beta - probe).clip(min=0))) / span
    return slope
