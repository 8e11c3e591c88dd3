"""Filling missing numbers from the training rows."""

from dataclasses import dataclass

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.sums import column_means
from pyensemble.data.preprocessing.neighbours import nearest


@dataclass(frozen=True)
class MedianImpute:
    """`medians` has an entry for every column: NaN for those that are left alone."""

    medians: FloatArray

    def apply(self, x: FloatArray) -> FloatArray:
        np.copyto(x, self.medians, where=np.isnan(x))
        return x


@dataclass(frozen=True)
class KnnImpute:
    """`donors` are the complete training rows, in the columns at `positions`, already scaled.

    A row without any number is equally near to all donors, and gets their mean.
    """

    positions: IntArray
    donors: FloatArray
    k: int

    def apply(self, x: FloatArray) -> FloatArray:
        missing = np.isnan(x)[:, self.positions]
        by_pattern: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(missing.any(axis=1)):
            by_pattern.setdefault(missing[row].tobytes(), []).append(int(row))
        for rows in by_pattern.values():
            holes = missing[rows[0]]
            wanted = self.donors[:, holes]
            if not holes.all():
                queries = x[np.ix_(rows, self.positions[~holes])]
                wanted = wanted[nearest(self.donors[:, ~holes], queries, self.k, wanted).T]
            means = column_means(wanted.reshape(len(wanted), -1))
            x[np.ix_(rows, self.positions[holes])] = means.reshape(-1, holes.sum())
        return x
