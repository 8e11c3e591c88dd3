"""`predict`, with each package's defaults."""

from collections.abc import Callable
from dataclasses import dataclass

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.arguments import passed_on
from r_compat.scripts.porting.tables.linear import predicted_by_statsmodels
from r_compat.scripts.porting.trace import STATSMODELS, Node
from r_compat.scripts.porting.values import Value, dictionary, joined, keywords, kind_of, part_of

PREDICTIONS = Topic("Predictions")


@dataclass(frozen=True)
class Predicting:
    """R's default `type` where it is not ours, and what R means by "raw"."""

    default: str | None = None
    raw: str = "raw"


_PREDICTING = {
    "glm": Predicting("link"),
    "gbm": Predicting("link"),
    "glmnet": Predicting("link"),
    "earth": Predicting("link"),
    "naiveBayes": Predicting(raw="prob"),
    "knn3": Predicting("prob"),
    "xgboost": Predicting("response"),
    "xgb.Booster": Predicting("response"),
    "multinom": Predicting(),
    "nnet": Predicting("raw", raw="prob"),
    "avNNet": Predicting("raw", raw="prob"),
}


@PREDICTIONS.rule(
    "predict predict.train predict.SuperLearner predict.glm predict.lm",
    "object newdata ... newx data type onlySL",
    models=True,
)
def _predict(call: Call) -> Value:
    model = call["object"]
    name = next((name for name in ("newdata", "newx", "data") if name in call), None)
    new = call[name] if name else None
    new = part_of(new, "data") if new and new.type.is_a("xgb.DMatrix") else new
    if (
        "type" not in call
        and call.dots
        and call.dots[0].kind == "character"
        and not call.dots[0].label
    ):
        call.nodes["type"] = call.dots.pop(0)
    if model.type.variant == STATSMODELS:
        return predicted_by_statsmodels(call, model, new)
    if model.type.is_a("prcomp") and "rotation" in model.parts:
        return _components(model, new)
    if model.type.member and model.type.member.is_a("train") and model.kind in ("list", "dict"):
        return _of_each_model(call, model, new)
    if model.kind in ("list", "dict") or not model.type.classes:
        raise call.refuse("this object")
    # R's SuperLearner is given its training rows again, for the learners that do not keep them.
    options = passed_on(call, [], ["object", "type", "na.action", "onlySL", "X", "Y", name or ""])

    def predicted(kind: str | None, seen: Node = call.node) -> Value:
        typed = keywords({"type": repr(kind)} if kind else {})
        code = f"{model}.predict({joined([*([new] if new else []), *typed, *options])})"
        shape = "frame" if kind_of(seen.type) == "frame" else "series"
        return Value(code, shape, rows=new.rows if new else object())  # type: ignore[arg-type]

    if "type" in call and call["type"].constant in ("coefficients", "coef"):
        return Value(f"{model}.coef({joined(options)})", "series")
    if "train" in model.parts and not model.type.is_a("ranger", "lda", "qda", "NaiveBayes"):
        return _of_final_model(call, model, new, predicted)
    if model.type.is_a("rfe", "sbf") and call.type.is_a("data.frame"):
        both = f"{predicted(None)}.rename('pred'), {predicted('prob')}"
        return predicted(None).but(f"pd.concat([{both}], axis=1)", "frame")
    if model.type.is_a("caretStack") and list(call.type.names) == ["pred"]:
        column = predicted(None)
        return column.but(
            f"{column}.to_frame('pred')", "frame", parts={"pred": column.having(kind="series")}
        )
    if model.type.is_a("SuperLearner"):
        options += ["only_sl=True"] if call.option("onlySL") else []
        return Value(predicted(None).code, "object")
    if model.type.is_a("ranger", "lda", "qda", "NaiveBayes") or call.type.is_a("list"):
        return _several_predictions(call, model, predicted)
    made = predicted(_type_of_prediction(call, model))
    if model.type.is_a("caretStack") and any(node.label == "se" for node in call.dots):
        return made.having(respelled=True)
    count = call.type.dim[0] if call.type.dim else call.type.length
    if new and new.type.has_na and call.type.visits == 1 and [count] < list(new.type.dim[:1]):
        return Value(f"{made}.dropna()", made.kind)  # R leaves out the incomplete rows.
    if (
        model.type.is_a("nnet")
        and not model.type.is_a("multinom")
        and made.kind == "series"
        and "'prob'" in made.code
    ):
        return made.but(f"{made}.iloc[:, -1]")
    return made


