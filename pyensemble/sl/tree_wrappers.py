"""The wrappers of trees, forests and boosting."""

import dataclasses
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arguments import flag
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.design import Column
from pyensemble.learners import boosting, cart, forest, xgb
from pyensemble.learners.forest.ranger import draw_seed
from pyensemble.rng import RandomStream
from pyensemble.sl.inputs import is_binary
from pyensemble.sl.linear_wrappers import one_permutation
from pyensemble.sl.wrapper_record import Case, Wrapper, means


class BestIteration(NamedTuple):
    model: boosting.GBMRegressor
    n_trees: int

    def values(self, x: FloatArray) -> FloatArray:
        return np.asarray(self.model.staged_responses(x, [self.n_trees])[0, :, 0])


def _fitted(case: Case, regressor: Any, classifier: Any, **settings: Any) -> Any:
    case.require_family("gaussian", "binomial")
    if case.is_binomial:
        return case.fitted_to_classes(classifier(**settings))
    return case.fitted(regressor(**settings))


def _rpart(
    case: Case,
    *,
    cp: float = 0.01,
    minsplit: int = 20,
    xval: int = 0,
    maxdepth: int = 30,
    minbucket: int | None = None,
) -> Any:
    limits = {"cp": cp, "minsplit": minsplit, "maxdepth": maxdepth, "minbucket": minbucket}
    return _fitted(case, cart.RpartRegressor, cart.RpartClassifier, xval=xval, **limits)


def _rpart_prune(
    case: Case,
    *,
    cp: float = 0.001,
    minsplit: int = 20,
    xval: int = 10,
    maxdepth: int = 20,
    minbucket: int = 5,
) -> Any:
    tree = _rpart(case, cp=cp, minsplit=minsplit, xval=xval, maxdepth=maxdepth, minbucket=minbucket)
    table = tree.cp_table_
    if "xerror" not in table:
        raise ArgumentError(f"Pruning needs xval of at least 2, not {xval!r}.")
    return tree.prune(table["CP"].iloc[table["xerror"].argmin()])


def _rpart_draws(case: Case, *, xval: int, **settings: Any) -> None:
    if xval:
        one_permutation(case)


def _ipredbagg(case: Case, *, nbagg: int = 100, control: Mapping[str, Any] | None = None) -> Any:
    control = {"xval": 0, "maxsurrogate": 0} if control is None else control
    return _fitted(
        case, cart.TreeBagRegressor, cart.TreeBagClassifier, nbagg=nbagg, control=control
    )


def _bagged(model: Any, x: FloatArray, rng: RandomStream) -> FloatArray:
    """For classes, the mean of the leaves' proportions rather than the share of votes."""
    if not hasattr(model, "classes_"):
        return means(model, x, rng)
    shares = [tree.probabilities[tree.destinations(x), 1] for tree in model.trees_]
    return np.asarray(np.mean(shares, axis=0))


def _bootstraps(case: Case, *, nbagg: int, **settings: Any) -> None:
    for _ in range(int(nbagg)):
        case.rng.positions(len(case.design.y), replace=True)


def grown_forest(case: Case, nodesize: int | None, **settings: Any) -> Any:
    """R's `randomForest`. For classes it predicts `case.new_x` while it grows, which draws."""
    if nodesize is not None:
        settings["nodesize"] = nodesize
    classifier = partial(forest.RandomForestClassifier, xtest=case.new_x)
    model = _fitted(case, forest.RandomForestRegressor, classifier, **settings)
    return model.set_params(xtest=None) if case.is_binomial else model


def _random_forest(
    case: Case,
    *,
    mtry: int | None = None,
    ntree: int = 1000,
    nodesize: int | None = None,
    maxnodes: int | None = None,
    importance: bool = False,
) -> Any:
    ordered = [column.name for column in case.design.columns if column.ordered]
    if ordered and not case.is_binomial:
        raise DataError(
            f"As in R, a regression refuses the ordered factors {listing(ordered)}. Pass their "
            "codes, .cat.codes."
        )
    return grown_forest(
        case, nodesize, mtry=mtry, ntree=ntree, maxnodes=maxnodes, importance=importance
    )


