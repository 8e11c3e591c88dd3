"""Least squares that drops redundant columns as R does: the earlier of two copies stays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import listing, warn
from pyensemble.core.rank import independent_columns, upper_triangle
from pyensemble.data.design import Column


class Solution(NamedTuple):
    """Coefficients (zero where not `kept`), and the R of the kept columns' QR factorisation."""

    coefficients: FloatArray
    kept: BoolArray
    triangle: FloatArray

    def unscaled_errors(self) -> FloatArray:
        """Standard errors at unit dispersion; NaN for dropped columns."""
        errors = np.full(len(self.kept), np.nan)
        if self.kept.any():
            errors[self.kept] = np.linalg.norm(lapack.dtrtri(self.triangle)[0], axis=1)
        return errors


def least_squares(x: FloatArray, y: FloatArray, scale: FloatArray, tolerance: float) -> Solution:
    """Regress y on x, after multiplying each row by its `scale` (the root of its weight)."""
    joined = np.empty((len(x), x.shape[1] + 1), order="F")
    np.multiply(x, scale[:, None], out=joined[:, :-1])
    joined[:, -1] = y * scale
    triangle = upper_triangle(joined)
    kept = independent_columns(triangle[:, :-1], tolerance)
    if not kept.all():
        triangle = upper_triangle(triangle[:, np.append(kept, True)])
    rank = int(kept.sum())
    coefficients = np.zeros(len(kept))
    if rank:
        coefficients[kept] = lapack.dtrtrs(triangle[:rank, :rank], triangle[:rank, -1])[0]
    return Solution(coefficients, kept, triangle[:rank, :rank])


def warn_of_dropped(columns: Sequence[Column], kept: BoolArray, where: str = "") -> None:
    """Name the columns that a fit had to leave out, if any."""
    dropped = [column.name for column, stays in zip(columns, kept, strict=True) if not stays]
    if dropped:
        warn(
            f"Left out of the fit, being constant or a combination of earlier columns{where}: "
            f"{listing(dropped)}."
        )


def named_coefficients(
    intercept: float | None, slopes: FloatArray, columns: Sequence[Column]
) -> pd.Series:
    """Coefficients as R's `coef` lists them: the intercept first, if there is one."""
    names = [column.name for column in columns]
    if intercept is None:
        return pd.Series(slopes, index=names)
    return pd.Series(np.append(intercept, slopes), index=["(Intercept)", *names])
