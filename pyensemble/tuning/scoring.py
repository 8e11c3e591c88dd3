"""From held-out predictions to tables of scores, and from those to the best candidate."""

from collections.abc import Mapping, Sequence

import numpy as np

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import FitError, warn
from pyensemble.methods.record import Candidate, Method, Prediction
from pyensemble.metrics.selection import select
from pyensemble.metrics.summaries import HeldOut
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.results import Scores, results_table, sorted_by, table_order
from pyensemble.tuning.job import Job
from pyensemble.tuning.plan import Plan


def score_candidates(job: Job, plan: Plan, made: Mapping[int, list[Prediction]]) -> Scores:
    """Score the grid rows in `made`; the others failed, and score NaN."""
    scored = {row: _score(job, plan, predictions) for row, predictions in made.items()}
    first = next(iter(scored.values()))
    metrics = tuple(dict.fromkeys(name for scores in first for name in scores))
    values = np.full((len(plan.grid), len(first), len(metrics)), np.nan)
    for row, per_fold in scored.items():
        values[row] = [[scores.get(name, np.nan) for name in metrics] for scores in per_fold]
    return Scores(metrics, values)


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
    return sorted_by(order, grid, rule)
