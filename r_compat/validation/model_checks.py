"""Compares one model, a member or the meta-learner, in the order in which its stages happen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import listing
from pyensemble.model.train import Train, describe_candidate
from pyensemble.rng import RandomStream
from r_compat.validation.checks import (
    EXACT,
    Check,
    Status,
    close,
    equal,
    gaps,
    inherited,
    outcome_scale,
    within_spread,
)
from r_compat.validation.near_ties import score_slack
from r_compat.validation.r_run import Rerun, RRun
from r_compat.validation.records import Record

_IN_OUTCOME_UNITS = ("RMSE", "MAE", "RMSESD", "MAESD")


@dataclass(frozen=True, eq=False)
class ModelComparison:
    """`drifted` says that an earlier model has rightly left the two random streams apart."""

    name: str
    model: Train
    ours: Record
    theirs: Record
    r_run: RRun
    stream: RandomStream
    drifted: bool = False

    @property
    def tolerance(self) -> float:
        parity = self.model.model_info.parity
        return parity.tolerance if parity.grade == "numerical" else EXACT

    @cached_property
    def scale(self) -> float:
        return 1.0 if self.model.levels else outcome_scale(self.ours.outcome)

    @property
    def leaves_streams_apart(self) -> bool:
        other_tune = self._is_statistical and self._tune_difference is not None
        return self.drifted or other_tune or not self.model.model_info.parity.same_draws

    @cached_property
    def checks(self) -> list[Check]:
        if not self.ours.folds:
            return [*self._inputs[:2], self._best_tune()]
        return [*self._inputs, self._scores(), self._best_tune(), self._z]

    def predictions(self, ours: FloatArray) -> Check:
        """The final model's predictions for the new rows."""
        theirs, what = self.r_run.predictions[self.name], f"{len(ours)} rows"
        check = close("predictions", self.name, what, ours, theirs, self.tolerance, self.scale)
        if check.failed and self._reruns:
            return within_spread(check, ours, [run.predictions for run in self._reruns], self.scale)
        return check

    @property
    def _is_statistical(self) -> bool:
        return self.drifted or self.model.model_info.parity.grade == "statistical"

    @property
    def _parameters(self) -> list[str]:
        return list(self.model.best_tune)

    @cached_property
    def _inputs(self) -> list[Check]:
        checks = [self._design(), self._outcome()]
        if self.ours.folds:
            checks += [self._folds(), self._grid()]
        if self.ours.folds and not self.drifted and self.model.control.seeds is None:
            what = f"{len(self.ours.seeds)} seeds"
            checks.append(close("seeds", self.name, what, self.ours.seeds, self.theirs.seeds, 0))
        return checks

    @cached_property
    def _reruns(self) -> list[Rerun]:
        """R's own spread: between seeds, or for a numerical method that of its rounding.

        An ill-conditioned fit, such as a separated glm, is no more precise than that in R itself.
        """
        has_spread = self._is_statistical or self.model.model_info.parity.grade == "numerical"
        if not has_spread or any(check.failed for check in self._inputs):
            return []
        choice = self.theirs.results.index[self._our_choice] if self.ours.folds else 0
        return self.r_run.reruns(self.name, self.model, int(choice), self._is_statistical)

    @property
    def _our_choice(self) -> int:
        return _position(self.ours.best_tune, self.ours.results, self._parameters)

    def _design(self) -> Check:
        ours, what = self.ours.design, "{} rows, {} columns".format(*self.ours.design.shape)
        scale = np.nan_to_num(np.abs(ours)).max(axis=0)
        scale[scale == 0] = 1
        return close("design matrix", self.name, what, ours, self.theirs.design, EXACT, scale)

    def _outcome(self) -> Check:
        ours, theirs = self.ours, self.theirs
        if ours.classes != theirs.classes:
            difference = f"{listing(ours.classes)} here, {listing(theirs.classes)} in R"
            return equal("outcome", self.name, "order of classes", difference)
        what = f"classes {listing(ours.classes)}" if ours.classes else "numeric outcome"
        return close("outcome", self.name, what, ours.outcome, theirs.outcome, EXACT, self.scale)

    def _folds(self) -> Check:
        ours, theirs = self.ours.folds, self.theirs.folds
        difference = None if len(ours) == len(theirs) else f"R has {len(theirs)}"
        for fold, (train, held_out), in_r in zip(
            self.model.folds.folds, ours, theirs, strict=False
        ):
            # The order of the training rows decides what a learner draws, so it counts.
            if not np.array_equal(train, in_r[0]):
                difference = difference or f"{fold.name} trains on other rows"
            elif not np.array_equal(np.sort(held_out), np.sort(in_r[1])):
                difference = difference or f"{fold.name} holds out other rows"
        return equal("folds", self.name, f"{len(ours)} resamples", difference)

    def _grid(self) -> Check:
        ours = self.ours.results
        difference = _grid_difference(ours, self.theirs.results, self._parameters)
        return equal("grid", self.name, f"{len(ours)} candidate{'s' * (len(ours) > 1)}", difference)

    def _scores(self) -> Check:
        """Every candidate's means and deviations, and the best one's score in each resample."""
        names = list(self.ours.results.columns.drop(self._parameters))
        ours, theirs = (self._score_table(side, names) for side in (self.ours, self.theirs))
        scale = np.array([self.scale if name in _IN_OUTCOME_UNITS else 1 for name in names])
        what = ", ".join(self.model.scores.metrics)
        check = close("resampled scores", self.name, what, ours, theirs, self.tolerance, scale)
        if check.failed and self.model.levels and not self._z.failed and self._z.gap > 0:
            nudge = max(self._z.allowed, self.tolerance)
            slack = score_slack(self.model, self.ours.design, nudge, self.stream)
            allowed = np.array([slack[name.removesuffix("SD")] for name in names]) + self.tolerance
            if (gaps(ours, theirs) <= allowed).all():
                return inherited(check, "near ties among probabilities that agree")
        if check.failed and self._reruns:
            runs = [_numbers(run.results, names) for run in self._reruns]
            check = within_spread(check, _numbers(self.ours.results, names), runs, scale)
        return check

    def _score_table(self, side: Record, names: list[str]) -> FloatArray:
        same_best = self._tune_difference is None and len(self.ours.resampled)
        tables = [side.results, side.resampled] if same_best else [side.results]
        return np.vstack([_numbers(table, names) for table in tables])

    @cached_property
    def _tune_difference(self) -> str | None:
        return _grid_difference(self.ours.best_tune, self.theirs.best_tune, self._parameters)

    def _best_tune(self) -> Check:
        what = describe_candidate(self.model.best_tune)
        check = equal("best tune", self.name, what or "nothing to tune", self._tune_difference)
        if not (check.failed and self._reruns):
            return check
        r_choice = _position(self.theirs.best_tune, self.theirs.results, self._parameters)
        scores = np.array([run.results[self.model.metric] for run in self._reruns], float)
        scores = scores[:, [self._our_choice, r_choice]] / self.scale
        gap, allowed = float(np.ptp(scores.mean(axis=0))), float(np.ptp(scores, axis=0).sum())
        status: Status = "within spread" if gap <= allowed + EXACT else "fault"
        return check._replace(status=status, gap=gap, allowed=allowed)

    @cached_property
    def _z(self) -> Check:
        ours, theirs, what = self.ours.z, self.theirs.z, f"{len(self.ours.z)} held-out rows"
        if not np.array_equal(self.ours.z_rows, self.theirs.z_rows):
            return equal("Z", self.name, what, "R held out other rows")
        check = close("Z", self.name, what, ours, theirs, self.tolerance, self.scale)
        if check.failed and self._reruns:
            return within_spread(check, ours, [run.z for run in self._reruns], self.scale)
        return check


def _numbers(table: pd.DataFrame, names: list[str]) -> FloatArray:
    return np.asarray(table.reindex(columns=names).to_numpy(float, na_value=np.nan))


def _position(tune: pd.DataFrame, results: pd.DataFrame, parameters: list[str]) -> int:
    rows = (results.iloc[[row]] for row in range(len(results)))
    return [_grid_difference(tune, row, parameters) for row in rows].index(None)


def _grid_difference(ours: pd.DataFrame, theirs: pd.DataFrame, parameters: list[str]) -> str | None:
    if len(ours) != len(theirs):
        return f"R has {len(theirs)}"
    for name in parameters:
        if name not in theirs:
            return f"R does not tune {name}"
        here, in_r = ours[name].to_numpy(), theirs[name].to_numpy()
        if is_numeric_dtype(ours[name]) and is_numeric_dtype(theirs[name]):
            same = np.isclose(here.astype(float), in_r.astype(float), EXACT, 1e-14, equal_nan=True)
        else:
            same = np.char.lower(here.astype(str)) == np.char.lower(in_r.astype(str))
        if not same.all():
            return f"{name} is {here[same.argmin()]} here and {in_r[same.argmin()]} in R"
    return None
