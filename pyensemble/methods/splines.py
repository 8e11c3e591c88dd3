"""caret's "earth" and "gcvEarth"."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arguments import choice
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.learners.mars import EarthClassifier, EarthRegressor
from pyensemble.methods.grids import crossed, grouped_by, refuse_huge_grid, zipped
from pyensemble.methods.record import (
    Candidate,
    Context,
    DirectCall,
    Method,
    Parity,
    Prediction,
    Wanted,
    one_fit_each,
    predict_learner,
)

Earth = EarthClassifier | EarthRegressor

_PARAMETERS = ("nprune", "degree")
_GLM_ARGUMENTS = ("family", "maxit")
_CARETS_GLM = {"family": "binomial", "maxit": 100}


class _Unpruned(NamedTuple):
    """A resample's fit, with the rows that its smaller models are refitted to."""

    model: Earth
    design: Design


def _learner(design: Design, settings: Mapping[str, Any], usual_glm: Mapping[str, Any]) -> Earth:
    """The estimator for R's arguments. `usual_glm` applies to classes if they name no `glm`."""
    own = {name: value for name, value in settings.items() if name != "glm"}
    glm = settings.get("glm")
    if glm is None:
        glm = usual_glm if design.classes else {}
    elif not isinstance(glm, Mapping) or "family" not in glm:
        raise ArgumentError(f'glm must be a dict such as {{"family": "binomial"}}, not {glm!r}.')
    for name in glm:
        choice("Each key of glm", name, _GLM_ARGUMENTS)
    return (EarthClassifier if design.classes else EarthRegressor)(**own, **glm)


def _check_directly(design: Design, arguments: Mapping[str, Any]) -> None:
    _learner(design, arguments, _CARETS_GLM).checked_rules(design)


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    if design.classes is None and arguments.get("glm") is not None:
        raise ArgumentError(
            "With a numeric outcome, caret would score earth's glm on the link scale. Leave glm "
            "out, convert y with pe.factor(y) if it holds classes, or use pe.fit."
        )
    _check_directly(design, arguments)


def _most_terms(design: Design, context: Context) -> int:
    """From the length of a default forward pass, whatever the user's arguments are."""
    pilot = _learner(design, {"nprune": 1}, {"family": "gaussian"}).fit_design(design, context.rng)
    return min(200, int(0.75 * len(pilot.forward_terms_.dirs)) + 2)


def _grid(design: Design, length: int, context: Context) -> list[Candidate]:
    refuse_huge_grid(length)
    sizes = np.linspace(2, _most_terms(design, context), length).astype(np.int64)
    return crossed(nprune=np.unique(sizes), degree=1)


def _random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    most = _most_terms(design, context)
    # To R's sample, the single number 2 stands for 1 and 2.
    least = 2 if most > 2 else 1
    sizes = context.rng.positions(most - least + 1, length, replace=True) + least
    return zipped(nprune=sizes, degree=context.rng.positions(2, length, replace=True) + 1)


def _additive(design: Design, length: int, context: Context) -> list[Candidate]:
    return [{"degree": 1}]


def _fit(design: Design, candidate: Candidate, context: Context) -> Earth:
    learner = _learner(design, {**candidate, **context.arguments}, _CARETS_GLM)
    return learner.fit_design(design, context.rng)


def _fit_for_submodels(design: Design, candidate: Candidate, context: Context) -> Earth | _Unpruned:
    model = _fit(design, candidate, context)
    return model if context.final else _Unpruned(model, design)


def _predict_submodels(
    fitted: Earth | _Unpruned,
    x: FloatArray,
    candidates: Sequence[Candidate],
    wanted: Wanted,
    context: Context,
) -> list[Prediction]:
    if not isinstance(fitted, _Unpruned):
        return predict_learner(fitted, x, candidates, wanted, context)
    model, design = fitted
    sizes = [model.size_under(candidate["nprune"]) for candidate in candidates]
    made = {}
    for size, candidate in dict(zip(sizes, candidates, strict=True)).items():
        pruned = model if size == len(model.coef_) else _fit(design, candidate, context)
        made[size] = predict_learner(pruned, x, [candidate], wanted, context)[0]
    return [made[size] for size in sizes]


def _importance(fitted: Earth | _Unpruned, candidate: Candidate, design: Design) -> FloatArray:
    """caret does not list the predictors that are in none of the subsets."""
    model = fitted.model if isinstance(fitted, _Unpruned) else fitted
    table = model.importance()
    values = np.where(model.terms_.dirs.any(axis=0), table["gcv"], 0)
    return np.ma.masked_where(table["nsubsets"].to_numpy() == 0, values)[:, None]


def _fit_directly(design: Design, candidate: Candidate, context: Context) -> Earth:
    """Unless asked for a glm, R's own function fits classes by least squares."""
    learner = _learner(design, {**candidate, **context.arguments}, {"family": "gaussian"})
    return learner.fit_design(design, context.rng)


def _by_response(model: Earth, values: FloatArray) -> FloatArray | pd.DataFrame:
    if values.shape[1] == 1:
        return values[:, 0]
    return pd.DataFrame(values, columns=model.response_names())


def _links(model: Earth, x: FloatArray, context: Context) -> FloatArray | pd.DataFrame:
    return _by_response(model, model.links(x))


def _responses(model: Earth, x: FloatArray, context: Context) -> FloatArray | pd.DataFrame:
    return _by_response(model, model.responses(x))


_DIRECT = DirectCall(
    defaults={"nprune": None, "degree": 1},
    fit=_fit_directly,
    predict=predict_learner,
    check=_check_directly,
    na_action="fail",
    types={
        "class": "raw",
        "link": _links,
        "response": _responses,
    },
)

_EARTH = Method(
    name="earth",
    label="Multivariate Adaptive Regression Splines",
    fit=_fit_for_submodels,
    predict=_predict_submodels,
    parameters=_PARAMETERS,
    grid=_grid,
    random_grid=_random_grid,
    fit_groups=partial(grouped_by, names=("degree",), largest="nprune"),
    simplest_first=("degree", "nprune"),
    arguments=frozenset({*EarthRegressor().get_params(), "glm"}) - {*_PARAMETERS, *_GLM_ARGUMENTS},
    check=_check,
    importance=_importance,
    takes_empty_classes=True,
    direct=_DIRECT,
    parity=Parity(
        "numerical",
        1e-8,
        note="Where two terms gain exactly alike (a rescaled copy of a column, a factor's last "
        "contrasts, products with a 0/1 column), rounding picks one in R and the first wins here, "
        "and the models can differ from there on. Rounding also picks between equally probable "
        "classes. Where the terms separate the classes, probabilities can differ as they do "
        "between R's own builds. Case weights are refused.",
    ),
)

METHODS = [
    _EARTH,
    replace(
        _EARTH,
        name="gcvEarth",
        label="Multivariate Adaptive Regression Splines, pruned by GCV",
        fit=_fit,
        predict=predict_learner,
        parameters=("degree",),
        grid=_additive,
        random_grid=_additive,
        fit_groups=one_fit_each,
        simplest_first=("degree",),
        direct=replace(_DIRECT, defaults={"degree": 1}),
    ),
]
