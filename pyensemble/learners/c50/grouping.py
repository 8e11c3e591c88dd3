"""The best test of a factor at a node: a cut of its levels, or a grouping found by merging.

A group keeps the number of its first level, so pairs are tried in R's order, which settles ties.
"""

import math
from typing import Any

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.c50.cuts import gain_of, known_part, two_way_information
from pyensemble.learners.c50.information import (
    NEGLIGIBLE,
    bits,
    clear,
    information,
    single,
    total_of,
)
from pyensemble.learners.c50.structures import NONE, UNORDERED, Groups, Known, Rows, Search
from pyensemble.learners.in_place import in_place_step

_ALIKE = 0.001


@in_place_step
def try_factor(rows: Rows, search: Search, node: Any, column: int, min_cases: float) -> None:
    """Record the factor's best test, if it has one, and each level's branch under it."""
    groups, test = search.groups, search.tests[column]
    for level in range(test.n_levels):
        clear(groups.table[level])
    clear(search.above)
    n_known = 0
    for at in range(node.first, node.last):
        row = rows.order[at]
        if not math.isnan(rows.x[column, row]):
            groups.table[int(rows.x[column, row]), rows.y[row]] += rows.weights[row]
            search.above[rows.y[row]] += rows.weights[row]
            n_known += 1
    largest = 0.0
    for level in range(test.n_levels):
        groups.weights[level] = total_of(groups.table[level])
        largest = max(largest, single(groups.weights[level]))
    known = known_part(rows, node, column, search.above, n_known)
    if test.kind != UNORDERED:
        _cut_levels(search, column, known, min_cases)
    elif largest >= min_cases:
        _group_levels(groups, test, column, known, min_cases - NEGLIGIBLE, search.below)


@in_place_step
def _cut_levels(search: Search, column: int, known: Known, min_cases: float) -> None:
    groups, test = search.groups, search.tests[column]
    clear(search.below)
    n_cuts, best, least, lower, best_lower = 0, NONE, math.inf, 0.0, 0.0
    for level in range(test.n_levels):
        if groups.weights[level] > 0 and single(min(lower, known.total - lower)) >= min_cases:
            n_cuts += 1
            remaining = information(search.below) + information(search.above)
            if remaining < least:
                best, least, best_lower = level, remaining, lower
        lower += groups.weights[level]
        for k in range(search.below.size):
            search.below[k] += groups.table[level, k]
            search.above[k] -= groups.table[level, k]
    if n_cuts:
        gain = gain_of(known, least / known.weight)
        test.gain = single(gain - bits(float(n_cuts)) / known.node_weight)
        upper = single(known.total - best_lower)
        spread = two_way_information(single(best_lower), upper, known.missing)
        test.split_information = single(spread / known.node_weight)
        for level in range(test.n_levels):
            groups.branch[column, level] = level >= best


@in_place_step
def _group_levels(
    groups: Groups, test: Any, column: int, known: Known, enough: float, spare: FloatArray
) -> None:
    n_levels, n_present, remaining = test.n_levels, 0, 0.0
    for level in range(n_levels):
        is_present = groups.weights[level] > NEGLIGIBLE
        groups.member[level] = level if is_present else NONE
        n_present += is_present
        remaining += information(groups.table[level])
    gain, n_groups, best = gain_of(known, remaining / known.weight), n_present, -math.inf
    counts = True
    while n_groups >= 2:
        if counts:
            cost = groups.costs[n_present, n_groups]
            spread = _split_information(groups, n_levels, known)
            ratio = single((gain - cost / known.node_weight) / spread)
            if ratio >= best:
                best, test.split_information = ratio, spread
                test.gain = single(gain - cost / known.weight)
                test.n_branches = _number_branches(groups, n_levels, column)
        if n_groups == n_present:
            n_groups -= _absorb_alike(groups, n_levels)
            for group in range(n_levels):
                _pair_up(groups, group, group + 1, spare)
            if n_groups < n_present:
                counts = _n_heavy(groups, n_levels, enough) >= 2
                continue
        one, other, gain = _best_pair(groups, n_levels, known, enough)
        if n_groups == 2 or one == NONE:
            return
        _merge(groups, n_levels, one, other)
        _pair_up(groups, one, n_levels, spare)
        n_groups, counts = n_groups - 1, True


