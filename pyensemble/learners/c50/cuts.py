"""The best cut of a numeric predictor at a node, by gain less the cost of naming the cut."""

import math
from typing import Any

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.c50.information import LN_2, bits, clear, information, single, total_of
from pyensemble.learners.c50.structures import NONE, Known, Rows, Search, Sorter
from pyensemble.learners.in_place import in_place_step
from pyensemble.learners.quicksort import quicksort

_MOST_NEEDED = 25.0
_SHORTFALL = 1e-5
_SORTING_COST = 24
_MIXED = -2
# Far more than single precision can move a node's information, as a share of its weight.
_ROUNDING = 1e-5


@in_place_step
def known_part(rows: Rows, node: Any, column: int, totals: FloatArray, n_known: int) -> Known:
    """Describe the node's `n_known` rows that have the predictor, given their class totals."""
    missing = 0.0
    if n_known < node.last - node.first:
        for at in range(node.first, node.last):
            if math.isnan(rows.x[column, rows.order[at]]):
                missing += rows.weights[rows.order[at]]
    weight = single(node.weight - single(missing))
    return Known(weight, information(totals), node.weight, single(missing), total_of(totals))


@in_place_step
def gain_of(known: Known, remaining: float) -> float:
    """The gain of a test that leaves this much information in its branches, per unit of weight."""
    return known.weight / known.node_weight * (known.information / known.weight - remaining)


@in_place_step
def two_way_information(lower: float, upper: float, missing: float) -> float:
    """The entropy of two branches' weights and the missing rows', times their sum."""
    whole = parts = 0.0
    for weight in (lower, upper, missing):
        whole += weight
        parts += weight * bits(weight)
    return whole * bits(whole) - parts


@in_place_step
def try_numeric(rows: Rows, search: Search, node: Any, column: int, min_cases: float) -> None:
    """Record the predictor's best cut in its test, if it has one."""
    sorter, test = search.sorter, search.tests[column]
    size = _sort(rows, sorter, node, column)
    clear(search.below)
    clear(search.above)
    for at in range(size):
        search.above[rows.y[sorter.rows[at]]] += rows.weights[sorter.rows[at]]
    known = known_part(rows, node, column, search.above, size)
    needed = single(0.1 * known.weight / search.above.size)
    needed = min_cases if needed <= min_cases else min(needed, _MOST_NEEDED)
    n_cuts, final = _admissible(rows, sorter, size, known.total, needed)
    if n_cuts == 0:
        return
    best, remaining, lower = _best_cut(rows, search, known, size, needed, final)
    low, high = sorter.values[best], sorter.values[best + 1]
    steps = single(single(sorter.values[size - 1] - sorter.values[0]) / single(high - low))
    # Unlike a factor's, these weights are not rounded. That decides between a number and a factor
    # that part the rows alike.
    gain = gain_of(known, remaining / known.total)
    test.gain = single(gain - bits(min(n_cuts, steps)) / node.weight)
    spread = two_way_information(lower, known.total - lower, known.missing)
    test.split_information = single(spread / (known.total + known.missing))
    middle = single((low + high) / 2)
    test.cut = middle if middle < high else low


@in_place_step
def _sort(rows: Rows, sorter: Sorter, node: Any, column: int) -> int:
    """List the node's rows that have the predictor, in its order; returns their number."""
    values, size = rows.x[column], 0
    if (node.last - node.first) * _SORTING_COST > values.size:
        for row in sorter.ranked[column]:
            sorter.rows[size] = row
            size += sorter.inside[row]
        while size and math.isnan(values[sorter.rows[size - 1]]):
            size -= 1
        for at in range(size):
            sorter.values[at] = values[sorter.rows[at]]
        return size
    for at in range(node.first, node.last):
        row = rows.order[at]
        if not math.isnan(values[row]):
            sorter.rows[size], sorter.values[size] = row, values[row]
            size += 1
    quicksort(sorter.values, sorter.rows, size, sorter.stack)
    return size


@in_place_step
def _admissible(
    rows: Rows, sorter: Sorter, size: int, weight: float, needed: float
) -> tuple[int, int]:
    """How many cuts leave enough on both sides, and the position that the final one follows."""
    n_cuts, final, lower = 0, NONE, 0.0
    for at in range(size - 1):
        lower += rows.weights[sorter.rows[at]]
        if single(weight - lower) < needed:
            break
        if lower >= needed - _SHORTFALL and sorter.values[at] < sorter.values[at + 1]:
            n_cuts, final = n_cuts + 1, at
    return n_cuts, final


@in_place_step
def _best_cut(
    rows: Rows, search: Search, known: Known, size: int, needed: float, final: int
) -> tuple[int, float, float]:
    """The position that the best cut follows, the information left, and the lower side's weight.

    Entropy is concave, so an inner cut between rows of one class cannot win and is passed over.
    """
    values, ordered = search.sorter.values, search.sorter.rows
    best, least, best_lower, lower, before = NONE, math.inf, 0.0, 0.0, NONE
    for at in range(final + 1):
        label, weight = rows.y[ordered[at]], rows.weights[ordered[at]]
        search.below[label] += weight
        search.above[label] -= weight
        lower += weight
        before = label if before in (NONE, label) else _MIXED
        if values[at] == values[at + 1]:
            continue
        after = at + 1
        while after < size and values[after] == values[at + 1] and rows.y[ordered[after]] == before:
            after += 1
        is_boundary = after < size and values[after] == values[at + 1]
        before = NONE
        if lower >= needed - _SHORTFALL and (is_boundary or best == NONE or at == final):
            to_beat = known.information - least - _ROUNDING * known.total
            if _most_saved(search.below, search.above, lower / known.total) < to_beat:
                continue
            remaining = information(search.below) + information(search.above)
            if remaining < least:
                best, least, best_lower = at, remaining, lower
    return best, least, best_lower


@in_place_step
def _most_saved(below: FloatArray, above: FloatArray, lower_share: float) -> float:
    """A close upper bound on the information that a cut saves, which spares most logarithms.

    The saving is the sum of O log(O / E) over the observed and expected class totals of both sides,
    and log r is at most (r - 1)(r + 5) / (4r + 2).
    """
    if lower_share > 1 - _ROUNDING:
        return math.inf
    nats = 0.0
    for k in range(below.size):
        low, high = below[k], above[k]
        if low + high > 0:
            even_low, even_high = (low + high) * lower_share, (low + high) * (1 - lower_share)
            nats += (low - even_low) * (
                low * (low + 5 * even_low) / (even_low * (4 * low + 2 * even_low))
                - high * (high + 5 * even_high) / (even_high * (4 * high + 2 * even_high))
            )
    return nats * (1 / LN_2)
