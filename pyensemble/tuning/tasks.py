"""Runs a plan's tasks, through the cache and the pool. Tasks return predictions, never models."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import collected_warnings
from pyensemble.data.design import Design
from pyensemble.methods.record import Context, Prediction, Wanted
from pyensemble.rng import RandomStream
from pyensemble.tuning.fitting import fit_candidate
from pyensemble.tuning.job import Job, Procedure
from pyensemble.tuning.plan import Plan, Task
from pyensemble.tuning.workers.cache import Cache
from pyensemble.tuning.workers.pool import Pool


class Result(NamedTuple):
    """Task `number`'s held-out predictions, one for each of its candidates, or why it has none."""

    number: int
    predictions: list[Prediction]
    warnings: list[str]
    failure: str | None = None
    error: Exception | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the exception behind in a worker process, since not all can be pickled."""
        return Result, tuple(self._replace(error=None))


def run_tasks(job: Job, plan: Plan, pool: Pool, cache: Cache) -> Generator[Result, None, None]:
    """Every task's result, in any order. Closing the generator abandons the rest."""
    runs_in = job.procedure.method.runs_in if job.control.allow_parallel else "caller"
    fit = partial(fit_tasks, job.procedure)
    run = partial(pool.results, fit, shared=(job.design,), runs_in=runs_in)
    if not cache:
        yield from run(plan.tasks())
        return
    missing: dict[int, Task] = {}
    for task in (task for batch in plan.tasks() for task in reversed(batch)):
        if kept := cache.read(*_key(task)):
            yield Result(task.number, *kept)
        else:
            missing[task.number] = task
    # Fits travel singly, so that an interruption loses only those under way.
    with closing(run([[task] for task in missing.values()])) as finished:
        for result in finished:
            if not result.failure:  # A failure may pass, so it is not kept.
                cache.write((result.predictions, result.warnings), *_key(missing[result.number]))
            yield result


def fit_tasks(procedure: Procedure, design: Design, tasks: Sequence[Task]) -> Iterator[Result]:
    """The results of one resample's tasks, which share its rows and its preprocessing."""
    fold = tasks[0].fold
    rows, held_out = design.take(fold.train), design.x[fold.held_out]
    wanted = Wanted(values=True, probabilities=procedure.class_probs)
    for task in tasks:
        checkpoint()
        stream = RandomStream(task.seed, sample_kind=procedure.sample_kind)
        context = Context(stream, procedure.arguments, procedure.class_probs)
        with collected_warnings() as messages:
            try:
                fit = fit_candidate(procedure, rows, task.fitted, context)
                made = fit.predict(procedure.method, held_out, task.candidates, wanted, context)
                result = Result(task.number, made, messages)
            except Exception as error:
                failure = f"{type(error).__name__}: {error}"
                result = Result(task.number, [], messages, failure, error)
        yield result


def _key(task: Task) -> tuple[Any, ...]:
    return task.fold.train, task.fold.held_out, task.seed, task.fitted, task.candidates
