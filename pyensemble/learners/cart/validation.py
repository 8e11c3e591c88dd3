"""rpart's cross-validation of the cp table.

Each row of the table is tried at the geometric mean of its complexity and the one before. The
folds' trees keep the whole sample's priors and order of tied values, and are grown and pruned at
absolute thresholds, scaled by the fold's share of the weight. An ordered level that lies on a cut
goes to the upper side here, as any number does, though predictions send it to the lower.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pyensemble.core.arguments import whole_number
from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.learners.cart.fitting import class_costs, grown_nodes, sorted_design
from pyensemble.learners.cart.growth import grow
from pyensemble.learners.cart.replay import visits
from pyensemble.learners.cart.structures import LEFT, NONE, Costs, Limits, Rows
from pyensemble.learners.cart.tree import Tree
from pyensemble.rng import RandomStream


def xval_folds(xval: Any, n_rows: int, rng: RandomStream) -> IntArray | None:
    """Each row's fold, drawn if `xval` is a number of folds; None if there are none."""
    if np.ndim(xval) == 0:
        count = whole_number("xval", xval, 0)
        folds = rng.positions(n_rows) % count if count else None
        return folds if count > 1 else None
    labels, folds = np.unique(np.asarray(xval), return_inverse=True)
    if np.shape(xval) != (n_rows,) or len(labels) < 2:
        raise ArgumentError(
            f"xval must be a number of folds, or name a fold for each of the tree's {n_rows} rows."
        )
    return folds


def validated_errors(
    tree: Tree, design: Design, limits: Limits, parms: Mapping[str, Any], folds: IntArray
) -> FloatArray:
    """R's `xerror` and `xstd`, a row for each of the cp table's. Both are 0 without a split."""
    cp, root_risk = tree.cp_table()[0], tree.nodes.risk[0]
    if len(cp) == 1:
        return np.zeros((1, 2))
    rows = sorted_design(design)
    costs, total = class_costs(design, rows.weights, parms)[0], rows.weights.sum()
    absolute = np.maximum(cp, 0) * root_risk
    tried = np.append(10 * absolute[0], np.sqrt(absolute[1:] * absolute[:-1]))
    sums = np.zeros((2, len(cp)))
    for fold in np.unique(folds):
        held = folds == fold
        share = rows.weights[~held].sum() / total
        fold_tree = _fold_tree(design, _among(rows, ~held), costs, limits, root_risk * share)
        fold_tree = _with_majorities(fold_tree, design, held)
        x, y, weights = design.x[held], design.y[held], rows.weights[held]
        for k, threshold in enumerate(tried * share):
            errors = _errors(y, fold_tree.nodes.value[fold_tree.destinations(x, threshold)], costs)
            sums[:, k] += errors @ weights, errors**2 @ weights
    spread = np.sqrt(np.maximum(sums[1] - sums[0] ** 2 / total, 0))
    relative: FloatArray = np.column_stack([sums[0], spread]) / root_risk
    return relative


def _among(rows: Rows, kept: BoolArray) -> Rows:
    """The kept rows, each column in the order that it had among all."""
    missing = rows.order < 0
    positions = np.where(missing, ~rows.order, rows.order)
    renumbered = (kept.cumsum() - 1).astype(np.int32)[positions]
    order = np.where(missing, ~renumbered, renumbered)[kept[positions]].reshape(len(rows.x), -1)
    x = np.ascontiguousarray(rows.x[:, kept])
    return Rows(x, order, rows.y[kept], rows.weights[kept], rows.n_levels)


def _fold_tree(design: Design, rows: Rows, costs: Costs, limits: Limits, scale: float) -> Tree:
    """The tree whose splits each save `limits.cp * scale`, with absolute complexities."""
    own_risk = grow(rows, costs, limits._replace(maxdepth=0), False)[0].risk[0]
    cp = limits.cp * scale / own_risk if own_risk else 0.0
    is_complete = not np.isnan(design.x).any()
    limits = limits._replace(cp=cp, maxcompete=0)
    return Tree(
        *grown_nodes(design, rows, costs, limits, is_complete), np.empty(0), rows.n_levels, cp
    )


def _with_majorities(tree: Tree, design: Design, held: BoolArray) -> Tree:
    """The tree with sizes that steer a held-out row that no rule can place.

    In predicting, such a row joins the larger child. Here R sends it where the split itself sent
    more weight, and on a tie to the right. Finding that side is slow, and seldom needed.
    """

    def steered(goes_left: BoolArray) -> Tree:
        sizes = np.zeros_like(tree.nodes.size)
        inner = tree.nodes.left != NONE
        sizes[tree.nodes.left[inner] + ~goes_left[inner]] = 1
        return replace(tree, nodes=tree.nodes._replace(size=sizes))

    goes_left, x = np.zeros(len(tree.nodes.left), bool), design.x[held]
    if np.array_equal(steered(goes_left).destinations(x), steered(~goes_left).destinations(x)):
        return tree
    for visit in visits(tree, design.take(np.flatnonzero(~held))):
        goes_left[visit.node] = visit.heavier == LEFT
    return steered(goes_left)


def _errors(y: Any, predicted: FloatArray, costs: Costs) -> FloatArray:
    errors: FloatArray
    if costs.mass.size:
        # Here alone R reads the loss matrix with the predicted class as its row.
        errors = costs.loss[predicted.astype(np.int64), y] * costs.prior[y]
    else:
        errors = (y - predicted) ** 2
    return errors
