"""Classes made equally large, as caret's `upSample` and `downSample` make them."""

from collections.abc import Hashable
from typing import Any, Literal, TypedDict, overload

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import flag
from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.outcome import Outcome, per_row, read_outcome
from pyensemble.data.schema import as_frame
from pyensemble.rng import RandomStream, Seed, as_stream


class Balanced(TypedDict):
    """The predictors and the classes apart, as `list=True` gives them."""

    x: pd.DataFrame
    y: pd.Series


@overload
def up_sample(
    x: TableLike,
    y: VectorLike,
    list: Literal[False] = ...,
    yname: Hashable = ...,
    *,
    rng: Seed = ...,
) -> pd.DataFrame: ...
@overload
def up_sample(
    x: TableLike, y: VectorLike, list: Literal[True], yname: Hashable = ..., *, rng: Seed = ...
) -> Balanced: ...
def up_sample(
    x: TableLike, y: VectorLike, list: bool = False, yname: Hashable = "Class", *, rng: Seed = None
) -> pd.DataFrame | Balanced:
    """Repeat rows at random until every class is as large as the largest, as caret's `upSample`.

    Copies of a row can then land on both sides of a fold, which flatters resampled scores.
    `train_control(sampling="up")` samples inside each fold instead.

    Parameters
    ----------
    x : DataFrame
        The predictors.
    y : array-like
        The classes.
    list : bool
        Return a dict of "x" and "y", and not one table.
    yname : str
        The name of the classes' column, which comes last.
    rng : RandomStream or int, optional

    Examples
    --------
    >>> pe.up_sample({"size": [1, 2, 3]}, ["a", "b", "b"])["size"].tolist()
    [1, 1, 2, 3]
    """
    return _balanced(x, y, "up", flag("list", list), yname, as_stream(rng))


@overload
def down_sample(
    x: TableLike,
    y: VectorLike,
    list: Literal[False] = ...,
    yname: Hashable = ...,
    *,
    rng: Seed = ...,
) -> pd.DataFrame: ...
@overload
def down_sample(
    x: TableLike, y: VectorLike, list: Literal[True], yname: Hashable = ..., *, rng: Seed = ...
) -> Balanced: ...
def down_sample(
    x: TableLike, y: VectorLike, list: bool = False, yname: Hashable = "Class", *, rng: Seed = None
) -> pd.DataFrame | Balanced:
    """Sample every class down to the size of the smallest, as caret's `downSample`.

    The parameters are those of `up_sample`.

    Examples
    --------
    >>> pe.down_sample({"size": [1, 2, 3]}, ["a", "b", "b"])["Class"].tolist()
    ['a', 'b']
    """
    return _balanced(x, y, "down", flag("list", list), yname, as_stream(rng))


def balanced_rows(y: IntArray, sampling: str, stream: RandomStream) -> IntArray:
    """The rows that caret's `downSample` or `upSample` takes, class by class."""
    members = [np.flatnonzero(y == code) for code in np.unique(y)]
    sizes = [len(rows) for rows in members]
    if sampling == "down":
        return np.concatenate([rows[stream.positions(len(rows), min(sizes))] for rows in members])
    extras = [rows[stream.positions(len(rows), max(sizes) - len(rows), True)] for rows in members]
    return np.concatenate([part for pair in zip(members, extras, strict=True) for part in pair])


def _balanced(
    x: Any, y: Any, sampling: str, apart: bool, yname: Hashable, stream: RandomStream
) -> pd.DataFrame | Balanced:
    frame = as_frame(x, "x")
    labels = per_row(y, frame.index, "y", isinstance(x, pd.DataFrame | pd.Series))
    codes, classes = read_outcome(labels)
    if classes is None or not len(codes):
        raise DataError("y must hold classes. If its numbers stand for them, pass pe.factor(y).")
    if not apart and yname in frame.columns:
        raise ArgumentError(f"x already has a column {yname!r}. Drop it, or pass another yname.")
    if unused := [label for k, label in enumerate(classes) if k not in codes]:
        warn(f"y has levels without any rows, which stay empty: {listing(unused)}.")
    rows = balanced_rows(codes, sampling, stream)
    taken = frame.take(rows).reset_index(drop=True)
    outcome = Outcome(codes[rows], classes).as_series(taken.index, yname)
    if isinstance(labels.dtype, pd.CategoricalDtype):
        outcome = outcome.cat.set_categories(classes, labels.cat.ordered)
    return Balanced(x=taken, y=outcome) if apart else pd.concat([taken, outcome], axis=1)
