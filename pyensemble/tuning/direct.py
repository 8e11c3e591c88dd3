"""`fit`: R's direct call, such as `lm(...)` or `randomForest(...)`, without caret around it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.abbreviations import completion
from pyensemble.core.aliases import NaAction, TableLike, VectorLike
from pyensemble.core.arguments import choice
from pyensemble.core.arrays import BoolArray, IntArray
from pyensemble.core.config import get_config
from pyensemble.core.departure_table import DEPARTURES
from pyensemble.core.departures import announced, departure_names, pass_on
from pyensemble.core.errors import (
    ArgumentError,
    DataError,
    UnknownArgumentError,
    collected_warnings,
    did_you_mean,
    listing,
    warn,
)
from pyensemble.data.dataset import RawTable, read_table
from pyensemble.data.design import Design
from pyensemble.data.features import Selection, fit_features
from pyensemble.data.formula import Formula
from pyensemble.data.outcome import per_row
from pyensemble.data.recipes.recipe import Recipe
from pyensemble.methods.record import Candidate, Context, DirectCall, Method
from pyensemble.methods.registry import get_method, method_names
from pyensemble.methods.spec import TRAIN_OPTIONS, MethodLike, ModelSpec, caret_model_spec
from pyensemble.methods.user_grid import own_spelling
from pyensemble.model.direct_fit import DirectFit
from pyensemble.model.results import Scores
from pyensemble.resampling.control import train_control
from pyensemble.resampling.folds import Folds
from pyensemble.rng import RandomStream, Seed, as_stream
from pyensemble.tuning.fitting import fit_candidate
from pyensemble.tuning.job import Job, check_job, make_jobs
from pyensemble.tuning.workers.worker import single_threaded

_RPART_METHODS = ("class", "anova")
_TWO_VALUES = "is numeric with only two values"


def fit(
    x: str | TableLike,
    y: VectorLike | TableLike | None = None,
    *,
    data: TableLike | None = None,
    method: MethodLike,
    weights: VectorLike | str | None = None,
    subset: VectorLike | None = None,
    na_action: NaAction | None = None,
    rng: Seed = None,
    **args: object,
) -> DirectFit:
    """Fit one model as R's own function does: with its defaults and draws, and no resampling.

    Parameters
    ----------
    x : str, DataFrame or array
        An R formula, read as that function reads it, so that trees get factors whole; or the
        predictors.
    y : array-like, optional
        Numbers for regression; a Categorical, text or True/False for classification.
    data : DataFrame, optional
        The formula's data.
    method : str, Method or scikit-learn estimator
        R's name for the function, such as "randomForest", or caret's, such as "rf".
    weights : array-like or str, optional
        Case weights, or the name of their column in `data`.
    subset : array-like, optional
        The rows to fit to: True or False for each, or 0-based positions.
    na_action : {"omit", "fail", "pass"}, optional
        By default, what the R function does with incomplete rows.
    rng : RandomStream or int, optional
        Used in place of the stream that `set_seed` seeds.
    **args
        The function's own arguments, such as `family`, `mtry` or `cp`.

    Examples
    --------
    >>> line = pe.fit("Petal.Width ~ Petal.Length", data=pe.datasets.load_iris(), method="lm")
    >>> line.coef().round(3).to_dict()
    {'(Intercept)': -0.363, 'Petal.Length': 0.416}
    """
    spec = caret_model_spec(_named_method(method), **args)
    function = method if isinstance(method, str) else spec.method.name
    call, stream = spec.method.direct_call(function), as_stream(rng)
    if isinstance(x, Recipe):
        raise ArgumentError("fit takes no recipe. Use train, or fit to recipe.prep().juice().")
    table, case_weights = _given_rows(read_table(x, y, data), weights, subset)
    complete = _complete_rows(table, case_weights, function, na_action, call)
    if not complete.all():
        table, case_weights = _taken(table, case_weights, np.flatnonzero(complete))
    record = as_called(spec.method, call)
    if case_weights is not None and not record.takes_weights:
        raise ArgumentError(f"{function} cannot use case weights here. Leave them out.")
    as_r = get_config()["as_r"]
    given = _completed(spec.arguments, record, call) if as_r else spec.arguments
    arguments = _own_arguments(given, record, call, function, table.formula)
    with announced() as departed:
        job = _direct_job(ModelSpec(record, arguments), function, call, table, case_weights, stream)
        candidate, job = with_candidate(job, spec.method, call)
        if as_r:
            job = _following_r(job)
        else:
            pass_on(job.departed)
        check_job(job)
        context = Context(stream, job.procedure.arguments, final=True)
        with single_threaded():
            fitted = fit_candidate(job.procedure, job.design, candidate, context)
    return DirectFit(
        model_info=spec.method,
        arguments=dict(job.procedure.arguments),
        control=job.control,
        metric=job.goal.metric,
        maximize=job.goal.maximize,
        dataset=job.dataset,
        features=job.features,
        folds=Folds((), len(job.dataset)),
        grid=[candidate],
        seeds=np.empty((0, 1), np.int64),
        final_seed=None,
        scores=Scores((), np.empty((1, 0, 0))),
        best=0,
        held_out={},
        fit=fitted,
        departures=departure_names(departed),
        function=function,
        n_dropped=int((~complete).sum()),
    )


def _named_method(method: MethodLike) -> MethodLike:
    """The method that has this name in caret, or whose function has it in R."""
    if not isinstance(method, str) or method in method_names():
        return method
    if method in _RPART_METHODS:
        raise ArgumentError(
            f'method names the function, so write method="rpart". Its own method={method!r} '
            'follows from the outcome: for classes, convert that with .astype("category").'
        )
    functions: dict[str, Method] = {}
    for record in map(get_method, method_names()):
        for call in record.direct_calls:
            functions = dict.fromkeys(call.names, record) | functions
    if method in functions:
        return functions[method]
    if nearest := did_you_mean(method, functions):
        raise ArgumentError(f"There is no function or method {method!r}.{nearest}")
    return method


def as_called(method: Method, call: DirectCall) -> Method:
    """The record as the function sees it, to which tuning parameters are arguments like any."""
    tuned = {*method.parameters, *method.optional_parameters}
    return replace(
        method,
        fit=call.fit or method.fit,
        check=call.check or method.check,
        arguments=method.arguments | call.arguments | tuned,
        parameters=(),
    )


def _completed(given: Mapping[str, Any], method: Method, call: DirectCall) -> dict[str, Any]:
    """The arguments under their full names. An unknown one stays, since R might act on it."""
    known = [*method.arguments, *call.renamed]
    return {
        own_spelling(name, known) or completion(name, known) or name: value
        for name, value in given.items()
    }


def _following_r(job: Job) -> Job:
    """The job with R's defaults where the learner's own are safer."""
    arguments = job.procedure.arguments
    for name in job.procedure.concerns:
        arguments = {**DEPARTURES[name].r_arguments, **arguments}
    return _with_arguments(job, arguments)


def _with_arguments(job: Job, arguments: Mapping[str, Any]) -> Job:
    return replace(job, procedure=replace(job.procedure, arguments=arguments))


def _own_arguments(
    given: Mapping[str, Any],
    method: Method,
    call: DirectCall,
    function: str,
    formula: Formula | None,
) -> dict[str, Any]:
    arguments = {}
    for name, value in given.items():
        if own_spelling(name, TRAIN_OPTIONS) and not own_spelling(name, method.arguments):
            raise UnknownArgumentError(
                f"{name!r} is an argument of pe.train. pe.fit calls {function} once, on the data "
                "as it is; give tuning parameters as plain arguments."
            )
        in_r = own_spelling(name, call.renamed)
        arguments[call.renamed[in_r] if in_r else name] = value
    if formula and not formula.intercept:
        if call.needs_intercept:
            raise ArgumentError(
                f"{function} always fits an intercept here. Take the - 1 or + 0 out of the formula."
            )
        if "intercept" in method.arguments:
            arguments["intercept"] = False
    return arguments


def _given_rows(table: RawTable, weights: Any, subset: Any) -> tuple[RawTable, pd.Series | None]:
    frame = table.frame
    if isinstance(weights, str):
        if weights not in frame.columns:
            raise DataError(
                f"weights names no column of the data.{did_you_mean(weights, frame.columns)}"
            )
        weights = frame[weights]
    if weights is not None:
        weights = per_row(weights, frame.index, "weights", table.has_index)
    if subset is None:
        return table, weights
    return _taken(table, weights, _subset_positions(subset, table))


def _subset_positions(subset: Any, table: RawTable) -> IntArray:
    values, n_rows = np.asarray(subset), len(table.frame)
    if values.dtype.kind == "b":
        return np.flatnonzero(per_row(subset, table.frame.index, "subset", table.has_index))
    if values.dtype.kind not in "iu" or not ((values >= 0) & (values < n_rows)).all():
        raise ArgumentError(
            f"subset must be True or False for each row, or positions from 0 to {n_rows - 1}. "
            "To leave rows out, as R's negative positions do, use a mask."
        )
    return values.ravel().astype(np.int64)


def _taken(table: RawTable, weights: Any, rows: IntArray) -> tuple[RawTable, pd.Series | None]:
    taken = table._replace(frame=table.frame.iloc[rows], y=table.y.iloc[rows])
    return taken, None if weights is None else weights.iloc[rows]


def _complete_rows(
    table: RawTable, weights: Any, function: str, na_action: str | None, call: DirectCall
) -> BoolArray:
    """The rows that stay. As in R, a column that the formula subtracts still counts."""
    action = choice("na_action", na_action or call.na_action, ("omit", "exclude", "fail", "pass"))
    frame, formula = table.frame, table.formula
    gaps = (frame[formula.mentioned] if formula else frame).isna()
    if action == "pass":
        gaps = gaps.all(axis=1).to_frame("every predictor") if call.drops_empty_rows else gaps[[]]
    others = {table.y.name or "y": table.y} | ({} if weights is None else {"weights": weights})
    names = [*gaps.columns, *others]
    missing = np.column_stack([gaps.to_numpy(bool), *(v.isna() for v in others.values())])
    complete: BoolArray = ~np.asarray(missing.any(axis=1))
    if complete.all():
        return complete
    where = listing(name for name, column in zip(names, missing.T, strict=True) if column.any())
    count = f"{(~complete).sum()} of {len(frame)} rows"
    if action == "fail":
        raise DataError(
            f"{function} refuses missing values, and {count} have some, in {where}. Fill them in, "
            'or drop those rows with na_action="omit".'
        )
    warn(f"As in R, {function} left out {count}, for their missing values in {where}.")
    return complete


def _direct_job(
    spec: ModelSpec,
    function: str,
    call: DirectCall,
    table: RawTable,
    weights: pd.Series | None,
    stream: RandomStream,
) -> Job:
    frame, formula = table.frame, table.formula
    if call.drops_unused_levels:
        frame = _without_unused_levels(frame)
    if formula:
        spec = caret_model_spec(spec, columns=formula.predictors)
    with collected_warnings() as messages:
        control = train_control("none")
        (job,) = make_jobs(
            {function: spec}, frame, table.y, stream, weights=weights, control=control
        )
    # With a family or a loss named, an outcome of 0 and 1 is no slip.
    is_meant = not {"family", "distribution"}.isdisjoint(job.procedure.arguments)
    for message in messages:
        if not (is_meant and _TWO_VALUES in message):
            warn(message)
    return _through_formula(job, formula, call) if formula else job


def _without_unused_levels(frame: pd.DataFrame) -> pd.DataFrame:
    trimmed = frame.copy(deep=False)
    for j, (_, values) in enumerate(frame.items()):
        if isinstance(values.dtype, pd.CategoricalDtype):
            trimmed.isetitem(j, values.cat.remove_unused_categories().array)
    return trimmed


def _through_formula(job: Job, formula: Formula, call: DirectCall) -> Job:
    if call.drops_intercept:
        formula = replace(formula, intercept=False)
    data, known = job.dataset, job.features.schema.names
    assert data.x is not None
    carried = [known[j] for j in job.features.carried]
    selection = Selection(formula.predictors, formula, carried)
    if call.whole_factors:
        if any(len(term) > 1 for term in formula.terms):
            raise ArgumentError(
                f"{job.name} takes no interactions in its formula. Join the predictors with +, "
                "or write a product as I(a * b)."
            )
        selection = selection._replace(formula=replace(formula, whole_factors=True))
        if all(node.kind == "name" for node in formula.variables):
            by_text = {str(name): name for name in formula.predictors}
            in_order = [by_text[formula.variables[v].text] for (v,) in formula.terms]
            selection = Selection(in_order, None, carried)
    features, x = fit_features(selection, data.schema, data.x)
    if call.drops_intercept and features.terms:
        raw = data.x[:, [data.schema.names.index(name) for name in selection.predictors]]
        coded = {"factor_columns": features.terms.factor_columns(raw).tolist()}
        job = _with_arguments(job, {**job.procedure.arguments, **coded})
    design = Design(x, features.columns, *data.outcome, data.weights)
    return replace(job, features=replace(features, formula=formula.text), design=design)


def with_candidate(job: Job, method: Method, call: DirectCall) -> tuple[Candidate, Job]:
    """The tuning parameters' values, and the job with only the other arguments."""
    given = job.procedure.arguments
    tuned = [*method.parameters, *sorted(method.optional_parameters - set(method.parameters))]
    defaults = call.defaults(job.design, given) if callable(call.defaults) else call.defaults
    chosen = {name: given[name] for name in tuned if given.get(name) is not None}
    candidate = {**defaults, **chosen}
    if absent := [name for name in method.parameters if name not in candidate]:
        raise ArgumentError(
            f"{job.name} has no default for {listing(absent)}. Pass {absent[0]}=..., or let "
            "pe.train choose it."
        )
    others = {name: value for name, value in given.items() if name not in tuned}
    return candidate, _with_arguments(job, others)
