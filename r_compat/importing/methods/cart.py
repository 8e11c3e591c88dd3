"""rpart's trees, alone and bagged."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.cart import (
    RpartClassifier,
    RpartRegressor,
    TreeBagClassifier,
    TreeBagRegressor,
    structures,
)
from pyensemble.learners.cart.tree import Tree
from r_compat.importing.inputs import Input, term_inputs
from r_compat.importing.methods.record import Bare, Called, Evidence, Importer, Kept, Setting
from r_compat.importing.parts import class_positions, dimnames, outcome_numbers, squeezed_name
from r_compat.importing.refusals import refuse, require_sound, require_within
from r_compat.rds.conversion import row_labels
from r_compat.rds.values import RValue, integers

_LIMITS = ("minsplit", "minbucket", "maxdepth", "maxcompete", "maxsurrogate")
# The columns of rpart's table of splits.
_DIRECTION, _SCORE, _CUT = 1, 2, 3


def _rpart(fit: RValue, setting: Setting) -> Any:
    limits = {name: int(fit["control"][name].scalar()) for name in _LIMITS}
    cp = float(setting.tune.get("cp", fit["control"]["cp"].scalar()))
    model = setting.learner(RpartRegressor, RpartClassifier, **limits | setting.tune | {"cp": cp})
    model.tree_ = _tree(fit, setting, cp)
    if "xerror" in dimnames(fit["cptable"], 1):
        validated = fit["cptable"].numbers()[:, 3:]
        if len(validated) == len(model.tree_.cp_table()[0]):
            model.validated_ = validated
    return model


def _tree(fit: RValue, setting: Setting, cp: float) -> Tree:
    frame = fit["frame"]
    setting.require_width(len(_names(fit)))
    # Node k has the children 2k and 2k + 1, so sorting by number puts siblings side by side.
    labels = row_labels(frame)
    require_sound(len(labels) == len(frame["n"]), "tree")
    numbers = np.array(labels + 1 if isinstance(labels, pd.RangeIndex) else labels, float)
    order = np.argsort(numbers)
    is_leaf = np.array(frame["var"].texts()) == "<leaf>"
    numbers, inner = numbers[order], ~is_leaf[order]
    children = np.sort(np.concatenate([[1], 2 * numbers[inner], 2 * numbers[inner] + 1]))
    require_sound(np.array_equal(children, numbers) and (np.diff(numbers) > 0).all(), "tree")
    values, counts, probabilities = _node_outcomes(fit, setting)
    nodes = structures.Nodes(
        np.where(inner, np.searchsorted(numbers, 2 * numbers), structures.NONE),
        frame["n"].integers()[order],
        values[order],
        frame["dev"].numbers()[order],
        frame["complexity"].numbers()[order],
        counts[order],
    )
    # rpart stores a split on an ordered factor level by level too.
    n_levels = np.array([0 if c.is_logical else len(c.levels or ()) for c in setting.columns])
    n_splits = np.where(is_leaf, 0, 1 + frame["ncompete"].integers())
    n_surrogates = frame["nsurrogate"].integers()
    require_sound((n_splits >= ~is_leaf) & (n_surrogates >= 0), "tree")
    require_sound((n_splits + n_surrogates).sum() == len(dimnames(fit["splits"], 0)), "splits")
    firsts = np.cumsum(n_splits + n_surrogates) - n_splits - n_surrogates
    splits = _rules(fit, firsts[order], n_splits[order], n_levels)
    surrogates = _rules(fit, (firsts + n_splits)[order], n_surrogates[order], n_levels)
    return Tree(nodes, splits, surrogates, probabilities[order], n_levels, cp)


def _node_outcomes(fit: RValue, setting: Setting) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Each node's value, and its weight and probability by class."""
    values, n_classes = fit["frame"]["yval"].numbers(), len(setting.classes or ())
    require_sound(bool(n_classes) == (fit["method"].scalar() == "class"), "kind of tree")
    counts, probabilities = np.zeros((2, len(values), n_classes))
    if n_classes:
        require_within(values - 1, n_classes, "tree's classes")
        by_class = fit["frame"]["yval2"].numbers()[:, 1:]
        # A tree leaves out the last classes if its rows have none of them.
        seen = by_class.shape[1] // 2
        counts[:, :seen], probabilities[:, :seen] = by_class[:, :seen], by_class[:, seen : 2 * seen]
    return values - bool(n_classes), counts, probabilities


