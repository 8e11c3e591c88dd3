"""Growing a tree depth first, and settling each node's complexity on the way back up.

As in R, a cut is the midpoint of two neighbouring values, and rows are then dealt by comparing them
with it. Between adjacent doubles the midpoint can round onto the lower one, whose rows then cross
over. A child can then be smaller than `minbucket`. It can even be empty, and its sibling repeats
the split down to `maxdepth` until pruning removes it. So the tables of nodes grow on demand.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.learners.cart.splitting import (
    Span,
    choose_splits,
    choose_surrogates,
    deal,
    describe,
    follow_split,
    follow_surrogates,
)
from pyensemble.learners.cart.structures import (
    LEFT,
    NEITHER,
    NONE,
    RIGHT,
    Costs,
    Limits,
    Nodes,
    Positions,
    Rows,
    Rules,
    Sides,
    Trial,
    new_nodes,
    new_rules,
    new_trial,
)
from pyensemble.learners.in_place import in_place_kernel, in_place_step

_NEW, _LEFT_GROWN, _BOTH_GROWN = range(3)
_VALUES_PER_CALL = 5_000_000


class _Walk(NamedTuple):
    """Per node, the state of the walk.

    Attributes
    ----------
    start : where its stretch of `Rows.order` begins.
    stage : how many of its children have been entered.
    bound : the highest complexity that its ancestors leave possible.
    leaf_risk, n_splits : what its subtree offers to its parent's complexity.
    sides, spare : working space per row.
    """

    parent: IntArray
    depth: IntArray
    start: IntArray
    stage: IntArray
    bound: FloatArray
    leaf_risk: FloatArray
    n_splits: FloatArray
    sides: Sides
    spare: Positions


class _Progress(NamedTuple):
    """Where to resume: the current node, the nodes in use, and the largest improvement seen."""

    node: int
    used: int
    largest: float


def grow(
    rows: Rows, costs: Costs, limits: Limits, every_surrogate: bool
) -> tuple[Nodes, Rules, Rules]:
    """The nodes, their splits with competitors, and their surrogates. Uses up `rows.order`.

    Without `every_surrogate`, surrogates are sought only where a training row needs one, and for
    splits on factors, which cannot place a level that the node never saw.
    """
    n_columns, n_rows = rows.x.shape
    most_levels = int(rows.n_levels.max(initial=1))

    def new_tables(capacity: int) -> tuple[Nodes, Rules, Rules, _Walk]:
        per_node = (*np.zeros((4, capacity), np.int64), *np.zeros((3, capacity)))
        return (
            new_nodes(capacity, costs.mass.size),
            new_rules(capacity, min(1 + limits.maxcompete, n_columns), most_levels),
            new_rules(capacity, min(limits.maxsurrogate, n_columns), most_levels),
            _Walk._make((*per_node, np.empty(n_rows, np.int8), np.empty(n_rows, np.int32))),
        )

    usual_leaves = max(1, min(n_rows // limits.minbucket, 2**limits.maxdepth))
    tables = new_tables(2 * usual_leaves + 1)
    nodes, splits, surrogates, walk = tables
    trial = new_trial(n_rows, costs.mass.size, most_levels)
    nodes.size[0], walk.parent[0], walk.bound[0] = n_rows, NONE, np.inf
    # Searching every subset of a factor's levels can cost far more than reading the rows.
    subsets = sum(2 ** min(k, 40) for k in rows.n_levels.tolist() if k and costs.mass.size > 2)
    progress = _Progress(0, 1, 0.0)
    while progress.node != NONE:
        checkpoint()
        if progress.used + 2 > nodes.left.size:
            full, tables = tables, new_tables(2 * nodes.left.size)
            _copy_into(tables, full)
            nodes, splits, surrogates, walk = tables
        progress = _advance(progress, rows, costs, limits, every_surrogate, subsets, *tables, trial)
    used = slice(progress.used)
    return (
        Nodes._make(field[used].copy() for field in nodes),
        Rules._make(field[used].copy() for field in splits),
        Rules._make(field[used].copy() for field in surrogates),
    )


def _copy_into(larger: Sequence[tuple[Any, ...]], tables: Sequence[tuple[Any, ...]]) -> None:
    for room, field in zip(chain(*larger), chain(*tables), strict=True):
        room[: len(field)] = field


@in_place_kernel
def _advance(
    progress: _Progress,
    rows: Rows,
    costs: Costs,
    limits: Limits,
    every_surrogate: bool,
    subsets: int,
    nodes: Nodes,
    splits: Rules,
    surrogates: Rules,
    walk: _Walk,
    trial: Trial,
) -> _Progress:
    """Walk on until the tree is finished, the tables are full, or a moment's work is done."""
    node, used, largest = progress
    work = 0
    while node != NONE and work < _VALUES_PER_CALL and used + 2 <= nodes.left.size:
        span = Span(node, walk.start[node], walk.start[node] + nodes.size[node])
        if walk.stage[node] == _NEW:
            describe(span, rows, costs, nodes, trial)
        risk, alpha = nodes.risk[node], limits.cp * nodes.risk[0]
        if walk.stage[node] == _BOTH_GROWN:
            _settle(node, alpha, nodes, walk)
            node = walk.parent[node]
            continue
        if walk.stage[node] == _LEFT_GROWN:
            node = _enter_right(node, alpha, nodes, walk)
            continue
        nodes.complexity[node], walk.leaf_risk[node] = alpha, risk
        bound = risk if risk < walk.bound[node] else walk.bound[node]
        roomy = nodes.size[node] >= limits.minsplit and walk.depth[node] < limits.maxdepth
        if roomy and bound > alpha:
            work += nodes.size[node] * rows.n_levels.size + subsets
            largest = choose_splits(span, rows, costs.mass, limits, risk, largest, splits, trial)
        if splits.column[node, 0] == NONE:
            node = walk.parent[node]
            continue
        n_left, n_right = _divide(span, rows, every_surrogate, splits, surrogates, walk, trial)
        nodes.left[node], nodes.size[used], nodes.size[used + 1] = used, n_left, n_right
        walk.start[used], walk.start[used + 1] = span.start, span.start + n_left
        walk.parent[used] = walk.parent[used + 1] = node
        walk.depth[used] = walk.depth[used + 1] = walk.depth[node] + 1
        walk.stage[node], walk.bound[used] = _LEFT_GROWN, bound - alpha
        node, used = used, used + 2
    return _Progress(node, used, largest)


