"""Adding up ranger's trees for the rows that each one lists, and breaking tied votes as R does.

R draws among the tied classes in the order of the C++ hash table that counted their votes. That
order depends on when each class got its first vote, and on the hash of its code.
"""

import struct
from functools import cache
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.native import Positions
from pyensemble.learners.forest.ranger_draws import first_word
from pyensemble.learners.forest.trees import Trees, Walk, find_leaves, new_walk
from pyensemble.learners.in_place import in_place_kernel

# The table moves on to the next size when it holds as many classes as buckets.
_BUCKET_COUNTS = (13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273)
_HASH_SEED, _HASH_FACTOR = 0xC70F6907, 0xC6A4A7935BD1E995


class Tally(NamedTuple):
    """Per row, its trees' number and the sum of their leaves.

    `first_votes` tells, by row and class, how many of its trees came before the first to vote so.
    """

    n_trees: IntArray
    totals: FloatArray
    first_votes: IntArray


def new_tally(n_rows: int, n_classes: int) -> Tally:
    shape = n_rows, max(n_classes, 1)
    return Tally(np.zeros(n_rows, np.int64), np.zeros(shape), np.zeros(shape, np.int64))


@in_place_kernel
def add_to_tally(
    tally: Tally,
    trees: Trees,
    shares: FloatArray,
    x: FloatArray,
    listed: Positions,
    n_listed: IntArray,
    walk: Walk,
) -> None:
    """Add tree t to the first `n_listed[t]` rows of line t of `listed`, or of its only line."""
    for tree in range(n_listed.size):
        rows = listed[min(tree, len(listed) - 1)][: n_listed[tree]]
        find_leaves(trees, trees.starts[tree], x, rows, walk)
        for i in range(rows.size):
            row, value = rows[i], trees.value[trees.starts[tree] + walk.nodes[i]]
            if not shares.size:
                tally.totals[row, 0] += value
            for k in range(shares.shape[1]):
                if tally.totals[row, k] == 0:
                    tally.first_votes[row, k] = tally.n_trees[row]
                tally.totals[row, k] += shares[np.uint64(value), k]
            tally.n_trees[row] += 1


def tally_votes(trees: Trees, x: FloatArray, n_classes: int) -> Tally:
    """The votes of every tree for every row."""
    tally, rows = new_tally(len(x), n_classes), np.arange(len(x), dtype=np.uint32)
    n_listed = np.full(len(trees.starts) - 1, len(x))
    add_to_tally(tally, trees, np.eye(n_classes), x, rows[None], n_listed, new_walk(len(x)))
    return tally


def tied_votes(votes: FloatArray) -> IntArray:
    """The rows in which several classes have the most votes, and those are not none."""
    most = votes.max(axis=1, keepdims=True)
    return np.flatnonzero(((votes == most) & (votes > 0)).sum(axis=1) > 1)


def winners(tally: Tally, seed: int) -> IntArray:
    """Each row's most voted class, or -1. Every tie is decided by the same random word."""
    elected = np.where(tally.n_trees > 0, tally.totals.argmax(axis=1), -1)
    tied = tied_votes(tally.totals)
    word = first_word(seed) if len(tied) else 0
    for row in tied:
        votes, voted = tally.totals[row], np.flatnonzero(tally.totals[row])
        listed = _hash_table_order(voted[np.argsort(tally.first_votes[row, voted])].tolist())
        leaders = [k for k in listed if votes[k] == votes[elected[row]]]
        elected[row] = leaders[word * len(leaders) >> 64]
    return elected


def _hash_table_order(entering: list[int]) -> list[int]:
    listed: list[int] = []
    for k in entering:
        n_buckets = next((n for n in _BUCKET_COUNTS if n > len(listed)), _BUCKET_COUNTS[-1])
        if len(listed) in _BUCKET_COUNTS:
            earlier, listed = listed, []
            for moved in earlier:
                _enter(listed, moved, n_buckets)
        _enter(listed, k, n_buckets)
    return listed


def _enter(listed: list[int], k: int, n_buckets: int) -> None:
    """Insert a class before the first that shares its bucket, or else at the front."""
    buckets = [_class_hash(other) % n_buckets for other in listed]
    bucket = _class_hash(k) % n_buckets
    listed.insert(buckets.index(bucket) if bucket in buckets else 0, k)


@cache
def _class_hash(k: int) -> int:
    """MurmurHash64A of R's code for a class, as a double."""

    def mixed(word: int) -> int:
        word = word * _HASH_FACTOR % 2**64
        return word ^ word >> 47

    block = mixed(int.from_bytes(struct.pack("<d", k + 1), "little")) * _HASH_FACTOR
    return mixed(mixed(_HASH_SEED ^ 8 * _HASH_FACTOR ^ block))
