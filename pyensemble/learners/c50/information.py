"""Information in bits, rounded as C5.0 rounds it.

Totals pass through single precision before their logarithm is taken. That makes a result
independent of the order in which rows were added, and decides which near-ties are ties.
"""

import math

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.in_place import in_place_step

LN_2 = math.log(2.0)
NEGLIGIBLE = 1e-4


@in_place_step
def single(value: float) -> float:
    """`value` rounded to single precision."""
    return np.float64(np.float32(value))


@in_place_step
def bits(value: float) -> float:
    return math.log(value) / LN_2 if value > 0 else 0.0


@in_place_step
def information(totals: FloatArray) -> float:
    """The entropy of the totals, times their sum."""
    whole = parts = 0.0
    for k in range(totals.size):
        total = single(totals[k])
        whole += total
        parts += total * bits(total)
    return whole * bits(whole) - parts


@in_place_step
def total_of(totals: FloatArray) -> float:
    whole = 0.0
    for k in range(totals.size):
        whole += totals[k]
    return whole


@in_place_step
def clear(totals: FloatArray) -> None:
    for k in range(totals.size):
        totals[k] = 0.0


@in_place_step
def heaviest(totals: FloatArray) -> int:
    """The position of the first largest total."""
    best = 0
    for k in range(1, totals.size):
        if totals[k] > totals[best]:
            best = k
    return best
