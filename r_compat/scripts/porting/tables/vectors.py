"""Base R's vectors: making them, their statistics, factors, sorting and sampling."""

from dataclasses import replace
from itertools import pairwise

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.operators import as_column, condition
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import Value, dictionary, joined, keywords, literal, span, tidy

VECTORS = Topic("Vectors")
STATISTICS = Topic("Mathematics and statistics")
FACTORS = Topic("Factors")
RANDOM = Topic("Random numbers")
TYPE_TESTS = {
    "is.numeric": "dtype.kind in 'iuf'",
    "is.integer": "dtype.kind in 'iu'",
    "is.logical": "dtype.kind == 'b'",
    "is.factor": "dtype.name == 'category'",
    "is.character": "dtype.name in ('str', 'object')",
}
_LABEL = "lambda value: str(value).removesuffix('.0')"


@VECTORS.rule("c", "...")
def _concatenate(call: Call) -> Value:
    labels = [node.label for node in call.dots]
    parts = [call.scope.raw(n).single if n.label else call.scope.raw(n) for n in call.dots]
    if len(parts) == 1 and not labels[0]:
        return flattened(parts[0])
    if call.type.is_a("caretList"):
        lists = [_as_caret_list(part, label) for part, label in zip(parts, labels, strict=True)]
        return call.result(" + ".join(lists), "object")
    are_positions = bool(parts) and all(part.from_zero for part in parts)
    parts = parts if are_positions else [part.counted for part in parts]
    flags = {"from_zero": are_positions, "whole": all(part.whole for part in parts)}
    if any(labels):
        return _named_vector(call, parts, labels)
    items = [f"*{part}" if part.is_vector else f"{part}" for part in parts]
    if call.type.mode == "list" and any(part.kind == "dict" for part in parts):
        return call.result(" | ".join(map(format, parts)), "dict")
    if call.type.mode == "factor":
        return call.result(f"pd.concat([{joined(parts)}], ignore_index=True)", "series")
    if call.type.mode == "character" and any(part.type.mode == "double" for part in parts):
        items = [
            i if p.type.mode != "double" else f"str({i})" for i, p in zip(items, parts, strict=True)
        ]
    return call.result(f"[{joined(items)}]", "list", **flags)


def _as_caret_list(part: Value, label: str) -> str:
    if part.type.is_a("caretList"):
        return f"{part}"
    models = f"[{part}]" if part.kind == "object" else f"{part}"
    if label and part.kind == "object":  # R adds the method to the name.
        return f"pe.as_caret_list({{{label + '.'!r} + {part}.method: {part}}})"
    return f"pe.as_caret_list({dictionary({label: part}) if label else models})"


def _named_vector(call: Call, parts: list[Value], labels: list[str]) -> Value:
    entries = []
    for part, label in zip(parts, labels, strict=True):
        if label and part.kind != "scalar" and call.type.mode != "list":
            raise call.refuse("a name for several values")
        if not label and part.kind not in ("series", "dict"):
            raise call.refuse("some names missing")
        entries.append(f"{label!r}: {part}" if label else f"**{part}")
    if call.type.mode == "list":
        return call.result(f"{{{joined(entries)}}}", "dict")
    return call.result(f"pd.Series({{{joined(entries)}}})", "series")


def flattened(x: Value) -> Value:
    if x.kind == "frame" and list(x.type.dim[1:]) == [1]:
        return x.but(f"{x}.iloc[:, 0]", "series")
    return x.but(f"{x}.to_numpy().ravel('F')", "array") if x.kind == "frame" else x


@VECTORS.rule("append", "x values")
def _append(call: Call) -> Value:
    return call.result(f"[*{call['x'].listed}, *{call['values'].listed}]", "list")


@VECTORS.rule("list", "...")
def _list(call: Call) -> Value:
    parts = [call.scope.raw(node) for node in call.dots]
    labels = [node.label for node in call.dots]
    if parts and not any(labels):
        return call.result(f"[{joined(parts)}]", "list", element=parts[0])
    if not all(labels):
        raise call.refuse("some names missing")
    named = dict(zip(labels, parts, strict=True))
    return call.result(dictionary(named), "dict", parts=named, element=parts[0] if parts else None)


