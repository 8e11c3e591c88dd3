"""A model's terms: products of hinges and plain predictors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.design import Column

UPPER, LOWER, LINEAR = 1, -1, 2


def factor_values(x: FloatArray, direction: int, cut: float) -> FloatArray:
    """One factor of a term. A linear one is neither shifted nor clipped."""
    return x if direction == LINEAR else np.maximum(direction * (x - cut), 0)


class Hinges(NamedTuple):
    """R's `dirs` and `cuts`: a row per term, the intercept first, and a column per predictor.

    A direction is 1 for max(0, x - cut), -1 for max(0, cut - x), 2 for x itself and 0 if unused.
    """

    dirs: IntArray
    cuts: FloatArray

    def take(self, terms: IntArray) -> "Hinges":
        return Hinges(self.dirs[terms], self.cuts[terms])

    def basis(self, x: FloatArray) -> FloatArray:
        """The terms' values, a column each."""
        values = np.ones((len(x), len(self.dirs)), order="F")
        for term, j in zip(*np.nonzero(self.dirs), strict=True):
            values[:, term] *= factor_values(x[:, j], self.dirs[term, j], self.cuts[term, j])
        return values

    def names(self, columns: Sequence[Column]) -> list[str]:
        """As R writes them: "h(rm-6.4) * age"."""
        return [
            " * ".join(_written(columns[j], dirs[j], cuts[j]) for j in dirs.nonzero()[0].tolist())
            or "(Intercept)"
            for dirs, cuts in zip(self.dirs, self.cuts, strict=True)
        ]

    def reading_order(self) -> list[int]:
        """The terms' positions by degree, then by their predictors and knots."""

        def key(term: int) -> tuple[object, ...]:
            used = np.flatnonzero(self.dirs[term])
            return len(used), *used, *self.cuts[term, used], *self.dirs[term, used]

        return sorted(range(len(self.dirs)), key=key)


def _written(column: Column, direction: int, cut: float) -> str:
    if direction == LINEAR:
        return str(column.name)
    if direction == LOWER:
        return f"h({cut:g}-{column.name})"
    return f"h({column.name}- {cut:g})" if cut < 0 else f"h({column.name}-{cut:g})"
