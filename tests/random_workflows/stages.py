"""Runs a workflow on each side, and finds the first stage at which the two differ."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

import pyensemble as pe
from pyensemble.resampling.schemes import SCHEMES
from r_compat.frames import from_r_frame, from_r_vector, to_r
from r_compat.session import call, sourced
from r_compat.validation.checks import EXACT, close, gaps, outcome_scale
from r_compat.validation.records import in_our_spelling
from tests.random_workflows import scripts

_RERUNS = 4
_SPREAD_MARGIN = 1.5
_LAST_BITS = 1e-13


class Stages(NamedTuple):
    """One fitted model."""

    folds: np.ndarray
    seeds: np.ndarray
    held_out: pd.DataFrame
    results: pd.DataFrame
    best_tune: pd.DataFrame
    metric: str = ""


class Run(NamedTuple):
    """One side's models, the stack's last, and what came after them."""

    models: list[Stages]
    draw_after_fitting: float
    predictions: np.ndarray
    draw_after_predicting: float


class Difference(NamedTuple):
    """`position` counts the workflow's models, the stack's last; None if it could be any."""

    stage: str
    position: int | None
    detail: str
    gap: float = np.inf


def run_here(workflow):
    scope = {}
    with pe.config_context():
        exec(f"{scripts.data_code(workflow)}\n{scripts.python_code(workflow)}", scope)
    after_fitting = pe.runif(1)[0]
    models, new = list(scope["models"].values()), scope["new"]
    if workflow.stack:
        made = [scope["models"].predict(new, excluded_class_id=0), scope["stack"].predict(new)]
        models.append(scope["stack"].ens_model)
    else:
        made = [_positions(models[0].predict(new), models[0])]
        made += [models[0].predict(new, type="prob")] if _has_probabilities(workflow) else []
    predictions = np.concatenate([np.asarray(part, float).ravel("F") for part in made])
    return Run([_our_stages(model) for model in models], after_fitting, predictions, pe.runif(1)[0])


def _has_probabilities(workflow):
    return workflow.control.get("class_probs", False)


def _positions(values, model):
    if model.levels is None:
        return values
    return values.astype(object).map({level: k for k, level in enumerate(model.levels)})


def _our_stages(model):
    held_out = pd.DataFrame() if model.pred is None else model.pred
    if len(held_out):
        held_out = held_out.drop(columns=["obs", "weights"], errors="ignore")
        held_out["pred"] = _positions(held_out["pred"], model).to_numpy(float)
        held_out["rowIndex"] = held_out.pop("row_index") + 1
    return Stages(
        folds=np.concatenate([[], *(fold.train for fold in model.folds.folds)]),
        seeds=np.append(model.seeds, model.final_seed or []),
        held_out=held_out,
        results=model.results,
        best_tune=pd.DataFrame([model.best_tune]),
        metric=model.metric,
    )


def run_in_r(workflow, function="run", *more):
    code, weights = scripts.r_code(workflow), to_r(workflow.weights)
    in_r = sourced(Path(__file__).with_suffix(".R"))[function]
    models, *rest = call(
        in_r, code, to_r(workflow.rows), weights, _has_probabilities(workflow), *more
    )
    first, predictions, last = (from_r_vector(part).to_numpy() for part in rest)
    stages = [
        Stages(
            *(from_r_vector(part).to_numpy() for part in list(parts)[:2]),
            *(in_our_spelling(from_r_frame(part), method.parameters) for part in list(parts)[2:]),
        )
        for parts, method in zip(models, methods_of(workflow), strict=True)
    ]
    return Run(stages, first[0], predictions, last[0])


def methods_of(workflow):
    return [model.method for model in (*workflow.models, workflow.stack) if model]


def first_difference(workflow, ours, theirs):
    """None if the runs agree as closely as their methods' grades promise."""
    comparison = _Comparison(workflow, ours, theirs)
    found = next(filter(None, comparison.differences()), None)
    if found and comparison.reranked:
        whose = "its own" if found.position in comparison.reranked else "a member's"
        return found._replace(detail=f"{found.detail}; rounding reranks {whose} held-out rows")
    return found


