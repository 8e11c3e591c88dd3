"""Scores of predictions: caret's, pROC's, ROCR's and others'."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.arguments import passed_on, renamed
from r_compat.scripts.porting.tables.conversions import flattened
from r_compat.scripts.porting.tables.selecting import with_columns
from r_compat.scripts.porting.values import Value, joined

SCORES = Topic("Scores, and pROC")
_ROC_PLOT = (
    *("data", "auc", "ci", "legacy.axes", "main", "lwd", "lty", "add", "xlab", "ylab", "grid"),
    *("print.thres", "print.auc.y", "auc.polygon"),
)


renamed(
    SCORES, "confusionMatrix", "data reference positive prevalence mode norm dnn", 2, kind="object"
)
renamed(SCORES, "postResample", "pred obs", 2, kind="series")
renamed(SCORES, "RMSE MAE R2", "pred obs na.rm", 2, kind="scalar")
renamed(SCORES, "sensitivity posPredValue", "data reference positive", 2, kind="scalar")
renamed(SCORES, "specificity negPredValue", "data reference negative", 2, kind="scalar")
renamed(SCORES, "precision recall F_meas", "data reference relevant", 2, kind="scalar")
renamed(
    SCORES,
    "twoClassSummary multiClassSummary defaultSummary prSummary mnLogLoss",
    "data lev model",
    kind="series",
)


@SCORES.rule("colAUC", "X y plotROC")
def _column_areas(call: Call) -> Value:
    """Two classes have a Series here, and a matrix of one row in R."""
    code = f"pe.col_auc({joined(passed_on(call, ['X', 'y']))})"
    is_row = list(call.type.dim[:1]) == [1] and call.type.length > 1
    return call.result(f"{code}.to_frame().T" if is_row else code)


@SCORES.rule("ci.auc ci", "roc")
def _area_interval(call: Call) -> Value:
    if not call.seen("roc").is_a("roc"):
        raise call.refuse("anything but a curve")
    curve = call.scope.stored(call["roc"], "curve")
    scores = f"np.r_[{curve}.controls, {curve}.cases] * (1 if {curve}.direction == '<' else -1)"
    labels = f"np.repeat([0, 1], [len({curve}.controls), len({curve}.cases)])"
    return Value(f"pe.auc_ci({scores}, {labels}, 1)[['lwr', 'auc', 'upr']].to_numpy()[0]", "array")


renamed(SCORES, "auc", "response predictor levels direction quiet", 2, kind="scalar")
renamed(SCORES, "coords", "roc x input ret best.method best.weights transpose", 2, kind="frame")


@SCORES.rule(
    "roc",
    f"response predictor levels direction quiet plot print.auc col {' '.join(_ROC_PLOT)}",
)
def _roc(call: Call) -> Value:
    formula = call.nodes["response"]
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


@SCORES.rule("AUC", "y_pred y_true")
def _area(call: Call) -> Value:
    """As in cvAUC and MLmetrics."""
    scores, labels = flattened(call["y_pred"]), call["y_true"]
    return Value(f"pe.auc({labels}, {scores.beside(labels)}, direction='<', quiet=True)", "scalar")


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
    measures = call.option("measure"), call.option("x.measure")
    if measures not in (("auc", None), ("auc", "cutoff"), ("tpr", "fpr")):
        raise call.refuse("these measures")
    curve = call["prediction.obj"]
    return Value(f"{curve}.auc", "scalar") if measures[0] == "auc" else curve


@SCORES.rule("@ slot", "object name")
def _slot(call: Call) -> Value:
    x = call["object"]
    if x.kind != "scalar" or call.nodes["name"].name != "y.values":
        raise call.refuse("this slot")
    return x
