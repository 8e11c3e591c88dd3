"""The numbers that stand for an ordered factor's levels in a model matrix."""

import functools
import math

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.sums import extended_sum

MOST_ORDERED_LEVELS = 95


@functools.cache
def polynomial_contrasts(n_levels: int) -> FloatArray:
    """`contr.poly`, by Householder reflections in LINPACK's order of arithmetic.

    Values that are equal on paper differ there in their last bits, and trees split between them.
    Every bit is R's wherever SciPy's BLAS rounds as R's does.
    """
    from scipy.linalg import blas

    def reflect(mirror: FloatArray, vectors: FloatArray) -> None:
        for tail in vectors[:, -len(mirror) :]:
            tail[:] = blas.daxpy(mirror, tail.copy(), a=-blas.ddot(mirror, tail) / mirror[0])

    scores = np.arange(n_levels) - (n_levels - 1) / 2
    powers = np.array([scores**degree for degree in range(n_levels)])
    mirrors = []
    for k, power in enumerate(powers[:-1]):
        length = math.copysign(blas.dnrm2(power[k:]), power[k] or 1)
        mirrors.append(power[k:] * (1 / length))
        mirrors[-1][0] += 1
        reflect(mirrors[-1], powers[k + 1 :])
        power[k] = -length
    basis = np.diag(np.diag(powers))
    for mirror in reversed(mirrors):
        reflect(mirror, basis)
    squared_lengths = extended_sum(basis**2, axis=1)
    return np.ascontiguousarray((basis / np.sqrt(squared_lengths)[:, None]).T[:, 1:])
