"""caret, caretEnsemble, SuperLearner, recipes and the packages around them."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyensemble as pe
from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.scope import Scope
from r_compat.scripts.porting.tables.members import in_r_order
from r_compat.scripts.porting.tables.operators import as_column
from r_compat.scripts.porting.tables.selecting import with_columns
from r_compat.scripts.porting.tables.vectors import flattened
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import (
    ROWS,
    Kind,
    Untranslatable,
    Value,
    argument_name,
    dictionary,
    joined,
    keywords,
    literal,
    parameter_name,
    tidy,
)

CARET = Topic("caret and caretEnsemble")
SCORES = Topic("Scores, and pROC")
SUPER_LEARNER = Topic("SuperLearner")
RECIPES = Topic("recipes and rsample")
FORMULAS = Topic("Formulas")

_ONLY_FOR_SHOW = (
    "verbose",
    "verboseIter",
    "trace",
    "quiet",
    "print.auc",
    "plot",
    "plotROC",
    "do.trace",
    "trim",
    "col",
    "transpose",
    "dnn",
    "keep.forest",
    "saveAll",
)
_ROC_PLOT = (
    *("data", "auc", "ci", "legacy.axes", "main", "lwd", "lty", "add", "xlab", "ylab", "grid"),
    *("print.thres", "print.auc.y", "auc.polygon"),
)
_POSITIONS = ("index", "indexOut")
_TRAIN = (
    "x y method preProcess ... form data weights metric maximize trControl tuneGrid tuneLength "
    "na.action"
)
_CONTROL = (
    "method number repeats p search initialWindow horizon fixedWindow skip verboseIter returnData "
    "returnResamp savePredictions classProbs summaryFunction selectionFunction preProcOptions "
    "sampling index indexOut predictionBounds seeds trim allowParallel"
)


def argument(call: Call, name: str, node: Node) -> Value:
    """An argument as pyensemble takes it."""
    scope = call.scope
    if name == "family" and node.name == "family" and scope.variables["family"].kind == "dict":
        return Value("family['family']", "scalar")
    if name == "family" and not (node.kind == "name" and node.name in scope.variables):
        return literal(node.text if node.arguments else node.name)
    if name == "na.action":
        return literal(node.name.removeprefix("na."))
    if name in ("strata", "functions") and node.kind == "name" and node.name not in scope.variables:
        return literal(node.name)
    if name in _POSITIONS:
        folds = scope.raw(node)
        if folds.element and folds.element.from_zero:
            return folds
        return Value(f"[np.asarray(rows) - 1 for rows in {folds.listed}]", "list")
    value = scope.value(node)
    if name == "seeds" and value.type.mode == "list":
        # Numbers that were sampled from 1:n are kept as positions.
        is_shifted = value.element and value.element.from_zero
        each = scope.spare_name("drawn")
        return value.but(f"[{each} + 1 for {each} in {value.listed}]") if is_shifted else value
    if name not in ("x", "y", "newdata", "pred", "obs", "SL.library", "methodList", "sizes"):
        value = value.single
    if name == "method" and call.name in ("train", "caretStack", "caretModelSpec"):
        return _method(call, value)
    if name == "methodList" and _only_in_r(value):
        names = value.type.texts or [value.constant]
        return value.but(f"[{joined(_method(call, literal(each)) for each in names)}]")
    if name in ("methodList", "SL.library", "sizes"):
        return value.listed
    if name == "tuneGrid" and value.kind == "dict":
        return value.but(f"pd.DataFrame([{value}])") if value.respelled else value
    return value


def _only_in_r(methods: Value) -> list[str]:
    names = [methods.constant] if isinstance(methods.constant, str) else methods.type.texts
    return [name for name in names if name not in pe.available_methods().index]


def _method(call: Call, method: Value) -> Value:
    if not (names := _only_in_r(method)):
        return method
    call.scope.r_methods.update(names)
    otherwise = "" if method.constant else f" if {method} in {names!r} else {method}"
    return method.but(f"r_compat.r_method({method}){otherwise}")


def passed_on(call: Call, leading: Sequence[str], without: Iterable[str] = ()) -> list[str]:
    """Those of `leading` go by position for as long as they are given, and others by name."""
    nodes = {**call.nodes, **{node.label: node for node in call.dots if not node.is_dots}}
    if "" in nodes:
        raise call.refuse("an unnamed argument for the method")
    order = {id(node): position for position, node in enumerate(call.node.arguments)}
    given = {
        name: argument(call, name, node)
        for name, node in sorted(nodes.items(), key=lambda item: order.get(id(item[1]), 0))
        if (name in leading or name not in (*_ONLY_FOR_SHOW, *without))
        and (name, node.name) != ("parallel", "seq")
        and node.kind not in ("null", "empty")
    }
    first: list[Value] = []
    for name in leading:
        if name not in given:
            break
        value = given.pop(name)
        if call.function in SCORES.functions:
            value = as_column(value)
        first.append(value.beside(first[0]) if first and value.kind == "series" else value)
    return [
        *map(format, first),
        *keywords({argument_name(name): value for name, value in given.items()}),
        *("**passed_on" for node in call.dots if node.is_dots),
    ]


def model_settings(scope: Scope, dots: Sequence[Node]) -> dict[str, Value]:
    """What a function of the script is given for its `...`, to pass on to a model."""
    if not all(node.label for node in dots):
        raise Untranslatable("an unnamed argument for `...`")
    call = Call(scope, Node("call", "train"), scope.table["train"])
    return {
        argument_name(node.label): argument(call, node.label, node)
        for node in dots
        if node.label not in _ONLY_FOR_SHOW
    }


def renamed(
    topic: Topic,
    names: str,
    parameters: str,
    leading: int = 1,
    ours: str = "",
    kind: Kind | None = None,
    models: bool = False,
    **flags: Any,
) -> None:
    """A function that differs from R's only in the spelling of its name and arguments."""

    def rule(call: Call) -> Value:
        arguments = passed_on(call, parameters.split()[:leading])
        return call.result(
            f"pe.{ours or argument_name(call.name)}({joined(arguments)})", kind, **flags
        )

    topic.rule(names, parameters, models=models)(rule)


