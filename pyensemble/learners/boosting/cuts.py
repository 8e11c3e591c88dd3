"""The search for a node's best cut.

Cuts that are equally good in theory are common, and rounding picks R's winner. So every sum and
formula that can decide a cut keeps R's order of operations. Speed comes from screening instead:
a cheap upper bound on each column's gain shows which few columns deserve the exact arithmetic.
"""

import math

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.boosting.layout import Node, Rows, Settings, Training, Workspace
from pyensemble.learners.in_place import in_place_step

Totals = tuple[float, float, np.int64]
"""A branch's weighted residuals, weights and rows."""

_TICKS_PER_LARGEST = 2.0**29


@in_place_step
def find_cut(
    node: Node, data: Training, work: Workspace, settings: Settings, largest: float
) -> None:
    """Record the node's best cut in it. `largest` is the largest residual, or 0 not to screen."""
    segments, bounds = work.segments[node.layer], work.bounds
    _bound_columns(node, data, work, settings, largest)
    # The most promising column goes first, so that its gain rules out most of the others.
    favourite = 0
    for column in range(bounds.size):
        if bounds[column] > bounds[favourite]:
            favourite = column
    for turn in range(-1, bounds.size):
        column = favourite if turn < 0 else turn
        if turn != favourite and not bounds[column] < node.gain:
            _search_column(
                node,
                column,
                segments[column, node.start : node.stop],
                data.columns[column],
                data.weights,
                work.pulls,
                work.levels[: data.n_levels[column]],
                settings.least_rows,
            )


@in_place_step
def _bound_columns(
    node: Node, data: Training, work: Workspace, settings: Settings, largest: float
) -> None:
    """Bound each column's gain from above; infinity where there is no cheap bound.

    With unit weights, cutting m rows after the k-th gains P² m / (k (m - k)), where P sums the
    first k residuals about their mean. Integers make that running sum quick.
    """
    segments, size = work.segments[node.layer], node.stop - node.start
    tick, mean = largest / _TICKS_PER_LARGEST, node.total / node.weight
    per_tick, least = 1 / tick, settings.least_rows
    scales = work.cut_scales[: size - least]
    if largest > 0:
        rows = segments[0, node.start : node.stop]
        for i in range(size):
            work.ticks[rows[i]] = np.int32((work.pulls[rows[i]] - mean) * per_tick)
        for i in range(scales.size):
            scales[i] = size / ((i + 1.0) * (size - i - 1.0)) if i + 1 >= least else 0.0
    # In ticks, the most that truncation and the rounding of all inherited sums can add to √gain.
    slack = work.bag.size * (2 + 2.0**-21 * work.bag.size * settings.n_splits)
    for column in range(work.bounds.size):
        rows = segments[column, node.start : node.stop]
        work.bounds[column] = math.inf
        if largest > 0 and not (data.n_levels[column] or math.isnan(data.columns[column, rows[0]])):
            root = (math.sqrt(_highest_score(rows, work.ticks, scales)) + slack) * tick
            work.bounds[column] = root * root


@in_place_step
def _highest_score(rows: Rows, ticks: NDArray[np.int32], scales: FloatArray) -> float:
    running, highest = 0, 0.0
    for i in range(scales.size):
        running += ticks[rows[i]]
        score = float(running) * float(running) * scales[i]
        highest = score if score > highest else highest
    return highest


@in_place_step
def _search_column(
    node: Node,
    column: int,
    rows: Rows,
    values: FloatArray,
    weights: FloatArray,
    pulls: FloatArray,
    levels: NDArray[np.void],
    least: int,
) -> None:
    """Try every cut. The right branch starts as the whole node and has rows subtracted in turn."""
    left = missing = (0.0, 0.0, np.int64(0))
    right = (node.total, node.weight, node.count)
    while missing[2] < rows.size and math.isnan(values[rows[missing[2]]]):
        row = rows[missing[2]]
        missing, right = _moved(missing, right, (pulls[row], weights[row], np.int64(1)))
    rows = rows[missing[2] :]
    if levels.size:
        for rank in range(rank_levels(levels, rows, values, weights, pulls) - 1):
            level = levels[levels[rank].code]
            left, right = _moved(left, right, (level.total, level.weight, level.count))
            if _large_enough(left[2], right[2], least):
                _consider(node, column, rank + 1.0, left, right, missing)
        return
    lower = -math.inf
    for i in range(rows.size):
        row = rows[i]
        upper = values[row]
        if upper != lower and _large_enough(left[2], right[2], least):
            _consider(node, column, 0.5 * (lower + upper), left, right, missing)
        left, right = _moved(left, right, (pulls[row], weights[row], np.int64(1)))
        lower = upper


@in_place_step
def _large_enough(left: np.int64, right: np.int64, least: int) -> np.bool_:
    # A node can hold more rows than it inherited (see `grow`); R's count then wraps to a huge one.
    return left >= least and (right >= least or right < 0)


@in_place_step
def _moved(to: Totals, source: Totals, part: Totals) -> tuple[Totals, Totals]:
    return (
        (to[0] + part[0], to[1] + part[1], to[2] + part[2]),
        (source[0] - part[0], source[1] - part[1], source[2] - part[2]),
    )


@in_place_step
def _consider(
    node: Node, column: int, threshold: float, left: Totals, right: Totals, missing: Totals
) -> None:
    """Keep the cut if it is the best yet. Ties go to the earliest column, then the lowest cut."""
    a, b, c = left[1], right[1], missing[1]
    d = left[0] / a - right[0] / b
    if c == 0:
        gain = a * b * d * d / (a + b)
    else:
        e, f = left[0] / a - missing[0] / c, right[0] / b - missing[0] / c
        gain = (a * b * d * d + a * c * e * e + b * c * f * f) / (a + b + c)
    if gain >= node.gain and (gain > node.gain or column < node.column):
        node.gain, node.column, node.threshold = gain, column, threshold
        node.left_total, node.left_weight, node.left_count = left
        node.right_total, node.right_weight = right[0], b
        node.missing_total, node.missing_weight, node.missing_count = missing


@in_place_step
def rank_levels(
    levels: NDArray[np.void], rows: Rows, values: FloatArray, weights: FloatArray, pulls: FloatArray
) -> int:
    """Total each level, and return how many have any weight.

    Totals stay at their level's position; the `mean` and `code` fields are sorted by mean.
    """
    for code in range(levels.size):
        level = levels[code]
        level.total, level.weight, level.count, level.code = 0.0, 0.0, 0, code
    for i in range(rows.size):
        if not math.isnan(values[rows[i]]):
            level = levels[int(values[rows[i]])]
            level.total += pulls[rows[i]]
            level.weight += weights[rows[i]]
            level.count += 1
    present = 0
    for code in range(levels.size):
        level = levels[code]
        level.mean = level.total / level.weight if level.weight != 0 else math.inf
        present += level.weight != 0
    _shell_sort(levels)
    return present


@in_place_step
def _shell_sort(levels: NDArray[np.void]) -> None:
    """Sort with Knuth's gaps (..., 13, 4, 1), which leave equal means in the order that R does."""
    gap = 1
    while gap <= levels.size // 9:
        gap = 3 * gap + 1
    while gap > 0:
        for i in range(gap, levels.size):
            mean, code, j = levels[i].mean, levels[i].code, i
            while j >= gap and levels[j - gap].mean > mean:
                levels[j].mean, levels[j].code = levels[j - gap].mean, levels[j - gap].code
                j -= gap
            levels[j].mean, levels[j].code = mean, code
        gap //= 3
