"""What `rfe` and `sbf` share: read the data, draw as caret does, resample, score, and refit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from pyensemble.core.arrays import IntArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.config import get_config
from pyensemble.core.departures import Departed, pass_on, recorded
from pyensemble.core.errors import (
    ArgumentError,
    FitError,
    UnknownArgumentError,
    collected_warnings,
    listing,
)
from pyensemble.data.features import Features, Selection, fit_features
from pyensemble.data.recipes.recipe import Recipe
from pyensemble.methods.record import Candidate, Prediction
from pyensemble.methods.registry import get_method
from pyensemble.methods.spec import TRAIN_OPTIONS, ModelSpec, caret_model_spec
from pyensemble.methods.user_grid import own_spelling
from pyensemble.metrics.summaries import maximizes
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.results import Scores
from pyensemble.resampling.folds import Fold, draw_folds
from pyensemble.rng import RandomStream
from pyensemble.selection.controls import SelectionControl
from pyensemble.selection.fitter import Fitter, only_columns
from pyensemble.selection.functions import Functions
from pyensemble.selection.own_models import table_method
from pyensemble.selection.results import KeptFeatures
from pyensemble.tuning.as_r import warn_or_depart
from pyensemble.tuning.direct import as_called
from pyensemble.tuning.estimates import score_candidates, with_apparent
from pyensemble.tuning.job import Job, check_job, make_jobs
from pyensemble.tuning.plan import Plan
from pyensemble.tuning.workers.pool import Pool, RunsIn
from pyensemble.tuning.workers.progress import Progress

LARGEST_SEED = 1_000_000
_TRIAL_ROWS = 10
_TIED_TO_ROWS_OR_COLUMNS = ("weights", "columns", "formula")

Found = TypeVar("Found")
Select = Callable[[Fitter, Fold, Sequence[int], RandomStream], tuple[list[Prediction], Found]]
"""One resample's work: a prediction for each candidate, and what it found out about the columns."""


class _Done(NamedTuple):
    number: int
    result: Any
    stream: RandomStream
    warnings: list[str]
    departed: list[Departed]


def make_fitter(
    control: SelectionControl[Functions],
    x: Any,
    y: Any,
    reading: Mapping[str, Any],
    goal: Mapping[str, Any] | None,
    arguments: Mapping[str, Any],
    stream: RandomStream,
    n_jobs: int | None,
) -> Fitter:
    """Read the data, and refuse what can never work. `reading` has `data` and `na_action`.

    `goal` has `metric` and `maximize`, or is None if nothing is chosen by a score.
    """
    functions = control.functions
    if isinstance(x, Recipe):
        raise ArgumentError(
            "A selection takes a formula, or x and y, but no recipe. To select after a recipe, "
            "train it with a scikit-learn selector in pre_process."
        )
    if tied := [name for name in _TIED_TO_ROWS_OR_COLUMNS if name in arguments]:
        raise UnknownArgumentError(
            f"{listing(tied)} cannot follow the rows and columns into each fit. Leave it out."
        )
    spec = caret_model_spec(_spec(functions, arguments), **goal or {"maximize": True})
    (job,) = make_jobs(
        {functions.name: spec},
        x,
        y,
        stream,
        control=control.resampling,
        as_r=get_config()["as_r"],
        **reading,
    )
    if goal is None:
        job = replace(job, goal=replace(job.goal, maximize=maximizes(job.goal.metric) is not False))
    pass_on(job.departed)
    check_job(job)
    return Fitter(functions, job, arguments, n_jobs)


def _spec(functions: Functions, arguments: Mapping[str, Any]) -> ModelSpec:
    if functions.fit or functions.method is None:
        return ModelSpec(table_method())
    method = get_method(functions.method)
    if of_train := [name for name in arguments if own_spelling(name, [*TRAIN_OPTIONS, "method"])]:
        raise UnknownArgumentError(
            f"{listing(of_train)} is for train, which {functions.name} does not call: it fits "
            f'{method.name} once. Use "caretFuncs" or "caretSBF", with method={method.name!r}.'
        )
    record = as_called(method, method.direct_calls[0])
    return ModelSpec(record, {**functions.arguments, **arguments})


def draw_plan(job: Job, grid: list[Candidate], stream: RandomStream) -> Plan:
    """The resamples. Unlike `train`, caret draws them from the main stream."""
    data, scheme = job.dataset, job.control.resampling
    x = data.frame() if scheme.reads_predictors else None
    folds = draw_folds(job.control, x, data.outcome, data.groups, stream)
    # caret now tries the summary on made-up predictions, which it draws.
    size = min(_TRIAL_ROWS, len(data))
    for _ in ("predicted", "observed"):
        stream.positions(len(data), size)
    stream.runif(size * job.design.n_classes)
    return Plan(folds, grid, [], np.empty((0, 1), np.int64), None, scheme.correction)


def with_seeds(plan: Plan, job: Job, drawn: Callable[[], IntArray] | None) -> Plan:
    """The plan with the control's seeds, or else with `drawn` ones: a row for each resample."""
    given, n_folds, count = job.control.seeds, len(plan.fitted), len(plan.grid)
    if given is None:
        return replace(plan, seeds=drawn()) if drawn else plan
    if len(given) <= len(plan.folds) or min(map(len, given[:n_folds])) < count:
        raise ArgumentError(
            f"seeds must have {n_folds + 1} entries: one for each resample, with at least {count} "
            "integers, and then one more. seeds=True draws them."
        )
    return replace(plan, seeds=np.array([row[:count] for row in given[:n_folds]]))


