"""Testing a vector's values, and choosing among them."""

from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.conversions import as_text
from r_compat.scripts.porting.tables.operators import as_column, condition
from r_compat.scripts.porting.values import Value, tidy

CHOOSING = Topic("Tests and choices")


@CHOOSING.rule("if_else", "condition true false missing")
def _if_else(call: Call) -> Value:
    call.nodes |= dict(
        zip(
            ("test", "yes", "no"),
            (call.nodes[n] for n in ("condition", "true", "false")),
            strict=True,
        )
    )
    made = _ifelse(call)
    if "missing" not in call or not call.seen("test").has_na:
        return made
    return made.but(f"{made}.mask({call['test']}.isna(), {call['missing']})")


@CHOOSING.rule("ifelse fifelse", "test yes no")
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


@CHOOSING.rule("is.na is.nan", "x")
def _is_na(call: Call) -> Value:
    x = call["x"]
    return x.but(f"{x}.isna()") if x.is_pandas else x.but(f"pd.isna({x})", x.numeric.kind)


@CHOOSING.rule("which", "x")
def _which(call: Call) -> Value:
    test = condition(call.scope, call.nodes["x"])
    if test.kind == "frame":
        raise call.refuse("a matrix")
    asked = (
        to.name in call.scope.asked_names
        for to, made in call.scope.assignments
        if made is call.node
    )
    if test.kind == "series" and call.type.named and any(asked):
        code = f"{test}.pipe(lambda holds: pd.Series(range(len(holds)), holds.index)[holds])"
        return Value(code, "series", from_zero=True, whole=True)
    return Value(f"np.flatnonzero({test})", "array", from_zero=True, whole=True)


@CHOOSING.rule("which.min which.max", "x")
def _which_extreme(call: Call) -> Value:
    x = call["x"]
    function = f"{'nan' if x.type.has_na else ''}arg{call.name[-3:]}"
    return Value(f"np.{function}({x})", "scalar", from_zero=True, whole=True)


@CHOOSING.rule("replace", "x list values")
def _replace(call: Call) -> Value:
    x, new = call["x"].series, call["values"]
    if call.seen("list").mode != "logical" or new.kind != "scalar":
        raise call.refuse()
    is_new_text = new.type.mode == "character" and not x.type.is_text
    wide = f"{x}.astype(object)" if is_new_text else x.widened(new)
    return x.but(
        f"{wide}.mask({condition(call.scope, call.nodes['list']).beside(x)}, {new})", type=call.type
    )


CHOOSING.template("isTRUE", "x", "bool({x})", "scalar")
CHOOSING.template("is.finite", "x", "np.isfinite({x.numeric})")
CHOOSING.template("is.infinite", "x", "np.isinf({x.numeric})")
CHOOSING.template("anyNA", "x", "np.asarray(pd.isna({x})).any()", "scalar")
CHOOSING.template("duplicated", "x", "{x.series}.duplicated()")
CHOOSING.template("identical all.equal", "x y", "np.array_equal({x}, {y})", "scalar")


CHOOSING.template(
    "findInterval", "x vec", "np.searchsorted({vec}, {x}, 'right')", "array", whole=True
)
CHOOSING.template("tabulate", "bin", "np.bincount({bin.integer})[1:]", "array", whole=True)


@CHOOSING.rule("is.null", "x")
def _is_null(call: Call) -> Value:
    x = call.raw("x")  # Where R has no positions, or a list that has yet to grow, ours is empty.
    is_sized = (x.from_zero and x.kind == "array") or x.is_empty
    return Value(f"len({x}) == 0" if is_sized else f"{x} is None", "scalar")
