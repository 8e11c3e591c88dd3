"""ranger's forests. Their nodes are breadth first, as ours are."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import listing
from pyensemble.data.design import Column
from pyensemble.learners.forest import RangerClassifier, RangerRegressor
from pyensemble.learners.forest.trees import Trees, leaf_sums
from r_compat.importing.inputs import Input
from r_compat.importing.methods.record import Bare, Called, Evidence, Importer, Kept, Setting
from r_compat.importing.parts import class_positions
from r_compat.importing.refusals import refuse, require_sound, require_within
from r_compat.rds.values import RValue, integers

_PROBABILITY = "Probability estimation"
_TREE_TYPES = ("Regression", "Classification", _PROBABILITY)
# A subset of levels is stored as the bits of a double.
_MOST_LEVELS = 53
_TREES_CHECKED = 20


def _ranger(fit: RValue, setting: Setting) -> Any:
    forest, kind = fit["forest"], fit["treetype"].scalar()
    setting.require_width(len(forest["independent.variable.names"]))
    require_sound((kind != "Regression") == bool(setting.classes), "type of trees")
    model = setting.learner(
        RangerRegressor,
        RangerClassifier,
        num_trees=len(forest["split.values"]),
        importance=fit["importance.mode"].scalar("none"),
        **{"probability": kind == _PROBABILITY} if setting.classes else {},
    )
    model.num_trees_, model.mtry_ = model.num_trees, int(fit["mtry"].scalar())
    model.min_node_size_ = int(fit["min.node.size"].scalar())
    model.seed_ = 0  # R keeps none, and any will do: a tied vote takes the prediction's seed.
    model.level_orders_ = _level_orders(forest, setting.columns)
    model.trees_, model.leaf_shares_ = _trees(forest, setting), np.empty((0, 0))
    if setting.classes:
        model.leaf_shares_ = _number_leaves(forest, model.trees_, setting, kind == _PROBABILITY)
    importance = fit["variable.importance"].numbers()
    model.variable_importance_ = importance if len(importance) else None
    _keep_out_of_bag(fit, model, setting)
    return model


def _joined(by_tree: Any) -> FloatArray:
    return np.concatenate([part.numbers() for part in by_tree])


def _trees(forest: RValue, setting: Setting) -> Trees:
    sizes = np.array([len(values) for values in forest["split.values"]])
    starts, value = np.append(0, sizes.cumsum()), _joined(forest["split.values"])
    left, right = (integers(_joined(t[side] for t in forest["child.nodeIDs"])) for side in (0, 1))
    column = integers(_joined(forest["split.varIDs"]))
    require_sound(sizes.all() and len(left) == len(right) == len(column) == len(value), "trees")
    if (outcome := forest["dependent.varID"].scalar()) is not None:  # Before ranger 0.11.5.
        column = column - (column > outcome)
    is_split, own = left != 0, np.arange(len(left)) - np.repeat(starts[:-1], sizes)
    require_sound(right == np.where(is_split, left + 1, 0), "trees")
    require_within(
        left[is_split], np.repeat(sizes - 1, sizes)[is_split], "trees", own[is_split] + 1
    )
    column = np.where(is_split, column, 0)
    require_within(column, len(setting.columns), "trees")
    n_levels = _partitioned_levels(forest, setting.columns)
    by_subset = is_split & (n_levels[column] > 0)
    require_within(value[by_subset], 2.0**_MOST_LEVELS, "subsets of levels")
    # ranger's bits send levels to the right, and it counts levels from 1.
    value[by_subset] = ~integers(value[by_subset]) & (2 ** n_levels[column[by_subset]] - 1)
    is_factor = np.array([bool(c.levels) and not c.is_logical for c in setting.columns])
    value -= is_split & ~by_subset & is_factor[column]
    return Trees(left.astype(np.uint32), column.astype(np.uint32), value, starts, n_levels)


def _partitioned_levels(forest: RValue, columns: tuple[Column, ...]) -> IntArray:
    is_ordered = forest["is.ordered"].numbers() != 0
    if (outcome := forest["dependent.varID"].scalar()) is not None:  # Before ranger 0.11.5.
        is_ordered = np.delete(is_ordered, int(outcome))
    if is_ordered.all():
        return np.zeros(len(columns), np.int64)
    counts = np.array([len(column.levels or ()) for column in columns])
    require_within(counts[~is_ordered], _MOST_LEVELS + 1, "subsets of levels", 1)
    return np.where(is_ordered, 0, counts)


def _level_orders(forest: RValue, columns: tuple[Column, ...]) -> dict[int, FloatArray]:
    """The forest's own codes of each factor's levels. Those that it lacks come after its own."""
    orders, recorded = {}, forest["covariate.levels"]
    require_sound(len(recorded) in (0, len(columns)), "levels")
    for j, own in enumerate(recorded):
        levels = [str(level) for level in columns[j].levels or ()]
        if own and not columns[j].is_logical and levels != own.texts():
            require_sound(levels, "levels")
            known = list(dict.fromkeys([*own.texts(), *levels]))
            require_sound(len(own) <= len(levels) == len(known), "levels")
            orders[j] = class_positions(levels, known)
    return orders


def _forest_classes(forest: RValue, codes: FloatArray, setting: Setting) -> IntArray:
    """ranger's codes of classes as positions among ours."""
    places = integers(class_positions(forest["levels"].texts(), setting.classes or ()))
    require_sound(places >= 0, "classes")
    require_within(codes, len(places) + 1, "classes", 1)
    return np.asarray(places[integers(codes) - 1])


