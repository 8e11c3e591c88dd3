"""caret's rpart, rpart2 and treebag."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arguments import flag, number, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import DataError, listing, warn
from pyensemble.data.design import Design
from pyensemble.learners.cart import (
    RpartClassifier,
    RpartRegressor,
    TreeBagClassifier,
    TreeBagRegressor,
)
from pyensemble.learners.cart.estimators import Rpart, TreeLearner
from pyensemble.learners.cart.fitting import check_rows, fit_tree, usable_rows
from pyensemble.learners.cart.settings import (
    DEEPEST,
    LIMIT_NAMES,
    checked_control,
    checked_parms,
    limits_from,
)
from pyensemble.learners.cart.tree import UNPRUNED, Tree
from pyensemble.methods.grids import grouped_by, zipped
from pyensemble.methods.out_of_bag import treebag_scores
from pyensemble.methods.record import (
    Candidate,
    Context,
    DirectCall,
    FitGroup,
    Method,
    Parity,
    Prediction,
    Wanted,
)
from pyensemble.methods.votes import drawn_winners
from pyensemble.rng import RandomStream

_RPART_FOLDS = 10


class _LeanFit(NamedTuple):
    """A resample's trees without their surrogates, which take half the time and are seldom needed.

    It keeps what is needed to grow them again should a held-out row turn out to be incomplete.
    """

    learner: TreeLearner
    design: Design
    start: RandomStream


def _fit(learner: TreeLearner, design: Design, context: Context) -> Any:
    if context.final or np.isnan(design.x).any():
        return learner.fit_design(design, context.rng)
    fit = _LeanFit(learner, design, context.rng.copy())
    learner.grow(design, context.rng, lean=True)
    return fit


def _learner_for(model: Any, x: FloatArray) -> Any:
    if not isinstance(model, _LeanFit):
        return model
    if np.isnan(x).any():
        model.learner.grow(model.design, model.start.copy(), lean=False)
    return model.learner


def _full_cp_table(design: Design, rng: RandomStream) -> tuple[FloatArray, IntArray]:
    """Grids come from an unpruned tree that ignores weights and arguments."""
    design = usable_rows(replace(design, weights=None))
    rng.positions(len(design.y))  # R deals the rows into folds for errors that caret never reads.
    return fit_tree(design, limits_from({"cp": 0}, {}), {}, lean=True).cp_table()[:2]


def _cp_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    cp, _ = _full_cp_table(design, context.rng)
    values = cp[:length] if length <= cp.size else np.unique(np.linspace(cp[-1], cp[0], length))
    return zipped(cp=values)


def _random_cp_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    cp, _ = _full_cp_table(design, context.rng)
    return zipped(cp=dict.fromkeys(cp[context.rng.positions(cp.size, length, replace=True)]))


def _depths(design: Design, rng: RandomStream) -> IntArray:
    """caret takes the subtrees' numbers of splits for depths."""
    _, n_splits = _full_cp_table(design, rng)
    depths = n_splits[(n_splits > 0) & (n_splits <= DEEPEST)]
    if not depths.size:
        raise DataError(
            "rpart2 has no depths to try, because a tree with default limits finds no split in "
            "these rows. Pass tune_grid={'maxdepth': [...]}."
        )
    return depths


def _depth_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return zipped(maxdepth=_depths(design, context.rng)[:length])


def _random_depth_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    depths = _depths(design, context.rng)
    if depths.size == 1:  # R's sample() reads a single number as 1 up to that number.
        depths = np.arange(1, depths[0] + 1)
    drawn = depths[context.rng.positions(depths.size, length, replace=True)]
    return zipped(maxdepth=dict.fromkeys(drawn))


def _at_smallest_cp(grid: Sequence[Candidate]) -> list[FitGroup]:
    return [FitGroup(min(grid, key=lambda row: number("cp", row["cp"])), range(len(grid)))]


def _at_greatest_depth(grid: Sequence[Candidate]) -> list[FitGroup]:
    for candidate in grid:
        whole_number("maxdepth", candidate["maxdepth"], 1, DEEPEST)
    return grouped_by(grid, (), "maxdepth")


def _limits_given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    loose = {name: arguments[name] for name in LIMIT_NAMES if name in arguments}
    control = checked_control(arguments.get("control"))
    return loose | {name: control[name] for name in LIMIT_NAMES if name in control}


