"""Dropping conditions from a rule while that lowers its error rate (Quinlan, C4.5, chapter 5).

Each row keeps the number of conditions that it fails and the sum of their positions. Where it fails
just one, the sum names that one, so a single pass prices the removal of every condition.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.learners.c50.information import LN_2, NEGLIGIBLE, bits, single
from pyensemble.learners.c50.structures import NONE, SingleArray
from pyensemble.learners.in_place import in_place_kernel, in_place_step

THEORY_SHARE = 0.23
"""How much a bit that describes the rules counts, against one that describes their errors."""


class Path(NamedTuple):
    """The conditions from the root to a node, a row of each array per depth.

    `n_failed[d]` and `failed_sum[d]` count and add up each row's failures among the first d. Their
    last rows, `is_kept` and `totals` are the kernel's to work in.
    """

    fails: BoolArray
    costs: FloatArray
    n_failed: NDArray[np.int32]
    failed_sum: NDArray[np.int32]
    is_kept: BoolArray
    totals: FloatArray


def new_path(depth: int, n_rows: int) -> Path:
    n_failed, failed_sum = np.zeros((2, depth + 2, n_rows), np.int32)
    fails, is_kept = np.zeros((depth, n_rows), np.bool_), np.zeros(depth, np.bool_)
    return Path(fails, np.zeros(depth), n_failed, failed_sum, is_kept, np.zeros((depth + 1, 2)))


@in_place_kernel
def simplify(
    path: Path, depth: int, y: IntArray, weights: SingleArray, label: int, class_weight: float
) -> tuple[float, float, bool]:
    """Choose among the first `depth` conditions; returns cover, errors and if the rule pays."""
    n_failed, failed_sum, totals = path.n_failed[-1], path.failed_sum[-1], path.totals
    for row in range(y.size):
        n_failed[row], failed_sum[row] = path.n_failed[depth, row], path.failed_sum[depth, row]
    for at in range(depth):
        path.is_kept[at] = True
    n_kept = depth
    while True:
        for at in range(depth + 1):
            totals[at, 0] = totals[at, 1] = 0.0
        for row in range(y.size):
            if n_failed[row] <= 1:
                at = failed_sum[row] if n_failed[row] else depth
                totals[at, 0] += weights[row]
                totals[at, 1] += weights[row] * (y[row] != label)
        cover, errors = totals[depth, 0], totals[depth, 1]
        weakest, lowest, cost = _weakest(path, depth)
        cost = THEORY_SHARE * (cost - math.lgamma(n_kept + 1.0) / LN_2)
        pays = cost <= _information_gained(cover, errors, class_weight, float(y.size))
        if n_kept == 1 or (pays and lowest > _error_rate(cover, errors)):
            return cover, errors, pays
        path.is_kept[weakest], n_kept = False, n_kept - 1
        for row in range(y.size):
            n_failed[row] -= path.fails[weakest, row]
            failed_sum[row] -= weakest * path.fails[weakest, row]


@in_place_step
def _weakest(path: Path, depth: int) -> tuple[int, float, float]:
    """The condition best removed, the error rate without it, and the cost of all conditions."""
    weakest, lowest, cost, totals = NONE, math.inf, 0.0, path.totals
    for at in range(depth):
        if path.is_kept[at]:
            cost += path.costs[at]
            rate = _error_rate(totals[depth, 0] + totals[at, 0], totals[depth, 1] + totals[at, 1])
            if rate <= lowest:
                weakest, lowest = at, rate
    return weakest, lowest, cost


@in_place_step
def _error_rate(cover: float, errors: float) -> float:
    return 0.5 if cover < NEGLIGIBLE else single((errors + 1) / (cover + 2))


@in_place_step
def _information_gained(cover: float, errors: float, in_class: float, n_rows: float) -> float:
    right, others = cover - errors, n_rows - in_class
    left = _of_two(right, errors) + _of_two(in_class - right, others - errors)
    return _of_two(in_class, others) - left


@in_place_step
def _of_two(one: float, other: float) -> float:
    return (one + other) * bits(one + other) - one * bits(one) - other * bits(other)
