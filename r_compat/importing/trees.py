"""R's rpart, gbm and randomForest trees in our own layouts."""

from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.design import Column
from pyensemble.learners.boosting import GBMClassifier, GBMRegressor, layout
from pyensemble.learners.cart import RpartClassifier, RpartRegressor, structures
from pyensemble.learners.cart.tree import Tree
from pyensemble.learners.forest import RandomForestClassifier, RandomForestRegressor
from pyensemble.learners.forest.trees import Trees
from r_compat.importing.learners import Setting
from r_compat.importing.reading import Facts, integers, refuse

# The last three are fitted differently from squared error, but predict in the same way.
_GBM_LOSSES = ("bernoulli", "adaboost", "multinomial", "gaussian", "laplace", "tdist", "quantile")
# The columns of rpart's table of splits.
_DIRECTION, _SCORE, _CUT = 1, 2, 3


def import_rpart(fit: Facts, setting: Setting) -> Any:
    if fit["method"] not in ("anova", "class"):
        refuse(f"its tree was grown by the method {fit['method']}")
    if fit["usesurrogate"] != 2:
        refuse(f"it treats missing values by usesurrogate = {fit['usesurrogate']:g}")
    limits = {name: int(value) for name, value in fit["control"].items()}
    model = setting.learner(RpartRegressor, RpartClassifier, **limits)
    # Node k has the children 2k and 2k + 1, so sorting by number puts siblings side by side.
    order = np.argsort(fit["number"])
    numbers, n_classes = fit["number"][order], len(setting.classes or ())
    left = np.where(fit["is_leaf"][order], structures.NONE, np.searchsorted(numbers, 2 * numbers))
    by_class = fit["yval2"][order, 1:] if n_classes else np.empty((len(order), 0))
    nodes = structures.Nodes(
        left,
        integers(fit["size"][order]),
        fit["yval"][order] - bool(n_classes),
        fit["dev"][order],
        fit["complexity"][order],
        by_class[:, :n_classes].copy(),
    )
    # rpart stores a split on an ordered factor level by level too.
    n_levels = np.array([0 if c.is_logical else len(c.levels or ()) for c in setting.columns])
    n_splits = integers(np.where(fit["is_leaf"], 0, 1 + fit["ncompete"]))
    n_surrogates = integers(fit["nsurrogate"])
    firsts = np.cumsum(n_splits + n_surrogates) - n_splits - n_surrogates
    model.tree_ = Tree(
        nodes,
        _rules(fit, firsts[order], n_splits[order], n_levels),
        _rules(fit, (firsts + n_splits)[order], n_surrogates[order], n_levels),
        by_class[:, n_classes : 2 * n_classes].copy(),
        n_levels,
        model.cp,
    )
    return model


def _rules(fit: Facts, firsts: IntArray, counts: IntArray, n_levels: IntArray) -> structures.Rules:
    """Each node's `counts` rules, which start at its row `firsts` of the table of splits."""
    rules = structures.new_rules(len(counts), max(counts.max(), 1), max(n_levels.max(), 1))
    for node, first in enumerate(firsts):
        for rank in range(counts[node]):
            split, column = fit["splits"][first + rank], int(fit["split_columns"][first + rank])
            rules.column[node, rank], rules.score[node, rank] = column, split[_SCORE]
            if count := n_levels[column]:
                # 1 is left, 3 is right, and 2 a level that the node never saw.
                sides = fit["level_sides"][int(split[_CUT]) - 1, :count] - 2
                rules.sides[node, rank, : len(sides)] = sides
            else:
                rules.cut[node, rank], rules.sides[node, rank, 0] = split[_CUT], split[_DIRECTION]
    return rules


def import_gbm(fit: Facts, setting: Setting) -> Any:
    loss = fit["distribution"]
    if loss not in _GBM_LOSSES:
        refuse(f"it has the distribution {loss}")
    setting.require_width(len(fit["n_levels"]))
    arguments = {"distribution": loss, "bag_fraction": fit["bag_fraction"]}
    model = setting.learner(GBMRegressor, GBMClassifier, **arguments)
    model.distribution_, model.n_trees_, model.init_score_ = loss, model.n_trees, fit["start"]
    model.n_levels_ = integers(fit["n_levels"])
    model.recodings_ = {
        j: _recoding(column, levels)
        for j, (column, levels) in enumerate(zip(setting.columns, fit["levels"], strict=True))
        if levels and tuple(levels) != column.levels
    }
    model.trees_ = _boosted_trees(fit, model.n_levels_)
    return model


