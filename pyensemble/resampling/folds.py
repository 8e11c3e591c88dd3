"""The resamples of one training run: drawn or given, then checked against the data."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import ArgumentError, warn
from pyensemble.data.outcome import Outcome
from pyensemble.resampling.control import TrainControl
from pyensemble.resampling.partitions import Partitions
from pyensemble.resampling.schemes import SPLITTER, Rows
from pyensemble.rng import RandomStream


class Fold(NamedTuple):
    """One resample: the rows to fit to (repeats included) and the rows to predict."""

    name: str
    train: IntArray
    held_out: IntArray


@dataclass(frozen=True, eq=False)
class LeftOut:
    """A `Fold` that fits to all the other rows, and lists them only when asked.

    Kept for each of n rows, those lists would take n² positions.
    """

    name: str
    held_out: IntArray
    n_rows: int

    @property
    def train(self) -> IntArray:
        return np.delete(np.arange(self.n_rows), self.held_out)

    def __iter__(self) -> Iterator[str | IntArray]:
        return iter(Fold(self.name, self.train, self.held_out))

    def __getitem__(self, position: int) -> str | IntArray:
        return tuple(self)[position]


AnyFold: TypeAlias = Fold | LeftOut


@dataclass(frozen=True, eq=False)
class Folds:
    """All of a run's resamples. `pooled` ones are scored together, as caret scores "LOOCV"."""

    folds: tuple[AnyFold, ...]
    n_rows: int
    pooled: bool = False

    def __len__(self) -> int:
        return len(self.folds)

    def __repr__(self) -> str:
        return f"<Folds of {self.n_rows} rows: {self.describe()}>"

    @cached_property
    def time_gap(self) -> int | None:
        """If every resample predicts only later rows, the fewest rows left between; else None."""
        if any(isinstance(fold, LeftOut) for fold in self.folds):
            return None
        gaps = [int(f.held_out.min() - f.train.max()) - 1 for f in self.folds if f.train.size]
        return min(gaps) if gaps and min(gaps) >= 0 else None

    def same_as(self, other: "Folds") -> bool:
        """Whether both hold out the same rows in the same order of resamples."""
        return len(self) == len(other) and all(
            np.array_equal(np.sort(a.held_out), np.sort(b.held_out))
            for a, b in zip(self.folds, other.folds, strict=True)
        )

    def describe(self) -> str:
        """What the resamples really are, whatever the control called them."""
        count = len(self)
        if not count:
            return "none"
        if not any(fold.train.size for fold in self.folds):
            return f"{count} resample{'s' * (count > 1)} in R, whose rows were not kept"
        if self.pooled and count == 1 and len(self.folds[0].train) == self.n_rows:
            return "out-of-bag estimates"
        if self.time_gap is not None:
            return f"{count} time slice{'s' * (count > 1)}"
        listed = (fold.train for fold in self.folds if isinstance(fold, Fold))
        if any(len(np.unique(rows)) < len(rows) for rows in listed):
            return f"bootstrap ({count} resamples)"
        times = np.bincount(np.concatenate([f.held_out for f in self.folds]), minlength=self.n_rows)
        if times.min() < times.max() or count % times[0]:
            return f"{count} train/test split{'s' * (count > 1)}"
        if count == self.n_rows and times[0] == 1:
            return "leave-one-out cross-validation"
        repeats = f", repeated {times[0]} times" if times[0] > 1 else ""
        return f"{count // times[0]}-fold cross-validation{repeats}"


def as_index(folds: Sequence[AnyFold]) -> tuple[Partitions, Partitions]:
    """The `index` and `index_out` that give a control these resamples."""
    return (
        Partitions({fold.name: fold.train for fold in folds}),
        Partitions({fold.name: fold.held_out for fold in folds}),
    )


def draw_folds(
    control: TrainControl,
    x: pd.DataFrame | None,
    outcome: Outcome,
    groups: IntArray | None,
    stream: RandomStream,
) -> Folds:
    """The control's resamples of these rows. Only a scheme that `reads_predictors` needs `x`."""
    n, scheme = len(outcome.values), control.resampling
    if scheme.draw is None:
        return Folds((), n)
    if scheme.out_of_bag:
        control = replace(control, index=None, index_out=None)
    if control.index is None:
        settings = control.scheme_settings.values()
        index, index_out = scheme.draw(Rows(x, outcome, groups), stream, *settings)
        if index_out and not index:
            left_out = (LeftOut(name, rows, n) for name, rows in index_out.items())
            return Folds(tuple(left_out), n, pooled=scheme.pooled)
    else:
        refuse_positions_beyond(control, n)
        index, index_out = control.index, control.index_out
    held_out = index_out or [np.setdiff1d(np.arange(n), rows) for rows in index]
    folds = [
        Fold(name, rows, out) for (name, rows), out in zip(index.items(), held_out, strict=True)
    ]
    folds = _usable(folds, given=control.index is not None)
    if control.index is not None or scheme is SPLITTER:
        _warn_of_misuse(folds, n, groups, control.index_out is None and control.index is not None)
    return Folds(tuple(folds), n, pooled=scheme.pooled)


