"""Scores of predictions: caret's, pROC's, ROCR's and others'."""

from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.arguments import argument, passed_on, renamed
from r_compat.scripts.porting.tables.conversions import as_text, flattened
from r_compat.scripts.porting.tables.members import area_interval, events, oriented
from r_compat.scripts.porting.tables.selecting import with_columns
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import Value, joined, literal

SCORES = Topic("Scores, and pROC")
_SUMMARIES = "twoClassSummary multiClassSummary defaultSummary prSummary mnLogLoss"
_LOSSES = {
    "logloss": "-np.mean(np.log(np.clip(np.where({y} == 1, {p}, 1 - {p}), 1e-15, 1 - 1e-15)))",
    "mape": "np.mean(np.abs(({y} - {p}) / {y}))",
    "r2_score": "pe.r2({p}, {y}, formula='traditional')",
    "rmsle": "pe.rmse(np.log1p({p}), np.log1p({y}))",
}
# ROCR's measures by pROC's names.
_MEASURES = {
    **dict.fromkeys(("tpr", "sens", "rec"), "sensitivity"),
    **dict.fromkeys(("tnr", "spec"), "specificity"),
    **dict.fromkeys(("prec", "ppv"), "ppv"),
    **{"fpr": "fpr", "fnr": "fnr", "acc": "accuracy", "npv": "npv"},
}
_ROC_PLOT = (
    *("data", "auc", "ci", "legacy.axes", "main", "lwd", "lty", "add", "xlab", "ylab", "grid"),
    *("print.thres", "print.auc.y", "auc.polygon"),
    *("percent", "smooth", "algorithm", "na.rm", "max.auc.polygon", "auc.polygon.col"),
)


renamed(
    SCORES, "confusionMatrix", "data reference positive prevalence mode norm dnn", 2, kind="object"
)
renamed(SCORES, "confusionMatrix.train", "data norm", ours="confusion_matrix", kind="object")
renamed(SCORES, "postResample", "pred obs", 2, kind="series")


@SCORES.rule("RMSE MAE R2", "pred obs formula na.rm y_pred y_true")
def _regression_score(call: Call) -> Value:
    """caret's, or MLmetrics' under its own names for the arguments."""
    leading = ["y_pred", "y_true"] if "y_pred" in call else ["pred", "obs"]
    return Value(f"pe.{call.name.lower()}({joined(passed_on(call, leading))})", "scalar")


renamed(SCORES, "sensitivity posPredValue", "data reference positive", 2, kind="scalar")
renamed(SCORES, "specificity negPredValue", "data reference negative", 2, kind="scalar")
renamed(SCORES, "precision recall F_meas", "data reference relevant", 2, kind="scalar")
renamed(
    SCORES,
    _SUMMARIES,
    "data lev model",
    kind="series",
)


@SCORES.rule("colAUC", "X y plotROC")
def _column_areas(call: Call) -> Value:
    """Two classes have a Series here, and a matrix of one row in R."""
    code = f"pe.col_auc({joined(passed_on(call, ['X', 'y']))})"
    is_row = list(call.type.dim[:1]) == [1] and call.type.length > 1
    return call.result(f"{code}.to_frame().T" if is_row else code)


@SCORES.rule("ci.auc ci", "response predictor levels direction quiet")
def _area_interval(call: Call) -> Value:
    if "predictor" in call:
        return area_interval(call.scope.stored(_roc(call), "curve"))
    if not call.seen("response").is_a("roc"):
        raise call.refuse("anything but a curve")
    return area_interval(call.scope.stored(call["response"], "curve"))


@SCORES.rule("roc.test", "roc1 roc2 method")
def _paired_curves(call: Call) -> Value:
    if call.option("method", "delong") != "delong" or "conf.int" not in call.type.names:
        raise call.refuse("anything but DeLong's paired test")
    a, b = (call.scope.stored(call[name], "curve") for name in ("roc1", "roc2"))
    return Value(f"pe.delong_test({oriented(a)}, {oriented(b)}, {events(a)}, 1)", "object")


