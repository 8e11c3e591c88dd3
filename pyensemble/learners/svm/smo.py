"""Sequential minimal optimisation with the working sets of Fan, Chen and Lin (2005).

The search stops well short of the optimum, so matching R means taking R's very path: ties go to
the last position, shrinking moves variables for good, and each sum keeps its order.

A variable can rise if sign * multiplier has room to grow, and fall likewise. The scans avoid
branches so that they run on vectors: a variable that cannot move is barred by an infinity, and the
largest number is found among integers that sort as the numbers do.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.native import inlined_step, runtime_int
from pyensemble.learners.in_place import in_place_kernel, in_place_step
from pyensemble.learners.svm.gram import Gram, compute_row

SCORE, MULTIPLIER, SIGN, COST, FIRST_SCORE, DIAGONAL, RISE_BAR, FALL_BAR = range(8)
ROW, NEAR_ROW, ORIGIN = range(3)
N_ACTIVE, N_STEPS, UNTIL_SHRINKING, WAS_RESTORED, IS_NEAR = range(5)

_PERIOD = 1000
_FLATTEST = 1e-12


class Variables(NamedTuple):
    """The state of one search. The active variables stand first.

    Attributes
    ----------
    numbers : the lines `SCORE` to `FALL_BAR`, with a column for each variable.
    rows : its row in the whole `Gram` and in the near one, and the position where it began.
    bound_totals : per training row, what the variables at their cost add to its score.
    progress : the cells `N_ACTIVE` to `IS_NEAR`.
    room : three lines to work in.
    """

    numbers: FloatArray
    rows: NDArray[np.uint32]
    bound_totals: FloatArray
    progress: IntArray
    room: FloatArray


def new_variables(
    gram: Gram, rows: IntArray, signs: FloatArray, scores: FloatArray, costs: FloatArray
) -> Variables:
    """Variables whose multipliers are all 0."""
    n, rises = len(rows), signs > 0
    bars = np.where(rises, 0.0, -np.inf), np.where(rises, np.inf, 0.0)
    return Variables(
        np.array([scores, np.zeros(n), signs, costs, scores, gram.diagonal[rows], *bars]),
        np.array([rows, rows, np.arange(n)], dtype=np.uint32),
        np.zeros(len(gram.diagonal)),
        np.array([n, 0, min(n, _PERIOD), 0, 0]),
        np.zeros((3, n)),
    )


@in_place_kernel
def optimise(
    variables: Variables, whole: Gram, near: Gram, tol: float, shrinking: bool, most_work: int
) -> bool:
    """Take steps until about `most_work` numbers have been read; True once the search has ended.

    While `IS_NEAR` is set, the steps read `near`, which need only cover the active variables.
    """
    numbers, progress = variables.numbers, variables.progress
    n, work = numbers.shape[1], 0
    while work < most_work:
        top, bottom = _extremes(numbers, progress[N_ACTIVE])
        is_spent = progress[N_STEPS] >= max(10_000_000, 100 * n)
        if progress[UNTIL_SHRINKING] == 0:
            progress[UNTIL_SHRINKING] = min(n, _PERIOD)
            if shrinking:
                if top - bottom <= 10 * tol and not progress[WAS_RESTORED]:
                    progress[WAS_RESTORED] = 1
                    _restore(variables, whole)
                _shrink(variables, top, bottom)
                continue
        if is_spent or not top - bottom >= tol:
            _restore(variables, whole)
            top, bottom = _extremes(numbers, n)
            if is_spent or not top - bottom >= tol:
                return True
            progress[UNTIL_SHRINKING] = 1
        gram = near if progress[IS_NEAR] else whole
        n_computed = gram.n_computed[0]
        if not _step(variables, whole, gram, top):
            return True
        progress[N_STEPS] += 1
        progress[UNTIL_SHRINKING] -= 1
        work += 64 + progress[N_ACTIVE] + (gram.n_computed[0] - n_computed) * gram.columns.size
    return False


@in_place_step
def _extremes(numbers: FloatArray, n_active: int) -> tuple[float, float]:
    """The largest score of a variable that can rise, and the smallest of one that can fall."""
    scores, rise_bars, fall_bars = numbers[SCORE], numbers[RISE_BAR], numbers[FALL_BAR]
    top, bottom = _sortable(_bits(-np.inf)), _sortable(_bits(np.inf))
    for k in range(n_active):
        top = max(top, _sortable(_bits(scores[k] + rise_bars[k])))
        bottom = min(bottom, _sortable(_bits(scores[k] + fall_bars[k])))
    return _from_bits(_sortable(top)), _from_bits(_sortable(bottom))


@inlined_step
def _step(variables: Variables, whole: Gram, gram: Gram, top: float) -> bool:
    """Move the best pair of multipliers; False if overflow has left no pair to choose."""
    numbers, n_active = variables.numbers, variables.progress[N_ACTIVE]
    rows = variables.rows[NEAR_ROW if variables.progress[IS_NEAR] else ROW]
    scores, rise_bars = numbers[SCORE], numbers[RISE_BAR]
    with_i, with_j, i = variables.room[0], variables.room[1], -1
    for k in range(n_active):
        i = max(i, k if scores[k] + rise_bars[k] == top else -1)
    _gather(gram, rows, i, n_active, with_i)
    j = _partner(numbers, n_active, i, with_i, variables.room[2])
    if j < 0:
        return False
    _gather(gram, rows, j, n_active, with_j)
    length = (top - scores[j]) / _curvature(numbers[DIAGONAL, i], numbers[DIAGONAL, j], with_i[j])
    new_i, new_j = _moved(numbers, i, j, length)
    change_i = numbers[SIGN, i] * (new_i - numbers[MULTIPLIER, i])
    change_j = numbers[SIGN, j] * (new_j - numbers[MULTIPLIER, j])
    for k in range(n_active):
        scores[k] -= with_i[k] * change_i + with_j[k] * change_j
    for k, multiplier in ((i, new_i), (j, new_j)):
        _set_multiplier(variables, whole, k, multiplier)
    return True


@inlined_step
def _slot(gram: Gram, row: int) -> int:
    """Where a row of the kernel matrix is stored, until the next one is asked for."""
    if gram.slots[row] < 0:
        compute_row(gram, runtime_int(row))
    return int(gram.slots[row])


@inlined_step
def _gather(gram: Gram, rows: NDArray[np.uint32], i: int, n_active: int, into: FloatArray) -> None:
    values = gram.store[_slot(gram, rows[i])]
    for k in range(n_active):
        into[k] = values[rows[k]]


@inlined_step
def _curvature(first: float, second: float, between: float) -> float:
    curvature = first + second - 2 * between
    return curvature if curvature > 0 else _FLATTEST


@inlined_step
def _partner(
    numbers: FloatArray, n_active: int, i: int, with_i: FloatArray, gains: FloatArray
) -> int:
    """The last of the variables that can fall and, together with i, promise the most."""
    scores, fall_bars, diagonal = numbers[SCORE], numbers[FALL_BAR], numbers[DIAGONAL]
    top, own, largest, j = scores[i], diagonal[i], 0, -1
    for k in range(n_active):
        gap = top - (scores[k] + fall_bars[k])
        gain = gap * gap / _curvature(own, diagonal[k], with_i[k])
        gains[k] = gain = gain if gap > 0 else -1.0
        largest = max(largest, _bits(gain))
    for k in range(n_active):
        j = max(j, k if _bits(gains[k]) == largest else -1)
    return j


@inlined_step
def _moved(numbers: FloatArray, i: int, j: int, length: float) -> tuple[float, float]:
    """The pair's new multipliers. One that overshoots is set exactly to its bound."""
    old_i, old_j = numbers[MULTIPLIER, i], numbers[MULTIPLIER, j]
    cost_i, cost_j = numbers[COST, i], numbers[COST, j]
    new_i, new_j = old_i + numbers[SIGN, i] * length, old_j - numbers[SIGN, j] * length
    if numbers[SIGN, i] == numbers[SIGN, j]:
        total = old_i + old_j
        if total > cost_i:
            if new_i > cost_i:
                new_i, new_j = cost_i, total - cost_i
            if new_j > cost_j:
                new_i, new_j = total - cost_j, cost_j
        elif new_j < 0:
            new_i, new_j = total, 0.0
        elif new_i < 0:
            new_i, new_j = 0.0, total
        return new_i, new_j
    lead = old_i - old_j
    if lead > 0:
        if new_j < 0:
            new_i, new_j = lead, 0.0
    elif new_i < 0:
        new_i, new_j = 0.0, -lead
    if lead > cost_i - cost_j:
        if new_i > cost_i:
            new_i, new_j = cost_i, cost_i - lead
    elif new_j > cost_j:
        new_i, new_j = cost_j + lead, cost_j
    return new_i, new_j


