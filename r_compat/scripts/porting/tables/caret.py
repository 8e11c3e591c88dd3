"""caret and caretEnsemble."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.arguments import data_arguments, passed_on, renamed
from r_compat.scripts.porting.tables.members import in_r_order
from r_compat.scripts.porting.values import (
    ROWS,
    Kind,
    Value,
    argument_name,
    joined,
    keywords,
    parameter_name,
)

CARET = Topic("caret and caretEnsemble")
_TRAIN = (
    "x y method preProcess ... form data weights metric maximize trControl tuneGrid tuneLength "
    "na.action"
)
_CONTROL = (
    "method number repeats p search initialWindow horizon fixedWindow skip verboseIter returnData "
    "returnResamp savePredictions classProbs summaryFunction selectionFunction preProcOptions "
    "sampling index indexOut predictionBounds seeds trim allowParallel timingSamps"
)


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
    call.give("trControl", control.having(code=name))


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
    if call.name == "createFolds":  # Each row's fold, which counts from 1 here too.
        return Value(code, "array", whole=True)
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


@CARET.rule("sample.split", "Y SplitRatio")
def _sample_split(call: Call) -> Value:
    """Given a table, R splits its columns, and the result is later repeated down the rows."""
    if call.seen("Y").is_a("data.frame"):
        call.give("Y", Value(f"range({call['Y']}.shape[1])", "list"))
    return Value(f"pe.sample_split({joined(passed_on(call, ['Y']))})", "array")


@CARET.rule("dummyVars", "formula data sep levelsOnly fullRank")
def _dummy_variables(call: Call) -> Value:
    if call.option("levelsOnly"):
        raise call.refuse("`levelsOnly`")
    return Value(f"pe.dummy_vars({joined(passed_on(call, ['formula'], ['levelsOnly']))})", "object")


@CARET.rule("best", "x metric maximize")
@CARET.rule("oneSE", "x metric num maximize")
@CARET.rule("tolerance", "x metric tol maximize")
def _selection_rule(call: Call) -> Value:
    """The first row that is as good as the best, but for some slack."""
    table, metric = call.scope.stored(call["x"], "results"), call.option("metric")
    scores, extreme = f"{table}[{metric!r}]", "max" if call.option("maximize") else "min"
    gaps = f"({scores} - {scores}.{extreme}()).abs()"
    if call.name == "best":
        code = f"{scores}.arg{extreme}()"
    elif call.name == "oneSE":
        spread = f"{table}[{metric + 'SD'!r}].iloc[{scores}.arg{extreme}()]"
        code = f"np.argmax({gaps} <= {spread} / np.sqrt({call['num']}))"
    else:
        code = f"np.argmax({gaps} / {scores}.{extreme}() * 100 < {call.get('tol', 1.5)})"
    return Value(code, "scalar", from_zero=True, whole=True)


CARET.template("class2ind", "x", "pd.get_dummies({x}, dtype=int)")


@CARET.rule("featurePlot", "x y plot ...")
def _feature_plot(call: Call) -> Value:
    call.dots = []  # lattice's settings.
    return Value(f"pe.feature_plot({joined(passed_on(call, ['x', 'y', 'plot']))})", "object")


@CARET.rule("filterVarImp", "x y")
def _filter_importance(call: Call) -> Value:
    y = call["y"]
    if y.type.n_levels != 2:
        raise call.refuse("anything but two classes")
    areas = f"pe.col_auc({call['x']}, {y.beside(call['x'])})"
    return Value(
        f"pd.DataFrame(dict.fromkeys(pe.make_names({y}.cat.categories), {areas}))", "frame"
    )
