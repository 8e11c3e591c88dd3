"""ranger's rules for splitting a node: the best cut, a random cut, or the most significant one.

Gini impurity is the variance of the classes' indicators, so one score serves every task: a member
adds its `amount` to the total of its `label`, and regression has a single label.
"""

import math
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.drawing import draw_column
from pyensemble.learners.forest.native import Positions, count_bits, inlined_step, positions
from pyensemble.learners.forest.ranking import Ranker, place
from pyensemble.learners.forest.trees import goes_right
from pyensemble.rng.twister import State, uniform

BEST_CUT, RANDOM_CUT, MAXSTAT = 0, 1, 2


class Rule(NamedTuple):
    kind: int
    mtry: int
    min_bucket: int
    num_random_splits: int
    alpha: float
    minprop: float


class Search(NamedTuple):
    """The node being searched, and room to work in.

    Attributes
    ----------
    ranker : ranks of the predictors, and in a last column those of the outcome.
    labels, amounts, hits, values : one for each member.
    totals, left : amounts by label, in the node and left of a cut.
    bins : per place in a column, the amounts by label and then the hits.
    bin_rows : per place, one of its members.
    """

    x: FloatArray
    n_levels: IntArray
    ranker: Ranker
    labels: Positions
    amounts: FloatArray
    hits: FloatArray
    values: FloatArray
    totals: FloatArray
    left: FloatArray
    bins: FloatArray
    bin_rows: Positions
    column_pool: Positions
    p_values: FloatArray


def new_search(x: FloatArray, n_levels: IntArray, n_labels: int, ranker: Ranker) -> Search:
    n, p = x.shape
    per_member = positions(n), np.zeros(n), np.zeros(n), np.zeros(n)
    per_label = np.zeros(n_labels), np.zeros(n_labels)
    per_place = np.zeros(n * (n_labels + 1)), positions(n)
    return Search(
        x, n_levels, ranker, *per_member, *per_label, *per_place, positions(p), np.zeros(p)
    )


@inlined_step
def choose_split(
    search: Search, rule: Rule, members: Positions, size: float, state: State
) -> tuple[int, float, float]:
    """The column (-1 if none), the node's value and the gain. `size` counts repeats."""
    spread = _rank_outcomes(search, members, size) if rule.kind == MAXSTAT else 0.0
    unsplit = 0.0
    for k in range(search.totals.size):
        unsplit += search.totals[k] * search.totals[k] / size
    best, best_column, best_split, best_gain = -np.inf, -1, 0.0, 0.0
    for turn in range(rule.mtry):
        column = draw_column(search.column_pool, turn, state)
        if rule.kind == RANDOM_CUT:
            score, split = _random_cut(search, rule, members, column, size, state)
            n_places = 0
        else:
            n_places = _fill_bins(search, members, column)
            score, split = _best_cut(search, rule, n_places, column, size)
        gain = score - unsplit
        if rule.kind == MAXSTAT:
            search.p_values[turn] = np.inf
            if score >= 0:
                gain = math.sqrt(score / spread)
                search.p_values[turn] = _p_value(search.bins, n_places, size, gain, rule.minprop)
            score = -search.p_values[turn]
        if score > best:
            best, best_column, best_split, best_gain = score, column, split, gain
    if rule.kind == MAXSTAT and not _any_significant(search.p_values[: rule.mtry], rule.alpha):
        best_column = -1
    return best_column, best_split, best_gain


@inlined_step
def _fill_bins(search: Search, members: Positions, column: int) -> int:
    width, n_places = search.totals.size + 1, place(search.ranker, members, column)
    for at in range(n_places * width):
        search.bins[at] = 0.0
    for i in range(members.size):
        at = search.ranker.places[i]
        search.bins[np.uint64(at * width + search.labels[i])] += search.amounts[i]
        search.bins[np.uint64(at * width + width - 1)] += search.hits[i]
        search.bin_rows[at] = members[i]
    return n_places


@inlined_step
def _best_cut(
    search: Search, rule: Rule, n_places: int, column: int, size: float
) -> tuple[float, float]:
    """The best score among the filled bins, or minus infinity, and its threshold."""
    n_labels, bins = search.totals.size, search.bins
    fewest, most = float(rule.min_bucket), size - rule.min_bucket
    if rule.kind == MAXSTAT:
        fewest = max(fewest, np.floor(size * rule.minprop))
        most = min(most, np.floor(size * (1 - rule.minprop)))
    for k in range(n_labels):
        search.left[k] = 0.0
    best, best_at, n_left = -np.inf, -1, 0.0
    for at in range(n_places - 1):
        left_squares = right_squares = 0.0
        for k in range(n_labels):
            left = search.left[k] = search.left[k] + bins[np.uint64(at * (n_labels + 1) + k)]
            left_squares += left * left
            right_squares += (search.totals[k] - left) * (search.totals[k] - left)
        n_left += bins[np.uint64(at * (n_labels + 1) + n_labels)]
        score = left_squares / n_left + right_squares / (size - n_left)
        # An empty bin repeats the score before it, so it never wins.
        wins = (score > best) & (n_left >= fewest) & (n_left <= most)
        best, best_at = score if wins else best, at if wins else best_at
    if best_at < 0:
        return best, 0.0
    above = best_at + 1
    while bins[above * (n_labels + 1) + n_labels] == 0:
        above += 1
    low, high = search.x[search.bin_rows[best_at], column], search.x[search.bin_rows[above], column]
    middle = low / 2 + high / 2
    return best, middle if low <= middle < high else low


