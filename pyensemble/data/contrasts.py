"""Factors as numeric columns, under R's default contrasts."""

import functools
import math
from collections.abc import Hashable

import numpy as np

from pyensemble.arrays import FloatArray
from pyensemble.data.design import Column
from pyensemble.errors import DataError

MOST_ORDERED_LEVELS = 95


def level_text(level: Hashable) -> str:
    """A level as R would print it."""
    if isinstance(level, bool | np.bool_):
        return "TRUE" if level else "FALSE"
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def contrast_suffixes(column: Column) -> list[str]:
    """What R appends to a factor's name for each of its contrast columns."""
    levels = column.levels or ()
    if column.ordered:
        return [(".L", ".Q", ".C")[d - 1] if d < 4 else f"^{d}" for d in range(1, len(levels))]
    return [level_text(level) for level in levels[1:]]


def contrast_values(codes: FloatArray, column: Column) -> FloatArray:
    """A factor's contrast columns: treatment, or polynomial if it is ordered. NaN stays NaN."""
    n_levels = len(column.levels or ())
    missing = np.isnan(codes)
    positions = np.where(missing, 0, codes).astype(np.int64)
    if column.ordered and n_levels > MOST_ORDERED_LEVELS:
        raise DataError(
            f"Ordered factor {column.name!r} has {n_levels} levels; as in R, polynomial contrasts "
            f"stop at {MOST_ORDERED_LEVELS}. Use its codes (.cat.codes) or .cat.as_unordered()."
        )
    if column.ordered:
        values = _orthogonal_polynomials(n_levels)[positions]
    else:
        values = (positions[:, None] == np.arange(1, n_levels)).astype(np.float64)
    values[missing] = np.nan
    return values


def expanded_columns(columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """The columns that `expand_factors` returns."""
    expanded: list[Column] = []
    for column in columns:
        if column.levels is None:
            expanded.append(column)
        else:
            expanded += [Column(f"{column.name}{end}") for end in contrast_suffixes(column)]
    return tuple(expanded)


def expand_factors(x: FloatArray, columns: tuple[Column, ...]) -> FloatArray:
    """`x` with each factor replaced, in place, by its contrast columns."""
    if all(column.levels is None for column in columns):
        return x
    parts = [
        x[:, [j]] if column.levels is None else contrast_values(x[:, j], column)
        for j, column in enumerate(columns)
    ]
    return np.ascontiguousarray(np.hstack(parts))


@functools.cache
def _orthogonal_polynomials(n_levels: int) -> FloatArray:
    """`contr.poly` to the last bit, by Householder reflections in LINPACK's order of arithmetic.

    Values that are equal on paper differ there in their last bits, and trees split between them.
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
    squared_lengths = np.sum(basis**2, axis=1, dtype=np.longdouble).astype(np.float64)
    return np.asarray((basis / np.sqrt(squared_lengths)[:, None]).T[:, 1:])
