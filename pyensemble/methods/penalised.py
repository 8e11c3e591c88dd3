"""caret's glmnet."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.data.design import Design
from pyensemble.learners.elastic_net.estimators import ElasticNetRegressor, elastic_net_for
from pyensemble.learners.elastic_net.settings import checked_settings
from pyensemble.methods.grids import crossed, grouped_by, refuse_huge_grid, zipped
from pyensemble.methods.record import (
    Candidate,
    Context,
    FitGroup,
    Method,
    Parity,
    Prediction,
    Wanted,
    most_probable,
)

_PARAMETERS = ("alpha", "lambda_")


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    checked_settings(elastic_net_for(design, **arguments).get_params(), design)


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
    learner = elastic_net_for(design, **candidate, **context.arguments)
    return learner.fit_design(design, context.rng)


def _predict(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    penalties = [candidate["lambda_"] for candidate in candidates]
    if isinstance(model, ElasticNetRegressor):
        return [Prediction(model.values(x, penalty)) for penalty in penalties]
    return [most_probable(model.probabilities(x, penalty)) for penalty in penalties]


def _importance(model: Any, candidate: Candidate, design: Design) -> FloatArray:
    return np.abs(np.atleast_2d(model.coef_)).T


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
        arguments=frozenset(ElasticNetRegressor().get_params()) - {*_PARAMETERS, "lambdas"},
        check=_check,
        importance=_importance,
        takes_weights=True,
        runs_in="threads",
        parity=Parity(
            "numerical",
            1e-8,
            note="Gaussian and binomial fits are within 1e-9. A multinomial path with limits on "
            "its coefficients can end at another penalty than R's, and differ there by 0.03.",
        ),
    )
]
