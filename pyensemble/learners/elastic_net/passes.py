"""Passes of coordinate descent over one score's penalised quadratic."""

import math
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.elastic_net.structures import (
    ACTIVE,
    EXHAUSTED,
    GAUSSIAN,
    PASSES,
    Covariances,
    Problem,
    Work,
)
from pyensemble.learners.in_place import in_place_step

# The covariances of this many active columns cost about as much as one pass over the rows.
_COLUMNS_PER_PASS = 4
_MOST_COVERED = 500
# Rows of covariances are padded to a multiple of this, which leaves vector loops no remainder.
_LANES = 16


def new_covariances(n_rows: int, n_columns: int) -> Covariances:
    """Room for as many active columns as could make a visit cheaper than one over the rows."""
    most = min(n_rows, n_columns, _MOST_COVERED)
    width = (most // _LANES + 1) * _LANES
    return Covariances(np.zeros((most + 1, width)), np.zeros(width), np.zeros(most + 1))


@in_place_step
def descend(
    problem: Problem, work: Work, k: int, lasso: float, ridge: float, curvature: float
) -> None:
    """Minimise the penalised quadratic: full passes, with passes over the active set between."""
    gaussian = problem.family == GAUSSIAN
    # Least squares settles the previous penalty's active set before it looks at other columns.
    full = not gaussian or work.counts[ACTIVE] == 0
    began = work.counts[PASSES]
    n_covered: Any = np.int64(0)  # A literal would have numba compile the step twice.
    while not work.counts[EXHAUSTED]:
        if not (full or gaussian) and _covariances_pay(work, work.counts[PASSES] - began):
            n_covered = _cover(problem, work, n_covered, curvature)
            settled = _settle_by_covariances(problem, work, k, lasso, ridge)
        else:
            work.counts[PASSES] += 1
            settled = _sweep(problem, work, k, lasso, ridge, curvature, full) < problem.threshold
        if full and settled:
            if not gaussian:
                return
            measure_gradients(problem, work)
            if not admit(problem, work, lasso):
                return
        work.counts[EXHAUSTED] = not settled and work.counts[PASSES] > problem.most_passes
        full = settled


@in_place_step
def _sweep(
    problem: Problem, work: Work, k: int, lasso: float, ridge: float, curvature: float, full: bool
) -> float:
    """Update each column once, then the intercept. Returns the largest weighted squared change."""
    x, slopes, residuals, curvatures = problem.x, work.slopes[k], work.residuals, work.curvatures
    largest = 0.0
    for place in range(len(x) if full else work.counts[ACTIVE]):
        j = place if full else work.active[place]
        if not work.strong[j]:
            continue
        pull = np.dot(x[j], residuals) + work.spreads[j] * slopes[j]
        slope = _best_slope(problem, j, pull, work.spreads[j], lasso, ridge)
        change = slope - slopes[j]
        if change == 0:
            continue
        slopes[j] = slope
        largest = max(largest, work.spreads[j] * change * change)
        for i in range(len(residuals)):
            residuals[i] -= change * curvatures[i] * x[j, i]
        if not work.entered[j]:
            work.entered[j] = True
            work.active[work.counts[ACTIVE]] = j
            work.counts[ACTIVE] += 1
    if problem.intercept:
        change = total_of(residuals) / curvature
        work.intercepts[k] += change
        largest = max(largest, curvature * change * change)
        for i in range(len(residuals)):
            residuals[i] -= change * curvatures[i]
    return largest


@in_place_step
def _best_slope(
    problem: Problem, j: int, pull: float, spread: float, lasso: float, ridge: float
) -> float:
    excess = abs(pull) - problem.factors[j] * lasso
    if not excess > 0:
        return 0.0
    slope = math.copysign(excess, pull) / (spread + problem.factors[j] * ridge)
    return float(max(problem.lower[j], min(problem.upper[j], slope)))


@in_place_step
def _covariances_pay(work: Work, n_passes: int) -> bool:
    """Whether the passes so far have cost as much as the covariances would, and there is room."""
    n_active = work.counts[ACTIVE]
    return bool(_COLUMNS_PER_PASS * n_passes > n_active and n_active < len(work.covariances.moves))


@in_place_step
def _cover(problem: Problem, work: Work, n_covered: int, curvature: float) -> int:
    """Add the products of the active columns after the first `n_covered`; returns their number."""
    x, products, n_active = problem.x, work.covariances.products, work.counts[ACTIVE]
    weighted = work.scratch[: len(work.curvatures)]
    for place in range(n_covered, n_active):
        column = x[work.active[place]]
        for i in range(len(weighted)):
            weighted[i] = work.curvatures[i] * column[i]
        for other in range(place + 1):
            product = np.dot(x[work.active[other]], weighted)
            products[place, other] = products[other, place] = product
    for place in range(n_active):
        product = np.dot(x[work.active[place]], work.curvatures)
        products[place, n_active] = products[n_active, place] = product
    products[n_active, n_active] = curvature
    return int(n_active)


@in_place_step
def _settle_by_covariances(
    problem: Problem, work: Work, k: int, lasso: float, ridge: float
) -> bool:
    """Repeat `_sweep` over the active columns until it settles, or the passes are used up.

    The visits are the same, but each costs an operation per active column instead of per row.
    """
    x, residuals, n_active = problem.x, work.residuals, work.counts[ACTIVE]
    _, pulls, moves = work.covariances
    for place in range(n_active):
        pulls[place], moves[place] = np.dot(x[work.active[place]], residuals), 0.0
    pulls[n_active], moves[n_active] = total_of(residuals), 0.0
    while True:
        work.counts[PASSES] += 1
        settled = _sweep_covariances(problem, work, k, lasso, ridge) < problem.threshold
        if settled or work.counts[PASSES] > problem.most_passes:
            break
    for place in range(n_active):
        column, move = x[work.active[place]], moves[place]
        for i in range(len(residuals)):
            residuals[i] -= move * work.curvatures[i] * column[i]
    for i in range(len(residuals)):
        residuals[i] -= moves[n_active] * work.curvatures[i]
    return settled


@in_place_step
def _sweep_covariances(problem: Problem, work: Work, k: int, lasso: float, ridge: float) -> float:
    products, pulls, moves = work.covariances
    slopes, n_active, largest = work.slopes[k], work.counts[ACTIVE], 0.0
    width = (n_active // _LANES + 1) * _LANES
    for place in range(n_active + problem.intercept):
        if place < n_active:
            j = work.active[place]
            spread = work.spreads[j]
            slope = _best_slope(problem, j, pulls[place] + spread * slopes[j], spread, lasso, ridge)
            change, slopes[j] = slope - slopes[j], slope
        else:
            spread = products[place, place]
            change = pulls[place] / spread
            work.intercepts[k] += change
        if change != 0:
            moves[place] += change
            largest = max(largest, spread * change * change)
            row = products[place]
            for other in range(width):
                pulls[other] -= change * row[other]
    return largest


@in_place_step
def admit(problem: Problem, work: Work, bar: float) -> bool:
    """Add the columns whose gradients pass the bar to the strong set. True if there were any."""
    grown = False
    for j in range(len(problem.x)):
        if not work.strong[j] and (bar < 0 or work.gradients[j] > bar * problem.factors[j]):
            work.strong[j] = grown = True
    return grown


@in_place_step
def measure_gradients(problem: Problem, work: Work) -> None:
    """For each column outside the strong set, the steepest gradient of any score."""
    residuals = work.residuals
    for k in range(len(problem.y)):
        if problem.family != GAUSSIAN:
            for i in range(len(residuals)):
                residuals[i] = problem.weights[i] * (problem.y[k, i] - work.means[k, i])
        for j in range(len(problem.x)):
            if not work.strong[j]:
                size = abs(np.dot(problem.x[j], residuals))
                work.gradients[j] = max(size, work.gradients[j]) if k else size


@in_place_step
def total_of(values: FloatArray) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total
