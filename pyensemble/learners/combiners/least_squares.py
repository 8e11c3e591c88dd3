"""SuperLearner's combiners under squared error (van der Laan, Polley and Hubbard 2007)."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import warn
from pyensemble.data.design import Design, case_weights, outcome_matrix
from pyensemble.learners.combiners.members import (
    ClassCombiner,
    Combiner,
    RegressionCombiner,
    by_member,
    member_names,
)

LEAST_CONVEX_WEIGHT = 1e-4
_SAME_COLUMN = 1e-10


class _Problem(NamedTuple):
    """Plain least squares: one column per member, with the case weights multiplied in."""

    z: FloatArray
    y: FloatArray


class _NNLS(Combiner):
    def _member_weights(self, design: Design) -> FloatArray:
        return normalised(non_negative_coefficients(design), design)


class _Convex(Combiner):
    def _member_weights(self, design: Design) -> FloatArray:
        return normalised(convex_coefficients(design), design)


class _Discrete(Combiner):
    def _member_weights(self, design: Design) -> FloatArray:
        return _best_member_alone(design)


class NNLSRegressor(RegressionCombiner, _NNLS):
    """SuperLearner's method.NNLS: non-negative least squares, then scaled to sum to 1.

    A member that repeats an earlier one gets no weight. If no member gets any, the one with the
    least squared error takes it all, with a warning.
    """


class RawNNLSRegressor(RegressionCombiner):
    """caret's nnls: non-negative least squares without an intercept, and without rescaling.

    Its columns may be any predictors. One that repeats an earlier one gets no weight.
    """

    def _member_weights(self, design: Design) -> FloatArray:
        return non_negative_coefficients(design)


class NNLSClassifier(ClassCombiner, _NNLS):
    """`NNLSRegressor` on the second of two classes' indicator, or on all indicators of more."""


class ConvexRegressor(RegressionCombiner, _Convex):
    """SuperLearner's method.CC_LS: least squares over non-negative weights that sum to 1.

    Weights under 1e-4 become zero, as do those of members that repeat an earlier one or predict
    nothing but zero.
    """


class ConvexClassifier(ClassCombiner, _Convex):
    """`ConvexRegressor` on the second of two classes' indicator, or on all indicators of more."""


class DiscreteRegressor(RegressionCombiner, _Discrete):
    """The discrete super learner: the first member with the least squared error."""


class DiscreteClassifier(ClassCombiner, _Discrete):
    """The discrete super learner: the first member with the least Brier score."""


def normalised(weights: FloatArray, design: Design) -> FloatArray:
    """Weights that sum to 1. Where SuperLearner would predict 0, the best member stands in."""
    if weights.any():
        return np.asarray(weights / weights.sum())
    weights = _best_member_alone(design)
    warn(
        "The combiner gave every member zero weight, so the one with the least squared error, "
        f"{member_names(design)[weights.argmax()]!r}, is used alone. The members may have found "
        "no signal."
    )
    return weights


def non_negative_coefficients(design: Design) -> FloatArray:
    z, y = _problem(design)
    coefficients, kept = np.zeros(z.shape[1]), distinct_columns(z)
    if len(kept):
        coefficients[kept] = _nnls(z[:, kept], y)
    return coefficients


def convex_coefficients(design: Design) -> FloatArray:
    z, y = _problem(design)
    weights, kept = np.zeros(z.shape[1]), distinct_columns(z)
    if len(kept):
        weights[kept] = _nearest_mixture(z[:, kept] - y[:, None])
    return np.where(weights < LEAST_CONVEX_WEIGHT, 0, weights)


def _best_member_alone(design: Design) -> FloatArray:
    z, y = _problem(design)
    risks = ((z - y[:, None]) ** 2).sum(axis=0)
    return np.asarray(np.arange(len(risks)) == risks.argmin(), dtype=np.float64)


def _problem(design: Design) -> _Problem:
    z, y, roots = design.x, design.y, np.sqrt(case_weights(design))
    if design.n_classes == 2:
        z = by_member(z, 2)[:, :, 1]
    elif design.n_classes:
        z = np.concatenate(by_member(z, design.n_classes).transpose(2, 0, 1))
        y, roots = outcome_matrix(design).T.ravel(), np.tile(roots, design.n_classes)
    return _Problem(z * roots[:, None], y * roots)


def distinct_columns(z: FloatArray) -> IntArray:
    """The columns that are neither zero nor, up to rounding, equal to an earlier one."""
    columns = np.ascontiguousarray(z.T)
    kept: list[int] = []
    for position, column in enumerate(columns):
        slack = _SAME_COLUMN * np.abs(column).max()
        if slack and all(np.abs(column - columns[other]).max() > slack for other in kept):
            kept.append(position)
    return np.array(kept, dtype=np.int64)


def _nearest_mixture(errors: FloatArray) -> FloatArray:
    """The weights, summing to 1, whose mixture of error columns is the shortest.

    A row of ones that aims at 1 rules out all-zero weights, and changes only their sum.
    """
    scale = np.linalg.norm(errors, axis=0).min() or 1.0
    system = np.vstack([errors / scale, np.ones(errors.shape[1])])
    weights = _nnls(system, np.append(np.zeros(len(errors)), 1.0))
    return np.asarray(weights / weights.sum())


def _nnls(a: FloatArray, b: FloatArray) -> FloatArray:
    from scipy.optimize import nnls

    return np.asarray(nnls(a, b, maxiter=100 * a.shape[1])[0])
