"""A job is one model joined to its data. It is refused here if it can never work."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyensemble.core.arrays import IntArray
from pyensemble.core.departure_table import Circumstances
from pyensemble.core.departures import Departed, depart, recorded
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.contrasts import refuse_huge_expansion
from pyensemble.data.dataset import (
    NA_ADVICE,
    Dataset,
    RawTable,
    missing_counts,
    read_dataset,
    read_table,
)
from pyensemble.data.design import TASK_WORDS, Design
from pyensemble.data.features import Features, Selection, fit_features, select_columns
from pyensemble.data.outcome import per_row, read_weights
from pyensemble.data.preprocessing import StepList
from pyensemble.data.recipes.recipe import Recipe
from pyensemble.methods.record import Method
from pyensemble.methods.registry import BUILT_IN, get_method
from pyensemble.methods.spec import ModelSpec
from pyensemble.model.stages import Stage, fit_stages
from pyensemble.resampling.bounds import limits
from pyensemble.resampling.control import TrainControl, default_control, default_metric
from pyensemble.resampling.folds import (
    largest_position,
    moved_onto,
)
from pyensemble.resampling.partitions import group_codes
from pyensemble.resampling.samplings import Sampler, check_sampling
from pyensemble.rng import RandomStream
from pyensemble.tuning.as_r import arguments_as_r, concerning, r_ignores_weights, record_certain
from pyensemble.tuning.goal import Goal, choose_goal
from pyensemble.tuning.options import (
    carried_columns,
    check_control,
    check_specs,
    learner_arguments,
    read_as_r,
    train_options,
)
from pyensemble.tuning.preparation import read_preparation, ruling_recipe


@dataclass(frozen=True, eq=False)
class Procedure:
    """All that a worker needs, besides rows and a seed, to fit one of a model's candidates.

    `concerns` names the departures from R that can be at work in these fits.
    """

    method: Method
    arguments: Mapping[str, Any]
    steps: StepList | None
    sampling: str | Sampler | None
    class_probs: bool
    sample_kind: str
    as_r: bool = False
    concerns: tuple[str, ...] = ()
    out_of_bag: bool = False
    stages: tuple[Stage, ...] = ()

    @property
    def step_names(self) -> tuple[str, ...]:
        """All the preprocessing, in the order in which it runs."""
        return self.steps.steps if self.steps else tuple(n for s in self.stages for n in s.names)

    @property
    def ignores_weights(self) -> bool:
        return self.as_r and r_ignores_weights(self.concerns)


@dataclass(frozen=True, eq=False)
class Job:
    """One model, ready to be tuned. `options` are the arguments of `train` that it was given.

    `departed` holds the departures from R that were found while the job was made.
    """

    name: str
    options: Mapping[str, Any]
    dataset: Dataset
    features: Features
    design: Design
    control: TrainControl
    goal: Goal
    procedure: Procedure
    departed: tuple[Departed, ...] = ()

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The limits on the fitted model's predictions. As in R, classes ignore them."""
        given, design = self.control.prediction_bounds, self.design
        return None if given is None or design.classes else limits(given, design.y)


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
    as_r: bool = False,
) -> list[Job]:
    """A job for each spec, reading the data once.

    Parameters
    ----------
    control : None asks for caretEnsemble's default, whose folds are drawn from `stream`.
    shared : further arguments of `train`, for every model.
    for_stacking : whether caretEnsemble's rules apply: held-out probabilities are kept whatever
        the control says, and two classes are tuned by ROC where the summary has it.
    as_r : the setting, as the public function read it.
    """
    if as_r:
        specs, shared = read_as_r(specs, shared or {}), {}
    specs, control = check_specs(specs, shared or {}), check_control(control)
    table = read_table(x, y, data)
    specs = {name: _with_ruling_recipe(spec, table) for name, spec in specs.items()}
    selections = [_selection(spec, table) for spec in specs.values()]
    used = [name for chosen in selections for name in (*chosen.predictors, *chosen.carried)]
    weights = None if weights is False else weights
    groups = control.groups if control else None
    subtracted = _subtracted_with_gaps(table, used) if na_action in ("omit", "exclude") else []
    used += subtracted if as_r else []
    dataset, kept = read_dataset(table, used, weights, groups, na_action)
    if control is None:
        control = default_control(dataset.observed(), rng=stream)
    else:
        control = _after_omission(control, kept, len(table.frame))
    if as_r:
        control = _unshared(control, sum(not s.arguments.get("tr_control") for s in specs.values()))
    classes = dataset.outcome.classes or ()
    usual = default_metric(bool(classes), for_stacking and len(classes) == 2)
    jobs = []
    for (name, spec), selection in zip(specs.items(), selections, strict=True):
        with recorded() as found:
            own = spec.arguments.get("tr_control")
            ruling = _after_omission(own, kept, len(table.frame)) if own else control
            if subtracted and table.frame[subtracted].iloc[kept].isna().any(axis=None):
                depart("subtracted_gaps")
            if for_stacking:
                saved = "all" if ruling.save_predictions == "all" else "final"
                ruling = replace(ruling, class_probs=bool(classes), save_predictions=saved)
            rows = _own_rows(spec, dataset, table, kept)
            job = _make_job(name, spec, selection, rows, ruling, usual, stream.sample_kind, as_r)
        jobs.append(replace(job, departed=tuple(found)))
    return jobs


