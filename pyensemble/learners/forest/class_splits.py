"""randomForest's search for the split of a node that most lowers Gini impurity.

A split scores A/L + B/R, where L and R are the weights of its sides, and A and B their sums of
squared class totals. Class weights often miss 1 by a rounding error, and a tie costs a draw, so
every sum is taken in R's order.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.learners.forest.ceilings import Ceilings, fill_ceilings, narrow_keys, new_ceilings
from pyensemble.learners.forest.drawing import contest, draw_column
from pyensemble.learners.forest.native import Positions, inlined_step, positions, runtime_int
from pyensemble.learners.forest.ranking import (
    Ranker,
    new_ranker,
    place,
    separate_ranks,
    shared_ranks,
    tied_rows,
)
from pyensemble.learners.forest.screening import Grades, Screen, graded, may_gain, new_screen
from pyensemble.learners.quicksort import new_stack, quicksort
from pyensemble.rng.twister import State, uniform

_LIGHTEST_SIDE = 1e-5
_MOST_LEVELS_TRIED_IN_FULL = 10
_RANDOM_SUBSETS = 512


class Node(NamedTuple):
    """The node being searched. `weights` and `labels` run parallel to its members.

    Attributes
    ----------
    order : positions among the members, ascending in the latest numeric candidate.
    best_order : the members, ascending in the best numeric candidate.
    left, right : class totals on either side of a cut.
    """

    weights: FloatArray
    labels: Positions
    order: Positions
    best_order: Positions
    left: FloatArray
    right: FloatArray
    column_pool: Positions


class Levels(NamedTuple):
    """Room for searching a factor: totals by level and class, and the levels' order by share."""

    totals: FloatArray
    shares: FloatArray
    order: Positions
    stack: IntArray


class Search(NamedTuple):
    """`tied` tells, by column and row, whether a value recurs. It spares most reads of `x`."""

    x: FloatArray
    tied: BoolArray
    n_levels: IntArray
    mtry: int
    lightest_class: float
    ranker: Ranker
    ceilings: Ceilings
    screen: Screen
    node: Node


class RankTables(NamedTuple):
    """The predictors' ranks in each form that a search reads, whatever its settings."""

    ranks: Positions
    grades: Grades
    keys: NDArray[np.int16]
    tied: BoolArray


def rank_tables(x: FloatArray) -> RankTables:
    separate, shared = separate_ranks(x), shared_ranks(x)
    return RankTables(separate, graded(separate), narrow_keys(shared), tied_rows(shared))


def new_search(
    x: FloatArray, tables: RankTables, n_levels: IntArray, mtry: int, class_weights: FloatArray
) -> Search:
    (n, p), k = x.shape, len(class_weights)
    per_member = np.zeros(n), positions(n), positions(n), positions(n)
    return Search(
        x,
        tables.tied,
        n_levels,
        mtry,
        lightest_class=float(class_weights.min()),
        ranker=new_ranker(tables.ranks, n),
        ceilings=new_ceilings(tables.keys, class_weights, mtry),
        screen=new_screen(tables.grades, k),
        node=Node(*per_member, np.zeros(k), np.zeros(k), positions(p)),
    )


def new_levels(n_levels: IntArray, n_classes: int) -> Levels | None:
    """None without factors, which spares compiling their search."""
    if most := int(n_levels.max()):
        return Levels(np.zeros((most, n_classes)), np.zeros(most), positions(most), new_stack())
    return None


@inlined_step
def best_split(
    search: Search, levels: Levels | None, members: Positions, totals: FloatArray, state: State
) -> tuple[int, int, float]:
    """The best column (-1 if none), its split and the gain.

    The split is a mask of levels, or how many of `best_order` go left.
    """
    node, size = search.node, members.size
    squares = weight = 0.0
    for k in range(totals.size):
        squares += totals[k] * totals[k]
        weight += totals[k]
    # A gain this far below the best cannot reach it through rounding in the exact scan.
    slack = 4e-15 * size * weight * weight / search.lightest_class
    bounded, margin = size <= search.ceilings.most_members, 1.0
    if bounded:
        margin = fill_ceilings(search.ceilings, members, node.labels, node.weights)
    best, best_column, split = -1.0, -1, -1
    for turn in range(search.mtry):
        column = draw_column(node.column_pool, turn, state)
        if levels is not None and search.n_levels[column]:
            best, found = _scan_factor(search, levels, members, column, totals, weight, best, state)
        elif bounded and search.ceilings.scores[column] * margin < best - slack:
            continue
        else:
            # Asking for one slack less gives any cut that matters at least twice this excess.
            needed, excess = best - squares / weight - 2 * slack, slack * search.lightest_class / 8
            if (
                needed > 0
                and not bounded
                and not may_gain(
                    search.screen,
                    column,
                    members,
                    node.labels,
                    node.weights,
                    totals,
                    needed,
                    excess,
                )
            ):
                continue
            place(search.ranker, members, column)
            for i in range(size):
                node.order[search.ranker.places[i]] = i
            values, tied = search.x[:, column], search.tied[column]
            best, found = _scan_cuts(
                node, members, values, tied, totals, squares, weight, best, state
            )
        if found >= 0:
            best_column, split = column, found
    gain = best - squares / weight
    return best_column, split, gain if gain > 0 else 0.0


