"""A job is one model joined to its data. It is refused here if it can never work."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.contrasts import refuse_huge_expansion
from pyensemble.data.dataset import (
    NA_ADVICE,
    Dataset,
    Table,
    missing_counts,
    read_dataset,
    read_table,
)
from pyensemble.data.design import TASK_WORDS, Design
from pyensemble.data.features import Features, Selection, fit_features, select
from pyensemble.data.outcome import per_row, read_weights
from pyensemble.data.preprocessing import StepList, read_steps
from pyensemble.methods.record import Method
from pyensemble.methods.registry import BUILT_IN, get_method
from pyensemble.methods.spec import ModelSpec
from pyensemble.resampling.control import TrainControl, default_control, default_metric
from pyensemble.resampling.folds import largest_position, moved_onto
from pyensemble.resampling.partitions import group_codes
from pyensemble.rng import RandomStream
from pyensemble.tuning.goal import Goal, choose_goal
from pyensemble.tuning.options import (
    carried_columns,
    check_control,
    check_specs,
    learner_arguments,
    train_options,
)


@dataclass(frozen=True, eq=False)
class Procedure:
    """All that a worker needs, besides rows and a seed, to fit one of a model's candidates."""

    method: Method
    arguments: Mapping[str, Any]
    steps: StepList | None
    sampling: str | None
    class_probs: bool
    sample_kind: str


@dataclass(frozen=True, eq=False)
class Job:
    """One model, ready to be tuned. `options` are the arguments of `train` that it was given."""

    name: str
    options: Mapping[str, Any]
    dataset: Dataset
    features: Features
    design: Design
    control: TrainControl
    goal: Goal
    procedure: Procedure


def make_jobs(
    specs: Mapping[str, ModelSpec],
    x: Any,
    y: Any,
    stream: RandomStream,
    *,
    data: Any = None,
    weights: Any = None,
    na_action: str = "pass",
    control: TrainControl | None = None,
    shared: Mapping[str, Any] | None = None,
    for_stacking: bool = False,
) -> list[Job]:
    """A job for each spec, reading the data once.

    Parameters
    ----------
    control : None asks for caretEnsemble's default, whose folds are drawn from `stream`.
    shared : further arguments of `train`, for every model.
    for_stacking : whether caretEnsemble's rules apply: held-out probabilities are kept whatever
        the control says, and two classes are tuned by ROC where the summary has it.
    """
    specs, control = check_specs(specs, shared or {}), check_control(control)
    table = read_table(x, y, data)
    selections = [_selection(spec, table) for spec in specs.values()]
    used = [name for chosen in selections for name in (*chosen.predictors, *chosen.carried)]
    weights = None if weights is False else weights
    groups = control.groups if control else None
    dataset, kept = read_dataset(table, used, weights, groups, na_action)
    if control is None:
        control = default_control(dataset.observed(), rng=stream)
    else:
        control = _after_omission(control, kept, len(table.frame))
    classes = dataset.outcome.classes or ()
    usual = default_metric(bool(classes), for_stacking and len(classes) == 2)
    jobs = []
    for (name, spec), selection in zip(specs.items(), selections, strict=True):
        own = spec.arguments.get("tr_control")
        ruling = _after_omission(own, kept, len(table.frame)) if own else control
        if for_stacking:
            saved = "all" if ruling.save_predictions == "all" else "final"
            ruling = replace(ruling, class_probs=bool(classes), save_predictions=saved)
        rows = _own_rows(spec, dataset, table, kept)
        jobs.append(_make_job(name, spec, selection, rows, ruling, usual, stream.sample_kind))
    return jobs


def _selection(spec: ModelSpec, table: Table) -> Selection:
    given = spec.arguments
    return select(table, given.get("columns"), given.get("formula"), carried_columns(spec))


def _own_rows(spec: ModelSpec, dataset: Dataset, table: Table, kept: IntArray) -> Dataset:
    """The data set, with the weights and groups that a model has to itself."""

    def column(values: Any, what: str) -> Any:
        return per_row(values, table.frame.index, what, table.has_index).iloc[kept]

    weights, control = spec.arguments.get("weights"), spec.arguments.get("tr_control")
    if weights is False:
        dataset = replace(dataset, weights=None)
    elif weights is not None:
        dataset = replace(dataset, weights=read_weights(column(weights, "weights")))
    if control and control.groups is not None:
        dataset = replace(dataset, groups=group_codes(column(control.groups, "groups")))
    return dataset


