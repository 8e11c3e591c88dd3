"""caret's ways of splitting rows, drawing exactly as R does. Positions count from 0."""

import math
from collections.abc import Iterable, Mapping, Sized
from typing import Any, Literal, Self, SupportsIndex, overload

import numpy as np
import pandas as pd

from pyensemble.core.aliases import VectorLike
from pyensemble.core.arguments import flag, number, whole_number
from pyensemble.core.arrays import IntArray
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.outcome import Outcome, as_series, read_groups, read_outcome
from pyensemble.resampling.strata import in_label_order, strata
from pyensemble.rng import RandomStream, Seed, as_stream

MOST_RESAMPLES = 100_000
MOST_POSITIONS = 2**31


class Partitions(Displayed, list[IntArray]):
    """Arrays of row positions, like R's named list.

    It is a list that also answers to names: `folds[0]`, `folds["Fold1"]`, `folds.items()`.

    Attributes
    ----------
    names : list of str
    groups : array or None
        For `group_k_fold`, each row's group, so that a meta-learner can keep them whole too.
    """

    def __init__(self, parts: Mapping[str, IntArray], groups: IntArray | None = None) -> None:
        super().__init__(parts.values())
        self.names = list(parts)
        self.groups = groups

    @classmethod
    def numbered(cls, prefix: str, parts: Iterable[IntArray]) -> Self:
        """Name the parts as caret does: Fold01, Fold02, ..."""
        parts = list(parts)
        width = len(str(len(parts)))
        return cls({f"{prefix}{i:0{width}}": part for i, part in enumerate(parts, 1)})

    @overload
    def __getitem__(self, key: SupportsIndex | str) -> IntArray: ...
    @overload
    def __getitem__(self, key: slice) -> list[IntArray]: ...
    def __getitem__(self, key: SupportsIndex | str | slice) -> IntArray | list[IntArray]:
        return dict(self.items())[key] if isinstance(key, str) else super().__getitem__(key)

    def keys(self) -> list[str]:
        return list(self.names)

    def values(self) -> list[IntArray]:
        return list(self)

    def items(self) -> list[tuple[str, IntArray]]:
        return list(zip(self.names, self, strict=True))

    def _blocks(self) -> list[Block]:
        table = {
            "rows": [len(rows) for rows in self],
            "positions": [np.array2string(rows, threshold=8) for rows in self],
        }
        title = f"{len(self)} set{'s' * (len(self) != 1)} of rows"
        return [title, pd.DataFrame(table, self.names)]


@overload
def create_data_partition(
    y: VectorLike,
    times: int = ...,
    p: float = ...,
    list: Literal[True] = ...,
    groups: int = ...,
    *,
    rng: Seed = ...,
) -> Partitions: ...
@overload
def create_data_partition(
    y: VectorLike,
    times: int = ...,
    p: float = ...,
    *,
    list: Literal[False],
    groups: int = ...,
    rng: Seed = ...,
) -> IntArray: ...
@overload
def create_data_partition(
    y: VectorLike, times: int, p: float, list: Literal[False], groups: int = ..., *, rng: Seed = ...
) -> IntArray: ...
@overload
def create_data_partition(
    y: VectorLike,
    times: int = ...,
    p: float = ...,
    list: bool = ...,
    groups: int = ...,
    *,
    rng: Seed = ...,
) -> Partitions | IntArray: ...
def create_data_partition(
    y: VectorLike,
    times: int = 1,
    p: float = 0.5,
    list: bool = True,
    groups: int = 5,
    *,
    rng: Seed = None,
) -> Partitions | IntArray:
    """Stratified samples of the rows, as caret's `createDataPartition`.

    Parameters
    ----------
    y : array-like
        The outcome. Numbers are stratified by quantile.
    times : int
        The number of samples.
    p : float
        The share of each stratum to take, rounded up. A small class may thus be taken whole,
        which gives a warning.
    list : bool
        If False, return one array (`times=1`) or an array with a column per sample.
    groups : int
        The number of quantiles at which a numeric outcome is cut.
    rng : RandomStream or int, optional

    Returns
    -------
    Partitions or ndarray
        Sorted row positions, for `df.iloc[rows]`. R's `df[-rows, ]` is
        `df.iloc[np.setdiff1d(range(len(df)), rows)]`.

    Examples
    --------
    >>> pe.set_seed(1)
    >>> len(pe.create_data_partition(pe.datasets.load_sonar()["Class"], p=0.75, list=False))
    157
    """
    outcome, stream = _outcome(y), as_stream(rng)
    p = number("p", p, 0, 1)
    layers = strata(outcome, min(whole_number("groups", groups, 2), len(outcome.values))).values()
    times = _count("times", times)
    refuse_too_many(times, len(outcome.values))
    samples = [
        np.sort(np.concatenate([_share_of(rows, p, stream) for rows in layers]))
        for _ in range(times)
    ]
    if 0 < p < 1:
        _warn_of_unsplit_classes(outcome, samples[0])
    if flag("list", list):
        return Partitions.numbered("Resample", samples)
    return samples[0] if len(samples) == 1 else np.column_stack(samples)


