"""caret's nnet, avNNet, pcaNNet and multinom."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.arguments import flag
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, warn
from pyensemble.data.design import Design
from pyensemble.learners import network
from pyensemble.learners.network.base import Descent
from pyensemble.learners.ties import max_col
from pyensemble.methods.grids import crossed, penalty_ladder, zipped
from pyensemble.methods.record import (
    CLASS_TASKS,
    Candidate,
    Context,
    DirectCall,
    Method,
    Parity,
    Prediction,
    Wanted,
    most_probable,
    predict_learner,
)

_OUTPUT_SWITCHES = ("linout", "entropy", "softmax")
_DESCENT_ARGUMENTS = frozenset({"maxit", "max_n_wts", "abstol", "reltol"})
_NETWORK_ARGUMENTS = _DESCENT_ARGUMENTS.union({"skip", "rang"}, _OUTPUT_SWITCHES)
_LARGEST_RANDOM_SIZE = 20

_NEEDS_EQUAL_INPUTS = (
    "A fit that stops unconverged magnifies last-bit differences in its inputs, so it can drift "
    "from R's after principal components or an ordered factor's contrasts."
)

_CLASSIFIERS: dict[str, type[Descent]] = {
    "nnet": network.NNetClassifier,
    "avNNet": network.AvNNetClassifier,
    "pcaNNet": network.PCANNetClassifier,
    "multinom": network.MultinomClassifier,
}
_REGRESSORS: dict[str, type[Descent]] = {
    "nnet": network.NNetRegressor,
    "avNNet": network.AvNNetRegressor,
    "pcaNNet": network.PCANNetRegressor,
}


def _learner(name: str, design: Design, settings: Mapping[str, Any]) -> Descent:
    """The unfitted learner, without the switches that its task decides."""
    kind = (_CLASSIFIERS if design.classes else _REGRESSORS)[name]
    decided = [switch for switch in _OUTPUT_SWITCHES if not hasattr(kind, switch)]
    return kind(**{key: value for key, value in settings.items() if key not in decided})


def _check(name: str, design: Design, arguments: Mapping[str, Any]) -> None:
    learner = _learner(name, design, arguments)
    for switch in _OUTPUT_SWITCHES:
        if switch in arguments and not hasattr(learner, switch):
            _refuse_contradiction(name, design, switch, flag(switch, arguments[switch]))
    learner.check_settings(design)


def _refuse_contradiction(name: str, design: Design, switch: str, value: bool) -> None:
    # A softmax is a cross-entropy fit over linear units, so R lets those two switches pass.
    if design.task == "multiclass" and switch != "softmax":
        return
    if value != (switch == {"binary": "entropy", "multiclass": "softmax"}.get(design.task)):
        raise ArgumentError(
            f"{switch}={value} does not suit a {design.task} outcome, for which {name} chooses "
            "the output units itself. Leave it out."
        )


def _fit(name: str, design: Design, candidate: Candidate, context: Context) -> Any:
    learner = _learner(name, design, {**candidate, **context.arguments})
    return learner.fit_design(design, context.rng)


def _fit_on_components(design: Design, candidate: Candidate, context: Context) -> Any:
    model = _fit("pcaNNet", design, candidate, context)
    components = {f"PC{k + 1}" for k in range(model.rotation_.shape[1])}
    if any(column.name in components for column in design.columns):
        warn(
            "pcaNNet was given columns named like its own components (PC1, PC2, ...). caret loses "
            "those components, and after pre_process='pca' fits a network without inputs. Here "
            "they are kept, so the results, and the random numbers of later models, differ from "
            "R's. Leave out 'pca', which pcaNNet does itself, or rename the columns."
        )
    return model


def _predict(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    """Near-ties between output units are drawn, unless there is only one unit."""
    if not hasattr(model, "classes_"):
        return [Prediction(model.values(x))]
    probabilities = model.probabilities(x)
    if not wanted.values:
        return [Prediction(None, probabilities)]
    if model.network_.shape.n_outputs == 1:
        return [most_probable(probabilities)]
    return [Prediction(max_col(probabilities, context.rng), probabilities)]


def _sizes(length: int) -> range:
    return range(1, 2 * length, 2)


def _multinom_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(decay=penalty_ladder(length))


def _multinom_search(design: Design, length: int, context: Context) -> list[Candidate]:
    return zipped(decay=[10.0**power for power in context.rng.runif(length, -5, 1).tolist()])


def _grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(size=_sizes(length), decay=penalty_ladder(length))


def _search(design: Design, length: int, context: Context) -> list[Candidate]:
    sizes = context.rng.positions(_LARGEST_RANDOM_SIZE, length, replace=True) + 1
    decays = _multinom_search(design, length, context)
    return [{"size": size} | decay for size, decay in zip(sizes.tolist(), decays, strict=True)]


def _averaged_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return [candidate | {"bag": False} for candidate in _grid(design, length, context)]


def _averaged_search(design: Design, length: int, context: Context) -> list[Candidate]:
    candidates = _search(design, length, context)
    bags = (context.rng.positions(2, length, replace=True) == 0).tolist()
    return [candidate | {"bag": bag} for candidate, bag in zip(candidates, bags, strict=True)]


def _input_shares(model: Any, candidate: Candidate, design: Design) -> FloatArray:
    """caret repeats this one column for every class."""
    shares: FloatArray = model.network_.input_shares()
    return shares[:, None]


def _summed_coefficients(model: Any, candidate: Candidate, design: Design) -> FloatArray:
    sums: FloatArray = np.abs(model.coef_).sum(axis=0)
    return sums[:, None]


def _method(name: str, label: str, **particulars: Any) -> Method:
    usual: dict[str, Any] = {
        "fit": partial(_fit, name),
        "predict": _predict,
        "parameters": ("size", "decay"),
        "grid": _grid,
        "random_grid": _search,
        "simplest_first": ("size", "-decay"),
        "direct": DirectCall(defaults={"decay": 0.0}, types={"class": "raw"}),
    }
    return Method(
        name=name,
        label=label,
        check=partial(_check, name),
        takes_weights=True,
        runs_in="threads",
        **usual | particulars,
    )


METHODS = [
    _method(
        "nnet",
        "Neural network",
        arguments=_NETWORK_ARGUMENTS,
        importance=_input_shares,
        parity=Parity("identical", note=_NEEDS_EQUAL_INPUTS),
    ),
    _method(
        "avNNet",
        "Averaged neural networks",
        predict=predict_learner,
        parameters=("size", "decay", "bag"),
        grid=_averaged_grid,
        random_grid=_averaged_search,
        arguments=_NETWORK_ARGUMENTS | {"repeats", "seeds"},
        direct=DirectCall(defaults={"decay": 0.0, "bag": False}, types={"class": "raw"}),
        takes_empty_classes=True,
        parity=Parity(
            "identical",
            note=f"{_NEEDS_EQUAL_INPUTS} With bag=True case weights stay with their rows, "
            "unlike in caret.",
        ),
    ),
    _method(
        "pcaNNet",
        "Neural network on principal components",
        fit=_fit_on_components,
        arguments=_NETWORK_ARGUMENTS | {"thresh"},
        takes_empty_classes=True,
        parity=Parity(
            "statistical",
            note="Short fits, and penalised fits that converge, are within 1e-6 of R's. Others "
            "drift, because the components' last bits depend on the build of LAPACK. After "
            "pre_process='pca' caret loses every input; here they are kept, with a warning that "
            "the results and later draws differ.",
        ),
    ),
    _method(
        "multinom",
        "Multinomial regression with a ridge penalty",
        tasks=CLASS_TASKS,
        parameters=("decay",),
        grid=_multinom_grid,
        random_grid=_multinom_search,
        simplest_first=("-decay",),
        arguments=_DESCENT_ARGUMENTS,
        importance=_summed_coefficients,
        direct=DirectCall(
            defaults={"decay": 0.0},
            needs_intercept=True,
            types={"class": "raw", "probs": "prob"},
        ),
        parity=Parity("identical", note=_NEEDS_EQUAL_INPUTS),
    ),
]
