"""Changing and testing a vector's type."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.values import Value

CONVERSIONS = Topic("Types")
TYPE_TESTS = {
    "is.numeric": "dtype.kind in 'iuf'",
    "is.integer": "dtype.kind in 'iu'",
    "is.logical": "dtype.kind == 'b'",
    "is.factor": "dtype.name == 'category'",
    "is.character": "dtype.name in ('str', 'object')",
}
LABEL = "lambda value: str(value).removesuffix('.0')"


def flattened(x: Value) -> Value:
    if x.kind == "frame" and list(x.type.dim[1:]) == [1]:
        return x.but(f"{x}.iloc[:, 0]", "series")
    return x.but(f"{x}.to_numpy().ravel('F')", "array") if x.kind == "frame" else x


@CONVERSIONS.rule("as.vector drop unname", "x mode")
def _plain(call: Call) -> Value:
    x = call.raw("x")
    if call.type.mode == "character" and x.type.mode == "factor":
        return _as_character(call)
    if x.kind == "dict":
        return x.listed
    return x if call.type.dim else flattened(x)


@CONVERSIONS.rule("unlist", "x use.names")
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


@CONVERSIONS.rule("as.numeric as.double as.integer", "x")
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


@CONVERSIONS.rule("as.character", "x")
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
        return x.but(f"{x}.astype(object).map({LABEL}, na_action='ignore')")
    if x.type.mode == "logical":
        return x.but(f"{x}.map({{True: 'TRUE', False: 'FALSE'}})")
    return x.but(f"{x}.map('{{:.15g}}'.format, na_action='ignore')")


@CONVERSIONS.rule("as.logical", "x")
def _as_logical(call: Call) -> Value:
    x = call["x"]
    if x.type.is_text or x.type.has_na:
        raise call.refuse("text or missing values")
    return x.numeric.but(f"{x.numeric} != 0")


@CONVERSIONS.rule(" ".join(TYPE_TESTS), "x")
def _type_test(call: Call) -> Value:
    return Value(f"{call['x'].series}.{TYPE_TESTS[call.name]}", "scalar")


@CONVERSIONS.rule("class", "x")
def _class(call: Call) -> Value:
    """Only for printing: the names are pandas' own."""
    x = call["x"]
    return Value(f"{x}.dtype" if x.kind == "series" else f"type({x})", "object")
