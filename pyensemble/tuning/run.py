"""The package's only pool: runs a plan's tasks, in any order, on any number of workers."""

import threading
import time
from collections.abc import Generator, Sequence
from typing import Any

import joblib

from pyensemble.arguments import whole_number
from pyensemble.errors import ArgumentError
from pyensemble.tuning.job import Job
from pyensemble.tuning.plan import Plan
from pyensemble.tuning.worker import Assignment, Batch, Result, results_of, run_batch

# Starting processes costs a few seconds, so shorter jobs are quicker without them.
_WORTH_PROCESSES_SECONDS = 6.0


def count_workers(n_jobs: int | None) -> int:
    """None means joblib's configured number or all cores; -1 all cores, -2 all but one."""
    if n_jobs is None:
        n_jobs = joblib.parallel.get_active_backend()[1] or -1
    elif whole_number("n_jobs", n_jobs, -10_000) == 0:
        raise ArgumentError("n_jobs cannot be 0. Use 1 for no parallelism, or None for all cores.")
    return int(joblib.effective_n_jobs(int(n_jobs)))


def run_plan(job: Job, plan: Plan, workers: int) -> Generator[Result, None, None]:
    """Every task's result, as each is finished. Closing the generator abandons the rest."""
    batches = [_batch(plan, fold) for fold in range(len(plan.folds))]
    runs_in = job.procedure.method.runs_in
    if runs_in == "threads" and workers > 1:
        yield from _in_pool(job, batches, workers, "threads")
        return
    for done, batch in enumerate(batches, 1):
        began = time.perf_counter()
        yield from results_of(job.procedure, job.design, batch)
        remaining = (time.perf_counter() - began) * (len(batches) - done)
        if runs_in == "processes" and workers > 1 and remaining > _WORTH_PROCESSES_SECONDS:
            yield from _in_pool(job, batches[done:], workers, "processes")
            return


def _batch(plan: Plan, fold: int) -> Batch:
    assignments = [
        Assignment(task, group.fitted, [plan.grid[row] for row in group.rows])
        for task, group in zip(plan.tasks(fold), plan.groups, strict=True)
    ]
    return Batch(plan.folds.folds[fold], assignments)


def _balanced(batches: Sequence[Batch], workers: int) -> list[Batch]:
    """Whole resamples while every worker has one, then single fits so that none stands idle."""
    whole = max(len(batches) // workers - 1, 0) * workers
    singles = [Batch(b.fold, [one]) for b in batches[whole:] for one in reversed(b.assignments)]
    return [*batches[:whole], *singles]


def _in_pool(
    job: Job, batches: Sequence[Batch], workers: int, prefer: str
) -> Generator[Result, None, None]:
    pool: Any = joblib.Parallel(workers, prefer=prefer, return_as="generator_unordered")
    stop = threading.Event() if prefer == "threads" else None
    calls = (
        joblib.delayed(run_batch)(job.procedure, job.design, batch, stop)
        for batch in _balanced(batches, workers)
    )
    try:
        for results in pool(calls):
            yield from results
    finally:
        if stop:
            stop.set()
