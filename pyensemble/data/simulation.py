"""caret's `twoClassSim`, drawn in its order."""

import math
from typing import Literal

import numpy as np
import pandas as pd

from pyensemble.core.arguments import choice, flag, fraction, number, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.factors import from_codes
from pyensemble.rng import RandomStream, Seed, as_stream

_FACTOR_COVARIANCE = np.array([[2, 1.3], [1.3, 2]])
_ORDINAL_NOISE = 2
_ORDINAL_CUTS = (0.2, 0.75)


def two_class_sim(
    n: int = 100,
    intercept: float = -5,
    linear_vars: int = 10,
    noise_vars: int = 0,
    corr_vars: int = 0,
    corr_type: Literal["AR1", "exch"] = "AR1",
    corr_value: float = 0,
    mislabel: float = 0,
    ordinal: bool = False,
    *,
    rng: Seed = None,
) -> pd.DataFrame:
    """Simulated rows of two classes, as caret's `twoClassSim`.

    Parameters
    ----------
    n : int
    intercept : float
        Of the log odds of "Class2", so a lower one makes that class rarer.
    linear_vars, noise_vars, corr_vars : int
        How many predictors act linearly, are independent noise, and are correlated noise. There
        are always two that interact and three that act nonlinearly.
    corr_type : {"AR1", "exch"}
        Whether `corr_value` is the correlation of neighbouring columns, or of every pair.
    corr_value : float
    mislabel : float
        The share of the rows whose probability is reversed.
    ordinal : bool
        Make the ordered classes "low", "med" and "high" instead. `mislabel` then does nothing.
    rng : RandomStream or int, optional

    Examples
    --------
    >>> list(pe.two_class_sim(5, linear_vars=1, rng=1))
    ['TwoFactor1', 'TwoFactor2', 'Linear1', 'Nonlinear1', 'Nonlinear2', 'Nonlinear3', 'Class']
    """
    from scipy.special import expit

    n, stream = whole_number("n", n), as_stream(rng)
    intercept, mislabel = (
        number("intercept", intercept),
        mislabel and fraction("mislabel", mislabel),
    )
    linear_vars = whole_number("linear_vars", linear_vars, 0)
    noise_vars, ordinal = whole_number("noise_vars", noise_vars, 0), flag("ordinal", ordinal)
    correlation = _correlation(whole_number("corr_vars", corr_vars, 0), corr_type, corr_value)
    parts = {
        "TwoFactor": _correlated_normals(n, _FACTOR_COVARIANCE, stream),
        "Linear": _normals(n, linear_vars, stream),
        "Nonlinear": np.array([stream.runif(n, -1), stream.runif(n), stream.runif(n)]),
        "Noise": _normals(n, noise_vars, stream),
        "Corr": _correlated_normals(n, correlation, stream),
    }
    log_odds = _log_odds(intercept, parts["TwoFactor"], parts["Linear"], parts["Nonlinear"])
    if ordinal:
        chance = expit(log_odds + stream.rnorm(n, 0, _ORDINAL_NOISE))
        classes = from_codes(np.searchsorted(_ORDINAL_CUTS, chance), ["low", "med", "high"], True)
    else:
        chance = expit(log_odds)
        if mislabel:
            reversed_rows = stream.positions(n, math.floor(n * mislabel))
            chance[reversed_rows] = 1 - chance[reversed_rows]
        classes = from_codes((stream.runif(n) < chance).astype(int), ["Class1", "Class2"])
    columns = {
        f"{prefix}{k:0{len(str(len(part)))}}": values
        for prefix, part in parts.items()
        for k, values in enumerate(part, 1)
    }
    return pd.DataFrame({**columns, "Class": classes})


def _correlation(count: int, kind: str, value: float) -> FloatArray:
    value, steps = number("corr_value", value, -1, 1), np.arange(count)
    apart = np.abs(steps[:, None] - steps)
    if choice("corr_type", kind, ("AR1", "exch")) == "AR1":
        # NumPy's power can differ from C's in the last bit, which can turn an eigenvector round.
        return np.array([math.pow(value, step) for step in steps])[apart]
    if value * (count - 1) < -1:
        raise ArgumentError(f"{count} columns cannot all correlate below {-1 / (count - 1):.3g}.")
    return np.where(apart, value, 1.0)


def _normals(n: int, count: int, stream: RandomStream) -> FloatArray:
    """A row for each of `count` variables."""
    return stream.rnorm(n * count).reshape(count, n)


def _correlated_normals(n: int, covariance: FloatArray, stream: RandomStream) -> FloatArray:
    from scipy.linalg import eigh

    if not len(covariance):
        return np.empty((0, n))
    # The signs of the eigenvectors are the routine's choice, so it must be the one that R calls.
    values, vectors = eigh(covariance, lower=True, driver="evr")
    roots = (vectors * np.sqrt(values.clip(0)))[:, ::-1]
    return np.asarray(roots @ _normals(n, len(covariance), stream))


def _log_odds(
    intercept: float, factors: FloatArray, linear: FloatArray, nonlinear: FloatArray
) -> FloatArray:
    (a, b), (j, k, m) = factors, nonlinear
    total = intercept - 4 * a + 4 * b + 2 * a * b
    total += j**3 + 2 * np.exp(-6 * (j - 0.3) ** 2) + 2 * np.sin(np.pi * k * m)
    slopes = np.linspace(2.5, 0.25, len(linear)) * np.resize([-1, 1], len(linear))
    # caret applies each slope one column late: Linear1 gets none, and Nonlinear1 the last.
    return np.asarray(total + slopes @ np.vstack([linear, j])[1:])
