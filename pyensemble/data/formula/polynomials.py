"""The columns of R's poly()."""

import math

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError

HIGHEST_DEGREE = 25
_MOST_COLUMNS = 10_000


def recurrence(x: FloatArray, degree: int) -> tuple[FloatArray, FloatArray]:
    """The centres and squared norms that define polynomials orthogonal over the values of `x`."""
    x = x[~np.isnan(x)]
    n_distinct = len(np.unique(x))
    if degree >= n_distinct:
        raise DataError(
            f"degree {degree} needs more than {degree} distinct values, but there are "
            f"{n_distinct}. Lower the degree."
        )
    mean = x.mean()
    x = x - mean
    centres, norms = np.empty(degree), np.full(degree + 1, float(len(x)))
    older, current = np.zeros_like(x), np.ones_like(x)
    for d in range(degree):
        centres[d] = np.sum(x * current**2) / norms[d]
        older, current = current, (x - centres[d]) * current - norms[d] / norms[d - 1] * older
        norms[d + 1] = np.sum(current**2)
    if not (np.isfinite([*centres, *norms]).all() and norms.min() >= np.finfo(float).tiny):
        raise DataError(
            f"values that vary by about {np.ptp(x):.0e} are too large or too small for degree "
            f"{degree}. Rescale them, as in poly(scale(x), {degree})."
        )
    return centres + mean, norms


def orthogonal(x: FloatArray, centres: FloatArray, norms: FloatArray) -> FloatArray:
    """The polynomials of degree 0 (a column of ones) and up, by their three-term recurrence."""
    basis = np.ones((len(x), len(norms)))
    for d, centre in enumerate(centres):
        basis[:, d + 1] = (x - centre) * basis[:, d]
        if d:
            basis[:, d + 1] -= norms[d] / norms[d - 1] * basis[:, d - 1]
    basis[:, 1:] /= np.sqrt(norms[1:])
    return basis


def powers(x: FloatArray, degree: int) -> FloatArray:
    basis: FloatArray = np.float_power(x[:, None], np.arange(degree + 1))
    return basis


def crossed(bases: list[FloatArray]) -> tuple[FloatArray, tuple[str, ...]]:
    """All products up to the bases' degree, the first varying fastest, and R's names for them."""
    degree = bases[0].shape[1] - 1
    if math.comb(len(bases) + degree, degree) > _MOST_COLUMNS:
        raise ArgumentError(f"it makes over {_MOST_COLUMNS:,} columns. Lower the degree.")
    exponents: list[tuple[int, ...]] = [()]
    for _ in bases:
        exponents = [(*e, d) for d in range(degree + 1) for e in exponents if sum(e) + d <= degree]
    table = np.array(exponents[1:])
    data = np.prod([basis[:, table[:, j]] for j, basis in enumerate(bases)], axis=0)
    return data, tuple(".".join(map(str, e)) for e in exponents[1:])
