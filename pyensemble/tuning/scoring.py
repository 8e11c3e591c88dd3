"""From held-out predictions to tables of scores, and from those to the best candidate."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.arrays import FloatArray, IntArray
from pyensemble.errors import FitError, warn
from pyensemble.methods.grids import grid_column
from pyensemble.methods.record import Candidate, Method, Prediction
from pyensemble.metrics.selection import select
from pyensemble.metrics.summaries import HeldOut
from pyensemble.tuning.held_out import HeldOutPredictions
from pyensemble.tuning.job import Job
from pyensemble.tuning.plan import Plan


class Scores(NamedTuple):
    """`values[candidate, resample, metric]`. Pooled folds count as a single resample.

    A model from R lacks most of those values, and has the columns of its results as `recorded`.
    """

    metrics: tuple[str, ...]
    values: FloatArray
    recorded: Mapping[str, FloatArray] | None = None


def score_candidates(job: Job, plan: Plan, made: Mapping[int, list[Prediction]]) -> Scores:
    """Score the grid rows in `made`; the others failed, and score NaN."""
    scored = {row: _score(job, plan, predictions) for row, predictions in made.items()}
    first = next(iter(scored.values()))
    metrics = tuple(dict.fromkeys(name for scores in first for name in scores))
    values = np.full((len(plan.grid), len(first), len(metrics)), np.nan)
    for row, per_fold in scored.items():
        values[row] = [[scores.get(name, np.nan) for name in metrics] for scores in per_fold]
    return Scores(metrics, values)


def results_table(grid: Sequence[Candidate], scores: Scores, pooled: bool) -> pd.DataFrame:
    """Each candidate's mean scores and their standard deviations, in the grid's order."""
    if scores.recorded:
        return pd.DataFrame({**grid_columns(grid), **scores.recorded})
    # Extended precision, as in R: rounding must not break a tie that the simpler model would win.
    values = scores.values.astype(np.longdouble)
    known = ~np.isnan(values)
    count = known.sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(values, axis=1) / count
        mean += np.nan_to_num(np.nansum(values - mean[:, None], axis=1) / count, posinf=0, neginf=0)
        squares = np.where(known, (values - mean[:, None]) ** 2, 0).sum(axis=1)
        sd = np.sqrt(squares / np.where(count > 1, count - 1, np.nan))
    table = dict(grid_columns(grid))
    table |= {name: mean[:, j].astype(float) for j, name in enumerate(scores.metrics)}
    if not pooled:
        table |= {f"{name}SD": sd[:, j].astype(float) for j, name in enumerate(scores.metrics)}
    return pd.DataFrame(table)


def grid_columns(grid: Sequence[Candidate]) -> dict[str, Any]:
    return {name: grid_column([candidate[name] for candidate in grid]) for name in grid[0]}


def table_order(grid: Sequence[Candidate]) -> list[int]:
    """The order of caret's tables: by each parameter in turn."""
    return _sorted_by(list(range(len(grid))), grid, list(grid[0]))


def best_candidate(job: Job, plan: Plan, scores: Scores) -> int:
    """The grid row that the control's rule selects."""
    goal, name = job.goal, job.request.name
    deciding = scores.values[:, :, scores.metrics.index(goal.metric)]
    if np.isnan(deciding).all():
        problem = (
            f"{goal.metric} is undefined in every resample: the held-out rows are too few or of "
            "one class, or the predictions are constant or missing. Hold out more rows, or choose "
            "another metric."
        )
        if len(plan.grid) > 1:
            raise FitError(f"Model {name!r} cannot be tuned. {problem}")
        warn(problem)
        return 0
    order = _simplest_first(plan.grid, job.procedure.method)
    table = results_table(plan.grid, scores, plan.folds.pooled).iloc[order].reset_index(drop=True)
    rule = job.control.selection_function
    best = order[select(rule, table, goal.metric, goal.maximize, len(plan.folds))]
    if missing := int(np.isnan(deciding[best]).sum()):
        warn(
            f"{goal.metric} is undefined in {missing} of {len(plan.folds)} resamples, and the "
            "mean leaves them out."
        )
    return best


def _score(job: Job, plan: Plan, predictions: list[Prediction]) -> list[dict[str, float]]:
    rows = [fold.held_out for fold in plan.folds.folds]
    if plan.folds.pooled:
        pooled = HeldOutPredictions.gather(plan.folds, predictions)
        rows, predictions = [pooled.rows], [Prediction(pooled.values, pooled.probabilities)]
    return [
        job.goal.scores(_held_out(job, held, prediction), job.procedure.method.name)
        for held, prediction in zip(rows, predictions, strict=True)
    ]


def _held_out(job: Job, rows: IntArray, prediction: Prediction) -> HeldOut:
    design = job.design
    assert prediction.values is not None
    weights = None if design.weights is None else design.weights[rows]
    values, probabilities = prediction.values, prediction.probabilities
    return HeldOut(design.y[rows], values, probabilities, design.classes, weights, rows)


def _simplest_first(grid: Sequence[Candidate], method: Method) -> list[int]:
    order, rule = table_order(grid), method.simplest_first
    if callable(rule):
        return sorted(order, key=lambda row: rule(grid[row]))
    return _sorted_by(order, grid, rule)


def _sorted_by(rows: list[int], grid: Sequence[Candidate], keys: Sequence[str]) -> list[int]:
    for key in reversed(keys):
        values = [candidate[key.removeprefix("-")] for candidate in grid]
        if not all(isinstance(value, Real) for value in values):
            # Like the factors of an R grid, other values rank in order of appearance.
            texts = [repr(value) for value in values]
            values = list(pd.factorize(np.array(texts))[0])
        rows = sorted(rows, key=values.__getitem__, reverse=key.startswith("-"))
    return rows
