"""caret's "gbm"."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyensemble.core.arguments import flag
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.learners.boosting import GBMClassifier, GBMRegressor
from pyensemble.methods.grids import crossed, grouped_by, zipped
from pyensemble.methods.record import (
    Candidate,
    Context,
    DirectCall,
    Method,
    Parity,
    Prediction,
    Wanted,
)

GBM = GBMClassifier | GBMRegressor

_QUANTILE_ADVICE = 'As in R, name the quantile: distribution={"name": "quantile", "alpha": 0.25}.'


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


def _learner(design: Design, settings: Mapping[str, Any]) -> GBM:
    """The estimator for R's arguments."""
    own = dict(settings)
    # keep_data changes none of R's numbers; it only serves gbm.more.
    flag("keep_data", own.pop("keep_data", False))
    loss = own.get("distribution")
    if isinstance(loss, Mapping) and loss.get("name") == "quantile":
        if set(loss) != {"name", "alpha"}:
            raise ArgumentError(_QUANTILE_ADVICE)
        own |= {"distribution": "quantile", "alpha": loss["alpha"]}
    elif isinstance(loss, Mapping) and set(loss) == {"name"}:
        own["distribution"] = loss["name"]
    elif isinstance(loss, str) and loss == "quantile":
        raise ArgumentError(_QUANTILE_ADVICE)
    return GBMRegressor(**own) if design.classes is None else GBMClassifier(**own)


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    _learner(design, arguments).checked_settings(design)


def _fit(design: Design, candidate: Candidate, context: Context) -> GBM:
    model = _learner(design, {**candidate, **context.arguments}).fit_design(design, context.rng)
    if context.final:
        fitted = slice(int(model.train_fraction * len(design.y)))
        model.errors_ = {"train": model.deviances(design, fitted)} | model.errors_
    return model


def _predict(
    model: GBM, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    n_trees = [candidate["n_trees"] for candidate in candidates]
    if isinstance(model, GBMRegressor):
        return [Prediction(means[:, 0]) for means in model.staged_responses(x, n_trees)]
    return [Prediction(p.argmax(axis=1), p) for p in model.staged_probabilities(x, n_trees)]


def _importance(model: GBM, candidate: Candidate, design: Design) -> FloatArray:
    return model.relative_influence()[:, None]


def _fit_directly(design: Design, candidate: Candidate, context: Context) -> GBM:
    """Unlike caret, R's own function takes zeros and ones for events."""
    if context.arguments.get("distribution") is None and design.classes is None:
        guess = "bernoulli" if len(np.unique(design.y)) == 2 else "gaussian"
        context = context._replace(arguments={**context.arguments, "distribution": guess})
    return _fit(design, candidate, context)


def _at_iteration(model: GBM, x: FloatArray, context: Context, n_trees: int | None) -> Prediction:
    candidate = {"n_trees": model.best_iteration() if n_trees is None else n_trees}
    return _predict(model, x, [candidate], Wanted(True, True), context)[0]


def _predict_directly(
    model: GBM, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    return [_at_iteration(model, x, context, None)]


def _raw(model: GBM, x: FloatArray, context: Context, n_trees: int | None = None) -> Any:
    return _at_iteration(model, x, context, n_trees).values


def _probabilities(model: GBM, x: FloatArray, context: Context, n_trees: int | None = None) -> Any:
    if isinstance(model, GBMRegressor):
        raise ArgumentError('type="prob" is for classes. For zeros and ones, use type="response".')
    return _at_iteration(model, x, context, n_trees).probabilities


def _staged(
    scale: str, model: GBM, x: FloatArray, context: Context, n_trees: ArrayLike | None = None
) -> FloatArray | pd.DataFrame:
    """R's `predict`: a column for each class, or for each of several numbers of trees."""
    counts = np.ravel(model.best_iteration() if n_trees is None else n_trees).tolist()
    values = (model.staged_scores if scale == "link" else model.staged_responses)(x, counts)
    if values.shape[2] == 1:
        return values[0, :, 0] if len(counts) == 1 else pd.DataFrame(values[..., 0].T, None, counts)
    if len(counts) != 1:
        raise ArgumentError("A multinomial gbm predicts for one value of n_trees at a time.")
    return pd.DataFrame(values[0], columns=model.levels_)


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
        arguments=frozenset({"bag_fraction", "distribution", "keep_data", "train_fraction"}),
        check=_check,
        importance=_importance,
        takes_factors=True,
        takes_missing=True,
        takes_weights=True,
        runs_in="threads",
        direct=DirectCall(
            defaults={
                "n_trees": 100,
                "interaction_depth": 1,
                "shrinkage": 0.1,
                "n_minobsinnode": 10,
            },
            arguments=frozenset({"cv_folds", "class_stratify_cv", "n_cores"}),
            fit=_fit_directly,
            predict=_predict_directly,
            whole_factors=True,
            na_action="pass",
            types={
                "raw": _raw,
                "prob": _probabilities,
                "link": partial(_staged, "link"),
                "response": partial(_staged, "response"),
            },
        ),
        parity=Parity(
            "identical",
            note="For every loss but tdist, huberized, coxph and pairwise, which are refused. R "
            "itself varies in two cases, which can differ: a tree that finds no split, unless the "
            "loss is gaussian, and an ordered factor in a formula, whose contrasts' last bits "
            "depend on the processor.",
        ),
    )
]
