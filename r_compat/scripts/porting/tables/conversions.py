"""Changing and testing a vector's type."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.trace import RType
from r_compat.scripts.porting.values import Value

CONVERSIONS = Topic("Types")
TYPE_TESTS = {
    "is.numeric": "dtype.kind in 'iuf'",
    "is.integer": "dtype.kind in 'iu'",
    "is.logical": "dtype.kind == 'b'",
    "is.factor": "dtype.name == 'category'",
    "is.character": "dtype.name in ('str', 'object')",
}
_CLASSES = {"int64": "integer", "float64": "numeric", "bool": "logical", "category": "factor"}
LABEL = "lambda value: str(value).removesuffix('.0')"


def flattened(x: Value) -> Value:
    if x.kind == "frame" and list(x.type.dim[1:]) == [1]:
        return x.but(f"{x}.iloc[:, 0]", "series")
    numbers = "float" if x.type.modes and set(x.type.modes) == {"double", "integer"} else ""
    return x.but(f"{x}.to_numpy({numbers}).ravel('F')", "array") if x.kind == "frame" else x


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
        return call.result(f"pd.Series({x})", "series", respelled=x.respelled)
    if x.element and x.element.type.mode == "factor":
        return call.result(f"pd.concat({x.listed}, ignore_index=True)", "series")
    is_positions = bool(x.element and x.element.from_zero)
    return call.result(f"np.concatenate(list({x.listed}))", "array", from_zero=is_positions)


@CONVERSIONS.rule("as.numeric as.double as.integer", "x")
def _as_numeric(call: Call) -> Value:
    x = flattened(call.raw("x"))
    if x.kind == "scalar" and x.type.mode == "factor":
        if not call.nodes["x"].calls("[", "[["):
            raise call.refuse("one value of a factor")
        whole = call.scope.value(call.nodes["x"].arguments[0])
        return Value(f"{whole}.cat.categories.get_loc({x}) + 1", "scalar", whole=True)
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
    """R's name for a column's type, if the script tests for one. Or else, to print, Python's."""
    x = call["x"]
    if x.kind != "series":
        return Value(f"type({x})", "object")
    if call.scope.texts.isdisjoint((*_CLASSES.values(), "character")):
        return Value(f"{x}.dtype", "object")
    return Value(
        f"{_CLASSES!r}.get({x}.dtype.name.lower(), 'character')", "scalar", RType(mode="character")
    )


@CONVERSIONS.rule("unclass", "x")
def _unclass(call: Call) -> Value:
    x = call["x"]
    if x.type.mode == "factor":
        return _as_numeric(call)
    if not x.type.is_a("data.frame", "table"):
        raise call.refuse("this object")
    return x


def with_factors(table: Value) -> Value:
    """With its text as factors."""
    test = TYPE_TESTS["is.character"]
    return table.but(f"{table}.apply(lambda c: pe.factor(c) if c.{test} else c)")


def factor_as_met(name: str) -> str:
    """For `assign`: the column as a factor whose levels are in the order of the rows."""
    return f"lambda d: pe.factor(d[{name!r}], list(d[{name!r}].unique()))"


CONVERSIONS.template("is.data.frame", "x", "isinstance({x}, pd.DataFrame)", "scalar")


def labelling(call: Call, numbers: Value) -> str:
    """The function that writes these numbers as R does."""
    is_integer = numbers.type.mode == "integer" and not (
        numbers.type.has_na or call.scope.makes_gaps
    )
    return "str" if numbers.whole or is_integer else "'{:.15g}'.format"


@CONVERSIONS.rule("as.list", "x")
def _as_list(call: Call) -> Value:
    x = call["x"]
    if x.kind == "frame":
        return Value(f"dict({x})", "dict", element=x.but("", "series"))
    if x.kind == "series" and x.type.named:
        return Value(f"{x}.to_dict()", "dict", element=Value("", "scalar"))
    return x if x.kind == "dict" else Value(f"list({x.listed})", "list")


@CONVERSIONS.rule("inherits", "x what")
def _inherits(call: Call) -> Value:
    classes = {
        "try-error": "Exception",
        "error": "Exception",
        "data.frame": "pd.DataFrame",
        "train": "pe.Train",
    }
    if call.option("what") not in classes:
        raise call.refuse("this class")
    return Value(f"isinstance({call['x']}, {classes[call.option('what')]})", "scalar")
