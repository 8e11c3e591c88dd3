"""Global pruning: collapsing the cheapest splits until one standard error has been spent.

Costs are doubles, but the least so far is kept in single precision, as in R. Costs such as 1/3
therefore never tie, and the order in which nodes are met decides between them.
"""

import math

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.learners.c50.information import single
from pyensemble.learners.c50.structures import NONE, SingleArray
from pyensemble.learners.c50.tree import DecisionTree
from pyensemble.learners.in_place import in_place_kernel, in_place_step

_Nodes = tuple[IntArray, IntArray, SingleArray, SingleArray]


def pruned_globally(tree: DecisionTree, errors: float, n_rows: int) -> DecisionTree:
    """The tree without its weakest splits, given its training errors."""
    budget = math.sqrt(max(errors * (1 - errors / n_rows), 0.0))
    size = tree.end.size
    kept, is_leaf = np.ones(size, np.bool_), tree.column == NONE
    nodes = (tree.children_first(), tree.end, tree.weights, tree.errors)
    _collapse(nodes, budget, kept, is_leaf, np.empty((size, 2)), np.empty(size, np.int64))
    return tree.keeping(kept)


@in_place_kernel
def _collapse(
    nodes: _Nodes,
    budget: float,
    kept: BoolArray,
    is_leaf: BoolArray,
    below: FloatArray,
    cheapest: IntArray,
) -> None:
    _, end, _, errors = nodes
    budget = single(budget)
    while budget > 0:
        n_tied, spent = _find_cheapest(nodes, budget, kept, is_leaf, below, cheapest), 0.0
        for node in cheapest[:n_tied]:
            spent = single(spent + single(errors[node] - below[node, 0]))
        if n_tied == 0 or spent > budget:
            return
        for node in cheapest[:n_tied]:
            is_leaf[node] = True
            for descendant in range(node + 1, end[node]):
                kept[descendant] = False
        budget = single(budget - spent)


@in_place_step
def _find_cheapest(
    nodes: _Nodes,
    budget: float,
    kept: BoolArray,
    is_leaf: BoolArray,
    below: FloatArray,
    cheapest: IntArray,
) -> int:
    """List the cheapest affordable splits. `below` gets each subtree's errors and leaves."""
    children_first, end, weights, errors = nodes
    n_tied, least = 0, math.inf
    for node in children_first:
        below[node, 0], below[node, 1] = errors[node], weights[node] > 0.001
        if is_leaf[node] or not kept[node]:
            continue
        wrong, n_leaves, child = 0.0, 0.0, node + 1
        while child < end[node]:
            wrong, n_leaves = single(wrong + below[child, 0]), n_leaves + below[child, 1]
            child = end[child]
        below[node, 0], below[node, 1] = wrong, n_leaves
        added = single(errors[node] - wrong)
        cost = added / (n_leaves - 1)
        if added > budget or weights[node] <= 0.1 or not cost <= least:
            continue
        if cost < least:
            n_tied, least = 0, single(cost)
        while n_tied and cheapest[n_tied - 1] > node:
            n_tied -= 1
        cheapest[n_tied] = node
        n_tied += 1
    return n_tied
