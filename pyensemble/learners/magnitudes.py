"""The sizes of numbers that a learner's arithmetic can hold.

A double's square overflows from about 1e154 and vanishes below about 1e-162. Past those sizes all
distances tie and all variances are zero or infinite, often without any error.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import DataError, listing
from pyensemble.data.design import Column, Design

SizeLimits = Literal["none", "overall", "each column"]
"""Where a learner needs values of ordinary size.

"none" suits one that only compares values, as a tree does. The others allow no huge value. Under
"overall" a tiny column is harmless beside an ordinary one, as it is in a distance; a learner that
divides by each column's spread needs "each column".
"""

# These leave room to add up many squares.
_LARGEST, _SMALLEST = 1e150, 1e-150


def refuse_extreme_sizes(design: Design, limits: SizeLimits) -> None:
    """Refuse predictors, or a numeric outcome, too large or too small for such a learner."""
    if limits == "none":
        return
    sizes = design.shared("sizes", lambda: _sizes(design.x))
    _refuse_columns(sizes > _LARGEST, design.columns, "large")
    tiny = (sizes > 0) & (sizes < _SMALLEST)
    if limits == "each column" or not (sizes >= _SMALLEST).any():
        _refuse_columns(tiny, design.columns, "small")
    if design.classes is None:
        size = _sizes(design.y)
        if size > _LARGEST or 0 < size < _SMALLEST:
            raise _size_error("the outcome", "large" if size > _LARGEST else "small")


def refuse_huge_rows(x: FloatArray, columns: Sequence[Column]) -> None:
    """Refuse new rows whose squares would overflow."""
    _refuse_columns(_sizes(x) > _LARGEST, columns, "large")


def _sizes(values: FloatArray) -> FloatArray:
    """Each column's largest absolute value, passing over missing ones."""
    return np.asarray(np.fmax.reduce(np.abs(values), axis=0, initial=0.0))


def _refuse_columns(
    wrong: BoolArray, columns: Sequence[Column], size: Literal["large", "small"]
) -> None:
    if wrong.any():
        raise _size_error(listing(columns[j].name for j in np.flatnonzero(wrong).tolist()), size)


def _size_error(where: str, size: Literal["large", "small"]) -> DataError:
    limit = f"some exceed {_LARGEST:.0e}" if size == "large" else f"all are under {_SMALLEST:.0e}"
    return DataError(
        f"The values of {where} are too {size} for this method's arithmetic: {limit} in size. "
        "If they are not a mistake, multiply them by a power of ten that brings them nearer to 1."
    )
