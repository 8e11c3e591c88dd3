"""ranger's rules for splitting a node: the best cut, a random cut, or the most significant one.

Equal scores are common and the first wins, so every score is computed in R's order of operations.
A regression's sums follow the order of the node's members. Class counts are exact in any order,
which lets a classifier list each row once, with its number of hits.
"""

import math
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.native import (
    Positions,
    count_bits,
    inlined_step,
    positions,
    runtime_int,
)
from pyensemble.learners.forest.ranger_draws import Generator, draw_below, draw_share
from pyensemble.learners.forest.ranking import Ranker, place

BEST_CUT, RANDOM_CUT, MAXSTAT = 0, 1, 2
NO_SCORE = -1.0

Cut = tuple[float, float]
"""A score, and the largest value on the left or, for a factor, the bits of the right's levels."""


class Rule(NamedTuple):
    kind: int
    mtry: int
    min_bucket: int
    num_random_splits: int
    alpha: float
    minprop: float


class Search(NamedTuple):
    """The node being searched, and room to work in. Classes are numbered as they first appear.

    Attributes
    ----------
    columns : the predictors, a line for each.
    used_levels : per unordered factor, the bits of the levels that training rows have.
    ranker : ranks of the predictors, and in a last column those of the outcome.
    class_weights : empty for regression.
    labels, hits, amounts, values : one for each member. Its amount is its outcome, or with two
        classes its hits in the second.
    totals, side : counts by class, in the node and on one side of a cut. A regression has one sum.
    bins : per place in a column, the hits and then the amounts, or the counts by class.
    bin_rows : per place, one of its members.
    candidates : the columns, those drawn for the node first.
    """

    columns: FloatArray
    n_levels: IntArray
    used_levels: IntArray
    ranker: Ranker
    class_weights: FloatArray
    labels: Positions
    hits: FloatArray
    amounts: FloatArray
    values: FloatArray
    totals: FloatArray
    side: FloatArray
    bins: FloatArray
    bin_rows: Positions
    candidates: Positions
    thresholds: FloatArray
    p_values: FloatArray


def new_search(
    x: FloatArray, n_levels: IntArray, class_weights: FloatArray, ranker: Ranker, rule: Rule
) -> Search:
    (n, p), n_totals = x.shape, max(len(class_weights), 1)
    used_levels = np.zeros(p, np.int64)
    for column in np.flatnonzero(n_levels):
        used_levels[column] = np.bitwise_or.reduce(1 << x[:, column].astype(np.int64))
    return Search(
        columns=x.T.copy(),
        n_levels=n_levels,
        used_levels=used_levels,
        ranker=ranker,
        class_weights=class_weights,
        labels=positions(n),
        hits=np.zeros(n),
        amounts=np.zeros(n),
        values=np.zeros(n),
        totals=np.zeros(n_totals),
        side=np.zeros(n_totals),
        bins=np.zeros((n, n_totals + 1 if n_totals > 2 else 2)),
        bin_rows=positions(n),
        candidates=positions(p),
        thresholds=np.zeros(rule.num_random_splits),
        p_values=np.zeros(p),
    )


@inlined_step
def choose_split(
    search: Search, rule: Rule, members: Positions, size: float, generator: Generator
) -> tuple[int, float, float]:
    """The best candidate, or -1; its split, as `Trees.value` holds it; and the impurity removed."""
    if rule.kind == MAXSTAT:
        best, split, gain = _most_significant(search, rule, members)
    else:
        best, split, best_score = -1, 0.0, NO_SCORE
        for turn in range(rule.mtry):
            column = runtime_int(search.candidates[turn])
            if rule.kind == BEST_CUT and not search.n_levels[column]:
                score, cut = _best_cut(search, rule, members, size, column, best_score)
            else:
                score, cut = _best_trial(search, rule, members, size, column, generator)
            if score > best_score:
                best, split, best_score = column, cut, score
        gain = best_score - _node_score(search) / size
    if best >= 0 and search.n_levels[best]:
        split = float(~int(split) & ((1 << search.n_levels[best]) - 1))
    elif best >= 0 and rule.kind != RANDOM_CUT:
        split = _midpoint_above(split, search.columns[best], members)
    return best, split, gain


