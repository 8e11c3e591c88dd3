"""ranger's permutation importance: a tree's rise in out-of-bag error with one column shuffled.

To match R, each tree's generator goes on from where growth left it, the shuffles of one tree build
on each other, and the first column is shuffled whether the tree uses it or not.
"""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.learners.forest.native import Positions, inlined_step, positions
from pyensemble.learners.forest.ranger_draws import Bags, shuffle_rows
from pyensemble.learners.forest.trees import Trees, Walk, find_leaves, new_walk
from pyensemble.learners.in_place import in_place_kernel


class Rises(NamedTuple):
    """By column, the sums over trees of the rise and of its square; and room to work in."""

    sums: FloatArray
    squares: FloatArray
    shuffled: FloatArray
    lenders: Positions
    used: BoolArray
    walk: Walk


def new_rises(x: FloatArray) -> Rises:
    n, p = x.shape
    return Rises(np.zeros(p), np.zeros(p), x.copy(), positions(n), np.zeros(p, bool), new_walk(n))


def mean_rises(rises: Rises, n_trees: int, scaled: bool) -> FloatArray:
    """The importances, if `scaled` in units of their standard errors."""
    means = rises.sums / n_trees
    variances = rises.squares / n_trees - means * means
    return means / np.sqrt(np.where(scaled & (variances > 0), variances / n_trees, 1.0))


@in_place_kernel
def add_rises(
    rises: Rises, trees: Trees, bags: Bags, shares: FloatArray, x: FloatArray, y: FloatArray
) -> None:
    """Measure a batch of trees. One that left no row out adds nothing."""
    for tree in range(len(bags.drawn)):
        root, rows = trees.starts[tree], bags.left_out[tree][: bags.n_left_out[tree]]
        if not rows.size:
            continue
        lenders = rises.lenders[: rows.size]
        for i in range(rows.size):
            lenders[i] = rows[i]
        for node in range(root, trees.starts[tree + 1]):
            rises.used[trees.column[node]] = True  # A leaf's column is the first.
        accuracy = _accuracy(trees, root, shares, x, y, rows, rises.walk)
        for column in range(rises.used.size):
            if not rises.used[column]:
                continue
            rises.used[column] = False
            shuffle_rows(bags.generators[tree], lenders)
            for i in range(rows.size):
                rises.shuffled[rows[i], column] = x[lenders[i], column]
            rise = accuracy - _accuracy(trees, root, shares, rises.shuffled, y, rows, rises.walk)
            rises.sums[column] += rise
            rises.squares[column] += rise * rise
            for i in range(rows.size):
                rises.shuffled[rows[i], column] = x[rows[i], column]


@inlined_step
def _accuracy(
    trees: Trees,
    root: int,
    shares: FloatArray,
    x: FloatArray,
    y: FloatArray,
    rows: Positions,
    walk: Walk,
) -> float:
    """1 less the mean squared miss. A classifier misses the share that the true class lacks."""
    find_leaves(trees, root, x, rows, walk)
    errors = 0.0
    for i in range(rows.size):
        value = trees.value[root + walk.nodes[i]]
        miss = 1 - shares[int(value), int(y[rows[i]])] if shares.size else value - y[rows[i]]
        errors += miss * miss
    return 1 - errors / rows.size
