"""The arrays that the tree kernels share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray

Positions = NDArray[np.int32]
Sides = NDArray[np.int8]

LEFT, NEITHER, RIGHT = -1, 0, 1
NONE = -1


class Limits(NamedTuple):
    """rpart's controls, checked. `information` chooses entropy over Gini impurity."""

    cp: float
    minsplit: int
    minbucket: int
    maxdepth: int
    maxcompete: int
    maxsurrogate: int
    information: bool


class Rows(NamedTuple):
    """The training rows.

    Attributes
    ----------
    x : (columns, rows) values, NaN where missing.
    order : (columns, rows) row numbers by ascending value, a missing value's as `~row`. Each node
        owns the same stretch of every column's order.
    y : outcomes, or class positions.
    n_levels : per column, the levels of an unordered factor; otherwise 0.
    """

    x: FloatArray
    order: Positions
    y: FloatArray
    weights: FloatArray
    n_levels: IntArray


class Costs(NamedTuple):
    """What a unit of weight in each class counts for. Regression has no classes.

    Attributes
    ----------
    mass : its share in a split's impurity, which reflects priors and losses.
    prior : the class's prior over its share of the training weight.
    loss : (true, predicted) costs of errors.
    """

    mass: FloatArray
    prior: FloatArray
    loss: FloatArray


class Nodes(NamedTuple):
    """A tree's nodes. A node's right child follows its left child, and both follow it.

    Attributes
    ----------
    left : the left child, or NONE.
    size : the number of training rows.
    value : the mean outcome, or the predicted class.
    risk : the sum of squares, or the cost of the misclassified rows.
    complexity : the risk saved per split by the node's subtree.
    class_weights : (nodes, classes) training weight.
    """

    left: IntArray
    size: IntArray
    value: FloatArray
    risk: FloatArray
    complexity: FloatArray
    class_weights: FloatArray


class Rules(NamedTuple):
    """Per node, ranked ways of sending rows left or right; the best comes first.

    Attributes
    ----------
    column : (nodes, ranks) predictor, or NONE.
    score : (nodes, ranks) a split's improvement, or a surrogate's agreement.
    cut : (nodes, ranks) threshold on a number.
    sides : (nodes, ranks, levels) where each level goes; for a number, where values below `cut` go.
    """

    column: Positions
    score: FloatArray
    cut: FloatArray
    sides: Sides


class Trial(NamedTuple):
    """Working space for trying one column in one node.

    Attributes
    ----------
    x, y, weights : the node's usable rows, in the column's order.
    cut, sides : the best rule found, as in `Rules`; `cut` has one element.
    lower, upper : per class, the weight on each side.
    level_rows, level_weight : per level, its rows and their weight or mass.
    level_sums : (levels, classes) weight per class, or the sum of centred outcomes.
    level_rate, ranking : per level, what it is ranked by; and the levels present, so ranked.
    moved : per level, its side in the subset being tried.
    """

    x: FloatArray
    y: FloatArray
    weights: FloatArray
    cut: FloatArray
    sides: Sides
    lower: FloatArray
    upper: FloatArray
    level_rows: IntArray
    level_weight: FloatArray
    level_sums: FloatArray
    level_rate: FloatArray
    ranking: IntArray
    moved: Sides


def new_nodes(capacity: int, n_classes: int) -> Nodes:
    left, size = np.full(capacity, NONE), np.zeros(capacity, np.int64)
    value, risk, complexity = np.zeros((3, capacity))
    return Nodes(left, size, value, risk, complexity, np.zeros((capacity, n_classes)))


def new_rules(capacity: int, ranks: int, most_levels: int) -> Rules:
    score, cut = np.zeros((2, capacity, ranks))
    sides = np.zeros((capacity, ranks, most_levels), np.int8)
    return Rules(np.full((capacity, ranks), NONE, np.int32), score, cut, sides)


def new_trial(n_rows: int, n_classes: int, most_levels: int) -> Trial:
    x, y, weights = np.empty((3, n_rows))
    sides, moved = np.zeros((2, most_levels), np.int8)
    lower, upper = np.empty((2, n_classes))
    level_rows, ranking = np.empty((2, most_levels), np.int64)
    level_weight, level_rate = np.empty((2, most_levels))
    level_sums = np.empty((most_levels, max(n_classes, 2)))
    return Trial(
        *(x, y, weights, np.zeros(1), sides, lower, upper),
        *(level_rows, level_weight, level_sums, level_rate, ranking, moved),
    )
