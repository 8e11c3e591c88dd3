"""Ruling out a candidate of a large node from a histogram, without ordering the members.

A node tries many columns, and most cannot beat the best so far. A column that never takes the lead
draws no random number, so skipping it changes nothing. One pass counts the members into bins, which
says what lies left of each bin but not the order within it. The column is skipped if no such order
could give the gain that is needed.

With weights L and R on the sides of a cut, call a class's *lean* its weight on the left less its
share of L. The cut gains g in Gini score only if the squared leans add up to g·L·R/(L + R). Each
class is allotted a part of that sum. Its excess over that part is convex in the left weights of the
class and of the others, so among the cuts within a bin it is greatest at one of four corners:
none of the bin's members on the left, only the others, only the class's, or all.

Example. A node has ten members of class A and ten of B, and a column's four bins hold 3 + 2, 2 + 3,
3 + 2 and 2 + 3 of them. A's share is a half, and it is allotted half of the sum, so its excess is
lean² − g·L·R/40. The first bin's corners are:

    A left   B left   lean   L·R   excess, g = 4   excess, g = 1
       0        0      0       0        0               0
       0        2     −1      36       −2.6             0.1
       3        0      1.5    51       −2.85            0.975
       3        2      0.5    75       −7.25           −1.625

If an earlier column gained 4, no corner of this bin or of the others is positive, and the column is
skipped. If it gained only 1, the three A's might come first and beat it, so the column is ordered
and scanned in R's arithmetic. The screen never chooses a cut; it only saves looking for one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.forest.native import Positions, inlined_step, positions

Grades = NDArray[np.uint8]

_GRADES = 256
_EDGES = _GRADES + 1
_MEMBERS_PER_BIN = 4
# Measured: beyond two classes the bound is looser and dearer, so it pays in larger nodes only.
_MEMBERS_PER_FURTHER_CLASS = 128


class Screen(NamedTuple):
    """What `may_gain` needs, and room to work in.

    Attributes
    ----------
    grades : ranks by column and row, cut down to a byte so that a column stays in the cache.
    cells : each member's position in `by_class`.
    by_class, overall : the weight below each edge between bins, class after class and in all.
    excess : for each bin, a bound on the sum of the classes' excesses.
    """

    grades: Grades
    cells: Positions
    by_class: FloatArray
    overall: FloatArray
    excess: FloatArray


def graded(ranks: Positions) -> Grades:
    """`Screen.grades`, from ranks by row and column."""
    grades = np.empty(ranks.T.shape, np.uint8)
    np.multiply(ranks.T, _GRADES / len(ranks), out=grades, casting="unsafe")
    return grades


def new_screen(grades: Grades, n_classes: int) -> Screen:
    room = np.zeros(n_classes * _EDGES), np.zeros(_EDGES), np.zeros(_EDGES)
    return Screen(grades, positions(grades.shape[1]), *room)


@inlined_step
def may_gain(
    screen: Screen,
    column: int,
    members: Positions,
    labels: Positions,
    weights: FloatArray,
    totals: FloatArray,
    needed: float,
    tolerance: float,
) -> bool:
    """Whether, for a positive gain `needed`, the excess may reach `tolerance` at some cut."""
    if members.size < _MEMBERS_PER_FURTHER_CLASS * (totals.size - 2):
        return True
    grades, cells, by_class, overall, excess = screen
    n_bins = min(members.size // _MEMBERS_PER_BIN + 1, _GRADES)
    n_edges = n_bins + 1
    for cell in range(totals.size * n_edges):
        by_class[cell] = 0.0
    for edge in range(n_edges):
        overall[edge] = excess[edge] = 0.0
    # Apart, the lookups overlap, the arithmetic is vectorised, and no addition waits for either.
    for i in range(members.size):
        cells[i] = grades[np.uint64(column), members[i]]
    for i in range(members.size):
        cells[i] = labels[i] * n_edges + cells[i] * n_bins // _GRADES + 1
    for i in range(members.size):
        by_class[cells[i]] += weights[i]
    weight = impurity = 0.0
    for k in range(totals.size):
        below, own = 0.0, by_class[k * n_edges :]
        for edge in range(n_edges):
            below += own[edge]
            own[edge] = below
            overall[edge] += below
        impurity += 2 * weight * totals[k]
        weight += totals[k]
    # Each of two classes has the same excess as the other.
    for k in range(1 if totals.size == 2 else totals.size):
        share, own = totals[k] / weight, by_class[k * n_edges :]
        part = needed * share * (weight - totals[k]) / impurity
        for at in range(n_bins):
            low, high, start, end = own[at], own[at + 1], overall[at], overall[at + 1]
            excess[at] += _larger(
                _larger(
                    _excess(low, start, share, part, weight),
                    _excess(low, end - (high - low), share, part, weight),
                ),
                _larger(
                    _excess(high, start + (high - low), share, part, weight),
                    _excess(high, end, share, part, weight),
                ),
            )
    n_open = 0
    for at in range(n_bins):
        n_open += not excess[at] < tolerance
    return n_open > 0


@inlined_step
def _larger(one: float, other: float) -> float:
    return one if one > other else other


@inlined_step
def _excess(own: float, left: float, share: float, part: float, weight: float) -> float:
    lean = own - share * left
    return lean * lean - part * left * (weight - left)