@inlined_step
def _random_cut(
    search: Search, rule: Rule, members: Positions, column: int, size: float, state: State
) -> tuple[float, float]:
    """The best of a few uniform thresholds or subsets of levels (Geurts et al. 2006)."""
    values, n_levels = search.values, search.n_levels[column]
    low, high, present = np.inf, -np.inf, 0
    for i in range(members.size):
        value = values[i] = search.x[members[i], np.uint64(column)]
        low, high = value if value < low else low, value if value > high else high
        if n_levels:
            present |= 1 << int(value)
    best, best_split = -np.inf, 0.0
    for _ in range(rule.num_random_splits if low < high else 0):
        share = uniform(state)
        split = low * (1 - share) + high * share
        if n_levels:
            split = float(_random_subset(n_levels, present, state))
        n_left = score = 0.0
        for k in range(search.totals.size):
            search.left[k] = 0.0
        for i in range(members.size):
            stays = 1 - goes_right(values[i], split, n_levels)
            search.left[search.labels[i]] += search.amounts[i] * stays
            n_left += search.hits[i] * stays
        for k in range(search.totals.size):
            right = search.totals[k] - search.left[k]
            score += search.left[k] * search.left[k] / n_left + right * right / (size - n_left)
        if score > best and rule.min_bucket <= n_left <= size - rule.min_bucket:
            best, best_split = score, split
    return best, best_split


@inlined_step
def _random_subset(n_levels: int, present: int, state: State) -> int:
    """A mask of levels that parts those present."""
    while True:
        mask = 0
        for level in range(n_levels):
            mask |= (uniform(state) < 0.5) << level
        if 0 < count_bits(mask & present) < count_bits(present):
            return mask


@inlined_step
def _rank_outcomes(search: Search, members: Positions, size: float) -> float:
    """Replace the outcomes by their centred mid-ranks in the node, and return their variance."""
    below = squares = search.totals[0] = 0.0
    for at in range(_fill_bins(search, members, search.n_levels.size)):
        hits = search.bins[2 * at + 1]
        search.bins[2 * at] = rank = below + (hits - size) / 2
        below, squares = below + hits, squares + hits * rank * rank
    for i in range(members.size):
        search.amounts[i] = search.hits[i] * search.bins[2 * search.ranker.places[i]]
    return squares / (size - 1)


@inlined_step
def _p_value(bins: FloatArray, n_places: int, size: float, largest: float, minprop: float) -> float:
    """The chance of so large a rank statistic at any cut.

    It is the smaller of two approximations: Lausen and Schumacher's (1992), and the improved
    Bonferroni bound of Lausen, Sauerbrei and Schumacher (1994).
    """
    height, steps, n_left = math.exp(-largest * largest / 2), 0.0, 0.0
    for at in range(n_places):
        n_next = n_left + bins[2 * at + 1]
        if 0 < n_left < n_next:
            t = math.sqrt(1 - n_left * (size - n_next) / ((size - n_left) * n_next))
            steps += t - (largest * largest / 4 - 1) * t * t * t / 6
        n_left = n_next
    single = math.erfc(largest / math.sqrt(2))
    n_values = 0
    for at in range(n_places):
        n_values += bins[2 * at + 1] > 0
    if n_values == 2:
        return single
    limit = 1.0
    if largest >= 1:
        reach = 2 * math.log((1 - minprop) / minprop)
        limit = height / math.sqrt(2 * math.pi) * (4 / largest + (largest - 1 / largest) * reach)
    bound = single + height / math.pi * steps
    return bound if not limit < bound else limit


@inlined_step
def _any_significant(p_values: FloatArray, alpha: float) -> bool:
    """Benjamini and Hochberg's test over the candidates that have a cut."""
    n_tested = 0
    for i in range(p_values.size):
        n_tested += p_values[i] < np.inf
    for i in range(p_values.size):
        rank = 0
        for j in range(p_values.size if p_values[i] <= alpha else 0):
            rank += p_values[j] <= p_values[i]
        if rank and p_values[i] * n_tested <= alpha * rank:
            return True
    return False
