"""Growing ranger's trees, breadth first.

To match R, every node draws its candidate columns, even a leaf, and a split leaves the members in
the order that R's swaps do.
"""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.native import Positions, inlined_step, positions, runtime_int
from pyensemble.learners.forest.ranger_draws import (
    Bags,
    Generator,
    draw_below,
    draw_share,
    peek_below,
    skip_words,
)
from pyensemble.learners.forest.ranger_splits import MAXSTAT, Rule, Search, choose_split
from pyensemble.learners.forest.trees import Trees, goes_right
from pyensemble.learners.in_place import in_place_kernel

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
    y : per row, the outcome, or its class's position in `classes`.
    classes : the classes in order of first appearance; empty for regression.
    spans : node i holds the rows `members[spans[i, 0]:spans[i, 1]]`, and is `spans[i, 2]` deep.
    marked : a node's members doubled, plus 1 for those that go right.
    gains : per column, the impurity that its splits have removed in all trees so far.
    """

    y: FloatArray
    classes: IntArray
    members: Positions
    marked: Positions
    spans: IntArray
    gains: FloatArray


def new_growth(y: FloatArray, classes: IntArray, n_columns: int) -> Growth:
    n = len(y)
    room = positions(n), positions(n + 1), np.zeros((2 * n, 3), dtype=np.int64)
    return Growth(y, classes, *room, np.zeros(n_columns))


@in_place_kernel
def grow_ranger_trees(
    trees: Trees,
    bags: Bags,
    growth: Growth,
    search: Search,
    rule: Rule,
    limits: Limits,
    shares: FloatArray,
    n_shares: int,
) -> int:
    """Grow a tree on each bag, and return how many rows of `shares` are then in use.

    A classifier's leaf names a row of `shares`, which begins with a row for each pure class.
    """
    for tree in range(len(bags.drawn)):
        root, node, n_nodes = trees.starts[tree], 0, 1
        generator, hits = bags.generators[tree], bags.hits[tree]
        _plant_root(growth, bags.drawn[tree], hits)
        while node < n_nodes:
            start, end, depth = growth.spans[node, 0], growth.spans[node, 1], growth.spans[node, 2]
            at, members = root + node, growth.members[start:end]
            size, pure = _describe(growth, search, members, hits)
            may_grow = size > limits.min_node_size and depth < limits.max_depth
            splits = may_grow and not pure and (rule.kind == MAXSTAT or size >= 2 * rule.min_bucket)
            _draw_candidates(search.candidates, rule.mtry, generator, splits)
            column, split, gain = -1, 0.0, 0.0
            if splits:
                column, split, gain = choose_split(search, rule, members, size, generator)
            node += 1
            if column < 0:
                trees.child[at] = trees.column[at] = 0
                first = growth.y[members[0]]
                if limits.leaves == MEANS:
                    trees.value[at] = first if pure and may_grow else search.totals[0] / size
                elif pure:
                    trees.value[at] = growth.classes[int(first)]
                elif limits.leaves == VOTES:
                    trees.value[at] = growth.classes[_vote(search, generator)]
                else:
                    for k in range(growth.classes.size):
                        shares[n_shares, growth.classes[k]] = search.totals[k] / size
                    trees.value[at], n_shares = n_shares, n_shares + 1
                continue
            trees.child[at], trees.column[at], trees.value[at] = n_nodes, column, split
            growth.gains[column] += gain
            middle = start + _divide(search, members, column, split, growth.marked)
            growth.spans[n_nodes, 0], growth.spans[n_nodes, 1] = start, middle
            growth.spans[n_nodes + 1, 0], growth.spans[n_nodes + 1, 1] = middle, end
            growth.spans[n_nodes, 2] = growth.spans[n_nodes + 1, 2] = depth + 1
            n_nodes += 2
        trees.starts[tree + 1] = root + n_nodes
    return n_shares


@inlined_step
def _plant_root(growth: Growth, drawn: Positions, hits: Positions) -> None:
    """A regression lists its rows as they were drawn, and a classifier each of them once."""
    size = 0
    if growth.classes.size:
        for row in range(hits.size):
            growth.members[np.uint64(size)] = row
            size += hits[row] != 0
    else:
        size = drawn.size
        for i in range(size):
            growth.members[i] = drawn[i]
    growth.spans[0, 1] = size


@inlined_step
def _describe(
    growth: Growth, search: Search, members: Positions, hits: Positions
) -> tuple[float, bool]:
    """Hand a node's members to the search; returns their hits, and whether outcomes are equal."""
    size, total, pure, n_classes = 0.0, 0.0, True, growth.classes.size
    first = growth.y[members[0]]
    for i in range(members.size):
        outcome, count = growth.y[members[i]], float(hits[members[i]]) if n_classes else 1.0
        search.hits[i], search.amounts[i] = count, count * outcome
        size, total = size + count, total + count * outcome
        pure &= outcome == first
    if n_classes < 2:
        search.totals[0] = total
    elif n_classes == 2:
        search.totals[0], search.totals[1] = size - total, total
    elif not pure:
        for k in range(n_classes):
            search.totals[k] = 0.0
        for i in range(members.size):
            search.labels[i] = growth.y[members[i]]
            search.totals[search.labels[i]] += search.hits[i]
    return size, pure


@inlined_step
def _draw_candidates(columns: Positions, mtry: int, generator: Generator, needed: bool) -> None:
    """Put `mtry` random columns first, or only spend the draws if they are not needed."""
    if mtry < columns.size // 10:
        n_drawn = 0
        while n_drawn < mtry:
            column, is_new = draw_below(generator, columns.size), True
            for i in range(n_drawn):
                is_new &= columns[i] != column
            columns[n_drawn] = column
            n_drawn += is_new
    elif needed:
        for i in range(columns.size):
            columns[i] = i
        for i in range(mtry):
            drawn = int(i + draw_share(generator) * (columns.size - i))
            other = np.uint64(min(drawn, columns.size - 1))  # The sum can round up.
            columns[i], columns[other] = columns[other], columns[i]
    else:
        skip_words(generator, mtry)


@inlined_step
def _vote(search: Search, generator: Generator) -> int:
    """The class with the largest weighted count, drawn evenly among equals."""
    largest, n_tied = 0.0, 0
    for k in range(search.totals.size):
        weighted = 0.0
        for _ in range(int(search.totals[k])):  # A product would round differently from R's sum.
            weighted += search.class_weights[k]
        search.side[k] = weighted
        if weighted >= largest:
            largest, n_tied = weighted, n_tied + 1 if weighted == largest else 1
    to_pass, winner = peek_below(generator, n_tied) if n_tied > 1 else 0, -1
    while to_pass >= 0:
        winner += 1
        to_pass -= search.side[winner] == largest
    return winner


@inlined_step
def _divide(
    search: Search, members: Positions, column: int, split: float, marked: Positions
) -> int:
    """Put the left child's members first, and return their number.

    One that goes right takes the last free position, whose member is examined next.
    """
    entries, n_levels = search.columns[column], search.n_levels[column]
    for i in range(members.size):
        marked[i] = 2 * members[i] + goes_right(entries[members[i]], split, n_levels)
    n_left, last, current = 0, members.size - 1, runtime_int(marked[0])
    for _ in range(members.size):
        # Arithmetic in place of a branch, which would be mispredicted half of the time.
        right = current & 1
        members[np.uint64(n_left + right * (last - n_left))] = current >> 1
        following, final = runtime_int(marked[np.uint64(n_left + 1)]), marked[np.uint64(last)]
        current = following ^ ((following ^ final) & -right)
        n_left, last = n_left + 1 - right, last - right
    return n_left
