"""caret's "gbm"."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.arguments import flag
from pyensemble.core.arrays import FloatArray
from pyensemble.data.design import Design
from pyensemble.learners.boosting import GBMClassifier, GBMRegressor
from pyensemble.learners.boosting.estimators import checked_bag_fraction, distribution_for
from pyensemble.learners.cart.arithmetic import refuse_extreme_outcome
from pyensemble.methods.grids import crossed, grouped_by, zipped
from pyensemble.methods.record import Candidate, Context, Method, Parity, Prediction, Wanted

GBM = GBMClassifier | GBMRegressor


def _grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(
        n_trees=range(50, 50 * length + 1, 50),
        interaction_depth=range(1, length + 1),
        shrinkage=0.1,
        n_minobsinnode=10,
    )


def _random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    rng = context.rng
    return zipped(
        n_trees=rng.runif(length, 1, 5000).astype(np.int64),
        interaction_depth=rng.positions(10, length, replace=True) + 1,
        shrinkage=rng.runif(length, 0.001, 0.6),
        n_minobsinnode=rng.positions(21, length, replace=True) + 5,
    )


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    distribution_for(design.task, arguments.get("distribution"))
    checked_bag_fraction(arguments.get("bag_fraction", 0.5))
    flag("keep_data", arguments.get("keep_data", False))
    refuse_extreme_outcome(design)


def _fit(design: Design, candidate: Candidate, context: Context) -> GBM:
    # keep_data changes none of R's numbers; it only serves gbm.more.
    arguments = {name: v for name, v in context.arguments.items() if name != "keep_data"}
    learner = GBMRegressor if design.classes is None else GBMClassifier
    return learner(**candidate, **arguments).fit_design(design, context.rng)


def _predict(
    model: GBM, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    n_trees = [candidate["n_trees"] for candidate in candidates]
    if isinstance(model, GBMRegressor):
        return [Prediction(scores[:, 0]) for scores in model.staged_scores(x, n_trees)]
    return [Prediction(p.argmax(axis=1), p) for p in model.staged_probabilities(x, n_trees)]


def _importance(model: GBM, candidate: Candidate, design: Design) -> FloatArray:
    return model.relative_influence()[:, None]


METHODS = [
    Method(
        name="gbm",
        label="Stochastic Gradient Boosting",
        fit=_fit,
        predict=_predict,
        parameters=("n_trees", "interaction_depth", "shrinkage", "n_minobsinnode"),
        grid=_grid,
        random_grid=_random_grid,
        fit_groups=partial(
            grouped_by,
            names=("shrinkage", "interaction_depth", "n_minobsinnode"),
            largest="n_trees",
        ),
        simplest_first=("n_trees", "interaction_depth", "shrinkage"),
        arguments=frozenset({"bag_fraction", "distribution", "keep_data"}),
        check=_check,
        importance=_importance,
        takes_factors=True,
        takes_missing=True,
        takes_weights=True,
        runs_in="threads",
        parity=Parity(
            "identical",
            note="For the gaussian, bernoulli, adaboost and multinomial losses. R itself varies in "
            "two cases, which can differ: a classifier's tree that finds no split, and an ordered "
            "factor in a formula, whose contrasts' last bits depend on the processor.",
        ),
    )
]