def _after_omission(control: TrainControl, kept: IntArray, n_given: int) -> TrainControl:
    if len(kept) == n_given or control.index is None:
        return control
    if largest_position(control) >= len(kept):
        return moved_onto(control, kept, n_given)
    warn(
        f"index stays within the {len(kept)} complete rows, so as in R its positions are taken to "
        "count those rows only. Drop the incomplete rows yourself to leave no doubt."
    )
    return control


def _make_job(
    name: str,
    spec: ModelSpec,
    selection: Selection,
    dataset: Dataset,
    control: TrainControl,
    usual_metric: str,
    sample_kind: str,
) -> Job:
    assert dataset.x is not None
    features, x = fit_features(selection, dataset.schema, dataset.x)
    design = Design(x, features.columns, *dataset.outcome, dataset.weights)
    goal = choose_goal(spec, control, design, usual_metric)
    steps: Any = spec.arguments.get("pre_process")
    has_steps = steps is not None and (not isinstance(steps, Sized) or len(steps) > 0)
    asked = read_steps(steps, control.pre_proc_options) if has_steps else None
    if control.sampling and design.classes is None:
        raise ArgumentError(f"sampling={control.sampling!r} balances classes, but y is numeric.")
    # Sampling turns a formula's matrix back into a data frame, to which caret applies every step.
    if asked and features.terms and not control.sampling:
        asked = asked.after_formula()
    procedure = Procedure(
        spec.method,
        learner_arguments(spec),
        asked,
        control.sampling,
        goal.class_probs,
        sample_kind,
    )
    control = replace(control, class_probs=goal.class_probs)
    return Job(name, train_options(spec), dataset, features, design, control, goal, procedure)


def check_job(job: Job) -> None:
    """Refuse a method that cannot take this outcome, these predictors or these weights."""
    name, method, design = job.name, job.procedure.method, job.design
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
    if not method.takes_factors:
        refuse_huge_expansion(len(design.x), tuple(c for c in design.columns if not c.carried))
    _warn_of_imputed_factors(job)
    if method.check:
        method.check(design, job.procedure.arguments)
    if method.combines_members:
        _warn_if_predictors_are_raw(job)


def _warn_of_imputed_factors(job: Job) -> None:
    steps, features, data = job.procedure.steps, job.features, job.dataset
    if steps and steps.fills_missing and features.terms and data.x is not None:
        positions = {name: j for j, name in enumerate(data.schema.names)}
        features.warn_of_imputed_factors(data.x[:, [positions[n] for n in features.schema.names]])


def _warn_if_predictors_are_raw(job: Job) -> None:
    """caret_stack always names the members, and caret's own nnls is meant for predictors."""
    arguments = job.procedure.arguments
    if "members" in arguments or not arguments.get("normalize", True):
        return
    has_raw_form = "normalize" in job.procedure.method.arguments
    raw_form = " For caret's nnls, pass normalize=False." if has_raw_form else ""
    warn(
        f"Model {job.name!r} is a combiner for caret_stack: it takes each predictor for a member's "
        'prediction, and weighs those. For a model that predicts the mean of y, use "null".'
        f"{raw_form} If the columns are predictions, say whose with members=[...]."
    )


def _wrong_task(name: str, method: Method, design: Design) -> str:
    able = [other for other in BUILT_IN if design.task in get_method(other).tasks]
    hint = "" if design.classes else ' If y holds classes, convert it with .astype("category").'
    return (
        f"Model {name!r} cannot fit {TASK_WORDS[design.task]} ({design.task}); it is for "
        f"{' or '.join(TASK_WORDS[task] for task in method.tasks)}.{hint} Methods that can: "
        f"{listing(able, 40)}."
    )


def _refuse_missing(job: Job) -> None:
    procedure, features, data = job.procedure, job.features, job.dataset
    if procedure.method.takes_missing or data.x is None or not np.isnan(job.design.x).any():
        return
    imputed = procedure.steps is not None and procedure.steps.fills_missing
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
            f"Model {job.name!r} cannot take missing values, and there are some in "
            f"{found}. {advice if imputed else NA_ADVICE}{tag if is_estimator else ''}"
        )
