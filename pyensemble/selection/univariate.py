"""Which columns `sbf` keeps: by default, those that one test each links to the outcome."""

import numpy as np
import pandas as pd
from scipy import special

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import DataError, listing
from pyensemble.data.design import Design
from pyensemble.selection.controls import SbfControl
from pyensemble.selection.own_models import as_table
from pyensemble.selection.ranking import per_column

_LEVEL = 0.05


def passing_columns(control: SbfControl, rows: Design) -> IntArray:
    """The positions of the columns that pass the filter on these rows."""
    score, keep = control.functions.score, control.functions.filter
    if score is None and keep is None:
        return np.flatnonzero(p_values(rows) <= _LEVEL)
    x, y = as_table(rows)
    if score is None:
        scores = p_values(rows)
    else:
        given = score(x, y) if control.multivariate else [score(v, y) for _, v in x.items()]
        scores = per_column(given, rows.columns, "score").to_numpy(np.float64)
    if keep is None:
        return np.flatnonzero(scores <= _LEVEL)
    passed = per_column(keep(pd.Series(scores, x.columns), x, y), rows.columns, "filter")
    if passed.dtype.kind != "b":
        raise DataError(f"filter must return True or False for each column, not {passed.dtype}.")
    return np.flatnonzero(passed)


def refuse_untestable(design: Design) -> None:
    """The built-in test for classes compares means."""
    factors = [column.name for column in design.columns if column.levels and not column.is_logical]
    if design.classes and factors:
        raise DataError(
            f"The filter compares the classes' means, so it cannot score the factor "
            f"{listing(factors)}. Use a formula, which makes dummies, or your own score."
        )


def p_values(rows: Design) -> FloatArray:
    """Each column's F test, on the rows that have it; 1 where there can be none.

    For classes that is a one-way analysis of variance, and for numbers a straight line's, or for a
    factor the outcome's analysis of variance by it.
    """
    with np.errstate(all="ignore"):
        if rows.classes:
            found = _between_groups(rows.x, rows.y)
        else:
            found = _along_line(rows.x, rows.y)
            for j in np.flatnonzero([bool(column.levels) for column in rows.columns]):
                known = ~np.isnan(rows.x[:, j])
                found[j] = _between_groups(rows.y[known, None], rows.x[known, j])[0]
    return np.where(np.isnan(found) | _is_constant(rows.x), 1.0, found)


def _is_constant(x: FloatArray) -> BoolArray:
    """Centring leaves rounding noise in such a column, which a test might take for a signal."""
    constant: BoolArray = ~(np.fmin.reduce(x) < np.fmax.reduce(x))
    return constant


def _centred(x: FloatArray, known: BoolArray) -> FloatArray:
    filled = np.where(known, x, 0.0)
    return np.where(known, filled - filled.sum(axis=0) / known.sum(axis=0), 0.0)


def _between_groups(x: FloatArray, groups: FloatArray | IntArray) -> FloatArray:
    known = ~np.isnan(x)
    centred, members = _centred(x, known), (np.unique(groups)[:, None] == groups).astype(float)
    counts = members @ known
    explained = np.nansum((members @ centred) ** 2 / counts, axis=0)
    total = (centred**2).sum(axis=0)
    return _f_test(explained / total, (counts > 0).sum(axis=0) - 1, known.sum(axis=0))


def _along_line(x: FloatArray, y: FloatArray) -> FloatArray:
    known = ~np.isnan(x)
    dx, dy = _centred(x, known), _centred(y[:, None], known)
    share = (dx * dy).sum(axis=0) ** 2 / ((dx**2).sum(axis=0) * (dy**2).sum(axis=0))
    return _f_test(share, 1, known.sum(axis=0))


def _f_test(share: FloatArray, degrees: IntArray | int, n: IntArray) -> FloatArray:
    """The p-value of a fit that explains this share of the variance."""
    left = n - degrees - 1
    found: FloatArray = special.fdtrc(
        degrees, left, share / degrees * left / np.maximum(1 - share, 0)
    )
    return found