@overload
def create_folds(
    y: VectorLike,
    k: int = ...,
    list: Literal[True] = ...,
    return_train: bool = ...,
    *,
    rng: Seed = ...,
) -> Partitions: ...
@overload
def create_folds(
    y: VectorLike, k: int = ..., *, list: Literal[False], return_train: bool = ..., rng: Seed = ...
) -> IntArray: ...
@overload
def create_folds(
    y: VectorLike, k: int, list: Literal[False], return_train: bool = ..., *, rng: Seed = ...
) -> IntArray: ...
@overload
def create_folds(
    y: VectorLike, k: int = ..., list: bool = ..., return_train: bool = ..., *, rng: Seed = ...
) -> Partitions | IntArray: ...
def create_folds(
    y: VectorLike, k: int = 10, list: bool = True, return_train: bool = False, *, rng: Seed = None
) -> Partitions | IntArray:
    """Stratified folds, as caret's `createFolds`.

    Parameters
    ----------
    y : array-like
    k : int
    list : bool
        If False, return each row's fold number, from 1 to k as in R.
    return_train : bool
        Return each fold's training rows instead of its held-out rows. `index=` needs these.
    rng : RandomStream or int, optional

    Examples
    --------
    >>> pe.set_seed(1)
    >>> pe.create_folds(list("aabbaabb"), k=2).keys()
    ['Fold1', 'Fold2']
    """
    fold_of_row = _fold_numbers(_outcome(y), whole_number("k", k, 2), as_stream(rng))
    if not flag("list", list):
        return fold_of_row + 1
    return rows_by_fold(fold_of_row, flag("return_train", return_train))


def create_multi_folds(
    y: VectorLike, k: int = 10, times: int = 5, *, rng: Seed = None
) -> Partitions:
    """The training rows of repeated cross-validation, as caret's `createMultiFolds`."""
    stream = as_stream(rng)
    times = _count("times", times)
    _count("k × times", whole_number("k", k, 2) * times)
    refuse_too_many(min(int(k), _length(y)) * times, _length(y))
    return repeated(create_folds(y, k, return_train=True, rng=stream) for _ in range(times))


@overload
def create_resample(
    y: VectorLike, times: int = ..., list: Literal[True] = ..., *, rng: Seed = ...
) -> Partitions: ...
@overload
def create_resample(
    y: VectorLike, times: int = ..., *, list: Literal[False], rng: Seed = ...
) -> IntArray: ...
@overload
def create_resample(
    y: VectorLike, times: int, list: Literal[False], *, rng: Seed = ...
) -> IntArray: ...
@overload
def create_resample(
    y: VectorLike, times: int = ..., list: bool = ..., *, rng: Seed = ...
) -> Partitions | IntArray: ...
def create_resample(
    y: VectorLike, times: int = 10, list: bool = True, *, rng: Seed = None
) -> Partitions | IntArray:
    """Sorted bootstrap samples of the rows, as caret's `createResample`."""
    n, stream, times = _length(y), as_stream(rng), _count("times", times)
    refuse_too_many(times, n)
    samples = [np.sort(stream.positions(n, n, True)) for _ in range(times)]
    if flag("list", list):
        return Partitions.numbered("Resample", samples)
    return np.column_stack(samples)


def create_time_slices(
    y: Sized,
    initial_window: int,
    horizon: int = 1,
    fixed_window: bool = True,
    skip: int = 0,
    *,
    gap: int = 0,
) -> dict[str, Partitions]:
    """Rolling-origin slices of rows that are in time order, as caret's `createTimeSlices`.

    Parameters
    ----------
    y : array-like
        Only its length matters.
    initial_window, horizon : int
        The number of rows in the first training set, and in every test set.
    fixed_window : bool
        If False, every training set starts at the first row.
    skip : int
        The number of origins passed over between slices.
    gap : int
        The number of rows left out between a training set and its test set.

    Returns
    -------
    dict
        "train" and "test", for `index=` and `index_out=`.

    Examples
    --------
    >>> pe.create_time_slices(range(6), initial_window=3, gap=1)["test"][0]
    array([4])
    """
    n, window = _length(y), whole_number("initial_window", initial_window)
    horizon, gap = whole_number("horizon", horizon), whole_number("gap", gap, 0)
    fixed = flag("fixed_window", fixed_window)
    ends = range(window, n - horizon - gap + 1, whole_number("skip", skip, 0) + 1)
    if not ends:
        raise ArgumentError(
            f"initial_window ({window}), gap ({gap}) and horizon ({horizon}) together exceed the "
            f"{n} rows. Shorten them."
        )
    _count("The number of time slices", len(ends))
    names = {end: f"{end:0{len(str(ends[-1]))}}" for end in ends}
    rows = np.arange(n)
    return {
        "train": Partitions({f"Training{names[e]}": rows[(e - window) * fixed : e] for e in ends}),
        "test": Partitions({f"Testing{names[e]}": rows[e + gap :][:horizon] for e in ends}),
    }