@in_place_step
def _split_information(groups: Groups, n_levels: int, known: Known) -> float:
    whole = known.missing
    parts = whole * bits(whole)
    for group in range(n_levels):
        if groups.member[group] == group:
            weight = single(groups.weights[group])
            whole, parts = whole + weight, parts + weight * bits(weight)
    return single((whole * bits(whole) - parts) / known.node_weight)


@in_place_step
def _number_branches(groups: Groups, n_levels: int, column: int) -> int:
    """Keep the present grouping. Absent levels share a last branch. Returns the branches' count."""
    branch, n_groups, has_absent = groups.branch[column], 0, False
    for level in range(n_levels):
        if groups.member[level] == level:
            branch[level] = n_groups
            n_groups += 1
        elif groups.member[level] != NONE:
            branch[level] = branch[groups.member[level]]
    for level in range(n_levels):
        if groups.member[level] == NONE:
            branch[level], has_absent = n_groups, True
    return n_groups + has_absent


@in_place_step
def _absorb_alike(groups: Groups, n_levels: int) -> int:
    """Merge levels with the same class proportions; returns the number absorbed."""
    n_absorbed = 0
    for one in range(n_levels):
        for other in range(one + 1, n_levels):
            if groups.member[one] != one or groups.member[other] != other:
                continue
            gap = 0.0
            for k in range(groups.table.shape[1]):
                share = groups.table[one, k] / groups.weights[one]
                gap = max(gap, abs(share - groups.table[other, k] / groups.weights[other]))
            if gap <= _ALIKE:
                _merge(groups, n_levels, one, other)
                n_absorbed += 1
    return n_absorbed


@in_place_step
def _merge(groups: Groups, n_levels: int, one: int, other: int) -> None:
    groups.weights[one] += groups.weights[other]
    for k in range(groups.table.shape[1]):
        groups.table[one, k] += groups.table[other, k]
    for level in range(other, n_levels):
        if groups.member[level] == other:
            groups.member[level] = one


@in_place_step
def _pair_up(groups: Groups, one: int, stop: int, spare: FloatArray) -> None:
    """Bring `paired` up to date for one group and those before `stop`."""
    for other in range(stop):
        if groups.member[one] == one and groups.member[other] == other:
            for k in range(spare.size):
                spare[k] = groups.table[one, k] + (groups.table[other, k] if other != one else 0.0)
            groups.paired[one, other] = groups.paired[other, one] = information(spare)


@in_place_step
def _n_heavy(groups: Groups, n_levels: int, enough: float) -> int:
    n_heavy = 0
    for group in range(n_levels):
        n_heavy += groups.member[group] == group and groups.weights[group] >= enough
    return n_heavy


@in_place_step
def _best_pair(
    groups: Groups, n_levels: int, known: Known, enough: float
) -> tuple[int, int, float]:
    """The two groups whose merger leaves the highest gain, and that gain."""
    paired, remaining = groups.paired, 0.0
    for group in range(n_levels):
        if groups.member[group] == group:
            remaining += paired[group, group]
    spares_heavy = _n_heavy(groups, n_levels, enough) == 2
    best_one, best_other, best, to_beat = NONE, NONE, 0.0, 0.0
    for one in range(n_levels):
        if groups.member[one] != one:
            continue
        for other in range(one + 1, n_levels):
            are_heavy = min(groups.weights[one], groups.weights[other]) >= enough
            if groups.member[other] != other or (spares_heavy and are_heavy):
                continue
            added = paired[one, other] - paired[one, one] - paired[other, other]
            gain = gain_of(known, (remaining + added) / known.weight)
            if gain > to_beat:
                best_one, best_other, best, to_beat = one, other, gain, gain + NEGLIGIBLE
    return best_one, best_other, best