@inlined_step
def _node_score(search: Search) -> float:
    if not search.class_weights.size:
        return float(search.totals[0] * search.totals[0])
    score = 0.0
    for k in range(search.totals.size):
        score += search.class_weights[k] * search.totals[k] * search.totals[k]
    return score


@inlined_step
def _midpoint_above(lower: float, values: FloatArray, members: Positions) -> float:
    upper = np.inf
    for i in range(members.size):
        value = values[members[i]] if values[members[i]] > lower else np.inf
        upper = value if value < upper else upper
    middle = (lower + upper) / 2
    return middle if lower <= middle < upper else lower


@inlined_step
def _fill_bins(search: Search, members: Positions, column: int) -> int:
    """Add the members up by their places in a column, and return the number of places."""
    n_places, bins = place(search.ranker, members, column), search.bins
    for cell in range(n_places * bins.shape[1]):
        bins.flat[cell] = 0.0
    by_class = search.totals.size > 2
    for i in range(members.size):
        at = search.ranker.places[i]
        search.bin_rows[at] = members[i]
        bins[at, 0] += search.hits[i]
        if by_class:
            bins[at, search.labels[i] + np.uint32(1)] += search.hits[i]
        else:
            bins[at, 1] += search.amounts[i]
    return n_places


@inlined_step
def _best_cut(
    search: Search, rule: Rule, members: Positions, size: float, column: int, score: float
) -> Cut:
    """The first of a column's best cuts, if it beats `score`.

    An empty place repeats the score before it, and so never wins.
    """
    n_places = _fill_bins(search, members, column)
    if search.totals.size == 1:
        score, at = _scan_sums(search.bins, n_places, search.totals[0], size, rule, score)
    else:
        score, at = _scan_counts(search, n_places, size, rule, score)
    return score, search.columns[column, search.bin_rows[at]] if at >= 0 else 0.0


@inlined_step
def _scan_sums(
    bins: FloatArray, n_places: int, total: float, size: float, rule: Rule, score: float
) -> tuple[float, int]:
    n_left, left, best, fewest = 0.0, 0.0, -1, float(rule.min_bucket)
    for at in range(n_places - 1):
        n_left, left = n_left + bins[at, 0], left + bins[at, 1]
        trial = _sums_score(left, total - left, n_left, size - n_left)
        trial = trial if (n_left >= fewest) & (size - n_left >= fewest) else NO_SCORE
        best, score = at if trial > score else best, trial if trial > score else score
    return score, best


@inlined_step
def _scan_counts(
    search: Search, n_places: int, size: float, rule: Rule, score: float
) -> tuple[float, int]:
    """As in R, the class counts of places passed below `min_bucket` stay on the right."""
    n_left, first, second, best, bins = 0.0, 0.0, 0.0, -1, search.bins
    for k in range(search.side.size):
        search.side[k] = 0.0
    for at in range(n_places - 1):
        n_left += bins[at, 0]
        if n_left < rule.min_bucket:
            continue
        if size - n_left < rule.min_bucket:
            break
        if search.side.size == 2:
            first, second = first + (bins[at, 0] - bins[at, 1]), second + bins[at, 1]
            trial = _pair_score(search, first, second, n_left, size - n_left)
        else:
            for k in range(search.side.size):
                search.side[k] += bins[at, k + 1]
            trial = _classes_score(search, n_left, size - n_left)
        best, score = at if trial > score else best, trial if trial > score else score
    return score, best


@inlined_step
def _sums_score(here: float, there: float, n_here: float, n_there: float) -> float:
    return here * here / n_here + there * there / n_there


@inlined_step
def _pair_score(
    search: Search, first: float, second: float, n_here: float, n_there: float
) -> float:
    """`_classes_score` for two classes, with these counts on one side."""
    weights = search.class_weights
    here = weights[0] * first * first + weights[1] * second * second
    first, second = search.totals[0] - first, search.totals[1] - second
    there = weights[0] * first * first + weights[1] * second * second
    return float(here / n_here + there / n_there)


