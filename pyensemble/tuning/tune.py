"""From a job and its plan to the fitted model: resample, score, choose, and fit to all rows."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import FitError, collected_warnings, warn
from pyensemble.methods.record import Candidate, Context, Method, Prediction
from pyensemble.metrics.selection import select
from pyensemble.metrics.summaries import HeldOut
from pyensemble.model.fit import Fit
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.results import Scores, results_table, sorted_by, table_order
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream
from pyensemble.tuning.fitting import fit_candidate
from pyensemble.tuning.job import Job
from pyensemble.tuning.plan import Plan
from pyensemble.tuning.tasks import Result, run_tasks
from pyensemble.tuning.workers.cache import Cache
from pyensemble.tuning.workers.pool import Pool
from pyensemble.tuning.workers.progress import Progress


def tune(
    job: Job, plan: Plan, stream: RandomStream, pool: Pool, cache: Cache, progress: Progress
) -> Train:
    """The fitted model. `stream` ends where the final fit leaves it, as in R."""
    progress.expect(plan.seeds.size + 1)
    best, scores, kept = 0, Scores((), np.empty((1, 0, 0))), {}
    if plan.folds.folds:
        made = _resample(job, plan, pool, cache, progress)
        scores = score_candidates(job, plan, made)
        best = best_candidate(job, plan, scores)
        saved = made if job.control.save_predictions == "all" else [best]
        kept = {row: HeldOutPredictions.gather(plan.folds, made[row]) for row in saved}
    if plan.final_seed is not None:
        stream.reseed(plan.final_seed)
    fit = _cached_final_fit(job, plan.grid[best], stream, cache)
    progress.advance()
    return Train(
        model_info=job.procedure.method,
        arguments=dict(job.procedure.arguments),
        control=job.control,
        metric=job.goal.metric,
        maximize=job.goal.maximize,
        dataset=job.dataset if job.control.return_data else replace(job.dataset, x=None),
        features=job.features,
        folds=plan.folds,
        grid=plan.grid,
        seeds=plan.seeds,
        final_seed=plan.final_seed,
        scores=scores,
        best=best,
        held_out=kept,
        fit=fit,
        steps=job.procedure.steps.steps if job.procedure.steps else (),
    )


def _resample(
    job: Job, plan: Plan, pool: Pool, cache: Cache, progress: Progress
) -> dict[int, list[Prediction]]:
    """The held-out predictions, by resample, of each grid row that worked in every resample."""
    results: dict[int, Result] = {}
    failed: set[int] = set()
    with closing(run_tasks(job, plan, pool, cache)) as finished:
        for result in finished:
            results[result.number] = result
            progress.advance()
            if result.failure:
                failed.add(result.number % len(plan.groups))
            if len(failed) == len(plan.groups):
                break
    in_order = [results[number] for number in sorted(results)]
    for message in dict.fromkeys(message for result in in_order for message in result.warnings):
        warn(message)
    _report_failures(job, plan, (result for result in in_order if result.failure), len(failed))
    return {
        row: [result.predictions[i] for result in in_order[number :: len(plan.groups)]]
        for number, group in enumerate(plan.groups)
        if number not in failed
        for i, row in enumerate(group.rows)
    }


def _report_failures(job: Job, plan: Plan, failures: Iterable[Result], n_failed: int) -> None:
    first = next(iter(failures), None)
    if first is None:
        return
    fold, group = divmod(first.number, len(plan.groups))
    where = f"resample {plan.folds.folds[fold].name}"
    what = f"{where}{_with(plan.groups[group].fitted)}: {first.failure}"
    if n_failed == len(plan.groups):
        raise FitError(f"Model {job.name!r} failed in {what}") from first.error
    warn(f"{n_failed} of {len(plan.groups)} candidates failed and were passed over; in {what}")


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
    goal, name = job.goal, job.name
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


def _cached_final_fit(job: Job, candidate: Candidate, stream: RandomStream, cache: Cache) -> Fit:
    key = ("final", candidate, stream.seed, stream.state.copy())
    entry = cache.read(*key)
    if entry is None:
        with collected_warnings() as messages:
            entry = (_final_fit(job, candidate, stream), stream.state.copy(), messages)
        cache.write(entry, *key)
    fit: Fit = entry[0]
    stream.state[:], messages = entry[1:]
    for message in messages:
        warn(message)
    return fit


def _final_fit(job: Job, candidate: Candidate, stream: RandomStream) -> Fit:
    context = Context(stream, job.procedure.arguments, job.goal.class_probs, final=True)
    try:
        return fit_candidate(job.procedure, replace(job.design), candidate, context)
    except Exception as error:
        raise FitError(
            f"Model {job.name!r} failed in its final fit to all rows{_with(candidate)}: "
            f"{type(error).__name__}: {error}"
        ) from error


def _with(candidate: Candidate) -> str:
    settings = ", ".join(f"{name}={value!r}" for name, value in candidate.items())
    return f" with {settings}" if settings else ""
