"""caret's nearest neighbours (`knn3` and `knnreg`) as scikit-learn estimators."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arguments import whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import kernel, step, time_slices
from pyensemble.core.errors import warn
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier, Learner, Regressor
from pyensemble.learners.magnitudes import refuse_huge_rows
from pyensemble.rng import RandomStream

# Squared distances within this factor of the k-th count as tied with it.
_TIED = 1 + 1e-4
_EMPTY, _FARTHEST = 1.7e308, 1e308
# Distances to this many training rows stay in the fastest cache.
_BLOCK = 1024


class _Shortlist(NamedTuple):
    """The nearest training rows so far, in order, followed by empty places."""

    distances: FloatArray
    rows: IntArray


class Knn(Learner):
    """Nearest neighbours, for either task."""

    size_limits = "overall"

    def __init__(self, *, k: int = 5) -> None:
        self.k = k

    def _fit(self, design: Design, rng: RandomStream) -> None:
        n_rows = len(design.y)
        self.k_ = min(whole_number("k", self.k), n_rows)
        if self.k_ < self.k:
            warn(f"k={self.k:g} exceeds the {n_rows} training rows, so all of them are neighbours.")
        self.x_: FloatArray = design.shared(
            "columns first", lambda: np.array(design.x.T, order="C")
        )
        self.y_ = design.y.copy()

    def _tally(
        self, x: FloatArray, slots: IntArray, amounts: FloatArray, width: int
    ) -> tuple[FloatArray, FloatArray]:
        """Per new row, its neighbours' `amounts` summed by `slots`, and their number."""
        refuse_huge_rows(x, self.columns_)
        totals, counts = np.zeros((len(x), width)), np.zeros(len(x))
        room = slots.size + self.k_ + 1
        shortlist, block = _Shortlist(np.empty(room), np.empty(room, np.int64)), np.empty(_BLOCK)
        for start, stop in time_slices(len(x)):
            rows = slice(start, stop)
            _tally_neighbours(
                *(x[rows], self.x_, self.k_, slots, amounts),
                *(shortlist, block, totals[rows], counts[rows]),
            )
        return totals, counts


class KnnRegressor(Regressor, Knn):
    """The mean outcome of the nearest rows, as caret's `knnreg` gives it.

    Distances are Euclidean and unscaled. Rows that tie with the k-th nearest count too.

    Parameters
    ----------
    k : int

    Examples
    --------
    >>> from pyensemble.learners.neighbours import KnnRegressor
    >>> KnnRegressor(k=1).fit([[0.0], [2.0], [9.0]], [10.0, 20.0, 90.0]).predict([[1.0]])
    array([15.])
    """

    def values(self, x: FloatArray) -> FloatArray:
        totals, counts = self._tally(x, np.zeros(self.y_.size, np.int64), self.y_, 1)
        return totals[:, 0] / counts


class KnnClassifier(Classifier, Knn):
    """The vote of the nearest rows, as caret's `knn3` gives it.

    Distances are Euclidean and unscaled. Rows that tie with the k-th nearest vote too.

    Parameters
    ----------
    k : int

    Examples
    --------
    >>> from pyensemble.learners.neighbours import KnnClassifier
    >>> KnnClassifier(k=1).fit([[0.0], [2.0], [9.0]], ["a", "b", "b"]).predict_proba([[1.0]])
    array([[0.5, 0.5]])
    """

    def probabilities(self, x: FloatArray) -> FloatArray:
        votes, counts = self._tally(x, self.y_, np.ones(self.y_.size), len(self.classes_))
        return votes / counts[:, None]


@kernel
def _tally_neighbours(
    x: FloatArray,
    training: FloatArray,
    k: int,
    slots: IntArray,
    amounts: FloatArray,
    shortlist: _Shortlist,
    block: FloatArray,
    totals: FloatArray,
    counts: FloatArray,
) -> None:
    distances, rows = shortlist
    for i in range(counts.size):
        length = k
        for place in range(k + 1):
            distances[place] = _EMPTY
        for first in range(0, slots.size, block.size):
            for j in range(_measure(x[i], training, first, block)):
                distance = block[j] if block[j] < _FARTHEST else _FARTHEST
                if distance <= distances[k - 1] * _TIED:
                    length = _admit(shortlist, length, k, distance, first + j)
        for place in range(length):
            if distances[place] > distances[k - 1] * _TIED:
                break
            totals[i, slots[rows[place]]] += amounts[rows[place]]
            counts[i] += 1


@step
def _measure(point: FloatArray, training: FloatArray, first: int, block: FloatArray) -> int:
    """Squared distances to a block of training rows, summed by column; returns their number."""
    size = training.shape[1] - first if training.shape[1] - first < block.size else block.size
    for j in range(size):
        block[j] = 0.0
    for column in range(point.size):
        values, value = training[column, first : first + size], point[column]
        for j in range(size):
            block[j] += (value - values[j]) * (value - values[j])
    return size


@step
def _admit(shortlist: _Shortlist, length: int, k: int, distance: float, row: int) -> int:
    """Insert a row and return the list's new length.

    The last entry drops off unless it ties exactly with the k-th. So, as in R, which of the nearly
    tied rows survive depends on the order of the training rows.
    """
    distances, rows = shortlist
    place = length
    while place and distance < distances[place - 1]:
        distances[place], rows[place] = distances[place - 1], rows[place - 1]
        place -= 1
    distances[place], rows[place] = distance, row
    return length + (distances[length] <= distances[k - 1])