@inlined_step
def _classes_score(search: Search, n_here: float, n_there: float) -> float:
    """The score of a cut with the counts `search.side` on one side."""
    here, there = 0.0, 0.0
    for k in range(search.totals.size):
        count, rest = search.side[k], search.totals[k] - search.side[k]
        here += search.class_weights[k] * count * count
        there += search.class_weights[k] * rest * rest
    return here / n_here + there / n_there


@inlined_step
def _best_trial(
    search: Search, rule: Rule, members: Positions, size: float, column: int, generator: Generator
) -> Cut:
    """The best of a column's random cuts, or of a factor's subsets of levels."""
    entries, is_factor = search.columns[column], search.n_levels[column] > 0
    n_trials, present = rule.num_random_splits, 0
    if is_factor:
        for i in range(members.size):
            present |= 1 << int(entries[members[i]])
        if rule.kind == BEST_CUT:
            n_trials = (1 << (count_bits(present) - 1)) - 1
    elif not _draw_thresholds(search, members, entries, generator):
        n_trials = 0
    best_score, best = NO_SCORE, 0.0
    for trial in range(n_trials):
        if is_factor:
            if rule.kind == BEST_CUT:
                levels = _selected_bits(present, trial + 1)
            else:
                levels = _draw_levels(present, search.used_levels[column], generator)
            for i in range(members.size):
                search.values[i] = (levels >> int(entries[members[i]])) & 1
            split, threshold = float(levels), 0.0
        else:
            split = threshold = search.thresholds[trial]
        score = _threshold_score(search, rule, members.size, size, threshold)
        if score > best_score:
            best_score, best = score, split
    return best_score, best


@inlined_step
def _draw_thresholds(
    search: Search, members: Positions, entries: FloatArray, generator: Generator
) -> bool:
    """Gather the members' values and, if they vary, draw ascending thresholds among them."""
    low, high, thresholds = np.inf, -np.inf, search.thresholds
    for i in range(members.size):
        value = search.values[i] = entries[members[i]]
        low, high = value if value < low else low, value if value > high else high
    if low == high:
        return False
    for at in range(thresholds.size):
        threshold = draw_share(generator) * (high - low) + low
        while at and thresholds[at - 1] > threshold:
            thresholds[at] = thresholds[at - 1]
            at -= 1
        thresholds[at] = threshold
    return True


@inlined_step
def _draw_levels(present: int, used: int, generator: Generator) -> int:
    """Random levels to send right: some but not all of those present, and any of the others.

    As in R, the bits number the levels that training rows have, yet are read as numbering them all.
    """
    numbered, n_used = 0, 0
    while used:
        numbered |= (present & used & -used != 0) << n_used
        used, n_used = used & (used - 1), n_used + 1
    n_present, levels = count_bits(numbered), 0
    if n_present > 1:
        levels = _selected_bits(numbered, 1 + draw_below(generator, (1 << n_present) - 2))
    if n_used - n_present > 1:
        levels |= _selected_bits(~numbered, draw_below(generator, 1 << (n_used - n_present)))
    return levels


@inlined_step
def _selected_bits(bits: int, pattern: int) -> int:
    """The i-th lowest of the set `bits`, for each bit i of `pattern`."""
    selected = 0
    while pattern:
        selected |= bits & -bits if pattern & 1 else 0
        bits, pattern = bits & (bits - 1), pattern >> 1
    return selected


@inlined_step
def _threshold_score(
    search: Search, rule: Rule, n_members: int, size: float, threshold: float
) -> float:
    """The score of sending right the members whose `values` exceed `threshold`."""
    n_right, amount, n_classes = 0.0, 0.0, search.totals.size
    for i in range(n_members):
        right = 1.0 if search.values[i] > threshold else 0.0
        n_right += right * search.hits[i]
        amount += right * search.amounts[i]
    if min(n_right, size - n_right) < rule.min_bucket:
        return NO_SCORE
    if n_classes == 1:
        return _sums_score(amount, search.totals[0] - amount, n_right, size - n_right)
    if n_classes == 2:
        return _pair_score(search, n_right - amount, amount, n_right, size - n_right)
    for k in range(n_classes):
        search.side[k] = 0.0
    for i in range(n_members):
        search.side[search.labels[i]] += (search.values[i] > threshold) * search.hits[i]
    return _classes_score(search, n_right, size - n_right)


