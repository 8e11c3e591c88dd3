"""Weighted nearest neighbours (Hechenbichler and Schliep 2004), as R's kknn describes them."""

from collections.abc import Callable

import numpy as np
from scipy import spatial, special

from pyensemble.core.arguments import choice, flag, positive, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import DataError, warn
from pyensemble.data.design import Design, outcome_matrix
from pyensemble.learners.base import Classifier, Learner, Regressor
from pyensemble.learners.magnitudes import refuse_huge_rows
from pyensemble.rng import RandomStream

# Each takes the k neighbours' distances as shares of the next one's. Constant factors cancel.
KERNELS: dict[str, Callable[[FloatArray], FloatArray]] = {
    "rectangular": np.ones_like,
    "triangular": lambda d: 1 - d,
    "epanechnikov": lambda d: 1 - d**2,
    "biweight": lambda d: (1 - d**2) ** 2,
    "triweight": lambda d: (1 - d**2) ** 3,
    "cos": lambda d: np.cos(d * np.pi / 2),
    "inv": lambda d: 1 / d,
    "gaussian": lambda d: np.exp(-((d * special.ndtri(0.5 / (d.shape[1] + 1))) ** 2) / 2),
}
# Shares stay this far from 0 and 1, so that every weight is positive and finite.
_MARGIN = 1e-6
_DISTANCES_AT_ONCE = 2**20


class _Kknn(Learner):
    size_limits = "each column"

    def __init__(
        self,
        kmax: int = 11,
        distance: float = 2.0,
        kernel: str = "optimal",
        k: int | None = None,
        scale: bool = True,
    ) -> None:
        self.kmax = kmax
        self.distance = distance
        self.kernel = kernel
        self.k = k
        self.scale = scale

    def _fit(self, design: Design, rng: RandomStream) -> None:
        positive("distance", self.distance)
        choice("kernel", self.kernel, ("optimal", *KERNELS))
        most = self._most_neighbours(len(design.y))
        scaled = (design.x != design.x[0]).any(axis=0) & flag("scale", self.scale)
        self.scales_ = np.where(scaled, design.x.std(axis=0, ddof=1), 1.0)
        self.x_, self.y_ = design.x / self.scales_, outcome_matrix(design).copy()
        self.errors_ = self._leave_one_out(most) if self.k is None else None
        self.k_ = most if self.errors_ is None else int(self.errors_.argmin()) + 1

    def _most_neighbours(self, n_rows: int) -> int:
        # One more row sets the distances' scale, and leave-one-out passes over another.
        name, given, spare = ("kmax", self.kmax, 2) if self.k is None else ("k", self.k, 1)
        asked, room = whole_number(name, given), n_rows - spare
        if room < 1:
            raise DataError(f"kknn needs at least {spare + 1} rows, but n_samples={n_rows}.")
        if asked > room:
            warn(f"{name}={asked} is too many for {n_rows} training rows, so {room} is used.")
        return min(asked, room)

    def _leave_one_out(self, most: int) -> FloatArray:
        """The error of each k. A row's nearest, itself or a copy, is left out."""
        distances, rows = self._nearest(self.x_, most + 2)
        estimates = (self._average(distances[:, 1:], rows[:, 1:], k) for k in range(1, most + 1))
        return np.array([self._error(estimate) for estimate in estimates])

    def _estimates(self, x: FloatArray) -> FloatArray:
        refuse_huge_rows(x, self.columns_)
        return self._average(*self._nearest(x / self.scales_, self.k_ + 1), self.k_)

    def _nearest(self, x: FloatArray, count: int) -> tuple[FloatArray, IntArray]:
        """For each row of `x`, the distances and positions of its nearest training rows."""
        distances, rows = np.empty((len(x), count)), np.empty((len(x), count), np.int64)
        # Below a power of 1 distances break the triangle inequality, which a tree relies on.
        tree = spatial.KDTree(self.x_) if self.distance >= 1 else None
        size = max(_DISTANCES_AT_ONCE // len(self.x_), 1)
        for part in (slice(start, start + size) for start in range(0, len(x), size)):
            checkpoint()
            if tree is not None:
                distances[part], rows[part] = tree.query(x[part], count, p=self.distance)
                continue
            # The root comes last, and of ratios only: for a small power it would overflow.
            sums = _summed_powers(x[part], self.x_, self.distance)
            rows[part] = np.argsort(sums, axis=1, kind="stable")[:, :count]
            distances[part] = np.take_along_axis(sums, rows[part], axis=1)
        return distances, rows

    def _average(self, distances: FloatArray, rows: IntArray, k: int) -> FloatArray:
        checkpoint()
        if self.kernel == "optimal":
            weights = np.broadcast_to(_samworth_weights(k, self.x_.shape[1]), (len(rows), k))
        else:
            root = 1 / min(self.distance, 1)
            shares = (
                distances[:, :k] / np.maximum(distances[:, [k]], _MARGIN ** (1 / root))
            ) ** root
            weights = KERNELS[self.kernel](shares.clip(_MARGIN, 1 - _MARGIN))
        totals = np.einsum("ij,ijk->ik", weights, self.y_[rows[:, :k]])
        return np.asarray(totals / weights.sum(axis=1, keepdims=True))

    def _error(self, estimates: FloatArray) -> float:
        raise NotImplementedError


class KknnRegressor(Regressor, _Kknn):
    """A weighted mean of the nearest rows' outcomes, as R's `train.kknn` describes it.

    Parameters
    ----------
    kmax : int
        The number of neighbours is chosen from 1 to this, by leave-one-out.
    distance : float
        The power of the Minkowski distance; 2 is Euclidean.
    kernel : str
        How weight falls with distance: "optimal", which goes by rank alone, "rectangular",
        "triangular", "epanechnikov", "biweight", "triweight", "cos", "inv" or "gaussian".
    k : int, optional
        A fixed number of neighbours, in place of the choice.
    scale : bool
        Whether to divide each column by its standard deviation first.

    Attributes
    ----------
    k_ : the number of neighbours.
    errors_ : the leave-one-out error of 1, 2, ... neighbours; None if `k` is given.

    Examples
    --------
    >>> from pyensemble.learners.kknn import KknnRegressor
    >>> KknnRegressor(k=2, kernel="triangular").fit([[0], [3], [5]], [10, 40, 90]).predict([[1]])
    array([22.])
    """

    def values(self, x: FloatArray) -> FloatArray:
        return self._estimates(x)[:, 0]

    def _error(self, estimates: FloatArray) -> float:
        return float(np.mean((estimates - self.y_) ** 2))


class KknnClassifier(Classifier, _Kknn):
    """A weighted vote of the nearest rows, as R's `train.kknn` describes it.

    The parameters and attributes are those of `KknnRegressor`.

    Examples
    --------
    >>> from pyensemble.learners.kknn import KknnClassifier
    >>> model = KknnClassifier(k=2, kernel="triangular").fit([[0], [3], [5]], ["a", "b", "b"])
    >>> model.predict_proba([[1]]).round(3)
    array([[0.6, 0.4]])
    """

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self._estimates(x)

    def _error(self, estimates: FloatArray) -> float:
        return float(np.mean(estimates.argmax(axis=1) != self.y_.argmax(axis=1)))


def _summed_powers(x: FloatArray, training: FloatArray, power: float) -> FloatArray:
    sums = np.zeros((len(x), len(training)))
    for j in range(x.shape[1]):
        sums += np.abs(x[:, [j]] - training[:, j]) ** power
    return sums


def _samworth_weights(k: int, n_columns: int) -> FloatArray:
    """The weights by rank that are best in the limit (Samworth 2012)."""
    steps = np.diff(np.arange(k + 1) ** (1 + 2 / n_columns))
    return np.asarray((1 + n_columns / 2 * (1 - steps / k ** (2 / n_columns))) / k)