def _rpart(design: Design, context: Context, **tuned: Any) -> Rpart:
    kind = RpartClassifier if design.classes else RpartRegressor
    return kind(**_limits_given(context.arguments) | tuned, parms=context.arguments.get("parms"))


def _check_rpart(design: Design, arguments: Mapping[str, Any]) -> None:
    limits_from(_limits_given(arguments), checked_parms(arguments.get("parms"), design.n_classes))
    check_rows(design)
    if loose := [name for name in LIMIT_NAMES if name in arguments]:
        warn(
            f"The tree uses {listing(loose)}, but R's train ignores rpart's limits unless they are "
            "in control, so its numbers differ. Pass control={...} to agree with rpart.control."
        )


def _fit_rpart(design: Design, candidate: Candidate, context: Context) -> Any:
    if not context.final:
        return _fit(_rpart(design, context, cp=candidate["cp"]), design, context)
    # Growing fully and then pruning can keep splits that growing at `cp` gives up on.
    full = _fit(_rpart(design, context, cp=0.0), design, context)
    return full.prune(candidate["cp"]).set_params(cp=candidate["cp"])


def _fit_rpart2(design: Design, candidate: Candidate, context: Context) -> Any:
    return _fit(_rpart(design, context, maxdepth=candidate["maxdepth"]), design, context)


def _cp_of_depth(tree: Tree, depth: int) -> float:
    """caret gets shallower trees by pruning, again taking numbers of splits for depths."""
    cp, n_splits, _ = tree.cp_table()
    if depth > n_splits[-1]:
        return float(cp[-1] * 0.99)
    above = int(np.searchsorted(n_splits, depth))
    if n_splits[above] == depth:
        return float(cp[above])
    share = (depth - n_splits[above - 1]) / (n_splits[above] - n_splits[above - 1])
    return float(cp[above - 1] + (cp[above] - cp[above - 1]) * share)


def _predict_pruned(
    parameter: str,
    model: Any,
    x: FloatArray,
    candidates: Sequence[Candidate],
    wanted: Wanted,
    context: Context,
) -> list[Prediction]:
    learner = _learner_for(model, x)
    tree, predictions = learner.tree_, []
    for value in (candidate[parameter] for candidate in candidates):
        if value == getattr(learner, parameter):
            ends = tree.destinations(x, UNPRUNED)
        else:
            ends = tree.destinations(x, value if parameter == "cp" else _cp_of_depth(tree, value))
        values = tree.nodes.value[ends]
        if isinstance(learner, RpartClassifier):
            predictions.append(Prediction(values.astype(np.int64), tree.probabilities[ends]))
        else:
            predictions.append(Prediction(values))
    return predictions


def _check_treebag(design: Design, arguments: Mapping[str, Any]) -> None:
    whole_number("nbagg", arguments.get("nbagg", 25))
    flag("keep_x", arguments.get("keep_x", False))
    limits_from(checked_control(arguments.get("control")), {})
    check_rows(design)


def _fit_treebag(design: Design, candidate: Candidate, context: Context) -> Any:
    kind = TreeBagClassifier if design.classes else TreeBagRegressor
    arguments = {name: value for name, value in context.arguments.items() if name != "keep_x"}
    return _fit(kind(**arguments), design, context)


