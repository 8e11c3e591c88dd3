"""caret's glmnet."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyensemble.core.arguments import flag
from pyensemble.core.arrays import FloatArray
from pyensemble.core.departures import depart
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.learners.elastic_net.estimators import ElasticNetRegressor, elastic_net_for
from pyensemble.learners.elastic_net.validation import settings_for
from pyensemble.methods.grids import crossed, grouped_by, refuse_huge_grid, zipped
from pyensemble.methods.record import (
    Candidate,
    Context,
    DirectCall,
    FitGroup,
    Method,
    Parity,
    Prediction,
    Wanted,
    most_probable,
)

_PARAMETERS = ("alpha", "lambda_")
# caret scores a Poisson path's submodels by their logarithms, as if those were counts.
_AS_CARET = "log_submodels"


def _own(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name != _AS_CARET}


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    flag(_AS_CARET, arguments.get(_AS_CARET, False))
    if design.classes is None and arguments.get("family") == "binomial":
        raise ArgumentError(
            "For a regression outcome, glmnet's family must be 'gaussian' or 'poisson' in train. "
            "For 'binomial', convert y with pe.factor(y)."
        )
    settings_for(design, _own(arguments))


def _grid(design: Design, length: int, context: Context) -> list[Candidate]:
    """The inner penalties of a short path, for which caret ignores weights and arguments."""
    refuse_huge_grid(length**2)
    pilot = elastic_net_for(design, alpha=0.5, nlambda=length + 2)
    lambdas = pilot.fit_design(replace(design, weights=None), context.rng).path_.lambdas
    inner = lambdas[1:-1] if len(lambdas) > 2 else lambdas[-1:]
    return crossed(alpha=np.linspace(0.1, 1, length), lambda_=inner)


def _random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    alphas = context.rng.runif(length)
    return zipped(alpha=alphas, lambda_=2 ** context.rng.runif(length, -10, 3))


def _one_path_per_alpha(grid: Sequence[Candidate]) -> list[FitGroup]:
    """caret takes the alphas in their order of appearance."""
    return sorted(grouped_by(grid, ["alpha"], "lambda_"), key=lambda group: group.rows[0])


def _fit(design: Design, candidate: Candidate, context: Context) -> Any:
    learner = elastic_net_for(design, **candidate, **_own(context.arguments))
    return learner.fit_design(design, context.rng)


def _predict(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    penalties = [candidate["lambda_"] for candidate in candidates]
    if not isinstance(model, ElasticNetRegressor):
        return [most_probable(model.probabilities(x, penalty)) for penalty in penalties]
    if model.family == "poisson" and len(penalties) > 1:
        if context.arguments.get(_AS_CARET):
            return [
                Prediction(
                    model.values(x) if s == model.lambda_ else model.reading(s).links(x)[:, 0]
                )
                for s in penalties
            ]
        depart("poisson_submodels")
    return [Prediction(model.values(x, penalty)) for penalty in penalties]


def _importance(model: Any, candidate: Candidate, design: Design) -> FloatArray:
    return np.abs(np.atleast_2d(model.coef_)).T


def _check_directly(design: Design, arguments: Mapping[str, Any]) -> None:
    settings_for(design, {k: v for k, v in _own(arguments).items() if k not in _PARAMETERS})


def _fit_directly(design: Design, candidate: Candidate, context: Context) -> Any:
    """R's `lambda` replaces the path; it does not pick a point on it."""
    settings = {"alpha": candidate["alpha"], "lambda_": None, "lambdas": candidate["lambda_"]}
    learner = elastic_net_for(design, **settings, **_own(context.arguments))
    return learner.fit_design(design, context.rng)


def _at_one_penalty(model: Any, x: FloatArray, s: ArrayLike | None) -> FloatArray:
    reading = model.reading(s)
    if len(reading.penalties) > 1:
        raise ArgumentError(
            f"There are {len(reading.penalties)} penalties. Choose one with s=, or pass "
            'type="response" or type="link" to get a column for each.'
        )
    return np.asarray(reading.means(x)[0])


def _predict_directly(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    return [Prediction(_raw(model, x, context), _probabilities(model, x, context))]


def _raw(model: Any, x: FloatArray, context: Context, s: ArrayLike | None = None) -> Any:
    means = _at_one_penalty(model, x, s)
    return means[:, -1] if isinstance(model, ElasticNetRegressor) else means.argmax(axis=1)


def _probabilities(model: Any, x: FloatArray, context: Context, s: ArrayLike | None = None) -> Any:
    return _at_one_penalty(model, x, s)


def _links(model: Any, x: FloatArray, context: Context, s: ArrayLike | None = None) -> Any:
    reading = model.reading(s)
    return reading.labelled(reading.links(x), pd.RangeIndex(len(x)))


def _responses(model: Any, x: FloatArray, context: Context, s: ArrayLike | None = None) -> Any:
    reading = model.reading(s)
    return reading.labelled(reading.responses(x), pd.RangeIndex(len(x)))


METHODS = [
    Method(
        name="glmnet",
        label="Elastic net",
        fit=_fit,
        predict=_predict,
        parameters=_PARAMETERS,
        grid=_grid,
        random_grid=_random_grid,
        fit_groups=_one_path_per_alpha,
        simplest_first=("-lambda_", "alpha"),
        arguments=frozenset({*ElasticNetRegressor().get_params(), _AS_CARET})
        - {*_PARAMETERS, "lambdas"},
        check=_check,
        importance=_importance,
        takes_weights=True,
        runs_in="threads",
        direct=DirectCall(
            defaults={"alpha": 1.0, "lambda_": None},
            fit=_fit_directly,
            predict=_predict_directly,
            check=_check_directly,
            na_action="fail",
            types={
                "raw": _raw,
                "prob": _probabilities,
                "class": "raw",
                "link": _links,
                "response": _responses,
            },
        ),
        parity=Parity(
            "numerical",
            1e-8,
            note="Gaussian, Poisson and binomial fits are within 1e-9. A multinomial fit that "
            "separates the classes can differ by 1e-6. One with limits on its coefficients can end "
            "at another penalty than R's, and differ there by 0.03.",
        ),
    )
]