@VECTORS.rule("as.vector drop unname", "x mode")
def _plain(call: Call) -> Value:
    x = call.raw("x")
    if call.type.mode == "character" and x.type.mode == "factor":
        return _as_character(call)
    if x.kind == "dict":
        return x.listed
    return x if call.type.dim else flattened(x)


@VECTORS.rule("unlist", "x use.names")
def _unlist(call: Call) -> Value:
    x = call.raw("x")
    if x.kind == "frame":
        return flattened(x)
    if x.type.mode != "list" or x.kind == "scalar":
        return x
    if x.type.length == call.type.length:
        return call.result(f"pd.Series({x})", "series")
    if x.element and x.element.type.mode == "factor":
        return call.result(f"pd.concat({x.listed}, ignore_index=True)", "series")
    is_positions = bool(x.element and x.element.from_zero)
    return call.result(f"np.concatenate(list({x.listed}))", "array", from_zero=is_positions)


@VECTORS.rule("as.numeric as.double as.integer", "x")
def _as_numeric(call: Call) -> Value:
    x = flattened(call.raw("x"))
    if x.kind == "scalar" and x.type.mode not in ("character", "factor", "logical"):
        return x.integer if call.name == "as.integer" else x
    if x.type.mode == "mixed":
        return x.but(f"{x}.cat.codes + 1 if {x}.dtype == 'category' else pd.to_numeric({x})")
    if x.type.mode == "factor":
        codes = f"{x}.cat.codes.astype(int) + 1"
        return x.but(f"({codes}).where({x}.notna())" if x.type.has_na else codes)
    if x.kind == "dict":
        return call.result(f"list({x}.values())", "list")
    if x.type.mode == "character":
        return x.but(f"pd.to_numeric({x}, errors='coerce')", x.numeric.kind)
    if x.type.mode == "logical" or (call.name == "as.integer" and not x.from_zero):
        if x.type.has_na:
            return x.but(f"np.trunc({x}.astype(float))")
        return x.integer
    if not x.is_vector:
        raise call.refuse("this object")
    return x


@VECTORS.rule("as.character", "x")
def _as_character(call: Call) -> Value:
    return as_text(call["x"])


def as_text(x: Value) -> Value:
    if x.type.mode == "character":
        return x
    if x.kind == "scalar":
        return x.but(f"f'{{{x}:.15g}}'" if x.type.mode == "double" and not x.whole else f"str({x})")
    x = x.series
    if x.type.mode == "factor":
        return x.but(f"{x}.astype(str).where({x}.notna())" if x.type.has_na else f"{x}.astype(str)")
    if x.type.mode in ("mixed", ""):
        return x.but(f"{x}.astype(object).map({_LABEL}, na_action='ignore')")
    if x.type.mode == "logical":
        return x.but(f"{x}.map({{True: 'TRUE', False: 'FALSE'}})")
    return x.but(f"{x}.map('{{:.15g}}'.format, na_action='ignore')")


@VECTORS.rule("as.logical", "x")
def _as_logical(call: Call) -> Value:
    x = call["x"]
    if x.type.is_text or x.type.has_na:
        raise call.refuse("text or missing values")
    return x.numeric.but(f"{x.numeric} != 0")


@VECTORS.rule(" ".join(TYPE_TESTS), "x")
def _type_test(call: Call) -> Value:
    return Value(f"{call['x'].series}.{TYPE_TESTS[call.name]}", "scalar")


@VECTORS.rule("length", "x")
def _length(call: Call) -> Value:
    x = call.raw("x")
    if x.kind == "frame":
        return Value(
            f"{x}.shape[1]" if x.type.mode == "list" else f"{x}.size", "scalar", whole=True
        )
    return literal(1) if x.kind == "scalar" else Value(f"len({x})", "scalar", whole=True)


@VECTORS.rule("seq_along", "x")
def _seq_along(call: Call) -> Value:
    return span(literal(1), _length(call))


@VECTORS.rule("seq_len", "n")
def _seq_len(call: Call) -> Value:
    return span(literal(1), call["n"])