@in_place_step
def _divide(
    span: Span,
    rows: Rows,
    every_surrogate: bool,
    splits: Rules,
    surrogates: Rules,
    walk: _Walk,
    trial: Trial,
) -> tuple[int, int]:
    left, right, unplaced = follow_split(span, rows, splits, walk.sides)
    primary = splits.column[span.node, 0]
    if surrogates.column.shape[1] and (every_surrogate or unplaced or rows.n_levels[primary]):
        choose_surrogates(span, rows, walk.sides, primary, left, right, surrogates, trial)
        heavier = LEFT if left > right else RIGHT if right > left else NEITHER
        follow_surrogates(span, rows, primary, surrogates, heavier, walk.sides)
    return deal(span, rows.order, walk.sides, walk.spare)


@in_place_step
def _enter_right(node: int, alpha: float, nodes: Nodes, walk: _Walk) -> int:
    """Bound the right child by what this node could save if that child were perfect."""
    left, risk = nodes.left[node], nodes.risk[node]
    bound = (risk - walk.leaf_risk[left]) / (walk.n_splits[left] + 1)
    if bound < risk - nodes.risk[left]:
        bound = risk - nodes.risk[left]
    ceiling = walk.bound[node] if node else risk
    walk.stage[node] = _BOTH_GROWN
    walk.bound[left + 1] = (bound if bound < ceiling else ceiling) - alpha
    return int(left + 1)


@in_place_step
def _settle(node: int, alpha: float, nodes: Nodes, walk: _Walk) -> None:
    """R's approximation of weakest-link pruning: a weaker child is counted as a leaf."""
    left, right = nodes.left[node], nodes.left[node] + 1
    weaker = left if nodes.complexity[left] < nodes.complexity[right] else right
    for child in (weaker, left + right - weaker, NONE):
        leaf_risk = walk.leaf_risk[left] + walk.leaf_risk[right]
        n_splits = walk.n_splits[left] + walk.n_splits[right] + 1
        nodes.complexity[node] = (nodes.risk[node] - leaf_risk) / n_splits
        if child == NONE or not nodes.complexity[node] > nodes.complexity[child]:
            break
        walk.leaf_risk[child], walk.n_splits[child] = nodes.risk[child], 0.0
    if nodes.complexity[node] > alpha:
        walk.leaf_risk[node], walk.n_splits[node] = leaf_risk, n_splits
    else:
        nodes.left[node] = NONE