@SCORES.rule("cvAUC ci.cvAUC", "predictions labels folds confidence")
def _area_over_folds(call: Call) -> Value:
    scores, labels = flattened(call["predictions"]), call["labels"]
    if scores.type.mode == "list":
        raise call.refuse("a list of predictions")
    arguments: list[object] = [scores, labels.beside(scores)]
    if "folds" in call:
        is_listed = call.seen("folds").mode == "list"
        arguments.append(
            argument(call, "index", call.nodes["folds"]) if is_listed else call["folds"]
        )
    arguments += [f"confidence={call['confidence']}"] if "confidence" in call else []
    return Value(f"pe.cv_auc({joined(arguments)})", "object")


renamed(SCORES, "auc", "response predictor levels direction quiet", 2, kind="scalar")
renamed(SCORES, "coords", "roc x input ret best.method best.weights transpose", 2, kind="frame")


@SCORES.rule(
    "roc",
    f"response predictor levels direction quiet plot print.auc col {' '.join(_ROC_PLOT)}",
)
def _roc(call: Call) -> Value:
    formula = call.nodes["response"]
    if call.option("smooth") or call.option("percent"):
        raise call.refuse("`smooth` or `percent`")
    if not formula.calls("~"):
        return Value(
            f"pe.roc({joined(passed_on(call, ['response', 'predictor'], _ROC_PLOT))})", "object"
        )
    table = call.get("data") or call.get("predictor")
    with call.scope.inner(with_columns(table) if table else {}):
        call.nodes["response"], call.nodes["predictor"] = formula.arguments
        return _roc(call)


@SCORES.rule("rmse mae mse", "actual predicted")
@SCORES.rule("MSE", "predicted actual y_pred y_true")
def _error(call: Call) -> Value:
    """As in Metrics, ModelMetrics and MLmetrics."""
    a, b = (flattened(call[name]) for name in call.nodes)
    code = f"pe.{'mae' if call.name == 'mae' else 'rmse'}({a}, {b.beside(a)})"
    return Value(f"{code} ** 2" if call.name.lower() == "mse" else code, "scalar")


@SCORES.rule("AUC", "y_pred y_true predictions labels")
def _area(call: Call) -> Value:
    """As in cvAUC and MLmetrics."""
    scores = flattened(call.get("predictions") or call["y_pred"])
    labels = call.get("labels") or call["y_true" if "y_true" in call else "y_pred"]
    return Value(f"pe.auc({labels}, {scores.beside(labels)}, direction='<', quiet=True)", "scalar")


@SCORES.rule("F1_Score Precision Recall Sensitivity", "y_true y_pred positive")
def _class_score(call: Call) -> Value:
    """As in MLmetrics."""
    name = "f_meas" if call.name == "F1_Score" else call.name.lower()
    truth, guess = (as_text(flattened(call[name])) for name in ("y_true", "y_pred"))
    positive = [as_text(call["positive"])] if "positive" in call else []
    return Value(f"pe.{name}({joined([guess, truth.beside(guess), *positive])})", "scalar")


@SCORES.rule("LogLoss MAPE R2_Score RMSLE", "y_pred y_true")
@SCORES.rule("logLoss mape rmsle", "y_true y_pred actual predicted")
def _loss(call: Call) -> Value:
    """As in MLmetrics, and with small letters as in Metrics and ModelMetrics."""
    guess = flattened(call.get("predicted") or call["y_pred"])
    truth = flattened(call.get("actual") or call["y_true"])
    truth = truth.but(f"{truth}.cat.codes") if truth.type.mode == "factor" else truth
    guess, truth = call.scope.stored(guess, "predicted"), call.scope.stored(truth, "actual")
    return Value(_LOSSES[call.name.lower()].format(p=guess.beside(truth), y=truth), "scalar")


