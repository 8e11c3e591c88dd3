"""caret's svmRadial, svmRadialSigma, svmRadialCost, svmLinear and svmPoly."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.learners.magnitudes import refuse_extreme_sizes
from pyensemble.learners.svm import SVMClassifier, SVMRegressor
from pyensemble.learners.svm.kernels import sigma_range
from pyensemble.methods.grids import crossed, refuse_huge_grid, zipped
from pyensemble.methods.record import (
    Candidate,
    Context,
    Method,
    Parity,
    Prediction,
    Wanted,
    most_probable,
)
from pyensemble.rng import RandomStream

_CLASS_ARGUMENTS = frozenset({"class_weights", "misorder_pairs", "prob_model"})
_REGRESSION_ARGUMENTS = frozenset({"epsilon"})
_ARGUMENTS = _CLASS_ARGUMENTS | _REGRESSION_ARGUMENTS | {"scaled", "tol", "shrinking", "cache"}
_HIGHEST_DEGREE = 3
_MOST_SIGMAS = 6

_PARITY = Parity(
    "identical",
    note="With four or more classes kernlab miscombines the pairs, so probabilities and the labels "
    "drawn from them differ unless misorder_pairs=True. With class_weights, kernlab inverts the "
    "probabilities of two classes that are not in alphabetical order; we do not.",
)


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    foreign = _REGRESSION_ARGUMENTS if design.classes else _CLASS_ARGUMENTS
    if misplaced := sorted(foreign.intersection(arguments)):
        task = "classification" if design.classes else "regression"
        raise ArgumentError(f"{misplaced[0]} has no effect on {task}; leave it out.")
    (SVMClassifier if design.classes else SVMRegressor)(**arguments).check_settings(design)


def _fit(kernel: str, design: Design, candidate: Candidate, context: Context) -> Any:
    settings = {"kernel": kernel, **candidate, **context.arguments}
    if not design.classes:
        return SVMRegressor(**settings).fit_design(design, context.rng)
    if not settings.setdefault("prob_model", context.class_probs) and context.class_probs:
        raise ArgumentError("prob_model=False contradicts class_probs=True; leave it out.")
    if weights := dict(settings.get("class_weights", {})):
        # A resample can lack a class that the whole data has.
        settings["class_weights"] = {c: w for c, w in weights.items() if c in design.classes}
    return SVMClassifier(**settings).fit_design(design, context.rng)


def _predict(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    if isinstance(model, SVMRegressor):
        return [Prediction(model.values(x))]
    if model.sigmoids_ is None and not wanted.probabilities:
        return [Prediction(model.positions(x))]
    return [most_probable(model.probabilities(x))]


def _costs(length: int) -> list[float]:
    return [2.0**power for power in range(-2, length - 2)]


def _random_costs(length: int, rng: RandomStream) -> list[float]:
    return [2.0**power for power in rng.runif(length, -5, 10).tolist()]


def _sigma_range(design: Design, rng: RandomStream) -> tuple[float, float]:
    refuse_extreme_sizes(design, SVMClassifier.size_limits)
    return sigma_range(design.x, rng)


def _radial_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(sigma=sum(_sigma_range(design, context.rng)) / 2, C=_costs(length))


def _sigma_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    sigmas = np.linspace(*_sigma_range(design, context.rng), min(length, _MOST_SIGMAS))
    return crossed(sigma=sigmas.tolist(), C=_costs(length))


def _cost_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return zipped(C=_costs(length))


def _radial_search(design: Design, length: int, context: Context) -> list[Candidate]:
    low, high = np.log(_sigma_range(design, context.rng))
    margin = 0.75 * (high - low)
    sigmas = np.exp(context.rng.runif(length, low - margin, high + margin))
    return zipped(sigma=sigmas, C=_random_costs(length, context.rng))


def _linear_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return [{"C": 1.0}]


def _cost_search(design: Design, length: int, context: Context) -> list[Candidate]:
    return zipped(C=_random_costs(length, context.rng))


def _polynomial_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    refuse_huge_grid(min(length, _HIGHEST_DEGREE) * length**2)
    return crossed(
        degree=range(1, min(length, _HIGHEST_DEGREE) + 1),
        scale=[10.0**power for power in range(-3, length - 3)],
        C=_costs(length),
    )


def _polynomial_search(design: Design, length: int, context: Context) -> list[Candidate]:
    rng = context.rng
    return zipped(
        degree=rng.positions(_HIGHEST_DEGREE, length, replace=True) + 1,
        scale=[10.0**power for power in rng.runif(length, -5, np.log10(2)).tolist()],
        C=_random_costs(length, rng),
    )


def _svm(name: str, label: str, kernel: str, **particulars: Any) -> Method:
    return Method(
        name=name,
        label=f"Support vector machine, {label} kernel",
        fit=partial(_fit, kernel),
        predict=_predict,
        arguments=_ARGUMENTS,
        check=_check,
        runs_in="threads",
        parity=_PARITY,
        **particulars,
    )


METHODS = [
    _svm(
        "svmRadial",
        "radial",
        "rbfdot",
        parameters=("sigma", "C"),
        grid=_radial_grid,
        random_grid=_radial_search,
        simplest_first=("C", "-sigma"),
    ),
    _svm(
        "svmRadialSigma",
        "radial",
        "rbfdot",
        parameters=("sigma", "C"),
        grid=_sigma_grid,
        random_grid=_radial_search,
        simplest_first=("C", "-sigma"),
    ),
    _svm(
        "svmRadialCost",
        "radial",
        "rbfdot",
        parameters=("C",),
        grid=_cost_grid,
        random_grid=_cost_search,
        simplest_first=("C",),
    ),
    _svm(
        "svmLinear",
        "linear",
        "vanilladot",
        parameters=("C",),
        grid=_linear_grid,
        random_grid=_cost_search,
        simplest_first=("C",),
    ),
    _svm(
        "svmPoly",
        "polynomial",
        "polydot",
        parameters=("degree", "scale", "C"),
        grid=_polynomial_grid,
        random_grid=_polynomial_search,
        simplest_first=("degree", "C", "scale"),
    ),
]
