"""The kernel's values between training rows, computed a row at a time as the solver asks.

To match R, a dot product is summed in column order, and the solver sees it in single precision
except on the diagonal. A value depends on nothing else, so one store serves every cost, pair of
classes and fold, and its size changes no result.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.native import inlined_step
from pyensemble.learners.in_place import in_place_step


class Form(NamedTuple):
    """exp(-gamma |u - v|²) if `radial`, and otherwise (gamma u·v + offset)^degree."""

    radial: bool
    gamma: float
    degree: int
    offset: float


class Gram(NamedTuple):
    """The rows of the kernel matrix that are in store. The oldest makes way for a new one.

    Attributes
    ----------
    columns : the scaled predictors, a line for each.
    squares : each row's product with itself.
    slots, owners : for each row its line of `store`, and for each line its row; or -1.
    n_computed : in its only cell, the number of rows computed so far.
    """

    form: Form
    columns: FloatArray
    squares: FloatArray
    diagonal: FloatArray
    store: NDArray[np.float32]
    slots: IntArray
    owners: IntArray
    n_computed: IntArray
    products: FloatArray


def new_gram(form: Form, x: FloatArray, n_cells: int) -> Gram:
    """An empty store of at most `n_cells` values, or of one row."""
    n = len(x)
    n_slots = max(1, min(n, n_cells // n))
    with np.errstate(over="ignore"):
        squares = np.square(x).cumsum(axis=1)[:, -1].copy()
        base = form.gamma * squares + form.offset
        diagonal = np.ones(n) if form.radial else whole_power(base, form.degree)
    store = np.empty((n_slots, n), np.float32), np.full(n, -1), np.full(n_slots, -1)
    return Gram(form, x.T.copy(), squares, diagonal, *store, np.zeros(1, np.int64), np.zeros(n))


def whole_power(base: Any, degree: int) -> Any:
    """A number's or an array's power by repeated squaring, the lowest bit first, as in R."""
    power = base if degree & 1 else 1.0
    higher_bits = degree >> 1
    while higher_bits:
        base = base * base
        if higher_bits & 1:
            power = power * base
        higher_bits >>= 1
    return power


_whole_power = inlined_step(whole_power)


@in_place_step
def compute_row(gram: Gram, row: int) -> None:
    """Put a row into the store."""
    slot = gram.n_computed[0] % gram.owners.size
    if gram.owners[slot] >= 0:
        gram.slots[gram.owners[slot]] = -1
    gram.slots[row], gram.owners[slot] = slot, row
    gram.n_computed[0] += 1
    products, values, form = gram.products, gram.store[slot], gram.form
    for k in range(products.size):
        products[k] = 0.0
    for column in range(len(gram.columns)):
        entries = gram.columns[column]
        own = entries[row]
        for k in range(products.size):
            products[k] += own * entries[k]
    if form.radial:
        own = gram.squares[row]
        for k in range(products.size):
            values[k] = math.exp(-form.gamma * (own + gram.squares[k] - 2 * products[k]))
    else:
        for k in range(products.size):
            values[k] = _whole_power(form.gamma * products[k] + form.offset, form.degree)
