"""Base R's counts and summaries by group."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import flattened
from r_compat.scripts.porting.values import Value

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
        names = "" if x.type.is_text else ".rename(str)"
        return Value(f"{levels}.value_counts(sort=False{gaps}){names}", "series", whole=True)
    if len(parts) != 2 or "useNA" in call:
        raise call.refuse()
    a, b = (flattened(part) for part in parts)
    if not (a.is_pandas and b.is_pandas and a.rows is b.rows):
        a, b = a.unlabelled, b.unlabelled
    labels = [node.label for node in call.dots]
    names = f", rownames={labels[:1]!r}, colnames={labels[1:]!r}" if all(labels) else ""
    unused = "" if a.type.has_na or b.type.has_na else ", dropna=False"
    return Value(f"pd.crosstab({a}, {b}{names}{unused})", "frame", whole=True)


@GROUPING.rule("prop.table proportions", "x margin")
def _shares(call: Call) -> Value:
    x, margin = call["x"], call.option("margin")
    if x.kind == "series" or margin == 2:
        return x.but(f"{x}.pipe(lambda counts: counts / counts.sum())")
    total = "counts.sum(axis=1), axis=0" if margin else "counts.sum(axis=None)"
    return x.but(f"{x}.pipe(lambda counts: counts.div({total}))")


@GROUPING.rule("tapply", "X INDEX FUN na.rm")
def _by_group(call: Call) -> Value:
    x, name = call["X"], call.nodes["FUN"].name
    if name not in _AGGREGATES or not call["INDEX"].is_vector:
        raise call.refuse("this function")
    return Value(
        f"{x.series}.groupby({call['INDEX'].beside(x.series)}).{_AGGREGATES[name]}()", "series"
    )


@GROUPING.rule("aggregate", "x data FUN")
def _aggregate(call: Call) -> Value:
    formula, name = call.nodes["x"], call.nodes["FUN"].name
    if not formula.calls("~") or formula.arguments[0].kind != "name" or name not in _AGGREGATES:
        raise call.refuse()
    outcome, groups = formula.arguments[0].name, list(call.type.names[:-1])
    each = f"{call['data']}.groupby({groups[::-1]!r})[{outcome!r}].{_AGGREGATES[name]}()"
    return Value(f"{each}.reset_index()[{list(call.type.names)!r}]", "frame")


@GROUPING.rule("split", "x f")
def _split(call: Call) -> Value:
    x = call.raw("x").series
    groups = f"{x}.groupby(pe.factor({call['f'].unlabelled}).array)"
    member = x.having(rows=object())
    return Value(f"{{str(level): part for level, part in {groups}}}", "dict", element=member)


@GROUPING.rule("ave", "x g FUN")
def _group_means(call: Call) -> Value:
    x = call["x"].series
    if "FUN" in call:
        raise call.refuse("`FUN`")
    return x.but(f"{x}.groupby({call['g'].beside(x)}).transform('mean')")