def group_k_fold(groups: VectorLike, k: int | None = None, *, rng: Seed = None) -> Partitions:
    """The training rows of folds that keep groups whole, as caret's `groupKFold`.

    As in R, each group draws its fold independently, so there can be fewer than `k` folds.
    `train_control("cv", groups=...)` gives exactly `k` of even size.
    """
    codes = group_codes(groups)
    n_groups = int(codes.max()) + 1
    k = n_groups if k is None else whole_number("k (at most the number of groups)", k, 2, n_groups)
    folds = rows_by_fold(as_stream(rng).positions(k, n_groups, True)[codes], train=True)
    folds.groups = codes
    return folds


def group_codes(groups: Any) -> IntArray:
    """Groups numbered in order of appearance, provided that there are several."""
    codes = read_groups(as_series(groups, "groups"))
    if codes.max(initial=0) < 1:
        raise DataError("groups has only one group, so nothing could be held out.")
    return codes


def rows_by_fold(fold_of_row: IntArray, train: bool) -> Partitions:
    """Each non-empty fold's rows, or with `train` all the other rows."""
    folds = np.unique(fold_of_row)
    refuse_too_many(len(folds), len(fold_of_row) if train else 1)
    return Partitions.numbered("Fold", (np.flatnonzero((fold_of_row == f) != train) for f in folds))


def refuse_too_many(n_resamples: int, n_rows: int) -> None:
    """Call before making resamples of `n_rows` each, since all their positions are kept."""
    advice = 'Use fewer resamples, such as train_control("cv", 10).'
    if n_resamples > MOST_RESAMPLES:
        raise ArgumentError(
            f"That makes {n_resamples:,} resamples; the limit is {MOST_RESAMPLES:,}. {advice}"
        )
    if n_resamples * n_rows > MOST_POSITIONS:
        raise ArgumentError(
            f"{n_resamples:,} resamples of {n_rows:,} rows are too many to hold; the limit is "
            f"{MOST_POSITIONS:,} row positions. {advice}"
        )


def repeated(rounds: Iterable[Partitions]) -> Partitions:
    """Several rounds of folds as one list, named Fold1.Rep1 and so on."""
    rounds = list(rounds)
    width = len(str(len(rounds)))
    return Partitions(
        {
            f"{name}.Rep{repeat:0{width}}": rows
            for repeat, folds in enumerate(rounds, 1)
            for name, rows in folds.items()
        }
    )


def deal(count: int, k: int, stream: RandomStream) -> IntArray:
    """Fold numbers for `count` items, as even as they can be, in random order."""
    spare = stream.positions(k, count % k)
    if count < k:
        return spare
    return np.concatenate([np.tile(np.arange(k), count // k), spare])[stream.positions(count)]


def _fold_numbers(outcome: Outcome, k: int, stream: RandomStream) -> IntArray:
    n = len(outcome.values)
    fold_of_row = np.arange(n)
    if k < n:
        for rows in in_label_order(strata(outcome, min(max(n // k, 2), 5))):
            fold_of_row[rows] = deal(len(rows), k, stream)
    return fold_of_row


def _share_of(rows: IntArray, p: float, stream: RandomStream) -> IntArray:
    return rows if len(rows) == 1 else rows[stream.positions(len(rows), math.ceil(len(rows) * p))]


def _warn_of_unsplit_classes(outcome: Outcome, sample: IntArray) -> None:
    """Shares are rounded up, so no class is ever left out whole; and all samples take as many."""
    if outcome.classes is None:
        return
    counts = np.bincount(outcome.values)
    whole = np.flatnonzero((counts > 0) & (np.bincount(outcome.values[sample]) == counts))
    if whole.size:
        warn(
            f"Every row of class {listing(outcome.classes[k] for k in whole)} is in the sample, so "
            f"the other rows cannot test it: it has no more than {counts[whole].max()}, and the "
            "share is rounded up. Lower p, or merge rare classes."
        )


def _outcome(y: Any) -> Outcome:
    _length(y)
    return read_outcome(y)


def _length(y: Any) -> int:
    if np.ndim(y) == 0 or len(y) < 2:
        raise DataError(f"y must hold one value for each of at least two rows, not {y!r}.")
    return len(y)


def _count(name: str, value: Any) -> int:
    return whole_number(name, value, 1, MOST_RESAMPLES)
