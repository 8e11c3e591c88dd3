"""Mathematical functions, summaries and distributions."""

from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import flattened
from r_compat.scripts.porting.tables.operators import as_column
from r_compat.scripts.porting.values import Value, dictionary, joined, keywords, literal

STATISTICS = Topic("Mathematics and statistics")


@STATISTICS.rule("log log2 log10 log1p exp expm1 sqrt abs sin cos tan tanh sign", "x base")
def _elementwise(call: Call) -> Value:
    x = call["x"].numeric
    base = f" / np.log({call['base']})" if "base" in call else ""
    return x.but(f"np.{call.name}({x}){base}")


@STATISTICS.rule("floor ceiling trunc", "x")
def _whole_part(call: Call) -> Value:
    x, name = call["x"].numeric, call.name.removesuffix("ing")
    return (
        x.but(f"math.{name}({x})", whole=True) if x.kind == "scalar" else x.but(f"np.{name}({x})")
    )


@STATISTICS.rule("signif", "x digits")
def _significant(call: Call) -> Value:
    x, digits = call["x"], f"'.{call.option('digits', 6)}g'"
    if x.kind == "scalar":
        return x.but(f"float(format({x}, {digits}))")
    return x.series.but(f"{x.series}.map(lambda number: float(format(number, {digits})))")


@STATISTICS.rule("round", "x digits")
def _round(call: Call) -> Value:
    x = call["x"].numeric
    digits = (
        call["digits"].integer.code if "digits" in call and call["digits"].constant != 0 else ""
    )
    if x.kind == "scalar":
        return x.but(f"round({x}, {digits})", whole=not digits)
    if x.kind == "object":
        raise call.refuse("this object")
    return x.but(f"{x}.round({digits})")


@STATISTICS.rule("mean sum median sd var prod any all min max", "... na.rm trim")
def _reduction(call: Call) -> Value:
    values = call.rest()
    if "trim" in call:
        return Value(
            f"scipy.stats.trim_mean({values[0].series}.dropna(), {call['trim']})", "scalar"
        )
    if (
        len(values) > 1
        and call.name in ("min", "max", "sum")
        and all(v.kind == "scalar" for v in values)
    ):
        return Value(
            f"{call.name}([{joined(values)}])", "scalar", whole=all(v.whole for v in values)
        )
    if len(values) > 1 and call.name in ("min", "max", "sum"):
        values = [Value(f"np.r_[{joined(values)}]", "array")]
    if len(values) != 1 or (call.name == "var" and values[0].kind == "frame"):
        raise call.refuse()
    x, name = values[0], {"sd": "std"}.get(call.name, call.name)
    x = (flattened(x) if x.type.has_na else x.unlabelled) if x.kind == "frame" else x
    whole = name in ("sum", "min", "max") and (x.whole or x.type.mode == "logical")
    if x.kind == "series" or x.type.has_na:
        keeps = "skipna=False" if x.type.has_na and not call.option("na.rm") else ""
        return Value(f"{x.series}.{name}({keeps})", "scalar", whole=whole)
    if x.kind in ("object", "dict"):
        raise call.refuse("this object")
    sample = ", ddof=1" if name in ("std", "var") else ""
    return Value(f"np.{name}({x}{sample})", "scalar", whole=whole)


@STATISTICS.rule("quantile", "x probs na.rm names")
def _quantile(call: Call) -> Value:
    shares = call["probs"] if "probs" in call else Value("[0, 0.25, 0.5, 0.75, 1]", "list")
    kind = "scalar" if shares.kind == "scalar" else "series"
    return call.result(f"{call['x'].series}.quantile({shares})", kind)  # type: ignore[arg-type]


@STATISTICS.rule("diff", "x")
def _differences(call: Call) -> Value:
    x = call["x"]
    return Value(f"{x}.diff()", "frame") if x.kind == "object" else Value(f"np.diff({x})", "array")


