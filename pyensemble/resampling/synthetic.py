"""SMOTE and ROSE: new rows made from old ones, drawn in the order of R's themis and ROSE.

Each new row starts as a copy of its parent, so factors, carried columns and the weight are its.
"""

import re

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.departures import depart
from pyensemble.core.errors import DataError
from pyensemble.core.sums import column_sds
from pyensemble.data.design import Design
from pyensemble.rng import RandomStream

_NEIGHBOURS = 5
# R's ROSE goes by the columns' names too: it reads them as a formula's terms.
_COMPUTED_TERM = re.compile(r"\w\(.*\)|\w:\w")


def smote(design: Design, stream: RandomStream) -> Design:
    """The rows, then for each smaller class new ones on the lines between near classmates."""
    refuse_small_classes(design)
    numeric, counts = _numeric_columns(design), np.bincount(design.y)
    parents, values = [np.arange(len(design.y))], [design.x[:, numeric]]
    for code in np.flatnonzero((counts > 0) & (counts < counts.max())):
        rows = np.flatnonzero(design.y == code)
        own, between = _offspring(values[0][rows], int(counts.max() - len(rows)), stream)
        parents.append(rows[own])
        values.append(between)
    grown = design.take(np.concatenate(parents))
    grown.x[:, numeric] = np.concatenate(values)
    return grown


def refuse_small_classes(design: Design) -> None:
    """SMOTE cannot enlarge a class whose rows have too few neighbours."""
    counts = np.bincount(design.y)
    for label, count in zip(design.classes or (), counts, strict=False):
        if 0 < count <= _NEIGHBOURS and count < counts.max():
            raise DataError(
                f'sampling="smote" needs {_NEIGHBOURS + 1} training rows of each class that it '
                f'enlarges, and {label!r} has {count}. Use "up", or merge rare classes.'
            )


def rose(design: Design, stream: RandomStream) -> Design:
    """As many rows as before, about half of each class: a bootstrap sample with normal noise."""
    counts = np.bincount(design.y, minlength=2)
    if counts.min() < 2:
        raise DataError(
            f'sampling="rose" needs two training rows of each class, and '
            f'{(design.classes or ())[counts.argmin()]!r} has {counts.min()}. Use "up".'
        )
    majority, numeric = int(counts.argmax()), _numeric_columns(design)
    if majority:
        depart("rose_levels")
    elif counts[0] == counts[1]:
        depart("rose_ties")
    if any(_COMPUTED_TERM.search(str(column.name)) for column in design.columns):
        depart("rose_terms")
    n_minority = int((stream.runif(len(design.y)) >= 0.5).sum())
    sizes = len(design.y) - n_minority, n_minority
    members = [np.flatnonzero(design.y == code) for code in (majority, 1 - majority)]
    classes = list(zip(members, sizes, strict=True))
    # Both classes' parents are drawn before any of the noise.
    parents = [rows[stream.positions(len(rows), size, True)] for rows, size in classes]
    noise = [_noise(design.x[np.ix_(rows, numeric)], size, stream) for rows, size in classes]
    smoothed = design.take(np.concatenate(parents))
    smoothed.x[:, numeric] += np.concatenate(noise)
    return smoothed


def _numeric_columns(design: Design) -> IntArray:
    return np.flatnonzero([not (column.levels or column.carried) for column in design.columns])


def _offspring(x: FloatArray, count: int, stream: RandomStream) -> tuple[IntArray, FloatArray]:
    """The parents and the values of `count` new rows of one class."""
    from scipy.spatial import KDTree

    # The permutation only decides which rows have one more; offspring come in the rows' order.
    parents = np.sort(np.resize(stream.positions(len(x)), count))
    picks, shares = stream.positions(_NEIGHBOURS, count, True), stream.runif(count)
    # The nearest is the row itself, or a copy that is just as good.
    neighbours = np.asarray(KDTree(x).query(x, _NEIGHBOURS + 1)[1])[:, 1:]
    return parents, x[parents] + (x[neighbours[parents, picks]] - x[parents]) * shares[:, None]


def _noise(x: FloatArray, size: int, stream: RandomStream) -> FloatArray:
    """Normal noise with Silverman's bandwidth for one class's rows, drawn column by column."""
    n, q = x.shape
    bandwidths: FloatArray = (4 / ((q + 2) * n)) ** (1 / (q + 4)) * column_sds(x)
    return stream.rnorm(size * q).reshape(q, size).T * bandwidths
