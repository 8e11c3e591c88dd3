"""A data frame's or a matrix's shape, names and parts."""

from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.indexing import recycled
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
    is_numbered = call.type.numerals or (x.type.is_a("data.frame") and not x.type.row_labels)
    if is_numbered and not x.type.is_a("table") and call.scope.numbers_rows:
        return Value(f"({x}.index + 1).astype(str)", "array")
    return Value(f"{x}.index{'.astype(str)' if is_numbered else ''}", "array")


@FRAMES.rule("dimnames", "x")
def _both_names(call: Call) -> Value:
    x = call.scope.stored(call["x"].series, "table")
    columns = f", list({x}.columns)" if x.kind == "frame" else ""
    return Value(f"[list({x}.index){columns}]", "list", element=Value("", "list"))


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
    return Value(f"{x}.dropna()", x.kind, respelled=x.respelled)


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
        rows = x.type.dim[0] if x.type.dim else x.type.length
        if test.type.visits == 1 and 0 < test.type.length < rows:
            test = recycled(test, x)
        made = Value(f"{x}[{test.beside(x)}]", x.kind, x.type, respelled=x.respelled)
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
    steps = [
        step for step in (body.arguments if body.calls("{") else [body]) if not step.calls("rm")
    ]
    if not all(step.calls(*ASSIGNMENTS) for step in steps):
        raise call.refuse("more than assignments")
    table = replace(call.nodes["data"], label="")
    made = call.scope.raw(
        Node("call", "mutate", arguments=[table, *(_new_column(call, s) for s in steps)])
    )
    # R adds new columns in reverse order.
    added = [name for name in call.type.names if name not in x.type.names]
    if added[1:]:
        return made.but(f"{made}[{list(call.type.names)!r}]")
    gone = [node.name for step in body.walk() if step.calls("rm") for node in step.arguments]
    return made.but(f"{made}.drop(columns={gone!r})") if gone else made


def _new_column(call: Call, step: Node) -> Node:
    target, source = step.arguments
    if target.kind == "name":
        return replace(source, label=target.name)
    if not (target.calls("[") and target.arguments[0].kind == "name"):
        raise call.refuse("such an assignment")
    return Node("call", "replace", target.root.name, arguments=[*target.arguments, source])


@FRAMES.rule("upper.tri lower.tri", "x diag")
def _triangle(call: Call) -> Value:
    x, gap = call["x"], 0 if call.option("diag") else 1
    ones = f"np.ones({x}.shape, bool)"
    mask = f"np.triu({ones}, {gap})" if call.name == "upper.tri" else f"np.tril({ones}, {-gap})"
    return x.but(f"pd.DataFrame({mask}, {x}.index, {x}.columns)")


@FRAMES.rule("as.data.table setDF", "x")
def _same_table(call: Call) -> Value:
    if call["x"].kind != "frame":
        raise call.refuse("this object")
    return call["x"]


@FRAMES.rule("na.roughfix", "object")
def _medians_for_gaps(call: Call) -> Value:
    x = call["object"].series
    if "factor" in (x.type.mode, *x.type.modes):
        raise call.refuse("factors, whose ties R settles at random")
    return x.but(f"{x}.astype(float).fillna({x}.median())")


@FRAMES.rule("setnames", "x old new")
def _rename_in_place(call: Call) -> Value:
    x = call["x"]
    old = call["old"].listed if "new" in call else f"{x}.columns"
    new = call["new" if "new" in call else "old"].listed
    call.scope.emit(f"{x} = {x}.rename(columns=dict(zip({old}, {new})))")
    return Value("None", "object")