@FORMULAS.rule("~", "...", evaluates="none")
def _formula(call: Call) -> Value:
    return literal(call.node.text)


@FORMULAS.rule("as.formula formula", "object")
def _as_formula(call: Call) -> Value:
    if call["object"].kind != "scalar":
        raise call.refuse("a model")
    return call["object"]


@FORMULAS.rule("reformulate", "termlabels response")
def _reformulate(call: Call) -> Value:
    return Value(f"{call['response']} + ' ~ ' + ' + '.join({call['termlabels'].listed})", "scalar")


@FORMULAS.rule("model.matrix", "object data")
def _model_matrix(call: Call) -> Value:
    data = call["data"]
    rows = object() if data.type.has_na else data.rows
    return Value(f"pe.model_matrix({call['object']}, {data})", "frame", rows=rows)


@FORMULAS.rule("binomial gaussian poisson", "...", evaluates="none")
def _family(call: Call) -> Value:
    return literal(call.node.text if call.dots else call.name)


def data_arguments(call: Call, without: Iterable[str] = ()) -> list[str]:
    """For a function that takes a formula and data, or x and y."""
    nodes = call.nodes
    for name in ("form", "formula"):
        if name in nodes:
            if "x" in nodes:
                nodes["data"] = nodes.pop("x")
            nodes["x"] = nodes.pop(name)
    first = nodes.get("x", Node("null"))
    if not (first.calls("~") or first.type.is_a("formula", "recipe")):
        return passed_on(call, ["x", "y"], without)
    if "y" in nodes and "data" not in nodes:
        nodes["data"] = nodes.pop("y")
    elif "y" in nodes:
        nodes["family" if call.name == "glm" else "method"] = nodes.pop("y")
    if first.calls("~") and "data" not in nodes:
        return [*_formula_of_variables(call, first), *passed_on(call, [], ["x", *without])]
    if first.calls("~") and nodes["data"].kind == "name":
        nodes["x"] = Node("character", first.text.replace(f"{nodes['data'].name}$", ""))
    return passed_on(call, ["x"], without)


