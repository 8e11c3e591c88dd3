"""caret's glm, lm and null."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pyensemble.core.arguments import choice, flag, fraction
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.learners.baseline import NullClassifier, NullRegressor
from pyensemble.learners.families import Family
from pyensemble.learners.glm import GLMClassifier, GLMRegressor, LMRegressor
from pyensemble.methods.record import (
    Candidate,
    Context,
    DirectCall,
    Method,
    Parity,
    Prediction,
    Wanted,
    single_candidate,
)


def _glm(design: Design, arguments: Mapping[str, Any]) -> GLMClassifier | GLMRegressor:
    return GLMClassifier(**arguments) if design.classes else GLMRegressor(**arguments)


def _check_glm(design: Design, arguments: Mapping[str, Any]) -> None:
    _glm(design, arguments).checked_settings(design)


def _fit_glm(design: Design, candidate: Candidate, context: Context) -> Any:
    return _glm(design, context.arguments).fit_design(design, context.rng)


def predict_glm(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    if isinstance(model, GLMRegressor):
        return [Prediction(model.values(x))]
    probabilities = model.probabilities(x)
    # At exactly one half, caret picks the second class.
    second = probabilities[:, 1]
    return [Prediction(np.where(np.isnan(second), -1, second >= 0.5), probabilities)]


def absolute_statistics(model: Any, candidate: Candidate, design: Design) -> FloatArray:
    """Each coefficient's distance from zero in standard errors; 0 for a dropped column."""
    with np.errstate(all="ignore"):
        statistics = np.abs(model.coef_ / model.coef_se_)
    return np.where(model.coef_ == 0, 0.0, statistics)[:, None]


def _lm_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return [{"intercept": True}]


def _fit_lm(design: Design, candidate: Candidate, context: Context) -> LMRegressor:
    return LMRegressor(candidate["intercept"]).fit_design(design, context.rng)


def _fit_null(design: Design, candidate: Candidate, context: Context) -> Any:
    model = NullClassifier() if design.classes else NullRegressor()
    return model.fit_design(design, context.rng)


def _check_glm_call(design: Design, arguments: Mapping[str, Any]) -> None:
    if design.classes and "family" not in arguments:
        raise ArgumentError(
            'glm\'s default family is "gaussian", but y holds classes. Pass family="binomial".'
        )
    _check_glm(design, arguments)


def _link_values(model: Any, x: FloatArray, context: Context, se_fit: bool = False) -> Any:
    linear = model.linear_predictor(x)
    if not flag("se_fit", se_fit):
        return linear
    return pd.DataFrame({"fit": linear, "se_fit": model.linear_errors(x)})


def _mean_values(model: Any, x: FloatArray, context: Context, se_fit: bool = False) -> Any:
    family, linear = Family(model.family_, model.link_), model.linear_predictor(x)
    if not flag("se_fit", se_fit):
        return family.mean(linear)
    errors = model.linear_errors(x) * np.abs(family.slope(linear))
    return pd.DataFrame({"fit": family.mean(linear), "se_fit": errors})


def _lm_values(
    model: LMRegressor,
    x: FloatArray,
    context: Context,
    interval: str = "none",
    level: float = 0.95,
    se_fit: bool = False,
) -> Any:
    """R's intervals. One for a prediction takes each new row to have weight 1."""
    table = {"fit": model.values(x)}
    if choice("interval", interval, ("none", "confidence", "prediction")) != "none":
        noise = model.dispersion_ if interval == "prediction" else 0.0
        quantile = special.stdtrit(model.df_residual_, (1 + fraction("level", level)) / 2)
        half = quantile * np.sqrt(model.linear_errors(x) ** 2 + noise)
        table |= {"lwr": table["fit"] - half, "upr": table["fit"] + half}
    if flag("se_fit", se_fit):
        table["se_fit"] = model.linear_errors(x)
    return pd.DataFrame(table) if len(table) > 1 else table["fit"]


METHODS = [
    Method(
        name="glm",
        label="Generalised linear model",
        fit=_fit_glm,
        predict=predict_glm,
        tasks=("regression", "binary"),
        random_grid=single_candidate,
        arguments=frozenset({"family", "link", "maxit", "epsilon"}),
        check=_check_glm,
        direct=DirectCall(
            arguments=frozenset({"intercept"}),
            check=_check_glm_call,
            drops_unused_levels=True,
            types={"link": _link_values, "response": _mean_values},
        ),
        importance=absolute_statistics,
        takes_weights=True,
        runs_in="threads",
        parity=Parity(
            "numerical",
            1e-6,
            note="Within 1e-9 unless the classes are separated. A separated fit can differ by a "
            "few times 1e-6, and now and then wholly, as R's does from itself when the rows are "
            "reordered.",
        ),
    ),
    Method(
        name="lm",
        label="Linear regression",
        fit=_fit_lm,
        tasks=("regression",),
        parameters=("intercept",),
        grid=_lm_grid,
        random_grid=_lm_grid,
        direct=DirectCall(
            defaults={"intercept": True},
            drops_unused_levels=True,
            types={"raw": _lm_values, "response": _lm_values},
        ),
        importance=absolute_statistics,
        takes_weights=True,
        runs_in="threads",
        parity=Parity("identical"),
    ),
    Method(
        name="null",
        label="The mean, or the commonest class",
        fit=_fit_null,
        random_grid=single_candidate,
        takes_factors=True,
        takes_missing=True,
        takes_empty_classes=True,
        runs_in="threads",
        parity=Parity("identical"),
    ),
]
