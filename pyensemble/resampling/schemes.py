"""The resampling schemes, one record each. To add one, write how it draws and list it here."""

import copy
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
import pandas as pd

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.outcome import Outcome
from pyensemble.resampling import partitions
from pyensemble.resampling.partitions import Partitions, refuse_too_many
from pyensemble.rng import RandomStream

SchemeName: TypeAlias = Literal[
    "boot", "boot632", "optimism_boot", "cv", "repeatedcv", "LOOCV", "LGOCV", "timeslice", "oob",
    "none",
]  # fmt: skip


class Splitter(Protocol):
    """A scikit-learn splitter, such as `KFold(5)`."""

    # Text has a `split` too, so this is what makes a misspelt name a type error.
    def get_n_splits(self, *args: Any, **kwargs: Any) -> int: ...

    def split(self, *args: Any, **kwargs: Any) -> Any: ...


class Rows(NamedTuple):
    """The rows to resample. `x` is needed only by a scheme that `reads_predictors`."""

    x: pd.DataFrame | None
    outcome: Outcome
    groups: IntArray | None

    @property
    def n(self) -> int:
        return len(self.outcome.values)

    @property
    def y(self) -> pd.Series:
        return self.outcome.as_series(pd.RangeIndex(self.n))


class Drawn(NamedTuple):
    """Each resample's training rows, and its held-out rows unless they are all the others.

    If `train` is empty, it is the training rows that are all the others.
    """

    train: Partitions
    held_out: Partitions | None = None


@dataclass(frozen=True)
class Scheme:
    """One way to resample.

    Attributes
    ----------
    draw : takes the `Rows`, a stream and the `settings`; None if nothing is held out.
    count : takes the `Rows` and the `settings`, and says without drawing how many resamples
        there will be; 0 if it cannot tell.
    settings : the control's fields that the scheme reads, in the order in which it takes them.
    default_number, least_number : of the control's `number`.
    is_random : whether two draws can differ.
    pooled : whether all held-out rows are scored together instead of resample by resample.
    ignores_order : whether it treats rows as exchangeable, and so may train on the future.
    reads_predictors : whether `draw` needs `Rows.x`.
    correction : how the scores are corrected by those of one more fit, to all rows.
    out_of_bag : whether each candidate is fitted to all rows, and scores itself.
    """

    draw: Callable[..., Drawn] | None
    count: Callable[..., int] = lambda *_: 0
    settings: tuple[str, ...] = ()
    default_number: int = 25
    least_number: int = 1
    is_random: bool = False
    pooled: bool = False
    ignores_order: bool = False
    reads_predictors: bool = False
    correction: Literal["632", "optimism"] | None = None
    out_of_bag: bool = False

    @property
    def holds_out(self) -> bool:
        return self.draw is not None


def _bootstrap(rows: Rows, stream: RandomStream, number: int) -> Drawn:
    if rows.groups is None:
        return Drawn(partitions.create_resample(rows.y, number, rng=stream))
    return _sampled_groups(rows.groups, number, lambda n: stream.positions(n, n, True))


def _random_splits(rows: Rows, stream: RandomStream, number: int, p: float) -> Drawn:
    if rows.groups is None:
        return Drawn(partitions.create_data_partition(rows.y, number, p, rng=stream))
    return _sampled_groups(
        rows.groups, number, lambda n: stream.positions(n, min(math.ceil(n * p), n - 1), False)
    )


def _sampled_groups(groups: IntArray, number: int, sample: Callable[[int], IntArray]) -> Drawn:
    """Resamples that hold each group's rows as often as `sample` picks the group."""
    codes = partitions.group_codes(groups)
    refuse_too_many(number, len(codes))
    n_groups, everyone = int(codes.max()) + 1, np.arange(len(codes))
    copies = (np.bincount(sample(n_groups), minlength=n_groups)[codes] for _ in range(number))
    return Drawn(Partitions.numbered("Resample", (np.repeat(everyone, c) for c in copies)))


def _k_fold(rows: Rows, stream: RandomStream, number: int) -> Drawn:
    if rows.groups is None:
        return Drawn(partitions.create_folds(rows.y, number, return_train=True, rng=stream))
    codes = partitions.group_codes(rows.groups)
    fold_of_group = partitions.deal(int(codes.max()) + 1, number, stream)
    return Drawn(partitions.rows_by_fold(fold_of_group[codes], train=True))


def _repeated_k_fold(rows: Rows, stream: RandomStream, number: int, repeats: int) -> Drawn:
    refuse_too_many(_n_folds(rows, number, repeats), rows.n)
    return Drawn(partitions.repeated(_k_fold(rows, stream, number).train for _ in range(repeats)))