@dataclass(frozen=True, eq=False)
class Resampled(Generic[Found]):
    """The candidates' scores and held-out predictions, and what each fitted resample found."""

    scores: Scores
    made: Mapping[int, list[Prediction]]
    found: list[Found]


def resample_selection(
    fitter: Fitter,
    plan: Plan,
    select: Select[Found],
    stream: RandomStream,
    pool: Pool,
    progress: Progress,
) -> Resampled[Found]:
    """Select within every resample. `stream` ends where the last one leaves it, as in R."""
    runs_in = _runs_in(fitter, plan)
    if runs_in != "caller":
        fitter = replace(fitter, n_jobs=1)
    seeds = plan.seeds.tolist() or [[]] * len(plan.fitted)
    tasks = [
        [(number, fold, seeds[number], stream if runs_in == "caller" else stream.copy())]
        for number, fold in enumerate(plan.fitted)
    ]
    progress.expect(len(tasks) + 1)
    done = []
    work = partial(_run_resamples, select)
    with closing(pool.results(work, tasks, shared=(fitter,), runs_in=runs_in)) as finished:
        for one in finished:
            done.append(one)
            progress.advance()
    done.sort(key=lambda one: one.number)
    stream.seed, stream.state[:] = done[-1].stream.seed, done[-1].stream.state
    pass_on(departed for one in done for departed in one.departed)
    for message in dict.fromkeys(text for one in done for text in one.warnings):
        warn_or_depart(message, fitter.job.procedure.concerns)
    made = {row: [one.result[0][row] for one in done] for row in range(len(plan.grid))}
    return Resampled(*_scored(fitter.job, plan, made), [one.result[1] for one in done])


def _runs_in(fitter: Fitter, plan: Plan) -> RunsIn:
    """Without seeds each fit needs the stream of the one before, and a user's code may draw too."""
    functions = fitter.functions
    has_own = any(
        getattr(functions, name, None) for name in ("fit", "pred", "rank", "score", "filter")
    )
    if has_own or not plan.seeds.size or not fitter.job.control.allow_parallel:
        return "caller"
    return fitter.job.procedure.method.runs_in


def _run_resamples(select: Select[Any], fitter: Fitter, tasks: Sequence[Any]) -> Iterator[_Done]:
    for number, fold, seeds, stream in tasks:
        checkpoint()
        guarded = failing_in(fitter, f"resample {fold.name}")
        with collected_warnings() as messages, recorded() as departed, guarded:
            result = select(fitter, fold, seeds, stream)
        yield _Done(number, result, stream, messages, departed)


@contextmanager
def failing_in(fitter: Fitter, where: str) -> Iterator[None]:
    """Say where a fit failed. A slip in the arguments needs no place, and is left alone."""
    try:
        yield
    except (ArgumentError, UnknownArgumentError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise FitError(f"{fitter.functions.name} failed in {where}: {cause}") from error


def _scored(
    job: Job, plan: Plan, made: Mapping[int, list[Prediction]]
) -> tuple[Scores, Mapping[int, list[Prediction]]]:
    if any(one.probabilities is None for each in made.values() for one in each):
        made = {row: [Prediction(one.values) for one in each] for row, each in made.items()}
    if not plan.correction:
        return score_candidates(job, plan, made), made
    apparent = {row: each[:1] for row, each in made.items()}
    made = {row: each[1:] for row, each in made.items()}
    return with_apparent(job, plan, score_candidates(job, plan, made), apparent, {}), made


def final_fields(
    fitter: Fitter,
    plan: Plan,
    resampled: Resampled[Any],
    best: int,
    columns: IntArray,
    stream: RandomStream,
) -> dict[str, Any]:
    """Fit the selected columns to all rows, and return the fields of a `Selected`."""
    job, made = fitter.job, resampled.made
    with collected_warnings() as messages, failing_in(fitter, "the final fit"):
        learned = fitter.fit(only_columns(job.design, columns), stream, first=False, last=True)
    for message in messages:
        warn_or_depart(message, job.procedure.concerns)
    saved = made if job.control.save_predictions == "all" else [best]
    return {
        "model_info": learned.method,
        "arguments": dict(learned.arguments),
        "control": replace(job.control, class_probs=made[best][0].probabilities is not None),
        "metric": job.goal.metric,
        "maximize": job.goal.maximize,
        "dataset": job.dataset,
        "features": _kept_features(job, columns),
        "folds": plan.folds,
        "grid": plan.grid,
        "seeds": plan.seeds,
        "final_seed": None,
        "scores": resampled.scores,
        "best": best,
        "held_out": {row: HeldOutPredictions.gather(plan.folds, made[row]) for row in saved},
        "fit": learned.fit,
        "functions": fitter.functions.name,
        "candidates": tuple(column.name for column in job.design.columns),
    }


def _kept_features(job: Job, columns: IntArray) -> Features:
    """Without a formula, new rows need only the selected columns."""
    features, data = job.features, job.dataset
    if features.terms:
        whole = {field.name: getattr(features, field.name) for field in fields(features)}
        return KeptFeatures(**whole, kept=tuple(columns.tolist()))
    assert data.x is not None
    names = [features.columns[j].name for j in columns]
    return fit_features(Selection(names, None, []), data.schema, data.x)[0]