def _of_final_model(
    call: Call, model: Value, new: Value | None, predicted: Callable[..., Value]
) -> Value:
    """A Train stands for its final model, and has only labels, numbers and probabilities."""
    if new and model.parts["train"].type.variant == "preprocessed":
        raise call.refuse("a final model without its preprocessing")
    if not new and model.type.is_a("randomForest"):
        raise call.refuse("a final model's out-of-bag predictions")
    if model.type.is_a("glm") and model.type.variant == "binomial":
        chances = predicted("prob").but(f"{predicted('prob')}.iloc[:, 1]")
        if call.option("type", "link") == "response":
            return chances
        return chances.but(f"scipy.special.logit({chances})")
    return predicted("prob" if kind_of(call.type) == "frame" else None)


def _type_of_prediction(call: Call, model: Value) -> str | None:
    kind = call.option("type")
    if model.type.is_a("train", "caretStack", "caretList", "preProcess", "dummyVars", "cv.glmnet"):
        return None if kind == "raw" else kind
    if model.type.is_a("rpart"):
        return kind or ("prob" if model.type.variant == "class" else None)
    habits = next(
        (_PREDICTING[name] for name in model.type.classes if name in _PREDICTING), Predicting()
    )
    kind = kind or habits.default
    if kind == "raw":
        is_regression = model.type.is_a("nnet", "avNNet") and "lev" not in model.type.names
        return None if is_regression and kind_of(call.type) != "frame" else habits.raw
    return kind


def _several_predictions(call: Call, model: Value, predicted: Callable[..., Value]) -> Value:
    if model.type.is_a("ranger"):
        is_probability = model.type.variant == "Probability estimation"
        made = predicted("prob").having(kind="frame") if is_probability else predicted(None)
        parts = {"predictions": made}
    elif model.type.is_a("lda", "qda", "NaiveBayes"):
        parts = {"class": predicted(None), "posterior": predicted("posterior").having(kind="frame")}
        if model.type.is_a("lda"):
            parts["x"] = predicted("x").having(kind="frame")
    elif model.type.is_a("lm") and all(node.label != "interval" for node in call.dots):
        parts = _with_errors(call, model, predicted(_type_of_prediction(call, model)))
    else:
        raise call.refuse("a list as its result")
    return Value(dictionary(parts), "dict", parts=parts)


def _with_errors(call: Call, model: Value, predicted: Value) -> dict[str, Value]:
    table = call.scope.stored(predicted, "with_errors")
    parts = {
        "fit": table.but(f"{table}['fit']"),
        "se.fit": table.but(f"{table}['se_fit']"),
        "df": Value(f"{model}.as_statsmodels().df_resid", "scalar"),
        "residual.scale": Value(f"np.sqrt({model}.as_statsmodels().scale)", "scalar"),
    }
    return {name: part for name, part in parts.items() if name in call.type.names}


def _components(pca: Value, new: Value | None) -> Value:
    if new is None:
        return part_of(pca, "x")
    centre, spread, rotation = (part_of(pca, name) for name in ("center", "scale", "rotation"))
    return new.but(f"(({new}[{rotation}.index] - {centre}) / {spread}) @ {rotation}")


def _of_each_model(call: Call, models: Value, new: Value | None) -> Value:
    model, name = call.scope.spare_name("model"), call.scope.spare_name("name")
    arguments = [*([new] if new else []), *passed_on(call, [], ["object", "newdata"])]
    each = Value(f"{model}.predict({joined(arguments)})", kind_of(call.type.member or call.type))
    if models.kind == "list":
        return Value(f"[{each} for {model} in {models}]", "list", element=each)
    return Value(
        f"{{{name}: {each} for {name}, {model} in {models}.items()}}", "dict", element=each
    )
