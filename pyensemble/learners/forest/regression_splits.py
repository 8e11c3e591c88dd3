"""randomForest's search for the split of a node that most lowers the sum of squares.

R sorts the node afresh for each candidate and sums outcomes in that order, so its scores carry the
rounding errors of its quicksort's order among ties. Those errors matter only where two scores
nearly tie. We therefore score cuts roughly, without sorting, and repeat R's arithmetic just where
a comparison falls within a bound on the error.
"""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.drawing import contest, draw_column
from pyensemble.learners.forest.native import Positions, inlined_step, positions, runtime_int
from pyensemble.learners.forest.ranking import Ranker, place
from pyensemble.learners.quicksort import new_stack, quicksort
from pyensemble.rng.twister import State, skip


class Bins(NamedTuple):
    """Per place in a column: the sum of residuals, the number of members, and one of them."""

    sums: FloatArray
    counts: Positions
    rows: Positions


class Sorter(NamedTuple):
    """A node's values in a column, sorted, with each one's position among the members."""

    values: FloatArray
    order: Positions
    stack: IntArray
    level_means: FloatArray
    level_counts: FloatArray


class Search(NamedTuple):
    """`outcomes` and `residuals` run parallel to the members of the node being searched."""

    x: FloatArray
    n_levels: IntArray
    mtry: int
    column_pool: Positions
    outcomes: FloatArray
    residuals: FloatArray
    ranker: Ranker
    bins: Bins
    sorter: Sorter


def new_search(x: FloatArray, n_levels: IntArray, mtry: int, size: int, ranker: Ranker) -> Search:
    most = int(n_levels.max())
    bins = Bins(np.zeros(size), positions(size), positions(size))
    sorter = Sorter(np.zeros(size), positions(size), new_stack(), np.zeros(most), np.zeros(most))
    pool = positions(x.shape[1])
    return Search(x, n_levels, mtry, pool, np.zeros(size), np.zeros(size), ranker, bins, sorter)


@inlined_step
def running_mean(outcomes: FloatArray, size: int) -> float:
    """The mean, rounded as R's trees round it."""
    mean = 0.0
    for i in range(size):
        mean = (i * mean + outcomes[i]) / (i + 1)
    return mean


@inlined_step
def best_split(search: Search, members: Positions, state: State) -> tuple[int, float, float, int]:
    """The best column (-1 if none), its threshold, its gain, and the last column drawn."""
    error = _centre(search, members.size)
    best, best_column, best_threshold, best_is_exact = 0.0, runtime_int(-1), 0.0, True
    # A candidate none of whose cuts wins keeps the threshold of an earlier one, as in R.
    threshold, n_tied, column = 0.0, runtime_int(1), runtime_int(0)
    for turn in range(search.mtry):
        column = draw_column(search.column_pool, turn, state)
        score, cut, n_leads = 0.0, 0.0, -1
        if search.n_levels[column] == 0:
            score, cut, n_leads = _scan_roughly(search, members, column, error)
        if n_leads == 0:
            continue
        is_exact = n_leads < 0 or abs(score - best) <= error
        if is_exact:
            if not sort_node(search, members, column):
                continue
            score, threshold = _scan_exactly(search, members.size, threshold, state, np.True_)
        else:
            skip(state, n_leads)
            threshold = cut
        if abs(score - best) <= error and is_exact and not best_is_exact:
            sort_node(search, members, best_column)
            best, best_is_exact = (
                _scan_exactly(search, members.size, cut, state, np.False_)[0],
                True,
            )
        wins, n_tied = contest(score, best, n_tied, state)
        if wins:
            best, best_column, best_threshold, best_is_exact = score, column, threshold, is_exact
    return best_column, best_threshold, best, column


@inlined_step
def _centre(search: Search, size: int) -> float:
    """Fill the residuals, and return a bound on how far rounding can move two scores apart."""
    total = magnitude = largest = 0.0
    for i in range(size):
        total += search.outcomes[i]
        magnitude += abs(search.outcomes[i])
        largest = max(largest, abs(search.outcomes[i]))
    for i in range(size):
        search.residuals[i] = search.outcomes[i] - total / size
    return 1e-14 * size * magnitude * largest + 1e-290


@inlined_step
def _scan_roughly(
    search: Search, members: Positions, column: int, error: float
) -> tuple[float, float, int]:
    """The best score, its threshold, and how many cuts took the lead: -1 if that is in doubt."""
    bins, size = search.bins, members.size
    n_places = place(search.ranker, members, column)
    for at in range(n_places):
        bins.sums[at], bins.counts[at] = 0.0, 0
    for i in range(size):
        at = search.ranker.places[i]
        bins.sums[at] += search.residuals[i]
        bins.counts[at] += 1
        bins.rows[at] = members[i]
    while bins.counts[n_places - 1] == 0:
        n_places -= 1
    total = n_left = best = 0.0
    best_at = n_leads = n_near_leads = 0
    for at in range(n_places - 1):
        total += bins.sums[at]
        n_left += bins.counts[at]
        score = total * total * size / (n_left * (size - n_left))
        score = score if bins.counts[at] else -np.inf
        n_leads += score > best + error
        n_near_leads += not score < best - error
        best_at = at if score > best else best_at
        best = score if score > best else best
    if n_near_leads != n_leads or n_leads == 0:
        return 0.0, 0.0, -1 if n_near_leads else 0
    above = best_at + 1
    while bins.counts[above] == 0:
        above += 1
    cut = (search.x[bins.rows[best_at], column] + search.x[bins.rows[above], column]) / 2
    return best, cut, n_leads


@inlined_step
def fill_values(search: Search, members: Positions, column: int) -> None:
    """The members' values in a column. A factor's level stands for its mean outcome in the node."""
    sorter = search.sorter
    values, means, counts = sorter.values, sorter.level_means, sorter.level_counts
    for i in range(members.size):
        values[i] = search.x[members[i], np.uint64(column)]
    if search.n_levels[column] == 0:
        return
    for level in range(search.n_levels[column]):
        means[level] = counts[level] = 0.0
    for i in range(members.size):
        means[int(values[i])] += search.outcomes[i]
        counts[int(values[i])] += 1
    for level in range(search.n_levels[column]):
        means[level] = means[level] / counts[level] if counts[level] else 0.0
    for i in range(members.size):
        values[i] = means[int(values[i])]


@inlined_step
def sort_node(search: Search, members: Positions, column: int) -> bool:
    """Sort the members as R does, and tell whether their values differ."""
    sorter = search.sorter
    fill_values(search, members, column)
    for i in range(members.size):
        sorter.order[i] = i
    quicksort(sorter.values, sorter.order, members.size, sorter.stack)
    return bool(sorter.values[0] < sorter.values[members.size - 1])


@inlined_step
def _scan_exactly(
    search: Search, size: int, threshold: float, state: State, draws: np.bool_
) -> tuple[float, float]:
    """R's own score of the sorted node's best cut, and its threshold if `draws` may be made."""
    values, order = search.sorter.values, search.sorter.order
    total = size * running_mean(search.outcomes, size)
    left, right, best, n_tied = 0.0, total, 0.0, runtime_int(1)
    for k in range(size - 1):
        left += search.outcomes[order[k]]
        right -= search.outcomes[order[k]]
        if values[k] < values[k + 1]:
            score = left * left / (k + 1) + right * right / (size - k - 1) - total * total / size
            if draws:
                wins, n_tied = contest(score, best, n_tied, state)
                if wins:
                    threshold = (values[k] + values[k + 1]) / 2
            best = score if score > best else best
    return best, threshold