@inlined_step
def _most_significant(search: Search, rule: Rule, members: Positions) -> tuple[int, float, float]:
    """The candidate with the most significant rank statistic, its cut and that statistic."""
    best, best_cut, best_z, smallest, n_tested, spread = -1, 0.0, 0.0, np.inf, 0, 0.0
    for turn in range(-1, rule.mtry):
        # The outcome's turn comes first, so that the kernel holds one copy less of the binning.
        column = runtime_int(search.candidates[turn]) if turn >= 0 else len(search.columns)
        n_places = _fill_bins(search, members, column)
        if turn < 0:
            spread = _rank_amounts(search, members.size, n_places)
            continue
        z, at = _largest_statistic(search.bins, n_places, members.size, spread, rule.minprop)
        if at < 0:
            continue
        p_value = _p_value(z, search.bins, n_places, members.size, rule.minprop)
        search.p_values[n_tested], n_tested = p_value, n_tested + 1
        if p_value < smallest:
            best, best_z, smallest = column, z, p_value
            best_cut = search.columns[column, search.bin_rows[at]]
    return best if _any_discovery(search.p_values, n_tested, rule.alpha) else -1, best_cut, best_z


@inlined_step
def _rank_amounts(search: Search, size: int, n_places: int) -> float:
    """Make the binned outcomes' average ranks the amounts; returns their squared deviations."""
    below, spread = 0.0, 0.0
    for at in range(n_places):
        search.bins[at, 1] = below + (search.bins[at, 0] + 1) / 2
        below += search.bins[at, 0]
    for i in range(size):
        search.amounts[i] = search.bins[search.ranker.places[i], 1]
        deviation = search.amounts[i] - (size + 1) / 2
        spread += deviation * deviation
    return spread


@inlined_step
def _largest_statistic(
    bins: FloatArray, n_places: int, size: int, spread: float, minprop: float
) -> tuple[float, int]:
    """The largest standardised sum of ranks left of a cut, and the place before it, or -1."""
    fewest = max(math.floor(size * minprop - 1), 0)
    most = min(math.floor(size * (1 - minprop) - 1) + 1, size - 1)
    total, n_left, left, largest, best = size * (size + 1) / 2, 0.0, 0.0, NO_SCORE, -1
    for at in range(n_places):
        n_left, left = n_left + bins[at, 0], left + bins[at, 1]
        if fewest < n_left <= most:
            variance = n_left * (size - n_left) / (size * (size - 1)) * spread
            z = abs((left - n_left / size * total) / math.sqrt(variance))
            if z > largest:
                largest, best = z, at
    return largest, best


@inlined_step
def _p_value(z: float, bins: FloatArray, n_places: int, size: int, minprop: float) -> float:
    """The smaller of the bounds of Lausen and Schumacher (1992) and of Lausen et al. (1994)."""
    earlier, maxprop = 1.0, 1 - minprop
    if z >= 1:
        density = math.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)
        log_odds = math.log(maxprop * (1 - minprop) / ((1 - maxprop) * minprop))
        earlier = max(0.0, 4 * density / z + density * (z - 1 / z) * log_odds)
    height, steps, count = 1 / math.pi * math.exp(-z * z / 2), 0.0, 0.0
    for at in range(n_places):
        before, count = count, count + bins[at, 0]
        if 0 < before < count:
            v = math.sqrt(1 - before * (size - count) / ((size - before) * count))
            steps += height * (v - (z * z / 4 - 1) * (v * v * v) / 6)
    return min(earlier, 2 * (1 - 0.5 * (1 + math.erf(z / math.sqrt(2.0)))) + steps)


@inlined_step
def _any_discovery(p_values: FloatArray, n_tested: int, alpha: float) -> bool:
    """Whether the smallest p-value is at most `alpha` after Benjamini and Hochberg's adjustment."""
    for i in range(n_tested):
        rank = 0
        for j in range(n_tested):
            rank += p_values[j] <= p_values[i]
        if n_tested / rank * p_values[i] <= alpha:
            return True
    return False
