"""Sending the training rows down a tree, one branch at a time and without recursion.

A row that lacks the tested value visits every branch with a share of its weight. The weight is
multiplied on the way in and divided on the way out, in single precision. R's results depend on the
drift that this leaves, so every visit that R makes must be made here, in the same order.
"""

import math
from typing import Any

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.c50.information import clear, heaviest, single
from pyensemble.learners.c50.structures import NONE, Draft, Rows
from pyensemble.learners.in_place import in_place_step


@in_place_step
def count_classes(rows: Rows, node: Any, counts: FloatArray) -> float:
    """Total the node's rows by class; returns their weight."""
    clear(counts)
    for at in range(node.first, node.last):
        row = rows.order[at]
        counts[rows.y[row]] += rows.weights[row]
    weight = 0.0
    for k in range(counts.size):
        weight = single(weight + counts[k])  # R adds each total before it rounds it.
        counts[k] = single(counts[k])
    return weight


@in_place_step
def refresh(rows: Rows, draft: Draft, index: int) -> None:
    """Set a node's counts, class and errors from the rows that reach it."""
    node, counts = draft.nodes[index], draft.counts[index]
    node.weight = count_classes(rows, node, counts)
    if node.weight > 0:
        node.label = heaviest(counts)
    node.errors = single(node.weight - counts[node.label])


@in_place_step
def first_branch(rows: Rows, draft: Draft, index: int, weight: float, lightest: float) -> int:
    """Begin a visit to a split whose rows have this weight; returns the branch entered."""
    node = draft.nodes[index]
    values, order = rows.x[node.column], rows.order
    end, missing = node.first, 0.0
    for at in range(node.first, node.last):
        row = order[at]
        if math.isnan(values[row]):
            order[at], order[end] = order[end], row
            missing += rows.weights[row]
            end += 1
    node.start, node.n_missing = node.first, end - node.first
    node.known = single(weight - single(missing))
    _enter(rows, draft, node.child, lightest)
    return int(node.child)


@in_place_step
def onward(rows: Rows, draft: Draft, index: int, lightest: float) -> tuple[int, bool]:
    """Leave a branch. Returns the next one and True, or after the last its parent and False."""
    node = draft.nodes[index]
    if node.last > node.first:
        _leave(rows, draft.nodes[node.parent], node)
    if node.sibling == NONE:
        return node.parent, False
    _enter(rows, draft, node.sibling, lightest)
    return node.sibling, True


@in_place_step
def _enter(rows: Rows, draft: Draft, index: int, lightest: float) -> None:
    """Gather a branch's rows behind the missing ones. One lighter than `lightest` gets none."""
    node = draft.nodes[index]
    parent = draft.nodes[node.parent]
    values, order = rows.x[parent.column], rows.order
    is_numeric, is_lower = not math.isnan(parent.cut), parent.child == index
    end, weight = parent.start + parent.n_missing, 0.0
    for at in range(end, parent.last):
        row = order[at]
        value = values[row]
        if (value <= parent.cut) == is_lower if is_numeric else draft.levels[index, int(value)]:
            order[at], order[end] = order[end], row
            weight += rows.weights[row]
            end += 1
    node.first = node.last = parent.start
    if weight <= 0 or parent.known <= 0:
        return
    node.share, missing = single(single(weight) / parent.known), 0.0
    for at in range(parent.start, parent.start + parent.n_missing):
        missing += rows.weights[order[at]]
    if weight + node.share * missing >= lightest:
        node.last = end
        for at in range(parent.start, parent.start + parent.n_missing):
            rows.weights[order[at]] *= node.share


@in_place_step
def _leave(rows: Rows, parent: Any, node: Any) -> None:
    """Restore the missing rows' weights, and move them next to the rows still to be visited."""
    values, order = rows.x[parent.column], rows.order
    parent.start = node.last
    if parent.n_missing:
        for at in range(node.last - 1, node.first - 1, -1):
            row = order[at]
            if math.isnan(values[row]):
                parent.start -= 1
                order[at], order[parent.start] = order[parent.start], row
                rows.weights[row] /= node.share
