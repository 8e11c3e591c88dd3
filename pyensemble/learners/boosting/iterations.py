"""The boosting loop: draw a bag, take residuals, grow a tree per class, and update the scores."""

import math
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.boosting.growth import grow
from pyensemble.learners.boosting.layout import (
    ADABOOST,
    BERNOULLI,
    GAUSSIAN,
    LAPLACE,
    LEAF,
    MISSING,
    MULTINOMIAL,
    POISSON,
    QUANTILE,
    Rows,
    Settings,
    Training,
    Trees,
    Workspace,
)
from pyensemble.learners.boosting.order_statistics import Sample, location
from pyensemble.learners.in_place import in_place_kernel, in_place_step
from pyensemble.rng.twister import State, uniform

_IN_PLACE_OF_ZERO = 1e-8
_LARGEST_LOG_COUNT = 19.0


@in_place_kernel
def boost(
    trees: Trees,
    start: int,
    stop: int,
    data: Training,
    work: Workspace,
    settings: Settings,
    state: State,
    sample: Sample | None,
) -> None:
    """Run iterations `start` to `stop`, carrying on from the scores in `work`.

    `sample` is None unless the leaves are order statistics, and sorting is then not compiled.
    """
    n_outputs, bag = data.targets.shape[0], work.bag[:-1]
    for iteration in range(start, stop):
        _draw_bag(data.order, work, state)
        _take_residuals(bag, data, work.scores, work.residuals, settings)
        for output in range(n_outputs):
            tree = iteration * n_outputs + output
            n_nodes = grow(trees, tree, work.residuals[output], data, work, settings)
            values, scores = trees.value[tree, :n_nodes], work.scores[output]
            if sample is not None:
                _locate_leaves(values, sample, data, work, settings)
            elif settings.loss == POISSON:
                _value_count_leaves(values, data, work)
            else:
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
    bag: Rows, data: Training, scores: FloatArray, residuals: FloatArray, settings: Settings
) -> None:
    targets, loss, alpha = data.targets, settings.loss, settings.alpha
    for i in range(bag.size):
        row = bag[i]
        if loss == GAUSSIAN:
            residuals[0, row] = targets[0, row] - scores[0, row]
        elif loss == BERNOULLI:
            residuals[0, row] = targets[0, row] - 1 / (1 + math.exp(-scores[0, row]))
        elif loss == POISSON:
            residuals[0, row] = targets[0, row] - math.exp(scores[0, row])
        elif loss == LAPLACE:
            residuals[0, row] = 1.0 if targets[0, row] > scores[0, row] else -1.0
        elif loss == QUANTILE:
            residuals[0, row] = alpha if targets[0, row] > scores[0, row] else -(1 - alpha)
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
        # R takes no Newton step in a multinomial tree without a split.
        if loss == GAUSSIAN or (loss == MULTINOMIAL and values.size == 1):
            values[i] = leaf.total / leaf.weight
        elif loss == MULTINOMIAL and leaf.denominator <= 0:
            values[i] = leaf.numerator / _IN_PLACE_OF_ZERO
        else:
            values[i] = leaf.numerator / leaf.denominator if leaf.denominator != 0 else 0.0


@in_place_step
def _value_count_leaves(values: FloatArray, data: Training, work: Workspace) -> None:
    """The log of counts over expected counts, held so that no row's score leaves its bounds."""
    nodes = work.nodes
    for i in range(values.size):
        nodes[i].numerator, nodes[i].denominator = 0.0, 0.0
        nodes[i].lowest, nodes[i].highest = math.inf, -math.inf
    for row in range(work.leaf_of.size):
        leaf, score = nodes[work.leaf_of[row]], work.scores[0, row]
        leaf.lowest, leaf.highest = min(leaf.lowest, score), max(leaf.highest, score)
        if work.in_bag[row]:
            leaf.numerator += data.weights[row] * data.targets[0, row]
            leaf.denominator += data.weights[row] * math.exp(score)
    for i in range(values.size):
        leaf = nodes[i]
        value = (
            math.log(leaf.numerator / leaf.denominator) if leaf.numerator else -_LARGEST_LOG_COUNT
        )
        value = min(value, _LARGEST_LOG_COUNT - leaf.highest)
        values[i] = max(value, -_LARGEST_LOG_COUNT - leaf.lowest)


@in_place_step
def _locate_leaves(
    values: FloatArray, sample: Sample, data: Training, work: Workspace, settings: Settings
) -> None:
    """Give each leaf the median or quantile of what its bagged rows still lack."""
    if values.size == 1:
        # R leaves a tree without a split at its mean gradient.
        values[0] = work.nodes[0].total / work.nodes[0].weight
        return
    for leaf in range(values.size):
        size: Any = np.int64(0)  # A literal would have numba compile `location` twice.
        for i in range(work.bag.size - 1):
            row = work.bag[i]
            if work.leaf_of[row] == leaf:
                sample.values[size] = data.targets[0, row] - work.scores[0, row]
                sample.rows[size] = row
                size += 1
        values[leaf] = location(sample, size, data.weights, settings) if size else 0.0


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
