"""A workflow as Python and as R. These texts are what is run, so they reproduce what was seen."""

import re

import pandas as pd

from r_compat.validation.code import Code, invoke
from tests.random_workflows.tables import NEW_ROWS

_STACK_CONTROL = {"method": "cv", "number": 2, "save_predictions": "final"}
_INDEX = {"create_resample": "3", "create_multi_folds": "3, 1"}
_OUR_SPELLINGS = {
    *("tune_length", "pre_process", "tr_control", "tune_list", "summary_function"),
    *("class_probs", "selection_function", "save_predictions", "initial_window", "fixed_window"),
    *("prediction_bounds", "keep_x"),
}


def data_code(workflow):
    """Python that defines `rows` and `w`."""
    columns = [f"    {name!r}: {_column_code(column)}," for name, column in workflow.rows.items()]
    imports = ["import pandas as pd", "from numpy import nan", "import pyensemble as pe"]
    return "\n".join([*imports, "rows = pd.DataFrame({", *columns, "})", f"w = {workflow.weights}"])


def _column_code(column):
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return repr(column.tolist())
    codes, levels = column.cat.codes.tolist(), column.cat.categories.tolist()
    return f"pd.Categorical.from_codes({codes}, {levels}, {column.cat.ordered})"


def python_code(workflow):
    """Python that fits `models`, and `stack` if there is one."""
    # Without the switch, a list and its stack are told to do as R does.
    told = workflow.is_list and not workflow.as_r
    control = workflow.control | ({"share_folds": False} if told else {})
    control["summary_function"] = Code(f"pe.{control['summary_function']}")
    if "index" in control:
        control["index"] = Code(f"pe.{control['index']}(training['y'], {_INDEX[control['index']]})")
    data = [workflow.formula, Code("training")]
    if not workflow.formula:
        data = [Code('training.drop(columns="y")'), Code('training["y"]')]
    shared = {**workflow.shared, "tr_control": Code("control"), "n_jobs": 1}
    shared |= {"weights": Code("w")} if workflow.weights else {}
    if workflow.is_list:
        specs = {
            m.method.name: _call("pe.caret_model_spec", m.method.name, **m.arguments)
            for m in workflow.models
        }
        fitted = _call("pe.caret_list", *data, tune_list=_call("dict", **specs), **shared)
    else:
        ((method, arguments),) = workflow.models
        fit = _call("pe.train", *data, method=method.name, **arguments, **shared)
        fitted = f"{{{method.name!r}: {fit}}}"
    lines = [
        f"training, new = rows[:-{NEW_ROWS}], rows[-{NEW_ROWS}:].drop(columns='y')",
        f"pe.set_config(as_r={workflow.as_r})",
        f"pe.set_seed({workflow.seed})",
        f"control = {_call('pe.train_control', **control)}",
        f"models = {fitted}",
    ]
    if workflow.stack:
        method, arguments = workflow.stack
        function = "pe.caret_ensemble" if method.combines_members else "pe.caret_stack"
        own = {} if method.combines_members else {"method": method.name, **arguments}
        own |= {"tr_control": _call("pe.train_control", **_stack_control(workflow))}
        own |= {"metric": _stack_metric(workflow), "n_jobs": 1}
        own |= {"weights": False} if told else {}
        lines.append(f"stack = {_call(function, Code('models'), **own)}")
    return "\n".join(lines)


def _call(function, *args, **kwargs):
    def text(value):
        return value if isinstance(value, Code) else repr(value)

    named = [f"{name.replace('.', '_')}={text(value)}" for name, value in kwargs.items()]
    return Code(f"{function}({', '.join([*map(text, args), *named])})")


def _stack_control(workflow):
    return _STACK_CONTROL | {"class_probs": workflow.task != "regression"}


def _stack_metric(workflow):
    return "RMSE" if workflow.task == "regression" else "Accuracy"


def r_code(workflow):
    """R that does the same, given `rows` and `w`."""
    control = dict(workflow.control)
    control["summary_function"] = Code(_camel(control["summary_function"]))
    if "index" in control:
        control["index"] = Code(
            f"{_camel(control['index'])}(training$y, {_INDEX[control['index']]})"
        )
    data = [Code(workflow.formula), Code("training")]
    if not workflow.formula:
        data = [Code("training[-ncol(training)]"), Code("training$y")]
    shared = {**workflow.shared, "tr_control": Code("control")}
    if action := shared.pop("na_action", None):
        # caretList evaluates its arguments before it passes them on.
        shared["na.action"] = Code(f"quote(na.{action})" if workflow.is_list else f"na.{action}")
    shared |= {"weights": Code("w")} if workflow.weights else {}
    if workflow.is_list:
        specs = {
            m.method.name: _r_call("caretModelSpec", method=m.method.name, **m.arguments)
            for m in workflow.models
        }
        fitted = _r_call("caretList", *data, tune_list=specs, trim=False, **shared)
    else:
        ((method, arguments),) = workflow.models
        fit = _r_call("train", *data, method=method.name, **arguments, **shared)
        fitted = invoke("list", **{method.name: fit})
    lines = [
        "library(caret)",
        "library(caretEnsemble)",
        # earth looks for its own contrasts on the search path.
        *(["library(earth)"] if "earth" in str(workflow).lower() else []),
        f"training <- head(rows, -{NEW_ROWS})",
        f"new <- tail(rows, {NEW_ROWS})[-ncol(rows)]",
        f"set.seed({workflow.seed})",
        f"control <- {_r_call('trainControl', **control)}",
        f"models <- {fitted}",
    ]
    if workflow.stack:
        method, arguments = workflow.stack
        function = "caretEnsemble" if method.combines_members else "caretStack"
        own = {} if method.combines_members else {"method": method.name, **arguments}
        own |= {"tr_control": _r_call("trainControl", **_stack_control(workflow))}
        own |= {"metric": _stack_metric(workflow)}
        lines.append(f"stack <- {_r_call(function, Code('models'), **own)}")
    return "\n".join(lines)


def _r_call(function, *args, **kwargs):
    if "control" in kwargs:
        kwargs["control"] = invoke("rpart::rpart.control", **kwargs["control"])
    named = {_camel(name) if name in _OUR_SPELLINGS else name: v for name, v in kwargs.items()}
    return invoke(function, *args, **named)


def _camel(name):
    return re.sub(r"_(.)", lambda found: found[1].upper(), name)


def reproduction(workflow):
    """One Python script that runs both sides and prints their results."""
    shown, r_shown = "models", "models"
    if workflow.stack:
        shown, r_shown = (
            "{**models, 'stack': stack.ens_model}",
            "c(unclass(models), list(stack$ens_model))",
        )
    return f'''{data_code(workflow)}
{python_code(workflow)}
print(*(model.results for model in {shown}.values()), pe.runif(1), sep="\\n")

import r_compat
from rpy2 import robjects
robjects.globalenv["rows"], robjects.globalenv["w"] = r_compat.to_r(rows), r_compat.to_r(w)
robjects.r("""
{r_code(workflow)}
for (model in {r_shown}) print(model$results)
print(runif(1))
""")'''