SCORES.template(
    "Accuracy", "y_pred y_true", "np.mean(np.asarray({y_pred}) == np.asarray({y_true}))", "scalar"
)


@SCORES.rule("prediction", "predictions labels")
def _rocr_prediction(call: Call) -> Value:
    """ROCR takes the larger label for the event, and larger predictions as evidence for it."""
    labels, scores = flattened(call["labels"]), flattened(call["predictions"])
    labels = labels.but(f"{labels}.astype(str)") if labels.type.mode == "factor" else labels
    return Value(f"pe.roc({labels}, {scores.beside(labels)}, direction='<', quiet=True)", "object")


@SCORES.rule("performance", "prediction.obj measure x.measure")
def _rocr_performance(call: Call) -> Value:
    """The curve stands for every measure along it, and `parts` says which were asked for."""
    y, x = call.option("measure"), call.option("x.measure", "cutoff")
    curve = call["prediction.obj"]
    if y == "auc":
        return Value(f"{curve}.auc", "scalar")
    if y not in _MEASURES or x not in (*_MEASURES, "cutoff"):
        raise call.refuse("these measures")
    slots = {"y.values": y, "x.values": x, "alpha.values": "cutoff"}
    return curve.having(parts={name: literal(measure) for name, measure in slots.items()})


@SCORES.rule("@ slot", "object name")
def _slot(call: Call) -> Value:
    x, name = call["object"], call.nodes["name"].name
    if x.kind == "scalar" and name == "y.values":
        return x
    if x.type.is_a("dgCMatrix") and x.kind == "series" and name in ("i", "x", "Dimnames"):
        return _sparse_slot(x, name)
    if name not in x.parts:
        raise call.refuse("this slot")
    if (measure := x.parts[name].constant) == "cutoff":
        code = f"np.r_[np.inf, np.unique(np.r_[{x}.controls, {x}.cases])[::-1]]"
    else:
        code = f"pe.coords({x}, ret={_MEASURES[measure]!r}).to_numpy()[::-1, 0]"
    values = Value(code, "array")
    return Value(f"[{values}]", "list", element=values, parts={"only": values})


def _sparse_slot(coefficients: Value, name: str) -> Value:
    """glmnet's coefficients are a sparse column, which holds only those that are not 0."""
    if name == "Dimnames":
        labels = Value(f"{coefficients}.index", "array")
        return Value(f"[{labels}]", "list", element=labels)
    positions = Value(f"np.flatnonzero({coefficients})", "array", whole=True)
    return positions if name == "i" else Value(f"{coefficients}.to_numpy()[{positions}]", "array")


def with_summary_arguments(function: Node) -> Node:
    """`function(...) c(twoClassSummary(...), ...)` with the three arguments that train gives it."""
    *parameters, body = function.arguments
    users = [node for node in body.walk() if any(inner.is_dots for inner in node.arguments)]
    if [node.label for node in parameters] != ["..."] or not users:
        return function
    if not all(node.calls(*_SUMMARIES.split()) for node in users):
        return function

    def spelled(node: Node) -> Node:
        if any(node is user for user in users):
            return replace(
                node, arguments=[Node("name", name) for name in ("data", "lev", "model")]
            )
        return replace(node, arguments=[spelled(inner) for inner in node.arguments])

    given = [Node("empty", label="data"), Node("null", label="lev"), Node("null", label="model")]
    return replace(function, arguments=[*given, spelled(body)])


@SCORES.rule("plot.roc", "x ...")
def _plot_curve(call: Call) -> Value:
    if any(node.label == "add" for node in call.dots):
        raise call.refuse("`add`")
    if call.seen("x").is_a("roc"):
        return Value(f"{call['x']}.plot()", "object")
    given = [replace(call.nodes["x"], label=""), *(node for node in call.dots if not node.label)]
    return Value(f"{call.scope.raw(Node('call', 'roc', arguments=given))}.plot()", "object")
