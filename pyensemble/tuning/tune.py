"""Tunes one model: run its plan, choose a candidate, and fit that to all rows."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.errors import FitError, collected_warnings, warn
from pyensemble.methods.record import Candidate, Context, Prediction
from pyensemble.model.fit import Fit
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.results import Scores
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream
from pyensemble.tuning.fitting import fit_candidate
from pyensemble.tuning.job import Job
from pyensemble.tuning.plan import Plan, Task
from pyensemble.tuning.scoring import best_candidate, score_candidates
from pyensemble.tuning.workers.cache import Cache
from pyensemble.tuning.workers.pool import Pool, Results
from pyensemble.tuning.workers.progress import Progress
from pyensemble.tuning.workers.worker import Assignment, Batch, Result, batches_of


class Resources(NamedTuple):
    """How a call runs. None of it can change a result."""

    pool: Pool
    progress: Progress
    cache_folder: Path | None


def tune(job: Job, plan: Plan, stream: RandomStream, resources: Resources) -> Train:
    """The fitted model. `stream` ends where the final fit leaves it, as in R."""
    resources.progress.expect(plan.seeds.size + 1)
    cache = Cache(resources.cache_folder, job)
    best, scores, kept = 0, Scores((), np.empty((1, 0, 0))), {}
    if plan.folds.folds:
        made = _resample(job, plan, resources, cache)
        scores = score_candidates(job, plan, made)
        best = best_candidate(job, plan, scores)
        saved = made if job.control.save_predictions == "all" else [best]
        kept = {row: HeldOutPredictions.gather(plan.folds, made[row]) for row in saved}
    if plan.final_seed is not None:
        stream.reseed(plan.final_seed)
    fit = _cached_final_fit(job, plan.grid[best], stream, cache)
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


def _resample(
    job: Job, plan: Plan, resources: Resources, cache: Cache
) -> dict[int, list[Prediction]]:
    """The held-out predictions, by resample, of each grid row that worked in every resample."""
    results: dict[Task, Result] = {}
    failed: set[int] = set()
    batches, pool = batches_of(plan), resources.pool
    finished = _resumed(job, batches, pool, cache) if cache else pool.run(job, batches)
    with closing(finished):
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


def _resumed(job: Job, batches: Sequence[Batch], pool: Pool, cache: Cache) -> Results:
    """The results that the cache has, then the others. Failures may pass, so are not kept."""
    keys, missing = {}, []
    for batch in batches:
        # Fits travel singly, so that an interruption loses only those under way.
        for single in batch.singles():
            task = single.assignments[0].task
            keys[task] = _key(batch, single.assignments[0])
            if kept := cache.read(*keys[task]):
                yield Result(task, *kept)
            else:
                missing.append(single)
    with closing(pool.run(job, missing)) as finished:
        for result in finished:
            if not result.failure:
                cache.write((result.predictions, result.warnings), *keys[result.task])
            yield result


def _key(batch: Batch, one: Assignment) -> tuple[Any, ...]:
    return batch.fold.train, batch.fold.held_out, one.task.seed, one.fitted, one.candidates


def _report_failures(job: Job, plan: Plan, failures: Iterable[Result], n_failed: int) -> None:
    first = next(iter(failures), None)
    if first is None:
        return
    where = f"resample {plan.folds.folds[first.task.fold].name}"
    what = f"{where}{_with(plan.groups[first.task.group].fitted)}: {first.failure}"
    if n_failed == len(plan.groups):
        raise FitError(f"Model {job.request.name!r} failed in {what}") from first.error
    warn(f"{n_failed} of {len(plan.groups)} candidates failed and were passed over; in {what}")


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
            f"Model {job.request.name!r} failed in its final fit to all rows{_with(candidate)}: "
            f"{type(error).__name__}: {error}"
        ) from error


def _with(candidate: Candidate) -> str:
    settings = ", ".join(f"{name}={value!r}" for name, value in candidate.items())
    return f" with {settings}" if settings else ""
