"""Pruning by pessimistic error estimates (Quinlan, C4.5, chapter 4), from the leaves upwards.

A split stays, becomes a leaf, or is replaced by its heaviest subtree. Estimates are rounded to
single precision at each step, as R's are.
"""

import math
from typing import Any

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.c50.descent import count_classes, first_branch, onward, refresh
from pyensemble.learners.c50.growth import grow
from pyensemble.learners.c50.information import clear, heaviest, single, total_of
from pyensemble.learners.c50.structures import NONE, Draft, Limits, Rows, Search
from pyensemble.learners.in_place import in_place_kernel, in_place_step

_LEEWAY = 0.1
_LEAST_RAISED = 0.1
_REGROWN_BELOW = 0.95


@in_place_kernel
def develop(rows: Rows, draft: Draft, search: Search, limits: Limits, is_grown: bool) -> None:
    """Grow a tree from its root, or prune a grown one; then number the nodes that it has.

    One kernel does both because pruning regrows, and two would compile the growth twice.
    """
    root = draft.nodes[0].position
    if is_grown:
        _prune(rows, draft, search, limits, root)
    else:
        grow(rows, draft, search, limits, root)
    _number(draft, root)


@in_place_step
def _prune(rows: Rows, draft: Draft, search: Search, limits: Limits, root: int) -> None:
    index, is_new, repeating = root, True, NONE
    while True:
        node = draft.nodes[index]
        if is_new:
            refresh(rows, draft, index)
            if node.column != NONE:
                index = first_branch(rows, draft, index, node.weight, 0.0)
                continue
            node.charge = _estimate(node.weight, node.errors, limits)
        else:
            raised = _settle(rows, draft, limits, index, search.below)
            if raised != NONE:
                regrows = limits.regrows and repeating == NONE
                regrows &= draft.nodes[raised].weight < _REGROWN_BELOW * node.weight
                _raise(draft, index, raised, regrows)
                if regrows:
                    grow(rows, draft, search, limits, index)
                is_new, repeating = True, index if repeating == NONE else repeating
                continue
        if index == root:
            return
        if index == repeating:
            repeating = NONE
        index, is_new = onward(rows, draft, index, 0.0)


@in_place_step
def _settle(rows: Rows, draft: Draft, limits: Limits, index: int, spare: FloatArray) -> int:
    """Keep a split or make it a leaf; or return the child that should take its place."""
    node = draft.nodes[index]
    as_leaf = _estimate(node.weight, node.errors, limits)
    node.charge = _charge_branches(draft, draft.counts, node, limits, spare)
    child, as_child = _heaviest_subtree(draft, node), math.inf
    if child != NONE:
        draft.nodes[child].first, draft.nodes[child].last = node.first, node.last
        as_child = _charge_raised(rows, draft, limits, child, spare)
    if as_leaf <= min(node.charge, as_child) + _LEEWAY:
        node.column, node.charge = NONE, as_leaf
    elif as_child <= node.charge + _LEEWAY:
        return child
    return NONE


@in_place_step
def _estimate(weight: float, errors: float, limits: Limits) -> float:
    """A leaf's errors at the upper confidence limit."""
    if weight <= 0:
        return 0.0
    if errors < 1e-6 or (weight > 1 and errors < 0.9999):
        added = single(weight * (1 - math.exp(math.log(limits.confidence) / weight)))
        if errors >= 1e-6:
            added += errors * (_added_errors(weight, 1.0, limits.deviate) - added)
        return single(errors + single(added))
    return single(errors + _added_errors(weight, errors, limits.deviate))


@in_place_step
def _added_errors(weight: float, errors: float, deviate: float) -> float:
    corrected, square = errors + 0.5, deviate * deviate
    if corrected >= weight:
        return single(0.67 * (weight - errors))
    spread = math.sqrt(square * (corrected * (1 - corrected / weight) + square / 4))
    return single(weight * (corrected + square / 2 + spread) / (weight + square) - errors)


@in_place_step
def _charge_branches(
    draft: Draft, counts: FloatArray, node: Any, limits: Limits, pooled: FloatArray
) -> float:
    """The branches' estimates together, the very light ones being charged as one leaf."""
    clear(pooled)
    charge, child = 0.0, node.child
    while child != NONE:
        if single(total_of(counts[child])) >= limits.min_cases:
            charge = single(charge + draft.nodes[child].charge)
        else:
            for k in range(pooled.size):
                pooled[k] += counts[child, k]
        child = draft.nodes[child].sibling
    weight = single(total_of(pooled))
    return single(charge + _estimate(weight, single(weight - pooled[heaviest(pooled)]), limits))


@in_place_step
def _heaviest_subtree(draft: Draft, node: Any) -> int:
    best, index = NONE, node.child
    while index != NONE:
        child = draft.nodes[index]
        retests = child.column == node.column and not math.isnan(node.cut)
        qualifies = child.column != NONE and child.weight >= _LEAST_RAISED * node.weight
        if qualifies and not retests and (best == NONE or child.weight > draft.nodes[best].weight):
            best = index
        index = child.sibling
    return best


@in_place_step
def _charge_raised(rows: Rows, draft: Draft, limits: Limits, top: int, spare: FloatArray) -> float:
    """A subtree's estimate on the rows that it was given, leaving its own counts alone."""
    index, is_new = top, True
    while True:
        node, counts = draft.nodes[index], draft.raised_counts[index]
        if is_new:
            weight = count_classes(rows, node, counts)
            if node.column != NONE:
                index = first_branch(rows, draft, index, weight, 0.0)
                continue
            node.charge = _estimate(weight, single(weight - counts[heaviest(counts)]), limits)
        else:
            node.charge = _charge_branches(draft, draft.raised_counts, node, limits, spare)
        if index == top:
            return float(node.charge)
        index, is_new = onward(rows, draft, index, 0.0)


@in_place_step
def _raise(draft: Draft, index: int, raised: int, only_its_test: bool) -> None:
    node, source = draft.nodes[index], draft.nodes[raised]
    node.column, node.cut, node.child = source.column, source.cut, source.child
    at = node.child
    while at != NONE:
        child = draft.nodes[at]
        child.parent, at = index, child.sibling
        if only_its_test:
            child.column = NONE


@in_place_step
def _number(draft: Draft, root: int) -> None:
    """Number the nodes parents first. Those that were cut off get NONE."""
    for index in range(min(draft.size[0], draft.nodes.size)):
        draft.nodes[index].position = NONE
    index, is_new, position = root, True, 0
    while True:
        node = draft.nodes[index]
        if is_new:
            node.position, position = position, position + 1
            if node.column != NONE:
                index = node.child
                continue
        node.end = position
        if index == root:
            return
        is_new = node.sibling != NONE
        index = node.sibling if is_new else node.parent
