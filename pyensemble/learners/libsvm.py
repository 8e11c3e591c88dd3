"""R's `e1071::svm`. scikit-learn has the same solver, so only scaling and calibration are here."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn import svm

from pyensemble.core.arguments import choice, number, positive, whole_number
from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import DataError, warn
from pyensemble.data.design import Design
from pyensemble.data.preprocessing import filters
from pyensemble.learners.svm.calibration import fit_sigmoid
from pyensemble.learners.svm.scaling import Scaling, standardising
from pyensemble.rng import RandomStream

_KERNELS = {"radial": "rbf", "linear": "linear", "polynomial": "poly", "sigmoid": "sigmoid"}
_FOLDS = 5
_LEAST_PROBABILITY = 1e-7


class LibsvmRegression(NamedTuple):
    machine: Any
    x_scaling: Scaling
    y_scaling: Scaling

    def values(self, x: FloatArray) -> FloatArray:
        return self.y_scaling.undo(self.machine.predict(self.x_scaling.apply(x)))


class LibsvmProbability(NamedTuple):
    """The machine and its sigmoid speak for the class of the first training row."""

    machine: Any
    x_scaling: Scaling
    sigmoid: FloatArray
    first_class: int

    def values(self, x: FloatArray) -> FloatArray:
        """The probability of the second of the design's classes."""
        decisions = -self.machine.decision_function(self.x_scaling.apply(x))
        chances = expit(-(decisions * self.sigmoid[0] + self.sigmoid[1]))
        chances = chances.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return np.asarray(chances if self.first_class else 1 - chances)


def fit_libsvm(
    design: Design,
    rng: RandomStream,
    kind: str,
    kernel: str,
    *,
    nu: float,
    degree: int,
    cost: float,
    coef0: float,
) -> LibsvmRegression | LibsvmProbability:
    """`kind` is e1071's `type`. Two classes get probabilities, at the cost of a draw per row."""
    kinds = {
        "nu-regression": svm.NuSVR(nu=number("nu", nu, 0, 1), C=positive("cost", cost)),
        "eps-regression": svm.SVR(C=cost),
        "nu-classification": svm.NuSVC(nu=nu),
        "C-classification": svm.SVC(C=cost),
    }
    machine = kinds[kind].set_params(
        kernel=_KERNELS[choice("kernel", kernel, _KERNELS)],
        gamma=1 / design.x.shape[1],
        degree=whole_number("degree", degree),
        coef0=number("coef0", coef0),
    )
    scales = not filters.constant(design.x).any()
    if not scales:
        warn("A constant column stops svm from scaling any column, as in R. Remove it.")
    x_scaling = standardising(design.x, np.full(design.x.shape[1], scales))
    x = x_scaling.apply(design.x)
    if design.classes is None:
        y_scaling = standardising(design.y[:, None], np.array([scales]))
        return LibsvmRegression(machine.fit(x, y_scaling.apply(design.y)), x_scaling, y_scaling)
    # libsvm lists the first row's class first, and counts it as positive.
    order = np.argsort(design.y != design.y[0], kind="stable")
    x, is_first = x[order], design.y[order] == design.y[0]
    if not _is_feasible(machine, is_first):
        raise DataError(f"nu={nu:g} needs over {nu / 2:.0%} of the rows in each class. Lower nu.")
    decisions = _held_out(machine, x, is_first, rng)
    if np.isnan(decisions).any():
        warn(
            f"nu={nu:g} is too large for the rarer class in one of svm's own folds, so as in R "
            "every row gets the same probability. Lower nu."
        )
        sigmoid = np.array([0.0, np.log(((~is_first).sum() + 1) / (is_first.sum() + 1))])
    else:
        sigmoid = fit_sigmoid(decisions, is_first, ridge=1e-12)
    return LibsvmProbability(machine.fit(x, ~is_first), x_scaling, sigmoid, int(design.y[0]))


def _is_feasible(machine: Any, is_first: BoolArray) -> bool:
    smaller = min(is_first.sum(), (~is_first).sum())
    return bool(getattr(machine, "nu", 0) * len(is_first) / 2 < smaller)


def _held_out(machine: Any, x: FloatArray, is_first: BoolArray, rng: RandomStream) -> FloatArray:
    """Each row's decision by a machine that has not seen it, on libsvm's shuffled folds."""
    n_rows, order = len(x), np.arange(len(x))
    for i, share in enumerate(rng.runif(n_rows)):
        j = i + int(share * (n_rows - i))
        order[i], order[j] = order[j], order[i]
    decisions = np.empty(n_rows)
    for fold in range(_FOLDS):
        part = slice(fold * n_rows // _FOLDS, (fold + 1) * n_rows // _FOLDS)
        held, rest = order[part], np.delete(order, part)
        sides = is_first[rest]
        if sides.all() or not sides.any():
            decisions[held] = 1.0 if sides[0] else -1.0
        elif not _is_feasible(machine, sides):
            decisions[held] = np.nan
        elif len(held):
            decisions[held] = -machine.fit(x[rest], ~sides).decision_function(x[held])
    return decisions