@VECTORS.rule("seq seq.int", "from to by length.out")
def _seq(call: Call) -> Value:
    first = call["from"] if "from" in call else literal(1)
    if "length.out" in call:
        count = call["length.out"].integer
        if "to" in call:
            return Value(f"np.linspace({first}, {call['to']}, {count})", "array")
        return Value(f"{first} + np.arange({count}) * {call.get('by', 1)}", "array")
    if "to" not in call:
        return span(
            literal(1),
            first if first.kind == "scalar" else literal(0).but(f"len({first})", whole=True),
        )
    last = call["to"]
    if "by" not in call:
        return span(first, last)
    step = call["by"]
    if first.whole and last.whole and step.whole:
        beyond = "- 1" if (step.constant or 1) < 0 else "+ 1"
        return Value(f"np.arange({first}, {last} {beyond}, {step})", "array", whole=True)
    # As R computes it. np.arange(first, last, step) can differ in the last bit, and lacks the end.
    is_fixed = None not in (first.constant, last.constant, step.constant)
    terms = call.type.length if is_fixed else f"int(({last} - {first}) / {step} + 1e-10) + 1"
    return Value(f"{first} + np.arange({terms}) * {step}", "array")


@VECTORS.rule("rep rep_len", "x times each length.out")
def _rep(call: Call) -> Value:
    x = call["x"]
    if x.type.mode == "factor":
        raise call.refuse("a factor")
    code = f"{x}"
    if "each" in call:
        code = f"np.repeat({code}, {call['each'].integer})"
    if "length.out" in call or call.name == "rep_len":
        code = (
            f"np.resize({code}, {call['length.out' if 'length.out' in call else 'times'].integer})"
        )
    elif "times" in call:
        times = call["times"].integer
        if x.kind == "scalar":  # Any number or text may be put into it later.
            holds = {"character": ", dtype=object", "double": ", dtype=float"}.get(x.type.mode, "")
            code = f"np.full({times}, {x}{holds})"
        else:
            code = f"np.{'tile' if times.kind == 'scalar' else 'repeat'}({code}, {times})"
    return Value(code, "array")


@VECTORS.rule("numeric double integer character logical", "length")
def _blank(call: Call) -> Value:
    return _filled(call, call.name)


@VECTORS.rule("vector", "mode length")
def _vector(call: Call) -> Value:
    return _filled(call, call.option("mode", "logical"))


def _filled(call: Call, mode: str) -> Value:
    if "length" not in call or call["length"].constant == 0:
        return Value("[]", "list")
    count = call["length"].integer
    if mode == "list":
        return Value(f"[None] * {count}", "list")
    return Value(
        f"np.full({count}, '', dtype=object)" if mode == "character" else f"np.zeros({count})",
        "array",
    )


@VECTORS.rule("ifelse if_else", "test yes no")
def _ifelse(call: Call) -> Value:
    test, yes, no = (as_column(call[name]) for name in ("test", "yes", "no"))
    if test.kind == "scalar":
        return yes.but(f"{yes} if {test} else {no}")
    if test.kind == "frame":
        if test.type.has_na or {yes.kind, no.kind} != {"scalar"}:
            raise call.refuse("a matrix")
        return test.but(f"{test}.map(lambda holds: {yes} if holds else {no})")
    if call.name == "ifelse":
        yes, no = (_codes(call, v) if v.type.mode == "factor" else v for v in (yes, no))
    if call.type.mode == "character":
        yes, no = (v if v.code == "np.nan" else as_text(v) for v in (yes, no))
    if no.kind == "series" and tidy(test.code) == tidy(f"{no}.isna()"):
        fill = (
            f"pd.Series({yes.unlabelled}, {no}.index)"
            if yes.is_vector and yes.rows is not no.rows
            else yes
        )
        return no.but(f"{no.widened(yes)}.fillna({fill})")
    chooser = (
        condition(call.scope, call.nodes["test"])
        if test.type.has_na and call["test"].kind != "frame"
        else test
    )
    if no.kind == "series" and no.type.mode != "logical" and not test.type.has_na:
        return no.but(f"{no.widened(yes)}.mask({test.beside(no)}, {yes.beside(no)})")
    if call.type.mode == "character":
        yes, no = (Value("None", "scalar") if v.code == "np.nan" else v for v in (yes, no))
    chosen = Value(f"np.where({chooser}, {yes}, {no})", "array")
    if test.type.has_na and test.parts and test.parts["rows"].rows is test.rows:
        return test.but(
            f"pd.Series({chosen}, {test.parts['rows']}.index).mask({test.parts['gaps']})"
        )
    if test.type.has_na:
        return test.but(f"pd.Series({chosen}, {test}.index).mask({test}.isna())")
    return chosen


