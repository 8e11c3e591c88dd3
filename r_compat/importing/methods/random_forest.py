"""randomForest."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.forest import RandomForestClassifier, RandomForestRegressor
from pyensemble.learners.forest.trees import Trees, leaf_sums
from r_compat.importing.inputs import Input
from r_compat.importing.methods.record import Bare, Called, Evidence, Importer, Kept, Setting
from r_compat.importing.parts import dimnames, outcome_numbers
from r_compat.importing.refusals import refuse, require_sound, require_within
from r_compat.rds.values import RValue, integers

_LEAF = -1
_MOST_CHECKED_ROWS = 2000


def _random_forest(fit: RValue, setting: Setting) -> Any:
    setting.require_width(len(fit["forest"]["ncat"]))
    for column, own in zip(setting.columns, _inputs(fit).values(), strict=True):
        if not column.is_logical and tuple(own.levels) != (column.levels or ()):
            refuse(
                f"R's forest numbers the values of its text column {column.name!r} afresh for "
                "each table that it predicts; make that a factor"
            )
    errors = fit["importanceSD"]
    arguments = {"ntree": len(fit["forest"]["ndbigtree"]), "importance": bool(errors)}
    model = setting.learner(RandomForestRegressor, RandomForestClassifier, **arguments)
    model.trees_, model.ntree_ = _trees(fit["forest"], setting), model.ntree
    model.mtry_ = int(fit["mtry"].scalar())
    importance = fit["importance"].numbers().reshape(len(setting.columns), -1)
    model.impurity_importance_ = importance[:, -1].copy()
    model.permutation_importance_ = model.permutation_importance_se_ = None
    if errors:
        model.permutation_importance_ = importance[:, :-1].copy()
        model.permutation_importance_se_ = errors.numbers().reshape(len(importance), -1)
    if setting.classes:
        model.cutoff_ = fit["forest"]["cutoff"].numbers()
        require_sound(len(model.cutoff_) == len(setting.classes), "cutoff")
    _copy_out_of_bag(fit, model, bool(setting.classes))
    return model


def _trees(forest: RValue, setting: Setting) -> Trees:
    sizes, n_trees = forest["ndbigtree"].integers(), len(forest["ndbigtree"])
    status = forest["nodestatus"].numbers().reshape(-1, n_trees).T
    require_within(sizes, status.shape[1] + 1, "trees", 1)
    used = np.arange(status.shape[1]) < sizes[:, None]

    def by_node(values: FloatArray) -> FloatArray:
        return np.asarray(values.reshape(-1, n_trees).T[used])

    pairs = forest["treemap"].numbers() if setting.classes else None
    left = by_node(forest["leftDaughter"].numbers() if pairs is None else pairs[:, 0]) - 1
    column, value = by_node(forest["bestvar"].numbers()) - 1, by_node(forest["nodepred"].numbers())
    (tree, node), is_leaf = np.nonzero(used), status[used] == _LEAF
    # Children come after their parent, and the right one after the left.
    require_within(left[~is_leaf], sizes[tree[~is_leaf]] - 1, "trees", node[~is_leaf] + 1)
    require_within(column[~is_leaf], len(setting.columns), "trees")
    if setting.classes:
        require_within(value[is_leaf] - 1, len(setting.classes), "trees' classes")
    positions, n_levels = np.where(is_leaf, 0, column).astype(np.uint32), forest["ncat"].integers()
    # R counts ordered levels, and classes, from 1.
    split = by_node(forest["xbestsplit"].numbers())
    split -= np.array([c.ordered for c in setting.columns])[positions]
    return Trees(
        child=np.where(is_leaf, 0, left).astype(np.uint32),
        column=positions,
        value=np.where(is_leaf, value - bool(setting.classes), split),
        starts=np.append(0, np.cumsum(sizes)),
        n_levels=np.where(n_levels > 1, n_levels, 0),
    )


def _copy_out_of_bag(fit: RValue, model: Any, is_class: bool) -> None:
    """Forests that were joined by `combine` have no errors."""
    model.oob_times_, predicted = fit["oob.times"].integers(), fit["predicted"].numbers()
    errors = fit["err.rate" if is_class else "mse"].numbers()
    model.oob_error_ = float(np.ravel(errors[-1])[0]) if len(errors) else np.nan
    model.oob_errors_ = errors.reshape(len(errors), -1) if len(errors) else None
    if is_class:
        votes = fit["votes"].numbers()
        model.oob_prediction_ = integers(predicted - 1)
        model.oob_votes_ = votes / votes.sum(axis=-1, keepdims=True)
        model.oob_counts_ = fit["confusion"].integers()[:, :-1] if fit["confusion"] else None
    else:
        model.oob_prediction_ = predicted
        model.oob_r_squared_ = fit["rsq"][len(errors) - 1].scalar()


def _blockers(fit: RValue) -> Iterator[str]:
    if fit["type"].scalar() == "unsupervised":
        yield "it was fitted without an outcome"
    elif not fit["forest"]:
        yield "it was fitted with keep.forest = FALSE"
    if fit["coefs"]:
        yield "it was fitted with corr.bias = TRUE"


def _inputs(fit: RValue) -> dict[str, Input]:
    forest, inputs = fit["forest"], {}
    for j, name in enumerate(dimnames(fit["importance"], 0) or forest["ncat"].names):
        levels, is_unordered = forest["xlevels"][j], forest["ncat"][j].scalar(1) > 1
        kind = "factor" if is_unordered else "ordered"
        has_levels = levels.kind == "character"
        require_sound(has_levels or not is_unordered, "levels")
        inputs[name] = Input(kind, levels.texts()) if has_levels else Input()
    return inputs


def _kept(fit: RValue, setting: Setting) -> Kept:
    # A regression forest keeps its outcome only to within rounding.
    y = outcome_numbers(fit["y"], setting.classes) if setting.classes else None
    return Kept(len(fit["y"]) or None, y)


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    """R keeps each row's prediction by the trees that lacked it, but not which trees those were.

    So it is compared with the nearest value that so many of our trees can give.
    """
    if learner.oob_errors_ is None or len(learner.oob_times_) != len(x):
        return
    rows = np.flatnonzero(learner.oob_times_ > 0)[:_MOST_CHECKED_ROWS]
    times, trees = learner.oob_times_[rows], learner.trees_
    if hasattr(learner, "classes_"):
        theirs = learner.oob_votes_[rows] * times[:, None]
        ours = np.minimum(theirs, learner.votes(x[rows]))
    else:
        singles = (trees._replace(starts=trees.starts[k : k + 2]) for k in range(learner.ntree_))
        ranked = np.sort([leaf_sums(single, x[rows]) for single in singles], axis=0)
        last = times - 1, np.arange(len(rows))
        low, high = (order.cumsum(axis=0)[last] / times for order in (ranked, ranked[::-1]))
        theirs = learner.oob_prediction_[rows]
        ours = theirs.clip(low, high)
    yield Evidence("out-of-bag predictions, as bounded by the trees", ours, theirs, False)


def _called(fit: RValue) -> Called:
    classes = tuple(fit["classes"].texts()) or None
    prediction = {"type": "prob" if classes else "response"}
    return Called(classes, {"mtry": int(fit["mtry"].scalar())}, list(_inputs(fit)), prediction)


IMPORTERS = [
    Importer(
        ("rf", "parRF"),
        _random_forest,
        _blockers,
        _kept,
        _evidence,
        _inputs,
        counts=("mtry",),
        bare=Bare("randomForest", "randomForest", _called),
    )
]
