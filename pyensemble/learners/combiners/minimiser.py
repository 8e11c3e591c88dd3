"""A search over non-negative weights that follows R's `optim(method="L-BFGS-B")`."""

from collections.abc import Callable

import numpy as np

from pyensemble.arrays import FloatArray

Objective = Callable[[FloatArray], tuple[float, FloatArray]]

# optim's defaults: lmm = 5, pgtol = 0, factr = 1e7 and maxit = 100.
_LIKE_OPTIM = {"maxcor": 5, "gtol": 0, "ftol": 1e7 * np.finfo(float).eps, "maxiter": 100}


def minimise(objective: Objective, start: FloatArray) -> FloatArray:
    """A local minimum of `objective`, which returns its value and its slope."""
    from scipy.optimize import minimize

    bounds = [(0, None)] * len(start)
    found = minimize(
        objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=_LIKE_OPTIM
    )
    return np.asarray(found.x)
