"""caret's rf, parRF and ranger."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pyensemble.arguments import flag
from pyensemble.arrays import FloatArray
from pyensemble.data.design import Design
from pyensemble.errors import ArgumentError, listing
from pyensemble.learners.forest import RandomForestClassifier, RandomForestRegressor
from pyensemble.learners.forest.settings import default_mtry
from pyensemble.methods.grids import zipped
from pyensemble.methods.record import Candidate, Context, Method, Parity, Prediction, Wanted

RandomForest = RandomForestClassifier | RandomForestRegressor

_FEWEST_COLUMNS_SPACED_GEOMETRICALLY = 500
_PAR_RF_SEEDS = 10_000
# These only decide what R's fitted object holds or prints; none changes a number.
_IDLE_FLAGS = ("keep_inbag", "do_trace", "norm_votes")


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


def _forest(design: Design, arguments: Mapping[str, Any]) -> RandomForest:
    forest = RandomForestClassifier() if design.classes else RandomForestRegressor()
    given = {name: value for name, value in arguments.items() if name not in _IDLE_FLAGS}
    if unfit := [name for name in given if not hasattr(forest, name)]:
        task = "classification" if design.classes else "regression"
        raise ArgumentError(
            f"A random forest cannot use {listing(unfit)} for {task}; leave it out."
        )
    vars(forest).update(given)
    return forest


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    for name in _IDLE_FLAGS:
        flag(name, arguments.get(name, False))
    _forest(design, arguments).check(design)


def _fit_rf(design: Design, candidate: Candidate, context: Context) -> RandomForest:
    return _forest(design, {**context.arguments, **candidate}).fit_design(design, context.rng)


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
    # R draws for ties but never stores the generator's new state.
    labels = model.elect(votes, context.rng.copy()) if wanted.values else None
    return [Prediction(labels, votes / model.ntree_)]


def _importance(model: RandomForest, candidate: Candidate, design: Design) -> FloatArray:
    means, errors = model.permutation_importance_, model.permutation_importance_se_
    if means is None or errors is None:
        return model.impurity_importance_[:, None]
    scores: FloatArray = (means / np.where(errors < np.finfo(float).eps, 1.0, errors))[
        :, : design.n_classes or 1
    ]
    return np.tile(scores.mean(axis=1, keepdims=True), 2) if design.n_classes == 2 else scores


_forest_method = partial(
    Method,
    predict=_predict,
    parameters=("mtry",),
    grid=_grid,
    random_grid=_random_grid,
    simplest_first=("mtry",),
    arguments=frozenset(
        {"ntree", "nodesize", "maxnodes", "replace", "sampsize", "classwt", "cutoff"}
        | {"importance", "n_perm", *_IDLE_FLAGS}
    ),
    check=_check,
    importance=_importance,
    takes_factors=True,
    runs_in="threads",
)

METHODS: list[Method] = [
    _forest_method(name="rf", label="Random Forest", fit=_fit_rf, parity=Parity("identical")),
    _forest_method(
        name="parRF",
        label="Parallel Random Forest",
        fit=_fit_par_rf,
        parity=Parity("identical", note="Equal to R's without a parallel backend."),
    ),
]
