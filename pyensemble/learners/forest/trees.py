"""Trees as flat arrays, and sending rows down them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import checkpoint, time_slices
from pyensemble.learners.forest.native import Positions, inlined_step, positions
from pyensemble.learners.in_place import in_place_kernel

_BUFFER_NODES = 2**18
_BLOCK_ROWS = 2048
_ROWS_IN_STEP = 256  # Few enough to stay in the cache from one level to the next.
_STEPS_BETWEEN_CHECKS = 2**22


class Trees(NamedTuple):
    """Tree t holds the nodes from `starts[t]` up to `starts[t + 1]`, breadth first.

    Attributes
    ----------
    child : the left child, counted from the tree's root; the right one follows it. 0 at a leaf.
    column : the column that a node splits on.
    value : a leaf's prediction, or the largest number that goes left. For an unordered factor it is
        a whole number whose bit j sends level j left.
    n_levels : per column, the number of levels of an unordered factor, and otherwise 0.
    """

    child: Positions
    column: Positions
    value: FloatArray
    starts: IntArray
    n_levels: IntArray


class Walk(NamedTuple):
    """Room for `find_leaves`, which leaves its answer in `nodes`."""

    nodes: Positions
    moving: Positions
    onward: Positions


def new_walk(n_rows: int) -> Walk:
    return Walk(positions(n_rows), positions(_ROWS_IN_STEP), positions(_ROWS_IN_STEP))


def grow_in_batches(
    ntree: int,
    most_nodes: int,
    n_levels: IntArray,
    grow: Callable[[Trees, int], None],
    *,
    singly: bool = False,
) -> Trees:
    """Collect the trees that `grow(buffer, n_grown)` writes, one per gap in `buffer.starts`."""
    most_trees = 1 if singly else min(ntree, max(1, _BUFFER_NODES // most_nodes))
    room = most_trees * most_nodes
    child, column, value = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room)
    parts, sizes = [], [np.zeros(1, dtype=np.int64)]
    for start, stop in time_slices(ntree):
        for first in range(start, stop, most_trees):
            starts = np.zeros(min(most_trees, stop - first) + 1, dtype=np.int64)
            grow(Trees(child, column, value, starts, n_levels), first)
            parts.append([array[: starts[-1]].copy() for array in (child, column, value)])
            sizes.append(np.diff(starts))
    child, column, value = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return Trees(child, column, value, np.concatenate(sizes).cumsum(), n_levels)


def vote_counts(trees: Trees, x: FloatArray, n_classes: int) -> FloatArray:
    """Votes by row and class, from trees whose leaves hold a class."""
    return _totals(trees, x, np.eye(n_classes))


def leaf_sums(trees: Trees, x: FloatArray, table: FloatArray | None = None) -> FloatArray:
    """Per row, the sum in tree order of its leaves' values, or of the rows of `table` they name."""
    return _totals(trees, x, np.empty((0, 1)))[:, 0] if table is None else _totals(trees, x, table)


def _totals(trees: Trees, x: FloatArray, table: FloatArray) -> FloatArray:
    x = np.require(x, np.float64, ["C", "W"])
    totals = np.zeros((len(x), table.shape[1]))
    rows = np.arange(min(len(x), _BLOCK_ROWS), dtype=np.uint32)
    walk = new_walk(len(rows))
    for part in _interruptible_parts(len(x), len(trees.starts)):
        _add_leaves(trees, x[part], table, totals[part], rows, walk)
    return totals


def _interruptible_parts(n_rows: int, ntree: int) -> Iterator[slice]:
    size = max(1, min(_BLOCK_ROWS, _STEPS_BETWEEN_CHECKS // ntree))
    for start in range(0, n_rows, size):
        checkpoint()
        yield slice(start, start + size)


@in_place_kernel
def _add_leaves(
    trees: Trees, x: FloatArray, table: FloatArray, totals: FloatArray, rows: Positions, walk: Walk
) -> None:
    for tree in range(trees.starts.size - 1):
        find_leaves(trees, trees.starts[tree], x, rows[: len(x)], walk)
        for i in range(len(x)):
            value = trees.value[trees.starts[tree] + walk.nodes[i]]
            if len(table) == 0:
                totals[i, 0] += value
            else:
                for j in range(table.shape[1]):
                    totals[i, j] += table[np.uint64(value), j]


@inlined_step
def find_leaves(trees: Trees, root: int, x: FloatArray, rows: Positions, walk: Walk) -> None:
    """Move many rows down one level at a time: their steps overlap, and none has to be guessed."""
    child, column, value = trees.child[root:], trees.column[root:], trees.value[root:]
    for start in range(0, rows.size, _ROWS_IN_STEP):
        n_moving = min(_ROWS_IN_STEP, rows.size - start)
        for k in range(n_moving):
            walk.nodes[start + k], walk.moving[k] = 0, start + k
        while n_moving and child[0]:
            n_moved, n_moving = n_moving, 0
            for k in range(n_moved):
                i = walk.moving[k]
                node = walk.nodes[i]
                right = goes_right(
                    x[rows[i], column[node]], value[node], trees.n_levels[column[node]]
                )
                node = np.uint32(child[node] + right)
                walk.nodes[i], walk.onward[k] = node, child[node] != 0
            # In the loop above, each row would wait to learn whether the one before it moves on.
            for k in range(n_moved):
                walk.moving[np.uint64(n_moving)] = walk.moving[k]
                n_moving += walk.onward[k]


@inlined_step
def goes_right(entry: float, split: float, n_levels: int) -> bool:
    if n_levels:
        return (int(split) >> int(entry)) & 1 == 0
    return entry > split
