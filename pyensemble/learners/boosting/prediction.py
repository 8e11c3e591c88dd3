"""Passing new rows down boosted trees."""

import math

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.boosting.layout import LEAF, MISSING, Trees
from pyensemble.learners.in_place import in_place_kernel


@in_place_kernel
def add_trees(
    trees: Trees, start: int, stop: int, x: FloatArray, n_levels: IntArray, scores: FloatArray
) -> None:
    """Add iterations `start` to `stop` to `scores`, of shape (rows, outputs), tree by tree."""
    n_outputs = scores.shape[1]
    for tree in range(start * n_outputs, stop * n_outputs):
        output = tree % n_outputs
        for row in range(x.shape[0]):
            node = np.int64(0)
            while trees.column[tree, node] != LEAF:
                column = trees.column[tree, node]
                value, first = x[row, column], np.int64(trees.first_child[tree, node])
                if math.isnan(value):
                    node = first + MISSING
                elif n_levels[column]:
                    node = first + trees.level_sides[tree, first // 3, int(value)]
                else:
                    node = first + (value >= trees.threshold[tree, node])
            scores[row, output] += trees.value[tree, node]


@in_place_kernel
def exponentiate(values: FloatArray) -> None:
    """Apply the C library's exp in place, as R does; NumPy's can differ in the last bit."""
    for i in range(values.size):
        values[i] = math.exp(values[i])
