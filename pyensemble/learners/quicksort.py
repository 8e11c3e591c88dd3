"""Singleton's quicksort (CACM Algorithm 347), leaving ties where R's `method="quick"` leaves them.

The sort is not stable, and sums taken in its order round differently from sums in any other.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.in_place import in_place_step

_SHORT = 11


def new_stack() -> IntArray:
    """Room for the segments that `quicksort` puts off: the longer part waits, so 64 are enough."""
    return np.empty((64, 2), dtype=np.int64)


@in_place_step
def quicksort(keys: FloatArray, tags: NDArray[Any], size: int, stack: IntArray) -> None:
    """Sort the first `size` keys in place, moving their tags with them. No key may be NaN."""
    first: Any = np.int64(0)  # A literal would have numba compile the steps twice.
    last, waiting = size - 1, 0
    share = 0.375
    while True:
        short = last - first < _SHORT
        if first < last and (first == 0 or not short):
            if short or last - first == size - 1:
                share += 0.0390625 if share < 0.5898437 else -0.21875
            down, up = _partition(keys, tags, first, first + int((last - first) * share), last)
            if down - first <= last - up:
                stack[waiting, 0], stack[waiting, 1], last = up, last, down
            else:
                stack[waiting, 0], stack[waiting, 1], first = first, down, up
            waiting += 1
            continue
        _insertion_sort(keys, tags, first, last)
        if waiting == 0:
            return
        waiting -= 1
        first, last = stack[waiting, 0], stack[waiting, 1]


@in_place_step
def _partition(
    keys: FloatArray, tags: NDArray[Any], first: int, middle: int, last: int
) -> tuple[int, int]:
    """Part around a median of three; returns the end of the low part and the start of the high."""
    if keys[first] > keys[middle]:
        _swap(keys, tags, first, middle)
    if keys[last] < keys[middle]:
        _swap(keys, tags, middle, last)
        if keys[first] > keys[middle]:
            _swap(keys, tags, first, middle)
    pivot, up, down = keys[middle], first, last
    while True:
        down -= 1
        while keys[np.uint64(down)] > pivot:
            down -= 1
        up += 1
        while keys[np.uint64(up)] < pivot:
            up += 1
        if up > down:
            return down, up
        _swap(keys, tags, up, down)


@in_place_step
def _swap(keys: FloatArray, tags: NDArray[Any], one: int, other: int) -> None:
    # Unsigned positions spare numba's test for negative ones.
    i, j = np.uint64(one), np.uint64(other)
    keys[i], keys[j] = keys[j], keys[i]
    tags[i], tags[j] = tags[j], tags[i]


@in_place_step
def _insertion_sort(keys: FloatArray, tags: NDArray[Any], first: int, last: int) -> None:
    for end in range(first + 1, last + 1):
        at = end
        while at > first and keys[np.uint64(at - 1)] > keys[np.uint64(at)]:
            _swap(keys, tags, at - 1, at)
            at -= 1
