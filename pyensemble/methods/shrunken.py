"""caret's lasso, ridge, enet, pcr, pda and glmboost: linear models held back by one setting."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.arguments import choice, flag, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, warn
from pyensemble.data.design import Design
from pyensemble.learners.glmboost import GLMBoostClassifier, GLMBoostRegressor
from pyensemble.learners.lars import EnetRegressor, RidgeRegressor
from pyensemble.learners.pcr import PCRRegressor
from pyensemble.learners.pda import PDAClassifier
from pyensemble.methods.grids import crossed, grouped_by, penalty_ladder, reordered, zipped
from pyensemble.methods.record import (
    CLASS_TASKS,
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

_ENET_PARITY = Parity(
    "numerical",
    1e-8,
    note="Constant columns, which R refuses, are dropped. Nearly collinear columns cost digits.",
)


def _fit(kind: type[Any], design: Design, candidate: Candidate, context: Context) -> Any:
    return kind(**candidate, **context.arguments).fit_design(design, context.rng)


def _predict_along(
    parameter: str,
    model: Any,
    x: FloatArray,
    candidates: Sequence[Candidate],
    wanted: Wanted,
    context: Context,
) -> list[Prediction]:
    """One fit's predictions at each candidate's value of `parameter`."""
    settings = [candidate[parameter] for candidate in candidates]
    if hasattr(model, "classes_"):
        return [most_probable(model.probabilities(x, setting)) for setting in settings]
    return [Prediction(model.values(x, setting)) for setting in settings]


def _check_flags(design: Design, arguments: Mapping[str, Any]) -> None:
    for name, value in arguments.items():
        flag(name, value)


def _penalty_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(lambda_=penalty_ladder(length))


def _random_penalties(design: Design, length: int, context: Context) -> list[Candidate]:
    return zipped(lambda_=10 ** context.rng.runif(length, -5, 1))


def _lasso_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(fraction=np.linspace(0.1, 0.9, length))


def _lasso_random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return zipped(fraction=context.rng.runif(length))


def _enet_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    grid = crossed(lambda_=penalty_ladder(length), fraction=np.linspace(0.05, 1, length))
    return reordered(grid, ("fraction", "lambda_"))


def _enet_random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    penalties = 10 ** context.rng.runif(length, -5, 1)
    return zipped(fraction=context.rng.runif(length), lambda_=penalties)


def _largest_penalty_first(grid: Sequence[Candidate]) -> list[FitGroup]:
    return grouped_by(grid, ["lambda_"], "fraction")[::-1]


def _at_fraction(
    model: EnetRegressor, x: FloatArray, context: Context, s: Any = None, mode: str = "fraction"
) -> FloatArray:
    choice("mode", mode, ["fraction"])
    return model.values(x, s)


def _most_components(design: Design) -> int:
    return max(len(design.columns) - 1, 1)


def _pcr_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(ncomp=range(1, min(_most_components(design), length) + 1))


def _pcr_random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    drawn = context.rng.positions(_most_components(design), length, replace=True) + 1
    return crossed(ncomp=dict.fromkeys(drawn.tolist()))


def _fit_pcr(design: Design, candidate: Candidate, context: Context) -> PCRRegressor:
    model: PCRRegressor = _fit(PCRRegressor, design, candidate, context)
    if model.ncomp_ < model.ncomp:
        warn(
            f"pcr has room for only {model.ncomp_} component(s) in these rows, so a larger ncomp "
            "gives that same model. R fits the rest to rounding error, or fails, so its results "
            "differ there. Lower ncomp, or remove collinear columns."
        )
    return model


def _all_components(design: Design, arguments: Mapping[str, Any]) -> Candidate:
    return {"ncomp": min(len(design.columns), len(design.y) - 1)}


def _with_components(
    model: PCRRegressor, x: FloatArray, context: Context, ncomp: Any = None
) -> FloatArray:
    return model.values(x, None if ncomp is None else whole_number("ncomp", ncomp, 1, model.ncomp))


def _glmboost_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(mstop=range(50, 50 * length + 1, 50), prune="no")


def _glmboost_random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    steps = context.rng.positions(1000, length, replace=True) + 1
    answers = np.array(["yes", "no"])[context.rng.positions(2, length, replace=True)]
    return zipped(mstop=steps, prune=answers)


def _glmboost(design: Design, settings: Mapping[str, Any]) -> Any:
    """The learner. R takes `nu` and `mstop` inside `control`, and the family as an object."""
    given = dict(settings)
    usual = "Binomial" if design.classes else "Gaussian"
    choice("family", str(given.pop("family", usual)).removesuffix("()"), [usual])
    control = given.pop("control", {})
    if not isinstance(control, Mapping) or not set(control) <= {"mstop", "nu"}:
        raise ArgumentError(f"control must be a dict of mstop and nu, not {control!r}.")
    kind = GLMBoostClassifier if design.classes else GLMBoostRegressor
    return kind(**{**control, **given})


def _check_glmboost(design: Design, arguments: Mapping[str, Any]) -> None:
    _glmboost(design, arguments).checked_settings()


def _fit_glmboost(design: Design, candidate: Candidate, context: Context) -> Any:
    return _glmboost(design, {**context.arguments, **candidate}).fit_design(design, context.rng)


def _glmboost_defaults(design: Design, arguments: Mapping[str, Any]) -> Candidate:
    control = {"control": arguments.get("control", {})}
    return {"mstop": _glmboost(design, control).mstop, "prune": "no"}


def _boosted_link(model: Any, x: FloatArray, context: Context) -> Any:
    return model.linear_predictor(x)


def _boosted_response(model: Any, x: FloatArray, context: Context) -> Any:
    return model.probabilities(x)[:, 1] if hasattr(model, "classes_") else model.values(x)


def _absolute_slopes(model: Any, candidate: Candidate, design: Design) -> FloatArray:
    return np.asarray(np.abs(model.coef_)[:, None])


METHODS = [
    Method(
        name="lasso",
        label="The lasso",
        fit=partial(_fit, EnetRegressor),
        predict=partial(_predict_along, "fraction"),
        tasks=("regression",),
        parameters=("fraction",),
        grid=_lasso_grid,
        random_grid=_lasso_random_grid,
        fit_groups=partial(grouped_by, names=(), largest="fraction"),
        simplest_first=("fraction",),
        arguments=frozenset({"normalize"}),
        check=_check_flags,
        parity=_ENET_PARITY,
        direct=DirectCall(defaults={"fraction": 1.0}, types={"raw": _at_fraction}),
    ),
    Method(
        name="ridge",
        label="Ridge regression",
        fit=partial(_fit, RidgeRegressor),
        tasks=("regression",),
        parameters=("lambda_",),
        grid=_penalty_grid,
        random_grid=_random_penalties,
        simplest_first=("-lambda_",),
        runs_in="threads",
        parity=_ENET_PARITY,
        direct=DirectCall(defaults={"lambda_": 0.0}),
    ),
    Method(
        name="enet",
        label="Elastic net, by its exact path",
        fit=partial(_fit, EnetRegressor),
        predict=partial(_predict_along, "fraction"),
        tasks=("regression",),
        parameters=("fraction", "lambda_"),
        grid=_enet_grid,
        random_grid=_enet_random_grid,
        fit_groups=_largest_penalty_first,
        simplest_first=("fraction", "-lambda_"),
        parity=_ENET_PARITY,
        direct=DirectCall(
            defaults={"lambda_": 0.0, "fraction": 1.0},
            arguments=frozenset({"normalize"}),
            types={"raw": _at_fraction, "fit": _at_fraction},
        ),
    ),
    Method(
        name="pcr",
        label="Principal component regression",
        fit=_fit_pcr,
        predict=partial(_predict_along, "ncomp"),
        tasks=("regression",),
        parameters=("ncomp",),
        grid=_pcr_grid,
        random_grid=_pcr_random_grid,
        fit_groups=partial(grouped_by, names=(), largest="ncomp"),
        simplest_first=("ncomp",),
        arguments=frozenset({"scale"}),
        check=_check_flags,
        takes_factors=True,
        runs_in="threads",
        parity=Parity(
            "numerical",
            1e-8,
            note="Components beyond the predictors' rank, which R fits to rounding error, are left "
            "out with a warning.",
        ),
        direct=DirectCall(
            defaults=_all_components, types={"raw": _with_components, "response": _with_components}
        ),
    ),
    Method(
        name="pda",
        label="Penalised discriminant analysis",
        fit=partial(_fit, PDAClassifier),
        tasks=CLASS_TASKS,
        parameters=("lambda_",),
        grid=_penalty_grid,
        random_grid=_random_penalties,
        simplest_first=("lambda_",),
        runs_in="threads",
        parity=Parity(
            "numerical",
            1e-8,
            note="Case weights are refused; R applies them to only a part of the fit. Without a "
            "penalty, constant or collinear columns can leave R with no probabilities; here they "
            "do no harm. Columns whose sizes differ by millions cost digits.",
        ),
        direct=DirectCall(defaults={"lambda_": 1.0}, types={"class": "raw", "posterior": "prob"}),
    ),
    Method(
        name="glmboost",
        label="Boosted linear model",
        fit=_fit_glmboost,
        predict=partial(_predict_along, "mstop"),
        tasks=("regression", "binary"),
        parameters=("mstop", "prune"),
        grid=_glmboost_grid,
        random_grid=_glmboost_random_grid,
        fit_groups=partial(grouped_by, names=("prune",), largest="mstop"),
        simplest_first=("mstop", "prune"),
        arguments=frozenset({"center", "control", "family"}),
        check=_check_glmboost,
        importance=_absolute_slopes,
        takes_weights=True,
        parity=Parity("numerical", 1e-8),
        direct=DirectCall(
            defaults=_glmboost_defaults,
            needs_intercept=True,
            types={"class": "raw", "link": _boosted_link, "response": _boosted_response},
        ),
    ),
]
