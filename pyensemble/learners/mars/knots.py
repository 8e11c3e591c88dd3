"""The best knot of each predictor under one parent term.

A knot is lowered through the sorted rows while running sums keep its hinge's inner products up to
date (Friedman 1991, section 3.9), so that all knots together cost one pass. Only the update of the
hinge's own sum of squares must keep its order of arithmetic: within tied values its rounding
decides whether a row counts, and so where R puts every later knot.
"""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.in_place import in_place_kernel, in_place_step


class Sweep(NamedTuple):
    """What is searched. `columns` and `order` have a line per predictor."""

    columns: FloatArray
    order: IntArray
    parent: FloatArray
    # For each row: the responses' residuals, then the orthonormal basis without its constant.
    known: FloatArray
    end_span: int
    first: int  # How many rows count before the first knot.
    spacing: int
    least_novelty: float
    most_gain: float


class Forms(NamedTuple):
    """For each predictor searched, its linear form; the kernel raises `gains` and sets `knots`."""

    predictors: IntArray
    units: FloatArray  # What the form adds to the basis, at length 1; zeros if it is unavailable.
    pulls: FloatArray  # The inner products of that with each response's residuals.
    gains: FloatArray
    knots: FloatArray  # NaN unless a knot beats the linear form.


@in_place_kernel
def find_knots(sweep: Sweep, forms: Forms, sums: FloatArray, products: FloatArray) -> None:
    """Search every predictor in `forms`. `sums` and `products` are scratch, as wide as `known`."""
    for form in range(len(forms.predictors)):
        for j in range(len(sums)):
            sums[j] = products[j] = 0.0
        _lower_knot(sweep, forms, form, sums, products)


@in_place_step
def _lower_knot(
    sweep: Sweep, forms: Forms, form: int, sums: FloatArray, products: FloatArray
) -> None:
    """`products` holds the hinge's inner products with `known`, and `sums` their slopes."""
    x, order = sweep.columns[forms.predictors[form]], sweep.order[forms.predictors[form]]
    n, linear_gain, countdown = len(x), forms.gains[form], sweep.first
    sum_b = sum_bx = sum_bb = sum_bbx = hinge_sum = spread = unit_sum = unit_product = 0.0
    updated_at = x[order[n - 1]]
    for position in range(n - 2, sweep.end_span - 1, -1):
        row = np.uint64(order[position + 1])
        b, above, knot = sweep.parent[row], x[row], x[order[position]]
        if b != 0:
            # Rows outside the parent change no slope, so their stretches are caught up on here.
            drop, updated_at = updated_at - knot, knot
            own_drop, known = above - knot, sweep.known[row]
            for j in range(len(sums)):
                products[j] += drop * sums[j] + own_drop * b * known[j]
                sums[j] += b * known[j]
            unit_product += drop * unit_sum + own_drop * b * forms.units[form, row]
            unit_sum += b * forms.units[form, row]
            sum_b, sum_bx = sum_b + b, sum_bx + b * above
            sum_bb, sum_bbx = sum_bb + b * b, sum_bbx + b * b * above
        before, hinge_sum = hinge_sum, sum_bx - sum_b * knot
        centring = (before * before - hinge_sum * hinge_sum) / n
        spread += (above - knot) * (2 * sum_bbx - sum_bb * (knot + above)) + centring
        if b > 0 and spread > 0:
            countdown -= 1
            if countdown == 0:
                countdown = sweep.spacing
                gain = linear_gain + _hinge_gain(
                    products, unit_product, forms.pulls[form], spread, sweep.least_novelty
                )
                if forms.gains[form] < gain < sweep.most_gain:
                    forms.gains[form], forms.knots[form] = gain, knot


@in_place_step
def _hinge_gain(
    products: FloatArray, unit_product: float, pulls: FloatArray, spread: float, least: float
) -> float:
    """The fall in squared error from a hinge; 0 if the model and the linear form nearly hold it."""
    novel, gain = spread - unit_product * unit_product, 0.0
    for j in range(len(pulls), len(products)):
        novel -= products[j] * products[j]
    if novel <= least * spread:
        return 0.0
    for k in range(len(pulls)):
        pull = products[k] - unit_product * pulls[k]
        gain += pull * pull
    return gain / novel