class _Comparison:
    def __init__(self, workflow, ours, theirs):
        self.workflow, self.ours, self.theirs = workflow, ours, theirs
        self.methods, self.reranked = methods_of(workflow), []
        self.is_statistical = self.methods[0].parity.grade == "statistical"
        is_regression = workflow.task == "regression"
        self.scale = outcome_scale(workflow.rows["y"].to_numpy()) if is_regression else 1.0

    def differences(self):
        """A Difference or None for each stage, in the order in which they happen."""
        ours, theirs, last = self.ours, self.theirs, len(self.methods) - 1
        for position in range(last + 1):
            yield from self._of_model(position)
        if self._unlike(last, ours.models[-1].best_tune, theirs.models[-1].best_tune):
            return  # Its grade allowed another choice, so the final models are not comparable.
        which = None if last else 0
        same_draws = all(method.parity.same_draws for method in self.methods)
        if same_draws:
            yield self._close("next random number", which, lambda run: run.draw_after_fitting, 0)
        yield self._at_grade("predictions", which, lambda run: run.predictions)
        if same_draws and not self.is_statistical:
            stage = "random number after predicting"
            yield self._close(stage, which, lambda run: run.draw_after_predicting, 0)

    def _of_model(self, position):
        ours, theirs = self.ours.models[position], self.theirs.models[position]
        parameters = list(ours.best_tune)
        if len(ours.folds):
            stage = "folds" if position < len(self.workflow.models) else "folds of the stack"
            if self.workflow.control["method"] != "oob":
                yield self._close(stage, position, lambda run: run.models[position].folds, 0)
            grids = (_sorted(side.results, parameters)[parameters] for side in (ours, theirs))
            if detail := self._unlike(position, *grids):
                yield Difference("grid", position, detail)
            yield self._close("seeds", position, lambda run: run.models[position].seeds, 0)
            yield from self._of_resampling(position, ours, theirs)
        elif detail := self._unlike(position, ours.best_tune, theirs.best_tune):
            yield Difference("grid", position, detail)

    def _of_resampling(self, position, ours, theirs):
        parameters = list(ours.best_tune)
        keys = [name for name in (*parameters, "Resample", "rowIndex") if name in theirs.held_out]
        columns = [name for name in ours.held_out if name not in (*keys, "Resample")]
        # A gap that the grade allows in a probability may change the label, and scores made of it.
        smooth = [name for name in columns if name != "pred"] or columns
        metrics = list(ours.results.columns.drop(parameters))

        def held_out(run, names=smooth):
            table = run.models[position].held_out
            if self.workflow.is_list:  # caretList keeps only each row's mean.
                return _numbers(table.groupby("rowIndex")[names].agg(_mean_or_nan), names)
            return _numbers(_sorted(table, keys), names)

        def labels(run):
            return held_out(run, ["pred"])

        def scores(run):
            return _numbers(_sorted(run.models[position].results, parameters), metrics)

        choice = self._unlike(position, ours.best_tune, theirs.best_tune)
        if self.workflow.is_list and choice:  # Only the best candidate's predictions were kept.
            yield self._close("scores", position, scores, self._tolerance(position))
            yield self._other_choice(position, choice)
        yield self._at_grade("held-out predictions", position, held_out)
        if not self.workflow.is_list:
            if self._close("", position, held_out, EXACT):
                return
            yield self._close("held-out labels", position, labels, EXACT)
        scored = self._close("scores", position, scores, self._tolerance(position))
        # A list keeps no labels to compare, so tied classes first show in its scores.
        if scored and self.workflow.is_list and _has_tied_classes(held_out(self.ours)):
            scored = scored._replace(detail=f"{scored.detail}; some classes are equally probable")
        if _rounding_reranks(held_out(self.ours), held_out(self.theirs)):
            self.reranked.append(position)
        yield scored
        if choice:
            yield self._other_choice(position, choice)

    def _other_choice(self, position, detail):
        """A tie that is exact on both sides is settled by order, and so is no matter of bits."""
        sides = [run.models[position] for run in (self.ours, self.theirs)]
        metric, parameters = self.ours.models[position].metric, list(sides[0].best_tune)

        def score(side, chosen):
            rows = (side.results.iloc[[k]] for k in range(len(side.results)))
            alike = (r for r in rows if not self._unlike(position, chosen[parameters], r))
            return next(alike)[metric].item()

        pairs = [[score(side, other.best_tune) for other in sides] for side in sides]
        by_rounding = 0 < max(abs(one - other) for one, other in pairs) < _LAST_BITS
        stage = "best tune, by rounding" if by_rounding else "best tune"
        return Difference(stage, position, detail)

    def _unlike(self, position, ours, theirs):
        """A stack's grid can be computed from its members' predictions, and is as close as they."""
        is_stack = position == len(self.workflow.models)
        return _unlike(ours, theirs, max(self._tolerance(position), EXACT) if is_stack else EXACT)

    def _tolerance(self, position):
        """A stack, and the predictions of a whole list, inherit the members' tolerance."""
        is_member = position is not None and position < len(self.workflow.models)
        methods = [self.methods[position]] if is_member else self.methods
        return max(method.parity.tolerance for method in methods)

    def _close(self, stage, position, values, allowed):
        ours, theirs = np.atleast_1d(values(self.ours)), np.atleast_1d(values(self.theirs))
        scale = np.maximum(self.scale, np.nan_to_num(np.abs(ours), posinf=0))
        check = close(stage, "", stage, ours, theirs, allowed, scale)
        return Difference(stage, position, check.detail, check.gap) if check.failed else None

    def _at_grade(self, stage, position, values):
        difference = self._close(stage, position, values, self._tolerance(position))
        if not (difference and self.is_statistical):
            return difference

        def distance(a, b):
            return np.sqrt(np.mean(gaps(values(a), values(b)) ** 2))

        runs = [self.theirs, *self._reruns]
        spread = max(distance(a, b) for a in runs for b in runs)
        nearest = min(distance(self.ours, run) for run in runs)
        return None if np.isfinite(nearest) and nearest <= _SPREAD_MARGIN * spread else difference

    @functools.cached_property
    def _reruns(self):
        held_out = self.ours.models[0].held_out
        count = held_out["Resample"].nunique() if len(held_out) else 1
        count += bool(SCHEMES[self.workflow.control["method"]].correction)  # The fit to all rows.
        return [run_in_r(self.workflow, "rerun", count, k + 1) for k in range(_RERUNS)]


