"""gbm."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.design import Column
from pyensemble.learners.boosting import GBMClassifier, GBMRegressor, layout
from r_compat.importing.inputs import Input
from r_compat.importing.methods.record import Bare, Called, Evidence, Importer, Kept, Setting
from r_compat.importing.parts import class_positions
from r_compat.importing.refusals import require_sound, require_within
from r_compat.rds.values import RValue, integers

_CLASS_LOSSES = ("bernoulli", "adaboost", "multinomial")
# tdist is not fitted here, but predicts as squared error does.
_LOSSES = (*_CLASS_LOSSES, "gaussian", "laplace", "tdist", "quantile", "poisson")
_PARAMETERS = ("n_trees", "interaction_depth", "shrinkage", "n_minobsinnode")
# The fields of one of R's trees.
_COLUMN, _SPLIT, _CHILDREN, _GAIN, _VALUE = 0, 1, (2, 3, 4), 5, 7
# Our trees count their nodes in a byte.
_MOST_SPLITS = 84


def _gbm(fit: RValue, setting: Setting) -> Any:
    loss, n_levels = _loss(fit), fit["var.type"].integers()
    setting.require_width(len(n_levels))
    arguments = {"distribution": loss, "bag_fraction": fit["bag.fraction"].scalar()}
    model = setting.learner(GBMRegressor, GBMClassifier, **arguments)
    n_outputs = len(setting.classes or ()) if loss == "multinomial" else 1
    require_sound(len(fit["trees"]) == model.n_trees * n_outputs > 0, "number of trees")
    model.distribution_, model.n_trees_ = loss, model.n_trees
    model.init_score_, model.n_levels_ = float(fit["initF"].scalar()), n_levels
    model.recodings_ = {}
    for j, (column, own) in enumerate(zip(setting.columns, _inputs(fit).values(), strict=True)):
        is_factor = bool(column.levels) and not column.is_logical
        require_sound(is_factor == bool(own.levels), f"record of the column {column.name!r}")
        require_sound(n_levels[j] in (0, len(own.levels)), "levels")
        if own.levels and tuple(own.levels) != column.levels:
            model.recodings_[j] = _recoding(column, list(own.levels))
    model.trees_, model.errors_ = _trees(fit, n_levels), _errors(fit)
    return model


def _loss(fit: RValue) -> str:
    return str(fit["distribution"]["name"].scalar())


def _errors(fit: RValue) -> dict[str, FloatArray]:
    """The deviance by iteration, from which a bare model chooses how many trees to use."""
    names = {"train": "train.error", "cv": "cv.error"}
    if fit["train.fraction"].scalar(1) < 1:
        names["test"] = "valid.error"
    return {ours: fit[theirs].numbers() for ours, theirs in names.items() if len(fit[theirs])}


def _recoding(column: Column, levels: list[str]) -> FloatArray:
    return class_positions([str(level) for level in column.levels or ()], levels)


def _trees(fit: RValue, n_levels: IntArray) -> layout.Trees:
    """R lists nodes depth first; ours follow their parent's place among the tree's splits."""

    def field(position: int) -> FloatArray:
        return np.concatenate([tree[position].numbers() for tree in fit["trees"]])

    sizes, column = np.array([len(tree[0]) for tree in fit["trees"]]), integers(field(_COLUMN))
    require_within(sizes, 3 * _MOST_SPLITS + 2, "trees", 1)
    require_within(column, len(n_levels), "trees", -1)
    tree = np.repeat(np.arange(len(sizes)), sizes)
    root = (np.cumsum(sizes) - sizes)[tree]
    is_split, split = column >= 0, field(_SPLIT)
    splits_before: IntArray = np.cumsum(is_split) - is_split
    rank: IntArray = splits_before - splits_before[root]
    children = (root + integers(np.array([field(side) for side in _CHILDREN])))[:, is_split]
    # Every node but a root is the child of one earlier node of its own tree.
    require_within(children, (root + sizes[tree])[is_split], "trees", np.flatnonzero(is_split) + 1)
    others = np.flatnonzero(root != np.arange(len(tree)))
    require_sound(np.array_equal(np.sort(children, axis=None), others), "trees")
    place = np.zeros(len(tree), np.int64)
    place[children] = 3 * rank[is_split] + 1 + np.arange(3)[:, None]
    trees = layout.Trees.unsplit(len(sizes), max(sizes.max() // 3, 1), n_levels.max())
    trees.value[tree, place] = np.where(is_split, field(_VALUE), split)
    inner = tree[is_split], place[is_split]
    trees.column[inner], trees.first_child[inner] = column[is_split], 3 * rank[is_split] + 1
    trees.threshold[inner], trees.gain[inner] = split[is_split], field(_GAIN)[is_split]
    for node in np.flatnonzero(is_split & (n_levels[column] > 0)):
        sides = fit["c.splits"][int(split[node])].numbers()
        require_sound(len(sides), "splits of factors")
        trees.level_sides[tree[node], rank[node], : len(sides)] = np.select(
            [sides < 0, sides > 0], [layout.LEFT, layout.RIGHT], layout.MISSING
        )
    return trees


def _blockers(fit: RValue) -> Iterator[str]:
    if _loss(fit) not in _LOSSES:
        yield f"it has the distribution {_loss(fit)}"
    if fit["data"]["offset"].scalar() is not None:
        yield "it has an offset"


def _inputs(fit: RValue) -> dict[str, Input]:
    described = zip(fit["var.names"].texts(), fit["var.levels"], fit["var.type"], strict=True)
    return {
        name: Input("factor" if n.scalar() else "ordered", levels.texts())
        if levels.kind == "character"
        else Input()
        for name, levels, n in described
    }


def _kept(fit: RValue, setting: Setting) -> Kept:
    n_rows, data = fit["fit"].shape[0] or None, fit["data"]
    if _loss(fit) == "multinomial" or not data:  # R reorders the rows of a multinomial fit.
        return Kept(n_rows)
    y = data["y"].numbers()
    columns = zip(setting.columns, _inputs(fit).values(), strict=True)
    is_recoded = any(tuple(own.levels) != (column.levels or ()) for column, own in columns)
    x = None if is_recoded else data["x"].numbers().reshape(len(y), -1, order="F")
    # caret codes the first class as 1.
    return Kept(n_rows, 1 - y if setting.classes else y, x)


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if fit["fit"]:
        ours, theirs = learner.staged_scores(x, [learner.n_trees_])[0], fit["fit"].numbers()
        theirs = theirs.reshape(ours.shape)
        if _loss(fit) == "multinomial":
            ours, theirs = np.sort(ours, axis=0), np.sort(theirs, axis=0)
        yield Evidence("fitted values", ours, theirs)


def _called(fit: RValue) -> Called:
    classes = tuple(fit["classes"].texts()) if _loss(fit) == "multinomial" else None
    values = {name: fit[name.replace("_", ".")].scalar() for name in _PARAMETERS}
    tune = {name: value if name == "shrinkage" else int(value) for name, value in values.items()}
    prediction = {"type": "response", "n.trees": tune["n_trees"]}
    return Called(classes, tune, fit["var.names"].texts(), prediction)


IMPORTERS = [
    Importer(
        ("gbm",),
        _gbm,
        _blockers,
        _kept,
        _evidence,
        _inputs,
        counts=("n_trees", "interaction_depth", "n_minobsinnode"),
        bare=Bare("gbm", "gbm", _called),
    )
]
