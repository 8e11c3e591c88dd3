"""Base R's counts and summaries by group."""

from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.applying import applied
from r_compat.scripts.porting.tables.conversions import as_text, flattened, labelling
from r_compat.scripts.porting.tables.selecting import in_r_spelling, with_columns
from r_compat.scripts.porting.trace import Node, RType
from r_compat.scripts.porting.values import Value, joined, keywords

GROUPING = Topic("Counts and groups")
_AGGREGATES = {name: name for name in ("mean", "sum", "median", "min", "max")} | {
    "sd": "std",
    "length": "size",
}


@GROUPING.rule("table", "... useNA dnn")
def _table(call: Call) -> Value:
    parts = call.rest()
    if len(parts) == 1 and parts[0].kind != "frame":
        x = parts[0]
        levels = x if x.type.mode == "factor" else f"pe.factor({x})"
        gaps = ", dropna=False" if "useNA" in call else ""
        is_number = x.type.mode in ("double", "integer")
        words = (
            labelling(call, x)
            if is_number
            else "{False: 'FALSE', True: 'TRUE'}"
            if x.type.mode == "logical"
            else "str"
        )
        names = "" if x.type.is_text else f".rename({words})"
        return Value(f"{levels}.value_counts(sort=False{gaps}){names}", "series", whole=True)
    if len(parts) == 1 and parts[0].type.length == 2 and parts[0].type.is_a("data.frame"):
        parts = list(with_columns(call.scope.stored(parts[0], "table")).values())
    if len(parts) != 2 or "useNA" in call:
        raise call.refuse()
    a, b = (flattened(part) for part in parts)
    if not call.scope.texts.isdisjoint(("TRUE", "FALSE", "0", "1")):  # A cell may be read by name.
        a, b = (
            v if v.type.is_text else as_text(v).having(type=RType(has_na=v.type.has_na))
            for v in (a, b)
        )
    if not (a.is_pandas and b.is_pandas and a.rows is b.rows):
        a, b = a.unlabelled, b.unlabelled
    labels = [node.label for node in call.dots]
    names = (
        f", rownames={labels[:1]!r}, colnames={labels[1:]!r}" if labels[1:] and all(labels) else ""
    )
    unused = "" if a.type.has_na or b.type.has_na else ", dropna=False"
    return Value(f"pd.crosstab({a}, {b}{names}{unused})", "frame", whole=True)


@GROUPING.rule("prop.table proportions", "x margin")
def _shares(call: Call) -> Value:
    x, margin = call["x"], call.option("margin")
    if x.kind == "series" or margin == 2:
        return x.but(f"{x}.pipe(lambda counts: counts / counts.sum())")
    total = "counts.sum(axis=1), axis=0" if margin else "counts.sum(axis=None)"
    return x.but(f"{x}.pipe(lambda counts: counts.div({total}))")


def _grouped(x: Value, keys: list[Value]) -> str:
    return f"{x}.groupby([{joined(keys)}])" if keys[1:] else f"{x}.groupby({keys[0]})"


def _summarised(call: Call, groups: str, values: RType, verb: str = "agg") -> str:
    """`groups` is a pandas groupby, and `FUN` gives one value for each."""
    function = call.nodes["FUN"]
    has_gaps = values.has_na and not any(node.label == "na.rm" for node in call.dots)
    if function.kind != "call" and function.name in _AGGREGATES and not has_gaps:
        name = _AGGREGATES[function.name]
        return f"{groups}.{name}()" if verb == "agg" else f"{groups}.{verb}({name!r})"
    part = Value(call.scope.spare_name("values"), "series", values)
    made = applied(call.scope, function, [part], call.dots)
    if verb == "agg" and made.kind != "scalar":
        raise call.refuse("several values for a group")
    return f"{groups}.{verb}(lambda {part.code}: {made})"


@GROUPING.rule("tapply", "X INDEX FUN ...")
def _by_group(call: Call) -> Value:
    x, index = call["X"].series, call.nodes["INDEX"]
    keys = [
        call.scope.value(node).beside(x)
        for node in (index.arguments if index.calls("list") else [index])
    ]
    if not all(key.is_vector for key in keys) or len(keys) > 2:
        raise call.refuse("these groups")
    code = _summarised(call, _grouped(x, keys), x.type)
    return Value(f"{code}.unstack()", "frame") if keys[1:] else Value(code, "series")


@GROUPING.rule("aggregate", "x by FUN ... data")
def _aggregate(call: Call) -> Value:
    """R sorts by the last group first."""
    formula, names = call.nodes["x"], list(call.type.names)
    if formula.calls("~"):
        table = call["data" if "data" in call else "by"]
        count = len({node.name for node in formula.arguments[1].walk() if node.kind == "name"})
        if not set(names) <= set(table.type.names):
            raise call.refuse("computed terms")
        table = in_r_spelling(table)
        complete = f"{table}.dropna(subset={names!r})" if table.type.has_na else f"{table}"
        values = replace(table.type.column(names[-1]), length=2)
    else:
        x, by = call["x"], call.nodes["by"]
        x = Value(f"pd.DataFrame({x})", "frame") if x.kind == "dict" else x.series
        if not by.calls("list"):
            raise call.refuse("these groups")
        count, values = len(by.arguments), RType(mode="double", has_na=x.type.has_na, length=2)
        keys = {
            name: call.scope.value(node).beside(x)
            for name, node in zip(names, by.arguments, strict=False)
        }
        complete = f"{x}" if x.kind == "frame" else f"{x}.to_frame('x')"
        complete += f".assign({joined(keywords(keys))})"
    groups = f"{complete}.groupby({names[:count][::-1]!r}, observed=True)[{names[count:]!r}]"
    reordered = f"[{names!r}]" if count > 1 else ""
    return Value(f"{_summarised(call, groups, values)}.reset_index(){reordered}", "frame")


@GROUPING.rule("xtabs", "formula data")
def _cross_tabulated(call: Call) -> Value:
    terms = call.nodes["formula"].arguments
    if len(terms) != 1 or not terms[0].calls("+"):
        raise call.refuse("this formula")
    with call.scope.inner(with_columns(call["data"])):
        return call.scope.raw(Node("call", "table", arguments=terms[0].arguments))


GROUPING.template(
    "addmargins",
    "A",
    "{A}.assign(Sum={A}.sum(axis=1)).T.assign(Sum=lambda d: d.sum(axis=1)).T",
    "frame",
)


@GROUPING.rule("split", "x f")
def _split(call: Call) -> Value:
    x = call.raw("x").series
    groups = f"{x}.groupby(pe.factor({call['f'].unlabelled}).array)"
    member = x.having(rows=object())
    return Value(f"{{str(level): part for level, part in {groups}}}", "dict", element=member)


@GROUPING.rule("ave", "x ... FUN")
def _by_own_group(call: Call) -> Value:
    x = call["x"].series
    keys, call.dots = [key.beside(x) for key in call.rest()], []
    call.nodes.setdefault("FUN", Node("name", "mean"))
    if not keys:
        whole = applied(call.scope, call.nodes["FUN"], [x])
        return x.but(f"pd.Series({whole}, {x}.index)")
    return x.but(_summarised(call, _grouped(x, keys), x.type, "transform"))
