"""Models fitted by their own packages' functions, and `predict` with each one's defaults."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.members import forest_importance
from r_compat.scripts.porting.tables.modelling import data_arguments, passed_on, renamed
from r_compat.scripts.porting.tables.vectors import as_text, flattened
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import (
    Value,
    argument_name,
    dictionary,
    joined,
    keywords,
    kind_of,
)

DIRECT = Topic("Direct fits and predictions")
_FITTERS = (
    "lm rpart bagging randomForest ranger gbm glmnet ksvm earth C5.0 lda qda nnet avNNet multinom "
    "knn3 knnreg plsr pcr plsda naiveBayes naive_bayes NaiveBayes rlm bayesglm glmboost"
)


_OBJECTIVES = ("reg:squarederror", "binary:logistic", "multi:softprob")
_XGBOOST_IDLE = (
    *("objective", "booster", "num_class", "eval_metric", "evals", "watchlist"),
    *("verbose", "verbosity", "print_every_n"),
)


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


@DIRECT.rule(_FITTERS, "x y ... formula data", models=True)
@DIRECT.rule("glm", "formula family data ...", models=True)
def _fit(call: Call) -> Value:
    return _fitted(call, call.name)


def _fitted(call: Call, method: str, *extra: str) -> Value:
    given = {node.label: node for node in call.dots}
    arguments = data_arguments(call, ["subset", *(["method"] if call.name == "rpart" else [])])
    if call.name == "rpart" and "method" in given and given["method"].name == "class":
        arguments[0] = _as_classes(call, arguments[0])
    if "subset" in given:
        rows = call.scope.raw(given["subset"])
        is_ready = rows.from_zero or rows.type.mode == "logical"
        if rows.type.negative:
            raise call.refuse("a negative `subset`")
        arguments.append(f"subset={rows}" if is_ready else f"subset={rows.numeric} - 1")
    return Value(f"pe.fit({joined([*arguments, f'method={method!r}', *extra])})", "object")


def _as_classes(call: Call, formula: str) -> str:
    """rpart(method = "class") takes numbers for classes."""
    outcome, _, predictors = call.nodes["x"].name.partition(" ~ ")
    data = call.seen("data")
    modes = dict(zip(data.names, data.modes, strict=False))
    is_number = modes.get(outcome) in ("double", "integer")
    return repr(f"factor({outcome}) ~ {predictors}") if is_number else formula


@DIRECT.rule("step stepAIC", "object direction trace k", models=True)
def _stepwise(call: Call) -> Value:
    if call.option("direction") == "forward":
        raise call.refuse("a forward search")
    return _fitted(_linear_call(call), "step", *passed_on(call, [], ["object"]))


def _linear_call(call: Call) -> Call:
    """The call of lm or glm that made the model, which R keeps inside it and runs again."""
    source = call.nodes["object"]
    if source.kind == "name":
        sources = [value for to, value in call.scope.assignments if to.name == source.name]
        sources = [value for value in sources if value is not call.node]
        source = sources[0] if len(sources) == 1 else source
    if not source.calls("lm", "glm"):
        raise call.refuse("this model")
    return Call(call.scope, source, call.scope.table[source.name])


@DIRECT.rule("update", "object formula.", models=True)
def _update(call: Call) -> Value:
    first, change = _linear_call(call), call.nodes["formula."]
    name = "formula" if "formula" in first else "x"
    added = change.arguments[-1].text
    if not (first.nodes[name].calls("~") and added.startswith(". ") and change.text[0] in ".~"):
        raise call.refuse("this formula")
    first.nodes[name] = replace(first.nodes[name], text=first.nodes[name].text + added[1:])
    return _fitted(first, first.name)


@DIRECT.rule("knn", "train test cl k prob", models=True)
def _neighbours(call: Call) -> Value:
    """class::knn votes and draws as knn3 does, until a vote is tied."""
    x, new = call["train"], call["test"]
    y = flattened(call["cl"])
    y = y if y.type.mode == "factor" else y.but(f"pe.factor({as_text(y)})", "series")
    fit = f"pe.fit({x}, {y.beside(x)}, method='knn3', k={call['k'].single if 'k' in call else 1})"
    call.scope.lines.append("# A tied vote may be settled otherwise than by R's knn.")
    return Value(f"{fit}.predict({new})", "series", rows=new.rows)


@DIRECT.rule("xgb.DMatrix", "data label nthread")
def _labelled_rows(call: Call) -> Value:
    parts = {name: call[name] for name in ("data", "label") if name in call}
    return Value(dictionary(parts), "dict", parts=parts)


def _part(whole: Value, name: str) -> Value:
    part = whole.parts[name]
    return part if whole.code.startswith("{") else part.having(code=f"{whole}[{name!r}]")


@DIRECT.rule("xgb.train", "params data nrounds ...", models=True)
@DIRECT.rule("xgboost", "x y ... data label params", models=True)
def _boost(call: Call) -> Value:
    x = call["x" if "x" in call else "data"]
    if x.kind == "dict":
        x, y = _part(x, "data"), _part(x, "label")
    else:
        y = call["y" if "y" in call else "label"]
    given = call.get("params")
    if given and not given.parts:
        raise call.refuse("computed `params`")
    known = given.parts if given else {}
    settings = {name: _part(given, name) for name in known}
    settings |= {node.label: call.scope.value(node) for node in call.dots}
    settings |= {"nrounds": call["nrounds"]} if "nrounds" in call else {}
    written = {name: value.constant for name, value in {**settings, **known}.items()}
    objective = written.get("objective", _OBJECTIVES[0])
    if objective not in _OBJECTIVES or written.get("booster", "gbtree") != "gbtree":
        raise call.refuse("this objective or booster")
    if written.keys() & {"early_stopping_rounds", "weights"}:
        raise call.refuse("early stopping or weights")
    if objective != _OBJECTIVES[0] and y.type.mode != "factor":
        y = y.but(f"pe.factor({y})", "series")
    kept = {argument_name(k): value for k, value in settings.items() if k not in _XGBOOST_IDLE}
    arguments = [x, y.beside(x), f"method={call.name!r}", *keywords(kept)]
    return Value(f"pe.fit({joined(arguments)})", "object")


@DIRECT.rule("prcomp", "x retx center scale.")
def _principal_components(call: Call) -> Value:
    """The signs are LAPACK's, as in R."""
    scope = call.scope
    if call["x"].kind != "frame" or scope.depth or not call.option("center", True):
        raise call.refuse()
    x, is_scaled = scope.stored(call["x"], "unrotated"), call.option("scale.", False)
    centred, singular, axes, rotation = map(
        scope.new_name, ("centred", "singular", "axes", "rotation")
    )
    scope.emit(f"{centred} = ({x} - {x}.mean()){f' / {x}.std()' if is_scaled else ''}")
    scope.emit(f"{singular}, {axes} = np.linalg.svd({centred}, full_matrices=False)[1:]")
    numbers = f"range(1, len({axes}) + 1)"
    scope.emit(f"{rotation} = pd.DataFrame({axes}.T, {x}.columns, {numbers}).add_prefix('PC')")
    parts = {
        "sdev": Value(f"{singular} / np.sqrt(len({x}) - 1)", "array"),
        "rotation": Value(rotation, "frame"),
        "center": Value(f"{x}.mean()", "series"),
        "scale": Value(f"{x}.std()", "series") if is_scaled else Value("1", "scalar"),
        "x": Value(f"{centred} @ {rotation}", "frame", rows=x.rows),
    }
    return Value(dictionary(parts), "dict", parts=parts)


