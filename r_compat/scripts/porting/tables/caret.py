"""caret and caretEnsemble."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.arguments import data_arguments, passed_on, renamed
from r_compat.scripts.porting.tables.members import in_r_order
from r_compat.scripts.porting.trace import Node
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
    "sampling index indexOut predictionBounds seeds trim allowParallel"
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
