"""The wrappers of support vector machines and networks."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arguments import choice, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.learners.libsvm import fit_libsvm
from pyensemble.learners.network import NNetRegressor
from pyensemble.learners.svm import SVMClassifier, SVMRegressor
from pyensemble.learners.svm.kernels import Kernel
from pyensemble.sl.encodings import refuse_factors
from pyensemble.sl.spellings import respelled
from pyensemble.sl.wrapper_record import Case, Wrapper


class SupportVectors(NamedTuple):
    """A machine that R's e1071 fitted, answering as those of scikit-learn that we fit do."""

    kernel: Kernel
    vectors: FloatArray
    weights: FloatArray
    intercept: float

    def decision_function(self, x: FloatArray) -> FloatArray:
        sums = self.kernel.weighted_sums(x, self.vectors, self.weights[:, None])
        return sums[:, 0] + self.intercept

    def predict(self, x: FloatArray) -> FloatArray:
        return self.decision_function(x)


def _nnet(case: Case, *, size: int = 2) -> Any:
    case.require_family("gaussian", "binomial")
    if case.design.n_levels.any() or any(column.ordered for column in case.design.columns):
        _starting_weights(case, size=size)  # R has drawn these by the time that it refuses.
        refuse_factors(case.design)
    return case.fitted(NNetRegressor(size=size, maxit=500, linout=not case.is_binomial))


def _starting_weights(case: Case, *, size: int) -> None:
    case.rng.runif((case.n_given + 2) * whole_number("size", size) + 1)


def _ksvm(
    case: Case,
    *,
    kernel: str = "rbfdot",
    kpar: str | Mapping[str, float] = "automatic",
    scaled: bool = True,
    C: float = 1,
    epsilon: float = 0.1,
    shrinking: bool = True,
) -> Any:
    given = None if kpar == "automatic" else kpar
    settings = respelled(given, ("sigma", "degree", "scale", "offset"), "kpar", as_r=False)
    settings |= {"kernel": kernel, "scaled": scaled, "C": C, "shrinking": shrinking}
    if case.is_binomial:
        return case.fitted_to_classes(SVMClassifier(prob_model=True, **settings))
    return case.fitted(SVMRegressor(epsilon=epsilon, **settings))


def _ksvm_draws(case: Case, *, kernel: str, kpar: object, **settings: Any) -> None:
    """Two samples of rows for the automatic sigma, then a shuffle of each class."""
    y = case.design.y
    if kernel == "rbfdot" and kpar == "automatic":
        case.rng.positions(len(y), len(y) // 2 * 2, replace=True)
    for count in np.unique(y, return_counts=True)[1] if case.is_binomial else ():
        case.rng.positions(count)


def _svm(
    case: Case,
    *,
    type_reg: str = "nu-regression",
    type_class: str = "nu-classification",
    kernel: str = "radial",
    nu: float = 0.5,
    degree: int = 3,
    cost: float = 1,
    coef0: float = 0,
) -> Any:
    case.require_family("gaussian", "binomial")
    refuse_factors(case.design)
    if case.is_binomial:
        kind = choice("type.class", type_class, ("nu-classification", "C-classification"))
    else:
        kind = choice("type.reg", type_reg, ("nu-regression", "eps-regression"))
    design = case.classes() if case.is_binomial else case.design
    return fit_libsvm(design, case.rng, kind, kernel, nu=nu, degree=degree, cost=cost, coef0=coef0)


def _svm_draws(case: Case, **settings: Any) -> None:
    if case.is_binomial:
        case.rng.runif(len(case.design.y))


KERNEL_WRAPPERS = {
    "SL.nnet": Wrapper(
        _nnet, coding="numbers", weighted=True, draws=_starting_weights, runs_in="threads_if_slow"
    ),
    "SL.ksvm": Wrapper(_ksvm, draws=_ksvm_draws, runs_in="threads_if_slow", idle=("cache",)),
    "SL.svm": Wrapper(_svm, coding="numbers", draws=_svm_draws, runs_in="threads_if_slow"),
}
