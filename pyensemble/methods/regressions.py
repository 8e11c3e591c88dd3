"""caret's rlm, bayesglm, lmStepAIC and glmStepAIC: relatives of lm and glm."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.data.contrasts import expanded_columns
from pyensemble.data.design import Design
from pyensemble.learners.bayesglm import BayesGLMClassifier, BayesGLMRegressor
from pyensemble.learners.families import Family
from pyensemble.learners.robust import PSI_FUNCTIONS, RLMRegressor
from pyensemble.learners.stepwise import StepGLMClassifier, StepGLMRegressor, StepLMRegressor
from pyensemble.methods.grids import crossed
from pyensemble.methods.linear import absolute_statistics, predict_glm
from pyensemble.methods.record import (
    Candidate,
    Context,
    DirectCall,
    Method,
    Parity,
    Prediction,
    Wanted,
    predict_learner,
    single_candidate,
)

_SEARCH_ARGUMENTS = frozenset({"direction", "k", "steps"})


def _check(learner: Any, design: Design, arguments: Mapping[str, Any]) -> None:
    learner(design, arguments).checked_settings(design)


def _fit(learner: Any, design: Design, candidate: Candidate, context: Context) -> Any:
    return learner(design, context.arguments).fit_design(design, context.rng)


def _rlm_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(intercept=(True, False), psi=list(PSI_FUNCTIONS))


def _check_rlm(design: Design, arguments: Mapping[str, Any]) -> None:
    RLMRegressor(**arguments).checked_settings()


def _fit_rlm(design: Design, candidate: Candidate, context: Context) -> RLMRegressor:
    return RLMRegressor(**candidate, **context.arguments).fit_design(design, context.rng)


def _rlm_importance(model: RLMRegressor, candidate: Candidate, design: Design) -> FloatArray:
    """A factor that arrived whole takes the value of its most important contrast."""
    ends = np.cumsum([len(expanded_columns((column,))) for column in model.codings_])
    parts = np.split(absolute_statistics(model, candidate, design), ends[:-1])
    return np.array([part.max(axis=0, initial=0) for part in parts])


def _bayesglm(design: Design, arguments: Mapping[str, Any]) -> Any:
    return (BayesGLMClassifier if design.classes else BayesGLMRegressor)(**arguments)


def _check_bayesglm(design: Design, arguments: Mapping[str, Any]) -> None:
    _bayesglm(design, arguments).checked_priors(design)


def _step_lm(design: Design, arguments: Mapping[str, Any]) -> StepLMRegressor:
    return StepLMRegressor(**arguments)


def _step_glm(design: Design, arguments: Mapping[str, Any]) -> Any:
    """A forward search starts from the intercept. That of lmStepAIC does not, and stays full."""
    start = "intercept" if arguments.get("direction") == "forward" else "full"
    kind = StepGLMClassifier if design.classes else StepGLMRegressor
    return kind(**{"start": start, **arguments})


def _predict_step_glm(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    predict = predict_glm if hasattr(model, "classes_") else predict_learner
    return predict(model.model_, model.term_values(x), candidates, wanted, context)


def _step(design: Design, arguments: Mapping[str, Any]) -> Any:
    """The search of `step(lm(...))`, or with a family that of `step(glm(...))`."""
    learner = _step_glm(design, arguments)
    if design.classes or "family" in arguments:
        return learner
    return StepLMRegressor(**{**arguments, "start": learner.start})


def _on_glm_scale(kind: str, model: Any, x: FloatArray, context: Context) -> FloatArray:
    """R's predictions of type "link" or "response"."""
    if hasattr(model, "model_"):
        model, x = model.model_, model.term_values(x)
    linear: FloatArray = model.linear_predictor(x)
    if kind == "link" or not hasattr(model, "family_"):
        return linear
    return Family(model.family_, model.link_).mean(linear)


_GLM_TYPES = {kind: partial(_on_glm_scale, kind) for kind in ("link", "response")}
_SEARCH_CALL = DirectCall(
    arguments=frozenset({"start", "interactions"}),
    whole_factors=True,
    needs_intercept=True,
    drops_unused_levels=True,
    types=_GLM_TYPES,
)

METHODS = [
    Method(
        name="rlm",
        label="Robust linear regression",
        fit=_fit_rlm,
        tasks=("regression",),
        parameters=("intercept", "psi"),
        grid=_rlm_grid,
        random_grid=_rlm_grid,
        arguments=frozenset({"maxit", "acc"}),
        check=_check_rlm,
        importance=_rlm_importance,
        takes_factors=True,
        takes_weights=True,
        parity=Parity(
            "numerical",
            1e-8,
            note="Constant or collinear columns, which R refuses, are dropped. Formulas with "
            "calls such as I(x^2), on which caret's rlm fails, work.",
        ),
        direct=DirectCall(
            defaults={"intercept": True, "psi": "psi.huber"},
            arguments=frozenset({"intercept"}),
            drops_unused_levels=True,
        ),
    ),
    Method(
        name="bayesglm",
        label="Generalised linear model with weak priors",
        fit=partial(_fit, _bayesglm),
        predict=predict_glm,
        tasks=("regression", "binary"),
        random_grid=single_candidate,
        arguments=frozenset(BayesGLMRegressor().get_params()),
        check=_check_bayesglm,
        takes_weights=True,
        runs_in="threads",
        parity=Parity("numerical", 1e-8),
        direct=DirectCall(needs_intercept=True, drops_unused_levels=True, types=_GLM_TYPES),
    ),
    Method(
        name="lmStepAIC",
        label="Linear regression with stepwise selection",
        fit=partial(_fit, _step_lm),
        tasks=("regression",),
        random_grid=single_candidate,
        arguments=_SEARCH_ARGUMENTS,
        check=partial(_check, _step_lm),
        takes_factors=True,
        takes_weights=True,
        parity=Parity("numerical", 1e-8),
        direct=_SEARCH_CALL,
    ),
    Method(
        name="glmStepAIC",
        label="Generalised linear model with stepwise selection",
        fit=partial(_fit, _step_glm),
        predict=_predict_step_glm,
        tasks=("regression", "binary"),
        random_grid=single_candidate,
        arguments=_SEARCH_ARGUMENTS | {"family"},
        check=partial(_check, _step_glm),
        takes_factors=True,
        takes_weights=True,
        parity=Parity(
            "numerical",
            1e-8,
            note="Where the classes are separated, the fit can differ as glm's does.",
        ),
        direct=(
            _SEARCH_CALL,
            replace(_SEARCH_CALL, names=("step", "stepAIC"), fit=partial(_fit, _step)),
        ),
    ),
]