def _codes(call: Call, x: Value) -> Value:
    if x.type.has_na or x.kind != "series":
        raise call.refuse("a factor, of which R takes the codes")
    return x.but(f"{x}.cat.codes.astype(int) + 1", type=replace(x.type, mode="integer"))


@VECTORS.rule("is.na is.nan", "x")
def _is_na(call: Call) -> Value:
    x = call["x"]
    return x.but(f"{x}.isna()") if x.is_pandas else x.but(f"pd.isna({x})", x.numeric.kind)


@VECTORS.rule("which", "x")
def _which(call: Call) -> Value:
    test = condition(call.scope, call.nodes["x"])
    if test.kind == "frame":
        raise call.refuse("a matrix")
    return Value(f"np.flatnonzero({test})", "array", from_zero=True, whole=True)


@VECTORS.rule("which.min which.max", "x")
def _which_extreme(call: Call) -> Value:
    x = call["x"]
    function = f"{'nan' if x.type.has_na else ''}arg{call.name[-3:]}"
    return Value(f"np.{function}({x})", "scalar", from_zero=True, whole=True)


@VECTORS.rule("order", "... decreasing")
def _order(call: Call) -> Value:
    sign = "-" if call.option("decreasing") else ""
    keys = [f"{sign}{sort_key(as_column(key))}" for key in call.rest()]
    if len(keys) == 1:
        code = f"np.argsort(np.asarray({keys[0]}), kind='stable')"
    else:
        code = f"np.lexsort([{joined(reversed(keys))}])"
    return Value(code, "array", from_zero=True, whole=True)


def sort_key(x: Value) -> Value:
    """Numbers in R's order of the values."""
    if x.type.is_text:
        return x.but(f"pe.factor({x}).cat.codes", "series")
    return x.integer if x.type.mode == "logical" else x.numeric


@VECTORS.rule("sort", "x decreasing")
def _sort(call: Call) -> Value:
    x, falling = call.raw("x"), call.option("decreasing", False)
    if x.kind != "series" and not x.type.is_text and not x.type.has_na:
        return x.having(code=f"np.sort({x}){'[::-1]' if falling else ''}", kind="array", span=None)
    key = ", key=pe.factor" if x.type.mode == "character" else ""
    options = f"{'ascending=False, ' if falling else ''}kind='stable'{key}"
    present = f"{x.series}.dropna()" if x.type.has_na else f"{x.series}"
    return Value(f"{present}.sort_values({options})", "series", from_zero=x.from_zero)


@VECTORS.rule("rev", "x")
def _reverse(call: Call) -> Value:
    x = call.raw("x")
    return x.having(code=f"{x}{'.iloc' if x.is_pandas else ''}[::-1]", span=None, rows=object())


@VECTORS.rule("unique", "x")
def _unique(call: Call) -> Value:
    x = call.raw("x").series
    return x.having(code=f"{x}.drop_duplicates()", rows=object())


@VECTORS.rule("setdiff intersect union", "x y")
def _sets(call: Call) -> Value:
    x, y = call.raw("x"), call.raw("y").listed
    if x.kind == "frame" and call.name == "setdiff":
        found = f"pd.MultiIndex.from_frame({x}).isin(pd.MultiIndex.from_frame({y}))"
        return Value(f"{x}[~{found}].drop_duplicates()", "frame")
    if x.kind == "frame":
        raise call.refuse("tables")
    as_positions = y.from_zero and (x.from_zero or x.span is not None)
    if as_positions and x.span:
        x = x.but(f"range({x.span[0]} - 1, {x.span[1]})")
    x, y = (x, y) if as_positions else (x.counted.listed, y.counted)
    method = {"setdiff": "difference", "intersect": "intersection", "union": "union"}[call.name]
    code = f"pd.Index({x}).{method}({y}, sort=False)"
    if call.type.mode == "character":
        return Value(f"{code}.tolist()", "list")
    return Value(
        f"{code}.to_numpy()", "array", from_zero=as_positions, whole=x.whole or as_positions
    )