def _leave_one_out(rows: Rows, stream: RandomStream) -> Drawn:
    units = np.arange(rows.n) if rows.groups is None else partitions.group_codes(rows.groups)
    if _n_units(rows) < 2:  # Nothing is left to train on, as the caller will find and report.
        return Drawn(partitions.rows_by_fold(units, train=True))
    refuse_too_many(_n_units(rows), rows.n)
    return Drawn(Partitions({}), partitions.rows_by_fold(units, train=False))


def _all_rows(rows: Rows, stream: RandomStream) -> Drawn:
    everyone = Partitions({"OOB": np.arange(rows.n)})
    return Drawn(everyone, everyone)


def _time_slices(
    rows: Rows,
    stream: RandomStream,
    initial_window: int | None,
    horizon: int,
    fixed_window: bool,
    skip: int,
    gap: int,
) -> Drawn:
    window = initial_window or 0
    slices = partitions.create_time_slices(rows.y, window, horizon, fixed_window, skip, gap=gap)
    return Drawn(slices["train"], slices["test"])


def _by_splitter(rows: Rows, stream: RandomStream, method: Splitter) -> Drawn:
    splitter: Any = copy.copy(method)
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = stream.seed
    expected = _n_splits(rows, splitter)
    train: list[IntArray] = []
    held_out: list[IntArray] = []
    for pair in _splits(rows, splitter):
        train.append(np.asarray(pair[0], dtype=np.int64))
        held_out.append(np.asarray(pair[1], dtype=np.int64))
        refuse_too_many(max(expected, len(train)), len(train[-1]) + len(held_out[-1]))
    return Drawn(Partitions.numbered("Fold", train), Partitions.numbered("Fold", held_out))


def _splits(rows: Rows, splitter: Splitter) -> Iterator[Any]:
    try:
        yield from splitter.split(*_splitter_arguments(rows))
    except ValueError as error:
        hint = " Pass them as train_control(..., groups=...)." if "groups" in str(error) else ""
        raise ArgumentError(f"{splitter} cannot split these rows: {error}{hint}") from error


def _splitter_arguments(rows: Rows) -> tuple[Any, ...]:
    return np.empty((rows.n, 0)) if rows.x is None else rows.x, rows.outcome.values, rows.groups


def _n_splits(rows: Rows, splitter: Splitter) -> int:
    # A user's splitter needs only `split`, which also reports any fault in the rows.
    with suppress(AttributeError, NotImplementedError, TypeError, ValueError):
        return int(splitter.get_n_splits(*_splitter_arguments(rows)))
    return 0


def _n_units(rows: Rows) -> int:
    return rows.n if rows.groups is None else len(np.unique(rows.groups))


def _n_folds(rows: Rows, number: int, repeats: int = 1) -> int:
    return min(number, _n_units(rows)) * repeats


def _n_samples(rows: Rows, number: int, *_: object) -> int:
    return number


_shuffled = partial(Scheme, is_random=True, ignores_order=True)
_folded = partial(_shuffled, default_number=10, least_number=2)

SCHEMES: dict[str, Scheme] = {
    "boot": _shuffled(_bootstrap, _n_samples, ("number",)),
    "boot632": _shuffled(_bootstrap, _n_samples, ("number",), correction="632"),
    "optimism_boot": _shuffled(_bootstrap, _n_samples, ("number",), correction="optimism"),
    "cv": _folded(_k_fold, _n_folds, ("number",)),
    "repeatedcv": _folded(_repeated_k_fold, _n_folds, ("number", "repeats")),
    "LOOCV": Scheme(_leave_one_out, _n_units, pooled=True, ignores_order=True),
    "LGOCV": _shuffled(_random_splits, _n_samples, ("number", "p")),
    "timeslice": Scheme(
        _time_slices, settings=("initial_window", "horizon", "fixed_window", "skip", "gap")
    ),
    "oob": Scheme(_all_rows, lambda _: 1, pooled=True, out_of_bag=True),
    "none": Scheme(None),
}
# R pools the left-out rows only under the name in capitals. `as_r` keeps other spellings as this.
UNPOOLED_LOOCV = "loocv"
SPLITTER = Scheme(_by_splitter, _n_splits, ("method",), reads_predictors=True)


def _refuse_to_draw(rows: Rows, stream: RandomStream, method: str) -> Drawn:
    raise ArgumentError(
        f"pyensemble cannot draw resamples by method={method!r}. Make a control with "
        f"train_control and one of {', '.join(SCHEMES)}."
    )


# A model from R may name a scheme that is not in the table. Its own resamples can still be reused.
_UNKNOWN = Scheme(_refuse_to_draw, settings=("method",), ignores_order=True)


def scheme_of(method: str | Splitter) -> Scheme:
    """The record for a control's `method`."""
    if method == UNPOOLED_LOOCV:
        return replace(SCHEMES["LOOCV"], pooled=False)
    return SCHEMES.get(method, _UNKNOWN) if isinstance(method, str) else SPLITTER
