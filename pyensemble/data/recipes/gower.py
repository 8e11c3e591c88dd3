"""Filling gaps of any type from the training rows that are nearest by Gower's distance.

The distance is one less the mean likeness over the columns that both rows have. Numbers are alike
by their difference over the column's range, which as in R includes the rows being filled. Of
equally near rows the later wins, so likenesses are summed in the columns' order, as R sums them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.sums import column_means
from pyensemble.data.design import Column
from pyensemble.rng import RandomStream

_DISTANCES_AT_ONCE = 250_000


@dataclass(frozen=True)
class GowerImpute:
    """Fills the columns at `positions`, each from `k` neighbours by the other `readers`.

    Attributes
    ----------
    positions, readers : both count among `used`.
    rounded : for each of `positions`, whether it holds integers.
    used : the positions of all the columns that take part.
    columns, donors : what those are, and their training rows.
    """

    positions: IntArray
    readers: IntArray
    rounded: BoolArray
    used: IntArray
    columns: tuple[Column, ...]
    donors: FloatArray
    k: int

    def fill(self, x: FloatArray, stream: RandomStream) -> FloatArray:
        """A row that has none of the readers' values keeps its gaps."""
        given = x.take(self.used, axis=1)  # A copy: no fill serves to find another.
        for j, rounded in zip(self.positions, self.rounded, strict=True):
            readers = self.readers[self.readers != j]
            gaps = np.flatnonzero(np.isnan(given[:, j]))
            gaps = gaps[~np.isnan(given[np.ix_(gaps, readers)]).all(axis=1)]
            if not len(gaps):
                continue
            donors = self.donors[~np.isnan(self.donors[:, j])]
            near = donors[np.vstack(list(self._nearest(given[gaps], donors, readers))), j]
            if self.columns[j].levels is None:
                means = column_means(near.T)
                x[gaps, self.used[j]] = np.round(means) if rounded else means
            else:
                x[gaps, self.used[j]] = [commonest(codes, stream) for codes in near]
        return x

    def _nearest(
        self, rows: FloatArray, donors: FloatArray, readers: IntArray
    ) -> Iterator[IntArray]:
        both = np.vstack([rows, donors])
        ranges = np.fmax.reduce(both, axis=0) - np.fmin.reduce(both, axis=0)
        size = max(1, _DISTANCES_AT_ONCE // len(donors))
        for start in range(0, len(rows), size):
            distances = self._distances(rows[start : start + size], donors, readers, ranges)
            order = np.argsort(distances[:, ::-1], axis=1, kind="stable")
            yield len(donors) - 1 - order[:, : self.k]

    def _distances(
        self, rows: FloatArray, donors: FloatArray, readers: IntArray, ranges: FloatArray
    ) -> FloatArray:
        total, count = np.zeros((2, len(rows), len(donors)))
        for j in readers:
            column, ours, theirs = self.columns[j], rows[:, j, None], donors[:, j]
            if column.levels is None and not 0 < ranges[j] < np.inf:
                continue
            difference = np.abs(ours - theirs)
            counts = ~np.isnan(difference)
            if column.is_logical:  # Two Falses say nothing.
                counts &= ours + theirs > 0
            likeness = 1 - difference / ranges[j] if column.levels is None else difference == 0
            np.add(total, likeness, out=total, where=counts)
            count += counts
        return np.asarray(1 - total / count)


def commonest(codes: FloatArray, stream: RandomStream) -> float:
    """The most frequent code. R draws among those that tie, and draws even if there is only one."""
    counts = np.bincount(codes[codes >= 0].astype(np.int64))
    modes = np.flatnonzero(counts == counts.max())
    return float(modes[stream.positions(len(modes), 1)[0]])