def _number_leaves(forest: RValue, trees: Trees, setting: Setting, by_shares: bool) -> FloatArray:
    """Make each leaf's value a row of the table that this returns."""
    is_leaf, n_classes = trees.child == 0, len(setting.classes or ())
    if not by_shares:
        trees.value[is_leaf] = _forest_classes(forest, trees.value[is_leaf], setting)
        return np.eye(n_classes)
    nodes = [node for tree in forest["terminal.class.counts"] for node in tree]
    require_sound(len(nodes) == len(is_leaf), "leaves")
    order = _forest_classes(forest, forest["class.values"].numbers(), setting)
    shares = np.zeros((np.count_nonzero(is_leaf), n_classes))
    shares[:, order] = np.vstack([nodes[k].data for k in np.flatnonzero(is_leaf)])
    trees.value[is_leaf] = np.arange(len(shares))
    return shares


def _keep_out_of_bag(fit: RValue, model: Any, setting: Setting) -> None:
    made, classes = fit["predictions"], setting.classes
    model.oob_error_ = float(fit["prediction.error"].scalar(np.nan))
    if not classes:
        model.oob_prediction_ = made.numbers()
        model.oob_r_squared_ = float(fit["r.squared"].scalar(np.nan))
    elif made.inherits("factor"):
        model.oob_prediction_ = integers(class_positions(made.texts(), classes))
        model.oob_votes_ = None
    elif made.shape[1:] == (len(classes),):
        model.oob_votes_ = shares = made.numbers()
        model.oob_prediction_ = np.where(np.isnan(shares[:, 0]), -1, shares.argmax(axis=1))


def _blockers(fit: RValue) -> Iterator[str]:
    forest, kind = fit["forest"], fit["treetype"].scalar()
    if kind not in _TREE_TYPES:
        yield f"its trees are of the type {kind}"
    elif not forest:
        yield "it was fitted with write.forest = FALSE"
    elif kind != "Regression" and not forest["levels"]:
        yield "its classes are not a factor"


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if np.isnan(x).any():  # ranger has a way with missing values, which we have not.
        return
    x = x.copy()
    for j, codes in learner.level_orders_.items():
        x[:, j] = codes[integers(x[:, j])]
    trees, counts = learner.trees_, fit["inbag.counts"]
    if counts and fit["predictions"].kind == "double" and len(fit["predictions"]):
        left_out = np.array([bag.numbers() == 0 for bag in counts])
        totals = np.zeros((len(x), max(learner.leaf_shares_.shape[1], 1)))
        for t, rows in enumerate(left_out):
            values = trees.value[trees.starts[t] + _leaves_reached(trees, t, x[rows])]
            is_table = len(learner.leaf_shares_)
            totals[rows] += learner.leaf_shares_[integers(values)] if is_table else values[:, None]
        rows, theirs = left_out.any(axis=0), fit["predictions"].numbers().reshape(len(x), -1)
        if totals.shape == theirs.shape:
            means = totals[rows] / left_out.sum(axis=0)[rows, None]
            yield Evidence("out-of-bag predictions", means, theirs[rows])
    # Every leaf was made for some of the training rows, so a misread split leaves one empty.
    # Only random subsets of levels can be without rows.
    if not (trees.n_levels.any() and fit["splitrule"].scalar() == "extratrees"):
        checked = range(min(_TREES_CHECKED, learner.num_trees_))
        reached = [len(np.unique(_leaves_reached(trees, t, x))) for t in checked]
        stored = [(np.diff(trees.starts)[t] + 1) // 2 for t in checked]
        yield Evidence("numbers of leaves that training rows reach", reached, stored, False)


def _leaves_reached(trees: Trees, t: int, x: FloatArray) -> IntArray:
    own = slice(trees.starts[t], trees.starts[t + 1])
    child, column, value = trees.child[own], trees.column[own], trees.value[own]
    value = np.where(child == 0, np.arange(len(child)), value)
    alone = Trees(child, column, value, np.array([0, len(child)]), trees.n_levels)
    return integers(leaf_sums(alone, x))


def _inputs(fit: RValue) -> dict[str, Input]:
    """ranger treats ordered factors, unordered ones and text alike once it has their levels."""
    forest = fit["forest"]
    names, levels = forest["independent.variable.names"].texts(), forest["covariate.levels"]
    return {
        name: Input("factor", levels[j].texts()) if levels[j] else Input()
        for j, name in enumerate(names)
    }


def _called(fit: RValue) -> Called:
    forest = fit["forest"]
    names = forest["independent.variable.names"].texts()
    # A version that keeps max.depth also keeps the levels of any factor.
    if not forest["covariate.levels"] and "max.depth" not in fit.names:
        refuse(
            f"its version of ranger did not record which of {listing(names)} are factors, or "
            "their levels"
        )
    return settings_of(fit)


def settings_of(fit: RValue) -> Called:
    forest = fit["forest"]
    names = forest["independent.variable.names"].texts()
    classes = tuple(forest["levels"].texts()) if forest["levels"] else None
    tune = {
        "mtry": int(fit["mtry"].scalar()),
        "splitrule": fit["splitrule"].scalar(),
        "min_node_size": int(fit["min.node.size"].scalar()),
    }
    return Called(classes, tune, names, {"type": "prob"} if classes else {})


IMPORTERS = [
    Importer(
        ("ranger",),
        _ranger,
        _blockers,
        lambda fit, setting: Kept(fit["num.samples"].scalar()),
        _evidence,
        _inputs,
        counts=("mtry", "min_node_size"),
        bare=Bare("ranger", "ranger", _called),
    )
]
