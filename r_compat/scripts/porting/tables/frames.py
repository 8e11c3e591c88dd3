"""A data frame's or a matrix's shape, names and parts."""

from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.operators import condition
from r_compat.scripts.porting.tables.selecting import selected, with_columns
from r_compat.scripts.porting.trace import ASSIGNMENTS, Node
from r_compat.scripts.porting.values import Value, literal

FRAMES = Topic("Data frames and matrices")


@FRAMES.rule("nrow NROW ncol NCOL", "x")
def _extent(call: Call) -> Value:
    x = call.raw("x")
    if call.name.lower() == "nrow":
        return Value("1" if x.kind == "dict" else f"len({x})", "scalar", whole=True)
    return Value(f"{x}.shape[1]" if x.kind == "frame" else "1", "scalar", whole=True)


FRAMES.template("dim", "x", "{x}.shape", "list", whole=True)

FRAMES.template("diag", "x", "np.diag({x})", "array")


@FRAMES.rule("t", "x")
def _transposed(call: Call) -> Value:
    x = call["x"].series
    return Value(f"{x}.T" if x.kind == "frame" else f"{x}.to_frame(0).T", "frame")


@FRAMES.rule("names colnames", "x")
def _names(call: Call) -> Value:
    inner = call.nodes["x"]
    if inner.calls("which.max", "which.min", "which"):
        named = call.scope.value(inner.arguments[0])
        return call.result(
            f"{named}.index[{call.raw('x')}]", "array" if inner.name == "which" else "scalar"
        )
    x = call.raw("x")
    if x.kind == "object" and not x.type.is_a("caretList"):
        raise call.refuse("this object")
    if x.kind == "list" and x.element and x.element.from_zero:
        return Value(f"{x}.names", "list")
    if x.kind in ("array", "list", "scalar"):
        raise call.refuse("a vector whose names are not kept")
    if x.is_pandas:
        return Value(f"{x}.{'columns' if x.kind == 'frame' else 'index'}", "array")
    return Value(f"list({x})", "list")


@FRAMES.rule("rownames row.names", "x")
def _row_names(call: Call) -> Value:
    x = call["x"]
    if call.nodes["x"].calls("$") and x.kind == "dict":  # A model's bestTune.
        model = call.scope.value(call.nodes["x"].arguments[0])
        best = f"({model}.results[list({x})] == pd.Series({x})).all(axis=1).idxmax()"
        return Value(f"str({best} + 1)", "scalar")
    if x.type.is_a("data.frame") and not x.type.row_labels:
        return Value(f"({x}.index + 1).astype(str)", "array")
    return Value(f"{x}.index", "array")


@FRAMES.rule("head tail", "x n")
def _ends(call: Call) -> Value:
    x, count = call.raw("x"), call["n"].integer if "n" in call else literal(6)
    if x.kind == "dict":
        raise call.refuse("a list")
    if x.kind in ("list", "array"):
        ends = f":{count}" if call.name == "head" else f"-{count}:"
        return x.having(code=f"{x}[{ends}]", span=None)
    return x.having(code=f"{x.series}.{call.name}({count})", rows=object())


@FRAMES.rule("na.omit na.exclude", "x")
def _without_gaps(call: Call) -> Value:
    x = call["x"].series
    return Value(f"{x}.dropna()", x.kind)


@FRAMES.rule("complete.cases", "x")
def _complete(call: Call) -> Value:
    x = call["x"].series
    return x.but(f"{x}.notna(){'.all(axis=1)' if x.kind == 'frame' else ''}", "series")


@FRAMES.rule("subset", "x subset select")
def _subset(call: Call) -> Value:
    x = call.scope.stored(call["x"], "table")
    made = x
    if "subset" in call:
        with call.scope.inner(with_columns(x), x):
            test = condition(call.scope, call.nodes["subset"])
        made = Value(f"{x}[{test.beside(x)}]", x.kind, x.type)
    return selected(call, made, [call.nodes["select"]]) if "select" in call else made


@FRAMES.rule("attach", "what")
def _attach(call: Call) -> Value:
    for name, column in with_columns(call["what"]).items():
        call.scope.variables.setdefault(name, column)
    return Value("None", "object")


@FRAMES.rule("with", "data expr")
def _with(call: Call) -> Value:
    x = call["data"]
    with call.scope.inner(with_columns(x), x):
        return call.raw("expr")


@FRAMES.rule("within", "data expr")
def _within(call: Call) -> Value:
    x, body = call["data"], call.nodes["expr"]
    steps = body.arguments if body.calls("{") else [body]
    if not all(step.calls(*ASSIGNMENTS) and step.arguments[0].kind == "name" for step in steps):
        raise call.refuse("more than assignments of whole columns")
    columns = [replace(step.arguments[1], label=step.arguments[0].name) for step in steps]
    made = call.scope.raw(
        Node("call", "mutate", arguments=[replace(call.nodes["data"], label=""), *columns])
    )
    # R adds new columns in reverse order.
    added = [name for name in call.type.names if name not in x.type.names]
    return made.but(f"{made}[{list(call.type.names)!r}]") if added[1:] else made
