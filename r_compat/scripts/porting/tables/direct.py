"""Models fitted by their own packages' functions, and what is read from them."""

from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.arguments import data_arguments, passed_on, renamed
from r_compat.scripts.porting.tables.conversions import as_text, flattened
from r_compat.scripts.porting.tables.indexing import subscript
from r_compat.scripts.porting.tables.linear import (
    fitted_by_statsmodels,
    formula_parameter,
    linear_call,
)
from r_compat.scripts.porting.tables.members import forest_importance
from r_compat.scripts.porting.trace import STATSMODELS, Node
from r_compat.scripts.porting.values import Value, dictionary, joined

DIRECT = Topic("Direct fits")
_FITTERS = (
    "lm rpart bagging randomForest ranger gbm glmnet ksvm earth C5.0 lda qda nnet avNNet multinom "
    "knn3 knnreg plsr pcr plsda naiveBayes naive_bayes NaiveBayes rlm bayesglm glmboost"
)


@DIRECT.rule(_FITTERS, "x y ... formula data", models=True)
@DIRECT.rule("glm", "formula family data ...", models=True)
def _fit(call: Call) -> Value:
    return (
        fitted_by_statsmodels(call)
        if call.type.variant == STATSMODELS
        else _fitted(call, call.name)
    )


def _fitted(call: Call, method: str, *extra: str) -> Value:
    given = {node.label: node for node in call.dots}
    if outcome := given.get("dependent.variable.name"):
        formula = f"'`' + {call.scope.value(outcome)} + '` ~ .'"
        formula = repr(f"`{outcome.name}` ~ .") if outcome.kind == "character" else formula
        arguments = [formula, *passed_on(call, [], ["subset", outcome.label])]
    else:
        arguments = data_arguments(call, ["subset", *(["method"] if call.name == "rpart" else [])])
    if call.name == "rpart" and "method" in given and given["method"].name == "class":
        arguments[0] = _as_classes(call, arguments[0])
    if rows_node := call.nodes.get("subset") or given.get("subset"):
        rows = call.scope.raw(rows_node)
        is_ready = rows.from_zero or rows.type.mode == "logical"
        if rows.type.negative:
            left_out = subscript(call.scope, rows_node, call["data"]).value
            rows, is_ready = (
                Value(f"np.delete(range(len({call['data']})), {left_out})", "array"),
                True,
            )
        arguments.append(f"subset={rows}" if is_ready else f"subset={rows.numeric} - 1")
    return Value(f"pe.fit({joined([*arguments, f'method={method!r}', *extra])})", "object")


def _as_classes(call: Call, formula: str) -> str:
    """rpart(method = "class") takes numbers for classes."""
    outcome, _, predictors = str(call["x"].constant).partition(" ~ ")
    is_number = call.seen("data").column(outcome).mode in ("double", "integer")
    return repr(f"factor({outcome}) ~ {predictors}") if is_number else formula


@DIRECT.rule("step stepAIC", "object scope direction trace k", models=True)
def _stepwise(call: Call) -> Value:
    """Ours is given the largest model, and starts from that or from the intercept."""
    start = linear_call(call, call.nodes["object"])
    options = passed_on(call, [], ["object", "scope"])
    is_empty = call.seen("object").variant == STATSMODELS
    if not is_empty and "scope" not in call:
        if call.option("direction") == "forward":  # Nothing can be added.
            return call["object"]
        return _fitted(start, "step", *options)
    name = formula_parameter(start)
    upper = _largest_formula(call, call.nodes.get("scope", Node("null")))
    if not is_empty and upper.text != start.nodes[name].text:
        raise call.refuse("a start between the smallest and the largest model")
    outcome = start.nodes[name].arguments[0].text
    start.nodes[name] = replace(upper, text=f"{outcome} ~ {upper.arguments[-1].text}")
    options += [] if "direction" in call else ["direction='both'"]
    return _fitted(start, "step", *options, *(["start='intercept'"] if is_empty else []))


def _largest_formula(call: Call, scope: Node) -> Node:
    scope = call.scope.source_of(scope)
    if scope.calls("list"):
        ends = {node.label: _largest_formula(call, node) for node in scope.arguments}
        if "upper" not in ends or ("lower" in ends and ends["lower"].arguments[-1].text != "1"):
            raise call.refuse("this `scope`")
        return ends["upper"]
    if scope.calls("~"):
        return scope
    model = linear_call(call, scope.arguments[0] if scope.calls("formula") else scope)
    return model.nodes[formula_parameter(model)]


@DIRECT.rule("update", "object formula.", models=True)
def _update(call: Call) -> Value:
    first, change = linear_call(call, call.nodes["object"]), call.nodes["formula."]
    name = formula_parameter(first)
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
    if x.type.variant == STATSMODELS:
        return Value(f"{x}.params", "series")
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


@DIRECT.rule("importance", "x type scale")
def _importance(call: Call) -> Value:
    x = call["x"]
    if x.type.is_a("ranger"):
        return Value(f"pe.var_imp({x}, scale=False).iloc[:, 0]", "series")
    return forest_importance(call, x)


@DIRECT.rule("nnls", "A b")
def _non_negative(call: Call) -> Value:
    parts = {"x": Value(f"scipy.optimize.nnls({call['A']}, {flattened(call['b'])})[0]", "array")}
    return Value(dictionary(parts), "dict", parts=parts)
