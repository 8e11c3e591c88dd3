"""Medians and quantiles of residuals: the leaves of the laplace and quantile losses.

A weighted median adds up the weights in sorted order, tied values by row, as R does. Whether the
total reaches exactly half decides between one value and the mean of two.
"""

from typing import NamedTuple, Self

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.boosting.layout import QUANTILE, Settings
from pyensemble.learners.in_place import in_place_kernel, in_place_step
from pyensemble.learners.quicksort import new_stack, quicksort


class Sample(NamedTuple):
    """Room for some rows' values, and for sorting them."""

    values: FloatArray
    rows: IntArray
    stack: IntArray

    @classmethod
    def of(cls, values: FloatArray) -> Self:
        return cls(values.copy(), np.arange(len(values), dtype=np.int64), new_stack())


@in_place_kernel
def location(sample: Sample, size: int, weights: FloatArray, settings: Settings) -> float:
    """The median or quantile of the first `size` values, which must be in the order of the rows."""
    values, rows, half = sample.values, sample.rows, 0.0
    for i in range(size):
        half += weights[rows[i]]
    half *= 0.5
    quicksort(values, rows, size, sample.stack)
    if settings.loss == QUANTILE:
        return float(values[min(int(size * settings.alpha), size - 1)])
    if not settings.unit_weights:
        _order_ties(sample, size)
    middle, reached = 0, weights[rows[0]]
    while reached < half and middle < size - 1:
        middle += 1
        reached += weights[rows[middle]]
    after = middle + 1
    while after < size and weights[rows[after]] == 0:
        after += 1
    if after == size or reached > half:
        return float(values[middle])
    return float(0.5 * (values[middle] + values[after]))


@in_place_step
def _order_ties(sample: Sample, size: int) -> None:
    """Sort each run of equal values by row, borrowing their places for the keys."""
    values, rows, start = sample.values, sample.rows, 0
    while start < size:
        value, stop = values[start], start + 1
        while stop < size and values[stop] == value:
            stop += 1
        for i in range(start, stop):
            values[i] = rows[i]
        quicksort(values[start:stop], rows[start:stop], stop - start, sample.stack)
        for i in range(start, stop):
            values[i] = value
        start = stop
