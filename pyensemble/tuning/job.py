"""A request joined to its data, and refused there if it can never work."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.dataset import NA_ADVICE, Dataset, missing_counts
from pyensemble.data.design import TASK_WORDS, Design
from pyensemble.data.features import Features, Selection, fit_features
from pyensemble.data.preprocessing import StepList, read_steps
from pyensemble.methods.record import Method
from pyensemble.methods.registry import BUILT_IN, get_method
from pyensemble.resampling.control import TrainControl
from pyensemble.tuning.goal import Goal, choose_goal
from pyensemble.tuning.request import Request


@dataclass(frozen=True, eq=False)
class Procedure:
    """All that a worker needs, besides rows and a seed, to fit one of a model's candidates."""

    method: Method
    arguments: Mapping[str, Any]
    recipe: StepList | None
    sampling: str | None
    class_probs: bool
    sample_kind: str


@dataclass(frozen=True, eq=False)
class Job:
    """One model, ready to be tuned."""

    request: Request
    dataset: Dataset
    features: Features
    design: Design
    control: TrainControl
    goal: Goal
    procedure: Procedure


def make_job(
    request: Request,
    selection: Selection,
    dataset: Dataset,
    control: TrainControl,
    usual_metric: str,
    sample_kind: str,
) -> Job:
    assert dataset.x is not None
    features, x = fit_features(selection, dataset.schema, dataset.x)
    design = Design(x, features.columns, *dataset.outcome, dataset.weights)
    goal = choose_goal(request, control, design, usual_metric)
    steps = request.pre_process
    has_steps = steps is not None and (not isinstance(steps, Sized) or len(steps) > 0)
    asked = read_steps(steps, control.pre_proc_options) if has_steps else None
    if control.sampling and design.classes is None:
        raise ArgumentError(f"sampling={control.sampling!r} balances classes, but y is numeric.")
    procedure = Procedure(
        request.method,
        request.arguments,
        asked.after_formula() if asked and features.terms else asked,
        control.sampling,
        goal.class_probs,
        sample_kind,
    )
    control = replace(control, class_probs=goal.class_probs)
    return Job(request, dataset, features, design, control, goal, procedure)


def check_job(job: Job) -> None:
    """Refuse a method that cannot take this outcome, these predictors or these weights."""
    name, method, design = job.request.name, job.procedure.method, job.design
    if design.task not in method.tasks:
        raise DataError(_wrong_task(name, method, design))
    if job.goal.class_probs and not method.has_probabilities:
        raise ArgumentError(
            f"Model {name!r} cannot predict class probabilities, which stacking and the chosen "
            "scores need. Wrap it: sklearn.calibration.CalibratedClassifierCV(estimator)."
        )
    if design.weights is not None and not method.takes_weights:
        raise ArgumentError(
            f"Model {name!r} cannot use case weights. To fit it without them, pass weights=False "
            "in its caret_model_spec (or to caret_stack), or choose a method that takes weights; "
            "pe.available_methods() shows which do."
        )
    _refuse_missing(job)
    if method.check:
        method.check(design, job.procedure.arguments)


def _wrong_task(name: str, method: Method, design: Design) -> str:
    able = [other for other in BUILT_IN if design.task in get_method(other).tasks]
    hint = ' If y holds classes, convert it with .astype("category").' * (design.classes is None)
    return (
        f"Model {name!r} cannot fit {TASK_WORDS[design.task]} ({design.task}); it is for "
        f"{' or '.join(TASK_WORDS[task] for task in method.tasks)}.{hint} Methods that can: "
        f"{listing(able, 40)}."
    )


def _refuse_missing(job: Job) -> None:
    procedure, features, data = job.procedure, job.features, job.dataset
    if procedure.method.takes_missing or data.x is None or not np.isnan(job.design.x).any():
        return
    imputed = procedure.recipe is not None and procedure.recipe.fills_missing
    predictors = set(features.schema.names[: features.n_predictors])
    stays_missing = [
        column.name in predictors and not (imputed and (features.terms or column.levels is None))
        for column in data.schema.columns
    ]
    found = missing_counts(data.x, data.schema.columns, np.array(stays_missing))
    if found:
        advice = 'Imputing leaves factors alone: fill these in yourself, or use na_action="omit".'
        is_estimator = (procedure.method.made_from or ("",))[0] == "estimator"
        tag = " An estimator that handles them says so with scikit-learn's allow_nan input tag."
        raise DataError(
            f"Model {job.request.name!r} cannot take missing values, and there are some in "
            f"{found}. {advice if imputed else NA_ADVICE}{tag if is_estimator else ''}"
        )