def _formula_of_variables(call: Call, formula: Node) -> list[str]:
    """The variables become a table, in which `d$x` is called d_x."""
    if any(node.calls("[", "[[") or node.name == "." for node in formula.walk()):
        raise call.refuse("a formula without `data`")
    text, columns = formula.text, {}
    for node in _variables(formula):
        name = node.text.replace("$", "_")
        text, columns[name] = text.replace(node.text, name), call.scope.value(node).unlabelled
    return [repr(text), f"data=pd.DataFrame({dictionary(columns)})"]


def _variables(term: Node) -> list[Node]:
    if term.kind == "name" or term.calls("$"):
        return [term]
    return [found for inner in term.arguments for found in _variables(inner)]


@CARET.rule("train", _TRAIN, models=True)
def _train(call: Call) -> Value:
    if call.seen("trControl").drew and not call.scope.depth:
        _make_control_late(call)
    return Value(f"pe.train({joined(data_arguments(call))})", "object")


def _make_control_late(call: Call) -> None:
    """R makes the folds after train's first draw, which has no use once there are folds."""
    scope, node = call.scope, call.nodes["trControl"]
    count = 1 if scope.sample_kind and scope.sample_kind.constant == "Rounding" else 2
    scope.lines.append(f"pe.runif({count})  # R's train draws before it makes these folds.")
    control, name = scope.value(node), scope.new_name("late_control")
    scope.emit(f"{name} = {control}")
    scope.lines.append(f"pe.rng.as_stream().state[0] -= {count}  # Step back, as ours draws after.")
    scope.variables[f" {name}"] = control.having(code=name)
    call.nodes["trControl"] = Node("name", f" {name}", node.label)


@CARET.rule("caretList", "x y ... form data trControl methodList tuneList metric", models=True)
def _caret_list(call: Call) -> Value:
    return Value(f"pe.caret_list({joined(data_arguments(call))})", "object")


@CARET.rule("rfe", "x y sizes ... form data metric rfeControl", models=True)
@CARET.rule("sbf", "x y ... form data sbfControl", models=True)
def _select_features(call: Call) -> Value:
    return Value(f"pe.{call.name}({joined(data_arguments(call))})", "object")


@CARET.rule("expand.grid", "... stringsAsFactors KEEP.OUT.ATTRS")
def _grid(call: Call) -> Value:
    columns = {parameter_name(node.label): call.scope.value(node).single for node in call.dots}
    if "" in columns:
        raise call.refuse("an unnamed column")
    return Value(f"pe.expand_grid({joined(keywords(columns))})", "frame", respelled=True)


@CARET.rule("createDataPartition", "y times p list groups")
@CARET.rule("createFolds", "y k list returnTrain")
@CARET.rule("createMultiFolds", "y k times")
@CARET.rule("createResample", "y times list")
@CARET.rule("groupKFold", "y k")
def _partition(call: Call) -> Value:
    name = {"groupKFold": "group_k_fold"}.get(call.name, argument_name(call.name))
    code = f"pe.{name}({joined(passed_on(call, ['y']))})"
    if call.type.mode == "list":
        return Value(code, "list", element=ROWS)
    if list(call.type.dim[1:]) not in ([], [1]):
        return Value(f"pd.DataFrame({code})", "frame", from_zero=True, whole=True)
    return ROWS.having(code=code)


