"""Hill climbing to the subset of rules with the shortest description, one rule at a time.

Each rule's `change` is what adding or removing it would do to the misclassified weight. A move
alters that only through the rows that the moved rule covers. Lengths are compared in whole
hundredths of a bit, as in R, so ties are common and their order matters.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.learners.c50.information import LN_2
from pyensemble.learners.c50.simplifying import THEORY_SHARE
from pyensemble.learners.c50.structures import NONE, SingleArray
from pyensemble.learners.in_place import in_place_kernel, in_place_step


class Lists(NamedTuple):
    """List i is `items[start[i]:start[i + 1]]`."""

    start: IntArray
    items: IntArray


class Ballot(NamedTuple):
    """The candidates, the rows, and the state of the climb: `sums` has votes by row and class."""

    label: IntArray
    vote: IntArray
    length: FloatArray
    rows_of: Lists
    rules_of: Lists
    y: IntArray
    weights: SingleArray
    is_in: BoolArray
    sums: IntArray
    change: FloatArray


@in_place_kernel
def climb(ballot: Ballot, wrong_bits: float, right_bits: float) -> None:
    """Improve `is_in`. A unit of weight costs `wrong_bits` if misclassified, else `right_bits`."""
    errors, length, n_rules = 0.0, 0.0, 0
    for rule in range(ballot.is_in.size):
        if ballot.is_in[rule]:
            length, n_rules = length + ballot.length[rule], n_rules + 1
            for at in range(ballot.rows_of.start[rule], ballot.rows_of.start[rule + 1]):
                ballot.sums[ballot.rows_of.items[at], ballot.label[rule]] += ballot.vote[rule]
    for row in range(ballot.y.size):
        errors += _account_for(ballot, row, 1.0)
    prices = (wrong_bits, right_bits, float(ballot.y.size))
    move: Any = np.int64(NONE)  # A literal would have numba compile the step twice.
    while True:
        move = _best_move(ballot, n_rules, length, errors, prices, move)
        if move == NONE:
            return
        sign = -1 if ballot.is_in[move] else 1
        length, n_rules = length + sign * ballot.length[move], n_rules + sign
        rows = ballot.rows_of.items[ballot.rows_of.start[move] : ballot.rows_of.start[move + 1]]
        for row in rows:
            errors += _account_for(ballot, row, -1.0)
        ballot.is_in[move] = sign > 0
        for row in rows:
            ballot.sums[row, ballot.label[move]] += sign * ballot.vote[move]
            errors += _account_for(ballot, row, 1.0)


@in_place_step
def _best_move(
    ballot: Ballot,
    n_rules: int,
    length: float,
    errors: float,
    prices: tuple[float, float, float],
    previous: int,
) -> int:
    best, least = NONE, _description(n_rules, length, errors, prices)
    for rule in range(ballot.is_in.size):
        is_in = ballot.is_in[rule]
        if rule == previous or (not is_in and errors < 0.001):
            continue
        sign = -1 if is_in else 1
        moved = length + sign * ballot.length[rule]
        score = _description(n_rules + sign, moved, errors + ballot.change[rule], prices)
        if score < least or (score == least and is_in):
            best, least = rule, score
    return best


@in_place_step
def _description(
    n_rules: int, length: float, errors: float, prices: tuple[float, float, float]
) -> float:
    wrong_bits, right_bits, n_rows = prices
    theory = THEORY_SHARE * max(0.0, length - math.lgamma(n_rules + 1.0) / LN_2)
    return float(np.rint(100 * (theory + errors * wrong_bits + (n_rows - errors) * right_bits)))


@in_place_step
def _account_for(ballot: Ballot, row: int, sign: float) -> float:
    """Add or take away a row's part in `change`; returns its signed part in the errors."""
    sums, truth, weight = ballot.sums[row], ballot.y[row], sign * ballot.weights[row]
    first, first_sum, second, second_sum = NONE, 0, NONE, 0
    for k in range(sums.size):
        if sums[k] > first_sum:
            first, first_sum, second, second_sum = k, sums[k], first, first_sum
        elif sums[k] > second_sum:
            second, second_sum = k, sums[k]
    for at in range(ballot.rules_of.start[row], ballot.rules_of.start[row + 1]):
        rule = ballot.rules_of.items[at]
        label = ballot.label[rule]
        moved = sums[label] + (-ballot.vote[rule] if ballot.is_in[rule] else ballot.vote[rule])
        rival, rival_sum = (second, second_sum) if label == first else (first, first_sum)
        winner = label if moved > rival_sum or (moved == rival_sum and label < rival) else rival
        ballot.change[rule] += weight * (int(winner != truth) - int(first != truth))
    return float(weight * (first != truth))
