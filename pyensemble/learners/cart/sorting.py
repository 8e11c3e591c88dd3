"""Rows in each predictor's order.

Tied values must be summed in R's order for equally good splits to be decided as R decides them.
The order that R shows to a user-written split function is that of this textbook quicksort.
"""

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.learners.cart.structures import Positions
from pyensemble.learners.in_place import in_place_kernel, in_place_step

_SHORTEST_PARTITIONED = 12
_VALUES_PER_CALL = 1_000_000


def sorted_rows(x: FloatArray, n_levels: IntArray) -> Positions:
    """`Rows.order` for (columns, rows) values. Factors keep row order; NaN sorts as 0."""
    missing, rows = np.isnan(x), np.arange(x.shape[1], dtype=np.int32)
    order, keys = np.where(missing, ~rows, rows), np.where(missing, 0.0, x)
    pending = np.empty((64, 2), np.int64)
    columns_per_call = max(1, _VALUES_PER_CALL // x.shape[1])
    for start in range(0, len(x), columns_per_call):
        checkpoint()
        block = slice(start, start + columns_per_call)
        _sort_numbers(keys[block], order[block], n_levels[block], pending)
    return order


@in_place_kernel
def _sort_numbers(
    keys: FloatArray, order: Positions, n_levels: IntArray, pending: IntArray
) -> None:
    for column in range(n_levels.size):
        if n_levels[column] == 0:
            _quicksort(keys[column], order[column], pending)


@in_place_step
def _quicksort(keys: FloatArray, rows: Positions, pending: IntArray) -> None:
    pending[0, 0], pending[0, 1] = 0, keys.size - 1
    top = 0
    while top >= 0:
        first, last = pending[top, 0], pending[top, 1]
        if last - first + 1 < _SHORTEST_PARTITIONED:
            _insertion_sort(keys, rows, first, last)
            top -= 1
            continue
        low_end, high_start = _partition(keys, rows, first, last)
        # The shorter part goes on top, which keeps the stack logarithmic.
        low = top + (low_end - first < last - high_start)
        high = 2 * top + 1 - low
        pending[low, 0], pending[low, 1] = first, low_end
        pending[high, 0], pending[high, 1] = high_start, last
        top += 1


@in_place_step
def _partition(keys: FloatArray, rows: Positions, first: int, last: int) -> tuple[int, int]:
    """Hoare's scheme about the median of three. Equal keys are never swapped."""
    a, b, c = keys[first], keys[(first + last) // 2], keys[last]
    if a > b:
        a, b = b, a
    pivot = a if c < a else b if c > b else c
    i, j = first, last
    while i < j:
        while keys[i] < pivot:
            i += 1
        while keys[j] > pivot:
            j -= 1
        if i < j:
            if keys[i] > keys[j]:
                keys[i], keys[j] = keys[j], keys[i]
                rows[i], rows[j] = rows[j], rows[i]
            i, j = i + 1, j - 1
    while i > first and keys[i] >= pivot:
        i -= 1
    while j < last and keys[j] <= pivot:
        j += 1
    return i, j


@in_place_step
def _insertion_sort(keys: FloatArray, rows: Positions, first: int, last: int) -> None:
    for i in range(first + 1, last + 1):
        key, row, j = keys[i], rows[i], i
        while j > first and keys[j - 1] > key:
            keys[j], rows[j] = keys[j - 1], rows[j - 1]
            j -= 1
        keys[j], rows[j] = key, row