@VECTORS.rule("match", "x table")
def _match(call: Call) -> Value:
    if call.type.has_na:
        raise call.refuse("values that are not found")
    x, table = call["x"], call["table"]
    if x.kind == "scalar":
        return Value(f"list({table}).index({x})", "scalar", from_zero=True, whole=True)
    return Value(f"pd.Index({table}).get_indexer({x})", "array", from_zero=True, whole=True)


@VECTORS.rule("setNames set_names", "object nm")
def _set_names(call: Call) -> Value:
    x = call["object"]
    names = call.get("nm", x).listed
    if x.kind == "frame":
        return x.but(f"{x}.set_axis({names}, axis=1)")
    if x.type.mode == "list":
        return x.having(code=f"dict(zip({names}, {x.listed}))", kind="dict")
    return Value(f"{x.series}.set_axis({names})", "series")


@VECTORS.rule("replace", "x list values")
def _replace(call: Call) -> Value:
    x = call["x"].series
    if call.seen("list").mode != "logical" or call["values"].kind != "scalar":
        raise call.refuse()
    return x.but(
        f"{x}.mask({condition(call.scope, call.nodes['list']).beside(x)}, {call['values']})"
    )


@VECTORS.rule("split", "x f")
def _split(call: Call) -> Value:
    x = call.raw("x").series
    groups = f"{x}.groupby(pe.factor({call['f'].unlabelled}).array)"
    member = x.having(rows=object())
    return Value(f"{{str(level): part for level, part in {groups}}}", "dict", element=member)


@VECTORS.rule("ave", "x g FUN")
def _group_means(call: Call) -> Value:
    x = call["x"].series
    if "FUN" in call:
        raise call.refuse("`FUN`")
    return x.but(f"{x}.groupby({call['g'].beside(x)}).transform('mean')")


@VECTORS.rule("class", "x")
def _class(call: Call) -> Value:
    """Only for printing: the names are pandas' own."""
    x = call["x"]
    return Value(f"{x}.dtype" if x.kind == "series" else f"type({x})", "object")


VECTORS.template("isTRUE", "x", "bool({x})", "scalar")
VECTORS.template("is.finite", "x", "np.isfinite({x.numeric})")
VECTORS.template("is.infinite", "x", "np.isinf({x.numeric})")
VECTORS.template("is.null", "x", "{x} is None", "scalar")
VECTORS.template("anyNA", "x", "np.asarray(pd.isna({x})).any()", "scalar")
VECTORS.template("duplicated", "x", "{x.series}.duplicated()")
VECTORS.template("identical all.equal", "x y", "np.array_equal({x}, {y})", "scalar")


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
    x, rounded = call["x"], f"float(f'{{number:.{call.option('digits', 6)}g}}')"
    if x.kind == "scalar":
        return x.but(f"(lambda number: {rounded})({x})")
    return x.series.but(f"{x.series}.map(lambda number: {rounded})")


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


@STATISTICS.rule("mean sum median sd var prod any all min max", "... na.rm")
def _reduction(call: Call) -> Value:
    values = call.rest()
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


@STATISTICS.rule("pmin pmax", "a b")
def _parallel_extreme(call: Call) -> Value:
    a, b = sorted((call["a"].numeric, call["b"].numeric), key=lambda value: not value.is_pandas)
    kind = b.kind if a.kind == "scalar" else a.kind
    return a.but(f"np.{call.name[1:]}imum({a}, {b.beside(a)})", kind)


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
STATISTICS.template("rank", "x", "{x.series}.rank()")

