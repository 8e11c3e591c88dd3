"""Growing ranger's trees."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.native import Positions, inlined_step, positions
from pyensemble.learners.forest.ranger_splits import Rule, Search, choose_split
from pyensemble.learners.forest.trees import Trees, goes_right
from pyensemble.learners.in_place import in_place_kernel
from pyensemble.rng.twister import State, uniform

MEANS, VOTES, SHARES = 0, 1, 2


class Limits(NamedTuple):
    """What leaves hold, and when a node becomes one."""

    leaves: int
    min_node_size: int
    max_depth: int


class Growth(NamedTuple):
    """The tree being grown.

    Attributes
    ----------
    y, labels, amounts : per row, the outcome, and what a hit adds to which of a node's totals.
    spans : node i holds the distinct rows `members[spans[i, 0]:spans[i, 1]]`, `spans[i, 2]` deep.
    label_scales : the amount of each label, to turn totals back into counts.
    """

    y: FloatArray
    labels: Positions
    amounts: FloatArray
    label_scales: FloatArray
    hits: Positions
    members: Positions
    spare: Positions
    spans: IntArray
    gains: FloatArray


def new_growth(y: FloatArray, class_weights: FloatArray | None, n_columns: int) -> Growth:
    n = len(y)
    if class_weights is None:
        labels, amounts, scales = positions(n), y - y.mean(), np.ones(1)
    else:
        labels, scales = y.astype(np.uint32), np.sqrt(class_weights)
        amounts = scales[labels]
    room = positions(n), positions(n), positions(n), np.zeros((2 * n, 3), dtype=np.int64)
    return Growth(y, labels, amounts, scales, *room, np.zeros(n_columns))


@in_place_kernel
def grow_ranger_trees(
    trees: Trees,
    drawn: Positions,
    growth: Growth,
    search: Search,
    rule: Rule,
    limits: Limits,
    shares: FloatArray,
    n_shares: int,
    state: State,
) -> int:
    """Grow a tree on each row of `drawn`, and return how many rows of `shares` are then in use.

    A classifier's leaf names a row of `shares`, which begins with a row for each pure class.
    """
    for tree in range(len(drawn)):
        root, node, n_nodes = trees.starts[tree], 0, 1
        _plant_root(growth, drawn[tree])
        while node < n_nodes:
            start, end, depth = growth.spans[node, 0], growth.spans[node, 1], growth.spans[node, 2]
            at, members = root + node, growth.members[start:end]
            size, pure = _describe(growth, search, members)
            column, split, gain = -1, 0.0, 0.0
            if not pure and size > limits.min_node_size and depth < limits.max_depth:
                column, split, gain = choose_split(search, rule, members, size, state)
            node += 1
            if column < 0:
                trees.child[at] = trees.column[at] = 0
                if pure or limits.leaves == MEANS:
                    trees.value[at] = _mean(growth, members, size)
                elif limits.leaves == VOTES:
                    trees.value[at] = _vote(search, growth.label_scales, state)
                else:
                    for k in range(search.totals.size):
                        shares[n_shares, k] = search.totals[k] / growth.label_scales[k] / size
                    trees.value[at], n_shares = n_shares, n_shares + 1
                continue
            trees.child[at], trees.column[at], trees.value[at] = n_nodes, column, split
            growth.gains[column] += gain
            middle = start + _divide(search, members, column, split, growth.spare)
            growth.spans[n_nodes, 0], growth.spans[n_nodes, 1] = start, middle
            growth.spans[n_nodes + 1, 0], growth.spans[n_nodes + 1, 1] = middle, end
            growth.spans[n_nodes, 2] = growth.spans[n_nodes + 1, 2] = depth + 1
            n_nodes += 2
        trees.starts[tree + 1] = root + n_nodes
    return n_shares


@inlined_step
def _plant_root(growth: Growth, drawn: Positions) -> None:
    for row in range(growth.hits.size):
        growth.hits[row] = 0
    for i in range(drawn.size):
        growth.hits[drawn[i]] += 1
    size = 0
    for row in range(growth.hits.size):
        growth.members[np.uint64(size)] = row
        size += growth.hits[row] != 0
    growth.spans[0, 1] = size


@inlined_step
def _describe(growth: Growth, search: Search, members: Positions) -> tuple[float, bool]:
    """Hand a node's members to the search; returns their hits, and whether outcomes are equal."""
    for k in range(search.totals.size):
        search.totals[k] = 0.0
    size, pure = 0.0, True
    for i in range(members.size):
        row = members[i]
        search.labels[i], search.hits[i] = growth.labels[row], growth.hits[row]
        search.amounts[i] = growth.amounts[row] * growth.hits[row]
        search.totals[growth.labels[row]] += search.amounts[i]
        size += growth.hits[row]
        pure &= growth.y[row] == growth.y[members[0]]
    return size, pure


@inlined_step
def _mean(growth: Growth, members: Positions, size: float) -> float:
    """Measured from the first member, so that a pure leaf's value is exact."""
    first, total = float(growth.y[members[0]]), 0.0
    for i in range(members.size):
        total += (growth.y[members[i]] - first) * growth.hits[members[i]]
    return first + total / size


@inlined_step
def _vote(search: Search, label_scales: FloatArray, state: State) -> int:
    """The class with the largest weighted count, drawn evenly among equals."""
    winner, best, n_tied = 0, 0.0, 0
    for k in range(label_scales.size):
        weighted = search.totals[k] * label_scales[k]
        if weighted >= best:
            n_tied = n_tied + 1 if weighted == best else 1
            if uniform(state) * n_tied < 1:
                winner, best = k, weighted
    return winner


@inlined_step
def _divide(search: Search, members: Positions, column: int, split: float, spare: Positions) -> int:
    """Put the left child's members first, and return their number."""
    n_left = 0
    for i in range(members.size):
        row = members[np.uint64(n_left)] = spare[np.uint64(i - n_left)] = members[i]
        n_left += not goes_right(search.x[row, column], split, search.n_levels[column])
    for i in range(members.size - n_left):
        members[np.uint64(n_left + i)] = spare[i]
    return n_left
