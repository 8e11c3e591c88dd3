"""Single machines, solved by scikit-learn's libsvm along the path that kernlab takes."""

from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC, SVR

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import FitError
from pyensemble.learners.svm.kernels import SOLVER_NAMES, Kernel


class Machine(NamedTuple):
    """The decision function `K(x, rows[support]) @ coefficients + intercept`."""

    support: IntArray
    coefficients: FloatArray
    intercept: float


class Solver(NamedTuple):
    """The settings that all the machines of one model share."""

    kernel: Kernel
    cost: float
    tol: float
    shrinking: bool
    cache: float

    def separate(self, x: FloatArray, is_second: BoolArray, class_costs: FloatArray) -> Machine:
        """A machine whose decisions are positive for the second of two classes."""
        # The solver stops well short of the optimum, so its path matters. It takes kernlab's only
        # if it meets the second class first, as label 0.
        weights = {0: class_costs[1], 1: class_costs[0]}
        # Without a random_state, SVC would draw from NumPy's global generator.
        model = SVC(class_weight=weights, random_state=0, **self._settings())
        support, coefficients, intercept = _solve(model, x, np.where(is_second, 0, 1))
        return Machine(support, -coefficients, -intercept)

    def regress(self, x: FloatArray, y: FloatArray, epsilon: float) -> Machine:
        """A machine for the epsilon-insensitive loss."""
        model = SVR(epsilon=epsilon, **self._settings())
        # SVR has no such parameter, but draws from NumPy's generator if the attribute is None.
        model.random_state = 0
        return _solve(model, x, y)

    def _settings(self) -> dict[str, Any]:
        return {
            "kernel": SOLVER_NAMES[self.kernel.name],
            "gamma": self.kernel.gamma,
            "degree": self.kernel.degree,
            "coef0": self.kernel.offset,
            "C": self.cost,
            "tol": self.tol,
            "shrinking": self.shrinking,
            "cache_size": self.cache,
        }


def _solve(model: SVC | SVR, x: FloatArray, y: FloatArray | IntArray) -> Machine:
    checkpoint()
    try:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            model.fit(x, y)
    except ValueError as error:
        raise FitError(
            f"The support vector machine could not be fitted: {error} Try scaled predictors, or a "
            "lower degree or scale."
        ) from error
    return Machine(model.support_.astype(np.int64), model.dual_coef_[0], float(model.intercept_[0]))
