"""kernlab's standardisation of predictors and outcomes."""

from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.core.sums import r_sum


class Scaling(NamedTuple):
    """Centres and spreads by column; 0 and 1 for a column that is left alone."""

    centre: FloatArray
    spread: FloatArray

    def apply(self, x: FloatArray) -> FloatArray:
        return (x - self.centre) / self.spread

    def undo(self, x: FloatArray) -> FloatArray:
        return x * self.spread + self.centre


def standardising(x: FloatArray, chosen: BoolArray) -> Scaling:
    """The scaling that gives the chosen columns mean 0 and sample standard deviation 1."""
    if not chosen.any():
        return Scaling(np.zeros(x.shape[1]), np.ones(x.shape[1]))
    # R sums in order and in extended precision, and the solver's path can turn on the last bit.
    centre = (x.cumsum(axis=0, dtype=np.longdouble)[-1] / len(x)).astype(np.float64)
    squares = r_sum(np.square(x - centre).T)
    spread = np.sqrt(squares / (len(x) - 1))
    return Scaling(np.where(chosen, centre, 0.0), np.where(chosen, spread, 1.0))


def columns_to_scale(scaled: Any, n_columns: int) -> BoolArray:
    """The `scaled` argument as one flag per column."""
    flags = np.asarray(scaled)
    if flags.dtype != bool or flags.ndim > 1 or flags.size not in (1, n_columns):
        raise ArgumentError(
            f"scaled must be True, False or one of those for each of the {n_columns} columns "
            f"(a factor counts once per contrast), not {scaled!r}."
        )
    return np.broadcast_to(flags, n_columns)
