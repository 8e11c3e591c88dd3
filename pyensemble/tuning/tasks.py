"""Runs a plan's tasks, through the cache and the pool. Tasks return predictions, never models."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

from pyensemble.core.arrays import FloatArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.departures import Departed, recorded
from pyensemble.core.errors import collected_warnings
from pyensemble.data.design import Design
from pyensemble.methods.record import Context, Prediction, Wanted
from pyensemble.methods.registry import BUILT_IN
from pyensemble.rng import RandomStream
from pyensemble.tuning.fitting import fit_candidate, score_out_of_bag
from pyensemble.tuning.job import Job, Procedure
from pyensemble.tuning.plan import Plan, Task
from pyensemble.tuning.workers.cache import Cache
from pyensemble.tuning.workers.pool import Pool, RunsIn

# No fit to a table with more cells is tiny, so there is no point in trying one.
_SMALL_TABLE = 25_000


class Result(NamedTuple):
    """Task `number`'s held-out predictions, one for each of its candidates, or why it has none.

    `also` has the same for each further set of rows. Out of bag there are `scores` instead.
    """

    number: int
    predictions: Sequence[Prediction] = ()
    also: Sequence[Sequence[Prediction]] = ()
    scores: Mapping[str, float] | None = None
    warnings: Sequence[str] = ()
    departed: Sequence[Departed] = ()
    failure: str | None = None
    error: Exception | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the exception behind in a worker process, since not all can be pickled."""
        return Result, tuple(self._replace(error=None))


def run_tasks(job: Job, plan: Plan, pool: Pool, cache: Cache) -> Generator[Result, None, None]:
    """Every task's result, in any order. Closing the generator abandons the rest."""
    fit = partial(fit_tasks, job.procedure)
    run = partial(pool.results, fit, shared=(job.design,), runs_in=_place_for(job))
    if not cache:
        yield from run(plan.tasks())
        return
    missing: dict[int, Task] = {}
    for task in (task for batch in plan.tasks() for task in reversed(batch)):
        if kept := cache.read(*_key(task)):
            yield kept._replace(number=task.number)
        else:
            missing[task.number] = task
    # Fits travel singly, so that an interruption loses only those under way.
    with closing(run([[task] for task in missing.values()])) as finished:
        for result in finished:
            if not result.failure:  # A failure may pass, so it is not kept.
                cache.write(result, *_key(missing[result.number]))
            yield result


def _place_for(job: Job) -> RunsIn:
    if not job.control.allow_parallel:
        return "caller"
    method = job.procedure.method
    # A user's method has no checkpoints, so a long first fit would keep all the workers waiting.
    may_be_tiny = method.name in BUILT_IN and job.design.x.size <= _SMALL_TABLE
    return "threads_unless_tiny" if method.runs_in == "threads" and may_be_tiny else method.runs_in


def fit_tasks(procedure: Procedure, design: Design, tasks: Sequence[Task]) -> Iterator[Result]:
    """The results of one resample's tasks, which share its rows and its preprocessing."""
    fold = tasks[0].fold
    rows, held_out = design.take(fold.train), design.x[fold.held_out]
    for task in tasks:
        checkpoint()
        with collected_warnings() as messages, recorded() as departed:
            try:
                result = _fit_task(
                    procedure, rows, [held_out, *(design.x[r] for r in task.also)], task
                )
            except Exception as error:
                failure = f"{type(error).__name__}: {error}"
                result = Result(task.number, failure=failure, error=error)
        yield result._replace(warnings=messages, departed=departed)


def _fit_task(
    procedure: Procedure, rows: Design, predicted: Sequence[FloatArray], task: Task
) -> Result:
    stream = RandomStream(task.seed, sample_kind=procedure.sample_kind)
    context = Context(stream, procedure.arguments, procedure.class_probs)
    if procedure.out_of_bag:
        return Result(task.number, scores=score_out_of_bag(procedure, rows, task.fitted, context))
    fit = fit_candidate(procedure, rows, task.fitted, context)

    def predict(x: FloatArray, values: bool, probabilities: bool) -> list[Prediction]:
        wanted = Wanted(values, probabilities)
        return fit.predict(procedure.method, x, task.candidates, wanted, context)

    held_out, *others = predicted
    first = predict(held_out, True, procedure.class_probs)
    if others and any(stage.draws for stage in procedure.stages):
        fit.adapter.transform(held_out, context)  # R processes them once more, for nothing.
    # Of the other rows, R asks for all the labels before any probabilities, and both can draw.
    also = [predict(x, True, False) for x in others]
    for made, x in zip(also, others if procedure.class_probs else (), strict=False):
        pairs = zip(made, predict(x, False, True), strict=True)
        made[:] = [Prediction(one.values, other.probabilities) for one, other in pairs]
    return Result(task.number, first, also)


def _key(task: Task) -> tuple[Any, ...]:
    fold = task.fold
    return fold.train, fold.held_out, task.seed, task.fitted, task.candidates, task.also
