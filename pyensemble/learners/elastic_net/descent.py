"""Coordinate descent along a path of penalties.

The method is that of Friedman, Hastie and Tibshirani (2010), with the strong rules of Tibshirani
et al. (2012). R's default threshold stops well short of the optimum, so the order of the visits and
the stopping tests decide the numbers; the order of the sums within a visit does not.
"""

import math

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.elastic_net.passes import admit, descend, measure_gradients, total_of
from pyensemble.learners.elastic_net.structures import (
    ACTIVE,
    BINOMIAL,
    EXHAUSTED,
    FINISHED,
    GAUSSIAN,
    MULTINOMIAL,
    PASSES,
    POISSON,
    SOLVED,
    Problem,
    Solutions,
    Work,
)
from pyensemble.learners.in_place import in_place_kernel, in_place_step

_LEAST_PROBABILITY = 1e-9
_LEAST_ODDS = _LEAST_PROBABILITY / (1 - _LEAST_PROBABILITY)
_CERTAIN_LOGIT = -math.log(_LEAST_ODDS)
# Just inside those limits, so that a multinomial probability held at one counts as 0 or 1.
_IMPOSSIBLE = _LEAST_PROBABILITY * (1 + _LEAST_PROBABILITY)
_CERTAIN = (1 - _LEAST_PROBABILITY) ** 2
_LEAST_CURVATURE = _IMPOSSIBLE * (1 - _LEAST_PROBABILITY)
_LARGEST_SCORE = 250.0
_LARGEST_LOG_COUNT = 707.0
_FEWEST_POINTS = 5
_MOST_EXPLAINED = 0.999


@in_place_kernel
def follow_path(problem: Problem, work: Work, out: Solutions, start: int, stop: int) -> None:
    """Solve for penalties `start` to `stop`, until the fit stalls or runs out of passes."""
    for m in range(start, stop):
        penalty = out.lambdas[m]
        bar = problem.alpha * (2 * penalty - (out.lambdas[m - 1] if m else 0.0))
        if m == 0:
            measure_gradients(problem, work)
        admit(problem, work, bar if problem.screened else -1.0)
        curved = _solve(problem, work, penalty)
        if work.counts[EXHAUSTED]:
            work.counts[FINISHED] = 1
            return
        _record(problem, work, out, m)
        if problem.stops_early and (not curved or _has_stalled(problem, out.explained, m)):
            work.counts[FINISHED] = 1
            return


@in_place_step
def _has_stalled(problem: Problem, explained: FloatArray, m: int) -> bool:
    """Whether smaller penalties would add next to nothing, by each family's own measure."""
    if m + 1 < _FEWEST_POINTS:
        return False
    gain, least = explained[m] - explained[m - 1], problem.least_gain
    if problem.family == GAUSSIAN:
        least *= explained[m]
    elif problem.family == POISSON:
        gain, least = explained[m] - explained[m + 1 - _FEWEST_POINTS], 10 * least * explained[m]
    return bool(gain < least or explained[m] > _MOST_EXPLAINED)


@in_place_step
def _solve(problem: Problem, work: Work, penalty: float) -> bool:
    """Take Newton steps until they are small. False if every probability has reached 0 or 1."""
    lasso, ridge = penalty * problem.alpha, penalty * (1 - problem.alpha)
    if problem.family == GAUSSIAN:
        # A literal 0 would make numba compile the descent a second time.
        descend(problem, work, len(problem.y) - 1, lasso, ridge, 0.0)
        return True
    while not work.counts[EXHAUSTED]:
        moved, curved = False, False
        for k in range(len(problem.y)):
            curvature = _approximate(problem, work, k)
            if curvature > _LEAST_CURVATURE or problem.family == POISSON:
                curved = True
                moved |= _newton_step(problem, work, k, lasso, ridge, curvature)
        if not curved:
            return False
        if problem.family == MULTINOMIAL:
            _recentre(problem, work)
            work.counts[EXHAUSTED] = work.counts[PASSES] > problem.most_passes
        if not moved:
            measure_gradients(problem, work)
            if not admit(problem, work, lasso):
                break
    return True


@in_place_step
def _approximate(problem: Problem, work: Work, k: int) -> float:
    """Set up the quadratic approximation in score `k`. Returns its total weight."""
    for i in range(len(problem.weights)):
        mean = work.means[k, i]
        if problem.family == MULTINOMIAL and not _IMPOSSIBLE <= mean <= _CERTAIN:
            mean = 1.0 if mean > 0.5 else 0.0
        work.curvatures[i] = problem.weights[i] * mean
        if problem.family != POISSON:
            work.curvatures[i] *= 1 - mean
        work.residuals[i] = problem.weights[i] * (problem.y[k, i] - mean)
    return total_of(work.curvatures)


@in_place_step
def _newton_step(
    problem: Problem, work: Work, k: int, lasso: float, ridge: float, curvature: float
) -> bool:
    """Minimise the approximation in score `k`. True if any coefficient moved appreciably."""
    x, squares, curvatures = problem.x, work.scratch[: len(problem.weights)], work.curvatures
    intercept = work.intercepts[k]
    for j in range(len(x)):
        if work.strong[j]:
            work.before[j] = work.slopes[k, j]
            for i in range(len(squares)):
                squares[i] = x[j, i] * x[j, i]
            work.spreads[j] = np.dot(squares, curvatures)
    descend(problem, work, k, lasso, ridge, curvature)
    _update_means(problem, work, k)
    change = work.intercepts[k] - intercept
    largest = curvature * change * change
    for place in range(work.counts[ACTIVE]):
        j = work.active[place]
        change = work.slopes[k, j] - work.before[j]
        largest = max(largest, work.spreads[j] * change * change)
    return largest >= problem.threshold


