"""Preprocessing that has been estimated and can be replayed on any rows."""

from dataclasses import dataclass

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import DataError, listing
from pyensemble.data.design import Column
from pyensemble.data.preprocessing.geometry import Components, Range, SpatialSign, Standardize
from pyensemble.data.preprocessing.imputation import KnnImpute, MedianImpute
from pyensemble.data.preprocessing.power import BoxCox, YeoJohnson

# Each has `apply(x)`, which may overwrite `x`.
Step = (
    BoxCox | YeoJohnson | Standardize | Range | MedianImpute | KnnImpute | Components | SpatialSign
)
Imputation = MedianImpute | KnnImpute


@dataclass(frozen=True)
class Preprocessing:
    """Steps fitted to training rows.

    Attributes
    ----------
    inputs : the columns that `transform` takes.
    kept : the positions in `inputs` that the filters let through.
    steps : applied in turn; their positions count among the kept columns.
    columns : the columns that `transform` returns.
    """

    inputs: tuple[Column, ...]
    kept: IntArray
    steps: tuple[Step, ...]
    columns: tuple[Column, ...]

    @property
    def fills_missing(self) -> bool:
        return any(isinstance(step, Imputation) for step in self.steps)

    def transform(self, x: FloatArray) -> FloatArray:
        """The processed rows, in a new array."""
        x = x.take(self.kept, axis=1)
        for step in self.steps:
            x = (
                self._apply_power(step, x)
                if isinstance(step, BoxCox | YeoJohnson)
                else step.apply(x)
            )
        return x

    def _apply_power(self, step: BoxCox | YeoJohnson, x: FloatArray) -> FloatArray:
        finite = np.isfinite(x)
        with np.errstate(all="ignore"):
            x = step.apply(x)
        broken = (finite & ~np.isfinite(x)).any(axis=0)
        if broken.any():
            names = listing(self.inputs[j].name for j in self.kept[broken])
            if isinstance(step, YeoJohnson):
                raise DataError(f"YeoJohnson overflows in {names}. Check for extreme values.")
            raise DataError(
                f"BoxCox was fitted to positive values of {names}, and is undefined for the zero, "
                "negative or extreme values in these rows. Use 'YeoJohnson' instead."
            )
        return x
