"""Growing a tree: each node takes the test of best gain ratio among those with enough gain."""

import math
from typing import Any

import numpy as np

from pyensemble.learners.c50.cuts import try_numeric
from pyensemble.learners.c50.descent import first_branch, onward, refresh
from pyensemble.learners.c50.grouping import try_factor
from pyensemble.learners.c50.information import NEGLIGIBLE, bits, single
from pyensemble.learners.c50.structures import (
    NONE,
    NUMERIC,
    UNORDERED,
    Draft,
    Limits,
    Rows,
    Search,
)
from pyensemble.learners.in_place import in_place_step

_NEARLY = 0.999
LIGHTEST_BRANCH = 0.05

# R's other tests have a third branch, always empty, and it counts when tests are compared.
_PLAIN_BRANCHES = 3


@in_place_step
def grow(rows: Rows, draft: Draft, search: Search, limits: Limits, top: int) -> None:
    """Grow the subtree at `top`. If that node is a split already, it keeps its test."""
    keeps_test = draft.nodes[top].column != NONE
    index, is_new = top, True
    while True:
        node = draft.nodes[index]
        if is_new:
            refresh(rows, draft, index)
            node.charge = node.errors
            if index != top or not keeps_test:
                node.column = _choose(rows, search, limits, node)
                if node.column != NONE:
                    _branch_out(draft, search, index)
            if node.column != NONE:
                index = first_branch(rows, draft, index, node.weight, LIGHTEST_BRANCH)
                continue
        elif index != top or not keeps_test:
            _collapse_unless_better(draft, node)
        if index == top:
            return
        if node.weight == 0:
            node.label = draft.nodes[node.parent].label
        index, is_new = onward(rows, draft, index, LIGHTEST_BRANCH)


@in_place_step
def _collapse_unless_better(draft: Draft, node: Any) -> None:
    errors, child = 0.0, node.child
    while child != NONE:
        errors, child = single(errors + draft.nodes[child].charge), draft.nodes[child].sibling
    if errors < _NEARLY * node.errors:
        node.charge = errors
    else:
        node.column = NONE


@in_place_step
def _choose(rows: Rows, search: Search, limits: Limits, node: Any) -> int:
    """The predictor that the node should test, if any."""
    most_leaves = np.rint(single(limits.leaf_rate * node.weight))
    is_pure = node.weight - node.errors >= _NEARLY * node.weight
    if is_pure or node.weight < 2 * limits.min_cases or most_leaves < 2:
        return NONE
    for at in range(node.first, node.last):
        search.sorter.inside[rows.order[at]] = True
    for column in range(search.tests.size):
        test = search.tests[column]
        test.gain, test.cut, test.n_branches = 0.0, math.nan, _PLAIN_BRANCHES
        if test.allowed and test.kind == NUMERIC:
            try_numeric(rows, search, node, column, limits.min_cases)
        elif test.allowed:
            try_factor(rows, search, node, column, limits.min_cases)
        if test.kind == UNORDERED and test.n_branches > most_leaves + 1:
            test.gain = 0.0
    for at in range(node.first, node.last):
        search.sorter.inside[rows.order[at]] = False
    return _best_ratio(search.tests, _gain_needed(search.tests, limits, node.weight))


@in_place_step
def _gain_needed(tests: Any, limits: Limits, weight: float) -> float:
    n_candidates, total = 0.0, 0.0
    for column in range(tests.size):
        if tests[column].gain >= NEGLIGIBLE:
            n_candidates, total = n_candidates + 1, total + tests[column].gain
    mean = total / max(n_candidates, 1.0)
    needed = limits.mean_share * mean + limits.naming_share * bits(n_candidates) / weight
    return max(_NEARLY * needed, NEGLIGIBLE)


@in_place_step
def _best_ratio(tests: Any, needed: float) -> int:
    best, best_ratio = NONE, 0.0
    for column in range(tests.size):
        test, holder = tests[column], tests[max(best, 0)]
        if test.gain < needed or test.split_information <= 0:
            continue
        ratio = single(test.gain / test.split_information)
        is_simpler = test.n_branches < holder.n_branches or (
            test.n_branches == holder.n_branches and test.gain > holder.gain
        )
        if ratio > best_ratio or (ratio > _NEARLY * best_ratio and is_simpler):
            best, best_ratio = column, ratio
    return best


@in_place_step
def _branch_out(draft: Draft, search: Search, index: int) -> None:
    """Give a node the branches of its chosen test, or leave it a leaf if there is no room."""
    node = draft.nodes[index]
    test = search.tests[node.column]
    node.cut, node.child = test.cut, draft.size[0]
    n_branches = test.n_branches if test.kind == UNORDERED else 2
    draft.size[0] += n_branches
    if draft.size[0] > draft.nodes.size:
        node.column = NONE
        return
    for branch in range(n_branches):
        at = node.child + branch
        child = draft.nodes[at]
        child.parent, child.column, child.label = index, NONE, node.label
        child.sibling = at + 1 if branch + 1 < n_branches else NONE
        for level in range(draft.levels.shape[1]):
            is_level = level < test.n_levels
            draft.levels[at, level] = (
                is_level and search.groups.branch[node.column, level] == branch
            )
