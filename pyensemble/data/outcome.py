"""The outcome, and the other values that come one to a row."""

import reprlib
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyensemble.core.aliases import VectorLike
from pyensemble.core.arguments import flag
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data import factors
from pyensemble.data.contrasts import level_text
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


def factor(
    x: VectorLike,
    levels: Iterable[Hashable] | None = None,
    labels: Iterable[Hashable] | None = None,
    ordered: bool = False,
) -> pd.Series:
    """A categorical Series whose levels stand in R's order, as R's `factor` makes them.

    `.astype("category")` puts capitals before small letters and "_" after capitals, which can
    change the event class, the dummies and so the trees. A Categorical keeps its own order, and
    loses the levels that no row has.

    Parameters
    ----------
    x : array-like
    levels : list, optional
        The values, in the order wanted. As in R, 1 matches "1", and any other value becomes
        missing; here that gives a warning.
    labels : list or str, optional
        A new name for each level; levels with the same name are merged. One name is numbered.
    ordered : bool
        Make an ordered factor. One that is ordered already stays so.

    Examples
    --------
    >>> pe.factor(["Yes", "no", "Yes"]).cat.categories.tolist()
    ['no', 'Yes']
    >>> pe.factor([0, 1, 1], levels=[1, 0], labels=["left", "stayed"]).tolist()
    ['stayed', 'left', 'left']
    """
    values, ordered = as_series(x, "x"), flag("ordered", ordered)
    kind_of(values, "x")
    if isinstance(values.dtype, pd.CategoricalDtype):
        values, ordered = values.cat.remove_unused_categories(), ordered or bool(values.cat.ordered)
    if levels is None:
        found = factors.levels_of(values, "x")
        codes = factors.codes_of(values, found)
    else:
        found = _given_levels(levels)
        codes = _codes_among(values, found)
    if labels is not None:
        merged, names = pd.factorize(_given_labels(labels, found))
        codes, found = np.append(merged, -1)[codes], tuple(names)
    return pd.Series(factors.from_codes(codes, found, ordered), values.index, name=values.name)


def _given_levels(levels: Any) -> tuple[Hashable, ...]:
    given = as_series([levels] if np.isscalar(levels) else list(levels), "levels").dropna()
    if given.duplicated().any():
        raise ArgumentError(f"levels repeats {listing(given[given.duplicated()].unique())}.")
    return tuple(given.tolist())


def _codes_among(values: pd.Series, levels: tuple[Hashable, ...]) -> IntArray:
    """R compares values and levels as text."""
    codes, distinct = pd.factorize(values)
    position = {level_text(level): k for k, level in enumerate(levels)}
    by_value = factors.codes_of(pd.Series(distinct), levels)
    found = [position.get(level_text(v), k) for v, k in zip(distinct, by_value, strict=True)]
    if strangers := [value for value, k in zip(distinct, found, strict=True) if k < 0]:
        warn(
            f"x has values that are not among the levels, and became missing: {listing(strangers)}."
            f"{factors.why_unmatched(strangers[0], levels)}"
        )
    matched: IntArray = np.array([*found, -1], dtype=np.int64)[codes]
    return matched


def _given_labels(labels: Any, levels: tuple[Hashable, ...]) -> pd.Series:
    names = [labels] if np.isscalar(labels) else list(labels)
    if len(names) == 1 and len(levels) > 1:
        names = [f"{level_text(names[0])}{k + 1}" for k in range(len(levels))]
    if len(names) != len(levels):
        raise ArgumentError(
            f"labels has {len(names)} names for the {len(levels)} levels {listing(levels)}. Give "
            "one for each, or say which values they name with levels=."
        )
    return pd.Series(names)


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
