"""One split into training and test rows, drawn as caTools and rsample draw it."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import fraction, number, positive, whole_number
from pyensemble.core.arrays import BoolArray, IntArray
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError, did_you_mean, warn
from pyensemble.data.factors import collation_key
from pyensemble.data.outcome import as_series, factor, read_outcome
from pyensemble.data.schema import as_frame, kind_of, refuse_duplicate_names
from pyensemble.resampling import strata as layers
from pyensemble.rng import RandomStream, Seed, as_stream

# R's `1:n` reaches a whole number that n misses by less than this.
_SEQUENCE_FUZZ = 2.0**-23
_MOST_VALUES_AS_CLASSES = 5
_LEAST_ROWS_PER_BIN = 20


def sample_split(y: VectorLike, split_ratio: float = 2 / 3, *, rng: Seed = None) -> BoolArray:
    """True for the training rows, with each class in proportion, as caTools' `sample.split`.

    Parameters
    ----------
    y : array-like
        The outcome. If most of its values are distinct, the split is not stratified.
    split_ratio : float
        The share of the rows to train on or, from 1 upwards, their number.
    rng : RandomStream or int, optional

    Examples
    --------
    >>> iris = pe.datasets.load_iris()
    >>> split = pe.sample_split(iris["Species"], 0.8, rng=1)
    >>> len(iris[split]), len(iris[~split])
    (120, 30)
    """
    if isinstance(y, pd.DataFrame) and y.shape[1] > 1:
        raise DataError(
            "y must be the outcome's column, not the table. Given a table, R splits its columns "
            "and repeats that pattern down the rows; to copy it, use "
            "np.resize(pe.sample_split(range(data.shape[1]), split_ratio), len(data))."
        )
    codes, distinct = pd.factorize(as_series(y, "y"))
    n, wanted, stream = len(codes), positive("split_ratio", split_ratio), as_stream(rng)
    if wanted >= n:
        raise ArgumentError(f"split_ratio must be a share, or below the {n} rows, not {wanted:g}.")
    share = wanted if wanted < 1 else wanted / n
    n_labels, chosen = len(distinct) + int((codes < 0).any()), np.zeros(n, dtype=bool)
    if n_labels == 1 or 2 * n_labels > n:
        groups = [(np.arange(n), math.floor(share * n + _SEQUENCE_FUZZ))]
    else:
        members = (np.flatnonzero(codes == code) for code in range(len(distinct)))
        groups = [(rows, round(share * len(rows))) for rows in members]
        if missing := int((codes < 0).sum()):
            warn(f"y has {missing} missing values. As in R, those rows fall to the test set.")
    for rows, count in groups:
        chosen[rows[np.argsort(stream.runif(len(rows)), kind="stable")[: max(count, 1)]]] = True
    if wanted >= 1 and (excess := int(chosen.sum()) - whole_number("A number of rows", wanted)):
        spare = np.flatnonzero(chosen if excess > 0 else ~chosen)
        chosen[spare[stream.positions(len(spare), abs(excess))]] = excess < 0
    return chosen


@dataclass(frozen=True, eq=False, repr=False)
class InitialSplit(Displayed):
    """What `initial_split` returns, for `training` and `testing`.

    Attributes
    ----------
    data : DataFrame
    in_id, out_id : ndarray
        The positions of the training rows, and of the test rows, counted from 0.
    """

    data: pd.DataFrame
    in_id: IntArray
    out_id: IntArray

    def _blocks(self) -> Sequence[Block]:
        return [
            f"<Training/Testing/Total>\n<{len(self.in_id)}/{len(self.out_id)}/{len(self.data)}>"
        ]


def initial_split(
    data: TableLike,
    prop: float = 0.75,
    strata: Hashable = None,
    breaks: int = 4,
    pool: float = 0.1,
    *,
    rng: Seed = None,
) -> InitialSplit:
    """Split a table's rows at random, as rsample's `initial_split`.

    Parameters
    ----------
    data : DataFrame
    prop : float
        The share of the rows, or of each stratum, to train on. It is rounded down.
    strata : column name, optional
        Numbers with more than five distinct values are cut at their quantiles.
    breaks : int
        The number of such bins, reduced until each has 20 rows.
    pool : float
        Rows of a class with less than this share, or of none, each join another class at random.
    rng : RandomStream or int, optional

    Examples
    --------
    >>> split = pe.initial_split(pe.datasets.load_iris(), 0.8, strata="Species", rng=1)
    >>> len(pe.training(split)), len(pe.testing(split))
    (120, 30)
    """
    frame, stream = as_frame(data, "data").copy(), as_stream(rng)
    prop, breaks = fraction("prop", prop), whole_number("breaks", breaks)
    pool, every = number("pool", pool, 0, 1), np.arange(len(frame))
    if strata is None:
        in_id = stream.positions(len(frame), math.floor(len(frame) * prop))
    else:
        groups = _strata(_strata_column(frame, strata), breaks, pool, stream)
        drawn = (rows[stream.positions(len(rows), math.floor(len(rows) * prop))] for rows in groups)
        in_id = np.concatenate([np.sort(rows) for rows in drawn])
    if not len(in_id):
        raise DataError(f"prop={prop:g} of {len(frame)} rows leaves none to train on. Raise it.")
    return InitialSplit(frame, in_id, np.setdiff1d(every, in_id))


def training(split: InitialSplit) -> pd.DataFrame:
    """The training rows of an `initial_split`, in R's order and under their own index."""
    return _checked(split).data.take(split.in_id)


def testing(split: InitialSplit) -> pd.DataFrame:
    """The test rows of an `initial_split`, in the table's order and under their own index."""
    return _checked(split).data.take(split.out_id)


# pytest would collect any function whose name starts with "test", wherever it is imported.
vars(testing)["__test__"] = False


def _checked(split: Any) -> InitialSplit:
    if not isinstance(split, InitialSplit):
        raise ArgumentError(f"Pass the result of initial_split, not a {type(split).__name__}.")
    return split


def _strata_column(frame: pd.DataFrame, name: Any) -> pd.Series:
    if not isinstance(name, Hashable) or name not in frame.columns:
        hint = did_you_mean(name, frame.columns) if isinstance(name, str) else ""
        raise ArgumentError(f"strata must be the name of a column, not {name!r:.60}.{hint}")
    refuse_duplicate_names(frame, [name], "data")
    return frame[name].reset_index(drop=True)


def _strata(values: pd.Series, breaks: int, pool: float, stream: RandomStream) -> list[IntArray]:
    """Each stratum's rows, in rsample's order: bins ascend, and classes are sorted as text."""
    n, known = len(values), values.dropna()
    if kind_of(values, "strata") == "numbers" and known.nunique() > _MOST_VALUES_AS_CLASSES:
        bins = min(breaks, n // _LEAST_ROWS_PER_BIN)
        groups = layers.strata(read_outcome(known, "strata"), bins + 1) if bins > 1 else {}
        homes = list(groups)
    else:
        groups = layers.strata(read_outcome(factor(known), "strata"), 0) if len(known) else {}
        groups = {name: rows for name, rows in groups.items() if len(rows) / n >= pool}
        homes = sorted(groups, key=collation_key)
    if not groups:
        warn("There are too few rows in each stratum, so as in R the split is not stratified.")
        return [np.arange(n)]
    home = np.full(n, -1)
    for k, name in enumerate(homes):
        home[known.index[groups[name]]] = k
    strays = home < 0
    home[strays] = stream.positions(len(homes), int(strays.sum()), True)
    return [np.flatnonzero(home == k) for k in range(len(homes))]