def _rules(fit: RValue, firsts: IntArray, counts: IntArray, n_levels: IntArray) -> structures.Rules:
    """Each node's `counts` rules, which start at its row `firsts` of the table of splits."""
    rules = structures.new_rules(len(counts), max(counts.max(), 1), max(n_levels.max(), 1))
    position = {squeezed_name(name): j for j, name in enumerate(_names(fit))}
    columns = [position[squeezed_name(name)] for name in dimnames(fit["splits"], 0)]
    table, level_sides = fit["splits"].numbers(), fit["csplit"].numbers()
    for node, first in enumerate(firsts):
        for rank in range(counts[node]):
            split, column = table[first + rank], columns[first + rank]
            rules.column[node, rank], rules.score[node, rank] = column, split[_SCORE]
            # Of a split on a factor, the direction is the number of levels.
            if split[_DIRECTION] > 1 and not n_levels[column]:
                refuse(f"it has no record of the levels of {_names(fit)[column]!r}")
            if count := n_levels[column]:
                require_sound(split[_DIRECTION] > 1 and split[_CUT] >= 1, "splits")
                # 1 is left, 3 is right, and 2 a level that the node never saw.
                sides = level_sides[int(split[_CUT]) - 1, :count] - 2
                rules.sides[node, rank, : len(sides)] = sides
            else:
                rules.cut[node, rank], rules.sides[node, rank, 0] = split[_CUT], split[_DIRECTION]
    return rules


def _names(fit: RValue) -> list[str]:
    return fit["ordered"].names or fit["terms"].attr("term.labels").texts()


def _blockers(fit: RValue) -> Iterator[str]:
    if (method := fit["method"].scalar()) not in ("anova", "class"):
        yield f"its tree was grown by the method {method}"
    if (use := fit["control"]["usesurrogate"].scalar(2)) != 2:
        yield f"it treats missing values by usesurrogate = {use:g}"


def _inputs(fit: RValue) -> dict[str, Input]:
    levels = fit.attr("xlevels")
    own = {name: Input("factor", values.texts()) for name, values in levels.items()}
    return own | term_inputs(fit["terms"], levels)


def _kept(fit: RValue, setting: Setting) -> Kept:
    y = fit["y"].numbers() if fit["y"] else None
    if setting.classes and y is not None:
        y = class_positions(fit.attr("ylevels").texts(), setting.classes)[integers(y) - 1]
    return Kept(fit["frame"]["n"].scalar(), y)


def _leaves(fit: RValue, tree: Tree, x: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The sizes and values of the nodes that the rows end in, here and as R recorded them."""
    where, ends = fit["where"].integers() - 1, tree.destinations(x)
    offset = fit["method"].scalar() == "class"
    theirs = np.column_stack([fit["frame"]["n"].numbers(), fit["frame"]["yval"].numbers() - offset])
    ours = np.column_stack([tree.nodes.size, tree.nodes.value])
    # A row that no split can place takes the larger side, which may have been the other in growing.
    complete = ~np.isnan(x).any(axis=1)
    return ours[ends[complete]], theirs[where[complete]]


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if len(fit["where"]) == len(x):
        yield Evidence("leaves", *_leaves(fit, learner.tree_, x))


def _called(fit: RValue) -> Called:
    classes = tuple(fit.attr("ylevels").texts()) if fit["method"].scalar() == "class" else None
    tune = {"cp": float(fit["control"]["cp"].scalar())}
    return Called(classes, tune, _names(fit), {"type": "prob" if classes else "vector"})


def _treebag(fit: RValue, setting: Setting) -> Any:
    require_sound(len(fit["mtrees"]), "list of trees")
    model = setting.learner(TreeBagRegressor, TreeBagClassifier, nbagg=len(fit["mtrees"]))
    trees = [bag["btree"] for bag in fit["mtrees"]]
    model.trees_ = [_tree(tree, setting, float(tree["control"]["cp"].scalar())) for tree in trees]
    return model


def _bag_blockers(fit: RValue) -> Iterator[str]:
    if fit["comb"].scalar():
        yield "its trees are bundled with other models"
    yield from _blockers(fit["mtrees"][0]["btree"])


def _bag_kept(fit: RValue, setting: Setting) -> Kept:
    return Kept(len(fit["y"]) or None, outcome_numbers(fit["y"], setting.classes))


def _bag_evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    pairs = [
        _leaves(bag["btree"], tree, x[bag["bindx"].integers() - 1])
        for bag, tree in zip(fit["mtrees"], learner.trees_, strict=True)
        if len(bag["btree"]["where"]) == len(bag["bindx"]) > 0
    ]
    if pairs:
        ours, theirs = zip(*pairs, strict=True)
        yield Evidence("leaves of every tree", np.vstack(ours), np.vstack(theirs))


IMPORTERS = [
    Importer(
        ("rpart", "rpart2"),
        _rpart,
        _blockers,
        _kept,
        _evidence,
        _inputs,
        counts=("maxdepth",),
        bare=Bare("rpart", "rpart", _called),
    ),
    Importer(
        ("treebag",),
        _treebag,
        _bag_blockers,
        _bag_kept,
        _bag_evidence,
        lambda fit: _inputs(fit["mtrees"][0]["btree"]),
    ),
]
