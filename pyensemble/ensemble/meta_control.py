"""The meta-learner's resamples, which inherit the members' groups and time order."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

from pyensemble.core.arrays import IntArray
from pyensemble.core.departures import depart
from pyensemble.core.errors import DataError, warn
from pyensemble.data.outcome import Outcome
from pyensemble.model.train import Train
from pyensemble.resampling.control import TrainControl, default_control
from pyensemble.resampling.folds import as_index, cut_to, draw_folds, largest_position, moved_onto
from pyensemble.resampling.partitions import group_codes
from pyensemble.rng import RandomStream

_FEWEST_ROWS_PER_SLICE = 10
_MOST_KINDS_COUNTED = 20


def meta_control(
    given: TrainControl | None,
    models: Mapping[str, Train],
    origins: IntArray,
    stream: RandomStream,
    as_r: bool,
) -> TrainControl:
    """The control for a Z whose row i predicts training row `origins[i]`."""
    data = next(iter(models.values())).dataset
    rows, copy_of = np.unique(origins, return_inverse=True)
    outcome = Outcome(data.outcome.values[rows], data.outcome.classes)
    y = outcome.as_series(data.index[rows])
    control = (_as_in_r if as_r else _inheriting)(given, models, rows, y, stream)
    if len(rows) == len(origins) or not control.resampling.holds_out:
        return control
    depart("copies_together", quiet=True)
    groups = None if control.groups is None else np.asarray(control.groups)
    return _keeping_copies_together(control, groups, outcome, copy_of, stream)


def _inheriting(
    given: TrainControl | None,
    models: Mapping[str, Train],
    rows: IntArray,
    y: pd.Series,
    stream: RandomStream,
) -> TrainControl:
    n = len(next(iter(models.values())).dataset)
    groups, gap = _groups(given, models, rows), time_gap(models)
    if given is None:
        if groups is not None or gap is not None:
            depart("inherited_folds")
        method: Literal["cv"] | TimeSeriesSplit = (
            "cv" if gap is None else _forward_splitter(5, len(rows), gap)
        )
        return replace(default_control(y, method, groups=groups, rng=stream), groups=groups)
    control = _without_omitted_rows(given, models, n) if largest_position(given) >= n else given
    if control.index is not None and _counts_training_rows(control, models, len(rows)):
        if len(rows) < n or control is not given:
            depart("moved_index")
        control = moved_onto(control, rows, n)
    elif gap is not None and _ignores_time(control, len(rows)):
        depart("inherited_folds")
        control = replace(control, method=_forward_splitter(control.number, len(rows), gap))
    elif groups is not None and given.groups is None and _draws_by_group(given):
        depart("inherited_folds")
    return replace(control, groups=groups)


def _as_in_r(
    given: TrainControl | None,
    models: Mapping[str, Train],
    rows: IntArray,
    y: pd.Series,
    stream: RandomStream,
) -> TrainControl:
    """The control as it is given, whose positions count the rows of Z."""
    inherited = _groups(None, models, rows)
    is_blind = given is None or (given.groups is None and _draws_by_group(given))
    if inherited is not None and is_blind:
        warn(
            "As in R, the meta-learner's folds ignore the members' groups, so its scores are "
            "optimistic. Give it a control with groups=."
        )
    if given is None:
        return default_control(y, rng=stream)
    groups = None if given.groups is None else _groups(given, models, rows)
    if (largest := largest_position(given)) >= len(rows):
        warn(
            f"index reaches position {largest}, but as in R it counts the {len(rows)} rows of Z, "
            "so it names other rows than it did for the members. Positions beyond Z are left out."
        )
        given = cut_to(given, len(rows))
    return replace(given, groups=groups)


def _draws_by_group(control: TrainControl) -> bool:
    return control.index is None and control.resampling.ignores_order


def time_gap(models: Mapping[str, Train]) -> int | None:
    """The members' gap between training and test rows, if their resamples keep time order."""
    # One split into first and last rows is no sign of a time series.
    gaps = [
        model.folds.time_gap
        for model in models.values()
        if len(model.folds) > 1 or model.control.scheme == "timeslice"
    ]
    return max((gap for gap in gaps if gap is not None), default=None)


def _groups(
    given: TrainControl | None, models: Mapping[str, Train], rows: IntArray
) -> IntArray | None:
    datasets = [model.dataset for model in models.values()]
    inherited = next((data.groups for data in datasets if data.groups is not None), None)
    if given is None or given.groups is None:
        return None if inherited is None else inherited[rows]
    if any(given.groups is model.control.groups for model in models.values()):
        return _groups(None, models, rows)
    codes = group_codes(given.groups)
    if len(codes) not in (len(rows), len(datasets[0])):
        raise DataError(
            f"groups has {len(codes)} values, but there are {len(datasets[0])} training rows."
        )
    return codes if len(codes) == len(rows) else codes[rows]


def _without_omitted_rows(
    control: TrainControl, models: Mapping[str, Train], n: int
) -> TrainControl:
    """The control with a member's resamples, if they are its own less some incomplete rows."""
    n_given = largest_position(control) + 1
    for own in (model.control for model in models.values() if model.control.index is not None):
        kept = _memberships(own, n)
        # Unrelated resamples match by chance once they have n rows for each kind of membership.
        if n_given < 0.75 * n * min(len(set(map(tuple, kept))), _MOST_KINDS_COUNTED):
            remaining = iter(_memberships(control, n_given + n))
            if all(row in remaining for row in kept):
                return replace(control, index=own.index, index_out=own.index_out)
    return control


def _memberships(control: TrainControl, n: int) -> list[list[int]]:
    """For each of `n` rows, how often each of the control's sets of rows holds it."""
    parts = [*(control.index or ()), *(control.index_out or ())]
    counts: list[list[int]] = np.transpose([np.bincount(p, minlength=n) for p in parts]).tolist()
    return counts


def _counts_training_rows(control: TrainControl, models: Mapping[str, Train], n_z: int) -> bool:
    """Whether `index` was made for the training table; in R it always counts the rows of Z."""
    return largest_position(control) >= n_z or any(
        len(model.folds) == len(control.index or ())
        and all(map(np.array_equal, control.index or (), (f.train for f in model.folds.folds)))
        for model in models.values()
    )


def _ignores_time(control: TrainControl, n_z: int) -> bool:
    """True also of the members' own time slices where Z is too short to hold one."""
    if control.index is not None:
        return False
    if control.scheme == "timeslice":
        return (control.initial_window or 0) + control.gap + control.horizon > n_z
    return control.resampling.ignores_order


def _forward_splitter(wanted: int, n: int, gap: int) -> TimeSeriesSplit:
    if n - gap < 3:
        raise DataError(
            f"Z has {n} rows, too few to resample in time order with the members' gap of {gap}. "
            'Hold out more rows, or stack with tr_control=pe.train_control("none").'
        )
    count = max(2, min(wanted, (n - gap) // _FEWEST_ROWS_PER_SLICE))
    return TimeSeriesSplit(count, test_size=max(1, (n - gap) // (count + 1)), gap=gap)


def _keeping_copies_together(
    control: TrainControl,
    groups: IntArray | None,
    outcome: Outcome,
    copy_of: IntArray,
    stream: RandomStream,
) -> TrainControl:
    """Resample the distinct rows, then give each one's place to all its copies."""
    index, index_out = as_index(draw_folds(control, None, outcome, groups, stream).folds)
    distinct = replace(
        control,
        index=index,
        index_out=index_out,
        groups=None if groups is None else groups[copy_of],
    )
    return moved_onto(distinct, copy_of, len(outcome.values))
