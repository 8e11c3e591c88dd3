"""Columns that are sums of multiples of others, as caret's `findLinearCombos` finds them."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.aliases import TableLike
from pyensemble.core.errors import DataError, listing
from pyensemble.core.rank import independent_columns, upper_triangle
from pyensemble.data.schema import as_frame
from pyensemble.metrics.predictions import read_number_columns

_RANK_TOLERANCE = 1e-7
_LEAST_COEFFICIENT = 1e-6


class LinearCombos(NamedTuple):
    """What `find_linear_combos` returns, as positions from 0.

    Attributes
    ----------
    linear_combos : list of lists
        Each dependent column, followed by those that make it up.
    remove : list
        The dependent columns.
    """

    linear_combos: list[list[int]]
    remove: list[int]


def find_linear_combos(x: TableLike) -> LinearCombos:
    """The columns that earlier ones determine exactly, as caret's `findLinearCombos`.

    No intercept is added, so a full set of dummies counts only beside a constant column.

    Examples
    --------
    >>> x = pd.DataFrame({"a": [1, 2, 4], "b": [0, 1, 1], "total": [1, 3, 5]})
    >>> pe.find_linear_combos(x)
    LinearCombos(linear_combos=[[2, 0, 1]], remove=[2])
    """
    from scipy.linalg import solve_triangular

    frame = as_frame(x, "x")
    if frame.empty:
        raise DataError(f"x has {len(frame)} rows and {frame.shape[1]} columns.")
    matrix = read_number_columns(frame, "Expand it with dummy_vars.")
    if len(gapped := frame.columns[np.flatnonzero(~np.isfinite(matrix).all(axis=0))]):
        raise DataError(f"x has missing or infinite values in {listing(gapped)}. Drop those rows.")
    triangle = upper_triangle(matrix)
    is_kept = independent_columns(triangle, _RANK_TOLERANCE)
    kept, dependent = np.flatnonzero(is_kept), np.flatnonzero(~is_kept).tolist()
    if not (len(kept) and dependent):
        return LinearCombos([[j] for j in dependent], dependent)
    if len(kept) == len(frame):
        # R moves each dependent column to the end, and stops once it has a column for each row.
        dependent.sort(key=lambda j: j < kept[-1])
    top = upper_triangle(triangle[:, [*kept, *dependent]])[: len(kept)]
    coefficients = solve_triangular(top[:, : len(kept)], top[:, len(kept) :])
    parts = [kept[np.abs(column) >= _LEAST_COEFFICIENT].tolist() for column in coefficients.T]
    return LinearCombos([[j, *rest] for j, rest in zip(dependent, parts, strict=True)], dependent)