@STATISTICS.rule("pmin pmax", "...")
def _parallel_extreme(call: Call) -> Value:
    a, *others = sorted(
        (as_column(v).numeric for v in call.rest()), key=lambda value: not value.is_pandas
    )
    for b in others:
        a = a.but(
            f"np.{call.name[1:]}imum({a}, {b.beside(a)})", b.kind if a.kind == "scalar" else a.kind
        )
    return a


@STATISTICS.rule("cor", "x y use method")
def _correlation(call: Call) -> Value:
    x, method = call["x"], f"method={call['method']}" if "method" in call else ""
    if "y" not in call:
        complete = ".dropna()" if call.option("use", "").startswith("complete") else ""
        return Value(f"{x}{complete}.corr({method})", "frame")
    y = call["y"]
    if y.kind == "frame":
        raise call.refuse("two tables")
    x = x.series
    y = y if y.is_pandas and y.rows is x.rows else y.but(f"pd.Series({y.unlabelled}, {x}.index)")
    if x.kind == "frame":
        return Value(f"{x}.corrwith({y}, {method})", "series")
    return Value(f"{x}.corr({y}, {method})", "scalar")


@STATISTICS.rule("scale", "x center scale")
def _scale(call: Call) -> Value:
    x = call.scope.stored(call["x"].series, "unscaled")
    code, parts = f"{x}", {}
    for parameter, symbol, usual in (("center", "-", "mean"), ("scale", "/", "std")):
        given = call.get(parameter, literal(True))
        if given.constant is False:
            continue
        if given.constant is not True:
            given = given.unlabelled
        elif parameter == "scale" and code == f"{x}":
            raise call.refuse("no centring")
        else:
            given = Value(f"{x}.{usual}()", "series" if x.kind == "frame" else "scalar")
        if f"scaled:{parameter}" in call.scope.texts and not call.scope.depth:
            name = call.scope.new_name(f"scaled_{parameter}")
            call.scope.emit(f"{name} = {given}")
            given = parts[f"scaled:{parameter}"] = given.having(code=name)
        code = f"({code} {symbol} {given})"
    return x.but(code, parts=parts)


@STATISTICS.rule("attr", "x which")
def _attribute(call: Call) -> Value:
    if call.option("which") not in call["x"].parts:
        raise call.refuse("an attribute other than those of scale()")
    if call.seen("x").is_a("performance"):  # An S4 object's slots are its attributes.
        return call.scope.raw(replace(call.node, name="slot"))
    return call["x"].parts[call.option("which")]


@STATISTICS.rule("sweep", "x MARGIN STATS FUN")
def _sweep(call: Call) -> Value:
    methods = {"-": "sub", "+": "add", "/": "div", "*": "mul"}
    method = methods[call.nodes["FUN"].name if "FUN" in call else "-"]
    axis = call.option("MARGIN") - 1
    return call["x"].but(f"{call['x']}.{method}({call['STATS'].unlabelled}, axis={axis})")


@STATISTICS.rule("rowSums rowMeans colSums colMeans", "x na.rm")
def _margins(call: Call) -> Value:
    x, name = call["x"], call.name[3:-1].lower()
    keeps = "skipna=False" if x.type.has_na and not call.option("na.rm") else ""
    if call.name.startswith("row"):
        return x.but(f"{x}.{name}(axis=1, {keeps})", "series")
    return Value(f"{x}.{name}({keeps})", "series")


STATISTICS.template("cumsum", "x", "{x.series}.cumsum()")
STATISTICS.template("cumprod", "x", "{x.series}.cumprod()")
STATISTICS.template("cummax", "x", "{x.series}.cummax()")
STATISTICS.template("cummin", "x", "{x.series}.cummin()")
STATISTICS.template(
    "mad", "x na.rm", "1.4826 * scipy.stats.median_abs_deviation({x}, nan_policy='omit')", "scalar"
)
STATISTICS.template("outer", "X Y", "pd.DataFrame(np.outer({X}, {Y}))", "frame")

