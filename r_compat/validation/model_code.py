"""One model's arguments and control, as R spells them."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import pandas as pd

from pyensemble.core.departure_table import DEPARTURES
from pyensemble.core.errors import ArgumentError, listing
from pyensemble.data.design import Task
from pyensemble.learners.cart.settings import LIMIT_NAMES
from pyensemble.learners.families import parse_family
from pyensemble.methods.spec import ModelSpec
from pyensemble.methods.user_grid import own_spelling
from pyensemble.metrics import summaries
from pyensemble.resampling.bounds import Bounds
from pyensemble.resampling.control import TrainControl
from pyensemble.tuning.options import learner_arguments, train_options
from r_compat.caret_methods import argument_names, caret_method
from r_compat.validation.code import Code, invoke
from r_compat.validation.plan import Workflow, runs_in_r

_SUMMARIES = {
    summaries.default_summary: "defaultSummary",
    summaries.two_class_summary: "twoClassSummary",
    summaries.multi_class_summary: "multiClassSummary",
    summaries.mn_log_loss: "mnLogLoss",
    summaries.pr_summary: "prSummary",
}
_PRE_PROCESS_OPTIONS = (
    *("thresh", "pcaComp", "k", "freqCut", "uniqueCut", "cutoff", "rangeBounds"),
    *("fudge", "numUnique"),
)
_CAMEL_CASE_SETTINGS = ("initialWindow", "fixedWindow")
_QUIETENERS = {
    "gbm": {"verbose": False},
    **{name: {"trace": False} for name in ("nnet", "avNNet", "pcaNNet", "multinom")},
}
# R's functions take these through `...`, so their spelling cannot be looked up.
_UNDECLARED = ("MaxNWts", "keepX", "lambda", "class.weights", "prob.model")
_BY_CLASS = ("classwt", "cutoff", "sampsize", "prior", "class_weights")


def train_arguments(
    model: str, spec: ModelSpec, labels: Mapping[Hashable, str], workflow: Workflow
) -> dict[str, Any]:
    """What `train` needs for this checked spec, besides its data and control."""
    method, options = spec.method, train_options(spec)
    steps = options.get("pre_process", ())
    settings = {
        "metric": options.get("metric"),
        "maximize": options.get("maximize"),
        "tuneLength": options.get("tune_length"),
        "tuneGrid": _grid(spec) if "tune_grid" in options and method.parameters else None,
        "preProcess": steps if len(steps) else None,
    }
    settings = {name: value for name, value in settings.items() if value is not None}
    if method.combines_members:
        return settings
    if method.made_from and runs_in_r(method):
        fixed = {str(key): value for key, value in method.made_from[1].items() if key != "name"}
        return {"method": method.name, **settings, **fixed, **learner_arguments(spec)}
    own = _spelled_for_r(model, spec, labels, workflow)
    return {"method": method.name, **settings, **own, **_QUIETENERS.get(method.name, {})}


def _grid(spec: ModelSpec) -> Code:
    method, grid = spec.method, pd.DataFrame(spec.arguments["tune_grid"])
    known = method.parameters if method.combines_members else caret_method(method.name).parameters
    columns = {own_spelling(name, known) or str(name): grid[name].tolist() for name in grid}
    return invoke("data.frame", **columns)


def _spelled_for_r(
    model: str, spec: ModelSpec, labels: Mapping[Hashable, str], workflow: Workflow
) -> dict[str, Any]:
    name, own = spec.method.name, learner_arguments(spec)
    for row in DEPARTURES.values():  # These arguments are ours, and R needs none to behave as R.
        for argument in row.r_arguments if name in row.methods else ():
            own.pop(argument, None)
    if name in ("rpart", "rpart2", "treebag"):
        _gather_tree_limits(own, model, workflow)
    if name == "glm" and own.keys() & {"family", "link"}:
        usual = "binomial" if labels else "gaussian"
        family = parse_family(own.get("family", usual), own.pop("link", None))
        own["family"] = invoke(family.name, link=family.link)
    for key in own.keys() & _BY_CLASS:
        if hasattr(own[key], "keys"):
            by_label = dict(own[key].items())
            own[key] = invoke("c", **{r: by_label.get(label, 1) for label, r in labels.items()})
    known = [*_UNDECLARED, *sorted(argument_names(name))] if own else []
    return {
        own_spelling(key, known) or key: value for key, value in own.items() if value is not None
    }


def _gather_tree_limits(own: dict[str, Any], model: str, workflow: Workflow) -> None:
    loose = {name: own.pop(name) for name in LIMIT_NAMES if name in own}
    if workflow.as_r:
        loose = {}
    if loose:
        done = f"The script passes {listing(loose)} in rpart.control()."
        workflow.depart("learner", model, done, "loose_tree_limits")
    if limits := loose | dict(own.pop("control", None) or {}):
        own["control"] = invoke("rpart::rpart.control", **limits)


def scheme_arguments(control: TrainControl) -> dict[str, Any]:
    """The arguments of `trainControl` from which R draws the resamples."""
    settings = {
        own_spelling(name, _CAMEL_CASE_SETTINGS) or name: value
        for name, value in control.scheme_settings.items()
        if name != "gap"  # R has none, so such resamples are handed over instead.
    }
    return {"method": control.scheme, **settings}


def scoring_arguments(control: TrainControl, summary: Code) -> dict[str, Any]:
    """The arguments of `trainControl` that do not concern which rows are resampled."""
    if callable(control.selection_function):
        raise ArgumentError(
            'R cannot run a Python selection_function. Use "best", "oneSE" or "tolerance".'
        )
    options, bounds = control.pre_proc_options, control.prediction_bounds
    optional = {
        "search": control.search != "grid" and control.search,
        "sampling": control.sampling,
        "selectionFunction": control.selection_function != "best" and control.selection_function,
        "seeds": control.seeds and invoke("list", *control.seeds),
        "preProcOptions": {own_spelling(k, _PRE_PROCESS_OPTIONS): v for k, v in options.items()},
        "predictionBounds": bounds and _bounds_code(bounds),
        "classProbs": control.class_probs,
        "summaryFunction": summary != "defaultSummary" and summary,
    }
    return {name: value for name, value in optional.items() if value} | {"savePredictions": "final"}


def _bounds_code(bounds: Bounds) -> Code:
    if all(isinstance(end, bool) for end in bounds):
        return invoke("c", *bounds)
    if any(end is True for end in bounds):
        raise ArgumentError("R cannot mix True with a number in prediction_bounds. Give numbers.")
    return invoke("c", *(Code("NA") if end is False else end for end in bounds))


def summary_code(
    control: TrainControl, model: str, metric: str | None, task: Task, workflow: Workflow
) -> Code:
    """R's summary function, extended if need be by the metric that the model is tuned for."""
    name = summary_name(control.summary_function)
    computed = summaries.metric_names(control.summary_function, task, control.class_probs) or ()
    if metric is None or metric in computed or workflow.as_r:
        return Code(name)
    done = f"The script adds {metric} to the summary."
    workflow.depart("resampled scores", model, done, "computed_metric")
    extra = summary_name(summaries.summary_with(metric, task))
    return Code(f"function(...) c({name}(...), {extra}(...)[{invoke('c', metric)}])")


def summary_name(function: Callable[..., Any] | None) -> str:
    if function not in _SUMMARIES:
        raise ArgumentError(
            "R cannot run a Python summary_function. Validate with a built-in one: "
            f"{listing(summary.__name__ for summary in _SUMMARIES)}."
        )
    return _SUMMARIES[function]
