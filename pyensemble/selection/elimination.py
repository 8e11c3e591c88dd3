"""Recursive feature elimination: caret's `rfe`."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.abbreviations import completing
from pyensemble.core.aliases import NaAction, TableLike, VectorLike
from pyensemble.core.arguments import whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.departures import announced, departure_names
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.methods.record import Prediction
from pyensemble.model.results import Scores, results_table
from pyensemble.resampling.folds import Fold
from pyensemble.rng import RandomStream, Seed, as_stream
from pyensemble.selection import controls
from pyensemble.selection.controls import RfeControl
from pyensemble.selection.fitter import Fitter, only_columns
from pyensemble.selection.outer_loop import (
    LARGEST_SEED,
    draw_plan,
    final_fields,
    make_fitter,
    resample_selection,
    with_seeds,
)
from pyensemble.selection.ranking import Rankings, best_first, positions_of, rank_columns
from pyensemble.selection.results import Rfe, ranking_table
from pyensemble.tuning.job import Job
from pyensemble.tuning.plan import Plan
from pyensemble.tuning.workers.pool import Pool
from pyensemble.tuning.workers.progress import Progress

Survivors = list[tuple[IntArray, FloatArray]]
"""For each size of one resample, the largest first: its columns in rank order, and their scores."""


@completing("data")
def rfe(
    x: str | TableLike,
    y: VectorLike | TableLike | None = None,
    *,
    data: TableLike | None = None,
    sizes: int | Iterable[int] = (4, 8, 16),
    metric: str | None = None,
    maximize: bool | None = None,
    rfe_control: RfeControl | None = None,
    na_action: NaAction = "pass",
    n_jobs: int | None = None,
    progress: bool | None = None,
    rng: Seed = None,
    **args: object,
) -> Rfe:
    """Select columns by recursive elimination within each resample, as caret's `rfe`.

    Parameters
    ----------
    x, y, data, metric, maximize, na_action, n_jobs, progress, rng
        As for `train`. A formula's dummies are selected one by one.
    sizes : list of int
        The numbers of columns to try. All columns together are always tried, and larger sizes
        are dropped.
    rfe_control : RfeControl, optional
        From `rfe_control`. By default `train` fits each subset, in 25 bootstrap resamples.
    **args
        For the function set's model, such as `ntree`; under "caretFuncs", for `train`.

    Examples
    --------
    >>> control = pe.rfe_control("ldaFuncs", method="cv", number=5)
    >>> iris = pe.datasets.load_iris()
    >>> pe.rfe("Species ~ .", data=iris, sizes=[2], rfe_control=control, rng=1).opt_variables[:2]
    ['Petal.Length', 'Petal.Width']
    """
    control, stream = rfe_control or controls.rfe_control(), as_stream(rng)
    if not isinstance(control, RfeControl):
        raise ArgumentError(
            f"rfe_control must come from pe.rfe_control(...), not be a {type(control).__name__}."
        )
    asked = [whole_number("Each size", s) for s in (sizes if np.iterable(sizes) else [sizes])]
    reading, goal = {"data": data, "na_action": na_action}, {"metric": metric, "maximize": maximize}
    bar = Progress(True if progress is None and control.resampling.verbose_iter else progress)
    with announced() as departed, Pool(n_jobs) as pool, bar.model("rfe"):
        fitter = make_fitter(control, x, y, reading, goal, args, stream, n_jobs)
        plan, tried = _plan(control, fitter.job, asked, stream)
        eliminate = partial(_eliminate, control, tried[::-1])
        resampled = resample_selection(fitter, plan, eliminate, stream, pool, bar)
        rankings = _rankings(plan, resampled.found)
        size = _best_size(control, fitter.job, plan, resampled.scores, tried)
        columns = _best_columns(control, fitter.job, plan, rankings, size)
        fields = final_fields(fitter, plan, resampled, tried.index(size), columns, stream)
        bar.advance()
    return Rfe(**fields, departures=departure_names(departed), rankings=rankings)


def _plan(
    control: RfeControl, job: Job, asked: Sequence[int], stream: RandomStream
) -> tuple[Plan, list[int]]:
    """The plan, and its sizes in ascending order."""
    n_columns = len(job.design.columns)
    tried = sorted({n_columns, *(size for size in asked if size < n_columns)})
    plan = draw_plan(job, [{"Variables": size} for size in tried], stream)

    def drawn() -> IntArray:
        seeds = [stream.positions(LARGEST_SEED, len(tried)) + 1 for _ in plan.fitted]
        stream.positions(LARGEST_SEED, 1)  # caret draws one for the final fit, and never uses it.
        return np.array(seeds)

    return with_seeds(plan, job, drawn if control.draws_seeds else None), tried


def _eliminate(
    control: RfeControl,
    sizes: Sequence[int],
    fitter: Fitter,
    fold: Fold,
    seeds: Sequence[int],
    stream: RandomStream,
) -> tuple[list[Prediction], Survivors]:
    """One resample's fits, from the largest size down. Only its training rows rank the columns."""
    design, as_r = fitter.job.design, fitter.job.procedure.as_r
    rows, held_out = design.take(fold.train), design.x[fold.held_out]
    columns, scores = np.arange(sizes[0]), np.empty(0)
    predictions: list[Prediction] = []
    survivors: Survivors = []
    for step, size in enumerate(sizes):
        if seeds:
            stream.reseed(seeds[step])
        columns, scores = columns[:size], scores[:size]
        subset = only_columns(rows, columns)
        learned = fitter.fit(subset, stream, first=not step, last=False)
        predictions.append(fitter.predict(learned, held_out.take(columns, axis=1), stream))
        if control.rerank or not step:
            order, scores = rank_columns(control.functions, learned, subset, as_r)
            columns = columns[order]
        survivors.append((columns, scores))
    return predictions[::-1], survivors


def _rankings(plan: Plan, found: Sequence[Survivors]) -> Rankings:
    first = -1 if plan.correction else 0
    fits = [(number, *fit) for number, each in enumerate(found, first) for fit in each]
    numbers, columns, scores = zip(*fits, strict=True)
    sizes = [len(each) for each in columns]
    return Rankings(
        np.repeat(numbers, sizes),
        np.repeat(sizes, sizes),
        np.concatenate(columns),
        np.concatenate(scores),
    )


def _best_size(control: RfeControl, job: Job, plan: Plan, scores: Scores, tried: list[int]) -> int:
    results = results_table(plan.grid, scores, plan.folds.pooled)
    size: Any = control.functions.select_size(results, job.goal.metric, job.goal.maximize)
    if np.ndim(size) or size not in tried:
        raise ArgumentError(f"select_size must return one of {listing(tried)}, not {size!r:.80}.")
    return int(size)


def _best_columns(
    control: RfeControl, job: Job, plan: Plan, rankings: Rankings, size: int
) -> IntArray:
    """As in caret, a column's scores at every size count, not only those at the selected size."""
    columns, own = job.design.columns, control.functions.select_var
    if own is None:
        return best_first(rankings.means(len(columns)), columns)[:size]
    names, resamples = [c.name for c in columns], [fold.name for fold in plan.folds.folds]
    chosen = positions_of(
        own(ranking_table(rankings, names, resamples), size), columns, "select_var"
    )
    if len(chosen) != size:
        raise DataError(f"select_var must name {size} columns, not {len(chosen)}.")
    return chosen