@inlined_step
def _scan_cuts(
    node: Node,
    members: Positions,
    values: FloatArray,
    tied: BoolArray,
    totals: FloatArray,
    squares: float,
    weight: float,
    best: float,
    state: State,
) -> tuple[float, int]:
    """Enter each cut in the contest; returns the best score, and the left size if a cut won."""
    for k in range(totals.size):
        node.left[k], node.right[k] = 0.0, totals[k]
    left_squares, right_squares, left, right = 0.0, squares, 0.0, weight
    n_left, n_tied = -1, runtime_int(1)
    for k in range(members.size - 1):
        i = node.order[k]
        moved, label = node.weights[i], node.labels[i]
        left_squares += moved * (2 * node.left[label] + moved)
        right_squares += moved * (moved - 2 * node.right[label])
        node.left[label] += moved
        node.right[label] -= moved
        left, right = left + moved, right - moved
        # Cross-multiplying rules out most cuts without a division.
        if left_squares * right + right_squares * left < best * (1 - 1e-12) * left * right:
            continue
        distinct = not tied[members[i]] or values[members[i]] < values[members[node.order[k + 1]]]
        if distinct and left > _LIGHTEST_SIDE and right > _LIGHTEST_SIDE:
            score = left_squares / left + right_squares / right
            wins, n_tied = contest(score, best, n_tied, state)
            if wins:
                best, n_left = score, k + 1
    if n_left > 0:
        for k in range(members.size):
            node.best_order[k] = members[node.order[k]]
    return best, n_left


@inlined_step
def _scan_factor(
    search: Search,
    levels: Levels,
    members: Positions,
    column: int,
    totals: FloatArray,
    weight: float,
    best: float,
    state: State,
) -> tuple[float, int]:
    """The best score, and the mask of levels that beat the former best, if one did."""
    node, n_levels = search.node, search.n_levels[column]
    by_level = levels.totals[:n_levels]
    for level in range(n_levels):
        for k in range(totals.size):
            by_level[level, k] = 0.0
    present = runtime_int(0)
    for i in range(members.size):
        level = int(search.x[members[i], column])
        by_level[level, node.labels[i]] += node.weights[i]
        present |= 1 << level
    if present & (present - 1) == 0:
        return best, -1
    if n_levels > _MOST_LEVELS_TRIED_IN_FULL and totals.size == 2:
        return _scan_shares(levels, n_levels, totals, weight, best)
    return _scan_masks(by_level, present, totals, weight, best, state)


@inlined_step
def _scan_masks(
    by_level: FloatArray, present: int, totals: FloatArray, weight: float, best: float, state: State
) -> tuple[float, int]:
    n_levels, found = len(by_level), -1
    at_random = n_levels > _MOST_LEVELS_TRIED_IN_FULL
    for trial in range(_RANDOM_SUBSETS if at_random else (1 << (n_levels - 1)) - 1):
        mask = trial + 1
        if at_random:
            mask = 0
            for level in range(n_levels):
                mask |= (uniform(state) > 0.5) << level
        elif mask & ~present:
            continue  # The same split came earlier, without the absent levels.
        left_squares = right_squares = left = 0.0
        for k in range(totals.size):
            total = 0.0
            for level in range(n_levels):
                total += by_level[level, k] * ((mask >> level) & 1)
            left += total
            left_squares += total * total
            right_squares += (totals[k] - total) * (totals[k] - total)
        if left > 1e-8 and weight - left > _LIGHTEST_SIDE:
            score = left_squares / left + right_squares / (weight - left)
            if score > best:
                best, found = score, mask
    return best, found


@inlined_step
def _scan_shares(
    levels: Levels, n_levels: int, totals: FloatArray, weight: float, best: float
) -> tuple[float, int]:
    """With two classes, the best subset is a run of the levels sorted by the first one's share."""
    by_level, shares = levels.totals, levels.shares
    for level in range(n_levels):
        both = by_level[level, 0] + by_level[level, 1]
        shares[level], levels.order[level] = by_level[level, 0] / both if both else 0.0, level
    quicksort(shares, levels.order, n_levels, levels.stack)
    left_0 = left_1 = left = 0.0
    right_0, right_1, right = totals[0], totals[1], weight
    mask, found = 0, -1
    for k in range(n_levels - 1):
        level = levels.order[k]
        first, second = by_level[level, 0], by_level[level, 1]
        left_0, left_1, left = left_0 + first, left_1 + second, left + (first + second)
        right_0, right_1, right = right_0 - first, right_1 - second, right - (first + second)
        mask |= 1 << level
        if shares[k] < shares[k + 1] and left > _LIGHTEST_SIDE and right > _LIGHTEST_SIDE:
            score = (left_0 * left_0 + left_1 * left_1) / left
            score += (right_0 * right_0 + right_1 * right_1) / right
            if score > best:
                best, found = score, mask
                # R keeps the shares below the midpoint, which can round down to the lower one.
                for j in range(k + 1):
                    if shares[j] >= (shares[k] + shares[k + 1]) / 2:
                        found &= ~(1 << levels.order[j])
    return best, found