STATISTICS.template("range", "x na.rm", "[np.nanmin({x}), np.nanmax({x})]", "list")
STATISTICS.template("IQR", "x na.rm", "np.subtract(*np.nanquantile({x}, [0.75, 0.25]))", "scalar")
STATISTICS.template("weighted.mean", "x w", "np.average({x}, weights={w})", "scalar")
STATISTICS.template("plogis", "q", "scipy.special.expit({q.numeric})")
STATISTICS.template("qlogis", "p", "scipy.special.logit({p.numeric})")
STATISTICS.template(
    "max.col", "m ties.method", "np.argmax({m.unlabelled}, axis=1)", "array", from_zero=True
)


@STATISTICS.rule("rank", "x ties.method")
def _rank(call: Call) -> Value:
    x, ties = call["x"].series, call.option("ties.method", "average")
    if ties not in ("average", "first", "min", "max"):
        raise call.refuse("such ties")
    return x.but(f"{x}.rank({'' if ties == 'average' else f'method={ties!r}'})")


@STATISTICS.rule("cov", "x y")
def _covariance(call: Call) -> Value:
    if "y" in call:
        return Value(f"np.cov({call['x']}, {call['y']})[0, 1]", "scalar")
    return Value(f"{call['x']}.cov()", "frame")


@STATISTICS.rule("crossprod", "x y")
def _cross_product(call: Call) -> Value:
    x = call.scope.stored(call["x"].numeric, "left")
    y = call.get("y", x)
    return call.result(f"{x}.T @ {y.beside(x)}" if x.kind == "frame" else f"np.dot({x}, {y})")


@STATISTICS.rule("skewness kurtosis", "x na.rm")
def _shape(call: Call) -> Value:
    """As in e1071."""
    power, less = (3, "") if call.name == "skewness" else (4, " - 3")
    code = (
        f"{call['x'].series}.pipe(lambda v: (((v - v.mean()) / v.std()) ** {power}).mean(){less})"
    )
    return Value(code, "scalar")


@STATISTICS.rule("pnorm qnorm dnorm", "x mean sd lower.tail q p")
@STATISTICS.rule("pt qt pchisq qchisq", "x df lower.tail q p")
def _distribution(call: Call) -> Value:
    x = next(call[name] for name in ("x", "q", "p") if name in call).numeric
    is_lower = call.option("lower.tail", True)
    method = {"d": "pdf", "p": "cdf" if is_lower else "sf", "q": "ppf" if is_lower else "isf"}
    names = {"mean": "loc", "sd": "scale", "df": "df"}
    options = keywords(
        {ours: call[name].unlabelled for name, ours in names.items() if name in call}
    )
    family = call.name[1:].replace("chisq", "chi2")
    code = f"scipy.stats.{family}.{method[call.name[0]]}({joined([x, *options])})"
    return Value(code, "scalar" if x.kind == "scalar" and call.type.length < 2 else "array")


@STATISTICS.rule("boxplot.stats", "x")
def _outliers(call: Call) -> Value:
    """The values beyond the whiskers. Tukey's hinges are not quite the quartiles."""
    scope = call.scope
    if scope.depth or not call["x"].is_vector:
        raise call.refuse("this use")
    x, share, low, high = map(scope.new_name, ("present", "share", "low_hinge", "high_hinge"))
    scope.emit(f"{x} = {call['x'].series}.dropna()")
    scope.emit(f"{share} = ((len({x}) + 3) // 2 / 2 - 1) / (len({x}) - 1)")
    scope.emit(f"{low}, {high} = {x}.quantile([{share}, 1 - {share}])")
    reach = f"1.5 * ({high} - {low})"
    parts = {"out": Value(f"{x}[~{x}.between({low} - {reach}, {high} + {reach})]", "series")}
    return Value(dictionary(parts), "dict", parts=parts)


@STATISTICS.rule("boxplot", "x ... plot")
def _unplotted_box(call: Call) -> Value:
    if call.option("plot", True):
        raise call.refuse("R's graphics")
    return _outliers(call)


@STATISTICS.rule("solve", "a b")
def _solve(call: Call) -> Value:
    if "b" in call:
        return Value(f"np.linalg.solve({call['a']}, {call['b']})", "array")
    return Value(f"pd.DataFrame(np.linalg.inv({call['a']}))", "frame")
