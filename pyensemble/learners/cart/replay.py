"""Sending the training rows down a tree again, for what growing does not keep."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.design import Design, case_weights
from pyensemble.learners.cart.structures import LEFT, NEITHER, NONE, RIGHT, Rules
from pyensemble.learners.cart.tree import Tree


class Visit(NamedTuple):
    """What happened in a node.

    Attributes
    ----------
    rows : the training rows that reached it.
    heavier : the side to which the split itself sent more weight; NEITHER on a tie or in a leaf.
    adjusted, placed : per surrogate, its gain on that majority, and the rows that it placed.
    """

    node: int
    rows: IntArray
    heavier: int
    adjusted: list[float]
    placed: list[int]


def visits(tree: Tree, design: Design) -> Iterator[Visit]:
    """A visit to each node of a tree that was grown on `design`, parents first."""
    weights, pending = case_weights(design), [(0, np.arange(len(design.y)))]
    while pending:
        node, rows = pending.pop()
        if (child := int(tree.nodes.left[node])) == NONE:
            yield Visit(node, rows, NEITHER, [], [])
            continue
        x = design.x[rows]
        sides = _sides(tree, tree.splits, node, 0, x)
        left, right = (weights[rows][sides == side].sum() for side in (LEFT, RIGHT))
        majority = max(left, right) / (left + right)
        visit = Visit(node, rows, int(np.sign(right - left)), [], [])
        for rank in ranks(tree.surrogates, node):
            offered = np.where(sides == NEITHER, _sides(tree, tree.surrogates, node, rank, x), 0)
            visit.adjusted.append((tree.surrogates.score[node, rank] - majority) / (1 - majority))
            visit.placed.append(int(np.count_nonzero(offered)))
            sides = sides + offered
        sides = np.where(sides == NEITHER, visit.heavier, sides)
        pending += [(child + 1, rows[sides == RIGHT]), (child, rows[sides == LEFT])]
        yield visit


def ranks(rules: Rules, node: int) -> range:
    """The ranks at which the node has a rule."""
    return range(np.count_nonzero(rules.column[node] != NONE))


def _sides(tree: Tree, rules: Rules, node: int, rank: int, x: FloatArray) -> IntArray:
    column, sides = rules.column[node, rank], rules.sides[node, rank].astype(np.int64)
    values = x[:, column]
    if tree.n_levels[column]:
        found = sides[np.nan_to_num(values).astype(np.int64)]
    else:
        found = np.where(values < rules.cut[node, rank], sides[0], -sides[0])
    return np.where(np.isnan(values), NEITHER, found)
