"""The best split of one column for a numeric outcome.

Each function reads the first `n` rows of the trial, leaves its rule there, and returns the fall in
the sum of squares. Sums run in the column's order, as R's do. The lower mean goes left.
"""

from pyensemble.learners.cart.rules import clear_levels, rank_levels
from pyensemble.learners.cart.structures import LEFT, RIGHT, Trial
from pyensemble.learners.in_place import in_place_step

# The division-free screen lets through whatever rounding could make the best.
_SCREEN = 1 - 1e-9


@in_place_step
def mean_and_weight(trial: Trial, n: int) -> tuple[float, float]:
    total = weight = 0.0
    for i in range(n):
        total += trial.y[i] * trial.weights[i]
        weight += trial.weights[i]
    return total / weight, weight


@in_place_step
def cut_by_variance(trial: Trial, n: int, minbucket: int, to_beat: float) -> float:
    """Cuts that clearly gain less than `to_beat` are passed over."""
    x, y, weights = trial.x, trial.y, trial.weights
    mean, upper_weight = mean_and_weight(trial, n)
    best = lower_sum = lower_weight = 0.0
    bar = to_beat * _SCREEN
    for i in range(n - minbucket):
        lower_weight += weights[i]
        upper_weight -= weights[i]
        lower_sum += (y[i] - mean) * weights[i]
        square = lower_sum * lower_sum
        if square * (lower_weight + upper_weight) < bar * lower_weight * upper_weight:
            continue
        if i + 1 >= minbucket and x[i + 1] != x[i]:
            gain = square / lower_weight + square / upper_weight
            if gain > best:
                best, bar = gain, (gain if gain > to_beat else to_beat) * _SCREEN
                trial.cut[0] = (x[i] + x[i + 1]) / 2
                trial.sides[0] = LEFT if lower_sum < 0 else RIGHT
    return best


@in_place_step
def group_by_variance(trial: Trial, n: int, minbucket: int, n_levels: int) -> float:
    """Cut the levels' ranking by mean outcome."""
    mean, upper_weight = mean_and_weight(trial, n)
    _total_levels(trial, n, n_levels, mean)
    present = rank_levels(trial, n_levels)
    best = lower_sum = lower_weight = 0.0
    lower_rows = 0
    for place in range(present - 1):
        level = trial.ranking[place]
        lower_rows += trial.level_rows[level]
        lower_weight += trial.level_weight[level]
        upper_weight -= trial.level_weight[level]
        lower_sum += trial.level_sums[level, 0]
        square = lower_sum * lower_sum
        gain = square / lower_weight + square / upper_weight
        if minbucket <= lower_rows <= n - minbucket and gain > best:
            best, side = gain, RIGHT if lower_sum > 0 else LEFT
            for other in range(present):
                trial.sides[trial.ranking[other]] = side if other <= place else -side
    return best


@in_place_step
def _total_levels(trial: Trial, n: int, n_levels: int, mean: float) -> None:
    clear_levels(trial, n_levels)
    for i in range(n):
        level = int(trial.x[i])
        trial.level_rows[level] += 1
        trial.level_weight[level] += trial.weights[i]
        trial.level_sums[level, 0] += (trial.y[i] - mean) * trial.weights[i]
    for level in range(n_levels):
        trial.level_rate[level] = trial.level_sums[level, 0] / trial.level_weight[level]
