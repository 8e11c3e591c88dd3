"""The backward pass: for each size, the subset of the forward pass's terms that R would keep."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.rank import upper_triangle


class Subsets(NamedTuple):
    """Row k of `members` marks the subset of k + 1 terms; `rss` and `gcv` are its errors."""

    members: BoolArray
    rss: FloatArray
    gcv: FloatArray


def gcv(rss: ArrayLike, n_terms: ArrayLike, n_rows: int, penalty: float) -> FloatArray:
    """Generalised cross-validation, which charges `penalty` for each knot; -1 charges nothing."""
    cost = np.add(n_terms, penalty * np.subtract(n_terms, 1) / 2) if penalty >= 0 else 0
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(cost < n_rows, np.divide(rss, n_rows * (1 - cost / n_rows) ** 2), np.inf)


def backward_pass(basis: FloatArray, y: FloatArray, penalty: float) -> Subsets:
    """Drop the least useful term, again and again. The columns of `basis` must be independent.

    For one response R also tries the first terms of every list of survivors, so that its subsets
    are not always nested.
    """
    n_rows, n_terms = basis.shape
    members, rss = np.zeros((n_terms, n_terms), dtype=bool), np.full(n_terms, np.inf)
    survivors, triangle = np.arange(n_terms), np.hstack([basis, y])
    for size in range(n_terms, 0, -1):
        checkpoint()
        triangle = upper_triangle(triangle)
        # What the first k terms leave unexplained lies in the responses' rows from k on.
        squares = np.append((triangle[:, size:] ** 2).sum(axis=1), 0)
        left = squares[::-1].cumsum()[::-1][1 : size + 1]
        for k in np.flatnonzero(left < rss[:size]) if y.shape[1] == 1 else [size - 1]:
            members[k], rss[k] = False, left[k]
            members[k, survivors[: k + 1]] = True
        if size > 1:
            inverse = lapack.dtrtri(triangle[:size, :size])[0][1:]
            costs = ((inverse @ triangle[:size, size:]) ** 2).sum(axis=1) / (inverse**2).sum(axis=1)
            weakest = 1 + costs.argmin()
            survivors, triangle = np.delete(survivors, weakest), np.delete(triangle, weakest, 1)
    return Subsets(members, rss, gcv(rss, np.arange(1, n_terms + 1), n_rows, penalty))