def _components(pca: Value, new: Value | None) -> Value:
    if new is None:
        return _part(pca, "x")
    centre, spread, rotation = (_part(pca, name) for name in ("center", "scale", "rotation"))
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


renamed(DIRECT, "cv.glmnet", "x y ...", 2, kind="object", models=True)


@DIRECT.rule("coef coefficients", "object ...")
def _coefficients(call: Call) -> Value:
    x = call["object"]
    if x.type.is_a("SuperLearner", "CV.SuperLearner"):
        return call.result(f"{x}.coef")
    if x.type.is_a("summary.lm", "summary.glm"):
        return call.result(f"{x}.coefficients")
    if call.dots and not call.dots[0].label:
        call.nodes["s"] = call.dots.pop(0)
    is_table = len(call.type.dim) == 2 and call.type.dim[1] > 1
    return Value(
        f"{x}.coef({joined(passed_on(call, [], ['object']))})", "frame" if is_table else "series"
    )


@DIRECT.rule("gbm.perf", "object plot.it method")
def _best_iteration(call: Call) -> Value:
    if call.option("method") not in ("cv", "test"):
        raise call.refuse("this `method`")
    return Value(
        f"{call['object']}.final_model.best_iteration({call['method']})", "scalar", whole=True
    )


DIRECT.template("printcp", "x", "print({x}.printcp())", "object")
DIRECT.template("prune prune.rpart", "tree cp", "{tree}.prune({cp.single})", "object")
DIRECT.template("fitted", "object", "{object}.predict()", "series")
DIRECT.template("AIC", "object", "{object}.as_statsmodels().aic", "scalar")
DIRECT.template("BIC", "object", "{object}.as_statsmodels().bic", "scalar")


@DIRECT.rule("importance", "x type scale")
def _importance(call: Call) -> Value:
    x = call["x"]
    if x.type.is_a("ranger"):
        return Value(f"pe.var_imp({x}, scale=False).iloc[:, 0]", "series")
    return forest_importance(call, x)


@DIRECT.rule("residuals resid", "object")
def _residuals(call: Call) -> Value:
    if call.seen("object").is_a("train") and call.type.mode == "double":
        model = call["object"]
        return Value(f"np.asarray({model}.dataset.observed()) - {model}.predict()", "series")
    if list(call.seen("object").classes) != ["lm"]:
        raise call.refuse("this model")
    return Value(f"pd.Series({call['object']}.as_statsmodels().resid)", "series")


@DIRECT.rule(
    "predict predict.train predict.SuperLearner predict.glm predict.lm",
    "object newdata ... newx data type onlySL",
    models=True,
)
def _predict(call: Call) -> Value:
    model = call["object"]
    name = next((name for name in ("newdata", "newx", "data") if name in call), None)
    new = call[name] if name else None
    new = _part(new, "data") if new and new.type.is_a("xgb.DMatrix") else new
    if (
        "type" not in call
        and call.dots
        and call.dots[0].kind == "character"
        and not call.dots[0].label
    ):
        call.nodes["type"] = call.dots.pop(0)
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
    else:
        raise call.refuse("a list as its result")
    return Value(dictionary(parts), "dict", parts=parts)