def _recoding(column: Column, levels: list[str]) -> FloatArray:
    position = {level: code for code, level in enumerate(levels)}
    return np.array([position.get(str(level), np.nan) for level in column.levels or ()], float)


def _boosted_trees(fit: Facts, n_levels: IntArray) -> layout.Trees:
    """R lists nodes depth first; ours follow their parent's place among the tree's splits."""
    sizes, column = integers(fit["sizes"]), integers(fit["column"])
    tree = np.repeat(np.arange(len(sizes)), sizes)
    root = (np.cumsum(sizes) - sizes)[tree]
    is_split = column >= 0
    splits_before = np.cumsum(is_split) - is_split
    rank = splits_before - splits_before[root]
    place = np.zeros(len(tree), np.int64)
    for side, child in enumerate(fit["children"]):
        place[(root + integers(child))[is_split]] = 3 * rank[is_split] + 1 + side
    trees = layout.Trees.unsplit(len(sizes), max(sizes.max() // 3, 1), n_levels.max())
    trees.value[tree, place] = np.where(is_split, fit["value"], fit["split"])
    inner = tree[is_split], place[is_split]
    trees.column[inner], trees.first_child[inner] = column[is_split], 3 * rank[is_split] + 1
    trees.threshold[inner], trees.gain[inner] = fit["split"][is_split], fit["gain"][is_split]
    for node in np.flatnonzero(is_split & (n_levels[column] > 0)):
        sides = fit["level_sides"][int(fit["split"][node])]
        trees.level_sides[tree[node], rank[node], : len(sides)] = np.select(
            [sides < 0, sides > 0], [layout.LEFT, layout.RIGHT], layout.MISSING
        )
    return trees


def import_rf(fit: Facts, setting: Setting) -> Any:
    if not fit["has_forest"]:
        refuse("it was fitted with keep.forest = FALSE")
    if fit["corrects_bias"]:
        refuse("it was fitted with corr.bias = TRUE")
    setting.require_width(len(fit["n_levels"]))
    for column, levels in zip(setting.columns, fit["levels"], strict=True):
        if not column.is_logical and tuple(levels or ()) != (column.levels or ()):
            refuse(
                f"R's forest numbers the values of its text column {column.name!r} afresh for "
                "each table that it predicts; make that a factor"
            )
    errors = fit["importance_errors"]
    arguments = {"ntree": len(fit["sizes"]), "importance": errors is not None}
    model = setting.learner(RandomForestRegressor, RandomForestClassifier, **arguments)
    model.trees_, model.ntree_, model.mtry_ = _forest(fit, setting), model.ntree, int(fit["mtry"])
    importance = fit["importance"].reshape(len(setting.columns), -1)
    model.impurity_importance_ = importance[:, -1].copy()
    model.permutation_importance_ = model.permutation_importance_se_ = None
    if errors is not None:
        model.permutation_importance_ = importance[:, :-1].copy()
        model.permutation_importance_se_ = errors.reshape(len(importance), -1)
    if setting.classes:
        model.cutoff_ = fit["cutoff"]
    return model


def _forest(fit: Facts, setting: Setting) -> Trees:
    is_leaf = fit["is_leaf"] == 1
    column = np.where(is_leaf, 0, fit["column"] - 1).astype(np.uint32)
    # R counts ordered levels, and classes, from 1.
    split = fit["split"] - np.array([c.ordered for c in setting.columns])[column]
    return Trees(
        child=np.where(is_leaf, 0, fit["left"] - 1).astype(np.uint32),
        column=column,
        value=np.where(is_leaf, fit["value"] - bool(setting.classes), split),
        starts=np.append(0, np.cumsum(integers(fit["sizes"]))),
        n_levels=integers(np.where(fit["n_levels"] > 1, fit["n_levels"], 0)),
    )
