"""Printing and plotting, and calls that Python has no need of."""

import math

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.trace import STATSMODELS, Node
from r_compat.scripts.porting.values import Value, dictionary, joined, keywords, part_of, tidy

OUTPUT = Topic("Printing and plotting")
SILENT = Topic("Left out, since Python needs none of them")
_SILENT = (
    "library require suppressPackageStartupMessages install.packages p_load options rm gc "
    "pdf png jpeg svg dev.off par theme_set trellis.par.set registerDoParallel registerDoMC "
    "detach registerDoSEQ stopCluster stopImplicitCluster getDoParWorkers flush.console "
    "sessionInfo txtProgressBar setTxtProgressBar close Sys.sleep"
)
_PLOTS = {
    "dotplot": "dot",
    "bwplot": "box",
    "densityplot": "density",
    "xyplot": "scatter",
    "splom": "splom",
}
_PLOTTED = (
    "train",
    "caretStack",
    "caretList",
    "roc",
    "cv.glmnet",
    "CV.SuperLearner",
    "rfe",
    "rpart",
    "glmnet",
    "lm",
    "lift",
    "calibration",
    "performance",
)


@SILENT.rule(_SILENT, "...", evaluates="none")
def _nothing(call: Call) -> Value:
    return Value("None", "object")


def is_silent(node: Node) -> bool:
    if node.calls("suppressMessages", "suppressWarnings", "invisible") and node.arguments:
        return is_silent(node.arguments[0])
    if node.calls("if"):  # Installing what is missing.
        return any(inner.calls("install.packages") for inner in node.walk())
    if node.calls("for", "lapply", "sapply"):  # Loading packages by their names.
        return any(n.label == "character.only" for n in node.walk()) and not any(
            n.calls("<-", "=") for n in node.walk()
        )
    return node.calls(*_SILENT.split())


def shown(value: Value) -> str:
    """A statement whose value R printed."""
    value = value.parts.get("printout", value) if value.kind == "object" else value
    code = tidy(value.code)
    is_drawn = value.type.is_a("trellis", "ggplot") or code.endswith((".plot()", ".info()"))
    return code if is_drawn or code.startswith("print(") else f"print({value.counted})"


@OUTPUT.rule("print kable", "x ...")
def _print(call: Call) -> Value:
    return Value(shown(call.raw("x")), "object")


@OUTPUT.rule("cat message", "... sep")
def _cat(call: Call) -> Value:
    if any(node.label for node in call.dots):
        raise call.refuse("a file")
    parts = call.rest()
    separator = call.option("sep", " " if call.name == "cat" else "")
    last = parts[-1].constant if parts else None
    ends_line = isinstance(last, str) and last.endswith("\n")
    if ends_line:
        parts[-1:] = [parts[-1].but(repr(last[:-1]))] if last[:-1] else []  # type: ignore[index]
    options = [f"sep={separator!r}"] if separator != " " else []
    options += [] if ends_line or call.name == "message" else ["end=''"]
    items = [f"*{part}" if part.is_vector else part for part in parts]
    return Value(f"print({joined([*items, *options])})", "object")


@OUTPUT.rule("str glimpse", "x ...")
def _structure(call: Call) -> Value:
    x = call["x"]
    return Value(f"{x}.info()" if x.is_pandas else f"print({x})", "object")


