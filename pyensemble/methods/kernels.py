"""caret's svmRadial, svmRadialSigma, svmRadialCost, svmLinear and svmPoly."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.arguments import choice
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.learners.magnitudes import refuse_extreme_sizes
from pyensemble.learners.svm import SVMClassifier, SVMRegressor
from pyensemble.learners.svm.kernels import KERNEL_NAMES, sigma_range
from pyensemble.learners.svm.scaling import columns_to_scale
from pyensemble.methods.grids import crossed, refuse_huge_grid, zipped
from pyensemble.methods.record import (
    Candidate,
    Context,
    DirectCall,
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
_KERNEL_DEFAULTS: dict[str, dict[str, float]] = {
    "rbfdot": {"sigma": 1.0},
    "vanilladot": {},
    "polydot": {"degree": 1, "scale": 1.0, "offset": 1.0},
}
_HIGHEST_DEGREE = 3
_MOST_SIGMAS = 6

_PARITY = Parity(
    "identical",
    note="With four or more classes kernlab miscombines the pairs, so probabilities and the labels "
    "drawn from them differ unless misorder_pairs=True. With class_weights, kernlab inverts the "
    "probabilities of two classes that are not in alphabetical order; we do not. A linear or "
    "polynomial kernel on large, unscaled columns loses digits.",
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


def _ksvm_arguments(design: Design, given: Mapping[str, Any]) -> dict[str, Any]:
    """The learner's arguments from those of `ksvm`."""
    arguments = dict(given)
    own_type = "C-svc" if design.classes else "eps-svr"
    if (asked := arguments.pop("type", own_type)) != own_type:
        raise ArgumentError(
            f"type={asked!r} is not available for this outcome. ksvm fits 'C-svc' to a Categorical "
            "or text outcome, and 'eps-svr' to numbers."
        )
    kernel = choice("kernel", arguments.setdefault("kernel", "rbfdot"), KERNEL_NAMES)
    if (kpar := arguments.pop("kpar", "automatic")) != "automatic":
        defaults = _KERNEL_DEFAULTS[kernel]
        if not (isinstance(kpar, Mapping) and kpar.keys() <= defaults.keys()):
            raise ArgumentError(
                f'kpar for {kernel} must be "automatic" or a dict like {defaults}, not {kpar!r}.'
            )
        arguments |= {**defaults, **kpar}
    if (coded := arguments.pop("factor_columns", None)) is not None:
        asked = columns_to_scale(arguments.get("scaled", True), len(design.columns))
        arguments["scaled"] = (asked & ~np.array(coded)).tolist()
    return arguments


def _check_ksvm(design: Design, arguments: Mapping[str, Any]) -> None:
    _check(design, _ksvm_arguments(design, arguments))


def _fit_ksvm(design: Design, candidate: Candidate, context: Context) -> Any:
    if candidate["sigma"] is not None:
        raise ArgumentError(
            "R's ksvm would ignore sigma given like this. Write kpar={'sigma': ...}, or leave it "
            "out to have it estimated."
        )
    arguments = _ksvm_arguments(design, context.arguments)
    return _fit("rbfdot", design, candidate, context._replace(arguments=arguments))


def _predict_ksvm(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    """Unlike caret, kernlab takes labels from the pairs' votes even if it has probabilities."""
    if isinstance(model, SVMRegressor):
        return [Prediction(model.values(x))]
    probabilities = model.probabilities(x) if wanted.probabilities else None
    return [Prediction(model.most_voted(x) if wanted.values else None, probabilities)]


def _decisions(model: Any, x: FloatArray, context: Context) -> FloatArray:
    made: FloatArray = model.values(x) if isinstance(model, SVMRegressor) else model.decisions(x)
    return made


_RADIAL_DEFAULTS = {"sigma": None, "C": 1.0}
_KSVM = DirectCall(
    names=("ksvm",),
    defaults=_RADIAL_DEFAULTS,
    arguments=frozenset({"kernel", "kpar", "type", "factor_columns"}),
    fit=_fit_ksvm,
    predict=_predict_ksvm,
    check=_check_ksvm,
    drops_intercept=True,
    types={"response": "raw", "probabilities": "prob", "decision": _decisions},
)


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
        direct=(DirectCall(defaults=_RADIAL_DEFAULTS), _KSVM),
        grid=_radial_grid,
        random_grid=_radial_search,
        simplest_first=("C", "-sigma"),
    ),
    _svm(
        "svmRadialSigma",
        "radial",
        "rbfdot",
        parameters=("sigma", "C"),
        direct=DirectCall(defaults=_RADIAL_DEFAULTS),
        grid=_sigma_grid,
        random_grid=_radial_search,
        simplest_first=("C", "-sigma"),
    ),
    _svm(
        "svmRadialCost",
        "radial",
        "rbfdot",
        parameters=("C",),
        direct=DirectCall(defaults={"C": 1.0}),
        grid=_cost_grid,
        random_grid=_cost_search,
        simplest_first=("C",),
    ),
    _svm(
        "svmLinear",
        "linear",
        "vanilladot",
        parameters=("C",),
        direct=DirectCall(defaults={"C": 1.0}),
        grid=_linear_grid,
        random_grid=_cost_search,
        simplest_first=("C",),
    ),
    _svm(
        "svmPoly",
        "polynomial",
        "polydot",
        parameters=("degree", "scale", "C"),
        direct=DirectCall(defaults={"degree": 1, "scale": 1.0, "C": 1.0}),
        grid=_polynomial_grid,
        random_grid=_polynomial_search,
        simplest_first=("degree", "C", "scale"),
    ),
]
