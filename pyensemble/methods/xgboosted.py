"""caret's xgbTree and xgbLinear."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.arguments import choice
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.learners.xgb import (
    OBJECTIVES,
    XGBTreeClassifier,
    XGBTreeRegressor,
    checked_parameters,
    import_xgboost,
)
from pyensemble.methods.grids import crossed, grouped_by, penalty_ladder, reordered, zipped
from pyensemble.methods.record import (
    CLASS_TASKS,
    Candidate,
    Context,
    DirectCall,
    Method,
    Parity,
    Prediction,
    Wanted,
    most_probable,
)

XGBTree = XGBTreeClassifier | XGBTreeRegressor

_SHAPE = ("gamma", "colsample_bytree", "min_child_weight")
_LINEAR = ("nrounds", "lambda_", "alpha", "eta")
_RENAMED = {"lambda_": "reg_lambda", "alpha": "reg_alpha"}
_PASSED_ON = (
    *("max_delta_step", "colsample_bylevel", "colsample_bynode", "scale_pos_weight"),
    *("base_score", "tree_method", "max_bin", "nthread"),
)


def _grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(
        nrounds=range(50, 50 * length + 1, 50),
        max_depth=range(1, length + 1),
        eta=(0.3, 0.4),
        gamma=0,
        colsample_bytree=(0.6, 0.8),
        min_child_weight=1,
        subsample=np.linspace(0.5, 1, length),
    )


def _random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    rng = context.rng
    return zipped(
        nrounds=rng.positions(1000, length, replace=True) + 1,
        max_depth=rng.positions(10, length, replace=True) + 1,
        eta=rng.runif(length, 0.001, 0.6),
        gamma=rng.runif(length, 0, 10),
        colsample_bytree=rng.runif(length, 0.3, 0.7),
        min_child_weight=rng.positions(21, length, replace=True),
        subsample=rng.runif(length, 0.25, 1),
    )


def _linear_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    penalties = penalty_ladder(length)
    rounds = range(50, 50 * length + 1, 50)
    return reordered(crossed(lambda_=penalties, alpha=penalties, nrounds=rounds, eta=0.3), _LINEAR)


def _linear_random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    rng = context.rng
    grid = zipped(
        lambda_=10 ** rng.runif(length, -5, 0),
        alpha=10 ** rng.runif(length, -5, 0),
        nrounds=rng.positions(100, length, replace=True) + 1,
        eta=rng.runif(length, 0, 3),
    )
    return reordered(grid, _LINEAR)


def _without_objective(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name != "objective"}


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    import_xgboost()
    # Scripts often spell out the objective that the outcome implies; no other is offered.
    usual = OBJECTIVES[design.task]
    if not design.classes and arguments.get("objective") in [OBJECTIVES[t] for t in CLASS_TASKS]:
        raise ArgumentError(
            f"objective={arguments['objective']!r} is for classes, but y is numeric. Convert it "
            'with .astype("category").'
        )
    choice("objective", arguments.get("objective", usual), [usual])
    checked_parameters(_without_objective(arguments), design.task)


def _fit(design: Design, candidate: Candidate, context: Context) -> XGBTree:
    settings = _without_objective({**context.arguments, **candidate})
    learner = XGBTreeRegressor if design.classes is None else XGBTreeClassifier
    return learner(**{_RENAMED.get(k, k): v for k, v in settings.items()}).fit_design(
        design, context.rng
    )


def _fit_linear(design: Design, candidate: Candidate, context: Context) -> XGBTree:
    """caret asks xgboost for neither the linear booster nor `eta`, and so gets its usual trees."""
    return _fit(design, {k: v for k, v in candidate.items() if k != "eta"}, context)


def _fit_directly(
    settings: Mapping[str, Any], design: Design, candidate: Candidate, context: Context
) -> XGBTree:
    """Without caret, it is the second of two classes that is coded 1."""
    arguments = {"positive": "second", **settings, **context.arguments}
    return _fit(design, candidate, context._replace(arguments=arguments))


def _direct_call(name: str, defaults: Candidate, **settings: Any) -> DirectCall:
    shape = {"gamma": 0, "colsample_bytree": 1, "min_child_weight": 1, "subsample": 1}
    return DirectCall(
        (name,),
        {**defaults, "max_depth": 6, "eta": 0.3, **shape},
        frozenset({"seed"}),
        {"learning_rate": "eta", "min_split_loss": "gamma", "nthreads": "nthread"}
        | {theirs: ours for ours, theirs in _RENAMED.items()},
        fit=partial(_fit_directly, settings),
        na_action="pass",
        types={"class": "raw", "response": _response},
    )


def _response(model: XGBTree, x: FloatArray, context: Context) -> FloatArray:
    return model.staged_outputs(x, [model.nrounds_])[0]


def _predict(
    model: XGBTree, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    nrounds = [candidate["nrounds"] for candidate in candidates]
    if isinstance(model, XGBTreeRegressor):
        return [Prediction(values) for values in model.staged_outputs(x, nrounds)]
    return [most_probable(p) for p in model.staged_probabilities(x, nrounds)]


def _importance(model: XGBTree, candidate: Candidate, design: Design) -> FloatArray:
    return model.gain_shares()[:, None]


METHODS = [
    Method(
        name="xgbTree",
        label="eXtreme Gradient Boosting",
        fit=_fit,
        predict=_predict,
        parameters=("nrounds", "max_depth", "eta", *_SHAPE, "subsample"),
        grid=_grid,
        random_grid=_random_grid,
        fit_groups=partial(
            grouped_by, names=("eta", "max_depth", *_SHAPE, "subsample"), largest="nrounds"
        ),
        simplest_first=("nrounds", "max_depth", "eta", *_SHAPE),
        arguments=frozenset({*_RENAMED, *_PASSED_ON, "objective"}),
        check=_check,
        importance=_importance,
        takes_missing=True,
        takes_weights=True,
        runs_in="threads",
        parity=Parity(
            "identical",
            note="With xgboost 3.2, which the extra installs, on both sides. caret 7.0-1 cannot "
            "run xgbTree on that version, so the comparison is with train() using caret's own "
            "grid, order and fit, and direct xgboost calls to predict. Other xgboost versions give "
            "other numbers, and a warning.",
        ),
        direct=(_direct_call("xgb.train", {}), _direct_call("xgboost", {"nrounds": 100}, seed=0)),
    ),
    Method(
        name="xgbLinear",
        label="eXtreme Gradient Boosting, tuned by its penalties",
        fit=_fit_linear,
        predict=_predict,
        parameters=_LINEAR,
        grid=_linear_grid,
        random_grid=_linear_random_grid,
        simplest_first=("nrounds", "alpha", "lambda_"),
        arguments=frozenset({"max_depth", *_SHAPE, "subsample", *_PASSED_ON, "objective"}),
        check=_check,
        importance=_importance,
        takes_missing=True,
        takes_weights=True,
        runs_in="threads",
        parity=Parity(
            "identical",
            note="As in caret, it grows trees despite its name, and `eta` has no effect. It is "
            "compared with R in the same way as xgbTree.",
        ),
    ),
]