def _mean_or_nan(column):
    return column.to_numpy(float).mean()


def _has_tied_classes(probabilities):
    top_two = np.sort(probabilities, axis=1)[:, -2:]
    return bool((np.diff(top_two, axis=1) < _LAST_BITS).any())


def _rounding_reranks(ours, theirs):
    """Whether equal tables order or tie their rows otherwise, through their last bits."""
    if ours.shape != theirs.shape or not np.allclose(ours, theirs, _LAST_BITS, _LAST_BITS):
        return False
    return not np.array_equal(rankdata(ours, axis=0), rankdata(theirs, axis=0))


def _sorted(table, keys):
    def comparable(column):
        return column.astype(np.float32) if column.dtype.kind in "fiub" else column.astype(str)

    return table.sort_values(keys, key=comparable, kind="stable") if keys else table


def _numbers(table, names):
    return table.reindex(columns=names).to_numpy(float, na_value=np.nan)


def _unlike(ours, theirs, allowed):
    """How two tables of tuning parameters differ, if they do."""
    for name in ours:
        here, in_r = ours[name].to_numpy(), theirs[name].to_numpy()
        if len(here) != len(in_r):
            same = False
        elif here.dtype.kind in "fiub" and in_r.dtype.kind in "fiub":
            same = np.allclose(here.astype(float), in_r.astype(float), allowed, 1e-14, True)
        else:
            same = [str(value).lower() for value in here] == [str(value).lower() for value in in_r]
        if not same:
            return f"{name} is {here.tolist()} here and {in_r.tolist()} in R"
    return None