STATISTICS.template("range", "x na.rm", "[np.nanmin({x}), np.nanmax({x})]", "list")
STATISTICS.template("IQR", "x na.rm", "np.subtract(*np.nanquantile({x}, [0.75, 0.25]))", "scalar")
STATISTICS.template("weighted.mean", "x w", "np.average({x}, weights={w})", "scalar")
STATISTICS.template("qnorm", "p", "NormalDist().inv_cdf({p})", "scalar")
STATISTICS.template("pnorm", "q", "NormalDist().cdf({q})", "scalar")
STATISTICS.template("plogis", "q", "1 / (1 + np.exp(-{q.numeric}))")
STATISTICS.template("qlogis", "p", "np.log({p.numeric} / (1 - {p.numeric}))")
STATISTICS.template(
    "max.col", "m ties.method", "np.argmax({m.unlabelled}, axis=1)", "array", from_zero=True
)


@FACTORS.rule("factor as.factor ordered as.ordered", "x levels labels ordered")
def _factor(call: Call) -> Value:
    x = as_column(call["x"])
    if call.name == "as.factor" and x.type.mode == "factor":
        return x
    options = {name: call[name] for name in ("levels", "labels", "ordered") if name in call}
    if "ordered" in call.name:
        options["ordered"] = literal(True)
    # A factor's levels are text in R, and comparisons and names rely on that.
    if "labels" in options:
        labels = options["labels"]
        if not labels.type.is_text:
            written = labels.constant and repr([str(label) for label in labels.constant])
            options["labels"] = labels.but(written or f"[str(label) for label in {labels}]")
        names = ""
    elif x.type.mode == "logical":
        names = ".cat.rename_categories({False: 'FALSE', True: 'TRUE'})"
    elif x.type.is_text or call.seen("levels").is_text:
        names = ""
    elif x.type.mode in ("mixed", ""):
        names = f".cat.rename_categories({_LABEL})"
    else:
        is_integer = x.whole or (x.type.mode == "integer" and not x.type.has_na)
        names = f".cat.rename_categories({'str' if is_integer else repr('{:.15g}') + '.format'})"
    code = f"pe.factor({joined([x.listed, *keywords(options)])}){names}"
    return x.but(code, "series") if x.is_pandas else Value(code, "series")


@FACTORS.rule("relevel fct_relevel", "x ref")
def _relevel(call: Call) -> Value:
    x, first = call["x"], call["ref"]
    if first.kind != "scalar" or x.type.mode != "factor":
        raise call.refuse()
    first = first if first.type.is_text else first.but(f"{x}.cat.categories[{first} - 1]")
    return x.but(f"{x}.cat.reorder_categories([{first}, *{x}.cat.categories.drop({first})])")


@FACTORS.rule("droplevels", "x")
def _drop_levels(call: Call) -> Value:
    x = call["x"]
    if x.kind == "frame":
        return x.but(f"{x}.apply(lambda c: pe.factor(c) if c.dtype == 'category' else c)")
    return x.but(f"{x}.cat.remove_unused_categories()")


@FACTORS.rule("cut", "x breaks labels include.lowest right")
def _cut(call: Call) -> Value:
    x = call["x"].numeric.series
    if "labels" not in call:
        call.nodes["labels"] = _interval_labels(call)
    options = {
        n.replace(".", "_"): call[n] for n in ("labels", "include.lowest", "right") if n in call
    }
    if call["labels"].constant is False:
        return x.but(f"pd.cut({x}, {call['breaks']}, {joined(keywords(options))}) + 1")
    return x.but(f"pd.cut({x}, {call['breaks']}, {joined(keywords(options))}, ordered=False)")


def _interval_labels(call: Call) -> Node:
    """R's labels, where the breaks are written out and need no more than its three digits."""
    try:
        breaks = [float(node.text) for node in call.nodes["breaks"].arguments]
    except ValueError:
        breaks = []
    ends = [f"{end:.3g}".replace("inf", "Inf") for end in breaks]
    is_plain = call.nodes["breaks"].calls("c") and call.nodes.keys() == {"x", "breaks"}
    if not (is_plain and ends) or list(map(float, ends)) != breaks:
        raise call.refuse("labels that R makes up")
    ends[-1] = ends[-1].replace("Inf", " Inf")
    return Node("call", "c", arguments=[Node("character", f"({a},{b}]") for a, b in pairwise(ends)])