@CARET.rule("nearZeroVar nzv", "x freqCut uniqueCut saveMetrics names")
@CARET.rule("findCorrelation", "x cutoff verbose names exact")
def _useless_columns(call: Call) -> Value:
    name = "find_correlation" if call.name == "findCorrelation" else "near_zero_var"
    code = f"pe.{name}({joined(passed_on(call, ['x']))})"
    if call.type.is_a("data.frame"):
        return Value(code, "frame", respelled=True)
    return Value(f"list({code})", "list") if call.option("names") else ROWS.having(code=code)


@CARET.rule("predictors", "x")
def _predictors(call: Call) -> Value:
    if not call.seen("x").is_a("rfe", "sbf"):
        raise call.refuse("this model")
    return Value(f"{call['x']}.opt_variables", "list")


@CARET.rule("varImp", "object ... scale")
def _importance(call: Call) -> Value:
    arguments = passed_on(call, ["object"])
    if call.seen("object").is_a("train", "caretStack", "rfe"):
        kind: Kind | None = "object" if call.type.is_a("varImp.train") else None
        is_kept = call.nodes["object"].kind == "name" or call.nodes["object"].calls("$", "[[")
        parts = {"model": call["object"]} if kind and is_kept else {}
        return call.result(f"pe.var_imp({joined(arguments)})", kind, parts=parts)
    # Only train's are scaled to 100.
    model = call["object"]
    unscaled = Value(f"pe.var_imp({model}, scale=False)", "object")
    return in_r_order(unscaled, model, model.type.classes[0])


@CARET.rule("lift calibration", "x data class cuts labels")
def _chart(call: Call) -> Value:
    if "class" in call:
        call.nodes["positive"] = call.nodes.pop("class")
    return Value(f"pe.{call.name}({joined(passed_on(call, ['x', 'data']))})", "object")


renamed(CARET, "thresholder", "x threshold final statistics")
renamed(CARET, "featurePlot", "x y plot", 3, kind="object")
renamed(CARET, "trainControl", _CONTROL, 0, kind="object")
renamed(CARET, "rfeControl sbfControl", "functions ...", kind="object")
renamed(CARET, "caretModelSpec", "method ...", 0, kind="object")
renamed(CARET, "caretStack", "all.models ... new_X new_y", kind="object", models=True)
renamed(CARET, "caretEnsemble", "all.models ...", kind="object", models=True)
renamed(CARET, "as.caretList", "object", kind="object")
renamed(CARET, "defaultControl", "target ...", kind="object")
renamed(CARET, "resamples modelCor getTrainPerf extractMetric", "x metric")
renamed(CARET, "permutationImportance", "model newdata normalize", 2)
renamed(CARET, "preProcess", "x method ...", kind="object")
renamed(CARET, "dummyVars", "formula data sep fullRank", kind="object")
renamed(CARET, "findLinearCombos", "x", kind="object")
renamed(CARET, "upSample downSample", "x y list yname", 2)
renamed(
    CARET, "twoClassSim", "n intercept linearVars noiseVars corrVars corrType corrValue mislabel"
)
renamed(
    CARET,
    "createTimeSlices",
    "y initialWindow horizon fixedWindow skip",
    kind="dict",
    element=Value("", "list", element=ROWS),
)
renamed(CARET, "sample.split", "Y SplitRatio", kind="array")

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


_SL = "Y X newX family SL.library method id verbose control cvControl obsWeights"
renamed(SUPER_LEARNER, "SuperLearner", _SL, 2, "sl.super_learner", "object", models=True)
renamed(
    SUPER_LEARNER,
    "CV.SuperLearner",
    "Y X V family SL.library method id verbose control cvControl innerCvControl obsWeights "
    "saveAll parallel",
    2,
    "sl.cv_super_learner",
    "object",
    models=True,
)
renamed(
    SUPER_LEARNER,
    "create.Learner",
    "base_learner params tune name_prefix detailed_names",
    1,
    "sl.create_learner",
    "object",
)
renamed(SUPER_LEARNER, "recombineSL", "object Y method", 2, "sl.recombine", "object", models=True)
renamed(SUPER_LEARNER, "listWrappers", "what", 1, "sl.list_wrappers", "list")


