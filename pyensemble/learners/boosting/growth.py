"""Growing one tree, best leaf first, on the bagged rows."""

import math

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.boosting.cuts import find_cut, rank_levels
from pyensemble.learners.boosting.layout import (
    LEAF,
    LEFT,
    MISSING,
    RIGHT,
    Node,
    Rows,
    Settings,
    Training,
    Trees,
    Workspace,
)
from pyensemble.learners.in_place import in_place_step


@in_place_step
def grow(
    trees: Trees, tree: int, residuals: FloatArray, data: Training, work: Workspace, rules: Settings
) -> int:
    """Fill in a tree's splits and every row's leaf, and return the number of nodes."""
    nodes = work.nodes
    largest = _plant_root(nodes[0], residuals, data.weights, work) * rules.unit_weights
    # Were n_nodes to start as a literal, numba would compile the steps that take it twice.
    searched, n_nodes = 0, nodes[:1].size
    for split in range(rules.n_splits):
        for new in range(searched, n_nodes):
            node = nodes[new]
            node.gain, node.column = 0.0, LEAF
            # A midpoint between adjacent doubles rounds onto one of them, and the inherited totals
            # then describe other rows than the node's own. The bounds would not hold.
            misplaced = node.count != node.stop - node.start
            largest = 0.0 if misplaced else largest
            if misplaced or node.count >= 2 * rules.least_rows:
                find_cut(node, data, work, rules, largest)
        parent = _best_leaf(nodes[:n_nodes])
        if parent == LEAF:
            break
        node, sides = nodes[parent], trees.level_sides[tree, split]
        trees.column[tree, parent], trees.first_child[tree, parent] = node.column, n_nodes
        trees.threshold[tree, parent], trees.gain[tree, parent] = node.threshold, node.gain
        _send_rows_down(parent, n_nodes, sides[: data.n_levels[node.column]], data, work)
        _hand_down_totals(node, nodes[n_nodes:], split)
        if split + 1 < rules.n_splits:
            _divide_segments(node, n_nodes, work)
        searched, n_nodes = n_nodes, n_nodes + 3
    return n_nodes


@in_place_step
def _plant_root(root: Node, residuals: FloatArray, weights: FloatArray, work: Workspace) -> float:
    """Put every row in the root, and return the largest weighted residual in the bag."""
    size, total, weight, largest = work.bag.size - 1, 0.0, 0.0, 0.0
    for i in range(size):
        row = work.bag[i]
        work.pulls[row] = pull = weights[row] * residuals[row]
        total, weight = total + pull, weight + weights[row]
        largest = abs(pull) if abs(pull) > largest else largest
    for row in range(work.leaf_of.size):
        work.leaf_of[row] = 0
    root.total, root.weight, root.count, root.stop = total, weight, size, size
    return largest


@in_place_step
def _best_leaf(nodes: NDArray[np.void]) -> int:
    best, gain, turn = LEAF, 0.0, -1
    for i in range(nodes.size):
        if nodes[i].gain > gain or (nodes[i].gain == gain and nodes[i].turn < turn):
            best, gain, turn = i, nodes[i].gain, nodes[i].turn
    return best


@in_place_step
def _send_rows_down(
    parent: int, first_child: int, sides: NDArray[np.uint8], data: Training, work: Workspace
) -> None:
    """Move the parent's rows, bagged or not, to its children. A factor's `sides` are filled in."""
    node, leaf_of = work.nodes[parent], work.leaf_of
    values, threshold = data.columns[node.column], node.threshold
    if sides.size == 0:
        for row in range(leaf_of.size):
            child = first_child + (values[row] >= threshold) + MISSING * math.isnan(values[row])
            leaf_of[row] = child if leaf_of[row] == parent else leaf_of[row]
        return
    levels = work.levels[: sides.size]
    rows = work.segments[node.layer, node.column, node.start : node.stop]
    rank_levels(levels, rows, values, data.weights, work.pulls)
    for rank in range(sides.size):
        sides[levels[rank].code] = LEFT if rank < threshold else RIGHT
    for row in range(leaf_of.size):
        child = first_child + (MISSING if math.isnan(values[row]) else sides[int(values[row])])
        leaf_of[row] = child if leaf_of[row] == parent else leaf_of[row]


@in_place_step
def _hand_down_totals(node: Node, children: NDArray[np.void], split: int) -> None:
    """Children inherit the running totals of the winning cut; R never sums them afresh."""
    left, right, missing = children[LEFT], children[RIGHT], children[MISSING]
    left.total, left.weight, left.count = node.left_total, node.left_weight, node.left_count
    right.total, right.weight = node.right_total, node.right_weight
    missing.total, missing.weight = node.missing_total, node.missing_weight
    missing.count = node.missing_count
    right.count = node.count - left.count - missing.count
    left.turn, right.turn, missing.turn = node.turn, 2 * split + 1, 2 * split + 2
    node.gain = 0.0


@in_place_step
def _divide_segments(node: Node, first_child: int, work: Workspace) -> None:
    """Share out the node's sorted rows among its children, keeping each column's order."""
    source, layer = work.segments[node.layer], 2 if node.layer == 1 else 1
    rows, n_left, n_missing = source[0, node.start : node.stop], 0, 0
    for i in range(rows.size):
        n_left += work.leaf_of[rows[i]] == first_child + LEFT
        n_missing += work.leaf_of[rows[i]] == first_child + MISSING
    edges = (node.start, node.start + n_left, node.stop - n_missing, node.stop)
    for side in range(3):
        child = work.nodes[first_child + side]
        child.layer, child.start, child.stop = layer, edges[side], edges[side + 1]
    for column in range(source.shape[0]):
        rows = source[column, node.start : node.stop]
        _deal(rows, work.segments[layer, column], edges, work.leaf_of, first_child)


@in_place_step
def _deal(
    rows: Rows, out: Rows, edges: tuple[int, ...], leaf_of: NDArray[np.uint8], first_child: int
) -> None:
    left, right, missing = edges[LEFT], edges[RIGHT], edges[MISSING]
    for i in range(rows.size):
        row = rows[i]
        side = leaf_of[row] - first_child
        if side == MISSING:
            out[missing] = row
            missing += 1
        else:
            # Arithmetic in place of a branch, which would be mispredicted half of the time.
            out[np.uint64(left + (right - left) * side)] = row
            left, right = left + 1 - side, right + side
