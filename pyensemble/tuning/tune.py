"""Tunes one model: run its plan, choose a candidate, and fit that to all rows."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyensemble.errors import FitError, warn
from pyensemble.methods.record import Candidate, Context, Prediction
from pyensemble.rng import RandomStream
from pyensemble.tuning.fitted import Train
from pyensemble.tuning.fitting import Fit, fit_candidate
from pyensemble.tuning.held_out import HeldOutPredictions
from pyensemble.tuning.job import Job
from pyensemble.tuning.plan import Plan, Task
from pyensemble.tuning.progress import Progress
from pyensemble.tuning.run import run_plan
from pyensemble.tuning.scoring import Scores, best_candidate, score_candidates
from pyensemble.tuning.worker import Result


class Resources(NamedTuple):
    """How a call runs. None of it can change a result."""

    workers: int
    progress: Progress


def tune(job: Job, plan: Plan, stream: RandomStream, resources: Resources) -> Train:
    """The fitted model. `stream` ends where the final fit leaves it, as in R."""
    resources.progress.expect(plan.seeds.size + 1)
    best, scores, kept = 0, Scores((), np.empty((1, 0, 0))), {}
    if plan.folds.folds:
        made = _resample(job, plan, resources)
        scores = score_candidates(job, plan, made)
        best = best_candidate(job, plan, scores)
        saved = made if job.control.save_predictions == "all" else [best]
        kept = {row: HeldOutPredictions.gather(plan.folds, made[row]) for row in saved}
    if plan.final_seed is not None:
        stream.reseed(plan.final_seed)
    fit = _final_fit(job, plan.grid[best], stream)
    resources.progress.advance()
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
        steps=job.procedure.recipe.steps if job.procedure.recipe else (),
    )


def _resample(job: Job, plan: Plan, resources: Resources) -> dict[int, list[Prediction]]:
    """The held-out predictions, by resample, of each grid row that worked in every resample."""
    results: dict[Task, Result] = {}
    failed: set[int] = set()
    with closing(run_plan(job, plan, resources.workers)) as finished:
        for result in finished:
            results[result.task] = result
            resources.progress.advance()
            if result.failure:
                failed.add(result.task.group)
            if len(failed) == len(plan.groups):
                break
    in_order = [results[task] for task in sorted(results)]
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
    where = f"resample {plan.folds.folds[first.task.fold].name}"
    what = f"{where}{_with(plan.groups[first.task.group].fitted)}: {first.failure}"
    if n_failed == len(plan.groups):
        raise FitError(f"Model {job.request.name!r} failed in {what}") from first.error
    warn(f"{n_failed} of {len(plan.groups)} candidates failed and were passed over; in {what}")


def _final_fit(job: Job, candidate: Candidate, stream: RandomStream) -> Fit:
    context = Context(stream, job.procedure.arguments, job.goal.class_probs, final=True)
    try:
        return fit_candidate(job.procedure, replace(job.design), candidate, context)
    except Exception as error:
        raise FitError(
            f"Model {job.request.name!r} failed in its final fit to all rows{_with(candidate)}: "
            f"{type(error).__name__}: {error}"
        ) from error


def _with(candidate: Candidate) -> str:
    settings = ", ".join(f"{name}={value!r}" for name, value in candidate.items())
    return f" with {settings}" if settings else ""
