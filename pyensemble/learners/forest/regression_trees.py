"""Growing randomForest's regression trees, with the same draws in the same order."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.drawing import Bag, draw_bag
from pyensemble.learners.forest.native import Positions, inlined_step, positions
from pyensemble.learners.forest.regression_splits import (
    Search,
    best_split,
    fill_values,
    running_mean,
    sort_node,
)
from pyensemble.learners.forest.trees import Trees, Walk, find_leaves
from pyensemble.learners.in_place import in_place_kernel
from pyensemble.rng.twister import State


class Growth(NamedTuple):
    """The tree being grown. Node i holds `members[spans[i, 0]:spans[i, 1]]`, repeats included."""

    y: FloatArray
    nodesize: int
    members: Positions
    going_right: Positions
    spans: IntArray
    gains: FloatArray
    out_of_bag_means: FloatArray
    out_of_bag_times: IntArray


def new_growth(y: FloatArray, nodesize: int, size: int, most_nodes: int, n_columns: int) -> Growth:
    return Growth(
        y,
        nodesize,
        members=positions(size),
        going_right=positions(size),
        spans=np.zeros((most_nodes, 2), dtype=np.int64),
        gains=np.zeros(n_columns),
        out_of_bag_means=np.zeros(len(y)),
        out_of_bag_times=np.zeros(len(y), dtype=np.int64),
    )


@in_place_kernel
def grow_regression_trees(
    trees: Trees, growth: Growth, search: Search, bag: Bag, walk: Walk, state: State
) -> None:
    for tree in range(trees.starts.size - 1):
        root, n_left_out = trees.starts[tree], draw_bag(bag, state)
        trees.starts[tree + 1] = root + _grow_tree(trees, root, growth, search, bag.drawn, state)
        find_leaves(trees, root, search.x, bag.left_out[:n_left_out], walk)
        for i in range(n_left_out):
            row = bag.left_out[i]
            times = growth.out_of_bag_times[row]
            total = times * growth.out_of_bag_means[row] + trees.value[root + walk.nodes[i]]
            growth.out_of_bag_means[row] = total / (times + 1)
            growth.out_of_bag_times[row] = times + 1


@inlined_step
def _grow_tree(
    trees: Trees, root: int, growth: Growth, search: Search, drawn: Positions, state: State
) -> int:
    """Split nodes breadth first, pure ones too; returns the number of nodes."""
    for i in range(drawn.size):
        growth.members[i] = drawn[i]
    growth.spans[0, 0], growth.spans[0, 1] = 0, drawn.size
    node, n_nodes = 0, 1
    while node < n_nodes:
        at, start, end = root + node, growth.spans[node, 0], growth.spans[node, 1]
        members = growth.members[start:end]
        for i in range(members.size):
            search.outcomes[i] = growth.y[members[i]]
        column, threshold, gain, last_drawn = -1, 0.0, 0.0, 0
        if (node == 0 or members.size > growth.nodesize) and n_nodes + 2 <= len(growth.spans):
            column, threshold, gain, last_drawn = best_split(search, members, state)
        node += 1
        if column < 0:
            trees.child[at] = trees.column[at] = 0
            trees.value[at] = running_mean(search.outcomes, members.size)
            continue
        fill_values(search, members, column)
        trees.child[at], trees.column[at] = n_nodes, column
        trees.value[at] = _node_value(search, column, threshold)
        growth.gains[column] += gain
        n_left = _divide(members, search.sorter.values, threshold, growth.going_right)
        if n_left == 0:
            _mend_empty_left(search, members, last_drawn, drawn[start:])
        middle = start + min(max(n_left, 1), members.size - 1)
        growth.spans[n_nodes, 0], growth.spans[n_nodes, 1] = start, middle
        growth.spans[n_nodes + 1, 0], growth.spans[n_nodes + 1, 1] = middle, end
        n_nodes += 2
    return n_nodes


@inlined_step
def _node_value(search: Search, column: int, threshold: float) -> float:
    if search.n_levels[column] == 0:
        return threshold
    mask = 0
    for level in range(search.n_levels[column]):
        mask |= (search.sorter.level_means[level] < threshold) << level
    return float(mask)


@inlined_step
def _divide(members: Positions, values: FloatArray, threshold: float, spare: Positions) -> int:
    """Put the left child's members first, keeping their order, and return their number."""
    n_left = 0
    for i in range(members.size):
        members[np.uint64(n_left)] = spare[np.uint64(i - n_left)] = members[i]
        n_left += values[i] <= threshold
    for i in range(members.size - n_left):
        members[np.uint64(n_left + i)] = spare[i]
    return n_left


@inlined_step
def _mend_empty_left(search: Search, members: Positions, last_drawn: int, drawn: Positions) -> None:
    """Where an inherited threshold sends nothing left, R fills the left child with a stray draw.

    That is the draw numbered like the member that its last sort put first; the last member is lost.
    """
    sort_node(search, members, last_drawn)
    for i in range(members.size - 1, 0, -1):
        members[i] = members[i - 1]
    members[0] = drawn[search.sorter.order[0]]