def own_wrapper(scope: Scope, name: str, function: Node) -> str | None:
    """`function(...) SL.glmnet(..., alpha = 0)` is a wrapper with other settings."""
    *parameters, body = function.arguments
    while body.calls("{", "return") and len(body.arguments) == 1:
        body = body.arguments[0]
    if body.kind != "call" or not body.name.startswith(("SL.", "screen.")):
        return None
    defaults = {node.label: node for node in parameters if node.kind != "empty"}
    settings = {
        parameter_name(node.label): scope.value(
            defaults.get(node.name, node) if node.kind == "name" else node
        )
        for node in body.arguments
        if node.label not in ("", *_SL.split())
    }
    scope.wrappers.add(name)
    return f"pe.sl.learner({joined([repr(body.name), f'name={name!r}', *keywords(settings)])})"


@SUPER_LEARNER.rule("SuperLearner.CV.control rpart.control C5.0Control", "...")
def _settings(call: Call) -> Value:
    if not all(node.label for node in call.dots):
        raise call.refuse("an unnamed setting")
    return Value(
        dictionary({node.label: call.scope.value(node).single for node in call.dots}), "dict"
    )


_SELECTORS = (
    "all_predictors all_outcomes all_numeric all_nominal all_numeric_predictors "
    "all_nominal_predictors everything starts_with ends_with contains matches all_of any_of"
)
_STEPS = (
    "center scale normalize range log YeoJohnson pca rm zv nzv corr lincomb impute_mean "
    "impute_median impute_mode impute_knn dummy other novel unknown"
)


@RECIPES.rule(" ".join(f"step_{name}" for name in _STEPS.split()), "recipe ...", evaluates="first")
def _step(call: Call) -> Value:
    columns = [code for node in call.dots if not node.label for code in _selectors(call, node)]
    options = keywords({node.label: call.scope.value(node) for node in call.dots if node.label})
    return Value(f"{call['recipe']}.{call.name}({joined([*columns, *options])})", "object")


def _selectors(call: Call, node: Node) -> list[str]:
    if node.kind in ("name", "character"):
        return [repr(node.name)]
    if node.calls("c"):
        return [code for inner in node.arguments for code in _selectors(call, inner)]
    if node.calls("-"):
        inner = _selectors(call, node.arguments[0])
        return [f"-{code}" if code.startswith("pe.") else f"-pe.all_of({code})" for code in inner]
    if node.calls(*_SELECTORS.split()):
        return [
            tidy(f"pe.{node.name}({joined(call.scope.value(inner) for inner in node.arguments)})")
        ]
    raise Untranslatable(f"the selection `{node.text}`")


@RECIPES.rule("recipe", "x data formula")
def _recipe(call: Call) -> Value:
    given = sorted((call[name] for name in call.nodes), key=lambda value: value.kind == "frame")
    return Value(f"pe.recipe({joined(given)})", "object")


@RECIPES.rule("prep", "x training retain verbose")
def _prep(call: Call) -> Value:
    return Value(f"{call['x']}.prep({call.get('training', '')})", "object")


@RECIPES.rule("bake juice", "object new_data")
def _bake(call: Call) -> Value:
    return Value(f"{call['object']}.bake({call.get('new_data')})", "frame")


renamed(RECIPES, "initial_split", "data prop strata breaks pool", kind="object")
renamed(RECIPES, "training testing", "x", kind="frame")


SUPER_LEARNER.rule("method.NNLS method.NNLS2 method.NNloglik method.CC_LS method.AUC", "")(
    lambda call: literal(call.name)
)
