"""Class probabilities from the decisions of one machine per pair of classes.

The sigmoid is Platt's (1999), fitted as Lin, Lin and Weng (2007) advise. Pairs are combined by the
second method of Wu, Lin and Weng (2004).
"""

import numpy as np
from scipy.special import expit

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.learners.svm.solver import Solver
from pyensemble.rng import RandomStream

_FOLDS = 3
_MOST_NEWTON_STEPS = 100
_GRADIENT_TOLERANCE = 1e-5
_SHORTEST_STEP = 1e-10
_SUFFICIENT_DECREASE = 1e-4


def held_out_decisions(
    solver: Solver, rows: IntArray, is_second: BoolArray, class_costs: FloatArray, rng: RandomStream
) -> FloatArray:
    """Each row's decision from a machine that has not seen it, on kernlab's three folds."""
    # Each class is shuffled, the first class first, and the rows are then dealt out in turn.
    classes = (np.flatnonzero(~is_second), np.flatnonzero(is_second))
    shuffled = np.concatenate([side[rng.positions(len(side))] for side in classes])
    folds = [shuffled[start::_FOLDS] for start in range(_FOLDS)]
    decisions, x = np.empty(len(rows)), solver.x
    solver = solver._replace(shrinking=True)  # kernlab does not pass the setting on.
    for held, fold in enumerate(folds):
        rest = np.concatenate(folds[:held] + folds[held + 1 :])
        sides = is_second[rest]
        if sides.all() or not sides.any():
            decisions[fold] = 1.0 if sides[0] else -1.0
            continue
        support, coefficients, intercept = solver.separate(rows[rest], sides, class_costs)
        sums = solver.kernel.weighted_sums(x[rows[fold]], x[support], coefficients[:, None])
        decisions[fold] = sums[:, 0] + intercept
    return decisions


def fit_sigmoid(decisions: FloatArray, is_second: BoolArray, ridge: float = 1e-3) -> FloatArray:
    """A and B such that the second class has probability 1 / (1 + exp(A * decision + B))."""
    n_second = int(is_second.sum())
    n_first = len(is_second) - n_second
    targets = np.where(is_second, (n_second + 1) / (n_second + 2), 1 / (n_first + 2))
    terms = np.column_stack([decisions, np.ones(len(decisions))])
    line = np.array([0.0, np.log((n_first + 1) / (n_second + 1))])
    for _ in range(_MOST_NEWTON_STEPS):
        fitted = expit(-terms @ line)
        gradient = (targets - fitted) @ terms
        if np.abs(gradient).max() < _GRADIENT_TOLERANCE:
            break
        hessian = (terms.T * (fitted * (1 - fitted))) @ terms + ridge * np.eye(2)
        direction = -np.linalg.solve(hessian, gradient)
        improved = _backtrack(terms, targets, line, direction, gradient @ direction)
        if improved is None:
            break
        line = improved
    return line


def _backtrack(
    terms: FloatArray, targets: FloatArray, line: FloatArray, direction: FloatArray, slope: float
) -> FloatArray | None:
    loss, length = _cross_entropy(terms @ line, targets), 1.0
    while length >= _SHORTEST_STEP:
        trial = line + length * direction
        if _cross_entropy(terms @ trial, targets) < loss + _SUFFICIENT_DECREASE * length * slope:
            return trial
        length /= 2
    return None


def _cross_entropy(exponents: FloatArray, targets: FloatArray) -> float:
    return float(targets @ exponents + np.logaddexp(0, -exponents).sum())


def couple(
    decisions: FloatArray, sigmoids: FloatArray, n_classes: int, misorder_pairs: bool = False
) -> FloatArray:
    """The class probabilities that agree best with those within the pairs.

    Pairs are in the order (0, 1), (0, 2), (0, 3), ..., (1, 2), ... With `misorder_pairs` one
    triangle of the system mistakes them, as kernlab's does, for (0, 1), (0, 2), (1, 2), (0, 3), ...
    """
    exponents = decisions * sigmoids[:, 0] + sigmoids[:, 1]
    of_first, of_second = expit(exponents), expit(-exponents)
    if n_classes == 2:
        return np.hstack([of_first, of_second])
    above = np.triu_indices(n_classes, 1)
    below = above[::-1]
    if misorder_pairs:
        above = np.tril_indices(n_classes, -1)[::-1]
    wins = np.zeros((len(decisions), n_classes, n_classes))
    wins[:, *above], wins[:, *below] = of_first, of_second
    # Minimise the sum of (wins[j, i] p[i] - wins[i, j] p[j])²; the border makes p sum to one.
    system = np.ones((len(decisions), n_classes + 1, n_classes + 1))
    system[:, *above] = system[:, *below] = -of_first * of_second
    system[:, range(n_classes), range(n_classes)] = np.square(wins).sum(axis=1)
    system[:, -1, -1] = 0.0
    solution = np.linalg.solve(system, np.eye(n_classes + 1)[None, :, -1:])
    probabilities: FloatArray = np.maximum(solution[:, :-1, 0], 0.0)
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities
