"""One candidate's held-out predictions, over all resamples."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.methods.record import Prediction
from pyensemble.resampling.folds import Folds


@dataclass(frozen=True, eq=False)
class HeldOutPredictions:
    """An entry for each time that a row was held out, resample by resample."""

    rows: IntArray
    fold: IntArray
    values: NDArray[Any]
    probabilities: FloatArray | None

    @classmethod
    def gather(cls, folds: Folds, predictions: list[Prediction]) -> Self:
        sizes = [len(fold.held_out) for fold in folds.folds]
        chances = [one.probabilities for one in predictions if one.probabilities is not None]
        return cls(
            np.concatenate([fold.held_out for fold in folds.folds]),
            np.repeat(np.arange(len(sizes)), sizes),
            np.concatenate([one.values for one in predictions if one.values is not None]),
            np.concatenate(chances) if chances else None,
        )

    @property
    def matrix(self) -> FloatArray:
        """What gets stacked: a column per class, or the one column of a regression."""
        return self.values[:, None] if self.probabilities is None else self.probabilities

    def once_by_row(self) -> tuple[IntArray, FloatArray]:
        """The rows that were ever held out, ascending, and the first prediction of each."""
        rows, first = np.unique(self.rows, return_index=True)
        return rows, self.matrix[first]

    def by_row(self) -> tuple[IntArray, FloatArray]:
        """The rows that were ever held out, ascending, and the mean of each one's predictions."""
        order = np.argsort(self.rows, kind="stable")
        rows, starts, counts = np.unique(self.rows[order], return_index=True, return_counts=True)
        # R's mean: extended precision, corrected by the mean residual. A tree fitted to Z can
        # turn on the last bit.
        values, sizes = self.matrix[order].astype(np.longdouble), counts[:, None]
        means = np.add.reduceat(values, starts) / sizes
        means += np.add.reduceat(values - np.repeat(means, counts, axis=0), starts) / sizes
        return rows, means.astype(np.float64)
