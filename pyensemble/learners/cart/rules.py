"""Ranking rules, and sending rows down them."""

import math

from pyensemble.learners.cart.structures import NEITHER, NONE, Rules, Trial
from pyensemble.learners.in_place import in_place_step


@in_place_step
def side_of(rules: Rules, node: int, rank: int, value: float, n_levels: int) -> int:
    """Where a rule sends a value: NEITHER if it is missing, or a level that the node never saw."""
    if math.isnan(value):
        return NEITHER
    if n_levels:
        return int(rules.sides[node, rank, int(value)])
    below = int(rules.sides[node, rank, 0])
    return below if value < rules.cut[node, rank] else -below


@in_place_step
def enter(rules: Rules, node: int, column: int, score: float, trial: Trial) -> None:
    """Rank the trial's rule among the node's, after any that score as well."""
    rank = rules.column.shape[1] - 1
    if score <= rules.score[node, rank]:
        return
    if rank == 1 and rules.column[node, 1] != NONE and score > rules.score[node, 0]:
        # When a full list of two gets a new leader, R forgets both of the earlier rules.
        rules.column[node, 1], rules.score[node, 1], rank = NONE, 0.0, 0
    while rank > 0 and score > rules.score[node, rank - 1]:
        rules.column[node, rank] = rules.column[node, rank - 1]
        rules.score[node, rank] = rules.score[node, rank - 1]
        rules.cut[node, rank] = rules.cut[node, rank - 1]
        for level in range(trial.sides.size):
            rules.sides[node, rank, level] = rules.sides[node, rank - 1, level]
        rank -= 1
    rules.column[node, rank], rules.score[node, rank] = column, score
    rules.cut[node, rank] = trial.cut[0]
    for level in range(trial.sides.size):
        rules.sides[node, rank, level] = trial.sides[level]


@in_place_step
def rank_levels(trial: Trial, n_levels: int) -> int:
    """Fill `ranking` with the levels present, stably by ascending rate; returns their number."""
    present = 0
    for level in range(n_levels):
        if trial.level_rows[level]:
            place = present
            while place and trial.level_rate[trial.ranking[place - 1]] > trial.level_rate[level]:
                trial.ranking[place] = trial.ranking[place - 1]
                place -= 1
            trial.ranking[place] = level
            present += 1
    return present


@in_place_step
def clear_levels(trial: Trial, n_levels: int) -> None:
    for level in range(n_levels):
        trial.level_rows[level], trial.level_weight[level] = 0, 0.0
        trial.sides[level] = trial.moved[level] = NEITHER
        for j in range(trial.level_sums.shape[1]):
            trial.level_sums[level, j] = 0.0
