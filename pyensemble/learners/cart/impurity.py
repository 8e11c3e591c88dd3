"""The best split of one column for classes.

Each search reads the first `n` rows of the trial, leaves its rule there, and returns the fall in
impurity. Masses are running sums in the column's order and impurities are added class by class,
lower side first: R's rounding decides between equally good splits.
"""

import math

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.cart.rules import clear_levels, rank_levels
from pyensemble.learners.cart.structures import LEFT, RIGHT, Limits, Trial
from pyensemble.learners.in_place import in_place_step

# The division-free screen lets through whatever is this close to the best, per unit of mass.
_SCREEN_MARGIN = 1e-8


@in_place_step
def cut_by_impurity(
    trial: Trial, n: int, mass: FloatArray, limits: Limits, to_beat: float
) -> float:
    """Cuts that clearly gain less than `to_beat` are passed over."""
    x, lower, upper = trial.x, trial.lower, trial.upper
    total_mass, unsplit = _start_above(trial, n, mass, limits.information)
    lower_mass, upper_mass, best = 0.0, total_mass, unsplit
    # Gini impurity is the total mass less each side's sum of squared class masses over its mass.
    ceiling = -math.inf if limits.information else total_mass * (1 - _SCREEN_MARGIN)
    bar = ceiling - (unsplit - to_beat)
    for i in range(n - limits.minbucket):
        label, weight = int(trial.y[i]), trial.weights[i]
        lower_mass += mass[label] * weight
        upper_mass -= mass[label] * weight
        lower[label] += weight
        upper[label] -= weight
        if i + 1 < limits.minbucket or x[i + 1] == x[i]:
            continue
        lower_squares = upper_squares = 0.0
        for j in range(mass.size):
            below, above = mass[j] * lower[j], mass[j] * upper[j]
            lower_squares += below * below
            upper_squares += above * above
        if lower_squares * upper_mass + upper_squares * lower_mass < bar * lower_mass * upper_mass:
            continue
        impurity, side = _judge(trial, mass, lower_mass, upper_mass, limits.information)
        if impurity < best:
            best, trial.cut[0], trial.sides[0] = impurity, (x[i] + x[i + 1]) / 2, side
            if ceiling - best > bar:
                bar = ceiling - best
    return unsplit - best


@in_place_step
def group_by_impurity(
    trial: Trial, n: int, mass: FloatArray, limits: Limits, n_levels: int
) -> float:
    """Move one level at a time: along their ranking for two classes, else through every subset."""
    upper_mass, unsplit = _start_above(trial, n, mass, limits.information)
    _total_levels(trial, n, mass, n_levels)
    present = rank_levels(trial, n_levels)
    movable = present - (trial.level_rows[n_levels - 1] > 0)
    lower_mass, lower_rows, best = 0.0, 0, unsplit
    for move in range(1, present if mass.size == 2 else 1 << movable):
        level = trial.ranking[move - 1 if mass.size == 2 else _gray_code_bit(move)]
        gained = int(trial.moved[level])  # 1 if the level leaves the upper side, -1 if it returns
        trial.moved[level] = -gained
        lower_rows += gained * trial.level_rows[level]
        lower_mass += gained * trial.level_weight[level]
        upper_mass -= gained * trial.level_weight[level]
        for j in range(mass.size):
            trial.lower[j] += gained * trial.level_sums[level, j]
            trial.upper[j] -= gained * trial.level_sums[level, j]
        if limits.minbucket <= lower_rows <= n - limits.minbucket:
            impurity, side = _judge(trial, mass, lower_mass, upper_mass, limits.information)
            if impurity < best:
                best = impurity
                for other in range(n_levels):
                    trial.sides[other] = -side * trial.moved[other]
    return unsplit - best


@in_place_step
def _gray_code_bit(move: int) -> int:
    """The bit that changes at this step of the reflected Gray code."""
    bit = 0
    while not move >> bit & 1:
        bit += 1
    return bit


@in_place_step
def _start_above(trial: Trial, n: int, mass: FloatArray, information: bool) -> tuple[float, float]:
    """Put every row on the upper side; returns its mass and impurity."""
    for j in range(mass.size):
        trial.lower[j] = trial.upper[j] = 0.0
    total = impurity = 0.0
    for i in range(n):
        label = int(trial.y[i])
        total += mass[label] * trial.weights[i]
        trial.upper[label] += trial.weights[i]
    for j in range(mass.size):
        impurity += total * _impurity(mass[j] * trial.upper[j] / total, information)
    return total, impurity


@in_place_step
def _total_levels(trial: Trial, n: int, mass: FloatArray, n_levels: int) -> None:
    clear_levels(trial, n_levels)
    for i in range(n):
        level, label = int(trial.x[i]), int(trial.y[i])
        trial.moved[level] = RIGHT
        trial.level_rows[level] += 1
        trial.level_weight[level] += mass[label] * trial.weights[i]
        trial.level_sums[level, label] += trial.weights[i]
    for level in range(n_levels):
        share = trial.level_sums[level, 0] / trial.level_weight[level]
        trial.level_rate[level] = share if mass.size == 2 else 0.0


@in_place_step
def _judge(
    trial: Trial, mass: FloatArray, lower_mass: float, upper_mass: float, information: bool
) -> tuple[float, int]:
    """Both sides' impurity, and where the lower side goes: left if its mean class is lower."""
    impurity = lower_mean = upper_mean = 0.0
    for j in range(mass.size):
        below, above = mass[j] * trial.lower[j] / lower_mass, mass[j] * trial.upper[j] / upper_mass
        impurity += lower_mass * _impurity(below, information)
        impurity += upper_mass * _impurity(above, information)
        lower_mean += below * j
        upper_mean += above * j
    return impurity, LEFT if lower_mean < upper_mean else RIGHT


@in_place_step
def _impurity(share: float, information: bool) -> float:
    if not information:
        return share * (1.0 - share)
    return 0.0 if share == 0 else -share * math.log(share)