@OUTPUT.rule("summary", "object ...")
def _summary(call: Call) -> Value:
    x = call["object"]
    if x.type.is_a("prcomp"):
        variances = f"{part_of(x, 'sdev')} ** 2"
        shares = f"{variances} / np.sum({variances})"
        rows = {
            "Standard deviation": part_of(x, "sdev"),
            "Proportion of Variance": f"np.round({shares}, 5)",
            "Cumulative Proportion": f"np.cumsum({shares}).round(5)",
        }
        table = Value(
            f"pd.DataFrame({dictionary(rows)}, {part_of(x, 'rotation')}.columns).T", "frame"
        )
        return Value(dictionary({"importance": table}), "dict", parts={"importance": table})
    if x.type.mode == "factor":
        return Value(f"{x}.value_counts(sort=False)", "series")
    if x.kind == "frame" and not x.type.is_a("diff.resamples"):
        return Value(f"{x}.describe(include='all')", "object")
    if x.is_vector and x.type.is_atomic:
        return Value(f"{x.series}.describe()", "object")
    if x.type.is_a("diff.resamples"):
        return x
    if x.kind != "object" or x.type.is_a("randomForest", "SuperLearner", "ranger"):
        raise call.refuse("this object")
    return Value(f"{x}.summary()", "frame" if call.type.is_a("data.frame") else "object")


@OUTPUT.rule(f"plot ggplot autoplot rpart.plot varImpPlot plotcp {' '.join(_PLOTS)}", "x ...")
def _plot(call: Call) -> Value:
    if "x" not in call:
        call.nodes["x"] = next(node for node in call.dots if node.label == "data")
    if not call.seen("x").is_a("resamples", "varImp.train", "randomForest", *_PLOTTED):
        raise call.refuse("R's graphics")
    x = call["x"]
    given = {node.label: node for node in call.dots}
    if x.type.is_a("performance") and x.parts["x.values"].constant != "fpr":
        raise call.refuse("these measures")
    if x.type.variant == STATSMODELS:
        raise call.refuse("this model")
    if "add" in given:
        raise call.refuse("`add`")
    titles = ("main", "xlab", "ylab", "metric", "top")
    options = keywords({name: call.scope.value(given[name]) for name in titles if name in given})
    if x.type.is_a("resamples"):
        options.insert(0, repr(_PLOTS.get(call.name, "dot")))
    elif call.name in ("autoplot", "densityplot", "varImpPlot"):
        function = {"varImpPlot": "plot_importance"}.get(call.name, call.name)
        return Value(f"pe.{function}({joined([x, *options])})", "object")
    elif call.name == "plotcp":
        options.insert(0, "'cp'")
    method = "plot_model" if "printout" in x.parts else "plot"
    return Value(f"{x}.{method}({joined(options)})", "object")


OUTPUT.template("Sys.time proc.time", "", "time.time()", "scalar")
OUTPUT.template("difftime", "time1 time2 units", "{time1} - {time2}", "scalar")


@OUTPUT.rule("format", "x digits nsmall big.mark format scientific")
def _format(call: Call) -> Value:
    x = call["x"].single
    if x.kind != "scalar" or x.type.mode not in ("double", "integer") or call.nodes.keys() == {"x"}:
        return Value(f"str({x})", "scalar")
    decimals, digits = call.option("nsmall"), call.option("digits", 7)
    style = f"{',' if 'big.mark' in call else ''}{f'.{decimals}f' if decimals else f'.{digits}g'}"
    return Value(f"format({x}, {style!r})", "scalar")


@OUTPUT.rule("percent", "x accuracy")
def _percent(call: Call) -> Value:
    if call["x"].single.kind != "scalar":
        raise call.refuse("several values")
    decimals = max(0, -round(math.log10(call.option("accuracy", 1))))
    return Value(f"format({call['x'].single}, '.{decimals}%')", "scalar")


@OUTPUT.rule("stopifnot", "...")
def _assert(call: Call) -> Value:
    for test in call.rest():
        call.scope.emit(f"assert {test if test.kind == 'scalar' else f'np.all({test})'}")
    return Value("None", "object")


@OUTPUT.rule("warning", "... call.")
def _warn(call: Call) -> Value:
    return Value(f"print('Warning:', {joined(call.rest())})", "object")


@OUTPUT.rule("stop", "... call.")
def _stop(call: Call) -> Value:
    call.scope.emit(f"raise RuntimeError({joined(call.rest())})")
    return Value("None", "object")


OUTPUT.template("conditionMessage", "c", "str({c})", "scalar")
