"""Permutation importance: how much worse a tree predicts left-out rows with a column shuffled."""

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.forest.native import Positions, inlined_step
from pyensemble.learners.forest.trees import Trees, Walk, find_leaves, new_walk
from pyensemble.learners.in_place import in_place_kernel
from pyensemble.rng.twister import State, uniform


class Permutations:
    """Gathers, tree by tree, each column's rise in error: per class and overall, or squared."""

    def __init__(self, x: FloatArray, y: FloatArray, n_classes: int, repeats: int = 1) -> None:
        self._x, self._y = x.copy(), y.astype(np.float64)
        self._n_classes, self._repeats = n_classes, repeats
        self._walk, self._saved = new_walk(len(x)), np.zeros(len(x))
        self._sums = np.zeros((x.shape[1], n_classes + 1))
        self._squares = np.zeros_like(self._sums)
        self._n_trees = 0

    def add(self, tree: Trees, hits: Positions, state: State) -> None:
        """Shuffle each column that a single tree uses among the rows that it never hit."""
        self._n_trees += 1
        rows = np.flatnonzero(hits == 0).astype(np.uint32)
        size = tree.starts[1]
        used = np.unique(tree.column[:size][tree.child[:size] > 0])
        errors = np.zeros((len(used) + 1, self._n_classes + 1))
        room = self._saved, self._walk, errors
        _measure(tree, self._x, self._y, rows, used, self._repeats, *room, state)
        counts = np.full(self._n_classes + 1, len(rows))
        if self._n_classes:
            counts[:-1] = np.bincount(self._y[rows].astype(int), minlength=self._n_classes)
        rises = (errors[:-1] / self._repeats - errors[-1]) / np.maximum(counts, 1)
        self._sums[used] += rises
        self._squares[used] += rises**2

    def means(self) -> FloatArray:
        return self._sums / self._n_trees

    def standard_errors(self) -> FloatArray:
        variances = self._squares / self._n_trees - self.means() ** 2
        errors: FloatArray = np.sqrt(np.maximum(variances, 0) / self._n_trees)
        return errors


@in_place_kernel
def _measure(
    tree: Trees,
    x: FloatArray,
    y: FloatArray,
    rows: Positions,
    used: Positions,
    repeats: int,
    saved: FloatArray,
    walk: Walk,
    errors: FloatArray,
    state: State,
) -> None:
    """Fill a row of `errors` for each used column, and a last one with nothing shuffled."""
    _add_errors(tree, x, y, rows, walk, errors[used.size])
    for j in range(used.size):
        values = x[:, used[j]]
        for i in range(rows.size):
            saved[i] = values[rows[i]]
        for _ in range(repeats):
            for remaining in range(rows.size, 0, -1):
                last, other = rows[remaining - 1], rows[int(remaining * uniform(state))]
                values[last], values[other] = values[other], values[last]
            _add_errors(tree, x, y, rows, walk, errors[j])
        for i in range(rows.size):
            values[rows[i]] = saved[i]


@inlined_step
def _add_errors(
    tree: Trees,
    x: FloatArray,
    y: FloatArray,
    rows: Positions,
    walk: Walk,
    errors: FloatArray,
) -> None:
    find_leaves(tree, tree.starts[0], x, rows, walk)
    for i in range(rows.size):
        miss = tree.value[walk.nodes[i]] - y[rows[i]]
        if errors.size == 1:
            errors[0] += miss * miss
        else:
            errors[int(y[rows[i]])] += miss != 0
            errors[errors.size - 1] += miss != 0