@in_place_step
def _update_means(problem: Problem, work: Work, k: int) -> None:
    """Recompute the means after score `k` has changed."""
    x, scores, means, odds = problem.x, work.odds[k], work.means, work.odds
    for i in range(len(scores)):
        scores[i] = work.intercepts[k]
    for place in range(work.counts[ACTIVE]):
        j = work.active[place]
        slope = work.slopes[k, j]
        for i in range(len(scores)):
            scores[i] += slope * x[j, i]
    for i in range(len(scores)):
        score, rest = scores[i], 0.0
        if problem.family == POISSON:
            means[k, i] = math.exp(max(-_LARGEST_LOG_COUNT, min(_LARGEST_LOG_COUNT, score)))
            continue
        if problem.family == BINOMIAL:
            certain = abs(score) > _CERTAIN_LOGIT
            means[k, i] = (1.0 if score > 0 else 0.0) if certain else 1 / (1 + math.exp(-score))
            continue
        for other in range(len(odds)):
            rest += odds[other, i] if other != k else 0.0
        own = math.exp(max(-_LARGEST_SCORE, min(_LARGEST_SCORE, score)))
        # R holds each class's odds against the rest within bounds, which shifts the fit by 1e-7.
        odds[k, i] = max(rest * _LEAST_ODDS, min(rest / _LEAST_ODDS, own))
        share = 1 / (rest + odds[k, i])
        for other in range(len(odds)):
            means[other, i] = odds[other, i] * share


@in_place_step
def _recentre(problem: Problem, work: Work) -> None:
    """Shift each column's class slopes together: the probabilities stay, and the penalty falls."""
    slopes, n_classes = work.slopes, len(work.slopes)
    shift = total_of(work.intercepts) / n_classes
    for k in range(n_classes):
        work.intercepts[k] -= shift
    ordered, shifts = work.scratch[:n_classes], work.residuals
    for i in range(len(shifts)):
        shifts[i] = shift
    for place in range(work.counts[ACTIVE]):
        j = work.active[place]
        for k in range(n_classes):
            _insert(ordered, k, slopes[k, j])
        shift = total_of(ordered) / n_classes
        if problem.factors[j] > 0:
            shift = _least_penalised_shift(ordered, shift, problem.alpha)
            shift = max(ordered[-1] - problem.upper[j], min(ordered[0] - problem.lower[j], shift))
        for k in range(n_classes):
            slopes[k, j] -= shift
        for i in range(len(shifts)):
            shifts[i] += shift * problem.x[j, i]
    for i in range(len(shifts)):
        factor = math.exp(-shifts[i])
        for k in range(n_classes):
            work.odds[k, i] *= factor


@in_place_step
def _least_penalised_shift(ordered: FloatArray, mean: float, alpha: float) -> float:
    """The shift that minimises the penalty: between the mean and the median (their Theorem 1)."""
    n = len(ordered)
    if alpha == 1:
        return (ordered[(n - 1) // 2] + ordered[n // 2]) / 2
    shift = -math.inf
    for below in range(n + 1):
        # Where the penalty's derivative would vanish if this many slopes lay below the shift.
        root = mean + alpha * (n - 2 * below) / (n * (1 - alpha))
        shift = max(shift, min(root, ordered[below]) if below < n else root)
    return shift


@in_place_step
def _insert(ordered: FloatArray, length: int, value: float) -> None:
    place = np.int64(length)
    while place and ordered[place - 1] > value:
        ordered[place] = ordered[place - 1]
        place -= 1
    ordered[place] = value


@in_place_step
def _record(problem: Problem, work: Work, out: Solutions, m: int) -> None:
    for k in range(len(problem.y)):
        out.intercepts[m, k] = work.intercepts[k]
        for j in range(len(problem.x)):
            out.slopes[m, k, j] = work.slopes[k, j]
    out.explained[m] = 1 - _loss(problem, work) / problem.null_loss
    work.counts[SOLVED] = m + 1


@in_place_step
def _loss(problem: Problem, work: Work) -> float:
    """The residual sum of squares, or half the deviance."""
    if problem.family == GAUSSIAN:
        return float(np.dot(work.residuals, work.residuals))
    loss = 0.0
    for k in range(len(problem.y)):
        for i in range(len(problem.weights)):
            mean = work.means[k, i]
            if problem.family == BINOMIAL:
                mean = max(_LEAST_PROBABILITY, min(1 - _LEAST_PROBABILITY, mean))
                loss -= problem.weights[i] * math.log(mean if problem.y[k, i] else 1 - mean)
            elif problem.family == POISSON:
                count = problem.y[k, i]
                surprise = count * math.log(count / mean) if count else 0.0
                loss += problem.weights[i] * (surprise - count + mean)
            elif problem.y[k, i] and problem.weights[i]:
                loss -= problem.weights[i] * math.log(mean)
    return loss
