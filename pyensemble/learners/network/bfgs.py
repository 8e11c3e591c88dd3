"""The variable-metric (BFGS) method: algorithm 21 of Nash, Compact Numerical Methods (1990).

No library's BFGS takes these steps, and a network that stops early is wherever its steps led.
"""

import math
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import kernel, step, time_slices
from pyensemble.core.errors import FitError
from pyensemble.learners.network.objective import Problem, add_multiple, gradient, loss

_STEP_REDUCTION = 0.2
_SUFFICIENT_DECREASE = 1e-4
# A weight has not moved if adding this to its old and new values makes them equal.
_MOVEMENT_SCALE = 10.0

# Positions in Search.counts and Search.losses.
_GRADIENTS, _LAST_RESTART = range(2)
_BEST, _LATEST = range(2)
_RUNNING, _CONVERGED, _OUT_OF_ITERATIONS, _NOT_FINITE = range(4)


class Stopping(NamedTuple):
    maxit: int
    abstol: float
    reltol: float


class Minimum(NamedTuple):
    weights: FloatArray
    loss: float
    converged: bool


class _Search(NamedTuple):
    """All that the method remembers, so that it can pause. `metric` is the inverse Hessian."""

    weights: FloatArray
    slopes: FloatArray
    direction: FloatArray
    previous: FloatArray
    scratch: FloatArray
    metric: FloatArray
    losses: FloatArray
    counts: IntArray


def bfgs_minimum(problem: Problem, start: FloatArray, stopping: Stopping) -> Minimum:
    """Descend from `start` until the loss stops falling or the iterations run out."""
    n = len(start)
    slopes, direction, previous, scratch = (np.zeros(n) for _ in range(4))
    losses, counts = np.zeros(2), np.zeros(2, dtype=np.int64)
    search = _Search(
        start.copy(), slopes, direction, previous, scratch, np.empty((n, n)), losses, counts
    )
    status = _RUNNING
    # A pass either takes a new gradient or restarts, and never restarts twice in a row.
    for first, last in time_slices(2 * stopping.maxit + 1):
        status = _advance(problem, search, stopping, last - first)
        if status != _RUNNING:
            break
    if status == _NOT_FINITE:
        raise FitError(
            "The network's loss is not finite at its starting weights. Rescale the predictors "
            "and the outcome."
        )
    return Minimum(search.weights, float(losses[_BEST]), status == _CONVERGED)


@kernel
def _advance(problem: Problem, search: _Search, stopping: Stopping, passes: int) -> int:
    counts = search.counts
    if counts[_GRADIENTS] == 0:
        search.losses[_BEST] = search.losses[_LATEST] = loss(problem, search.weights)
        if not math.isfinite(search.losses[_BEST]):
            return _NOT_FINITE
        if stopping.maxit == 0:
            return _OUT_OF_ITERATIONS
        gradient(problem, search.weights, search.slopes)
        counts[_GRADIENTS] = counts[_LAST_RESTART] = 1
    for _ in range(passes):
        restarted = counts[_LAST_RESTART] == counts[_GRADIENTS]
        if restarted:
            _set_identity(search.metric)
        moved = _line_search(problem, search, stopping)
        if moved:
            counts[_GRADIENTS] += 1
        learned = moved and _update_metric(problem, search)
        if not learned or counts[_GRADIENTS] - counts[_LAST_RESTART] > 2 * len(search.weights):
            counts[_LAST_RESTART] = counts[_GRADIENTS]
        if counts[_GRADIENTS] >= stopping.maxit:
            return _OUT_OF_ITERATIONS
        if restarted and not moved:
            return _CONVERGED
    return _RUNNING


@step
def _line_search(problem: Problem, search: _Search, stopping: Stopping) -> bool:
    """Step downhill, leaving the step in `direction`. False if that made no real progress."""
    weights, direction, origin = search.weights, search.direction, search.previous
    _multiply(search.metric, search.slopes, direction)
    for i in range(len(weights)):
        direction[i], origin[i] = -direction[i], weights[i]
    descent = _dot(direction, search.slopes)
    if not -math.inf < descent < 0:
        return False
    best, latest, length = search.losses[_BEST], search.losses[_LATEST], 1.0
    moved = _move(weights, origin, direction, length)
    while moved:
        latest = loss(problem, weights)
        if math.isfinite(latest) and latest <= best + descent * length * _SUFFICIENT_DECREASE:
            break
        length *= _STEP_REDUCTION
        moved = _move(weights, origin, direction, length)
    for i in range(len(weights)):
        direction[i] *= length
    least_change = stopping.reltol * (abs(best) + stopping.reltol)
    worthwhile = latest > stopping.abstol and abs(latest - best) > least_change
    search.losses[_LATEST] = latest
    if moved or not worthwhile:
        search.losses[_BEST] = latest
    return moved and worthwhile


@step
def _move(weights: FloatArray, origin: FloatArray, direction: FloatArray, length: float) -> bool:
    moved = False
    for i in range(len(weights)):
        weights[i] = origin[i] + length * direction[i]
        moved |= _MOVEMENT_SCALE + origin[i] != _MOVEMENT_SCALE + weights[i]
    return moved


@step
def _update_metric(problem: Problem, search: _Search) -> bool:
    """Take the new gradient and apply the BFGS formula. False if the curvature forbids that."""
    taken, change, mapped = search.direction, search.previous, search.scratch
    for i in range(len(change)):
        change[i] = search.slopes[i]
    gradient(problem, search.weights, search.slopes)
    for i in range(len(change)):
        change[i] = search.slopes[i] - change[i]
    curvature = _dot(taken, change)
    if not curvature > 0:
        return False
    _multiply(search.metric, change, mapped)
    stretch = 1.0 + _dot(mapped, change) / curvature
    for i in range(len(taken)):
        row, t, m = search.metric[i], taken[i], mapped[i]
        # Both triangles round as the lower one does, which keeps the matrix exactly symmetric.
        for j in range(i + 1):
            row[j] += (stretch * t * taken[j] - taken[j] * m - t * mapped[j]) / curvature
        upper, later, later_mapped = row[i + 1 :], taken[i + 1 :], mapped[i + 1 :]
        for j in range(len(upper)):
            upper[j] += (stretch * later[j] * t - t * later_mapped[j] - later[j] * m) / curvature
    return True


@step
def _multiply(symmetric: FloatArray, vector: FloatArray, product: FloatArray) -> None:
    for i in range(len(product)):
        product[i] = 0.0
    for j in range(len(vector)):
        add_multiple(product, vector[j], symmetric[j])


@step
def _dot(a: FloatArray, b: FloatArray) -> float:
    # BLAS would add the terms in another order.
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@step
def _set_identity(matrix: FloatArray) -> None:
    for i in range(len(matrix)):
        for j in range(len(matrix)):
            matrix[i, j] = 1.0 if i == j else 0.0
