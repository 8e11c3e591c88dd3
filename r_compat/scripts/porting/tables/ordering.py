"""Sorting, sets and matching."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.operators import as_column
from r_compat.scripts.porting.values import Value, joined

ORDERING = Topic("Sorting and sets")


@ORDERING.rule("order", "... decreasing")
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


@ORDERING.rule("sort", "x decreasing")
def _sort(call: Call) -> Value:
    x, falling = call.raw("x"), call.option("decreasing", False)
    if x.kind == "object":
        raise call.refuse("this object")
    if x.kind != "series" and not x.type.is_text and not x.type.has_na:
        return x.having(code=f"np.sort({x}){'[::-1]' if falling else ''}", kind="array", span=None)
    key = ", key=pe.factor" if x.type.mode == "character" else ""
    options = f"{'ascending=False, ' if falling else ''}kind='stable'{key}"
    present = f"{x.series}.dropna()" if x.type.has_na else f"{x.series}"
    return Value(f"{present}.sort_values({options})", "series", from_zero=x.from_zero)


@ORDERING.rule("rev", "x")
def _reverse(call: Call) -> Value:
    x = call.raw("x")
    return x.having(code=f"{x}{'.iloc' if x.is_pandas else ''}[::-1]", span=None, rows=object())


@ORDERING.rule("unique", "x")
def _unique(call: Call) -> Value:
    x = call.raw("x").series
    return x.having(code=f"{x}.drop_duplicates()", rows=object())


@ORDERING.rule("setdiff intersect union", "x y")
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


@ORDERING.rule("match", "x table")
def _match(call: Call) -> Value:
    if call.type.has_na:
        raise call.refuse("values that are not found")
    x, table = call["x"], call["table"]
    if x.kind == "scalar":
        return Value(f"list({table}).index({x})", "scalar", from_zero=True, whole=True)
    return Value(f"pd.Index({table}).get_indexer({x})", "array", from_zero=True, whole=True)
