"""R's sampling with unequal probabilities."""

from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError
from pyensemble.rng.stream import RandomStream

# With more likely values than this, R switches to Walker's alias method.
_MOST_WITH_REPLACEMENT = 200


def weighted_positions(
    stream: RandomStream, n: int, size: int, replace: bool, prob: Any
) -> IntArray:
    """`sample.int(n, size, replace, prob) - 1`: inversion over the probabilities, largest first."""
    shares = _shares(prob, n)
    order = _descending(shares)
    if replace:
        if np.count_nonzero(n * shares > 0.1) > _MOST_WITH_REPLACEMENT:
            raise ArgumentError(
                f"With replace=True, prob can weigh at most {_MOST_WITH_REPLACEMENT} values as R "
                "does. For more, use numpy.random.Generator.choice."
            )
        return order[np.searchsorted(np.cumsum(shares[order])[:-1], stream.runif(size))]
    if size > np.count_nonzero(shares):
        raise ArgumentError(f"Fewer than {size} values have a positive prob. Lower size.")
    taken, total = np.empty(size, np.int64), 1.0
    for i, draw in enumerate(stream.runif(size)):
        j = np.searchsorted(np.cumsum(shares[order])[:-1], total * draw)
        taken[i], total, order = order[j], total - shares[order[j]], np.delete(order, j)
    return taken


def _shares(prob: Any, n: int) -> FloatArray:
    weights = np.asarray(prob, dtype=np.float64)
    if (
        weights.shape != (n,)
        or not (np.isfinite(weights) & (weights >= 0)).all()
        or not weights.any()
    ):
        raise ArgumentError(f"prob must be {n} finite numbers, none negative and not all zero.")
    return np.asarray(weights / np.cumsum(weights)[-1])


def _descending(shares: FloatArray) -> IntArray:
    """By heapsort, whose way of ordering equal probabilities is R's."""
    heap, key = list(range(len(shares))), shares.tolist()

    def sink(parent: int, end: int) -> None:
        while (child := 2 * parent + 1) < end:
            child += child + 1 < end and key[heap[child]] > key[heap[child + 1]]
            if key[heap[parent]] <= key[heap[child]]:
                return
            heap[parent], heap[child], parent = heap[child], heap[parent], child

    for parent in reversed(range(len(heap) // 2)):
        sink(parent, len(heap))
    for end in reversed(range(1, len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sink(0, end)
    return np.array(heap, dtype=np.int64)
