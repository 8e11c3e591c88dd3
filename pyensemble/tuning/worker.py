"""The work that is sent to the pool: fits of one resample, which return predictions only."""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pyensemble.compiled import cancelled_by, checkpoint
from pyensemble.data.design import Design
from pyensemble.errors import collected_warnings
from pyensemble.methods.record import Candidate, Context, Prediction, Wanted
from pyensemble.resampling.folds import Fold
from pyensemble.rng import RandomStream
from pyensemble.tuning.fitting import fit_candidate
from pyensemble.tuning.job import Procedure
from pyensemble.tuning.plan import Task


class Assignment(NamedTuple):
    """A task, with the candidate to fit and the candidates to predict for."""

    task: Task
    fitted: Candidate
    candidates: Sequence[Candidate]


class Batch(NamedTuple):
    """Fits of one resample, which share its rows and its preprocessing."""

    fold: Fold
    assignments: Sequence[Assignment]


class Result(NamedTuple):
    """A task's held-out predictions, one for each of its candidates, or why there are none."""

    task: Task
    predictions: list[Prediction]
    warnings: list[str]
    failure: str | None = None
    error: Exception | None = None


def run_batch(
    procedure: Procedure, design: Design, batch: Batch, stop: threading.Event | None = None
) -> list[Result]:
    """All of a batch's results. Exceptions are left behind, since not all can be pickled."""
    with cancelled_by(stop):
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
