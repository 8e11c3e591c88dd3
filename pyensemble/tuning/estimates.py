"""The candidates' scores: from held-out predictions, corrected for optimism, or out of bag."""

from collections.abc import Mapping, Sequence

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.methods.record import Prediction
from pyensemble.metrics.summaries import HeldOut
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.results import Scores, results_table
from pyensemble.tuning.job import Job
from pyensemble.tuning.plan import Plan

# caret weighs by the limit of a row's chance of being in a bootstrap sample, not by 0.632.
_IN_BAG = 1 - np.exp(-1)

Made = Mapping[int, list[Prediction]]
"""For each grid row that worked, a prediction per resample."""


def score_candidates(job: Job, plan: Plan, made: Made) -> Scores:
    """Score the grid rows in `made`; the others failed, and score NaN."""
    rows = [fold.held_out for fold in plan.folds.folds]
    if plan.folds.pooled:
        pooled = {row: HeldOutPredictions.gather(plan.folds, each) for row, each in made.items()}
        made = {row: [Prediction(one.values, one.probabilities)] for row, one in pooled.items()}
        rows = [np.concatenate(rows)]
    return _scores(job, plan, rows, made)


def with_apparent(job: Job, plan: Plan, held_out: Scores, apparent: Made, own: Made) -> Scores:
    """The bootstrap's scores, with results that "boot632" or "optimism_boot" has corrected.

    `apparent` is of the fit to all rows. `own` has each resample's predictions of all rows, then
    of its own sample.
    """
    metrics, everyone = held_out.metrics, np.arange(plan.folds.n_rows)
    plain = results_table(plan.grid, held_out, pooled=False)
    fitted = _scores(job, plan, [everyone], apparent, metrics).values[:, 0]
    parts = {"SD": plain[[f"{name}SD" for name in metrics]].to_numpy(), "Apparent": fitted}
    if job.control.resampling.correction == "optimism":
        rows = [each for fold in plan.folds.folds for each in (everyone, fold.train)]
        scored = _scores(job, plan, rows, own, metrics).values
        parts["Optimism"] = _mean_optimism(scored[:, ::2] - scored[:, 1::2])
        corrected = fitted + parts["Optimism"]
    else:
        corrected = _IN_BAG * plain[list(metrics)].to_numpy() + (1 - _IN_BAG) * fitted
    recorded = {
        name + suffix: values[:, j]
        for suffix, values in {"": corrected, **parts}.items()
        for j, name in enumerate(metrics)
    }
    return held_out._replace(recorded=recorded)


def _mean_optimism(gaps: FloatArray) -> FloatArray:
    """The mean over the resamples that were fitted. Unlike caret's others, one NaN spoils it."""
    was_fitted = ~np.isnan(gaps).all(axis=2, keepdims=True)
    total = np.where(was_fitted, gaps, 0).sum(axis=1, dtype=np.longdouble)
    with np.errstate(invalid="ignore"):
        mean: FloatArray = (total / was_fitted.sum(axis=1)).astype(np.float64)
    return mean


def out_of_bag_scores(plan: Plan, found: Mapping[int, Mapping[str, float]]) -> Scores:
    """The scores that each grid row's fit gave of itself, and any standard deviations of them."""
    names = tuple(next(iter(found.values())))
    values = _as_array(plan, names, {row: [scores] for row, scores in found.items()})
    means = [j for j, name in enumerate(names) if not name.endswith("SD")]
    recorded = {name: values[:, 0, j] for j, name in enumerate(names)}
    return Scores(tuple(names[j] for j in means), values[:, :, means], recorded)


def _scores(
    job: Job, plan: Plan, rows: Sequence[IntArray], made: Made, metrics: tuple[str, ...] = ()
) -> Scores:
    scored = {
        row: [score_prediction(job, *pair) for pair in zip(rows, predictions, strict=True)]
        for row, predictions in made.items()
    }
    named = (name for each in scored.values() for scores in each for name in scores)
    metrics = metrics or tuple(dict.fromkeys(named)) or (job.goal.metric,)
    return Scores(metrics, _as_array(plan, metrics, scored))


def _as_array(
    plan: Plan, names: Sequence[str], scored: Mapping[int, Sequence[Mapping[str, float]]]
) -> FloatArray:
    values = np.full((len(plan.grid), len(next(iter(scored.values()))), len(names)), np.nan)
    for row, per_fold in scored.items():
        values[row] = [[scores.get(name, np.nan) for name in names] for scores in per_fold]
    return values


def score_prediction(job: Job, rows: IntArray, prediction: Prediction) -> dict[str, float]:
    """One candidate's scores on these rows."""
    design, (values, probabilities) = job.design, prediction
    assert values is not None
    # A user's own summary may not cope with the resample of a fit that failed.
    if job.procedure.as_r and (values < 0 if design.classes else np.isnan(values)).all():
        return {}
    weights = None if design.weights is None else design.weights[rows]
    held_out = HeldOut(design.y[rows], values, probabilities, design.classes, weights, rows)
    return job.goal.scores(held_out, job.procedure.method.name)
