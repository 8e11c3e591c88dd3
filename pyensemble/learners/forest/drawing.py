"""The random choices that randomForest makes: rows for a tree, columns for a node, and ties."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.native import Positions, inlined_step, positions, runtime_int
from pyensemble.learners.in_place import in_place_kernel
from pyensemble.rng.twister import State, skip, uniform


class Bag(NamedTuple):
    """How rows are drawn for a tree, and the latest draw.

    Attributes
    ----------
    strata, bounds, sizes : stratum s gives `sizes[s]` rows of `strata[bounds[s]:bounds[s + 1]]`.
    drawn : the rows in the order drawn.
    hits : how often each row was drawn.
    left_out : the rows never drawn, in order; `draw_bag` returns their number.
    """

    strata: Positions
    bounds: IntArray
    sizes: IntArray
    replace: bool
    drawn: Positions
    hits: Positions
    left_out: Positions


def new_bag(strata: Sequence[IntArray], sizes: Sequence[int], replace: bool) -> Bag:
    rows = np.concatenate(strata).astype(np.uint32)
    bounds = np.cumsum([0, *map(len, strata)], dtype=np.int64)
    room = positions(sum(sizes)), positions(len(rows)), positions(len(rows))
    return Bag(rows, bounds, np.array(sizes, dtype=np.int64), replace, *room)


@inlined_step
def draw_bag(bag: Bag, state: State) -> int:
    pool = bag.left_out
    for row in range(pool.size):
        pool[row], bag.hits[row] = bag.strata[row], 0
    n_drawn = 0
    for stratum in range(bag.sizes.size):
        rows = pool[bag.bounds[stratum] : bag.bounds[stratum + 1]]
        remaining = rows.size
        for _ in range(bag.sizes[stratum]):
            at = np.uint32(remaining * uniform(state))
            bag.drawn[n_drawn] = rows[at]
            bag.hits[rows[at]] += 1
            n_drawn += 1
            if not bag.replace:
                remaining -= 1
                rows[at] = rows[remaining]
    return list_left_out(bag.hits, bag.left_out)


@inlined_step
def list_left_out(hits: Positions, left_out: Positions) -> int:
    count = 0
    for row in range(hits.size):
        left_out[np.uint64(count)] = row
        count += hits[row] == 0
    return count


@inlined_step
def draw_column(pool: Positions, turn: int, state: State) -> int:
    """The candidate of a node's `turn`, counted from 0. The last column left fills the gap."""
    if turn == 0:
        for column in range(pool.size):
            pool[column] = column
    remaining = pool.size - turn
    at = np.uint32(remaining * uniform(state))
    drawn = np.int64(pool[at])
    pool[at] = pool[np.uint64(remaining - 1)]
    return int(drawn)


@inlined_step
def contest(score: float, best: float, n_tied: int, state: State) -> tuple[bool, int]:
    """Whether `score` takes the lead from `best`, and the new count of ties.

    R treats a new best as tying with itself, so that costs a draw too, and counts as two.
    """
    if score > best:
        skip(state, runtime_int(1))
        return True, 2
    if score == best:
        return uniform(state) < 1.0 / (n_tied + 1), n_tied + 1
    return False, n_tied


@inlined_step
def elect(amounts: FloatArray, total: float, cutoff: FloatArray, state: State) -> int:
    """The class whose share of `total` is largest relative to its cutoff."""
    winner, best, n_tied = 0, 0.0, runtime_int(1)
    for k in range(amounts.size):
        score = amounts[k] / total / cutoff[k]
        wins, n_tied = contest(score, best, n_tied, state)
        if wins:
            winner, best = k, score
    return winner


@in_place_kernel
def elect_rows(votes: FloatArray, cutoff: FloatArray, state: State, labels: IntArray) -> None:
    """Each row's winning class, or -1 for a row without votes."""
    for row in range(len(votes)):
        total = 0.0
        for k in range(cutoff.size):
            total += votes[row, k]
        labels[row] = elect(votes[row], total, cutoff, state) if total else -1