def _predict_treebag(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    learner = _learner_for(model, x)
    if isinstance(learner, TreeBagRegressor):
        return [Prediction(learner.values(x))]
    shares = learner.probabilities(x)
    return [Prediction(drawn_winners(shares, context.rng) if wanted.values else None, shares)]


def _check_rpart_call(design: Design, arguments: Mapping[str, Any]) -> None:
    limits_from(_limits_given(_in_control(arguments)), {})
    check_rows(design)


def _in_control(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """rpart's arguments, with all of `rpart.control`'s under "control". Those given there win."""
    loose = {name: value for name, value in arguments.items() if name not in ("control", "parms")}
    given = arguments.get("control")
    control = loose | dict(given or {}) if isinstance(given, Mapping | None) else given
    xval = control.pop("xval", _RPART_FOLDS) if isinstance(control, dict) else _RPART_FOLDS
    return {"control": control, "parms": arguments.get("parms"), "xval": xval}


def _call_rpart(design: Design, candidate: Candidate, context: Context) -> Rpart:
    kind = RpartClassifier if design.classes else RpartRegressor
    settings = _in_control({**context.arguments, **candidate})
    limits = _limits_given(settings)
    tree = kind(**limits, parms=settings["parms"], xval=settings["xval"])
    return tree.fit_design(design, context.rng)


def _predict_whole(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    return _predict_pruned("cp", model, x, [{"cp": model.cp}], wanted, context)


def _node_values(model: Rpart, x: FloatArray, context: Context) -> FloatArray:
    """R's type="vector": means, or classes counted from 1."""
    values: FloatArray = model.tree_.nodes.value[model.tree_.destinations(x)]
    return values + 1 if isinstance(model, RpartClassifier) else values


def _call_bagging(design: Design, candidate: Candidate, context: Context) -> Any:
    arguments, start = dict(context.arguments), context.rng.copy()
    wants_error = flag("coob", arguments.pop("coob", False))
    model = _fit_treebag(design, candidate, context._replace(arguments=arguments))
    model.tally_out_of_bag(design, start)
    if wants_error:
        made: Any = _bagged_out_of_bag(model, Wanted(True, False), context).values
        y = usable_rows(design).y
        if design.classes:
            model.oob_error_ = float(np.mean(made != y))
        else:
            model.oob_error_ = float(np.sqrt(np.nanmean((made - y) ** 2)))
    return model


def _bagged_out_of_bag(model: Any, wanted: Wanted, context: Context) -> Prediction:
    shares = model.out_of_bag_
    if isinstance(model, TreeBagRegressor):
        return Prediction(shares[:, 0])
    # To R, a row without votes is a tie among all classes.
    labels = drawn_winners(np.nan_to_num(shares), context.rng) if wanted.values else None
    return Prediction(labels, shares)


def _importance(model: Any, candidate: Candidate, design: Design) -> FloatArray:
    importances: FloatArray = model.feature_importances_[:, None]
    return importances


_tree_method = partial(
    Method,
    importance=_importance,
    takes_factors=True,
    takes_missing=True,
    takes_empty_classes=True,
    runs_in="threads",
    parity=Parity("identical"),
)
_RPART_ARGUMENTS = frozenset({*LIMIT_NAMES, "control", "parms"})
_rpart_call = partial(
    DirectCall,
    whole_factors=True,
    na_action="pass",
    drops_empty_rows=True,
    arguments=frozenset({"xval", "usesurrogate", "surrogatestyle"}),
    fit=_call_rpart,
    predict=_predict_whole,
    check=_check_rpart_call,
    types={"class": "raw", "vector": _node_values},
)

METHODS: list[Method] = [
    _tree_method(
        name="rpart",
        label="CART, tuned by complexity",
        fit=_fit_rpart,
        predict=partial(_predict_pruned, "cp"),
        parameters=("cp",),
        grid=_cp_grid,
        random_grid=_random_cp_grid,
        fit_groups=_at_smallest_cp,
        simplest_first=("-cp",),
        arguments=_RPART_ARGUMENTS - {"cp"},
        check=_check_rpart,
        takes_weights=True,
        direct=_rpart_call(defaults={"cp": 0.01}),
    ),
    _tree_method(
        name="rpart2",
        label="CART, tuned by depth",
        fit=_fit_rpart2,
        predict=partial(_predict_pruned, "maxdepth"),
        parameters=("maxdepth",),
        grid=_depth_grid,
        random_grid=_random_depth_grid,
        fit_groups=_at_greatest_depth,
        simplest_first=("maxdepth",),
        arguments=_RPART_ARGUMENTS - {"maxdepth"},
        check=_check_rpart,
        takes_weights=True,
        direct=_rpart_call(defaults={"maxdepth": DEEPEST}),
    ),
    _tree_method(
        name="treebag",
        label="Bagged CART",
        fit=_fit_treebag,
        predict=_predict_treebag,
        arguments=frozenset({"nbagg", "ns", "control", "keep_x"}),
        check=_check_treebag,
        out_of_bag=treebag_scores,
        direct=DirectCall(
            names=("bagging",),
            whole_factors=True,
            arguments=frozenset({"coob"}),
            fit=_call_bagging,
            without_newdata=_bagged_out_of_bag,
            types={"class": "raw"},
        ),
        parity=Parity(
            "identical",
            note="Except after a new row that lacks every predictor: R drops it and shifts the "
            "later rows' votes, whereas here every row keeps its own.",
        ),
    ),
]
