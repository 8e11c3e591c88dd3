"""A booster of any age, written afresh for today's xgboost from parts that have been checked."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from pyensemble.core.arrays import IntArray
from pyensemble.learners.xgb import LATE_START
from r_compat.importing.methods.xgboost_bytes import Document
from r_compat.importing.refusals import require_sound, require_within

_NO_PARENT = 2**31 - 1
_SCHEMA_VERSION = [3, 2, 0]
_MEASURES = ("split_conditions", "loss_changes", "sum_hessian", "base_weights")
_FORMER_OBJECTIVES = {"reg:linear": "reg:squarederror"}
_PLAIN = {"reg_loss_param": {"scale_pos_weight": "1"}}
# Each objective's inverse link, and the settings that xgboost insists on. None affects predictions.
OBJECTIVES: dict[str, tuple[Any, Document]] = {
    "reg:squarederror": (float, _PLAIN),
    "reg:logistic": (expit, _PLAIN),
    "binary:logistic": (expit, _PLAIN),
    "count:poisson": (np.exp, {"poisson_regression_param": {"max_delta_step": "0.7"}}),
    "reg:gamma": (np.exp, _PLAIN),
    "reg:tweedie": (np.exp, {"tweedie_regression_param": {"tweedie_variance_power": "1.5"}}),
    "multi:softprob": (float, {}),
}


def objective_of(booster: Document) -> str:
    name = str(booster["objective"]["name"])
    return _FORMER_OBJECTIVES.get(name, name)


def model_json(booster: Document, n_levels: Sequence[int], n_outputs: int, nrounds: int) -> bytes:
    """`n_levels` is 0 for a column that xgboost took as numbers."""
    stored, objective = booster["gradient_booster"]["model"], objective_of(booster)
    per_output = len(stored["trees"]) // max(nrounds * n_outputs, 1)
    require_sound(0 < len(stored["trees"]) == per_output * nrounds * n_outputs, "number of trees")
    outputs = np.tile(np.arange(n_outputs).repeat(per_output), nrounds)
    require_sound(np.array_equal(stored["tree_info"], outputs), "order of trees")
    n_classes = str(n_outputs if n_outputs > 1 else 0)
    model = {
        "gbtree_model_param": {
            "num_parallel_tree": str(per_output),
            "num_trees": str(len(outputs)),
        },
        "iteration_indptr": list(range(0, len(outputs) + 1, per_output * n_outputs)),
        "tree_info": outputs.tolist(),
        "trees": [_tree(tree, n_levels) | {"id": t} for t, tree in enumerate(stored["trees"])],
    }
    scores, attributes = _base_scores(booster, n_outputs), {}
    # Rounding would drift from R's over many trees, unless their sum starts from 0 here too.
    if booster.get("adds_base_last") and objective == "reg:squarederror":
        attributes[LATE_START] = str(scores[0])
    elif booster.get("adds_base_last") and n_outputs > 1:
        scores = [0.0] * n_outputs  # The same score for every class changes no probability.
    learner = {
        "attributes": attributes,
        "feature_names": [],
        "feature_types": ["c" if count else "q" for count in n_levels] if any(n_levels) else [],
        "gradient_booster": {"name": "gbtree", "model": model},
        "learner_model_param": {
            "base_score": json.dumps(scores, separators=(",", ":")),
            "boost_from_average": "0",
            "num_class": n_classes,
            "num_feature": str(len(n_levels)),
            "num_target": "1",
        },
        "objective": {"name": objective, "softmax_multiclass_param": {"num_class": n_classes}}
        | OBJECTIVES[objective][1],
    }
    return json.dumps({"learner": learner, "version": _SCHEMA_VERSION}).encode()


def _base_scores(booster: Document, n_outputs: int) -> list[float]:
    """Before 1.0 the start was kept on the scale of the link, and since 3.1 it is a vector."""
    stored = booster["learner_model_param"]
    if "base_margin" in stored:
        scores = OBJECTIVES[objective_of(booster)][0](float(stored["base_margin"]))
    else:
        scores = [float(text) for text in stored["base_score"].strip("[]").split(",")]
    require_sound(np.isfinite(scores), "base score")
    return list(np.broadcast_to(scores, n_outputs).tolist())


def _tree(tree: Document, n_levels: Sequence[int]) -> Document:
    order = _breadth_first(tree)
    is_split = np.asarray(tree["left_children"])[order] != -1
    left = np.where(is_split, 2 * np.cumsum(is_split) - 1, -1)
    columns = np.where(is_split, np.asarray(tree["split_indices"], np.int64)[order], 0)
    require_within(columns, len(n_levels), "trees")
    fields = {name: np.asarray(tree[name], np.float32)[order] for name in _MEASURES}
    fields |= _level_splits(tree, order, np.where(is_split, np.asarray(n_levels)[columns], 0))
    fields["split_conditions"][fields["split_type"] == 1] = 0  # Unused, and NaN in some releases.
    require_sound(all(np.isfinite(fields[name]).all() for name in _MEASURES), "trees")
    fields |= {
        "left_children": left,
        "right_children": left + is_split,
        "parents": np.append(_NO_PARENT, np.flatnonzero(is_split).repeat(2)),
        "split_indices": columns,
        "default_left": np.asarray(tree["default_left"], bool)[order].astype(int),
    }
    sizes = {"num_nodes": len(order), "num_feature": len(n_levels)}
    sizes |= {"num_deleted": 0, "size_leaf_vector": 1}
    described = {"tree_param": {name: str(size) for name, size in sizes.items()}}
    return {name: values.tolist() for name, values in fields.items()} | described


def _breadth_first(tree: Document) -> IntArray:
    """The nodes that the root leads to. Those that were pruned away are still stored."""
    children = np.column_stack([tree["left_children"], tree["right_children"]]).astype(np.int64)
    levels, count = [np.zeros(1, np.int64)], 1
    while len(below := children[levels[-1][children[levels[-1], 0] != -1]].ravel()):
        require_within(below, len(children), "trees", 1)
        levels.append(below)
        require_sound((count := count + len(below)) <= len(children), "trees")
    order = np.concatenate(levels)
    require_sound(len(np.unique(order)) == len(order), "trees")
    return order


def _level_splits(tree: Document, order: IntArray, n_levels: IntArray) -> Document:
    """The levels that each split on a factor sends right. `n_levels` is by node, as reordered."""
    names = ("categories_nodes", "categories_segments", "categories_sizes")
    spans = zip(*(tree.get(name, ()) for name in names), strict=True)
    stored = {int(node): tree["categories"][start : start + size] for node, start, size in spans}
    nodes = np.flatnonzero(n_levels)
    require_sound(np.array_equal(np.isin(order, list(stored)), n_levels > 0), "splits of factors")
    levels = [np.asarray(stored[node], np.int64) for node in order[nodes].tolist()]
    sizes = np.array([len(sent) for sent in levels], np.int64)
    flat = np.concatenate([np.empty(0, np.int64), *levels])
    require_sound(sizes > 0, "splits of factors")
    require_within(flat, n_levels[nodes].repeat(sizes), "splits of factors")
    laid_out = dict(zip(names, (nodes, np.cumsum(sizes) - sizes, sizes), strict=True))
    return laid_out | {"categories": flat, "split_type": (n_levels > 0).astype(int)}
