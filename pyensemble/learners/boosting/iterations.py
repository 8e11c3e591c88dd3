"""The boosting loop: draw a bag, take residuals, grow a tree per class, and update the scores."""

import math

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.boosting.growth import grow
from pyensemble.learners.boosting.layout import (
    ADABOOST,
    BERNOULLI,
    GAUSSIAN,
    LEAF,
    MISSING,
    MULTINOMIAL,
    Rows,
    Settings,
    Training,
    Trees,
    Workspace,
)
from pyensemble.learners.in_place import in_place_kernel, in_place_step
from pyensemble.rng.twister import State, uniform

_IN_PLACE_OF_ZERO = 1e-8


@in_place_kernel
def boost(
    trees: Trees,
    start: int,
    stop: int,
    data: Training,
    work: Workspace,
    settings: Settings,
    state: State,
) -> None:
    """Run iterations `start` to `stop`, carrying on from the scores in `work`."""
    n_outputs, bag = data.targets.shape[0], work.bag[:-1]
    for iteration in range(start, stop):
        _draw_bag(data.order, work, state)
        _take_residuals(bag, data, work.scores, work.residuals, settings.loss)
        for output in range(n_outputs):
            tree = iteration * n_outputs + output
            n_nodes = grow(trees, tree, work.residuals[output], data, work, settings)
            values, scores = trees.value[tree, :n_nodes], work.scores[output]
            _value_leaves(values, output, data, work, settings)
            _settle_values(values, trees, tree, work, settings)
            for row in range(scores.size):
                scores[row] += values[work.leaf_of[row]]


@in_place_step
def _draw_bag(order: Rows, work: Workspace, state: State) -> None:
    """Select rows with one draw each, even once the bag is full, and list them in every order."""
    in_bag, size, taken = work.in_bag, work.bag.size - 1, 0
    for row in range(in_bag.size):
        chosen = int(uniform(state) * (in_bag.size - row)) < size - taken
        in_bag[row], work.bag[taken] = chosen, row
        taken += chosen
    for column in range(order.shape[0]):
        rows, kept, place = order[column], work.segments[0, column], np.uint64(0)
        for i in range(rows.size):
            kept[place] = sorted_row = rows[i]
            place += in_bag[sorted_row]


@in_place_step
def _take_residuals(
    bag: Rows, data: Training, scores: FloatArray, residuals: FloatArray, loss: int
) -> None:
    targets = data.targets
    for i in range(bag.size):
        row = bag[i]
        if loss == GAUSSIAN:
            residuals[0, row] = targets[0, row] - scores[0, row]
        elif loss == BERNOULLI:
            residuals[0, row] = targets[0, row] - 1 / (1 + math.exp(-scores[0, row]))
        elif loss == ADABOOST:
            # The gradient itself rather than its negative, which reverses how levels rank.
            sign = 1 - 2 * targets[0, row]
            residuals[0, row] = sign * math.exp(sign * scores[0, row])
        else:
            # The weight cancels in theory, but not in the last bit.
            total = 0.0
            for k in range(targets.shape[0]):
                residuals[k, row] = data.weights[row] * math.exp(scores[k, row])
                total += residuals[k, row]
            total = total if total > 0 else _IN_PLACE_OF_ZERO
            for k in range(targets.shape[0]):
                residuals[k, row] = targets[k, row] - residuals[k, row] / total


@in_place_step
def _value_leaves(
    values: FloatArray, output: int, data: Training, work: Workspace, settings: Settings
) -> None:
    """Give each leaf its mean residual, or for classes one Newton step summed in row order."""
    nodes, loss = work.nodes, settings.loss
    for i in range(values.size):
        nodes[i].numerator, nodes[i].denominator = 0.0, 0.0
    for i in range(0 if loss == GAUSSIAN else work.bag.size - 1):
        row = work.bag[i]
        y, z, w = data.targets[output, row], work.residuals[output, row], data.weights[row]
        leaf = nodes[work.leaf_of[row]]
        leaf.numerator += work.pulls[row]
        if loss == BERNOULLI:
            leaf.denominator += w * (y - z) * (1 - y + z)
        elif loss == ADABOOST:
            leaf.denominator -= w * abs(z)
        else:
            leaf.denominator += w * abs(z) * (1 - abs(z))
    for i in range(values.size):
        leaf = nodes[i]
        if loss == GAUSSIAN:
            values[i] = leaf.total / leaf.weight
        elif loss == MULTINOMIAL and leaf.denominator <= 0:
            values[i] = leaf.numerator / _IN_PLACE_OF_ZERO
        else:
            values[i] = leaf.numerator / leaf.denominator if leaf.denominator != 0 else 0.0


@in_place_step
def _settle_values(
    values: FloatArray, trees: Trees, tree: int, work: Workspace, settings: Settings
) -> None:
    """Average children into parents, whose value small missing branches take; then shrink."""
    for parent in range(values.size - 1, -1, -1):
        if trees.column[tree, parent] == LEAF:
            continue
        first, total, weight = trees.first_child[tree, parent], 0.0, 0.0
        too_small = work.nodes[first + MISSING].count < settings.least_rows
        for child in range(first, first + 3 - too_small):
            total += work.nodes[child].weight * values[child]
            weight += work.nodes[child].weight
        values[parent] = total / weight
        if too_small:
            values[first + MISSING] = values[parent]
    for i in range(values.size):
        values[i] *= settings.shrinkage
