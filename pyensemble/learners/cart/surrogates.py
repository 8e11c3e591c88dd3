"""Rules on other columns that imitate a node's split, for rows that lack its predictor.

Each search reads the first `n` rows of the trial, whose `y` holds the side that the split gave the
row. It leaves its rule there and returns the weight that the rule sends the same way, or 0.
"""

from pyensemble.learners.cart.rules import clear_levels
from pyensemble.learners.cart.structures import LEFT, NEITHER, RIGHT, Trial
from pyensemble.learners.in_place import in_place_step

_FEWEST_ROWS = 2


@in_place_step
def surrogate_cut(trial: Trial, n: int) -> float:
    """The best cut in either direction. Rows that the split left unplaced still offer cuts."""
    x, y, weights = trial.x, trial.y, trial.weights
    upper_left = upper_right = lower_left = lower_right = best = 0.0
    placed = passed = 0
    for i in range(n - 1, -1, -1):
        upper_left += weights[i] * (y[i] == LEFT)
        upper_right += weights[i] * (y[i] == RIGHT)
        placed += (y[i] != NEITHER) & (weights[i] > 0)
    bar = upper_left if upper_left > upper_right else upper_right
    for i in range(n):
        if placed - passed < _FEWEST_ROWS:
            break
        reverse, same = upper_left + lower_right, lower_left + upper_right
        if (reverse > bar or same > bar) and passed >= _FEWEST_ROWS and x[i] != x[i - 1]:
            trial.cut[0], trial.sides[0] = (x[i] + x[i - 1]) / 2, RIGHT if reverse > bar else LEFT
            best = bar = reverse if reverse > bar else same
        went_left, went_right = weights[i] * (y[i] == LEFT), weights[i] * (y[i] == RIGHT)
        upper_left, lower_left = upper_left - went_left, lower_left + went_left
        upper_right, lower_right = upper_right - went_right, lower_right + went_right
        passed += (y[i] != NEITHER) & (weights[i] > 0)
    return best


@in_place_step
def surrogate_grouping(trial: Trial, n: int, n_levels: int) -> float:
    """Each level follows its own majority, or on a tie the majority of all."""
    clear_levels(trial, n_levels)
    for i in range(n):
        if trial.y[i] != NEITHER:
            trial.level_sums[int(trial.x[i]), int(trial.y[i] == RIGHT)] += trial.weights[i]
    all_left = all_right = agreement = 0.0
    for level in range(n_levels):
        all_left += trial.level_sums[level, 0]
        all_right += trial.level_sums[level, 1]
    for level in range(n_levels):
        left, right = trial.level_sums[level, 0], trial.level_sums[level, 1]
        if left > right or (left > 0 and left == right and all_left > all_right):
            trial.sides[level], agreement = LEFT, agreement + left
        elif right > 0:
            trial.sides[level], agreement = RIGHT, agreement + right
    agreeing = differing = 0
    for i in range(n):
        if trial.weights[i] > 0:
            accord = trial.y[i] * trial.sides[int(trial.x[i])]
            agreeing, differing = agreeing + (accord > 0), differing + (accord < 0)
    return agreement if agreeing >= _FEWEST_ROWS and differing >= _FEWEST_ROWS else 0.0
