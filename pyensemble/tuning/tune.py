"""From a job and its plan to the fitted model: resample, score, choose, and fit to all rows."""

from dataclasses import replace

import numpy as np

from pyensemble.core.errors import FitError, warn
from pyensemble.methods.record import Method
from pyensemble.metrics.selection import select_candidate
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.results import Scores, results_table, sorted_by, table_order
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream
from pyensemble.tuning.estimates import Made, out_of_bag_scores, score_candidates, with_apparent
from pyensemble.tuning.final_fit import FinalFit
from pyensemble.tuning.goal import direction, substitute, unknown_metric
from pyensemble.tuning.job import Job
from pyensemble.tuning.outcomes import Outcomes, resample
from pyensemble.tuning.plan import Plan
from pyensemble.tuning.tasks import Result
from pyensemble.tuning.workers.cache import Cache
from pyensemble.tuning.workers.pool import Pool
from pyensemble.tuning.workers.progress import Progress


def tune(
    job: Job, plan: Plan, stream: RandomStream, pool: Pool, cache: Cache, progress: Progress
) -> Train:
    """The fitted model. `stream` ends where the final fit leaves it, as in R."""
    progress.expect(plan.seeds.size + 1)
    best, scores, kept = 0, Scores((), np.empty((1, 0, 0))), {}

    def note(result: Result) -> None:
        progress.advance()
        final.note(result)

    with FinalFit(job, plan, pool, cache) as final:
        if plan.folds.folds:
            scores, made = _scored(job, plan, resample(job, plan, pool, cache, note))
            job = _with_scored_metric(job, scores)
            best = best_candidate(job, plan, scores)
            saved = [row for row in made if job.control.save_predictions == "all" or row == best]
            kept = {row: HeldOutPredictions.gather(plan.folds, made[row]) for row in saved}
        fit = final.of(best, stream)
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
        steps=job.procedure.step_names,
        bounds=job.bounds,
    )


def _scored(job: Job, plan: Plan, outcomes: Outcomes) -> tuple[Scores, Made]:
    """The candidates' scores, and the held-out predictions of those that worked."""
    if job.procedure.out_of_bag:
        return out_of_bag_scores(plan, outcomes.own_scores()), {}
    made = outcomes.held_out()
    if not plan.correction:
        return score_candidates(job, plan, made), made
    apparent = {row: each[:1] for row, each in made.items()}
    made = {row: each[1:] for row, each in made.items()}
    scores = score_candidates(job, plan, made)
    return with_apparent(job, plan, scores, apparent, outcomes.further()), made


def _with_scored_metric(job: Job, scores: Scores) -> Job:
    """Which scores a model gives out of bag shows only once it is fitted."""
    if job.goal.metric in scores.metrics:
        return job
    if not job.procedure.as_r:
        raise unknown_metric(job.goal.metric, scores.metrics)
    metric = substitute(job.goal.metric, scores.metrics)
    goal = replace(job.goal, metric=metric, maximize=direction(metric, job.options, True))
    return replace(job, goal=goal)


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
    order = _simplest_first(plan, job.procedure.method)
    table = results_table(plan.grid, scores, plan.folds.pooled).iloc[order].reset_index(drop=True)
    rule = job.control.selection_function
    best = order[select_candidate(rule, table, goal.metric, goal.maximize, len(plan.folds))]
    if missing := int(np.isnan(deciding[best]).sum()):
        warn(
            f"{goal.metric} is undefined in {missing} of {len(plan.folds)} resamples, and the "
            "mean leaves them out."
        )
    return best


def _simplest_first(plan: Plan, method: Method) -> list[int]:
    grid, rule = plan.grid, method.simplest_first
    # Once it has corrected the scores, caret ranks text alphabetically.
    order = table_order(grid, alphabetical=bool(plan.correction) and method.parity.grade != "none")
    if callable(rule):
        return sorted(order, key=lambda row: rule(grid[row]))
    return sorted_by(order, grid, rule)
