"""The outcome, and the other values that come one to a row."""

import reprlib
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyensemble.core.aliases import VectorLike
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import DataError, listing, warn
from pyensemble.data import factors
from pyensemble.data.schema import as_floats, kind_of

MOST_CLASSES = 1_000


class Outcome(NamedTuple):
    """Numbers, or positions in `classes`."""

    values: NDArray[Any]
    classes: tuple[Hashable, ...] | None

    def as_series(self, index: pd.Index, name: Hashable = None) -> pd.Series:
        """Numbers, or a Categorical of the labels; a position of -1 is missing."""
        if self.classes is None:
            return pd.Series(self.values, index=index, name=name)
        labels = factors.from_codes(self.values, self.classes)
        return pd.Series(labels, index=index, name=name)


def as_series(values: Any, what: str) -> pd.Series:
    """A Series from a Series, a sequence, or a table with a single column."""
    if isinstance(values, pd.Series):
        return values
    if hasattr(values, "to_pandas"):
        return as_series(values.to_pandas(), what)
    shape = values.shape if hasattr(values, "shape") else np.asarray(values, dtype=object).shape
    if len(shape) == 2 and shape[1] == 1:
        return pd.DataFrame(values).iloc[:, 0]
    if len(shape) != 1:
        found = f"has shape {shape}" if shape else f"is {reprlib.repr(values)}"
        advice = f" Pass the column itself: data[{values!r}]." if isinstance(values, str) else ""
        raise DataError(f"{what} must hold one value per row, but {found}.{advice}")
    return pd.Series(values)


def factor(x: VectorLike) -> pd.Series:
    """A categorical Series whose levels stand in R's order, as R's `factor` makes them.

    `.astype("category")` puts capitals before small letters and "_" after capitals, which can
    change the event class, the dummies and so the trees. A Categorical keeps its own order, and
    loses the levels that no row has.

    Examples
    --------
    >>> pe.factor(["Yes", "no", "Yes"]).cat.categories.tolist()
    ['no', 'Yes']
    """
    values = as_series(x, "x")
    kind_of(values, "x")
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.remove_unused_categories()
    levels = factors.levels_of(values, "x")
    labels = pd.Categorical.from_codes(factors.codes_of(values, levels), pd.Index(list(levels)))
    return pd.Series(labels, values.index, name=values.name)


def per_row(values: Any, index: pd.Index, what: str, indexed: bool = True) -> pd.Series:
    """`values` as a Series on `index`; pandas input must already have that index if `indexed`."""
    series = as_series(values, what)
    if len(series) != len(index):
        raise DataError(f"{what} has {len(series)} values, but the data has {len(index)} rows.")
    is_pandas = isinstance(values, pd.Series | pd.DataFrame)
    if indexed and is_pandas and not series.index.equals(index):
        raise DataError(
            f"The index of {what} differs from the data's, so it is unclear which value belongs "
            f"to which row. Align it with {what}.loc[x.index], or pass {what}.to_numpy() to pair "
            "them by position."
        )
    return series.set_axis(index)


def read_outcome(y: Any, what: str = "y") -> Outcome:
    """Numbers mean regression; Categoricals, text and True/False mean classes."""
    series = as_series(y, what)
    missing = int(series.isna().sum())
    if missing:
        raise DataError(
            f"{what} has {missing} missing value{'s' * (missing > 1)}. Drop those rows; when "
            'training, na_action="omit" does that.'
        )
    if kind_of(series, what) != "numbers":
        classes = factors.levels_of(series, what)
        return Outcome(factors.codes_of(series, classes), classes)
    values = as_floats(series).copy()
    if np.isinf(values).any():
        raise DataError(f"{what} has {np.isinf(values).sum()} infinite values. Drop those rows.")
    return Outcome(values, None)


def training_outcome(y: pd.Series, what: str) -> Outcome:
    """An outcome that models can be fitted to, with warnings of likely slips."""
    outcome = read_outcome(y, what)
    if outcome.classes is None:
        if len(np.unique(outcome.values)) == 2:
            warn(
                f"{what} is numeric with only two values, so this is a regression. For "
                'classification, convert it with .astype("category").'
            )
        return outcome
    outcome = _without_unused_classes(outcome.values, outcome.classes, what)
    _check_classes(outcome.classes or (), isinstance(y.dtype, pd.CategoricalDtype), what)
    return outcome


def read_weights(weights: pd.Series) -> FloatArray:
    if kind_of(weights, "weights") == "labels":
        raise DataError(f"weights must be numbers, not {factors.text_found(weights)}")
    values = as_floats(weights).copy()
    bad = ~(np.isfinite(values) & (values >= 0))
    if bad.any():
        raise DataError(
            f"weights must be finite and not negative, but {bad.sum()} are not "
            f"({listing(values[bad], 3)})."
        )
    if not values.any():
        raise DataError("Every weight is zero; at least one must be positive.")
    return values


def read_groups(groups: pd.Series) -> IntArray:
    """Groups numbered in order of appearance."""
    codes: IntArray = pd.factorize(groups)[0].astype(np.int64)
    if (codes < 0).any():
        raise DataError(f"groups has {(codes < 0).sum()} missing values. Give every row a group.")
    return codes


def _without_unused_classes(
    codes: NDArray[Any], classes: tuple[Hashable, ...], what: str
) -> Outcome:
    used, codes = np.unique(codes, return_inverse=True)
    if len(used) < len(classes):
        unused = [classes[k] for k in np.setdiff1d(np.arange(len(classes)), used)]
        warn(f"{what} has levels without any rows, which were dropped: {listing(unused)}.")
    return Outcome(codes.astype(np.int64), tuple(classes[k] for k in used))


def _check_classes(classes: tuple[Hashable, ...], declared: bool, what: str) -> None:
    if len(classes) < 2:
        raise DataError(f"{what} has only one class, {listing(classes)}; it needs at least two.")
    strays = factors.stray_text_advice(classes)
    advice = strays or "If it holds numbers, convert it with pd.to_numeric for a regression."
    if len(classes) > MOST_CLASSES:
        raise DataError(
            f"{what} has {len(classes):,} classes; the limit is {MOST_CLASSES:,}. {advice}"
        )
    number = None if declared else factors.number_held_as_text(classes)
    if number is not None:
        found = "" if strays else f"holds numbers as text, such as {number!r}, and "
        warn(
            f"{what} {found}is treated as classes. {advice} Otherwise confirm the classes with "
            '.astype("category").'
        )
        if strays:
            return
    factors.warn_of_near_duplicates(classes, what)
