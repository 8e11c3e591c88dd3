"""Ordering a node's rows by a column without sorting, from ranks that are computed once."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.learners.forest.native import (
    LANES,
    Positions,
    count_bits,
    inlined_step,
    lanes_below,
    positions,
)
from pyensemble.learners.in_place import in_place_kernel
from pyensemble.learners.quicksort import new_stack, quicksort


class Ranker(NamedTuple):
    """Ranks by row and column, each below its column's span, and room to work in."""

    ranks: Positions
    spans: IntArray
    keys: Positions
    places: Positions
    bits: IntArray
    bits_before: Positions
    used_words: IntArray


def new_ranker(ranks: Positions, most_members: int) -> Ranker:
    n_words = len(ranks) // 64 + 1
    return Ranker(
        ranks,
        spans=ranks.max(axis=0).astype(np.int64) + 1,
        keys=positions(most_members + 2 * LANES),
        places=positions(most_members),
        bits=np.zeros(n_words, dtype=np.int64),
        bits_before=positions(n_words),
        used_words=np.zeros(n_words // 64 + 1, dtype=np.int64),
    )


def shared_ranks(x: FloatArray) -> Positions:
    """Ranks that tied values share."""
    ranks = positions(*x.shape)
    for column, values in enumerate(x.T):
        ranks[:, column] = np.unique(values, return_inverse=True)[1]
    return ranks


def separate_ranks(x: FloatArray) -> Positions:
    """Ranks with tied values as R's quicksort leaves them."""
    ranks, stack = positions(*x.shape), new_stack()
    ascending = np.arange(len(x), dtype=np.uint32)
    for column, values in enumerate(x.T):
        rows = ascending.copy()
        _sort(values.copy(), rows, stack)
        ranks[rows, column] = ascending
    return ranks


def tied_rows(shared: Positions) -> BoolArray:
    """By column and row, whether another row has the same one of the `shared` ranks."""
    return np.array([(np.bincount(ranks) > 1)[ranks] for ranks in shared.T])


@in_place_kernel
def _sort(values: FloatArray, rows: Positions, stack: IntArray) -> None:
    quicksort(values, rows, values.size, stack)


@inlined_step
def place(ranker: Ranker, members: Positions, column: int) -> int:
    """Give each member a place that rises with its rank, and return how many places there are.

    Equal ranks share a place, and then some places may be empty. There are never more places than
    members. Nothing here branches on the data, which is what makes it faster than a sort.
    """
    size, span = members.size, ranker.spans[column]
    if span <= size:
        for i in range(size):
            ranker.places[i] = ranker.ranks[members[i], np.uint64(column)]
        return int(span)
    for i in range(size):
        ranker.keys[i] = ranker.ranks[members[i], np.uint64(column)]
    if size <= 2 * LANES:
        _place_by_comparing(ranker.keys, size, ranker.places)
        return size
    return _place_by_bits(ranker, size, (span + 63) >> 6)


@inlined_step
def _place_by_comparing(keys: Positions, size: int, places: Positions) -> None:
    valid = -1 if size == 64 else (1 << size) - 1
    for i in range(size):
        below = lanes_below(keys, 0, keys[i])
        if size > LANES:
            below |= lanes_below(keys, LANES, keys[i]) << LANES
        places[i] = count_bits(below & valid)


@inlined_step
def _place_by_bits(ranker: Ranker, size: int, n_words: int) -> int:
    """Set a bit for each rank; a member's place is the number of bits below its own."""
    keys, bits, before = ranker.keys, ranker.bits, ranker.bits_before
    for i in range(size):
        bits[keys[i] >> 6] |= 1 << (keys[i] & 63)
    total = 0
    if n_words <= 2 * size:
        for word in range(n_words):
            before[word] = total
            total += count_bits(bits[word])
    else:
        total = _count_used_words(ranker, size)
    for i in range(size):
        word = keys[i] >> 6
        ranker.places[i] = before[word] + count_bits(bits[word] & ((1 << (keys[i] & 63)) - 1))
    if n_words <= 2 * size:
        for word in range(n_words):
            bits[word] = 0
    else:
        for i in range(size):
            bits[keys[i] >> 6] = 0
    return total


@inlined_step
def _count_used_words(ranker: Ranker, size: int) -> int:
    """Fill `bits_before` for the words in use only, so small nodes of large data stay cheap."""
    used, total = ranker.used_words, 0
    for i in range(size):
        used[ranker.keys[i] >> 12] |= 1 << ((ranker.keys[i] >> 6) & 63)
    for group in range(used.size):
        left, used[group] = used[group], 0
        while left:
            word = np.uint64(64 * group + count_bits(~left & (left - 1)))
            ranker.bits_before[word] = total
            total += count_bits(ranker.bits[word])
            left &= left - 1
    return total