def _subtracted_with_gaps(table: RawTable, used: Sequence[Hashable]) -> list[Hashable]:
    """The incomplete columns that a formula names only to leave them out, as in `y ~ . - a`."""
    mentioned = table.formula.mentioned if table.formula else []
    unused = set(mentioned) - set(used)
    return [n for n in mentioned if n in unused and table.frame[[n]].isna().any(axis=None)]


def _unshared(control: TrainControl, n_models: int) -> TrainControl:
    """The control under which each model draws its own resamples, unless sharing was chosen."""
    is_drawn = control.index is None and control.resampling.is_random
    if n_models < 2 or not (is_drawn and control.share_folds) or control.chose_shared_folds:
        return control
    warn(
        "The control has no index, so as in R each model draws its own resamples. Their scores "
        "are then unpaired, and model_cor means little. Pass share_folds=True to share them."
    )
    return replace(control, share_folds=False)


def _with_ruling_recipe(spec: ModelSpec, table: RawTable) -> ModelSpec:
    recipe = ruling_recipe(spec, table)
    return ModelSpec(spec.method, {**spec.arguments, "recipe": recipe}) if recipe else spec


def _selection(spec: ModelSpec, table: RawTable) -> Selection:
    given = spec.arguments
    recipe: Recipe | None = given.get("recipe")
    columns = recipe.read_names("predictor") if recipe else given.get("columns")
    return select_columns(table, columns, given.get("formula"), carried_columns(spec))


def _own_rows(spec: ModelSpec, dataset: Dataset, table: RawTable, kept: IntArray) -> Dataset:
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
    as_r: bool,
) -> Job:
    assert dataset.x is not None
    features, x = fit_features(selection, dataset.schema, dataset.x)
    design = Design(x, features.columns, *dataset.outcome, dataset.weights)
    goal = choose_goal(spec, control, design, usual_metric, as_r)
    asked, stages = read_preparation(spec, spec.arguments.get("recipe"), control, as_r)
    if control.sampling:
        check_sampling(control.sampling, design)
    # Sampling turns a formula's matrix back into a data frame, to which caret applies every step.
    if asked and features.terms and not control.sampling:
        asked = asked.after_formula()
    circumstances = Circumstances(
        design.n_classes,
        goal.class_probs,
        design.weights is not None and spec.method.takes_weights,
        control.sampling,
        asked.steps if asked else (),
        spec.arguments.get("tune_grid", ()),
        spec.arguments,
    )
    concerns, arguments = concerning(spec.method, circumstances), learner_arguments(spec)
    record_certain(concerns, arguments, as_r)
    procedure = Procedure(
        spec.method,
        arguments_as_r(concerns, arguments) if as_r else arguments,
        asked,
        control.sampling,
        goal.class_probs,
        sample_kind,
        as_r,
        concerns,
        control.resampling.out_of_bag,
        stages,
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
    if job.procedure.out_of_bag and method.out_of_bag is None:
        able = [other for other in BUILT_IN if get_method(other).out_of_bag]
        raise ArgumentError(
            f'Model {name!r} has no out-of-bag scores; "oob" is for {listing(able)}. Use "cv".'
        )
    if design.weights is not None and job.procedure.ignores_weights:
        warn(f"Model {name!r} is fitted without the case weights, which R ignores for it.")
    elif design.weights is not None and not method.takes_weights:
        raise ArgumentError(
            f"Model {name!r} cannot use case weights. To fit it without them, pass weights=False "
            "in its caret_model_spec (or to caret_stack), or choose a method that takes weights; "
            "pe.available_methods() shows which do."
        )
    _ = job.bounds  # Refuses limits that cross.
    if job.procedure.stages:
        design = _staged(job)
    else:
        _refuse_missing(job)
    if not method.takes_factors:
        refuse_huge_expansion(len(design.x), tuple(c for c in design.columns if not c.carried))
    _warn_of_imputed_factors(job)
    if method.check:
        method.check(design, job.procedure.arguments)
    if method.combines_members:
        _warn_if_predictors_are_raw(job)


def _staged(job: Job) -> Design:
    """All rows after the recipe and transformers, whose faults thus show before any fit."""
    _, design = fit_stages(job.procedure.stages, job.design, RandomStream(0))
    is_predictor = np.array([not column.carried for column in design.columns])
    found = missing_counts(design.x, design.columns, is_predictor)
    if found and not job.procedure.method.takes_missing:
        raise DataError(
            f"Model {job.name!r} cannot take missing values, and its preprocessing leaves some in "
            f"{found}. Impute them, in a recipe with step_impute_median, step_impute_mode or "
            'step_unknown; or drop their rows with na_action="omit".'
        )
    return design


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
