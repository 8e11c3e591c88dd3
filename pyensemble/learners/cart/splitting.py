"""The work on one node: describe it, choose its split, and deal its rows to the children."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.cart.impurity import cut_by_impurity, group_by_impurity
from pyensemble.learners.cart.rules import enter, side_of
from pyensemble.learners.cart.structures import (
    LEFT,
    NEITHER,
    NONE,
    RIGHT,
    Costs,
    Limits,
    Nodes,
    Positions,
    Rows,
    Rules,
    Sides,
    Trial,
)
from pyensemble.learners.cart.surrogates import surrogate_cut, surrogate_grouping
from pyensemble.learners.cart.variance import cut_by_variance, group_by_variance, mean_and_weight
from pyensemble.learners.in_place import in_place_step

# Gains smaller than this share of a yardstick are rounding error.
_NEGLIGIBLE = 1e-10


class Span(NamedTuple):
    """A node and its stretch of `Rows.order`."""

    node: int
    start: int
    stop: int


@in_place_step
def describe(span: Span, rows: Rows, costs: Costs, nodes: Nodes, trial: Trial) -> None:
    """Set the node's value and risk. R sums the root by row, other nodes by the first column."""
    node, n = span.node, span.stop - span.start
    for i in range(n):
        row = _row(rows.order[0, span.start + i]) if node else i
        trial.y[i], trial.weights[i] = rows.y[row], rows.weights[row]
    if costs.mass.size:
        for i in range(n):
            nodes.class_weights[node, int(trial.y[i])] += trial.weights[i]
        nodes.value[node], nodes.risk[node] = _cheapest_class(nodes.class_weights[node], costs)
        return
    mean, squares = mean_and_weight(trial, n)[0], 0.0
    for i in range(n):
        squares += (trial.y[i] - mean) * (trial.y[i] - mean) * trial.weights[i]
    nodes.value[node], nodes.risk[node] = mean, squares


@in_place_step
def _cheapest_class(weights: FloatArray, costs: Costs) -> tuple[float, float]:
    best, least = 0, 0.0
    for predicted in range(weights.size):
        cost = 0.0
        for true in range(weights.size):
            cost += weights[true] * costs.loss[true, predicted] * costs.prior[true]
        if predicted == 0 or cost < least:
            best, least = predicted, cost
    return float(best), least


@in_place_step
def choose_splits(
    span: Span,
    rows: Rows,
    mass: FloatArray,
    limits: Limits,
    risk: float,
    largest: float,
    splits: Rules,
    trial: Trial,
) -> float:
    """Rank each column's best split; returns the `largest` improvement in the tree so far."""
    for column in range(rows.n_levels.size):
        n, n_levels = _gather_outcomes(span, rows, column, trial), rows.n_levels[column]
        if n < 2 or (n_levels == 0 and trial.x[0] == trial.x[n - 1]):
            continue
        to_beat = splits.score[span.node, splits.score.shape[1] - 1]
        if mass.size and n_levels:
            gain = group_by_impurity(trial, n, mass, limits, n_levels)
        elif mass.size:
            gain = cut_by_impurity(trial, n, mass, limits, to_beat)
        elif n_levels:
            gain = group_by_variance(trial, n, limits.minbucket, n_levels) / risk
        else:
            gain = cut_by_variance(trial, n, limits.minbucket, to_beat * risk) / risk
        if gain > largest:
            largest = gain
        if gain > largest * _NEGLIGIBLE:
            enter(splits, span.node, column, gain, trial)
    return largest


@in_place_step
def _gather_outcomes(span: Span, rows: Rows, column: int, trial: Trial) -> int:
    """Copy the rows that have this column and some weight into the trial; returns their number."""
    x, n = rows.x[column], 0
    for row in rows.order[column, span.start : span.stop]:
        if row >= 0 and rows.weights[row] > 0:
            trial.x[n], trial.y[n], trial.weights[n] = x[row], rows.y[row], rows.weights[row]
            n += 1
    return n


@in_place_step
def follow_split(span: Span, rows: Rows, splits: Rules, sides: Sides) -> tuple[float, float, int]:
    """Set each row's side; returns the weight sent left and right, and the rows left unplaced."""
    column = splits.column[span.node, 0]
    left, right, unplaced = 0.0, 0.0, 0
    for entry in rows.order[column, span.start : span.stop]:
        row = _row(entry)
        side = side_of(splits, span.node, column * 0, rows.x[column, row], rows.n_levels[column])
        sides[row] = side
        left += rows.weights[row] * (side == LEFT)
        right += rows.weights[row] * (side == RIGHT)
        unplaced += side == NEITHER
    return left, right, unplaced


@in_place_step
def choose_surrogates(
    span: Span,
    rows: Rows,
    sides: Sides,
    primary: int,
    left: float,
    right: float,
    surrogates: Rules,
    trial: Trial,
) -> None:
    """Rank the columns that agree with the split more often than its heavier side alone does."""
    majority = (left if left > right else right) / (left + right)
    for column in range(rows.n_levels.size):
        if column == primary:
            continue
        # Were n to start as a literal, numba would compile the steps that take it twice.
        x, n, n_levels = rows.x[column], int(np.int64(0)), rows.n_levels[column]
        for row in rows.order[column, span.start : span.stop]:
            if row >= 0:
                trial.x[n], trial.y[n], trial.weights[n] = x[row], sides[row], rows.weights[row]
                n += 1
        agreeing = surrogate_grouping(trial, n, n_levels) if n_levels else surrogate_cut(trial, n)
        agreement = agreeing / (left + right)
        if (agreement - majority) / (1 - majority) > _NEGLIGIBLE:
            enter(surrogates, span.node, column, agreement, trial)


@in_place_step
def follow_surrogates(
    span: Span, rows: Rows, primary: int, surrogates: Rules, heavier: int, sides: Sides
) -> None:
    """Place rows that lack `primary` by the first surrogate that can, or on the `heavier` side."""
    for entry in rows.order[primary, span.start : span.stop]:
        if entry >= 0:
            continue
        row = _row(entry)
        for rank in range(surrogates.column.shape[1]):
            column = surrogates.column[span.node, rank]
            if sides[row] != NEITHER or column == NONE:
                break
            value = rows.x[column, row]
            sides[row] = side_of(surrogates, span.node, rank, value, rows.n_levels[column])
        if sides[row] == NEITHER:
            sides[row] = heavier


@in_place_step
def deal(span: Span, order: Positions, sides: Sides, spare: Positions) -> tuple[int, int]:
    """Stably move left rows to the front of each column's stretch, and right rows after them.

    Rows on neither side stay in the node and drop out. Returns the children's sizes.
    """
    n_left = n_right = 0
    for column in range(order.shape[0]):
        entries = order[column, span.start : span.stop]
        n_left = n_right = 0
        for entry in entries:
            # Writing to both sides and advancing one avoids a branch that cannot be predicted.
            side = sides[_row(entry)]
            entries[n_left] = spare[n_right] = entry
            n_left += side == LEFT
            n_right += side == RIGHT
        for i in range(n_right):
            entries[n_left + i] = spare[i]
    return n_left, n_right


@in_place_step
def _row(entry: int) -> int:
    return entry if entry >= 0 else ~entry