@FACTORS.rule("levels", "x")
def _levels(call: Call) -> Value:
    if call.seen("x").mode != "factor":
        raise call.refuse("something other than a factor")
    return Value(f"list({call['x']}.cat.categories)", "list")


FACTORS.template("nlevels", "x", "len({x}.cat.categories)", "scalar", whole=True)


@RANDOM.rule("set.seed", "seed kind normal.kind sample.kind")
def _set_seed(call: Call) -> Value:
    options = {n.replace(".", "_"): call[n] for n in call.nodes if n != "seed" and n in call}
    if call.scope.sample_kind:
        options.setdefault("sample_kind", call.scope.sample_kind)
    call.scope.sample_kind = options.get("sample_kind")  # R keeps it for later seeds.
    return Value(f"pe.set_seed({joined([call['seed'].integer, *keywords(options)])})", "object")


@RANDOM.rule("RNGversion", "vstr")
def _version(call: Call) -> Value:
    is_old = [int(part) for part in call.option("vstr").split(".")] < [3, 6]
    call.scope.sample_kind = literal("Rounding") if is_old else None
    return Value("None", "object")


@RANDOM.rule("RNGkind", "sample.kind")
def _generator(call: Call) -> Value:
    if not call.nodes["sample.kind"].label:
        raise call.refuse("another generator")
    call.scope.sample_kind = call["sample.kind"]
    return Value("None", "object")


@RANDOM.rule("sample sample.int", "x size replace prob n")
def _sample(call: Call) -> Value:
    x = call.raw("n" if "n" in call else "x")
    if x.kind == "frame" and x.type.is_a("data.frame"):
        return x.but(
            f"{x}[pe.sample({x}.columns, {call['size'].integer if 'size' in call else ''})]"
        )
    options = keywords({name: call[name] for name in ("replace", "prob") if name in call})
    size = [call["size"].integer] if "size" in call else []
    count = (
        x.counted.integer
        if x.kind == "scalar"
        else x.span[1]
        if x.span and x.span[0].constant == 1
        else None
    )
    if count and "replace" in call and isinstance(count.constant, int) and count.constant <= 20:
        x, count = span(literal(1), count), None  # Such numbers are groups, not rows.
    code = f"pe.sample({joined([count or x, *size, *options])})"
    is_series = x.kind == "series" and not count
    made = Value(code, "series" if is_series else "array", from_zero=bool(count) or x.from_zero)
    made = made.having(whole=bool(count) or x.whole)
    if is_series and call.type.repeats:
        made = made.having(code=f"{made}.reset_index(drop=True)")
    if size and size[0].constant == 1:
        return made.having(code=f"{made}.item()", kind="scalar")
    return made


@RANDOM.rule("runif", "n min max")
@RANDOM.rule("rnorm", "n mean sd")
def _draw(call: Call) -> Value:
    options = {name: call[name] for name in call.nodes if name != "n"}
    count = call["n"].integer
    if any(value.kind != "scalar" for value in options.values()):
        if call.name != "rnorm":
            raise call.refuse("several limits")
        mean, spread = (
            options.get(name, literal(usual)).unlabelled for name, usual in (("mean", 0), ("sd", 1))
        )
        return Value(f"{mean} + {spread} * pe.rnorm({count})", "array")
    code = f"pe.{call.name}({joined([count, *keywords(options)])})"
    return Value(f"{code}.item()", "scalar") if count.constant == 1 else Value(code, "array")


@RANDOM.rule("rbinom", "n size prob")
def _coin(call: Call) -> Value:
    """R inverts one uniform number for each toss, from the likelier side."""
    if call.option("size") != 1:
        raise call.refuse("a size other than 1")
    chance, draws = (
        call.scope.stored(call["prob"].unlabelled, "chance"),
        f"pe.runif({call['n'].integer})",
    )
    if chance.constant is not None and chance.kind == "scalar":
        test = f"{draws} < {chance}" if chance.constant > 0.5 else f"{draws} >= 1 - {chance}"
    else:
        test = f"({draws} < np.maximum({chance}, 1 - {chance})) == ({chance} > 0.5)"
    return Value(f"({test}).astype(int)", "array", whole=True)