@inlined_step
def _set_multiplier(variables: Variables, whole: Gram, k: int, multiplier: float) -> None:
    numbers, totals = variables.numbers, variables.bound_totals
    sign, cost = numbers[SIGN, k], numbers[COST, k]
    was_full, is_full, is_empty = (
        numbers[MULTIPLIER, k] >= cost,
        multiplier >= cost,
        multiplier <= 0,
    )
    numbers[MULTIPLIER, k] = multiplier
    numbers[RISE_BAR, k] = -np.inf if (is_full if sign > 0 else is_empty) else 0.0
    numbers[FALL_BAR, k] = np.inf if (is_empty if sign > 0 else is_full) else 0.0
    if was_full != is_full:
        values = whole.store[_slot(whole, variables.rows[ROW, k])]
        weight = sign * cost if is_full else -sign * cost
        for row in range(totals.size):
            totals[row] -= weight * values[row]


@in_place_step
def _shrink(variables: Variables, top: float, bottom: float) -> None:
    """Swap each variable that is stuck at a bound with the last active one that is not."""
    numbers, rows, n_active, k = variables.numbers, variables.rows, variables.progress[N_ACTIVE], 0
    while k < n_active:
        if _is_stuck(numbers, k, top, bottom):
            n_active -= 1
            while n_active > k and _is_stuck(numbers, n_active, top, bottom):
                n_active -= 1
            for line in range(len(numbers)):
                numbers[line, k], numbers[line, n_active] = (
                    numbers[line, n_active],
                    numbers[line, k],
                )
            for line in range(len(rows)):
                rows[line, k], rows[line, n_active] = rows[line, n_active], rows[line, k]
        k += 1
    variables.progress[N_ACTIVE] = n_active