def count_resamples(control: TrainControl, outcome: Outcome, groups: IntArray | None) -> int:
    """How many resamples `draw_folds` will make, without making them; 0 if that is unknown."""
    if control.index is not None and control.resampling.holds_out:
        return len(control.index)
    return control.resampling.count(Rows(None, outcome, groups), *control.scheme_settings.values())


def refuse_positions_beyond(control: TrainControl, n: int) -> None:
    largest = largest_position(control)
    if largest >= n:
        cause = (
            "Did they come from R? Positions count from 0 here, so subtract 1."
            if largest == n
            else "Were they made for other data, or are they index labels instead of positions?"
        )
        raise ArgumentError(f"index holds position {largest}, but there are {n} rows. {cause}")


def largest_position(control: TrainControl) -> int:
    """The largest row position that the control names; -1 if it names none."""
    parts = [*(control.index or ()), *(control.index_out or ())]
    return max((int(rows.max(initial=-1)) for rows in parts), default=-1)


def moved_onto(control: TrainControl, origins: IntArray, n_original: int) -> TrainControl:
    """The control for a table whose row i came from row `origins[i]`; `origins` is ascending.

    Rows that are gone leave the resamples, and rows that were copied stay together.
    """
    if control.index is None:
        return control
    refuse_positions_beyond(control, n_original)
    first = np.searchsorted(origins, np.arange(n_original + 1))

    def moved(rows: IntArray) -> IntArray:
        counts = first[rows + 1] - first[rows]
        offsets = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        return np.repeat(first[rows], counts) + offsets

    index = {name: moved(rows) for name, rows in control.index.items()}
    if control.index_out is None:
        return replace(control, index=Partitions(index))
    held_out = dict(zip(index, map(moved, control.index_out), strict=True))
    kept = [name for name in index if index[name].size and held_out[name].size]
    return replace(
        control,
        index=Partitions({name: index[name] for name in kept}),
        index_out=Partitions({name: held_out[name] for name in kept}),
    )


def cut_to(control: TrainControl, n: int) -> TrainControl:
    """The control without the positions beyond `n` rows, where R finds only missing values."""

    def cut(parts: Partitions | None) -> Partitions | None:
        return parts and Partitions({name: rows[rows < n] for name, rows in parts.items()})

    return replace(control, index=cut(control.index), index_out=cut(control.index_out))


def _usable(folds: list[Fold], given: bool) -> list[Fold]:
    usable = [fold for fold in folds if fold.train.size and fold.held_out.size]
    empty = [fold.name for fold in folds if not (fold.train.size and fold.held_out.size)]
    if not usable:
        advice = "Check index and index_out." if given else "There are too few rows or groups."
        raise ArgumentError(f"No resample has both training rows and held-out rows. {advice}")
    if empty:
        warn(f"Left out {', '.join(empty)}, for lack of training rows or held-out rows.")
    return usable


def _warn_of_misuse(folds: list[Fold], n: int, groups: IntArray | None, complements: bool) -> None:
    share = np.mean([len(fold.train) for fold in folds]) / n
    if complements and share < 0.4:
        warn(
            f"Each fit trains on only {share:.0%} of the rows. index takes training rows, and "
            "create_folds returns held-out rows unless return_train=True."
        )
    used = np.unique(np.concatenate([fold.train for fold in folds]))
    reach = int(used[-1]) + 1
    if complements and len(folds) > 1 and len(used) == reach <= n - 5:
        warn(
            f"index uses only the first {reach} of {n} rows, so the rest are never trained on. "
            "Was it made for other data? If it is meant, pass index_out too."
        )
    leaky = _first_sharing(folds, np.arange(n))
    if leaky:
        warn(f"{leaky} holds out rows that it also trains on, so its scores are optimistic.")
    elif groups is not None and (leaky := _first_sharing(folds, groups)):
        warn(
            f"{leaky} has rows of one group on both sides, so its scores are optimistic. Leave the "
            'resamples to train_control("cv", groups=...), or use a group-aware splitter.'
        )


def _first_sharing(folds: Iterable[Fold], units: IntArray) -> str | None:
    return next((f.name for f in folds if np.isin(units[f.held_out], units[f.train]).any()), None)
