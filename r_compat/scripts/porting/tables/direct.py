"""Models fitted by their own packages' functions, and what is read from them."""

from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.arguments import data_arguments, passed_on, renamed
from r_compat.scripts.porting.tables.conversions import as_text, flattened
from r_compat.scripts.porting.tables.members import forest_importance
from r_compat.scripts.porting.values import Value, dictionary, joined

DIRECT = Topic("Direct fits")
_FITTERS = (
    "lm rpart bagging randomForest ranger gbm glmnet ksvm earth C5.0 lda qda nnet avNNet multinom "
    "knn3 knnreg plsr pcr plsda naiveBayes naive_bayes NaiveBayes rlm bayesglm glmboost"
)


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
