"""caret's rf, parRF and ranger."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from pyensemble.core.arguments import flag, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, listing, warn
from pyensemble.data.design import Design
from pyensemble.learners.forest import (
    RandomForestClassifier,
    RandomForestRegressor,
    RangerClassifier,
    RangerRegressor,
)
from pyensemble.learners.forest.ranger import draw_seed
from pyensemble.learners.forest.ranger_settings import split_rules
from pyensemble.learners.forest.settings import default_mtry
from pyensemble.methods.grids import crossed, zipped
from pyensemble.methods.out_of_bag import forest_scores, ranger_scores
from pyensemble.methods.record import (
    Candidate,
    Context,
    DirectCall,
    Method,
    Parity,
    Prediction,
    Wanted,
)

RandomForest = RandomForestClassifier | RandomForestRegressor
Ranger = RangerClassifier | RangerRegressor
Forest = TypeVar("Forest", bound=RandomForest | Ranger)

_FEWEST_COLUMNS_SPACED_GEOMETRICALLY = 500
_PAR_RF_SEEDS = 10_000
# These only decide what R's fitted object holds or prints; none changes a number.
_IDLE_FLAGS = ("keep_inbag", "norm_votes", "proximity")
_IDLE_IN_DIRECT_CALLS = ("do_trace", "keep_forest", "verbose", "write_forest")
# In R, each prediction's draws for tied votes continue from those of the one before.
_AS_R = "continue_ties"
_NOT_PASSED_ON = (_AS_R, *_IDLE_FLAGS, *_IDLE_IN_DIRECT_CALLS, "num_threads", "strata")


def _mtry_values(design: Design, length: int) -> list[int]:
    n_columns = len(design.columns)
    if length == 1:
        return [default_mtry(design)]
    if n_columns < _FEWEST_COLUMNS_SPACED_GEOMETRICALLY or n_columns <= length:
        values = np.linspace(2, n_columns, min(length, n_columns))
    else:
        values = 2 ** np.linspace(1, np.log2(n_columns), length)
    return list(dict.fromkeys(int(value) for value in values))


def _grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return zipped(mtry=_mtry_values(design, length))


def _random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    drawn = context.rng.positions(len(design.columns), length, replace=True) + 1
    return zipped(mtry=dict.fromkeys(drawn))


def _configured(forest: Forest, design: Design, arguments: Mapping[str, Any]) -> Forest:
    given = {name: value for name, value in arguments.items() if name not in _NOT_PASSED_ON}
    if unfit := [name for name in given if not hasattr(forest, name)]:
        task = "classification" if design.classes else "regression"
        raise ArgumentError(f"A forest cannot use {listing(unfit)} for {task}; leave it out.")
    for name, value in given.items():
        setattr(forest, name, value)
    return forest


def _random_forest(design: Design, arguments: Mapping[str, Any]) -> RandomForest:
    if design.classes:
        return _configured(RandomForestClassifier(), design, arguments)
    return _configured(RandomForestRegressor(), design, arguments)


def _check_forest(design: Design, arguments: Mapping[str, Any]) -> None:
    for name in (_AS_R, *_IDLE_FLAGS):
        flag(name, arguments.get(name, False))
    _random_forest(design, arguments).check(design)
    if _is_stratified(arguments):
        labels = np.array(design.classes, dtype=object)[design.y]
        if not np.array_equal(np.asarray(arguments["strata"], dtype=object), labels):
            raise ArgumentError(
                "strata can only be the outcome itself, because other strata would not follow "
                "their rows into resamples or subsets. Leave it out: a sampsize for each class "
                "stratifies by class."
            )


def _check_resampled(design: Design, arguments: Mapping[str, Any]) -> None:
    _check_forest(design, arguments)
    if _is_stratified(arguments):
        warn(
            "Each resample is stratified by its own classes. R's train gives it the strata of "
            "other rows, so its resampled numbers differ; leave strata out on both sides to agree."
        )


def _is_stratified(arguments: Mapping[str, Any]) -> bool:
    sampsize = arguments.get("sampsize")
    return arguments.get("strata") is not None and not (sampsize is None or np.isscalar(sampsize))


def _fit_rf(design: Design, candidate: Candidate, context: Context) -> RandomForest:
    forest = _random_forest(design, {**context.arguments, **candidate})
    forest.keep_errors = context.final
    return forest.fit_design(design, context.rng)


def _fit_par_rf(design: Design, candidate: Candidate, context: Context) -> RandomForest:
    context.rng.reseed(context.rng.integer(_PAR_RF_SEEDS))
    return _fit_rf(design, candidate, context)


def _predict(
    model: RandomForest,
    x: FloatArray,
    candidates: Sequence[Candidate],
    wanted: Wanted,
    context: Context,
) -> list[Prediction]:
    if isinstance(model, RandomForestRegressor):
        return [Prediction(model.values(x))]
    votes = model.votes(x)
    return [Prediction(_elected(model, votes, wanted, context), votes / model.ntree_)]


def _elected(
    model: RandomForestClassifier, votes: FloatArray, wanted: Wanted, context: Context
) -> IntArray | None:
    """R draws for ties without moving its stream, and for probabilities too, unseen."""
    if context.final and not context.arguments.get(_AS_R):
        return model.elect(votes, context.rng.copy()) if wanted.values else None
    elections = [model.elect(votes, context.rng.unsaved()) for _ in range(sum(wanted))]
    return elections[0] if wanted.values else None


def _out_of_bag(model: RandomForest | Ranger, wanted: Wanted, context: Context) -> Prediction:
    return Prediction(model.oob_prediction_, getattr(model, "oob_votes_", None))


def _importance(model: RandomForest, candidate: Candidate, design: Design) -> FloatArray:
    means, errors = model.permutation_importance_, model.permutation_importance_se_
    if means is None or errors is None:
        return model.impurity_importance_[:, None]
    scores: FloatArray = means / np.where(errors < np.finfo(float).eps, 1.0, errors)
    if isinstance(model, RandomForestRegressor):
        return scores
    by_class = scores[:, :-1]
    # caret gives both of two classes their mean.
    return np.tile(by_class.mean(axis=1, keepdims=True), 2) if by_class.shape[1] == 2 else by_class


def _ranger_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(
        mtry=_mtry_values(design, length),
        splitrule=list(split_rules(design))[: min(length, 2)],
        min_node_size=1 if design.classes else 5,
    )


def _random_ranger_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    rng, rules = context.rng, np.array(list(split_rules(design)))
    sizes = rng.positions(min(20, len(design.y)), length, replace=True) + 1
    return zipped(
        mtry=rng.positions(len(design.columns), length, replace=True) + 1,
        splitrule=rules[rng.positions(len(rules), length, replace=True)],
        min_node_size=sizes,
    )


def _ranger(design: Design, arguments: Mapping[str, Any], class_probs: bool) -> Ranger:
    if design.classes:
        return _configured(RangerClassifier(probability=class_probs), design, arguments)
    given = {name: value for name, value in arguments.items() if name != "probability" or value}
    return _configured(RangerRegressor(), design, given)


def _ranger_defaults(design: Design, arguments: Mapping[str, Any]) -> Candidate:
    of_classes = 10 if arguments.get("probability") else 1
    return {
        "mtry": math.isqrt(len(design.columns)),
        "splitrule": next(iter(split_rules(design))),
        "min_node_size": of_classes if design.classes else 5,
    }


def _check_ranger(design: Design, arguments: Mapping[str, Any]) -> None:
    flag("keep_inbag", arguments.get("keep_inbag", False))
    whole_number("num_threads", arguments.get("num_threads", 0), 0)
    # The grid chooses the rule, and this one rules out no other argument.
    _ranger(design, {**arguments, "splitrule": "extratrees"}, False).check(design)


def _fit_ranger(design: Design, candidate: Candidate, context: Context) -> Ranger:
    forest = _ranger(design, {**context.arguments, **candidate}, context.class_probs)
    forest.oob_error &= context.final  # Nobody reads a resample's.
    return forest.fit_design(design, context.rng)


def _predict_ranger(
    model: Ranger, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    seeds = [draw_seed(context.rng) for is_wanted in wanted if is_wanted]
    if isinstance(model, RangerRegressor):
        return [Prediction(model.values(x))]
    probabilities = model.probabilities(x)
    labels = model.elect(x, probabilities, seeds[0]) if wanted.values else None
    return [Prediction(labels, probabilities)]


def _ranger_importance(model: Ranger, candidate: Candidate, design: Design) -> FloatArray:
    if model.variable_importance_ is None:
        raise ArgumentError(
            'ranger measures importance only on request. Train it with importance="impurity" or '
            'importance="permutation".'
        )
    return model.variable_importance_[:, None]


def _forest_defaults(design: Design, arguments: Mapping[str, Any]) -> Candidate:
    return {"mtry": default_mtry(design)}


_RANDOM_FOREST = DirectCall(
    names=("randomForest",),
    defaults=_forest_defaults,
    arguments=frozenset({"do_trace", "keep_forest"}),
    check=_check_forest,
    whole_factors=True,
    without_newdata=_out_of_bag,
    na_action="fail",
    types={"response": "raw", "class": "raw", "vote": "prob"},
)

_RANGER = DirectCall(
    defaults=_ranger_defaults,
    arguments=frozenset({"probability", "verbose", "write_forest"}),
    whole_factors=True,
    without_newdata=_out_of_bag,
    na_action="fail",
)

_forest_method = partial(
    Method,
    predict=_predict,
    parameters=("mtry",),
    grid=_grid,
    random_grid=_random_grid,
    simplest_first=("mtry",),
    arguments=frozenset(
        {"ntree", "nodesize", "maxnodes", "replace", "sampsize", "classwt", "cutoff"}
        | {"importance", "n_perm", "strata", _AS_R, *_IDLE_FLAGS}
    ),
    check=_check_resampled,
    importance=_importance,
    out_of_bag=forest_scores,
    takes_factors=True,
    runs_in="threads",
)

METHODS: list[Method] = [
    _forest_method(
        name="rf",
        label="Random Forest",
        fit=_fit_rf,
        direct=_RANDOM_FOREST,
        parity=Parity("identical"),
    ),
    _forest_method(
        name="parRF",
        label="Parallel Random Forest",
        fit=_fit_par_rf,
        direct=replace(_RANDOM_FOREST, names=()),
        parity=Parity("identical", note="Equal to R's without a parallel backend."),
    ),
    Method(
        name="ranger",
        label="Random Forest and Extremely Randomised Trees",
        fit=_fit_ranger,
        predict=_predict_ranger,
        parameters=("mtry", "splitrule", "min_node_size"),
        grid=_ranger_grid,
        random_grid=_random_ranger_grid,
        simplest_first=("mtry",),
        arguments=frozenset(
            {"num_trees", "min_bucket", "max_depth", "replace", "sample_fraction", "class_weights"}
            | {"num_random_splits", "alpha", "minprop", "respect_unordered_factors", "importance"}
            | {"scale_permutation_importance", "seed", "num_threads", "keep_inbag", "oob_error"}
        ),
        check=_check_ranger,
        importance=_ranger_importance,
        out_of_bag=ranger_scores,
        direct=_RANGER,
        takes_factors=True,
        takes_weights=True,
        runs_in="threads",
        parity=Parity(
            "identical",
            note="Equal to R's on Linux, whose trees can differ from R's elsewhere. Missing "
            "values, and the hellinger, beta and poisson rules, are refused.",
        ),
    ),
]
