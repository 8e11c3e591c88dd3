"""The work that is sent to the pool: fits of one resample, which return predictions only."""

import threading
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pyensemble.core.compiled import cancelled_by, checkpoint, single_threaded
from pyensemble.core.errors import collected_warnings
from pyensemble.data.design import Design
from pyensemble.methods.record import Candidate, Context, Prediction, Wanted
from pyensemble.resampling.folds import Fold
from pyensemble.rng import RandomStream
from pyensemble.tuning.fitting import fit_candidate
from pyensemble.tuning.job import Procedure
from pyensemble.tuning.plan import Plan, Task


class Assignment(NamedTuple):
    """A task, with the candidate to fit and the candidates to predict for."""

    task: Task
    fitted: Candidate
    candidates: Sequence[Candidate]


class Batch(NamedTuple):
    """Fits of one resample, which share its rows and its preprocessing."""

    fold: Fold
    assignments: Sequence[Assignment]

    def without(self, tasks: Collection[Task]) -> "Batch":
        return Batch(self.fold, [one for one in self.assignments if one.task not in tasks])

    def singles(self) -> list["Batch"]:
        """A batch for each fit. Grids end with their costliest candidates, so those come first."""
        return [Batch(self.fold, [one]) for one in reversed(self.assignments)]


class Result(NamedTuple):
    """A task's held-out predictions, one for each of its candidates, or why there are none."""

    task: Task
    predictions: list[Prediction]
    warnings: list[str]
    failure: str | None = None
    error: Exception | None = None


def batches_of(plan: Plan) -> list[Batch]:
    """A batch for each resample."""
    groups = [(group.fitted, [plan.grid[row] for row in group.rows]) for group in plan.groups]
    return [
        Batch(fold, [Assignment(task, *groups[task.group]) for task in plan.tasks(number)])
        for number, fold in enumerate(plan.folds.folds)
    ]


def run_batch(
    procedure: Procedure, design: Design, batch: Batch, stop: threading.Event | None = None
) -> list[Result]:
    """All of a batch's results. Exceptions are left behind, since not all can be pickled."""
    with cancelled_by(stop), single_threaded():
        return [result._replace(error=None) for result in results_of(procedure, design, batch)]


def results_of(procedure: Procedure, design: Design, batch: Batch) -> Iterator[Result]:
    rows, held_out = design.take(batch.fold.train), design.x[batch.fold.held_out]
    wanted = Wanted(values=True, probabilities=procedure.class_probs)
    for task, fitted, candidates in batch.assignments:
        checkpoint()
        stream = RandomStream(task.seed, sample_kind=procedure.sample_kind)
        context = Context(stream, procedure.arguments, procedure.class_probs)
        with collected_warnings() as messages:
            try:
                fit = fit_candidate(procedure, rows, fitted, context)
                made = fit.predict(procedure.method, held_out, candidates, wanted, context)
                result = Result(task, made, messages)
            except Exception as error:
                result = Result(task, [], messages, f"{type(error).__name__}: {error}", error)
        yield result
