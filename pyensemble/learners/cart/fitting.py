"""From a design to a tree: what R does before and after growing."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import DataError
from pyensemble.core.sums import r_sum
from pyensemble.data.design import Design
from pyensemble.learners.cart.arithmetic import refuse_extreme_outcome
from pyensemble.learners.cart.growth import grow
from pyensemble.learners.cart.sorting import sorted_rows
from pyensemble.learners.cart.structures import NONE, Costs, Limits, Nodes, Rows, Rules
from pyensemble.learners.cart.tree import UNPRUNED, Tree

MOST_LEVELS_IN_SUBSETS = 26
# The search for a cut multiplies three sums of weights.
_LIGHTEST, _HEAVIEST = 1e-90, 1e90


def usable_rows(design: Design) -> Design:
    """The design without the rows that lack every predictor; R keeps them if they are weighted."""
    empty = np.isnan(design.x).all(axis=1)
    if empty.all():
        raise DataError("Every predictor is missing in every row, so no tree can be grown.")
    return design.take(np.flatnonzero(~empty)) if empty.any() and design.weights is None else design


def check_rows(design: Design) -> None:
    """Refuse rows on which no tree can be grown, whatever its limits."""
    _refuse_endless_search(design)
    refuse_extreme_outcome(design)
    if design.weights is None:
        return
    heaviest = float(design.weights.max())
    if heaviest == 0:
        raise DataError("Every row of the tree has weight zero; at least one must be positive.")
    if not _LIGHTEST <= heaviest <= _HEAVIEST:
        raise DataError(
            f"The largest weight is {heaviest:.3g}, but a tree needs it between {_LIGHTEST:g} and "
            f"{_HEAVIEST:g}. Divide the weights by it."
        )
    refuse_extreme_outcome(design, heaviest)


def _refuse_endless_search(design: Design) -> None:
    """With three classes or more, every subset of a factor's levels is tried."""
    if design.n_classes <= 2:
        return
    for j in np.flatnonzero(design.n_levels > MOST_LEVELS_IN_SUBSETS):
        present = np.unique(design.x[~np.isnan(design.x[:, j]), j]).size
        if present > MOST_LEVELS_IN_SUBSETS:
            raise DataError(
                f"{design.columns[j].name!r} has {present} levels. With more than two classes a "
                f"tree tries every subset of them, so the limit is {MOST_LEVELS_IN_SUBSETS}. Merge "
                "rare levels, or use a formula, which gives each level a column."
            )


def fit_tree(design: Design, limits: Limits, parms: Mapping[str, Any], lean: bool = False) -> Tree:
    """R's `rpart` with `xval=0`. `parms` may hold a checked `prior` and `loss`.

    A `lean` tree has no competitors, and only the surrogates that complete new rows can need.
    """
    design = usable_rows(design)
    check_rows(design)
    rows = sorted_design(design)
    limits = limits._replace(maxcompete=0) if lean else limits
    costs, scale = class_costs(design, rows.weights, parms)
    nodes, splits, surrogates = grown_nodes(design, rows, costs, limits, lean)
    if (ordered := _ordered_columns(design)).any():
        _cut_between_levels(splits, ordered)
        _cut_between_levels(surrogates, ordered)
    cp = _rescale_complexities(nodes, limits.cp)
    probabilities = _probabilities(nodes.class_weights * scale, design.n_classes)
    return Tree(nodes, splits, surrogates, probabilities, rows.n_levels, cp).pruned(UNPRUNED)


def sorted_design(design: Design) -> Rows:
    """The rows in the form that growing takes."""
    weights = np.ones(len(design.y)) if design.weights is None else design.weights.astype(float)
    n_levels = design.n_levels
    # Ordered levels count from 1 while growing, as in R, where that decides how NaN sorts.
    x = np.add(design.x.T, _ordered_columns(design)[:, None], order="C")
    return Rows(x, sorted_rows(x, n_levels), design.y.astype(float), weights, n_levels)


def grown_nodes(
    design: Design, rows: Rows, costs: Costs, limits: Limits, lean: bool
) -> tuple[Nodes, Rules, Rules]:
    """Nodes, splits and surrogates for `rows` of the design. Complexities are still absolute."""
    nodes, splits, surrogates = grow(rows, costs, limits, not lean)
    if (ordered := _ordered_columns(design)).any():
        for rules in (splits, surrogates):
            rules.cut[ordered[rules.column]] -= 1
    _cap_complexities(nodes)
    return nodes, splits, surrogates


def _ordered_columns(design: Design) -> BoolArray:
    return np.array([column.ordered and not column.is_logical for column in design.columns])


def class_costs(
    design: Design, weights: FloatArray, parms: Mapping[str, Any]
) -> tuple[Costs, FloatArray]:
    """The costs, and what turns a node's class weights into unnormalised probabilities.

    Without priors and losses all of these are 1 but for rounding, which decides ties.
    """
    if design.classes is None:
        return Costs(np.empty(0), np.empty(0), np.empty((0, 0))), np.empty(0)
    n = int(design.y.max()) + 1
    counts = np.array([r_sum(weights[design.y == j]) for j in range(n)])
    prior = parms["prior"][:n] if "prior" in parms else counts / r_sum(counts)
    loss = np.ascontiguousarray(parms["loss"][:n, :n]) if "loss" in parms else 1 - np.eye(n)
    share = np.bincount(design.y, weights) / weights.cumsum()[-1]
    share[share == 0] = 1
    terms = loss * prior[:, None]
    mass = terms.cumsum(axis=1)[:, -1] / ((terms.cumsum()[-1] or 1) * share)
    return Costs(mass, prior / share, loss), prior / np.maximum(1, counts)


def _probabilities(scaled: FloatArray, n_classes: int) -> FloatArray:
    probabilities = np.zeros((len(scaled), n_classes))
    with np.errstate(invalid="ignore"):
        probabilities[:, : scaled.shape[1]] = scaled / r_sum(scaled)[:, None]
    return probabilities


def _cut_between_levels(rules: Rules, ordered: Any) -> None:
    """A level that lies exactly on a cut joins the lower side, as in R's predictions."""
    on_levels = ordered[rules.column]
    rules.cut[on_levels] = np.floor(rules.cut[on_levels]) + 0.5


def _cap_complexities(nodes: Nodes) -> None:
    """Cap each at its parent's, and cut off the nodes that lie below a leaf."""
    reached = np.zeros(len(nodes.left), bool)
    level: IntArray = np.zeros(1, np.int64)
    while level.size:
        reached[level] = True
        parents = np.repeat(level[nodes.left[level] != NONE], 2)
        level = nodes.left[parents] + np.arange(parents.size) % 2
        nodes.complexity[level] = np.minimum(nodes.complexity[level], nodes.complexity[parents])
    nodes.left[~reached] = NONE


def _rescale_complexities(nodes: Nodes, cp: float) -> float:
    """Divide each by the root's risk; returns `cp` after the same trip."""
    if nodes.risk[0] == 0:
        nodes.complexity[0] = cp
        return cp
    nodes.complexity[:] *= 1 / nodes.risk[0]
    return float(cp * nodes.risk[0] * (1 / nodes.risk[0]))