def _ranger(
    case: Case,
    *,
    num_trees: int = 500,
    mtry: int | None = None,
    probability: bool | None = None,
    min_node_size: int | None = None,
    replace: bool = True,
    sample_fraction: float | None = None,
) -> Any:
    if probability is not None and flag("probability", probability) != case.is_binomial:
        raise ArgumentError("probability must be True for the binomial family, and only for it.")
    if mtry is not None and mtry > case.n_given:
        draw_seed(case.rng)  # R has drawn its seed by the time that it refuses.
        raise ArgumentError(f"mtry is {mtry:g}, but there are only {case.n_given} columns.")
    if case.is_binomial and not is_binary(case.design.y):
        _two_seeds(case)  # R fits and predicts before it misses class 1.
    usual_size = 5 if case.family.name == "gaussian" else 1
    settings: dict[str, Any] = {
        "num_trees": num_trees,
        "mtry": mtry and int(mtry),
        "min_node_size": usual_size if min_node_size is None else min_node_size,
        "replace": replace,
        "sample_fraction": sample_fraction,
        "oob_error": False,
    }
    if case.is_binomial:
        return case.fitted_to_classes(forest.RangerClassifier(probability=True, **settings))
    return case.fitted(forest.RangerRegressor(**settings))


def _ranger_means(model: Any, x: FloatArray, rng: RandomStream) -> FloatArray:
    draw_seed(rng)
    return means(model, x, rng)


def _two_seeds(case: Case, **settings: Any) -> None:
    case.rng.runif(2)


def _gbm(
    case: Case,
    *,
    gbm_trees: int = 10_000,
    interaction_depth: int = 2,
    shrinkage: float = 0.001,
    bag_fraction: float = 0.5,
    cv_folds: int = 5,
    n_minobsinnode: int = 10,
    n_cores: int | None = None,
) -> BestIteration:
    case.require_family("gaussian", "binomial")
    if logical := [column.name for column in case.design.columns if column.is_logical]:
        seeds = _fold_seeds(case, cv_folds)  # R refuses as it starts on the first fold.
        if n_cores == 1:
            case.rng.reseed(seeds[0])
        raise DataError(
            f"As in R it refuses the True/False columns {listing(logical)}. Convert them with "
            ".astype(int)."
        )
    model = boosting.GBMRegressor(
        distribution="bernoulli" if case.is_binomial else "gaussian",
        n_trees=gbm_trees,
        interaction_depth=interaction_depth,
        shrinkage=shrinkage,
        bag_fraction=bag_fraction,
        cv_folds=cv_folds,
        n_minobsinnode=n_minobsinnode,
        n_cores=n_cores,
    )
    return BestIteration(case.fitted(model), model.best_iteration("cv"))


def _fold_seeds(case: Case, cv_folds: int) -> list[int]:
    one_permutation(case)
    return [int(seed) for seed in case.rng.runif(cv_folds, 1 - 2**31, 2**31)]


def _gbm_draws(
    case: Case, *, gbm_trees: int, cv_folds: int, n_cores: int | None, **settings: Any
) -> None:
    """Folds, their seeds, and a draw for each row and tree; on one core, the last fold's too."""
    n_rows, rng = len(case.design.y), case.rng
    seeds = _fold_seeds(case, cv_folds)
    if n_cores == 1:
        rng.reseed(seeds[-1])
        n_rows += n_rows - n_rows // cv_folds
    for _ in range(n_rows):
        rng.runif(gbm_trees)


def _xgboost(
    case: Case,
    *,
    ntrees: int = 1000,
    max_depth: int = 4,
    shrinkage: float = 0.1,
    minobspernode: float = 10,
) -> Any:
    settings = {"max_depth": max_depth, "eta": shrinkage, "min_child_weight": minobspernode}
    # To xgboost, ordered factors are categories too.
    columns = tuple(Column(column.name, column.levels) for column in case.design.columns)
    case = case._replace(design=dataclasses.replace(case.design, columns=columns))
    classifier = partial(xgb.XGBTreeClassifier, positive="second")
    return _fitted(case, xgb.XGBTreeRegressor, classifier, nrounds=ntrees, seed=0, **settings)


_trees = partial(Wrapper, coding="whole", runs_in="threads_if_slow")

TREE_WRAPPERS = {
    "SL.rpart": _trees(_rpart, weighted=True, draws=_rpart_draws),
    "SL.rpartPrune": _trees(_rpart_prune, weighted=True, draws=_rpart_draws),
    "SL.ipredbagg": _trees(_ipredbagg, _bagged, draws=_bootstraps),
    "SL.randomForest": _trees(_random_forest, draws=None),
    "SL.ranger": _trees(
        _ranger,
        _ranger_means,
        weighted=True,
        draws=_two_seeds,
        idle=("write_forest", "num_threads", "verbose"),
    ),
    "SL.gbm": _trees(_gbm, weighted=True, draws=_gbm_draws),
    "SL.xgboost": _trees(_xgboost, weighted=True, idle=("nthread", "verbose", "save_period")),
}