@inlined_step
def _is_stuck(numbers: FloatArray, k: int, top: float, bottom: float) -> bool:
    if numbers[RISE_BAR, k] != 0:
        return bool(numbers[SCORE, k] > top)
    return bool(numbers[FALL_BAR, k] != 0 and numbers[SCORE, k] < bottom)


@in_place_step
def _restore(variables: Variables, whole: Gram) -> None:
    """Make all variables active, bringing the scores of those that were not up to date."""
    numbers, n_active = variables.numbers, variables.progress[N_ACTIVE]
    scores, rows = numbers[SCORE][n_active:], variables.rows[ROW][n_active:]
    for k in range(scores.size):
        scores[k] = variables.bound_totals[rows[k]] + numbers[FIRST_SCORE, n_active + k]
    for free in range(n_active if scores.size else 0):
        if numbers[RISE_BAR, free] == 0 and numbers[FALL_BAR, free] == 0:
            values = whole.store[_slot(whole, variables.rows[ROW, free])]
            weight = numbers[SIGN, free] * numbers[MULTIPLIER, free]
            for k in range(scores.size):
                scores[k] -= weight * values[rows[k]]
    variables.progress[N_ACTIVE], variables.progress[IS_NEAR] = numbers.shape[1], 0


@inlined_step
def _sortable(bits: int) -> int:
    """A double's bits as an integer that sorts as the doubles do. Doing it twice undoes it."""
    return bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)


def _reinterpret(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(values[0], context.get_value_type(signature.return_type))


@intrinsic
def _bits(typing_context: Any, number: Any) -> Any:
    return numba.int64(numba.float64), _reinterpret


@intrinsic
def _from_bits(typing_context: Any, bits: Any) -> Any:
    return numba.float64(numba.int64), _reinterpret
